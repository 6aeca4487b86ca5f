/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_MONITOR_LOG_H
#define RTLA_MONITOR_LOG_H

#include "util/util.h"

/*
 * The monitor's log is a directory of JSON Lines; log.schema.json defines the lines. It has
 * numbered *segments*, of which only the newest grows, and a file with the period that is still
 * open.
 */
#define LOG_VERSION	1
#define LOG_OPEN_PERIOD	"current.jsonl"

struct log {
	const char *path;
	int dir;
	uint64_t max_bytes;	/* of all its files together */
	char *header;		/* the line that starts each segment, and each run within one */
	bool needs_header;
	uint64_t segment;	/* the newest */
};

/* The numbers of the segments in @dir, in order. The caller frees both results. */
size_t log_segments(int dir, uint64_t **numbers);
char *log_segment_name(uint64_t number);

/*
 * Make the directory if it is missing, and lock it. What a killed monitor left open is kept. This
 * prints the reason when it fails. Either way, call log_close().
 */
int log_open(struct log *log, const char *path, uint64_t max_bytes);
void log_close(struct log *log);

/* A period's lines should be no longer, or one storm could push all else out of the log. */
static inline size_t log_max_period_bytes(const struct log *log)
{
	return log->max_bytes / 64;
}

/* It takes over @line. Call this before the next two. */
void log_set_header(struct log *log, char *line);

/* These write all of @lines or nothing. They return -1 with errno set, and may be tried again. */
int log_append(struct log *log, const char *lines);
int log_set_open_period(struct log *log, const char *lines);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_JSON_READ_AHEAD_H
#define RTLA_JSON_READ_AHEAD_H

#include <pthread.h>

#include "json/load.h"

#define MAX_READ_AHEAD	4

/* Parses the next few of many files on other CPUs, while the caller deals with one. */
struct read_ahead {
	const char * const *paths;
	size_t count;
	struct selection selection;
	size_t started;
	size_t depth;
	struct read_job {
		const char *path;
		struct selection selection;
		pthread_t thread;
		bool running;
	} jobs[MAX_READ_AHEAD];
};

void read_ahead_init(struct read_ahead *ahead, const char * const *paths, size_t count,
		     const struct selection *selection);

/*
 * Call it for each file in turn. It returns the file's only result, or else NULL: the caller
 * then reads that file itself, and so any fault is told in its place.
 */
struct saved *read_ahead_take(struct read_ahead *ahead, size_t index);

#endif

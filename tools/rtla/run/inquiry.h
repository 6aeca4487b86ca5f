/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_INQUIRY_H
#define RTLA_INQUIRY_H

#include "report/report.h"
#include "source/source.h"
#include "trace/text.h"

/*
 * The analysis of a live run. For why and for limits, its trace is read as the run goes.
 * For the anatomy of a stop it only circles in the kernel, and is read if there is one.
 * Failures print their reason.
 */
struct inquiry {
	struct source *source;		/* NULL if none is needed */
	bool follows;			/* all the causes are wanted */
	pid_t workload;			/* its process, or 0 */
	int fd;
	struct text_parser *parser;
	struct analysis analysis;
};

/* Either way, call inquiry_close() before the source is closed. */
int inquiry_open(struct inquiry *inquiry, struct source *source, pid_t workload);
void inquiry_close(struct inquiry *inquiry);

/* Analyse what has come, without blocking. */
void inquiry_follow(struct inquiry *inquiry);

/* Analyse the rest, once the source is paused. */
void inquiry_finish(struct inquiry *inquiry, const struct stop *stop);

/* Give @report the causes so far, and add what was lost to what the source has lost. */
void inquiry_tell(struct inquiry *inquiry, struct report *report);

#endif /* RTLA_INQUIRY_H */

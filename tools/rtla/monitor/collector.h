/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_MONITOR_COLLECTOR_H
#define RTLA_MONITOR_COLLECTOR_H

#include "analysis/analysis.h"
#include "analysis/worst.h"
#include "machine/wall_clock.h"
#include "monitor/lines.h"
#include "monitor/log.h"
#include "monitor/exporter.h"
#include "monitor/notices.h"

/*
 * A collector turns a watcher's events into the log, the metrics and the alerts. It reads no clock.
 *
 * It adds them up over a *period*, which ends with the first checkpoint that finds noise, or after
 * an hour. The log may grow only so fast that it holds a month, so under steady noise the periods
 * grow longer, up to a day. Each has exact totals and its worst incidents, however long it is.
 */
struct collector {
	struct log *log;		/* or NULL */
	struct wall_clock wall_clock;	/* the caller keeps it up to date */
	uint64_t whole_ns;		/* likewise: what the totals lack came after this */
	struct analysis analysis;
	struct stacks retired;
	struct exporter exporter;
	struct alerts alerts;

	/* The open period. Its times here are those of CLOCK_MONOTONIC. */
	struct period_times times;
	struct summary summary;
	struct worst worst;
	uint64_t irqs;			/* and NMIs, that it has events for */
	uint64_t without_events;	/* IRQs and records, at the last checkpoint */
	uint64_t checkpoint_ns;
	int64_t wall_offset_ns;		/* throughout the period */

	double overspent;		/* the bytes by which the log is ahead of its steady rate */
};

void collector_init(struct collector *collector, struct log *log, size_t incidents,
		    uint64_t alert_ns);
void collector_free(struct collector *collector);

/* The first period begins. */
void collector_start(struct collector *collector, uint64_t now_ns);

/* For a struct sink. */
void collector_handle(void *collector, const struct event *event);

/*
 * Save the period, whose totals up to @now_ns are in @open; with @ends, also close it. Returns true
 * if it was closed, and the caller must start its totals again.
 */
bool collector_checkpoint(struct collector *collector, struct report *open, uint64_t now_ns,
			  bool ends);

/* Add lines of another kind to the log. Returns false if that failed, which it has reported. */
bool collector_log(struct collector *collector, const char *lines);

#endif

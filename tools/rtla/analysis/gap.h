/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_GAP_H
#define RTLA_GAP_H

#include "model/incident.h"

/*
 * The next incident of one CPU, while it is put together. A context's event comes before that of
 * the gap that holds it, and a short one makes no gap at all. So the parts wait here until a gap or
 * the end of a window tells whether their time was noise.
 */
struct open_gap {
	struct incident_sink sink;
	int cpu;
	pid_t victim;
	uint64_t steal_ns;
	uint64_t smis;
	uint64_t until_ns;	/* if set, the parts that begin after this are for the next gap */
	uint64_t last_end_ns;	/* of the latest context */
	int64_t clock_offset_ns;	/* from the clock of the parts to the trace clock */
	uint64_t clock_time_ns;		/* when that was last estimated, or 0 */
	struct incident_part *parts;
	size_t nr_parts;
	size_t room;
};

/* Learn how the two clocks differ, from an event that has a start and a duration. */
void gap_note_clocks(struct open_gap *gap, const struct event *event);

void gap_add(struct open_gap *gap, const struct incident_part *part);
bool gap_holds_tick(const struct open_gap *gap);

/* Set until_ns from the event of a sampler's gap, which is about to be closed. */
void gap_note_end(struct open_gap *gap, const struct event *event);

/*
 * Emit every part that waits. @incident has the times of the gap that has ended and its kind, or
 * is NULL if there was none. Ticks are named @tick_reason.
 */
void gap_close(struct open_gap *gap, struct incident *incident, const char *tick_reason);

#endif /* RTLA_GAP_H */

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_RECORD_H
#define RTLA_RECORD_H

#include "model/incident.h"

/* A kept record has no more slices than this. */
#define MAX_SLICES		32
#define DEFAULT_INCIDENTS	20
#define MAX_INCIDENTS		100000

/* One thing that ran in an incident. */
struct slice {
	struct cause_id cause;
	struct cause_id root;	/* the work or thread that led to it, or CAUSE_NONE */
	struct origin culprit;	/* the PID is -1 if that is not known */
	uint64_t count;		/* of the contexts that it stands for */
	uint64_t duration_ns;	/* without what was nested in it */

	/* Steal and the unexplained rest have no place within the incident. */
	bool placed;
	int depth;
	uint64_t offset_ns;
	uint64_t span_ns;	/* with what was nested in it */
};

/* What is kept of a timerlat cycle, besides what ran in it. */
struct cycle_record {
	uint64_t seqnum;
	enum latency reached;
	uint64_t latency_ns[LATENCIES];
	bool has_delay;
	uint64_t delay_ns;	/* before the timer's handler */
	bool has_blocking;
	uint64_t blocking_ns;
	struct task blocker;
	struct scheduling scheduling;
	struct frames stack;	/* only its frames in use are allocated */
};

/* An incident as it is shown and saved. The durations of its slices add up to its own. */
struct incident_record {
	int cpu;
	uint64_t time_ns;	/* CLOCK_MONOTONIC, or a recording's own clock */
	uint64_t wall_ns;	/* or 0 */
	uint64_t duration_ns;
	struct slice *slices;	/* in the order in which they began */
	size_t nr_slices;
	struct cycle_record *cycle;	/* or NULL */
};

#define for_each_slice(item, record) \
	for (const struct slice *item = (record)->slices; \
	     item && item < (record)->slices + (record)->nr_slices; item++)

struct incident_list {
	struct incident_record *list;
	size_t count;
};

struct incident_record record_of(const struct incident *incident);
void record_free(struct incident_record *record);
void incident_list_free(struct incident_list *incidents);

/* Merge slices that are alike, and then the shortest, down to MAX_SLICES. */
void record_condense(struct incident_record *record);

/* Give @record a cycle, with room for @stack, which is copied. */
struct cycle_record *record_add_cycle(struct incident_record *record, const struct frames *stack);

/* What most of its time is charged to. The unexplained rest is named only if it is alone. */
const struct cause_id *record_main_cause(const struct incident_record *record);

/* The slice that shows that cause best: its own longest, or else one that it led to. */
const struct slice *record_main_slice(const struct incident_record *record);

#endif /* RTLA_RECORD_H */

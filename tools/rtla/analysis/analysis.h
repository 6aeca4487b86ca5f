/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_ANALYSIS_H
#define RTLA_ANALYSIS_H

#include "analysis/workers.h"
#include "model/incident.h"

/*
 * The analysis turns events, in time order, into incidents. It is plain data with no I/O, and
 * serves live runs and recordings alike.
 */
struct analysis {
	struct incident_sink sink;
	struct cpu_analysis **cpus;	/* by number; NULL for those not seen */
	size_t nr_cpus;
	struct stacks stacks;		/* that the incidents' culprits point to */
	struct workers workers;
	uint64_t pending_ids;
	bool only_described;		/* no other CPU is measured */
	bool no_stacks;			/* keep only what each stack shows its task doing */
	bool calls_traced;		/* there are csd_function_entry events */
	bool queues_traced;
	bool ticks_traced;		/* tick_stop events would be there */
	enum latency latencies;		/* how many a timerlat cycle has, or 0 */

	uint64_t from_ns;		/* earlier events are set-up */
	uint64_t end_ns;		/* later ones are beyond the totals too */
	struct stop stop;		/* incidents that begin after it are late */

	uint64_t events;
	uint64_t lost;
	bool lost_some;			/* of which the number is not known */
};

void analysis_init(struct analysis *analysis, struct incident_sink sink);
void analysis_free(struct analysis *analysis);

/* For a struct sink. */
void analysis_handle(void *analysis, const struct event *event);

/* What a live run knows of a CPU, which the trace may not show. @victim may be 0. */
void analysis_describe_cpu(struct analysis *analysis, int cpu, bool nohz_full, pid_t victim);

/* Emit the incidents that explain @stop, in a trace that goes on. */
void analysis_flush_stop(struct analysis *analysis, const struct stop *stop);

/* Point to nothing in the store any more, so that it can be renewed. */
void analysis_forget_identities(struct analysis *analysis);

/* Emit all that still waits for a gap or the end of a window. */
void analysis_finish(struct analysis *analysis);

#endif /* RTLA_ANALYSIS_H */

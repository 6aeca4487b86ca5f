/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_DERIVE_H
#define RTLA_DERIVE_H

#include "analysis/census.h"

/*
 * For a trace with no gaps in it: passes its events on to a sink, and adds the contexts and gaps
 * that the osnoise tracer would have written. For timerlat it adds only the contexts. Set the first
 * two members, and leave the rest as zeros.
 */
struct deriver {
	const struct census *census;
	struct sink sink;
	struct cpu_deriver **cpus;	/* by number; NULL for those not seen */
	size_t nr_cpus;
	uint64_t last_ns;
	bool live;
};

/* For a struct sink. */
void derive_handle(void *deriver, const struct event *event);

/* End what is still open, and free the memory. */
void derive_finish(struct deriver *deriver);

/*
 * For live events, of which there is no census. The caller names the CPUs and their victims, and
 * may change both. A context that no victim waits for is marked harmless, and is in no gap.
 */
struct deriver derive_live(struct sink sink);
void derive_set_cpu(struct deriver *deriver, int cpu, bool followed, uint64_t now_ns);

struct victim_change {
	struct task victim;	/* its PID is 0 for none */
	bool wanted;		/* it is running, or waiting to */
	struct task running;	/* its PID is 0 in idle, and -1 if that is not known */
	bool held_off;		/* the kernel keeps the CPU idle although the victim wants it */
};

void derive_set_victim(struct deriver *deriver, int cpu, const struct victim_change *change,
		       uint64_t now_ns);

/* All events up to @now_ns have come. Emit the gaps that are over, and a piece of any long one. */
void derive_advance(struct deriver *deriver, uint64_t now_ns);

#endif /* RTLA_DERIVE_H */

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_SAMPLER_WITNESS_H
#define RTLA_SAMPLER_WITNESS_H

#include "machine/procstat.h"
#include "model/event.h"

/*
 * /proc/interrupts as an independent count of what arrives, for a watcher, which has only events.
 * What it has more of than the events is the *surplus*: lost, or shown by no tracepoint.
 */
struct witness {
	struct proc_table table;
	struct witness_cpu *cpus;	/* by number */
	size_t nr_cpus;
	uint64_t read_ns;		/* when the latest reading began */
	uint64_t closes_ns;		/* arrivals until then may be in it; 0 once it is settled */
	uint64_t due_ns;		/* the next reading */
};

struct surplus {
	uint64_t ipis;
	uint64_t irqs;			/* the IPIs among them */
	uint64_t nmis;
};

void witness_open(struct witness *witness);
void witness_close(struct witness *witness);

/* Compare nothing on @cpu that came before the next reading. */
void witness_restart_cpu(struct witness *witness, int cpu);

/* For every event of a watched CPU, harmless or not. */
void witness_count(struct witness *witness, const struct event *event);

/* Read the file. Once the events up to @closes_ns have come, settle each CPU, and then zero that. */
void witness_read(struct witness *witness);
struct surplus witness_settle(struct witness *witness, int cpu);

#endif

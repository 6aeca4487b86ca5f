/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_SPINNER_H
#define RTLA_SPINNER_H

#include <stdatomic.h>

#include "bpf/shared.h"
#include "model/tally.h"

/* The user-space sampling loop, and the memory that it shares with rtla. */

#define PASSES_PER_ROUND	256
/* The work between two rounds never takes this long, unless the CPU was taken away. */
#define SLOWEST_ROUND_END_NS	(100 * NS_PER_US)

/* Read by every spinner, and written only to start and stop them. */
struct spin_control {
	/* Odd while they should sample. Idle spinners wait on it, as a futex. */
	atomic_uint epoch;
	bool armed;
	atomic_bool stopping;
	atomic_bool stopped;	/* @stop is filled in */
	struct stop stop;

	/* Fixed before the spinners are made */
	const struct settings *settings;
	double ns_per_cycle;	/* 0: there is no cycle counter to trust */
	bool continues;		/* sampling goes on through a stop */
	int wake_fd;		/* otherwise written after one */
	struct probe_cpu *probe_cpus;	/* where BPF counts, by CPU number; or NULL */
	struct probe_record *records;	/* where gaps go for the BPF recorder; or NULL */
};

/* One CPU's. Its spinner writes it, except while idle. */
struct spinner {
	atomic_uint epoch;	/* the last that it has acted on */
	atomic_uint sequence;	/* odd while @totals is changing */
	uint64_t rounds;	/* for the benchmark */
	uint64_t floor_ns;	/* as in struct cpu_results; set before the first @epoch */
	struct cpu_results totals;
	struct osnoise_hist hist;
	struct osnoise_hist_slot slots[];
};

/* Takes some milliseconds. */
double spin_calibrate(void);

/* The life of a spinner's process, which is pinned already. Returns if it is moved. */
void spin(struct spin_control *control, struct spinner *spinner);

/* Have the spinners sample, or not. Returns the epoch that they will then report. */
unsigned int spin_command(struct spin_control *control, bool sample);

struct cpu_results spin_totals(struct spinner *spinner);

#endif /* RTLA_SPINNER_H */

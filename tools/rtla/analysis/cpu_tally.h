/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_ANALYSIS_CPU_TALLY_H
#define RTLA_ANALYSIS_CPU_TALLY_H

#include "model/event.h"
#include "model/settings.h"

/* One CPU's totals, from the contexts and gaps that a follower emits. Start with zeros. */
struct cpu_tally {
	struct cpu_results sums;	/* without the runtime and the histogram */
	struct thread_results thread;
	struct osnoise_hist hist;
	uint64_t window;		/* the number of the latest that had noise */
	uint64_t window_noise_ns;
};

/* Zero the figures. The thread keeps its name. */
void cpu_tally_clear(struct cpu_tally *tally, const struct settings *settings);
void cpu_tally_free(struct cpu_tally *tally);

/* The windows begin at @from_ns, and have no pauses between them. */
void cpu_tally_add(struct cpu_tally *tally, const struct event *event,
		   const struct settings *settings, uint64_t from_ns);

/* @cpu must have a thread. */
void cpu_tally_export(const struct cpu_tally *tally, const struct settings *settings,
		      uint64_t runtime_ns, struct cpu_results *cpu);

#endif

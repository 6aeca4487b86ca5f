/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_TALLY_H
#define RTLA_TALLY_H

#include <linux/osnoise_hist.h>

#include "model/settings.h"

/* Adding up windows and gaps, for the samplers whose kernel does not. */

/* How long past its time a sampler may be before we take it to be starved. */
#define STARVED_NS	(2 * NS_PER_SEC)

struct window {
	uint64_t runtime_ns;
	uint64_t noise_ns;
	uint64_t max_single_ns;
	uint64_t count[COUNTERS];
};

static inline void window_add_gap(struct window *window, uint64_t ns)
{
	window->noise_ns += ns;
	window->max_single_ns = max_u64(window->max_single_ns, ns);
}

void tally_window(struct cpu_results *cpu, const struct window *window);

/* Whole microseconds are compared, as in the kernel. A limit of 0 is off. */
static inline bool exceeds(uint64_t ns, uint64_t limit_ns)
{
	return limit_ns && ns >= limit_ns + NS_PER_US;
}

/* timerlat also stops at a latency that equals its stop condition. */
static inline bool reaches(uint64_t ns, uint64_t limit_ns)
{
	return limit_ns && ns >= limit_ns;
}

/* The kernel's histogram, which never allocates. The caller provides the memory. */
size_t tally_hist_size(const struct hist_settings *settings);
void tally_hist_init(struct osnoise_hist *table, void *memory,
		     const struct hist_settings *settings);
void tally_hist_export(const struct osnoise_hist *table, struct histogram *hist);

/* The same for a caller that may allocate: the slots grow with the values. Start with zeros. */
void tally_hist_init_growing(struct osnoise_hist *table, const struct hist_settings *settings);
void tally_hist_add_growing(struct osnoise_hist *table, uint64_t ns);

#endif /* RTLA_TALLY_H */

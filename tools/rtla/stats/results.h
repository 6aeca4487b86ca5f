/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_RESULTS_H
#define RTLA_RESULTS_H

#include "util/cpuset.h"

enum counter {
	COUNT_HW,
	COUNT_NMI,
	COUNT_IRQ,
	COUNT_SOFTIRQ,
	COUNT_THREAD,
	COUNT_IPI,
	COUNTERS
};

struct bucket {
	uint64_t from_ns;
	uint64_t count;
};

/* The statistics are of the samples themselves, not of their buckets. */
struct histogram {
	uint64_t count;
	uint64_t over;		/* beyond the last bucket */
	uint64_t lost;		/* in the statistics, but in no bucket */
	uint64_t min_ns;
	uint64_t max_ns;
	uint64_t sum_ns;
	struct bucket *buckets;	/* only those in use, in order */
	size_t nr_buckets;
};

struct cpu_results {
	int cpu;
	uint64_t windows;
	uint64_t runtime_ns;
	uint64_t noise_ns;
	uint64_t max_noise_ns;	/* in one window */
	uint64_t max_single_ns;
	uint64_t self_ns;	/* spent on the sampler's own records */
	uint64_t count[COUNTERS];
	uint64_t steal_ns;	/* taken by the hypervisor, if the source tells */
	uint64_t clock_steps;
	uint64_t offlined;	/* times that the CPU went offline */
	bool abandoned;		/* its sampler was starved, or ended for another reason */
	struct histogram hist;
};

/* All that a run measured: plain data, whichever source it came from. */
struct results {
	struct cpu_results *cpus;	/* those asked for, in order */
	size_t nr_cpus;
	uint64_t elapsed_ns;
	unsigned int unknown;		/* BIT(COUNT_*) of what the source cannot count */
	uint64_t read_records;		/* by a source that reads a trace */
	uint64_t lost_records;
};

enum stop_reason {
	STOP_NONE,
	STOP_SINGLE,
	STOP_TOTAL,
	STOP_IPI,
};

/* A limit that was hit. */
struct stop {
	enum stop_reason reason;
	int cpu;
	uint64_t value;		/* ns, or IPIs */
	uint64_t time_ns;	/* CLOCK_MONOTONIC */
};

void results_init(struct results *results, const struct cpuset *cpus);
void results_free(struct results *results);

/* NULL if @cpu was not asked for. */
struct cpu_results *results_find(const struct results *results, uint64_t cpu);

void histogram_clear(struct histogram *hist);
void histogram_sort(struct histogram *hist);

/* @part / @whole times 10^@digits, truncated, where the product would overflow. */
uint64_t scaled_ratio(uint64_t part, uint64_t whole, unsigned int digits);

#endif /* RTLA_RESULTS_H */

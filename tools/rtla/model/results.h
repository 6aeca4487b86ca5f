/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_MODEL_RESULTS_H
#define RTLA_MODEL_RESULTS_H

#include <sys/types.h>

#include "model/evidence.h"
#include "util/cpuset.h"

#define COMM_SIZE	16

/* Shares are in billionths. */
#define WHOLE	UINT64_C(1000000000)

enum counter {
	COUNT_HW,
	COUNT_NMI,
	COUNT_IRQ,
	COUNT_SOFTIRQ,
	COUNT_THREAD,
	COUNT_IPI,
	COUNT_SMI,
	COUNT_STEAL,		/* gaps that have some steal time in them */
	COUNTERS
};

/* Those that the tracer's entry has, and the bits of results.unknown for all else. */
#define ENTRY_COUNTERS	COUNT_SMI
#define NOT_IN_ENTRY	(~0U << ENTRY_COUNTERS)

/* timerlat's contexts, with the kernel's numbers. */
enum latency {
	LATENCY_IRQ,
	LATENCY_THREAD,
	LATENCY_USER,
	LATENCIES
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
	uint64_t last_ns;
	struct bucket *buckets;	/* only those in use, in order */
	size_t nr_buckets;
	struct bucket *log;	/* likewise, on the scale of osnoise_log_bucket() */
	size_t nr_log;
};

struct vm_exit {
	char reason[48];
	uint64_t count;
};

/* A real thread that was measured in place of the sampling loop. */
struct thread_results {
	pid_t pid;
	int cpu;
	char comm[COMM_SIZE];
	uint64_t voluntary_switches;
	uint64_t involuntary_switches;
	uint64_t syscalls;
	uint64_t page_faults;
	uint64_t wanted_ns;	/* in which it ran, or waited to */

	/* These are known if results.follows_threads. */
	uint64_t wakeup_delay_ns;	/* from a wake-up until it ran, with the CPU idle */
	uint64_t max_wakeup_delay_ns;
	uint64_t throttles;		/* by its own quota */
	uint64_t throttled_ns;
	uint64_t absent_ns;		/* in which the CPU had no thread of the work */

	bool exited;
	bool migrated;
	bool is_vcpu;		/* and its exits were counted */
	struct vm_exit *exits;	/* the most frequent first */
	size_t nr_exits;
};

/* The noise without hardware gaps and steal. */
struct guest_noise {
	uint64_t noise_ns;
	uint64_t max_noise_ns;
	uint64_t max_single_ns;
	uint64_t gaps_left_out;
};

#define UNCOUNTED_ROWS	6
#define ROW_LABEL_SIZE	16

/* What /proc/interrupts counted on a CPU, and the sampler did not. */
struct uncounted {
	uint64_t nmis;
	uint64_t irqs;		/* other than IPIs */
	uint64_t ipis;
	struct uncounted_row {
		char label[ROW_LABEL_SIZE];
		uint64_t count;
	} rows[UNCOUNTED_ROWS];	/* that hold the surplus, with all that each gained */
	bool rows_changed;	/* a row came or went, so some IRQs could not be counted */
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
	uint64_t steal_ns;	/* taken by the hypervisor, if the sampler tells */
	uint64_t hw_steal_count;
	struct guest_noise guest;
	struct thread_results *thread;	/* that was measured here, or NULL for the loop */

	uint64_t clock_steps;
	uint64_t offlined;	/* times that the CPU went offline */
	bool abandoned;		/* its sampler was starved, or ended for another reason */
	uint64_t unmeasured_ns;	/* asked for, and not measured */
	bool under_measured;	/* more of that than the sampler's own pauses explain */
	struct uncounted uncounted;
	uint64_t own_ipis;	/* that arrived during our set-up and clean-up */
	uint64_t threshold_above_ns;	/* in a recording, something this long made no gap */
	uint64_t floor_ns;	/* the loop's longest undisturbed step; 0 if below the threshold */
	uint64_t untyped_irqs;	/* of a recording, with no event to tell whether they were IPIs */
	struct histogram hist;	/* for timerlat, of the thread latency */
	struct histogram irq_hist;
	struct histogram user_hist;
};

#define latency_of(cpu, latency) ((latency) == LATENCY_IRQ ? &(cpu)->irq_hist : \
				  (latency) == LATENCY_USER ? &(cpu)->user_hist : &(cpu)->hist)

/* All that a run measured: plain data, whichever sampler it came from. */
struct results {
	struct cpu_results *cpus;	/* those asked for, in order */
	size_t nr_cpus;
	struct thread_results *threads;	/* none if the sampling loop ran */
	size_t nr_threads;
	uint64_t elapsed_ns;
	unsigned int unknown;		/* BIT(COUNT_*) of what the sampler cannot count */
	enum latency latencies;		/* how many timerlat measured; 0 for osnoise */
	bool own_ipis_known;
	bool steal_timed;		/* steal_ns is known, even if the count is not */
	uint64_t read_records;		/* by a sampler that reads a trace */
	uint64_t lost_records;
	uint64_t lost_cause_records;	/* of a trace that only named the causes */
	uint64_t missed_records;	/* for which the kernel skipped a BPF probe that names causes */
	uint64_t lost_stacks;		/* of senders, whose events are there */
	bool has_seams;			/* the sampler misses a moment between its windows */
	bool follows_threads;		/* a CPU's thread is the latest of any number */
	bool no_times;			/* there are only counts */
	struct evidence evidence[PROOFS];

	/* What a recording may lack */
	bool of_recording;
	bool no_windows;
	bool no_histogram;
	bool lost_uncounted;
	uint64_t skipped_lines;
};

/* The ways in which a CPU's results can be incomplete, the most serious first. */
enum flaw {
	FLAW_UNSAMPLED,
	FLAW_ABANDONED,
	FLAW_TASK_LEFT,
	FLAW_OFFLINED,
	FLAW_CLOCK_STEPPED,
	FLAWS
};

/* How a program that rtla started has ended. */
struct program {
	bool started;
	bool terminated;	/* by us, as the run ended first */
	int status;
	int signal;		/* that killed it, or 0 */
};

enum stop_reason {
	STOP_NONE,
	STOP_SINGLE,
	STOP_TOTAL,
	STOP_IPI,
	STOP_REASONS
};

/* A stop condition that was met. */
struct stop {
	enum stop_reason reason;
	int cpu;
	uint64_t value;		/* ns, or IPIs */
	uint64_t time_ns;	/* CLOCK_MONOTONIC */
	uint64_t tracer_ns;	/* the same by the clock of the events' starts, or 0 */
};

void results_init(struct results *results, const struct cpuset *cpus);
void results_free(struct results *results);

/* NULL if @cpu was not asked for. */
struct cpu_results *results_find(const struct results *results, uint64_t cpu);

/* Give each CPU a thread that is measured on it. */
void results_add_threads(struct results *results);
void vm_exits_rank(struct thread_results *thread);

/* Is each CPU's unmeasured time known? */
bool results_know_coverage(const struct results *results);

/* As the tracer and the JSON spell them. An unknown name is STOP_NONE. */
const char *stop_reason_name(enum stop_reason reason);
enum stop_reason stop_reason_named(const char *name);

bool cpu_has_flaw(const struct cpu_results *cpu, enum flaw flaw);
bool cpu_has_any_flaw(const struct cpu_results *cpu);

/* The gaps that found no bucket. */
uint64_t results_lost_gaps(const struct results *results);

/* As limits and the JSON spell it. */
const char *latency_name(enum latency latency);

/* Add the figures of a later stretch of time. Both CPUs must have a thread. */
void cpu_add(struct cpu_results *cpu, const struct cpu_results *more);

/* Sum up a CPU's latencies where the other views look for its noise. */
void cpu_sum_latencies(struct cpu_results *cpu);

/* Zero its figures, and those of its thread, which it must have. */
void cpu_clear(struct cpu_results *cpu);

void cpu_clear_histograms(struct cpu_results *cpu);
void histogram_add_summary(struct histogram *hist, const struct histogram *more);
void histogram_clear(struct histogram *hist);
void histogram_sort(struct histogram *hist);

/* Those that the views show. The last has no name. */
extern const struct percentile {
	const char *name;
	uint64_t share;
} percentiles[];

/* A value that @share of the samples do not exceed, at most 1/32 too high. 0 if there are none. */
uint64_t histogram_percentile(const struct histogram *hist, uint64_t share);

/* The share of the runtime that was not noise, rounded down. */
uint64_t available_share(uint64_t noise_ns, uint64_t runtime_ns);

/* Rounded up. */
uint64_t per_second(uint64_t value, uint64_t runtime_ns);

/* @part / @whole times 10^@digits, truncated, where the product would overflow. */
uint64_t scaled_ratio(uint64_t part, uint64_t whole, unsigned int digits);

#endif /* RTLA_MODEL_RESULTS_H */

// SPDX-License-Identifier: GPL-2.0
/* The results of a run. */
#include <linux/osnoise_hist.h>
#include <string.h>

#include "model/results.h"

void results_init(struct results *results, const struct cpuset *cpus)
{
	*results = (struct results) {
		.cpus = xalloc(cpuset_count(cpus), sizeof(*results->cpus)),
		.unknown = NOT_IN_ENTRY,
	};
	cpuset_for_each(cpu, cpus)
		results->cpus[results->nr_cpus++].cpu = cpu;
}

void results_free(struct results *results)
{
	for (size_t i = 0; i < results->nr_cpus; i++)
		cpu_clear_histograms(&results->cpus[i]);
	for (size_t i = 0; i < results->nr_threads; i++)
		free(results->threads[i].exits);
	free(results->threads);
	free(results->cpus);
	*results = (struct results) { 0 };
}

static int compare_cpu(const void *key, const void *element)
{
	return compare_u64(*(const uint64_t *)key,
			   (uint64_t)((const struct cpu_results *)element)->cpu);
}

struct cpu_results *results_find(const struct results *results, uint64_t cpu)
{
	return bsearch(&cpu, results->cpus, results->nr_cpus, sizeof(*results->cpus), compare_cpu);
}

void results_add_threads(struct results *results)
{
	results->threads = xalloc(results->nr_cpus, sizeof(*results->threads));
	results->nr_threads = results->nr_cpus;
	for (size_t i = 0; i < results->nr_cpus; i++) {
		results->threads[i].cpu = results->cpus[i].cpu;
		results->cpus[i].thread = &results->threads[i];
	}
}

static int most_exits_first(const void *a, const void *b)
{
	const struct vm_exit *x = a, *y = b;
	int order = compare_u64(y->count, x->count);

	return order ? order : strcmp(x->reason, y->reason);
}

void vm_exits_rank(struct thread_results *thread)
{
	if (thread->nr_exits)
		qsort(thread->exits, thread->nr_exits, sizeof(*thread->exits), most_exits_first);
}

bool results_know_coverage(const struct results *results)
{
	enum evidence_state state = results->evidence[PROOF_COVERAGE].state;

	return !results->of_recording && (state == EVIDENCE_CHECKED || state == EVIDENCE_FAILED);
}

const char *stop_reason_name(enum stop_reason reason)
{
	static const char * const names[STOP_REASONS] = { NULL, "single", "total", "ipi" };

	return names[reason];
}

enum stop_reason stop_reason_named(const char *name)
{
	for (enum stop_reason reason = STOP_SINGLE; name && reason < STOP_REASONS; reason++) {
		if (starts_with(name, stop_reason_name(reason)))
			return reason;
	}
	return STOP_NONE;
}

bool cpu_has_flaw(const struct cpu_results *cpu, enum flaw flaw)
{
	const bool has[FLAWS] = {
		[FLAW_UNSAMPLED] = !cpu->windows,
		[FLAW_ABANDONED] = cpu->abandoned,
		[FLAW_TASK_LEFT] = cpu->thread && cpu->thread->migrated,
		[FLAW_OFFLINED] = cpu->offlined,
		[FLAW_CLOCK_STEPPED] = cpu->clock_steps,
	};

	return has[flaw];
}

bool cpu_has_any_flaw(const struct cpu_results *cpu)
{
	for (enum flaw flaw = 0; flaw < FLAWS; flaw++) {
		if (cpu_has_flaw(cpu, flaw))
			return true;
	}
	return false;
}

uint64_t results_lost_gaps(const struct results *results)
{
	uint64_t lost = 0;

	for (size_t i = 0; i < results->nr_cpus; i++)
		lost += results->cpus[i].hist.lost + results->cpus[i].irq_hist.lost +
			results->cpus[i].user_hist.lost;
	return lost;
}

const char *latency_name(enum latency latency)
{
	static const char * const names[LATENCIES] = { "irq", "thread", "user" };

	return names[latency];
}

static void thread_add(struct thread_results *thread, const struct thread_results *more)
{
	if (more->pid) {
		thread->pid = more->pid;
		memcpy(thread->comm, more->comm, COMM_SIZE);
	}
	thread->voluntary_switches += more->voluntary_switches;
	thread->involuntary_switches += more->involuntary_switches;
	thread->page_faults += more->page_faults;
	thread->wanted_ns += more->wanted_ns;
	thread->wakeup_delay_ns += more->wakeup_delay_ns;
	thread->max_wakeup_delay_ns = max_u64(thread->max_wakeup_delay_ns,
					      more->max_wakeup_delay_ns);
	thread->throttles += more->throttles;
	thread->throttled_ns += more->throttled_ns;
	thread->absent_ns += more->absent_ns;
}

void histogram_add_summary(struct histogram *hist, const struct histogram *more)
{
	if (more->count && (!hist->count || more->min_ns < hist->min_ns))
		hist->min_ns = more->min_ns;
	hist->max_ns = max_u64(hist->max_ns, more->max_ns);
	hist->count += more->count;
	hist->sum_ns += more->sum_ns;
}

/* Both lists are in order. */
static void add_buckets(struct bucket **list, size_t *count, const struct bucket *more,
			size_t nr_more)
{
	AUTO_FREE struct bucket *old = *list;
	size_t nr_old = *count;

	*list = xalloc(nr_old + nr_more, sizeof(**list));
	*count = 0;
	for (size_t i = 0, j = 0; i < nr_old || j < nr_more;) {
		struct bucket *sum = &(*list)[(*count)++];

		*sum = j == nr_more ||
		       (i < nr_old && old[i].from_ns <= more[j].from_ns) ? old[i++] :
											 more[j++];
		if (j < nr_more && more[j].from_ns == sum->from_ns)
			sum->count += more[j++].count;
	}
}

static void histogram_add(struct histogram *hist, const struct histogram *more)
{
	if (!more->count)
		return;
	histogram_add_summary(hist, more);
	hist->over += more->over;
	hist->lost += more->lost;
	add_buckets(&hist->buckets, &hist->nr_buckets, more->buckets, more->nr_buckets);
	add_buckets(&hist->log, &hist->nr_log, more->log, more->nr_log);
}

void cpu_add(struct cpu_results *cpu, const struct cpu_results *more)
{
	cpu->runtime_ns += more->runtime_ns;
	cpu->noise_ns += more->noise_ns;
	cpu->max_noise_ns = max_u64(cpu->max_noise_ns, more->max_noise_ns);
	cpu->max_single_ns = max_u64(cpu->max_single_ns, more->max_single_ns);
	for (enum counter counter = 0; counter < COUNTERS; counter++)
		cpu->count[counter] += more->count[counter];
	cpu->uncounted.ipis += more->uncounted.ipis;
	cpu->uncounted.irqs += more->uncounted.irqs;
	histogram_add(&cpu->hist, &more->hist);
	thread_add(cpu->thread, more->thread);
}

void cpu_sum_latencies(struct cpu_results *cpu)
{
	/* A recording may have only those samples that were above a threshold. */
	cpu->windows = max_u64(cpu->irq_hist.count, cpu->hist.count);
	cpu->noise_ns = cpu->hist.sum_ns;
	cpu->max_single_ns = cpu->hist.max_ns;
}

void cpu_clear(struct cpu_results *cpu)
{
	cpu_clear_histograms(cpu);
	free(cpu->thread->exits);
	*cpu->thread = (struct thread_results) { .cpu = cpu->cpu };
	*cpu = (struct cpu_results) { cpu->cpu, .thread = cpu->thread };
}

void cpu_clear_histograms(struct cpu_results *cpu)
{
	for (enum latency latency = 0; latency < LATENCIES; latency++)
		histogram_clear(latency_of(cpu, latency));
}

void histogram_clear(struct histogram *hist)
{
	free(hist->log);
	free(hist->buckets);
	*hist = (struct histogram) { 0 };
}

static int compare_buckets(const void *a, const void *b)
{
	return compare_u64(((const struct bucket *)a)->from_ns,
			   ((const struct bucket *)b)->from_ns);
}

void histogram_sort(struct histogram *hist)
{
	if (hist->nr_buckets)
		qsort(hist->buckets, hist->nr_buckets, sizeof(*hist->buckets), compare_buckets);
	if (hist->nr_log)
		qsort(hist->log, hist->nr_log, sizeof(*hist->log), compare_buckets);
}

const struct percentile percentiles[] = {
	{ "p50", WHOLE / 2 }, { "p90", WHOLE - WHOLE / 10 }, { "p99", WHOLE - WHOLE / 100 },
	{ "p99.9", WHOLE - WHOLE / 1000 }, { "p99.99", WHOLE - WHOLE / 10000 }, { 0 }
};

uint64_t histogram_percentile(const struct histogram *hist, uint64_t share)
{
	uint64_t count = 0, rank;

	/* While a run goes on, hist->count is from another moment than the buckets. */
	for (size_t i = 0; i < hist->nr_log; i++)
		count += hist->log[i].count;
	rank = count / WHOLE * share + (count % WHOLE * share + WHOLE - 1) / WHOLE;

	for (size_t i = 0; i < hist->nr_log; i++) {
		uint32_t bucket = osnoise_log_bucket(hist->log[i].from_ns);

		if (rank <= hist->log[i].count)
			return min_u64(osnoise_log_from(bucket + 1) - 1,
				       max_u64(hist->max_ns, hist->log[i].from_ns));
		rank -= hist->log[i].count;
	}
	return hist->max_ns;
}

uint64_t available_share(uint64_t noise_ns, uint64_t runtime_ns)
{
	if (!runtime_ns)
		return 0;
	return scaled_ratio(runtime_ns - min_u64(noise_ns, runtime_ns), runtime_ns, 9);
}

uint64_t per_second(uint64_t value, uint64_t runtime_ns)
{
	long double exact = (long double)value * NS_PER_SEC / (long double)max_u64(runtime_ns, 1);
	uint64_t whole = exact < INT64_MAX ? (uint64_t)exact : INT64_MAX - 1;

	return whole + ((long double)whole < exact);
}

/* Long division. It holds while @whole is below 2^64 / 10. */
uint64_t scaled_ratio(uint64_t part, uint64_t whole, unsigned int digits)
{
	uint64_t ratio = part / whole;

	for (uint64_t rest = part % whole; digits--; rest = rest * 10 % whole)
		ratio = ratio * 10 + rest * 10 / whole;
	return ratio;
}

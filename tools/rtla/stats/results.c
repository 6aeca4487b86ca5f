// SPDX-License-Identifier: GPL-2.0
/* The results of a run. */
#include "stats/results.h"

void results_init(struct results *results, const struct cpuset *cpus)
{
	*results = (struct results) { .cpus = xalloc(cpuset_count(cpus), sizeof(*results->cpus)) };
	cpuset_for_each(cpu, cpus)
		results->cpus[results->nr_cpus++].cpu = cpu;
}

void results_free(struct results *results)
{
	for (size_t i = 0; i < results->nr_cpus; i++)
		histogram_clear(&results->cpus[i].hist);
	free(results->cpus);
	*results = (struct results) { 0 };
}

static int compare(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

static int compare_cpu(const void *key, const void *element)
{
	return compare(*(const uint64_t *)key,
		       (uint64_t)((const struct cpu_results *)element)->cpu);
}

struct cpu_results *results_find(const struct results *results, uint64_t cpu)
{
	return bsearch(&cpu, results->cpus, results->nr_cpus, sizeof(*results->cpus), compare_cpu);
}

void histogram_clear(struct histogram *hist)
{
	free(hist->buckets);
	*hist = (struct histogram) { 0 };
}

static int compare_buckets(const void *a, const void *b)
{
	return compare(((const struct bucket *)a)->from_ns, ((const struct bucket *)b)->from_ns);
}

void histogram_sort(struct histogram *hist)
{
	if (hist->nr_buckets)
		qsort(hist->buckets, hist->nr_buckets, sizeof(*hist->buckets), compare_buckets);
}

/* Long division. It holds while @whole is below 2^64 / 10. */
uint64_t scaled_ratio(uint64_t part, uint64_t whole, unsigned int digits)
{
	uint64_t ratio = part / whole;

	for (uint64_t rest = part % whole; digits--; rest = rest * 10 % whole)
		ratio = ratio * 10 + rest * 10 / whole;
	return ratio;
}

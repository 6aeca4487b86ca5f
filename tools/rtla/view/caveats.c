// SPDX-License-Identifier: GPL-2.0
/* What a table cannot show: the CPUs and the samples that are missing from it. */
#include "view/view.h"

static bool unsampled(const struct cpu_results *cpu)
{
	return !cpu->windows;
}

static bool abandoned(const struct cpu_results *cpu)
{
	return cpu->abandoned;
}

static bool offlined(const struct cpu_results *cpu)
{
	return cpu->offlined;
}

static bool clock_stepped(const struct cpu_results *cpu)
{
	return cpu->clock_steps;
}

/* One line for all the CPUs that it is true of. Returns whether there were any. */
static bool tell(FILE *errors, const struct results *results,
		 bool (*test)(const struct cpu_results *cpu), const char *what)
{
	struct cpuset cpus = { 0 };
	bool any;

	for (size_t i = 0; i < results->nr_cpus; i++) {
		if (test(&results->cpus[i]))
			cpuset_add(&cpus, results->cpus[i].cpu);
	}

	any = cpuset_count(&cpus);
	if (any) {
		AUTO_FREE char *list = cpuset_format(&cpus);

		fprintf(errors, "rtla: CPU %s %s\n", list, what);
	}
	cpuset_free(&cpus);
	return any;
}

static void tell_lost(FILE *out, const struct results *results)
{
	uint64_t lost = 0, count = 0;

	for (size_t i = 0; i < results->nr_cpus; i++) {
		lost += results->cpus[i].hist.lost;
		count += results->cpus[i].hist.count;
	}
	if (results->lost_records) {
		lost += results->lost_records;
		count = results->read_records + results->lost_records;
	}
	if (lost)
		fprintf(out, "%" PRIu64 " (%.2f%%) events missed, results might not be accurate\n",
			lost, 100.0 * (double)lost / (double)count);
}

static void tell_stolen(FILE *errors, const struct results *results)
{
	uint64_t ns = 0;

	for (size_t i = 0; i < results->nr_cpus; i++)
		ns += results->cpus[i].steal_ns;
	if (ns)
		fprintf(errors,
			"rtla: the hypervisor took %" PRIu64
			" ms from the measured CPUs (steal time)\n",
			ns / NS_PER_MS);
}

bool view_caveats(FILE *out, FILE *errors, const struct results *results, bool limit_hit)
{
	bool whole = true;

	tell_lost(out, results);
	fflush(out);

	/* A limit can be hit on one CPU before another has begun. */
	if (!limit_hit && tell(errors, results, unsampled,
			       "has no samples: is a real-time task keeping the sampler from it?"))
		whole = false;
	if (tell(errors, results, abandoned,
		 "was not measured throughout: its sampler was starved, moved or ended"))
		whole = false;
	tell(errors, results, offlined, "was offline for part of the run");
	tell(errors, results, clock_stepped,
	     "saw its clock go backwards; those gaps were discarded");
	tell_stolen(errors, results);
	return whole;
}

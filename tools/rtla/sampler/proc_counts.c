// SPDX-License-Identifier: GPL-2.0
/* Adding up what /proc/interrupts and /proc/softirqs gain during a run. */
#include <string.h>

#include "sampler/proc_counts.h"

void proc_counts_init(struct proc_counts *counts, const struct cpuset *cpus)
{
	proc_table_init(&counts->interrupts, PROC_INTERRUPTS, cpus);
	proc_table_init(&counts->softirqs, PROC_SOFTIRQS, cpus);
	results_init(&counts->counted, cpus);
}

void proc_counts_free(struct proc_counts *counts)
{
	proc_table_free(&counts->interrupts);
	proc_table_free(&counts->softirqs);
	results_free(&counts->counted);
}

void proc_counts_clear(struct proc_counts *counts)
{
	for (size_t i = 0; i < counts->counted.nr_cpus; i++)
		counts->counted.cpus[i] =
			(struct cpu_results) { .cpu = counts->counted.cpus[i].cpu };
}

void proc_counts_start(struct proc_counts *counts)
{
	proc_table_read(&counts->interrupts, NULL);
	proc_table_read(&counts->softirqs, NULL);
	counts->counted_ns = monotonic_ns();
}

static void add_gain(void *context, int cpu, const struct proc_row *row, uint32_t more)
{
	struct cpu_results *counted = results_find(context, (uint64_t)cpu);

	for (enum counter counter = 0; counter < COUNTERS; counter++)
		counted->count[counter] += row->counters & BIT(counter) ? more : 0;
}

void proc_counts_update(struct proc_counts *counts)
{
	const struct proc_visitor visitor = { add_gain, &counts->counted };

	if (!counts->counted_ns)
		return;
	counts->counted_ns = monotonic_ns();
	proc_table_read(&counts->interrupts, &visitor);
	proc_table_read(&counts->softirqs, &visitor);
	for (size_t i = 0; i < counts->counted.nr_cpus; i++) {
		struct cpu_results *cpu = &counts->counted.cpus[i];

		cpu->uncounted.rows_changed = proc_table_missed(&counts->interrupts, cpu->cpu);
	}
}

void proc_counts_stop(struct proc_counts *counts)
{
	proc_counts_update(counts);
	counts->counted_ns = 0;
}

void proc_counts_read(const struct proc_counts *counts, const struct settings *settings,
		      struct results *results)
{
	evidence_checked(&results->evidence[PROOF_LOSS]);
	results->unknown = ~(counts->interrupts.known | counts->softirqs.known);
	/* /proc goes on counting between the windows. */
	if (settings->runtime_ns < settings->period_ns)
		results->unknown = ~0U;

	for (size_t i = 0; i < results->nr_cpus; i++) {
		struct cpu_results *cpu = &results->cpus[i];

		memcpy(cpu->count, counts->counted.cpus[i].count, sizeof(cpu->count));
		cpu->uncounted = counts->counted.cpus[i].uncounted;
	}
}

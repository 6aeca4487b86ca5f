// SPDX-License-Identifier: GPL-2.0
/* Warnings about the CPUs and the samples that are missing from a table. */
#include "report/format.h"
#include "view/view.h"

static void tell_lost(FILE *out, const struct results *results)
{
	uint64_t lost = results_lost_gaps(results), count = 0;

	for (size_t i = 0; i < results->nr_cpus; i++)
		count += results->cpus[i].hist.count + results->cpus[i].irq_hist.count +
			 results->cpus[i].user_hist.count;
	if (results->lost_records) {
		lost += results->lost_records;
		count = results->read_records + results->lost_records;
	}
	if (lost)
		fprintf(out, "%" PRIu64 " (%.2f%%) events missed, results might not be accurate\n",
			lost, 100.0 * (double)lost / (double)max_u64(count, lost));
	if (results->lost_uncounted)
		fputs("unknown number of events missed, results might not be accurate\n", out);
}

static void tell_stolen(FILE *errors, const struct results *results)
{
	uint64_t ns = 0;

	for (size_t i = 0; i < results->nr_cpus; i++)
		ns += results->cpus[i].steal_ns;
	/* Otherwise it is in the table, or among the causes. */
	if (ns && (results->unknown & BIT(COUNT_STEAL)))
		fprintf(errors,
			"rtla: the hypervisor took %" PRIu64
			" ms from the measured CPUs (steal time)\n",
			ns / NS_PER_MS);
}

/* Such as a shell that waits for the real program. */
static void tell_idle(FILE *errors, const struct results *results)
{
	for (size_t i = 0; i < results->nr_threads; i++) {
		const struct cpu_results *cpu =
			results_find(results, (uint64_t)results->threads[i].cpu);

		if (cpu->thread->pid && cpu->thread->absent_ns > NS_PER_SEC)
			fprintf(errors,
				"rtla: for %s CPU %d had no thread of the work, and so no noise\n",
				brief_time((double)cpu->thread->absent_ns).text, cpu->cpu);
		if (cpu->thread->pid && !results->no_times &&
		    cpu->thread->wanted_ns < cpu->runtime_ns / 100)
			fprintf(errors,
				"rtla: the workload on CPU %d was awake for only %" PRIu64
				" us, and only that is measured\n",
				cpu->cpu, cpu->thread->wanted_ns / NS_PER_US);
	}
}

void view_caveats(FILE *out, FILE *errors, const struct results *results, bool stopped)
{
	tell_lost(out, results);
	fflush(out);

	/* One CPU can stop the run before another has begun. */
	for (enum flaw flaw = stopped ? FLAW_ABANDONED : 0; flaw < FLAWS; flaw++) {
		AUTO_FREE char *text = flaw_text(results, flaw);

		if (text)
			fprintf(errors, "rtla: %s\n", text);
	}
	if (results->lost_cause_records)
		fprintf(errors, "rtla: the causes lack %" PRIu64 " events; the totals are whole\n",
			results->lost_cause_records);
	if (results->missed_records)
		fprintf(errors,
			"rtla: BPF missed %" PRIu64 " events on all CPUs together, so a cause may lack its name or sender; the totals are whole\n",
			results->missed_records);
	if (results->lost_stacks)
		fprintf(errors,
			"rtla: %" PRIu64 " senders lack their stacks, which came too fast\n",
			results->lost_stacks);
	tell_idle(errors, results);
	tell_stolen(errors, results);
}

void view_left_out(FILE *out, const struct results *results)
{
	for (size_t i = 0; i < results->nr_cpus; i++) {
		const struct cpu_results *cpu = &results->cpus[i];

		fprintf(out,
			"rtla: --guest-only left out %" PRIu64 " us and %" PRIu64 " gaps on CPU %d",
			(cpu->noise_ns - min_u64(cpu->guest.noise_ns, cpu->noise_ns)) / NS_PER_US,
			cpu->guest.gaps_left_out, cpu->cpu);
		if (results->steal_timed)
			fprintf(out, "; %" PRIu64 " us of it was steal\n",
				cpu->steal_ns / NS_PER_US);
		else
			fputs("; there is no steal clock\n", out);
	}
}

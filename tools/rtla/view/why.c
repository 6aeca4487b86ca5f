// SPDX-License-Identifier: GPL-2.0
/* The ranked causes of each CPU's noise. */
#include "report/accounting.h"
#include "report/describe.h"
#include "view/cause.h"
#include "view/view.h"

#define INDENT	10

static void print_culprit(FILE *out, const struct cause *cause, const struct culprit *culprit)
{
	AUTO_FREE char *work = work_text(&culprit->origin);

	fprintf(out, "%*s%" PRIu64 " ", INDENT, "", culprit->count);
	print_origin(out, cause->id.kind, &culprit->origin.task, culprit->several);
	fputc('\n', out);
	print_culprit_details(out, INDENT + 2, &culprit->origin);
	if (work)
		fprintf(out, "%*sIt was running %s.\n", INDENT, "", work);
	if (culprit->period_ns && !cause->period_ns)
		fprintf(out, "%*sIt does so %s.\n", INDENT, "",
			period_text(culprit->period_ns).text);
}

static void print_details(FILE *out, const struct cause *cause)
{
	AUTO_FREE char *activities = activities_text(&cause->blame);

	print_identity(out, INDENT, "The thread is", cause->id.name, cause->id.identity);
	for (size_t i = 0; i < cause->blame.nr_culprits; i++)
		print_culprit(out, cause, &cause->blame.culprits[i]);
	if (cause->blame.others)
		fprintf(out, "%*s%" PRIu64 " by others\n", INDENT, "", cause->blame.others);
	if (activities)
		fprintf(out, "%*sDuring: %s\n", INDENT, "", activities);
	if (cause->period_ns)
		fprintf(out, "%*sIt recurs %s.\n", INDENT, "", period_text(cause->period_ns).text);
	if (cause->shared)
		fprintf(out, "%*s%" PRIu64 " of these calls shared an IPI with another\n", INDENT,
			"", cause->shared);
	if (cause->ipis || cause->ticks)
		fprintf(out,
			"%*sThe time includes the %" PRIu64 " IPIs and %" PRIu64
			" ticks that it led to.\n",
			INDENT, "", cause->ipis, cause->ticks);
}

/* The heading has the sampler's totals, where the trace falls short of them. */
static void print_heading(FILE *out, const struct report *report, const struct cpu_results *cpu)
{
	const struct cpu_summary *summary = report_summary(report, cpu->cpu);
	uint64_t missing_ns = noise_unaccounted(report, cpu);

	fprintf(out, "CPU %d lost ", cpu->cpu);
	print_us(out, 0, summary->noise_ns + missing_ns);
	fputs(" us", out);
	if (cpu->runtime_ns)
		fprintf(out, " of %" PRIu64 " us", cpu->runtime_ns / NS_PER_US);
	fprintf(out, ", in %" PRIu64 " gaps; %" PRIu64 " IPIs arrived\n",
		missing_ns && !report->settings.guest_only ?
			max_u64(summary->gaps, cpu->hist.count) :
			summary->gaps,
		max_u64(summary->ipis, cpu->count[COUNT_IPI]));
	if (summary->housekeeping)
		fputs("  This is a housekeeping CPU, so no way to isolate it is suggested.\n", out);
}

static void print_unaccounted(FILE *out, const struct report *report, const struct cpu_results *cpu)
{
	const struct cpu_summary *summary = report_summary(report, cpu->cpu);
	uint64_t ipis = excess_u64(cpu->count[COUNT_IPI], summary->ipis);
	uint64_t ns = noise_unaccounted(report, cpu);

	if (ns)
		fprintf(out, "%*s%" PRIu64 " us of that are in no cause%s.\n", INDENT, "",
			ns / NS_PER_US,
			report->results.nr_threads ? ", as in a gap that had not ended" : "");
	if (ipis)
		fprintf(out, "%*s%" PRIu64 " of the IPIs are in no cause.\n", INDENT, "", ipis);
}

static void print_cpu(FILE *out, const struct report *report, const struct cpu_results *cpu)
{
	const struct cpu_summary *summary = report_summary(report, cpu->cpu);

	print_heading(out, report, cpu);
	for (size_t i = 0, shown = 0; i < summary->causes.count; i++) {
		const struct cause *cause = summary->causes.list[i];

		if (!cause_happened(cause))
			continue;
		if (!shown++)
			fprintf(out, "%8s %14s %12s  %s\n", "Count", "Total us", "Worst us",
				"Cause");

		fprintf(out, "%8" PRIu64 " ", cause->count);
		print_us(out, 14, cause->total_ns);
		fputc(' ', out);
		print_us(out, 12, cause->worst_ns);
		fputs("  ", out);
		print_cause(out, &cause->id);
		fputc('\n', out);
		print_details(out, cause);
		view_advice(out, INDENT, cause, cpu->cpu);
	}
	print_unaccounted(out, report, cpu);
}

void view_why(FILE *out, const struct report *report, const struct layout *layout)
{
	const struct results *results = &report->results;
	size_t shown = 0;

	for (size_t i = 0; i < results->nr_cpus; i++) {
		const struct cpu_results *cpu = &results->cpus[i];
		const struct cpu_summary *summary = report_summary(report, cpu->cpu);

		if (!cpu->windows && !summary->gaps && !summary->ipis)
			continue;
		if (shown++)
			fputc('\n', out);
		print_cpu(out, report, cpu);
	}
}

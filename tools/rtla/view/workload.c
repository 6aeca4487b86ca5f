// SPDX-License-Identifier: GPL-2.0
/* What the measured tasks did. Every line is indented, for the parsers of the table above. */
#include "report/format.h"
#include "view/summary.h"

static void print_thread(FILE *out, const struct report *report,
			 const struct thread_results *thread)
{
	AUTO_FREE char *text = thread_text(thread, report->settings.syscalls);
	AUTO_FREE char *delays = own_delays_text(&report->results, thread);

	fprintf(out, "  CPU %d, %s\n", thread->cpu, text);
	if (delays)
		fprintf(out, "    %s\n", delays);
	if (thread->is_vcpu)
		fputs(thread->nr_exits ? "    VM exits:\n" : "    no VM exits\n", out);
	for (size_t i = 0; i < thread->nr_exits; i++)
		fprintf(out, "    %12" PRIu64 " %s\n", thread->exits[i].count,
			thread->exits[i].reason);
}

void view_workloads(FILE *out, const struct report *report)
{
	AUTO_FREE char *ending = program_text(&report->program);

	for (size_t i = 0; i < report->results.nr_threads; i++)
		print_thread(out, report, &report->results.threads[i]);
	if (ending)
		fprintf(out, "  The %s.\n", ending);
	if (report->results.threads && !report->results.no_times)
		fputs("  " LOWER_BOUNDS ".\n", out);
}

void view_own_ipis(FILE *out, const struct report *report)
{
	for (size_t i = 0; i < report->results.nr_cpus; i++) {
		AUTO_FREE char *text = own_ipis_text(report, i);

		if (text)
			fprintf(out, "  %s.\n", text);
	}
}

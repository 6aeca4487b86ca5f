// SPDX-License-Identifier: GPL-2.0
/* Conclusions, as text: the verdict, what changed, and the worst of many hosts. */
#include <string.h>

#include "report/format.h"
#include "report/proof.h"
#include "view/cause.h"
#include "view/summary.h"

#define MAX_HOST_WIDTH	40

static size_t count_broken(const struct judgement *judgement, const struct check **first)
{
	size_t broken = 0;

	for (size_t i = judgement->nr_checks; i--;) {
		if (judgement->checks[i].verdict == VERDICT_FAIL) {
			*first = &judgement->checks[i];
			broken++;
		}
	}
	return broken;
}

void view_warnings(FILE *out, const struct report *report)
{
	AUTO_FREE char *continued = continued_text(report);

	if (continued)
		fprintf(out, "rtla: %s\n", continued);
	for (size_t i = 0; i < report->nr_notes; i++)
		fprintf(out, "rtla: note: %s\n", report->notes[i]);
	for (size_t i = 0; i < report->judgement.nr_warnings; i++)
		fprintf(out, "rtla: warning: %s\n", report->judgement.warnings[i]);
}

void view_tlb_note(FILE *out, const struct report *report, bool shows_causes)
{
	AUTO_FREE char *note = tlb_note_text(report, shows_causes);

	if (note)
		fprintf(out, "rtla: note: %s\n", note);
}

void view_continued_stop(FILE *out, const struct report *report, const struct stop *stop,
			 const char *time, const char *anatomy)
{
	AUTO_FREE char *what = stop_text(stop, report->settings.tool->tracer);

	fprintf(out, "  Stop %" PRIu64 " at %s: %s\n", report->stops, time, what);
	for (const char *end; (end = strchr(anatomy, '\n')); anatomy = end + 1)
		fprintf(out, "  %.*s\n", (int)(end - anatomy), anatomy);
}

void view_verdict(FILE *out, const struct report *report)
{
	const struct judgement *judgement = &report->judgement;
	AUTO_FREE char *unchecked = proofs_not_checked(report);

	for (size_t i = 0; i < judgement->nr_checks; i++) {
		AUTO_FREE char *text = NULL;

		if (judgement->checks[i].verdict != VERDICT_FAIL)
			continue;
		text = check_text(report, &judgement->checks[i]);
		fprintf(out, "rtla: %s\n", text);
	}

	if (unchecked && judgement->verdict == VERDICT_PASS)
		fprintf(out, "rtla: %s\n", unchecked);
	fprintf(out, "rtla: verdict: %s", verdict_name(judgement->verdict));
	for (size_t i = 0; i < judgement->nr_reasons; i++)
		fprintf(out, "%s %s", i ? ";" : ":", judgement->reasons[i]);
	fputc('\n', out);
}

void view_verdict_briefly(FILE *out, const struct report *report, const char *file)
{
	const struct judgement *judgement = &report->judgement;
	const char *host = report->host.facts[HOST_NAME];
	const struct check *first = NULL;
	size_t broken = count_broken(judgement, &first);
	AUTO_FREE char *text = first ? check_text(report, first) : NULL;
	AUTO_FREE char *name = printable(xformat("%s", file));

	fprintf(out, "rtla: %s (%s): %s", name, host ? host : "no host name",
		verdict_name(judgement->verdict));
	if (judgement->nr_reasons)
		fprintf(out, ": %s", judgement->reasons[0]);
	else if (text)
		fprintf(out, ": %s", text);
	if (broken > !judgement->nr_reasons)
		fprintf(out, " (%zu broken limits in all)", broken);
	fputc('\n', out);
}

void view_changes(FILE *out, const struct changes *changes)
{
	fputs("\nSince the baseline:\n", out);
	if (changes->count)
		fprintf(out, "  %-6s %4s %12s %12s  %s\n", "Change", "CPU", "Before", "Now",
			"What");
	else
		fprintf(out, "  nothing that both measured has changed by %d%% or more\n",
			CHANGE_PERCENT);

	for (const struct change *c = changes->list; c && c < changes->list + changes->count; c++) {
		AUTO_FREE char *cause = c->cause ? cause_text(&c->cause->id, true) : NULL;

		fprintf(out, "  %-6s %4d %12s %12s  %s\n", change_kind_name(c->kind), c->cpu,
			brief_change(c, c->before).text, brief_change(c, c->after).text,
			cause ? cause : c->figure);
	}
	for (size_t i = 0; i < changes->nr_notes; i++)
		fprintf(out, "  Note: %s\n", changes->notes[i]);
}

static const char *label_of(const struct ranked *cpu)
{
	return cpu->host ? cpu->host : "-";
}

static void print_worst(FILE *out, const struct fleet *fleet)
{
	int host_width = (int)strlen("Host");

	for (size_t i = 0; i < fleet->nr_worst; i++)
		host_width = (int)max_u64((uint64_t)host_width,
					  strnlen(label_of(fleet->worst[i]), MAX_HOST_WIDTH));

	fprintf(out, "\nThe worst CPUs, by %s:\n%-*s %4s %14s %10s %10s  %s\n",
		fleet->rank_by->text, host_width, "Host", "CPU", "Value", "Max single", "IPIs",
		"File; main cause");
	for (size_t i = 0; i < fleet->nr_worst; i++) {
		const struct ranked *cpu = fleet->worst[i];
		AUTO_FREE char *value = value_text(fleet->rank_by, cpu->value);
		AUTO_FREE char *ipis = xformat("%" PRIu64, cpu->totals.count[COUNT_IPI]);
		AUTO_FREE char *cause = cpu->has_cause ? cause_text(&cpu->cause.id, true) : NULL;

		fprintf(out, "%-*s %4d %14s %10s %10s  %s%s%s\n", host_width, label_of(cpu),
			cpu->totals.cpu, value,
			cpu->no_times ? "-" : brief_time((double)cpu->totals.max_single_ns).text,
			cpu->ipis_known ? ipis : "-", cpu->file, cause ? "; " : "",
			cause ? cause : "");
	}
	if (fleet->unranked)
		fprintf(out, "%" PRIu64 " CPUs lack that figure, and are not ranked.\n",
			fleet->unranked);
}

static void print_shared(FILE *out, const struct fleet *fleet)
{
	if (!fleet->hosts_with_causes) {
		fputs("\nNo result has causes; rtla osnoise why measures them.\n", out);
		return;
	}

	fprintf(out, "\nShared causes, among the %" PRIu64 " results that have causes:\n",
		fleet->hosts_with_causes);
	fprintf(out, "%8s %7s %12s %9s %9s  %s\n", "Hosts", "CPUs", "Count", "Total", "Worst",
		"Cause");
	for (size_t i = 0; i < fleet->nr_shared && i < fleet->keep; i++) {
		const struct shared *shared = fleet->shared[i];
		const struct cause *cause = &shared->cause;
		AUTO_FREE char *text = cause_text(&cause->id, false);

		fprintf(out, "%8" PRIu64 " %7" PRIu64 " %12" PRIu64 " %9s %9s  %s%s\n",
			shared->hosts, shared->cpus, cause->count,
			brief_time((double)cause->total_ns).text,
			brief_time((double)cause->worst_ns).text, text,
			shared->new ? " (new)" : "");
		view_advice(out, 10, cause, shared->worst_cpu);
	}
}

void view_fleet(FILE *out, const struct fleet *fleet)
{
	fprintf(out, "%" PRIu64 " results with %" PRIu64 " CPUs:", fleet_hosts(fleet), fleet->cpus);
	for (enum verdict verdict = 0; verdict < VERDICTS; verdict++)
		fprintf(out, "%s %" PRIu64 " %s", verdict ? "," : "", fleet->hosts[verdict],
			verdict_name(verdict));
	if (fleet->unreadable)
		fprintf(out, "; %" PRIu64 " files could not be read", fleet->unreadable);
	fputc('\n', out);
	print_worst(out, fleet);
	print_shared(out, fleet);
}

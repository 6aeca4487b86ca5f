// SPDX-License-Identifier: GPL-2.0
/* One page that needs nothing else, and whose policy lets it load nothing. */
#include <math.h>
#include <time.h>

#include "output/explorer.h"
#include "output/format.h"
#include "output/markup.h"
#include "output/plots.h"
#include "report/describe.h"
#include "report/proof.h"

#define MAX_ROWS	20
/* With no more CPUs than this, each one's details start open. */
#define FEW_CPUS	4

static const char head[] =
	"<!DOCTYPE html>\n<html lang=en><meta charset=utf-8>\n"
	"<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
	"<meta name=viewport content=\"width=device-width\">\n<style>\n"
	"body{font:14px/1.4 system-ui,sans-serif;color:#1c2430;background:#fff;"
	"max-width:1150px;margin:0 auto;padding:16px}\n"
	"h1{font-size:22px;margin:0}h2{font-size:17px;margin:28px 0 6px}p,ul{margin:6px 0}\n"
	"header{padding:12px 16px;border-left:8px solid}\n"
	".pass{background:#e6f4ea;border-color:#1e7e34}.fail{background:#fdeaea;border-color:#c62828}\n"
	".invalid{background:#fff4d6;border-color:#b07800}\n"
	".unjudged{background:#eef1f5;border-color:#8793a3}\n"
	".wide{overflow-x:auto}table{border-collapse:collapse;width:100%}\n"
	"td,th{padding:2px 8px;text-align:right;vertical-align:top;white-space:nowrap;"
	"border-bottom:1px solid #e3e7ec}\n"
	".text{text-align:left;white-space:normal;overflow-wrap:anywhere;width:100%;min-width:240px}\n"
	".name{text-align:left}small{display:block;color:#566273;font-size:13px}\n"
	"code{background:#eef1f5;padding:0 4px}summary{cursor:pointer;padding:2px 0}\n"
	"svg{display:block;fill:#2f6fb2}.hist{width:100%}.hist text{fill:#566273;font-size:12px}\n"
	".grid{stroke:#d8dde4}.series{width:100%;height:24px;shape-rendering:crispEdges}\n"
	".ipi{fill:#d9730d}.blind{fill:#e3e7ec}\n</style>\n";

/* With no limits nothing was judged, so there is no pass to show. */
static void begin_page(FILE *out, const char *subject, enum verdict verdict, bool has_limits)
{
	bool judged = has_limits || verdict != VERDICT_PASS;
	const char *word = judged ? verdict_name(verdict) : "measured, with no limits";

	fputs(head, out);
	markup(out, "<title>@: @</title>\n<header class=@><h1>@: @</h1>\n", subject, word,
	       judged ? word : "unjudged", subject, word);
}

/* A heading that starts with '<' is that of the column of text. */
static void begin_table(FILE *out, const char * const *headings)
{
	fputs("<div class=wide><table><tr>", out);
	for (; *headings; headings++)
		markup(out, **headings == '<' ? "<th class=text>@" : "<th>@",
		       *headings + (**headings == '<'));
}

#define TABLE(out, ...)	begin_table(out, (const char * const[]) { __VA_ARGS__, NULL })
#define END_TABLE	"\n</table></div>\n"

static void count_cell(FILE *out, bool known, uint64_t count)
{
	fprintf(out, known ? "<td>%" PRIu64 : "<td>-", count);
}

static void time_cell(FILE *out, bool known, uint64_t ns)
{
	markup(out, "<td>@", known ? brief_time((double)ns).text : "-");
}

static void print_problems(FILE *out, const struct report *report)
{
	const struct judgement *judgement = &report->judgement;
	AUTO_FREE char *continued = continued_text(report);
	AUTO_FREE char *unchecked = proofs_not_checked(report);
	AUTO_FREE char *tlb_note = tlb_note_text(report, report->summary);
	size_t broken = 0;

	fputs("<ul>", out);
	for (size_t i = 0; i < judgement->nr_reasons; i++)
		markup(out, "<li>@\n", judgement->reasons[i]);
	for (size_t i = 0; i < judgement->nr_warnings; i++)
		markup(out, "<li>warning: @\n", judgement->warnings[i]);
	for (size_t i = 0; i < report->nr_notes; i++)
		markup(out, "<li>note: @\n", report->notes[i]);
	if (continued)
		markup(out, "<li>@\n", continued);
	if (unchecked && report->settings.limits.count)
		markup(out, "<li>@\n", unchecked);
	if (tlb_note)
		markup(out, "<li>note: @\n", tlb_note);
	for (size_t i = 0; i < judgement->nr_checks; i++) {
		AUTO_FREE char *text = NULL;

		if (judgement->checks[i].verdict != VERDICT_FAIL)
			continue;
		if (broken++ == FEW_CPUS)
			fputs("</ul><details><summary>More broken limits</summary><ul>", out);
		text = check_text(report, &judgement->checks[i]);
		markup(out, "<li>@\n", text);
	}
	fputs(broken > FEW_CPUS ? "</ul></details>\n<p>" : "</ul>\n<p>", out);

	fputs(report->settings.limits.count ? "Limits:" : "No limits were set.", out);
	for_each_limit(limit, &report->settings.limits)
		markup(out, " <code>@</code>", limit->text);
	if (report->results.lost_records || report->results.lost_cause_records)
		fprintf(out, "<p>%" PRIu64 " records were lost.",
			report->results.lost_records + report->results.lost_cause_records);
	fputs("</header>\n", out);
}

static void cause_cells(FILE *out, const struct cause *cause, bool numbered)
{
	AUTO_FREE char *text = cause_text(&cause->id, numbered);

	count_cell(out, true, cause->count);
	time_cell(out, true, cause->total_ns);
	time_cell(out, true, cause->worst_ns);
	markup(out, "<td class=text>@", text);
}

static void print_remedy(FILE *out, const struct cause *cause, int cpu)
{
	AUTO_FREE char *remedy = remedy_text(cause, cpu);

	if (remedy)
		markup(out, "<small>@: <code>@</code></small>",
		       advice_for(cause)->tested ? "Fix" : "Try", remedy);
	if (remedy && cost_text(cause))
		markup(out, "<small>Cost: @.</small>", cost_text(cause));
}

static void print_shared(FILE *out, const struct fleet *fleet)
{
	fputs("<h2>Causes</h2>\n", out);
	if (!fleet->hosts_with_causes) {
		fputs("<p>They were not measured. <code>rtla osnoise why</code> does that.\n", out);
		return;
	}

	if (fleet_hosts(fleet) > 1)
		TABLE(out, "Hosts", "CPUs", "Count", "Total", "Worst", "<Cause");
	else
		TABLE(out, "CPUs", "Count", "Total", "Worst", "<Cause");
	for (size_t i = 0; i < fleet->nr_shared && i < fleet->keep; i++) {
		const struct shared *shared = fleet->shared[i];
		AUTO_FREE char *why = why_text(&shared->cause);

		fputs("\n<tr>", out);
		if (fleet_hosts(fleet) > 1)
			count_cell(out, true, shared->hosts);
		count_cell(out, true, shared->cpus);
		cause_cells(out, &shared->cause, false);
		markup(out, "@<small>@</small>", shared->new ? " (new)" : "", why ?: "");
		print_remedy(out, &shared->cause, shared->worst_cpu);
	}
	fputs(END_TABLE, out);
}

static void print_all_causes(FILE *out, const struct report *report)
{
	struct fleet fleet;
	struct limit any;

	limit_parse_name(&any, "noise");
	fleet_init(&fleet, &any, MAX_ROWS);
	fleet_add(&fleet, report, "");
	fleet_finish(&fleet, NULL);
	print_shared(out, &fleet);
	fleet_free(&fleet);
}

static const char *class_of(const struct report *report, size_t index)
{
	const struct judgement *judgement = &report->judgement;

	/* The checks of one limit are in the order of the CPUs. */
	for (size_t i = index; i < judgement->nr_checks; i += report->results.nr_cpus) {
		if (judgement->checks[i].verdict == VERDICT_FAIL)
			return "fail";
	}
	return report->results.cpus[index].windows ? "" : "invalid";
}

static bool is_count(const struct metric *metric)
{
	return metric->unit == UNIT_COUNT && metric->limit.name && metric->column.heading;
}

static void print_cpus(FILE *out, const struct report *report)
{
	const struct results *results = &report->results;
	uint64_t step_ns = NS_PER_SEC;
	size_t steps = 1;
	double peak = 0;

	for (size_t i = 0; i < results->nr_cpus; i++) {
		peak = fmax(peak, series_peak(&report->series[i]));
		steps = max_u64(steps, report->series[i].count);
		step_ns = max_u64(step_ns, report->series[i].step_ns);
	}
	markup(out, "<h2>@ over time</h2>\n<p>A step is @, and a full bar is ",
	       results->latencies ? "Thread latency" : "Noise", brief_time((double)step_ns).text);
	if (results->latencies)
		markup(out, "a mean of @.",
		       brief_time(peak * (double)report->settings.period_ns).text);
	else
		fprintf(out, "%.3g%% of it lost.", 100 * peak);
	fputs(" Orange marks IPIs; in a grey step no window ended.\n", out);

	TABLE(out, "CPU", results->latencies ? "Max IRQ" : "Available", "Max single", "p99.9");
	for_each_metric(metric) {
		if (is_count(metric))
			markup(out, "<th>@", metric->column.heading);
	}
	fputs("<th class=text>Over time", out);
	for (size_t i = 0; i < results->nr_cpus; i++) {
		const struct cpu_results *cpu = &results->cpus[i];
		uint64_t share = available_share(cpu->noise_ns, cpu->runtime_ns) / 100;
		bool timed = cpu->runtime_ns && !results->no_times;

		fprintf(out, "\n<tr class=\"%s\"><td><a href=\"#cpu%d\">%d</a>",
			class_of(report, i), cpu->cpu, cpu->cpu);
		if (results->latencies)
			time_cell(out, cpu->windows, cpu->irq_hist.max_ns);
		else
			fprintf(out, timed ? "<td>%.5f%%" : "<td>-", (double)share / 100000);
		time_cell(out, timed, cpu->max_single_ns);
		time_cell(out, cpu->hist.count,
			  histogram_percentile(&cpu->hist, WHOLE / 1000 * 999));
		for_each_metric(metric) {
			if (is_count(metric))
				count_cell(out, cpu->windows && metric_is_known(metric, results),
					   *metric_in(metric, cpu));
		}
		fputs("<td class=text>", out);
		plot_series(out, &report->series[i], steps, peak);
	}
	fputs(END_TABLE, out);
}

static void print_blame(FILE *out, const struct cause *cause)
{
	AUTO_FREE char *activities = activities_text(&cause->blame);
	AUTO_FREE char *thread = identity_text(cause->id.name, cause->id.identity);

	if (cause->period_ns)
		markup(out, ", @", period_text(cause->period_ns).text);
	if (thread)
		markup(out, "<small>The thread is @</small>", thread);
	for (size_t i = 0; i < cause->blame.nr_culprits; i++) {
		const struct culprit *culprit = &cause->blame.culprits[i];
		AUTO_FREE char *who =
			origin_text(cause->id.kind, &culprit->origin.task, culprit->several);
		AUTO_FREE char *work = work_text(&culprit->origin);
		AUTO_FREE char *whose =
			identity_text(culprit->origin.task.comm, culprit->origin.task.identity);

		fprintf(out, "<small>%" PRIu64, culprit->count);
		markup(out, " @@@", who, work ? ", in " : "", work ?: "");
		if (whose)
			markup(out, ": @", whose);
		if (culprit->period_ns && !cause->period_ns)
			markup(out, ", @", period_text(culprit->period_ns).text);
		fputs("</small>", out);
	}
	if (activities)
		markup(out, "<small>During: @</small>", activities);
}

static void print_cpu_causes(FILE *out, const struct cpu_summary *summary, int cpu)
{
	TABLE(out, "Count", "Total", "Worst", "<Cause");
	for (size_t i = 0; i < summary->causes.count; i++) {
		const struct cause *cause = summary->causes.list[i];

		if (!cause_happened(cause))
			continue;
		fputs("\n<tr>", out);
		cause_cells(out, cause, true);
		print_blame(out, cause);
		print_remedy(out, cause, cpu);
	}
	fputs(END_TABLE, out);
}

static void print_thread(FILE *out, const struct report *report,
			 const struct thread_results *thread)
{
	AUTO_FREE char *text = thread_text(thread, report->settings.syscalls);
	AUTO_FREE char *delays = own_delays_text(&report->results, thread);

	markup(out, "<p>@@@\n<small>@.</small>", text, delays ? "; " : "", delays ?: "",
	       LOWER_BOUNDS);
	for (size_t i = 0; i < thread->nr_exits; i++) {
		fprintf(out, "<small>%" PRIu64, thread->exits[i].count);
		markup(out, " VM exits for @</small>", thread->exits[i].reason);
	}
}

static void print_details(FILE *out, const struct report *report)
{
	const struct results *results = &report->results;

	fputs("<h2>Each CPU</h2>\n", out);
	for (const struct cpu_results *cpu = results->cpus; cpu < results->cpus + results->nr_cpus;
	     cpu++) {
		AUTO_FREE char *own = own_ipis_text(report, (size_t)(cpu - results->cpus));

		/* A link to what is inside opens it. */
		fprintf(out, "<details%s><summary>CPU %d</summary><div id=cpu%d>\n",
			results->nr_cpus <= FEW_CPUS ? " open" : "", cpu->cpu, cpu->cpu);
		if (cpu->thread)
			print_thread(out, report, cpu->thread);
		if (own)
			markup(out, "<p>@.\n", own);
		if (!results->no_histogram && results->nr_cpus > 1)
			plot_histogram(out, cpu, 1, LATENCY_THREAD);
		if (report->summary)
			print_cpu_causes(out, report_summary(report, cpu->cpu), cpu->cpu);
		fputs("</div></details>\n", out);
	}
}

static void print_changes(FILE *out, const struct changes *changes)
{
	fputs("<h2>Since the baseline</h2>\n", out);
	for (size_t i = 0; i < changes->nr_notes; i++)
		markup(out, "<p>@\n", changes->notes[i]);
	TABLE(out, "Change", "CPU", "Before", "Now", "<What");
	for (const struct change *c = changes->list; c && c < changes->list + changes->count; c++) {
		AUTO_FREE char *cause = c->cause ? cause_text(&c->cause->id, true) : NULL;

		fprintf(out, "\n<tr><td>%s<td>%d", change_kind_name(c->kind), c->cpu);
		markup(out, "<td>@<td>@<td class=text>@", brief_change(c, c->before).text,
		       brief_change(c, c->after).text, cause ? cause : c->figure);
	}
	fputs(END_TABLE, out);
}

static void print_fact(FILE *out, const char *name, const char *text)
{
	if (text)
		markup(out, "\n<tr><th class=name>@<td class=text>@", name, text);
}

static void print_run(FILE *out, const struct report *report)
{
	const struct settings *settings = &report->settings;
	time_t started = (time_t)report->started;
	AUTO_FREE char *program = program_text(&report->program);
	AUTO_FREE char *stops = xformat("%" PRIu64, report->stops);
	char date[64] = "";
	struct tm parts;

	if (started && gmtime_r(&started, &parts))
		strftime(date, sizeof(date), "%F %T UTC", &parts);

	fputs("<h2>The run</h2>\n<table>", out);
	print_fact(out, "command", settings->tool->name);
	print_fact(out, "source", report->source_title);
	print_fact(out, "workload", program);
	print_fact(out, "left out",
		   settings->guest_only ? "steal and HW gaps (--guest-only)" : NULL);
	print_fact(out, "started", *date ? date : NULL);
	print_fact(out, "elapsed", brief_time((double)report->results.elapsed_ns).text);
	print_fact(out, "stops", report->stops_known ? stops : NULL);
	if (results_know_coverage(&report->results))
		print_fact(out, "unmeasured",
			   brief_time((double)report_unmeasured_ns(report)).text);
	if (settings->period_ns)
		print_fact(out, "period", brief_time((double)settings->period_ns).text);
	if (settings->runtime_ns) {
		print_fact(out, "runtime", brief_time((double)settings->runtime_ns).text);
		print_fact(out, "threshold", brief_time((double)settings->threshold_ns).text);
	}
	for (enum host_fact fact = HOST_KERNEL; fact < HOST_FACTS; fact++)
		print_fact(out, host_key(fact), report->host.facts[fact]);
	fputs("\n</table>\n", out);
}

static void print_histograms(FILE *out, const struct report *report)
{
	static const char * const titles[LATENCIES] = { "IRQ", "Thread", "Return to user space" };
	const struct results *results = &report->results;

	if (!results->no_histogram && !results->latencies) {
		markup(out, "<h2>@, by length</h2>\n",
		       report->settings.hist.ipi_only ? "IPIs" : "Gaps");
		plot_histogram(out, results->cpus, results->nr_cpus, LATENCY_THREAD);
	}
	for (enum latency latency = 0; latency < results->latencies && latency < LATENCIES;
	     latency++) {
		markup(out, "<h2>@ latency</h2>\n", titles[latency]);
		plot_histogram(out, results->cpus, results->nr_cpus, latency);
	}
}

static void html_report(FILE *out, const struct report *report, const struct changes *changes)
{
	const char *host = report->host.facts[HOST_NAME];

	begin_page(out, host ? host : "A recording", report->judgement.verdict,
		   report->settings.limits.count);
	print_problems(out, report);
	if (report->incidents && report->incidents->count)
		explorer_write(out, report);
	print_histograms(out, report);
	print_all_causes(out, report);
	print_cpus(out, report);
	if (changes)
		print_changes(out, changes);
	print_run(out, report);
	print_details(out, report);
	fputs("</html>\n", out);
}

static void html_fleet(FILE *out, const struct fleet *fleet, void *state)
{
	AUTO_FREE char *subject = xformat("%" PRIu64 " results", fleet_hosts(fleet));

	begin_page(out, subject, fleet_verdict(fleet), fleet->hosts_with_limits);
	fputs("<p>", out);
	for (enum verdict verdict = 0; verdict < VERDICTS; verdict++)
		fprintf(out, "%" PRIu64 " %s, ", fleet->hosts[verdict], verdict_name(verdict));
	fprintf(out, "%" PRIu64 " unreadable</header>\n", fleet->unreadable);

	markup(out, "<h2>The worst CPUs, by @</h2>\n", fleet->rank_by->text);
	TABLE(out, "Host", "CPU", "Value", "Max single", "IPIs", "<Main cause");
	for (size_t i = 0; i < fleet->nr_worst; i++) {
		const struct ranked *cpu = fleet->worst[i];
		AUTO_FREE char *value = value_text(fleet->rank_by, cpu->value);
		AUTO_FREE char *cause = cpu->has_cause ? cause_text(&cpu->cause.id, true) : NULL;

		markup(out, "\n<tr><td title=\"@\">@", cpu->file,
		       cpu->host ? cpu->host : cpu->file);
		fprintf(out, "<td>%d<td>%s", cpu->totals.cpu, value);
		time_cell(out, !cpu->no_times, cpu->totals.max_single_ns);
		count_cell(out, cpu->ipis_known, cpu->totals.count[COUNT_IPI]);
		markup(out, "<td class=text>@", cause ? cause : "-");
	}
	fputs(END_TABLE, out);
	print_shared(out, fleet);
	fputs("</html>\n", out);
}

const struct format format_html = {
	"html", "write a page with plots", false, html_report, html_fleet,
};

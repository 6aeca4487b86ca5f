// SPDX-License-Identifier: GPL-2.0
/* rtla report: one saved result in full, or a summary of many. Only a few are in memory at once. */
#include <string.h>
#include <sys/stat.h>

#include "cmd/commands.h"
#include "cmd/results.h"
#include "json/read_ahead.h"
#include "monitor/log_reader.h"
#include "report/format.h"
#include "run/spelling.h"
#include "util/instant.h"
#include "util/output_file.h"
#include "view/summary.h"

#define AROUND_NS	(30 * NS_PER_SEC)

struct report_options {
	const char *cpus;
	struct maybe view;	/* an enum view */
	struct limit rank_by;
	int64_t worst;
	struct maybe incidents;
	uint64_t since_ns, until_ns, at_ns;	/* for a monitor's log, or 0 */
	struct limits limits;
	struct layout layout;
	struct output_request output;	/* its inputs are the results */
};

/* The results that have been read so far. */
struct reading {
	const struct report_options *options;
	struct publisher publisher;
	struct cpuset wanted;
	struct selection selection;
	struct saved *first;	/* held until it is known to be the only one */
	const char *first_file;
	bool many;
	struct limit rank_by;
	struct fleet fleet;
	uint64_t tlb_notes;	/* the results that have one */
	bool failed;
};

static void judge(const struct reading *reading, struct saved *saved)
{
	const struct limits *limits = &reading->options->limits;
	struct report *report = &saved->report;
	bool as_saved =
		!limits->count && !reading->selection.cpus &&
		!(reading->options->output.baseline && limits_need_baseline(&saved->limits));

	/* --allow alone adds to the limits that were saved. */
	if (limits_only_allow(limits)) {
		for_each_limit(limit, limits)
			*APPEND(saved->limits.list, saved->limits.count) = *limit;
		report->settings.limits = saved->limits;
	} else if (limits->count) {
		report->settings.limits = *limits;
	}
	report->baseline = publisher_baseline(&reading->publisher) ?: report->baseline;
	report_judge(report);

	if (as_saved && !report->judgement.verdict && saved->verdict)
		judgement_add_reason(&report->judgement, saved->verdict,
				     xformat("the result was saved with this verdict"));
	cpuset_for_each(cpu, &reading->wanted) {
		if (!results_find(&report->results, (uint64_t)cpu)) {
			judgement_add_reason(&report->judgement, VERDICT_INVALID,
					     xformat("CPU %d is not in the result", cpu));
			break;
		}
	}
}

/* The layout is the user's to choose, and the buckets are the result's. */
static void show(struct reading *reading, const struct report *report)
{
	const struct hist_settings *hist = &report->settings.hist;
	struct layout layout = reading->options->layout;

	layout.view = layout.bars ? VIEW_HIST : report->settings.tool->view;
	if (reading->options->view.set)
		layout.view = (enum view)reading->options->view.value;
	layout.our_columns = true;
	layout.nano |= hist->nano || hist->bucket_ns % NS_PER_US;
	reading->failed |= publisher_show(&reading->publisher, report, &layout);
}

static void add_to_fleet(struct reading *reading, struct saved *saved, const char *file)
{
	const struct report *report = &saved->report;
	AUTO_FREE char *tlb_note = tlb_note_text(report, false);

	reading->tlb_notes += !!tlb_note;
	if (!*reading->options->rank_by.text && !fleet_hosts(&reading->fleet) &&
	    report->results.latencies)
		limit_parse_name(&reading->rank_by, "thread-max");
	fleet_add(&reading->fleet, report, file);
	publisher_add_to_fleet(&reading->publisher, report, file);
	if (reading->options->view.set && publisher_has_table(&reading->publisher)) {
		AUTO_FREE char *name = printable(xformat("%s", file));

		printf("==> %s <==\n", name);
		show(reading, report);
		putchar('\n');
	}
	if (report->judgement.verdict)
		view_verdict_briefly(stderr, report, file);
	saved_free(saved);
}

static void become_many(struct reading *reading)
{
	if (reading->many)
		return;
	reading->many = true;
	reading->selection.summary = !reading->options->view.set;

	reading->failed |= publisher_begin_fleet(&reading->publisher);
	if (reading->first)
		add_to_fleet(reading, reading->first, reading->first_file);
	reading->first = NULL;
}

static void choose_incidents(const struct report_options *options, struct saved *saved)
{
	struct incident_list *incidents = &saved->incidents;

	if (!options->incidents.set)
		return;
	if (options->incidents.value && !saved->report.incidents)
		warning("that result has no incidents; they are kept by why, and by a run with --incidents");
	saved->report.settings.incidents = options->incidents;
	while (incidents->count > (size_t)options->incidents.value)
		record_free(&incidents->list[--incidents->count]);
}

static void add_result(struct reading *reading, struct saved *saved, const char *file)
{
	judge(reading, saved);
	if (!reading->selection.summary)
		choose_incidents(reading->options, saved);
	if (reading->first)
		become_many(reading);
	if (reading->many) {
		add_to_fleet(reading, saved, file);
	} else {
		reading->first = saved;
		reading->first_file = file;
	}
}

static bool has_time_range(const struct report_options *options)
{
	return options->since_ns || options->until_ns || options->at_ns;
}

/* These two return false after printing the reason. */
static bool read_log(struct reading *reading, const char *dir)
{
	const struct report_options *options = reading->options;
	struct saved *saved = log_read(dir, &(struct log_query) {
		options->at_ns ? options->at_ns - AROUND_NS : options->since_ns,
		options->at_ns ? options->at_ns + AROUND_NS : options->until_ns,
		clock_ns(CLOCK_REALTIME), reading->selection.cpus,
		options->incidents.set ? (size_t)options->incidents.value : DEFAULT_INCIDENTS,
	});

	if (saved)
		add_result(reading, saved, dir);
	return saved;
}

static bool read_results(struct reading *reading, const char *file)
{
	struct loader *loader = loader_open(file);
	struct saved *saved;
	bool failed;

	if (!loader)
		return false;
	failed = has_time_range(reading->options) &&
		 fail("%s is no directory, and --since, --until and --at are for the log of rtla monitor", file);
	while (!failed && (saved = loader_next(loader, &reading->selection, &failed)))
		add_result(reading, saved, file);
	loader_close(loader);
	return !failed;
}

static void read_file(struct reading *reading, const char *file)
{
	struct stat status;
	bool is_log = strcmp(file, "-") != 0 && !stat(file, &status) && S_ISDIR(status.st_mode);
	bool failed = !(is_log ? read_log : read_results)(reading, file);

	if (failed && reading->first)
		become_many(reading);
	if (failed)
		publisher_add_to_fleet(&reading->publisher, NULL, file);
	reading->fleet.unreadable += failed;
}

static enum verdict conclude_many(struct reading *reading)
{
	struct publisher *publisher = &reading->publisher;
	const struct report *baseline = publisher_baseline(publisher);

	if (baseline && !baseline->summary)
		reading->failed |= fail(
			"the baseline has no causes, and many results are compared only by those");

	if (reading->tlb_notes)
		warning("note: in %" PRIu64
			" of the results the host can flush a TLB with no IPI, so the IPI counts do not rule out TLB shootdowns",
			reading->tlb_notes);
	spelling_check_in_fleet(&reading->options->limits, &reading->fleet);
	fleet_finish(&reading->fleet, baseline);
	reading->failed |= publisher_end_fleet(publisher, &reading->fleet);
	return fleet_verdict(&reading->fleet);
}

static enum verdict read_all(struct reading *reading)
{
	const struct output_request *files = &reading->options->output;
	struct read_ahead ahead;

	if (files->nr_inputs > 1)
		become_many(reading);
	read_ahead_init(&ahead, files->inputs, has_time_range(reading->options) ? 0 :
			files->nr_inputs, &reading->selection);
	for (size_t i = 0; i < files->nr_inputs; i++) {
		struct saved *saved = read_ahead_take(&ahead, i);

		if (saved)
			add_result(reading, saved, files->inputs[i]);
		else
			read_file(reading, files->inputs[i]);
	}

	if (reading->many)
		return conclude_many(reading);
	if (!reading->first)
		return VERDICT_INVALID;

	spelling_check_in_report(&reading->options->limits, &reading->first->report);
	show(reading, &reading->first->report);
	reading->failed |= publisher_conclude(&reading->publisher, &reading->first->report, true);
	return reading->first->report.judgement.verdict;
}

static int run_report(void *context)
{
	const struct report_options *options = context;
	struct reading reading = { options };
	enum verdict verdict = VERDICT_INVALID;

	if (cpu_list_is_explicit(options->cpus)) {
		cpuset_parse(&reading.wanted, options->cpus, NULL);
		reading.selection.cpus = &reading.wanted;
	}
	reading.selection.percentiles = limits_need_percentiles(&options->limits) ||
				       options->rank_by.kind == LIMIT_PERCENTILE;
	reading.rank_by = options->rank_by;
	if (!*reading.rank_by.text)
		limit_parse_name(&reading.rank_by, "availability");
	fleet_init(&reading.fleet, &reading.rank_by, (size_t)options->worst);

	if (!publisher_open(&reading.publisher, &options->output))
		verdict = read_all(&reading);
	reading.failed |= output_flush();

	saved_free(reading.first);
	fleet_free(&reading.fleet);
	cpuset_free(&reading.wanted);
	publisher_close(&reading.publisher);
	return reading.failed ? EXIT_ERROR : verdict_exit_code(verdict);
}

static OPTION_PARSER(opt_view)
{
	for (enum view view = 0; view < VIEWS; view++) {
		*(struct maybe *)option->field = (struct maybe) { true, view };
		if (is_word(text, view_name(view)))
			return OPTIONS_RUN;
	}
	return invalid_value(option, text, "view (top, hist, why or hwnoise)");
}

static OPTION_PARSER(opt_instant)
{
	uint64_t *ns = option->field;

	if (!parse_instant(text, clock_ns(CLOCK_REALTIME), ns))
		return invalid_value(option, text,
				     "time, such as 2026-12-27T03:12, 03:12, 1798341120 or 10m");
	*ns = max_u64(*ns, AROUND_NS + 1);
	return OPTIONS_RUN;
}

static OPTION_PARSER(opt_figure)
{
	if (!limit_parse_name(option->field, text))
		return invalid_value(option, text, "figure, such as availability, max-single or ipi");
	return OPTIONS_RUN;
}

static void declare(struct parser *parser, void *context)
{
	struct report_options *options = context;

	parser->operands = &options->output.inputs;
	parser->nr_operands = &options->output.nr_inputs;
	options->worst = 20;
	ADD_OPTIONS(parser,
		    HEADING("What to show"),
		    { "cpus", 'c', "LIST", 0, "only these CPUs", INTO(opt_cpus, options->cpus) },
		    { "view", 0, "VIEW", 0, "top, hist, why or hwnoise (default: the run's own)",
		      INTO(opt_view, options->view) },
		    { "rank-by", 0, "NAME", 0, "what makes a CPU worse (default: availability)",
		      INTO(opt_figure, options->rank_by) },
		    { "worst", 0, "N", 0, "how many CPUs and causes to list (default: 20)",
		      INTO(opt_integer, options->worst), RANGE(1, 10000) },

		    HEADING("Which part of a monitor's log: an ISO time, seconds since 1970, or an age such as 10m"),
		    { "since", 0, "TIME", OPTION_OURS,
		      "from then on (default: the log's beginning)",
		      INTO(opt_instant, options->since_ns), .release = 2 },
		    { "until", 0, "TIME", OPTION_OURS, "up to then",
		      INTO(opt_instant, options->until_ns), .release = 2 },
		    { "at", 0, "TIME", OPTION_OURS, "the minute around it",
		      INTO(opt_instant, options->at_ns), .release = 2 });
	add_verdict_options(parser, &options->limits);
	ADD_OPTIONS(parser,
		    HEADING("The histogram"),
		    { "nano", 'n', NULL, OURS_ALWAYS, "nanoseconds in place of microseconds",
		      INTO(opt_flag, options->layout.nano) });
	add_histogram_layout(parser, &options->layout);
	add_output_options(parser, &options->output, &options->incidents);
}

static int finish(const struct parser *parser, void *context)
{
	const struct report_options *options = context;

	if (!options->output.nr_inputs)
		return usage_error("no file is named; save one with --json=FILE");
	if (options->at_ns && (options->since_ns || options->until_ns))
		return usage_error("--at cannot go with --since or --until");
	if (options->until_ns && options->since_ns >= options->until_ns)
		return usage_error("--since must be before --until");
	return check_result_options(&options->output, &options->layout);
}

static void release(void *context)
{
	struct report_options *options = context;

	free(options->limits.list);
	free(options->output.inputs);
}

const struct command command_report = {
	"report", "report", "Show, judge and compare saved results, or rank those of many hosts.",
	sizeof(struct report_options), declare, finish, run_report, release,
};

// SPDX-License-Identifier: GPL-2.0
/* Every option, and what each does with its value. */
#include <regex.h>
#include <stdarg.h>
#include <string.h>

#include "options/table.h"
#include "util/cpuset.h"
#include "version.h"

#define TOP		BIT(TOOL_TOP)
#define HIST		BIT(TOOL_HIST)
#define HWNOISE		BIT(TOOL_HWNOISE)
#define WHY		BIT(TOOL_WHY)
#define ISOLATION	BIT(TOOL_ISOLATION)
#define INFO		BIT(TOOL_INFO)
#define REPORT		BIT(TOOL_REPORT)
#define OSNOISE		(TOP | HIST | WHY)
#define NOISE		(OSNOISE | HWNOISE)
#define LAT_TOP		BIT(TOOL_TIMERLAT_TOP)
#define LAT_HIST	BIT(TOOL_TIMERLAT_HIST)
#define TIMERLAT	(LAT_TOP | LAT_HIST)
#define HISTS		(HIST | LAT_HIST)
#define ALL		(NOISE | TIMERLAT)	/* that measure */
#define JUDGES		(ALL | REPORT)
#define EVERY		(JUDGES | ISOLATION | INFO)

#define REPLAYS		OPTION_REPLAYS
#define OURS_ALWAYS	(OPTION_OURS | REPLAYS)

#define MAX_US			(INT64_MAX / 1000)
#define MAX_BUCKET		999999

int usage_error(const char *format, ...)
{
	va_list args;

	fputs(" Error: ", stderr);
	va_start(args, format);
	vfprintf(stderr, format, args);
	va_end(args);
	fputc('\n', stderr);
	return EXIT_USAGE;
}

static int invalid(const struct option *option, const char *text, const char *what)
{
	return usage_error("--%s: '%s' is not a valid %s", option->name, text, what);
}

static int out_of_range(const struct option *option, const char *text)
{
	return usage_error("--%s value %s is out of range [%" PRId64 ", %" PRId64 "]",
			   option->name, text, option->min, option->max);
}

#define TAKER(name) \
	static int name(const struct option *option, struct options *options, void *field, \
			const char *text)

TAKER(take_flag)
{
	*(bool *)field = true;
	return OPTIONS_RUN;
}

TAKER(take_text)
{
	*(const char **)field = text;
	return OPTIONS_RUN;
}

TAKER(take_optional)
{
	*(struct optional *)field = (struct optional) { .set = true, .text = text };
	return OPTIONS_RUN;
}

TAKER(take_integer)
{
	int64_t *value = field;
	enum parsed parsed = parse_integer(text, value);

	if (parsed == PARSED_INVALID)
		return invalid(option, text, "number");
	if (parsed || *value < option->min || *value > option->max)
		return out_of_range(option, text);
	return OPTIONS_RUN;
}

TAKER(take_maybe)
{
	struct maybe *maybe = field;

	maybe->set = true;
	return take_integer(option, options, &maybe->value, text);
}

TAKER(take_time)
{
	uint64_t *ns = field;
	enum parsed parsed = parse_time(text, option->unit_ns, ns);
	int64_t negative;

	if (parsed == PARSED_INVALID && parse_integer(text, &negative) == PARSED_INVALID)
		return invalid(option, text, "number");
	if (parsed || *ns < (uint64_t)option->min * option->unit_ns ||
	    *ns > (uint64_t)option->max * option->unit_ns)
		return out_of_range(option, text);
	return OPTIONS_RUN;
}

/* The kernel takes these in microseconds, and rounding would change what was asked. */
TAKER(take_whole_us)
{
	int code = take_time(option, options, field, text);

	if (code == OPTIONS_RUN && *(uint64_t *)field % NS_PER_US)
		return usage_error("--%s: '%s' is not a whole number of microseconds",
				   option->name, text);
	return code;
}

TAKER(take_duration)
{
	uint64_t *ns = field;

	if (parse_time(text, NS_PER_SEC, ns) || !*ns || *ns > INT64_MAX)
		return invalid(option, text, "duration");
	return OPTIONS_RUN;
}

TAKER(take_cpus)
{
	struct cpuset set = { 0 };
	int err = cpuset_parse(&set, text, NULL);

	cpuset_free(&set);
	return err ? invalid(option, text, "cpu set") : take_text(option, options, field, text);
}

TAKER(take_priority)
{
	return parse_priority(text, field) ? invalid(option, text, "priority") : OPTIONS_RUN;
}

const char *source_name(enum source_choice source)
{
	static const char * const names[] = { "auto", "tracer", "module", "user" };

	return names[source];
}

TAKER(take_source)
{
	AUTO_FREE char *name = xformat("%s", text);

	for (options->source = SOURCE_AUTO; options->source <= SOURCE_USER; options->source++) {
		if (!strcasecmp(trim(name), source_name(options->source)))
			return OPTIONS_RUN;
	}
	return invalid(option, text, "source (auto, tracer, module or user)");
}

TAKER(take_auto)
{
	options->threshold_ns = NS_PER_US;
	options->trace.set = true;
	return take_whole_us(option, options, field, text);
}

static int stop_at_any_latency(const struct option *option, struct options *options,
			       const char *text)
{
	int code = take_whole_us(option, options, &options->stop_single_ns, text);

	options->stop_total_ns = options->stop_single_ns;
	options->timerlat.stack_ns = options->stop_single_ns;
	return code;
}

TAKER(take_timerlat_auto)
{
	options->trace.set = true;
	return stop_at_any_latency(option, options, text);
}

TAKER(take_aa_only)
{
	options->timerlat.aa_only = true;
	return stop_at_any_latency(option, options, text);
}

TAKER(take_alignment)
{
	uint64_t ns = 0;
	int code = take_whole_us(option, options, &ns, text);

	*(struct maybe *)field = (struct maybe) { true, (int64_t)ns };
	return code;
}

TAKER(take_stack_format)
{
	static const char * const names[] = { "truncate", "skip", "full" };
	AUTO_FREE char *name = xformat("%s", text);

	for (enum stack_format format = 0; format < ARRAY_SIZE(names); format++) {
		*(enum stack_format *)field = format;
		if (!strcasecmp(trim(name), names[format]))
			return OPTIONS_RUN;
	}
	return invalid(option, text, "stack format");
}

TAKER(take_bpf_action)
{
	fputs("BPF actions are not supported in tracefs-only mode\n", stderr);
	fail("this rtla has no BPF: the tracer itself keeps the samples. See --on-threshold");
	return EXIT_ERROR;
}

TAKER(take_action)
{
	struct actions *actions = field;
	struct action action;

	if (parse_action(text, &action))
		return invalid(option, text, "action");
	if (actions == &options->on_start && action.kind != ACTION_SHELL &&
	    action.kind != ACTION_SIGNAL)
		return usage_error("--on-start: '%s' is neither a shell nor a signal action", text);

	*APPEND(actions->list, actions->count) = action;
	return OPTIONS_RUN;
}

/* libtracefs takes these as regular expressions, and crashes on one that does not compile. */
static bool is_pattern(const char *text)
{
	AUTO_FREE char *whole = xformat("^%s$", text);
	regex_t compiled;

	if (!*text || regcomp(&compiled, whole, REG_ICASE | REG_NOSUB))
		return false;
	regfree(&compiled);
	return true;
}

TAKER(take_event)
{
	AUTO_FREE char *copy = xformat("%s", text);
	char *name = copy;
	const char *system = trim(strsep(&name, ":"));
	struct event *event;

	name = name ? trim(name) : NULL;
	if (!is_pattern(system) || (name && !is_pattern(name)) || strchr(text, '/'))
		return invalid(option, text, "event");

	event = APPEND(options->events, options->nr_events);
	event->system = xformat("%s", system);
	event->name = name ? xformat("%s", name) : NULL;
	return OPTIONS_RUN;
}

static struct event *last_event(const struct option *option, struct options *options,
				const char *text)
{
	struct event *event = options->nr_events ? &options->events[options->nr_events - 1] : NULL;

	if (!event)
		usage_error("--%s: '%s' has no previous event to apply to", option->name, text);
	else if (!event->name)
		usage_error("--%s: '%s' needs one event, and '%s' is a whole system", option->name,
			    text, event->system);
	return event && event->name ? event : NULL;
}

TAKER(take_filter)
{
	struct event *event = last_event(option, options, text);

	return event ? take_text(option, options, &event->filter, text) : EXIT_USAGE;
}

TAKER(take_trigger)
{
	struct event *event = last_event(option, options, text);

	if (!event)
		return EXIT_USAGE;
	*APPEND(event->triggers, event->nr_triggers) = text;
	return OPTIONS_RUN;
}

TAKER(take_limit)
{
	AUTO_FREE char *error = limits_parse(field, text);

	return error ? usage_error("--%s: %s", option->name, error) : OPTIONS_RUN;
}

TAKER(take_allow)
{
	AUTO_FREE char *copy = xformat("%s", text);
	int code = OPTIONS_RUN;

	for (char *rest = copy; rest && code == OPTIONS_RUN;) {
		AUTO_FREE char *item = xformat("allow=%s", strsep(&rest, ","));

		code = take_limit(option, options, field, item);
	}
	return code;
}

TAKER(take_output)
{
	if (text && !*text)
		return invalid(option, text, "file name");
	return take_text(option, options, field, text ? text : "-");
}

TAKER(take_view)
{
	AUTO_FREE char *name = xformat("%s", text);

	for (enum tool tool = 0; tool < TOOL_TIMERLAT_TOP; tool++) {
		const char *mode = strrchr(tool_name(tool), ' ');

		*(struct maybe *)field = (struct maybe) { true, tool };
		if (!strcasecmp(trim(name), mode ? mode + 1 : tool_name(tool)))
			return OPTIONS_RUN;
	}
	return invalid(option, text, "view (top, hist, why or hwnoise)");
}

TAKER(take_metric)
{
	if (!metric_parse(field, text))
		return invalid(option, text, "figure, such as availability, max-single or ipi");
	return OPTIONS_RUN;
}

TAKER(take_help)
{
	options_help(stdout, options->tool);
	return EXIT_PASSED;
}

TAKER(take_version)
{
	puts("rtla version " RTLA_VERSION);
	return EXIT_PASSED;
}

#define HEADING(_tools, text)	{ .tools = (_tools), .help = (text) }
#define INTO(_take, member)	.take = (_take), .offset = offsetof(struct options, member), \
				.size = sizeof(((struct options *)NULL)->member)
#define RANGE(_min, _max)	.min = (_min), .max = (_max)
#define US(_min, _max)		RANGE(_min, _max), .unit_ns = NS_PER_US

const struct option option_table[] = {
	HEADING(ALL, "What to measure"),
	{ "cpus", 'c', "LIST", ALL, REPLAYS, "the CPUs to measure, such as 2-5,7 (default: all)",
	  INTO(take_cpus, cpus) },
	{ "cpus", 'c', "LIST", ISOLATION, 0, "the CPUs to audit (default: those isolated in any way)",
	  INTO(take_cpus, cpus) },
	{ "input", 'i', "FILE", OSNOISE, OURS_ALWAYS, "read a recorded trace, and measure nothing",
	  INTO(take_text, input) },
	{ "house-keeping", 'H', "LIST", ALL, 0, "the CPUs for rtla itself (default: the others)",
	  INTO(take_cpus, housekeeping) },
	{ "duration", 'd', "TIME", ALL, 0, "end after TIME, such as 30s, 1.5m or 12h",
	  INTO(take_duration, duration_ns) },
	{ "warm-up", 0, "SECONDS", ALL, 0, "sample this long first, and discard it",
	  INTO(take_time, warm_up_ns), RANGE(0, INT32_MAX), .unit_ns = NS_PER_SEC },
	{ "period", 'p', "US", NOISE, 0, "open a window this often (default: 1s)",
	  INTO(take_whole_us, period_ns), US(1, 10000000) },
	{ "runtime", 'r', "US", NOISE, 0, "sample this long in each period",
	  INTO(take_whole_us, runtime_ns), US(100, MAX_US) },
	{ "threshold", 'T', "US", NOISE, 0, "the shortest gap that is noise (default: 1us)",
	  INTO(take_time, threshold_ns), US(0, MAX_US) },
	{ "period", 'p', "US", TIMERLAT, 0, "fire the timer this often (default: 1ms)",
	  INTO(take_whole_us, period_ns), US(100, 1000000) },
	{ "aligned", 'A', "US", TIMERLAT, 0, "fire each CPU's this long after the one before",
	  INTO(take_alignment, timerlat.align_ns), US(0, MAX_US) },
	{ "user-threads", 'u', NULL, TIMERLAT, 0, "wake a process on each CPU (the default)",
	  INTO(take_flag, timerlat.user_threads) },
	{ "kernel-threads", 'k', NULL, TIMERLAT, 0, "wake the kernel's threads instead",
	  INTO(take_flag, timerlat.kernel_threads) },
	{ "user-load", 'U', NULL, TIMERLAT, 0, "wake a program of yours, which reads timerlat_fd",
	  INTO(take_flag, timerlat.user_load) },
	{ "source", 0, "SOURCE", ALL, OPTION_OURS, "auto, tracer, module or user; see rtla info",
	  INTO(take_source, source) },
	{ "guest-only", 0, NULL, OSNOISE, OPTION_OURS, "leave steal and HW gaps out of hist, limits and stops",
	  INTO(take_flag, guest_only) },

	HEADING(OSNOISE, "A real workload in place of the sampling loop: -- PROGRAM ARGS, or"),
	{ "pid", 0, "PID", OSNOISE, OPTION_OURS, "the pinned threads or vCPUs of this process",
	  INTO(take_integer, pid), RANGE(1, INT32_MAX) },
	{ "syscalls", 0, NULL, OSNOISE, OPTION_OURS, "count its system calls, which slows every task",
	  INTO(take_flag, syscalls) },

	HEADING(REPORT, "What to show"),
	{ "cpus", 'c', "LIST", REPORT, 0, "only these CPUs", INTO(take_cpus, cpus) },
	{ "view", 0, "VIEW", REPORT, 0, "top, hist, why or hwnoise (default: the run's own)",
	  INTO(take_view, review.view) },
	{ "rank-by", 0, "NAME", REPORT, 0, "what makes a CPU worse (default: availability)",
	  INTO(take_metric, review.rank_by) },
	{ "worst", 0, "N", REPORT, 0, "how many CPUs and causes to list (default: 20)",
	  INTO(take_integer, review.worst), RANGE(1, 10000) },

	HEADING(JUDGES, "The verdict at the end: exit code 2 if it fails, 1 if it is invalid"),
	{ "limit", 0, "LIST", JUDGES, OPTION_FINAL | OURS_ALWAYS,
	  "such as ipi=0,max-single=20us,p99.9=5us,cause:NAME=0", INTO(take_limit, limits) },
	{ "allow", 0, "CAUSE", JUDGES, OPTION_FINAL | OURS_ALWAYS,
	  "leave a known cause out of counts and sums", INTO(take_allow, limits) },

	HEADING(ALL, "When to stop, with exit code 2"),
	{ "stop", 's', "US", NOISE, OPTION_FINAL, "at a single noise longer than this",
	  INTO(take_whole_us, stop_single_ns), US(0, MAX_US) },
	{ "stop-total", 'S', "US", NOISE, OPTION_FINAL, "when one window has more noise than this",
	  INTO(take_whole_us, stop_total_ns), US(0, MAX_US) },
	{ "irq", 'i', "US", TIMERLAT, OPTION_FINAL, "at an IRQ latency of this much",
	  INTO(take_whole_us, stop_single_ns), US(0, MAX_US) },
	{ "thread", 'T', "US", TIMERLAT, OPTION_FINAL, "at a thread latency of this much",
	  INTO(take_whole_us, stop_total_ns), US(0, MAX_US) },
	{ "stop-ipi", 0, "N", OSNOISE | TIMERLAT, OPTION_FINAL | OPTION_OURS,
	  "at the Nth IPI on any one CPU",
	  INTO(take_integer, stop_ipis), RANGE(0, INT64_MAX) },
	{ "auto", 'a', "US", NOISE, OPTION_FINAL, "short for -s US -T 1 -t",
	  INTO(take_auto, stop_single_ns), US(0, MAX_US) },
	{ "no-anatomy", 0, NULL, NOISE, OPTION_OURS, "do not trace what is behind a stop or a broken limit",
	  INTO(take_flag, no_anatomy) },
	{ "auto", 'a', "US", TIMERLAT, OPTION_FINAL, "short for -i US -T US -s US -t",
	  INTO(take_timerlat_auto, stop_single_ns), US(0, MAX_US) },

	HEADING(TIMERLAT, "The analysis of a stop"),
	{ "stack", 's', "US", TIMERLAT, 0, "save the stack at a latency of this much",
	  INTO(take_whole_us, timerlat.stack_ns), US(0, MAX_US) },
	{ "no-aa", 0, NULL, TIMERLAT, 0, "leave it out", INTO(take_flag, no_anatomy) },
	{ "aa-only", 0, "US", LAT_TOP, OPTION_FINAL, "like -a US, with no table and no file",
	  INTO(take_aa_only, stop_single_ns), US(0, MAX_US) },
	{ "dump-tasks", 0, NULL, TIMERLAT, 0, "add each CPU's task",
	  INTO(take_flag, timerlat.dump_tasks) },
	{ "stack-format", 0, "FORMAT", TIMERLAT, 0, "at an address with no name: truncate, skip or full",
	  INTO(take_stack_format, timerlat.stack_format) },
	{ "bpf-action", 0, "FILE", TIMERLAT, OPTION_FINAL, "not supported; see --on-threshold",
	  .take = take_bpf_action },

	HEADING(ALL, "The samplers and their CPUs"),
	{ "priority", 'P', "SPEC", ALL, 0, "o:NICE, r:PRIO, f:PRIO or d:RUNTIME:PERIOD",
	  INTO(take_priority, priority) },
	{ "cgroup", 'C', "NAME", ALL, OPTION_OPTIONAL, "join this cgroup (default: rtla's own)",
	  INTO(take_optional, cgroup) },
	{ "dma-latency", 0, "US", ALL, OPTION_OURS, "hold /dev/cpu_dma_latency at this value",
	  INTO(take_maybe, dma_latency), RANGE(0, 10000) },
	{ "deepest-idle-state", 0, "N", ALL, OPTION_OURS, "disable idle states above N (-1: all)",
	  INTO(take_maybe, deepest_idle_state), RANGE(-1, INT32_MAX) },

	HEADING(ALL, "The saved trace"),
	{ "trace", 't', "FILE", ALL, OPTION_OPTIONAL,
	  "save it on a stop (default: TRACER_trace.txt)", INTO(take_optional, trace) },
	{ "event", 'e', "SYS[:EVENT]", ALL, OPTION_FINAL, "also record these events",
	  .take = take_event },
	{ "filter", 0, "FILTER", ALL, OPTION_FINAL, "filter the preceding event",
	  .take = take_filter },
	{ "trigger", 0, "TRIGGER", ALL, OPTION_FINAL, "add a trigger to the preceding event",
	  .take = take_trigger },
	{ "trace-buffer-size", 0, "KB", ALL, 0, "the size of each CPU's buffer",
	  INTO(take_integer, trace_buffer_kb), RANGE(0, INT32_MAX) },

	HEADING(ALL, "Actions: trace[,file=F]  signal,num=N,pid=P  shell,command=C  continue"),
	{ "on-start", 0, "ACTION", ALL, OPTION_FINAL | OPTION_OURS,
	  "once every CPU is being measured", INTO(take_action, on_start) },
	{ "on-threshold", 0, "ACTION", ALL, OPTION_FINAL, "at a stop",
	  INTO(take_action, on_threshold) },
	{ "on-end", 0, "ACTION", ALL, OPTION_FINAL, "after the final table",
	  INTO(take_action, on_end) },

	HEADING(HISTS | REPORT, "The histogram"),
	{ "bucket-size", 'b', "N", HISTS, REPLAYS, "the width of a bucket (default: 1)",
	  INTO(take_text, hist.bucket_text) },
	{ "entries", 'E', "N", HISTS, REPLAYS, "the number of buckets (default: 256)",
	  INTO(take_integer, hist.entries), RANGE(10, MAX_HIST_ENTRIES) },
	{ "nano", 'n', NULL, HIST | REPORT, OURS_ALWAYS, "nanoseconds in place of microseconds",
	  INTO(take_flag, hist.nano) },
	{ "ipi-only", 0, NULL, HIST, OURS_ALWAYS, "count each IPI's duration, not each gap",
	  INTO(take_flag, hist.ipi_only) },
	{ "no-irq", 0, NULL, LAT_HIST, 0, "leave out the IRQ columns", INTO(take_flag, hist.no_irq) },
	{ "no-thread", 0, NULL, LAT_HIST, 0, "leave out the thread columns",
	  INTO(take_flag, hist.no_thread) },
	{ "no-header", 0, NULL, HISTS | REPORT, REPLAYS, "leave out the header",
	  INTO(take_flag, hist.no_header) },
	{ "no-summary", 0, NULL, HISTS | REPORT, REPLAYS, "leave out count, min, avg and max",
	  INTO(take_flag, hist.no_summary) },
	{ "no-index", 0, NULL, HISTS | REPORT, REPLAYS, "leave out the first column; needs --with-zeros",
	  INTO(take_flag, hist.no_index) },
	{ "with-zeros", 0, NULL, HISTS | REPORT, REPLAYS, "print empty buckets too",
	  INTO(take_flag, hist.with_zeros) },
	{ "bars", 0, NULL, HISTS | REPORT, OURS_ALWAYS, "draw bars, one CPU after another",
	  INTO(take_flag, hist.bars) },

	HEADING(JUDGES, "Output"),
	{ "json", 0, "FILE", EVERY, OPTION_OPTIONAL | OURS_ALWAYS,
	  "save the result; alone, print it in place of the table",
	  INTO(take_output, outputs[FORMAT_JSON]) },
	{ "junit", 0, "FILE", JUDGES, OURS_ALWAYS, "write each CPU and limit as a test case",
	  INTO(take_output, outputs[FORMAT_JUNIT]) },
	{ "html", 0, "FILE", JUDGES, OURS_ALWAYS, "write a page with plots",
	  INTO(take_output, outputs[FORMAT_HTML]) },
	{ "prometheus", 0, "FILE", JUDGES, OURS_ALWAYS, "keep metrics for node_exporter in a file",
	  INTO(take_output, outputs[FORMAT_PROMETHEUS]) },
	{ "baseline", 0, "FILE", JUDGES, OURS_ALWAYS, "show what changed since this saved result",
	  INTO(take_text, baseline) },
	{ "nano", 'n', NULL, TIMERLAT, 0, "nanoseconds in place of microseconds",
	  INTO(take_flag, hist.nano) },
	{ "quiet", 'q', NULL, TOP | HWNOISE | WHY | LAT_TOP, REPLAYS, "print only the final table",
	  INTO(take_flag, quiet) },
	{ "ipi", 0, NULL, TOP, OURS_ALWAYS, "show the IPI column (the default; or --no-ipi)",
	  INTO(take_flag, ipi) },
	{ "smi", 0, NULL, HWNOISE, OPTION_OURS, "show the SMI column (the default; or --no-smi)",
	  INTO(take_flag, ipi) },
	{ "stacks", 0, NULL, OSNOISE | TIMERLAT, OURS_ALWAYS, "show the senders' kernel stacks",
	  INTO(take_flag, stacks) },
	{ "debug", 'D', NULL, ALL, REPLAYS, "tell on stderr what is being done",
	  INTO(take_flag, debug) },
	{ "help", 'h', NULL, EVERY, OPTION_FINAL, "print this text", .take = take_help },
	{ "version", 0, NULL, EVERY, OPTION_FINAL | OPTION_OURS, "print the version",
	  .take = take_version },
};

const size_t option_table_size = ARRAY_SIZE(option_table);

/* A bare bucket size is in the unit shown, which a later -n may change. */
int options_finish_hist(struct options *options)
{
	struct hist_options *hist = &options->hist;
	const struct option bucket = {
		.name = "bucket-size",
		.min = 1,
		.max = hist->nano ? MAX_BUCKET * (int64_t)NS_PER_US : MAX_BUCKET,
		.unit_ns = hist->nano ? 1 : NS_PER_US,
	};

	/* top has no -b, and its saved histogram should not end at 256 ns. */
	if (options->tool == TOOL_TIMERLAT_TOP)
		hist->bucket_text = "1us";
	if (hist->no_index && !hist->with_zeros) {
		fail("--no-index needs --with-zeros, or the rows could not be told apart");
		return EXIT_ERROR;
	}
	return (hist->nano ? take_time : take_whole_us)(&bucket, options, &hist->bucket_ns,
							hist->bucket_text);
}

// SPDX-License-Identifier: GPL-2.0
/* The options that every measuring command has, and how they bear on each other. */
#include <string.h>

#include "cmd/measure.h"
#include "cmd/specs.h"
#include "run/run.h"
#include "sampler/choose.h"

#define MAX_BUCKET	999999

static OPTION_PARSER(opt_source)
{
	enum sampler_choice *choice = option->field;

	for (*choice = SOURCE_AUTO; *choice < SOURCES; ++*choice) {
		if (is_word(text, source_name(*choice)))
			return OPTIONS_RUN;
	}
	return invalid_value(option, text, "source (auto, tracer, module, bpf or user)");
}

void measure_begin(struct parser *parser, struct measure *measure, enum tool_id tool)
{
	struct run_request *run = &measure->run;

	run->settings = default_settings(&tools[tool]);
	run->layout.view = tools[tool].view;
	ADD_OPTIONS(parser,
		    HEADING("What to measure"),
		    { "cpus", 'c', "LIST", OPTION_REPLAYS,
		      "the CPUs to measure, such as 2-5,7 (default: all)",
		      INTO(opt_cpus, run->placement.cpus) },
		    { "house-keeping", 'H', "LIST", 0,
		      "the CPUs for rtla itself (default: the others)",
		      INTO(opt_cpus, run->placement.housekeeping) },
		    { "duration", 'd', "TIME", 0, "end after TIME, such as 30s, 1.5m or 12h",
		      INTO(opt_duration, run->settings.duration_ns) },
		    { "warm-up", 0, "SECONDS", 0, "sample this long first, and discard it",
		      INTO(opt_time, run->settings.warm_up_ns), RANGE(0, INT32_MAX),
		      .unit_ns = NS_PER_SEC },
		    { "source", 0, "SOURCE", OPTION_OURS,
		      "auto, tracer, module, bpf or user; see rtla info",
		      INTO(opt_source, run->source) });
}

void measure_add_sampler_options(struct parser *parser, struct measure *measure)
{
	struct run_request *run = &measure->run;

	ADD_OPTIONS(parser,
		    HEADING("The samplers and their CPUs"),
		    { "priority", 'P', "SPEC", 0, "o:NICE, r:PRIO, f:PRIO or d:RUNTIME:PERIOD",
		      INTO(opt_priority, run->settings.priority) },
		    { "cgroup", 'C', "NAME", OPTION_OPTIONAL,
		      "join this cgroup (default: rtla's own)",
		      INTO(opt_optional, run->placement.cgroup) },
		    { "dma-latency", 0, "US", OPTION_OURS,
		      "hold /dev/cpu_dma_latency at this value",
		      INTO(opt_maybe, run->power.dma_latency), RANGE(0, 10000) },
		    { "deepest-idle-state", 0, "N", OPTION_OURS,
		      "disable idle states above N (-1: all)",
		      INTO(opt_maybe, run->power.deepest_idle_state), RANGE(-1, INT32_MAX) },

		    HEADING("The saved trace"),
		    { "trace", 't', "FILE", OPTION_OPTIONAL,
		      "save it on a stop (default: TRACER_trace.txt)",
		      INTO(opt_optional, measure->trace) },
		    { "event", 'e', "SYS[:EVENT]", OPTION_FINAL, "also record these events",
		      opt_event, &run->events },
		    { "filter", 0, "FILTER", OPTION_FINAL, "filter the preceding event",
		      opt_filter, &run->events },
		    { "trigger", 0, "TRIGGER", OPTION_FINAL, "add a trigger to the preceding event",
		      opt_trigger, &run->events },
		    { "trace-buffer-size", 0, "KB", 0, "the size of each CPU's buffer",
		      INTO(opt_integer, run->trace_buffer_kb), RANGE(0, INT32_MAX) },

		    HEADING("Actions: trace[,file=F]  signal,num=N,pid=P  shell,command=C  continue"),
		    { "on-start", 0, "ACTION", OPTION_FINAL | OPTION_OURS,
		      "once every CPU is being measured", opt_start_action, &run->on_start },
		    { "on-threshold", 0, "ACTION", OPTION_FINAL, "at a stop",
		      opt_action, &run->on_threshold },
		    { "on-end", 0, "ACTION", OPTION_FINAL, "after the final table",
		      opt_action, &run->on_end });
}

void measure_add_bucket_options(struct parser *parser, struct measure *measure)
{
	measure->bucket_text = "1";
	ADD_OPTIONS(parser,
		    HEADING("The histogram"),
		    { "bucket-size", 'b', "N", OPTION_REPLAYS, "the width of a bucket (default: 1)",
		      INTO(opt_text, measure->bucket_text) },
		    { "entries", 'E', "N", OPTION_REPLAYS, "the number of buckets (default: 256)",
		      INTO(opt_integer, measure->run.settings.hist.entries),
		      RANGE(10, MAX_HIST_ENTRIES) });
	add_histogram_layout(parser, &measure->run.layout);
}

void measure_add_output_options(struct parser *parser, struct measure *measure)
{
	add_output_options(parser, &measure->run.output, &measure->run.settings.incidents);
	ADD_OPTIONS(parser,
		    { "debug", 'D', NULL, OPTION_REPLAYS, "tell on stderr what is being done",
		      INTO(opt_flag, debugging) });
}

void measure_add_stop_ipi(struct parser *parser, struct measure *measure)
{
	ADD_OPTIONS(parser,
		    { "stop-ipi", 0, "N", OPTION_FINAL | OPTION_OURS,
		      "at the Nth IPI on any one CPU",
		      INTO(opt_integer, measure->run.settings.stop_ipis), RANGE(0, INT64_MAX) });
}

void measure_add_stacks(struct parser *parser, struct measure *measure)
{
	ADD_OPTIONS(parser,
		    { "stacks", 0, NULL, OURS_ALWAYS, "show the senders' kernel and user stacks",
		      INTO(opt_flag, measure->run.causes.stacks) });
}

void measure_add_quiet(struct parser *parser, struct measure *measure)
{
	ADD_OPTIONS(parser,
		    { "quiet", 'q', NULL, OPTION_REPLAYS, "print only the final table",
		      INTO(opt_flag, measure->run.quiet) });
}

/* A bare bucket size is in the unit that is shown. */
static int parse_bucket(struct measure *measure)
{
	struct hist_settings *hist = &measure->run.settings.hist;
	const struct option bucket = {
		"bucket-size", .field = &hist->bucket_ns,
		RANGE(1, hist->nano ? MAX_BUCKET * (int64_t)NS_PER_US : MAX_BUCKET),
		.unit_ns = layout_unit_ns(&measure->run.layout),
	};

	return (hist->nano ? opt_time : opt_whole_us)(&bucket, measure->bucket_text);
}

/* -t comes after the other actions, but a file for each stop makes sense only before "continue". */
static void add_trace_action(struct actions *actions, const char *file)
{
	bool for_each_stop = file && (strstr(file, "%n") || strstr(file, "%t"));
	size_t at = 0;

	while (at < actions->count && !(actions->list[at].kind == ACTION_CONTINUE && for_each_stop))
		at++;
	APPEND(actions->list, actions->count)->kind = ACTION_TRACE;
	memmove(&actions->list[at + 1], &actions->list[at],
		(actions->count - 1 - at) * sizeof(*actions->list));
	actions->list[at] = (struct action) { .kind = ACTION_TRACE, .text = file };
}

int measure_finish(const struct parser *parser, void *options)
{
	struct measure *measure = options;
	struct run_request *run = &measure->run;
	const struct limit *relative = limits_need_baseline(&run->settings.limits);
	int code;

	if (run->input && parser->live_option)
		return usage_error("--%s has no meaning with --input", parser->live_option);
	if (limits_only_allow(&run->settings.limits))
		return usage_error("--allow has no limit to apply to");
	if (relative && !run->output.baseline)
		return usage_error("the limit %s needs --baseline", relative->text);

	if (measure->trace.set)
		add_trace_action(&run->on_threshold, measure->trace.text);
	run->layout.nano = run->settings.hist.nano;
	run->causes.has_baseline = run->output.baseline;
	run->causes.incidents = request_wants_incidents(run);
	run->output.inputs = &run->input;
	run->output.nr_inputs = 1;

	code = measure->bucket_text ? parse_bucket(measure) : OPTIONS_RUN;
	return code == OPTIONS_RUN ? check_result_options(&run->output, &run->layout) : code;
}

int measure_run(void *options)
{
	const struct run_request *request = &((struct measure *)options)->run;

	return request->input ? replay(request) : run(request);
}

void measure_release(void *options)
{
	struct run_request *run = &((struct measure *)options)->run;

	for (size_t i = 0; i < run->events.count; i++) {
		free(run->events.list[i].system);
		free(run->events.list[i].name);
		free(run->events.list[i].triggers);
	}
	free(run->events.list);
	free(run->settings.limits.list);
	free(run->on_start.list);
	free(run->on_threshold.list);
	free(run->on_end.list);
}

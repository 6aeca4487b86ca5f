// SPDX-License-Identifier: GPL-2.0
/* The options that timerlat top and hist share. */
#include "cmd/timerlat.h"

OPTION_PARSER(opt_any_latency)
{
	struct settings *settings = &((struct measure *)option->field)->run.settings;
	struct option stop = *option;
	int code;

	stop.field = &settings->stop_single_ns;
	code = opt_whole_us(&stop, text);
	settings->stop_total_ns = settings->stop_single_ns;
	settings->timerlat.stack_ns = settings->stop_single_ns;
	return code;
}

static OPTION_PARSER(opt_auto)
{
	((struct measure *)option->field)->trace.set = true;
	return opt_any_latency(option, text);
}

static OPTION_PARSER(opt_alignment)
{
	struct maybe *alignment = option->field;
	struct option time = *option;

	alignment->set = true;
	time.field = &alignment->value;
	return opt_whole_us(&time, text);
}

static OPTION_PARSER(opt_stack_format)
{
	static const char * const names[] = { "truncate", "skip", "full" };
	enum stack_format *format = option->field;

	for (*format = 0; *format < ARRAY_SIZE(names); ++*format) {
		if (is_word(text, names[*format]))
			return OPTIONS_RUN;
	}
	return invalid_value(option, text, "stack format");
}

static OPTION_PARSER(opt_bpf_action)
{
	fputs("BPF actions are not supported in tracefs-only mode\n", stderr);
	fail("timerlat uses no BPF here: the tracer itself keeps the samples. See --on-threshold");
	return EXIT_ERROR;
}

void timerlat_declare(struct parser *parser, struct measure *measure, enum tool_id tool)
{
	struct settings *settings = &measure->run.settings;
	struct cause_request *causes = &measure->run.causes;

	measure_begin(parser, measure, tool);
	settings->period_ns = TIMERLAT_PERIOD_NS;
	ADD_OPTIONS(parser,
		    { "input", 0, "FILE", OURS_ALWAYS, "read a recorded trace, and measure nothing",
		      INTO(opt_text, measure->run.input), .release = 1 },
		    { "period", 'p', "US", 0, "fire the timer this often (default: 1ms)",
		      INTO(opt_whole_us, settings->period_ns), US(100, 1000000) },
		    { "aligned", 'A', "US", 0, "fire each CPU's this long after the one before",
		      INTO(opt_alignment, settings->timerlat.align_ns), US(0, MAX_US) },
		    { "user-threads", 'u', NULL, 0, "wake a process on each CPU (the default)",
		      INTO(opt_flag, settings->timerlat.user_threads) },
		    { "kernel-threads", 'k', NULL, 0, "wake the kernel's threads instead",
		      INTO(opt_flag, settings->timerlat.kernel_threads) },
		    { "user-load", 'U', NULL, 0, "wake a program of yours, which reads timerlat_fd",
		      INTO(opt_flag, settings->timerlat.user_load) });

	add_verdict_options(parser, &settings->limits);
	ADD_OPTIONS(parser,
		    HEADING("When to stop, with exit code 2"),
		    { "irq", 'i', "US", OPTION_FINAL, "at an IRQ latency of this much",
		      INTO(opt_whole_us, settings->stop_single_ns), US(0, MAX_US) },
		    { "thread", 'T', "US", OPTION_FINAL, "at a thread latency of this much",
		      INTO(opt_whole_us, settings->stop_total_ns), US(0, MAX_US) });
	measure_add_stop_ipi(parser, measure);
	ADD_OPTIONS(parser,
		    { "auto", 'a', "US", OPTION_FINAL, "short for -i US -T US -s US -t", opt_auto,
		      measure, US(0, MAX_US) },

		    HEADING("The analysis of a stop"),
		    { "stack", 's', "US", 0, "save the stack at a latency of this much",
		      INTO(opt_whole_us, settings->timerlat.stack_ns), US(0, MAX_US) },
		    { "no-aa", 0, NULL, OPTION_REPLAYS, "leave it out",
		      INTO(opt_flag, causes->no_anatomy) },
		    { "dump-tasks", 0, NULL, 0, "add each CPU's task",
		      INTO(opt_flag, causes->dump_tasks) },
		    { "stack-format", 0, "FORMAT", OPTION_REPLAYS,
		      "at an address with no name: truncate, skip or full",
		      INTO(opt_stack_format, causes->stack_format) },
		    { "bpf-action", 0, "FILE", OPTION_FINAL, "not supported; see --on-threshold",
		      opt_bpf_action });
}

void timerlat_add_output_options(struct parser *parser, struct measure *measure)
{
	measure_add_output_options(parser, measure);
	measure_add_stacks(parser, measure);
	ADD_OPTIONS(parser,
		    { "nano", 'n', NULL, OPTION_REPLAYS, "nanoseconds in place of microseconds",
		      INTO(opt_flag, measure->run.settings.hist.nano) });
}

static int conflict(const char *one, const char *other)
{
	fprintf(stderr, "--%s and --%s are mutually exclusive!\n", one, other);
	return EXIT_ERROR;
}

int timerlat_finish(const struct parser *parser, void *options)
{
	const struct run_request *run = &((struct measure *)options)->run;
	const struct timerlat_settings *timerlat = &run->settings.timerlat;
	int code = measure_finish(parser, options);

	if (code != OPTIONS_RUN)
		return code;
	if (timerlat->kernel_threads && (timerlat->user_threads || timerlat->user_load))
		return conflict("kernel-threads",
				timerlat->user_threads ? "user-threads" : "user-load");
	if (run->layout.no_table && run->causes.no_anatomy)
		return conflict("no-aa", "aa-only");
	if (run->settings.hist.no_irq && run->settings.hist.no_thread)
		return conflict("no-irq", "no-thread");
	return OPTIONS_RUN;
}

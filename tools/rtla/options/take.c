// SPDX-License-Identifier: GPL-2.0
/* What each kind of option does with its value. */
#include <regex.h>
#include <string.h>

#include "options/take.h"
#include "util/cpuset.h"
#include "version.h"

static int invalid(const struct option *option, const char *text, const char *what)
{
	return usage_error("--%s: '%s' is not a valid %s", option->name, text, what);
}

static int out_of_range(const struct option *option, const char *text)
{
	return usage_error("--%s value %s is out of range [%" PRId64 ", %" PRId64 "]",
			   option->name, text, option->min, option->max);
}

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

// SPDX-License-Identifier: GPL-2.0
/*
 * Lines of a trace:
 *
 *   [instance:] COMM-PID [(TGID)] [CPU] [FLAGS] SECONDS: PAYLOAD
 *
 * People paste these, so anything above the first record is ignored.
 */
#include <ctype.h>
#include <string.h>

#include "trace/payload.h"
#include "trace/text.h"
#include "util/cpuset.h"

#define SPACE		" \t"
#define MAX_FRAMES	16
#define MAX_CYCLE_FRAMES	64
#define FRAME_EVENT	"timerlat_frame:"

static const char *skip_back(const char *start, const char *at, const char *these)
{
	while (at > start && strchr(these, at[-1]))
		at--;
	return at;
}

/* Try @bracket as the start of "[CPU]". Returns the payload, or NULL. */
static const char *parse_prefix(const char *line, const char *bracket, struct traced *traced,
				size_t *comm_length)
{
	const char *end = skip_back(line, bracket, SPACE);
	const char *pid, *rest;
	unsigned long cpu;
	char *after;

	if (end > line && end[-1] == ')') {
		end = skip_back(line, end - 1, "0123456789- ");
		traced->task.tgid = (pid_t)strtol(end, NULL, 10);
		end = skip_back(line, end, "( ");
	}
	pid = skip_back(line, end, "0123456789");
	if (pid == end || pid == line || pid[-1] != '-' || !isdigit((unsigned char)bracket[1]))
		return NULL;

	cpu = strtoul(bracket + 1, &after, 10);
	if (*after != ']' || cpu > CPUSET_MAX_CPU)
		return NULL;

	/* The flags may be missing, and may start with a digit. */
	after += 1 + strspn(after + 1, SPACE);
	rest = seconds_parse(after, &traced->time_ns);
	if (!rest || *rest != ':') {
		after += strcspn(after, SPACE);
		rest = seconds_parse(after + strspn(after, SPACE), &traced->time_ns);
	}
	if (!rest || *rest != ':')
		return NULL;

	*comm_length = (size_t)(pid - 1 - line);
	traced->task.pid = (pid_t)strtol(pid, NULL, 10);
	traced->task.cpu = (int)cpu;
	return rest + 1 + strspn(rest + 1, SPACE);
}

/* trace-cmd puts an instance's name before the task, which it pads. */
static void copy_comm(char *comm, const char *text, size_t length)
{
	const char *colon = memmem(text, length, ": ", 2);

	if (colon && length >= COMM_SIZE) {
		length -= (size_t)(colon + 1 + strspn(colon + 1, SPACE) - text);
		text = colon + 1 + strspn(colon + 1, SPACE);
	}
	snprintf(comm, COMM_SIZE, "%.*s", (int)min_u64(length, COMM_SIZE), text);
	printable(comm);
}

/* A task can name itself "a-1 [2] 3.4: x". So take the last prefix whose name could be one. */
static const char *parse_record(const char *line, struct traced *traced)
{
	const char *payload = NULL;

	for (const char *bracket = strchr(line, '['); bracket; bracket = strchr(bracket + 1, '[')) {
		struct traced candidate = { 0 };
		size_t length;
		const char *found = parse_prefix(line, bracket, &candidate, &length);

		if (!found)
			continue;
		if (payload && length >= COMM_SIZE)
			break;
		copy_comm(candidate.task.comm, line, length);
		*traced = candidate;
		payload = found;
	}
	return payload;
}

/* The frames of the tracing itself say nothing. */
static bool is_tracing(const char *name)
{
	static const char *const prefixes[] = {
		"trace_event_", "event_triggers_", "stacktrace_trigger", "__traceiter_",
		"__ftrace_",	"__trace_stack",   "trace_buffer_",	 "__stack_chk",
	};

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		if (!strncmp(name, prefixes[i], strlen(prefixes[i])))
			return true;
	}
	return false;
}

static void add_frame(struct text_parser *parser, const char *text)
{
	struct traced *owner = &parser->stack_owner;
	size_t used = strlen(parser->stack);
	char name[NAME_SIZE];

	text += strspn(text, SPACE);
	symbol_copy(name, text);
	if (!*name && owner->of_cycle && parser->stack_format == STACK_FULL)
		snprintf(name, sizeof(name), "%#llx", strtoull(text, NULL, 16));
	parser->stack_cut |= !*name && owner->of_cycle && parser->stack_format == STACK_TRUNCATE;

	if (*name && !parser->stack_cut && !is_tracing(name) &&
	    owner->number < (owner->of_cycle ? MAX_CYCLE_FRAMES : MAX_FRAMES) &&
	    used + strlen(name) + 2 <= STACK_SIZE) {
		snprintf(parser->stack + used, STACK_SIZE - used, "%s\n", name);
		owner->number++;
	}
}

static void end_stack(struct text_parser *parser)
{
	if (parser->in_stack && *parser->stack) {
		parser->stack_owner.kind = TRACED_STACK;
		parser->stack_owner.stack = parser->stack;
		parser->sink.take(parser->sink.context, &parser->stack_owner);
	}
	parser->in_stack = false;
	parser->stack_cut = false;
	*parser->stack = '\0';
}

/* "CPU:1 [LOST 12 EVENTS]" from the kernel, or "CPU:1 [12 EVENTS DROPPED]" from trace-cmd. */
static bool parse_lost(const char *line, struct traced *traced)
{
	const char *count = strchr(line, '[');

	if (strncmp(line, "CPU:", 4) != 0 || !count || !strstr(count, "EVENTS"))
		return false;
	count += strcspn(count, "0123456789");
	*traced = (struct traced) { .kind = TRACED_LOST,
				   .number = *count ? strtoll(count, NULL, 10) : -1 };
	return true;
}

static void bad_line(struct text_parser *parser)
{
	if (parser->records && !parser->bad_lines++)
		parser->first_bad_line = parser->lines;
}

/* The module has an event for each frame. Other CPUs' records may come between them. */
static void add_frame_event(struct text_parser *parser, const struct traced *traced,
			    const char *text)
{
	if (parser->in_stack && parser->stack_owner.task.cpu != traced->task.cpu)
		end_stack(parser);
	if (!parser->in_stack)
		parser->stack_owner =
			(struct traced){ .task = traced->task, .time_ns = traced->time_ns };
	parser->in_stack = true;
	parser->stack_owner.of_cycle = true;
	parser->records++;
	add_frame(parser, text);
}

static void parse_line(struct text_parser *parser, const char *line)
{
	struct traced traced = { 0 };
	const char *payload;
	enum payload result;

	if (parser->in_stack && !strncmp(line, "=>", 2)) {
		add_frame(parser, line + 2);
		return;
	}

	payload = parse_record(line, &traced);
	if (payload && !strncmp(payload, FRAME_EVENT, strlen(FRAME_EVENT))) {
		add_frame_event(parser, &traced, payload + strlen(FRAME_EVENT));
		return;
	}
	end_stack(parser);
	if (!payload) {
		if (parse_lost(line, &traced))
			parser->sink.take(parser->sink.context, &traced);
		else if (*line && *line != '#' && strncmp(line, "=>", 2) != 0)
			bad_line(parser);
		return;
	}

	parser->records++;
	if (!strncmp(payload, "<stack trace", 12) || !strncmp(payload, "kernel_stack:", 13)) {
		parser->in_stack = true;
		parser->stack_owner = traced;
		parser->stack_owner.of_cycle = cpuset_has(&parser->after_sample, traced.task.cpu);
		return;
	}

	result = payload_parse(payload, &traced);
	cpuset_put(&parser->after_sample, traced.task.cpu,
		   result == PAYLOAD_OK && traced.kind == TRACED_LATENCY);
	if (result == PAYLOAD_OK)
		parser->sink.take(parser->sink.context, &traced);
	else if (result == PAYLOAD_MALFORMED)
		bad_line(parser);
	parser->no_runtime |= result == PAYLOAD_NO_RUNTIME;
}

static void end_line(struct text_parser *parser)
{
	char *line = parser->line;
	char *mark;

	line[parser->length] = '\0';
	parser->length = 0;
	if (!parser->lines++ && !strncmp(line, "\xef\xbb\xbf", 3))
		line += 3;

	/* Mail and web pages turn spaces into no-break ones. */
	while ((mark = strstr(line, "\xc2\xa0"))) {
		*mark = ' ';
		memmove(mark + 1, mark + 2, strlen(mark + 2) + 1);
	}
	parse_line(parser, trim(line));
}

/* What is beyond the longest line is dropped. No event that we use comes near it. */
void text_feed(struct text_parser *parser, const char *text, size_t size)
{
	for (const char *end = text + size; text < end; text++) {
		if (*text == '\n' || (*text == '\r' && text + 1 < end && text[1] != '\n'))
			end_line(parser);
		else if (*text && parser->length < TEXT_MAX_LINE - 1)
			parser->line[parser->length++] = *text;
	}
}

void text_finish(struct text_parser *parser)
{
	uint64_t records = parser->records, bad_lines = parser->bad_lines;

	if (parser->length)
		end_line(parser);
	if (parser->records > records && parser->bad_lines == bad_lines)
		parser->cut_line = parser->lines;
	end_stack(parser);
	cpuset_free(&parser->after_sample);
}

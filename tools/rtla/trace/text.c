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
#define FRAME_EVENT	"timerlat_frame"

/* What precedes a record's payload. */
struct prefix {
	struct task task;
	uint64_t time_ns;
	size_t comm_length;
};

static bool is_blank(char c)
{
	return c == ' ' || c == '\t';
}

static const char *skip_blanks(const char *at)
{
	while (is_blank(*at))
		at++;
	return at;
}

/* Try @bracket as the start of "[CPU]". Returns the payload, or NULL. */
static const char *parse_prefix(const char *line, const char *bracket, struct prefix *prefix)
{
	const char *end = bracket, *pid, *rest, *after;
	uint64_t cpu, number = 0;

	while (end > line && is_blank(end[-1]))
		end--;
	if (end > line && end[-1] == ')') {
		for (end--; end > line && strchr("0123456789- ", end[-1]);)
			end--;
		prefix->task.tgid = (pid_t)strtol(end, NULL, 10);
		while (end > line && strchr("( ", end[-1]))
			end--;
	}
	for (pid = end; pid > line && isdigit((unsigned char)pid[-1]);)
		pid--;
	if (pid == end || pid == line || pid[-1] != '-')
		return NULL;

	after = digits_parse(bracket + 1, &cpu);
	if (!after || *after != ']' || cpu > CPUSET_MAX_CPU)
		return NULL;

	/* The flags may be missing, and may start with a digit. */
	after = skip_blanks(after + 1);
	rest = seconds_parse(after, &prefix->time_ns);
	if (!rest || *rest != ':') {
		size_t flags = strcspn(after, SPACE);

		prefix->task.in_irq = strcspn(after, "hHzZ" SPACE) < flags;
		rest = seconds_parse(skip_blanks(after + flags), &prefix->time_ns);
	}
	if (!rest || *rest != ':')
		return NULL;

	digits_parse(pid, &number);
	prefix->comm_length = (size_t)(pid - 1 - line);
	prefix->task.pid = (pid_t)number;
	prefix->task.cpu = (int)cpu;
	return skip_blanks(rest + 1);
}

/* trace-cmd puts an instance's name before the task, which it pads. */
static void copy_comm(char *comm, const char *text, size_t length)
{
	const char *colon = length >= COMM_SIZE ? memmem(text, length, ": ", 2) : NULL;
	const char *name = colon ? skip_blanks(colon + 1) : text;

	copy_printable(comm, COMM_SIZE, name, length - (size_t)(name - text));
}

/* A task can name itself "a-1 [2] 3.4: x". So take the last prefix whose name could be one. */
static const char *parse_record(const char *line, struct traced *traced)
{
	const char *payload = NULL;

	for (const char *bracket = strchr(line, '['); bracket; bracket = strchr(bracket + 1, '[')) {
		struct prefix prefix = { 0 };
		const char *found = parse_prefix(line, bracket, &prefix);

		if (!found)
			continue;
		if (payload && prefix.comm_length >= COMM_SIZE)
			break;
		traced->task = prefix.task;
		traced->time_ns = prefix.time_ns;
		copy_comm(traced->task.comm, line, prefix.comm_length);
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
		if (starts_with(name, prefixes[i]))
			return true;
	}
	return false;
}

static void add_frame(struct text_parser *parser, const char *text)
{
	struct traced *owner = &parser->stack_owner;
	size_t used = strlen(parser->stack);
	char name[NAME_SIZE];

	text = skip_blanks(text);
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

	if (!starts_with(line, "CPU:") || !count || !strstr(count, "EVENTS"))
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

	if (parser->in_stack && starts_with(line, "=>")) {
		add_frame(parser, line + 2);
		return;
	}

	payload = parse_record(line, &traced);
	if (payload && starts_with(payload, FRAME_EVENT ":")) {
		add_frame_event(parser, &traced, payload + strlen(FRAME_EVENT ":"));
		return;
	}
	end_stack(parser);
	if (!payload) {
		if (parse_lost(line, &traced))
			parser->sink.take(parser->sink.context, &traced);
		else if (*line && *line != '#' && !starts_with(line, "=>"))
			bad_line(parser);
		return;
	}

	parser->records++;
	if (starts_with(payload, "<stack trace") || starts_with(payload, STACK_EVENT ":")) {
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

bool text_wants(const char *event)
{
	return !strcmp(event, FRAME_EVENT) || !strcmp(event, STACK_EVENT) ||
	       payload_is_known(event);
}

void text_pass(struct text_parser *parser, int cpu)
{
	end_stack(parser);
	parser->records++;
	cpuset_put(&parser->after_sample, cpu, false);
}

static void end_line(struct text_parser *parser)
{
	char *line = parser->line;
	char *mark;

	line[parser->length] = '\0';
	parser->length = 0;
	if (!parser->lines++ && starts_with(line, "\xef\xbb\xbf"))
		line += 3;

	/* Mail and web pages turn spaces into no-break ones. */
	for (mark = strchr(line, '\xc2'); mark; mark = strchr(mark + 1, '\xc2')) {
		if (mark[1] != '\xa0')
			continue;
		*mark = ' ';
		memmove(mark + 1, mark + 2, strlen(mark + 2) + 1);
	}
	parse_line(parser, trim(line));
}

/* What is beyond the longest line is dropped. No event that we use comes near it. */
static void append(struct text_parser *parser, const char *text, size_t size)
{
	size = min_u64(size, TEXT_MAX_LINE - 1 - parser->length);
	memcpy(parser->line + parser->length, text, size);
	parser->length += size;
}

void text_feed(struct text_parser *parser, const char *text, size_t size)
{
	const char *end = text + size;
	bool plain = !parser->after_cr && !memchr(text, '\r', size) && !memchr(text, '\0', size);

	for (const char *stop; plain && (stop = memchr(text, '\n', (size_t)(end - text)));) {
		append(parser, text, (size_t)(stop - text));
		end_line(parser);
		text = stop + 1;
	}
	for (; text < end; text++) {
		if (!*text)
			continue;
		if (*text == '\r' || (*text == '\n' && !parser->after_cr))
			end_line(parser);
		else if (*text != '\n')
			append(parser, text, 1);
		parser->after_cr = *text == '\r';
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

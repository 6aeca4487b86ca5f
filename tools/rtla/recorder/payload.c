// SPDX-License-Identifier: GPL-2.0
/* The text of an event, as the kernel or libtraceevent prints it, with its plugins or raw. */
#include <ctype.h>
#include <string.h>

#include "recorder/events.h"
#include "recorder/payload.h"
#include "recorder/tokens.h"

/* What follows the last @key that begins a word. A task's name may come before it, and fake it. */
static const char *after(const char *text, const char *key)
{
	const char *found = NULL;

	for (const char *at = strchr(text, *key); at; at = strchr(at + 1, *key)) {
		if ((at == text || is_blank(at[-1])) && starts_with(at, key))
			found = at + strlen(key);
	}
	return found;
}

/* A decimal number may have zeros before it. */
static bool parse_number(const char *at, int base, int64_t *value)
{
	char *end;

	if (!at)
		return false;
	if (base == 16 || starts_with(at, "0x"))
		*value = (int64_t)strtoull(at, &end, 16);
	else
		*value = strtoll(at, &end, 10);
	return end != at;
}

static bool number_after(const char *text, const char *key, int64_t *value)
{
	return parse_number(after(text, key), 10, value);
}

/* "NAME:NUMBER", from @text up to @end. */
static bool parse_named(const char *text, const char *end, char *name, size_t size, int64_t *number)
{
	const char *colon = end > text ? memrchr(text, ':', (size_t)(end - text)) : NULL;

	if (!colon)
		return false;
	text = skip_blanks(text);
	copy_printable(name, size, text, (size_t)(colon - text));
	*number = strtoll(colon + 1, NULL, 10);
	return true;
}

/* @at follows "start ". */
static bool parse_span(const char *at, struct event *event)
{
	at = at ? seconds_parse(at, &event->start_ns) : NULL;
	if (!at || !starts_with(at, " duration "))
		return false;
	at = digits_parse(at + strlen(" duration "), &event->duration_ns);
	return at && starts_with(at, " ns");
}

static bool parse_sender(const char *text, struct task *task)
{
	const char *sender = strstr(text, " ns sender ");
	const char *cpu = after(text, "cpu ");
	int64_t pid;

	if (!sender || !cpu || !parse_named(sender + 11, cpu, task->comm, COMM_SIZE, &pid))
		return false;
	task->pid = (pid_t)pid;
	task->cpu = (int)strtol(cpu, NULL, 10);
	return true;
}

/* "COMM:PID [PRIO]", which ends at @end. */
static bool parse_plugins_task(const char *text, const char *end, struct task *task, int *prio)
{
	const char *bracket = memrchr(text, '[', (size_t)(end - text));
	int64_t pid;

	if (!bracket || !parse_named(text, bracket, task->comm, COMM_SIZE, &pid))
		return false;
	task->pid = (pid_t)pid;
	*prio = (int)strtol(bracket + 1, NULL, 10);
	return true;
}

static uint64_t state_of(char letter)
{
	return letter == 'X' || letter == 'Z' ? STATE_DEAD : letter != 'R';
}

/* libtraceevent's plugin prints "COMM:PID [PRIO] STATE ==> COMM:PID [PRIO]". */
static bool parse_plugins_switch(const char *text, struct event *event)
{
	const char *arrow = strstr(text, " ==> ");
	int next_prio;

	for (; arrow; arrow = strstr(arrow + 1, " ==> ")) {
		const char *state = memrchr(text, ' ', (size_t)(arrow - text));

		if (!state || state == text || state[-1] != ']')
			continue;
		event->sched.prev_state = state_of(state[1]);
		return parse_plugins_task(text, state, &event->sched.prev,
					  &event->sched.prev_prio) &&
		       parse_plugins_task(arrow + 5, strchr(arrow, '\0'), &event->sched.next,
					  &next_prio);
	}
	return false;
}

/* The plugin prints a wake-up as "COMM:PID [PRIO] CPU:TARGET". */
static bool parse_plugins_wakeup(const char *text, const struct event_type *type,
				 struct event *event)
{
	struct task task;
	int64_t target;
	int prio;

	if (!number_after(text, "CPU:", &target) ||
	    !parse_plugins_task(text, strchr(text, '\0'), &task, &prio))
		return false;
	event_set_number(event, type->fields, target);
	memcpy(event->waking.comm, task.comm, COMM_SIZE);
	event->waking.pid = task.pid;
	return true;
}

/* No task's name is long enough to fake two of these keys in a row. */
static bool parse_switch(const char *text, struct event *event)
{
	const char *name = text + strlen("prev_comm="), *pid = strstr(text, " prev_pid=");
	const char *next_pid = after(text, "next_pid="), *state, *next;
	char *end = NULL;

	if (!starts_with(text, "prev_comm="))
		return parse_plugins_switch(text, event);
	for (; pid; pid = strstr(pid + 1, " prev_pid=")) {
		event->sched.prev.pid = (pid_t)strtol(pid + strlen(" prev_pid="), &end, 10);
		if (starts_with(end, " prev_prio="))
			break;
	}
	state = pid ? strstr(end, " prev_state=") : NULL;
	next = state ? strstr(state, " next_comm=") : NULL;
	if (!next || !next_pid || next_pid <= next + strlen(" next_comm= next_pid"))
		return false;

	state += strlen(" prev_state=");
	next += strlen(" next_comm=");
	comm_copy(event->sched.prev.comm, name, (size_t)(pid - name));
	event->sched.prev_prio = (int)strtol(end + strlen(" prev_prio="), NULL, 10);
	event->sched.prev_state = strtoull(state, NULL, 0);
	if (!isdigit((unsigned char)*state))
		event->sched.prev_state = state_of(*state);
	comm_copy(event->sched.next.comm, next, (size_t)(next_pid - strlen(" next_pid=") - next));
	event->sched.next.pid = (pid_t)strtol(next_pid, NULL, 10);
	return true;
}

static bool parse_entry_name(const char *text, const struct event_type *type, struct event *event)
{
	const char *name = strstr(text, " name=");

	if (type->fields->key)
		return true;
	if (type->fields->type != FIELD_PRINTED) {
		if (!name || !starts_with(text, "irq="))
			return false;
		event->context.id = strtoll(text + strlen("irq="), NULL, 10);
		text = name + strlen(" name=");
	}
	copy_printable(event->context.name, NAME_SIZE, text, SIZE_MAX);
	return true;
}

/* The fields that have no key: spans, and names that may hold anything. */
static bool parse_by_position(const char *text, const struct event_type *type, struct event *event)
{
	const char *at;

	switch (event->kind) {
	case EVENT_GAP:
	case EVENT_NMI:
	case EVENT_STEAL:
	case EVENT_SMI:
		return parse_span(after(text, "start "), event);
	case EVENT_THREAD ... EVENT_IRQ:
		at = after(text, "start ");
		return parse_span(at, event) &&
		       parse_named(text, at, event->context.name, NAME_SIZE, &event->context.id);
	case EVENT_IPI:
		at = strstr(text, " start ");
		return at && parse_span(at + strlen(" start "), event) &&
		       parse_sender(text, &event->ipi.sender);
	case EVENT_ENTRY:
		return parse_entry_name(text, type, event);
	case EVENT_SWITCH:
		return parse_switch(text, event);
	case EVENT_WAKING:
	case EVENT_WOKEN:
		at = after(text, "pid=");
		if (!starts_with(text, "comm=") || !at || at - text < 10)
			return false;
		comm_copy(event->waking.comm, text + 5, (size_t)(at - text) - 10);
		return true;
	default:
		return true;
	}
}

static bool parse_field(const char *text, const struct event_field *field, struct event *event)
{
	char name[NAME_SIZE];
	int64_t value;
	bool found;

	if (field->type == FIELD_NUMBER || field->type == FIELD_CPU ||
	    field->type == FIELD_ADDRESS) {
		found = parse_number(after(text, field->key),
				     field->type == FIELD_ADDRESS ? 16 : 10, &value);
		/* The kernel's manual spells it so. */
		if (!found && event->kind == EVENT_GAP)
			found = number_after(text, "interferences ", &value);
		event_set_number(event, field, found ? value : -1);
		return found || field->optional;
	}

	text = *field->key ? after(text, field->key) : text;
	if (!text)
		return false;
	symbol_copy(name, text);
	memcpy(event_text(event, field), name, strnlen(name, field->size - 1));
	return true;
}

/* The entry as the kernel prints it: runtime, noise, the share available, max and the counts. */
static bool parse_entry(const struct event_type *type, const char *text, struct event *event)
{
	const struct event_field *field = type->fields;
	bool whole;

	event_begin(event, type);
	for (char *end; isdigit((unsigned char)*text) && field->type == FIELD_NUMBER;
	     text = end + strspn(end, " \t")) {
		int64_t value = strtoll(text, &end, 10);

		if (*end == '.')
			end += 1 + strspn(end + 1, "0123456789");
		else
			event_set_number(event, field++, value);
	}
	for (whole = field->optional; field->name; field++)
		event_set_number(event, field, -1);
	return whole;
}

/* "#12    context    irq timer_latency      1234 ns" */
static bool parse_latency_entry(const char *text, struct event *event)
{
	int64_t ns;

	if (!number_after(text, "timer_latency ", &ns))
		return false;
	event->kind = EVENT_LATENCY;
	event->target = event->task.cpu;
	event->start_ns = UINT64_MAX;
	event->duration_ns = (uint64_t)ns;
	event->latency.cycle = strtoull(text + 1, NULL, 10);
	event->latency.context = strstr(text, " irq ") ? LATENCY_IRQ :
				 strstr(text, " thread ") ? LATENCY_THREAD : LATENCY_USER;
	return true;
}

static bool parse_as(const struct event_type *type, const char *text, struct event *event)
{
	event_begin(event, type);
	if (type->kind == EVENT_WOKEN && !starts_with(text, "comm="))
		return parse_plugins_wakeup(text, type, event);
	for (const struct event_field *field = type->fields; field->name; field++) {
		if (field->key && !parse_field(text, field, event))
			return false;
	}
	return parse_by_position(text, type, event);
}

/* A text goes on until the next "NAME=". */
static size_t raw_length(const char *value)
{
	const char *end = value;

	while (*end && !(is_blank(*end) && end[1 + identifier_length(end + 1)] == '='))
		end++;
	return (size_t)(end - value);
}

/* "trace-cmd report -R" and the kernel's "fields" option print each field as "NAME=VALUE". */
static bool parse_raw(const struct event_type *type, const char *text, struct event *event)
{
	static const char * const kinds[] = { "reschedule", "call", "self", "other" };
	int64_t kind;

	*event = (struct event) {
		.task = event->task, .time_ns = event->time_ns, .in_ticks = event->in_ticks,
	};
	event_begin(event, type);
	for (const struct event_field *field = type->fields; field->name; field++) {
		AUTO_FREE char *key = xformat("%s=", field->name);
		struct event_field keyed = *field;
		const char *value = after(text, key);

		keyed.key = key;
		if (field->type == FIELD_TEXT && value)
			copy_printable(event_text(event, field), field->size, value,
				       raw_length(value));
		else if (!parse_field(text, &keyed, event))
			return false;
	}
	if (event->kind == EVENT_IPI && number_after(text, "kind=", &kind) &&
	    (uint64_t)kind < ARRAY_SIZE(kinds))
		snprintf(event->ipi.kind, sizeof(event->ipi.kind), "%s", kinds[kind]);
	return true;
}

enum payload payload_parse(const char *text, struct event *event)
{
	size_t length = identifier_length(text);
	const struct event_type *type = text[length] == ':' ? event_type_named(text, length) : NULL;
	const char *rest = skip_blanks(text + length + (text[length] == ':'));
	bool parsed;

	if (type && type->kind == EVENT_WINDOW && starts_with(rest, "noise:"))
		return PAYLOAD_NO_RUNTIME;
	if (isdigit((unsigned char)*text)) {
		type = event_type_named("osnoise", strlen("osnoise"));
		parsed = parse_entry(type, text, event);
	} else if (*text == '#' && !strstr(text, "inner/outer")) {
		/* The hwlat tracer's entry begins in the same way. */
		type = event_type_named("timerlat", strlen("timerlat"));
		parsed = parse_latency_entry(text, event);
	} else if (type) {
		parsed = parse_as(type, rest, event) || parse_raw(type, rest, event);
	} else {
		return PAYLOAD_FOREIGN;
	}
	if (parsed && event_complete(event, type))
		return PAYLOAD_OK;
	return type->ordinary ? PAYLOAD_UNKNOWN_FORM : PAYLOAD_MALFORMED;
}

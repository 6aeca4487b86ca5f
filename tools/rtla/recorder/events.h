/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_EVENTS_H
#define RTLA_EVENTS_H

#include "model/event.h"

/* How the kernel's events map to struct event, for live buffers, trace.dat files and text alike. */
enum field_type {
	FIELD_NUMBER,
	FIELD_CPU,
	FIELD_TEXT,
	FIELD_FUNCTION,		/* an address, which becomes a name */
	FIELD_SYMBOLIC,		/* a number that the event's format names */
	FIELD_ADDRESS,		/* a number, which text has in hexadecimal */
	FIELD_PRINTED,		/* text that only the event's print format can give */
};

struct event_field {
	const char *name;	/* in the event's format */
	const char *key;	/* what precedes it in text; NULL if it is found by its position */
	enum field_type type;
	size_t offset;		/* in struct event */
	size_t size;
	bool optional;		/* it is -1 on a kernel that lacks it */
};

#define MAX_EVENT_FIELDS	10

struct event_type {
	const char *system;
	const char *name;
	enum event_kind kind;
	struct event_field fields[MAX_EVENT_FIELDS + 1];

	/*
	 * A live recorder enables the event, with a filter that keeps this field to the measured
	 * CPUs. "CPU" is where the event happens. NULL is for the events of the sampler, and
	 * for an ordinary event stands for "CPU".
	 */
	const char *cpu_filter;
	bool ordinary;		/* it serves recordings, which may have a form that we do not know */

	/* For an entry or an exit: how its context ends, and its name if no field has that */
	enum event_kind context;
	const char *label;
};

/* The last has no name. */
extern const struct event_type event_types[];

/* NULL for an event that is of no use to us. */
const struct event_type *event_type_named(const char *name, size_t length);

/* Call these before the fields are set, for each of them, and after the last. */
void event_begin(struct event *event, const struct event_type *type);
void event_set_number(struct event *event, const struct event_field *field, int64_t value);
bool event_complete(struct event *event, const struct event_type *type);

/* Name a softirq by its number, or an arm64 IPI by the kernel's phrase for it, which is its name. */
void event_name_context(struct event *event, bool has_ipi_reason);

static inline char *event_text(struct event *event, const struct event_field *field)
{
	return (char *)event + field->offset;
}

#endif /* RTLA_EVENTS_H */

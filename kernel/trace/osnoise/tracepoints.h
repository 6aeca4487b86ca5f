/* SPDX-License-Identifier: GPL-2.0 */
/* Tables of probes, which find their tracepoints by name and attach by purpose. */
#ifndef _OSNOISE_TRACEPOINTS_H
#define _OSNOISE_TRACEPOINTS_H

#include <linux/tracepoint.h>

/* Each probe costs every CPU some twenty IPIs to attach and detach, so a session picks. */
enum osnoise_probe_use {
	OSNOISE_FOR_COUNTS,
	OSNOISE_FOR_SENDS,
	OSNOISE_FOR_CALLS,
	OSNOISE_FOR_DURATIONS,
	OSNOISE_FOR_WORKLOADS,
	OSNOISE_FOR_SYSCALLS,
};

/**
 * struct osnoise_probe - one row of a table
 * @name: the tracepoint's; NULL ends the table
 * @func: the probe. Check its type with check_trace_callback_type_*().
 * @use: what it is attached for
 * @required: this configuration must have the tracepoint. Without it a figure
 *	would be reported as 0, so the tracer refuses to start.
 * @data: the probe's first argument
 * @rare: the name by which an owner may do without it; NULL if it may not
 * @ignored: the owner has done so
 * @attached: it is registered now
 * @tracepoint: NULL if the kernel has none of this name
 */
struct osnoise_probe {
	const char *name;
	void *func;
	enum osnoise_probe_use use;
	bool required;
	void *data;
	const char *rare;
	bool ignored;
	bool attached;
	struct tracepoint *tracepoint;
};

int osnoise_tracepoints_add(struct osnoise_probe *table);
bool osnoise_tracepoint_exists(const char *name);
bool osnoise_tracepoints_ignore(const char *name);
int osnoise_tracepoints_attach(unsigned long uses);

#endif /* _OSNOISE_TRACEPOINTS_H */

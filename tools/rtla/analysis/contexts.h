/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_CONTEXTS_H
#define RTLA_CONTEXTS_H

#include "analysis/gap.h"
#include "analysis/pending.h"

/* What is known on one CPU, from which its contexts are explained. */
struct attribution {
	struct open_gap gap;
	struct pending pending;
	struct cause_id tick_root;	/* what restarted the tick */
	bool after_root_tick;

	/* A work item goes on over several turns on the CPU. */
	struct cause_id work;
	pid_t worker;
	/* What the last interrupt of each level was charged to, should it be told in pieces */
	struct cause_id last[LEVELS];
};

/*
 * A context has ended: add its parts to the open gap. @calls_traced tells that the trace has an
 * event for each call that runs, and @late that the context began after the run had stopped.
 */
void attribute_context(struct attribution *cpu, const struct event *context, bool calls_traced,
		       bool late);

/* Name the latest IPI from its ipi_noise event, unless other events have explained it. */
void attribute_ipi(struct attribution *cpu, const struct event *ipi);

#endif /* RTLA_CONTEXTS_H */

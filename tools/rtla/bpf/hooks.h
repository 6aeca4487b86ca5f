/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_BPF_HOOKS_H
#define RTLA_BPF_HOOKS_H

#include "util/util.h"

/* Each hook costs every CPU some IPIs to attach and to detach, so a run has only those it needs. */
enum hook_use {
	HOOKS_COUNT		= BIT(0),
	HOOKS_TIME		= BIT(1),
	HOOKS_COUNT_SOFTIRQS	= BIT(2),
	HOOKS_TIME_SOFTIRQS	= BIT(3),
	HOOKS_WATCH		= BIT(4),
	HOOKS_SYSCALLS		= BIT(5),
	HOOKS_REQUESTS		= BIT(6),	/* what is asked of a measured CPU */
	HOOKS_FUNCTIONS		= BIT(7),	/* that run there */
	HOOKS_OLD_CALLS		= BIT(8),	/* these three stand in for events of Linux 6.5 */
	HOOKS_OLD_RESCHEDULES	= BIT(9),
	HOOKS_OLD_FUNCTIONS	= BIT(10),
	HOOKS_EDGES		= BIT(11),
	HOOKS_TICKS		= BIT(12),	/* why the tick goes on; only nohz_full asks */
};

/* If one of these misses an event, the totals are wrong, and not only the causes. */
#define HOOKS_OF_TOTALS	(HOOKS_COUNT | HOOKS_TIME | HOOKS_COUNT_SOFTIRQS | HOOKS_TIME_SOFTIRQS | \
			 HOOKS_WATCH | HOOKS_EDGES)

struct hook {
	const char *tracepoint;		/* NULL for a function, which the program's section names */
	const char *program;
	unsigned int uses;		/* any of these needs it */
	bool required;			/* the others are not in every kernel */
	const char *fallback;		/* the program to try if a kprobe is refused */
};

/* In the order in which to attach them. The last has no program. */
extern const struct hook hooks[];

#endif /* RTLA_BPF_HOOKS_H */

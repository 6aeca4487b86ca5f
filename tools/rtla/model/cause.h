/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_MODEL_CAUSE_H
#define RTLA_MODEL_CAUSE_H

#include "model/culprit.h"

/*
 * These bound the memory, however long the run. What is beyond them is still counted.
 *
 * When a list is full, its lightest entries make way. A newcomer is credited with the weight of
 * those that left, so one that is frequent stays however late it comes (the Space-Saving scheme).
 * The credit is used only to choose who leaves, and is in no figure.
 */
#define MAX_CAUSES	256	/* on one CPU */

enum cause_kind {
	CAUSE_NONE,
	CAUSE_CALL,		/* an IPI that ran a function */
	CAUSE_RESCHEDULE,	/* named for where it was sent */
	CAUSE_SELF_IPI,
	CAUSE_IPI,		/* an IPI with no known sender or function */
	CAUSE_IRQ,
	CAUSE_TIMER,
	CAUSE_TICK,		/* named for why it ran */
	CAUSE_SOFTIRQ,
	CAUSE_NMI,
	CAUSE_THREAD,
	CAUSE_WORK,
	CAUSE_HARDWARE,
	CAUSE_STEAL,
	CAUSE_SMI,
	CAUSE_UNEXPLAINED,
	CAUSE_OTHERS,		/* beyond MAX_CAUSES */
	CAUSE_KINDS
};

#define IPI_KINDS	(BIT(CAUSE_CALL) | BIT(CAUSE_RESCHEDULE) | BIT(CAUSE_SELF_IPI) | \
			 BIT(CAUSE_IPI))

/* What the advice must know about a cause, besides its name. */
enum cause_role {
	ROLE_INTRUDER,
	ROLE_HOUSEKEEPING,	/* it ran on a housekeeping CPU */
	ROLE_RESIDENT,		/* a thread that was busy on the CPU before our sampler came */
	ROLE_PROGRAM,		/* a thread that is, or may be, part of the measured program */
};

/* What ran. Two are the same cause if they have one kind and name, and for an IRQ one number. */
struct cause_id {
	enum cause_kind kind;
	char name[NAME_SIZE];
	int64_t number;		/* an IRQ's, or a thread's PID */
	bool sibling;		/* it is a thread of the workload's own */
	const struct identity *identity;	/* a thread's; in sums, only if all had one cgroup */
};

struct cause_id cause_id(enum cause_kind kind, const char *name, int64_t number);
bool same_cause(const struct cause_id *a, const struct cause_id *b);

/* The advice on a cause, after a look at the machine that was measured. What it lacks is empty. */
struct checked_advice {
	char finding[256];
	char fix[256];
	char cost[128];
};

/* The sums for one cause on one CPU. A thread's PID is the latest. */
struct cause {
	struct cause_id id;
	uint64_t count;
	uint64_t total_ns;
	uint64_t worst_ns;
	uint64_t shared;	/* of the count, those that shared an interrupt with another call */
	uint64_t ipis;		/* that it led to; their time is in the total */
	uint64_t ticks;		/* likewise */
	uint64_t ipis_ns;	/* that time */
	uint64_t ticks_ns;
	uint64_t accounts_for[COUNTERS];	/* the contexts that ran for this cause alone */
	struct blame blame;
	struct recurrence recurrence;
	uint64_t period_ns;	/* found from that, or 0 */
	enum cause_role role;
	uint64_t credit;
	struct checked_advice *checked;	/* or NULL; a copy of the cause does not own it */
};

struct causes {
	struct cause **list;
	size_t count;
	uint64_t credit;	/* for newcomers */
};

/* NULL if there is none. */
struct cause *causes_find(const struct causes *causes, const struct cause_id *id);

/* Never NULL. It is valid until the next call, which may fold it into CAUSE_OTHERS. */
struct cause *causes_get(struct causes *causes, const struct cause_id *id);
void causes_free(struct causes *causes);

/* No more will come: fold the lightest into CAUSE_OTHERS, down to MAX_CAUSES. */
void causes_finish(struct causes *causes);

/* As limits and the JSON spell it. */
const char *cause_kind_name(enum cause_kind kind);

/* The kind that "KIND" or "KIND:NAME" names, or CAUSE_KINDS. */
enum cause_kind pattern_kind(const char *pattern);

/* The same as BIT(CAUSE_*), or 0. Here "ipi" is a kind too, and stands for IPI_KINDS. */
unsigned int pattern_kinds(const char *pattern);

/* @pattern is one of those, or a NAME alone. A NAME is a shell pattern. */
bool cause_matches(const struct cause_id *cause, const char *pattern);

struct cause_share {
	uint64_t count;
	uint64_t ns;
};

/* The part of @cause that @pattern means. "ipi" and "tick" also mean those that a cause led to. */
struct cause_share cause_share(const struct cause *cause, const char *pattern);

static inline bool cause_has_number(const struct cause_id *cause)
{
	return cause->kind == CAUSE_IRQ || cause->kind == CAUSE_THREAD;
}

/* False if it was asked for, but never ran within a window. */
static inline bool cause_happened(const struct cause *cause)
{
	return cause->count || cause->total_ns || cause->ipis || cause->ticks;
}

/* Put the costliest causes first, and the most frequent culprits; and find their periods. */
void causes_rank(struct causes *causes, uint64_t run_ns);

/* A copy with its identity and role, and no figures. */
struct cause cause_bare(const struct cause *cause);

/* Add the figures, but not the culprits. */
void cause_add(struct cause *cause, const struct cause *more);

/* Are they one cause, if they come from different runs? */
bool causes_alike(const struct cause_id *a, const struct cause_id *b);

#endif /* RTLA_MODEL_CAUSE_H */

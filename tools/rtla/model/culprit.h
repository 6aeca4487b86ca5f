/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_CULPRIT_H
#define RTLA_CULPRIT_H

#include "model/event.h"
#include "model/recurrence.h"

/* For one cause. See model/cause.h for what happens when a list is full. */
#define MAX_CULPRITS	16
#define MAX_SENDERS	32
#define MAX_ACTIVITIES	16

#define OTHER_ACTIVITY	"other"

/* The task that asked for a call, a wake-up or a work item. The texts are interned, or NULL. */
struct origin {
	struct task task;
	uint64_t time_ns;		/* by the trace clock, or 0 */
	const struct stack *stack;
	const struct user_stack *user_stack;
	const char *activity;		/* what its stack shows it doing, such as "munmap" */
	const char *work;		/* that it was running, if it is a kworker */
	struct task queuer;		/* of that work; it has no name if it is not known */
};

/* Tasks of one name and unit on one CPU are one culprit, or a script would be thousands. */
struct culprit {
	struct origin origin;
	bool several;		/* the PID and the parents are those of the first */
	uint64_t count;
	uint64_t credit;
	struct recurrence recurrence;
	uint64_t period_ns;	/* found from that, or 0 */
};

/* The share of a cause that the tasks of one name and cgroup asked for, for --allow to leave out. */
struct sender {
	struct task task;
	uint64_t count;
	uint64_t total_ns;
	uint64_t accounts_for[COUNTERS];	/* the contexts that ran for them alone */
};

struct activity {
	const char *name;
	uint64_t count;
};

/* Who asked for one cause. Start with zeros. */
struct blame {
	struct culprit *culprits;
	size_t nr_culprits;
	uint64_t others;	/* the count of those that have made way */
	struct sender *senders;
	size_t nr_senders;
	struct activity *activities;
	size_t nr_activities;
};

/* @origin asked for it @count times, and it ran at @time_ns. */
void blame_add(struct blame *blame, const struct origin *origin, uint64_t count, uint64_t time_ns);
void blame_add_sender(struct blame *blame, const struct sender *more);
void blame_add_activity(struct blame *blame, const char *name, uint64_t count);

/* Add those of another stretch of time, whose recurrences are not known. */
void blame_merge(struct blame *blame, const struct blame *more);

/* Put the most frequent first, and find the culprits' periods. */
void blame_rank(struct blame *blame, uint64_t run_ns);
void blame_free(struct blame *blame);

#endif /* RTLA_CULPRIT_H */

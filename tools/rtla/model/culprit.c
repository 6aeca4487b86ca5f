// SPDX-License-Identifier: GPL-2.0
/* Who asked for a cause: its culprits, their sums by name, and what they were doing. */
#include <string.h>

#include "model/culprit.h"

/* ftrace may know a task's name in some of its records only. */
static bool share_a_name(const struct task *a, const struct task *b)
{
	return !strcmp(a->comm, b->comm) ||
	       (a->pid == b->pid &&
		(!strcmp(a->comm, UNNAMED_TASK) || !strcmp(b->comm, UNNAMED_TASK)));
}

static void learn_name(struct task *known, const struct task *task)
{
	if (!strcmp(known->comm, UNNAMED_TASK))
		memcpy(known->comm, task->comm, COMM_SIZE);
}

static bool same_origin(const struct origin *a, const struct origin *b)
{
	return a->task.cpu == b->task.cpu && a->stack == b->stack && a->work == b->work &&
	       a->user_stack == b->user_stack &&
	       a->task.sibling == b->task.sibling && share_a_name(&a->task, &b->task) &&
	       (!a->work || share_a_name(&a->queuer, &b->queuer));
}

/*
 * /proc knows the unit of only those tasks that still live. One whose unit is not known joins a
 * culprit of its name, which then has no unit either.
 */
static struct culprit *culprit_for(struct blame *blame, const struct origin *origin)
{
	const struct task *task = &origin->task;
	struct culprit *lightest = blame->culprits, *vague = NULL;

	for (size_t i = 0; i < blame->nr_culprits; i++) {
		struct culprit *culprit = &blame->culprits[i];

		if (same_origin(&culprit->origin, origin)) {
			if (same_unit(culprit->origin.task.identity, task->identity))
				return culprit;
			if (!culprit->origin.task.identity || !task->identity)
				vague = culprit;
		}
		if (culprit->count + culprit->credit < lightest->count + lightest->credit)
			lightest = culprit;
	}

	if (vague) {
		struct task *first = &vague->origin.task;

		first->identity = first->pid == task->pid && !vague->several ?
				  first->identity ?: task->identity : NULL;
		return vague;
	}
	if (blame->nr_culprits < MAX_CULPRITS)
		lightest = APPEND(blame->culprits, blame->nr_culprits);
	blame->others += lightest->count;
	*lightest = (struct culprit) { *origin, .credit = lightest->count + lightest->credit };
	return lightest;
}

static struct culprit *add_culprit(struct blame *blame, const struct origin *origin, uint64_t count)
{
	struct culprit *culprit = culprit_for(blame, origin);

	learn_name(&culprit->origin.task, &origin->task);
	learn_name(&culprit->origin.queuer, &origin->queuer);
	culprit->several |= culprit->origin.task.pid != origin->task.pid;
	culprit->count += count;
	return culprit;
}

void blame_add(struct blame *blame, const struct origin *origin, uint64_t count, uint64_t time_ns)
{
	if (origin->task.pid < 0 || !count)
		return;
	recurrence_add(&add_culprit(blame, origin, count)->recurrence, time_ns);
	if (origin->activity)
		blame_add_activity(blame, origin->activity, count);
}

/* A sender that makes way loses its sums, so --allow can only take off too little. */
static struct sender *sender_for(struct blame *blame, const struct task *task)
{
	struct sender *lightest = blame->senders;

	for (size_t i = 0; i < blame->nr_senders; i++) {
		if (share_a_name(&blame->senders[i].task, task) &&
		    same_cgroup(blame->senders[i].task.identity, task->identity))
			return &blame->senders[i];
		if (blame->senders[i].count < lightest->count)
			lightest = &blame->senders[i];
	}
	if (blame->nr_senders < MAX_SENDERS)
		lightest = APPEND(blame->senders, blame->nr_senders);
	*lightest = (struct sender) { *task };
	return lightest;
}

void blame_add_sender(struct blame *blame, const struct sender *more)
{
	struct sender *sender;

	/* The idle task and a sampler ask for nothing, so an interrupt did. */
	if (more->task.pid <= 0 || is_sampler(more->task.comm))
		return;
	sender = sender_for(blame, &more->task);
	learn_name(&sender->task, &more->task);
	sender->count += more->count;
	sender->total_ns += more->total_ns;
	for (int i = 0; i < COUNTERS; i++)
		sender->accounts_for[i] += more->accounts_for[i];
}

void blame_add_activity(struct blame *blame, const char *name, uint64_t count)
{
	if (blame->nr_activities >= MAX_ACTIVITIES - 1) {
		size_t known = 0;

		while (known < blame->nr_activities &&
		       strcmp(blame->activities[known].name, name) != 0)
			known++;
		name = known < blame->nr_activities ? name : OTHER_ACTIVITY;
	}
	for (size_t i = 0; i < blame->nr_activities; i++) {
		if (!strcmp(blame->activities[i].name, name)) {
			blame->activities[i].count += count;
			return;
		}
	}
	*APPEND(blame->activities, blame->nr_activities) = (struct activity) { name, count };
}

void blame_merge(struct blame *blame, const struct blame *more)
{
	for (size_t i = 0; i < more->nr_culprits; i++) {
		const struct culprit *culprit = &more->culprits[i];

		add_culprit(blame, &culprit->origin, culprit->count)->several |= culprit->several;
	}
	for (size_t i = 0; i < more->nr_senders; i++)
		blame_add_sender(blame, &more->senders[i]);
	for (size_t i = 0; i < more->nr_activities; i++)
		blame_add_activity(blame, more->activities[i].name, more->activities[i].count);
}

static int compare_culprits(const void *a, const void *b)
{
	const struct culprit *x = a, *y = b;
	int order = compare_u64(y->count, x->count);

	return order ? order : x->origin.task.pid - y->origin.task.pid;
}

static int compare_activities(const void *a, const void *b)
{
	const struct activity *x = a, *y = b;
	int order = compare_u64(y->count, x->count);

	return order ? order : strcmp(x->name, y->name);
}

void blame_rank(struct blame *blame, uint64_t run_ns)
{
	for (size_t i = 0; i < blame->nr_culprits; i++) {
		struct culprit *culprit = &blame->culprits[i];

		/* A saved result has the period, and not the times. */
		if (culprit->recurrence.last_ns)
			culprit->period_ns = recurrence_period_ns(&culprit->recurrence, run_ns);
	}
	if (blame->nr_culprits)
		qsort(blame->culprits, blame->nr_culprits, sizeof(*blame->culprits),
		      compare_culprits);
	if (blame->nr_activities)
		qsort(blame->activities, blame->nr_activities, sizeof(*blame->activities),
		      compare_activities);
}

void blame_free(struct blame *blame)
{
	free(blame->culprits);
	free(blame->senders);
	free(blame->activities);
	*blame = (struct blame) { 0 };
}

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_ANALYSIS_FOLLOW_H
#define RTLA_ANALYSIS_FOLLOW_H

#include "analysis/derive.h"

/*
 * A follower finds the noise of real threads in live ordinary events, as the threads come and go.
 *
 * A *candidate* is a thread of the work that is to be protected. Each CPU has at most one *victim*:
 * the candidate whose lost time is noise. If the user has named the work, any candidate is the
 * victim while it has the CPU to itself, and of two that compete, the one that has held it longer.
 * Otherwise every user thread is a candidate, and the victim changes only once it has gone or
 * another has outdone it. A victim that waits for the CPU then yields only to a thread of its own
 * process, or a hog would hide its own harm.
 */
struct follower {
	bool named;
	/* Is @task a candidate? This may bring its name and tgid up to date. */
	bool (*is_candidate)(void *context, struct task *task);
	void *context;

	struct deriver deriver;
	struct followed_cpu **cpus;	/* by number; NULL for those not followed */
	size_t nr_cpus;
};

/* Set the first three members before this. @sink gets the events, with contexts and gaps added. */
void follower_init(struct follower *follower, struct sink sink);
void follower_free(struct follower *follower);

/* What its victims do is added to @totals. With NULL the CPU is no longer followed. */
void follower_set_cpu(struct follower *follower, int cpu, struct thread_results *totals,
		      uint64_t now_ns);

/* Tell of a candidate that is on its CPU already, with the CPU time that it has had. */
void follower_seed(struct follower *follower, const struct task *task, bool runnable,
		   uint64_t held_ns, uint64_t now_ns);

/*
 * Another task is runnable there. With no event to show it, it would starve work that arrives
 * unseen.
 */
void follower_seed_holder(struct follower *follower, const struct task *task, uint64_t now_ns);

/* After the seeding: @task has the CPU, and the victim waits for it. */
void follower_seed_preemption(struct follower *follower, const struct task *task, uint64_t now_ns);

/* NULL if there is none. */
const struct task *follower_victim(const struct follower *follower, int cpu);

/* Events were lost, and /proc tells that the victim has left @cpu or gone to sleep. */
void follower_correct(struct follower *follower, int cpu, bool gone, uint64_t now_ns);

/* For a struct sink. */
void follower_handle(void *follower, const struct event *event);

/* All events up to @now_ns have come. */
void follower_advance(struct follower *follower, uint64_t now_ns);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
/* What timerlat.c shares with timerlat_fd.c. */
#ifndef _OSNOISE_TIMERLAT_H
#define _OSNOISE_TIMERLAT_H

#include <linux/hrtimer.h>

#include "osnoise.h"

/**
 * struct timerlat_waiter - a task that wakes on a timer, whether ours or a user's
 * @timer: is queued only within timerlat_wait()
 * @c: the CPU
 * @task: the one that waits
 * @expiry: of the latest arming
 * @irq_ns: its IRQ latency
 * @task_ns: the latency in the last sample that the task took
 * @fired: since then
 * @claimed: that arming was while the CPU was being measured
 * @sampled: its firing had its IRQ sample
 * @away: a user's task has had its thread sample, and has not armed again
 * @revoked: the tracer has let go of it
 * @is_user: its cycle goes on until it comes back from user space
 */
struct timerlat_waiter {
	struct hrtimer timer;
	struct osnoise_cpu *c;
	struct task_struct *task;
	ktime_t expiry;
	u64 irq_ns;
	u64 task_ns;
	bool fired;
	bool claimed;
	bool sampled;
	bool away;
	bool revoked;
	bool is_user;
};

void timerlat_waiter_init(struct timerlat_waiter *waiter, struct osnoise_cpu *c, bool is_user);
int timerlat_wait(struct timerlat_waiter *waiter, unsigned int epoch);
void timerlat_user_returned(struct timerlat_waiter *waiter);
bool timerlat_holder_is_away(unsigned int cpu);

#endif /* _OSNOISE_TIMERLAT_H */

// SPDX-License-Identifier: GPL-2.0
/* A poller on a quiet CPU has no events, so /proc must tell a follower that it is there. */
#include <sched.h>
#include <unistd.h>

#include "machine/process.h"
#include "sampler/seed.h"

/* Older kernels bring a tickless CPU's times up to date only once a second. */
#define CPU_TIME_WAIT_NS	(2 * NS_PER_SEC)
#define CPU_TIME_POLL_US	5000

struct search {
	struct follower *follower;
	const struct cpuset *cpus;
	uint64_t now_ns;
};

/* A sleeping thread that is not pinned may never come back. */
static bool belongs_there(const struct process *thread)
{
	struct cpuset allowed = { 0 };
	bool belongs = thread->state == 'R' ||
		       (!cpuset_get_affinity(&allowed, thread->pid) &&
			cpuset_count(&allowed) == 1 &&
			cpuset_has(&allowed, thread->cpu));

	cpuset_free(&allowed);
	return belongs && !thread->dying;
}

static bool seed_threads(const struct process *process, void *context)
{
	const struct search *search = context;
	struct follower *follower = search->follower;
	AUTO_FREE struct process *threads = NULL;
	size_t count = process->kernel ||
		       process->pid == getpid() ? 0 : threads_read(process->pid, &threads);

	for (size_t i = 0; i < count; i++) {
		struct task task = { .pid = threads[i].pid, .cpu = threads[i].cpu };

		if (!cpuset_has(search->cpus, task.cpu) || !belongs_there(&threads[i]))
			continue;
		copy_printable(task.comm, COMM_SIZE, threads[i].name, SIZE_MAX);
		if (follower->is_candidate(follower->context, &task))
			follower_seed(follower, &task, threads[i].state == 'R',
				      ticks_to_ns(threads[i].ticks), search->now_ns);
		else if (threads[i].state == 'R')
			follower_seed_holder(follower, &task, search->now_ns);
	}
	return false;
}

static int real_time_priority(pid_t pid)
{
	struct sched_param param;

	return sched_getparam(pid, &param) ? 0 : param.sched_priority;
}

/* /proc shows a thread that waits for the CPU as running too, but only one gains CPU time. */
static bool runs_instead_of(const struct process *rival, pid_t victim)
{
	uint64_t limit = monotonic_ns() + CPU_TIME_WAIT_NS;
	struct process first, now;

	if (!thread_read(victim, victim, &first) || first.state != 'R')
		return false;
	while (monotonic_ns() < limit) {
		if (!thread_read(victim, victim, &now) || now.ticks > first.ticks)
			return false;
		if (!thread_read(rival->pid, rival->pid, &now) || now.state != 'R')
			return false;
		if (now.ticks > rival->ticks)
			return true;
		usleep(CPU_TIME_POLL_US);
	}
	return false;
}

/* Ordinary threads that share a CPU have a tick, whose events tell which one runs. */
static bool starves(const struct process *rival, pid_t victim)
{
	int priority = real_time_priority(rival->pid), victim_priority = real_time_priority(victim);

	if (!priority || rival->pid == victim)
		return false;
	if (priority == victim_priority)
		return runs_instead_of(rival, victim);
	return priority > victim_priority;
}

/* A real-time hog needs no tick, so no event would show that it is starving the work already. */
static bool seed_preemptions(const struct process *process, void *context)
{
	const struct search *search = context;
	AUTO_FREE struct process *threads = NULL;
	size_t count = threads_read(process->pid, &threads);

	for (size_t i = 0; i < count; i++) {
		struct task task = { .pid = threads[i].pid, .cpu = threads[i].cpu };
		const struct task *victim = follower_victim(search->follower, task.cpu);

		if (threads[i].state != 'R' || !victim || !cpuset_has(search->cpus, task.cpu) ||
		    !starves(&threads[i], victim->pid))
			continue;
		copy_printable(task.comm, COMM_SIZE, threads[i].name, SIZE_MAX);
		follower_seed_preemption(search->follower, &task, search->now_ns);
	}
	return false;
}

void seed_follower(struct follower *follower, const struct cpuset *cpus, uint64_t now_ns)
{
	struct search search = { follower, cpus, now_ns };

	process_find(seed_threads, &search);
	process_find(seed_preemptions, &search);
}

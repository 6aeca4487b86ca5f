// SPDX-License-Identifier: GPL-2.0
/* Choosing each CPU's victim, and adding up what it does to itself. follow.h has the rules. */
#include <string.h>

#include "analysis/follow.h"

/* A thread may become a candidate later, by an exec() or a move to another cgroup. */
#define FIRST_RETRY_NS	(10 * NS_PER_MS)
#define LAST_RETRY_NS	NS_PER_SEC
/* A thread that runs this long during one sleep of the victim's takes its place. */
#define OUTDONE_NS	NS_PER_SEC
/* No event tells when a quota is refilled, so after the usual period a throttled thread waits. */
#define QUOTA_PERIOD_NS	(100 * NS_PER_MS)

enum victim_state {
	VICTIM_ASLEEP,
	VICTIM_THROTTLED,
	VICTIM_WOKEN,		/* from here on it wants the CPU */
	VICTIM_PREEMPTED,
	VICTIM_RUNNING,
};

struct cpu_user {
	struct task task;
	bool candidate;
	uint64_t held_ns;
	uint64_t rival_ns;	/* of that, since the victim last wanted the CPU */
	uint64_t first_ns;
	uint64_t ask_ns;	/* when to ask next whether it is a candidate */
	char event_comm[COMM_SIZE];	/* its name in its latest event */
};

struct followed_cpu {
	int number;
	struct thread_results *totals;
	struct cpu_user users[MAX_HOLDERS];	/* the recent ones; a free slot has PID 0 */
	struct cpu_user *running;		/* NULL in idle, and until that is known */
	bool idle;
	uint64_t counted_ns;			/* up to when the times are added up */

	struct cpu_user *victim;		/* or NULL */
	enum victim_state state;
	bool real_time;
	uint64_t delay_ns;			/* since its wake-up */
};

#define for_each_user(user, cpu) \
	for (struct cpu_user *user = (cpu)->users; user < (cpu)->users + MAX_HOLDERS; user++)

static struct followed_cpu *cpu_of(const struct follower *follower, int number)
{
	return (size_t)number < follower->nr_cpus ? follower->cpus[number] : NULL;
}

static bool is_wanted(const struct followed_cpu *cpu)
{
	return cpu->victim && cpu->state >= VICTIM_WOKEN;
}

static void count_time(struct followed_cpu *cpu, uint64_t now_ns)
{
	uint64_t ns = excess_u64(now_ns, cpu->counted_ns);
	struct thread_results *totals = cpu->totals;

	cpu->counted_ns += ns;
	if (cpu->running) {
		cpu->running->held_ns += ns;
		cpu->running->rival_ns += is_wanted(cpu) ? 0 : ns;
	}
	if (!cpu->victim) {
		totals->absent_ns += ns;
		return;
	}

	totals->wanted_ns += is_wanted(cpu) ? ns : 0;
	totals->throttled_ns += cpu->state == VICTIM_THROTTLED ? ns : 0;
	if (cpu->state == VICTIM_WOKEN && cpu->idle) {
		cpu->delay_ns += ns;
		totals->wakeup_delay_ns += ns;
		totals->max_wakeup_delay_ns = max_u64(totals->max_wakeup_delay_ns, cpu->delay_ns);
	}
}

static void set_state(struct followed_cpu *cpu, enum victim_state state)
{
	cpu->state = state;
	cpu->delay_ns = 0;
	for_each_user(user, cpu)
		user->rival_ns = is_wanted(cpu) ? 0 : user->rival_ns;
}

static void tell_deriver(struct follower *follower, const struct followed_cpu *cpu, uint64_t now_ns)
{
	struct victim_change change = {
		.wanted = is_wanted(cpu), .running = { .pid = cpu->idle ? 0 : -1 },
		.held_off = cpu->victim && cpu->idle && cpu->state == VICTIM_PREEMPTED,
	};

	if (cpu->victim)
		change.victim = cpu->victim->task;
	if (cpu->running)
		change.running = cpu->running->task;
	else if (change.held_off)
		snprintf(change.running.comm, COMM_SIZE, "swapper/%hu",
			 (unsigned short)cpu->number);
	derive_set_victim(&follower->deriver, cpu->number, &change, now_ns);
}

static void name_victim(struct followed_cpu *cpu)
{
	cpu->totals->pid = cpu->victim->task.pid;
	memcpy(cpu->totals->comm, cpu->victim->task.comm, COMM_SIZE);
}

static void set_victim(struct follower *follower, struct followed_cpu *cpu, struct cpu_user *victim,
		       enum victim_state state, uint64_t now_ns)
{
	const struct sink *sink = &follower->deriver.sink;

	cpu->victim = victim;
	cpu->real_time = false;
	set_state(cpu, state);
	tell_deriver(follower, cpu, now_ns);
	if (victim)
		name_victim(cpu);
	sink->handle(sink->context, &(struct event) {
		EVENT_WORKLOAD, { .pid = -1, .cpu = cpu->number }, cpu->number, .time_ns = now_ns,
		.workload.pid = victim ? victim->task.pid : 0,
	});
}

static struct cpu_user *find_user(struct followed_cpu *cpu, pid_t pid)
{
	for_each_user(user, cpu) {
		if (pid > 0 && user->task.pid == pid)
			return user;
	}
	return NULL;
}

/* The one that makes way has held the CPU least, and is a candidate only if all are. */
static struct cpu_user *user_for(struct followed_cpu *cpu, const struct task *task, uint64_t now_ns)
{
	struct cpu_user *least = find_user(cpu, task->pid);

	if (least)
		return least;
	for_each_user(user, cpu) {
		if (user == cpu->victim || user == cpu->running)
			continue;
		if (!least ||
		    (user->candidate == least->candidate ? user->held_ns < least->held_ns :
								     least->candidate))
			least = user;
	}
	/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): only two slots are passed over */
	*least = (struct cpu_user) { { .pid = task->pid, .tgid = task->tgid }, .first_ns = now_ns };
	memcpy(least->task.comm, task->comm, COMM_SIZE);
	return least;
}

static void drop_user(struct follower *follower, struct followed_cpu *cpu, struct cpu_user *user,
		      uint64_t now_ns)
{
	if (!user)
		return;
	if (user == cpu->running)
		cpu->running = NULL;
	if (user == cpu->victim)
		set_victim(follower, cpu, NULL, VICTIM_ASLEEP, now_ns);
	*user = (struct cpu_user) { 0 };
}

static bool is_candidate(const struct follower *follower, struct cpu_user *user, uint64_t now_ns)
{
	if (!user->candidate && now_ns >= user->ask_ns) {
		user->candidate = follower->is_candidate(follower->context, &user->task);
		user->ask_ns = now_ns + min_u64(excess_u64(now_ns, user->first_ns) + FIRST_RETRY_NS,
						LAST_RETRY_NS);
	}
	return user->candidate;
}

/* Could @user, which wants the CPU, take the victim's place if it were a candidate? */
static bool outranks(const struct follower *follower, const struct followed_cpu *cpu,
		     const struct cpu_user *user)
{
	bool held_longer = !cpu->victim || user->held_ns > cpu->victim->held_ns;

	if (user == cpu->victim)
		return false;
	if (is_wanted(cpu))
		return held_longer;
	return follower->named || held_longer || user->rival_ns > OUTDONE_NS;
}

static void challenge(struct follower *follower, struct followed_cpu *cpu, struct cpu_user *user,
		      uint64_t now_ns)
{
	if (!user || !outranks(follower, cpu, user) || !is_candidate(follower, user, now_ns))
		return;
	/* A hog that has starved the victim may have held the CPU longer by now. */
	if (is_wanted(cpu) && !follower->named && user->task.tgid != cpu->victim->task.tgid)
		return;
	if (cpu->victim && user->rival_ns > OUTDONE_NS && !follower->named)
		cpu->victim->held_ns = 0;
	set_victim(follower, cpu, user, user == cpu->running ? VICTIM_RUNNING : VICTIM_WOKEN,
		   now_ns);
}

static void review(struct follower *follower, struct followed_cpu *cpu, uint64_t now_ns)
{
	count_time(cpu, now_ns);
	if (cpu->victim && cpu->state == VICTIM_THROTTLED && cpu->running &&
	    cpu->running->rival_ns > QUOTA_PERIOD_NS) {
		set_state(cpu, VICTIM_PREEMPTED);
		tell_deriver(follower, cpu, now_ns);
	}
	challenge(follower, cpu, cpu->running, now_ns);
}

/* A new name may make it a candidate, and if the task has ended, only its events have that name. */
static void note_name(struct cpu_user *user, const char *comm)
{
	if (user->candidate || !*comm || !strcmp(comm, UNNAMED_TASK) ||
	    !strcmp(comm, user->event_comm))
		return;
	memcpy(user->event_comm, comm, COMM_SIZE);
	memcpy(user->task.comm, comm, COMM_SIZE);
	user->ask_ns = 0;
}

/* Every event tells which task is running, and so makes up for a switch that we have not seen. */
static void note_running(struct followed_cpu *cpu, const struct task *task, uint64_t now_ns)
{
	cpu->idle = !task->pid;
	cpu->running = task->pid ? user_for(cpu, task, now_ns) : NULL;
	if (cpu->running)
		note_name(cpu->running, task->comm);
	if (!cpu->victim)
		return;

	if (cpu->running == cpu->victim) {
		if (cpu->state != VICTIM_RUNNING)
			set_state(cpu, VICTIM_RUNNING);
	} else if (cpu->state == VICTIM_RUNNING) {
		set_state(cpu, cpu->idle ? VICTIM_ASLEEP : VICTIM_PREEMPTED);
	}
}

/*
 * A CPU that goes idle although the victim could run has throttled it. For an ordinary or a
 * deadline task that is its own quota. The limit on all real-time tasks is the kernel's doing, and
 * so is noise.
 */
static void on_switch(struct follower *follower, struct followed_cpu *cpu,
		      const struct event *event)
{
	struct cpu_user *prev = cpu->running;
	uint64_t now_ns = event->time_ns;

	/* In other events, ftrace may have the name from before an exec(). */
	if (prev)
		memcpy(prev->task.comm, event->sched.prev.comm, COMM_SIZE);
	if (prev && prev == cpu->victim) {
		name_victim(cpu);
		set_state(cpu, switch_preempts(event) ? VICTIM_PREEMPTED : VICTIM_ASLEEP);
		cpu->real_time = event->sched.prev_prio >= 0 &&
				 event->sched.prev_prio < NORMAL_PRIO;
		cpu->totals->involuntary_switches += switch_preempts(event);
		cpu->totals->voluntary_switches += !switch_preempts(event) &&
						   !switch_ends_task(event);
	}
	note_running(cpu, &event->sched.next, now_ns);
	if (switch_ends_task(event))
		drop_user(follower, cpu, prev, now_ns);

	if (cpu->victim && cpu->idle && cpu->state == VICTIM_PREEMPTED) {
		if (!cpu->real_time) {
			set_state(cpu, VICTIM_THROTTLED);
			cpu->totals->throttles++;
		}
		tell_deriver(follower, cpu, now_ns);
	}
	challenge(follower, cpu, cpu->running, now_ns);
}

/* Named work is protected from its arrival, as it might never get to run. */
static void on_arrival(struct follower *follower, struct followed_cpu *cpu, const struct task *task,
		       uint64_t now_ns)
{
	if (!cpu)
		return;
	count_time(cpu, now_ns);
	if (cpu->victim && cpu->victim->task.pid == task->pid && cpu->state == VICTIM_ASLEEP)
		set_state(cpu, VICTIM_WOKEN);
	else if (follower->named && task->pid > 0)
		challenge(follower, cpu, user_for(cpu, task, now_ns), now_ns);
}

static void on_placement(struct follower *follower, struct followed_cpu *target,
			 const struct event *event)
{
	struct task task = { 0 };

	if (event->kind == EVENT_WAKING || event->kind == EVENT_WOKEN) {
		task.pid = event->waking.pid;
		memcpy(task.comm, event->waking.comm, COMM_SIZE);
		on_arrival(follower, target, &task, event->time_ns);
	} else if (event->kind == EVENT_MIGRATED && event->migration.to != event->target) {
		task.pid = event->migration.pid;
		if (target) {
			count_time(target, event->time_ns);
			drop_user(follower, target, find_user(target, task.pid), event->time_ns);
		}
		on_arrival(follower, cpu_of(follower, event->migration.to), &task, event->time_ns);
	}
}

static bool is_sibling(const struct followed_cpu *cpu, const struct task *task)
{
	return task->sibling ||
	       (cpu && cpu->victim && task->tgid && task->pid != cpu->victim->task.pid &&
				 task->tgid == cpu->victim->task.tgid);
}

void follower_handle(void *context, const struct event *original)
{
	struct follower *follower = context;
	struct followed_cpu *cpu = cpu_of(follower, original->task.cpu);
	struct followed_cpu *target = cpu_of(follower, original->target);
	struct event event = *original;
	struct task *task = event.kind == EVENT_SWITCH ? &event.sched.prev : &event.task;

	if (event.kind == EVENT_LOST || event.kind == EVENT_STACK) {
		derive_handle(&follower->deriver, &event);
		return;
	}

	if (cpu && task->pid >= 0) {
		count_time(cpu, event.time_ns);
		note_running(cpu, task, event.time_ns);
		review(follower, cpu, event.time_ns);
	}
	on_placement(follower, target, &event);
	task->sibling = is_sibling(target, task);
	derive_handle(&follower->deriver, &event);
	if (cpu && event.kind == EVENT_SWITCH)
		on_switch(follower, cpu, &event);
}

void follower_advance(struct follower *follower, uint64_t now_ns)
{
	for (size_t i = 0; i < follower->nr_cpus; i++) {
		if (follower->cpus[i])
			review(follower, follower->cpus[i], now_ns);
	}
	derive_advance(&follower->deriver, now_ns);
}

/* One that wants the CPU comes first. If another has it, the next event will show that. */
void follower_seed(struct follower *follower, const struct task *task, bool runnable,
		   uint64_t held_ns, uint64_t now_ns)
{
	struct followed_cpu *cpu = cpu_of(follower, task->cpu);
	struct cpu_user *user = user_for(cpu, task, now_ns);

	user->candidate = true;
	user->held_ns = held_ns;
	if (cpu->victim &&
	    (runnable == is_wanted(cpu) ? held_ns <= cpu->victim->held_ns : !runnable))
		return;
	cpu->running = runnable ? user : cpu->running;
	set_victim(follower, cpu, user, runnable ? VICTIM_RUNNING : VICTIM_ASLEEP, now_ns);
}

void follower_seed_holder(struct follower *follower, const struct task *task, uint64_t now_ns)
{
	struct followed_cpu *cpu = cpu_of(follower, task->cpu);

	if (!cpu->running)
		cpu->running = user_for(cpu, task, now_ns);
}

void follower_seed_preemption(struct follower *follower, const struct task *task, uint64_t now_ns)
{
	struct followed_cpu *cpu = cpu_of(follower, task->cpu);

	if (!is_wanted(cpu))
		return;
	cpu->running = user_for(cpu, task, now_ns);
	set_state(cpu, VICTIM_PREEMPTED);
	tell_deriver(follower, cpu, now_ns);
}

const struct task *follower_victim(const struct follower *follower, int number)
{
	const struct followed_cpu *cpu = cpu_of(follower, number);

	return cpu && cpu->victim ? &cpu->victim->task : NULL;
}

void follower_correct(struct follower *follower, int number, bool gone, uint64_t now_ns)
{
	struct followed_cpu *cpu = cpu_of(follower, number);

	count_time(cpu, now_ns);
	if (gone) {
		drop_user(follower, cpu, cpu->victim, now_ns);
	} else if (cpu->running != cpu->victim) {
		set_state(cpu, VICTIM_ASLEEP);
		tell_deriver(follower, cpu, now_ns);
	}
}

void follower_set_cpu(struct follower *follower, int number, struct thread_results *totals,
		      uint64_t now_ns)
{
	struct followed_cpu **cpu = SLOT(follower->cpus, follower->nr_cpus, number);

	if (*cpu)
		count_time(*cpu, now_ns);
	derive_set_cpu(&follower->deriver, number, totals, now_ns);
	free(*cpu);
	*cpu = totals ? xalloc(1, sizeof(**cpu)) : NULL;
	if (*cpu)
		**cpu = (struct followed_cpu) { number, totals, .counted_ns = now_ns };
}

void follower_init(struct follower *follower, struct sink sink)
{
	follower->deriver = derive_live(sink);
}

static void discard(void *context, const struct event *event)
{
}

void follower_free(struct follower *follower)
{
	follower->deriver.sink.handle = discard;
	derive_finish(&follower->deriver);
	for (size_t i = 0; i < follower->nr_cpus; i++)
		free(follower->cpus[i]);
	free(follower->cpus);
}

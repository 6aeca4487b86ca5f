// SPDX-License-Identifier: GPL-2.0
/* Feeding a recorder's events to a follower, and keeping the totals of what comes out. */
#include <string.h>
#include <unistd.h>

#include "machine/process.h"
#include "sampler/seed.h"
#include "sampler/watcher.h"

/* Poll so that about this many events are waiting each time. */
#define EVENTS_PER_POLL	256
#define MIN_POLL_NS	(2 * NS_PER_MS)
#define MAX_POLL_NS	(180 * NS_PER_MS)
/* Under a flood the caller must still get back to its signals. */
#define READ_NS		(50 * NS_PER_MS)
#define LAST_READ_NS	(10 * NS_PER_SEC)
#define CHECK_NS	NS_PER_SEC
/* The witness may show a loss in full only once the flood is over. */
#define AFTER_LOSS_NS	(120 * NS_PER_SEC)

struct watcher_cpu {
	struct cpu_tally tally;
	uint64_t runtime_ns;	/* before @since_ns */
	uint64_t since_ns;	/* 0 if it is not watched now */
	bool had_victim;	/* since the witness was last settled */

	/* The page faults that its recent victims had at the last look; a free slot has PID 0. */
	struct fault_count {
		pid_t pid;
		uint64_t count;
	} faults[MAX_HOLDERS];
};

static struct watcher_cpu *cpu_of(const struct watcher *watcher, int number)
{
	return (size_t)number < watcher->nr_cpus ? watcher->cpus[number] : NULL;
}

static void begin_counting_faults(struct watcher_cpu *cpu, pid_t pid)
{
	struct fault_count *slot = NULL;
	struct process thread;

	for (size_t i = 0; i < MAX_HOLDERS; i++) {
		if (cpu->faults[i].pid == pid)
			return;
		slot = cpu->faults[i].pid ? slot : &cpu->faults[i];
	}
	if (slot && thread_read(pid, pid, &thread))
		*slot = (struct fault_count) { pid, thread.page_faults };
}

static void count_faults(struct watcher_cpu *cpu, int number)
{
	for (struct fault_count *known = cpu->faults; known < cpu->faults + MAX_HOLDERS; known++) {
		struct process thread;

		if (!known->pid || !thread_read(known->pid, known->pid, &thread) ||
		    thread.cpu != number) {
			known->pid = 0;
			continue;
		}
		cpu->tally.thread.page_faults += excess_u64(thread.page_faults, known->count);
		known->count = thread.page_faults;
		/* No event tells of an exec(), or of a thread that names itself. */
		if (known->pid == cpu->tally.thread.pid)
			copy_printable(cpu->tally.thread.comm, COMM_SIZE, trim(thread.name),
				       COMM_SIZE);
	}
}

/* A thread that still has the CPU may have called exec() since its last event. */
static void describe_thread(struct watcher *watcher, struct event *event)
{
	struct process thread;

	if (event->duration_ns > MAX_POLL_NS && process_read(event->task.pid, &thread)) {
		copy_printable(event->task.comm, COMM_SIZE, trim(thread.name), COMM_SIZE);
		memcpy(event->context.name, event->task.comm, COMM_SIZE);
	}
	event->task.identity = identities_find(&watcher->identities, &event->task);
}

/* What the follower emits. */
static void handle_derived(void *context, const struct event *original)
{
	struct watcher *watcher = context;
	const struct watcher_request *request = &watcher->request;
	struct watcher_cpu *cpu = original->kind == EVENT_LOST ? NULL :
				  cpu_of(watcher, original->task.cpu);
	struct event event = *original;

	if (watcher->halted)
		return;
	if (event.kind == EVENT_GAP &&
	    event.gap.before_ns + event.duration_ns < request->settings->threshold_ns)
		event.duration_ns = 0;
	if (event.kind == EVENT_THREAD && !event.context.harmless && !event.task.identity)
		describe_thread(watcher, &event);
	if (cpu && event.kind == EVENT_WORKLOAD && event.workload.pid) {
		cpu->had_victim = true;
		begin_counting_faults(cpu, event.workload.pid);
	}
	if (cpu && cpu->since_ns) {
		witness_count(&watcher->witness, &event);
		cpu_tally_add(&cpu->tally, &event, request->settings, watcher->from_ns);
	}
	request->sink.handle(request->sink.context, &event);
}

/* What the recorder emits. */
static void handle_recorded(void *context, const struct event *event)
{
	struct watcher *watcher = context;

	watcher->events++;
	if (watcher->halted || !watcher->until_ns)
		return;
	if (event->kind == EVENT_LOST) {
		watcher->loss_ns = monotonic_ns();
		watcher->checked_ns = 0;
	} else if (event->time_ns < watcher->from_ns || event->time_ns > watcher->until_ns) {
		return;
	}
	watcher->time_ns = max_u64(watcher->time_ns, event->time_ns);
	follower_handle(&watcher->follower, event);
}

static bool is_candidate(void *context, struct task *task)
{
	struct watcher *watcher = context;

	return work_has_task(watcher->request.work, &watcher->identities, task);
}

static void begin_cpus(struct watcher *watcher, const struct cpuset *cpus)
{
	cpuset_for_each(number, cpus) {
		struct watcher_cpu **slot = SLOT(watcher->cpus, watcher->nr_cpus, number);

		if (!*slot) {
			*slot = xalloc(1, sizeof(**slot));
			cpu_tally_clear(&(*slot)->tally, watcher->request.settings);
		}
		follower_set_cpu(&watcher->follower, number, &(*slot)->tally.thread,
				 watcher->time_ns);
		(*slot)->since_ns = watcher->time_ns;
		witness_restart_cpu(&watcher->witness, number);
	}
	witness_read(&watcher->witness);
	if (cpuset_count(cpus))
		seed_follower(&watcher->follower, cpus, watcher->time_ns);
}

static void end_cpu(struct watcher *watcher, int number)
{
	struct watcher_cpu *cpu = cpu_of(watcher, number);

	if (!cpu || !cpu->since_ns)
		return;
	follower_set_cpu(&watcher->follower, number, NULL, watcher->time_ns);
	count_faults(cpu, number);
	memset(cpu->faults, 0, sizeof(cpu->faults));
	cpu->runtime_ns += excess_u64(watcher->time_ns, cpu->since_ns);
	cpu->since_ns = 0;
}

static void count_losses(struct watcher *watcher)
{
	struct recorder *recorder = watcher->recorder;
	struct results results = { 0 };

	if (recorder->kind->count_missed)
		recorder->kind->count_missed(recorder, &results);
	watcher->lost.missed = results.missed_records;
	watcher->lost.stacks = results.lost_stacks;

	/* ftrace must read a file for each CPU, but tells of every loss in its events. */
	if (recorder->kind->count_missed || !watcher->checked_ns)
		watcher->lost.records = recorder->kind->lost(recorder);
}

/* The victim's last switch may be among the lost events. */
static void correct_victim(struct watcher *watcher, int cpu)
{
	const struct task *victim = follower_victim(&watcher->follower, cpu);
	struct process thread;
	bool gone = victim &&
		    (!thread_read(victim->pid, victim->pid, &thread) || thread.cpu != cpu ||
			       thread.state == 'Z');

	if (victim && (gone || thread.state != 'R'))
		follower_correct(&watcher->follower, cpu, gone, watcher->time_ns);
}

static void check(struct watcher *watcher)
{
	count_losses(watcher);
	cpuset_for_each(number, &watcher->watched) {
		if (!watcher->checked_ns)
			correct_victim(watcher, number);
		count_faults(watcher->cpus[number], number);
	}
	watcher->checked_ns = monotonic_ns();
}

/* A surplus cannot be placed in time, so it counts if the CPU had a victim at all. */
static void settle(struct watcher *watcher)
{
	bool explained = watcher->loss_ns && watcher->time_ns < watcher->loss_ns + AFTER_LOSS_NS;

	cpuset_for_each(number, &watcher->watched) {
		struct surplus surplus = witness_settle(&watcher->witness, number);
		struct watcher_cpu *cpu = watcher->cpus[number];
		struct cpu_results *sums = &cpu->tally.sums;
		bool had_victim = cpu->had_victim;

		cpu->had_victim = follower_victim(&watcher->follower, number);
		if (!had_victim)
			continue;
		sums->count[COUNT_IPI] += surplus.ipis;
		sums->count[COUNT_IRQ] += surplus.irqs;
		sums->count[COUNT_NMI] += explained ? surplus.nmis : 0;
		sums->uncounted.ipis += explained ? 0 : surplus.ipis;
		sums->uncounted.irqs += explained ? 0 : surplus.irqs - surplus.ipis;
	}
	watcher->witness.closes_ns = 0;
	watcher->settled_ns = watcher->witness.read_ns;
}

/* Returns false if events were still coming at @limit_ns. */
static bool read_events(struct watcher *watcher, uint64_t limit_ns)
{
	while (watcher->recorder->kind->read(watcher->recorder) > 0) {
		if (monotonic_ns() > limit_ns)
			return false;
	}
	return true;
}

uint64_t watcher_poll(struct watcher *watcher)
{
	uint64_t now_ns = monotonic_ns(), waited_ns = excess_u64(now_ns, watcher->polled_ns);
	uint64_t before = watcher->events;
	bool drained = read_events(watcher, now_ns + READ_NS);

	watcher->polled_ns = now_ns;
	if (watcher->halted || !watcher->until_ns)
		return MAX_POLL_NS;
	if (drained)
		watcher->time_ns = max_u64(watcher->time_ns, now_ns);
	follower_advance(&watcher->follower, watcher->time_ns);

	if (watcher->witness.closes_ns && watcher->time_ns > watcher->witness.closes_ns)
		settle(watcher);
	if (!watcher->checked_ns && !watcher->witness.closes_ns)
		watcher->witness.due_ns = 0;
	if (now_ns >= watcher->checked_ns + CHECK_NS)
		check(watcher);
	if (!watcher->witness.closes_ns && now_ns >= watcher->witness.due_ns)
		witness_read(&watcher->witness);

	/* A burst may pause, so slow down only by degrees. */
	waited_ns = min_u64(waited_ns, MAX_POLL_NS);
	waited_ns = waited_ns * EVENTS_PER_POLL / max_u64(watcher->events - before,
							  EVENTS_PER_POLL / 2);
	return drained ? min_u64(max_u64(waited_ns, MIN_POLL_NS), MAX_POLL_NS) : 1;
}

void watcher_start(struct watcher *watcher)
{
	watcher->until_ns = 0;
	read_events(watcher, monotonic_ns() + READ_NS);
	watcher->checked_ns = 0;
	count_losses(watcher);

	watcher->from_ns = monotonic_ns();
	watcher->time_ns = watcher->from_ns;
	watcher->checked_ns = watcher->from_ns;
	watcher->until_ns = UINT64_MAX;
	watcher->loss_ns = 0;
	watcher->halted = false;
	watcher_clear(watcher);
	begin_cpus(watcher, &watcher->watched);
}

void watcher_halt(struct watcher *watcher, uint64_t time_ns)
{
	watcher->halted = true;
	watcher->time_ns = time_ns;
}

void watcher_finish(struct watcher *watcher)
{
	bool drained;

	if (watcher->until_ns != UINT64_MAX)
		return;
	witness_read(&watcher->witness);
	watcher->until_ns = monotonic_ns();
	/*
	 * Later events are only skipped. But if another tool has enabled more, reading may make
	 * them.
	 */
	drained = read_events(watcher, watcher->until_ns + LAST_READ_NS);
	if (!drained)
		handle_recorded(watcher, &(struct event) { EVENT_LOST, .lost = { LOST_UNKNOWN } });
	watcher->recorder->kind->flush(watcher->recorder);
	count_losses(watcher);
	watcher->lost.records += !drained;
	if (!watcher->halted) {
		watcher->time_ns = watcher->until_ns;
		follower_advance(&watcher->follower, watcher->time_ns);
	}
	if (!watcher->halted)
		settle(watcher);
	cpuset_for_each(number, &watcher->watched)
		end_cpu(watcher, number);
	watcher->halted = true;
}

int watcher_set_cpus(struct watcher *watcher, const struct cpuset *cpus)
{
	struct cpuset added = { 0 };
	int err;

	cpuset_for_each(number, cpus)
		cpuset_put(&added, number, !cpuset_has(&watcher->watched, number));
	cpuset_for_each(number, &watcher->watched) {
		if (!cpuset_has(cpus, number))
			end_cpu(watcher, number);
		cpuset_put(&watcher->watched, number, cpuset_has(cpus, number));
	}
	cpuset_for_each(number, &added)
		cpuset_add(&watcher->watched, number);
	err = watcher->recorder->kind->update_cpus(watcher->recorder);
	begin_cpus(watcher, &added);
	cpuset_free(&added);
	return err;
}

const struct cpu_tally *watcher_tally(const struct watcher *watcher, int number)
{
	const struct watcher_cpu *cpu = cpu_of(watcher, number);

	return cpu && (cpu->since_ns || cpu->runtime_ns) ? &cpu->tally : NULL;
}

bool watcher_has_measured(const struct watcher *watcher, int number)
{
	const struct watcher_cpu *cpu = cpu_of(watcher, number);

	return cpu && (cpu->runtime_ns || (cpu->since_ns && cpu->since_ns < watcher->time_ns));
}

void watcher_read(const struct watcher *watcher, struct results *results)
{
	for (size_t i = 0; i < results->nr_cpus; i++) {
		const struct watcher_cpu *cpu = cpu_of(watcher, results->cpus[i].cpu);

		if (cpu)
			cpu_tally_export(&cpu->tally, watcher->request.settings,
					 cpu->runtime_ns +
					 (cpu->since_ns ?
					  excess_u64(watcher->time_ns, cpu->since_ns) : 0),
					 &results->cpus[i]);
	}
	results->follows_threads = true;
	results->unknown = NOT_IN_ENTRY | BIT(COUNT_HW);
#ifndef __x86_64__
	results->unknown |= BIT(COUNT_NMI);
#endif
	results->read_records = watcher->events - watcher->events_before;
	results->lost_records = watcher->lost.records - watcher->lost_before.records;
	results->missed_records = watcher->lost.missed - watcher->lost_before.missed;
	results->lost_stacks = watcher->lost.stacks - watcher->lost_before.stacks;
	evidence_checked(&results->evidence[PROOF_LOSS]);
}

void watcher_clear(struct watcher *watcher)
{
	for (size_t i = 0; i < watcher->nr_cpus; i++) {
		struct watcher_cpu *cpu = watcher->cpus[i];

		if (!cpu)
			continue;
		if (!follower_victim(&watcher->follower, (int)i))
			cpu->tally.thread = (struct thread_results) { 0 };
		cpu_tally_clear(&cpu->tally, watcher->request.settings);
		cpu->runtime_ns = 0;
		cpu->since_ns = cpu->since_ns ? watcher->time_ns : 0;
	}
	watcher->lost_before = watcher->lost;
	watcher->events_before = watcher->events;
}

int watcher_open(struct watcher *watcher, const struct watcher_request *request,
		 const struct cpuset *cpus)
{
	*watcher = (struct watcher) {
		*request, .identities.store = request->store,
		.follower = { work_is_named(request->work), is_candidate, watcher },
	};
	follower_init(&watcher->follower, (struct sink) { handle_derived, watcher });
	witness_open(&watcher->witness);
	cpuset_for_each(cpu, cpus)
		cpuset_add(&watcher->watched, cpu);

	watcher->recorder = edge_recorder_open(request->choice, (struct recorder_request) {
		request->needs, { handle_recorded, watcher }, .cpus = &watcher->watched,
		.workload = request->workload, .buffer_kb = request->buffer_kb,
		.store = request->store,
	}, &watcher->instance);
	return watcher->recorder ? 0 : -1;
}

int watcher_close(struct watcher *watcher)
{
	if (watcher->recorder)
		watcher->recorder->kind->close(watcher->recorder);
	follower_free(&watcher->follower);
	for (size_t i = 0; i < watcher->nr_cpus; i++) {
		if (watcher->cpus[i])
			cpu_tally_free(&watcher->cpus[i]->tally);
		free(watcher->cpus[i]);
	}
	free(watcher->cpus);
	witness_close(&watcher->witness);
	identities_free(&watcher->identities);
	cpuset_free(&watcher->watched);
	return instance_destroy(&watcher->instance);
}

// SPDX-License-Identifier: GPL-2.0
/* From the probes' records to events, which are those that the tracer and ftrace would give. */
#include <string.h>

#include "bpf/watched.h"
#include "recorder/bpf_events.h"
#include "recorder/events.h"
#include "recorder/tokens.h"

#define RECENT_TASKS	1021
/* A gap that has lingered for this long is over. */
#define SETTLED_NS	(10 * NS_PER_MS)

struct recent_task {
	pid_t pid;
	const struct identity *identity;
	bool is_main_thread;
	uint64_t generation;	/* of the store, which keeps the one before it too */
};

struct bpf_cpu_events {
	struct event nmi;	/* it waits for its last handler, if its kind is EVENT_NMI */
	uint64_t gap_start_ns;	/* of the latest gap that was passed on */
	uint64_t gap_ns;
	uint64_t held_from_ns;	/* of a thread that was passed on while it still ran */
	struct recent_task identified[PROBE_RINGS];	/* by the last record of each ring */
};

static void emit(const struct bpf_events *events, const struct event *event)
{
	events->request->sink.handle(events->request->sink.context, event);
}

static struct task task_of(const struct probe_task *from, int cpu)
{
	struct task task = { .pid = from->pid, .cpu = cpu, .tgid = from->tgid };

	comm_copy(task.comm, from->comm, PROBE_COMM_SIZE);
	return task;
}

static void emit_with_task(const struct bpf_events *events, struct event *event)
{
	event->task.sibling = may_be_sibling(events->request, event) &&
			      event->task.tgid == events->request->workload;
	emit(events, event);
}

static void end_nmi(struct bpf_events *events, int cpu)
{
	struct event *nmi = &events->cpus[cpu].nmi;

	if (nmi->kind == EVENT_NMI)
		emit(events, nmi);
	nmi->kind = EVENT_KINDS;
}

/*
 * Returns true if @record shows that @nmi is over. A send does not, nor the identity that may go
 * before it, as a handler may send a self-IPI. Nor does an older record, which is read late if its
 * writer was interrupted.
 */
static bool follows_nmi(const struct probe_record *record, uint64_t time_ns,
			const struct event *nmi)
{
	if (record->kind == RECORD_NMI_HANDLER)
		return record->flags & RECORD_NEW_NMI;
	return record->kind != RECORD_IPI_SENT && record->kind != RECORD_IDENTITY &&
	       time_ns >= nmi->time_ns;
}

/* These have had their numbers since Linux 4.15. Any other vector here was spurious. */
static const char *vector_name(int vector)
{
	static const char * const names[256] = {
		[0xec] = "local_timer", [0xf4] = "deferred_error", [0xf6] = "irq_work",
		[0xf7] = "x86_platform_ipi", [0xf9] = "threshold_apic", [0xfa] = "thermal_apic",
		[0xfb] = "call_function_single", [0xfc] = "call_function", [0xfd] = "reschedule",
		[0xfe] = "error_apic",
	};

	return names[vector & 0xff] ?: "spurious_apic";
}

static void name_context(const struct probe_record *record, struct event *event)
{
	const char *name = record->flags & RECORD_VECTOR ? vector_name(record->context.id) :
			   record->level == PROBE_THREAD ? event->task.comm : record->context.name;

	event->context.kind = (enum event_kind)(EVENT_THREAD + record->level);
	event->context.id = record->context.id;
	copy_printable(event->context.name, NAME_SIZE, name, PROBE_NAME_SIZE);
	event_name_context(event, record->flags & RECORD_IPI_REASON);
}

static void on_context(struct bpf_events *events, const struct probe_record *record,
		       struct event *event)
{
	if (record->level == PROBE_THREAD &&
	    record->context.start_ns == events->cpus[event->task.cpu].held_from_ns)
		return;
	event->kind = (enum event_kind)(EVENT_THREAD + record->level);
	event->start_ns = record->context.start_ns;
	event->duration_ns = record->context.duration_ns;
	name_context(record, event);
	emit_with_task(events, event);
}

static void copy_function(struct bpf_events *events, char name[NAME_SIZE], uint64_t address)
{
	const char *known = bpf_names_function(&events->names, address);

	memcpy(name, known, strlen(known) + 1);
}

static void on_nmi_handler(struct bpf_events *events, const struct probe_record *record,
			   struct event *event)
{
	struct event *nmi = &events->cpus[event->task.cpu].nmi;

	/*
	 * read_gap() may have passed the NMI on before a slow handler ended, which then resumes it.
	 * From edges, it is the deriver that builds NMIs.
	 */
	if (nmi->kind != EVENT_NMI && !events->probes->config.edges) {
		*nmi = *event;
		nmi->kind = EVENT_NMI;
		nmi->start_ns = event->time_ns - record->call.work;
		nmi->context.resumed = !(record->flags & RECORD_NEW_NMI);
	}
	nmi->time_ns = event->time_ns;
	nmi->duration_ns += record->call.work;

	event->kind = EVENT_NMI_HANDLER;
	event->call.handled = record->flags & RECORD_HANDLED;
	event->call.handler_ns = (int64_t)record->call.work;
	copy_function(events, event->call.function, record->call.function);
	emit(events, event);
}

/* A watched thread's gap may have been passed on already, whole or in part. */
static void emit_gap(struct bpf_events *events, int number, const struct probe_record *record)
{
	struct bpf_cpu_events *cpu = &events->cpus[number];
	uint64_t done_ns = record->gap.start_ns == cpu->gap_start_ns ? cpu->gap_ns : 0;
	struct event event = {
		EVENT_GAP, { .pid = -1, .cpu = number }, number, .time_ns = record->gap.end_ns,
		.start_ns = record->gap.start_ns + done_ns,
		.duration_ns = excess_u64(record->gap.duration_ns, done_ns),
		.gap = { record->gap.contexts, .derived = true, .exact = true },
	};

	if (record->gap.start_ns == cpu->gap_start_ns && !event.duration_ns)
		return;
	cpu->gap_start_ns = record->gap.start_ns;
	cpu->gap_ns = record->gap.duration_ns;
	emit(events, &event);
}

static void describe_call(struct bpf_events *events, const struct probe_record *record,
			  struct event *event)
{
	static const enum event_kind kinds[] = {
		[RECORD_CALL_QUEUED] = EVENT_CALL_QUEUED, [RECORD_IPI_SENT] = EVENT_IPI_SENT,
		[RECORD_WORK_QUEUED] = EVENT_WORK_QUEUED, [RECORD_WAKING] = EVENT_WAKING,
		[RECORD_CALL] = EVENT_CALL, [RECORD_WORK] = EVENT_WORK,
		[RECORD_TIMER] = EVENT_TIMER,
		[RECORD_WOKEN] = EVENT_WOKEN, [RECORD_MIGRATED] = EVENT_MIGRATED,
	};

	event->kind = kinds[record->kind];
	event->target = record->target;
	if (record->kind == RECORD_MIGRATED) {
		event->migration.pid = record->call.woken.pid;
		event->migration.to = (int)record->call.work;
		return;
	}
	if (record->kind == RECORD_WAKING || record->kind == RECORD_WOKEN) {
		comm_copy(event->waking.comm, record->call.woken.comm, PROBE_COMM_SIZE);
		event->waking.pid = record->call.woken.pid;
		return;
	}

	copy_function(events, event->call.function, record->call.function);
	copy_function(events, event->call.site, record->call.site);
	event->call.work = record->call.work;
	event->call.uncounted = record->flags & RECORD_UNCOUNTED;
	if (record->flags & RECORD_IRQ_WORK)
		snprintf(event->call.site, NAME_SIZE, "irq_work_queue_on");
}

static void on_call(struct bpf_events *events, const struct bpf_cursor *cursor, struct event *event)
{
	const struct probe_record *record = &cursor->record;
	bool has_stack = record->flags & RECORD_HAS_STACK;
	struct event stack;

	if (has_stack) {
		stack = *event;
		stack.kind = EVENT_STACK;
	}
	if (has_stack && !bpf_stacks_find(events->stacks, cursor, &stack)) {
		events->lost_stacks++;
		has_stack = false;
	}
	describe_call(events, record, event);
	/* With no name, irq_work would be taken for a reschedule. */
	if (event->kind == EVENT_IPI_SENT && record->call.function && !*event->call.function)
		return;

	for (uint64_t targets = record->call.targets ?: 1; targets; targets &= targets - 1) {
		event->target = record->target + __builtin_ctzll(targets);
		emit_with_task(events, event);
		if (has_stack)
			emit(events, &stack);
	}
}

/* The kernel gives the first dependency that it finds, as one bit. */
static void on_tick_stop(const struct bpf_events *events, const struct probe_record *record,
			 struct event *event)
{
	static const char * const reasons[] = {
		"NONE", "POSIX_TIMER", "PERF_EVENTS", "SCHED", "CLOCK_UNSTABLE", "RCU", "RCU_EXP",
	};
	size_t reason = (size_t)__builtin_ffs((int)record->tick_stop.dependency);

	event->kind = EVENT_TICK_STOP;
	event->tick_stop.stopped = (int)record->tick_stop.stopped;
	snprintf(event->tick_stop.reason, NAME_SIZE, "%s",
		 reason < ARRAY_SIZE(reasons) ? reasons[reason] : "OTHER");
	emit(events, event);
}

static void on_stop(const struct bpf_events *events, const struct probe_record *record,
		    struct event *event)
{
	event->kind = EVENT_STOP;
	event->stop.value = record->stop.value;
	snprintf(event->stop.reason, sizeof(event->stop.reason), "%s",
		 stop_reason_name((enum stop_reason)record->stop.reason));
	emit(events, event);
}

static void on_edge(const struct bpf_events *events, const struct probe_record *record,
		    struct event *event)
{
	event->kind = record->kind == RECORD_ENTRY ? EVENT_ENTRY : EVENT_EXIT;
	name_context(record, event);
	emit(events, event);
}

static void on_switch(const struct bpf_events *events, const struct probe_record *record,
		      struct event *event)
{
	event->kind = EVENT_SWITCH;
	event->sched.prev = event->task;
	event->sched.next = task_of(&record->sched.next, event->task.cpu);
	event->sched.prev_prio = record->sched.prio;
	event->sched.prev_state = record->sched.state & PROBE_TASK_DEAD ? STATE_DEAD :
									  !!record->sched.state;
	emit(events, event);
}

static void on_record(struct bpf_events *events, const struct bpf_cursor *cursor)
{
	const struct probe_record *record = &cursor->record;
	struct recent_task *identified =
		&events->cpus[cursor->cpu].identified[cursor->ring->id % PROBE_RINGS];
	struct event event;

	event_clear(&event);
	event.task = task_of(&record->task, cursor->cpu);
	event.target = cursor->cpu;
	event.time_ns = record->time_ns - (uint64_t)events->clock_offset_ns;
	event.task.in_irq = record->flags & RECORD_IN_IRQ;
	event.task.in_softirq = record->flags & RECORD_IN_SOFTIRQ;
	event.task.identity = identified->pid == event.task.pid ? identified->identity : NULL;
	*identified = (struct recent_task) { 0 };
	if (follows_nmi(record, event.time_ns, &events->cpus[cursor->cpu].nmi))
		end_nmi(events, cursor->cpu);

	switch (record->kind) {
	case RECORD_CONTEXT:
		on_context(events, record, &event);
		break;
	case RECORD_NMI_HANDLER:
		on_nmi_handler(events, record, &event);
		break;
	case RECORD_GAP:
		emit_gap(events, cursor->cpu, record);
		break;
	case RECORD_STOP:
		on_stop(events, record, &event);
		break;
	case RECORD_IDENTITY:
		*identified = (struct recent_task) {
			record->task.pid, bpf_names_identity(&events->names, record),
			record->task.pid == record->task.tgid, events->request->store->generation,
		};
		events->tasks[(uint32_t)identified->pid % RECENT_TASKS] = *identified;
		break;
	case RECORD_TICK_STOP:
		on_tick_stop(events, record, &event);
		break;
	case RECORD_ENTRY:
	case RECORD_EXIT:
		on_edge(events, record, &event);
		break;
	case RECORD_SWITCH:
		on_switch(events, record, &event);
		break;
	default:
		on_call(events, cursor, &event);
		break;
	}
}

bool bpf_events_read(struct bpf_events *events, uint64_t time_ns)
{
	const struct bpf_cursor *cursor;
	bool any = false;

	if (time_ns > events->rings.polled_ns) {
		bpf_rings_poll(&events->rings);
		bpf_names_refresh(&events->names);
	}
	for (; (cursor = bpf_rings_next(&events->rings, time_ns)); any = true) {
		if (cursor->follows_loss)
			emit(events, &(struct event) { EVENT_LOST, .lost = { LOST_UNKNOWN } });
		on_record(events, cursor);
	}
	return any;
}

static void emit_holder(struct bpf_events *events, int cpu, const struct watched *watched)
{
	struct event event = {
		EVENT_THREAD, task_of(&watched->watch.holder, cpu), cpu,
		.time_ns = watched->time_ns,
		.start_ns = watched->held_from_ns, .duration_ns = watched->held_ns,
		.context.id = watched->watch.holder.pid,
	};

	if (!watched->held || events->cpus[cpu].held_from_ns == watched->held_from_ns)
		return;
	events->cpus[cpu].held_from_ns = watched->held_from_ns;
	memcpy(event.context.name, event.task.comm, COMM_SIZE);
	emit_with_task(events, &event);
}

/* The state is read before the rings, so that a gap's contexts come before it. */
static void read_gap(struct bpf_events *events, int cpu, bool all)
{
	struct watched watched = watched_read(events->probes, cpu);
	const struct probe_watch *watch = &watched.watch;

	if (!watch->gap || watch->gap_start_ns < events->cpus[cpu].gap_start_ns ||
	    (!all &&
	     (watch->gap == WATCH_IN_GAP || watched.time_ns < watch->gap_end_ns + SETTLED_NS)))
		return;
	if (watch->gap_start_ns == events->cpus[cpu].gap_start_ns &&
	    watch->gap_charged_ns == events->cpus[cpu].gap_ns)
		return;

	bpf_events_read(events, UINT64_MAX);
	if (watch->gap_start_ns < events->cpus[cpu].gap_start_ns)
		return;
	end_nmi(events, cpu);
	emit_holder(events, cpu, &watched);
	emit_gap(events, cpu, &(struct probe_record) {
		.gap = { watch->gap_start_ns, watch->gap_end_ns, watch->gap_charged_ns, 1 },
	});
}

void bpf_events_read_gaps(struct bpf_events *events, bool all)
{
	cpuset_for_each(cpu, events->request->cpus) {
		if (events->probes->config.watches)
			read_gap(events, cpu, all);
		if (all)
			end_nmi(events, cpu);
	}
}

const struct identity *bpf_events_identity(const struct bpf_events *events, pid_t pid,
					   const char *comm)
{
	const struct recent_task *task = &events->tasks[(uint32_t)pid % RECENT_TASKS];
	struct stacks *store = events->request->store;
	struct lineage lineage;

	if (task->pid != pid || !task->identity || task->generation + 1 < store->generation)
		return NULL;
	lineage = task->identity->lineage;
	if (!task->is_main_thread || !strcmp(lineage.program, comm))
		return task->identity;

	memset(lineage.program, 0, COMM_SIZE);
	copy_printable(lineage.program, COMM_SIZE, comm, COMM_SIZE);
	return identity_intern(store, &lineage, task->identity->cgroup);
}

static const char *note_on_senders(const struct probes *probes)
{
	if (probes->support.call_events)
		return NULL;
	if (!probes->hooks_old_sends)
		return "this kernel has no events for sends, and refuses our kprobes, so IPIs have no senders; Linux 6.5 has them";
	if (!probes->support.call_queue_offset)
		return "this kernel has no events for sends, and hides its queue of calls, so calls have no functions and self-IPIs no senders; Linux 6.5 has those events";
	return "this kernel has no events for sends, so self-IPIs and calls that shared an IPI have no senders; Linux 6.5 has those events";
}

int bpf_events_open(struct bpf_events *events, struct recorder *recorder,
		    const struct probes *probes)
{
	const struct recorder_request *request = &recorder->request;

	*events = (struct bpf_events) {
		request, probes, .names = { probes, request->store },
		.cpus = xalloc(probes->nr_cpus, sizeof(*events->cpus)),
		.tasks = xalloc(RECENT_TASKS, sizeof(*events->tasks)),
	};
	bpf_rings_open(&events->rings, probes);
	recorder->notes[0] = note_on_senders(probes);
	if (!bpf_names_open(&events->names))
		recorder->notes[1] =
			"the kernel's functions have no names: before Linux 5.13 that needs root, or CAP_SYSLOG";
	if (!probes->config.stacks)
		return 0;

	events->stacks = bpf_stacks_open(&events->names, request->cpus);
	if (!events->stacks)
		return -1;
	recorder->notes[2] = bpf_stacks_note(events->stacks);
	recorder->needs_tending = true;
	return 0;
}

void bpf_events_close(struct bpf_events *events)
{
	bpf_stacks_close(events->stacks);
	bpf_names_close(&events->names);
	bpf_rings_close(&events->rings);
	free(events->cpus);
	free(events->tasks);
}

void bpf_events_freeze(struct bpf_events *events, bool frozen)
{
	for (size_t cpu = 0; cpu < events->probes->nr_cpus; cpu++)
		events->probes->cpus[cpu].frozen = frozen;
}

void bpf_events_restart(struct bpf_events *events)
{
	if (events->stacks)
		bpf_stacks_read(events->stacks);
	bpf_rings_skip(&events->rings);
	bpf_events_freeze(events, false);
	events->missed_before = probes_missed(events->probes, false);
	events->probes->control->lost_stacks = 0;
}

uint64_t bpf_events_lost(const struct bpf_events *events)
{
	uint64_t count = events->rings.lost;

	for (size_t cpu = 0; cpu < events->probes->nr_cpus; cpu++)
		count += events->probes->cpus[cpu].lost;
	return count;
}

void bpf_events_count_missed(const struct bpf_events *events, struct results *results)
{
	results->missed_records = probes_missed(events->probes, false) - events->missed_before;
	results->lost_stacks = events->lost_stacks + events->probes->control->lost_stacks;
}

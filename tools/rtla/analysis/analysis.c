// SPDX-License-Identifier: GPL-2.0
/*
 * From events to incidents. An event that asks something of a CPU becomes a pending event there,
 * contexts.c matches those with what then ran, and gap.c makes an incident of the result.
 *
 * A wake-up has consequences: a kick that restarts the tick, a reschedule IPI, and
 * the ticks themselves. They come from the waker right after the wake-up, so they
 * get it as their root, or the work item if a kworker was woken for one.
 */
#include <string.h>

#include "analysis/activity.h"
#include "analysis/analysis.h"
#include "analysis/contexts.h"
#include "analysis/cycle.h"

/* Generous, since a virtual CPU may be held up between any two events. */
#define WAKE_TO_IPI_NS	(200 * NS_PER_MS)
#define MAX_SENDER_FRAMES	16

static const struct cause_id no_root;

struct cpu_analysis {
	struct attribution attribution;
	struct cycles *cycles;		/* NULL until timerlat has a sample here */

	bool described;
	bool nohz_full;			/* the machine says so, or the tick tried to stop */
	char tick_reason[NAME_SIZE];
	struct cause_id last_root;	/* what last asked for this CPU */

	/* The latest wake-up or work item for this CPU */
	struct {
		struct cause_id root;
		struct task waker;
		uint64_t time_ns;
		unsigned int used;	/* BIT(PENDING_*) of what it has explained */
	} wake;

	/* The latest request of each level of this CPU, to which a stack of that level belongs */
	struct last_request {
		int target;
		uint64_t id;
	} last[LEVELS];
};

static enum level level_of(const struct event *event)
{
	if (event->task.in_irq)
		return LEVEL_IRQ;
	return event->task.in_softirq ? LEVEL_SOFTIRQ : LEVEL_THREAD;
}

void analysis_init(struct analysis *analysis, struct incident_sink sink)
{
	*analysis = (struct analysis) { sink, .end_ns = UINT64_MAX };
}

void analysis_free(struct analysis *analysis)
{
	for (size_t i = 0; i < analysis->nr_cpus; i++) {
		struct cpu_analysis *cpu = analysis->cpus[i];

		if (!cpu)
			continue;
		free(cpu->attribution.gap.parts);
		free(cpu->attribution.pending.storage);
		free(cpu->cycles);
		free(cpu);
	}
	free(analysis->cpus);
	workers_forget(&analysis->workers);
	stacks_free(&analysis->stacks);
}

static struct cpu_analysis *cpu_of(struct analysis *analysis, int number)
{
	struct cpu_analysis **cpu = SLOT(analysis->cpus, analysis->nr_cpus, number);

	if (!*cpu) {
		*cpu = xalloc(1, sizeof(**cpu));
		(*cpu)->attribution.gap = (struct open_gap) { analysis->sink, number };
	}
	return *cpu;
}

static bool is_kick(const char *name)
{
	return !strcmp(name, "nohz_full_kick_func");
}

static struct task interrupt_on(int cpu)
{
	return (struct task) { .comm = "<interrupt>", .cpu = cpu };
}

/*
 * The task beneath an interrupt asked for nothing. A softirq may be the task's own, as when it
 * sends to a local socket. But it is mostly a timer that queues work from there, or that restarts
 * a CPU's tick with no other cause. Waking a sampler or a watched thread looks the same.
 */
static struct task asker_of(const struct event *event, const char *name,
			    const struct cause_id *root)
{
	bool like_a_timer = event->kind == EVENT_WORK_QUEUED || root->kind == CAUSE_WORK ||
			    (is_kick(name) && !root->kind);

	if (event->task.in_irq || (event->task.in_softirq && like_a_timer))
		return interrupt_on(event->task.cpu);
	return event->task;
}

static void add_request(struct analysis *analysis, const struct event *event,
			enum pending_kind kind, const char *name, const struct cause_id *root)
{
	struct cpu_analysis *from = cpu_of(analysis, event->task.cpu);
	struct pending_event request = {
		.kind = kind,
		.pid = kind == PENDING_WOKEN ? event->waking.pid : event->task.pid,
		.id = ++analysis->pending_ids,
		.time_ns = event->time_ns,
		.origin = { asker_of(event, name, root), event->time_ns },
		.root = *root,
	};

	workers_describe(&analysis->workers, &request.origin, &analysis->stacks);
	memcpy(request.name, name, strlen(name));
	pending_add(&cpu_of(analysis, event->target)->attribution.pending, &request);
	from->last[level_of(event)] = (struct last_request) { event->target, request.id };
}

static bool follows_wake(const struct cpu_analysis *target, const struct event *event)
{
	return target->wake.root.kind && target->wake.waker.cpu == event->task.cpu &&
	       target->wake.waker.pid == event->task.pid &&
	       event->time_ns - target->wake.time_ns < WAKE_TO_IPI_NS;
}

/* The root of an IPI of the scheduler's. A wake-up explains one of each kind. */
static const struct cause_id *root_of(struct cpu_analysis *target, const struct event *event,
				      enum pending_kind kind)
{
	if (!follows_wake(target, event) || (target->wake.used & BIT(kind)))
		return &no_root;
	target->wake.used |= BIT(kind);
	return &target->wake.root;
}

static void note_wake(struct cpu_analysis *target, const struct event *event, struct cause_id root,
		      unsigned int used)
{
	target->last_root = root;
	target->wake.root = root;
	target->wake.waker = event->task;
	target->wake.time_ns = event->time_ns;
	target->wake.used = used;
}

static void forget_roots(struct cpu_analysis *cpu)
{
	cpu->wake.root = no_root;
	cpu->last_root = no_root;
	cpu->attribution.tick_root = no_root;
}

/* The wake-up may not show: its event names the CPU that the kworker last ran on. */
static void on_work_queued(struct analysis *analysis, struct cpu_analysis *target,
			   const struct event *event)
{
	note_wake(target, event, cause_id(CAUSE_WORK, event->call.function, 0), 0);
	add_request(analysis, event, PENDING_WORK_QUEUED, event->call.function, &no_root);
}

static void on_waking(struct analysis *analysis, struct cpu_analysis *target,
		      const struct event *event)
{
	pid_t victim = target->attribution.gap.victim;
	const char *comm = event->waking.comm;
	struct cause_id root = target->wake.root;

	/* A sampler wakes between windows, and a watched thread is not its own noise. */
	if (is_sampler(comm) || (victim && event->waking.pid == victim)) {
		target->wake.root = no_root;
		return;
	}
	if (!follows_wake(target, event) || target->wake.used || !starts_with(comm, "kworker/"))
		root = cause_id(CAUSE_THREAD, comm, event->waking.pid);
	note_wake(target, event, root, BIT(PENDING_WOKEN));
	add_request(analysis, event, PENDING_WOKEN, comm, &root);
}

static void on_call_queued(struct analysis *analysis, struct cpu_analysis *target,
			   const struct event *event)
{
	const char *function = event->call.function;
	enum pending_kind kind = strstr(event->call.site, "irq_work_queue") || is_kick(function) ?
				 PENDING_IRQ_WORK_QUEUED : PENDING_CALL_QUEUED;
	bool wakes = is_kick(function) || !strcmp(function, "sched_ttwu_pending");

	analysis->queues_traced = true;
	add_request(analysis, event, kind, function,
		    wakes ? root_of(target, event, kind) : &no_root);
}

/* A call's send adds nothing to its queueing, which names the real function. */
static void on_ipi_sent(struct analysis *analysis, struct cpu_analysis *target,
			const struct event *event)
{
	const char *function = event->call.function;

	if (!*function)
		add_request(analysis, event, PENDING_RESCHEDULE_SENT, event->call.site,
			    root_of(target, event, PENDING_RESCHEDULE_SENT));
	else if (event->target == event->task.cpu)
		add_request(analysis, event, PENDING_SELF_SENT, function,
			    is_kick(function) ? &target->last_root : &no_root);
}

static void on_stack(struct analysis *analysis, struct cpu_analysis *from,
		     const struct event *event)
{
	const struct last_request *last = &from->last[level_of(event)];
	struct pending *pending = &cpu_of(analysis, last->target)->attribution.pending;

	for (size_t i = 0; i < pending->count && !event->stack.of_cycle; i++) {
		struct origin *origin = &pending->list[i].origin;

		if (pending->list[i].id != last->id || origin->activity)
			continue;
		if (event->task.in_softirq && passes_through_interrupt(event->stack.frames))
			*origin = (struct origin) { interrupt_on(event->task.cpu), origin->time_ns };
		origin->activity = activity_of(event->stack.frames, &analysis->stacks);
		if (analysis->no_stacks)
			continue;
		origin->stack = stacks_intern(&analysis->stacks, event->stack.frames,
					      MAX_SENDER_FRAMES);
		origin->user_stack = origin->task.pid ? event->stack.user : NULL;
	}
}

static void on_tick_stop(struct analysis *analysis, struct cpu_analysis *cpu,
			 const struct event *event)
{
	analysis->ticks_traced = true;
	/* Any CPU's tick stops in idle. */
	cpu->nohz_full |= event->task.pid != 0;
	if (!event->tick_stop.stopped)
		memcpy(cpu->tick_reason, event->tick_stop.reason, NAME_SIZE);
	if (event->tick_stop.stopped || strcmp(event->tick_stop.reason, "SCHED") != 0) {
		cpu->attribution.tick_root = no_root;
		cpu->last_root = no_root;
	}
}

static void on_ran(struct analysis *analysis, struct cpu_analysis *cpu, const struct event *event)
{
	static const enum pending_kind kinds[] = {
		[EVENT_CALL] = PENDING_CALL_RAN, [EVENT_WORK] = PENDING_WORK_RAN,
		[EVENT_TIMER] = PENDING_TIMER_RAN, [EVENT_NMI_HANDLER] = PENDING_NMI_HANDLED,
	};
	struct pending *pending = &cpu->attribution.pending;
	struct pending_event ran = { .origin.task.pid = -1 }, *request = NULL;
	const char *function = event->call.function;
	bool call = event->kind == EVENT_CALL;

	/* The barrier only tells the queuer that the work before it is done. */
	if ((event->kind == EVENT_NMI_HANDLER && !event->call.handled) ||
	    !strcmp(function, "wq_barrier_func"))
		return;
	analysis->calls_traced |= call;
	if (call || event->kind == EVENT_WORK)
		request = pending_find(pending, call ? PENDING_CALL_QUEUED : PENDING_WORK_QUEUED,
				       function, ANY_PID, false);
	/* perf script may fail to name a function the first time that it meets it. */
	if (call && !request)
		request = pending_find(pending, PENDING_CALL_QUEUED, "", ANY_PID, false);

	/* Outside an interrupt, a call that nobody queued is the CPU's own, and needs no IPI. */
	if (!pending_claim(pending, request, &ran) && call && analysis->queues_traced &&
	    !event->task.in_irq)
		return;
	if (event->call.uncounted)
		return;
	ran.kind = kinds[event->kind];
	ran.pid = event->task.pid;
	ran.time_ns = event->time_ns;
	memcpy(ran.name, function, NAME_SIZE);
	pending_add(pending, &ran);
}

/* The kernel says why the tick must go on just after each one, so before the gap's event. */
static void emit_gap(struct analysis *analysis, struct cpu_analysis *cpu, struct incident *gap,
		     uint64_t ended_ns)
{
	gap_close(&cpu->attribution.gap, gap,
		  *cpu->tick_reason ? cpu->tick_reason : cpu->nohz_full ? "LAST" :
		  analysis->ticks_traced ? "PERIODIC" : "");

	/* The sampler is running, so every context that these were in has ended. */
	for (enum pending_kind kind = PENDING_CALL_RAN; kind <= PENDING_NMI_HANDLED; kind++)
		pending_drop(&cpu->attribution.pending, kind, ended_ns);
}

static void close_gap(struct analysis *analysis, struct cpu_analysis *cpu, struct incident *gap)
{
	emit_gap(analysis, cpu, gap, UINT64_MAX);
	/* The reason may be that of a tick which was left for the next gap. */
	if (!gap_holds_tick(&cpu->attribution.gap))
		*cpu->tick_reason = '\0';
}

/* A derived gap is known to have ended only once the next context is under way. */
static void on_gap(struct analysis *analysis, struct cpu_analysis *cpu, const struct event *event,
		   bool late)
{
	struct incident gap = {
		.hardware = !event->gap.contexts, .late = late, .start_ns = event->start_ns,
		.duration_ns = event->duration_ns, .before_ns = event->gap.before_ns,
	};

	if (event->gap.derived) {
		cpu->attribution.gap.until_ns = event->gap.exact ? event->time_ns : 0;
		emit_gap(analysis, cpu, gap.duration_ns ? &gap : NULL, event->time_ns);
		*cpu->tick_reason = '\0';
		return;
	}
	/* The start of a watched thread's gap is an estimate, which may be too early. */
	if (!cpu->attribution.gap.victim)
		gap_note_end(&cpu->attribution.gap, event);
	gap_note_clocks(&cpu->attribution.gap, event);
	close_gap(analysis, cpu, &gap);
}

/* A cycle is a gap that began at the timer's expiry. A stop may split it in two. */
static void emit_cycle(struct analysis *analysis, struct cpu_analysis *cpu)
{
	struct cycles *cycles = cpu->cycles;
	uint64_t latency_ns, done_ns;

	if (!cycles || !cycles->begun)
		return;
	latency_ns = cycles->last.latency_ns[cycles->last.reached];
	done_ns = cycles->emitted ? cycles->emitted_ns : 0;
	if (!cycles->emitted || latency_ns > done_ns)
		close_gap(analysis, cpu, &(struct incident) {
			.start_ns = cycles->last.expiry_ns + done_ns,
			.duration_ns = latency_ns - done_ns, .cycle = &cycles->last,
		});
	cycles->emitted = true;
	cycles->emitted_ns = latency_ns;
}

static void follow_cycles(struct analysis *analysis, struct cpu_analysis *cpu,
			  const struct event *event)
{
	if (!cpu->cycles && event->kind == EVENT_LATENCY)
		cpu->cycles = xalloc(1, sizeof(*cpu->cycles));
	if (!cpu->cycles)
		return;
	if (cycles_end_before(cpu->cycles, event, analysis->latencies - 1))
		emit_cycle(analysis, cpu);
	cycles_handle(cpu->cycles, event, analysis->latencies - 1);
}

/* The contexts that the pending events wait for may be lost, and later ones are not theirs. */
static void on_lost(struct analysis *analysis, int64_t count)
{
	analysis->lost += count > 0 ? (uint64_t)count : 0;
	analysis->lost_some |= count < 0;
	workers_forget(&analysis->workers);

	for (size_t i = 0; i < analysis->nr_cpus; i++) {
		if (!analysis->cpus[i])
			continue;
		analysis->cpus[i]->attribution.pending.count = 0;
		analysis->cpus[i]->attribution.work = no_root;
		forget_roots(analysis->cpus[i]);
	}
}

/* A recording names the watched thread only after its first window, in which it may be a root. */
static void on_workload(struct cpu_analysis *cpu, pid_t pid)
{
	if (cpu->attribution.gap.victim != pid && cpu->last_root.number == pid)
		forget_roots(cpu);
	cpu->attribution.gap.victim = pid;
}

/*
 * Each trace instance stamps its own copy of an event, and a virtual CPU may be held up in between.
 * So the timestamp alone could put the event that made the stop after the stop.
 */
static bool begins_after(const struct event *event, const struct stop *stop)
{
	return stop->reason && event_began_ns(event) > stop->time_ns &&
	       event->start_ns >= stop->tracer_ns;
}

/* A kworker on any CPU may be a sender. */
static void follow_workers(struct analysis *analysis, const struct event *event)
{
	if (event->kind == EVENT_WORK_QUEUED) {
		struct task asker = asker_of(event, event->call.function, &no_root);

		workers_note_queued(&analysis->workers, event, &asker);
	} else if (event->kind == EVENT_WORK) {
		workers_note_started(&analysis->workers, event);
	} else if (event->kind == EVENT_RETURN && event->context.kind == EVENT_THREAD) {
		workers_note_ended(&analysis->workers, event);
	}
}

void analysis_handle(void *context, const struct event *event)
{
	struct analysis *analysis = context;
	struct cpu_analysis *cpu = cpu_of(analysis, event->task.cpu), *target;
	bool late = begins_after(event, &analysis->stop);

	if (event->kind == EVENT_LOST) {
		on_lost(analysis, event->lost.count);
		return;
	}
	analysis->events++;
	follow_workers(analysis, event);
	/*
	 * A stack is of the event just before it, though an interrupt's events may come between.
	 * A call's send is as good as its queueing.
	 */
	if (event->kind != EVENT_STACK && event->kind != EVENT_IPI_SENT) {
		for (enum level level = level_of(event); level < LEVELS; level++)
			cpu->last[level].id = 0;
	}
	if (event->time_ns < analysis->from_ns || event->target < 0 ||
	    event_began_ns(event) > analysis->end_ns)
		return;
	target = cpu_of(analysis, event->target);
	if (analysis->only_described && !target->described && event->kind != EVENT_STACK)
		return;
	if (analysis->latencies)
		follow_cycles(analysis, cpu, event);

	switch (event->kind) {
	case EVENT_WINDOW:
		/* A workload's window, which is closed from another CPU, may end within a gap. */
		if (target == cpu)
			close_gap(analysis, cpu, NULL);
		break;
	case EVENT_GAP:
		on_gap(analysis, cpu, event, late);
		break;
	case EVENT_LATENCY:
		gap_note_clocks(&cpu->attribution.gap, event);
		break;
	case EVENT_THREAD ... EVENT_NMI:
		gap_note_clocks(&cpu->attribution.gap, event);
		attribute_context(&cpu->attribution, event, analysis->calls_traced, late);
		break;
	case EVENT_IPI:
		attribute_ipi(&cpu->attribution, event);
		break;
	case EVENT_STEAL:
		cpu->attribution.gap.steal_ns = event->duration_ns;
		break;
	case EVENT_SMI:
		cpu->attribution.gap.smis = event->smi.count;
		break;
	case EVENT_CALL_QUEUED:
		on_call_queued(analysis, target, event);
		break;
	case EVENT_IPI_SENT:
		on_ipi_sent(analysis, target, event);
		break;
	case EVENT_WORK_QUEUED:
		on_work_queued(analysis, target, event);
		break;
	case EVENT_WAKING:
		on_waking(analysis, target, event);
		break;
	case EVENT_STACK:
		on_stack(analysis, cpu, event);
		break;
	case EVENT_CALL ... EVENT_NMI_HANDLER:
		on_ran(analysis, cpu, event);
		break;
	case EVENT_TICK_STOP:
		on_tick_stop(analysis, cpu, event);
		break;
	case EVENT_WORKLOAD:
		on_workload(target, event->workload.pid);
		break;
	default:
		break;
	}
}

void analysis_describe_cpu(struct analysis *analysis, int cpu, bool nohz_full, pid_t victim)
{
	cpu_of(analysis, cpu)->described = true;
	cpu_of(analysis, cpu)->nohz_full = nohz_full;
	cpu_of(analysis, cpu)->attribution.gap.victim = victim;
}

void analysis_flush_stop(struct analysis *analysis, const struct stop *stop)
{
	for (size_t i = 0; i < analysis->nr_cpus; i++) {
		if (!analysis->cpus[i])
			continue;
		emit_cycle(analysis, analysis->cpus[i]);
		/* An IPI below the threshold makes no gap, and would wait for the window's end. */
		if (stop->reason == STOP_IPI && (int)i == stop->cpu)
			close_gap(analysis, analysis->cpus[i], NULL);
	}
}

static void forget_origin(struct origin *origin)
{
	*origin = (struct origin) { origin->task, origin->time_ns };
	origin->task.identity = NULL;
}

void analysis_forget_identities(struct analysis *analysis)
{
	workers_forget(&analysis->workers);
	for (size_t i = 0; i < analysis->nr_cpus; i++) {
		struct attribution *cpu = analysis->cpus[i] ? &analysis->cpus[i]->attribution :
					  NULL;

		for (size_t j = 0; cpu && j < cpu->pending.count; j++)
			forget_origin(&cpu->pending.list[j].origin);
		for (size_t j = 0; cpu && j < cpu->gap.nr_parts; j++) {
			forget_origin(&cpu->gap.parts[j].culprit);
			cpu->gap.parts[j].cause.identity = NULL;
		}
	}
}

void analysis_finish(struct analysis *analysis)
{
	for (size_t i = 0; i < analysis->nr_cpus; i++) {
		if (!analysis->cpus[i])
			continue;
		emit_cycle(analysis, analysis->cpus[i]);
		close_gap(analysis, analysis->cpus[i], NULL);
		analysis->cpus[i]->attribution.pending.count = 0;
	}
}

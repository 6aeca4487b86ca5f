// SPDX-License-Identifier: GPL-2.0
/*
 * Working out contexts and gaps from other events.
 *
 * Each level of context comes from the best events that the trace has for it: the osnoise tracer's;
 * else the kernel's entry, exit and switch events; else, as stand-ins, the events around each call,
 * timer or work item. Contexts that follow each other closely make one gap.
 *
 * A CPU's victim is the task that it is there for. What runs while the victim wants the CPU is
 * timed, and what runs while it sleeps is only counted. On a CPU with no victim, all is timed.
 */
#include <string.h>

#include "analysis/derive.h"

/* The way from one context to the next, as from a reschedule IPI to the switch */
#define JOIN_NS		(20 * NS_PER_US)
/* A tick's softirqs can only follow it at once, so any delay there is part of the gap. */
#define TICK_JOIN_NS	NS_PER_MS

/* A live gap is told in pieces of about this length, so that one that never ends is told too. */
#define PIECE_NS	(900 * NS_PER_MS)
#define LOCKUP_NS	(2 * NS_PER_SEC)
/* And it is told this long after its end, by when the kernel has said why the tick goes on. */
#define SETTLED_NS	(10 * NS_PER_MS)

struct open_context {
	bool open;
	bool stand_in;
	uint64_t nested_ns;
	struct event event;	/* that will end it, so far with only its name and start */
};

struct cpu_deriver {
	int number;
	bool live;
	struct task victim;
	bool wanted;		/* the victim is running, or waiting to */
	uint64_t wanted_ns;	/* since when */
	bool idle;
	bool held_off;		/* so the idle task is the victim's noise */
	bool seen;		/* it has had an event */
	struct open_context contexts[LEVELS];
	struct event held_ipi;	/* it waits for the end of its IRQ, if its kind is EVENT_IPI */
	char first_handler[NAME_SIZE];	/* of the open NMI */

	struct {
		bool open;
		bool timed;
		bool after_tick;
		bool in_thread;	/* whose event is still to come */
		uint64_t end_ns;
		struct event event;
	} gap;
};

static void emit(const struct deriver *deriver, const struct event *event)
{
	deriver->sink.handle(deriver->sink.context, event);
}

static bool trace_has(const struct deriver *deriver, enum event_kind kind)
{
	return deriver->census->counts[kind];
}

static bool is_timed(const struct cpu_deriver *cpu)
{
	return cpu->victim.pid ? cpu->wanted && !cpu->idle : !cpu->live;
}

/* Text has whole microseconds, and a live gap must not vanish for being shorter. */
static void end_gap(const struct deriver *deriver, struct cpu_deriver *cpu)
{
	if (!cpu->gap.timed)
		cpu->gap.event.duration_ns = 0;
	else if (cpu->live && !cpu->gap.event.gap.before_ns)
		cpu->gap.event.duration_ns = max_u64(cpu->gap.event.duration_ns, 1);
	if (cpu->gap.open && cpu->gap.event.gap.contexts && !deriver->census->latencies)
		emit(deriver, &cpu->gap.event);
	cpu->gap.open = false;
}

static bool is_raised_by_tick(const struct event *context)
{
	const char *name = context->context.name;

	return context->kind == EVENT_SOFTIRQ &&
	       (strstr(name, "TIMER") || !strcmp(name, "RCU") || !strcmp(name, "SCHED"));
}

/* @context begins with no other open: go on with the last gap, or start the next. */
static void begin_gap(const struct deriver *deriver, struct cpu_deriver *cpu,
		      const struct event *context)
{
	uint64_t between_ns = excess_u64(context->start_ns, cpu->gap.end_ns);
	uint64_t join_ns = cpu->gap.after_tick && is_raised_by_tick(context) ? TICK_JOIN_NS :
									       JOIN_NS;
	struct event *gap = &cpu->gap.event;
	bool goes_on = cpu->gap.open && cpu->gap.timed == is_timed(cpu) &&
		       (cpu->gap.in_thread || between_ns <= join_ns);
	uint64_t before_ns = goes_on ? gap->gap.before_ns + gap->duration_ns : 0;

	if (goes_on && !(cpu->live && gap->duration_ns >= PIECE_NS)) {
		/* The tracer's contexts may each lie within one that is told of later. */
		gap->duration_ns += trace_has(deriver, EVENT_THREAD) ? 0 : between_ns;
		gap->start_ns = min_u64(gap->start_ns, context->start_ns);
		return;
	}

	end_gap(deriver, cpu);
	memset(&cpu->gap, 0, sizeof(cpu->gap));
	cpu->gap.open = true;
	cpu->gap.timed = is_timed(cpu);
	cpu->gap.end_ns = context->start_ns;
	*gap = (struct event) {
		EVENT_GAP, context->task, cpu->number, .start_ns = context->start_ns,
		.gap = { .derived = true, .before_ns = before_ns },
	};
}

static bool any_open(const struct cpu_deriver *cpu)
{
	bool open = false;

	for (enum level level = 0; level < LEVELS; level++)
		open |= cpu->contexts[level].open;
	return open;
}

static void add_to_gap(const struct deriver *deriver, struct cpu_deriver *cpu,
		       struct event *context, uint64_t end_ns)
{
	for (enum level level = 0; level < event_level(context); level++)
		cpu->contexts[level].nested_ns += context->duration_ns;
	cpu->gap.end_ns = max_u64(cpu->gap.end_ns, end_ns);
	if (context->kind == EVENT_IRQ)
		cpu->gap.after_tick = strstr(context->context.name, "timer");

	context->context.harmless = cpu->live && !cpu->gap.timed;
	if (context->context.harmless) {
		emit(deriver, context);
		return;
	}

	/* osnoise sees nothing between its windows, and timerlat only interrupts between its cycles. */
	if (deriver->census->latencies ? context->kind < EVENT_IRQ && !cpu->wanted :
					 !cpu->gap.timed && is_sampler(cpu->victim.comm))
		return;
	cpu->gap.event.time_ns = context->time_ns;
	cpu->gap.event.duration_ns += context->duration_ns;
	cpu->gap.event.gap.contexts++;
	emit(deriver, context);
}

/* With no event for its end, a context ends as soon as what was nested in it has. */
static void end_context(const struct deriver *deriver, struct cpu_deriver *cpu, enum level level,
			uint64_t end_ns)
{
	struct open_context *context = &cpu->contexts[level];
	struct event *event = &context->event;

	if (!context->open)
		return;
	context->open = false;
	/* An NMI was open only in case another handler followed, and ended with its last one. */
	if (level == LEVEL_NMI)
		end_ns = 0;
	event->time_ns = max_u64(end_ns, max_u64(event->time_ns,
						 event->start_ns + context->nested_ns));
	event->duration_ns = event->time_ns - event->start_ns - context->nested_ns;
	add_to_gap(deriver, cpu, event, event->time_ns);

	if (level == LEVEL_IRQ && cpu->held_ipi.kind == EVENT_IPI) {
		emit(deriver, &cpu->held_ipi);
		cpu->held_ipi.kind = EVENT_KINDS;
	}
}

/* Something has happened at @level, so the contexts from there up are over. */
static void end_from(const struct deriver *deriver, struct cpu_deriver *cpu, enum level level)
{
	for (enum level inner = LEVELS; inner-- > level;)
		end_context(deriver, cpu, inner, 0);
}

static struct open_context *begin_context(const struct deriver *deriver, struct cpu_deriver *cpu,
					  struct event begun, const char *name, int64_t id)
{
	struct open_context *context = &cpu->contexts[event_level(&begun)];

	end_from(deriver, cpu, event_level(&begun));
	begun.target = cpu->number;
	begun.task.cpu = cpu->number;
	/* A live context may outlast the store. A thread's last switch tells its identity again. */
	if (cpu->live)
		begun.task.identity = NULL;
	begun.time_ns = begun.start_ns;
	snprintf(begun.context.name, NAME_SIZE, "%s", name);
	begun.context.id = id;
	if (!any_open(cpu))
		begin_gap(deriver, cpu, &begun);
	*context = (struct open_context) { true, .event = begun };
	return context;
}

#define CONTEXT(_kind, _task, _start_ns) ((struct event) { _kind, _task, .start_ns = (_start_ns) })

static void on_entry(const struct deriver *deriver, struct cpu_deriver *cpu,
		     const struct event *entry)
{
	struct open_context *irq = &cpu->contexts[LEVEL_IRQ];

	/* arm64 has one handler for all IPIs, and within it an event that tells their kind. */
	if (entry->context.inner && irq->open && !strcmp(irq->event.context.name, "IPI"))
		memcpy(irq->event.context.name, entry->context.name, NAME_SIZE);
	else
		begin_context(deriver, cpu,
			      CONTEXT(entry->context.kind, entry->task, entry->time_ns),
			      entry->context.name, entry->context.id);
}

static void on_exit_event(const struct deriver *deriver, struct cpu_deriver *cpu,
			  const struct event *exit)
{
	enum level level = (enum level)(exit->context.kind - EVENT_THREAD);

	if (!cpu->contexts[level].open ||
	    cpu->contexts[level].stand_in != (exit->kind == EVENT_RETURN))
		return;
	end_from(deriver, cpu, level + 1);
	end_context(deriver, cpu, level, exit->time_ns);
}

/* A call, a timer or a work item stands in for its context, if the trace has no event for that. */
static void on_function(const struct deriver *deriver, struct cpu_deriver *cpu,
			const struct event *ran)
{
	const struct census *census = deriver->census;
	bool is_work = ran->kind == EVENT_WORK, is_call = ran->kind == EVENT_CALL;
	bool in_interrupt = ran->task.in_irq || (!is_call && ran->task.in_softirq);
	unsigned int sort = is_work ? SHOWS_THREADS : is_call ? SHOWS_IPIS : SHOWS_TIMER_IRQS;

	if ((census_shows(census) & sort) || (!is_work && census->has_flags && !in_interrupt))
		return;
	if (is_work)
		begin_context(deriver, cpu, CONTEXT(EVENT_THREAD, ran->task, ran->time_ns),
			      ran->task.comm, ran->task.pid)->stand_in = true;
	else if (cpu->contexts[LEVEL_IRQ].open ? cpu->contexts[LEVEL_IRQ].stand_in :
						 is_call || !cpu->contexts[LEVEL_SOFTIRQ].open)
		begin_context(deriver, cpu, CONTEXT(EVENT_IRQ, ran->task, ran->time_ns),
			      is_call ? "call_function" : "timer", 0)->stand_in = true;
}

/* Each handler has an event as it ends. One NMI runs them all, so a repeat is the next NMI. */
static void on_nmi_handler(const struct deriver *deriver, struct cpu_deriver *cpu,
			   const struct event *handler)
{
	struct open_context *nmi = &cpu->contexts[LEVEL_NMI];
	int64_t took_ns = handler->call.handler_ns;
	uint64_t start_ns = excess_u64(handler->time_ns, took_ns > 0 ? (uint64_t)took_ns : 0);

	if (!nmi->open || !strcmp(cpu->first_handler, handler->call.function)) {
		begin_context(deriver, cpu, CONTEXT(EVENT_NMI, handler->task, start_ns), "", 0);
		memcpy(cpu->first_handler, handler->call.function, NAME_SIZE);
	}
	nmi->event.time_ns = handler->time_ns;
}

/* From now on, what is running is noise or is not. Its time until now belongs to the other sort. */
static void set_wanted(const struct deriver *deriver, struct cpu_deriver *cpu, bool wanted,
		       uint64_t now_ns)
{
	bool was_timed = is_timed(cpu), begun = false;

	cpu->wanted_ns = cpu->wanted ? cpu->wanted_ns : now_ns;
	cpu->wanted = wanted;
	if (was_timed == is_timed(cpu))
		return;
	if (was_timed) {
		for (enum level level = LEVELS; level--;)
			end_context(deriver, cpu, level, now_ns);
	}
	for (struct open_context *open = cpu->contexts; open < cpu->contexts + LEVELS; open++) {
		if (!open->open)
			continue;
		open->event.start_ns = now_ns;
		open->nested_ns = 0;
		if (!begun)
			begin_gap(deriver, cpu, &open->event);
		begun = true;
	}
}

/* timerlat's thread wants the CPU from the start of its timer's IRQ. */
static void on_timer_irq(struct cpu_deriver *cpu, const struct event *sample)
{
	const struct open_context *irq = &cpu->contexts[LEVEL_IRQ];

	cpu->wanted = true;
	for (enum level level = 0; level < LEVEL_IRQ; level++) {
		cpu->contexts[level].event.start_ns = irq->open ? irq->event.start_ns :
								  sample->time_ns;
		cpu->contexts[level].nested_ns = 0;
	}
}

/*
 * Each event tells which task is running. So a switch that was lost, or that came before the trace
 * began, still shows: a thread is charged only from the first sign of it until the last.
 */
static void note_running(const struct deriver *deriver, struct cpu_deriver *cpu,
			 const struct event *event)
{
	const struct task *task = event->kind == EVENT_SWITCH ? &event->sched.prev : &event->task;
	struct open_context *thread = &cpu->contexts[LEVEL_THREAD];
	uint64_t since_ns = !cpu->seen && cpu->wanted ? cpu->wanted_ns : event->time_ns;

	/* The tracer's event for a thread may come after the switch. */
	if (task->pid < 0 || event->kind == EVENT_THREAD)
		return;
	if (thread->open && thread->event.context.id != task->pid)
		end_from(deriver, cpu, LEVEL_THREAD);
	cpu->seen = true;
	cpu->held_off &= !task->pid;
	cpu->idle = !task->pid && !cpu->held_off;

	if (task->pid == cpu->victim.pid)
		set_wanted(deriver, cpu, true, event->time_ns);
	else if (task->pid && !thread->open && trace_has(deriver, EVENT_SWITCH) &&
		 !trace_has(deriver, EVENT_THREAD))
		begin_context(deriver, cpu, CONTEXT(EVENT_THREAD, *task, since_ns), task->comm,
			      task->pid);
	if (thread->open)
		thread->event.time_ns = event->time_ns;
}

/* A victim that runs on another CPU no longer waits for this one. */
static void note_moved(const struct deriver *deriver, const struct event *event)
{
	for (size_t i = 0; i < deriver->nr_cpus && event->sched.next.pid; i++) {
		struct cpu_deriver *cpu = deriver->cpus[i];

		if (cpu && cpu->number != event->task.cpu &&
		    cpu->victim.pid == event->sched.next.pid)
			set_wanted(deriver, cpu, false, event->time_ns);
	}
}

static void on_switch(const struct deriver *deriver, struct cpu_deriver *cpu,
		      const struct event *event)
{
	const struct task *prev = &event->sched.prev, *next = &event->sched.next;
	struct open_context *thread = &cpu->contexts[LEVEL_THREAD];

	end_from(deriver, cpu, LEVEL_IRQ);
	/* On PREEMPT_RT a softirq can be preempted. What it does afterwards counts as its thread's. */
	end_context(deriver, cpu, LEVEL_SOFTIRQ,
		    trace_has(deriver, EVENT_EXIT) ? event->time_ns : 0);
	/* A task that has called exec has a new name. */
	if (thread->open && thread->event.context.id == prev->pid) {
		memcpy(thread->event.context.name, prev->comm, COMM_SIZE);
		thread->event.task = *prev;
		thread->event.task.cpu = cpu->number;
	}
	end_context(deriver, cpu, LEVEL_THREAD, event->time_ns);

	if (prev->pid == cpu->victim.pid)
		cpu->wanted = switch_preempts(event);
	if (next->pid == cpu->victim.pid || !next->pid)
		cpu->wanted = next->pid;
	cpu->idle = !next->pid;
	cpu->held_off = false;
	if (next->pid && next->pid != cpu->victim.pid && !trace_has(deriver, EVENT_THREAD))
		begin_context(deriver, cpu, CONTEXT(EVENT_THREAD, *next, event->time_ns),
			      next->comm, next->pid);
}

/* The tracer writes a context only while it measures, so each is timed. */
static void on_tracers_context(const struct deriver *deriver, struct cpu_deriver *cpu,
			       struct event context)
{
	/* Among ordinary events, it must go by their clock. */
	if (deriver->census->entries || trace_has(deriver, EVENT_NMI_HANDLER) ||
	    trace_has(deriver, EVENT_RETURN))
		context.start_ns = event_began_ns(&context);
	if (!any_open(cpu)) {
		cpu->wanted = true;
		cpu->idle = false;
		begin_gap(deriver, cpu, &context);
	}
	cpu->gap.in_thread = context.kind != EVENT_THREAD && trace_has(deriver, EVENT_THREAD) &&
			     cpu->victim.pid && context.task.pid != cpu->victim.pid;
	add_to_gap(deriver, cpu, &context, context.start_ns + context.duration_ns);
}

/* Returns false if the event must wait for the end of its IRQ. */
static bool on_ipi(const struct deriver *deriver, struct cpu_deriver *cpu, const struct event *ipi)
{
	if (trace_has(deriver, EVENT_IRQ))
		return true;
	if (!(deriver->census->entries & SHOWS_IPIS))
		on_tracers_context(deriver, cpu, ipi_as_irq(ipi));
	else if (cpu->contexts[LEVEL_IRQ].open)
		cpu->held_ipi = *ipi;
	return cpu->held_ipi.kind != EVENT_IPI;
}

/* NULL for a CPU that the trace is not about. */
static struct cpu_deriver *cpu_of(struct deriver *deriver, int number)
{
	struct cpu_deriver **cpu;

	if (deriver->live)
		return (size_t)number < deriver->nr_cpus ? deriver->cpus[number] : NULL;
	if (number < 0 || !census_covers(deriver->census, number))
		return NULL;
	cpu = SLOT(deriver->cpus, deriver->nr_cpus, number);
	if (!*cpu) {
		*cpu = xalloc(1, sizeof(**cpu));
		(*cpu)->number = number;
		(*cpu)->victim = census_victim(deriver->census, number);
		/* With no switches, nothing tells when it sleeps. */
		(*cpu)->wanted = !trace_has(deriver, EVENT_SWITCH);
	}
	return *cpu;
}

/* Returns false if @event is not to be passed on as it is. */
static bool follow(struct deriver *deriver, struct cpu_deriver *cpu, const struct event *event)
{
	/* An NMI's handler may send a self-IPI. */
	if (event->kind != EVENT_NMI_HANDLER &&
	    (event->kind != EVENT_IPI_SENT || event->target != cpu->number))
		end_context(deriver, cpu, LEVEL_NMI, 0);
	note_running(deriver, cpu, event);

	switch (event->kind) {
	case EVENT_THREAD ... EVENT_NMI:
		on_tracers_context(deriver, cpu, *event);
		return false;
	case EVENT_IPI:
		return on_ipi(deriver, cpu, event);
	case EVENT_ENTRY:
		if (!trace_has(deriver, event->context.kind))
			on_entry(deriver, cpu, event);
		break;
	case EVENT_EXIT:
	case EVENT_RETURN:
		on_exit_event(deriver, cpu, event);
		break;
	case EVENT_SWITCH:
		on_switch(deriver, cpu, event);
		break;
	case EVENT_CALL ... EVENT_TIMER:
		on_function(deriver, cpu, event);
		break;
	case EVENT_NMI_HANDLER:
		if (!trace_has(deriver, EVENT_NMI))
			on_nmi_handler(deriver, cpu, event);
		break;
	case EVENT_LATENCY:
		if (event->latency.context == LATENCY_IRQ)
			on_timer_irq(cpu, event);
		break;
	case EVENT_WINDOW:
		if (!any_open(cpu))
			end_gap(deriver, cpu);
		break;
	default:
		break;
	}
	return true;
}

/* The events that would end the open contexts may be lost. */
static void end_all(const struct deriver *deriver, uint64_t thread_end_ns)
{
	for (size_t i = 0; i < deriver->nr_cpus; i++) {
		struct cpu_deriver *cpu = deriver->cpus[i];

		if (!cpu)
			continue;
		end_from(deriver, cpu, LEVEL_SOFTIRQ);
		end_context(deriver, cpu, LEVEL_THREAD,
			    cpu->contexts[LEVEL_THREAD].stand_in ? 0 : thread_end_ns);
		end_gap(deriver, cpu);
	}
}

/* sched_wakeup serves if there is no sched_waking. On the target, it may be in the waker's IPI. */
static void on_wake_up(struct deriver *deriver, const struct event *event)
{
	struct cpu_deriver *target = cpu_of(deriver, event->target);
	struct event waking = *event;

	if (target && event->waking.pid == target->victim.pid)
		set_wanted(deriver, target, true, event->time_ns);
	waking.kind = EVENT_WAKING;
	if (event->kind == EVENT_WOKEN && !trace_has(deriver, EVENT_WAKING) &&
	    (event->target != event->task.cpu || deriver->census->has_flags))
		emit(deriver, &waking);
}

void derive_handle(void *context, const struct event *event)
{
	struct deriver *deriver = context;
	struct cpu_deriver *cpu;

	if (event->kind == EVENT_LOST) {
		end_all(deriver, 0);
		emit(deriver, event);
		return;
	}

	deriver->last_ns = max_u64(deriver->last_ns, event->time_ns);
	if (event->kind == EVENT_SWITCH && !deriver->live)
		note_moved(deriver, event);
	if (event->kind == EVENT_WAKING || event->kind == EVENT_WOKEN)
		on_wake_up(deriver, event);

	cpu = event->kind == EVENT_STACK ? NULL : cpu_of(deriver, event->task.cpu);
	if (!cpu || follow(deriver, cpu, event))
		emit(deriver, event);
}

void derive_finish(struct deriver *deriver)
{
	end_all(deriver, deriver->last_ns);
	for (size_t i = 0; i < deriver->nr_cpus; i++)
		free(deriver->cpus[i]);
	free(deriver->cpus);
}

struct deriver derive_live(struct sink sink)
{
	static const struct census everything = {
		.counts = {
			[EVENT_WAKING] = 1, [EVENT_NMI_HANDLER] = 1, [EVENT_ENTRY] = 1,
			[EVENT_EXIT] = 1, [EVENT_SWITCH] = 1,
		},
		.entries = ~0U, .has_flags = true,
	};

	return (struct deriver) { &everything, sink, .live = true };
}

void derive_set_cpu(struct deriver *deriver, int number, bool followed, uint64_t now_ns)
{
	struct cpu_deriver **cpu = SLOT(deriver->cpus, deriver->nr_cpus, number);

	if (*cpu)
		derive_set_victim(deriver, number, &(struct victim_change) { 0 }, now_ns);
	free(*cpu);
	*cpu = followed ? xalloc(1, sizeof(**cpu)) : NULL;
	if (*cpu)
		**cpu = (struct cpu_deriver) { number, .live = true, .seen = true };
}

void derive_set_victim(struct deriver *deriver, int number, const struct victim_change *change,
		       uint64_t now_ns)
{
	struct cpu_deriver *cpu = deriver->cpus[number];
	struct open_context *thread = &cpu->contexts[LEVEL_THREAD];
	const struct task *running = &change->running;

	if (thread->event.context.id == change->victim.pid)
		thread->open = false;
	if (change->victim.pid != cpu->victim.pid) {
		set_wanted(deriver, cpu, false, now_ns);
		end_gap(deriver, cpu);
		cpu->gap.timed = false;
	}

	cpu->victim = change->victim;
	cpu->held_off = change->held_off;
	cpu->idle = running->pid < 0 ? cpu->idle : !running->pid && !cpu->held_off;
	set_wanted(deriver, cpu, change->wanted, now_ns);
	if (!thread->open && running->pid != cpu->victim.pid && (running->pid > 0 || cpu->held_off))
		begin_context(deriver, cpu, CONTEXT(EVENT_THREAD, *running, now_ns), running->comm,
			      running->pid);
}

/* An interrupt is cut only once it looks like a lockup, so that its incident usually stays whole. */
static void cut_gap(const struct deriver *deriver, struct cpu_deriver *cpu, uint64_t now_ns)
{
	struct open_context was[LEVELS];
	uint64_t before_ns;

	memcpy(was, cpu->contexts, sizeof(was));
	for (enum level level = LEVEL_SOFTIRQ; level < LEVELS; level++) {
		if (was[level].open && !was[level].event.context.resumed &&
		    now_ns < cpu->gap.event.start_ns + LOCKUP_NS)
			return;
	}
	for (enum level level = LEVELS; level--;)
		end_context(deriver, cpu, level, now_ns);
	before_ns = cpu->gap.event.gap.before_ns + cpu->gap.event.duration_ns;
	end_gap(deriver, cpu);

	for (const struct open_context *open = was; open < was + LEVELS; open++) {
		if (open->open)
			begin_context(deriver, cpu,
				      CONTEXT(open->event.kind, open->event.task, cpu->gap.end_ns),
				      open->event.context.name,
				      open->event.context.id)->event.context.resumed = true;
	}
	cpu->gap.event.gap.before_ns = before_ns;
}

void derive_advance(struct deriver *deriver, uint64_t now_ns)
{
	for (size_t i = 0; i < deriver->nr_cpus; i++) {
		struct cpu_deriver *cpu = deriver->cpus[i];

		if (!cpu)
			continue;
		if (now_ns > cpu->contexts[LEVEL_NMI].event.time_ns + SETTLED_NS)
			end_context(deriver, cpu, LEVEL_NMI, 0);
		if (!cpu->gap.open || !cpu->gap.timed)
			continue;
		if (!any_open(cpu) && now_ns > cpu->gap.end_ns + SETTLED_NS)
			end_gap(deriver, cpu);
		else if (now_ns > cpu->gap.event.start_ns + PIECE_NS)
			cut_gap(deriver, cpu, now_ns);
	}
}

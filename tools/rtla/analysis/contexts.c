// SPDX-License-Identifier: GPL-2.0
/* Matching each context that ends with the pending events that explain it. */
#include <string.h>

#include "analysis/contexts.h"

/* Sends that are this close together may have become one interrupt. */
#define MERGE_NS	(10 * NS_PER_MS)
#define SET_ASIDE_NS	NS_PER_SEC
#define MAX_SHARES	MAX_PENDING

/* The causes that one context served. */
struct shares {
	struct attribution *cpu;
	struct incident_part parts[MAX_SHARES];
	size_t count;
};

static struct incident_part *add_share(struct shares *shares, enum cause_kind kind,
				       const char *name, const struct pending_event *reason)
{
	struct incident_part *part =
		&shares->parts[shares->count < MAX_SHARES ? shares->count++ : MAX_SHARES - 1];

	*part = (struct incident_part) {
		.cause = cause_id(kind, name, 0), .culprit.task.pid = -1, .count = 1,
	};
	if (reason) {
		part->root = reason->root;
		part->culprit = reason->origin;
	}
	return part;
}

static bool claim_oldest(struct pending *pending, enum pending_kind kind, pid_t pid,
			 struct pending_event *event)
{
	return pending_claim(pending, pending_find(pending, kind, NULL, pid, false), event);
}

/* Make a cause of each pending event of one kind that was on the task @pid. */
static void add_shares(struct shares *shares, enum pending_kind from, pid_t pid,
		       enum cause_kind kind)
{
	struct pending_event event;

	while (claim_oldest(&shares->cpu->pending, from, pid, &event))
		add_share(shares, kind, event.name, &event);
}

/* No event shows these being served. The older ones came while no window was open. */
static void drop_stale(struct pending *pending, enum pending_kind kind, uint64_t since_ns)
{
	const struct pending_event *newest = pending_find(pending, kind, NULL, ANY_PID, true);

	if (newest)
		pending_drop(pending, kind, excess_u64(since_ns ?: newest->time_ns, MERGE_NS));
}

static void explain_call(struct shares *shares, const struct event *irq, bool calls_traced)
{
	struct pending *pending = &shares->cpu->pending;
	uint64_t began_ns = event_began_ns(irq);
	struct pending_event event, *next;

	add_shares(shares, PENDING_CALL_RAN, irq->task.pid, CAUSE_CALL);
	if (!calls_traced) {
		drop_stale(pending, PENDING_CALL_QUEUED, 0);
		add_shares(shares, PENDING_CALL_QUEUED, ANY_PID, CAUSE_CALL);
	}

	/* irq_work that was queued while the handler ran gets an interrupt of its own. */
	drop_stale(pending, PENDING_IRQ_WORK_QUEUED, shares->count ? began_ns : 0);
	while ((next = pending_find(pending, PENDING_IRQ_WORK_QUEUED, NULL, ANY_PID, false)) &&
	       (!shares->count || next->time_ns <= began_ns)) {
		pending_claim(pending, next, &event);
		add_share(shares, CAUSE_CALL, event.name, &event);
	}
}

/*
 * However many were sent, one arrived, and the first sender gets it. A send near an
 * arrival's start may be before or after it, so one that seems to have merged is set
 * aside, for a later arrival that has no other.
 */
static void explain_signal(struct shares *shares, const struct event *irq, enum pending_kind from,
			   enum cause_kind kind)
{
	struct pending *pending = &shares->cpu->pending;
	struct pending_event *newest = pending_find(pending, from, NULL, ANY_PID, true);
	struct pending_event *first = NULL, event;
	uint64_t began_ns = event_began_ns(irq);

	for (struct pending_event *sent = pending->list; newest && sent <= newest; sent++) {
		if (sent->kind != from)
			continue;
		if (!first && !sent->set_aside && sent->time_ns + MERGE_NS >= newest->time_ns)
			first = sent;
		sent->set_aside |= sent->time_ns < began_ns;
	}
	if (!first && newest && newest->time_ns + SET_ASIDE_NS >= began_ns)
		first = newest;
	if (pending_claim(pending, first, &event))
		add_share(shares, kind, event.name, &event);
}

static void explain_ipi(struct shares *shares, const struct event *irq, enum ipi_kind kind,
			bool calls_traced)
{
	if (kind == IPI_CALL || kind == IPI_ANY)
		explain_call(shares, irq, calls_traced);
	if (kind == IPI_RESCHEDULE || (kind == IPI_ANY && !shares->count))
		explain_signal(shares, irq, PENDING_RESCHEDULE_SENT, CAUSE_RESCHEDULE);
	if (kind == IPI_SELF || (kind == IPI_ANY && !shares->count))
		explain_signal(shares, irq, PENDING_SELF_SENT, CAUSE_SELF_IPI);
	if (!shares->count)
		add_share(shares, CAUSE_IPI, irq->context.name, NULL);

	for (size_t i = 0; i < shares->count; i++) {
		struct incident_part *part = &shares->parts[i];

		part->ipi = true;
		part->shared = shares->count > 1;
		if (part->root.kind && !strcmp(part->cause.name, "nohz_full_kick_func"))
			shares->cpu->tick_root = part->root;
	}
}

static bool is_tick(const char *name)
{
	return !strcmp(name, "tick_nohz_handler") || !strcmp(name, "tick_sched_timer") ||
	       !strcmp(name, "tick_nohz_highres_handler");
}

/* A tick is named later, once the kernel has said why it goes on. */
static void add_timers(struct shares *shares, pid_t pid)
{
	struct attribution *cpu = shares->cpu;
	struct pending_event timer;

	while (claim_oldest(&cpu->pending, PENDING_TIMER_RAN, pid, &timer)) {
		if (!is_tick(timer.name)) {
			add_share(shares, CAUSE_TIMER, timer.name, NULL);
			continue;
		}
		add_share(shares, CAUSE_TICK, "", NULL)->root = cpu->tick_root;
		cpu->after_root_tick |= cpu->tick_root.kind != CAUSE_NONE;
	}
}

static void explain_irq(struct shares *shares, const struct event *irq, bool calls_traced)
{
	enum ipi_kind kind = ipi_kind_of(irq->context.name);

	shares->cpu->after_root_tick = false;
	if (kind != IPI_NONE)
		explain_ipi(shares, irq, kind, calls_traced);
	else if (strstr(irq->context.name, "timer"))
		add_timers(shares, irq->task.pid);
	if (!shares->count)
		add_share(shares, CAUSE_IRQ, irq->context.name, NULL)->cause.number =
			irq->context.id;
}

static void explain_softirq(struct shares *shares, const struct event *softirq)
{
	const char *name = softirq->context.name;
	bool from_tick = !strcmp(name, "RCU") || !strcmp(name, "SCHED") || !strcmp(name, "TIMER");
	struct incident_part *part;

	if (strstr(name, "TIMER"))
		add_timers(shares, softirq->task.pid);
	if (shares->count)
		return;
	part = add_share(shares, CAUSE_SOFTIRQ, name, NULL);
	if (from_tick && shares->cpu->after_root_tick)
		part->root = shares->cpu->tick_root;
}

static void explain_thread(struct shares *shares, const struct event *thread)
{
	struct attribution *cpu = shares->cpu;
	pid_t pid = (pid_t)thread->context.id;
	struct incident_part *part;
	struct pending_event woken;
	bool was_woken = pending_claim(&cpu->pending,
				       pending_find(&cpu->pending, PENDING_WOKEN, NULL, pid, true),
				       &woken);

	/* The measured thread is the victim, whatever a damaged trace may suggest. */
	if (cpu->gap.victim && pid == cpu->gap.victim)
		return;

	add_shares(shares, PENDING_WORK_RAN, pid, CAUSE_WORK);
	if (shares->count) {
		cpu->work = shares->parts[shares->count - 1].cause;
		cpu->worker = pid;
		return;
	}

	/* On PREEMPT_RT, timers run in a thread. */
	add_timers(shares, pid);
	if (shares->count)
		return;

	if (!was_woken && cpu->work.kind && cpu->worker == pid) {
		add_share(shares, CAUSE_WORK, cpu->work.name, NULL)->count = 0;
		return;
	}

	/* A kworker may be switched out before it gets to the work that it was woken for. */
	if (was_woken && woken.root.kind != CAUSE_WORK)
		woken.root = (struct cause_id) { CAUSE_NONE };
	part = add_share(shares, CAUSE_THREAD, thread->context.name, was_woken ? &woken : NULL);
	part->cause.number = pid;
	part->cause.sibling = thread->task.sibling;
	part->cause.identity = thread->task.pid == pid ? thread->task.identity : NULL;
}

void attribute_ipi(struct attribution *cpu, const struct event *ipi)
{
	struct incident_part *last = cpu->gap.nr_parts ? &cpu->gap.parts[cpu->gap.nr_parts - 1] :
							 NULL;

	if (!last || last->cause.kind != CAUSE_IPI || last->count != 1 || ipi->ipi.sender.pid < 0)
		return;

	if (starts_with(ipi->ipi.kind, "resched"))
		last->cause = cause_id(CAUSE_RESCHEDULE, ipi->ipi.site, 0);
	else if (starts_with(ipi->ipi.kind, "call"))
		last->cause = cause_id(CAUSE_CALL, ipi->ipi.function, 0);
	else if (starts_with(ipi->ipi.kind, "self"))
		last->cause = cause_id(CAUSE_SELF_IPI, ipi->ipi.function, 0);
	else
		return;
	last->culprit.task = ipi->ipi.sender;
}

static bool has_one_payer(const struct shares *shares)
{
	for (size_t i = 1; i < shares->count; i++) {
		if (!same_cause(part_payer(&shares->parts[i]), part_payer(&shares->parts[0])))
			return false;
	}
	return true;
}

static bool has_one_sender(const struct shares *shares)
{
	for (size_t i = 1; i < shares->count; i++) {
		const struct task *first = &shares->parts->culprit.task;
		const struct task *task = &shares->parts[i].culprit.task;

		if (strcmp(task->comm, first->comm) != 0 ||
		    !same_cgroup(task->identity, first->identity))
			return false;
	}
	return true;
}

static void resume(struct shares *shares, enum level level)
{
	add_share(shares, CAUSE_NONE, "", NULL)->cause = shares->cpu->last[level];
}

/* A later piece of an NMI may hold the handler that claimed it. */
static void explain_nmi(struct shares *shares, const struct event *nmi)
{
	add_shares(shares, PENDING_NMI_HANDLED, ANY_PID, CAUSE_NMI);
	if (shares->count)
		return;
	if (nmi->context.resumed && shares->cpu->last[LEVEL_NMI].kind)
		resume(shares, LEVEL_NMI);
	else
		add_share(shares, CAUSE_NMI, "", NULL);
}

void attribute_context(struct attribution *cpu, const struct event *context, bool calls_traced,
		       bool late)
{
	uint64_t left = context->duration_ns;
	struct shares shares;

	shares.cpu = cpu;
	shares.count = 0;
	if (context->kind == EVENT_NMI)
		explain_nmi(&shares, context);
	else if (context->context.resumed && context->kind != EVENT_THREAD)
		resume(&shares, event_level(context));
	else if (context->kind == EVENT_IRQ)
		explain_irq(&shares, context, calls_traced);
	else if (context->kind == EVENT_SOFTIRQ)
		explain_softirq(&shares, context);
	else
		explain_thread(&shares, context);
	if (context->context.harmless)
		return;

	/* The trace does not time each of them, so they share the context equally. */
	for (size_t i = 0; i < shares.count; i++) {
		struct incident_part *part = &shares.parts[i];

		part->level = event_level(context);
		part->contexts = !i && !context->context.resumed;
		part->count = context->context.resumed && !i &&
			      part->culprit.task.pid < 0 ? 0 : part->count;
		part->sole_contexts = part->contexts && has_one_payer(&shares);
		part->own_contexts = part->sole_contexts && has_one_sender(&shares);
		part->late = late;
		part->start_ns = context->start_ns + context->duration_ns - left;
		part->duration_ns = left / (shares.count - i);
		part->worst_ns = part->duration_ns;
		part->end_ns = part->start_ns + part->duration_ns;
		left -= part->duration_ns;
		gap_add(&cpu->gap, part);
		if (part->level != LEVEL_THREAD)
			cpu->last[part->level] = *part_payer(part);
	}
}

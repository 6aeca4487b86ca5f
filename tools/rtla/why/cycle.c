// SPDX-License-Identifier: GPL-2.0
/* See cycle.h. */
#include <string.h>

#include "why/cycle.h"

static void begin(struct cycles *cycles, const struct traced *sample)
{
	struct cycle *cycle = &cycles->last;

	/* Not the whole of it: there may be ten thousand a second. */
	memset(cycle, 0, offsetof(struct cycle, items));
	cycle->nr_items = 0;
	*cycle->stack = '\0';
	cycle->begun = true;
	cycle->seqnum = (uint64_t)sample->number;
	cycle->interrupted = sample->task;
	if (sample->task.pid == cycles->worker)
		memcpy(cycle->work, cycles->work, NAME_SIZE);
	cycles->settled = false;
}

static uint64_t past(const struct irq_span *irq, uint64_t expiry_ns)
{
	return irq->end_ns > expiry_ns ? irq->duration_ns : 0;
}

/* Our tracer has each sample twice, and its event has the exact expiry. */
static bool take_sample(struct cycles *cycles, const struct traced *sample, enum latency final)
{
	struct cycle *cycle = &cycles->last;
	bool known = cycle->begun && cycle->seqnum == (uint64_t)sample->number;

	if (sample->latency == LATENCY_IRQ && !known) {
		begin(cycles, sample);
		cycle->expiry_ns = sample->start_ns;
		cycle->previous_ns = max_u64(past(&cycles->last_irq, cycle->expiry_ns),
					     past(&cycles->longest_irq, cycle->expiry_ns));
		cycles->longest_irq = (struct irq_span) { 0 };
		if (!sample->task.pid && !cycle->previous_ns)
			cycles->max_from_idle_ns =
				max_u64(cycles->max_from_idle_ns, sample->duration_ns);
	} else if (!known || sample->latency <= cycle->reached) {
		return false;
	}
	cycle->reached = sample->latency;
	cycle->latency_ns[sample->latency] = sample->duration_ns;
	return sample->latency == final;
}

static void take_context(struct cycle *cycle, const struct traced *context)
{
	struct interference *item = &cycle->items[cycle->nr_items];

	if (context->kind == TRACED_IRQ && !cycle->has_timer_irq) {
		cycle->has_timer_irq = true;
		cycle->timer_irq_ns = context->duration_ns;
		/* Upstream's expiry is known only to the microsecond. */
		cycle->delay_ns =
			min_u64(context->start_ns - min_u64(context->start_ns, cycle->expiry_ns),
				cycle->latency_ns[LATENCY_IRQ]);
		return;
	}
	if (context->kind == TRACED_THREAD && !cycle->has_blocking &&
	    context->number == cycle->interrupted.pid) {
		cycle->has_blocking = true;
		cycle->blocking_ns = context->duration_ns;
		snprintf(cycle->interrupted.comm, COMM_SIZE, "%.15s", context->name);
		return;
	}

	cycle->sum_ns[context->kind] += context->duration_ns;
	if (cycle->nr_items == MAX_INTERFERENCE)
		return;
	*item = (struct interference) { context->kind, "", context->number, context->duration_ns };
	memcpy(item->name, context->name, NAME_SIZE);
	cycle->nr_items++;
}

bool cycles_take(struct cycles *cycles, const struct traced *traced, enum latency final)
{
	struct cycle *cycle = &cycles->last;

	switch (traced->kind) {
	case TRACED_LATENCY:
		return take_sample(cycles, traced, final);
	case TRACED_THREAD ... TRACED_NMI:
		if (cycle->begun && cycle->reached < final)
			take_context(cycle, traced);
		if (traced->kind >= TRACED_IRQ) {
			cycles->last_irq.end_ns = traced->start_ns + traced->duration_ns;
			cycles->last_irq.duration_ns = traced->duration_ns;
			if (traced->duration_ns > cycles->longest_irq.duration_ns)
				cycles->longest_irq = cycles->last_irq;
		}
		break;
	case TRACED_STACK:
		/* The module's may come in pieces. */
		if (traced->of_cycle)
			strncat(cycle->stack, traced->stack, STACK_SIZE - 1 - strlen(cycle->stack));
		break;
	case TRACED_WORK:
		cycles->worker = traced->task.pid;
		memcpy(cycles->work, traced->name, NAME_SIZE);
		break;
	default:
		break;
	}
	return false;
}

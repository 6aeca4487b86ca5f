// SPDX-License-Identifier: GPL-2.0
/* The probes that every architecture has: threads, softirqs, IRQs and NMIs. */
#include <linux/interrupt.h>
#include <linux/sched.h>
#include <trace/events/irq.h>
#include <trace/events/sched.h>

#include "arch.h"
#include "arch_probes.h"
#include "context.h"
#include "nmi.h"
#include "probes.h"

static unsigned long uses_now;

/* The pseudo-NMIs of arm64 fire these two as well. */
static void probe_handler_entry(void *data, int irq, struct irqaction *action)
{
	if (osnoise_is_sampling() && !in_nmi())
		osnoise_irq_enter(osnoise_arch_ipi_kind(action));
}

static void probe_handler_exit(void *data, int irq, struct irqaction *action, int ret)
{
	if (osnoise_context_is_open(OSNOISE_IRQ) && !in_nmi())
		osnoise_irq_leave(irq, action->name);
}

static void probe_softirq_entry(void *data, unsigned int vector)
{
	if (osnoise_is_sampling())
		osnoise_context_enter(OSNOISE_SOFTIRQ);
}

static void probe_softirq_exit(void *data, unsigned int vector)
{
	if (osnoise_context_is_open(OSNOISE_SOFTIRQ))
		osnoise_softirq_leave(vector);
}

static noinline void switch_threads(struct task_struct *prev, struct task_struct *next)
{
	struct osnoise_cpu *c = this_cpu_ptr(osnoise_per_cpu);

	osnoise_thread_leave(c, prev);
	if (next != READ_ONCE(c->own))
		osnoise_context_enter(OSNOISE_THREAD);
}

static void probe_switch(void *data, bool preempt, struct task_struct *prev,
			 struct task_struct *next, unsigned int prev_state)
{
	const struct osnoise_hooks *hooks = this_cpu_read(osnoise_per_cpu->hooks);

	if (hooks)
		hooks->sched_switch(this_cpu_ptr(osnoise_per_cpu), preempt, prev, next);
	else if (osnoise_is_sampling())
		switch_threads(prev, next);
}

static void probe_nmi(bool entering)
{
	if (!entering) {
		if (osnoise_context_is_open(OSNOISE_NMI))
			osnoise_nmi_leave();
	} else if (osnoise_is_sampling()) {
		/* The generic sched_clock() is not relied on in NMIs. */
		if (IS_ENABLED(CONFIG_GENERIC_SCHED_CLOCK))
			osnoise_context_count(OSNOISE_NMI);
		else
			osnoise_context_enter(OSNOISE_NMI);
	}
}

static struct osnoise_probe probes[] = {
	{ "sched_switch", probe_switch, OSNOISE_FOR_COUNTS, true },
	{ "irq_handler_entry", probe_handler_entry, OSNOISE_FOR_COUNTS, true },
	{ "irq_handler_exit", probe_handler_exit, OSNOISE_FOR_DURATIONS, true },
	{ }
};

/* Not for PREEMPT_RT, where a softirq can be preempted, and counts as the thread that runs it. */
static struct osnoise_probe softirq_probes[] = {
	{ "softirq_entry", probe_softirq_entry, OSNOISE_FOR_COUNTS, true },
	{ "softirq_exit", probe_softirq_exit, OSNOISE_FOR_DURATIONS, true },
	{ }
};

/* Returns BIT(use) of the probes that are attached. Under osnoise_mutex. */
unsigned long osnoise_probes_in_use(void)
{
	return uses_now;
}

/*
 * Attach the probes whose BIT(use) is in @uses, and detach the rest. If that fails,
 * those that were attached before stay. Under osnoise_mutex.
 */
int osnoise_probes_set(unsigned long uses)
{
	int err = osnoise_tracepoints_attach(uses);

	if (err) {
		uses &= uses_now;
		osnoise_tracepoints_attach(uses);
	}

	if (uses && !uses_now && !OSNOISE_ARCH_NMIS_IN_REAL_MODE)
		osnoise_session_set_valid(OSNOISE_VALID_NMIS, !osnoise_nmi_hook(probe_nmi));
	if (!uses && uses_now)
		osnoise_nmi_unhook();
	osnoise_events_set_timeable(uses & BIT(OSNOISE_FOR_DURATIONS));
	uses_now = uses;
	return err;
}

int __init osnoise_probes_init(void)
{
	int err;

	check_trace_callback_type_sched_switch(probe_switch);
	check_trace_callback_type_irq_handler_entry(probe_handler_entry);
	check_trace_callback_type_irq_handler_exit(probe_handler_exit);
	check_trace_callback_type_softirq_entry(probe_softirq_entry);
	check_trace_callback_type_softirq_exit(probe_softirq_exit);

	err = osnoise_tracepoints_add(probes);
	if (!err && !IS_ENABLED(CONFIG_PREEMPT_RT))
		err = osnoise_tracepoints_add(softirq_probes);
	return err ?: osnoise_arch_probes_init();
}

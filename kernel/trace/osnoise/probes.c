// SPDX-License-Identifier: GPL-2.0
/*
 * The probes, which feed the accounting and emit the noise events.
 *
 * They run on every CPU, so each starts by testing one per-CPU flag. They read
 * the clock only while somebody wants durations.
 */
#include <linux/interrupt.h>
#include <linux/sched.h>
#include <linux/smp.h>
#include <linux/string.h>
#include <linux/trace_clock.h>
#include <linux/tracepoint.h>
#include <xen/xen.h>

#include "clock.h"
#include "osnoise.h"

#define CREATE_TRACE_POINTS
#include <trace/events/osnoise_ipi.h>

#define NOT_IPI	(-1)

/* A context that has just ended. */
struct span {
	u64 start;
	u64 duration;
};

#define level_of(index)	osnoise_per_cpu.account.level[index]

/* The *_noise events that are on, less NO_EXITS while the probes to time them are missing. */
#define NO_EXITS	1000
static atomic_t timed_events __read_mostly = ATOMIC_INIT(-NO_EXITS);

/* Is a window open on this CPU? */
static __always_inline bool watched(void)
{
	return this_cpu_read(osnoise_per_cpu.sampling);
}

/* One event's net duration needs those of the contexts inside it, so all are timed. */
static __always_inline bool durations_wanted(void)
{
	return atomic_read(&timed_events) > 0 || this_cpu_read(osnoise_per_cpu.ipi_hist) ||
	       this_cpu_read(osnoise_per_cpu.watching);
}

static __always_inline struct osnoise_instant instant(const struct osnoise_account *acc,
						      enum osnoise_level level)
{
	struct osnoise_instant at;

	/* An inner context that ran around the reading may or may not be in it. */
	do {
		at.inner = osnoise_account_inner(acc, level);
		at.now = trace_clock_local();
	} while (at.inner != osnoise_account_inner(acc, level));
	return at;
}

/* All that happens while nobody wants durations. Such a context is never open. */
static __always_inline void count(enum osnoise_level level)
{
	this_cpu_write(osnoise_per_cpu.trip, 0);
	this_cpu_inc(level_of(level).count);
}

/* Returns true if this opens a context, and is not nested in one of its level. */
static __always_inline bool enter_timed(struct osnoise_cpu *c, enum osnoise_level level)
{
	WRITE_ONCE(c->trip, 0);
	if (!osnoise_account_enter(&c->account.level[level]))
		return false;
	if (c->watching && level != OSNOISE_THREAD)
		osnoise_watch_context(c, level);
	osnoise_account_begin(&c->account.level[level], instant(&c->account, level));
	return true;
}

static __always_inline void enter(enum osnoise_level level)
{
	if (durations_wanted())
		enter_timed(this_cpu_ptr(&osnoise_per_cpu), level);
	else
		count(level);
}

static __always_inline bool is_open(enum osnoise_level level)
{
	return this_cpu_read(level_of(level).depth);
}

/* Leave an open context. Returns true if @span is for the trace. Then call finish(). */
static __always_inline bool leave(struct osnoise_cpu *c, enum osnoise_level level,
				  struct span *span)
{
	struct osnoise_context *ctx = &c->account.level[level];
	s64 net;

	if (!osnoise_account_leave(ctx) || !READ_ONCE(c->sampling))
		return false;

	net = osnoise_account_end(ctx, instant(&c->account, level));
	if (net < 0) {
		osnoise_taint("a duration was negative");
		return false;
	}
	*span = (struct span) { .start = ctx->start.now, .duration = net };
	return !(READ_ONCE(c->muted) & BIT(level));
}

/* A gap's record follows those of its contexts. */
static __always_inline void finish(struct osnoise_cpu *c, enum osnoise_level level)
{
	if (c->watching)
		osnoise_watch_context(c, level);
}

/* The open IRQ turns out to be an IPI. */
static __always_inline void ipi_arrived(struct osnoise_cpu *c, int kind)
{
	WRITE_ONCE(c->account.ipis, c->account.ipis + 1);
	c->arrival.kind = kind;
	if (trace_ipi_noise_enabled()) {
		c->arrival.calls = OSNOISE_SEES_SENDS ? 0 : -1;
		osnoise_ipi_take_sender(kind, &c->arrival.sender);
	}
}

static noinline void irq_open(int kind)
{
	struct osnoise_cpu *c = this_cpu_ptr(&osnoise_per_cpu);

	if (enter_timed(c, OSNOISE_IRQ))
		c->arrival.kind = NOT_IPI;
	if (kind != NOT_IPI)
		ipi_arrived(c, kind);
}

static __always_inline void irq_begins(int kind)
{
	if (durations_wanted()) {
		irq_open(kind);
		return;
	}
	count(OSNOISE_IRQ);
	if (kind != NOT_IPI)
		this_cpu_inc(osnoise_per_cpu.account.ipis);
}

static noinline void irq_close(int vector, const char *desc)
{
	struct osnoise_cpu *c = this_cpu_ptr(&osnoise_per_cpu);
	struct span span;

	if (leave(c, OSNOISE_IRQ, &span)) {
		trace_irq_noise(vector, desc, span.start, span.duration);
		if (c->arrival.kind != NOT_IPI)
			trace_ipi_noise(&c->arrival, span.start, span.duration);
		if (c->arrival.kind != NOT_IPI && c->ipi_hist)
			osnoise_hist_record(c->cpu, 0, span.duration);
	}
	finish(c, OSNOISE_IRQ);
}

struct ipi_name {
	const char *prefix;
	int kind;
};

static int kind_by_name(const struct ipi_name *names, const char *name)
{
	while (!strstarts(name, names->prefix))
		names++;
	return names->kind;
}

/* Xen delivers IPIs as ordinary per-CPU interrupts, with no vector event. */
static const struct ipi_name xen_ipis[] = {
	{ "resched",	OSNOISE_IPI_RESCHEDULE },
	{ "callfunc",	OSNOISE_IPI_CALL },
	{ "irqwork",	OSNOISE_IPI_SELF },
	{ "",		NOT_IPI },
};

/* The reasons that arm and arm64 give to ipi_entry. */
static const struct ipi_name arm_ipis[] = {
	{ "Rescheduling",	OSNOISE_IPI_RESCHEDULE },
	{ "Function call",	OSNOISE_IPI_CALL },
	{ "IRQ work",		OSNOISE_IPI_SELF },
	{ "Timer broadcast",	NOT_IPI },
	{ "",			OSNOISE_IPI_OTHER },
};

/* The pseudo-NMIs of arm64 fire these two as well. */
static void probe_handler_entry(void *data, int irq, struct irqaction *action)
{
	int kind = NOT_IPI;

	if (!watched() || in_nmi())
		return;
	if (IS_ENABLED(CONFIG_X86) && xen_domain() && (action->flags & IRQF_PERCPU) && action->name)
		kind = kind_by_name(xen_ipis, action->name);
	irq_begins(kind);
}

static void probe_handler_exit(void *data, int irq, struct irqaction *action, int ret)
{
	if (is_open(OSNOISE_IRQ) && !in_nmi())
		irq_close(irq, action->name);
}

static void probe_vector_entry(void *kind, int vector)
{
	if (watched())
		irq_begins((long)kind);
}

static void probe_vector_exit(void *desc, int vector)
{
	if (is_open(OSNOISE_IRQ))
		irq_close(vector, desc);
}

/* This fires inside an IRQ handler that has been counted already. */
static void probe_ipi_entry(void *data, const char *reason)
{
	int kind = watched() && !in_nmi() ? kind_by_name(arm_ipis, reason) : NOT_IPI;

	if (kind != NOT_IPI)
		ipi_arrived(this_cpu_ptr(&osnoise_per_cpu), kind);
}

static void probe_csd_function(void *data, smp_call_func_t func, call_single_data_t *csd)
{
	if (is_open(OSNOISE_IRQ))
		this_cpu_inc(osnoise_per_cpu.arrival.calls);
}

static void probe_csd_queue(void *data, const unsigned int cpu, unsigned long callsite,
			    smp_call_func_t func, call_single_data_t *csd)
{
	osnoise_ipi_queued(func);
}

static void probe_send_cpu(void *data, const unsigned int cpu, unsigned long callsite,
			   void *callback)
{
	osnoise_ipi_send(cpu, callsite, callback);
}

static void probe_send_cpumask(void *data, const struct cpumask *cpus, unsigned long callsite,
			       void *callback)
{
	unsigned int cpu;

	for_each_cpu_and(cpu, cpus, &osnoise_session.cpus)
		osnoise_ipi_send(cpu, callsite, callback);
}

/* On PREEMPT_RT a softirq can be preempted, and counts as the thread that runs it. */
static void probe_softirq_entry(void *data, unsigned int vector)
{
	if (watched() && !IS_ENABLED(CONFIG_PREEMPT_RT))
		enter(OSNOISE_SOFTIRQ);
}

static void probe_softirq_exit(void *data, unsigned int vector)
{
	struct osnoise_cpu *c = raw_cpu_ptr(&osnoise_per_cpu);
	struct span span;

	if (!is_open(OSNOISE_SOFTIRQ))
		return;
	if (leave(c, OSNOISE_SOFTIRQ, &span))
		trace_softirq_noise(vector, span.start, span.duration);
	finish(c, OSNOISE_SOFTIRQ);
}

static noinline void switch_threads(struct osnoise_cpu *c, bool preempt, struct task_struct *prev,
				    struct task_struct *next)
{
	bool watching = READ_ONCE(c->watching);
	struct span span;

	if (OSNOISE_HAS_TIMERLAT && READ_ONCE(c->wants_stack))
		osnoise_timerlat_switch(c);
	if (watching)
		osnoise_watch_count_holder(c);
	if (is_open(OSNOISE_THREAD) && leave(c, OSNOISE_THREAD, &span))
		trace_thread_noise(prev, span.start, span.duration);

	if (watching ? !osnoise_watch_switch(c, preempt, prev, next) : next == READ_ONCE(c->own))
		return;
	enter(OSNOISE_THREAD);

	/* Idling between timerlat's cycles is timed, as it may end late, but is no interference. */
	if (osnoise_is_timerlat() && is_idle_task(next))
		this_cpu_dec(level_of(OSNOISE_THREAD).count);
}

/* A watched task is followed while it sleeps too. */
static void probe_switch(void *data, bool preempt, struct task_struct *prev,
			 struct task_struct *next, unsigned int prev_state)
{
	if (watched() || this_cpu_read(osnoise_per_cpu.watching))
		switch_threads(this_cpu_ptr(&osnoise_per_cpu), preempt, prev, next);
}

/* No tracepoint spans an NMI, so the front end calls this. */
void osnoise_probe_nmi(bool entering)
{
	struct osnoise_cpu *c = this_cpu_ptr(&osnoise_per_cpu);
	struct span span;

	if (entering && watched()) {
		/* The generic sched_clock() is not relied on in NMIs. */
		if (IS_ENABLED(CONFIG_GENERIC_SCHED_CLOCK))
			count(OSNOISE_NMI);
		else
			enter(OSNOISE_NMI);
	} else if (!entering && is_open(OSNOISE_NMI)) {
		if (leave(c, OSNOISE_NMI, &span))
			trace_nmi_noise(span.start, span.duration);
		finish(c, OSNOISE_NMI);
	}
}

void osnoise_counters_read(const struct osnoise_cpu *c, struct osnoise_counters *now)
{
	now->ipis = osnoise_ipis_arrived(c);
	for (int i = 0; i < OSNOISE_LEVELS; i++)
		now->level[i] = READ_ONCE(c->account.level[i].count);
	now->ipis_sent = osnoise_ipis_sent(c->cpu);
}

void osnoise_counters_subtract(const struct osnoise_counters *end,
			       const struct osnoise_counters *start, struct osnoise_window *window)
{
	for (int i = 0; i < OSNOISE_LEVELS; i++)
		window->count[i] = end->level[i] - start->level[i];
	window->ipis = end->ipis - start->ipis;
	window->ipis_sent = end->ipis_sent - start->ipis_sent;
}

/* In an IRQ: charge the thread and the softirq beneath it only from its start. */
void osnoise_probes_rebase(struct osnoise_cpu *c)
{
	const struct osnoise_context *irq = &c->account.level[OSNOISE_IRQ];

	if (!irq->depth)
		return;

	/* Its start was not seen if it ran before the probes did. */
	if (current != c->own && !c->account.level[OSNOISE_THREAD].depth)
		c->account.level[OSNOISE_THREAD].depth = 1;

	for (enum osnoise_level level = OSNOISE_THREAD; level < OSNOISE_IRQ; level++) {
		struct osnoise_instant at = { irq->start.now,
					      osnoise_account_inner(&c->account, level) };

		osnoise_account_begin(&c->account.level[level], at);
	}
}

/* Let the probes count on this CPU, until c->sampling is cleared. Interrupts are off. */
void osnoise_probes_open(struct osnoise_cpu *c)
{
	osnoise_account_reopen(&c->account);
	osnoise_ipi_forget_senders();
	barrier();
	WRITE_ONCE(c->sampling, true);
}

/*
 * Tracepoints are found by name, since few of them are exported and which exist
 * depends on the configuration. One that is missing can never fire.
 */
struct probe {
	const char *name;
	void *func;
	void *data;
	enum { ALWAYS, FOR_DURATIONS, FOR_WORKLOADS, FOR_SYSCALLS } use;
	bool attached;
	struct tracepoint *tracepoint;
};

#define ENTRY_OF(name, kind)	{ name "_entry", probe_vector_entry, (void *)(long)(kind) }
#define EXIT_OF(name)		{ name "_exit", probe_vector_exit, name, FOR_DURATIONS }

static struct probe probes[] = {
	{ "sched_switch",	probe_switch },
	{ "irq_handler_entry",	probe_handler_entry },
	{ "irq_handler_exit",	probe_handler_exit, .use = FOR_DURATIONS },
	{ "softirq_entry",	probe_softirq_entry },
	{ "softirq_exit",	probe_softirq_exit, .use = FOR_DURATIONS },
	{ "ipi_send_cpu",	probe_send_cpu },
	{ "ipi_send_cpumask",	probe_send_cpumask },
	{ "csd_queue_cpu",	probe_csd_queue, .use = FOR_DURATIONS },
	{ "csd_function_entry",	probe_csd_function, .use = FOR_DURATIONS },
	{ "ipi_entry",		probe_ipi_entry },
	{ "sched_wakeup",	osnoise_watch_wakeup, .use = FOR_WORKLOADS },
	{ "sched_migrate_task",	osnoise_watch_migrate, .use = FOR_WORKLOADS },
	{ "sys_enter",		osnoise_watch_syscall, .use = FOR_SYSCALLS },
	ENTRY_OF("reschedule", OSNOISE_IPI_RESCHEDULE),
	EXIT_OF("reschedule"),
	ENTRY_OF("call_function", OSNOISE_IPI_CALL),
	EXIT_OF("call_function"),
	ENTRY_OF("call_function_single", OSNOISE_IPI_CALL),
	EXIT_OF("call_function_single"),
	ENTRY_OF("irq_work", OSNOISE_IPI_SELF),
	EXIT_OF("irq_work"),
	ENTRY_OF("local_timer", NOT_IPI),
	EXIT_OF("local_timer"),
	ENTRY_OF("x86_platform_ipi", NOT_IPI),
	EXIT_OF("x86_platform_ipi"),
	ENTRY_OF("thermal_apic", NOT_IPI),
	EXIT_OF("thermal_apic"),
	ENTRY_OF("threshold_apic", NOT_IPI),
	EXIT_OF("threshold_apic"),
	ENTRY_OF("deferred_error_apic", NOT_IPI),
	{ "deferred_error_apic_exit", probe_vector_exit, "deferred_error", FOR_DURATIONS },
	ENTRY_OF("error_apic", NOT_IPI),
	EXIT_OF("error_apic"),
	ENTRY_OF("spurious_apic", NOT_IPI),
	EXIT_OF("spurious_apic"),
};

static void find_tracepoint(struct tracepoint *tracepoint, void *unused)
{
	for (size_t i = 0; i < ARRAY_SIZE(probes); i++) {
		if (!strcmp(tracepoint->name, probes[i].name))
			probes[i].tracepoint = tracepoint;
	}
}

static bool has_exits;

static void set_has_exits(bool has)
{
	if (has != has_exits)
		atomic_add(has ? NO_EXITS : -NO_EXITS, &timed_events);
	has_exits = has;
}

/* Attach the probes whose use is in @uses, and detach the rest. Only attaching can fail. */
static int probes_set(unsigned long uses)
{
	bool detached = false;
	int err = 0;

	for (struct probe *p = probes; p < probes + ARRAY_SIZE(probes) && !err; p++) {
		bool wanted = p->tracepoint && (uses & BIT(p->use));

		if (wanted && !p->attached)
			err = tracepoint_probe_register(p->tracepoint, p->func, p->data);
		if (!wanted && p->attached) {
			tracepoint_probe_unregister(p->tracepoint, p->func, p->data);
			detached = true;
		}
		p->attached = wanted && !err;
	}
	if (detached)
		tracepoint_synchronize_unregister();
	if (!err)
		set_has_exits(uses & BIT(FOR_DURATIONS));
	return err;
}

/*
 * Each probe costs every CPU some twenty IPIs to come and go, and half of them
 * only time what the others count. An owner's run does without those until they
 * are wanted. Once they are there they stay, as a context may be open.
 */
static unsigned long uses_for(bool workloads)
{
	unsigned long uses = BIT(ALWAYS);

	if (has_exits || workloads || !osnoise_session.owned || osnoise_settings.hist_ipi_only ||
	    atomic_read(&timed_events) > -NO_EXITS)
		uses |= BIT(FOR_DURATIONS);
	if (workloads)
		uses |= BIT(FOR_WORKLOADS);
	if (workloads && osnoise_settings.workload_syscalls)
		uses |= BIT(FOR_SYSCALLS);
	return uses;
}

int osnoise_probes_attach(void)
{
	int err;

	for_each_kernel_tracepoint(find_tracepoint, NULL);
	err = probes_set(uses_for(osnoise_workloads_exist()));
	if (err)
		probes_set(0);
	else
		osnoise_front_watch_nmis(true);
	return err;
}

/* Follow a change of the workloads or the settings, if there is a session. */
int osnoise_probes_update(bool new_workload)
{
	if (!osnoise_session.sampler)
		return 0;
	return probes_set(uses_for(new_workload || osnoise_workloads_exist()));
}

void osnoise_probes_detach(void)
{
	osnoise_front_watch_nmis(false);
	probes_set(0);
}

static void follow_events(struct work_struct *work)
{
	guard(mutex)(&osnoise_mutex);
	if (osnoise_probes_update(false))
		osnoise_taint("the probes for the noise events could not be attached");
}

static DECLARE_WORK(follow_work, follow_events);

/* These two run under tracepoints_mutex, so no probe can be attached from here. */
int osnoise_timed_event_on(void)
{
	if (atomic_fetch_inc(&timed_events) == -NO_EXITS)
		osnoise_queue_elsewhere(&follow_work);
	return 0;
}

void osnoise_timed_event_off(void)
{
	atomic_dec(&timed_events);
}

void osnoise_probes_exit(void)
{
	cancel_work_sync(&follow_work);
}

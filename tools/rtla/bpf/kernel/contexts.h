/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_BPF_KERNEL_CONTEXTS_H
#define RTLA_BPF_KERNEL_CONTEXTS_H

/*
 * Counting and timing the contexts that take a measured CPU. Each level is written only from that
 * level on the CPU itself, so there is no lock. A net duration leaves out the levels above.
 */
#include "bpf/kernel/edges.h"
#include "bpf/kernel/old_sends.h"
#include "bpf/kernel/watch.h"

#ifdef __TARGET_ARCH_x86
#define IS_X86	true
#else
#define IS_X86	false
#endif

/*
 * The verifier removes a branch on the configuration, but not the two instructions that load it,
 * and an interrupt has twenty such branches. So each probe on interrupts is compiled twice: once
 * with the usual configuration of "why" as constants, and once for any other.
 */
#define SETTING(name)	(usual ? ((struct probe_config) USUAL_CONFIG).name : config.name)

#define INTERRUPT_PROBE(name)								\
	static __always_inline int on_##name(bool usual, __u64 *args);			\
	SEC("raw_tp")									\
	int name(__u64 *args)								\
	{										\
		return config.usual ? on_##name(true, args) : on_##name(false, args);	\
	}										\
	static __always_inline int on_##name(bool usual, __u64 *args)

/* Count a context that begins. Returns true if it is in a window. */
static __always_inline bool count_context(bool usual, struct probe_cpu *cpu, enum probe_level level,
					  __u64 start_ns, __u64 now_ns)
{
	bool counts = SETTING(watches) ? watch_interrupted(start_ns, now_ns) : cpu->sampling;

	if (counts)
		cpu->count[level]++;
	WRITE_ONCE(cpu->entries, cpu->entries + 1);
	return counts;
}

static __always_inline bool enter(bool usual, struct probe_cpu *cpu, enum probe_level level,
				  struct context_name name)
{
	struct probe_context *context = &cpu->contexts[level];
	bool outermost, counts;
	__u64 now_ns;

	if (SETTING(edges)) {
		record_edge(cpu, RECORD_ENTRY, level, name);
		return false;
	}
	if (!SETTING(times))
		return count_context(usual, cpu, level, 0, 0);

	outermost = !context->depth++;
	barrier();
	now_ns = bpf_ktime_get_ns();
	if (outermost)
		context_begin(cpu, level, now_ns);
	counts = count_context(usual, cpu, level, now_ns, now_ns);
	if (outermost)
		context->counted = counts;
	return counts;
}

static __always_inline __u64 net_duration(struct probe_cpu *cpu, enum probe_level level,
					  __u64 now_ns)
{
	struct probe_context *context = &cpu->contexts[level];
	__s64 ns = now_ns - context->start_ns - (inner_ns(cpu, level) - context->inner_ns);

	return ns > 0 ? ns : 0;
}

/* The helper that reads a name costs as much as the rest of a record, so it runs once in each turn. */
static __always_inline void note_running(struct probe_cpu *cpu)
{
	if (READ_ONCE(cpu->knows_running))
		return;
	read_current(&cpu->running);
	barrier();
	WRITE_ONCE(cpu->knows_running, true);
}

static __always_inline void record_context(bool usual, struct probe_cpu *cpu,
					   enum probe_level level,
					   __u64 duration_ns, struct context_name name,
					   __u64 now_ns)
{
	struct probe_ring *ring = SETTING(records) ? ring_claim(cpu) : NULL;
	struct probe_record *record;

	if (!ring)
		return;
	if (level == PROBE_THREAD)
		write_identity(ring, current_task(), now_ns);
	else
		note_running(cpu);
	record = record_begin(ring, RECORD_CONTEXT, now_ns);
	if (record) {
		write_context_name(record, level, name);
		if (level == PROBE_THREAD)
			read_current(&record->task);
		else
			record->task = cpu->running;
		record->context.start_ns = cpu->contexts[level].start_ns;
		record->context.duration_ns = duration_ns;
		record_end(ring);
	}
	ring_release(ring);
}

/* For an IRQ or a softirq. An exit with no entry is ignored. */
static __always_inline void leave(bool usual, struct probe_cpu *cpu, enum probe_level level,
				  struct context_name name)
{
	struct probe_context *context = &cpu->contexts[level];
	__u64 now_ns, ns;

	if (SETTING(edges)) {
		record_edge(cpu, RECORD_EXIT, level, (struct context_name) { 0 });
		return;
	}
	if (context->depth != 1) {
		context->depth -= !!context->depth;
		return;
	}
	now_ns = bpf_ktime_get_ns();
	if (context->counted) {
		ns = net_duration(cpu, level, now_ns);
		WRITE_ONCE(context->spent_ns, context->spent_ns + ns);
		record_context(usual, cpu, level, ns, name, now_ns);
		if (SETTING(ipi_histogram) && level == PROBE_IRQ && cpu->in_ipi)
			histogram_add(cpu->index, ns);
	}
	if (level == PROBE_IRQ) {
		if (SETTING(ipi_histogram))
			cpu->in_ipi = false;
		if (!IS_X86)
			cpu->ipi_reason = 0;
	}
	barrier();
	context->depth = 0;
	if (SETTING(watches))
		watch_resumed(now_ns);
}

/* The loop could not stop counting at exactly the Nth IPI, as the next may come before it runs. */
static __always_inline void count_ipi(bool usual, struct probe_cpu *cpu)
{
	struct probe_control *limits = SETTING(stops_on_ipis) ? element(&control, 0) : NULL;

	cpu->ipis++;
	if (SETTING(ipi_histogram))
		cpu->in_ipi = true;
	if (limits && limits->stop_ipis && cpu->ipis >= limits->stop_ipis)
		cpu->sampling = false;
}

/* Note that this CPU enters or leaves an interrupt. Returns the CPU if it is measured. */
static __always_inline struct probe_cpu *track(bool usual, enum record_flag flag, bool entering)
{
	struct probe_cpu *cpu = this_cpu();

	if (cpu && SETTING(tracks_interrupts))
		cpu->interrupt_flags = entering ? cpu->interrupt_flags | flag :
						  cpu->interrupt_flags & ~flag;
	/* A CPU that is not measured is never sampling, so mere counting need not ask. */
	if (SETTING(counts) && !SETTING(times))
		return cpu;
	return cpu && cpu->measured ? cpu : NULL;
}

#ifdef __TARGET_ARCH_x86
#define CALL_FUNCTION_SINGLE_VECTOR	0xfb
#define CALL_FUNCTION_VECTOR		0xfc

/* These three serve all the system vectors, which fire no irq_handler event. */
INTERRUPT_PROBE(vector_entry)
{
	struct probe_cpu *cpu = track(usual, RECORD_IN_IRQ, true);

	if (cpu)
		enter(usual, cpu, PROBE_IRQ, (struct context_name) { args[0], RECORD_VECTOR });
	return 0;
}

INTERRUPT_PROBE(ipi_vector_entry)
{
	struct probe_cpu *cpu = track(usual, RECORD_IN_IRQ, true);
	__u32 vector = args[0];

	if (!cpu)
		return 0;
	if ((SETTING(counts) || SETTING(edges)) &&
	    enter(usual, cpu, PROBE_IRQ, (struct context_name) { vector, RECORD_VECTOR }))
		count_ipi(usual, cpu);
	if (SETTING(call_queue_offset) &&
	    (vector == CALL_FUNCTION_VECTOR || vector == CALL_FUNCTION_SINGLE_VECTOR))
		record_queued_calls(cpu);
	return 0;
}

INTERRUPT_PROBE(vector_exit)
{
	struct probe_cpu *cpu = track(usual, RECORD_IN_IRQ, false);

	if (cpu)
		leave(usual, cpu, PROBE_IRQ, (struct context_name) { args[0], RECORD_VECTOR });
	return 0;
}

/* Each NMI runs every handler, so one that has run already shows that the next NMI has begun. */
static __always_inline bool begins_nmi(struct probe_cpu *cpu, __u64 handler)
{
	for (int i = 0; i < PROBE_NMI_HANDLERS && cpu->nmi_handlers[i] != handler; i++) {
		if (!cpu->nmi_handlers[i]) {
			cpu->nmi_handlers[i] = handler;
			return !i;
		}
		if (i == PROBE_NMI_HANDLERS - 1)
			return false;
	}
	__builtin_memset(cpu->nmi_handlers, 0, sizeof(cpu->nmi_handlers));
	cpu->nmi_handlers[0] = handler;
	return true;
}

/* This fires after each handler, with the time that it took. rtla puts the NMI together. */
SEC("raw_tp")
int nmi_handler(__u64 *args)
{
	struct probe_cpu *cpu = measured_cpu();
	struct call call = { RECORD_NMI_HANDLER, .function = args[0], .work = (__u32)args[1] };
	__u64 now_ns = config.times ? bpf_ktime_get_ns() : 0;
	struct probe_context *nmi;

	if (!cpu)
		return 0;
	nmi = &cpu->contexts[PROBE_NMI];
	if (config.edges) {
		nmi->counted = true;
	} else if (begins_nmi(cpu, call.function)) {
		nmi->counted = count_context(false, cpu, PROBE_NMI, now_ns - call.work, now_ns);
		call.flags = RECORD_NEW_NMI;
	} else if (config.watches) {
		watch_interrupted(now_ns - call.work, now_ns);
	}

	call.flags |= (__u32)args[2] ? RECORD_HANDLED : 0;
	if (config.times && nmi->counted)
		WRITE_ONCE(nmi->spent_ns, nmi->spent_ns + call.work);
	if (config.records && nmi->counted)
		record_call(cpu, &call);
	if (config.watches)
		watch_resumed(bpf_ktime_get_ns());
	return 0;
}

/* Xen's IPIs are per-CPU interrupts called resched0, callfunc0, callfuncsingle0 and irqwork0. */
static __always_inline bool is_xen_ipi(struct irqaction *action)
{
	char name[4] = "";

	if (!config.xen || !(BPF_CORE_READ(action, flags) & IRQF_PERCPU))
		return false;
	bpf_probe_read_kernel(name, sizeof(name), BPF_CORE_READ(action, name));
	return !__builtin_memcmp(name, "resc", 4) || !__builtin_memcmp(name, "call", 4) ||
	       !__builtin_memcmp(name, "irqw", 4);
}
#else
static __always_inline bool is_xen_ipi(struct irqaction *action)
{
	return false;
}

/* This fires inside an IRQ handler that has been counted already. A timer broadcast is no IPI. */
SEC("raw_tp")
int ipi_entry(__u64 *args)
{
	struct probe_cpu *cpu = measured_cpu();
	char initial = 0;

	if (!cpu)
		return 0;
	bpf_probe_read_kernel(&initial, sizeof(initial), (void *)args[0]);
	if (config.counts && initial != 'T' &&
	    (config.times ? cpu->contexts[PROBE_IRQ].counted : cpu->sampling))
		count_ipi(false, cpu);
	if (config.edges)
		record_edge(cpu, RECORD_ENTRY, PROBE_IRQ,
			    (struct context_name) { 0, RECORD_IPI_REASON, (const char *)args[0] });
	cpu->ipi_reason = args[0];
	if (config.call_queue_offset && initial == 'F')
		record_queued_calls(cpu);
	return 0;
}
#endif

INTERRUPT_PROBE(irq_handler_entry)
{
	struct irqaction *action = (struct irqaction *)args[1];
	struct probe_cpu *cpu = track(usual, RECORD_IN_IRQ, true);
	struct context_name name = { args[0] };

	if (cpu && SETTING(edges))
		name.text = BPF_CORE_READ(action, name);
	if (cpu && enter(usual, cpu, PROBE_IRQ, name) && is_xen_ipi(action))
		count_ipi(usual, cpu);
	return 0;
}

INTERRUPT_PROBE(irq_handler_exit)
{
	struct irqaction *action = (struct irqaction *)args[1];
	struct probe_cpu *cpu = track(usual, RECORD_IN_IRQ, false);
	struct context_name name = { args[0] };

	if (!cpu)
		return 0;
	name.flags = cpu->ipi_reason ? RECORD_IPI_REASON : 0;
	if (SETTING(records) && !SETTING(edges))
		name.text = (const char *)cpu->ipi_reason ?: BPF_CORE_READ(action, name);
	leave(usual, cpu, PROBE_IRQ, name);
	return 0;
}

INTERRUPT_PROBE(softirq_entry)
{
	struct probe_cpu *cpu = track(usual, RECORD_IN_SOFTIRQ, true);

	if (cpu)
		enter(usual, cpu, PROBE_SOFTIRQ, (struct context_name) { args[0] });
	return 0;
}

INTERRUPT_PROBE(softirq_exit)
{
	struct probe_cpu *cpu = track(usual, RECORD_IN_SOFTIRQ, false);

	if (cpu)
		leave(usual, cpu, PROBE_SOFTIRQ, (struct context_name) { args[0] });
	return 0;
}

static __always_inline void thread_leaves(struct probe_cpu *cpu, __u64 now_ns)
{
	struct probe_context *thread = &cpu->contexts[PROBE_THREAD];
	struct context_name name = { (__s32)bpf_get_current_pid_tgid() };

	if (!thread->depth)
		return;
	thread->depth = 0;
	/* A watched thread's wait may have begun before the run, or at a wake-up elsewhere. */
	if (config.watches) {
		if (!watch_sampled_between(&cpu->watch, WINDOWS, thread->start_ns, now_ns))
			return;
		cpu->count[PROBE_THREAD]++;
	}
	record_context(false, cpu, PROBE_THREAD, net_duration(cpu, PROBE_THREAD, now_ns), name,
		       now_ns);
}

/* Beside a tracer, which records the thread itself as it leaves. */
static __always_inline void identify_thread(struct probe_cpu *cpu, struct task_struct *next)
{
	struct probe_ring *ring = ring_claim(cpu);

	if (!ring)
		return;
	write_identity(ring, next, bpf_ktime_get_ns());
	ring_release(ring);
}

SEC("raw_tp")
int sched_switch(__u64 *args)
{
	struct task_struct *prev = (struct task_struct *)args[1];
	struct task_struct *next = (struct task_struct *)args[2];
	struct probe_cpu *cpu = measured_cpu();
	__u64 now_ns;

	if (!cpu)
		return 0;
	if (config.edges) {
		record_switch(cpu, (__u8)args[0], prev, next);
		return 0;
	}
	if (!config.counts) {
		identify_thread(cpu, next);
		return 0;
	}

	now_ns = config.times ? bpf_ktime_get_ns() : 0;
	cpu->knows_running = false;
	if (config.watches) {
		if (!watch_enter(&cpu->watch))
			return 0;
		watch_catch_up(cpu);
		thread_leaves(cpu, now_ns);
		watch_switch(cpu, (__u8)args[0], prev, next, now_ns);
		watch_leave(&cpu->watch);
		return 0;
	}

	thread_leaves(cpu, now_ns);
	if (BPF_CORE_READ(next, pid) != cpu->own && count_context(false, cpu, PROBE_THREAD, 0, 0) &&
	    config.times) {
		cpu->contexts[PROBE_THREAD].depth = 1;
		context_begin(cpu, PROBE_THREAD, now_ns);
	}
	return 0;
}

#endif /* RTLA_BPF_KERNEL_CONTEXTS_H */

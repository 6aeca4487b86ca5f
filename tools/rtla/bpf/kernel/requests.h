/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_BPF_KERNEL_REQUESTS_H
#define RTLA_BPF_KERNEL_REQUESTS_H

/* The probes that name causes: what is asked of a measured CPU and by whom, and what then runs. */
#include "bpf/kernel/stacks.h"
#include "bpf/kernel/watch.h"

struct call {
	__u8 kind;
	__u16 flags;
	__s32 target;
	__u64 function;
	__u64 site;
	__u64 work;
	struct task_struct *woken;
};

static __always_inline void write_call(struct probe_ring *ring, const struct call *call,
				       __u64 targets, __u64 now_ns)
{
	struct probe_record *record = record_begin(ring, call->kind, now_ns);

	if (!record)
		return;
	record->flags = call->flags;
	record->target = call->target;
	read_current(&record->task);
	record->call.function = call->function;
	record->call.site = call->site;
	record->call.work = call->work;
	record->call.targets = targets;
	if (call->woken)
		read_task(&record->call.woken, call->woken);
	record_end(ring);
}

/* Is the innermost context one that counts? On PREEMPT_RT, timers run in a thread. */
static __always_inline bool in_counted_context(const struct probe_cpu *cpu, __u64 now_ns)
{
	if (cpu->contexts[PROBE_IRQ].depth)
		return cpu->contexts[PROBE_IRQ].counted;
	if (cpu->contexts[PROBE_SOFTIRQ].depth)
		return cpu->contexts[PROBE_SOFTIRQ].counted;
	if (config.watches)
		return cpu->watch.state >= WATCH_WAITING && watch_is_sampling(&cpu->watch, now_ns);
	return cpu->sampling;
}

/* Something runs on this CPU. */
static __always_inline void record_call(struct probe_cpu *cpu, struct call *call)
{
	struct probe_ring *ring = ring_claim(cpu);
	__u64 now_ns;

	if (!ring)
		return;
	now_ns = bpf_ktime_get_ns();
	call->target = bpf_get_smp_processor_id();
	if (config.counts && (call->kind == RECORD_CALL || call->kind == RECORD_TIMER) &&
	    !in_counted_context(cpu, now_ns))
		call->flags |= RECORD_UNCOUNTED;
	write_call(ring, call, 0, now_ns);
	ring_release(ring);
}

/* The running task asks something of call->target, or of the @targets from there on. */
static __always_inline void record_request(void *context, struct call *call, __u64 targets)
{
	struct probe_cpu *cpu = this_cpu();
	struct probe_ring *ring = cpu ? ring_claim(cpu) : NULL;
	__u32 flags;
	__u64 now_ns;

	if (!ring)
		return;
	now_ns = bpf_ktime_get_ns();
	flags = interrupt_flags(cpu);
	if (!flags)
		write_identity(ring, current_task(), now_ns);
	if (config.stacks && (targets || is_measured(call->target)) &&
	    save_stacks(context, ring, !flags, now_ns))
		flags |= RECORD_HAS_STACK;
	call->flags |= flags;
	write_call(ring, call, targets, now_ns);
	ring_release(ring);
}

/* A program's name is that of its tracepoint. */

SEC("raw_tp")
int csd_queue_cpu(__u64 *args)
{
	struct call call = { RECORD_CALL_QUEUED, 0, args[0], .site = args[1], .function = args[2] };

	if (is_measured(call.target))
		record_request(args, &call, 0);
	return 0;
}

/* A call's send adds nothing to its queueing. What is left is reschedules, and irq_work at home. */
SEC("raw_tp")
int ipi_send_cpu(__u64 *args)
{
	struct call call = { RECORD_IPI_SENT, 0, args[0], .site = args[1], .function = args[2] };

	if (is_measured(call.target) &&
	    (!call.function || call.target == bpf_get_smp_processor_id()))
		record_request(args, &call, 0);
	return 0;
}

SEC("raw_tp")
int workqueue_queue_work(__u64 *args)
{
	struct pool_workqueue *queue = (struct pool_workqueue *)args[1];
	struct work_struct *work = (struct work_struct *)args[2];
	struct call call = { RECORD_WORK_QUEUED, 0, BPF_CORE_READ(queue, pool, cpu) };

	if (!config.all_work && !is_measured(call.target))
		return 0;
	call.function = (__u64)BPF_CORE_READ(work, func);
	call.work = (__u64)work;
	record_request(args, &call, 0);
	return 0;
}

SEC("tp_btf/sched_waking")
int sched_waking(__u64 *args)
{
	struct task_struct *task = (struct task_struct *)args[0];
	struct call call = { RECORD_WAKING, 0, typed_task_cpu(task), .woken = task };

	if (is_measured(call.target))
		record_request(args, &call, 0);
	return 0;
}

static __always_inline struct probe_cpu *measured_cpu(void)
{
	struct probe_cpu *cpu = this_cpu();

	return cpu && cpu->measured ? cpu : NULL;
}

SEC("raw_tp")
int csd_function_entry(__u64 *args)
{
	struct probe_cpu *cpu = measured_cpu();
	struct call call = { RECORD_CALL, .function = args[0] };

	if (!cpu)
		return 0;
	call.flags = cpu->contexts[PROBE_IRQ].depth ? RECORD_IN_IRQ : 0;
	record_call(cpu, &call);
	return 0;
}

SEC("raw_tp")
int workqueue_execute_start(__u64 *args)
{
	struct work_struct *work = (struct work_struct *)args[0];
	struct probe_cpu *cpu = config.all_work ? this_cpu() : measured_cpu();
	struct call call = { RECORD_WORK, .work = (__u64)work };

	if (!cpu)
		return 0;
	call.function = (__u64)BPF_CORE_READ(work, func);
	record_call(cpu, &call);
	return 0;
}

SEC("raw_tp")
int hrtimer_expire_entry(__u64 *args)
{
	struct hrtimer *timer = (struct hrtimer *)args[0];
	struct probe_cpu *cpu = measured_cpu();
	struct call call = { RECORD_TIMER };

	if (!cpu)
		return 0;
	call.function = (__u64)BPF_CORE_READ(timer, function);
	record_call(cpu, &call);
	return 0;
}

SEC("raw_tp")
int timer_expire_entry(__u64 *args)
{
	struct timer_list *timer = (struct timer_list *)args[0];
	struct probe_cpu *cpu = measured_cpu();
	struct call call = { RECORD_TIMER };

	if (!cpu)
		return 0;
	call.function = (__u64)BPF_CORE_READ(timer, function);
	record_call(cpu, &call);
	return 0;
}

SEC("raw_tp")
int tick_stop(__u64 *args)
{
	struct probe_cpu *cpu = measured_cpu();
	struct probe_ring *ring = cpu ? ring_claim(cpu) : NULL;
	struct probe_record *record;

	if (!ring)
		return 0;
	record = record_begin(ring, RECORD_TICK_STOP, bpf_ktime_get_ns());
	if (record) {
		read_current(&record->task);
		record->tick_stop.stopped = args[0];
		record->tick_stop.dependency = args[1];
		record_end(ring);
	}
	ring_release(ring);
	return 0;
}

#endif /* RTLA_BPF_KERNEL_REQUESTS_H */

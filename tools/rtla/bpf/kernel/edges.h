/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Recording the edges of contexts, for threads that rtla follows as they come and go. The probes
 * keep no state, so the CPUs and the threads can change at any time and with no IPI.
 */
#ifndef RTLA_BPF_KERNEL_EDGES_H
#define RTLA_BPF_KERNEL_EDGES_H

#include "bpf/kernel/requests.h"

struct context_name {
	__s32 id;
	__u16 flags;
	const char *text;	/* in the kernel, or NULL */
};

static __always_inline void write_context_name(struct probe_record *record, enum probe_level level,
					       struct context_name name)
{
	record->flags = name.flags;
	record->level = level;
	record->context.id = name.id;
	record->context.name[0] = '\0';
	if (name.text)
		bpf_probe_read_kernel_str(record->context.name, PROBE_NAME_SIZE, name.text);
}

static __always_inline void record_edge(struct probe_cpu *cpu, enum record_kind kind,
					enum probe_level level, struct context_name name)
{
	struct probe_ring *ring = ring_claim(cpu);
	struct probe_record *record;

	cpu->contexts[level].depth = kind == RECORD_ENTRY;
	if (!ring)
		return;
	record = record_begin(ring, kind, bpf_ktime_get_ns());
	if (record) {
		write_context_name(record, level, name);
		read_current(&record->task);
		record_end(ring);
	}
	ring_release(ring);
}

static __always_inline void record_switch(struct probe_cpu *cpu, bool preempted,
					  struct task_struct *prev, struct task_struct *next)
{
	struct probe_ring *ring = ring_claim(cpu);
	__u64 now_ns = bpf_ktime_get_ns();
	struct probe_record *record;

	if (!ring)
		return;
	write_identity(ring, prev, now_ns);
	record = record_begin(ring, RECORD_SWITCH, now_ns);
	if (record) {
		read_current(&record->task);
		read_task(&record->sched.next, next);
		record->sched.prio = BPF_CORE_READ(prev, prio);
		record->sched.state = preempted ? 0 : task_state(prev);
		record_end(ring);
	}
	ring_release(ring);
}

/* Something happens to a task of a measured CPU. Who does it is of no interest. */
static __always_inline void record_placement(enum record_kind kind, __u64 task, __u32 from,
					     __u32 to)
{
	struct call call = { kind, 0, from, .work = to, .woken = (struct task_struct *)task };
	struct probe_ring *ring;
	struct probe_cpu *cpu;

	cpu = is_measured(from) || (kind == RECORD_MIGRATED && is_measured(to)) ? this_cpu() : NULL;
	ring = cpu ? ring_claim(cpu) : NULL;
	if (!ring)
		return;
	write_call(ring, &call, 0, bpf_ktime_get_ns());
	ring_release(ring);
}

SEC("tp_btf/sched_wakeup")
int record_wakeup(__u64 *args)
{
	record_placement(RECORD_WOKEN, args[0], typed_task_cpu((struct task_struct *)args[0]), 0);
	return 0;
}

SEC("raw_tp")
int record_first_wakeup(__u64 *args)
{
	record_placement(RECORD_WOKEN, args[0], task_cpu((struct task_struct *)args[0]), 0);
	return 0;
}

SEC("raw_tp")
int record_migration(__u64 *args)
{
	record_placement(RECORD_MIGRATED, args[0], task_cpu((struct task_struct *)args[0]),
			 args[1]);
	return 0;
}

#endif

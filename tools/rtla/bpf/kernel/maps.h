/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_BPF_KERNEL_MAPS_H
#define RTLA_BPF_KERNEL_MAPS_H

/* The maps, and writing records. rtla sets the number of entries of each array before loading. */
#include <linux/bpf.h>
#include <stdbool.h>
#include <stddef.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>

/* clang has no BPF code for this, which the histogram's header uses. */
#define __builtin_clzll(x)	leading_zeros(x)

static __always_inline int leading_zeros(__u64 bits)
{
	for (int shift = 1; shift < 64; shift *= 2)
		bits |= bits >> shift;
	return __builtin_popcountll(~bits);
}

#include <linux/osnoise_hist.h>

#include "bpf/kernel/types.h"
#include "bpf/shared.h"

#define READ_ONCE(x)		(*(const volatile typeof(x) *)&(x))
#define WRITE_ONCE(x, value)	(*(volatile typeof(x) *)&(x) = (value))

const volatile struct probe_config config SEC(".rodata.config");

#define SHARED_ARRAY(name, element)			\
	struct {					\
		__uint(type, BPF_MAP_TYPE_ARRAY);	\
		__uint(map_flags, BPF_F_MMAPABLE);	\
		__uint(max_entries, 1);			\
		__uint(value_size, sizeof(element));	\
		__uint(key_size, sizeof(__u32));	\
	} name SEC(".maps")

SHARED_ARRAY(control, struct probe_control);
SHARED_ARRAY(cpus, struct probe_cpu);
SHARED_ARRAY(records, struct probe_record);
SHARED_ARRAY(histograms, struct osnoise_hist);		/* one for each measured CPU */
SHARED_ARRAY(buckets, struct osnoise_hist_slot);	/* their slots */

static __always_inline void *element(void *array, __u32 index)
{
	return bpf_map_lookup_elem(array, &index);
}

static __always_inline struct probe_cpu *this_cpu(void)
{
	return element(&cpus, bpf_get_smp_processor_id());
}

static __always_inline __u64 measured_word(__u64 word)
{
	const struct probe_control *shared = element(&control, 0);

	barrier_var(word);
	return shared && word < PROBE_MAX_CPUS / 64 ? shared->measured[word] : 0;
}

/* For another CPU. Its struct probe_cpu would tell too, but that cache line should stay there. */
static __always_inline bool is_measured(__u64 cpu)
{
	return measured_word(cpu / 64) >> (cpu % 64) & 1;
}

/* A store that other CPUs see after the earlier ones. Linux 5.10 has no exchange; x86 needs none. */
static __always_inline void publish(__u64 *word, __u64 value)
{
	barrier();
#ifdef __TARGET_ARCH_x86
	WRITE_ONCE(*word, value);
#else
	__sync_lock_test_and_set(word, value);
#endif
	barrier();
}

/* Returns a ring that is the caller's until ring_release(), or NULL. */
static __always_inline struct probe_ring *ring_claim(struct probe_cpu *cpu)
{
	if (cpu->frozen)
		return NULL;
	for (int i = 0; i < PROBE_KERNEL_RINGS; i++) {
		struct probe_ring *ring = &cpu->rings[i];

		if (!READ_ONCE(ring->busy)) {
			WRITE_ONCE(ring->busy, true);
			/* Or clang would work the address out again from @i, at each use. */
			barrier_var(ring);
			barrier();
			return ring;
		}
	}
	cpu->lost++;
	return NULL;
}

static __always_inline void ring_release(struct probe_ring *ring)
{
	barrier();
	WRITE_ONCE(ring->busy, false);
}

static __always_inline struct probe_record *record_begin(struct probe_ring *ring,
							 enum record_kind kind, __u64 now_ns)
{
	struct probe_record *record = element(&records, ring->first + (ring->head & ring->mask));

	if (record) {
		record->time_ns = now_ns;
		record->kind = kind;
		record->flags = 0;
	}
	return record;
}

static __always_inline void record_end(struct probe_ring *ring)
{
	publish(&ring->head, ring->head + 1);
}

static __always_inline void read_current(struct probe_task *task)
{
	__u64 ids = bpf_get_current_pid_tgid();

	task->pid = (__s32)ids;
	task->tgid = (__s32)(ids >> 32);
	bpf_get_current_comm(task->comm, sizeof(task->comm));
}

static __always_inline void read_task(struct probe_task *task, struct task_struct *from)
{
	task->pid = BPF_CORE_READ(from, pid);
	task->tgid = BPF_CORE_READ(from, tgid);
	bpf_core_read(task->comm, sizeof(task->comm), &from->comm);
}

static __always_inline struct task_struct *current_task(void)
{
	return (struct task_struct *)bpf_get_current_task();
}

static __always_inline __u32 task_cpu(struct task_struct *task)
{
	if (bpf_core_field_exists(task->thread_info.cpu))
		return BPF_CORE_READ(task, thread_info.cpu);
	return BPF_CORE_READ((struct task_struct___before_5_16 *)task, cpu);
}

/* The same for an argument of a tp_btf program, which can be read with no helper. */
static __always_inline __u32 typed_task_cpu(struct task_struct *task)
{
	if (bpf_core_field_exists(task->thread_info.cpu))
		return task->thread_info.cpu;
	return ((struct task_struct___before_5_16 *)task)->cpu;
}

static __always_inline __u32 task_state(struct task_struct *task)
{
	if (bpf_core_field_exists(task->__state))
		return BPF_CORE_READ(task, __state);
	return BPF_CORE_READ((struct task_struct___before_5_16 *)task, state);
}

/* BPF can name a per-CPU variable only on some kernels, but every task leads to its run queue. */
static __always_inline __u64 own_run_queue(struct probe_cpu *cpu)
{
	struct task_struct *task;

	if (!cpu->run_queue) {
		task = current_task();
		if (bpf_core_field_exists(task->se.cfs_rq))
			cpu->run_queue = (__u64)BPF_CORE_READ(task, se.cfs_rq, rq);
	}
	return cpu->run_queue;
}

/* Returns enum record_flag. */
static __always_inline __u32 interrupt_flags(struct probe_cpu *cpu)
{
	struct task_struct *task = current_task();
	__u32 count = 0;

	if (config.tracks_interrupts)
		return cpu->interrupt_flags;
#ifdef __TARGET_ARCH_x86
	bpf_probe_read_kernel(&count, sizeof(count),
			      (void *)(own_run_queue(cpu) + config.preempt_count_offset));
#else
	count = BPF_CORE_READ(task, thread_info.preempt_count);
#endif
	/* PREEMPT_RT counts softirqs in the task. */
	if (bpf_core_field_exists(task->softirq_disable_cnt))
		count |= BPF_CORE_READ(task, softirq_disable_cnt) & SOFTIRQ_OFFSET;
	return (count & config.interrupt_mask ? RECORD_IN_IRQ : 0) |
	       (count & SOFTIRQ_OFFSET ? RECORD_IN_SOFTIRQ : 0);
}

#endif /* RTLA_BPF_KERNEL_MAPS_H */

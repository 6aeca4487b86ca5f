/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_BPF_KERNEL_STACKS_H
#define RTLA_BPF_KERNEL_STACKS_H

/*
 * A sender's stacks. The kernel unwinds its own. A program may have no frame pointers, so its
 * registers and the top of its stack are copied for rtla to unwind.
 */
#include "bpf/kernel/identity.h"

#define CHUNK		256	/* so that a read which runs off the stack's end loses little */

#ifdef __TARGET_ARCH_x86
#define REGISTERS	21
#define STACK_POINTER	19
#define THREAD_SIZE	16384
#define is_64_bit(registers)	((__u16)(registers)[17] == 0x33)
#else
#define REGISTERS	34
#define STACK_POINTER	31
#define is_64_bit(registers)	(!((registers)[33] & 0x1f))
#endif

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 4096);
} stacks SEC(".maps");

/* The helper is from Linux 5.15. Before that, x86 has them at the very top of the kernel stack. */
static __always_inline const void *user_registers(struct task_struct *task)
{
#ifdef __TARGET_ARCH_x86
	if (!bpf_core_enum_value_exists(enum bpf_func_id, BPF_FUNC_task_pt_regs))
		return BPF_CORE_READ(task, stack) + THREAD_SIZE - REGISTERS * sizeof(__u64);
#endif
	return (const void *)bpf_task_pt_regs(bpf_get_current_task_btf());
}

static __always_inline void copy_user_stack(struct probe_user_stack *user, struct task_struct *task)
{
	const char *top;

	user->size = 0;
	user->code_end = BPF_CORE_READ(task, mm, end_code);
	bpf_probe_read_kernel(user->registers, REGISTERS * sizeof(__u64), user_registers(task));
	if (!is_64_bit(user->registers))
		return;

	top = (const char *)user->registers[STACK_POINTER];
	if (!bpf_probe_read_user(user->bytes, PROBE_USER_STACK_SIZE, top)) {
		user->size = PROBE_USER_STACK_SIZE;
		return;
	}
	for (__u64 at = 0; at < PROBE_USER_STACK_SIZE; at += CHUNK) {
		if (bpf_probe_read_user(user->bytes + at, CHUNK, top + at))
			return;
		user->size = at + CHUNK;
	}
}

static __always_inline void fill_stacks(void *context, struct probe_stacks *saved,
					const struct probe_ring *ring, __u64 now_ns)
{
	__u64 ids = bpf_get_current_pid_tgid();

	saved->position = ring->head;
	saved->time_ns = now_ns;
	saved->ring = ring->id;
	saved->pid = (__s32)ids;
	saved->tgid = (__s32)(ids >> 32);
	saved->kernel_size = bpf_get_stack(context, saved->kernel, sizeof(saved->kernel), 0);
}

/* Save the stacks for the next record of @ring. A wake-up of the reader would be a self-IPI. */
static __always_inline bool save_stacks(void *context, const struct probe_ring *ring,
					bool in_task, __u64 now_ns)
{
	struct task_struct *task = current_task(), *parent = task;
	struct probe_control *shared;
	struct probe_stacks *saved;

	if (in_task && BPF_CORE_READ(task, mm) &&
	    !(BPF_CORE_READ(task, flags) & PF_KTHREAD)) {
		saved = bpf_ringbuf_reserve(&stacks, sizeof(*saved), 0);
		if (!saved)
			goto lost;
		copy_user_stack(&saved->user, task);
		for (int i = 0; i < PROBE_PARENTS; i++) {
			parent = BPF_CORE_READ(parent, real_parent);
			saved->parents[i] = BPF_CORE_READ(parent, tgid);
		}
	} else {
		saved = bpf_ringbuf_reserve(&stacks, offsetof(struct probe_stacks, user), 0);
		if (!saved)
			goto lost;
	}
	fill_stacks(context, saved, ring, now_ns);
	bpf_ringbuf_submit(saved, BPF_RB_NO_WAKEUP);
	return true;
lost:
	shared = element(&control, 0);
	if (shared)
		__sync_fetch_and_add(&shared->lost_stacks, 1);
	return false;
}

#endif /* RTLA_BPF_KERNEL_STACKS_H */

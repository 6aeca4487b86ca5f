/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_BPF_KERNEL_OLD_SENDS_H
#define RTLA_BPF_KERNEL_OLD_SENDS_H

/*
 * Senders and functions on a kernel with no events for them, as before Linux 6.5.
 *
 * The sender is whoever raises the interrupt, so a call that joins one under way has none. The
 * functions are read from the target's queue of calls, if rtla could find that.
 */
#include "bpf/kernel/requests.h"

#define MAX_QUEUED_CALLS	16

static __always_inline __u64 queue_head(__u64 run_queue)
{
	__u64 head = 0;

	if (config.call_queue_offset && run_queue)
		bpf_probe_read_kernel(&head, sizeof(head),
				      (void *)(run_queue + config.call_queue_offset));
	return head;
}

/* Fill in @call from the queue's entry at @address. Returns the next one's. */
static __always_inline __u64 read_queued_call(__u64 address, struct call *call)
{
	struct queued_call entry = { 0 };
	__u32 type;

	bpf_probe_read_kernel(&entry, sizeof(entry), (void *)address);
	type = entry.flags & CSD_TYPE_MASK;
	call->function = type == CSD_TYPE_TTWU ? PROBE_WAKE_UP_FUNCTION : entry.function;
	call->flags = type == CSD_TYPE_IRQ_WORK ? RECORD_IRQ_WORK : 0;
	return entry.next;
}

/* At the start of a function-call IPI. As on later kernels, irq_work has no record that it ran. */
static __always_inline void record_queued_calls(struct probe_cpu *cpu)
{
	__u64 address = queue_head(own_run_queue(cpu));

	for (int i = 0; i < MAX_QUEUED_CALLS && address; i++) {
		struct call call = { RECORD_CALL };

		address = read_queued_call(address, &call);
		if (call.flags)
			continue;
		call.flags = RECORD_IN_IRQ;
		record_call(cpu, &call);
	}
}

/* The queue was empty before this sender's call, which is therefore the last in the list. */
static __always_inline void record_call_sent(void *context, __u32 target, __u64 others)
{
	struct probe_cpu *cpu = element(&cpus, target);
	struct call call = { RECORD_CALL_QUEUED };
	__u64 address = cpu ? queue_head(cpu->run_queue) : 0;

	for (int i = 0; i < MAX_QUEUED_CALLS / 4 && address; i++)
		address = read_queued_call(address, &call);
	if (address)
		call.function = 0;
	call.target = others ? target / 64 * 64 : target;
	record_request(context, &call, others);
}

static __always_inline __u64 measured_in_word(__u64 mask, __u32 word)
{
	__u64 bits = 0;

	bpf_probe_read_kernel(&bits, sizeof(bits), (__u64 *)mask + word);
	return bits & measured_word(word);
}

static __always_inline __u32 first_of(__u64 bits, __u32 word)
{
	return word * 64 + __builtin_popcountll((bits & -bits) - 1);
}

#define for_each_mask_word(word) \
	for (__u32 word = 0; word < PROBE_OLD_MASK_WORDS && word < config.mask_words; word++)

#ifdef __TARGET_ARCH_x86
static __always_inline void send_call_single(void *context, __u64 argument)
{
	if (is_measured((__u32)argument))
		record_call_sent(context, argument, 0);
}

static __always_inline void send_call_mask(void *context, __u64 argument)
{
	__u64 mask = 0;

	/* The verifier allows no arithmetic on the argument, if it knows that as a pointer. */
	bpf_probe_read_kernel(&mask, sizeof(mask), &argument);
	for_each_mask_word(word) {
		__u64 bits = measured_in_word(mask, word);

		if (bits)
			record_call_sent(context, first_of(bits, word), bits);
	}
}

static __always_inline void send_reschedule(void *context, __u64 argument)
{
	struct call call = { RECORD_IPI_SENT, 0, argument };

	if (is_measured(call.target))
		record_request(context, &call, 0);
}

#define FIRST_ARGUMENT	14	/* in struct pt_regs */

/* Each is a kprobe and an fentry program. bpf/probes.c says when it takes which. */
#define HOOK_FUNCTION(function, handler)					\
	SEC("kprobe/" #function) int kprobe_##handler(__u64 *registers)		\
	{									\
		handler(registers, registers[FIRST_ARGUMENT]);			\
		return 0;							\
	}									\
	SEC("fentry/" #function) int fentry_##handler(__u64 *args)		\
	{									\
		handler(args, args[0]);						\
		return 0;							\
	}

HOOK_FUNCTION(native_send_call_func_single_ipi, send_call_single)
HOOK_FUNCTION(native_send_call_func_ipi, send_call_mask)
HOOK_FUNCTION(native_smp_send_reschedule, send_reschedule)
#else
SEC("raw_tp")
int ipi_raise(__u64 *args)
{
	char initial = 0;

	/* "Rescheduling interrupts" or "Function call interrupts" */
	bpf_probe_read_kernel(&initial, sizeof(initial), (void *)args[1]);
	for_each_mask_word(word) {
		struct call call = { RECORD_IPI_SENT, 0, word * 64 };
		__u64 bits = measured_in_word(args[0], word);

		if (bits && initial == 'F')
			record_call_sent(args, first_of(bits, word), bits);
		else if (bits && initial == 'R')
			record_request(args, &call, bits);
	}
	return 0;
}
#endif

#endif /* RTLA_BPF_KERNEL_OLD_SENDS_H */

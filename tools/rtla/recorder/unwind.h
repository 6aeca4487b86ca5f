/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_UNWIND_H
#define RTLA_UNWIND_H

#include "machine/mappings.h"
#include "model/stack.h"

/* A thread at one moment. */
struct thread_snapshot {
	pid_t pid;
	pid_t tgid;
	const pid_t *parents;
	size_t nr_parents;
	const uint64_t *registers;	/* as the kernel's struct pt_regs has them */
	const char *stack;		/* a copy, from the stack pointer up */
	size_t stack_size;
};

/* Unwinds user stacks by the call frame information in their files, with libdw. */
struct unwinder;

/* NULL if rtla was built without libdw. The stacks are interned in @store. */
struct unwinder *unwinder_open(struct address_spaces *spaces, struct stacks *store);
void unwinder_close(struct unwinder *unwinder);

/* NULL if not even the first frame is known. */
const struct user_stack *unwind(struct unwinder *unwinder, const struct thread_snapshot *thread);

#endif /* RTLA_UNWIND_H */

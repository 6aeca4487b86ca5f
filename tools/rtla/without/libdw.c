// SPDX-License-Identifier: GPL-2.0
/* In place of recorder/unwind.c. */
#include "recorder/unwind.h"

struct unwinder *unwinder_open(struct address_spaces *spaces, struct stacks *store)
{
	return NULL;
}

void unwinder_close(struct unwinder *unwinder)
{
}

const struct user_stack *unwind(struct unwinder *unwinder, const struct thread_snapshot *thread)
{
	return NULL;
}

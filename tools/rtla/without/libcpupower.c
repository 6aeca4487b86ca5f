// SPDX-License-Identifier: GPL-2.0
/* In place of machine/idle_states.c. */
#include "machine/idle_states.h"

int idle_states_limit(struct journal *journal, int cpu, int64_t deepest)
{
	return fail("this rtla was built without libcpupower, which --deepest-idle-state needs; try --dma-latency");
}

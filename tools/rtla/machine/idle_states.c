// SPDX-License-Identifier: GPL-2.0
/* Disabling a CPU's deep idle states, with libcpupower. */
#include <cpuidle.h>

#include "machine/idle_states.h"

int idle_states_limit(struct journal *journal, int cpu, int64_t deepest)
{
	unsigned int count = cpuidle_state_count((unsigned int)cpu);

	/* Such a CPU may still sleep deeply, and we could not stop it. */
	if (!count)
		return fail("cannot limit the idle states of CPU %d: it has no cpuidle driver",
			    cpu);

	for (unsigned int state = (unsigned int)(deepest + 1); state < count; state++) {
		AUTO_FREE char *path = xformat(
			"/sys/devices/system/cpu/cpu%d/cpuidle/state%u/disable", cpu, state);

		if (cpuidle_is_state_disabled((unsigned int)cpu, state) == 1)
			continue;
		if (journal_note(journal, path, "0"))
			return -1;
		if (cpuidle_state_disable((unsigned int)cpu, state, 1))
			return fail("cannot disable idle state %u of CPU %d", state, cpu);
	}
	return 0;
}

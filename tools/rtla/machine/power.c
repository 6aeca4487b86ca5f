// SPDX-License-Identifier: GPL-2.0
/* Keeping CPUs out of deep idle states, which are slow to leave. */
#include <fcntl.h>
#include <unistd.h>

#include "machine/idle_states.h"
#include "machine/power.h"

#define DMA_LATENCY	"/dev/cpu_dma_latency"
#define IDLE_JOURNAL	"/run/rtla/idle-states"

/* The request lasts while the file is open. */
static int hold_dma_latency(struct power *power, int32_t us)
{
	power->dma_latency_fd = open(DMA_LATENCY, O_WRONLY | O_CLOEXEC);
	if (power->dma_latency_fd < 0 || write(power->dma_latency_fd, &us, sizeof(us)) < 0)
		return fail_errno("cannot set " DMA_LATENCY);
	return 0;
}

int power_apply(struct power *power, const struct power_request *request, const struct cpuset *cpus)
{
	power->dma_latency_fd = -1;
	journal_init(&power->journal);
	journal_recover(IDLE_JOURNAL);

	if (request->dma_latency.set &&
	    hold_dma_latency(power, (int32_t)request->dma_latency.value))
		return -1;
	if (!request->deepest_idle_state.set)
		return 0;

	if (journal_open(&power->journal, IDLE_JOURNAL, "--deepest-idle-state"))
		return -1;
	cpuset_for_each(cpu, cpus) {
		if (idle_states_limit(&power->journal, cpu, request->deepest_idle_state.value))
			return -1;
	}
	return 0;
}

int power_restore(struct power *power)
{
	if (power->dma_latency_fd >= 0)
		close(power->dma_latency_fd);
	return journal_close(&power->journal);
}

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_MONITOR_DRIFT_H
#define RTLA_MONITOR_DRIFT_H

#include "isolation/remedies.h"
#include "monitor/collector.h"

/* Repeating the isolation audit, and telling what has changed. Start with zeros. */
struct drift {
	struct audit last;
};

void drift_check(struct drift *drift, struct collector *collector, const struct cpuset *cpus);

/* The CPUs that are watched have changed. */
void drift_note_cpus(struct collector *collector, const struct cpuset *before,
		     const struct cpuset *now);

void drift_free(struct drift *drift);

#endif

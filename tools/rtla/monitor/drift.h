/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_MONITOR_DRIFT_H
#define RTLA_MONITOR_DRIFT_H

#include "machine/audit.h"
#include "monitor/collector.h"

/* Repeating the isolation audit, and telling what has changed. Start with zeros. */
struct drift {
	struct audit last;
};

/* @is_work and its context are as in struct audit. */
void drift_check(struct drift *drift, struct collector *collector, const struct cpuset *cpus,
		 bool (*is_work)(void *context, pid_t pid), void *context);
void drift_free(struct drift *drift);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_ISOLATION_THREADS_H
#define RTLA_ISOLATION_THREADS_H

#include "isolation/audit.h"
#include "machine/process.h"

/* Call @visit for each thread whose affinity can be changed, other than our own. */
void visit_threads(void (*visit)(void *context, const struct process *thread, const struct cpuset *allowed),
		   void *context);

/*
 * Before Linux 6.2, a change of the cpusets gives each task all the CPUs of its own. Add the steps
 * that pin those again which are pinned now, to their CPUs that are not @isolated.
 */
void add_repins(const struct cpuset *isolated, struct finding *finding);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_ISOLATION_THREADS_H
#define RTLA_ISOLATION_THREADS_H

#include "isolation/audit.h"
#include "machine/process.h"

/* Call @visit for each thread whose affinity can be changed, other than our own. */
void visit_threads(void (*visit)(void *context, const struct process *thread,
				 const struct cpuset *allowed),
		   void *context);

/*
 * A change of the cpusets gives a task all the CPUs of its cpuset. From Linux 6.2 it keeps an
 * affinity from sched_setaffinity(), but not one from isolcpus= or from the kernel's own code. Add
 * the steps that pin again what is pinned now, to its CPUs that are not @isolated.
 */
void add_repins(const struct cpuset *isolated, struct finding *finding);

/* Has a task with that list of CPUs all that no partition has taken? */
bool is_unpinned(const char *affinity);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_ESCAPE_H
#define RTLA_ESCAPE_H

#include "report/report.h"
#include "run/workload.h"

/* What a workload's process tree was doing as the measurement ended. */
struct escape {
	struct tree_work work;
	struct cpu_times *times;
	struct process successor;	/* a thread that is busy where a measured one has ended */
	struct process *residents;	/* those that are busy while the measured ones sleep */
	size_t nr_residents;
};

/* Look as soon as the windows have closed, before the program is ended. */
void escape_observe(struct escape *escape, const struct workload *workload,
		    const struct placement *placement, const struct results *results,
		    bool finished);

/*
 * Given the final totals, did the program's work go on outside the threads that were measured?
 * If so, fail the evidence of coverage. Frees what @escape holds.
 */
void escape_assess(struct escape *escape, const struct workload *workload, struct report *report);
void escape_free(struct escape *escape);

#endif /* RTLA_ESCAPE_H */

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_SAMPLER_PROC_COUNTS_H
#define RTLA_SAMPLER_PROC_COUNTS_H

#include "machine/procstat.h"
#include "model/settings.h"

/* What a row of /proc/interrupts gains after the last reading is lost if the row then goes. */
#define PROC_COUNT_NS	NS_PER_SEC

/* Counts of interrupts and softirqs from /proc alone, for the samplers that attach nothing. */
struct proc_counts {
	struct results counted;
	struct proc_table interrupts;
	struct proc_table softirqs;
	uint64_t counted_ns;	/* when those were last read; 0 unless counting */
};

void proc_counts_init(struct proc_counts *counts, const struct cpuset *cpus);
void proc_counts_free(struct proc_counts *counts);
void proc_counts_clear(struct proc_counts *counts);

/* Count from now on, and up to now. */
void proc_counts_start(struct proc_counts *counts);
void proc_counts_update(struct proc_counts *counts);
void proc_counts_stop(struct proc_counts *counts);

/* Set the counts of @results, which of them are known, and the evidence on loss. */
void proc_counts_read(const struct proc_counts *counts, const struct settings *settings,
		      struct results *results);

#endif

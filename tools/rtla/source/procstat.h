/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_PROCSTAT_H
#define RTLA_PROCSTAT_H

#include "stats/results.h"

/* What /proc counts for each CPU. */
struct procstat {
	struct procstat_cpu {
		uint32_t count[COUNTERS];	/* these wrap, as the kernel's do */
		uint64_t steal_ticks;
		bool listed;			/* it was online */
	} *cpus;			/* one for each of the results' */
	unsigned int known;		/* BIT(COUNT_*) */
};

/* A container may hide any of these files, which leaves their counters unknown. */
void procstat_read(struct procstat *stat, const struct results *results);
void procstat_free(struct procstat *stat);

/* The same from the files' text, which is changed. Any may be NULL. */
void procstat_parse(struct procstat *stat, const struct results *results, char *interrupts,
		    char *softirqs, char *times);

/* Add what was counted between two readings. */
void procstat_add(struct results *results, const struct procstat *before,
		  const struct procstat *after);

#endif /* RTLA_PROCSTAT_H */

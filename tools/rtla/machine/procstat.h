/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_PROCSTAT_H
#define RTLA_PROCSTAT_H

#include "model/results.h"

/*
 * Following /proc/interrupts or /proc/softirqs, row by row. A sum of the rows would not do,
 * since a device's row vanishes while it is down and returns with its old count.
 */

struct proc_row {
	char label[ROW_LABEL_SIZE];
	unsigned int counters;	/* BIT(COUNT_*) that it belongs to */
	bool untraced;		/* no tracepoint shows these interrupts */
	bool listed;		/* in the latest reading */
	uint32_t *counts;	/* for each CPU of the table; these wrap, as the kernel's do */
};

struct proc_table {
	const char *path;
	int *cpus;		/* those that are followed, in order */
	size_t nr_cpus;
	struct proc_row *rows;
	size_t nr_rows;
	bool *missed;		/* for each CPU: a row had counts of unknown age when it came */
	unsigned int known;	/* BIT(COUNT_*) that every reading had rows for */
	uint64_t readings;
};

#define PROC_INTERRUPTS	"/proc/interrupts"
#define PROC_SOFTIRQS	"/proc/softirqs"

/* Told that @row has counted @more on @cpu since the reading before. */
struct proc_visitor {
	void (*gained)(void *context, int cpu, const struct proc_row *row, uint32_t more);
	void *context;
};

void proc_table_init(struct proc_table *table, const char *path, const struct cpuset *cpus);
void proc_table_free(struct proc_table *table);

/* A container may hide the file, which leaves its counters unknown. @visitor may be NULL. */
void proc_table_read(struct proc_table *table, const struct proc_visitor *visitor);

/* The same from the file's text, which is changed. It may be NULL. */
void proc_table_parse(struct proc_table *table, char *text, const struct proc_visitor *visitor);

/* Has a row that was in use on @cpu come or gone, so that its gains are not all known? */
bool proc_table_missed(const struct proc_table *table, int cpu);

/* Of all CPUs, in the file's @text. It is 0 if there is no such row. */
uint64_t proc_row_sum(const char *text, const char *label);

/* A CPU's line of /proc/stat. */
struct cpu_times {
	bool listed;		/* it is online */
	uint64_t task_ns;	/* in any task but the idle one; it may be sampled by the tick */
	uint64_t idle_ns;
	uint64_t steal_ns;
};

/* One for each CPU of @results. The caller frees them. */
struct cpu_times *cpu_times_read(const struct results *results);
struct cpu_times *cpu_times_parse(const struct results *results, char *text);

#endif /* RTLA_PROCSTAT_H */

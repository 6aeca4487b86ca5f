// SPDX-License-Identifier: GPL-2.0
/* /proc/interrupts, /proc/softirqs and /proc/stat. Reading them disturbs no other CPU. */
#include <ctype.h>
#include <string.h>
#include <unistd.h>

#include "source/procstat.h"
#include "util/file.h"

#define STEAL_FIELD	8
#define AN_IPI		(BIT(COUNT_IRQ) | BIT(COUNT_IPI))

/* The counters that a row of /proc/interrupts belongs to. */
static unsigned int classify_interrupt(const char *label, const char *rest)
{
	static const struct {
		const char *label;
		unsigned int counters;
	} rows[] = {
		{ "NMI", BIT(COUNT_NMI) }, { "RES", AN_IPI }, { "CAL", AN_IPI }, { "IWI", AN_IPI },
		/* Counted in CAL, or in NMI, already. */
		{ "TLB" }, { "PMI" },
		/* Not interrupts, or not one CPU's. */
		{ "RTR" }, { "MCE" }, { "MCP" }, { "ERR" }, { "MIS" }, { "Err" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		if (!strcmp(label, rows[i].label))
			return rows[i].counters;
	}
	/* Each of Xen's has a row of its own too. */
	if (strstr(rest, "xen-percpu") &&
	    (strstr(rest, " resched") || strstr(rest, " callfunc") || strstr(rest, " irqwork")))
		return 0;
	if (starts_with(label, "IPI") && !strstr(rest, "Timer broadcast"))
		return AN_IPI;
	return BIT(COUNT_IRQ);
}

static unsigned int classify_softirq(const char *label, const char *rest)
{
	return BIT(COUNT_SOFTIRQ);
}

static struct procstat_cpu *find(struct procstat *stat, const struct results *results,
				 const char *number)
{
	const struct cpu_results *cpu = results_find(results, strtoull(number, NULL, 10));

	return cpu ? &stat->cpus[cpu - results->cpus] : NULL;
}

static void add_row(struct procstat_cpu **columns, size_t nr_columns, const char *row,
		    unsigned int counters)
{
	for (size_t i = 0; i < nr_columns; i++) {
		char *end;
		uint32_t value = (uint32_t)strtoull(row, &end, 10);

		row = end;
		for (int counter = 0; columns[i] && counter < COUNTERS; counter++)
			columns[i]->count[counter] += counters & BIT(counter) ? value : 0;
	}
}

/* The heading names the columns, since offline CPUs may have none. */
static void parse_table(struct procstat *stat, const struct results *results, char *text,
			unsigned int (*classify)(const char *label, const char *rest))
{
	AUTO_FREE struct procstat_cpu **columns = NULL;
	const char *heading = strsep(&text, "\n");
	size_t nr_columns = 0;

	while (heading && (heading = strstr(heading, "CPU"))) {
		heading += strlen("CPU");
		*APPEND(columns, nr_columns) = find(stat, results, heading);
	}

	while (nr_columns && text) {
		char *row = strsep(&text, "\n");
		const char *label = trim(strsep(&row, ":"));
		unsigned int counters = row ? classify(label, row) : 0;

		stat->known |= counters;
		if (counters)
			add_row(columns, nr_columns, row, counters);
	}
}

static void parse_times(struct procstat *stat, const struct results *results, char *text)
{
	while (text) {
		char *line = strsep(&text, "\n");
		struct procstat_cpu *cpu;

		if (!starts_with(line, "cpu") || !isdigit((unsigned char)line[3]))
			continue;
		line += 3;
		cpu = find(stat, results, line);
		for (int field = 0; cpu && field <= STEAL_FIELD; field++) {
			cpu->steal_ticks = strtoull(line, &line, 10);
			cpu->listed = true;
		}
	}
}

void procstat_parse(struct procstat *stat, const struct results *results, char *interrupts,
		    char *softirqs, char *times)
{
	*stat = (struct procstat) { .cpus = xalloc(results->nr_cpus, sizeof(*stat->cpus)) };
	parse_table(stat, results, interrupts, classify_interrupt);
	parse_table(stat, results, softirqs, classify_softirq);
	parse_times(stat, results, times);
}

void procstat_read(struct procstat *stat, const struct results *results)
{
	AUTO_FREE char *interrupts = file_read("/proc/interrupts");
	AUTO_FREE char *softirqs = file_read("/proc/softirqs");
	AUTO_FREE char *times = file_read("/proc/stat");

	procstat_parse(stat, results, interrupts, softirqs, times);
}

void procstat_free(struct procstat *stat)
{
	free(stat->cpus);
	stat->cpus = NULL;
}

void procstat_add(struct results *results, const struct procstat *before,
		  const struct procstat *after)
{
	uint64_t tick_ns = NS_PER_SEC / (uint64_t)sysconf(_SC_CLK_TCK);

	results->unknown |= ~(before->known & after->known);

	for (size_t i = 0; i < results->nr_cpus; i++) {
		const struct procstat_cpu *old = &before->cpus[i], *new = &after->cpus[i];

		if (old->listed != new->listed)
			continue;
		/* A sum falls when a device's row goes away. */
		for (int counter = 0; counter < COUNTERS; counter++) {
			uint32_t more = new->count[counter] - old->count[counter];

			results->cpus[i].count[counter] += more <= INT32_MAX ? more : 0;
		}
		/* Without a steal clock it reads 0 for ever. */
		results->steal_timed |= new->steal_ticks;
		if (new->steal_ticks > old->steal_ticks)
			results->cpus[i].steal_ns +=
				(new->steal_ticks - old->steal_ticks) * tick_ns;
	}
}

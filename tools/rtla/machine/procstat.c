// SPDX-License-Identifier: GPL-2.0
/* /proc/interrupts, /proc/softirqs and /proc/stat. Reading them disturbs no other CPU. */
#include <ctype.h>
#include <string.h>

#include "machine/process.h"
#include "machine/procstat.h"
#include "util/file.h"

#define AN_IPI		(BIT(COUNT_IRQ) | BIT(COUNT_IPI))
#define NOT_FOLLOWED	SIZE_MAX

/* The fields of a CPU's line in /proc/stat */
enum { USER = 1, NICE, SYSTEM, IDLE, IOWAIT, STEAL = 8 };

/* One pass over the file. */
struct reading {
	struct proc_table *table;
	const struct proc_visitor *visitor;
	size_t *columns;	/* each one's index among the table's CPUs */
	size_t nr_columns;
	size_t next_row;	/* the rows seldom change their order */
	bool xen;
};

static bool is_numbered(const char *label)
{
	return isdigit((unsigned char)*label);
}

static unsigned int classify_interrupt(const char *label, const char *rest, bool xen)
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
		/* On s390, each of these is the sum of other rows. */
		{ "EXT" }, { "I/O" }, { "AIO" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		if (!strcmp(label, rows[i].label))
			return rows[i].counters;
	}
	/* Xen's upcall delivers the events of the numbered rows. Its IPIs are in RES and CAL. */
	if (xen && (!strcmp(label, "HYP") ||
		    (strstr(rest, "xen-percpu") && (strstr(rest, " resched") ||
						    strstr(rest, " callfunc") ||
						    strstr(rest, " irqwork")))))
		return 0;
	if (starts_with(label, "IPI") && !strstr(rest, "Timer broadcast"))
		return AN_IPI;
	return BIT(COUNT_IRQ);
}

/* Hyper-V's vectors, KVM's asynchronous faults and its posted interrupts. */
static bool is_untraced(const char *label)
{
	static const char * const labels[] = { "HYP", "HRE", "HVS", "PIN", "NPI", "PIW" };

	for (size_t i = 0; i < ARRAY_SIZE(labels); i++) {
		if (!strcmp(label, labels[i]))
			return true;
	}
	return false;
}

static int compare_cpus(const void *a, const void *b)
{
	return *(const int *)a - *(const int *)b;
}

static size_t index_of(const struct proc_table *table, int cpu)
{
	const int *found = bsearch(&cpu, table->cpus, table->nr_cpus, sizeof(cpu), compare_cpus);

	return found ? (size_t)(found - table->cpus) : NOT_FOLLOWED;
}

static struct proc_row *find_row(struct reading *reading, const char *label, bool *is_new)
{
	struct proc_table *table = reading->table;
	struct proc_row *row;

	for (size_t i = 0; i < table->nr_rows; i++) {
		size_t at = (reading->next_row + i) % table->nr_rows;

		if (!strncmp(table->rows[at].label, label, ROW_LABEL_SIZE - 1)) {
			reading->next_row = at + 1;
			return &table->rows[at];
		}
	}

	row = APPEND(table->rows, table->nr_rows);
	snprintf(row->label, sizeof(row->label), "%s", label);
	row->untraced = is_untraced(label);
	row->counts = xalloc(table->nr_cpus, sizeof(*row->counts));
	*is_new = true;
	return row;
}

static void parse_row(struct reading *reading, const char *label, const char *text,
		      unsigned int counters)
{
	const struct proc_visitor *visitor = reading->visitor;
	struct proc_table *table = reading->table;
	bool is_new = false;
	struct proc_row *row = find_row(reading, label, &is_new);

	row->counters = counters;
	row->listed = true;
	for (size_t i = 0; i < reading->nr_columns; i++) {
		size_t at = reading->columns[i];
		char *end;
		uint32_t count = (uint32_t)strtoull(text, &end, 10), more;

		text = end;
		if (at == NOT_FOLLOWED)
			continue;
		more = count - row->counts[at];
		row->counts[at] = count;
		if (!table->readings || !more)
			continue;

		/*
		 * A numbered row that is new may bring old counts, and one that falls has gone to
		 * another device. A named row is left out only while it is zero.
		 */
		if ((is_new && is_numbered(label)) || more > INT32_MAX)
			table->missed[at] = true;
		else if (visitor)
			visitor->gained(visitor->context, table->cpus[at], row, more);
	}
}

uint64_t proc_row_sum(const char *text, const char *label)
{
	AUTO_FREE char *start = xformat("%s:", label);
	const char *row = strstr(text, start);
	uint64_t sum = 0;

	/* A device's name may have the label in it. */
	while (row &&
	       !isdigit((unsigned char)row[strlen(start) + strspn(row + strlen(start), " ")]))
		row = strstr(row + 1, start);
	for (row = row ? row + strlen(start) : ""; isdigit((unsigned char)row[strspn(row, " ")]);) {
		char *end;

		sum += strtoull(row, &end, 10);
		row = end;
	}
	return sum;
}

/* The heading names the columns, since offline CPUs may have none. */
void proc_table_parse(struct proc_table *table, char *text, const struct proc_visitor *visitor)
{
	struct reading reading = { table, visitor, .xen = text && strstr(text, " xen-") };
	bool softirqs = !strcmp(table->path, PROC_SOFTIRQS);
	const char *heading = strsep(&text, "\n");
	unsigned int known = 0;

	while (heading && (heading = strstr(heading, "CPU"))) {
		heading += strlen("CPU");
		*APPEND(reading.columns, reading.nr_columns) =
			index_of(table, (int)strtol(heading, NULL, 10));
	}

	for (size_t i = 0; i < table->nr_rows; i++)
		table->rows[i].listed = false;
	while (reading.nr_columns && text) {
		char *row = strsep(&text, "\n");
		const char *label = trim(strsep(&row, ":"));
		unsigned int counters = 0;

		if (row)
			counters = softirqs ? BIT(COUNT_SOFTIRQ) :
					      classify_interrupt(label, row, reading.xen);
		known |= counters;
		if (counters)
			parse_row(&reading, label, row, counters);
	}
	table->known &= known;
	table->readings++;
	free(reading.columns);
}

void proc_table_read(struct proc_table *table, const struct proc_visitor *visitor)
{
	AUTO_FREE char *text = file_read(table->path);

	proc_table_parse(table, text, visitor);
}

bool proc_table_missed(const struct proc_table *table, int cpu)
{
	size_t at = index_of(table, cpu);

	for (size_t i = 0; at != NOT_FOLLOWED && i < table->nr_rows; i++) {
		if (!table->rows[i].listed && table->rows[i].counts[at])
			return true;
	}
	return at != NOT_FOLLOWED && table->missed[at];
}

void proc_table_init(struct proc_table *table, const char *path, const struct cpuset *cpus)
{
	*table = (struct proc_table) {
		.path = path,
		.cpus = xalloc(cpuset_count(cpus), sizeof(*table->cpus)),
		.missed = xalloc(cpuset_count(cpus), sizeof(*table->missed)),
		.known = ~0U,
	};
	cpuset_for_each(cpu, cpus)
		table->cpus[table->nr_cpus++] = cpu;
}

void proc_table_free(struct proc_table *table)
{
	for (size_t i = 0; i < table->nr_rows; i++)
		free(table->rows[i].counts);
	free(table->rows);
	free(table->cpus);
	free(table->missed);
	*table = (struct proc_table) { 0 };
}

struct cpu_times *cpu_times_parse(const struct results *results, char *text)
{
	struct cpu_times *all = xalloc(results->nr_cpus, sizeof(*all));

	while (text) {
		char *line = strsep(&text, "\n");
		const struct cpu_results *cpu;
		uint64_t fields[STEAL + 1];

		if (!starts_with(line, "cpu") || !isdigit((unsigned char)line[3]))
			continue;
		line += 3;
		for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
			fields[i] = strtoull(line, &line, 10);
		cpu = results_find(results, fields[0]);
		if (cpu)
			all[cpu - results->cpus] = (struct cpu_times) {
				true,
				ticks_to_ns(fields[USER] + fields[NICE] + fields[SYSTEM]),
				ticks_to_ns(fields[IDLE] + fields[IOWAIT]),
				ticks_to_ns(fields[STEAL]),
			};
	}
	return all;
}

struct cpu_times *cpu_times_read(const struct results *results)
{
	AUTO_FREE char *text = file_read("/proc/stat");

	return cpu_times_parse(results, text);
}

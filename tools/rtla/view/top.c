// SPDX-License-Identifier: GPL-2.0
/*
 * The table of osnoise top and hwnoise.
 *
 * In a file it has upstream's layout. On a terminal that is too narrow for it,
 * the columns close up. A live table also drops the least useful columns and the
 * quietest CPUs until it fits, since one that scrolls cannot be redrawn.
 */
#include <string.h>

#include "view/view.h"

#define CELL_SIZE	32
#define HEADER_ROWS	3

enum column {
	CPU, PERIOD, RUNTIME, NOISE, AVAILABLE, MAX_NOISE, MAX_SINGLE,
	FIRST_COUNT,
	HW_STEAL = FIRST_COUNT + COUNTERS,
	STEAL_TIME,
	COLUMNS
};

static const struct {
	const char *heading;
	int width;
} columns[COLUMNS] = {
	[CPU]				= { "CPU", 3 },
	[PERIOD]			= { "Period", 7 },
	[RUNTIME]			= { "Runtime", 12 },
	[NOISE]				= { "Noise", 12 },
	[AVAILABLE]			= { "% CPU Aval", 11 },
	[MAX_NOISE]			= { "Max Noise", 11 },
	[MAX_SINGLE]			= { "Max Single", 12 },
	[FIRST_COUNT + COUNT_HW]	= { "HW", 11 },
	[FIRST_COUNT + COUNT_NMI]	= { "NMI", 12 },
	[FIRST_COUNT + COUNT_IRQ]	= { "IRQ", 12 },
	[FIRST_COUNT + COUNT_SOFTIRQ]	= { "Softirq", 12 },
	[FIRST_COUNT + COUNT_THREAD]	= { "Thread", 12 },
	[FIRST_COUNT + COUNT_IPI]	= { "IPI", 12 },
	[FIRST_COUNT + COUNT_SMI]	= { "SMI", 12 },
	[FIRST_COUNT + COUNT_STEAL]	= { "Steal", 12 },
	[HW_STEAL]			= { "HW Steal", 12 },
	[STEAL_TIME]			= { "Stolen", 12 },
};

struct table {
	const struct cpu_results **rows;
	size_t nr_rows;
	size_t hidden;		/* rows that did not fit */
	int width[COLUMNS];	/* 0: not shown */
	unsigned int unknown;	/* the counters that show as a dash */
	bool compact;
};

void view_elapsed(FILE *out, uint64_t ns)
{
	uint64_t seconds = ns / NS_PER_SEC;

	fprintf(out, "%3" PRIu64 " %02" PRIu64 ":%02" PRIu64 ":%02" PRIu64, seconds / 86400,
		seconds / 3600 % 24, seconds / 60 % 60, seconds % 60);
}

/* From the microseconds that the row shows, so that a reader gets the same. */
static void format_available(char *cell, const struct cpu_results *cpu)
{
	uint64_t runtime = max_u64(cpu->runtime_ns / NS_PER_US, 1);
	uint64_t noise = min_u64(cpu->noise_ns / NS_PER_US, runtime);
	uint64_t share = scaled_ratio(runtime - noise, runtime, 7);

	snprintf(cell, CELL_SIZE, "%" PRIu64 ".%05" PRIu64, share / 100000, share % 100000);
}

/* @cpu is NULL for the heading. */
static const char *format_cell(char *cell, const struct table *table, const struct cpu_results *cpu,
			       enum column column)
{
	if (!cpu)
		return columns[column].heading;
	if (column >= FIRST_COUNT && column < HW_STEAL &&
	    (table->unknown & BIT(column - FIRST_COUNT)))
		return "-";

	const uint64_t plain[COLUMNS] = {
		[CPU] = (uint64_t)cpu->cpu,
		[PERIOD] = cpu->windows,
		[RUNTIME] = cpu->runtime_ns / NS_PER_US,
		[NOISE] = cpu->noise_ns / NS_PER_US,
		[MAX_NOISE] = cpu->max_noise_ns / NS_PER_US,
		[MAX_SINGLE] = cpu->max_single_ns / NS_PER_US,
		[HW_STEAL] = cpu->hw_steal_count,
		[STEAL_TIME] = cpu->steal_ns / NS_PER_US,
	};
	bool is_count = column >= FIRST_COUNT && column < HW_STEAL;

	if (column == AVAILABLE)
		format_available(cell, cpu);
	else
		snprintf(cell, CELL_SIZE, "%s%" PRIu64, column == PERIOD ? "#" : "",
			 is_count ? cpu->count[column - FIRST_COUNT] : plain[column]);
	return cell;
}

static void print_row(FILE *out, const struct table *table, const struct cpu_results *cpu)
{
	char cell[CELL_SIZE];

	for (enum column column = CPU; column < COLUMNS; column++) {
		int width = table->width[column];

		if (width)
			fprintf(out, "%s%*s", column == CPU ? "" : " ",
				column == PERIOD ? -width : width,
				format_cell(cell, table, cpu, column));
	}
}

static size_t table_width(const struct table *table)
{
	size_t total = 0;

	for (enum column column = CPU; column < COLUMNS; column++)
		total += table->width[column] ? (size_t)table->width[column] + 1 : 0;
	return total - 1;
}

static void close_up(struct table *table)
{
	char cell[CELL_SIZE];

	table->compact = true;
	for (enum column column = CPU; column < COLUMNS; column++) {
		size_t width = strlen(columns[column].heading);

		if (!table->width[column])
			continue;
		for (size_t i = 0; i < table->nr_rows; i++)
			width = max_u64(width,
					strlen(format_cell(cell, table, table->rows[i], column)));
		table->width[column] = (int)width;
	}
}

static void drop_columns(struct table *table, size_t room)
{
	static const enum column order[] = {
		PERIOD, RUNTIME, HW_STEAL, FIRST_COUNT + COUNT_STEAL, MAX_NOISE, NOISE, AVAILABLE,
	};

	for (size_t i = 0; i < ARRAY_SIZE(order) && table_width(table) >= room; i++)
		table->width[order[i]] = 0;
}

static int noisiest_first(const void *a, const void *b)
{
	const struct cpu_results *x = *(const struct cpu_results * const *)a;
	const struct cpu_results *y = *(const struct cpu_results * const *)b;

	if (x->noise_ns != y->noise_ns)
		return x->noise_ns < y->noise_ns ? 1 : -1;
	return x->cpu - y->cpu;
}

/* Leave a line for the note, and one for the cursor. */
static void drop_rows(struct table *table, size_t room)
{
	size_t keep = room > HEADER_ROWS + 2 ? room - HEADER_ROWS - 2 : 1;

	if (table->nr_rows <= keep + 1)
		return;
	qsort(table->rows, table->nr_rows, sizeof(void *), noisiest_first);
	table->hidden = table->nr_rows - keep;
	table->nr_rows = keep;
}

/* Ours go after upstream's, and --no-ipi leaves them all out. */
static bool is_shown(enum column column, const struct results *results,
		     const struct options *options)
{
	bool hwnoise = options->tool == TOOL_HWNOISE;

	if (column < FIRST_COUNT + COUNT_IPI)
		return !hwnoise || column < FIRST_COUNT + COUNT_IRQ;
	if (column >= FIRST_COUNT + COUNT_STEAL)
		return options->our_columns && !(results->unknown & BIT(COUNT_STEAL));
	return options->our_columns && hwnoise == (column == FIRST_COUNT + COUNT_SMI);
}

static void lay_out(struct table *table, const struct results *results,
		    const struct options *options, struct canvas canvas)
{
	for (enum column column = CPU; column < COLUMNS; column++) {
		if (is_shown(column, results, options))
			table->width[column] = columns[column].width;
	}

	table->rows = xalloc(results->nr_cpus, sizeof(void *));
	for (size_t i = 0; i < results->nr_cpus; i++) {
		if (results->cpus[i].windows)
			table->rows[table->nr_rows++] = &results->cpus[i];
	}

	if (canvas.rows)
		drop_rows(table, canvas.rows);
	if (canvas.columns && table_width(table) >= canvas.columns)
		close_up(table);
	if (canvas.rows)
		drop_columns(table, canvas.columns);
}

static void print_title(FILE *out, const struct table *table, bool hwnoise, bool terminal)
{
	const char *title = hwnoise ? "Hardware-related Noise" : "Operating System Noise";
	int room = (int)table_width(table) - (int)strlen(title);
	int before = table->compact ? room / 2 : 42;
	int after = hwnoise ? 35 : 74;

	fprintf(out, "%*s%s%*s", before, "", title, terminal ? room - before : after, "");
}

void view_top(FILE *out, const struct results *results, const struct options *options,
	      struct canvas canvas)
{
	bool hwnoise = options->tool == TOOL_HWNOISE;
	const char *end = canvas.color ? NO_COLOR "\n" : "\n";
	struct table table = { .unknown = results->unknown };

	lay_out(&table, results, options, canvas);

	fputs(canvas.color ? TITLE_COLOR : "", out);
	print_title(out, &table, hwnoise, canvas.columns);
	fprintf(out, "%sduration: ", end);
	view_elapsed(out, results->elapsed_ns);
	fprintf(out, " | time is in us\n%s", canvas.color ? HEADING_COLOR : "");
	print_row(out, &table, NULL);
	fputs(end, out);

	for (size_t i = 0; i < table.nr_rows; i++) {
		print_row(out, &table, table.rows[i]);
		fputs(hwnoise && !canvas.columns ? " \n" : "\n", out);
	}
	if (table.hidden)
		fprintf(out, "    and %zu quieter CPUs; the final table has them all\n",
			table.hidden);
	free(table.rows);
}

// SPDX-License-Identifier: GPL-2.0
/* The histogram, with a column for each CPU. Its cost follows the rows printed. */
#include <string.h>

#include "view/view.h"

#define CELL_SIZE	32
#define LABEL_WIDTH	6
#define CELL_WIDTH	9

struct column {
	const struct histogram *hist;
	const char *title;
	int cpu;
	size_t next;		/* the first bucket not yet printed */
	char cell[CELL_SIZE];
};

struct sheet {
	FILE *out;
	const struct hist_options *options;
	uint64_t unit_ns;
	bool timerlat;
	struct column *columns;
	size_t nr_columns;
};

#define for_each_column(column, sheet) \
	for (struct column *column = (sheet)->columns; \
	     column < (sheet)->columns + (sheet)->nr_columns; column++)

static void set_number(struct column *column, uint64_t value)
{
	snprintf(column->cell, CELL_SIZE, "%" PRIu64, value);
}

static void print_row(const struct sheet *sheet, const char *label)
{
	if (!sheet->options->no_index) {
		/* Scripts split on spaces, so a full label must not touch a full cell. */
		bool touch = strlen(label) >= LABEL_WIDTH && sheet->nr_columns &&
			     strlen(sheet->columns[0].cell) >= CELL_WIDTH;

		fprintf(sheet->out, "%-*s%s", LABEL_WIDTH, label, touch ? " " : "");
	}
	for_each_column(column, sheet)
		fprintf(sheet->out, "%*s ", CELL_WIDTH, column->cell);
	fputc('\n', sheet->out);
}

static void print_header(const struct sheet *sheet, uint64_t elapsed_ns)
{
	const struct hist_options *options = sheet->options;

	fprintf(sheet->out, "# RTLA %s histogram%s\n# Time unit is %s\n# Duration: ",
		sheet->timerlat ? "timerlat" : "osnoise", options->ipi_only ? " (IPIs only)" : "",
		options->nano ? "nanoseconds (ns)" : "microseconds (us)");
	view_elapsed(sheet->out, elapsed_ns);
	fputs(options->no_index ? "\n" : "\nIndex", sheet->out);
	for_each_column(column, sheet)
		fprintf(sheet->out, "   %s-%03d", column->title, column->cpu);
	fputc('\n', sheet->out);
}

/* Where the column's next bucket begins, or UINT64_MAX if it has no more. */
static uint64_t next_in(const struct column *column)
{
	const struct histogram *hist = column->hist;

	return column->next < hist->nr_buckets ? hist->buckets[column->next].from_ns : UINT64_MAX;
}

static void print_buckets(const struct sheet *sheet)
{
	const struct hist_options *options = sheet->options;
	uint64_t end = options->bucket_ns * (uint64_t)options->entries;

	for (uint64_t from = 0; ; from += options->bucket_ns) {
		char label[CELL_SIZE];

		if (!options->with_zeros) {
			from = UINT64_MAX;
			for_each_column(column, sheet)
				from = min_u64(from, next_in(column));
		}
		if (from >= end)
			return;

		for_each_column(column, sheet) {
			const struct bucket *buckets = column->hist->buckets;

			set_number(column,
				   next_in(column) == from ? buckets[column->next++].count : 0);
		}
		snprintf(label, sizeof(label), "%" PRIu64, from / sheet->unit_ns);
		print_row(sheet, label);
	}
}

enum statistic { OVER, COUNT, MIN, AVG, MAX };

static void set_statistic(const struct sheet *sheet, struct column *column,
			  enum statistic statistic)
{
	uint64_t unit_ns = sheet->unit_ns;
	const struct histogram *hist = column->hist;

	if (statistic <= COUNT)
		set_number(column, statistic == OVER ? hist->over : hist->count);
	else if (!hist->count)
		snprintf(column->cell, CELL_SIZE, "-");
	else if (statistic == AVG && sheet->timerlat)
		set_number(column, hist->sum_ns / hist->count / unit_ns);
	else if (statistic == AVG)
		snprintf(column->cell, CELL_SIZE, "%.2f",
			 (double)hist->sum_ns / (double)hist->count / (double)unit_ns);
	else
		set_number(column, (statistic == MIN ? hist->min_ns : hist->max_ns) / unit_ns);
}

static void print_statistics(const struct sheet *sheet, enum statistic first, enum statistic last)
{
	static const char * const labels[] = { "over:", "count:", "min:", "avg:", "max:" };

	for (enum statistic row = first; row <= last; row++) {
		for_each_column(column, sheet)
			set_statistic(sheet, column, row);
		print_row(sheet, labels[row]);
	}
}

static void add_columns(struct sheet *sheet, const struct cpu_results *cpu, enum latency latencies)
{
	static const char * const titles[LATENCIES] = { "IRQ", "Thr", "Usr" };
	const bool left_out[LATENCIES] = { sheet->options->no_irq, sheet->options->no_thread };

	if (!latencies)
		sheet->columns[sheet->nr_columns++] =
			(struct column){ &cpu->hist, "CPU", cpu->cpu };
	for (enum latency latency = 0; latency < latencies && latency < LATENCIES; latency++) {
		if (!left_out[latency])
			sheet->columns[sheet->nr_columns++] =
				(struct column){ latency_of(cpu, latency), titles[latency],
						 cpu->cpu };
	}
}

/* timerlat's summary of all CPUs together. */
static void print_all(struct sheet *sheet, const struct results *results)
{
	struct cpu_results all = { 0 };

	for (size_t i = 0; i < results->nr_cpus * LATENCIES; i++)
		histogram_add_summary(latency_of(&all, i % LATENCIES),
				      latency_of(&results->cpus[i / LATENCIES], i % LATENCIES));
	sheet->nr_columns = 0;
	add_columns(sheet, &all, results->latencies);
	for_each_column(column, sheet)
		snprintf(column->cell, CELL_SIZE, "%s", column->title);
	print_row(sheet, "ALL:");
	print_statistics(sheet, COUNT, MAX);
}

void view_hist(FILE *out, const struct results *results, const struct hist_options *options)
{
	struct sheet sheet = {
		.out = out,
		.options = options,
		.unit_ns = hist_unit_ns(options),
		.timerlat = results->latencies,
		.columns = xalloc((results->nr_cpus + 1) * LATENCIES, sizeof(struct column)),
	};

	for (size_t i = 0; i < results->nr_cpus; i++) {
		if (results->cpus[i].windows)
			add_columns(&sheet, &results->cpus[i], results->latencies);
	}

	if (!options->no_header)
		print_header(&sheet, results->elapsed_ns);
	print_buckets(&sheet);
	print_statistics(&sheet, OVER, options->no_summary ? OVER : MAX);
	if (sheet.timerlat && !options->no_summary)
		print_all(&sheet, results);
	free(sheet.columns);
}

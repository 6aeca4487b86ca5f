// SPDX-License-Identifier: GPL-2.0
/* The causes of noise, and the anatomy of one gap. */
#include <string.h>

#include "report/words.h"
#include "view/why.h"

#define INDENT		10
#define WIDTH		79
#define MAX_APART	40

static void print_us(FILE *out, int width, uint64_t ns)
{
	fprintf(out, "%*" PRIu64 ".%03" PRIu64, width > 4 ? width - 4 : 1, ns / NS_PER_US,
		ns % NS_PER_US);
}

static void print_cause(FILE *out, const struct cause *cause)
{
	AUTO_FREE char *text = cause_text(cause, true);

	fputs(text, out);
}

static void print_origin(FILE *out, enum cause_kind kind, const struct task *task, bool several)
{
	AUTO_FREE char *text = origin_text(kind, task, several);

	fputs(text, out);
}

static void print_stack(FILE *out, int indent, const char *stack)
{
	for (const char *end; stack && (end = strchr(stack, '\n')); stack = end + 1)
		fprintf(out, "%*s<- %.*s\n", indent, "", (int)(end - stack), stack);
}

static void print_wrapped(FILE *out, int indent, const char *text)
{
	while (*text) {
		size_t length = strlen(text);
		const char *space = length > (size_t)(WIDTH - indent) ?
				    memrchr(text, ' ', (size_t)(WIDTH - indent) + 1) : NULL;

		length = space ? (size_t)(space - text) : length;
		fprintf(out, "%*s%.*s\n", indent, "", (int)length, text);
		text += length + !!space;
	}
}

/* A remedy stays on one line, to be copied. */
void view_advice(FILE *out, int indent, const struct cause *cause, int cpu)
{
	const struct advice *advice = advice_for(cause);
	AUTO_FREE char *remedy = remedy_text(cause, cpu);

	if (!advice)
		return;
	print_wrapped(out, indent, advice->why);
	if (remedy)
		fprintf(out, "%*s%s: %s\n", indent, "", advice->tested ? "Fix" : "Try", remedy);
}

static void print_details(FILE *out, const struct cause *cause)
{
	for (size_t i = 0; i < cause->nr_culprits; i++) {
		const struct culprit *culprit = &cause->culprits[i];

		fprintf(out, "%*s%" PRIu64 " ", INDENT, "", culprit->count);
		print_origin(out, cause->kind, &culprit->origin.task, culprit->several);
		fputc('\n', out);
		print_stack(out, INDENT + 2, culprit->origin.stack);
	}
	if (cause->other_culprits)
		fprintf(out, "%*s%" PRIu64 " by others\n", INDENT, "", cause->other_culprits);
	if (cause->shared)
		fprintf(out, "%*s%" PRIu64 " of these calls shared an IPI with another\n", INDENT,
			"", cause->shared);
	if (cause->ipis || cause->ticks)
		fprintf(out,
			"%*sThe time includes the %" PRIu64 " IPIs and %" PRIu64
			" ticks that it led to.\n",
			INDENT, "", cause->ipis, cause->ticks);
}

static void print_cpu(FILE *out, const struct ledger *ledger, const struct cpu_results *cpu,
		      bool workload)
{
	fprintf(out, "CPU %d lost ", cpu->cpu);
	print_us(out, 0, ledger->noise_ns);
	fputs(" us", out);
	if (cpu->runtime_ns)
		fprintf(out, " of %" PRIu64 " us", cpu->runtime_ns / NS_PER_US);
	fprintf(out, ", in %" PRIu64 " gaps; %" PRIu64 " IPIs arrived\n", ledger->gaps,
		ledger->ipis);

	for (size_t i = 0, shown = 0; i < ledger->causes.count; i++) {
		const struct cause *cause = ledger->causes.list[i];

		if (!cause_happened(cause))
			continue;
		if (!shown++)
			fprintf(out, "%8s %14s %12s  %s\n", "Count", "Total us", "Worst us",
				"Cause");

		fprintf(out, "%8" PRIu64 " ", cause->count);
		print_us(out, 14, cause->total_ns);
		fputc(' ', out);
		print_us(out, 12, cause->worst_ns);
		fputs("  ", out);
		print_cause(out, cause);
		fputc('\n', out);
		print_details(out, cause);
		view_advice(out, INDENT, cause, cpu->cpu);
	}

	/* Only a workload's run can end within a gap. */
	if (workload && cpu->noise_ns > ledger->noise_ns + NS_PER_MS)
		fprintf(out, "%*s%" PRIu64 " us more were in a gap that had not ended.\n", INDENT,
			"", (cpu->noise_ns - ledger->noise_ns) / NS_PER_US);
}

void view_why(FILE *out, const struct report *report)
{
	const struct results *results = &report->results;
	size_t shown = 0;

	for (size_t i = 0; i < results->nr_cpus; i++) {
		const struct cpu_results *cpu = &results->cpus[i];
		const struct ledger *ledger = report_ledger(report, cpu->cpu);

		if (!cpu->windows && !ledger->gaps && !ledger->ipis)
			continue;
		if (shown++)
			fputc('\n', out);
		print_cpu(out, ledger, cpu, results->of_workload);
	}
}

/* An item is within each of a lower level that began before it and ended after. */
static int depth_of(const struct anatomy *anatomy, const struct item *item)
{
	unsigned int levels = 0;

	for (const struct item *outer = item + 1; outer < anatomy->items + anatomy->nr_items;
	     outer++) {
		if (outer->level < item->level && outer->start_ns <= item->start_ns)
			levels |= BIT(outer->level);
	}
	return __builtin_popcount(levels);
}

static void end_item(FILE *out, const struct item *item, int indent)
{
	if (item->origin.task.pid >= 0) {
		fputs(", ", out);
		print_origin(out, item->cause->kind, &item->origin.task, false);
	}
	fputc('\n', out);
	print_stack(out, indent, item->origin.stack);
}

/* A line of the anatomy. */
struct row {
	struct item item;
	int depth;
};

static void print_row(FILE *out, const struct anatomy *anatomy, const struct row *row)
{
	const struct item *item = &row->item;
	int indent = 2 + 2 * row->depth;

	print_us(out, 14, item->start_ns - min_u64(item->start_ns, anatomy->start_ns));
	fputc(' ', out);
	print_us(out, 13, item->duration_ns);
	fprintf(out, "%*s", indent, "");
	print_cause(out, item->cause);
	if (item->count > 1)
		fprintf(out, " (%" PRIu64 " times)", item->count);
	end_item(out, item, 30 + indent);
}

void view_item(FILE *out, const struct item *item)
{
	print_us(out, 13, item->duration_ns);
	fputs(" us  ", out);
	print_cause(out, item->cause);
	end_item(out, item, 20);
}

static int earliest_first(const void *a, const void *b)
{
	const struct item *x = &((const struct row *)a)->item, *y = &((const struct row *)b)->item;

	if (x->start_ns != y->start_ns)
		return x->start_ns < y->start_ns ? -1 : 1;
	return (int)x->level - (int)y->level;
}

/* A long gap is full of ticks. There, what repeats is added to its first line. */
static size_t add_row(struct row *rows, size_t count, const struct anatomy *anatomy,
		      const struct item *item)
{
	struct row row = { *item, depth_of(anatomy, item) };

	for (size_t i = 0; anatomy->nr_items > MAX_APART && i < count; i++) {
		struct item *first = &rows[i].item;

		if (first->cause == item->cause && rows[i].depth == row.depth &&
		    first->origin.task.pid == item->origin.task.pid) {
			first->count += item->count;
			first->duration_ns += item->duration_ns;
			return count;
		}
	}
	rows[count] = row;
	return count + 1;
}

static void print_rest(FILE *out, uint64_t ns, const char *what)
{
	if (!ns)
		return;
	fprintf(out, "%15s", "");
	print_us(out, 13, ns);
	fprintf(out, "  %s\n", what);
}

static void print_items(FILE *out, const struct anatomy *anatomy, int cpu, bool ipi)
{
	AUTO_FREE struct row *rows = xalloc(anatomy->nr_items, sizeof(*rows));
	const struct item *chief = NULL;
	uint64_t left = anatomy->duration_ns;
	size_t count = 0;

	for (size_t i = 0; i < anatomy->nr_items; i++) {
		const struct item *item = &anatomy->items[i];

		count = add_row(rows, count, anatomy, item);
		left -= min_u64(item->duration_ns, left);
		if (ipi ? item->ipi : !chief || item->duration_ns > chief->duration_ns)
			chief = item;
	}
	qsort(rows, count, sizeof(*rows), earliest_first);

	fprintf(out, "%14s %13s  %s\n", "At us", "Net us", "What ran");
	for (size_t i = 0; i < count; i++)
		print_row(out, anatomy, &rows[i]);
	print_rest(out, min_u64(anatomy->steal_ns, anatomy->duration_ns), "steal");
	left -= min_u64(anatomy->steal_ns, left);
	print_rest(out, left, anatomy->smis ? "SMI" : chief ? "unexplained" :
			      "hardware: nothing that the kernel can see");
	if (chief)
		view_advice(out, 2, item_payer(chief), cpu);
}

void view_anatomy(FILE *out, const struct analysis *analysis, const struct stop *stop)
{
	const struct ledger *ledger = analysis_of(analysis, stop->cpu);
	const struct anatomy *anatomy = NULL;

	if (ledger)
		anatomy = stop->reason == STOP_IPI ? &ledger->last_ipi : &ledger->last_gap;
	if (!anatomy || !anatomy->known) {
		fputs("  The trace does not have the gap that stopped it.\n", out);
		return;
	}

	if (anatomy->duration_ns) {
		fprintf(out, "  The gap of ");
		print_us(out, 0, anatomy->duration_ns);
		fprintf(out, " us on CPU %d:\n", stop->cpu);
	} else {
		fprintf(out, "  The IPI on CPU %d, which was below the threshold:\n", stop->cpu);
	}
	print_items(out, anatomy, stop->cpu, stop->reason == STOP_IPI);
}

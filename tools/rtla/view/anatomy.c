// SPDX-License-Identifier: GPL-2.0
/* What ran in one gap, in order and nested. */
#include "view/cause.h"
#include "view/why.h"

#define MAX_APART	40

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

// SPDX-License-Identifier: GPL-2.0
/* What ran in one gap, in order and nested. */
#include "view/cause.h"
#include "view/stop.h"

#define MAX_APART	40

/* A part is within each of a lower level that began before it and ended after. */
static int depth_of(const struct incident *incident, const struct incident_part *part)
{
	unsigned int levels = 0;

	for (const struct incident_part *outer = part + 1;
	     outer < incident->parts + incident->nr_parts; outer++) {
		if (outer->level < part->level && outer->start_ns <= part->start_ns)
			levels |= BIT(outer->level);
	}
	return __builtin_popcount(levels);
}

static void end_part(FILE *out, const struct incident_part *part, int indent)
{
	if (part->culprit.task.pid >= 0) {
		fputs(", ", out);
		print_origin(out, part->cause.kind, &part->culprit.task, false);
	}
	fputc('\n', out);
	print_identity(out, indent, "the thread is", part->cause.name, part->cause.identity);
	print_culprit_details(out, indent, &part->culprit);
}

/* A line of the anatomy. */
struct row {
	struct incident_part part;
	int depth;
};

static void print_row(FILE *out, const struct incident *incident, const struct row *row)
{
	const struct incident_part *part = &row->part;
	int indent = 2 + 2 * row->depth;

	print_us(out, 14, part->start_ns - min_u64(part->start_ns, incident->start_ns));
	fputc(' ', out);
	print_us(out, 13, part->duration_ns);
	fprintf(out, "%*s", indent, "");
	print_cause(out, &part->cause);
	if (part->count > 1)
		fprintf(out, " (%" PRIu64 " times)", part->count);
	end_part(out, part, 30 + indent);
}

void view_part(FILE *out, const struct incident_part *part)
{
	print_us(out, 13, part->duration_ns);
	fputs(" us  ", out);
	print_cause(out, &part->cause);
	end_part(out, part, 20);
}

static int earliest_first(const void *a, const void *b)
{
	const struct incident_part *x = &((const struct row *)a)->part,
				   *y = &((const struct row *)b)->part;

	if (x->start_ns != y->start_ns)
		return x->start_ns < y->start_ns ? -1 : 1;
	return (int)x->level - (int)y->level;
}

/* A long gap is full of ticks. There, what repeats is added to its first line. */
static size_t add_row(struct row *rows, size_t count, const struct incident *incident,
		      const struct incident_part *part)
{
	struct row row = { *part, depth_of(incident, part) };

	for (size_t i = 0; incident->nr_parts > MAX_APART && i < count; i++) {
		struct incident_part *first = &rows[i].part;

		if (same_cause(&first->cause, &part->cause) && rows[i].depth == row.depth &&
		    first->culprit.task.pid == part->culprit.task.pid) {
			first->count += part->count;
			first->duration_ns += part->duration_ns;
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

void view_part_advice(FILE *out, int indent, const struct stop_view *view, int cpu,
		      const struct incident_part *part)
{
	struct cause cause = summary_describe(view->summary, cpu, part_payer(part));

	view_advice(out, indent, &cause, cpu);
}

static void print_parts(FILE *out, const struct stop_view *view, const struct incident *incident)
{
	bool ipi = view->stop->reason == STOP_IPI;
	AUTO_FREE struct row *rows = xalloc(incident->nr_parts, sizeof(*rows));
	const struct incident_part *chief = NULL;
	size_t count = 0;

	for_each_part(part, incident) {
		count = add_row(rows, count, incident, part);
		if (ipi ? part->ipi : !chief || part->duration_ns > chief->duration_ns)
			chief = part;
	}
	qsort(rows, count, sizeof(*rows), earliest_first);

	fprintf(out, "%14s %13s  %s\n", "At us", "Net us", "What ran");
	for (size_t i = 0; i < count; i++)
		print_row(out, incident, &rows[i]);
	print_rest(out, incident->steal_ns, "steal");
	print_rest(out, incident->rest_ns, incident->smis ? "SMI" : chief ? "unexplained" :
			      "hardware: nothing that the kernel can see");
	if (chief)
		view_part_advice(out, 2, view, incident->cpu, chief);
}

void view_anatomy(FILE *out, const struct stop_view *view)
{
	const struct incident *incident = latest_for_stop(view->latest, view->stop);

	if (!incident) {
		fputs("  The trace does not have the gap that stopped it.\n", out);
		return;
	}

	if (incident->duration_ns) {
		fprintf(out, "  The gap of ");
		print_us(out, 0, incident->duration_ns);
		fprintf(out, " us on CPU %d:\n", incident->cpu);
	} else {
		fprintf(out, "  The IPI on CPU %d, which was below the threshold:\n", incident->cpu);
	}
	print_parts(out, view, incident);
}

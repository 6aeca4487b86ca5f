// SPDX-License-Identifier: GPL-2.0
/* The worst incidents. Every line is indented and starts with a word, for the tables' parsers. */
#include "report/describe.h"
#include "view/cause.h"
#include "view/view.h"

#define INDENT	6
/* Where the name of a slice's cause begins */
#define NAME_COLUMN	(INDENT + 38)

static void print_slice(FILE *out, const struct slice *slice)
{
	AUTO_FREE char *who = slice_culprit_text(slice);
	int indent = NAME_COLUMN + 2 * slice->depth + 2;

	fprintf(out, "%*s", INDENT, "");
	if (slice->placed) {
		fputs("at ", out);
		print_us(out, 10, slice->offset_ns);
		fputs(" us, for ", out);
	} else {
		fprintf(out, "%-22s", "and");
	}
	print_us(out, 10, slice->duration_ns);
	fprintf(out, " us:  %*s", 2 * slice->depth, "");
	print_cause(out, &slice->cause);
	if (slice->count > 1)
		fprintf(out, " (%" PRIu64 " times)", slice->count);
	fprintf(out, "%s%s\n", who ? ", " : "", who ?: "");
	print_identity(out, indent, "the thread is", slice->cause.name, slice->cause.identity);
	print_culprit_details(out, indent, &slice->culprit);
}

static void print_cycle(FILE *out, const struct cycle_record *cycle)
{
	AUTO_FREE char *latencies = cycle_text(cycle);
	AUTO_FREE char *blocking = blocking_text(cycle);

	fprintf(out, "%*s%s\n", INDENT, "", latencies);
	if (blocking)
		fprintf(out, "%*s%s\n", INDENT, "", blocking);
	for (size_t i = 0; i < cycle->stack.depth; i++)
		fprintf(out, "%*s<- %s\n", INDENT + 2, "", cycle->stack.names[i]);
}

static void print_incident(FILE *out, const struct incident_record *record)
{
	AUTO_FREE char *when = when_text(record);
	bool bare = record->nr_slices == 1 && !record->slices->placed && !record->cycle;

	fprintf(out, "    At %s, on CPU %d, a %s of ", when, record->cpu,
		record->cycle ? "latency" : "gap");
	print_us(out, 0, record->duration_ns);
	fputs(bare ? " us: " : " us\n", out);
	if (bare) {
		print_cause(out, &record->slices->cause);
		fputc('\n', out);
		return;
	}
	if (record->cycle)
		print_cycle(out, record->cycle);
	for_each_slice(slice, record)
		print_slice(out, slice);
}

void view_incidents(FILE *out, const struct incident_list *incidents)
{
	fputs("\n  The worst incidents:\n", out);
	for (size_t i = 0; i < incidents->count; i++)
		print_incident(out, &incidents->list[i]);
}

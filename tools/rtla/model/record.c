// SPDX-License-Identifier: GPL-2.0
/* Laying an incident out as nested slices, for the outputs. */
#include <string.h>

#include "model/record.h"

static int earliest_first(const void *a, const void *b)
{
	const struct incident_part *x = *(const struct incident_part * const *)a;
	const struct incident_part *y = *(const struct incident_part * const *)b;
	int order = compare_u64(x->start_ns, y->start_ns);

	order = order ? order : (int)x->level - (int)y->level;
	return order ? order : (x > y) - (x < y);
}

static uint64_t end_of(const struct slice *slice)
{
	return slice->offset_ns + slice->span_ns;
}

/*
 * A part's duration leaves out what was nested in it, so each slice lengthens those around it.
 * Whatever the times in the trace, two slices are either apart or one is within the other.
 */
static void place_parts(struct incident_record *record, const struct incident *incident)
{
	AUTO_FREE const struct incident_part **sorted = xalloc(incident->nr_parts, sizeof(*sorted));
	struct slice *open[LEVELS] = { 0 };
	uint64_t earliest_ns = 0;

	for (size_t i = 0; i < incident->nr_parts; i++)
		sorted[i] = &incident->parts[i];
	qsort(sorted, incident->nr_parts, sizeof(*sorted), earliest_first);

	for (size_t i = 0; i < incident->nr_parts; i++) {
		const struct incident_part *part = sorted[i];
		struct slice *slice = &record->slices[record->nr_slices++];

		earliest_ns = max_u64(earliest_ns, excess_u64(part->start_ns, incident->start_ns));
		for (enum level level = LEVELS; level--;) {
			if (!open[level] ||
			    (level < part->level && end_of(open[level]) > earliest_ns))
				continue;
			earliest_ns = max_u64(earliest_ns, end_of(open[level]));
			open[level] = NULL;
		}

		*slice = (struct slice) {
			part->cause, part->root, part->culprit, part->count, part->noise_ns,
			.placed = true, .offset_ns = earliest_ns, .span_ns = part->noise_ns,
		};
		for (enum level level = 0; level < part->level; level++) {
			if (open[level])
				open[level]->span_ns += part->noise_ns;
			slice->depth += !!open[level];
		}
		open[part->level] = slice;
	}
}

static void add_unplaced(struct incident_record *record, enum cause_kind kind, uint64_t ns)
{
	if (ns)
		record->slices[record->nr_slices++] = (struct slice) {
			.cause.kind = kind, .culprit.task.pid = -1, .count = 1, .duration_ns = ns,
		};
}

struct cycle_record *record_add_cycle(struct incident_record *record, const struct frames *stack)
{
	record->cycle = xalloc(1, offsetof(struct cycle_record, stack) + frames_size(stack));
	memcpy(&record->cycle->stack, stack, frames_size(stack));
	return record->cycle;
}

static void copy_cycle(struct incident_record *record, const struct cycle *cycle)
{
	struct cycle_record *copy = record_add_cycle(record, &cycle->stack);

	copy->seqnum = cycle->seqnum;
	copy->reached = cycle->reached;
	memcpy(copy->latency_ns, cycle->latency_ns, sizeof(copy->latency_ns));
	copy->has_delay = cycle->has_timer_irq;
	copy->delay_ns = cycle->delay_ns;
	copy->has_blocking = cycle->has_blocking;
	copy->blocking_ns = cycle->blocking_ns;
	copy->blocker = cycle->interrupted;
	copy->scheduling = cycle->scheduling;
}

struct incident_record record_of(const struct incident *incident)
{
	struct incident_record record = {
		incident->cpu, incident->time_ns, incident->wall_ns, incident->duration_ns,
		xalloc(incident->nr_parts + 2, sizeof(*record.slices)),
	};

	place_parts(&record, incident);
	for (struct slice *slice = record.slices; slice < record.slices + record.nr_slices;
	     slice++) {
		uint64_t end_ns = min_u64(end_of(slice), record.duration_ns);

		slice->offset_ns = min_u64(slice->offset_ns, end_ns);
		slice->span_ns = end_ns - slice->offset_ns;
	}
	add_unplaced(&record, CAUSE_STEAL, incident->steal_ns);
	add_unplaced(&record, incident->smis ? CAUSE_SMI :
			      incident->hardware ? CAUSE_HARDWARE : CAUSE_UNEXPLAINED,
		     incident->rest_ns);
	if (incident->cycle)
		copy_cycle(&record, incident->cycle);
	return record;
}

void record_free(struct incident_record *record)
{
	free(record->slices);
	free(record->cycle);
}

void incident_list_free(struct incident_list *incidents)
{
	for (size_t i = 0; i < incidents->count; i++)
		record_free(&incidents->list[i]);
	free(incidents->list);
	*incidents = (struct incident_list) { 0 };
}

/* A long gap is full of ticks. The first of them stands for the rest. */
static void merge_alike(struct incident_record *record)
{
	size_t kept = 0;

	for (size_t i = 0; i < record->nr_slices; i++) {
		const struct slice *slice = &record->slices[i];
		struct slice *first = record->slices;

		while (first < record->slices + kept &&
		       !(same_cause(&first->cause, &slice->cause) && first->depth == slice->depth &&
			 first->culprit.task.pid == slice->culprit.task.pid))
			first++;
		if (first == record->slices + kept) {
			record->slices[kept++] = *slice;
			continue;
		}
		first->count += slice->count;
		first->duration_ns += slice->duration_ns;
	}
	record->nr_slices = kept;
}

void record_condense(struct incident_record *record)
{
	uint64_t others_ns = 0;

	if (record->nr_slices <= MAX_SLICES)
		return;
	merge_alike(record);
	while (record->nr_slices > MAX_SLICES - !!others_ns) {
		struct slice *end = record->slices + --record->nr_slices, *shortest = end;

		for (struct slice *slice = record->slices; slice < end; slice++)
			shortest = slice->duration_ns < shortest->duration_ns ? slice : shortest;
		others_ns += shortest->duration_ns;
		memmove(shortest, shortest + 1, (size_t)(end - shortest) * sizeof(*end));
	}
	add_unplaced(record, CAUSE_OTHERS, others_ns);
	record->slices = xresize(record->slices, record->nr_slices, sizeof(*record->slices));
}

const struct cause_id *record_main_cause(const struct incident_record *record)
{
	static const struct cause_id unexplained = { CAUSE_UNEXPLAINED };
	const struct slice *longest = NULL;

	for_each_slice(slice, record) {
		if (slice->cause.kind != CAUSE_UNEXPLAINED &&
		    (!longest || slice->duration_ns > longest->duration_ns))
			longest = slice;
	}
	if (!longest)
		return &unexplained;
	return longest->root.kind ? &longest->root : &longest->cause;
}

const struct slice *record_main_slice(const struct incident_record *record)
{
	const struct cause_id *cause = record_main_cause(record);
	const struct slice *best = NULL;

	for_each_slice(slice, record) {
		if (!same_cause(slice->root.kind ? &slice->root : &slice->cause, cause))
			continue;
		if (!best || (!slice->root.kind == !best->root.kind ?
			      slice->duration_ns > best->duration_ns :
								       !slice->root.kind))
			best = slice;
	}
	return best ?: record->slices;
}

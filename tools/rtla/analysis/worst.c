// SPDX-License-Identifier: GPL-2.0
/* Keeping the longest incidents of a run, in bounded memory. */
#include "analysis/worst.h"

static int longest_first(const void *a, const void *b)
{
	const struct incident_record *x = a, *y = b;
	int order = compare_u64(y->duration_ns, x->duration_ns);

	order = order ? order : compare_u64(x->time_ns, y->time_ns);
	return order ? order : x->cpu - y->cpu;
}

void worst_rank(struct worst *worst)
{
	struct incident_list *incidents = &worst->incidents;

	if (!incidents->count)
		return;
	qsort(incidents->list, incidents->count, sizeof(*incidents->list), longest_first);
	while (incidents->count > worst->limit)
		record_free(&incidents->list[--incidents->count]);
	if (incidents->count == worst->limit)
		worst->shortest_ns = incidents->list[incidents->count - 1].duration_ns;
}

/* A stop may split a cycle in two. The second half has the figures of the whole. */
static void drop_first_half(struct incident_list *incidents, const struct incident *second)
{
	for (size_t i = 0; i < incidents->count; i++) {
		struct incident_record *record = &incidents->list[i];

		if (record->cpu == second->cpu && record->cycle &&
		    record->cycle->seqnum == second->cycle->seqnum) {
			record_free(record);
			*record = incidents->list[--incidents->count];
			return;
		}
	}
}

struct incident_record *worst_keep(struct worst *worst, const struct incident_record *record)
{
	struct incident_list *incidents = &worst->incidents;

	if (incidents->count >= 2 * worst->limit)
		worst_rank(worst);
	if (!incidents->list)
		incidents->list = xalloc(2 * worst->limit, sizeof(*incidents->list));
	incidents->list[incidents->count] = *record;
	return &incidents->list[incidents->count++];
}

struct incident_record *worst_add(struct worst *worst, const struct incident *incident)
{
	struct incident_list *incidents = &worst->incidents;
	uint64_t before_ns = incident->cycle ? incident->start_ns - incident->cycle->expiry_ns : 0;
	struct incident_record record;
	struct incident whole;

	if (!worst_wants(worst, incident->duration_ns + before_ns) ||
	    (worst->guest_only && incident->hardware))
		return NULL;

	whole = *incident;
	if (worst->guest_only) {
		whole.duration_ns -= whole.steal_ns;
		whole.steal_ns = 0;
	}
	if (before_ns) {
		drop_first_half(incidents, incident);
		whole.time_ns -= before_ns;
		whole.start_ns -= before_ns;
		whole.wall_ns = excess_u64(whole.wall_ns, before_ns);
		whole.duration_ns += before_ns;
		whole.rest_ns += before_ns;
	}
	if (!whole.duration_ns)
		return NULL;

	record = record_of(&whole);
	record_condense(&record);
	return worst_keep(worst, &record);
}

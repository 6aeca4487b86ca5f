// SPDX-License-Identifier: GPL-2.0
/* Sharing a gap out among the contexts that ran in it, which makes an incident. */
#include <string.h>

#include "analysis/gap.h"

#define MAX_PARTS	((size_t)512)

/* Text has timestamps in microseconds, so clocks this close are taken to be one. */
#define SAME_CLOCK_NS	INT64_C(2000)
/* NTP may slew a clock by half of this share. */
#define DRIFT_DIVISOR	1000

/*
 * An event is written after its end, so each one gives an offset that is too great by some delay.
 * The least is kept, with an allowance for drift. One that is far greater means that a clock jumped.
 */
void gap_note_clocks(struct open_gap *gap, const struct event *event)
{
	int64_t offset_ns = (int64_t)(event->time_ns - event->start_ns - event->duration_ns);
	uint64_t drift_ns = excess_u64(event->time_ns, gap->clock_time_ns) / DRIFT_DIVISOR;
	uint64_t rise_ns = (uint64_t)offset_ns - (uint64_t)gap->clock_offset_ns;

	if (gap->clock_time_ns && rise_ns > drift_ns && rise_ns < NS_PER_SEC)
		offset_ns = (int64_t)((uint64_t)gap->clock_offset_ns + drift_ns);
	gap->clock_offset_ns = offset_ns;
	gap->clock_time_ns = event->time_ns;
}

static uint64_t trace_time(const struct open_gap *gap, uint64_t start_ns)
{
	bool same = gap->clock_offset_ns >= -SAME_CLOCK_NS && gap->clock_offset_ns <= SAME_CLOCK_NS;

	return same ? start_ns : start_ns + (uint64_t)gap->clock_offset_ns;
}

static bool merge(struct incident_part *into, const struct incident_part *part)
{
	if (into->culprit.task.pid != part->culprit.task.pid || into->shared != part->shared ||
	    into->level != part->level || into->ipi != part->ipi ||
	    !same_cause(&into->cause, &part->cause) || !same_cause(&into->root, &part->root))
		return false;

	into->count += part->count;
	into->contexts += part->contexts;
	into->sole_contexts += part->sole_contexts;
	into->own_contexts += part->own_contexts;
	into->duration_ns += part->duration_ns;
	into->worst_ns = max_u64(into->worst_ns, part->worst_ns);
	into->end_ns = part->end_ns;
	return true;
}

static void emit_alone(const struct open_gap *gap, struct incident_part *part)
{
	gap->sink.handle(gap->sink.context, &(struct incident) {
		.cpu = gap->cpu, .victim = gap->victim, .late = part->late,
		.time_ns = trace_time(gap, part->start_ns), .start_ns = part->start_ns,
		.parts = part, .nr_parts = 1,
	});
}

/* A gap may be hours long, so the list is bounded. Beyond that, parts that are alike are merged. */
void gap_add(struct open_gap *gap, const struct incident_part *part)
{
	gap->last_end_ns = part->end_ns;
	for (size_t i = gap->nr_parts; gap->nr_parts >= MAX_PARTS && i--;) {
		if (merge(&gap->parts[i], part))
			return;
	}

	/* If they are too varied even for that, count it and leave its time unexplained. */
	if (gap->nr_parts >= 2 * MAX_PARTS && part_payer(part)->kind != CAUSE_TICK) {
		struct incident_part copy = *part;

		emit_alone(gap, &copy);
		return;
	}
	*SLOT(gap->parts, gap->room, gap->nr_parts) = *part;
	gap->nr_parts++;
}

/*
 * Upstream's sampler can be interrupted after it has timed a gap and before it writes the event.
 * That interrupt is the next gap's cause, though its own event comes first. A gap's start may be an
 * estimate, so the gap keeps as many contexts as it counted, even if they seem to follow its end.
 */
void gap_note_end(struct open_gap *gap, const struct event *event)
{
	uint64_t contexts = 0;

	gap->until_ns = event->start_ns + event->duration_ns;
	for (size_t i = 0; i < gap->nr_parts; i++) {
		const struct incident_part *part = &gap->parts[i];

		if (part->end_ns <= event->start_ns)
			continue;
		contexts += part->contexts;
		if (contexts <= event->gap.contexts)
			gap->until_ns = max_u64(gap->until_ns, part->start_ns);
	}
}

/* Take the last parts off the list if they began too late for this gap, and return their number. */
static size_t hold_back(struct open_gap *gap)
{
	size_t held = 0;

	for (; gap->until_ns && gap->nr_parts &&
	       gap->parts[gap->nr_parts - 1].start_ns > gap->until_ns; held++)
		gap->nr_parts--;
	gap->until_ns = 0;
	return held;
}

bool gap_holds_tick(const struct open_gap *gap)
{
	for (size_t i = 0; i < gap->nr_parts; i++) {
		if (gap->parts[i].cause.kind == CAUSE_TICK)
			return true;
	}
	return false;
}

/* Steal is certain, so it has the first claim on the gap's time. */
void gap_close(struct open_gap *gap, struct incident *incident, const char *tick_reason)
{
	uint64_t left = incident ? excess_u64(incident->duration_ns, gap->steal_ns) : 0;
	size_t held = hold_back(gap), inside = 0;

	for (size_t i = 0; i < gap->nr_parts; i++) {
		struct incident_part *part = &gap->parts[i];

		if (part->cause.kind == CAUSE_TICK)
			part->cause = cause_id(CAUSE_TICK, tick_reason, 0);
		if (!incident || incident->hardware || part->end_ns <= incident->start_ns) {
			emit_alone(gap, part);
			continue;
		}
		part->noise_ns = min_u64(part->duration_ns, left);
		left -= part->noise_ns;
		if (inside++ != i)
			gap->parts[inside - 1] = *part;
	}

	if (incident) {
		incident->cpu = gap->cpu;
		incident->victim = gap->victim;
		incident->is_gap = true;
		incident->time_ns = trace_time(gap, incident->start_ns);
		/* A context that ran into this gap may have been listed with the one before. */
		incident->untraced = !incident->hardware && !gap->nr_parts &&
				     gap->last_end_ns < incident->start_ns;
		incident->steal_ns = min_u64(gap->steal_ns, incident->duration_ns);
		incident->smis = gap->smis;
		incident->rest_ns = left;
		incident->parts = gap->parts;
		incident->nr_parts = inside;
		gap->sink.handle(gap->sink.context, incident);
	}
	if (held)
		memmove(gap->parts, gap->parts + gap->nr_parts, held * sizeof(*gap->parts));
	gap->nr_parts = held;
	gap->steal_ns = 0;
	gap->smis = 0;
}

// SPDX-License-Identifier: GPL-2.0
/* Keeping each CPU's latest incidents, for the anatomy of a stop and for timerlat's analysis. */
#include <string.h>

#include "analysis/latest.h"

void latest_free(struct latest *latest)
{
	for (size_t i = 0; i < latest->nr_cpus; i++) {
		free(latest->cpus[i].gap.parts);
		free(latest->cpus[i].ipi.parts);
		free(latest->cpus[i].cycle);
	}
	free(latest->cpus);
}

static void copy_incident(struct incident *to, const struct incident *from)
{
	struct incident_part *parts = xresize(to->parts, from->nr_parts, sizeof(*parts));

	*to = *from;
	to->parts = parts;
	to->cycle = NULL;
	if (from->nr_parts)
		memcpy(parts, from->parts, from->nr_parts * sizeof(*parts));
}

static void keep_cycle(struct cpu_latest *cpu, const struct cycle *cycle)
{
	if (!cpu->cycle)
		cpu->cycle = xalloc(1, sizeof(*cycle));
	memcpy(cpu->cycle, cycle,
	       offsetof(struct cycle, items) + cycle->nr_items * sizeof(*cycle->items));
	memcpy(&cpu->cycle->stack, &cycle->stack, frames_size(&cycle->stack));
	if (!cycle->interrupted.pid && !cycle->previous_ns)
		cpu->max_from_idle_ns =
			max_u64(cpu->max_from_idle_ns, cycle->latency_ns[LATENCY_IRQ]);
}

void latest_handle(void *context, const struct incident *incident)
{
	struct latest *latest = context;
	struct cpu_latest *cpu = SLOT(latest->cpus, latest->nr_cpus, incident->cpu);
	bool has_ipi = false;

	if (incident->late)
		return;
	for_each_part(part, incident)
		has_ipi |= part->ipi;
	if (has_ipi)
		copy_incident(&cpu->ipi, incident);
	if (incident->is_gap)
		copy_incident(&cpu->gap, incident);
	if (incident->cycle)
		keep_cycle(cpu, incident->cycle);
}

/*
 * A gap has no record until it ends. So if the thread is still starved, the latest recorded gap
 * is an earlier and shorter one. We ask for only half of the stop's value, because the length of
 * a gap that is derived from events is not exact.
 */
static bool could_make_stop(const struct incident *gap, const struct stop *stop)
{
	return gap->is_gap && gap->before_ns + gap->duration_ns >= stop->value / 2;
}

const struct incident *latest_for_stop(const struct latest *latest, const struct stop *stop)
{
	const struct cpu_latest *cpu;

	if (stop->cpu < 0 || (size_t)stop->cpu >= latest->nr_cpus)
		return NULL;
	cpu = &latest->cpus[stop->cpu];
	if (stop->reason == STOP_IPI)
		return cpu->ipi.nr_parts ? &cpu->ipi : NULL;
	return could_make_stop(&cpu->gap, stop) ? &cpu->gap : NULL;
}

void latest_forget(struct latest *latest)
{
	for (size_t i = 0; i < latest->nr_cpus; i++) {
		latest->cpus[i].gap.is_gap = false;
		latest->cpus[i].ipi.nr_parts = 0;
	}
}

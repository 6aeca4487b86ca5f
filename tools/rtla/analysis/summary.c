// SPDX-License-Identifier: GPL-2.0
/* Adding up incidents by cause: the figures that why shows, and that limits on causes use. */
#include "analysis/summary.h"

/* Three quarters of the lowest CONFIG_HZ */
#define SLOWEST_TICK_HZ	75

void summary_free(struct summary *summary)
{
	for (size_t i = 0; i < summary->nr_cpus; i++) {
		if (summary->cpus[i])
			causes_free(&summary->cpus[i]->causes);
		free(summary->cpus[i]);
	}
	free(summary->cpus);
}

struct cpu_summary *summary_get(struct summary *summary, int cpu)
{
	struct cpu_summary **slot = SLOT(summary->cpus, summary->nr_cpus, cpu);

	if (!*slot)
		*slot = xalloc(1, sizeof(**slot));
	return *slot;
}

const struct cpu_summary *summary_of(const struct summary *summary, int cpu)
{
	static const struct cpu_summary empty;

	return cpu >= 0 && (size_t)cpu < summary->nr_cpus && summary->cpus[cpu] ?
	       summary->cpus[cpu] : &empty;
}

static void add_sender(struct cause *cause, const struct incident_part *part)
{
	struct sender sender = {
		part->culprit.task, part->root.kind ? 0 : part->count, part->noise_ns,
	};

	sender.accounts_for[level_counter(part->level)] = part->own_contexts;
	sender.accounts_for[COUNT_IPI] = part->ipi ? part->own_contexts : 0;
	blame_add_sender(&cause->blame, &sender);
}

static void note_identity(struct cause *cause, const struct identity *identity)
{
	cause->id.identity = !cause->count ||
			     same_cgroup(cause->id.identity, identity) ? identity : NULL;
}

static void add_part(struct cpu_summary *cpu, const struct incident_part *part, uint64_t time_ns)
{
	struct cause *cause = causes_get(&cpu->causes, part_payer(part));
	uint64_t ns = part->noise_ns;

	cpu->contexts[part->level] += part->contexts;
	cpu->ipis += part->ipi ? part->contexts : 0;
	cause->accounts_for[level_counter(part->level)] += part->sole_contexts;
	cause->accounts_for[COUNT_IPI] += part->ipi ? part->sole_contexts : 0;
	cause->total_ns += ns;
	cause->worst_ns = max_u64(cause->worst_ns, min_u64(part->worst_ns, ns));
	if (part->culprit.task.pid > 0)
		add_sender(cause, part);

	if (!part->root.kind) {
		note_identity(cause, part->cause.identity);
		cause->count += part->count;
		cause->shared += part->shared ? part->count : 0;
		blame_add(&cause->blame, &part->culprit, part->count, time_ns);
		if (part->count)
			recurrence_add(&cause->recurrence, time_ns);
	} else if (part->ipi) {
		cause->ipis += part->count;
		cause->ipis_ns += ns;
	} else if (part->cause.kind == CAUSE_TICK) {
		cause->ticks += part->count;
		cause->ticks_ns += ns;
	}
}

/* For the causes that are no context, and have no name. */
static struct cause *add_time(struct cpu_summary *cpu, enum cause_kind kind, uint64_t count,
			      uint64_t ns, const struct incident *incident)
{
	struct cause *cause = causes_get(&cpu->causes, &(struct cause_id) { kind });

	cause->count += count;
	cause->total_ns += ns;
	cause->worst_ns = max_u64(cause->worst_ns, ns);
	if (count && kind != CAUSE_UNEXPLAINED)
		recurrence_add(&cause->recurrence, incident->time_ns);
	return cause;
}

void summary_handle(void *summary, const struct incident *incident)
{
	struct cpu_summary *cpu = summary_get(summary, incident->cpu);
	struct cause *rest;

	cpu->victim = incident->victim;
	for_each_part(part, incident)
		add_part(cpu, part, incident->time_ns + (part->start_ns - incident->start_ns));
	if (!incident->is_gap)
		return;

	cpu->noise_ns += incident->duration_ns;
	cpu->gaps++;
	cpu->bare_gaps += incident->untraced;
	if (incident->steal_ns)
		add_time(cpu, CAUSE_STEAL, 1, incident->steal_ns, incident)
			->accounts_for[COUNT_STEAL]++;

	if (incident->smis)
		rest = add_time(cpu, CAUSE_SMI, incident->smis, incident->rest_ns, incident);
	else
		rest = add_time(cpu, incident->hardware ? CAUSE_HARDWARE : CAUSE_UNEXPLAINED,
				!!incident->rest_ns, incident->rest_ns, incident);
	rest->accounts_for[COUNT_SMI] += incident->smis;
	rest->accounts_for[COUNT_HW] += incident->hardware;
}

void summary_merge(struct summary *summary, int cpu, const struct cpu_summary *more)
{
	struct cpu_summary *sums = summary_get(summary, cpu);

	sums->noise_ns += more->noise_ns;
	sums->gaps += more->gaps;
	sums->ipis += more->ipis;
	sums->bare_gaps += more->bare_gaps;
	for (enum level level = 0; level < LEVELS; level++)
		sums->contexts[level] += more->contexts[level];

	for (size_t i = 0; i < more->causes.count; i++) {
		const struct cause *from = more->causes.list[i];
		struct cause *cause = causes_get(&sums->causes, &from->id);

		if (from->count)
			note_identity(cause, from->id.identity);
		cause_add(cause, from);
		blame_merge(&cause->blame, &from->blame);
	}
}

static enum cause_role role_of(const struct cpu_summary *summary, const struct cause *cause)
{
	if (summary->housekeeping)
		return ROLE_HOUSEKEEPING;
	if (cause->id.kind != CAUSE_THREAD)
		return ROLE_INTRUDER;
	if (cause->id.sibling || summary->shared_with_program)
		return ROLE_PROGRAM;
	return summary->resident && cause->id.number == summary->resident ? ROLE_RESIDENT :
								       ROLE_INTRUDER;
}

struct cause summary_describe(const struct summary *summary, int cpu, const struct cause_id *id)
{
	const struct cpu_summary *sums = summary_of(summary, cpu);
	const struct cause *known = causes_find(&sums->causes, id);
	struct cause cause = known ? *known : (struct cause) { *id };

	cause.id.number = id->number;
	cause.role = role_of(sums, &cause);
	return cause;
}

/* Give the figures of @from to the cause @to. */
static void move_cause(struct causes *causes, struct cause *from, struct cause_id to)
{
	struct cause figures = *from, *into;

	blame_free(&from->blame);
	free(from->checked);
	*from = cause_bare(from);
	into = causes_get(causes, &to);
	into->recurrence = into->count ? (struct recurrence) { 0 } : figures.recurrence;
	cause_add(into, &figures);
}

void summary_set_victim(struct summary *summary, int cpu, pid_t pid)
{
	struct cpu_summary *sums = summary_get(summary, cpu);

	for (size_t i = 0; sums->victim != pid && i < sums->causes.count; i++) {
		struct cause *cause = sums->causes.list[i];

		if (cause->id.kind != CAUSE_THREAD || cause->id.number != pid || cause->count)
			continue;
		cause->count = cause->ipis;
		cause->ipis = 0;
		cause->ipis_ns = 0;
		move_cause(&sums->causes, cause, cause_id(CAUSE_RESCHEDULE, "try_to_wake_up", 0));
	}
	sums->victim = pid;
}

void summary_check_tick_rate(struct summary *summary, int cpu, uint64_t runtime_ns)
{
	struct causes *causes = &summary_get(summary, cpu)->causes;
	struct cause *tick = causes_find(causes, &(struct cause_id) { CAUSE_TICK, "PERIODIC" });

	if (tick && (tick->count < 2 || per_second(tick->count, runtime_ns) < SLOWEST_TICK_HZ))
		move_cause(causes, tick, cause_id(CAUSE_TICK, "", 0));
}

/* The advice depends on the role. */
static void set_role(struct cause *cause, enum cause_role role)
{
	if (cause->role != role && cause->id.kind == CAUSE_THREAD) {
		free(cause->checked);
		cause->checked = NULL;
	}
	cause->role = role;
}

void summary_rank(struct summary *summary)
{
	for (size_t i = 0; i < summary->nr_cpus; i++) {
		struct cpu_summary *cpu = summary->cpus[i];

		if (!cpu)
			continue;
		for (size_t j = 0; j < cpu->causes.count; j++)
			set_role(cpu->causes.list[j], role_of(cpu, cpu->causes.list[j]));
		causes_rank(&cpu->causes, summary->elapsed_ns);
	}
}

void summary_finish(struct summary *summary)
{
	for (size_t i = 0; i < summary->nr_cpus; i++) {
		if (summary->cpus[i])
			causes_finish(&summary->cpus[i]->causes);
	}
	summary_rank(summary);
}

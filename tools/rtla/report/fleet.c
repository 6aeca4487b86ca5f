// SPDX-License-Identifier: GPL-2.0
/* Ranking the CPUs of many reports, and adding up the causes that they share. */
#include <search.h>
#include <string.h>

#include "report/fleet.h"

void fleet_init(struct fleet *fleet, const struct limit *rank_by, size_t keep)
{
	*fleet = (struct fleet) {
		.rank_by = rank_by, .keep = keep, .worst = xalloc(keep + 1, sizeof(void *)),
	};
}

static void ranked_free(struct ranked *ranked)
{
	free(ranked->host);
	free(ranked->file);
	free(ranked);
}

void fleet_free(struct fleet *fleet)
{
	for (size_t i = 0; i < fleet->nr_worst; i++)
		ranked_free(fleet->worst[i]);
	free(fleet->worst);
	tdestroy(fleet->index, free);
	free(fleet->shared);
}

uint64_t fleet_hosts(const struct fleet *fleet)
{
	return fleet->hosts[VERDICT_PASS] + fleet->hosts[VERDICT_FAIL] +
	       fleet->hosts[VERDICT_INVALID];
}

enum verdict fleet_verdict(const struct fleet *fleet)
{
	if (fleet->unreadable || fleet->hosts[VERDICT_INVALID])
		return VERDICT_INVALID;
	return fleet->hosts[VERDICT_FAIL] ? VERDICT_FAIL : VERDICT_PASS;
}

static bool is_worse(const struct fleet *fleet, uint64_t value, const struct cpu_results *cpu,
		     const struct ranked *than)
{
	if (value == than->value)
		return cpu->max_single_ns > than->totals.max_single_ns;
	return (value > than->value) != (fleet->rank_by->kind == LIMIT_AVAILABLE);
}

static void rank_cpu(struct fleet *fleet, const struct report *report,
		     const struct cpu_results *cpu, const char *file)
{
	struct check check = report_figure(report, cpu, fleet->rank_by);
	const char *host = report->host.facts[HOST_NAME];
	size_t place = fleet->nr_worst;
	struct ranked *ranked;

	fleet->unranked += !check.measured;
	while (place && is_worse(fleet, check.value, cpu, fleet->worst[place - 1]))
		place--;
	if (!check.measured || place == fleet->keep)
		return;

	ranked = xalloc(1, sizeof(*ranked));
	*ranked = (struct ranked) {
		.host = host ? xformat("%s", host) : NULL,
		.file = printable(xformat("%s", file)),
		.totals = *cpu,
		.value = check.value,
		.ipis_known = !(report->results.unknown & BIT(COUNT_IPI)),
		.no_times = report->results.no_times,
		.has_cause = check.cause,
	};
	for (enum latency latency = 0; latency < LATENCIES; latency++)
		*latency_of(&ranked->totals, latency) = (struct histogram) { 0 };
	ranked->totals.thread = NULL;
	if (check.cause)
		ranked->cause = cause_bare(check.cause);

	memmove(&fleet->worst[place + 1], &fleet->worst[place],
		(fleet->nr_worst++ - place) * sizeof(void *));
	fleet->worst[place] = ranked;
	if (fleet->nr_worst > fleet->keep)
		ranked_free(fleet->worst[--fleet->nr_worst]);
}

/* IRQ numbers and PIDs differ between hosts, so causes are compared by name. */
static int by_name(const void *a, const void *b)
{
	const struct cause_id *x = a, *y = b;

	return x->kind != y->kind ? (int)x->kind - (int)y->kind : strcmp(x->name, y->name);
}

static struct shared *find_shared(const struct fleet *fleet, const struct cause *cause)
{
	struct shared **found = tfind(cause, &fleet->index, by_name);

	return found ? *found : NULL;
}

static struct shared *get_shared(struct fleet *fleet, const struct cause *cause)
{
	static const struct cause others = { .id.kind = CAUSE_OTHERS };
	struct shared *shared = find_shared(fleet, cause);

	if (!shared && fleet->nr_shared >= MAX_SHARED) {
		cause = &others;
		shared = find_shared(fleet, cause);
	}
	if (shared)
		return shared;

	shared = xalloc(1, sizeof(*shared));
	shared->cause = cause_bare(cause);
	if (!tsearch(shared, &fleet->index, by_name))
		out_of_memory();
	return *APPEND(fleet->shared, fleet->nr_shared) = shared;
}

static void share_causes(struct fleet *fleet, const struct cpu_summary *summary, int cpu)
{
	for (size_t i = 0; summary && i < summary->causes.count; i++) {
		const struct cause *cause = summary->causes.list[i];
		struct shared *shared;

		if (!cause_happened(cause))
			continue;
		shared = get_shared(fleet, cause);
		cause_add(&shared->cause, cause);
		shared->cause.id.sibling |= cause->id.sibling;
		if (!shared->cpus || cause->total_ns > shared->worst_total_ns) {
			shared->worst_total_ns = cause->total_ns;
			shared->worst_cpu = cpu;
			shared->cause.id.number = cause->id.number;
			shared->cause.role = cause->role;
		}
		shared->cpus += shared->last_host != fleet_hosts(fleet) || shared->last_cpu != cpu;
		shared->hosts += shared->last_host != fleet_hosts(fleet);
		shared->last_host = fleet_hosts(fleet);
		shared->last_cpu = cpu;
	}
}

void fleet_add(struct fleet *fleet, const struct report *report, const char *file)
{
	fleet->hosts[report->judgement.verdict]++;
	fleet->hosts_with_causes += !!report->summary;
	fleet->hosts_with_limits += !!report->settings.limits.count;
	fleet->cpus += report->results.nr_cpus;

	for (size_t i = 0; i < report->results.nr_cpus; i++) {
		const struct cpu_results *cpu = &report->results.cpus[i];

		rank_cpu(fleet, report, cpu, file);
		share_causes(fleet, report_summary(report, cpu->cpu), cpu->cpu);
	}
}

static void mark_new(struct fleet *fleet, const struct report *baseline)
{
	for (size_t i = 0; i < fleet->nr_shared; i++)
		fleet->shared[i]->new = true;

	for (size_t i = 0; i < baseline->results.nr_cpus; i++) {
		const struct causes *causes =
			&report_summary(baseline, baseline->results.cpus[i].cpu)->causes;

		for (size_t j = 0; j < causes->count; j++) {
			struct shared *shared = find_shared(fleet, causes->list[j]);

			if (shared)
				shared->new = false;
		}
	}
}

static int widest_first(const void *a, const void *b)
{
	const struct shared *x = *(struct shared * const *)a, *y = *(struct shared * const *)b;
	int order =
		(x->cause.id.kind == CAUSE_UNEXPLAINED) - (y->cause.id.kind == CAUSE_UNEXPLAINED);

	order = order ? order : y->new - x->new;
	order = order ? order : compare_u64(y->hosts, x->hosts);
	order = order ? order : compare_u64(y->cause.total_ns, x->cause.total_ns);
	return order ? order : by_name(x, y);
}

void fleet_finish(struct fleet *fleet, const struct report *baseline)
{
	if (baseline && baseline->summary)
		mark_new(fleet, baseline);
	if (fleet->nr_shared)
		qsort(fleet->shared, fleet->nr_shared, sizeof(void *), widest_first);
}

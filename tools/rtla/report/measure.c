// SPDX-License-Identifier: GPL-2.0
/*
 * The value that a limit is compared with, and its main cause.
 *
 * When in doubt, the value counts time as noise. proof.c decides whether it can be trusted.
 */

#include "report/report.h"

#define CANNOT_MEASURE	"this source cannot measure it"
#define NO_SMI_COUNT \
	"SMIs are counted only by our tracer's sampling loop, on a CPU that has an SMI counter and is not virtual"

/* What the causes of one CPU add to a limit's value. */
struct weights {
	uint64_t allowed;
	uint64_t others;
	const struct cause *heaviest;
};

/* The figures of what the allowed senders asked for. */
static struct cause sent_by_allowed(const struct limits *limits, const struct cause *cause)
{
	struct cause share = cause_bare(cause);

	for (size_t i = 0; i < cause->blame.nr_senders; i++) {
		const struct sender *sender = &cause->blame.senders[i];

		if (!limits_allow_sender(limits, sender->task.comm, sender->task.identity))
			continue;
		share.count += sender->count;
		share.total_ns += sender->total_ns;
		for (int counter = 0; counter < COUNTERS; counter++)
			share.accounts_for[counter] += sender->accounts_for[counter];
	}
	return share;
}

/* If the allowed senders asked for it every time, the ticks that it led to are theirs too. */
bool cause_is_allowed(const struct limits *limits, const struct cause *cause)
{
	for_each_limit(limit, limits) {
		if (limit->kind == LIMIT_ALLOW && cause_matches(&cause->id, limit->pattern))
			return true;
	}
	return limits_allow_unit(limits, cause->id.identity) ||
	       (cause->count && sent_by_allowed(limits, cause).count >= cause->count);
}

static bool is_new(const struct cpu_summary *baseline, const struct cause *cause)
{
	for (size_t i = 0; i < baseline->causes.count; i++) {
		const struct cause *old = baseline->causes.list[i];

		if (cause_happened(old) && causes_alike(&old->id, &cause->id))
			return false;
	}
	return cause_happened(cause) && cause->id.kind != CAUSE_UNEXPLAINED;
}

static bool allow_applies(const struct limit *limit)
{
	return limit->kind <= LIMIT_NOISE || limit->kind >= LIMIT_AVAILABLE;
}

bool limit_needs_causes(const struct limits *limits, const struct limit *limit)
{
	return limit->kind >= LIMIT_CAUSE_COUNT ||
	       (limits_have(limits, LIMIT_ALLOW) && allow_applies(limit));
}

static uint64_t weight_of(const struct limit *limit, const struct cause *cause)
{
	switch (limit->kind) {
	case LIMIT_COUNT:
		return cause->accounts_for[limit->counter];
	case LIMIT_MAX_SINGLE:
	case LIMIT_PERCENTILE:
		return cause->worst_ns;
	case LIMIT_CAUSE_COUNT:
		return cause_share(cause, limit->pattern).count;
	case LIMIT_CAUSE_TIME:
		return cause_share(cause, limit->pattern).ns;
	default:
		return cause->total_ns;
	}
}

/* A call that always shared its IPI has no IPI of its own, but can still be the main cause. */
static uint64_t blame_of(const struct limit *limit, const struct cause *cause)
{
	bool interrupts = limit->kind == LIMIT_COUNT &&
			  (limit->counter == COUNT_IPI || limit->counter == COUNT_IRQ);
	uint64_t weight = weight_of(limit, cause);

	return interrupts ? max_u64(weight, cause->shared) : weight;
}

static bool is_hosts(const struct cause *cause)
{
	return cause->id.kind == CAUSE_HARDWARE || cause->id.kind == CAUSE_STEAL ||
	       cause->id.kind == CAUSE_SMI;
}

static struct weights weigh(const struct report *report, const struct limit *limit, int cpu)
{
	const struct cpu_summary *summary = report_summary(report, cpu);
	const struct settings *settings = &report->settings;
	const struct limits *limits = &settings->limits;
	struct weights weights = { 0 };
	uint64_t most = 0;

	for (size_t i = 0; summary && i < summary->causes.count; i++) {
		const struct cause *cause = summary->causes.list[i];
		uint64_t weight = weight_of(limit, cause), blame = blame_of(limit, cause),
			 allowed = 0;

		if (settings->guest_only && is_hosts(cause))
			continue;
		if (limit->kind == LIMIT_NEW_CAUSES) {
			weight = is_new(report_summary(report->baseline, cpu), cause);
			blame = weight;
		}
		if (allow_applies(limit) && cause_is_allowed(limits, cause)) {
			weights.allowed += weight;
			continue;
		}
		if (allow_applies(limit) && limit->kind != LIMIT_NEW_CAUSES) {
			struct cause share = sent_by_allowed(limits, cause);

			allowed = min_u64(weight_of(limit, &share), weight);
		}
		weights.allowed += allowed;
		weights.others += weight - allowed;
		blame -= allowed;
		/* The unexplained rest is ranked last, and is named only if nothing else is. */
		if (blame > most && !(most && cause->id.kind == CAUSE_UNEXPLAINED)) {
			most = blame;
			weights.heaviest = cause;
		}
	}
	return weights;
}

/* The trace may cover more than the totals, so never go below the other causes' sum. */
static uint64_t less_allowed(uint64_t total, const struct weights *weights)
{
	return max_u64(total - min_u64(weights->allowed, total), min_u64(weights->others, total));
}

static bool limits_smis(const struct limit *limit)
{
	if (limit->kind == LIMIT_CAUSE_COUNT || limit->kind == LIMIT_CAUSE_TIME)
		return pattern_kind(limit->pattern) == CAUSE_SMI;
	return limit->kind == LIMIT_COUNT && limit->counter == COUNT_SMI;
}

const char *report_cannot_measure(const struct report *report, const struct limit *limit)
{
	const struct results *results = &report->results;

	if (limit_needs_causes(&report->settings.limits, limit) && !report->summary)
		return "causes were not measured";
	if ((limit->relative || limit->kind == LIMIT_NEW_CAUSES) && !report->baseline)
		return "it needs --baseline";
	if (limit->kind == LIMIT_NEW_CAUSES && !report->baseline->summary)
		return "the baseline has no causes";
	/*
	 * A recording has no count of SMIs, but may have their events. --guest-only needs neither.
	 */
	if (limits_smis(limit) && (results->unknown & BIT(COUNT_SMI)) &&
	    report->ending != ENDED_INPUT)
		return report->settings.guest_only ? NULL : NO_SMI_COUNT;
	if (limit->of_latency && limit->latency >= results->latencies)
		return "this run has no such latency";
	if (limit->metric && !metric_is_known(limit->metric, results))
		return results->latencies && limit->unit != UNIT_COUNT ?
		       "timerlat measures no noise" : CANNOT_MEASURE;
	if (limit->kind == LIMIT_PERCENTILE && results->no_histogram)
		return CANNOT_MEASURE;
	if (results->no_windows && (limit->per_second || limit->metric))
		return CANNOT_MEASURE;
	return NULL;
}

static const struct histogram *histogram_for(const struct cpu_results *cpu,
					     const struct limit *limit)
{
	return limit->of_latency ? latency_of(cpu, limit->latency) : &cpu->hist;
}

static uint64_t value_of(const struct report *report, struct cpu_results cpu,
			 const struct limit *limit, const struct weights *weights)
{
	if (report->settings.guest_only) {
		cpu.noise_ns = cpu.guest.noise_ns;
		cpu.max_noise_ns = cpu.guest.max_noise_ns;
		cpu.max_single_ns = cpu.guest.max_single_ns;
		cpu.count[COUNT_HW] = 0;
		cpu.count[COUNT_SMI] = 0;
		cpu.count[COUNT_STEAL] = 0;
	}

	switch (limit->kind) {
	case LIMIT_COUNT:
	case LIMIT_NOISE:
		return less_allowed(*metric_in(limit->metric, &cpu), weights);
	case LIMIT_PLAIN:
		return *metric_in(limit->metric, &cpu);
	case LIMIT_MAX_SINGLE:
		if (limit->of_latency)
			return histogram_for(&cpu, limit)->max_ns;
		/* Upstream's entries have whole microseconds, and its gaps the rest. */
		return max_u64(cpu.max_single_ns,
			       report->settings.hist.ipi_only ? 0 : cpu.hist.max_ns);
	case LIMIT_PERCENTILE:
		return histogram_percentile(histogram_for(&cpu, limit), limit->share);
	case LIMIT_AVAILABLE:
		return available_share(less_allowed(cpu.noise_ns, weights), cpu.runtime_ns);
	default:
		return weights->others;
	}
}

struct check report_measure(const struct report *report, const struct cpu_results *cpu,
			    const struct limit *limit)
{
	struct check check = { cpu->cpu, limit, .doubt = report_cannot_measure(report, limit) };
	struct weights weights;

	if (!check.doubt && (!cpu->windows || (!cpu->runtime_ns && !report->results.no_windows)))
		check.doubt = "the CPU has no samples";
	if (!check.doubt && report->results.latencies && !histogram_for(cpu, limit)->count)
		check.doubt = "the CPU has no such samples";
	if (!check.doubt && cpu->thread && !cpu->thread->wanted_ns)
		check.doubt = "the workload never ran";
	if (check.doubt)
		return check;

	weights = weigh(report, limit, cpu->cpu);
	check.measured = true;
	check.cause = weights.heaviest;
	check.value = value_of(report, *cpu, limit, &weights);
	if (limit->per_second)
		check.value = per_second(check.value, cpu->runtime_ns);
	return check;
}

struct check report_figure(const struct report *report, const struct cpu_results *cpu,
			   const struct limit *figure)
{
	struct report plain = *report;

	plain.settings.limits = (struct limits) { 0 };
	return report_measure(&plain, cpu, figure);
}

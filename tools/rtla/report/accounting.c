// SPDX-License-Identifier: GPL-2.0
/* Checking what was traced, event by event, against the totals that the sampler kept. */
#include <string.h>

#include "report/accounting.h"
#include "report/format.h"

/* A watched task's last gap has no event if another CPU closes the window during it. */
#define OPEN_GAP_NS	(10 * NS_PER_MS)

#define GAP_KINDS	(BIT(CAUSE_HARDWARE) | BIT(CAUSE_STEAL) | BIT(CAUSE_SMI) | \
			 BIT(CAUSE_UNEXPLAINED))

/* A name with no kind could be of any kind, unless the advice table lists it. */
static unsigned int possible_kinds(const char *pattern)
{
	unsigned int kinds = pattern_kinds(pattern);

	kinds = kinds ? kinds : advice_kinds_of(pattern);
	return kinds ? kinds : ~GAP_KINDS;
}

unsigned int pattern_counters(const char *pattern)
{
	static const unsigned int counters[CAUSE_KINDS] = {
		[CAUSE_CALL ... CAUSE_IPI] = BIT(COUNT_IPI),
		[CAUSE_IRQ] = BIT(COUNT_IRQ),
		[CAUSE_TIMER] = BIT(COUNT_IRQ) | BIT(COUNT_SOFTIRQ) | BIT(COUNT_THREAD),
		[CAUSE_TICK] = BIT(COUNT_IRQ),
		[CAUSE_SOFTIRQ] = BIT(COUNT_SOFTIRQ),
		[CAUSE_NMI] = BIT(COUNT_NMI),
		[CAUSE_THREAD ... CAUSE_WORK] = BIT(COUNT_THREAD),
		[CAUSE_OTHERS] = ~0U,
	};
	unsigned int kinds = possible_kinds(pattern), all = 0;

	for (enum cause_kind kind = 0; kind < CAUSE_KINDS; kind++)
		all |= kinds & BIT(kind) ? counters[kind] : 0;
	return all;
}

uint64_t traced_count(const struct cpu_summary *summary, enum counter counter)
{
	for (enum level level = 0; level < LEVELS; level++) {
		if (level_counter(level) == counter)
			return summary->contexts[level];
	}
	return counter == COUNT_IPI ? summary->ipis : 0;
}

/* How many contexts of one kind are in the totals, and have no event. */
static uint64_t count_unaccounted(const struct report *report, const struct cpu_results *cpu,
				  enum counter counter)
{
	const struct cpu_summary *summary = report_summary(report, cpu->cpu);
	const struct results *results = &report->results;
	uint64_t missing = excess_u64(cpu->count[counter], traced_count(summary, counter));
	/* A context is counted as it begins and traced as it ends, so an edge can split one. */
	uint64_t edges = results->has_seams ? cpu->windows :
					      results->nr_threads || results->latencies;

	if ((results->unknown & BIT(counter)) || (counter != COUNT_IPI && summary->only_ipis_known))
		return 0;
	/* timerlat traces these only within its cycles. */
	if (results->latencies && (counter == COUNT_SOFTIRQ || counter == COUNT_THREAD))
		return 0;
	return (counter == COUNT_IRQ || counter == COUNT_SOFTIRQ) && missing <= edges ? 0 : missing;
}

/* Upstream's totals are in whole microseconds, and begin and end within a gap. */
static uint64_t shortfall_ns(const struct report *report, const struct cpu_results *cpu,
			     uint64_t traced_ns)
{
	const struct results *results = &report->results;
	uint64_t missing_ns = results->latencies ? 0 : excess_u64(cpu->noise_ns, traced_ns);

	return missing_ns > (results->nr_threads ? OPEN_GAP_NS : cpu->windows * NS_PER_US) ?
	       missing_ns : 0;
}

uint64_t noise_unaccounted(const struct report *report, const struct cpu_results *cpu)
{
	return shortfall_ns(report, cpu, report_summary(report, cpu->cpu)->noise_ns);
}

char *causes_unaccounted(const struct report *report, const struct cpu_results *cpu,
			 const struct limit *limit)
{
	static const struct {
		enum counter counter;
		const char *name;
	} contexts[] = {
		{ COUNT_IPI, "IPIs" }, { COUNT_IRQ, "IRQs" }, { COUNT_NMI, "NMIs" },
		{ COUNT_SOFTIRQ, "softirqs" }, { COUNT_THREAD, "threads" },
	};
	unsigned int counters = limit ? pattern_counters(limit->pattern) : ~0U;
	uint64_t bare_gaps = report_summary(report, cpu->cpu)->bare_gaps;
	uint64_t missing_ns = noise_unaccounted(report, cpu);

	for (size_t i = 0; i < ARRAY_SIZE(contexts); i++) {
		enum counter counter = contexts[i].counter;
		uint64_t missing = count_unaccounted(report, cpu, counter);

		/* A timerlat trace has no totals, and its cycles do not say what ran in them. */
		if (limit && report->results.latencies && report->ending == ENDED_INPUT &&
		    (report->results.unknown & counters & BIT(counter)))
			return xformat("the trace has no events for %s", contexts[i].name);
		if (missing && (counters & BIT(counter)))
			return xformat("the causes on CPU %d lack %" PRIu64 " of its %" PRIu64
				       " %s",
				       cpu->cpu, missing, cpu->count[counter], contexts[i].name);
	}

	/* A recording's gaps may lie outside its entries, but each says whether something ran. */
	if (bare_gaps && counters && report->ending == ENDED_INPUT)
		return xformat("the trace has no event for what ran in %" PRIu64 " gaps of CPU %d",
			       bare_gaps, cpu->cpu);
	/* A thread that still has a watched task's CPU at the end has no event either. */
	if (missing_ns && (!limit || limit->kind == LIMIT_CAUSE_TIME || !counters ||
			   report->results.nr_threads))
		return xformat("the causes on CPU %d lack %s of its noise", cpu->cpu,
			       brief_time((double)missing_ns).text);
	return NULL;
}

static bool has_kind(const struct cpu_summary *summary, enum cause_kind kind)
{
	for (size_t i = 0; i < summary->causes.count; i++) {
		if (summary->causes.list[i]->id.kind == kind && summary->causes.list[i]->count)
			return true;
	}
	return false;
}

/* BIT(CAUSE_*) of what @cause may really be, if the trace did not name what ran in it. */
static unsigned int kinds_behind(const struct cause *cause, bool has_timers, bool has_work)
{
	switch (cause->id.kind) {
	case CAUSE_IPI:
		return IPI_KINDS;
	case CAUSE_IRQ:
		return !has_timers && strstr(cause->id.name, "timer") ?
		       BIT(CAUSE_TIMER) | BIT(CAUSE_TICK) : 0;
	case CAUSE_TIMER:
		return *cause->id.name ? 0 : BIT(CAUSE_TIMER) | BIT(CAUSE_TICK);
	case CAUSE_SOFTIRQ:
		return !has_timers && strstr(cause->id.name, "TIMER") ? BIT(CAUSE_TIMER) : 0;
	case CAUSE_THREAD:
		return !has_work && starts_with(cause->id.name, "kworker/") ? BIT(CAUSE_WORK) : 0;
	default:
		return cause->id.kind < CAUSE_HARDWARE && !*cause->id.name ? BIT(cause->id.kind) :
									     0;
	}
}

/* A plain name that some cause has is taken to be of that cause's kind. */
static unsigned int kinds_meant(const struct cpu_summary *summary, const char *pattern)
{
	unsigned int kinds = 0;

	for (size_t i = 0; i < summary->causes.count && !strpbrk(pattern, "*?["); i++) {
		if (cause_matches(&summary->causes.list[i]->id, pattern))
			kinds |= BIT(summary->causes.list[i]->id.kind);
	}
	return kinds && !pattern_kinds(pattern) ? kinds : possible_kinds(pattern);
}

static bool would_break(const struct cpu_results *cpu, const struct check *check, uint64_t more)
{
	return check->value +
		       (check->limit->per_second ? per_second(more, cpu->runtime_ns) : more) >
	       check->limit->bound;
}

static bool could_hide_new_causes(const struct report *report, const struct cpu_summary *summary)
{
	for (size_t i = 0; i < summary->causes.count; i++) {
		const struct cause *cause = summary->causes.list[i];

		if (cause->id.kind == CAUSE_IPI && cause->count &&
		    !cause_is_allowed(&report->settings.limits, cause))
			return true;
	}
	return false;
}

char *causes_unnamed(const struct report *report, const struct cpu_results *cpu,
		     const struct check *check)
{
	const struct cpu_summary *summary = report_summary(report, cpu->cpu);
	const struct limit *limit = check->limit;
	unsigned int kinds = kinds_meant(summary, limit->pattern);
	/*
	 * A live run enables these events. A recording shows that it had them only by using them.
	 */
	bool live = report->ending != ENDED_INPUT;
	bool has_timers = live || has_kind(summary, CAUSE_TIMER) || has_kind(summary, CAUSE_TICK);
	bool has_work = live || has_kind(summary, CAUSE_WORK);
	const struct cause *example = NULL;
	AUTO_FREE char *name = NULL;
	uint64_t hidden = 0;

	if (check->value > limit->bound)
		return NULL;
	if (has_kind(summary, CAUSE_OTHERS))
		return xformat("there were too many causes to name them all");
	if (limit->kind == LIMIT_NEW_CAUSES)
		return could_hide_new_causes(report, summary) ?
		       xformat("IPIs arrived whose causes are not known") : NULL;

	for (size_t i = 0; i < summary->causes.count; i++) {
		const struct cause *cause = summary->causes.list[i];

		if (!cause->count || !(kinds & kinds_behind(cause, has_timers, has_work)) ||
		    cause_matches(&cause->id, limit->pattern))
			continue;
		hidden += limit->kind == LIMIT_CAUSE_TIME ? cause->total_ns : cause->count;
		example = example && example->id.kind <= CAUSE_IPI ? example : cause;
	}
	if (!example || !would_break(cpu, check, hidden))
		return NULL;
	if (example->id.kind <= CAUSE_IPI)
		return xformat("IPIs arrived whose causes are not known");
	name = cause_text(&example->id, false);
	return xformat("the trace does not say what ran in %s%s", name,
		       pattern_kinds(limit->pattern) ? "" : ", so give the cause's kind, as in thread:NAME");
}

/* A function whose event BPF missed has no cause of its own, if it shared its context. */
static bool missed_could_break(const struct report *report, const struct cpu_results *cpu,
			       const struct check *check)
{
	const struct limit *limit = check->limit;
	bool ran = false;

	if (!report->results.missed_records ||
	    (limit->kind != LIMIT_CAUSE_COUNT && limit->kind != LIMIT_CAUSE_TIME))
		return false;
	for (enum counter counter = 0; counter < COUNTERS; counter++)
		ran |= (pattern_counters(limit->pattern) & BIT(counter)) && cpu->count[counter];
	return ran && (limit->kind == LIMIT_CAUSE_TIME ||
		       would_break(cpu, check, report->results.missed_records));
}

char *events_unaccounted(const struct report *report, const struct cpu_results *cpu,
			 const struct check *check)
{
	const struct settings *settings = &report->settings;
	const struct cpu_summary *summary = report_summary(report, cpu->cpu);
	const struct limit *limit = check->limit;
	uint64_t beyond = 0;

	if (limit->kind == LIMIT_PERCENTILE && !settings->hist.ipi_only &&
	    !settings->guest_only && report->ending == ENDED_INPUT &&
	    shortfall_ns(report, cpu, cpu->hist.sum_ns))
		return xformat("the trace lacks some of the gaps of CPU %d", cpu->cpu);
	if (check->value > limit->bound)
		return NULL;
	if (limit->kind == LIMIT_COUNT && limit->counter == COUNT_IPI && cpu->untyped_irqs &&
	    would_break(cpu, check, cpu->untyped_irqs))
		return xformat("%" PRIu64 " IRQs of CPU %d have no event, and may have been IPIs",
			       cpu->untyped_irqs, cpu->cpu);
	if (missed_could_break(report, cpu, check))
		return xformat("BPF missed %" PRIu64 " events that name causes",
			       report->results.missed_records);
	if (!summary || report->ending != ENDED_INPUT)
		return NULL;

	/* A recording may end within a window, whose events are then in no entry. */
	if (limit->kind == LIMIT_COUNT)
		beyond = excess_u64(traced_count(summary, limit->counter),
				    cpu->count[limit->counter]);
	else if (limit->kind == LIMIT_NOISE)
		beyond = excess_u64(summary->noise_ns, cpu->noise_ns + cpu->windows * NS_PER_US);
	if (beyond && would_break(cpu, check, beyond))
		return xformat("the trace has events of CPU %d that are in none of its entries",
			       cpu->cpu);
	return NULL;
}

// SPDX-License-Identifier: GPL-2.0
/*
 * A pass needs proof. A figure within its limit shows something only if:
 *
 *   coverage    the CPU or thread was measured for the time asked
 *   instrument  nobody changed the instrument, and it can resolve the limit
 *   loss        nothing was lost
 *   interrupts  /proc/interrupts saw nothing that the sampler did not
 *   causes      for a limit on causes, they account for the totals
 *
 * Each proof has a function here. It is given the check of one limit, or NULL to ask whether
 * any limit would be in doubt.
 */
#include <string.h>

#include "report/accounting.h"
#include "report/format.h"
#include "report/proof.h"

#define NO_DOUBT		((struct doubt) { 0 })
#define DOUBT(...)		((struct doubt) { xformat(__VA_ARGS__), false })
#define GRAVE_DOUBT(...)	((struct doubt) { xformat(__VA_ARGS__), true })

bool report_lost_data(const struct report *report)
{
	const struct results *results = &report->results;

	return results->lost_records || results->lost_uncounted || results->skipped_lines ||
	       results_lost_gaps(results);
}

/* Ctrl-C reaches the program too. Otherwise a load that failed has shown nothing. */
bool report_program_failed(const struct report *report)
{
	const struct program *program = &report->program;

	return (program->status || program->signal) && !program->terminated &&
	       report->ending != ENDED_SIGNAL;
}

/* Of a process that is not ours, we cannot tell a crash from a finished job. */
static bool ended_early(const struct report *report)
{
	for (size_t i = 0; !report->program.started && i < report->results.nr_threads; i++) {
		if (report->results.threads[i].exited)
			return true;
	}
	return report->ending == ENDED_SIGNAL;
}

const char *report_unfinished(const struct report *report)
{
	const struct settings *settings = &report->settings;

	if (report->ending == ENDED_NOT)
		return "the run had not ended";
	if (report->ending == ENDED_STOP)
		return NULL;
	if (settings->limits.count && settings->duration_ns && ended_early(report))
		return "the run was cut short of its duration";
	return NULL;
}

static struct doubt prove_coverage(const struct report *report, const struct cpu_results *cpu,
				   const struct check *check)
{
	/* The views print these flaws already, so they make no warning. */
	if (cpu_has_any_flaw(cpu))
		return check ? DOUBT("the CPU was not measured throughout") : NO_DOUBT;
	if (report->ending == ENDED_ERROR)
		return check ? DOUBT("an error ended the run") : NO_DOUBT;
	if (check && report_unfinished(report))
		return DOUBT("%s", report_unfinished(report));

	if (cpu->under_measured && report->ending != ENDED_STOP)
		return DOUBT("CPU %d was not measured for %s of the time asked", cpu->cpu,
			     brief_time((double)cpu->unmeasured_ns).text);
	return NO_DOUBT;
}

/* The longest gap that would keep to a limit on time, if it were the only one. */
static uint64_t longest_gap_allowed(const struct cpu_results *cpu, const struct limit *limit)
{
	long double runtime_ns = (long double)cpu->runtime_ns, ns = (long double)limit->bound;

	if (limit->kind == LIMIT_AVAILABLE)
		ns = runtime_ns * (long double)(WHOLE - limit->bound) / WHOLE;
	else if (limit->per_second)
		ns *= runtime_ns / NS_PER_SEC;
	return ns < INT64_MAX ? (uint64_t)ns : INT64_MAX;
}

/* A limit of 0 means no gap of the default threshold, or for a watched thread no gap at all. */
static struct doubt prove_instrument(const struct report *report, const struct cpu_results *cpu,
				     const struct check *check)
{
	const struct settings *settings = &report->settings;
	uint64_t allowed_ns;

	/* A baseline has the same threshold, so it missed as much. */
	if (!check || check->limit->unit == UNIT_COUNT || check->limit->relative ||
	    (check->limit->kind == LIMIT_PERCENTILE && settings->hist.ipi_only))
		return NO_DOUBT;

	allowed_ns = longest_gap_allowed(cpu, check->limit);
	if (!allowed_ns)
		allowed_ns = report->results.nr_threads && cpu->count[COUNT_IRQ] ?
			     1 : DEFAULT_THRESHOLD_NS;
	if (allowed_ns < settings->threshold_ns)
		return GRAVE_DOUBT("it is below the threshold");
	if (allowed_ns < cpu->threshold_above_ns)
		return DOUBT("it is below the threshold: on CPU %d, something ran for %s and made no gap",
			     cpu->cpu, brief_time((double)cpu->threshold_above_ns).text);
	return NO_DOUBT;
}

static struct doubt prove_no_loss(const struct report *report, const struct cpu_results *cpu,
				  const struct check *check)
{
	if (!check)
		return NO_DOUBT;
	if (report_lost_data(report))
		return DOUBT("data was lost");
	if (limit_needs_causes(&report->settings.limits, check->limit) &&
	    report->results.lost_cause_records)
		return GRAVE_DOUBT("events that name the causes were lost");
	return (struct doubt) { events_unaccounted(report, cpu, check) };
}

/*
 * The sampling loop times an interrupt even if it cannot count it, but takes it for hardware.
 * For a watched task, such an interrupt is no noise at all.
 */
static bool depends_on(const struct report *report, const struct limit *limit, enum counter counter)
{
	if (limit->kind == LIMIT_COUNT)
		return limit->counter == counter;
	if (limit->kind >= LIMIT_CAUSE_COUNT)
		return pattern_counters(limit->pattern) & BIT(counter);
	return report->results.nr_threads || report->settings.guest_only;
}

static struct doubt uncounted_doubt(const struct cpu_results *cpu, uint64_t count, const char *what)
{
	const struct uncounted_row *rows = cpu->uncounted.rows;
	char list[UNCOUNTED_ROWS * (ROW_LABEL_SIZE + 24)] = "";

	/* A watcher has added them to the counts, but has neither their times nor their causes. */
	if (!rows->count)
		return DOUBT("CPU %d took %" PRIu64 " %s that only /proc/interrupts saw", cpu->cpu,
			     count, what);
	for (size_t i = 0, used = 0; i < UNCOUNTED_ROWS && rows[i].count; i++)
		used += (size_t)snprintf(list + used, sizeof(list) - used, "%s %s +%" PRIu64,
					 i ? "," : "", rows[i].label, rows[i].count);
	return DOUBT("CPU %d took %" PRIu64 " %s that were not counted (/proc/interrupts:%s)",
		     cpu->cpu, count, what, list);
}

/* Every IPI can be traced, so one that was not counted shows that the sampler was blind. */
static struct doubt prove_interrupts(const struct report *report, const struct cpu_results *cpu,
				     const struct check *check)
{
	const struct uncounted *uncounted = &cpu->uncounted;
	bool irqs_matter = !check || depends_on(report, check->limit, COUNT_IRQ);

	if (uncounted->ipis)
		return uncounted_doubt(cpu, uncounted->ipis, "IPIs");
	if (uncounted->irqs && irqs_matter)
		return uncounted_doubt(cpu, uncounted->irqs, "IRQs");
	if (uncounted->nmis && (!check || depends_on(report, check->limit, COUNT_NMI)))
		return uncounted_doubt(cpu, uncounted->nmis, "NMIs");
	if (uncounted->rows_changed && irqs_matter)
		return DOUBT("an IRQ of CPU %d came or went during the run, and was not fully counted",
			     cpu->cpu);
	return NO_DOUBT;
}

static struct doubt prove_causes(const struct report *report, const struct cpu_results *cpu,
				 const struct check *check)
{
	char *hidden;

	/* Causes that are missing can only make --allow take off less. */
	if (!report->summary || report->ending == ENDED_NOT ||
	    (check ? check->limit->kind < LIMIT_CAUSE_COUNT : !report->settings.tool->lists_causes))
		return NO_DOUBT;

	hidden = check ? causes_unnamed(report, cpu, check) : NULL;
	if (hidden)
		return (struct doubt) { hidden, true };
	return (struct doubt) { causes_unaccounted(report, cpu, check ? check->limit : NULL) };
}

static struct doubt weigh_evidence(const struct report *report, const struct cpu_results *cpu,
				   const struct check *check, enum proof proof)
{
	static struct doubt (* const provers[PROOFS])(const struct report *report,
						      const struct cpu_results *cpu,
						      const struct check *check) = {
		prove_coverage, prove_instrument, prove_no_loss, prove_interrupts, prove_causes,
	};
	const struct evidence *evidence = &report->results.evidence[proof];

	if (evidence->state == EVIDENCE_MISSING)
		return DOUBT("the source gave no evidence on %s", proof_name(proof));
	/* If only time was missed, the figures for the measured time are still valid. */
	if (evidence->state == EVIDENCE_FAILED)
		return (struct doubt) { xformat("%s", evidence->reason),
					proof != PROOF_COVERAGE || report->escaped };
	return provers[proof](report, cpu, check);
}

struct doubt prove(const struct report *report, const struct cpu_results *cpu,
		   const struct check *check)
{
	struct doubt first = NO_DOUBT;

	for (enum proof proof = 0; proof < PROOFS && !first.grave; proof++) {
		struct doubt doubt = weigh_evidence(report, cpu, check, proof);

		if (doubt.text && (!first.text || doubt.grave)) {
			free(first.text);
			first = doubt;
		} else {
			free(doubt.text);
		}
	}
	return first;
}

char *proof_warning(const struct report *report, const struct cpu_results *cpu, enum proof proof)
{
	return weigh_evidence(report, cpu, NULL, proof).text;
}

char *proofs_not_checked(const struct report *report)
{
	static const char * const subjects[PROOF_CAUSES] = {
		"the time measured", "changes to the tracer", "lost records", "/proc/interrupts",
	};
	const struct evidence *evidence = report->results.evidence;
	char text[PROOF_CAUSES * (sizeof(evidence->reason) + 32)] = "";
	const char *reason = NULL;
	size_t used = 0;

	/* Proofs that share a reason give it once, after the last of them. */
	for (enum proof proof = 0; proof < PROOF_CAUSES; proof++) {
		if (evidence[proof].state != EVIDENCE_NOT_CHECKED)
			continue;
		if (reason && strcmp(reason, evidence[proof].reason) != 0)
			used += (size_t)snprintf(text + used, sizeof(text) - used, " (%s)", reason);
		used += (size_t)snprintf(text + used, sizeof(text) - used, "%s%s",
					 reason ? ", " : "", subjects[proof]);
		reason = evidence[proof].reason;
	}
	return reason ? xformat("not checked: %s (%s)", text, reason) : NULL;
}

// SPDX-License-Identifier: GPL-2.0
/* Pass, fail or invalid. A pass needs every limit to have been measured, all the time. */

#include "report/words.h"

void judgement_add_reason(struct judgement *judgement, enum verdict verdict, char *reason)
{
	*APPEND(judgement->reasons, judgement->nr_reasons) = reason;
	if (verdict > judgement->verdict)
		judgement->verdict = verdict;
}

void judgement_free(struct judgement *judgement)
{
	for (size_t i = 0; i < judgement->nr_reasons; i++)
		free(judgement->reasons[i]);
	free(judgement->reasons);
	free(judgement->checks);
	*judgement = (struct judgement) { 0 };
}

int verdict_exit_code(enum verdict verdict)
{
	static const int codes[VERDICTS] = { EXIT_PASSED, EXIT_LIMIT, EXIT_ERROR };

	return codes[verdict];
}

static bool lost_data(const struct report *report)
{
	const struct results *results = &report->results;

	return results->lost_records || results->lost_uncounted || results->skipped_lines ||
	       results_lost_gaps(results);
}

/* Does it keep the run from passing, with or without limits? */
static bool is_fatal(const struct report *report, enum flaw flaw)
{
	if (flaw == FLAW_UNSAMPLED && report->stop.reason)
		return false;
	return report->settings.limits.count ||
	       (flaw <= FLAW_TASK_LEFT && report->ending != ENDED_INPUT);
}

static void judge_measurement(struct report *report)
{
	const struct program *program = &report->program;
	struct judgement *judgement = &report->judgement;

	for (enum flaw flaw = 0; flaw < FLAWS; flaw++) {
		char *text = is_fatal(report, flaw) ? flaw_text(&report->results, flaw) : NULL;

		if (text)
			judgement_add_reason(judgement, VERDICT_INVALID, text);
	}
	if (!report->results.nr_cpus)
		judgement_add_reason(judgement, VERDICT_INVALID, xformat("no CPU was measured"));
	if (report->settings.limits.count && lost_data(report))
		judgement_add_reason(judgement, VERDICT_INVALID, xformat("data was lost"));
	if (report->ending == ENDED_ERROR)
		judgement_add_reason(judgement, VERDICT_INVALID, xformat("an error ended the run"));

	/* Ctrl-C reaches the program too. Otherwise a load that failed has shown nothing. */
	if ((program->status || program->signal) && !program->terminated &&
	    report->ending != ENDED_SIGNAL)
		judgement_add_reason(judgement, VERDICT_INVALID, xformat("the program failed"));
}

/* Of a process that is not ours, we cannot tell a crash from a finished job. */
static bool ended_early(const struct report *report)
{
	for (size_t i = 0; !report->program.started && i < report->results.nr_cpus; i++) {
		if (report->results.cpus[i].task_exited)
			return true;
	}
	return report->ending == ENDED_SIGNAL;
}

static const char *unfinished(const struct report *report)
{
	const struct options *settings = &report->settings;

	if (report->ending == ENDED_NOT)
		return "the run had not ended";
	if (ended_early(report) && settings->limits.count && settings->duration_ns)
		return "the run was cut short of its duration";
	return NULL;
}

static const char *general_doubt(const struct report *report, const struct cpu_results *cpu)
{
	for (enum flaw flaw = 0; flaw < FLAWS; flaw++) {
		if (cpu_has_flaw(cpu, flaw))
			return "the CPU was not measured throughout";
	}
	return report->ending == ENDED_ERROR ? "an error ended the run" : unfinished(report);
}

static void judge_limit(struct report *report, const struct limit *limit, bool lost)
{
	struct judgement *judgement = &report->judgement;
	const char *doubt = NULL;

	for (size_t i = 0; i < report->results.nr_cpus; i++) {
		const struct cpu_results *cpu = &report->results.cpus[i];
		struct check check = report_measure(report, cpu, limit);
		bool broken = check.measured && (limit->metric == METRIC_AVAILABLE ?
						 check.value < limit->bound :
						 check.value > limit->bound);

		if (!broken && check.doubt && cpu->windows)
			doubt = check.doubt;
		if (!check.doubt)
			check.doubt = lost ? "data was lost" : general_doubt(report, cpu);
		check.verdict = broken	    ? VERDICT_FAIL :
				check.doubt ? VERDICT_INVALID :
					      VERDICT_PASS;
		if (broken && !judgement->verdict)
			judgement->verdict = VERDICT_FAIL;
		*APPEND(judgement->checks, judgement->nr_checks) = check;
	}
	if (doubt)
		judgement_add_reason(judgement, VERDICT_INVALID,
				     xformat("cannot judge %s: %s", limit->text, doubt));
}

static char *describe_stop(const struct stop *stop, enum tool tool)
{
	static const char *const options[2][2] = { { "--stop", "--stop-total" },
						   { "--irq", "--thread" } };

	if (stop->cpu < 0)
		return xformat("a stop condition was hit");
	if (stop->reason == STOP_IPI)
		return xformat("CPU %d hit --stop-ipi, at %" PRIu64 " IPIs", stop->cpu,
			       stop->value);
	return xformat("CPU %d hit %s, at %" PRIu64 " us", stop->cpu,
		       options[is_timerlat(tool)][stop->reason == STOP_TOTAL],
		       stop->value / NS_PER_US);
}

void report_judge(struct report *report)
{
	struct judgement *judgement = &report->judgement;
	bool lost = lost_data(report);

	judgement_free(judgement);
	judge_measurement(report);
	for_each_limit(limit, &report->settings.limits) {
		if (limit->metric != METRIC_ALLOW)
			judge_limit(report, limit, lost);
	}

	/* What a run has broken so far stays broken. */
	if (judgement->verdict != VERDICT_FAIL && unfinished(report))
		judgement_add_reason(judgement, VERDICT_INVALID, xformat("%s", unfinished(report)));

	/* A stop is proof by itself. */
	if (report->stop.reason) {
		judgement_add_reason(judgement, VERDICT_FAIL,
				     describe_stop(&report->stop, report->settings.tool));
		judgement->verdict = VERDICT_FAIL;
	}
}

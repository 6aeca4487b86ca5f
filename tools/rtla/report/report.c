// SPDX-License-Identifier: GPL-2.0
/* See report.h. */
#include "report/report.h"

const char *ending_name(enum ending ending)
{
	static const char * const names[ENDINGS] = {
		NULL, "duration", "signal", "stop", "error", "input",
	};

	return names[ending];
}

const char *verdict_name(enum verdict verdict)
{
	static const char * const names[VERDICTS] = { "pass", "fail", "invalid" };

	return names[verdict];
}

void report_init(struct report *report, const struct options *settings, const struct cpuset *cpus)
{
	*report = (struct report) {
		.settings = *settings,
		.series = xalloc(cpuset_count(cpus), sizeof(*report->series)),
	};
	results_init(&report->results, cpus);
}

void report_free(struct report *report)
{
	judgement_free(&report->judgement);
	results_free(&report->results);
	host_free(&report->host);
	free(report->series);
}

const struct ledger *report_ledger(const struct report *report, int cpu)
{
	static const struct ledger quiet;
	const struct ledger *ledger;

	if (!report->analysis)
		return NULL;
	ledger = analysis_of(report->analysis, cpu);
	return ledger ? ledger : &quiet;
}

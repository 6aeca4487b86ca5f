// SPDX-License-Identifier: GPL-2.0
/* Comparing each isolation audit with the one before. */
#include <string.h>

#include "monitor/drift.h"

/* The tasks that are named change all the time, and so does the work that is pinned. */
static bool same_finding(const struct finding *a, const struct finding *b)
{
	return a->remedy == b->remedy && a->mark == b->mark &&
	       (a->mark == MARK_OK || !strcmp(a->topic, "tasks") || !strcmp(a->text, b->text));
}

/* That something is fine is news only if it was to fix. */
static bool is_no_news(const struct audit *last, const struct finding *finding)
{
	bool same = false, was_to_fix = false;

	for_each_finding(old, last) {
		same |= same_finding(old, finding);
		was_to_fix |= old->remedy == finding->remedy && old->mark != MARK_OK;
	}
	return same || (finding->mark == MARK_OK && !was_to_fix);
}

/* The first audit of some CPUs logs only what is to fix. Returns false if the log failed. */
static bool log_changes(struct collector *collector, const struct audit *last,
			const struct audit *audit)
{
	bool first = !last->list || strcmp(last->list, audit->list) != 0;
	uint64_t now_ns = clock_ns(CLOCK_REALTIME);
	AUTO_FREE char *lines = xformat("%s", "");

	for (size_t i = 0; i < audit->nr_findings; i++) {
		const struct finding *finding = &audit->findings[i];
		AUTO_FREE char *text = finding_text(finding, false);
		AUTO_FREE char *fix = finding_fix(audit, finding);
		AUTO_FREE char *line = NULL;
		AUTO_FREE char *before = NULL;

		if (first ? finding->mark != MARK_FIX : is_no_news(last, finding))
			continue;
		line = audit_line(now_ns, audit->list, finding, fix, !first);
		before = lines;
		lines = xformat("%s%s", before, line);
		if (first)
			continue;
		notice(finding->mark == MARK_FIX ? LOG_WARNING : LOG_NOTICE,
		       "the isolation of CPU %s has changed: %s: %s", audit->list, finding->topic,
		       text);
		collector->exporter.drifts += finding->mark == MARK_FIX;
	}
	return !*lines || collector_log(collector, lines);
}

void drift_check(struct drift *drift, struct collector *collector, const struct cpuset *cpus)
{
	AUTO_FREE char *list = cpuset_format(cpus);
	const struct audit_request request = { list };
	struct audit audit;

	if (audit_init(&audit, &request)) {
		audit_free(&audit);
		return;
	}
	audit_check(&audit);

	collector->exporter.audited = true;
	collector->exporter.findings_to_fix = 0;
	for (size_t i = 0; i < audit.nr_findings; i++)
		collector->exporter.findings_to_fix += audit.findings[i].mark == MARK_FIX;

	/* What could not be logged is found again next time. */
	if (log_changes(collector, &drift->last, &audit)) {
		audit_free(&drift->last);
		drift->last = audit;
	} else {
		audit_free(&audit);
	}
}

void drift_note_cpus(struct collector *collector, const struct cpuset *before,
		     const struct cpuset *now)
{
	struct cpuset gone = { 0 };
	AUTO_FREE char *list = NULL;
	AUTO_FREE char *line = NULL;

	cpuset_for_each(cpu, before)
		cpuset_put(&gone, cpu, !cpuset_has(now, cpu));
	list = cpuset_format(&gone);
	cpuset_free(&gone);
	if (!*list)
		return;
	notice(LOG_WARNING, "CPU %s is no longer isolated or online", list);
	line = audit_line(clock_ns(CLOCK_REALTIME), list, &(struct finding) {
		"CPUs", MARK_FIX, "no longer isolated or online, and so not watched",
	}, NULL, true);
	collector_log(collector, line);
}

void drift_free(struct drift *drift)
{
	audit_free(&drift->last);
}

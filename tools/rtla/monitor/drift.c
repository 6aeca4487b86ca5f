// SPDX-License-Identifier: GPL-2.0
/* Comparing each isolation audit with the one before. */
#include <string.h>

#include "monitor/drift.h"

/* The tasks that are named change all the time on a machine where any may run there. */
static bool same_finding(const struct finding *a, const struct finding *b)
{
	if (strcmp(a->topic, b->topic) != 0 || a->mark != b->mark)
		return false;
	if (!strcmp(a->topic, "tasks"))
		return !strstr(a->text, "kernel thread") == !strstr(b->text, "kernel thread");
	return !strcmp(a->text, b->text);
}

static bool has_finding(const struct audit *audit, const struct finding *finding)
{
	for (size_t i = 0; i < audit->nr_findings; i++) {
		if (same_finding(&audit->findings[i], finding))
			return true;
	}
	return false;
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
		AUTO_FREE char *line = NULL;
		AUTO_FREE char *before = NULL;

		if (first ? finding->mark != MARK_FIX : has_finding(last, finding))
			continue;
		line = audit_line(now_ns, audit->list, finding, !first);
		before = lines;
		lines = xformat("%s%s", before, line);
		if (first)
			continue;
		notice(finding->mark == MARK_FIX ? LOG_WARNING : LOG_NOTICE,
		       "the isolation of CPU %s has changed: %s: %s", audit->list, finding->topic,
		       finding->text);
		collector->exporter.drifts += finding->mark == MARK_FIX;
	}
	return !*lines || collector_log(collector, lines);
}

void drift_check(struct drift *drift, struct collector *collector, const struct cpuset *cpus)
{
	AUTO_FREE char *list = cpuset_format(cpus);
	struct audit audit;

	if (audit_init(&audit, list)) {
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
	}, true);
	collector_log(collector, line);
}

void drift_free(struct drift *drift)
{
	audit_free(&drift->last);
}

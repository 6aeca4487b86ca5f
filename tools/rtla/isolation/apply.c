// SPDX-License-Identifier: GPL-2.0
/* Applying the remedies in turn, with each old value written down first; and undoing them. */
#include <string.h>

#include "isolation/apply.h"
#include "isolation/cmdline.h"
#include "isolation/partition.h"
#include "isolation/threads.h"
#include "isolation/tuned.h"
#include "isolation/undo_log.h"
#include "machine/partitions.h"

/* Tasks may fork while we move them, and their children are found by looking again. */
#define MAX_PASSES	4
#define DETAIL		"%21s"

struct outcome {
	size_t done;
	size_t failed;
};

static void print_finding(const char *word, const struct finding *finding)
{
	AUTO_FREE char *text = finding_text(finding, false);

	printf("%-7s %-12s %s\n", word, finding->topic, text);
}

/* Returns the reason if it failed, or NULL. */
static char *make_step(struct undo_log *log, struct step *step, struct outcome *outcome)
{
	char *reason = NULL;

	if (step->kind != STEP_COMMAND)
		step->old = step_read(step);
	if (step->kind != STEP_REPIN && step->old && strcmp(step->old, step->value) != 0 && undo_log_add(log, step))
		return xformat("its old value could not be kept, so it was not changed");
	outcome->done += step_apply(step, &reason) == STEP_DONE;
	return reason;
}

static void apply_finding(struct undo_log *log, struct finding *finding, struct outcome *outcome, bool again)
{
	AUTO_FREE char *owner = again ? NULL : tuned_owner(&remedies[finding->remedy]);
	AUTO_FREE char **reasons = NULL;
	size_t failed = 0;

	/* Other tasks are pinned again even after a failure. */
	for (struct step *step = finding->steps; step < finding->steps + finding->nr_steps; step++) {
		char *reason = failed && finding->in_order && step->kind != STEP_REPIN ? NULL : make_step(log, step, outcome);

		if (reason)
			*APPEND(reasons, failed) = reason;
	}

	outcome->failed += failed;
	if (failed || !again)
		print_finding(failed ? "FAILED" : "fixed", finding);
	for (size_t i = 0; i < failed; i++) {
		printf(DETAIL "%s\n", "", reasons[i]);
		free(reasons[i]);
	}
	if (!failed && !again)
		printf(DETAIL "cost: %s\n", "", remedies[finding->remedy].cost);
	if (owner)
		printf(DETAIL "tuned's profile %s owns this setting, and will set it again; see rtla isolation export tuned\n", "", owner);
	fflush(stdout);
}

static void apply_remedy(struct audit *audit, struct undo_log *log, enum remedy_id id, struct outcome *all)
{
	int passes = id == REMEDY_TASKS ? MAX_PASSES : 1;

	for (int pass = 0; pass < passes; pass++) {
		struct outcome outcome = { 0 };

		audit_forget_findings(audit);
		audit_look(audit, id);
		for_each_finding(finding, audit) {
			if (audit_would_apply(audit, finding))
				apply_finding(log, finding, &outcome, pass);
		}
		all->done += outcome.done;
		all->failed += outcome.failed;
		if (!outcome.done || outcome.failed)
			break;
	}
}

int isolation_apply(struct audit *audit)
{
	struct outcome outcome = { 0 };
	struct undo_log log;

	if (undo_log_open(&log)) {
		undo_log_close(&log);
		return -1;
	}
	printf("Isolating CPU %s, with %s for housekeeping\n", audit->list, audit->other_list);
	for_each_remedy(id) {
		if (!(audit->request.without & BIT(id)))
			apply_remedy(audit, &log, id, &outcome);
	}
	undo_log_close(&log);

	audit_forget_findings(audit);
	audit_check(audit);
	for_each_finding(finding, audit) {
		AUTO_FREE char *fix = finding_fix(audit, finding);

		if (finding->mark == MARK_OK || (outcome.failed && audit_would_apply(audit, finding)))
			continue;
		print_finding(finding->mark == MARK_UNKNOWN ? "?" : finding->boot ? "reboot" : "left", finding);
		if (fix && !finding->boot)
			printf(DETAIL "fix: %s\n" DETAIL "cost: %s\n", "", fix, "", remedies[finding->remedy].cost);
	}
	if (outcome.done || outcome.failed)
		printf("%zu changes made, %zu failed. To take them back: rtla isolation undo\n", outcome.done, outcome.failed);
	else
		puts("Nothing was changed.");
	return outcome.failed ? -1 : 0;
}

void print_apply_script(struct audit *audit)
{
	printf("#!/bin/sh\n# Isolate CPU %s, with %s for housekeeping. rtla isolation undo cannot take this back.\n",
	       audit->list, audit->other_list);
	audit->plans = true;
	audit_check(audit);
	puts("status=0");
	for_each_finding(finding, audit) {
		AUTO_FREE char *text = finding_text(finding, false);
		AUTO_FREE char *fix = finding_fix(audit, finding);
		AUTO_FREE char *owner = NULL;

		if (finding->mark != MARK_FIX)
			continue;
		printf("\n# %s: %s\n# cost: %s\n", finding->topic, text, remedies[finding->remedy].cost);
		owner = tuned_owner(&remedies[finding->remedy]);
		if (owner)
			printf("# tuned's profile %s owns this setting.\n", owner);
		if (!audit_would_apply(audit, finding))
			printf("# left to you: %s\n", fix);
		for (size_t i = 0; i < finding->nr_steps && audit_would_apply(audit, finding); i++) {
			const struct step *step = &finding->steps[i];
			AUTO_FREE char *command = step_command(step);

			if (step->kind == STEP_AFFINITY || step->kind == STEP_REPIN)
				printf("%s >/dev/null 2>&1 || test ! -e /proc/%s || status=1\n", command, step->target);
			else if (*command)
				printf("%s || status=1\n", command);
		}
	}
	putchar('\n');
	print_next_steps(audit, "# ");
	puts("exit $status");
}

void print_next_steps(struct audit *audit, const char *prefix)
{
	AUTO_FREE char *start = start_command(audit);
	AUTO_FREE char *line = boot_line(audit);
	bool needs_reboot = false;

	printf("%sTo start a program there: %s\n", prefix, start);
	for_each_finding(finding, audit)
		needs_reboot |= finding->boot && finding->mark == MARK_FIX;
	if (needs_reboot)
		printf("%sFor what only a reboot can do, put this on the kernel's command line:\n%s  %s\n", prefix, prefix, line);
}

static bool changes_cpusets(const struct undo_log *log)
{
	for (size_t i = 0; i < log->count; i++) {
		if (log->steps[i].kind != STEP_KINDS && strstr(log->steps[i].target, "/cpuset.cpus"))
			return true;
	}
	return false;
}

static void repin(struct finding *repins)
{
	for (struct step *step = repins->steps; step && step < repins->steps + repins->nr_steps; step++) {
		AUTO_FREE char *reason = NULL;

		step->old = step_read(step);
		if (step_apply(step, &reason) == STEP_FAILED)
			printf("FAILED  %s\n", reason);
		step_free(step);
	}
	free(repins->steps);
}

/* A step that fails stays in the log, for the next try. */
int isolation_undo(void)
{
	size_t counts[STEP_FAILED + 1] = { 0 };
	AUTO_FREE char *last = xformat("%s", "");
	struct finding repins = { 0 };
	AUTO_CPUSET(isolated);
	struct undo_log log;
	int err = undo_log_open(&log);

	cpuset_read_isolated_partitions(&isolated);
	if (!err && changes_cpusets(&log)) {
		partitions_tidy(&isolated);
		add_repins(&isolated, &repins);
	}
	for (size_t i = log.count; i-- && !err;) {
		enum step_outcome outcome;
		char *reason = NULL;

		if (i >= log.count || log.steps[i].kind == STEP_KINDS)
			continue;
		outcome = step_undo(&log.steps[i], &reason);
		if (outcome != STEP_FAILED)
			err = undo_log_strike(&log, i);
		if (reason && !strcmp(reason, last)) {
			free(reason);
			continue;
		}
		counts[outcome]++;
		if (reason) {
			printf("%-7s %s\n", outcome == STEP_LEFT ? "left" : "FAILED", reason);
			free(last);
			last = reason;
		}
	}
	repin(&repins);
	undo_log_close(&log);

	if (counts[STEP_DONE] || counts[STEP_LEFT] || counts[STEP_FAILED])
		printf("%zu changes taken back, %zu left, %zu failed\n", counts[STEP_DONE], counts[STEP_LEFT], counts[STEP_FAILED]);
	else if (!err)
		puts("There is nothing to undo.");
	return err || counts[STEP_FAILED] ? -1 : 0;
}

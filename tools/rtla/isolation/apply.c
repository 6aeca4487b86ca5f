// SPDX-License-Identifier: GPL-2.0
/* Applying the remedies in turn, with each old value written down first. */
#include <string.h>

#include "isolation/apply.h"
#include "isolation/cmdline.h"
#include "isolation/partition.h"
#include "isolation/threads.h"
#include "isolation/tuned.h"
#include "isolation/undo_log.h"
#include "util/file.h"

/* Tasks may fork while we move them, and their children are found by looking again. */
#define MAX_PASSES	4
#define DETAIL		"%21s"
#define NOT_KEPT	"its old value could not be kept, so it was not changed"

struct outcome {
	size_t done;
	size_t failed;
};

static void print_finding(const char *word, const struct finding *finding)
{
	AUTO_FREE char *text = finding_text(finding, false);

	printf("%-7s %-12s %s\n", word, finding->topic, text);
}

/* A partition hides CPUs from a task that has asked for them all, and undo must give them back. */
static int keep_old_value(struct undo_log *log, const struct step *step)
{
	AUTO_FREE char *all = step->kind == STEP_AFFINITY && is_unpinned(step->old) ?
			      file_read_trimmed(ONLINE_CPUS) : NULL;
	struct step kept = *step;

	kept.old = all ?: step->old;
	return undo_log_add(log, &kept);
}

/* Returns the reason if it failed, or NULL. */
static char *make_step(struct undo_log *log, struct step *step, struct outcome *outcome)
{
	char *reason = NULL;

	if (step->kind != STEP_COMMAND) {
		free(step->old);
		step->old = step_read(step);
	}
	if (step->kind != STEP_REPIN && step->old && strcmp(step->old, step->value) != 0 &&
	    keep_old_value(log, step))
		return xformat(NOT_KEPT);
	outcome->done += step_apply(step, &reason) == STEP_DONE;
	return reason;
}

/* It is the partition that changes these affinities, so they are written down before it is made. */
static int keep_affinities(struct undo_log *log, const struct finding *finding)
{
	for (size_t i = 0; i < finding->nr_steps; i++) {
		if (finding->steps[i].kind == STEP_REPIN && undo_log_add(log, &finding->steps[i]))
			return -1;
	}
	return 0;
}

static void apply_finding(struct undo_log *log, struct finding *finding, struct outcome *outcome,
			  bool again)
{
	AUTO_FREE char *owner = again ? NULL : tuned_owner(&remedies[finding->remedy]);
	AUTO_FREE char **reasons = NULL;
	size_t failed = 0;

	if (keep_affinities(log, finding))
		*APPEND(reasons, failed) = xformat(NOT_KEPT);
	/* Other tasks are pinned again even after a failure. */
	for (struct step *step = finding->steps; step < finding->steps +
	     finding->nr_steps; step++) {
		char *reason = failed && finding->in_order &&
			       step->kind != STEP_REPIN ? NULL : make_step(log, step, outcome);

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

static void apply_remedy(struct audit *audit, struct undo_log *log, enum remedy_id id,
			 struct outcome *all)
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

		if (finding->mark == MARK_OK ||
		    (outcome.failed && audit_would_apply(audit, finding)))
			continue;
		print_finding(finding->mark == MARK_UNKNOWN ? "?" : finding->boot ? "reboot" :
			      "left", finding);
		if (fix && !finding->boot)
			printf(DETAIL "fix: %s\n" DETAIL "cost: %s\n", "", fix, "",
			       remedies[finding->remedy].cost);
	}
	if (outcome.done || outcome.failed)
		printf("%zu changes made, %zu failed. To take them back: rtla isolation undo\n",
		       outcome.done, outcome.failed);
	else
		puts("Nothing was changed.");
	return outcome.failed ? -1 : 0;
}

/* The kernel takes a partition that is invalid, and only says so when it is read back. */
static void print_steps(const struct finding *finding)
{
	if (finding->in_order)
		puts("true &&");
	for (const struct step *step = finding->steps; step < finding->steps +
	     finding->nr_steps; step++) {
		AUTO_FREE char *command = step_command(step);

		if (*command && step->kind != STEP_AFFINITY && step->kind != STEP_REPIN)
			printf("%s %s\n", command, finding->in_order ? "&&" : "|| status=1");
		if (strstr(step->target, "/cpuset.cpus.partition"))
			printf("grep -qx %s %s &&\n", step->value, step->target);
	}
	if (finding->in_order)
		puts("true || status=1");

	for (const struct step *step = finding->steps; step < finding->steps +
	     finding->nr_steps; step++) {
		AUTO_FREE char *command = step_command(step);

		if (step->kind == STEP_AFFINITY || step->kind == STEP_REPIN)
			printf("%s >/dev/null 2>&1 || test ! -e /proc/%s || status=1\n", command,
			       step->target);
	}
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
		printf("\n# %s: %s\n# cost: %s\n", finding->topic, text,
		       remedies[finding->remedy].cost);
		owner = tuned_owner(&remedies[finding->remedy]);
		if (owner)
			printf("# tuned's profile %s owns this setting.\n", owner);
		if (audit_would_apply(audit, finding))
			print_steps(finding);
		else
			printf("# left to you: %s\n", fix);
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

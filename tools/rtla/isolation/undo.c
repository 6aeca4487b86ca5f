// SPDX-License-Identifier: GPL-2.0
/* Taking back the steps of the undo log, the latest first. */
#include <string.h>

#include "isolation/apply.h"
#include "isolation/threads.h"
#include "isolation/undo_log.h"
#include "machine/partitions.h"

static bool changes_cpusets(const struct undo_log *log)
{
	for (size_t i = 0; i < log->count; i++) {
		if (log->steps[i].kind != STEP_KINDS &&
		    strstr(log->steps[i].target, "/cpuset.cpus"))
			return true;
	}
	return false;
}

static void add_old_repin(struct finding *repins, const struct step *step)
{
	add_step(repins, STEP_REPIN, step->target, step->old)->born_ticks = step->born_ticks;
}

/* A task that the partition has narrowed gets its old CPUs again, unless it has been pinned since. */
static void add_logged_repins(const struct undo_log *log, struct finding *repins)
{
	for (size_t i = log->count; i--;) {
		const struct step *step = &log->steps[i];
		AUTO_FREE char *now = step->kind == STEP_REPIN ? step_read(step) : NULL;

		if (now && (!strcmp(now, step->value) || is_unpinned(now)))
			add_old_repin(repins, step);
	}
}

/* The tasks that have started since, with the affinity that apply gave to init. */
struct heirs {
	char *affinity;
	uint64_t after_ticks;
	struct finding finding;
};

static void note_inheritance(const struct undo_log *log, struct heirs *heirs)
{
	for (const struct step *step = log->steps; step && step < log->steps + log->count; step++) {
		if (step->kind != STEP_AFFINITY && step->kind != STEP_REPIN)
			continue;
		heirs->after_ticks = max_u64(heirs->after_ticks, step->born_ticks);
		if (strcmp(step->target, "1") != 0 || !strcmp(step->old, step->value))
			continue;
		free(heirs->affinity);
		heirs->affinity = xformat("%s", step->value);
	}
}

static void note_heir(void *context, const struct process *thread, const struct cpuset *allowed)
{
	AUTO_FREE char *list = cpuset_format(allowed);
	struct heirs *heirs = context;

	if (thread->born_ticks > heirs->after_ticks && !strcmp(list, heirs->affinity))
		add_item(&heirs->finding, "%s:%d", thread->name, thread->pid);
}

/* They have no old value, and may have been pinned on purpose. Returns how many there are. */
static size_t report_heirs(struct heirs *heirs)
{
	AUTO_FREE char *affinity = heirs->affinity;
	struct finding *finding = &heirs->finding;
	AUTO_FREE char *text = NULL;
	size_t count;

	if (affinity)
		visit_threads(note_heir, heirs);
	finding->text =
		xformat("tasks that have started since keep to CPU %s until they are restarted",
			affinity ?: "");
	text = finding_text(finding, false);
	count = finding->nr_items;
	if (count)
		printf("left    %s\n", text);
	finding_free(finding);
	return count;
}

static void repin(struct finding *repins)
{
	for (struct step *step = repins->steps; step &&
	     step < repins->steps + repins->nr_steps; step++) {
		AUTO_FREE char *reason = NULL;

		free(step->old);
		step->old = step_read(step);
		if (step_apply(step, &reason) == STEP_FAILED)
			printf("FAILED  %s\n", reason);
	}
	finding_free(repins);
}

static enum step_outcome take_back(const struct step *step, struct finding *repins, char **reason)
{
	enum step_outcome outcome = step->kind == STEP_REPIN ? STEP_NEEDLESS :
				    step_undo(step, reason);

	/* This overrides the repin that would keep the narrow affinity. */
	if (outcome == STEP_DONE && step->kind == STEP_AFFINITY && repins->nr_steps)
		add_old_repin(repins, step);
	return outcome;
}

/* A step that fails stays in the log, for the next try. */
int isolation_undo(void)
{
	size_t counts[STEP_FAILED + 1] = { 0 };
	AUTO_FREE char *last = xformat("%s", "");
	struct finding repins = { 0 };
	struct heirs heirs = { 0 };
	AUTO_CPUSET(isolated);
	struct undo_log log;
	int err = undo_log_open(&log);

	cpuset_read_isolated_partitions(&isolated);
	if (!err && changes_cpusets(&log)) {
		partitions_tidy(&isolated);
		add_repins(&isolated, &repins);
		add_logged_repins(&log, &repins);
	}
	note_inheritance(&log, &heirs);
	for (size_t i = log.count; i-- && !err;) {
		enum step_outcome outcome;
		char *reason = NULL;

		if (i >= log.count || log.steps[i].kind == STEP_KINDS)
			continue;
		outcome = take_back(&log.steps[i], &repins, &reason);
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
	counts[STEP_LEFT] += report_heirs(&heirs);
	undo_log_close(&log);

	if (counts[STEP_DONE] || counts[STEP_LEFT] || counts[STEP_FAILED])
		printf("%zu changes taken back, %zu left, %zu failed\n", counts[STEP_DONE],
		       counts[STEP_LEFT], counts[STEP_FAILED]);
	else if (!err)
		puts("There is nothing to undo.");
	return err || counts[STEP_FAILED] ? -1 : 0;
}

// SPDX-License-Identifier: GPL-2.0
/* Telling whether a thread belongs to the work that the user wants protected. */
#include <fnmatch.h>
#include <string.h>

#include "machine/process.h"
#include "machine/work.h"

#define for_each_item(item, work) \
	for (struct work_item *item = (work)->items; item && \
	     item < (work)->items + (work)->count; item++)

int work_resolve(struct work *work)
{
	for_each_item(item, work) {
		struct process process;

		if (item->kind != WORK_PID)
			continue;
		if (!process_read(item->pid, &process))
			return fail("there is no process with PID %d", item->pid);
		item->born_ticks = process.born_ticks;
	}
	return 0;
}

void work_free(struct work *work)
{
	for_each_item(item, work)
		free(item->pattern);
	free(work->items);
}

/* The kernel keeps only the first 15 bytes of a name. */
static bool has_name(const char *pattern, const char *comm)
{
	return !fnmatch(pattern, comm, FNM_CASEFOLD | FNM_NOESCAPE) ||
	       (strlen(comm) == COMM_SIZE - 1 && !strncasecmp(pattern, comm, COMM_SIZE - 1));
}

static bool matches(const struct work_item *item, const struct task *task,
		    const struct identity *identity)
{
	struct process process;

	switch (item->kind) {
	case WORK_PID:
		return (item->pid == task->pid || item->pid == task->tgid) &&
		       (!process_read(item->pid, &process) ||
			process.born_ticks == item->born_ticks);
	case WORK_PROGRAM:
		return has_name(item->pattern, task->comm) ||
		       (identity && has_name(item->pattern, identity->lineage.program));
	default:
		return unit_matches(identity, item->pattern);
	}
}

bool work_has_task(const struct work *work, struct identities *identities, struct task *task)
{
	const struct identity *identity;
	struct process thread;
	bool lives = thread_read(task->pid, task->pid, &thread);

	if (lives ? thread.kernel : is_kernel_thread(task->comm))
		return false;
	if (lives) {
		copy_printable(task->comm, COMM_SIZE, trim(thread.name), COMM_SIZE);
		task->tgid = process_leader(task->pid) ?: task->tgid;
	}
	/* A task that has ended may have been the program's, and then what it lost must count. */
	if (work->has_process)
		return work->has_process(work->context, task->tgid ?: task->pid);
	if (!work->count)
		return lives;

	identity = identities_find(identities, task);
	for_each_item(item, work) {
		if (matches(item, task, identity))
			return true;
	}
	return false;
}

char *work_description(const struct work *work)
{
	char *text = xformat("%s", work->count ? "" : "the user thread that holds each CPU most");

	for_each_item(item, work) {
		AUTO_FREE char *before = text;

		text = xformat("%s%s%s %s", before, *before ? ", " : "",
			       item->kind == WORK_PID	  ? "PID" :
			       item->kind == WORK_PROGRAM ? "program" :
			       *item->pattern == '/'	  ? "cgroup" : "unit", item->pattern);
	}
	return printable(text);
}

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_MACHINE_WORK_H
#define RTLA_MACHINE_WORK_H

#include "machine/identities.h"

enum work_kind {
	WORK_PID,		/* of a process or of one thread */
	WORK_PROGRAM,
	WORK_UNIT,		/* as for unit_matches(), so a cgroup's path too */
};

/*
 * The work that is to be protected: the threads that match any item. With no items, all user
 * threads.
 */
struct work {
	struct work_item {
		enum work_kind kind;
		char *pattern;
		pid_t pid;
		uint64_t born_ticks;	/* tells it from a later task with that PID */
	} *items;
	size_t count;

	/* In place of the items, for a program that we have started */
	bool (*has_process)(const void *context, pid_t pid);
	bool (*lives)(const void *context);
	const void *context;
};

static inline bool work_is_named(const struct work *work)
{
	return work->count || work->has_process;
}

/* Look up the PIDs. Prints the reason when it fails. */
int work_resolve(struct work *work);
void work_free(struct work *work);

/* This asks /proc, and brings the name and the tgid of @task up to date. */
bool work_has_task(const struct work *work, struct identities *identities, struct task *task);

/* Such as "PID 12, program testpmd". The caller frees it. */
char *work_description(const struct work *work);

#endif

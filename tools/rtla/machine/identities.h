/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_IDENTITIES_H
#define RTLA_IDENTITIES_H

#include "model/event.h"

/* Tasks' identities as /proc still has them, some milliseconds after their events. */
struct identities {
	struct stacks *store;
	struct known_task *known;	/* a cache; start with NULL */
};

/* The path of a task's cgroup, or NULL. The caller frees it. */
char *cgroup_of(pid_t pid);

/* NULL if the task has ended, or is the kernel's own. */
const struct identity *identities_find(struct identities *identities, const struct task *task);
void identities_free(struct identities *identities);

#endif /* RTLA_IDENTITIES_H */

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_IDENTITY_H
#define RTLA_IDENTITY_H

#include "model/results.h"
#include "model/stack.h"

#define MAX_PARENTS	4
#define MAX_IDENTITIES	8192
#define MAX_CGROUP_SIZE	1024

/* Names that are not known are empty. Start with zeros. */
struct lineage {
	char program[COMM_SIZE];		/* the name of the task's main thread */
	char parents[MAX_PARENTS][COMM_SIZE];	/* the nearest first, and without init */
};

/* Whose task it is. These are interned, so equal ones are the same pointer. */
struct identity {
	struct lineage lineage;
	char unit[NAME_SIZE];	/* such as "backup.service" or "Slurm job 42"; or empty */
	char cgroup[];		/* its path, or empty */
};

/* @cgroup may be NULL. Returns NULL for a new one beyond MAX_IDENTITIES. */
const struct identity *identity_intern(struct stacks *store, const struct lineage *lineage,
				       const char *cgroup);

/* Either may be NULL. A cgroup that shows no unit stands for itself. */
bool same_unit(const struct identity *a, const struct identity *b);

/* What --allow goes by must be summed apart for each cgroup, as a pattern may name one. */
bool same_cgroup(const struct identity *a, const struct identity *b);

/* @pattern is as for "--allow unit:". @identity may be NULL. */
bool unit_matches(const struct identity *identity, const char *pattern);

#endif /* RTLA_IDENTITY_H */

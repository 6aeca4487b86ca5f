/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_ISOLATION_STEP_H
#define RTLA_ISOLATION_STEP_H

#include "util/cpuset.h"
#include "util/util.h"

/* A step is one change to the machine, as data: it can be shown, made and taken back. */
enum step_kind {
	STEP_TEXT,		/* write a control file, which has: a plain value, */
	STEP_CHOICE,		/* "always [madvise] never", */
	STEP_LIST,		/* a list of CPUs, */
	STEP_MASK,		/* a mask of them, */
	STEP_CONTROLLER,	/* or a cgroup's controllers, and takes "+cpuset" */
	STEP_AFFINITY,		/* set that of the thread whose ID is the target */
	STEP_REPIN,		/* the same, to mend what a partition has done to it */
	STEP_CGROUP,		/* make one */
	STEP_FILE,		/* make or replace a plain file */
	STEP_COMMAND,		/* the value is run, and the old value to take it back; either may be "" */
	STEP_KINDS
};

struct step {
	enum step_kind kind;
	char *target;
	char *value;
	char *old;		/* what step_read() gave before; "" for a file that was not there */
	uint64_t born_ticks;	/* of the thread */
	char *needs_empty;	/* a cgroup that must have no task for this to be taken back; or NULL */
};

enum step_outcome {
	STEP_DONE,
	STEP_NEEDLESS,		/* it was so already, or its target has gone */
	STEP_LEFT,		/* somebody has changed it since */
	STEP_FAILED,
};

void step_free(struct step *step);

/* The target's state, in the form of a value. NULL if it has gone. The caller frees it. */
char *step_read(const struct step *step);

/* For all but STEP_DONE and STEP_NEEDLESS, these set *@reason, which the caller frees. */
enum step_outcome step_apply(const struct step *step, char **reason);
enum step_outcome step_undo(const struct step *step, char **reason);

/* As a shell command, which is empty if there is nothing to run. The caller frees it. */
char *step_command(const struct step *step);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_DRAFT_H
#define RTLA_DRAFT_H

#include "util/place.h"

/*
 * A file that takes the place of another all at once, so that a reader or a crash
 * finds the old or the new. A pipe or a device is written directly. Failures print
 * their reason.
 */
struct draft {
	FILE *out;
	const char *name;
	struct place place;
	char *temporary;	/* beside it; NULL if it is written directly */
};

/* Is @name a file that can be replaced, and so be written more than once? */
bool draft_replaces(const char *name);

/* Could it be written? Changes nothing there. */
int draft_check(const char *name);

int draft_open(struct draft *draft, const char *name);
int draft_commit(struct draft *draft);

#endif /* RTLA_DRAFT_H */

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_PLACE_H
#define RTLA_PLACE_H

#include "util/util.h"

/* Where a path leads. The directory is held open, so nobody can change that afterwards. */
struct place {
	int dir;
	char *name;
	bool in_proc;	/* @name is a link that only the kernel can follow */
};

/* The file need not exist. Prints the reason when it fails. Either way, call place_free(). */
int place_find(struct place *place, const char *path);
void place_free(struct place *place);

/* As open(). */
int place_open(const struct place *place, int flags, mode_t mode);

#endif /* RTLA_PLACE_H */

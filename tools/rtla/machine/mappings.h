/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_MAPPINGS_H
#define RTLA_MAPPINGS_H

#include <sys/types.h>

#include "util/util.h"

/* A part of a file that a process has mapped as code. */
struct mapping {
	uint64_t start;
	uint64_t end;
	uint64_t offset;
	uint64_t inode;
	const char *path;	/* as that process sees it */
	dev_t device;
};

/* The code mappings of each process. Start with zeros. */
struct address_spaces {
	void *by_pid;		/* a tree for tsearch() */
	uint64_t changes;	/* grows whenever a mapping that was found may no longer hold */
};

/* Read those of every process from /proc, as far as we may. */
void spaces_read_all(struct address_spaces *spaces);

/* @mapping is copied. */
void spaces_map(struct address_spaces *spaces, pid_t pid, const struct mapping *mapping);
void spaces_fork(struct address_spaces *spaces, pid_t parent, pid_t child);
void spaces_forget(struct address_spaces *spaces, pid_t pid);
void spaces_forget_all(struct address_spaces *spaces);

/* Forget the process if its program's code does not end at @code_end: it has called exec unseen. */
void spaces_check_program(struct address_spaces *spaces, pid_t pid, uint64_t code_end);

/* The mapping at @address, or NULL. It asks /proc if it has none. Valid until the next call. */
const struct mapping *spaces_find(struct address_spaces *spaces, pid_t pid, uint64_t address);

/*
 * Open the mapped file, even if it is deleted or in another mount namespace. If the process has
 * ended, any of its @relatives that shares its root will do. Returns -1 if it cannot be found.
 * Otherwise @root is that root, or "", and the caller frees it.
 */
int mapping_open(const struct mapping *mapping, pid_t pid, const pid_t *relatives, size_t count,
		 char **root);

/* Open a file that another user may have named. Anything but a regular file is refused. */
int open_regular(const char *path);

#endif /* RTLA_MAPPINGS_H */

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_OBJECTS_H
#define RTLA_OBJECTS_H

#include <elfutils/libdwfl.h>
#include <sys/stat.h>

#include "model/stack.h"

/* A program or a library, and the names of its functions and lines. */
struct object {
	dev_t device;
	uint64_t inode;
	char *path;		/* as its process saw it */
	char *root;		/* below which it was found */
	int fd;			/* -1 if it was not */
	Dwfl *session;		/* for names; made when the first is needed */
	Dwfl_Module *module;
	bool has_lines;
	int shared_fd;		/* of the debug information that dwz has moved out; or -1 */
	Dwarf *shared;
	struct stat status;	/* when it was opened */
};

/* Debug information is looked for only in local files, and never through debuginfod. */
Dwfl *object_session_begin(bool wants_debug_files);

/* Add @object to @session, where its addresses are @bias more than in the file. */
Dwfl_Module *object_report(struct object *object, Dwfl *session, uint64_t bias);

/* What to add to an address in the file, if its code at @offset is mapped at @start. */
bool object_find_bias(const struct object *object, uint64_t start, uint64_t offset, uint64_t *bias);

/*
 * Add the frames at @address of the file to @frames, which has @depth of MAX_USER_FRAMES, and
 * return the new depth. Their texts are valid until object_close().
 */
size_t object_describe(struct object *object, uint64_t address, struct user_frame *frames,
		       size_t depth);

/* Has it been overwritten since it was opened? */
bool object_has_changed(const struct object *object);
void object_close(struct object *object);

#endif /* RTLA_OBJECTS_H */

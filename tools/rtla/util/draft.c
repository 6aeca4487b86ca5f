// SPDX-License-Identifier: GPL-2.0
/* See draft.h. */
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/draft.h"
#include "util/file.h"

#define MAX_LINKS	8

static bool is_open_as(const struct stat *file, int fd)
{
	struct stat stream;

	return !fstat(fd, &stream) && stream.st_dev == file->st_dev &&
	       stream.st_ino == file->st_ino;
}

/* /dev/stdout may lead to a plain file, which the shell has open. */
bool draft_replaces(const char *name)
{
	struct stat file;

	return stat(name, &file) || (S_ISREG(file.st_mode) && !is_open_as(&file, STDOUT_FILENO) &&
				     !is_open_as(&file, STDERR_FILENO));
}

static int directory_length(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? (int)(slash - path) + 1 : 0;
}

/* By hand, since the last link may lead to no file yet, and each must be ours or root's. */
static char *follow_links(const char *name)
{
	char *path = xformat("%s", name);

	for (int links = 0; links < MAX_LINKS && !output_check_link(path); links++) {
		char target[PATH_MAX] = "", *next;

		if (readlink(path, target, sizeof(target) - 1) < 0)
			return path;
		next = xformat("%.*s%s", *target == '/' ? 0 : directory_length(path), path, target);
		free(path);
		path = next;
		if (links == MAX_LINKS - 1)
			fail("cannot write %s: too many symbolic links", name);
	}
	free(path);
	return NULL;
}

static mode_t mode_for(const char *path)
{
	mode_t mask = umask(0);
	struct stat old;

	umask(mask);
	return !stat(path, &old) && old.st_uid == geteuid() ? old.st_mode & 0666 : 0644 & ~mask;
}

/* Its name has no suffix, so that what collects *.json or *.prom passes it by. */
static int open_temporary(struct draft *draft)
{
	int fd;

	draft->path = follow_links(draft->name);
	if (!draft->path)
		return -1;

	draft->temporary = xformat("%.*s.rtla-XXXXXX", directory_length(draft->path), draft->path);
	fd = mkostemp(draft->temporary, O_CLOEXEC);
	if (fd < 0) {
		fail_errno("cannot write %s", draft->name);
		free(draft->temporary);
		draft->temporary = NULL;
		return -1;
	}
	fchmod(fd, mode_for(draft->path));
	return fd;
}

int draft_open(struct draft *draft, const char *name)
{
	int fd;

	*draft = (struct draft) { .name = name };
	fflush(stdout);
	fd = draft_replaces(name) ? open_temporary(draft) : output_append(name);
	draft->out = fd < 0 ? NULL : fdopen(fd, "w");
	if (draft->out)
		return 0;

	if (fd >= 0) {
		fail_errno("cannot write %s", name);
		close(fd);
	}
	draft_discard(draft);
	return -1;
}

void draft_discard(struct draft *draft)
{
	if (draft->out)
		fclose(draft->out);
	if (draft->temporary)
		unlink(draft->temporary);
	free(draft->temporary);
	free(draft->path);
	*draft = (struct draft) { 0 };
}

int draft_commit(struct draft *draft)
{
	int err = 0;

	if (fflush(draft->out) || ferror(draft->out) ||
	    (draft->temporary &&
	     (fsync(fileno(draft->out)) || rename(draft->temporary, draft->path)))) {
		err = fail_errno("cannot write %s", draft->name);
	} else {
		free(draft->temporary);
		draft->temporary = NULL;
	}
	draft_discard(draft);
	return err;
}

int draft_check(const char *name)
{
	struct draft draft;
	int err;

	if (!draft_replaces(name))
		return output_check(name);
	if (draft_open(&draft, name))
		return -1;
	err = output_check_fd(fileno(draft.out), name);
	draft_discard(&draft);
	return err;
}

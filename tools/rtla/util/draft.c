// SPDX-License-Identifier: GPL-2.0
/* See draft.h. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/draft.h"
#include "util/output.h"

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

static mode_t mode_for(const struct place *place)
{
	mode_t mask = umask(0);
	struct stat old;

	umask(mask);
	if (!fstatat(place->dir, place->name, &old, AT_SYMLINK_NOFOLLOW) && old.st_uid == geteuid())
		return old.st_mode & 0666;
	return 0644 & ~mask;
}

/* Its name has no suffix, so that what collects *.json or *.prom passes it by. */
static int open_temporary(struct draft *draft)
{
	int fd;

	if (place_find(&draft->place, draft->name))
		return -1;
	if (draft->place.in_proc)
		return output_append(draft->name);

	draft->temporary = xformat(".rtla-%d-%" PRIx64, getpid(), monotonic_ns());
	fd = openat(draft->place.dir, draft->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
		    0600);
	if (fd < 0) {
		fail_errno("cannot write %s", draft->name);
		free(draft->temporary);
		draft->temporary = NULL;
		return -1;
	}
	fchmod(fd, mode_for(&draft->place));
	return fd;
}

static void draft_discard(struct draft *draft)
{
	if (draft->out)
		fclose(draft->out);
	if (draft->temporary)
		unlinkat(draft->place.dir, draft->temporary, 0);
	free(draft->temporary);
	place_free(&draft->place);
	*draft = (struct draft) { 0 };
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

int draft_commit(struct draft *draft)
{
	const struct place *place = &draft->place;
	int err = 0;

	if (fflush(draft->out) || ferror(draft->out) ||
	    (draft->temporary &&
	     (fsync(fileno(draft->out)) ||
	      renameat(place->dir, draft->temporary, place->dir, place->name)))) {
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

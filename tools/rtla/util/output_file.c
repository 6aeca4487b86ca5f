// SPDX-License-Identifier: GPL-2.0
/* Checking, opening and filling the files that the user names for output. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "util/output_file.h"
#include "util/safe_path.h"

#define CHUNK	65536

static int output_open(const char *path, int flags, mode_t mode)
{
	struct safe_path where;
	int fd = -1;

	if (!safe_path_find(&where, path)) {
		fd = safe_path_open(&where, flags | O_WRONLY, mode);
		if (fd < 0)
			fail_errno("cannot write %s", path);
	}
	safe_path_free(&where);
	return fd;
}

int output_append(const char *path)
{
	return output_open(path, O_APPEND, 0);
}

int output_check_fd(int fd, const char *name)
{
	struct statvfs disk;
	struct stat file;

	if (fstat(fd, &file) || (S_ISCHR(file.st_mode) && !isatty(fd) && write(fd, "", 0) < 0))
		return fail_errno("cannot write %s", name);

	if (S_ISREG(file.st_mode) && !fstatvfs(fd, &disk) && disk.f_blocks &&
	    !(geteuid() ? disk.f_bavail : disk.f_bfree))
		return fail("cannot write %s: %s", name, strerror(ENOSPC));
	return 0;
}

static int check_place(const struct safe_path *where, const char *path)
{
	struct stat file;
	bool exists = !fstatat(where->dir, where->name, &file, 0);
	int fd, err;

	/* Opening it would wait for the reader, and closing it would end the reader. */
	if (exists && S_ISFIFO(file.st_mode))
		return 0;

	fd = safe_path_open(where, exists ? O_WRONLY : O_WRONLY | O_CREAT | O_EXCL, 0600);
	if (fd < 0)
		return fail_errno("cannot write %s", path);
	err = output_check_fd(fd, path);
	close(fd);

	/* Scripts take the file's presence as a sign that a stop condition was met. */
	if (!exists)
		unlinkat(where->dir, where->name, 0);
	return err;
}

int output_check(const char *path)
{
	struct safe_path where;
	int err = safe_path_find(&where, path) ? -1 : check_place(&where, path);

	safe_path_free(&where);
	return err;
}

int output_flush(void)
{
	return fflush(stdout) || ferror(stdout) ? fail_errno("cannot write the output") : 0;
}

static int copy_fd(int in, int out, const char *from, const char *to)
{
	char buffer[CHUNK];
	ssize_t got;

	while ((got = read(in, buffer, sizeof(buffer))) > 0) {
		for (ssize_t done = 0, written; done < got; done += written) {
			written = write(out, buffer + done, (size_t)(got - done));
			if (written < 0)
				return fail_errno("cannot write %s", to);
		}
	}
	return got < 0 ? fail_errno("cannot read %s", from) : 0;
}

/* Empty a plain file. If @mode keeps others out, an old one must be ours. */
static int take_over(int fd, const char *path, mode_t mode, bool is_new)
{
	bool private = !(mode & 0004);
	struct stat old;

	if (fstat(fd, &old) || !S_ISREG(old.st_mode))
		return 0;
	if (private && old.st_uid != geteuid() && !is_new)
		return fail("will not write %s: it is another user's file", path);
	if (private)
		fchmod(fd, old.st_mode & mode);
	return ftruncate(fd, 0) ? fail_errno("cannot write %s", path) : 0;
}

int output_copy(const char *from, const char *to, mode_t mode)
{
	bool is_new = access(to, F_OK);
	int in = open(from, O_RDONLY | O_CLOEXEC);
	int out, err = -1;

	if (in < 0)
		return fail_errno("cannot read %s", from);

	out = output_open(to, is_new ? O_CREAT | O_EXCL : 0, mode);
	if (out >= 0) {
		err = take_over(out, to, mode, is_new) ? -1 : copy_fd(in, out, from, to);
		if (close(out) && !err)
			err = fail_errno("cannot write %s", to);
	}
	close(in);
	return err;
}

// SPDX-License-Identifier: GPL-2.0
/* Reading and writing whole files. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "util/file.h"

#define CHUNK	65536

static void close_quietly(int fd)
{
	int error = errno;

	close(fd);
	errno = error;
}

char *file_read_fd(int fd)
{
	size_t size = 4096, length = 0;
	char *text = xalloc(size, 1);
	ssize_t got;

	while ((got = pread(fd, text + length, size - length - 1, (off_t)length)) > 0) {
		length += (size_t)got;
		if (length > size / 2) {
			size *= 2;
			text = xresize(text, size, 1);
		}
	}
	if (got < 0) {
		free(text);
		return NULL;
	}
	text[length] = '\0';
	return text;
}

char *file_read(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	char *text;

	if (fd < 0)
		return NULL;
	text = file_read_fd(fd);
	close_quietly(fd);
	return text;
}

int file_write(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);
	ssize_t written;

	if (fd < 0)
		return -1;
	written = write(fd, text, strlen(text));
	close_quietly(fd);
	return written < 0 ? -1 : 0;
}

/* We run as root, often in /tmp. Follow only links that root or we made, like /dev/stdout. */
int output_check_link(const char *path)
{
	struct stat link;

	if (!lstat(path, &link) && S_ISLNK(link.st_mode) && link.st_uid && link.st_uid != geteuid())
		return fail("will not write %s: it is another user's symbolic link", path);
	return 0;
}

static int open_for_output(const char *path, int flags)
{
	struct stat link;

	if (lstat(path, &link) || !S_ISLNK(link.st_mode))
		flags |= O_NOFOLLOW;
	else if (output_check_link(path))
		return -1;

	int fd = open(path, flags | O_WRONLY | O_CLOEXEC | O_NOCTTY, 0644);

	return fd < 0 ? fail_errno("cannot write %s", path) : fd;
}

int output_open(const char *path)
{
	return open_for_output(path, O_CREAT | O_TRUNC);
}

int output_append(const char *path)
{
	return open_for_output(path, O_APPEND);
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

int output_check(const char *path)
{
	struct stat file;
	bool exists = !lstat(path, &file);
	int fd, err;

	/* Opening it would wait for the reader, and closing it would end the reader. */
	if (exists && !stat(path, &file) && S_ISFIFO(file.st_mode))
		return 0;

	fd = open_for_output(path, exists ? O_CREAT : O_CREAT | O_EXCL);
	if (fd < 0)
		return -1;
	err = output_check_fd(fd, path);
	close(fd);

	/* Scripts take the file's presence as a sign that a limit was hit. */
	if (!exists)
		unlink(path);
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

int output_copy(const char *from, const char *to)
{
	int in = open(from, O_RDONLY | O_CLOEXEC);
	int out, err = -1;

	if (in < 0)
		return fail_errno("cannot read %s", from);

	out = output_open(to);
	if (out >= 0) {
		err = copy_fd(in, out, from, to);
		if (close(out) && !err)
			err = fail_errno("cannot write %s", to);
	}
	close(in);
	return err;
}

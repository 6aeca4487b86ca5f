// SPDX-License-Identifier: GPL-2.0
/* Reading and writing whole files. */
#include <errno.h>
#include <fcntl.h>
#include <mntent.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "util/file.h"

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

char *file_read_trimmed(const char *path)
{
	AUTO_FREE char *text = file_read(path);

	return text ? xformat("%s", trim(text)) : NULL;
}

bool file_has(const char *path, const char *text)
{
	AUTO_FREE char *contents = file_read(path);

	return contents && strstr(contents, text);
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

char *mount_point(const char *type)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const struct mntent *mount;
	char *dir = NULL;

	while (mounts && !dir && (mount = getmntent(mounts))) {
		if (!strcmp(mount->mnt_type, type))
			dir = xformat("%s", mount->mnt_dir);
	}
	if (mounts)
		endmntent(mounts);
	return dir;
}

void allow_many_files(void)
{
	struct rlimit limit;

	if (!getrlimit(RLIMIT_NOFILE, &limit)) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

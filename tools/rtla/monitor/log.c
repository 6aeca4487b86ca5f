// SPDX-License-Identifier: GPL-2.0
/* Writing the log's files, so that a kill or a full disk leaves them whole, and rotating them. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "monitor/log.h"
#include "util/file.h"
#include "util/safe_path.h"

#define SEGMENTS	8
#define TEMPORARY	".current"

char *log_segment_name(uint64_t number)
{
	return xformat("%08" PRIu64 ".jsonl", number);
}

static int by_number(const void *a, const void *b)
{
	return compare_u64(*(const uint64_t *)a, *(const uint64_t *)b);
}

size_t log_segments(int dir, uint64_t **numbers)
{
	struct dirent **entries = NULL;
	int found = scandirat(dir, ".", &entries, NULL, NULL);
	size_t count = 0;

	*numbers = NULL;
	for (int i = 0; i < found; i++) {
		uint64_t number = strtoull(entries[i]->d_name, NULL, 10);
		AUTO_FREE char *name = log_segment_name(number);

		if (!strcmp(name, entries[i]->d_name))
			*APPEND(*numbers, count) = number;
		free(entries[i]);
	}
	free(entries);
	if (count)
		qsort(*numbers, count, sizeof(**numbers), by_number);
	return count;
}

static uint64_t size_of(const struct log *log, uint64_t segment)
{
	AUTO_FREE char *name = log_segment_name(segment);
	struct stat file;

	return fstatat(log->dir, name, &file, AT_SYMLINK_NOFOLLOW) ? 0 : (uint64_t)file.st_size;
}

/* The directory may be another user's, so no link in it is followed. */
static int open_in(const struct log *log, const char *name, int flags)
{
	int fd = openat(log->dir, name, flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0644);
	struct stat file;

	if (fd < 0 || (!fstat(fd, &file) && S_ISREG(file.st_mode) && file.st_nlink == 1))
		return fd;
	close(fd);
	errno = EMLINK;
	return -1;
}

/* Write at @offset, and close @fd. If that fails, the file ends at @offset. */
static int write_all(int fd, const char *text, off_t offset)
{
	size_t done = 0, length = strlen(text);
	ssize_t written = 0;
	int error;

	while (done < length && written >= 0) {
		written = pwrite(fd, text + done, length - done, offset + (off_t)done);
		done += (size_t)written;
	}
	error = written < 0 ? errno : 0;
	if (error && ftruncate(fd, offset))
		debug("cannot take back a partial line");
	if (close(fd) && !error)
		error = errno;
	errno = error;
	return error ? -1 : 0;
}

/* Where the last whole line ends. What follows was cut by a kill or a crash, and is dropped. */
static off_t drop_cut_line(int fd)
{
	off_t size = lseek(fd, 0, SEEK_END), end = size;
	const char *newline = NULL;
	char block[4096];

	while (end > 0 && !newline) {
		size_t length = min_u64((uint64_t)end, sizeof(block));

		end -= (off_t)length;
		if (pread(fd, block, length, end) != (ssize_t)length)
			return -1;
		newline = memrchr(block, '\n', length);
	}
	end += newline ? newline + 1 - block : 0;
	return end != size && ftruncate(fd, end) ? -1 : end;
}

/* The open period needs room too, twice over while it is replaced. */
static void make_room(struct log *log, uint64_t more)
{
	AUTO_FREE uint64_t *segments = NULL;
	size_t count = log_segments(log->dir, &segments);
	uint64_t total = more + 2 * max_u64(more, log_max_period_bytes(log));

	while (count--) {
		AUTO_FREE char *name = log_segment_name(segments[count]);

		total += size_of(log, segments[count]);
		if (total > log->max_bytes && segments[count] != log->segment)
			unlinkat(log->dir, name, 0);
	}
}

static int append_to_segment(struct log *log, const char *lines, bool may_need_header)
{
	AUTO_FREE char *name = log_segment_name(log->segment);
	int fd = open_in(log, name, O_RDWR | O_CREAT);
	off_t end = fd < 0 ? -1 : drop_cut_line(fd);
	AUTO_FREE char *text = NULL;

	if (end < 0) {
		if (fd >= 0)
			close(fd);
		return -1;
	}
	/* Somebody may have removed the segment. */
	text = xformat("%s%s", may_need_header && (log->needs_header || !end) ? log->header : "",
		       lines);
	make_room(log, strlen(text));
	return write_all(fd, text, end);
}

int log_append(struct log *log, const char *lines)
{
	uint64_t size = size_of(log, log->segment);

	if (size && size + strlen(lines) > log->max_bytes / SEGMENTS)
		log->segment++;
	if (append_to_segment(log, lines, true))
		return -1;
	log->needs_header = false;
	return 0;
}

/* It need only outlast this process, so it is not synced. */
int log_set_open_period(struct log *log, const char *lines)
{
	int fd, error;

	if (log->needs_header && log_append(log, ""))
		return -1;
	if (!*lines)
		return unlinkat(log->dir, LOG_OPEN_PERIOD, 0) && errno != ENOENT ? -1 : 0;

	unlinkat(log->dir, TEMPORARY, 0);
	fd = open_in(log, TEMPORARY, O_WRONLY | O_CREAT | O_EXCL);
	if (fd >= 0 && !write_all(fd, lines, 0) &&
	    !renameat(log->dir, TEMPORARY, log->dir, LOG_OPEN_PERIOD))
		return 0;
	error = errno;
	unlinkat(log->dir, TEMPORARY, 0);
	errno = error;
	return -1;
}

void log_set_header(struct log *log, char *line)
{
	free(log->header);
	log->header = line;
	log->needs_header = true;
}

/* On a full disk the file becomes a segment as it is, which takes no more room. */
static int keep_open_period(struct log *log)
{
	AUTO_FREE char *name = log_segment_name(log->segment + 1);
	int fd = open_in(log, LOG_OPEN_PERIOD, O_RDONLY);
	AUTO_FREE char *lines = fd < 0 ? NULL : file_read_fd(fd);

	if (fd < 0)
		return errno == ENOENT ? 0 : -1;
	close(fd);
	if (lines && !append_to_segment(log, lines, false))
		return unlinkat(log->dir, LOG_OPEN_PERIOD, 0);
	log->segment++;
	return renameat(log->dir, LOG_OPEN_PERIOD, log->dir, name);
}

int log_open(struct log *log, const char *path, uint64_t max_bytes)
{
	AUTO_FREE char *copy = xformat("%s", path);
	AUTO_FREE uint64_t *segments = NULL;
	struct safe_path where;
	size_t count;

	*log = (struct log) { path, -1, max_bytes };
	for (size_t end = strlen(copy); end > 1 && copy[end - 1] == '/';)
		copy[--end] = '\0';
	if (!safe_path_find(&where, copy)) {
		if (!mkdirat(where.dir, where.name, 0755) || errno == EEXIST)
			log->dir = safe_path_open(&where, O_RDONLY | O_DIRECTORY, 0);
		if (log->dir < 0)
			fail_errno("cannot use %s as the log's directory", path);
	}
	safe_path_free(&where);
	if (log->dir < 0)
		return -1;
	if (flock(log->dir, LOCK_EX | LOCK_NB))
		return errno == EWOULDBLOCK ? fail("another rtla monitor is writing to %s", path) :
					      fail_errno("cannot lock %s", path);

	count = log_segments(log->dir, &segments);
	log->segment = count ? segments[count - 1] : 1;
	if (faccessat(log->dir, ".", W_OK, AT_EACCESS) || keep_open_period(log))
		return fail_errno("cannot write to %s", path);
	return 0;
}

void log_close(struct log *log)
{
	if (log->path && log->dir >= 0)
		close(log->dir);
	free(log->header);
}

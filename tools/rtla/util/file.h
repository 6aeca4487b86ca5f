/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_FILE_H
#define RTLA_FILE_H

#include "util/util.h"

/* These print nothing, and on failure return NULL or -1 with errno set. */

/* All of a file, from its start. The caller frees it. */
char *file_read(const char *path);
char *file_read_fd(int fd);

/* One write to a file that exists, as the kernel's control files expect. */
int file_write(const char *path, const char *text);

/* These print the reason when they fail. */

/* Could a result be saved at @path? Changes nothing there. */
int output_check(const char *path);
int output_check_fd(int fd, const char *name);

/* Create or empty @path, unless another user's symbolic link is in its place. */
int output_open(const char *path);
int output_check_link(const char *path);

/* Likewise, for a pipe, a device or another file that is there. */
int output_append(const char *path);

/* Has all reached stdout? */
int output_flush(void);

/* Copy a file, however large, to output_open(@to). */
int output_copy(const char *from, const char *to);

#endif /* RTLA_FILE_H */

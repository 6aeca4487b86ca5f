/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_FILE_H
#define RTLA_FILE_H

#include "util/util.h"

/* These print nothing, and on failure return NULL or -1 with errno set. */

/* All of a file, from its start. The caller frees it. */
char *file_read(const char *path);
char *file_read_fd(int fd);

/* The same without the white space around it. */
char *file_read_trimmed(const char *path);
bool file_has(const char *path, const char *text);

/* One write to a file that exists, as the kernel's control files expect. */
int file_write(const char *path, const char *text);

/* For a file on each CPU: raise the limit on open files as far as we may. */
void allow_many_files(void);

/* Where a file system of that type is mounted, or NULL. */
char *mount_point(const char *type);

#endif /* RTLA_FILE_H */

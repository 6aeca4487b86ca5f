/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_CHILD_H
#define RTLA_CHILD_H

#include <sys/types.h>

#include "util/util.h"

/*
 * Start a program, found through PATH, with ordinary signal handling. Returns
 * its PID, or -1 after printing the reason.
 *
 * A @background child gets a process group of its own, so that all of it can be
 * ended, and SIGTERM if rtla dies.
 */
pid_t child_start(const char * const *argv, bool background);

/* Wait for it. Returns its status as a shell would give it. */
int child_wait(pid_t pid);

/* The same, or -1 if it is still running. */
int child_poll(pid_t pid);

/* End a background child and its process group. */
void child_end(pid_t pid);

bool program_exists(const char *name);

#endif /* RTLA_CHILD_H */

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_DESCRIBE_H
#define RTLA_DESCRIBE_H

#include "report/format.h"

/* Phrases on incidents and culprits that every format shares. The caller frees them. */

/* Such as "2026-12-27T03:12:07.123456Z (monotonic 812.345678 s)". */
char *when_text(const struct incident_record *record);

/* Who asked for @slice, with a kworker's work and what the stack shows. NULL if it is not known. */
char *slice_culprit_text(const struct slice *slice);

/* The same, followed by the culprit's identity. */
char *slice_full_culprit_text(const struct slice *slice);

/* "sh, from backupd, in backup.service". NULL if nothing is known but the task's name. */
char *identity_text(const char *comm, const struct identity *identity);

/* "main at app.c:12", or "munmap in libc.so.6". */
char *user_frame_text(const struct user_frame *frame);

/* Such as "the work vmstat_shepherd, queued by sh, PID 12, on CPU 0". NULL for any other task. */
char *work_text(const struct origin *origin);

/* Such as "munmap 28, copy-on-write fault 9". NULL if there were no stacks. */
char *activities_text(const struct blame *blame);

/* Such as "every 4.00 s". */
struct brief period_text(uint64_t ns);

/* Such as "SCHED_FIFO", or only the class if the policy is not known: "real-time". */
const char *policy_name(const struct scheduling *scheduling);

/* The real-time priority, or the nice value. */
int priority_of(const struct scheduling *scheduling);

/* Such as "hog:12 (SCHED_FIFO, priority 99)". */
char *blocker_text(const struct task *task, const struct scheduling *scheduling);

/* Its latencies, and then its blocking thread, which is NULL if the CPU was idle. */
char *cycle_text(const struct cycle_record *cycle);
char *blocking_text(const struct cycle_record *cycle);

#endif /* RTLA_DESCRIBE_H */

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_ISOLATION_UNDO_LOG_H
#define RTLA_ISOLATION_UNDO_LOG_H

#include "isolation/step.h"

/*
 * The steps that apply has made, each written down before it is made. The file is under /run, so it
 * never outlasts the settings that it describes. Failures print their reason.
 */
struct undo_log {
	int fd;
	struct step *steps;
	size_t count;
};

/* One apply or undo has it at a time. Either way, call undo_log_close(). */
int undo_log_open(struct undo_log *log);
void undo_log_close(struct undo_log *log);

int undo_log_add(struct undo_log *log, const struct step *step);

/* The step at @index has been dealt with, so that no later undo repeats it. */
int undo_log_strike(struct undo_log *log, size_t index);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_ISOLATION_APPLY_H
#define RTLA_ISOLATION_APPLY_H

#include "isolation/remedies.h"

/* Changing the machine, and changing it back. These print what they do, and return -1 on a failure. */
int isolation_apply(struct audit *audit);
int isolation_undo(void);

/* What isolation_apply() would do, as a shell script. */
void print_apply_script(struct audit *audit);

/* What is left to do: how to start a program, and the command line for a reboot. */
void print_next_steps(struct audit *audit, const char *prefix);

#endif

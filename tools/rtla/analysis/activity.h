/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_ACTIVITY_H
#define RTLA_ACTIVITY_H

#include "model/stack.h"

/* What a task with this kernel stack was doing, such as "munmap" or "fork". Never NULL. */
const char *activity_of(const struct frames *frames, struct stacks *stacks);

/* Whether this kernel stack has the entry of an interrupt on it. */
bool passes_through_interrupt(const struct frames *frames);

#endif /* RTLA_ACTIVITY_H */

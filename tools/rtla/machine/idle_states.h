/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_IDLE_STATES_H
#define RTLA_IDLE_STATES_H

#include "machine/journal.h"

/* Disable those of @cpu above @deepest, and note them in @journal. Failures print their reason. */
int idle_states_limit(struct journal *journal, int cpu, int64_t deepest);

#endif /* RTLA_IDLE_STATES_H */

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_RUN_ADVISE_H
#define RTLA_RUN_ADVISE_H

#include "analysis/summary.h"

/*
 * Check the advice on each cause against this machine, which must be the one that was measured.
 * @work is the measured process, or 0. Causes that have been checked are left as they are.
 */
void advise(struct summary *summary, const struct cpuset *measured, pid_t work);

#endif

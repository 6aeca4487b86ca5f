/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_RUN_VERIFY_H
#define RTLA_RUN_VERIFY_H

#include "isolation/audit.h"
#include "json/decode.h"

/*
 * Measure the audited CPUs for @duration_ns, by running rtla again. Work that is pinned there is
 * watched, and otherwise the sampling loop runs. NULL after printing the reason.
 */
struct saved *verify_measure(const struct audit *audit, uint64_t duration_ns);

/* Show by cause what went and what is left, with the next step for each. */
void verify_show(const struct audit *audit, const struct saved *before, struct saved *after);

#endif

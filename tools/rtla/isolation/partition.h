/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_ISOLATION_PARTITION_H
#define RTLA_ISOLATION_PARTITION_H

#include "isolation/audit.h"

/* The isolated cpuset partition that apply makes. Under systemd it is a slice. */

/* Why none can be made for the audited CPUs, or NULL. The caller frees it. */
char *partition_obstacle(const struct audit *audit);

void add_partition_steps(const struct audit *audit, struct finding *finding);

/* A command line that starts PROGRAM on the first audited CPU. The caller frees it. */
char *start_command(const struct audit *audit);

#endif

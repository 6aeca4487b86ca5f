/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_MACHINE_HOST_H
#define RTLA_MACHINE_HOST_H

#include <stdbool.h>

#include "model/host.h"

void host_read(struct host *host);

/* The hypervisor that CPUID names, such as "hyper-v" or "none". NULL unless on x86. Free it. */
char *cpuid_hypervisor(void);

/* Only for what no file tells. Vendors backport, so an older kernel may have it too. */
bool kernel_is_at_least(const char *version);

#endif /* RTLA_MACHINE_HOST_H */

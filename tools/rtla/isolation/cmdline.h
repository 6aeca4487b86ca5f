/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_ISOLATION_CMDLINE_H
#define RTLA_ISOLATION_CMDLINE_H

#include "isolation/audit.h"

/* The kernel's command line. The caller frees each text. */

/* The value of the last such parameter: "" if it has none, and NULL if it is not there. */
char *boot_value(const struct audit *audit, const char *name);

/* "NAME=LIST", for the audited CPUs and those that it has already. */
char *boot_cpu_parameter(const struct audit *audit, const char *name);

/* The same for isolcpus, with the flags that it has and managed_irq. */
char *boot_isolcpus(const struct audit *audit, bool domain);

/* Have @finding say to boot with @parameter, which it takes over. */
void needs_boot(struct finding *finding, char *parameter);

/* All the parameters that isolate the CPUs, with those that the findings need, each once. */
char *boot_line(const struct audit *audit);

#endif

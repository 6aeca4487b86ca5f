/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The x86 interrupts that most machines never have. Attaching a probe sends a watched thread IPIs,
 * so a sampler spares it the probes for those that this machine has never had.
 */
#ifndef RTLA_MACHINE_RARE_IRQS_H
#define RTLA_MACHINE_RARE_IRQS_H

#include "model/evidence.h"

#define RARE_IRQS	6

/* The names are those of the tracepoints, without "_entry" and "_exit". The list ends with NULL. */
struct spared_irqs {
	const char *names[RARE_IRQS + 1];
};

/* @interrupts is the text of /proc/interrupts, and @hypervisor is from cpuid_hypervisor(). */
struct spared_irqs spared_irqs_for(const char *interrupts, const char *hypervisor);

/* The same for this machine. */
struct spared_irqs spared_irqs_choose(void);

bool spared_irqs_have(const struct spared_irqs *spared, const char *tracepoint);

/* Fail @evidence if one of them has come since, on any CPU. */
void spared_irqs_check(const struct spared_irqs *spared, struct evidence *evidence);

#endif

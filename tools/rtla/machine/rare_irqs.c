// SPDX-License-Identifier: GPL-2.0
/* Finding the rare interrupts that this machine has never had, in /proc/interrupts. */
#include <string.h>

#include "machine/host.h"
#include "machine/procstat.h"
#include "machine/rare_irqs.h"
#include "util/file.h"

static const struct {
	const char *name;
	const char *row;
} rare_irqs[RARE_IRQS] = {
	{ "x86_platform_ipi", "PLT" }, { "error_apic", "ERR" }, { "spurious_apic", "SPU" },
	{ "thermal_apic", "TRM" }, { "threshold_apic", "THR" }, { "deferred_error_apic", "DFR" },
};

/* Hyper-V's spinlocks kick a CPU with the platform IPI, for which the kernel then shows no row. */
static bool is_uncounted(const char *row, const char *hypervisor)
{
	return !strcmp(row, "PLT") && hypervisor && !strcmp(hypervisor, "hyper-v");
}

struct spared_irqs spared_irqs_for(const char *interrupts, const char *hypervisor)
{
	struct spared_irqs spared = { 0 };
	size_t count = 0;

	/* This is not x86, or a container shows an empty file. */
	if (!interrupts || !proc_row_sum(interrupts, "LOC"))
		return spared;
	for (size_t i = 0; i < RARE_IRQS; i++) {
		const char *row = rare_irqs[i].row;

		if (!proc_row_sum(interrupts, row) && !is_uncounted(row, hypervisor))
			spared.names[count++] = rare_irqs[i].name;
	}
	return spared;
}

struct spared_irqs spared_irqs_choose(void)
{
	AUTO_FREE char *interrupts = file_read(PROC_INTERRUPTS);
	AUTO_FREE char *hypervisor = cpuid_hypervisor();

	return spared_irqs_for(interrupts, hypervisor);
}

bool spared_irqs_have(const struct spared_irqs *spared, const char *tracepoint)
{
	for (const char * const *name = spared->names; *name; name++) {
		if (starts_with(tracepoint, *name))
			return true;
	}
	return false;
}

void spared_irqs_check(const struct spared_irqs *spared, struct evidence *evidence)
{
	AUTO_FREE char *interrupts = *spared->names ? file_read(PROC_INTERRUPTS) : NULL;

	if (*spared->names && !interrupts)
		evidence_failed(evidence, "cannot read " PROC_INTERRUPTS);
	for (size_t i = 0; interrupts && i < RARE_IRQS; i++) {
		if (spared_irqs_have(spared, rare_irqs[i].name) &&
		    proc_row_sum(interrupts, rare_irqs[i].row))
			evidence_failed(evidence,
					"an interrupt came of a kind that this machine had never had, and so had no probe; run it again");
	}
}

// SPDX-License-Identifier: GPL-2.0
/* The probes on x86's system vectors, which fire no irq_handler event. */
#include <asm/trace/irq_vectors.h>

#include "arch_probes.h"
#include "context.h"
#include "tracepoints.h"

static void probe_vector_entry(void *kind, int vector)
{
	if (osnoise_is_sampling())
		osnoise_irq_enter((long)kind);
}

static void probe_vector_exit(void *desc, int vector)
{
	if (osnoise_context_is_open(OSNOISE_IRQ))
		osnoise_irq_leave(vector, desc);
}

#define HAS_APIC	IS_ENABLED(CONFIG_X86_LOCAL_APIC)
#define HAS_IPIS	(HAS_APIC && IS_ENABLED(CONFIG_SMP))

#define VECTOR_PROBES(name, desc, kind, required, rare)					\
	{ name "_entry", probe_vector_entry, OSNOISE_FOR_COUNTS, required,		\
	  (void *)(long)(kind), rare },							\
	{ name "_exit", probe_vector_exit, OSNOISE_FOR_DURATIONS, required, desc, rare }
#define COMMON_VECTOR(name, kind, required)	VECTOR_PROBES(name, name, kind, required, NULL)
#define RARE_VECTOR(name, desc, required) \
	VECTOR_PROBES(name, desc, OSNOISE_NOT_IPI, required, name)

static struct osnoise_probe probes[] = {
	COMMON_VECTOR("reschedule", OSNOISE_IPI_RESCHEDULE, HAS_IPIS),
	COMMON_VECTOR("call_function", OSNOISE_IPI_CALL, HAS_IPIS),
	COMMON_VECTOR("call_function_single", OSNOISE_IPI_CALL, HAS_IPIS),
	COMMON_VECTOR("irq_work", OSNOISE_IPI_SELF, HAS_APIC),
	COMMON_VECTOR("local_timer", OSNOISE_NOT_IPI, HAS_APIC),
	RARE_VECTOR("x86_platform_ipi", "x86_platform_ipi", HAS_APIC),
	RARE_VECTOR("thermal_apic", "thermal_apic", IS_ENABLED(CONFIG_X86_THERMAL_VECTOR)),
	RARE_VECTOR("threshold_apic", "threshold_apic", IS_ENABLED(CONFIG_X86_MCE_THRESHOLD)),
	RARE_VECTOR("deferred_error_apic", "deferred_error", IS_ENABLED(CONFIG_X86_MCE_AMD)),
	RARE_VECTOR("error_apic", "error_apic", HAS_APIC),
	RARE_VECTOR("spurious_apic", "spurious_apic", HAS_APIC),
	{ }
};

int __init osnoise_arch_probes_init(void)
{
#ifdef CONFIG_X86_LOCAL_APIC
	/* All of these tracepoints are of one class. */
	check_trace_callback_type_local_timer_entry(probe_vector_entry);
	check_trace_callback_type_local_timer_exit(probe_vector_exit);
#endif
	return osnoise_tracepoints_add(probes);
}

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

#define ENTRY_PROBE(name, kind, required) \
	{ name "_entry", probe_vector_entry, OSNOISE_FOR_COUNTS, required, (void *)(long)(kind) }
#define EXIT_PROBE(name, desc, required) \
	{ name "_exit", probe_vector_exit, OSNOISE_FOR_DURATIONS, required, desc }
#define RARE_ENTRY(name, required) \
	{ name "_entry", probe_vector_entry, OSNOISE_FOR_COUNTS, required, \
	  (void *)(long)OSNOISE_NOT_IPI, name }
#define RARE_EXIT(name, desc, required) \
	{ name "_exit", probe_vector_exit, OSNOISE_FOR_DURATIONS, required, desc, name }

static struct osnoise_probe probes[] = {
	ENTRY_PROBE("reschedule", OSNOISE_IPI_RESCHEDULE, HAS_IPIS),
	EXIT_PROBE("reschedule", "reschedule", HAS_IPIS),
	ENTRY_PROBE("call_function", OSNOISE_IPI_CALL, HAS_IPIS),
	EXIT_PROBE("call_function", "call_function", HAS_IPIS),
	ENTRY_PROBE("call_function_single", OSNOISE_IPI_CALL, HAS_IPIS),
	EXIT_PROBE("call_function_single", "call_function_single", HAS_IPIS),
	ENTRY_PROBE("irq_work", OSNOISE_IPI_SELF, HAS_APIC),
	EXIT_PROBE("irq_work", "irq_work", HAS_APIC),
	ENTRY_PROBE("local_timer", OSNOISE_NOT_IPI, HAS_APIC),
	EXIT_PROBE("local_timer", "local_timer", HAS_APIC),
	RARE_ENTRY("x86_platform_ipi", HAS_APIC),
	RARE_EXIT("x86_platform_ipi", "x86_platform_ipi", HAS_APIC),
	RARE_ENTRY("thermal_apic", IS_ENABLED(CONFIG_X86_THERMAL_VECTOR)),
	RARE_EXIT("thermal_apic", "thermal_apic", IS_ENABLED(CONFIG_X86_THERMAL_VECTOR)),
	RARE_ENTRY("threshold_apic", IS_ENABLED(CONFIG_X86_MCE_THRESHOLD)),
	RARE_EXIT("threshold_apic", "threshold_apic", IS_ENABLED(CONFIG_X86_MCE_THRESHOLD)),
	RARE_ENTRY("deferred_error_apic", IS_ENABLED(CONFIG_X86_MCE_AMD)),
	RARE_EXIT("deferred_error_apic", "deferred_error", IS_ENABLED(CONFIG_X86_MCE_AMD)),
	RARE_ENTRY("error_apic", HAS_APIC),
	RARE_EXIT("error_apic", "error_apic", HAS_APIC),
	RARE_ENTRY("spurious_apic", HAS_APIC),
	RARE_EXIT("spurious_apic", "spurious_apic", HAS_APIC),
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

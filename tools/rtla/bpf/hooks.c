// SPDX-License-Identifier: GPL-2.0
/* The table of the places where the probes attach. */
#include "bpf/hooks.h"

#define REQUIRED	true
#define OPTIONAL	false
#define TRACEPOINT(name, ...)	{ name, name, __VA_ARGS__ }
#define FUNCTION(name, uses)	{ NULL, "kprobe_" name, uses, OPTIONAL, "fentry_" name }

/* An exit is attached before its entry, and switches before wake-ups, so that nothing is left open. */
#define VECTOR(name, program, uses, required) \
	{ name "_exit", "vector_exit", HOOKS_TIME, required }, \
	{ name "_entry", program, uses, required }
#define OTHER_VECTOR(name, required)	VECTOR(name, "vector_entry", HOOKS_COUNT, required)
#define IPI_VECTOR(name, uses)	VECTOR(name, "ipi_vector_entry", HOOKS_COUNT | (uses), REQUIRED)

const struct hook hooks[] = {
	TRACEPOINT("irq_handler_exit", HOOKS_TIME, REQUIRED),
	TRACEPOINT("irq_handler_entry", HOOKS_COUNT, REQUIRED),
	TRACEPOINT("softirq_exit", HOOKS_TIME_SOFTIRQS, REQUIRED),
	TRACEPOINT("softirq_entry", HOOKS_COUNT_SOFTIRQS, REQUIRED),
	TRACEPOINT("sched_switch", HOOKS_COUNT | HOOKS_REQUESTS, REQUIRED),
	TRACEPOINT("sched_wakeup", HOOKS_WATCH, REQUIRED),
	TRACEPOINT("sched_migrate_task", HOOKS_WATCH, REQUIRED),
	{ "sched_wakeup", "record_wakeup", HOOKS_EDGES, REQUIRED },
	{ "sched_wakeup_new", "record_first_wakeup", HOOKS_EDGES, REQUIRED },
	{ "sched_migrate_task", "record_migration", HOOKS_EDGES, REQUIRED },
	TRACEPOINT("sys_enter", HOOKS_SYSCALLS, REQUIRED),

#ifdef __x86_64__
	IPI_VECTOR("reschedule", 0),
	IPI_VECTOR("call_function", HOOKS_OLD_FUNCTIONS),
	IPI_VECTOR("call_function_single", HOOKS_OLD_FUNCTIONS),
	IPI_VECTOR("irq_work", 0),
	OTHER_VECTOR("local_timer", REQUIRED),
	OTHER_VECTOR("x86_platform_ipi", REQUIRED),
	OTHER_VECTOR("error_apic", REQUIRED),
	OTHER_VECTOR("spurious_apic", REQUIRED),
	OTHER_VECTOR("thermal_apic", OPTIONAL),
	OTHER_VECTOR("threshold_apic", OPTIONAL),
	OTHER_VECTOR("deferred_error_apic", OPTIONAL),
	TRACEPOINT("nmi_handler", HOOKS_COUNT, REQUIRED),
	FUNCTION("send_call_single", HOOKS_OLD_CALLS),
	FUNCTION("send_call_mask", HOOKS_OLD_CALLS),
	FUNCTION("send_reschedule", HOOKS_OLD_RESCHEDULES),
#else
	TRACEPOINT("ipi_entry", HOOKS_COUNT | HOOKS_OLD_FUNCTIONS, REQUIRED),
	TRACEPOINT("ipi_raise", HOOKS_OLD_RESCHEDULES, OPTIONAL),
#endif

	TRACEPOINT("csd_function_entry", HOOKS_FUNCTIONS, OPTIONAL),
	TRACEPOINT("workqueue_execute_start", HOOKS_FUNCTIONS, REQUIRED),
	TRACEPOINT("hrtimer_expire_entry", HOOKS_FUNCTIONS, REQUIRED),
	TRACEPOINT("timer_expire_entry", HOOKS_FUNCTIONS, REQUIRED),
	TRACEPOINT("tick_stop", HOOKS_TICKS, OPTIONAL),

	TRACEPOINT("csd_queue_cpu", HOOKS_REQUESTS, OPTIONAL),
	TRACEPOINT("ipi_send_cpu", HOOKS_REQUESTS, OPTIONAL),
	TRACEPOINT("workqueue_queue_work", HOOKS_REQUESTS, REQUIRED),
	TRACEPOINT("sched_waking", HOOKS_REQUESTS, REQUIRED),
	{ 0 }
};

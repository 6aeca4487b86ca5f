// SPDX-License-Identifier: GPL-2.0
/* The table of the kernel's events that rtla understands. To add one, add a row. */
#include <string.h>

#include "recorder/events.h"

#define FIELD(type, name, key, member, ...) \
	{ name, key, type, offsetof(struct event, member), \
	  sizeof(((struct event *)NULL)->member), __VA_ARGS__ }
#define NUMBER(...)		FIELD(FIELD_NUMBER, __VA_ARGS__)
#define SYMBOLIC(...)		FIELD(FIELD_SYMBOLIC, __VA_ARGS__)
#define FUNCTION(...)		FIELD(FIELD_FUNCTION, __VA_ARGS__)
#define TEXT(name, member)	FIELD(FIELD_TEXT, name, NULL, member)
#define ADDRESS(...)		FIELD(FIELD_ADDRESS, __VA_ARGS__)
#define TARGET(name, ...)	FIELD(FIELD_CPU, name, name "=", target, __VA_ARGS__)
#define KEYED(name, ...)	NUMBER(name, name "=", __VA_ARGS__)
#define OPTIONAL		true

#define SPAN	NUMBER("start", NULL, start_ns), NUMBER("duration", NULL, duration_ns)
#define WINDOW	KEYED("runtime", window.totals.runtime_ns), KEYED("noise", window.totals.noise_ns), \
		KEYED("max_sample", window.totals.max_single_ns), \
		KEYED("hw_count", window.totals.count[COUNT_HW]), \
		KEYED("nmi_count", window.totals.count[COUNT_NMI]), \
		KEYED("irq_count", window.totals.count[COUNT_IRQ]), \
		KEYED("softirq_count", window.totals.count[COUNT_SOFTIRQ]), \
		KEYED("thread_count", window.totals.count[COUNT_THREAD]), \
		KEYED("ipi_count", window.totals.count[COUNT_IPI], OPTIONAL), TARGET("cpu", OPTIONAL)

#define ORDINARY(_context, ...)	.ordinary = true, .context = (_context), __VA_ARGS__
#define VECTOR_AS(name, shown) \
	{ "irq_vectors", name "_entry", EVENT_ENTRY, { KEYED("vector", context.id) }, \
	  ORDINARY(EVENT_IRQ, .label = (shown)) }, \
	{ "irq_vectors", name "_exit", EVENT_EXIT, ORDINARY(EVENT_IRQ) }
#define VECTOR(name)	VECTOR_AS(name, name)

const struct event_type event_types[] = {
	{ "osnoise", "sample_threshold", EVENT_GAP,
	  { SPAN, NUMBER("interference", "interference ", gap.contexts) } },
	{ "osnoise", "irq_noise", EVENT_IRQ,
	  { SPAN, TEXT("desc", context.name), NUMBER("vector", NULL, context.id) } },
	{ "osnoise", "thread_noise", EVENT_THREAD,
	  { SPAN, TEXT("comm", context.name), NUMBER("pid", NULL, context.id) } },
	{ "osnoise", "softirq_noise", EVENT_SOFTIRQ,
	  { SPAN, SYMBOLIC("vector", NULL, context.name), NUMBER("vector", NULL, context.id) } },
	{ "osnoise", "nmi_noise", EVENT_NMI, { SPAN } },
	{ "osnoise", "steal_noise", EVENT_STEAL, { SPAN } },
	{ "osnoise", "smi_noise", EVENT_SMI, { SPAN, NUMBER("count", "count ", smi.count) } },
	{ "osnoise", "ipi_noise", EVENT_IPI,
	  { SPAN, SYMBOLIC("kind", "", ipi.kind), FUNCTION("func", "func ", ipi.function),
	    FUNCTION("callsite", "callsite ", ipi.site), TEXT("sender_comm", ipi.sender.comm),
	    NUMBER("sender_pid", NULL, ipi.sender.pid),
	    NUMBER("sender_cpu", NULL, ipi.sender.cpu) } },
	{ "ftrace", "osnoise", EVENT_WINDOW, { WINDOW } },
	{ "osnoise", "osnoise_sample", EVENT_WINDOW, { WINDOW } },
	{ "ftrace", "timerlat", EVENT_LATENCY,
	  { NUMBER("timer_latency", "timer_latency:", duration_ns),
	    NUMBER("context", "context:", latency.context), NUMBER("seqnum", "seq:", latency.cycle),
	    KEYED("expiry", start_ns, OPTIONAL) } },
	{ "osnoise", "timerlat_sample", EVENT_LATENCY,
	  { KEYED("timer_latency", duration_ns), KEYED("context", latency.context),
	    KEYED("seqnum", latency.cycle), KEYED("expiry", start_ns, OPTIONAL) } },
	{ "osnoise", "osnoise_stop", EVENT_STOP,
	  { TARGET("cpu"), SYMBOLIC("reason", "reason=", stop.reason),
	    KEYED("value", stop.value) } },
	{ "osnoise", "osnoise_workload", EVENT_WORKLOAD,
	  { TARGET("cpu"), KEYED("pid", workload.pid) } },

	{ "csd", "csd_queue_cpu", EVENT_CALL_QUEUED,
	  { TARGET("cpu"), FUNCTION("func", "func=", call.function),
	    FUNCTION("callsite", "callsite=", call.site) }, "cpu" },
	{ "csd", "csd_function_entry", EVENT_CALL,
	  { FUNCTION("func", "func=", call.function) }, "CPU" },
	{ "ipi", "ipi_send_cpu", EVENT_IPI_SENT,
	  { TARGET("cpu"), FUNCTION("callback", "callback=", call.function),
	    FUNCTION("callsite", "callsite=", call.site) }, "cpu" },
	{ "workqueue", "workqueue_queue_work", EVENT_WORK_QUEUED,
	  { TARGET("cpu"), FUNCTION("function", "function=", call.function),
	    ADDRESS("work", "struct=", call.work, OPTIONAL) }, "cpu" },
	{ "workqueue", "workqueue_execute_start", EVENT_WORK,
	  { FUNCTION("function", "function ", call.function),
	    ADDRESS("work", "struct ", call.work, OPTIONAL) }, "CPU" },
	{ "sched", "sched_waking", EVENT_WAKING,
	  { TARGET("target_cpu"), TEXT("comm", waking.comm), KEYED("pid", waking.pid) },
	  "target_cpu" },
	{ "timer", "hrtimer_expire_entry", EVENT_TIMER,
	  { FUNCTION("function", "function=", call.function) }, "CPU" },
	{ "timer", "timer_expire_entry", EVENT_TIMER,
	  { FUNCTION("function", "function=", call.function) }, "CPU" },
	{ "timer", "tick_stop", EVENT_TICK_STOP,
	  { KEYED("success", tick_stop.stopped),
	    SYMBOLIC("dependency", "dependency=", tick_stop.reason) }, "CPU" },
	{ "nmi", "nmi_handler", EVENT_NMI_HANDLER,
	  { FUNCTION("handler", "", call.function), NUMBER("handled", "handled: ", call.handled),
	    NUMBER("delta_ns", "delta_ns: ", call.handler_ns, OPTIONAL) }, "CPU" },

	{ "sched", "sched_switch", EVENT_SWITCH,
	  { TEXT("prev_comm", sched.prev.comm), NUMBER("prev_pid", NULL, sched.prev.pid),
	    NUMBER("prev_prio", NULL, sched.prev_prio),
	    NUMBER("prev_state", NULL, sched.prev_state),
	    TEXT("next_comm", sched.next.comm), NUMBER("next_pid", NULL, sched.next.pid) },
	  "CPU", .ordinary = true },
	{ "sched", "sched_wakeup", EVENT_WOKEN,
	  { TARGET("target_cpu"), TEXT("comm", waking.comm), KEYED("pid", waking.pid) },
	  "target_cpu", .ordinary = true },
	{ "sched", "sched_wakeup_new", EVENT_WOKEN,
	  { TARGET("target_cpu"), TEXT("comm", waking.comm), KEYED("pid", waking.pid) },
	  "target_cpu", .ordinary = true },
	{ "sched", "sched_migrate_task", EVENT_MIGRATED,
	  { TARGET("orig_cpu"), KEYED("pid", migration.pid), KEYED("dest_cpu", migration.to) },
	  "orig_cpu", .ordinary = true },
	VECTOR("local_timer"), VECTOR("reschedule"), VECTOR("call_function"),
	VECTOR("call_function_single"), VECTOR("irq_work"), VECTOR("x86_platform_ipi"),
	VECTOR("thermal_apic"), VECTOR("threshold_apic"), VECTOR("error_apic"),
	VECTOR("spurious_apic"), VECTOR_AS("deferred_error_apic", "deferred_error"),
	{ "irq", "irq_handler_entry", EVENT_ENTRY,
	  { NUMBER("irq", NULL, context.id), TEXT("name", context.name) }, ORDINARY(EVENT_IRQ) },
	{ "irq", "irq_handler_exit", EVENT_EXIT, ORDINARY(EVENT_IRQ) },
	{ "ipi", "ipi_entry", EVENT_ENTRY,
	  { FIELD(FIELD_PRINTED, "reason", NULL, context.name) },
	  ORDINARY(EVENT_IRQ, .label = "IPI") },
	{ "ipi", "ipi_exit", EVENT_EXIT, ORDINARY(EVENT_IRQ) },
	{ "irq", "softirq_entry", EVENT_ENTRY, { KEYED("vec", context.id) },
	  ORDINARY(EVENT_SOFTIRQ) },
	{ "irq", "softirq_exit", EVENT_EXIT, ORDINARY(EVENT_SOFTIRQ) },
	{ "csd", "csd_function_exit", EVENT_RETURN, ORDINARY(EVENT_IRQ) },
	{ "timer", "hrtimer_expire_exit", EVENT_RETURN, ORDINARY(EVENT_IRQ) },
	{ "timer", "timer_expire_exit", EVENT_RETURN, ORDINARY(EVENT_IRQ) },
	{ "workqueue", "workqueue_execute_end", EVENT_RETURN, ORDINARY(EVENT_THREAD) },
	{ 0 }
};

const struct event_type *event_type_named(const char *name, size_t length)
{
	for (const struct event_type *type = event_types; type->name; type++) {
		if (*name == *type->name && !strncmp(name, type->name, length) &&
		    !type->name[length])
			return type;
	}
	return NULL;
}

void event_begin(struct event *event, const struct event_type *type)
{
	event->kind = type->kind;
	event->target = event->task.cpu;
	if (type->kind == EVENT_WINDOW)
		event->window.from_event = strcmp(type->system, "ftrace") != 0;
	if (type->context)
		event->context.kind = type->context;
	if (type->label)
		memcpy(event->context.name, type->label, strlen(type->label));
}

void event_set_number(struct event *event, const struct event_field *field, int64_t value)
{
	/* Unbound work has a number beyond the last CPU. */
	if (field->type == FIELD_CPU && (value < 0 || value > CPUSET_MAX_CPU))
		value = -1;
	if (field->size == sizeof(value))
		memcpy(event_text(event, field), &value, sizeof(value));
	else
		memcpy(event_text(event, field), &(int32_t) { (int32_t)value }, sizeof(int32_t));
}

/* The kernel gives the times in microseconds, and a negative number for what it cannot count. */
static bool complete_window(struct event *event)
{
	struct window *totals = &event->window.totals;
	const char *comm = event->task.comm;

	if ((int64_t)(totals->runtime_ns | totals->noise_ns | totals->max_single_ns) < 0)
		return false;
	totals->runtime_ns *= NS_PER_US;
	totals->noise_ns *= NS_PER_US;
	totals->max_single_ns *= NS_PER_US;

	event->window.unknown = NOT_IN_ENTRY;
	for (int i = 0; i < ENTRY_COUNTERS; i++) {
		if ((int64_t)totals->count[i] >= 0)
			continue;
		totals->count[i] = 0;
		event->window.unknown |= BIT(i);
	}

	/* The windows of a workload are written from another CPU, by a thread named for its own. */
	if (event->target < 0 && starts_with(comm, "osnoise/"))
		event->target = (int)min_u64(strtoull(comm + strlen("osnoise/"), NULL, 10),
					     CPUSET_MAX_CPU);
	else if (event->target < 0)
		event->target = event->task.cpu;
	return true;
}

/* The kernel's numbers for these have never changed. */
static void name_softirq(struct event *event)
{
	static const char * const names[] = {
		"HI", "TIMER", "NET_TX", "NET_RX", "BLOCK", "IRQ_POLL", "TASKLET", "SCHED",
		"HRTIMER", "RCU",
	};

	if (!*event->context.name && (uint64_t)event->context.id < ARRAY_SIZE(names))
		snprintf(event->context.name, NAME_SIZE, "%s", names[event->context.id]);
}

/* ipi_entry has a phrase in brackets, such as "(Function call interrupts)". */
static void name_ipi(struct event *event)
{
	char *name = event->context.name;

	event->context.inner = true;
	snprintf(name, NAME_SIZE, "%s",
		 strstr(name, "Resched") ? "reschedule" :
		 strstr(name, "unction call") ? "call_function" :
		 strstr(name, "IRQ work") ? "irq_work" : "IPI");
}

void event_name_context(struct event *event, bool has_ipi_reason)
{
	if (event->context.kind == EVENT_SOFTIRQ)
		name_softirq(event);
	else if (has_ipi_reason)
		name_ipi(event);
}

/* Returns false if the fields make no sense. */
bool event_complete(struct event *event, const struct event_type *type)
{
	if (event->kind == EVENT_SOFTIRQ ||
	    (event->kind == EVENT_ENTRY && type->context == EVENT_SOFTIRQ))
		name_softirq(event);
	if (type->fields->type == FIELD_PRINTED)
		name_ipi(event);
	if (event->kind == EVENT_SWITCH)
		return event->sched.prev.pid >= 0 && event->sched.next.pid >= 0;
	if ((event->kind == EVENT_WORK || event->kind == EVENT_WORK_QUEUED) &&
	    event->call.work == UINT64_MAX)
		event->call.work = 0;
	if (event->kind == EVENT_WINDOW)
		return complete_window(event);
	if (event->kind == EVENT_LATENCY && event->start_ns == UINT64_MAX)
		event->start_ns = event_began_ns(event);
	return event->duration_ns <= INT64_MAX &&
	       (event->kind != EVENT_LATENCY || event->latency.context < LATENCIES);
}

/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Events of the OS noise tracer with IPI accounting. Where the standard tracer
 * has the same event, its fields come first, under its names and in its order.
 *
 * Include this through kernel/trace/osnoise/events.h, which has the structures.
 */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM osnoise

#if !defined(_TRACE_OSNOISE_IPI_H) || defined(TRACE_HEADER_MULTI_READ)
#define _TRACE_OSNOISE_IPI_H

#include <linux/trace_clock.h>
#include <linux/tracepoint.h>

#define osnoise_if_valid(window, what, value) \
	((window)->valid & OSNOISE_VALID_##what ? (s64)(value) : -1)
#define osnoise_count_if_valid(window, what, count) \
	osnoise_if_valid(window, what, min_t(u64, count, INT_MAX))

#define OSNOISE_SPAN_FMT	"start %llu.%09u duration %llu ns"

TRACE_EVENT_FN(thread_noise,

	TP_PROTO(const struct task_struct *task, u64 start, u64 duration),

	TP_ARGS(task, start, duration),

	TP_STRUCT__entry(
		__array(char, comm, TASK_COMM_LEN)
		__field(u64, start)
		__field(u64, duration)
		__field(pid_t, pid)
	),

	TP_fast_assign(
		strscpy_pad(__entry->comm, task->comm, TASK_COMM_LEN);
		__entry->start = start;
		__entry->duration = duration;
		__entry->pid = task->pid;
	),

	TP_printk("%8s:%d " OSNOISE_SPAN_FMT, __entry->comm, __entry->pid,
		  __print_ns_to_secs(__entry->start),
		  __print_ns_without_secs(__entry->start), __entry->duration),

	osnoise_timed_event_on, osnoise_timed_event_off
);

TRACE_EVENT_FN(softirq_noise,

	TP_PROTO(int vector, u64 start, u64 duration),

	TP_ARGS(vector, start, duration),

	TP_STRUCT__entry(
		__field(u64, start)
		__field(u64, duration)
		__field(int, vector)
	),

	TP_fast_assign(
		__entry->start = start;
		__entry->duration = duration;
		__entry->vector = vector;
	),

	TP_printk("%8s:%d " OSNOISE_SPAN_FMT,
		  __print_symbolic(__entry->vector,
				   { 0, "HI" }, { 1, "TIMER" }, { 2, "NET_TX" }, { 3, "NET_RX" },
				   { 4, "BLOCK" }, { 5, "IRQ_POLL" }, { 6, "TASKLET" },
				   { 7, "SCHED" }, { 8, "HRTIMER" }, { 9, "RCU" }),
		  __entry->vector,
		  __print_ns_to_secs(__entry->start),
		  __print_ns_without_secs(__entry->start), __entry->duration),

	osnoise_timed_event_on, osnoise_timed_event_off
);

TRACE_EVENT_FN(irq_noise,

	TP_PROTO(int vector, const char *desc, u64 start, u64 duration),

	TP_ARGS(vector, desc, start, duration),

	TP_STRUCT__entry(
		__field(u64, start)
		__field(u64, duration)
		__string(desc, desc)
		__field(int, vector)
	),

	TP_fast_assign(
		__entry->start = start;
		__entry->duration = duration;
		strscpy(__get_str(desc), desc ?: "(null)", __get_dynamic_array_len(desc));
		__entry->vector = vector;
	),

	TP_printk("%s:%d " OSNOISE_SPAN_FMT, __get_str(desc), __entry->vector,
		  __print_ns_to_secs(__entry->start),
		  __print_ns_without_secs(__entry->start), __entry->duration),

	osnoise_timed_event_on, osnoise_timed_event_off
);

/* An IPI arrived. It follows the irq_noise of the same interrupt. */
TRACE_EVENT_FN(ipi_noise,

	TP_PROTO(const struct osnoise_arrival *arrival, u64 start, u64 duration),

	TP_ARGS(arrival, start, duration),

	TP_STRUCT__entry(
		__field(u64, start)
		__field(u64, duration)
		__field(int, kind)
		__field(int, calls)
		__field(int, sender_cpu)
		__field(pid_t, sender_pid)
		__array(char, sender_comm, TASK_COMM_LEN)
		__field(unsigned long, callsite)
		__field(unsigned long, func)
	),

	TP_fast_assign(
		__entry->start = start;
		__entry->duration = duration;
		__entry->kind = arrival->kind;
		__entry->calls = arrival->calls;
		__entry->sender_cpu = arrival->sender.cpu;
		__entry->sender_pid = arrival->sender.pid;
		strscpy_pad(__entry->sender_comm, arrival->sender.comm, TASK_COMM_LEN);
		__entry->callsite = arrival->sender.callsite;
		__entry->func = (unsigned long)arrival->sender.func;
	),

	TP_printk("%s " OSNOISE_SPAN_FMT " sender %s:%d cpu %d callsite %ps func %ps calls %d",
		  __print_symbolic(__entry->kind,
				   { OSNOISE_IPI_RESCHEDULE, "reschedule" },
				   { OSNOISE_IPI_CALL, "call" },
				   { OSNOISE_IPI_SELF, "self" },
				   { OSNOISE_IPI_OTHER, "other" }),
		  __print_ns_to_secs(__entry->start),
		  __print_ns_without_secs(__entry->start), __entry->duration,
		  __entry->sender_comm, __entry->sender_pid,
		  __entry->sender_cpu, (void *)__entry->callsite, (void *)__entry->func,
		  __entry->calls),

	osnoise_ipi_event_on, osnoise_ipi_event_off
);

DECLARE_EVENT_CLASS(osnoise_span,

	TP_PROTO(u64 start, u64 duration),

	TP_ARGS(start, duration),

	TP_STRUCT__entry(
		__field(u64, start)
		__field(u64, duration)
	),

	TP_fast_assign(
		__entry->start = start;
		__entry->duration = duration;
	),

	TP_printk(OSNOISE_SPAN_FMT,
		  __print_ns_to_secs(__entry->start),
		  __print_ns_without_secs(__entry->start), __entry->duration)
);

DEFINE_EVENT_FN(osnoise_span, nmi_noise,
	TP_PROTO(u64 start, u64 duration),
	TP_ARGS(start, duration),
	osnoise_timed_event_on, osnoise_timed_event_off
);

/* The part of a gap that the hypervisor took. @start is the gap's. */
DEFINE_EVENT(osnoise_span, steal_noise,
	TP_PROTO(u64 start, u64 duration),
	TP_ARGS(start, duration)
);

/* A gap in which SMIs came. */
TRACE_EVENT(smi_noise,

	TP_PROTO(u64 start, u64 duration, u32 count),

	TP_ARGS(start, duration, count),

	TP_STRUCT__entry(
		__field(u64, start)
		__field(u64, duration)
		__field(u32, count)
	),

	TP_fast_assign(
		__entry->start = start;
		__entry->duration = duration;
		__entry->count = count;
	),

	TP_printk(OSNOISE_SPAN_FMT " count %u",
		  __print_ns_to_secs(__entry->start),
		  __print_ns_without_secs(__entry->start), __entry->duration, __entry->count)
);

/* A gap, and the number of contexts that began in it. */
TRACE_EVENT(sample_threshold,

	TP_PROTO(u64 start, u64 duration, u64 interference),

	TP_ARGS(start, duration, interference),

	TP_STRUCT__entry(
		__field(u64, start)
		__field(u64, duration)
		__field(u64, interference)
	),

	TP_fast_assign(
		__entry->start = start;
		__entry->duration = duration;
		__entry->interference = interference;
	),

	TP_printk(OSNOISE_SPAN_FMT " interference %llu",
		  __print_ns_to_secs(__entry->start),
		  __print_ns_without_secs(__entry->start), __entry->duration,
		  __entry->interference)
);

/* A window. Times are in microseconds, and a count of -1 is unknown. */
TRACE_EVENT(osnoise_sample,

	TP_PROTO(unsigned int cpu, const struct osnoise_window *window),

	TP_ARGS(cpu, window),

	TP_STRUCT__entry(
		__field(u64, runtime)
		__field(u64, noise)
		__field(u64, max_sample)
		__field(int, hw_count)
		__field(int, irq_count)
		__field(int, nmi_count)
		__field(int, softirq_count)
		__field(int, thread_count)
		__field(int, ipi_count)
		__field(int, ipi_sent)
		__field(unsigned int, cpu)
		__field(int, smi_count)
		__field(int, steal_count)
		__field(s64, steal)
	),

	TP_fast_assign(
		__entry->runtime = div_u64(window->runtime_ns, NSEC_PER_USEC) ?: 1;
		__entry->noise = div_u64(window->noise_ns, NSEC_PER_USEC);
		__entry->max_sample = div_u64(window->max_single_ns, NSEC_PER_USEC);
		__entry->hw_count = osnoise_count_if_valid(window, HW, window->hw);
		__entry->irq_count = min_t(u64, window->count[OSNOISE_IRQ], INT_MAX);
		__entry->nmi_count = osnoise_count_if_valid(window, NMIS,
							    window->count[OSNOISE_NMI]);
		__entry->softirq_count = min_t(u64, window->count[OSNOISE_SOFTIRQ], INT_MAX);
		__entry->thread_count = min_t(u64, window->count[OSNOISE_THREAD], INT_MAX);
		__entry->ipi_count = min_t(u64, window->ipis, INT_MAX);
		__entry->ipi_sent = osnoise_count_if_valid(window, SENDS, window->ipis_sent);
		__entry->cpu = cpu;
		__entry->smi_count = osnoise_count_if_valid(window, SMIS, window->smis);
		__entry->steal_count = osnoise_count_if_valid(window, STEAL, window->steals);
		__entry->steal = osnoise_if_valid(window, STEAL,
						  div_u64(window->steal_ns, NSEC_PER_USEC));
	),

	TP_printk("runtime=%llu noise=%llu max_sample=%llu hw_count=%d irq_count=%d nmi_count=%d softirq_count=%d thread_count=%d ipi_count=%d ipi_sent=%d cpu=%u smi_count=%d steal_count=%d steal=%lld",
		  __entry->runtime, __entry->noise, __entry->max_sample, __entry->hw_count,
		  __entry->irq_count, __entry->nmi_count, __entry->softirq_count,
		  __entry->thread_count, __entry->ipi_count, __entry->ipi_sent, __entry->cpu,
		  __entry->smi_count, __entry->steal_count, __entry->steal)
);

/* What a watched task did in the window of the osnoise_sample before it. */
TRACE_EVENT(osnoise_workload,

	TP_PROTO(unsigned int cpu, pid_t pid, const struct osnoise_window *window),

	TP_ARGS(cpu, pid, window),

	TP_STRUCT__entry(
		__field(u64, voluntary_switches)
		__field(u64, involuntary_switches)
		__field(s64, syscalls)
		__field(u64, page_faults)
		__field(unsigned int, cpu)
		__field(pid_t, pid)
	),

	TP_fast_assign(
		__entry->voluntary_switches = window->task.voluntary;
		__entry->involuntary_switches = window->task.involuntary;
		__entry->syscalls = osnoise_if_valid(window, SYSCALLS, window->task.syscalls);
		__entry->page_faults = window->task.faults;
		__entry->cpu = cpu;
		__entry->pid = pid;
	),

	TP_printk("cpu=%u pid=%d voluntary_switches=%llu involuntary_switches=%llu syscalls=%lld page_faults=%llu",
		  __entry->cpu, __entry->pid, __entry->voluntary_switches,
		  __entry->involuntary_switches, __entry->syscalls, __entry->page_faults)
);

#ifdef CONFIG_OSNOISE_IPI_TIMERLAT
/* @expiry is by the clock of the other events' @start. */
TRACE_EVENT(timerlat_sample,

	TP_PROTO(u64 timer_latency, unsigned int seqnum, int context),

	TP_ARGS(timer_latency, seqnum, context),

	TP_STRUCT__entry(
		__field(u64, timer_latency)
		__field(unsigned int, seqnum)
		__field(int, context)
		__field(u64, expiry)
	),

	TP_fast_assign(
		__entry->timer_latency = timer_latency;
		__entry->seqnum = seqnum;
		__entry->context = context;
		__entry->expiry = trace_clock_local() - timer_latency;
	),

	TP_printk("timer_latency=%llu seqnum=%u context=%d expiry=%llu", __entry->timer_latency,
		  __entry->seqnum, __entry->context, __entry->expiry)
);
#endif

/* A limit was hit. The value and the limit are in nanoseconds, or in IPIs. */
TRACE_EVENT(osnoise_stop,

	TP_PROTO(const struct osnoise_stop *stop),

	TP_ARGS(stop),

	TP_STRUCT__entry(
		__field(u64, value)
		__field(u64, limit)
		__field(unsigned int, cpu)
		__field(int, reason)
	),

	TP_fast_assign(
		__entry->value = stop->value;
		__entry->limit = stop->limit;
		__entry->cpu = stop->cpu;
		__entry->reason = stop->reason;
	),

	TP_printk("cpu=%u reason=%s value=%llu limit=%llu", __entry->cpu,
		  __print_symbolic(__entry->reason,
				   { OSNOISE_STOP_SINGLE, "single" },
				   { OSNOISE_STOP_TOTAL, "total" },
				   { OSNOISE_STOP_IPI, "ipi" }),
		  __entry->value, __entry->limit)
);

#endif /* _TRACE_OSNOISE_IPI_H */

/* The system is "osnoise", but that header's name is taken. */
#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_FILE osnoise_ipi
#include <trace/define_trace.h>

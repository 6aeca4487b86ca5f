/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The tracer's ring buffer entry. trace_entries.h includes this several times.
 * The fields up to thread_count are those of the standard tracer, in its order.
 */
#define OSNOISE_ENTRY_FORMAT \
	"noise:%llu\tmax_sample:%llu\thw:%u\tnmi:%u\tirq:%u\tsoftirq:%u\tthread:%u\tipi:%u\tipi_sent:%u\n"

FTRACE_ENTRY(osnoise, osnoise_entry,

	TRACE_OSNOISE,

	F_STRUCT(
		__field(u64, noise)
		__field(u64, runtime)
		__field(u64, max_sample)
		__field(unsigned int, hw_count)
		__field(unsigned int, nmi_count)
		__field(unsigned int, irq_count)
		__field(unsigned int, softirq_count)
		__field(unsigned int, thread_count)
		__field(unsigned int, ipi_count)
		__field(unsigned int, ipi_sent)
		__field(unsigned int, cpu)
	),

	F_printk(OSNOISE_ENTRY_FORMAT,
		 __entry->noise, __entry->max_sample, __entry->hw_count, __entry->nmi_count,
		 __entry->irq_count, __entry->softirq_count, __entry->thread_count,
		 __entry->ipi_count, __entry->ipi_sent)
);

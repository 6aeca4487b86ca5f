// SPDX-License-Identifier: GPL-2.0
/* The keys of the plain numbers in a saved result, other than a CPU's metrics. */
#include "json/fields.h"

#define FIELD(type, member)		{ #member, offsetof(struct type, member) }
#define REQUIRED(type, member)		{ #member, offsetof(struct type, member), true }
#define NAMED(key, type, member)	{ key, offsetof(struct type, member) }

const struct field settings_fields[] = {
	FIELD(settings, duration_ns),
	FIELD(settings, warm_up_ns),
	FIELD(settings, period_ns),
	FIELD(settings, runtime_ns),
	FIELD(settings, threshold_ns),
	FIELD(settings, stop_single_ns),
	FIELD(settings, stop_total_ns),
	FIELD(settings, stop_ipis),
	NAMED("bucket_ns", settings, hist.bucket_ns),
	NAMED("entries", settings, hist.entries),
	{ 0 }
};

const struct field lost_fields[] = {
	NAMED("records", results, lost_records),
	NAMED("cause_records", results, lost_cause_records),
	NAMED("missed", results, missed_records),
	NAMED("stacks", results, lost_stacks),
	NAMED("lines", results, skipped_lines),
	FIELD(results, read_records),
	{ 0 }
};

const struct field uncounted_fields[] = {
	FIELD(uncounted, nmis),
	FIELD(uncounted, irqs),
	FIELD(uncounted, ipis),
	{ 0 }
};

const struct field guest_fields[] = {
	REQUIRED(guest_noise, noise_ns),
	REQUIRED(guest_noise, max_noise_ns),
	REQUIRED(guest_noise, max_single_ns),
	FIELD(guest_noise, gaps_left_out),
	{ 0 }
};

const struct field thread_fields[] = {
	FIELD(thread_results, voluntary_switches),
	FIELD(thread_results, involuntary_switches),
	FIELD(thread_results, syscalls),
	FIELD(thread_results, page_faults),
	{ 0 }
};

const struct field followed_fields[] = {
	FIELD(thread_results, wakeup_delay_ns),
	FIELD(thread_results, max_wakeup_delay_ns),
	FIELD(thread_results, throttles),
	FIELD(thread_results, throttled_ns),
	FIELD(thread_results, absent_ns),
	{ 0 }
};

const struct field histogram_fields[] = {
	REQUIRED(histogram, count),
	FIELD(histogram, over),
	FIELD(histogram, lost),
	FIELD(histogram, min_ns),
	REQUIRED(histogram, max_ns),
	FIELD(histogram, sum_ns),
	{ 0 }
};

const struct field point_fields[] = {
	FIELD(point, runtime_ns),
	FIELD(point, noise_ns),
	NAMED("ipi_count", point, ipis),
	{ 0 }
};

const struct field summary_fields[] = {
	FIELD(cpu_summary, noise_ns),
	FIELD(cpu_summary, gaps),
	FIELD(cpu_summary, ipis),
	{ 0 }
};

const struct field context_fields[] = {
	NAMED("nmis", cpu_summary, contexts[LEVEL_NMI]),
	NAMED("irqs", cpu_summary, contexts[LEVEL_IRQ]),
	NAMED("softirqs", cpu_summary, contexts[LEVEL_SOFTIRQ]),
	NAMED("threads", cpu_summary, contexts[LEVEL_THREAD]),
	FIELD(cpu_summary, bare_gaps),
	{ 0 }
};

const struct field cause_fields[] = {
	REQUIRED(cause, count),
	REQUIRED(cause, total_ns),
	FIELD(cause, worst_ns),
	FIELD(cause, shared),
	FIELD(cause, ipis),
	FIELD(cause, ticks),
	FIELD(cause, ipis_ns),
	FIELD(cause, ticks_ns),
	NAMED("other_culprits", cause, blame.others),
	{ 0 }
};

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_BPF_KERNEL_HISTOGRAM_H
#define RTLA_BPF_KERNEL_HISTOGRAM_H

/* osnoise_hist_add() for BPF, which cannot follow the histogram's pointer to its slots. */
#include "bpf/kernel/maps.h"

#define HISTOGRAM_PROBES	16

static __always_inline bool count_in_bucket(struct osnoise_hist *hist, __u32 index, __u32 bucket)
{
	__u32 at = bucket, hash = bucket;

	for (int i = 0; i < HISTOGRAM_PROBES; i++) {
		struct osnoise_hist_slot *slot =
			element(&buckets, index * hist->nr_slots + (at & (hist->nr_slots - 1)));

		if (slot && (!slot->count || slot->bucket == bucket)) {
			slot->bucket = bucket;
			slot->count++;
			return true;
		}
		hash = hash * 0x9e3779b9U + 1;
		at = hash >> 16;
	}
	return false;
}

/* It is global so that the verifier checks it once, and not at each call. */
__noinline int histogram_add(__u32 index, __u64 ns)
{
	struct osnoise_hist *hist = element(&histograms, index);
	struct osnoise_hist_summary *summary;
	const __u32 steps = OSNOISE_LOG_BUCKETS;
	__u64 bucket, step = osnoise_log_bucket(ns);

	barrier_var(step);
	if (!hist || step >= steps)
		return 0;
	hist->log[step]++;

	summary = &hist->summary;
	if (!summary->count++ || ns < summary->min_ns)
		summary->min_ns = ns;
	if (ns > summary->max_ns)
		summary->max_ns = ns;
	summary->sum_ns += ns;
	summary->last_ns = ns;

	bucket = ns / hist->bucket_ns;
	if (bucket >= hist->entries)
		summary->over++;
	else if (!count_in_bucket(hist, index, bucket))
		summary->lost++;
	return 0;
}

#endif /* RTLA_BPF_KERNEL_HISTOGRAM_H */

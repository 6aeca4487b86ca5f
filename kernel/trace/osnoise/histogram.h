/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A histogram of durations, with exact statistics beside the buckets.
 *
 * Users ask for up to ten million buckets and fill a few hundred, and a sampler
 * cannot allocate. So the buckets live in a hash table of bounded size. Up to
 * OSNOISE_HIST_SLOTS buckets it is a plain array, as nothing collides. Beyond
 * that, a value that finds no slot is counted in @lost.
 *
 * Like account.h, this file is also tested outside the kernel.
 */
#ifndef _OSNOISE_HISTOGRAM_H
#define _OSNOISE_HISTOGRAM_H

#include <linux/math64.h>
#include <linux/types.h>

#define OSNOISE_HIST_SLOTS	65536
#define OSNOISE_HIST_PROBES	64

struct osnoise_hist_slot {
	u64 count;		/* 0: the slot is free */
	u32 bucket;
};

/* Every value is in here, whether or not it has a bucket. */
struct osnoise_hist_summary {
	u64 count;
	u64 over;		/* beyond the last bucket */
	u64 lost;
	u64 min_ns;
	u64 max_ns;
	u64 sum_ns;
};

struct osnoise_hist {
	u64 bucket_ns;
	u32 entries;
	u32 nr_slots;		/* osnoise_hist_nr_slots(entries) */
	struct osnoise_hist_slot *slots;
	struct osnoise_hist_summary summary;
};

static inline u32 osnoise_hist_nr_slots(u32 entries)
{
	u32 slots = 1;

	while (slots < entries && slots < OSNOISE_HIST_SLOTS)
		slots *= 2;
	return slots;
}

static inline struct osnoise_hist_slot *osnoise_hist_find(struct osnoise_hist *hist, u32 bucket)
{
	/* An odd stride visits every slot; a large one leaves the crowded low buckets. */
	u32 stride = (bucket * 0x9e3779b9U) >> 16 | 1;

	for (u32 i = 0; i < OSNOISE_HIST_PROBES; i++) {
		struct osnoise_hist_slot *slot;

		slot = &hist->slots[(bucket + i * stride) & (hist->nr_slots - 1)];
		if (!slot->count || slot->bucket == bucket)
			return slot;
	}
	return NULL;
}

static inline void osnoise_hist_add(struct osnoise_hist *hist, u64 ns)
{
	struct osnoise_hist_summary *summary = &hist->summary;
	u64 bucket = div64_u64(ns, hist->bucket_ns);
	struct osnoise_hist_slot *slot;

	if (!summary->count++ || ns < summary->min_ns)
		summary->min_ns = ns;
	if (ns > summary->max_ns)
		summary->max_ns = ns;
	summary->sum_ns += ns;

	if (bucket >= hist->entries) {
		summary->over++;
		return;
	}

	slot = osnoise_hist_find(hist, bucket);
	if (!slot) {
		summary->lost++;
		return;
	}
	slot->bucket = bucket;
	slot->count++;
}

#endif /* _OSNOISE_HISTOGRAM_H */

/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A histogram of durations, with exact statistics beside the buckets.
 *
 * Users ask for up to ten million buckets and fill a few hundred, and a sampler
 * cannot allocate. So the buckets live in a hash table of bounded size. Up to
 * OSNOISE_HIST_SLOTS buckets it is a plain array, as nothing collides. Beyond
 * that, a value that finds no slot is counted in @lost.
 *
 * Percentiles need a bucket for every value, whatever the user chose. So each
 * value is also counted on a logarithmic scale, with 32 steps to a doubling.
 *
 * The osnoise tracer and rtla share this file.
 */
#ifndef _LINUX_OSNOISE_HIST_H
#define _LINUX_OSNOISE_HIST_H

#include <linux/types.h>
#ifdef __KERNEL__
#include <linux/bitops.h>
#include <linux/math64.h>
#else
#include <stddef.h>
#define div64_u64(a, b)	((a) / (b))
#define fls64(x)	(64 - __builtin_clzll(x))
#endif

#define OSNOISE_HIST_SLOTS	65536
#define OSNOISE_HIST_PROBES	64

#define OSNOISE_LOG_BITS	5
#define OSNOISE_LOG_STEPS	(1U << OSNOISE_LOG_BITS)
#define OSNOISE_LOG_BUCKETS	((65 - OSNOISE_LOG_BITS) * OSNOISE_LOG_STEPS)

struct osnoise_hist_slot {
	__u64 count;		/* 0: the slot is free */
	__u32 bucket;
};

/* Every value is in here, whether or not it has a bucket. */
struct osnoise_hist_summary {
	__u64 count;
	__u64 over;		/* beyond the last bucket */
	__u64 lost;
	__u64 min_ns;
	__u64 max_ns;
	__u64 sum_ns;
	__u64 last_ns;
};

struct osnoise_hist {
	__u64 bucket_ns;
	__u32 entries;
	__u32 nr_slots;		/* osnoise_hist_nr_slots(entries) */
	struct osnoise_hist_slot *slots;
	struct osnoise_hist_summary summary;
	__u64 log[OSNOISE_LOG_BUCKETS];
};

static inline __u32 osnoise_log_bucket(__u64 ns)
{
	__u32 shift = (__u32)fls64(ns | OSNOISE_LOG_STEPS) - 1 - OSNOISE_LOG_BITS;

	return shift * OSNOISE_LOG_STEPS + (__u32)(ns >> shift);
}

/* The least value in @bucket. */
static inline __u64 osnoise_log_from(__u32 bucket)
{
	__u32 shift = bucket < OSNOISE_LOG_STEPS ? 0 : bucket / OSNOISE_LOG_STEPS - 1;

	return (__u64)(bucket - shift * OSNOISE_LOG_STEPS) << shift;
}

static inline __u32 osnoise_hist_nr_slots(__u32 entries)
{
	__u32 slots = 1;

	while (slots < entries && slots < OSNOISE_HIST_SLOTS)
		slots *= 2;
	return slots;
}

static inline struct osnoise_hist_slot *osnoise_hist_find(struct osnoise_hist *hist, __u32 bucket)
{
	__u32 index = bucket, hash = bucket;

	for (int i = 0; i < OSNOISE_HIST_PROBES; i++) {
		struct osnoise_hist_slot *slot = &hist->slots[index & (hist->nr_slots - 1)];

		if (!slot->count || slot->bucket == bucket)
			return slot;

		/* Jump at random: the neighbours of a low bucket are all taken too. */
		hash = hash * 0x9e3779b9U + 1;
		index = hash >> 16;
	}
	return NULL;
}

static inline void osnoise_hist_add(struct osnoise_hist *hist, __u64 ns)
{
	struct osnoise_hist_summary *summary = &hist->summary;
	__u64 bucket = div64_u64(ns, hist->bucket_ns);
	struct osnoise_hist_slot *slot;

	if (!summary->count++ || ns < summary->min_ns)
		summary->min_ns = ns;
	if (ns > summary->max_ns)
		summary->max_ns = ns;
	summary->sum_ns += ns;
	summary->last_ns = ns;
	hist->log[osnoise_log_bucket(ns)]++;

	if (bucket >= hist->entries) {
		summary->over++;
		return;
	}

	slot = osnoise_hist_find(hist, (__u32)bucket);
	if (!slot) {
		summary->lost++;
		return;
	}
	slot->bucket = (__u32)bucket;
	slot->count++;
}

#endif /* _LINUX_OSNOISE_HIST_H */

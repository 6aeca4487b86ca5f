/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_BPF_WATCH_TIME_H
#define RTLA_BPF_WATCH_TIME_H

/*
 * The arithmetic of a watched thread's time. The probes use it as each gap ends, and rtla uses it
 * on a copy, for the gap that is still open.
 *
 * Nobody opens or closes windows. They follow each other from watch->from_ns, and a time is first
 * turned into the sampled time up to it, which leaves out the pauses between them.
 */
#include "bpf/shared.h"

#define WATCH_INLINE	static inline __attribute__((always_inline))

/* An interrupt, its softirqs and the task that it wakes are one gap if they are this close. */
#define WATCH_LINGER_NS	10000

struct watch_windows {
	__u64 period_ns;
	__u64 runtime_ns;
	__u64 threshold_ns;
};

WATCH_INLINE __u64 watch_sampled_ns(const struct probe_watch *watch,
				    const struct watch_windows *windows, __u64 time_ns)
{
	__u64 ns, rest_ns;

	if (time_ns > watch->until_ns)
		time_ns = watch->until_ns;
	if (watch->end && time_ns > watch->ended_ns)
		time_ns = watch->ended_ns;
	ns = time_ns > watch->from_ns ? time_ns - watch->from_ns : 0;
	if (windows->runtime_ns >= windows->period_ns)
		return ns;

	rest_ns = ns % windows->period_ns;
	return ns / windows->period_ns * windows->runtime_ns +
	       (rest_ns < windows->runtime_ns ? rest_ns : windows->runtime_ns);
}

WATCH_INLINE __u64 watch_sampled_between(const struct probe_watch *watch,
					 const struct watch_windows *windows, __u64 start_ns,
					 __u64 end_ns)
{
	__u64 from_ns = watch_sampled_ns(watch, windows, start_ns);
	__u64 to_ns = watch_sampled_ns(watch, windows, end_ns);

	return to_ns > from_ns ? to_ns - from_ns : 0;
}

/* Add the sampled time from @from_ns to @to_ns to the noise of each window that it lies in. */
WATCH_INLINE void watch_add_noise(struct watch_totals *totals, __u64 runtime_ns, __u64 from_ns,
				  __u64 to_ns)
{
	__u64 first = from_ns / runtime_ns, last = (to_ns - 1) / runtime_ns;
	__u64 sum_ns = first == totals->window ? totals->window_noise_ns : 0;

	totals->noise_ns += to_ns - from_ns;
	if (last != first) {
		sum_ns = last > first + 1 ? runtime_ns : sum_ns + last * runtime_ns - from_ns;
		if (sum_ns > totals->max_noise_ns)
			totals->max_noise_ns = sum_ns;
		sum_ns = 0;
		from_ns = last * runtime_ns;
	}
	totals->window = last;
	totals->window_noise_ns = sum_ns + to_ns - from_ns;
	if (totals->window_noise_ns > totals->max_noise_ns)
		totals->max_noise_ns = totals->window_noise_ns;
}

/* Add the gap, as far as @end_ns, to the totals. What was charged before is not added again. */
WATCH_INLINE void watch_charge(struct probe_watch *watch, const struct watch_windows *windows,
			       __u64 end_ns)
{
	__u64 from_ns = watch_sampled_ns(watch, windows, watch->gap_start_ns);
	__u64 to_ns = watch_sampled_ns(watch, windows, end_ns);

	if (to_ns <= from_ns + watch->gap_charged_ns || to_ns - from_ns < windows->threshold_ns)
		return;
	watch_add_noise(&watch->totals, windows->runtime_ns, from_ns + watch->gap_charged_ns,
			to_ns);
	watch->gap_charged_ns = to_ns - from_ns;
	if (watch->gap_charged_ns > watch->totals.max_single_ns)
		watch->totals.max_single_ns = watch->gap_charged_ns;
}

WATCH_INLINE void watch_set_state(struct probe_watch *watch, const struct watch_windows *windows,
				  enum watch_state state, __u64 now_ns)
{
	if (watch->state >= WATCH_WAITING)
		watch->totals.wanted_ns +=
			watch_sampled_between(watch, windows, watch->since_ns, now_ns);
	watch->since_ns = now_ns;
	watch->state = state;
}

WATCH_INLINE void watch_begin_gap(struct probe_watch *watch, __u64 now_ns)
{
	watch->gap = WATCH_IN_GAP;
	watch->gap_start_ns = now_ns;
	watch->gap_charged_ns = 0;
}

/* Take note of a wake-up. Returns its time if the thread has had to wait since then, or 0. */
WATCH_INLINE __u64 watch_note_wake_up(struct probe_watch *watch,
				      const struct watch_windows *windows)
{
	__u64 woken_ns = watch->woken_ns;

	if (watch->state != WATCH_ASLEEP || !woken_ns)
		return 0;
	watch->woken_ns = 0;
	watch_set_state(watch, windows, watch->idle ? WATCH_WOKEN : WATCH_WAITING, woken_ns);
	if (watch->idle)
		return 0;
	watch_begin_gap(watch, woken_ns);
	return woken_ns;
}

#endif /* RTLA_BPF_WATCH_TIME_H */

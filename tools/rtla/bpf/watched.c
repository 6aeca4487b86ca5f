// SPDX-License-Identifier: GPL-2.0
/* Reading a watched thread's state while the probes go on changing it. */
#include <stdatomic.h>
#include <unistd.h>

#include "bpf/watch_time.h"
#include "bpf/watched.h"

/* A change takes microseconds, unless the CPU is virtual and its host is running something else. */
#define MAX_TRIES	20000

static struct probe_cpu copy_cpu(const struct probe_cpu *live)
{
	struct probe_cpu copy;

	for (int tries = 0; tries < MAX_TRIES; tries++) {
		uint64_t sequence = __atomic_load_n(&live->watch.sequence, __ATOMIC_ACQUIRE);

		copy = *live;
		atomic_thread_fence(memory_order_acquire);
		if (sequence % 2 == 0 &&
		    sequence == __atomic_load_n(&live->watch.sequence, __ATOMIC_RELAXED))
			break;
		usleep(50);
	}
	return copy;
}

static void find_holder(struct watched *watched, const struct probe_cpu *cpu,
			const struct watch_windows *windows, uint64_t woken_ns)
{
	const struct probe_context *thread = &cpu->contexts[PROBE_THREAD];
	uint64_t inner_ns = 0;

	for (int level = PROBE_SOFTIRQ; level < PROBE_LEVELS; level++)
		inner_ns += cpu->contexts[level].spent_ns;
	watched->held_from_ns = woken_ns ?: thread->start_ns;
	watched->held_ns = watch_sampled_between(&watched->watch, windows, watched->held_from_ns,
						 watched->time_ns);
	watched->held = watched->held_ns && (woken_ns || thread->depth);
	watched->held_ns = excess_u64(watched->held_ns, woken_ns ? 0 : inner_ns - thread->inner_ns);
	watched->count[PROBE_THREAD] += watched->held;
}

struct watched watched_read(const struct probes *probes, int number)
{
	const struct watch_windows windows = {
		probes->config.period_ns, probes->config.runtime_ns, probes->config.threshold_ns,
	};
	/* A change that the copy lacks is then later than this. */
	uint64_t now_ns = monotonic_ns(), woken_ns;
	struct probe_cpu cpu = copy_cpu(&probes->cpus[number]);
	struct watched watched = { cpu.watch, .ipis = cpu.ipis };
	struct probe_watch *watch = &watched.watch;

	/* Ending a program of ours after the run moves it to another CPU. */
	if (watch->ended_ns >= watch->until_ns)
		watch->end = 0;
	watched.time_ns = min_u64(min_u64(now_ns, watch->until_ns),
				  watch->end ? watch->ended_ns : UINT64_MAX);
	watched.runtime_ns = watch_sampled_ns(watch, &windows, now_ns);
	for (int level = 0; level < PROBE_LEVELS; level++)
		watched.count[level] = cpu.count[level];

	woken_ns = watch_note_wake_up(watch, &windows);
	watch_set_state(watch, &windows, watch->state, now_ns);
	if (watch->gap == WATCH_IN_GAP) {
		watch->gap_end_ns = watched.time_ns;
		watch_charge(watch, &windows, now_ns);
	}
	find_holder(&watched, &cpu, &windows, woken_ns);
	return watched;
}

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_BPF_KERNEL_WATCH_H
#define RTLA_BPF_KERNEL_WATCH_H

/*
 * Following a watched thread. A gap is the time in which it wants its CPU and something else has
 * it. The states are those of the tracer's watch_probes.c.
 *
 * Only the CPU itself changes the state, between watch_enter() and watch_leave(). A probe that
 * interrupts such a change leaves the state alone, as a gap is beginning or ending there anyway.
 */
#include "bpf/kernel/histogram.h"
#include "bpf/watch_time.h"

#define WINDOWS	(&(struct watch_windows) { config.period_ns, config.runtime_ns, config.threshold_ns })

static __always_inline bool watch_is_sampling(const struct probe_watch *watch, __u64 now_ns)
{
	return watch_sampled_between(watch, WINDOWS, now_ns, now_ns + 1);
}

static __always_inline bool watch_enter(struct probe_watch *watch)
{
	if (READ_ONCE(watch->sequence) % 2)
		return false;
	publish(&watch->sequence, watch->sequence + 1);
	return true;
}

static __always_inline void watch_leave(struct probe_watch *watch)
{
	publish(&watch->sequence, watch->sequence + 1);
}

/* These functions are global so that the verifier checks each once. They work on this CPU. */

__noinline int watch_charge_gap(__u64 end_ns)
{
	struct probe_cpu *cpu = this_cpu();

	if (cpu)
		watch_charge(&cpu->watch, WINDOWS, end_ns);
	return 0;
}

/* Put the gap, which has been charged, into the histogram and the records. */
__noinline int watch_finish_gap(__u64 now_ns)
{
	struct probe_cpu *cpu = this_cpu();
	struct probe_record *record;
	struct probe_watch *watch;
	struct probe_ring *ring;

	if (!cpu || !cpu->watch.gap)
		return 0;
	watch = &cpu->watch;
	watch->gap = WATCH_NO_GAP;
	if (watch->gap_charged_ns && !config.ipi_histogram)
		histogram_add(cpu->index, watch->gap_charged_ns);

	ring = config.records ? ring_claim(cpu) : NULL;
	if (!ring)
		return 0;
	record = record_begin(ring, RECORD_GAP, now_ns);
	if (record) {
		record->gap.start_ns = watch->gap_start_ns;
		record->gap.end_ns = watch->gap_end_ns;
		record->gap.duration_ns = watch->gap_charged_ns;
		record->gap.contexts = 1;
		record_end(ring);
	}
	ring_release(ring);
	return 0;
}

static __always_inline void record_stop(struct probe_cpu *cpu, __u64 reason, __u64 value,
					__u64 now_ns)
{
	struct probe_ring *ring = config.records ? ring_claim(cpu) : NULL;
	struct probe_record *record;

	if (!ring)
		return;
	record = record_begin(ring, RECORD_STOP, now_ns);
	if (record) {
		record->stop.reason = reason;
		record->stop.value = value;
		record_end(ring);
	}
	ring_release(ring);
}

/* Whole microseconds are compared, as everywhere. */
static __always_inline bool exceeds(__u64 ns, __u64 limit_ns)
{
	return limit_ns && ns >= limit_ns + 1000;
}

__noinline int watch_check_limits(__u64 now_ns)
{
	struct probe_control *limits = element(&control, 0);
	struct probe_cpu *cpu = this_cpu();
	struct watch_totals *totals;
	__u64 reason, value;

	if (!limits || !cpu)
		return 0;
	totals = &cpu->watch.totals;
	if (exceeds(cpu->watch.gap_charged_ns, limits->stop_single_ns)) {
		reason = PROBE_STOP_SINGLE;
		value = cpu->watch.gap_charged_ns;
	} else if (exceeds(totals->window_noise_ns, limits->stop_total_ns) &&
		   totals->stopped_window != totals->window + 1) {
		reason = PROBE_STOP_TOTAL;
		value = totals->window_noise_ns;
		totals->stopped_window = totals->window + 1;
	} else if (exceeds(totals->max_noise_ns, limits->stop_total_ns) &&
		   !totals->stopped_window) {
		/* The gap took the sum over the limit in a window that has ended since. */
		reason = PROBE_STOP_TOTAL;
		value = totals->max_noise_ns;
		totals->stopped_window = totals->window;
	} else if (limits->stop_ipis && cpu->ipis - cpu->watch.stop_ipis >= limits->stop_ipis) {
		reason = PROBE_STOP_IPI;
		value = cpu->ipis - cpu->watch.stop_ipis;
		cpu->watch.stop_ipis = cpu->ipis;
	} else {
		return 0;
	}

	if (!config.continues && now_ns < cpu->watch.until_ns)
		cpu->watch.until_ns = now_ns;
	if (READ_ONCE(limits->stopping))
		return 0;
	WRITE_ONCE(limits->stopping, true);
	watch_finish_gap(now_ns);
	record_stop(cpu, reason, value, now_ns);
	cpu->stop.value = value;
	cpu->stop.time_ns = now_ns;
	publish(&cpu->stop.reason, reason);
	return 0;
}

/* Something has taken the CPU. */
static __always_inline void watch_cpu_lost(struct probe_watch *watch, __u64 start_ns, __u64 now_ns)
{
	if (watch->gap == WATCH_LINGERING && start_ns >= watch->gap_end_ns + WATCH_LINGER_NS)
		watch_finish_gap(now_ns);
	/* An NMI is told of once it is over, and its start is by another clock. */
	if (watch->gap)
		watch->gap = WATCH_IN_GAP;
	else
		watch_begin_gap(watch, start_ns > watch->gap_end_ns ? start_ns : watch->gap_end_ns);
}

static __always_inline void watch_cpu_regained(struct probe_watch *watch, __u64 now_ns)
{
	if (watch->gap != WATCH_IN_GAP)
		return;
	watch->gap = WATCH_LINGERING;
	watch->gap_end_ns = now_ns;
	watch_charge_gap(now_ns);
	watch_check_limits(now_ns);
}

static __always_inline __u64 inner_ns(const struct probe_cpu *cpu, enum probe_level level)
{
	__u64 sum_ns = 0;

	for (int inner = level + 1; inner < PROBE_LEVELS; inner++)
		sum_ns += READ_ONCE(cpu->contexts[inner].spent_ns);
	return sum_ns;
}

static __always_inline void context_begin(struct probe_cpu *cpu, enum probe_level level,
					  __u64 start_ns)
{
	cpu->contexts[level].inner_ns = inner_ns(cpu, level);
	cpu->contexts[level].start_ns = start_ns;
}

/* If the thread has been woken since the last probe here, whoever has the CPU is in its way. */
static __always_inline void watch_catch_up(struct probe_cpu *cpu)
{
	__u64 woken_ns = watch_note_wake_up(&cpu->watch, WINDOWS);

	if (woken_ns) {
		cpu->contexts[PROBE_THREAD].depth = 1;
		context_begin(cpu, PROBE_THREAD, woken_ns);
	}
}

/* An interrupt or a softirq began at @start_ns. Returns true if it counts. */
__noinline int watch_interrupted(__u64 start_ns, __u64 now_ns)
{
	struct probe_cpu *cpu = this_cpu();
	bool sampling;

	if (!cpu)
		return false;
	sampling = watch_is_sampling(&cpu->watch, now_ns);
	if (watch_enter(&cpu->watch)) {
		watch_catch_up(cpu);
		if (cpu->watch.state == WATCH_RUNNING && sampling)
			watch_cpu_lost(&cpu->watch, start_ns, now_ns);
		watch_leave(&cpu->watch);
	}
	return cpu->watch.state >= WATCH_WAITING && sampling;
}

/* An interrupt or a softirq has ended. */
__noinline int watch_resumed(__u64 now_ns)
{
	struct probe_cpu *cpu = this_cpu();
	struct probe_watch *watch;

	if (!cpu || cpu->contexts[PROBE_SOFTIRQ].depth || cpu->contexts[PROBE_IRQ].depth)
		return 0;
	watch = &cpu->watch;
	if (!watch_enter(watch)) {
		watch->nested_end_ns = now_ns;
		return 0;
	}
	if (watch->state == WATCH_RUNNING)
		watch_cpu_regained(watch, now_ns);
	watch_leave(watch);

	/* The gap also covers what interrupted that. */
	now_ns = READ_ONCE(watch->nested_end_ns);
	if (now_ns > watch->gap_end_ns && watch->state == WATCH_RUNNING && watch_enter(watch)) {
		watch_cpu_lost(watch, watch->gap_end_ns, now_ns);
		watch_cpu_regained(watch, now_ns);
		watch_leave(watch);
	}
	return 0;
}

static __always_inline void watch_end(struct probe_watch *watch, enum watch_end end)
{
	if (watch->end)
		return;
	publish(&watch->ended_ns, bpf_ktime_get_ns());
	watch->end = end;
}

static __always_inline void watch_thread_leaves(struct probe_watch *watch, struct task_struct *task,
						bool preempted, __u64 now_ns)
{
	__u32 state = preempted ? 0 : task_state(task);
	bool sampling = watch_is_sampling(watch, now_ns);

	watch->faults = BPF_CORE_READ(task, min_flt) + BPF_CORE_READ(task, maj_flt);
	if (!state) {
		watch->totals.involuntary += sampling;
		watch_cpu_lost(watch, now_ns, now_ns);
		watch_set_state(watch, WINDOWS, WATCH_WAITING, now_ns);
		return;
	}

	watch_finish_gap(now_ns);
	watch->woken_ns = 0;
	watch_set_state(watch, WINDOWS, WATCH_ASLEEP, now_ns);
	if (state & PROBE_TASK_DEAD)
		watch_end(watch, WATCH_EXITED);
	else
		watch->totals.voluntary += sampling;
}

/* The part of a context switch that follows the end of the last thread's context. */
static __always_inline void watch_switch(struct probe_cpu *cpu, bool preempted,
					 struct task_struct *prev, struct task_struct *next,
					 __u64 now_ns)
{
	struct probe_watch *watch = &cpu->watch;

	read_task(&watch->holder, next);
	watch->idle = !watch->holder.pid;
	if (watch->holder.pid == cpu->own) {
		watch_cpu_regained(watch, now_ns);
		watch_set_state(watch, WINDOWS, WATCH_RUNNING, now_ns);
	} else if ((__s32)bpf_get_current_pid_tgid() == cpu->own) {
		watch_thread_leaves(watch, prev, preempted, now_ns);
	} else if (watch->state == WATCH_WOKEN) {
		watch_cpu_lost(watch, now_ns, now_ns);
		watch_set_state(watch, WINDOWS, WATCH_WAITING, now_ns);
	}

	if (watch->state == WATCH_WAITING) {
		cpu->contexts[PROBE_THREAD].depth = 1;
		context_begin(cpu, PROBE_THREAD, now_ns);
	}
}

/* The CPU on which @task is watched, or NULL. */
static __always_inline struct probe_cpu *cpu_watching(struct task_struct *task)
{
	__u32 number = task_cpu(task);
	struct probe_cpu *cpu = is_measured(number) ? element(&cpus, number) : NULL;

	return cpu && cpu->own == BPF_CORE_READ(task, pid) ? cpu : NULL;
}

/* This may run on any CPU, but under the run queue's lock, as a context switch does. */
SEC("raw_tp")
int sched_wakeup(__u64 *args)
{
	struct probe_cpu *cpu = cpu_watching((struct task_struct *)args[0]);

	if (cpu && cpu->watch.state <= WATCH_ASLEEP && !cpu->watch.woken_ns)
		WRITE_ONCE(cpu->watch.woken_ns, bpf_ktime_get_ns());
	return 0;
}

SEC("raw_tp")
int sched_migrate_task(__u64 *args)
{
	struct task_struct *task = (struct task_struct *)args[0];
	struct probe_cpu *cpu = cpu_watching(task);

	if (cpu && task_cpu(task) != (__u32)args[1])
		watch_end(&cpu->watch, WATCH_MIGRATED);
	return 0;
}

SEC("raw_tp")
int sys_enter(__u64 *args)
{
	struct probe_cpu *cpu = this_cpu();

	if (cpu && cpu->measured && (__s32)bpf_get_current_pid_tgid() == cpu->own &&
	    watch_is_sampling(&cpu->watch, bpf_ktime_get_ns()))
		cpu->watch.totals.syscalls++;
	return 0;
}

/*
 * rtla runs this on each watched CPU before it measures, to clear the sums. The first time, it also
 * finds the thread's state, as only the CPU can tell what it is running. The argument says whether
 * the thread was runnable at some time since the probes were attached. Returns false if it
 * interrupted a change of the state, and must be run again.
 */
SEC("raw_tp")
int begin_watch(__u64 *args)
{
	struct probe_cpu *cpu = this_cpu();
	__u64 now_ns = bpf_ktime_get_ns();
	struct probe_watch *watch;

	if (!cpu || !watch_enter(&cpu->watch))
		return false;
	watch = &cpu->watch;
	if (watch->state == WATCH_UNKNOWN) {
		read_current(&watch->holder);
		watch->idle = !watch->holder.pid;
		watch->state = watch->holder.pid == cpu->own ? WATCH_RUNNING : WATCH_ASLEEP;
		if (args[0] && watch->state == WATCH_ASLEEP)
			watch->woken_ns = now_ns;
	}
	__builtin_memset(&watch->totals, 0, sizeof(watch->totals));
	watch->gap_charged_ns = 0;
	watch_leave(watch);
	return true;
}

#endif /* RTLA_BPF_KERNEL_WATCH_H */

// SPDX-License-Identifier: GPL-2.0
/*
 * --source user for real threads. It attaches nothing and runs nothing on their CPUs, so it sends
 * no IPI. It has no times, and counts what /proc does, also while a thread sleeps.
 */
#include "machine/process.h"
#include "sampler/proc_counts.h"
#include "sampler/sampler.h"

#define POLL_NS	(100 * NS_PER_MS)

struct counted_thread {
	struct thread_results first, last;	/* the kernel's sums over its life */
	uint64_t born_ticks;
	uint64_t ended_ns;			/* when we saw it end or leave, or 0 */
};

struct counter_sampler {
	struct sampler sampler;
	struct proc_counts counts;
	struct counted_thread *threads;		/* for each of the placement's tasks */
	uint64_t from_ns, until_ns;
};

static struct counter_sampler *counter_of(struct sampler *sampler)
{
	return (struct counter_sampler *)sampler;
}

static void look_at(struct counted_thread *counted, const struct watched_task *task)
{
	struct thread_results *last = &counted->last;
	struct cpuset allowed = { 0 };
	struct thread_status status;
	struct process thread;

	if (counted->ended_ns)
		return;
	last->exited = !thread_read(task->pid, task->pid, &thread) ||
		       !thread_status_read(task->pid, &status) ||
		       thread.born_ticks != (counted->born_ticks ?: thread.born_ticks);
	if (!last->exited) {
		counted->born_ticks = thread.born_ticks;
		last->page_faults = thread.page_faults;
		last->wanted_ns = ticks_to_ns(thread.ticks);
		last->voluntary_switches = status.sleeps;
		last->involuntary_switches = status.preemptions;
		last->exited = thread.state == 'Z';
		last->migrated = !cpuset_get_affinity(&allowed, task->pid) &&
				 (cpuset_count(&allowed) != 1 || !cpuset_has(&allowed, task->cpu));
	}
	cpuset_free(&allowed);
	if (last->exited || last->migrated)
		counted->ended_ns = monotonic_ns();
}

static void look(struct sampler *sampler)
{
	struct counted_thread *threads = counter_of(sampler)->threads;

	if (counter_of(sampler)->until_ns)
		return;
	sampler->finished = true;
	for (size_t i = 0; i < sampler->placement->nr_tasks; i++) {
		look_at(&threads[i], &sampler->placement->tasks[i]);
		sampler->finished &= !!threads[i].ended_ns;
	}
}

static int counter_arm(struct sampler *sampler)
{
	proc_counts_clear(&counter_of(sampler)->counts);
	return 0;
}

static int counter_start(struct sampler *sampler)
{
	struct counter_sampler *counter = counter_of(sampler);

	counter->until_ns = 0;
	proc_counts_start(&counter->counts);
	look(sampler);
	for (size_t i = 0; i < sampler->placement->nr_tasks; i++)
		counter->threads[i].first = counter->threads[i].last;
	counter->from_ns = monotonic_ns();
	return 0;
}

static int counter_pause(struct sampler *sampler)
{
	uint64_t now_ns = monotonic_ns();

	look(sampler);
	proc_counts_stop(&counter_of(sampler)->counts);
	counter_of(sampler)->until_ns = now_ns;
	return 0;
}

static int counter_service(struct sampler *sampler, struct stop *stop)
{
	struct proc_counts *counts = &counter_of(sampler)->counts;

	look(sampler);
	if (monotonic_ns() - counts->counted_ns >= PROC_COUNT_NS)
		proc_counts_update(counts);
	return 0;
}

static int counter_read(struct sampler *sampler, struct results *results, bool all)
{
	struct counter_sampler *counter = counter_of(sampler);
	uint64_t period_ns = sampler->settings->period_ns,
			     now_ns = counter->until_ns ?: monotonic_ns();

	proc_counts_update(&counter->counts);
	proc_counts_read(&counter->counts, sampler->settings, results);
	results->unknown &= ~BIT(COUNT_THREAD);
	results->no_times = true;
	results->no_histogram = true;

	for (size_t i = 0; i < sampler->placement->nr_tasks; i++) {
		struct cpu_results *cpu = results_find(results,
						       (uint64_t)sampler->placement->tasks[i].cpu);
		const struct counted_thread *counted = &counter->threads[i];
		const struct thread_results *first = &counted->first, *last = &counted->last;
		struct thread_results *thread = cpu->thread;

		cpu->runtime_ns = excess_u64(counted->ended_ns ?: now_ns, counter->from_ns);
		cpu->windows = max_u64((cpu->runtime_ns + period_ns - 1) / period_ns, 1);
		thread->page_faults = last->page_faults - first->page_faults;
		thread->wanted_ns = last->wanted_ns - first->wanted_ns;
		thread->voluntary_switches = last->voluntary_switches - first->voluntary_switches;
		thread->involuntary_switches = last->involuntary_switches -
					       first->involuntary_switches;
		thread->exited = last->exited;
		thread->migrated = last->migrated;
		cpu->count[COUNT_THREAD] = thread->involuntary_switches;
	}
	return 0;
}

static int counter_close(struct sampler *sampler)
{
	instrument_free(&sampler->instrument);
	proc_counts_free(&counter_of(sampler)->counts);
	free(counter_of(sampler)->threads);
	free(sampler);
	return 0;
}

static const struct sampler_ops counter_ops = {
	.arm		= counter_arm,
	.start		= counter_start,
	.pause		= counter_pause,
	.service	= counter_service,
	.read		= counter_read,
	.close		= counter_close,
};

static struct sampler *counter_open(const struct sampler_request *request)
{
	const struct placement *placement = request->placement;
	struct counter_sampler *counter = xalloc(1, sizeof(*counter));

	counter->sampler = sampler_of(&counter_ops, request);
	counter->sampler.counts_from_proc = true;
	counter->sampler.poll_ns = POLL_NS;
	counter->threads = xalloc(placement->nr_tasks, sizeof(*counter->threads));
	proc_counts_init(&counter->counts, &placement->cpus);
	instrument_watch_sampler(&counter->sampler.instrument, placement->tasks->cpu, 0);
	return &counter->sampler;
}

static const char *counter_refusal(const struct settings *settings)
{
	if (settings->tool->view == VIEW_HIST || settings->stop_single_ns ||
	    settings->stop_total_ns)
		return "it has no times, as hist, -s and -S need; use top, or --source bpf";
	if (settings->syscalls)
		return "/proc does not count system calls";
	return settings->runtime_ns < settings->period_ns ?
	       "it counts all the time, so the runtime must be the period" : NULL;
}

const struct sampler_kind sampler_counter = {
	.choice		= SOURCE_USER,
	.title		= "the counter of /proc",
	.abilities	= WATCHES_THREADS,
	.refusal	= counter_refusal,
	.open		= counter_open,
};

// SPDX-License-Identifier: GPL-2.0
/*
 * A program's work escapes the measurement in one of three ways:
 *
 *   - the measured thread ends, and the program goes on, as a daemon does
 *   - the measured thread sleeps, and another part of the program has its CPU
 *   - the measured thread only waits, and the work is done on other CPUs
 *
 * A thread that does the work, with helpers elsewhere, is measured in full.
 */
#include <unistd.h>

#include "run/escape.h"
#include "run/resident.h"

/* CPU times in /proc are rounded down to 10 ms, and several of them are added up. */
#define ROUNDING_NS	(30 * NS_PER_MS)
/* Going to sleep and waking take CPU time outside the watch, and most under emulation. */
#define SWITCH_NS	(250 * NS_PER_US)
/* A periodic task sleeps more briefly than one that waits for the real worker. */
#define LONG_SLEEP_NS	(50 * NS_PER_MS)
/* A thread that wakes often only supervises the others if they run this much more than it does. */
#define SUPERVISOR_RATIO	25
/* The threads of a process that exits take a moment to show it. */
#define EXIT_US		20000

static struct tree_work look(const struct workload *workload, const struct placement *placement,
			       bool finished)
{
	/* A thread that calls exec() takes over the PID of the one that was measured. */
	return process_tree_work(&workload->tree, placement->tasks, finished ? 0 : placement->nr_tasks);
}

void escape_observe(struct escape *escape, const struct workload *workload,
		    const struct placement *placement, const struct results *results, bool finished)
{
	AUTO_FREE struct process *residents = NULL;

	escape_free(escape);
	if (!workload->tree.times_at_start)
		return;

	escape->times = cpu_times_read(results);
	escape->work = look(workload, placement, finished);
	if (finished && workload->tree.ours && escape->work.lives) {
		usleep(EXIT_US);
		escape->work = look(workload, placement, finished);
		escape->successor = escape->work.busiest;
	}

	/* We adopt only the orphans of a program that we started, so others are not in the tree. */
	if (finished && !escape->successor.pid && residents_find(placement, &residents) &&
	    (!workload->tree.ours || residents->parent == getpid()))
		escape->successor = *residents;
	else if (!finished && !workload->tree.ours && !escape->work.measured_awake)
		escape->nr_residents = residents_find(placement, &escape->residents);
}

/* The time in which some task had the CPU while the measured one did not want it. */
static uint64_t used_in_sleep(const struct escape *escape, const struct workload *workload,
			      const struct cpu_results *cpu, size_t index)
{
	const struct cpu_times *before = &workload->tree.times_at_start[index];
	const struct cpu_times *after = &escape->times[index];
	uint64_t used_ns = min_u64(excess_u64(after->task_ns, before->task_ns),
				   excess_u64(cpu->runtime_ns,
					      excess_u64(after->idle_ns, before->idle_ns)));

	return excess_u64(used_ns, cpu->thread->wanted_ns);
}

static bool sleeps_long(const struct cpu_results *cpu)
{
	return excess_u64(cpu->runtime_ns, cpu->thread->wanted_ns) /
		       (cpu->thread->voluntary_switches + 1) >
	       LONG_SLEEP_NS;
}

static bool is_new(const struct process *process, const struct workload *workload)
{
	return ticks_to_ns(process->born_ticks + 1) > workload->tree.began_ns;
}

/* Nothing ties an orphan to its program, so any new process that has taken the CPU over may be one. */
static const struct process *orphan_on(const struct escape *escape, const struct workload *workload,
				       const struct cpu_results *cpu)
{
	for (size_t i = 0; i < escape->nr_residents && sleeps_long(cpu); i++) {
		if (escape->residents[i].cpu == cpu->cpu && is_new(&escape->residents[i], workload))
			return &escape->residents[i];
	}
	return NULL;
}

static void fail_coverage(struct report *report, size_t index, const char *what,
			  const struct process *other)
{
	const struct thread_results *thread = &report->results.threads[index];
	AUTO_FREE char *where = other->pid ? xformat(" in %s:%d", other->name, other->pid) :
					     xformat("%s", "");

	report->escaped = true;
	evidence_failed(&report->results.evidence[PROOF_COVERAGE],
			"only the thread %s:%d was measured on CPU %d, and %s%s; to measure that, pin the thread that does the work, and give its ID to --pid",
			thread->comm, thread->pid, thread->cpu, what, where);
}

/*
 * With --pid the user has seen the threads and chosen, so only work that is handed to a new thread
 * or process has escaped. Of a program of ours, we took the first thread without asking.
 */
static bool only_waits(const struct escape *escape, const struct workload *workload,
		       const struct results *results, uint64_t others_ns)
{
	const struct tree_work *work = &escape->work;
	const struct cpu_results *first = results->cpus;
	bool handed_over = !work->measured_awake && work->busiest.state == 'R' &&
			   is_new(&work->busiest, workload);

	for (size_t i = 0; i < results->nr_cpus; i++)
		handed_over &= sleeps_long(&results->cpus[i]);
	if (others_ns <= ROUNDING_NS)
		return false;
	if (handed_over || !workload->tree.ours)
		return handed_over;

	if (sleeps_long(first))
		return first->thread->wanted_ns < min_u64(first->runtime_ns / 2, others_ns);
	return first->thread->wanted_ns < others_ns / SUPERVISOR_RATIO;
}

static void assess(const struct escape *escape, const struct workload *workload,
		   struct report *report)
{
	const struct results *results = &report->results;
	const struct process *busiest = &escape->work.busiest;
	uint64_t others_ns = escape->work.cpu_ns;

	/*
	 * /proc has a thread's own time only while it lives. What it wanted, less its noise, is
	 * always known, but falls short where the kernel charges it with its interrupts.
	 */
	for (size_t i = 0; i < results->nr_cpus; i++)
		others_ns = excess_u64(others_ns, excess_u64(results->threads[i].wanted_ns,
							     results->cpus[i].noise_ns));
	others_ns = min_u64(others_ns, escape->work.others_ns);

	for (size_t i = 0; i < results->nr_cpus; i++) {
		const struct cpu_results *cpu = &results->cpus[i];
		const struct process *orphan = orphan_on(escape, workload, cpu);

		if (cpu->thread->exited && escape->successor.pid &&
		    (workload->tree.ours || escape->successor.cpu == cpu->cpu))
			fail_coverage(report, i, "after its end the work went on",
				      &escape->successor);
		else if (min_u64(others_ns, used_in_sleep(escape, workload, cpu, i)) >
			 ROUNDING_NS + cpu->thread->voluntary_switches * SWITCH_NS)
			fail_coverage(report, i, "while it slept the program used that CPU",
				      busiest);
		else if (orphan)
			fail_coverage(report, i, "while it slept new work took that CPU", orphan);
	}
	if (!report->escaped && only_waits(escape, workload, results, others_ns))
		fail_coverage(report, 0, "it waited while the program worked", busiest);
}

void escape_assess(struct escape *escape, const struct workload *workload, struct report *report)
{
	if (escape->times)
		assess(escape, workload, report);
	escape_free(escape);
}

void escape_free(struct escape *escape)
{
	free(escape->times);
	free(escape->residents);
	*escape = (struct escape) { 0 };
}

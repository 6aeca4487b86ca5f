// SPDX-License-Identifier: GPL-2.0
/* Following a measured program's threads and descendants through /proc. */
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "run/process_tree.h"

struct process_list {
	struct process *list;
	size_t count;
};

static bool add_process(const struct process *process, void *context)
{
	struct process_list *processes = context;

	if (!process->kernel)
		*APPEND(processes->list, processes->count) = *process;
	return false;
}

/*
 * We adopt the program's orphans, but so we do those of our actions, and we may have inherited
 * children too. The mark that tells them apart must survive fork(), exec() and setsid(), so it
 * is a resource limit: one less than ours, of a limit that Linux no longer enforces.
 */
void process_tree_mark_self(void)
{
	struct rlimit limit;

	if (!getrlimit(RLIMIT_LOCKS, &limit)) {
		limit.rlim_cur--;
		setrlimit(RLIMIT_LOCKS, &limit);
	}
}

static bool is_marked(pid_t pid)
{
	struct rlimit ours, its;

	return !getrlimit(RLIMIT_LOCKS, &ours) && !prlimit(pid, RLIMIT_LOCKS, NULL, &its) &&
	       its.rlim_cur == ours.rlim_cur - 1;
}

static bool is_root(const struct process_tree *tree, const struct process *process)
{
	return process->pid == tree->leader ||
	       (tree->ours && process->parent == getpid() && is_marked(process->pid));
}

/* Move the process at @index to the end of the members, which are at the front. */
static void admit(struct process_list *all, size_t *members, size_t index)
{
	struct process process = all->list[index];

	all->list[index] = all->list[*members];
	all->list[(*members)++] = process;
}

/* The caller frees the list. */
static struct process_list list_members(const struct process_tree *tree)
{
	struct process_list all = { 0 };
	size_t members = 0;

	process_find(add_process, &all);
	for (size_t i = 0; i < all.count; i++) {
		if (is_root(tree, &all.list[i]))
			admit(&all, &members, i);
	}
	for (size_t parent = 0; parent < members; parent++) {
		for (size_t i = members; i < all.count; i++) {
			if (all.list[i].parent == all.list[parent].pid)
				admit(&all, &members, i);
		}
	}
	all.count = members;
	return all;
}

/* A process's times include those of its threads that have ended. */
static uint64_t total_ticks(const struct process_tree *tree, const struct process_list *processes)
{
	uint64_t ticks = tree->reaped_ticks;

	for (size_t i = 0; i < processes->count; i++) {
		const struct process *listed = &processes->list[i];
		struct process now;

		/* Listing can take long, and the measured threads have run meanwhile. */
		if (listed->pid == tree->leader && process_read(listed->pid, &now))
			ticks += now.ticks + listed->child_ticks;
		else
			ticks += listed->ticks + listed->child_ticks;
	}
	return ticks;
}

/* One that has gone adds nothing, so that its time looks like that of another thread. */
static uint64_t measured_ticks(const struct process_tree *tree, const struct watched_task *measured,
			       size_t count)
{
	struct process thread;
	uint64_t ticks = 0;

	for (size_t i = 0; i < count; i++) {
		if (thread_read(tree->leader, measured[i].pid, &thread))
			ticks += thread.ticks;
	}
	return ticks;
}

void process_tree_adopt_orphans(void)
{
	prctl(PR_SET_CHILD_SUBREAPER, 1);
}

void process_tree_begin(struct process_tree *tree, const struct placement *placement,
			const struct results *results)
{
	struct process_list processes;

	/* The window is open already, and idle time before this reading would look busy. */
	tree->times_at_start = cpu_times_read(results);
	processes = list_members(tree);
	tree->began_ns = clock_ns(CLOCK_BOOTTIME);
	tree->ticks_at_start = total_ticks(tree, &processes);
	tree->measured_ticks_at_start = measured_ticks(tree, placement->tasks, placement->nr_tasks);
	free(processes.list);
}

void process_tree_free(struct process_tree *tree)
{
	free(tree->times_at_start);
	tree->times_at_start = NULL;
}

static bool is_among(pid_t pid, const struct watched_task *tasks, size_t count)
{
	while (count && tasks[count - 1].pid != pid)
		count--;
	return count;
}

static bool is_busier(const struct process *a, const struct process *b)
{
	return (a->state == 'R') != (b->state == 'R') ? a->state == 'R' : a->ticks > b->ticks;
}

struct tree_work process_tree_work(const struct process_tree *tree,
				   const struct watched_task *measured, size_t count)
{
	struct process_list processes = list_members(tree);
	/* In this order, and the reverse at the start, a delay can only add to the others' time. */
	uint64_t own = excess_u64(measured_ticks(tree, measured, count), tree->measured_ticks_at_start);
	uint64_t all = excess_u64(total_ticks(tree, &processes), tree->ticks_at_start);
	struct tree_work work = {
		.cpu_ns = ticks_to_ns(all), .others_ns = ticks_to_ns(excess_u64(all, own)),
	};

	for (size_t i = 0; i < processes.count; i++) {
		AUTO_FREE struct process *threads = NULL;
		size_t nr_threads = threads_read(processes.list[i].pid, &threads);

		for (size_t j = 0; j < nr_threads; j++) {
			const struct process *thread = &threads[j];

			if (thread->dying)
				continue;
			work.lives = true;
			if (is_among(thread->pid, measured, count))
				work.measured_awake |= thread->state == 'R';
			else if (!work.busiest.pid || is_busier(thread, &work.busiest))
				work.busiest = *thread;
		}
	}
	printable(work.busiest.name);
	free(processes.list);
	return work;
}

bool process_tree_has(const void *tree, pid_t pid)
{
	struct process process = { .parent = pid };

	while (process.parent > 1) {
		if (!process_read(process.parent, &process) || is_root(tree, &process))
			return true;
	}
	return false;
}

bool process_tree_lives(const void *context)
{
	const struct process_tree *tree = context;
	struct process leader;

	return (process_read(tree->leader, &leader) && !leader.dying) ||
	       process_tree_work(tree, NULL, 0).lives;
}

void process_tree_reap(struct process_tree *tree, pid_t spared)
{
	struct process_list all = { 0 };

	if (tree->ours)
		process_find(add_process, &all);
	for (size_t i = 0; i < all.count; i++) {
		const struct process *child = &all.list[i];
		bool member = is_root(tree, child);

		if (child->parent == getpid() && child->state == 'Z' && child->pid != spared &&
		    child->pid != tree->leader && waitpid(child->pid, NULL, WNOHANG) > 0 && member)
			tree->reaped_ticks += child->ticks + child->child_ticks;
	}
	free(all.list);
}

bool process_tree_signal(const struct process_tree *tree, int signal)
{
	struct process_list processes = list_members(tree);
	bool any = false;

	for (size_t i = 0; i < processes.count; i++) {
		if (processes.list[i].pid == tree->leader)
			continue;
		/* One that is starved on its own CPU could not even die there. */
		if (signal)
			process_bring_here(processes.list[i].pid);
		any |= !kill(processes.list[i].pid, signal);
	}
	free(processes.list);
	return any;
}

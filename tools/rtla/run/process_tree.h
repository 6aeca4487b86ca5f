/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_PROCESS_TREE_H
#define RTLA_PROCESS_TREE_H

#include "machine/placement.h"
#include "machine/process.h"
#include "machine/procstat.h"

/*
 * A measured program's process tree: all of its threads, and all of its descendants. Only one
 * thread on each CPU is measured, and the rest tell whether the program's work went somewhere else.
 */
struct process_tree {
	pid_t leader;
	bool ours;		/* we started it, and adopt its orphans */
	uint64_t reaped_ticks;	/* the CPU time of the orphans that we have reaped */
	uint64_t began_ns;	/* CLOCK_BOOTTIME */
	uint64_t ticks_at_start;
	uint64_t measured_ticks_at_start;
	struct cpu_times *times_at_start;
};

/* What the tree has done since process_tree_begin(). */
struct tree_work {
	uint64_t cpu_ns;	/* on any CPU, that of the measured threads included */
	uint64_t others_ns;	/* the same, less that of the measured threads that are left */
	bool lives;		/* some thread of it is going on */
	bool measured_awake;	/* one of the measured threads is runnable */
	struct process busiest;	/* the living thread that is not measured; its PID is 0 if none */
};

/* Call this before starting a program, or its orphans would be out of our sight. */
void process_tree_adopt_orphans(void);

/* And this in the program's process, before its exec(). */
void process_tree_mark_self(void);

void process_tree_begin(struct process_tree *tree, const struct placement *placement,
			const struct results *results);
void process_tree_free(struct process_tree *tree);

struct tree_work process_tree_work(const struct process_tree *tree,
				   const struct watched_task *measured, size_t count);

/* For a struct work. A process that has gone is taken to have been a member. */
bool process_tree_has(const void *tree, pid_t pid);
bool process_tree_lives(const void *tree);

/* Reap the orphans that have ended. The leader and @spared, a child of ours, are left. */
void process_tree_reap(struct process_tree *tree, pid_t spared);

/* Signal every process but the leader. Returns false if there is none. */
bool process_tree_signal(const struct process_tree *tree, int signal);

#endif /* RTLA_PROCESS_TREE_H */

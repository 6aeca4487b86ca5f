/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_PROCESS_H
#define RTLA_PROCESS_H

#include <sys/types.h>

#include "util/util.h"

/* What /proc says of a process. */
struct process {
	pid_t pid;
	pid_t parent;
	char name[16];
	char state;
	bool kernel;		/* a kernel thread */
	bool bound;		/* whose affinity cannot be changed */
	bool dying;		/* it will run no more of its program */
	int cpu;		/* that it last ran on */
	uint64_t born_ticks;	/* since the boot */
	uint64_t ticks;		/* of CPU time */
	uint64_t child_ticks;	/* of the children that it has waited for */
	uint64_t guest_ticks;
	uint64_t page_faults;
};

/* Returns false if there is none. */
bool process_read(pid_t pid, struct process *process);
bool thread_read(pid_t leader, pid_t pid, struct process *thread);

/* The threads of a process, in the order of their IDs. The caller frees the list. */
size_t threads_read(pid_t leader, struct process **threads);

struct thread_status {
	bool runnable;
	uint64_t sleeps;
	uint64_t preemptions;
};

bool thread_status_read(pid_t pid, struct thread_status *status);

/* Is it running, or waiting to? If so, @sleeps is how often it has slept so far. */
bool thread_is_runnable(pid_t pid, uint64_t *sleeps);

/* Do we have this CAP_*? True if /proc cannot tell. */
bool has_capability(int capability);

/* From the unit of CPU times in /proc. */
uint64_t ticks_to_ns(uint64_t ticks);

/* The process that a thread belongs to, or 0. */
pid_t process_leader(pid_t pid);

/* Call @visit for each process, until it returns true. Returns that one's PID, or 0. */
pid_t process_find(bool (*visit)(const struct process *process, void *context), void *context);

/* Give it our CPUs. One that is starved on its own could not even die there. */
void process_bring_here(pid_t pid);

/* Kill a child of ours, and wait for it. @status may be NULL. */
void child_kill(pid_t pid, int *status);

#endif /* RTLA_PROCESS_H */

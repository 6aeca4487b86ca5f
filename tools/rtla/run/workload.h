/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_WORKLOAD_H
#define RTLA_WORKLOAD_H

#include "run/process_tree.h"
#include "run/request.h"

/* The program that is measured in place of the sampling loop. Failures print their reason. */
struct workload {
	pid_t pid;		/* the process; 0 if there is none */
	bool ours;		/* we started it, and have not reaped it */
	bool held;		/* before its first instruction */
	bool traced;		/* by ptrace, and not by SIGSTOP */
	bool is_vm;
	struct process_tree tree;
};

/* Is it a program on several CPUs, whose threads are followed and not pinned? */
static inline bool workload_is_followed(const struct workload_request *request,
					const struct placement *placement)
{
	return request->program && placement->request.cpus && cpuset_count(&placement->cpus) > 1;
}

/* Start the program or find the threads, and make them the @placement. */
int workload_open(struct workload *workload, const struct workload_request *request,
		  struct placement *placement);

/* Let the program run. Harmless if it does. */
void workload_release(struct workload *workload);

/*
 * End a program of ours, unless it has @finished by itself, and what it started. Say how it ended.
 */
void workload_end(struct workload *workload, bool finished, struct program *program);

#endif /* RTLA_WORKLOAD_H */

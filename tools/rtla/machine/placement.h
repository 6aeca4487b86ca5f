/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_PLACEMENT_H
#define RTLA_PLACEMENT_H

#include "model/settings.h"
#include "util/cpuset.h"

struct watched_task {
	int cpu;
	pid_t pid;
	char comm[COMM_SIZE];
};

/* The lists are as the user gave them, or NULL. */
struct placement_request {
	const char *cpus;
	const char *housekeeping;
	struct optional cgroup;
};

/* Where rtla and the samplers run, and at what priority. Failures print their reason. */
struct placement {
	struct placement_request request;
	struct cpuset cpus;	/* those to measure, all online */
	struct cpuset housekeeping;
	struct cpuset nohz_full;
	struct cpuset isolated;	/* by nohz_full, isolcpus or a cpuset partition */
	struct priority priority;
	char *cgroup_procs;	/* NULL: leave the samplers where they are */
	struct watched_task *tasks;	/* one for each CPU in place of its sampler, or none */
	size_t nr_tasks;
};

/* Resolve @request against this machine. Either way, call placement_free(). */
int placement_init(struct placement *placement, const struct placement_request *request);

/* The samplers will be our children, so only our cpuset and partitions can be measured. */
int placement_confine(struct placement *placement);
void placement_free(struct placement *placement);

/* Is this measured CPU one that serves the isolated ones, and so should not be isolated? */
bool placement_is_housekeeping(const struct placement *placement, int cpu);

/* Leave the measured CPUs. Not before the tracer is ours: we might land on another run's. */
int placement_move_self(const struct placement *placement);

static inline bool placement_moves_samplers(const struct placement *placement)
{
	return placement->cgroup_procs || placement->priority.set;
}

/* Give a sampler its cgroup and priority. @pid is 0 if we cannot see it. */
int placement_apply(const struct placement *placement, int cpu, pid_t pid);

#endif /* RTLA_PLACEMENT_H */

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_MACHINE_PARTITIONS_H
#define RTLA_MACHINE_PARTITIONS_H

#include "util/cpuset.h"

/*
 * A cpuset partition is a cgroup that has some CPUs to itself. No task outside it can run there,
 * whatever its affinity.
 */
#define CGROUP_ROOT	"/sys/fs/cgroup"

/* Add the CPUs of isolated partitions; of all partitions; and those that are isolated in any way. */
void cpuset_read_isolated_partitions(struct cpuset *set);
void cpuset_read_partitions(struct cpuset *set);
void cpuset_read_isolated(struct cpuset *set);

/* The directory of the partition that has @cpu, or NULL. The caller frees it. */
char *partition_of(int cpu);

/*
 * Confine a task of ours to @cpus, or to @cpu, in the partition that has them if there is one.
 * PID 0 is the caller. These return -1 with errno set.
 */
int move_to_cpus(const struct cpuset *cpus, pid_t pid);
int move_to_cpu(int cpu, pid_t pid);

/* Remove the cgroups that those have made, unless another rtla is still in them. */
void partitions_tidy(const struct cpuset *cpus);

#endif

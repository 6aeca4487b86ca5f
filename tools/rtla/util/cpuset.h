/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_CPUSET_H
#define RTLA_CPUSET_H

#include <sched.h>
#include <sys/types.h>

#include "util/util.h"

/* Eight times what any kernel can be built for. */
#define CPUSET_MAX_CPU	65535

#define POSSIBLE_CPUS	"/sys/devices/system/cpu/possible"
#define PRESENT_CPUS	"/sys/devices/system/cpu/present"
#define ONLINE_CPUS	"/sys/devices/system/cpu/online"
#define ISOLCPUS	"/sys/devices/system/cpu/isolated"
#define NOHZ_FULL_CPUS	"/sys/devices/system/cpu/nohz_full"

/* A set of CPUs that grows as needed. All zeros is the empty set. */
struct cpuset {
	cpu_set_t *bits;
	size_t size;		/* in bytes */
};

/* A set that is freed when it goes out of scope. */
#define AUTO_CPUSET(name)	__attribute__((cleanup(cpuset_free))) struct cpuset name = { 0 }

#define cpuset_for_each(cpu, set) \
	for (int cpu = cpuset_next(set, -1); cpu >= 0; cpu = cpuset_next(set, cpu))

void cpuset_free(struct cpuset *set);
void cpuset_add(struct cpuset *set, int cpu);
void cpuset_put(struct cpuset *set, int cpu, bool in);
bool cpuset_has(const struct cpuset *set, int cpu);
size_t cpuset_count(const struct cpuset *set);
bool cpuset_overlaps(const struct cpuset *a, const struct cpuset *b);
bool cpuset_contains(const struct cpuset *set, const struct cpuset *part);
void cpuset_merge(struct cpuset *set, const struct cpuset *more);
bool cpuset_equal(const struct cpuset *a, const struct cpuset *b);
void cpuset_subtract(struct cpuset *set, const struct cpuset *other);

/* 0 if it is empty. */
int cpuset_last(const struct cpuset *set);

/* The first CPU above @cpu, or -1. */
int cpuset_next(const struct cpuset *set, int cpu);

/*
 * Add the CPUs of a list such as "0-3, 7". "all" stands for @all, or for CPU 0
 * if that is NULL. Returns -1 if the list is malformed or empty.
 */
int cpuset_parse(struct cpuset *set, const char *list, const struct cpuset *all);

/* Does @list, which may be NULL, name each CPU by its number? */
bool cpu_list_is_explicit(const char *list);

/* The set as such a list. The caller frees it. */
char *cpuset_format(const struct cpuset *set);

/* The same two for a mask in hexadecimal, as the kernel writes them. */
void cpuset_parse_mask(struct cpuset *set, const char *mask);
char *cpuset_format_mask(const struct cpuset *set);

/* These return -1 with errno set. PID 0 is the caller. */
int cpuset_read(struct cpuset *set, const char *path);
int cpuset_get_affinity(struct cpuset *set, pid_t pid);
int cpuset_set_affinity(const struct cpuset *set, pid_t pid);
int pin_to_cpu(int cpu, pid_t pid);

#endif /* RTLA_CPUSET_H */

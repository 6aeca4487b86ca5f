// SPDX-License-Identifier: GPL-2.0
/* Choosing the CPUs for rtla and its samplers, and setting their cgroup and priority. */
#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "machine/partitions.h"
#include "machine/placement.h"
#include "util/file.h"

/* The first version of struct sched_attr, which only a recent glibc declares. */
struct scheduling {
	uint32_t size;
	uint32_t policy;
	uint64_t flags;
	int32_t nice;
	uint32_t priority;
	uint64_t runtime;
	uint64_t deadline;
	uint64_t period;
};

static int require_online(const struct cpuset *cpus, const struct cpuset *online)
{
	struct cpuset present = { 0 };
	int err = 0;

	cpuset_read(&present, PRESENT_CPUS);
	cpuset_for_each(cpu, cpus) {
		if (!cpuset_has(online, cpu)) {
			AUTO_FREE char *list = cpuset_format(online);

			err = fail("CPU %d %s; the online CPUs are %s", cpu,
				   cpuset_has(&present, cpu) ? "is offline" : "does not exist",
				   list);
			break;
		}
	}
	cpuset_free(&present);
	return err;
}

/* Move to the CPUs outside both sets. Returns false if there are none. */
static bool move_to(bool any_online, const struct cpuset *avoid, const struct cpuset *avoid_too)
{
	struct cpuset cpus = { 0 };
	bool moved;

	if (any_online)
		cpuset_read(&cpus, ONLINE_CPUS);
	else
		cpuset_get_affinity(&cpus, 0);
	cpuset_subtract(&cpus, avoid);
	cpuset_subtract(&cpus, avoid_too);
	moved = !cpuset_set_affinity(&cpus, 0);
	cpuset_free(&cpus);
	return moved;
}

/*
 * Somebody's program runs on an isolated CPU even if we do not measure it, so a measured
 * housekeeping CPU is the lesser harm. In each case, try to keep within our own affinity.
 */
static void move_off(const struct placement *placement)
{
	const struct cpuset *measured = &placement->cpus, *isolated = &placement->isolated;

	if (move_to(false, measured, isolated) || move_to(true, measured, isolated))
		return;
	if (move_to(false, isolated, isolated) || move_to(true, isolated, isolated) ||
	    !(move_to(false, measured, measured) || move_to(true, measured, measured)))
		debug("no CPU is left for rtla, so it will be part of the noise");
}

/* The kernel keeps its own work on the boot CPU. A CPU measured alone is to be isolated. */
bool placement_is_housekeeping(const struct placement *placement, int cpu)
{
	if (cpuset_has(&placement->isolated, cpu))
		return false;
	if (cpu == 0)
		return cpuset_count(&placement->isolated) || cpuset_count(&placement->cpus) > 1;

	cpuset_for_each(other, &placement->isolated) {
		if (cpuset_has(&placement->cpus, other))
			return true;
	}
	return false;
}

int placement_move_self(const struct placement *placement)
{
	if (!placement->request.housekeeping)
		move_off(placement);
	else if (cpuset_set_affinity(&placement->housekeeping, 0))
		return fail_errno("cannot move rtla to the housekeeping CPUs %s",
				  placement->request.housekeeping);
	return 0;
}

static char *own_cgroup(void)
{
	AUTO_FREE char *text = file_read("/proc/self/cgroup");

	for (char *rest = text; rest;) {
		const char *line = strsep(&rest, "\n");

		if (starts_with(line, "0::"))
			return xformat("%s", line + 3);
	}
	return NULL;
}

static int find_cgroup(struct placement *placement, const char *name)
{
	AUTO_FREE char *mount = mount_point("cgroup2");
	AUTO_FREE char *own = own_cgroup();

	name = name ? name : own;
	if (!mount || !name)
		return fail("--cgroup needs a mounted cgroup v2 file system");

	placement->cgroup_procs = xformat("%s/%s/cgroup.procs", mount, name + strspn(name, "/"));
	if (access(placement->cgroup_procs, W_OK))
		return fail_errno("cannot use the cgroup '%s' under %s", name, mount);
	return 0;
}

/* The kernel cuts an affinity down to the cpuset, so ask for everything and see what is left. */
int placement_confine(struct placement *placement)
{
	struct cpuset own = { 0 }, allowed = { 0 }, *cpus = &placement->cpus;
	int err = 0;

	cpuset_get_affinity(&own, 0);
	cpuset_read(&allowed, ONLINE_CPUS);
	cpuset_set_affinity(&allowed, 0);
	cpuset_get_affinity(&allowed, 0);
	cpuset_set_affinity(&own, 0);
	if (!access(CGROUP_ROOT "/cgroup.procs", W_OK))
		cpuset_read_partitions(&allowed);

	cpuset_free(cpus);
	cpuset_parse(cpus, placement->request.cpus ? placement->request.cpus : "all", &allowed);
	cpuset_for_each(cpu, cpus) {
		if (!err && !cpuset_has(&allowed, cpu)) {
			AUTO_FREE char *text = cpuset_format(&allowed);

			err = fail("CPU %d is outside our cpuset, which has %s", cpu, text);
		}
	}
	cpuset_free(&own);
	cpuset_free(&allowed);
	return err;
}

int placement_init(struct placement *placement, const struct placement_request *request)
{
	const char *list = request->cpus ? request->cpus : "all";
	struct cpuset online = { 0 };
	int err;

	*placement = (struct placement) { *request };
	if (cpuset_read(&online, ONLINE_CPUS))
		return fail_errno("cannot read " ONLINE_CPUS);

	cpuset_read(&placement->nohz_full, NOHZ_FULL_CPUS);
	cpuset_read_isolated(&placement->isolated);
	cpuset_parse(&placement->cpus, list, &online);
	err = require_online(&placement->cpus, &online);
	if (!err && request->cgroup.set)
		err = find_cgroup(placement, request->cgroup.text);
	if (!err && request->housekeeping) {
		cpuset_parse(&placement->housekeeping, request->housekeeping, &online);
		err = require_online(&placement->housekeeping, &online);
	}
	cpuset_free(&online);
	return err;
}

void placement_free(struct placement *placement)
{
	cpuset_free(&placement->cpus);
	cpuset_free(&placement->housekeeping);
	cpuset_free(&placement->nohz_full);
	cpuset_free(&placement->isolated);
	free(placement->cgroup_procs);
	free(placement->tasks);
}

static int set_priority(const struct priority *priority, int cpu, pid_t pid)
{
	struct scheduling attr = {
		.size = sizeof(attr),
		.policy = (uint32_t)priority->policy,
		.runtime = priority->runtime_ns,
		.deadline = priority->period_ns,
		.period = priority->period_ns,
	};

	if (priority->policy == SCHED_OTHER)
		attr.nice = priority->level;
	else
		attr.priority = (uint32_t)priority->level;

	if (!syscall(SYS_sched_setattr, pid, &attr, 0) || errno == ESRCH)
		return 0;

	fail_errno("cannot set the priority of the sampler on CPU %d", cpu);
	if (priority->policy == SCHED_DEADLINE && (errno == EPERM || errno == EBUSY))
		warning("the kernel admits a pinned deadline task only on a CPU that is a scheduling domain by itself and has the bandwidth, or with kernel.sched_rt_runtime_us=-1");
	return -1;
}

/* Joining a cpuset widens a task's affinity to the whole set. */
static int join_cgroup(const char *procs, int cpu, pid_t pid)
{
	AUTO_FREE char *text = xformat("%d", pid);

	if (file_write(procs, text) && errno != ESRCH)
		return fail_errno("cannot move the sampler on CPU %d to %s", cpu, procs);
	if (pin_to_cpu(cpu, pid) && errno != ESRCH)
		return fail_errno("the cpuset of %s does not allow CPU %d", procs, cpu);
	return 0;
}

/* The sampler may be gone again, with its CPU. That is reported with the results. */
int placement_apply(const struct placement *placement, int cpu, pid_t pid)
{
	if (!pid && placement_moves_samplers(placement))
		return fail("--priority and --cgroup need the host's PID namespace");
	if (placement->cgroup_procs && join_cgroup(placement->cgroup_procs, cpu, pid))
		return -1;
	return placement->priority.set ? set_priority(&placement->priority, cpu, pid) : 0;
}

// SPDX-License-Identifier: GPL-2.0
/* Finding cpuset partitions, and getting our own tasks into them. */
#include <errno.h>
#include <glob.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "machine/partitions.h"
#include "util/file.h"
#include "util/util.h"

/* A partition under systemd is a slice, which may hold no process itself. */
#define OUR_CGROUP	"rtla"
#define ISOLATED_FILE	CGROUP_ROOT "/cpuset.cpus.isolated"
#define MAX_DEPTH	4

/* Call @visit for each valid partition, the outer ones first. */
static void walk(void (*visit)(void *context, const char *dir, bool isolated,
			       const struct cpuset *cpus),
		 void *context)
{
	for (int depth = 1; depth <= MAX_DEPTH; depth++) {
		AUTO_FREE char *pattern = xformat(CGROUP_ROOT "%.*s/cpuset.cpus.partition",
						  2 * depth, "/*/*/*/*");
		glob_t found;

		if (glob(pattern, GLOB_NOSORT, NULL, &found))
			return;
		for (size_t i = 0; i < found.gl_pathc; i++) {
			AUTO_FREE char *type = file_read_trimmed(found.gl_pathv[i]);
			AUTO_FREE char *path = NULL;
			AUTO_CPUSET(cpus);

			if (!type || (strcmp(type, "root") != 0 && strcmp(type, "isolated") != 0))
				continue;
			*strrchr(found.gl_pathv[i], '/') = '\0';
			path = xformat("%s/cpuset.cpus.effective", found.gl_pathv[i]);
			cpuset_read(&cpus, path);
			visit(context, found.gl_pathv[i], *type == 'i', &cpus);
		}
		globfree(&found);
	}
}

/* Partitions take their CPUs from the root, so it tells whether there is any to look for. */
void cpuset_read_partitions(struct cpuset *set)
{
	AUTO_CPUSET(taken);
	AUTO_CPUSET(left);

	if (cpuset_read(&left, CGROUP_ROOT "/cpuset.cpus.effective") ||
	    cpuset_read(&taken, ONLINE_CPUS))
		return;
	cpuset_subtract(&taken, &left);
	cpuset_merge(set, &taken);
}

static void add_isolated(void *set, const char *dir, bool isolated, const struct cpuset *cpus)
{
	if (isolated)
		cpuset_merge(set, cpus);
}

/* Linux lists them from 6.8. */
void cpuset_read_isolated_partitions(struct cpuset *set)
{
	AUTO_CPUSET(taken);

	if (!access(ISOLATED_FILE, F_OK)) {
		cpuset_read(set, ISOLATED_FILE);
		return;
	}
	cpuset_read_partitions(&taken);
	if (cpuset_count(&taken))
		walk(add_isolated, set);
}

void cpuset_read_isolated(struct cpuset *set)
{
	cpuset_read(set, NOHZ_FULL_CPUS);
	cpuset_read(set, ISOLCPUS);
	cpuset_read_isolated_partitions(set);
}

struct search {
	int cpu;
	char *dir;
};

static void note_owner(void *context, const char *dir, bool isolated, const struct cpuset *cpus)
{
	struct search *search = context;

	if (!search->dir && cpuset_has(cpus, search->cpu))
		search->dir = xformat("%s", dir);
}

char *partition_of(int cpu)
{
	struct search search = { cpu };
	AUTO_CPUSET(taken);

	cpuset_read_partitions(&taken);
	if (cpuset_has(&taken, cpu))
		walk(note_owner, &search);
	return search.dir;
}

static int join_partition(int cpu, pid_t pid)
{
	AUTO_FREE char *partition = partition_of(cpu);
	AUTO_FREE char *ours = xformat("%s/" OUR_CGROUP, partition ?: "");
	AUTO_FREE char *procs = xformat("%s/cgroup.procs", ours);
	AUTO_FREE char *text = xformat("%d", pid);

	errno = EINVAL;
	return !partition || (mkdir(ours, 0755) && errno != EEXIST) ? -1 : file_write(procs, text);
}

/* The kernel cuts an affinity down to the cpuset, and fails only if nothing is left. */
static int set_whole_affinity(const struct cpuset *cpus, pid_t pid)
{
	AUTO_CPUSET(got);

	if (cpuset_set_affinity(cpus, pid) || cpuset_get_affinity(&got, pid))
		return -1;
	errno = EINVAL;
	return cpuset_contains(&got, cpus) ? 0 : -1;
}

int move_to_cpus(const struct cpuset *cpus, pid_t pid)
{
	if (!set_whole_affinity(cpus, pid))
		return 0;
	if (errno != EINVAL || join_partition(cpuset_next(cpus, -1), pid))
		return -1;
	return set_whole_affinity(cpus, pid);
}

int move_to_cpu(int cpu, pid_t pid)
{
	AUTO_CPUSET(only);

	cpuset_add(&only, cpu);
	return move_to_cpus(&only, pid);
}

static void remove_ours(void *context, const char *dir, bool isolated, const struct cpuset *cpus)
{
	AUTO_FREE char *ours = xformat("%s/" OUR_CGROUP, dir);

	if (cpuset_overlaps(context, cpus))
		rmdir(ours);
}

void partitions_tidy(const struct cpuset *cpus)
{
	AUTO_CPUSET(taken);

	cpuset_read_partitions(&taken);
	if (cpuset_overlaps(&taken, cpus))
		walk(remove_ours, &taken);
}

// SPDX-License-Identifier: GPL-2.0
/* Planning an isolated cpuset partition, without taking CPUs from work that is pinned to them. */
#include <glob.h>
#include <string.h>
#include <unistd.h>

#include "isolation/partition.h"
#include "isolation/threads.h"
#include "machine/host.h"
#include "machine/identities.h"
#include "machine/partitions.h"
#include "util/file.h"

#define SLICE		"isolated.slice"
#define SLICE_FILE	"/run/systemd/system/" SLICE

static const char *our_partition(const struct audit *audit)
{
	return audit->has_systemd ? CGROUP_ROOT "/" SLICE : CGROUP_ROOT "/isolated";
}

struct pinned_search {
	const struct audit *audit;
	char *obstacle;
};

/* Moving it into the partition would take it out of its own unit, and its other threads with it. */
static void note_pinned(void *context, const struct process *thread, const struct cpuset *allowed)
{
	struct pinned_search *search = context;
	const char *ours = our_partition(search->audit) + strlen(CGROUP_ROOT);
	AUTO_FREE char *cgroup = NULL;

	if (search->obstacle || thread->kernel || !cpuset_overlaps(allowed, &search->audit->cpus) ||
	    cpuset_overlaps(allowed, &search->audit->others))
		return;
	cgroup = cgroup_of(thread->pid);
	if (!cgroup || !starts_with(cgroup, ours) || !strchr("/", cgroup[strlen(ours)]))
		search->obstacle =
			xformat("a cpuset partition would evict %s:%d, which is pinned there",
				thread->name, thread->pid);
}

static char *find_rival_cpuset(const struct audit *audit)
{
	char *obstacle = NULL;
	glob_t found;

	if (glob(CGROUP_ROOT "/*/cpuset.cpus", 0, NULL, &found))
		return NULL;
	for (size_t i = 0; i < found.gl_pathc && !obstacle; i++) {
		AUTO_CPUSET(cpus);

		cpuset_read(&cpus, found.gl_pathv[i]);
		*strrchr(found.gl_pathv[i], '/') = '\0';
		if (cpuset_overlaps(&cpus, &audit->cpus) &&
		    strcmp(found.gl_pathv[i], our_partition(audit)) != 0)
			obstacle = xformat("the cpuset %s has some of them, so they cannot be a partition", found.gl_pathv[i]);
	}
	globfree(&found);
	return obstacle;
}

char *partition_obstacle(const struct audit *audit)
{
	struct pinned_search search = { audit };

	if (!file_has(CGROUP_ROOT "/cgroup.controllers", "cpuset") || !kernel_is_at_least("6.1"))
		return xformat("an isolated cpuset partition needs Linux 6.1 and cgroup v2");
	search.obstacle = find_rival_cpuset(audit);
	visit_threads(note_pinned, &search);
	return search.obstacle;
}

/* systemd would turn the cpuset controller off again, unless one of its own units needs it. */
static void add_slice_steps(struct finding *finding, const char *dir, const char *list)
{
	AUTO_FREE char *unit =
		xformat("[Unit]\nDescription=The CPUs that rtla has isolated\n[Slice]\nAllowedCPUs=%s\n", list);
	bool is_new = access(dir, F_OK);

	add_command(finding, "", "systemctl daemon-reload");
	add_step(finding, STEP_FILE, SLICE_FILE, unit);
	add_command(finding, "systemctl daemon-reload", "");
	if (is_new)
		add_command(finding, "systemctl start " SLICE, "systemctl stop " SLICE);
}

void add_partition_steps(const struct audit *audit, struct finding *finding)
{
	const char *dir = our_partition(audit);
	AUTO_FREE char *cpus_file = xformat("%s/cpuset.cpus", dir);
	AUTO_FREE char *type_file = xformat("%s/cpuset.cpus.partition", dir);
	AUTO_FREE char *list = NULL;
	AUTO_CPUSET(cpus);

	cpuset_read(&cpus, cpus_file);
	cpuset_merge(&cpus, &audit->cpus);
	list = cpuset_format(&cpus);

	finding->in_order = true;
	if (audit->has_systemd) {
		add_slice_steps(finding, dir, list);
	} else {
		if (!file_has(CGROUP_ROOT "/cgroup.subtree_control", "cpuset"))
			add_step(finding, STEP_CONTROLLER, CGROUP_ROOT "/cgroup.subtree_control",
				 "+cpuset");
		add_step(finding, STEP_CGROUP, dir, "present");
		add_step(finding, STEP_LIST, cpus_file, list);
	}
	/* Stopping the slice would kill the work in it. It can stay, with its CPUs shared again. */
	for (size_t i = 0; i < finding->nr_steps; i++)
		finding->steps[i].needs_empty = xformat("%s", dir);
	add_step(finding, STEP_TEXT, type_file, "isolated");
	add_repins(&cpus, finding);
}

char *start_command(const struct audit *audit)
{
	int cpu = cpuset_next(&audit->cpus, -1);
	AUTO_FREE char *found = partition_of(cpu);
	const char *dir = audit->partition_planned ? our_partition(audit) : found;
	AUTO_FREE char *procs = xformat("%s/cgroup.procs", dir ?: "");
	AUTO_FREE char *join = step_command(&(struct step) { STEP_TEXT, procs, "0" });

	if (!dir)
		return xformat("taskset -c %d PROGRAM", cpu);
	if (audit->has_systemd && !strcmp(dir, our_partition(audit)))
		return xformat("systemd-run --scope --slice=" SLICE " taskset -c %d PROGRAM", cpu);
	return xformat("(%s && exec taskset -c %d PROGRAM)", join, cpu);
}

// SPDX-License-Identifier: GPL-2.0
/* Reading a task's program, parents and cgroup from /proc. */
#include <string.h>

#include "machine/identities.h"
#include "machine/process.h"
#include "util/file.h"

#define KNOWN_TASKS	256
/* A task can move to another cgroup, and a PID can be used again. */
#define KNOWN_NS	(100 * NS_PER_MS)

struct known_task {
	pid_t pid;
	uint64_t generation;	/* of the store */
	char comm[COMM_SIZE];
	uint64_t time_ns;
	const struct identity *identity;
};

/* A line is "ID:CONTROLLERS:PATH". As in the BPF probes, cgroup v1's pids controller is next best. */
static const char *cgroup_in(char *text)
{
	const char *unified = NULL, *pids = NULL;

	for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
		if (starts_with(line, "0::"))
			unified = line + strlen("0::");
		else if (starts_with(line + strspn(line, "0123456789"), ":pids:"))
			pids = strchr(line, 's') + strlen("s:");
	}
	return unified && (strcmp(unified, "/") != 0 || !pids) ? unified : pids;
}

char *cgroup_of(pid_t pid)
{
	AUTO_FREE char *path = xformat("/proc/%d/cgroup", pid);
	AUTO_FREE char *text = file_read(path);
	const char *cgroup = cgroup_in(text);

	return cgroup ? xformat("%s", cgroup) : NULL;
}

static const struct identity *read_identity(struct stacks *store, const struct task *task)
{
	AUTO_FREE char *cgroup = cgroup_of(task->pid);
	struct lineage lineage = { 0 };
	struct process process;

	/* An ending task is shown in the root cgroup, and an orphan has lost its parents. */
	if (!process_read(task->pid, &process) || process.kernel || process.dying ||
	    strcmp(trim(printable(process.name)), task->comm) != 0 ||
	    !process_read(process_leader(task->pid), &process))
		return NULL;

	copy_printable(lineage.program, COMM_SIZE, process.name, COMM_SIZE);
	for (size_t i = 0;
	     i < MAX_PARENTS && process.parent > 1 && process_read(process.parent, &process); i++)
		copy_printable(lineage.parents[i], COMM_SIZE, process.name, COMM_SIZE);
	return identity_intern(store, &lineage, cgroup);
}

const struct identity *identities_find(struct identities *identities, const struct task *task)
{
	struct known_task *known;

	if (task->pid <= 0 || task->in_irq || is_sampler(task->comm))
		return NULL;
	if (!identities->known)
		identities->known = xalloc(KNOWN_TASKS, sizeof(*identities->known));
	known = &identities->known[task->pid % KNOWN_TASKS];
	if (known->pid != task->pid || strcmp(known->comm, task->comm) != 0 ||
	    known->generation != identities->store->generation) {
		*known = (struct known_task) { task->pid, identities->store->generation };
		memcpy(known->comm, task->comm, COMM_SIZE);
	}
	if (monotonic_ns() > known->time_ns + KNOWN_NS) {
		known->identity = read_identity(identities->store, task) ?: known->identity;
		known->time_ns = monotonic_ns();
	}
	return known->identity;
}

void identities_free(struct identities *identities)
{
	free(identities->known);
}

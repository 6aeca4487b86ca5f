// SPDX-License-Identifier: GPL-2.0
/* Going through every thread and its affinity. */
#include <unistd.h>

#include "isolation/threads.h"
#include "machine/partitions.h"

struct visitor {
	void (*visit)(void *context, const struct process *thread, const struct cpuset *allowed);
	void *context;
};

static bool visit_process(const struct process *process, void *context)
{
	const struct visitor *visitor = context;
	AUTO_FREE struct process *threads = NULL;
	size_t count = process->pid == getpid() ? 0 : threads_read(process->pid, &threads);
	AUTO_CPUSET(allowed);

	for (size_t i = 0; i < count; i++) {
		if (threads[i].state != 'Z' && !threads[i].bound &&
		    !cpuset_get_affinity(&allowed, threads[i].pid))
			visitor->visit(visitor->context, &threads[i], &allowed);
	}
	return false;
}

void visit_threads(void (*visit)(void *context, const struct process *thread,
				 const struct cpuset *allowed),
		   void *context)
{
	process_find(visit_process, &(struct visitor) { visit, context });
}

struct repinning {
	const struct cpuset *isolated;
	struct cpuset shared;
	struct finding *finding;
};

static void add_repin(void *context, const struct process *thread, const struct cpuset *allowed)
{
	struct repinning *repinning = context;
	AUTO_FREE char *pid = xformat("%d", thread->pid);
	AUTO_FREE char *list = NULL;
	struct step *step;
	AUTO_CPUSET(kept);

	cpuset_merge(&kept, allowed);
	cpuset_subtract(&kept, repinning->isolated);
	if (cpuset_contains(allowed, &repinning->shared) || !cpuset_count(&kept))
		return;
	list = cpuset_format(&kept);
	step = add_step(repinning->finding, STEP_REPIN, pid, list);
	step->born_ticks = thread->born_ticks;
	step->old = cpuset_format(allowed);
}

void add_repins(const struct cpuset *isolated, struct finding *finding)
{
	struct repinning repinning = { isolated, .finding = finding };

	if (cpuset_read(&repinning.shared, CGROUP_ROOT "/cpuset.cpus.effective"))
		return;
	visit_threads(add_repin, &repinning);
	cpuset_free(&repinning.shared);
}

bool is_unpinned(const char *affinity)
{
	AUTO_CPUSET(shared);
	AUTO_CPUSET(allowed);

	return !cpuset_read(&shared, CGROUP_ROOT "/cpuset.cpus.effective") &&
	       !cpuset_parse(&allowed, affinity, NULL) && cpuset_contains(&allowed, &shared);
}

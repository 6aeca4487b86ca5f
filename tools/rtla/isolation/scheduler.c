// SPDX-License-Identifier: GPL-2.0
/* The remedies that keep other tasks away, and that keep the scheduler from holding the work back. */
#include <sched.h>
#include <string.h>
#include <unistd.h>

#include "isolation/cmdline.h"
#include "isolation/looks.h"
#include "isolation/partition.h"
#include "isolation/threads.h"
#include "machine/host.h"
#include "machine/identities.h"
#include "machine/partitions.h"
#include "util/file.h"

#define RT_RUNTIME	"/proc/sys/kernel/sched_rt_runtime_us"
#define FAIR_SERVER	"/sys/kernel/debug/sched/fair_server"

void look_at_scheduler(struct audit *audit)
{
	AUTO_FREE char *obstacle = NULL;
	AUTO_FREE char *missing = NULL;
	AUTO_CPUSET(isolated);

	cpuset_read(&isolated, ISOLCPUS);
	cpuset_read_isolated_partitions(&isolated);
	missing = missing_from(audit, &isolated);
	if (!*missing) {
		fine(audit, "it does not balance tasks onto them");
		return;
	}

	obstacle = partition_obstacle(audit);
	if (obstacle)
		needs_boot(problem(audit, "it balances tasks onto CPU %s; %s", missing, obstacle),
			   boot_isolcpus(audit, true));
	else
		add_partition_steps(audit,
				    problem(audit, "it balances tasks onto CPU %s", missing));
	audit->partition_planned = audit->plans && !obstacle;
}

struct task_search {
	const struct audit *audit;
	bool kernel;
	struct finding loose;	/* those that may run there, and elsewhere too */
	struct finding pinned;
};

/* An IRQ's thread follows its interrupt. */
static void sort_thread(void *context, const struct process *thread, const struct cpuset *allowed)
{
	struct task_search *search = context;
	const struct audit *audit = search->audit;
	AUTO_FREE char *pid = xformat("%d", thread->pid);
	AUTO_FREE char *list = NULL;

	if (thread->kernel != search->kernel || !cpuset_overlaps(allowed, &audit->cpus) ||
	    (thread->kernel && starts_with(thread->name, "irq/")))
		return;
	if (!cpuset_overlaps(allowed, &audit->others)) {
		add_item(&search->pinned, "%s:%d", thread->name, thread->pid);
	} else if (!audit->partition_planned) {
		list = narrowed(audit, allowed, STEP_LIST);
		add_item(&search->loose, "%s:%d", thread->name, thread->pid);
		add_step(&search->loose, STEP_AFFINITY, pid, list)->born_ticks = thread->born_ticks;
	}
}

/* systemd comes first, so that what it starts meanwhile inherits the new affinity. */
void look_at_tasks(struct audit *audit)
{
	struct task_search search = { audit };

	visit_threads(sort_thread, &search);
	if (search.loose.nr_items)
		add_draft(audit, &search.loose, MARK_FIX, "%zu may run there%s",
			  search.loose.nr_items,
			  audit->has_systemd && !strcmp(search.loose.steps->target, "1") ?
			  ", and so may every new service, as systemd's CPUAffinity allows it" : "");
	else if (!search.pinned.nr_items)
		fine(audit, "no process may run there");
	if (search.pinned.nr_items)
		add_draft(audit, &search.pinned, MARK_OK,
			  "%zu pinned there, and taken to be the isolated work",
			  search.pinned.nr_items);
}

void look_at_kernel_threads(struct audit *audit)
{
	struct task_search search = { audit, true };

	visit_threads(sort_thread, &search);
	if (search.loose.nr_items)
		add_draft(audit, &search.loose, MARK_FIX, "%zu kernel threads may run there",
			  search.loose.nr_items);
	else
		fine(audit, "no kernel thread may, other than their own");
	finding_free(&search.pinned);
}

/* Call @visit for each thread of the isolated work. */
struct work_visitor {
	const struct audit *audit;
	void (*visit)(pid_t pid, struct finding *finding);
	struct finding *finding;
};

static void visit_if_pinned(void *context, const struct process *thread,
			    const struct cpuset *allowed)
{
	const struct work_visitor *visitor = context;

	if (!thread->kernel && cpuset_contains(&visitor->audit->cpus, allowed))
		visitor->visit(thread->pid, visitor->finding);
}

static void visit_work(const struct audit *audit, void (*visit)(pid_t pid, struct finding *finding),
		       struct finding *finding)
{
	visit_threads(visit_if_pinned, &(struct work_visitor) { audit, visit, finding });
	if (audit->work)
		visit(audit->work, finding);
}

static bool has_step_for(const struct finding *finding, const char *path)
{
	for (size_t i = 0; i < finding->nr_steps; i++) {
		if (!strcmp(finding->steps[i].target, path))
			return true;
	}
	return false;
}

/* The quota of any cgroup above it counts too. */
static void note_quotas(pid_t pid, struct finding *finding)
{
	AUTO_FREE char *cgroup = cgroup_of(pid);

	for (char *end = cgroup ? strchr(cgroup, '\0') : NULL; end &&
	     end > cgroup; end = strrchr(cgroup, '/')) {
		AUTO_FREE char *path = NULL;
		AUTO_FREE char *quota = NULL;
		AUTO_FREE char *value = NULL;

		*end = '\0';
		path = xformat(CGROUP_ROOT "%s/cpu.max", cgroup);
		quota = file_read_trimmed(path);
		if (!quota || starts_with(quota, "max") || !strchr(quota, ' ') ||
		    has_step_for(finding, path))
			continue;
		value = xformat("max%s", strchr(quota, ' '));
		add_item(finding, "%s has %.*s us in every%s", cgroup, (int)strcspn(quota, " "),
			 quota, strchr(quota, ' '));
		add_step(finding, STEP_TEXT, path, value);
	}
}

void look_at_quotas(struct audit *audit)
{
	struct finding quotas = { 0 };

	visit_work(audit, note_quotas, &quotas);
	if (quotas.nr_items)
		add_draft(audit, &quotas, MARK_FIX,
			  "a quota keeps the tick running, and can throttle the work");
	else if (!access(CGROUP_ROOT "/cpu/cpu.cfs_quota_us", F_OK))
		unknown(audit, "rtla does not read those of cgroup v1");
	else
		fine(audit, "the work there has none");
}

static bool has_fair_server(void)
{
	return !access(FAIR_SERVER, F_OK) || kernel_is_at_least("6.12");
}

static void note_real_time(pid_t pid, struct finding *finding)
{
	int policy = sched_getscheduler(pid) & ~SCHED_RESET_ON_FORK;
	struct process thread;

	if ((policy == SCHED_FIFO || policy == SCHED_RR) && thread_read(pid, pid, &thread))
		add_item(finding, "%s:%d", thread.name, pid);
}

/* From Linux 6.12 the fair server has taken its place, but for real-time cgroups. */
void look_at_rt_throttling(struct audit *audit)
{
	AUTO_FREE char *runtime = file_read_trimmed(RT_RUNTIME);
	struct finding real_time = { 0 };

	if (!runtime)
		return;
	if (*runtime == '-') {
		fine(audit, "real-time tasks are not throttled");
		return;
	}
	visit_work(audit, note_real_time, &real_time);
	add_step(&real_time, STEP_TEXT, RT_RUNTIME, "-1");
	optional(add_draft(audit, &real_time, MARK_FIX,
			   "%sthe kernel stops a real-time task after %s us of each period",
			   has_fair_server() ? "with CONFIG_RT_GROUP_SCHED, " : "", runtime));
}

void look_at_fair_server(struct audit *audit)
{
	struct finding servers = { 0 };
	bool readable = !access(FAIR_SERVER, R_OK);

	if (!has_fair_server())
		return;
	cpuset_for_each(cpu, &audit->cpus) {
		AUTO_FREE char *path = xformat(FAIR_SERVER "/cpu%d/runtime", cpu);
		AUTO_FREE char *runtime = file_read_trimmed(path);

		if (!runtime || strcmp(runtime, "0") != 0)
			add_step(&servers, STEP_TEXT, path, "0");
	}
	if (servers.nr_steps)
		optional(add_draft(audit, &servers, MARK_FIX,
				   "%s an ordinary task that waits takes time from a real-time one",
				   readable ? "it is on, so" :
				   "unless it is off, which only debugfs tells,"));
	else
		fine(audit, "it is off there");
}

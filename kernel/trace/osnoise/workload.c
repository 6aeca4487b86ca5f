// SPDX-License-Identifier: GPL-2.0
/*
 * The workload_pid file: which task stands in for the sampling loop on each CPU.
 *
 * A task is held by reference, so the reuse of its PID means nothing. It is
 * changed like all that the hotplug callbacks use. Callers hold osnoise_mutex.
 */
#include <linux/cpu.h>
#include <linux/pid.h>
#include <linux/sched/task.h>
#include <linux/string.h>

#include "osnoise.h"

static DEFINE_PER_CPU(struct task_struct *, chosen);
/* What was chosen before the owner came. */
static DEFINE_PER_CPU(struct task_struct *, set_aside);

bool osnoise_task_is_pinned(const struct task_struct *task, unsigned int cpu)
{
	return cpumask_equal(&task->cpus_mask, cpumask_of(cpu));
}

/* A choice lapses once its watch has ended. */
struct task_struct *osnoise_workload_of(unsigned int cpu)
{
	return osnoise_watch_fate(cpu) ? NULL : per_cpu(chosen, cpu);
}

bool osnoise_workloads_exist(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		if (per_cpu(chosen, cpu))
			return true;
	}
	return false;
}

void osnoise_workload_show(struct seq_file *m, unsigned int cpu)
{
	struct task_struct *task = osnoise_workload_of(cpu);

	if (task && !(READ_ONCE(task->flags) & PF_EXITING))
		seq_printf(m, "%u:%d\n", cpu, task_pid_vnr(task));
}

/* Returns the task that was there, whose reference is now the caller's. */
static struct task_struct *exchange(unsigned int cpu, struct task_struct *task)
{
	swap(task, per_cpu(chosen, cpu));
	osnoise_watch_forget(cpu);
	return task;
}

static int choose(unsigned int cpu, struct task_struct **task)
{
	int err;

	guard(cpus_read_lock)();
	osnoise_cpu_suspend(cpu);
	*task = exchange(cpu, *task);
	err = osnoise_cpu_resume(cpu);
	if (err) {
		osnoise_cpu_suspend(cpu);
		*task = exchange(cpu, *task);
		osnoise_cpu_resume(cpu);
	}
	return err;
}

static struct task_struct *find_task(pid_t nr, unsigned int cpu)
{
	struct task_struct *task;

	guard(rcu)();
	task = pid_task(find_vpid(nr), PIDTYPE_PID);
	if (!task || (READ_ONCE(task->flags) & PF_EXITING))
		return ERR_PTR(-ESRCH);
	if (!osnoise_task_is_pinned(task, cpu) || task == per_cpu(osnoise_per_cpu, cpu).task)
		return ERR_PTR(-EINVAL);
	return get_task_struct(task);
}

int osnoise_workload_store(const struct osnoise_file *desc, const char *text)
{
	struct task_struct *task = NULL;
	char copy[32], *rest = copy;
	unsigned int cpu;
	pid_t nr;
	int err;

	if (strscpy(copy, text, sizeof(copy)) < 0)
		return -EINVAL;
	err = kstrtouint(strim(strsep(&rest, ":")), 10, &cpu);
	err = err ?: rest ? kstrtoint(strim(rest), 10, &nr) : -EINVAL;
	if (err)
		return err;
	if (nr < 0 || cpu >= nr_cpu_ids || !cpu_possible(cpu))
		return -EINVAL;

	if (nr)
		task = find_task(nr, cpu);
	if (IS_ERR(task))
		return PTR_ERR(task);

	/* The probes come before the first watch, and go after the last. */
	err = osnoise_probes_update(task) ?: choose(cpu, &task);
	osnoise_probes_update(false);
	if (task)
		put_task_struct(task);
	return err;
}

/* With no session. An owner starts with no choices, and the old ones return when it goes. */
void osnoise_workloads_set_aside(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		bool lapsed = osnoise_watch_fate(cpu);
		struct task_struct *task = exchange(cpu, NULL);

		if (task && lapsed)
			put_task_struct(task);
		else
			per_cpu(set_aside, cpu) = task;
	}
}

/* With no session. If none were set aside, this drops them all. */
void osnoise_workloads_restore(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		struct task_struct *task = exchange(cpu, per_cpu(set_aside, cpu));

		per_cpu(set_aside, cpu) = NULL;
		if (task)
			put_task_struct(task);
	}
}

// SPDX-License-Identifier: GPL-2.0
/* The table of remedies. To add one, add a row, and write its look(). */
#include "isolation/looks.h"
#include "isolation/remedies.h"

#define OPT_IN		true
/* More commands than this are better left to apply. */
#define MAX_COMMANDS	4

const struct remedy remedies[REMEDIES] = {
	[REMEDY_TICK] = { "tick", "tick", look_at_tick, "boot with nohz_full={cpus}",
		"system calls and interrupts on those CPUs take longer" },
	[REMEDY_RCU] = { "rcu", "RCU", look_at_rcu, "boot with rcu_nocbs={cpus}",
		"the housekeeping CPUs run those callbacks" },
	[REMEDY_PARTITION] = { "partition", "scheduler", look_at_scheduler,
			       "rtla isolation apply -c {cpus}",
		"all else shares the housekeeping CPUs, and the work must pin each of its threads" },
	[REMEDY_IRQBALANCE] = { "irqbalance", "irqbalance", look_at_irqbalance,
		"set IRQBALANCE_BANNED_CPULIST={cpus} for irqbalance", "irqbalance is restarted",
		"[irqbalance]\nbanned_cpus={cpus}" },
	[REMEDY_IRQS] = { "irqs", "IRQs", look_at_irqs,
			  "rtla isolation apply -c {cpus} --only irqbalance,irqs",
		"the housekeeping CPUs take those interrupts" },
	[REMEDY_WORKQUEUES] = { "workqueues", "workqueues", look_at_workqueues,
		"rtla isolation apply -c {cpus} --only workqueues",
				"the housekeeping CPUs do that work",
		"[sysfs]\n/sys/devices/virtual/workqueue/cpumask={mask}" },
	[REMEDY_TASKS] = { "tasks", "tasks", look_at_tasks, "rtla isolation apply -c {cpus}",
		"those tasks share the housekeeping CPUs", "[scheduler]\nisolated_cores={cpus}" },
	[REMEDY_KERNEL_THREADS] = { "kernel-threads", "tasks", look_at_kernel_threads,
		"rtla isolation apply -c {cpus}", "those tasks share the housekeeping CPUs" },
	[REMEDY_SMT] = { "smt", "SMT", look_at_siblings, "isolate whole cores",
		"the machine loses those CPUs, and taking them offline disturbs every other", NULL,
			 OPT_IN },
	[REMEDY_STEERING] = { "steering", "network", look_at_steering,
		"take CPU {cpus} out of /sys/class/net/*/queues/rx-*/rps_cpus",
			      "the housekeeping CPUs process those packets" },
	[REMEDY_WATCHDOGS] = { "watchdogs", "watchdogs", look_at_watchdogs,
		"sysctl kernel.watchdog_cpumask={others}", "a lockup of those CPUs is not reported",
		"[sysctl]\nkernel.watchdog_cpumask={others}" },
	[REMEDY_CLOCKSOURCE] = { "clocksource", "clocksource", look_at_clocksource,
				 "boot with tsc=nowatchdog",
		"a TSC that drifts goes unnoticed" },
	[REMEDY_HUGE_PAGES] = { "huge-pages", "huge pages", look_at_huge_pages,
		"echo madvise > /sys/kernel/mm/transparent_hugepage/enabled",
		"on the whole machine, a program gets huge pages only if it asks",
				"[vm]\ntransparent_hugepages=madvise" },
	[REMEDY_FREQUENCY] = { "frequency", "frequency", look_at_frequency,
		"cpupower -c {cpus} frequency-set -g performance",
			       "more power, also for CPUs that share the clock",
		"[cpu]\ngovernor=performance" },
	[REMEDY_IDLE_STATES] = { "idle-states", "idle states", look_at_idle_states,
		"rtla isolation apply -c {cpus} --only idle-states",
				 "more power, and less turbo for the other cores",
		"[cpu]\nforce_latency=10" },
	[REMEDY_NUMA] = { "numa-balancing", "NUMA", look_at_numa_balancing,
			  "sysctl kernel.numa_balancing=0",
		"on the whole machine, memory stays on the node where it was first used",
			  "[sysctl]\nkernel.numa_balancing=0" },
	[REMEDY_KSM] = { "ksm", "KSM", look_at_ksm, "echo 0 > /sys/kernel/mm/ksm/run",
		"no more pages are merged, so virtual machines may need more memory",
			 "[sysfs]\n/sys/kernel/mm/ksm/run=0" },
	[REMEDY_STATISTICS] = { "statistics", "statistics", look_at_statistics,
				"sysctl vm.stat_interval=300",
		"the counts in /proc/vmstat and /proc/meminfo lag a little",
				"[sysctl]\nvm.stat_interval=300" },
	[REMEDY_EXPEDITED_RCU] = { "rcu-normal", "RCU waits", look_at_expedited_rcu,
				   "echo 1 > /sys/kernel/rcu_normal",
		"on the whole machine, unmounting and ending a container take longer",
				   "[sysfs]\n/sys/kernel/rcu_normal=1" },
	[REMEDY_QUOTA] = { "quota", "CPU quota", look_at_quotas,
			   "remove any CPU quota from the program's cgroup",
		"nothing limits that cgroup's CPU time any more", NULL, OPT_IN },
	[REMEDY_RT_THROTTLING] = { "rt-throttling", "RT limit", look_at_rt_throttling,
				   "sysctl kernel.sched_rt_runtime_us=-1",
		"on every CPU, a real-time task that never sleeps starves all else, and can hang the machine",
		"[sysctl]\nkernel.sched_rt_runtime_us=-1", OPT_IN },
	[REMEDY_FAIR_SERVER] = { "fair-server", "fair server", look_at_fair_server,
		"rtla isolation apply -c {cpus} --only fair-server",
		"a real-time task that never sleeps starves the kernel's threads there, and can hang the machine", NULL, OPT_IN },
	[REMEDY_MCE] = { "mce", "MCE polling", look_at_mce_polling,
		"echo 0 > /sys/devices/system/machinecheck/machinecheck0/check_interval",
		"no CPU polls any more, so corrected hardware errors may go unreported",
		"[sysfs]\n/sys/devices/system/machinecheck/machinecheck0/check_interval=0",
			 OPT_IN },
	[REMEDY_TIMER_MIGRATION] = { "timer-migration", "timers", look_at_timer_migration,
				     "sysctl kernel.timer_migration=1",
		"on the whole machine, a task's timer may fire on another CPU, and so later",
		"[sysctl]\nkernel.timer_migration=1", OPT_IN },
	[REMEDY_SKEW_TICK] = { "skew-tick", "tick skew", look_at_skew_tick, "boot with skew_tick=1",
			       "more power", NULL, OPT_IN },
	[REMEDY_IDLE_POLL] = { "idle-poll", "idle polling", look_at_idle_poll,
			       "on x86, boot with idle=poll",
		"every idle CPU spins and keeps its tick; a CPU that is busy still gets the IPI",
			       NULL, OPT_IN },
};

void audit_look(struct audit *audit, enum remedy_id id)
{
	size_t first = audit->nr_findings;

	remedies[id].look(audit);
	for (size_t i = first; i < audit->nr_findings; i++) {
		struct finding *finding = &audit->findings[i];

		finding->remedy = id;
		finding->topic = remedies[id].topic;
		if (finding->optional && (audit->request.with & BIT(id))) {
			finding->optional = false;
			finding->mark = MARK_FIX;
		}
	}
}

void audit_check(struct audit *audit)
{
	for_each_remedy(id) {
		if (!(audit->request.without & BIT(id)))
			audit_look(audit, id);
	}
}

bool audit_would_apply(const struct audit *audit, const struct finding *finding)
{
	return finding->mark == MARK_FIX && finding->nr_steps &&
	       (!remedies[finding->remedy].opt_in || (audit->request.with & BIT(finding->remedy)));
}

char *finding_fix(const struct audit *audit, const struct finding *finding)
{
	char *text;

	if (finding->advice || !finding->nr_steps)
		return finding->advice ? xformat("%s", finding->advice) : NULL;
	if (finding->nr_steps > MAX_COMMANDS || finding->in_order)
		return xformat("rtla isolation apply -c %s --only %s", audit->list,
			       remedies[finding->remedy].name);

	text = step_command(finding->steps);
	for (size_t i = 1; i < finding->nr_steps; i++) {
		AUTO_FREE char *command = step_command(&finding->steps[i]);
		AUTO_FREE char *before = text;

		text = xformat("%s; %s", before, command);
	}
	return text;
}

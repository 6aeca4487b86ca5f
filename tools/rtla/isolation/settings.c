// SPDX-License-Identifier: GPL-2.0
/* The remedies that are one setting of the kernel's each. */
#include <unistd.h>

#include "isolation/looks.h"
#include "machine/host.h"
#include "machine/partitions.h"
#include "util/file.h"

#define WORKQUEUES	"/sys/devices/virtual/workqueue"
/* As tuned's profiles for isolated CPUs have it */
#define RARE_STATISTICS_S	10

/* -1 if the kernel has no such setting. */
static long number_in(const char *path)
{
	AUTO_FREE char *text = file_read(path);

	return text ? strtol(text, NULL, 10) : -1;
}

static struct finding *set_to(struct finding *finding, const char *path, const char *value)
{
	add_step(finding, STEP_TEXT, path, value);
	return finding;
}

/* From Linux 6.8 an isolated partition takes its CPUs out of the mask. */
void look_at_workqueues(struct audit *audit)
{
	struct finding mask = { 0 };
	int overlap = audit->partition_planned &&
		      !access(WORKQUEUES "/cpumask_isolated", F_OK) ? 0 :
		      narrow_file(audit, &mask, STEP_MASK, WORKQUEUES "/cpumask");

	if (overlap > 0)
		add_draft(audit, &mask, MARK_FIX, "unbound work may run there");
	else if (overlap < 0)
		unknown(audit, WORKQUEUES "/cpumask cannot be read");
	else
		fine(audit, "unbound work runs elsewhere");
}

void look_at_watchdogs(struct audit *audit)
{
	struct finding mask = { 0 };

	if (number_in("/proc/sys/kernel/watchdog") > 0 &&
	    narrow_file(audit, &mask, STEP_LIST, "/proc/sys/kernel/watchdog_cpumask") > 0)
		add_draft(audit, &mask, MARK_FIX, "the lockup detectors run there");
	else
		fine(audit, "the lockup detectors do not run there");
}

void look_at_huge_pages(struct audit *audit)
{
	static const char path[] = "/sys/kernel/mm/transparent_hugepage/enabled";

	if (file_has(path, "[always]"))
		add_step(problem(audit, "khugepaged may remap any process, which takes IPIs"),
			 STEP_CHOICE, path, "madvise");
	else
		fine(audit, "no process gets transparent ones unasked");
}

void look_at_numa_balancing(struct audit *audit)
{
	static const char path[] = "/proc/sys/kernel/numa_balancing";

	if (number_in(path) > 0)
		set_to(problem(audit,
			       "balancing unmaps the work's pages, which takes page faults and IPIs"), path, "0");
	else
		fine(audit, "pages are not moved between nodes");
}

void look_at_ksm(struct audit *audit)
{
	static const char path[] = "/sys/kernel/mm/ksm/run";

	if (number_in(path) == 1)
		set_to(problem(audit,
			       "it merges the pages of programs that allow it, which takes IPIs"),
		       path, "0");
	else
		fine(audit, "no pages are being merged");
}

/*
 * vmstat_shepherd() passes over CPUs that are isolated at boot from Linux 6.4, and partitions from
 * 6.8.
 */
static bool statistics_skip(const struct audit *audit)
{
	AUTO_CPUSET(skipped);

	if (!access(CGROUP_ROOT "/cpuset.cpus.isolated", F_OK)) {
		cpuset_read_isolated(&skipped);
		return audit->partition_planned || cpuset_contains(&skipped, &audit->cpus);
	}
	cpuset_read(&skipped, ISOLCPUS);
	cpuset_read(&skipped, NOHZ_FULL_CPUS);
	return kernel_is_at_least("6.4") && cpuset_contains(&skipped, &audit->cpus);
}

void look_at_statistics(struct audit *audit)
{
	static const char path[] = "/proc/sys/vm/stat_interval";
	long seconds = number_in(path);
	struct finding *finding;

	if (statistics_skip(audit) || seconds < 0 || seconds >= 300) {
		fine(audit, "those on memory are seldom or never gathered there");
		return;
	}
	finding = set_to(problem(audit, "those on memory are gathered there every %ld s", seconds),
			 path, "300");
	if (seconds >= RARE_STATISTICS_S)
		optional(finding);
}

/* RCU need not interrupt a nohz_full CPU that is in user space. */
void look_at_expedited_rcu(struct audit *audit)
{
	static const char path[] = "/sys/kernel/rcu_normal";
	AUTO_CPUSET(tickless);

	cpuset_read(&tickless, NOHZ_FULL_CPUS);
	if (number_in(path))
		fine(audit, "none is hurried with IPIs");
	else if (cpuset_contains(&tickless, &audit->cpus))
		optional(set_to(problem(audit,
					"an expedited one interrupts those CPUs while they are in the kernel"), path, "1"));
	else
		set_to(problem(audit,
			       "an expedited one, as for an unmount, interrupts every busy CPU"),
		       path, "1");
}

/* Each CPU has a file, and they all stand for one setting. */
void look_at_mce_polling(struct audit *audit)
{
	static const char path[] = "/sys/devices/system/machinecheck/machinecheck0/check_interval";
	long seconds = number_in(path);

	if (seconds > 0)
		optional(set_to(problem(audit,
					"each CPU polls for corrected hardware errors every %ld s",
					seconds), path, "0"));
	else
		fine(audit, "no CPU polls for hardware errors");
}

void look_at_timer_migration(struct audit *audit)
{
	static const char path[] = "/proc/sys/kernel/timer_migration";

	if (number_in(path))
		fine(audit, "the kernel may move them to other CPUs");
	else
		optional(set_to(problem(audit, "each stays on the CPU that has set it"), path,
				"1"));
}

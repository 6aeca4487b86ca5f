// SPDX-License-Identifier: GPL-2.0
/* The checks of rtla isolation. Each adds a finding, and each problem comes with its fix. */
#include <ctype.h>
#include <dirent.h>
#include <glob.h>
#include <string.h>
#include <unistd.h>

#include "machine/audit.h"
#include "machine/process.h"
#include "util/file.h"

#define CPU_DIR		"/sys/devices/system/cpu"
#define MAX_NAMED	6
/* A deeper state takes longer to leave than most isolated work can wait. */
#define SLOW_IDLE_US	10

static void add(struct audit *audit, enum mark mark, char *text, char *fix)
{
	*APPEND(audit->findings, audit->nr_findings) =
		(struct finding) { audit->topic, mark, text, fix };
}

#define fine(audit, ...)		add(audit, MARK_OK, xformat(__VA_ARGS__), NULL)
#define unknown(audit, ...)		add(audit, MARK_UNKNOWN, xformat(__VA_ARGS__), NULL)
#define problem(audit, fix, ...)	add(audit, MARK_FIX, xformat(__VA_ARGS__), fix)

/* The first few of many things, by name. */
struct names {
	char text[256];
	size_t count;
};

static void name_one(struct names *names, const char *name, long number)
{
	size_t used = strlen(names->text);

	if (names->count < MAX_NAMED)
		snprintf(names->text + used, sizeof(names->text) - used, "%s%.24s:%ld",
			 used ? ", " : "", name, number);
	else if (names->count == MAX_NAMED)
		snprintf(names->text + used, sizeof(names->text) - used, ", ...");
	names->count++;
	printable(names->text);
}

static bool overlaps(const struct audit *audit, const struct cpuset *set)
{
	cpuset_for_each(cpu, &audit->cpus) {
		if (cpuset_has(set, cpu))
			return true;
	}
	return false;
}

/* -1 if the file cannot be read. */
static int list_overlaps(const struct audit *audit, const char *path)
{
	struct cpuset set = { 0 };
	int result = cpuset_read(&set, path) ? -1 : overlaps(audit, &set);

	cpuset_free(&set);
	return result;
}

static int mask_overlaps(const struct audit *audit, const char *path)
{
	AUTO_FREE char *mask = file_read(path);
	int cpu = 0;

	for (size_t i = mask ? strlen(mask) : 0; i--;) {
		long digit = strtol((char[]) { mask[i], '\0' }, NULL, 16);

		for (int bit = 0; bit < 4 && isxdigit((unsigned char)mask[i]); bit++, cpu++) {
			if ((digit >> bit & 1) && cpuset_has(&audit->cpus, cpu))
				return 1;
		}
	}
	return mask ? 0 : -1;
}

/* The audited CPUs that @set lacks, as a list; it is empty if there are none. Frees @set. */
static char *missing_from(const struct audit *audit, struct cpuset *set)
{
	struct cpuset missing = { 0 };
	char *list;

	cpuset_for_each(cpu, &audit->cpus) {
		if (!cpuset_has(set, cpu))
			cpuset_add(&missing, cpu);
	}
	list = cpuset_format(&missing);
	cpuset_free(&missing);
	cpuset_free(set);
	return list;
}

/* The value of a boot parameter, or NULL. The caller frees it. */
static char *parameter(const struct audit *audit, const char *name)
{
	AUTO_FREE char *key = xformat(" %s=", name);
	const char *at = strstr(audit->cmdline, key);

	return at ? xformat("%.*s", (int)strcspn(at + strlen(key), " \n"), at + strlen(key)) : NULL;
}

static void check_tick(struct audit *audit)
{
	struct cpuset set = { 0 };
	bool supported = !access(CPU_DIR "/nohz_full", F_OK);
	AUTO_FREE char *missing = NULL;

	cpuset_read(&set, CPU_DIR "/nohz_full");
	missing = missing_from(audit, &set);
	if (!*missing)
		fine(audit, "it stops (nohz_full)");
	else
		problem(audit,
			xformat("%sboot with nohz_full=%s",
				supported ? "" : "use a kernel with CONFIG_NO_HZ_FULL, and ",
				audit->list),
			"it never stops on CPU %s", missing);
}

static bool is_offload_thread(const struct process *process, void *unused)
{
	return process->kernel && starts_with(process->name, "rcuog/");
}

/* No file lists the offloaded CPUs, and every CPU has RCU threads once any one is offloaded. */
static void check_rcu(struct audit *audit)
{
	AUTO_FREE char *list = parameter(audit, "rcu_nocbs");
	AUTO_FREE char *missing = NULL;
	struct cpuset set = { 0 };

	cpuset_read(&set, CPU_DIR "/nohz_full");
	if (list && cpuset_parse(&set, list, &audit->cpus)) {
		unknown(audit, "rcu_nocbs=%s is a list that rtla cannot read", list);
		cpuset_free(&set);
		return;
	}
	/* CONFIG_RCU_NOCB_CPU_DEFAULT_ALL */
	if (!cpuset_count(&set) && !strstr(audit->cmdline, " rcu_nocbs") &&
	    process_find(is_offload_thread, NULL))
		cpuset_parse(&set, "all", &audit->cpus);

	missing = missing_from(audit, &set);
	if (*missing)
		problem(audit, xformat("boot with rcu_nocbs=%s", audit->list),
			"its callbacks run on CPU %s", missing);
	else
		fine(audit, "its callbacks are offloaded");
}

static void check_domains(struct audit *audit)
{
	struct cpuset set = { 0 };
	AUTO_FREE char *missing = NULL;

	cpuset_read(&set, CPU_DIR "/isolated");
	cpuset_read(&set, "/sys/fs/cgroup/cpuset.cpus.isolated");
	missing = missing_from(audit, &set);
	if (*missing)
		problem(audit,
			xformat("boot with isolcpus=managed_irq,domain,%s, or make them a cpuset whose cpuset.cpus.partition is isolated",
				audit->list),
			"it balances tasks onto CPU %s", missing);
	else
		fine(audit, "it does not balance tasks onto them");
}

/* A handler's name is a directory in that of its IRQ. NULL if it has none. */
static char *irq_name(long irq)
{
	AUTO_FREE char *path = xformat("/proc/irq/%ld", irq);
	DIR *dir = opendir(path);
	const struct dirent *entry;
	char *name = NULL;

	while (dir && !name && (entry = readdir(dir))) {
		if (entry->d_type == DT_DIR && entry->d_name[0] != '.')
			name = xformat("%s", entry->d_name);
	}
	if (dir)
		closedir(dir);
	return name;
}

static void check_irqs(struct audit *audit)
{
	struct names names = { 0 };
	glob_t found;

	if (glob("/proc/irq/*/smp_affinity_list", 0, NULL, &found)) {
		unknown(audit, "/proc/irq cannot be read");
		return;
	}
	for (size_t i = 0; i < found.gl_pathc; i++) {
		long irq = strtol(found.gl_pathv[i] + strlen("/proc/irq/"), NULL, 10);
		AUTO_FREE char *name = irq_name(irq);

		if (name && list_overlaps(audit, found.gl_pathv[i]) > 0)
			name_one(&names, name, irq);
	}
	globfree(&found);

	if (names.count)
		problem(audit,
			xformat("for f in /proc/irq/*/smp_affinity_list; do echo %s > $f; done",
				audit->other_list),
			"%zu may be routed there: %s", names.count, names.text);
	else
		fine(audit, "none may be routed there");
	if (mask_overlaps(audit, "/proc/irq/default_smp_affinity") > 0)
		problem(audit,
			xformat("echo %s > /proc/irq/default_smp_affinity", audit->other_mask),
			"new ones may be routed there");
}

static void check_workqueues(struct audit *audit)
{
	static const char path[] = "/sys/devices/virtual/workqueue/cpumask";
	int overlap = mask_overlaps(audit, path);

	if (overlap > 0)
		problem(audit, xformat("echo %s > %s", audit->other_mask, path),
			"unbound work may run there");
	else if (overlap < 0)
		unknown(audit, "%s cannot be read", path);
	else
		fine(audit, "unbound work runs elsewhere");
}

struct task_search {
	const struct audit *audit;
	struct names user, kernel;
	pid_t first_user, first_kernel;
};

static bool may_run_there(const struct audit *audit, pid_t pid)
{
	AUTO_FREE char *pattern = xformat("/proc/%d/task/*", pid);
	bool result = false;
	glob_t found;

	if (glob(pattern, GLOB_NOSORT, NULL, &found))
		return false;
	for (size_t i = 0; i < found.gl_pathc && !result; i++) {
		struct cpuset set = { 0 };

		if (!cpuset_get_affinity(&set, (pid_t)strtol(strrchr(found.gl_pathv[i], '/') + 1,
							     NULL, 10)))
			result = overlaps(audit, &set);
		cpuset_free(&set);
	}
	globfree(&found);
	return result;
}

/* A kernel thread whose affinity is fixed belongs to its CPU, or to a workqueue. */
static bool note_task(const struct process *process, void *context)
{
	struct task_search *search = context;
	pid_t *first = process->kernel ? &search->first_kernel : &search->first_user;

	if (process->pid == getpid() || process->state == 'Z' || process->bound ||
	    !may_run_there(search->audit, process->pid))
		return false;
	name_one(process->kernel ? &search->kernel : &search->user, process->name, process->pid);
	*first = *first ? *first : process->pid;
	return false;
}

static void check_tasks(struct audit *audit)
{
	struct task_search search = { .audit = audit };

	process_find(note_task, &search);
	if (search.user.count)
		problem(audit,
			xformat("taskset -apc %s %d, and so on, unless it is the isolated work",
				audit->other_list, search.first_user),
			"%zu may run there: %s", search.user.count, search.user.text);
	else
		fine(audit, "no process may run there");

	if (search.kernel.count)
		problem(audit,
			xformat("taskset -pc %s %d, and so on", audit->other_list,
				search.first_kernel),
			"%zu kernel threads may run there: %s", search.kernel.count,
			search.kernel.text);
	else
		fine(audit, "no kernel thread may, other than their own");
}

static void check_siblings(struct audit *audit)
{
	cpuset_for_each(cpu, &audit->cpus) {
		AUTO_FREE char *path = xformat(CPU_DIR "/cpu%d/topology/thread_siblings_list", cpu);
		struct cpuset siblings = { 0 };
		int other;

		cpuset_read(&siblings, path);
		cpuset_subtract(&siblings, &audit->cpus);
		other = cpuset_next(&siblings, -1);
		cpuset_free(&siblings);
		if (other >= 0) {
			problem(audit,
				xformat("isolate CPU %d too, or: echo off > " CPU_DIR
					"/smt/control",
					other),
				"CPU %d shares its core with CPU %d", cpu, other);
			return;
		}
	}
	fine(audit, "they share no core with the other CPUs");
}

static void check_steering(struct audit *audit)
{
	size_t before = audit->nr_findings;
	glob_t found;

	if (!glob("/sys/class/net/*/queues/rx-*/rps_cpus", 0, NULL, &found)) {
		for (size_t i = 0; i < found.gl_pathc && audit->nr_findings == before; i++) {
			if (mask_overlaps(audit, found.gl_pathv[i]) > 0)
				problem(audit,
					xformat("echo %s | tee /sys/class/net/DEVICE/queues/rx-*/rps_cpus",
						audit->other_mask),
					"%s includes them", printable(found.gl_pathv[i]));
		}
		globfree(&found);
	}
	if (audit->nr_findings == before)
		fine(audit, "no packets are steered there");
}

static void check_watchdogs(struct audit *audit)
{
	if (file_has("/proc/sys/kernel/watchdog", "1") &&
	    list_overlaps(audit, "/proc/sys/kernel/watchdog_cpumask") > 0)
		problem(audit, xformat("sysctl kernel.watchdog_cpumask=%s", audit->other_list),
			"the lockup detectors run there");
	else
		fine(audit, "the lockup detectors do not run there");
}

static void check_clocksource(struct audit *audit)
{
	AUTO_FREE char *text =
		file_read("/sys/devices/system/clocksource/clocksource0/current_clocksource");
	AUTO_FREE char *tsc = parameter(audit, "tsc");
	const char *name = text ? trim(text) : NULL;

	if (!name)
		unknown(audit, "it cannot be read");
	else if (!strcmp(name, "hpet") || !strcmp(name, "acpi_pm") || strstr(name, "jiffies"))
		problem(audit, xformat("dmesg | grep -i tsc"),
			"%s is slow, and the tick may not stop with it", name);
	else if (!strcmp(name, "tsc") &&
		 !(tsc && (strstr(tsc, "reliable") || strstr(tsc, "nowatchdog"))))
		problem(audit, xformat("boot with tsc=nowatchdog"),
			"the TSC's watchdog may visit every CPU");
	else
		fine(audit, "%s", name);
}

static void check_huge_pages(struct audit *audit)
{
	static const char path[] = "/sys/kernel/mm/transparent_hugepage/enabled";

	if (file_has(path, "[always]"))
		problem(audit, xformat("echo never > %s", path),
			"khugepaged may remap any process, which takes IPIs");
	else
		fine(audit, "no process gets transparent ones unasked");
}

static void check_frequency(struct audit *audit)
{
	cpuset_for_each(cpu, &audit->cpus) {
		AUTO_FREE char *path = xformat(CPU_DIR "/cpu%d/cpufreq/scaling_governor", cpu);
		AUTO_FREE char *governor = file_read(path);

		if (governor && strcmp(trim(governor), "performance") != 0) {
			problem(audit,
				xformat("cpupower -c %s frequency-set -g performance", audit->list),
				"CPU %d has the %s governor", cpu, governor);
			return;
		}
	}
	fine(audit, "the kernel does not vary it");
}

static void check_idle(struct audit *audit)
{
	cpuset_for_each(cpu, &audit->cpus) {
		for (int state = 0; ; state++) {
			AUTO_FREE char *dir = xformat(CPU_DIR "/cpu%d/cpuidle/state%d", cpu, state);
			AUTO_FREE char *path = xformat("%s/latency", dir);
			AUTO_FREE char *disable = xformat("%s/disable", dir);
			AUTO_FREE char *latency = file_read(path);

			if (!latency)
				break;
			if (strtol(latency, NULL, 10) <= SLOW_IDLE_US || file_has(disable, "1"))
				continue;
			problem(audit,
				xformat("cpupower -c %s idle-set -D %d", audit->list,
					SLOW_IDLE_US + 1),
				"CPU %d may enter state %d, which takes %s us to leave", cpu, state,
				trim(latency));
			return;
		}
	}
	fine(audit, "none that is slow to leave is enabled");
}

void audit_check(struct audit *audit)
{
	static const struct {
		const char *topic;
		void (*check)(struct audit *audit);
	} checks[] = {
		{ "tick", check_tick },
		{ "RCU", check_rcu },
		{ "scheduler", check_domains },
		{ "IRQs", check_irqs },
		{ "workqueues", check_workqueues },
		{ "tasks", check_tasks },
		{ "SMT", check_siblings },
		{ "network", check_steering },
		{ "watchdogs", check_watchdogs },
		{ "clocksource", check_clocksource },
		{ "huge pages", check_huge_pages },
		{ "frequency", check_frequency },
		{ "idle states", check_idle },
	};

	for (size_t i = 0; i < ARRAY_SIZE(checks); i++) {
		audit->topic = checks[i].topic;
		checks[i].check(audit);
	}
}

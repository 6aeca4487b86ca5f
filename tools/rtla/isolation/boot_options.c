// SPDX-License-Identifier: GPL-2.0
/* The remedies that only a reboot can apply. */
#include <glob.h>
#include <string.h>
#include <unistd.h>

#include "isolation/cmdline.h"
#include "isolation/looks.h"
#include "machine/process.h"
#include "util/file.h"

static void needs_kernel(struct finding *finding, const char *option)
{
	AUTO_FREE char *advice = finding->advice;

	finding->advice = xformat("use a kernel with %s, and %s", option, advice);
}

static bool polls_in_idle(const struct audit *audit)
{
	AUTO_FREE char *idle = boot_value(audit, "idle");

	return idle && !strcmp(idle, "poll");
}

void look_at_tick(struct audit *audit)
{
	AUTO_FREE char *missing = NULL;
	struct finding *finding;
	AUTO_CPUSET(tickless);

	cpuset_read(&tickless, NOHZ_FULL_CPUS);
	missing = missing_from(audit, &tickless);
	if (!*missing) {
		fine(audit, polls_in_idle(audit) ?
		     "it stops while one task runs (nohz_full), but with idle=poll not in idle" :
						   "it stops (nohz_full)");
		return;
	}

	finding = problem(audit, "it never stops on CPU %s", missing);
	needs_boot(finding, boot_cpu_parameter(audit, "nohz_full"));
	if (access(NOHZ_FULL_CPUS, F_OK))
		needs_kernel(finding, "CONFIG_NO_HZ_FULL");
	/* The boot CPU keeps the time for the others. */
	if (cpuset_has(&audit->cpus, 0)) {
		free(finding->advice);
		finding->advice =
			xformat("isolate other CPUs than 0, which keeps the time, and boot with nohz_full for those");
	}
}

static bool is_offload_thread(const struct process *process, void *unused)
{
	return process->kernel && starts_with(process->name, "rcuog/");
}

/* No file lists the offloaded CPUs, and a kernel that cannot offload ignores the parameter. */
void look_at_rcu(struct audit *audit)
{
	AUTO_FREE char *list = boot_value(audit, "rcu_nocbs");
	bool has_threads = process_find(is_offload_thread, NULL);
	AUTO_FREE char *missing = NULL;
	struct finding *finding;
	AUTO_CPUSET(offloaded);
	struct process kthreadd;

	if (!process_read(2, &kthreadd) || !kthreadd.kernel) {
		unknown(audit, "the kernel's threads are hidden here");
		return;
	}
	cpuset_read(&offloaded, NOHZ_FULL_CPUS);
	if (list && *list && cpuset_parse(&offloaded, list, &audit->cpus)) {
		unknown(audit, "rcu_nocbs=%s is a list that rtla cannot read", list);
		return;
	}
	/* CONFIG_RCU_NOCB_CPU_DEFAULT_ALL */
	if (!cpuset_count(&offloaded) && !list)
		cpuset_merge(&offloaded, &audit->cpus);
	if (!has_threads)
		cpuset_free(&offloaded);

	missing = missing_from(audit, &offloaded);
	if (!*missing) {
		fine(audit, "its callbacks are offloaded");
		return;
	}
	finding = problem(audit, "its callbacks run on CPU %s", missing);
	needs_boot(finding, boot_cpu_parameter(audit, "rcu_nocbs"));
	if (list && *list && !has_threads)
		needs_kernel(finding, "CONFIG_RCU_NOCB_CPU");
}

static size_t count_packages(void)
{
	AUTO_CPUSET(packages);
	glob_t found;

	if (glob(CPU_DIR "/cpu[0-9]*/topology/physical_package_id", GLOB_NOSORT, NULL, &found))
		return SIZE_MAX;
	for (size_t i = 0; i < found.gl_pathc; i++)
		cpuset_read(&packages, found.gl_pathv[i]);
	globfree(&found);
	return cpuset_count(&packages);
}

/*
 * The kernel drops the watchdog with tsc_reliable, which some hypervisors have, or with
 * constant_tsc, nonstop_tsc and tsc_adjust on up to four packages. These are their numbers. Reading
 * /proc/cpuinfo would send IPIs on some kernels.
 */
static bool tsc_is_trusted(void)
{
	AUTO_FREE char *features = file_read(CPU_DIR "/modalias");

	if (features && strstr(features, ",0077"))
		return true;
	return features && strstr(features, ",0068") && strstr(features, ",0078") &&
	       strstr(features, ",0121") && count_packages() <= 4;
}

void look_at_clocksource(struct audit *audit)
{
	AUTO_FREE char *name =
		file_read_trimmed("/sys/devices/system/clocksource/clocksource0/current_clocksource");
	bool unwatched = strstr(audit->cmdline, "tsc=reliable") ||
			 strstr(audit->cmdline, "tsc=nowatchdog");

	if (!name)
		unknown(audit, "it cannot be read");
	else if (!strcmp(name, "hpet") || !strcmp(name, "acpi_pm") || strstr(name, "jiffies"))
		problem(audit, "%s is slow, and the tick may not stop with it",
			name)->advice = xformat("dmesg | grep -i tsc");
	else if (!strcmp(name, "tsc") && !unwatched && !tsc_is_trusted())
		needs_boot(problem(audit, "the TSC's watchdog may visit every CPU"),
			   xformat("tsc=nowatchdog"));
	else
		fine(audit, "%s", name);
}

void look_at_skew_tick(struct audit *audit)
{
	AUTO_FREE char *skew = boot_value(audit, "skew_tick");

	if (skew && !strcmp(skew, "1"))
		fine(audit, "the CPUs tick at different times");
	else
		needs_boot(optional(problem(audit,
					    "all CPUs tick at once, and on a large machine contend for locks")),
			   xformat("skew_tick=1"));
}

void look_at_idle_poll(struct audit *audit)
{
#ifdef __x86_64__
	if (polls_in_idle(audit))
		fine(audit, "an idle CPU is woken with no IPI");
	else
		needs_boot(optional(problem(audit, "waking an idle CPU may take an IPI")),
			   xformat("idle=poll"));
#endif
}

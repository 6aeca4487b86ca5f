// SPDX-License-Identifier: GPL-2.0
/* The remedies for the processors themselves: their cores, their clocks and their sleep. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "isolation/looks.h"
#include "util/file.h"

/* A deeper state takes longer to leave than most isolated work can wait. */
#define SLOW_IDLE_US	10

/* Turning SMT off as a whole could take the isolated CPUs themselves offline. */
void look_at_siblings(struct audit *audit)
{
	AUTO_FREE char *list = NULL;
	struct finding *finding;
	AUTO_CPUSET(siblings);
	int first = -1;

	cpuset_for_each(cpu, &audit->cpus) {
		AUTO_FREE char *path = xformat(CPU_DIR "/cpu%d/topology/thread_siblings_list", cpu);

		cpuset_read(&siblings, path);
		first = first < 0 && !cpuset_contains(&audit->cpus, &siblings) ? cpu : first;
	}
	cpuset_subtract(&siblings, &audit->cpus);
	if (first < 0) {
		fine(audit, "they share no core with the other CPUs");
		return;
	}

	list = cpuset_format(&siblings);
	finding = problem(audit, "CPU %d shares its core with CPU %s", first, list);
	/* Work may run on an isolated sibling, and one CPU must be left for housekeeping. */
	if (!cpuset_contains(&audit->others, &siblings) ||
	    cpuset_contains(&siblings, &audit->others) ||
	    cpuset_has(&siblings, 0)) {
		finding->advice = xformat("choose whole cores to isolate");
		return;
	}
	finding->advice =
		xformat("isolate CPU %s too, or take it offline: rtla isolation apply -c %s --only smt", list, audit->list);
	cpuset_for_each(cpu, &siblings) {
		AUTO_FREE char *path = xformat(CPU_DIR "/cpu%d/online", cpu);

		add_step(finding, STEP_TEXT, path, "0");
	}
}

void look_at_frequency(struct audit *audit)
{
	struct finding governors = { 0 };
	AUTO_FREE char *first = NULL;

	cpuset_for_each(cpu, &audit->cpus) {
		AUTO_FREE char *path = xformat(CPU_DIR "/cpu%d/cpufreq/scaling_governor", cpu);
		AUTO_FREE char *governor = file_read_trimmed(path);

		if (!governor || !strcmp(governor, "performance"))
			continue;
		first = first ?: xformat("CPU %d has the %s governor", cpu, governor);
		add_step(&governors, STEP_TEXT, path, "performance");
	}
	if (first)
		add_draft(audit, &governors, MARK_FIX, "%s", first);
	else
		fine(audit, "the kernel does not vary it");
}

/* What tuned and others hold /dev/cpu_dma_latency at. Reading it asks for nothing. -1 without root. */
static long machine_latency_us(void)
{
	int fd = open("/dev/cpu_dma_latency", O_RDONLY | O_CLOEXEC);
	int32_t us = -1;

	if (fd >= 0 && read(fd, &us, sizeof(us)) != sizeof(us))
		us = -1;
	if (fd >= 0)
		close(fd);
	return us;
}

/* In a CPU's own limit, "0" is none at all, and "n/a" allows no latency. */
static long latency_limit_us(const char *path, long machine_us)
{
	AUTO_FREE char *text = file_read_trimmed(path);
	long us = !text || !strcmp(text, "0") ? INT32_MAX : strtol(text, NULL, 10);

	return machine_us >= 0 && machine_us < us ? machine_us : us;
}

/* Describes the first state that is too slow and may be entered, or returns NULL. */
static char *slow_state_of(int cpu, long limit_us)
{
	for (int state = 0; ; state++) {
		AUTO_FREE char *path = xformat(CPU_DIR "/cpu%d/cpuidle/state%d/latency", cpu,
					       state);
		AUTO_FREE char *disable = xformat(CPU_DIR "/cpu%d/cpuidle/state%d/disable", cpu,
						  state);
		AUTO_FREE char *text = file_read(path);
		long us = text ? strtol(text, NULL, 10) : 0;

		if (!text)
			return NULL;
		if (us > SLOW_IDLE_US && us <= limit_us && !file_has(disable, "1"))
			return xformat("CPU %d may enter state %d, which takes %ld us to leave",
				       cpu, state, us);
	}
}

void look_at_idle_states(struct audit *audit)
{
	AUTO_FREE char *value = xformat("%d", SLOW_IDLE_US);
	long machine_us = machine_latency_us();
	struct finding limits = { 0 };
	AUTO_FREE char *first = NULL;

	cpuset_for_each(cpu, &audit->cpus) {
		AUTO_FREE char *path = xformat(CPU_DIR "/cpu%d/power/pm_qos_resume_latency_us",
					       cpu);
		AUTO_FREE char *state = slow_state_of(cpu, latency_limit_us(path, machine_us));

		if (!state)
			continue;
		first = first ?: xformat("%s", state);
		add_step(&limits, STEP_TEXT, path, value);
	}
	if (first)
		add_draft(audit, &limits, MARK_FIX, "%s%s", first,
			  machine_us < 0 ?
			  ", unless /dev/cpu_dma_latency forbids it, which only root can see" : "");
	else
		fine(audit, "none that is slow to leave is enabled");
}

// SPDX-License-Identifier: GPL-2.0
/*
 * Starting and ending the user-space loops: a pinned process on each CPU.
 *
 * They are processes, not threads. A thread would get a TLB shootdown whenever
 * rtla unmapped anything.
 */
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "machine/partitions.h"
#include "machine/process.h"
#include "sampler/spinner.h"
#include "sampler/spinners.h"

/* A spinner that continues makes no system call to tell of a stop. */
#define STOP_POLL_NS	(5 * NS_PER_MS)

struct spinner_process {
	struct spinner *spinner;
	pid_t pid;		/* 0 once it has ended */
};

#define for_each_child(child, spinners) \
	for (struct spinner_process *child = (spinners)->children; \
	     child && child < (spinners)->children + (spinners)->stolen.nr_cpus; child++)

static void *map_shared(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	if (memory != MAP_FAILED)
		return memory;
	fail_errno("cannot map memory for the samplers");
	return NULL;
}

static void end_child(struct spinner_process *child)
{
	if (child->pid)
		child_kill(child->pid, NULL);
	child->pid = 0;
}

static bool child_lives(struct spinner_process *child)
{
	if (child->pid && waitpid(child->pid, NULL, WNOHANG))
		child->pid = 0;
	return child->pid;
}

/* Start or pause the spinners, and wait for each. One that is starved is killed. */
static void command(struct spinners *spinners, bool sample)
{
	unsigned int epoch = spin_command(spinners->control, sample);
	uint64_t limit = monotonic_ns() + STARVED_NS;

	for_each_child(child, spinners) {
		while ((int)(atomic_load(&child->spinner->epoch) - epoch) < 0 &&
		       child_lives(child)) {
			if (monotonic_ns() > limit)
				end_child(child);
			usleep(100);
		}
	}
}

static void count_steal(struct spinners *spinners)
{
	struct cpu_times *now = spinners->times ? cpu_times_read(&spinners->stolen) : NULL;

	for (size_t i = 0; now && i < spinners->stolen.nr_cpus; i++) {
		/* Without a steal clock it reads 0 for ever. */
		spinners->stolen.steal_timed |= now[i].steal_ns;
		if (now[i].listed && spinners->times[i].listed)
			spinners->stolen.cpus[i].steal_ns +=
				excess_u64(now[i].steal_ns, spinners->times[i].steal_ns);
	}
	free(spinners->times);
	spinners->times = now;
}

/* With its tick stopped, a CPU accounts for steal only when its spinner enters the kernel. */
static void count_last_steal(struct spinners *spinners)
{
	uint64_t limit = monotonic_ns() + STARVED_NS, sleeps;

	for_each_child(child, spinners) {
		while (spinners->times && child->pid && thread_is_runnable(child->pid, &sleeps) &&
		       monotonic_ns() < limit)
			usleep(100);
	}
	count_steal(spinners);
	free(spinners->times);
	spinners->times = NULL;
}

void spinners_arm(struct spinners *spinners)
{
	spinners->control->armed = true;
	for (size_t i = 0; i < spinners->stolen.nr_cpus; i++) {
		struct spinner *spinner = spinners->children[i].spinner;

		spinner->totals = (struct cpu_results) { .cpu = spinner->totals.cpu };
		spinners->stolen.cpus[i].steal_ns = 0;
		tally_hist_init(&spinner->hist, spinner->slots, &spinners->sampler->settings->hist);
	}
}

void spinners_pause(struct spinners *spinners)
{
	command(spinners, false);
	count_last_steal(spinners);
}

void spinners_acknowledge(struct spinners *spinners)
{
	atomic_store(&spinners->control->stopped, false);
	atomic_store(&spinners->control->stopping, false);
}

void spinners_start(struct spinners *spinners)
{
	spinners_pause(spinners);
	spinners_acknowledge(spinners);
	spinners->times = cpu_times_read(&spinners->stolen);
	command(spinners, true);
}

void spinners_service(struct spinners *spinners, struct stop *stop)
{
	eventfd_t wakes;

	eventfd_read(spinners->sampler->fd, &wakes);
	if (atomic_load(&spinners->control->stopped))
		*stop = spinners->control->stop;
}

void spinners_read(struct spinners *spinners, struct results *results, bool all)
{
	count_steal(spinners);
	results->steal_timed = spinners->stolen.steal_timed;
	for (size_t i = 0; i < results->nr_cpus; i++) {
		struct spinner_process *child = &spinners->children[i];
		struct cpu_results *cpu = &results->cpus[i];

		histogram_clear(&cpu->hist);
		*cpu = spin_totals(child->spinner);
		cpu->steal_ns = spinners->stolen.cpus[i].steal_ns;
		cpu->floor_ns = child->spinner->floor_ns;
		cpu->abandoned |= !child_lives(child);
		if (all)
			tally_hist_export(&child->spinner->hist, &cpu->hist);
	}
}

void spinners_close(struct spinners *spinners)
{
	for_each_child(child, spinners) {
		end_child(child);
		if (child->spinner)
			munmap(child->spinner, spinners->spinner_size);
	}
	if (spinners->control)
		munmap(spinners->control, sizeof(*spinners->control));
	if (spinners->sampler && spinners->sampler->fd >= 0)
		close(spinners->sampler->fd);
	free(spinners->times);
	results_free(&spinners->stolen);
	free(spinners->children);
}

/* A page fault would be noise of our own making, so touch everything first. */
static void run_child(const struct spinners *spinners, struct spinner *spinner, pid_t parent)
{
	AUTO_FREE char *name = xformat("rtla-spin/%d", spinner->totals.cpu);

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	prctl(PR_SET_NAME, name);
	if (getppid() != parent || move_to_cpu(spinner->totals.cpu, 0))
		return;

	tally_hist_init(&spinner->hist, spinner->slots, &spinners->sampler->settings->hist);
	mlockall(MCL_CURRENT);
	spin(spinners->control, spinner);
}

static int start_child(struct spinners *spinners, struct spinner_process *child, int cpu)
{
	pid_t parent = getpid(), pid;

	child->spinner = map_shared(spinners->spinner_size);
	if (!child->spinner)
		return -1;
	child->spinner->totals.cpu = cpu;

	pid = fork();
	if (pid < 0)
		return fail_errno("cannot start the sampler for CPU %d", cpu);
	if (!pid) {
		run_child(spinners, child->spinner, parent);
		_exit(EXIT_ERROR);
	}
	child->pid = pid;
	return 0;
}

int spinners_open(struct spinners *spinners, struct sampler *sampler,
		  const struct loop_probes *probes)
{
	*spinners = (struct spinners) {
		sampler,
		.spinner_size = sizeof(struct spinner) + tally_hist_size(&sampler->settings->hist),
	};
	results_init(&spinners->stolen, &sampler->placement->cpus);
	spinners->children = xalloc(spinners->stolen.nr_cpus, sizeof(*spinners->children));
	sampler->continues = sampler->request->continues;
	sampler->poll_ns = sampler->continues ? STOP_POLL_NS : 0;
	sampler->fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (sampler->fd < 0)
		return fail_errno("cannot make an eventfd");
	spinners->control = map_shared(sizeof(*spinners->control));
	if (!spinners->control)
		return -1;

	/* The spinners start at 0, so their first report shows that they are ready. */
	atomic_store(&spinners->control->epoch, 2);
	spinners->control->settings = sampler->settings;
	spinners->control->continues = sampler->continues;
	spinners->control->wake_fd = sampler->fd;
	spinners->control->probe_cpus = probes ? probes->cpus : NULL;
	spinners->control->records = probes ? probes->records : NULL;
	spinners->control->ns_per_cycle = spin_calibrate();

	for (size_t i = 0; i < spinners->stolen.nr_cpus; i++) {
		if (start_child(spinners, &spinners->children[i], spinners->stolen.cpus[i].cpu))
			return -1;
	}
	command(spinners, false);

	for_each_child(child, spinners) {
		int cpu = child->spinner->totals.cpu;

		if (probes)
			probes->cpus[cpu].own = child->pid;
		if (child->pid && placement_apply(sampler->placement, cpu, child->pid))
			return -1;
		instrument_watch_sampler(&sampler->instrument, cpu, child->pid);
	}
	return 0;
}


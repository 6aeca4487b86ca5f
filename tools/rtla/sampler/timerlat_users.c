// SPDX-License-Identifier: GPL-2.0
/* timerlat's user threads. They are processes, as a thread would get rtla's TLB shootdowns. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "machine/partitions.h"
#include "machine/process.h"
#include "sampler/timerlat_users.h"

#define DEFAULT_PRIORITY	95
#define START_MS		10000
#define FAILURE_FD		3

void users_init(struct users *users, const struct placement *placement, const char *dir)
{
	*users = (struct users) {
		placement, dir, xalloc(cpuset_count(&placement->cpus), sizeof(pid_t)),
	};
}

static int open_timer(const struct users *users, int cpu)
{
	AUTO_FREE char *path = xformat("%s/per_cpu/cpu%d/timerlat_fd", users->dir, cpu);
	AUTO_FREE char *name = xformat("timerlatu/%d", cpu);
	struct placement placement = *users->placement;
	int fd;

	if (!placement.priority.set)
		placement.priority = (struct priority) {
			.set = true, .policy = SCHED_FIFO, .level = DEFAULT_PRIORITY,
		};

	/* The priority first, to get past what runs there. A deadline task could not move then. */
	prctl(PR_SET_NAME, name);
	if (placement.priority.policy != SCHED_DEADLINE &&
	    placement_apply(&placement, cpu, getpid()))
		return -1;
	if (move_to_cpu(cpu, 0))
		return fail_errno("cannot move a user thread to CPU %d", cpu);
	if (placement.priority.policy == SCHED_DEADLINE &&
	    placement_apply(&placement, cpu, getpid()))
		return -1;

	/* A page fault would count as latency. */
	if (mlockall(MCL_CURRENT | MCL_FUTURE))
		warning("cannot lock the memory of the user thread on CPU %d: %s", cpu,
			strerror(errno));

	fd = open(path, O_RDONLY);
	return fd < 0 ? fail_errno("cannot open %s", path) : fd;
}

/* It must hold none of our files, since closing them ends the run. */
static void serve(const struct users *users, int cpu, int failures, pid_t parent)
{
	char byte = 0;
	int fd;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != parent || dup2(failures, FAILURE_FD) < 0)
		return;
	closefrom(FAILURE_FD + 1);

	fd = open_timer(users, cpu);
	if (fd < 0 && write(FAILURE_FD, &byte, 1) < 0)
		return;
	close(FAILURE_FD);
	while (fd >= 0 && read(fd, &byte, 1) >= 0)
		;
}

static int start_missing(struct users *users, const struct cpuset *online, int failures)
{
	pid_t parent = getpid(), *pid = users->pids;

	cpuset_for_each(cpu, &users->placement->cpus) {
		if (*pid && waitpid(*pid, NULL, WNOHANG)) {
			*pid = 0;
			cpuset_add(&users->lost, cpu);
		}
		if (!*pid && cpuset_has(online, cpu)) {
			pid_t child = fork();

			if (child < 0)
				return fail_errno("cannot start the user thread for CPU %d", cpu);
			if (!child) {
				serve(users, cpu, failures, parent);
				_exit(EXIT_ERROR);
			}
			*pid = child;
		}
		pid++;
	}
	return 0;
}

/* The pipe ends once each has its file open. */
int users_start(struct users *users)
{
	struct cpuset online = { 0 };
	struct pollfd ready = { .events = POLLIN };
	int ends[2], err;

	if (!users->pids)
		return 0;
	if (pipe2(ends, O_CLOEXEC))
		return fail_errno("cannot make a pipe");

	fflush(stdout);
	cpuset_read(&online, ONLINE_CPUS);
	err = start_missing(users, &online, ends[1]);
	cpuset_free(&online);
	close(ends[1]);

	ready.fd = ends[0];
	if (poll(&ready, 1, START_MS) <= 0)
		err = fail(
			"a user thread cannot start: is a real-time task keeping it from its CPU?");
	else if (ready.revents & POLLIN)
		err = -1;
	close(ends[0]);
	return err;
}

void users_end(struct users *users)
{
	size_t count = users->pids ? cpuset_count(&users->placement->cpus) : 0;

	for (size_t i = 0; i < count; i++) {
		if (users->pids[i])
			child_kill(users->pids[i], NULL);
	}
	cpuset_free(&users->lost);
	free(users->pids);
	users->pids = NULL;
}

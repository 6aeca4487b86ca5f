// SPDX-License-Identifier: GPL-2.0
/* Starting the program after "--", or finding the threads of --pid, and ending the program. */
#include <dirent.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "machine/partitions.h"
#include "machine/process.h"
#include "run/workload.h"

#define GRACE_MS	2000

static void add_task(struct placement *placement, int cpu, const struct process *thread)
{
	struct watched_task *task = APPEND(placement->tasks, placement->nr_tasks);

	*task = (struct watched_task) { .cpu = cpu, .pid = thread->pid };
	memcpy(task->comm, thread->name, sizeof(task->comm));
	printable(task->comm);
}

/* A traced child stops after its exec, so that nothing of ours is counted as the program's. */
static void become_program(char * const *argv, pid_t parent)
{
	sigset_t none;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (getppid() != parent)
		return;
	process_tree_mark_self();
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	if (ptrace(PTRACE_TRACEME, 0, NULL, NULL))
		raise(SIGSTOP);
	execvp(argv[0], argv);
	fail_errno("cannot run %s", argv[0]);
}

static int start_program(struct workload *workload, char * const *argv, struct placement *placement)
{
	int cpu = cpuset_next(&placement->cpus, -1), status;
	pid_t parent = getpid(), pid;
	AUTO_CPUSET(partitioned);
	struct process process;

	if (cpuset_count(&placement->cpus) > 1 && !placement->request.cpus)
		return fail("name the program's CPUs with -c");

	fflush(stdout);
	process_tree_adopt_orphans();
	pid = fork();
	if (pid < 0)
		return fail_errno("cannot start %s", argv[0]);
	if (!pid) {
		become_program(argv, parent);
		_exit(127);
	}
	if (waitpid(pid, &status, WUNTRACED) != pid || !WIFSTOPPED(status))
		return -1;

	*workload = (struct workload) {
		.pid = pid, .ours = true, .held = true, .traced = WSTOPSIG(status) != SIGSTOP,
		.tree = { .leader = pid, .ours = true },
	};
	if (placement_apply(placement, cpu, pid))
		return -1;
	cpuset_read_partitions(&partitioned);
	if (cpuset_overlaps(&partitioned, &placement->cpus) &&
	    !cpuset_contains(&partitioned, &placement->cpus))
		return fail("a program cannot have CPUs both in a cpuset partition and outside it");
	if (move_to_cpus(&placement->cpus, pid) || !process_read(pid, &process))
		return fail_errno("cannot pin %s to CPU %d", argv[0], cpu);
	if (cpuset_count(&placement->cpus) == 1)
		add_task(placement, cpu, &process);
	return 0;
}

static bool holds_vcpus(pid_t pid)
{
	AUTO_FREE char *path = xformat("/proc/%d/fd", pid);
	DIR *fds = opendir(path);
	const struct dirent *entry;
	bool found = false;

	while (fds && !found && (entry = readdir(fds))) {
		char target[64] = "";

		found = readlinkat(dirfd(fds), entry->d_name, target, sizeof(target) - 1) > 0 &&
			starts_with(target, "anon_inode:kvm-vcpu");
	}
	if (fds)
		closedir(fds);
	return found;
}

/* QEMU names them only when asked to. */
static bool is_vcpu(const struct process *thread)
{
	return thread->guest_ticks ||
	       (starts_with(thread->name, "CPU ") && strstr(thread->name, "/KVM"));
}

static int pinned_cpu(pid_t pid)
{
	struct cpuset cpus = { 0 };
	int cpu = !cpuset_get_affinity(&cpus, pid) && cpuset_count(&cpus) == 1 ?
		  cpuset_next(&cpus, -1) : -1;

	cpuset_free(&cpus);
	return cpu;
}

static int busiest_first(const void *a, const void *b)
{
	const struct process *x = a, *y = b;
	int order = compare_u64(y->ticks, x->ticks);

	return order ? order : x->pid - y->pid;
}

/* The ID of a thread other than the first stands for that thread alone. */
static size_t list_threads(pid_t pid, pid_t leader, struct process **threads)
{
	size_t all = threads_read(leader, threads), count = 0;

	for (size_t i = 0; i < all; i++) {
		const struct process *thread = &(*threads)[i];

		if ((pid == leader || pid == thread->pid) && thread->state != 'Z')
			(*threads)[count++] = *thread;
	}
	if (count)
		qsort(*threads, count, sizeof(**threads), busiest_first);
	return count;
}

static int require_tasks(const struct workload_request *request, const struct placement *placement,
			 const struct cpuset *taken, const char *what)
{
	if (!placement->nr_tasks)
		return fail("PID %" PRId64 " has no %s that is pinned to one %sCPU; see taskset -p",
			    request->pid, what, placement->request.cpus ? "chosen " : "");

	cpuset_for_each(cpu, &placement->cpus) {
		if (cpu_list_is_explicit(placement->request.cpus) && !cpuset_has(taken, cpu))
			return fail("PID %" PRId64 " has no %s that is pinned to CPU %d alone",
				    request->pid, what, cpu);
	}
	return 0;
}

static int find_threads(struct workload *workload, const struct workload_request *request,
			struct placement *placement)
{
	pid_t pid = (pid_t)request->pid, leader = process_leader(pid);
	AUTO_FREE struct process *threads = NULL;
	size_t count = list_threads(pid, leader, &threads);
	struct cpuset taken = { 0 };
	bool only_vcpus = false;
	int err;

	if (!count)
		return fail("there is no process with PID %d", pid);
	*workload = (struct workload) {
		.pid = leader, .is_vm = holds_vcpus(leader), .tree.leader = leader,
	};
	for (size_t i = 0; i < count; i++)
		only_vcpus |= workload->is_vm && is_vcpu(&threads[i]);

	for (const struct process *thread = threads; thread < threads + count; thread++) {
		int cpu = pinned_cpu(thread->pid);

		if (!cpuset_has(&placement->cpus, cpu) || (only_vcpus && !is_vcpu(thread)))
			continue;
		if (cpuset_has(&taken, cpu)) {
			warning("thread %d shares CPU %d with a busier one, and counts as its noise",
				thread->pid, cpu);
			continue;
		}
		cpuset_add(&taken, cpu);
		add_task(placement, cpu, thread);
	}

	err = require_tasks(request, placement, &taken, only_vcpus ? "vCPU" : "thread");
	cpuset_free(&placement->cpus);
	placement->cpus = taken;
	return err;
}

int workload_open(struct workload *workload, const struct workload_request *request,
		  struct placement *placement)
{
	*workload = (struct workload) { 0 };
	if (request->program)
		return start_program(workload, request->program, placement);
	return request->pid ? find_threads(workload, request, placement) : 0;
}

void workload_release(struct workload *workload)
{
	if (workload->held && workload->traced)
		ptrace(PTRACE_DETACH, workload->pid, NULL, NULL);
	else if (workload->held)
		kill(workload->pid, SIGCONT);
	workload->held = false;
}

static bool await_end(pid_t pid, int *status, int ms)
{
	while (waitpid(pid, status, WNOHANG) != pid) {
		if (!ms--)
			return false;
		usleep(1000);
	}
	return true;
}

static void terminate(const struct workload *workload, int *status)
{
	process_bring_here(workload->pid);
	if (workload->held || kill(workload->pid, SIGTERM) ||
	    !await_end(workload->pid, status, GRACE_MS))
		child_kill(workload->pid, status);
}

/* They are pinned to the measured CPU, where nobody expects them once the run is over. */
static void end_descendants(struct process_tree *tree)
{
	uint64_t limit = monotonic_ns() + GRACE_MS * NS_PER_MS;

	for (int signal = SIGTERM; process_tree_signal(tree, signal);) {
		usleep(10000);
		process_tree_reap(tree, 0);
		if (monotonic_ns() > limit + GRACE_MS * NS_PER_MS)
			return;
		signal = monotonic_ns() > limit ? SIGKILL : 0;
	}
}

void workload_end(struct workload *workload, bool finished, struct program *program)
{
	int status = 0;

	if (!workload->ours)
		return;
	workload->ours = false;

	*program = (struct program) { .started = true };
	program->terminated = workload->held ||
			      !await_end(workload->pid, &status, finished ? GRACE_MS : 0);
	if (program->terminated)
		terminate(workload, &status);
	program->status = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
	program->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
	end_descendants(&workload->tree);
}

// SPDX-License-Identifier: GPL-2.0
/* Reading processes and threads from /proc, and killing our children. */
#include <dirent.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "machine/process.h"
#include "util/cpuset.h"
#include "util/file.h"

#define PF_EXITING		0x00000004
#define PF_SIGNALED		0x00000400
#define PF_KTHREAD		0x00200000
#define PF_NO_SETAFFINITY	0x04000000

/* The fields of a stat file, counted from the state. */
enum {
	PARENT = 1, FLAGS = 6, MINOR_FAULTS, MAJOR_FAULTS = 9,
	USER_TIME = 11, SYSTEM_TIME, CHILD_USER_TIME, CHILD_SYSTEM_TIME,
	START_TIME = 19, PENDING_SIGNALS = 28, PROCESSOR = 36, GUEST_TIME = 40,
};

static bool read_stat(const char *path, pid_t pid, struct process *process)
{
	AUTO_FREE char *stat = file_read(path);
	uint64_t fields[GUEST_TIME + 1] = { 0 };
	/* The name may hold spaces and brackets itself. */
	const char *name = stat ? strchr(stat, '(') : NULL;
	char *rest = name ? strrchr(name, ')') : NULL;

	if (!rest || !rest[1])
		return false;

	*process = (struct process) { .pid = pid, .state = rest[2] };
	snprintf(process->name, sizeof(process->name), "%.*s", (int)(rest - name - 1), name + 1);

	rest += 2;
	for (size_t i = 0; rest && i < ARRAY_SIZE(fields); i++)
		fields[i] = strtoull(strsep(&rest, " "), NULL, 10);
	process->kernel = fields[FLAGS] & PF_KTHREAD;
	process->bound = fields[FLAGS] & PF_NO_SETAFFINITY;
	process->ticks = fields[USER_TIME] + fields[SYSTEM_TIME];
	process->child_ticks = fields[CHILD_USER_TIME] + fields[CHILD_SYSTEM_TIME];
	process->born_ticks = fields[START_TIME];
	process->parent = (pid_t)fields[PARENT];
	process->cpu = (int)fields[PROCESSOR];
	process->dying = (fields[FLAGS] & (PF_EXITING | PF_SIGNALED)) ||
			 (fields[PENDING_SIGNALS] & BIT(SIGKILL - 1));
	process->guest_ticks = fields[GUEST_TIME];
	process->page_faults = fields[MINOR_FAULTS] + fields[MAJOR_FAULTS];
	return true;
}

bool process_read(pid_t pid, struct process *process)
{
	AUTO_FREE char *path = xformat("/proc/%d/stat", pid);

	return read_stat(path, pid, process);
}

bool thread_read(pid_t leader, pid_t pid, struct process *thread)
{
	AUTO_FREE char *path = xformat("/proc/%d/task/%d/stat", leader, pid);

	return read_stat(path, pid, thread);
}

size_t threads_read(pid_t leader, struct process **threads)
{
	AUTO_FREE char *path = xformat("/proc/%d/task", leader);
	DIR *tasks = opendir(path);
	const struct dirent *entry;
	size_t count = 0;

	*threads = NULL;
	while (tasks && (entry = readdir(tasks))) {
		pid_t tid = (pid_t)strtol(entry->d_name, NULL, 10);
		struct process thread;

		if (tid && thread_read(leader, tid, &thread))
			*APPEND(*threads, count) = thread;
	}
	if (tasks)
		closedir(tasks);
	return count;
}

static uint64_t number_in(const char *status, const char *key)
{
	const char *line = strstr(status, key);

	return line ? strtoull(line + strlen(key), NULL, 10) : 0;
}

bool thread_status_read(pid_t pid, struct thread_status *status)
{
	AUTO_FREE char *path = xformat("/proc/%d/status", pid);
	AUTO_FREE char *text = file_read(path);

	*status = (struct thread_status) { 0 };
	if (!text)
		return false;
	status->runnable = strstr(text, "\nState:\tR");
	status->sleeps = number_in(text, "\nvoluntary_ctxt_switches:");
	status->preemptions = number_in(text, "\nnonvoluntary_ctxt_switches:");
	return true;
}

bool thread_is_runnable(pid_t pid, uint64_t *sleeps)
{
	struct thread_status status;

	thread_status_read(pid, &status);
	*sleeps = status.sleeps;
	return status.runnable;
}

bool has_capability(int capability)
{
	AUTO_FREE char *status = file_read("/proc/self/status");
	const char *line = status ? strstr(status, "\nCapEff:") : NULL;

	return !line || (strtoull(line + strlen("\nCapEff:"), NULL, 16) >> capability & 1);
}

uint64_t ticks_to_ns(uint64_t ticks)
{
	return ticks * (NS_PER_SEC / (uint64_t)sysconf(_SC_CLK_TCK));
}

pid_t process_leader(pid_t pid)
{
	AUTO_FREE char *path = xformat("/proc/%d/status", pid);
	AUTO_FREE char *status = file_read(path);
	const char *line = status ? strstr(status, "\nTgid:") : NULL;

	return line ? (pid_t)strtol(line + strlen("\nTgid:"), NULL, 10) : 0;
}

pid_t process_find(bool (*visit)(const struct process *process, void *context), void *context)
{
	DIR *proc = opendir("/proc");
	const struct dirent *entry;
	pid_t found = 0;

	while (proc && !found && (entry = readdir(proc))) {
		pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
		struct process process;

		if (pid && process_read(pid, &process) && visit(&process, context))
			found = pid;
	}
	if (proc)
		closedir(proc);
	return found;
}

void process_bring_here(pid_t pid)
{
	struct cpuset ours = { 0 };

	cpuset_get_affinity(&ours, 0);
	cpuset_set_affinity(&ours, pid);
	cpuset_free(&ours);
}

void child_kill(pid_t pid, int *status)
{
	kill(pid, SIGKILL);
	process_bring_here(pid);
	waitpid(pid, status, 0);
}

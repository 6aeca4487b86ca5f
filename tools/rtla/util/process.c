// SPDX-License-Identifier: GPL-2.0
/* Looking at other processes. */
#include <dirent.h>
#include <string.h>

#include "util/file.h"
#include "util/process.h"

#define PF_KTHREAD		0x00200000
#define PF_NO_SETAFFINITY	0x04000000
#define FLAGS_FIELD		6	/* counted from the state */

bool process_read(pid_t pid, struct process *process)
{
	AUTO_FREE char *path = xformat("/proc/%d/stat", pid);
	AUTO_FREE char *stat = file_read(path);
	/* The name may hold spaces and brackets itself. */
	const char *name = stat ? strchr(stat, '(') : NULL;
	char *rest = name ? strrchr(name, ')') : NULL;

	if (!rest || !rest[1])
		return false;

	*process = (struct process) { .pid = pid, .state = rest[2] };
	snprintf(process->name, sizeof(process->name), "%.*s", (int)(rest - name - 1), name + 1);

	rest += 2;
	for (int i = 0; i < FLAGS_FIELD; i++)
		strsep(&rest, " ");
	process->kernel = rest && (strtoul(rest, NULL, 10) & PF_KTHREAD);
	process->bound = rest && (strtoul(rest, NULL, 10) & PF_NO_SETAFFINITY);
	return true;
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

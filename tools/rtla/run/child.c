// SPDX-License-Identifier: GPL-2.0
/* The programs that rtla starts. */
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "run/child.h"

#define TERM_GRACE_MS	1000

pid_t child_start(const char * const *argv, bool background)
{
	sigset_t none;
	pid_t pid;

	fflush(stdout);
	pid = fork();
	if (pid < 0)
		return fail_errno("cannot start %s", argv[0]);

	/* On both sides, since either may run first. */
	if (background)
		setpgid(pid, pid);
	if (pid)
		return pid;

	if (background)
		prctl(PR_SET_PDEATHSIG, SIGTERM);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	execvp(argv[0], (char * const *)argv);
	fail_errno("cannot run %s", argv[0]);
	_exit(127);
}

static int reap(pid_t pid, int flags)
{
	int status;

	if (waitpid(pid, &status, flags) != pid)
		return -1;
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int child_wait(pid_t pid)
{
	return reap(pid, 0);
}

int child_poll(pid_t pid)
{
	return reap(pid, WNOHANG);
}

void child_end(pid_t pid)
{
	kill(-pid, SIGTERM);
	for (int ms = 0; ms < TERM_GRACE_MS; ms++) {
		if (child_poll(pid) >= 0)
			return;
		usleep(1000);
	}
	kill(-pid, SIGKILL);
	child_wait(pid);
}

bool program_exists(const char *name)
{
	const char *dirs = getenv("PATH");
	AUTO_FREE char *copy = xformat("%s", dirs ? dirs : "/bin:/usr/bin");

	for (char *rest = copy; rest;) {
		AUTO_FREE char *path = xformat("%s/%s", strsep(&rest, ":"), name);

		if (!access(path, X_OK))
			return true;
	}
	return false;
}

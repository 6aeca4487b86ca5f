// SPDX-License-Identifier: GPL-2.0
/*
 * libbpf learns what the kernel offers by loading small programs and closing them. A kworker frees
 * each after an RCU grace period. On arm64, and on x86 before Linux 5.18, that sends every CPU an
 * IPI, which must arrive before the run starts.
 */
#include <fcntl.h>
#include <linux/aio_abi.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bpf/deferred.h"
#include "util/util.h"

#define MAX_WAIT_MS	5000

/*
 * Destroying an AIO context waits for two grace periods, of which the second gives the kworker time
 * to run. membarrier() refuses to wait with nohz_full. Updating a map of maps sends IPIs of its own
 * later on Linux 6.1, and on 7.3 waits for an expedited grace period, which runs no callback.
 */
static bool wait_for_grace_periods(void)
{
	aio_context_t context = 0;

	return !syscall(SYS_io_setup, 1, &context) && !syscall(SYS_io_destroy, context);
}

/*
 * A real-time poller can stall RCU for ever, and no signal ends the wait. So a child waits, holding
 * none of our files but a pipe, and is left behind if it takes too long.
 */
void bpf_wait_for_deferred_frees(void)
{
	int ended[2], status = -1;
	pid_t pid;

	if (pipe2(ended, O_CLOEXEC))
		return;
	pid = fork();
	if (!pid) {
		dup2(ended[1], 0);
		closefrom(1);
		prctl(PR_SET_NAME, "rtla-rcu");
		_exit(!wait_for_grace_periods());
	}
	close(ended[1]);
	if (pid > 0 && poll(&(struct pollfd) { ended[0], POLLIN }, 1, MAX_WAIT_MS) > 0)
		waitpid(pid, &status, 0);
	close(ended[0]);
	if (status)
		debug("could not wait for RCU, so freeing BPF programs may send IPIs during the run");
}

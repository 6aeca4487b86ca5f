// SPDX-License-Identifier: GPL-2.0
/*
 * The owner's claim and its commands.
 *
 * Samplers are paused until the owner writes "start". So it can finish its set-up,
 * or give a new thread its priority, outside the measured window. When the file
 * closes, by SIGKILL too, sampling ends and the settings go back to what they were.
 */
#include <linux/cpu.h>
#include <linux/pid.h>
#include <linux/sched/signal.h>
#include <linux/string.h>

#include "epoch.h"
#include "frontend.h"
#include "lifecycle.h"
#include "notify.h"
#include "owner.h"
#include "stop.h"
#include "threads.h"
#include "tracepoints.h"
#include "workload.h"

static struct {
	struct pid *pid;
	struct osnoise_settings settings;
	struct cpumask cpus;
	unsigned long thresh;
} owner;

static void set_owned(bool owned)
{
	guard(cpus_read_lock)();
	WRITE_ONCE(osnoise_session.owned, owned);
	cpumask_copy(&osnoise_session.owner_cpus, owned ? &current->cpus_mask : cpu_none_mask);
}

/* A session that was started by hand is not ours to end, so it cannot be claimed. */
int osnoise_owner_claim(void)
{
	if (owner.pid || osnoise_session.sampler)
		return -EBUSY;

	owner.pid = get_pid(task_tgid(current));
	owner.settings = osnoise_settings;
	owner.thresh = READ_ONCE(*osnoise_frontend->thresh_ns);
	cpumask_copy(&owner.cpus, &osnoise_cpus);
	osnoise_workloads_set_aside();
	set_owned(true);
	return 0;
}

void osnoise_owner_drop(void)
{
	/* Whoever has the mutex may be waiting for a task that a real-time sampler starves. */
	osnoise_ban_sampling();
	guard(mutex)(&osnoise_mutex);
	osnoise_end();
	osnoise_allow_sampling();

	osnoise_frontend->owner_left();
	osnoise_stop_forget();
	osnoise_stop_set_continues(false);
	osnoise_session.ignore_sends = false;
	osnoise_tracepoints_ignore(NULL);
	set_owned(false);

	WARN_ON_ONCE(osnoise_settings_set(&owner.settings));
	WRITE_ONCE(*osnoise_frontend->thresh_ns, owner.thresh);
	cpumask_copy(&osnoise_cpus, &owner.cpus);
	osnoise_workloads_restore();
	put_pid(owner.pid);
	owner.pid = NULL;
}

/* With a list, a thread that is newer than the owner knows of stays held. */
static int start(const char *list)
{
	static struct cpumask cpus;
	int err;

	if (!osnoise_session.sampler)
		return -ENODEV;

	err = cpulist_parse(*list ? list : "all", &cpus);
	/* An event that was turned on just now must not miss the window's start. */
	err = err ?: osnoise_update_probes();
	if (err)
		return err;

	osnoise_threads_release(&cpus);
	return 0;
}

static int ignore_irq(const char *name)
{
	return !osnoise_session.sampler && osnoise_tracepoints_ignore(name) ? 0 : -EINVAL;
}

int osnoise_owner_command(const char *word)
{
	if (!strncasecmp(word, "start", strlen("start")))
		return start(word + strlen("start"));
	if (!strncasecmp(word, "ignore-irq ", strlen("ignore-irq ")))
		return ignore_irq(skip_spaces(word + strlen("ignore-irq ")));

	if (!strcasecmp(word, "pause")) {
		osnoise_threads_hold();
	} else if (!strcasecmp(word, "rearm")) {
		/* This is not part of "start", which could then clear a stop unnoticed. */
		osnoise_threads_hold();
		osnoise_stop_forget();
	} else if (!strcasecmp(word, "continue")) {
		osnoise_threads_hold();
		osnoise_stop_forget();
		osnoise_stop_set_continues(true);
	} else if (!strcasecmp(word, "acknowledge") && osnoise_stop_continues()) {
		osnoise_stop_acknowledge();
	} else if (!strcasecmp(word, "ignore-sends") && !osnoise_session.sampler) {
		osnoise_session.ignore_sends = true;
	} else {
		return -EINVAL;
	}
	return 0;
}

void osnoise_owner_show(struct seq_file *m)
{
	static const char * const reasons[] = {
		[OSNOISE_STOP_SINGLE]	= "single",
		[OSNOISE_STOP_TOTAL]	= "total",
		[OSNOISE_STOP_IPI]	= "ipi",
	};
	const struct osnoise_stop *stop;

	if (m->file->f_mode & FMODE_WRITE)
		osnoise_notify_clear();

	stop = osnoise_stop_get();
	seq_printf(m, "owned=%d pid=%d running=%d stopped=%d", !!owner.pid, pid_vnr(owner.pid),
		   !!osnoise_session.sampler, !!stop);
	if (stop)
		seq_printf(m, " cpu=%u reason=%s value=%llu limit=%llu time_ns=%llu", stop->cpu,
			   reasons[stop->reason], stop->value, stop->limit, stop->time_ns);
	seq_putc(m, '\n');
}

// SPDX-License-Identifier: GPL-2.0
/*
 * The front end for a loadable module, on exported interfaces only.
 *
 * A module cannot register a tracer or add to tracefs. So the files are under
 * /proc/osnoise, with three more in place of ftrace's own, and all that the
 * tracer would write to the trace is an event. (Not sysfs, whose files have no
 * open or release, nor debugfs, which lockdown blocks.)
 */
#include <linux/delay.h>
#include <linux/kstrtox.h>
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/rcupdate.h>
#include <linux/time64.h>

#include "core.h"
#include "epoch.h"
#include "files.h"
#include "lifecycle.h"
#include "loop.h"
#include "timerlat.h"
#include "timerlat_fd.h"

#define CREATE_TRACE_POINTS
#include "module_events.h"

/* The time allowed for a queued or woken work item to run. */
#define WORK_DELAY_MS	100

static struct proc_dir_entry *dir;
static unsigned long thresh_ns;
static bool recording;
/* The contents of current_tracer, and what they go back to when an owner leaves. */
static const struct osnoise_sampler *chosen = &osnoise_loop, *chosen_by_hand = &osnoise_loop;

static bool is_recording(void)
{
	return READ_ONCE(recording);
}

/* ftrace's table of names is closed to modules. */
static void new_thread(struct task_struct *task)
{
}

/* The core has emitted osnoise_sample, which has every field of the entry. */
static void write_window(unsigned int cpu, const struct osnoise_window *window)
{
}

/* The core has emitted timerlat_sample. */
static void write_latency(unsigned int seqnum, int context, u64 ns, bool is_last)
{
}

static void write_stack(const unsigned long *frames, unsigned int count)
{
	for (unsigned int i = 0; i < count; i++)
		trace_timerlat_frame(frames[i]);
}

static void write_message(const char *text)
{
	trace_osnoise_message(text);
}

static void stop_recording(void)
{
	WRITE_ONCE(recording, false);
}

static void owner_left(void)
{
	stop_recording();
	chosen = chosen_by_hand;
}

static const struct osnoise_frontend frontend = {
	.is_recording	= is_recording,
	.stop_recording	= stop_recording,
	.new_thread	= new_thread,
	.write_window	= write_window,
	.write_latency	= write_latency,
	.write_stack	= write_stack,
	.write_message	= write_message,
	.owner_left	= owner_left,
	.thresh_ns	= &thresh_ns,
};

static void switch_off(void)
{
	osnoise_end();
	stop_recording();
}

/*
 * After a load, do_free_init() waits for a grace period in a work item, and then
 * frees the module's init sections. That flushes the TLB of every CPU, and the
 * first run would count the IPIs. The work item is private to the loader, so
 * wait as it does, with a margin on either side.
 */
static void wait_for_loader(void)
{
	static bool waited;

	lockdep_assert_held(&osnoise_mutex);
	if (waited)
		return;

	msleep(WORK_DELAY_MS);
	synchronize_rcu();
	msleep(WORK_DELAY_MS);
	waited = true;
}

static int switch_on(void)
{
	int err = 0;

	wait_for_loader();
	if (!osnoise_session.sampler)
		err = osnoise_clear() ?: osnoise_start(chosen);
	if (err)
		return err;

	WRITE_ONCE(recording, true);
	osnoise_wake_samplers();
	return 0;
}

static void switch_show(struct seq_file *m)
{
	seq_printf(m, "%d\n", is_recording());
}

static int switch_store(const struct osnoise_file *desc, const char *text)
{
	unsigned long on;
	int err;

	err = kstrtoul(text, 10, &on);
	if (err)
		return err;
	if (on)
		return switch_on();
	switch_off();
	return 0;
}

static void thresh_show(struct seq_file *m)
{
	seq_printf(m, "%lu\n", thresh_ns / NSEC_PER_USEC);
}

static int thresh_store(const struct osnoise_file *desc, const char *text)
{
	unsigned long us;
	int err;

	err = kstrtoul(text, 10, &us);
	if (err)
		return err;
	if (us > ULONG_MAX / NSEC_PER_USEC)
		return -ERANGE;
	WRITE_ONCE(thresh_ns, us * NSEC_PER_USEC);
	return 0;
}

static void tracer_show(struct seq_file *m)
{
	seq_printf(m, "%s\n", chosen->name);
}

static int tracer_store(const struct osnoise_file *desc, const char *text)
{
	const struct osnoise_sampler *sampler = &osnoise_loop;

	if (strcasecmp(text, sampler->name))
		sampler = &osnoise_timerlat;
	if (strcasecmp(text, sampler->name))
		return -EINVAL;
	if (osnoise_session.sampler && sampler != chosen)
		return -EBUSY;

	chosen = sampler;
	if (!osnoise_session.owned)
		chosen_by_hand = sampler;
	return 0;
}

static const struct osnoise_file ftrace_files[] = {
	{ .name = "current_tracer", .show = tracer_show, .store = tracer_store },
	{ .name = "tracing_on", .show = switch_show, .store = switch_store },
	{ .name = "tracing_thresh", .show = thresh_show, .store = thresh_store },
	{ }
};

static bool is_owner(struct inode *inode, struct file *file)
{
	const struct osnoise_file *desc = pde_data(inode);

	return desc->owner && (file->f_mode & FMODE_WRITE);
}

/*
 * procfs cuts off the open files of a module that goes. But an owner may be
 * polling, on a wait queue that is in the module, so it keeps the module loaded.
 */
static int osnoise_proc_open(struct inode *inode, struct file *file)
{
	int err;

	if (!try_module_get(THIS_MODULE))
		return -ENOENT;

	err = osnoise_file_open(pde_data(inode), file);
	if (err || !is_owner(inode, file))
		module_put(THIS_MODULE);
	return err;
}

/* proc_remove() waits for this to return, so it may drop the last reference. */
static int osnoise_proc_release(struct inode *inode, struct file *file)
{
	bool owner = is_owner(inode, file);

	osnoise_file_release(inode, file);
	if (owner)
		module_put(THIS_MODULE);
	return 0;
}

static const struct proc_ops osnoise_proc_ops = {
	.proc_open	= osnoise_proc_open,
	.proc_read	= seq_read,
	.proc_lseek	= seq_lseek,
	.proc_write	= osnoise_file_write,
	.proc_poll	= osnoise_file_poll,
	.proc_release	= osnoise_proc_release,
};

static bool __init create_files(const struct osnoise_file *desc)
{
	for (; desc->name; desc++) {
		if (!proc_create_data(desc->name, desc->store ? 0640 : 0440, dir, &osnoise_proc_ops,
				      (void *)desc))
			return false;
	}
	return true;
}

/* A holder keeps the module loaded too, as its timer's handler is in it. */
static int timerlat_proc_open(struct inode *inode, struct file *file)
{
	int err;

	if (!try_module_get(THIS_MODULE))
		return -ENOENT;
	err = osnoise_timerlat_open((unsigned long)pde_data(inode), file);
	if (err)
		module_put(THIS_MODULE);
	return err;
}

static int timerlat_proc_release(struct inode *inode, struct file *file)
{
	osnoise_timerlat_release(inode, file);
	module_put(THIS_MODULE);
	return 0;
}

static const struct proc_ops timerlat_proc_ops = {
	.proc_open	= timerlat_proc_open,
	.proc_read	= osnoise_timerlat_read,
	.proc_lseek	= noop_llseek,
	.proc_release	= timerlat_proc_release,
};

static bool __init create_cpu_files(void)
{
	struct proc_dir_entry *per_cpu = proc_mkdir("per_cpu", dir), *cpu_dir;
	unsigned int cpu;
	char name[16];

	for_each_possible_cpu(cpu) {
		snprintf(name, sizeof(name), "cpu%u", cpu);
		cpu_dir = per_cpu ? proc_mkdir(name, per_cpu) : NULL;
		if (!cpu_dir || !proc_create_data("timerlat_fd", 0440, cpu_dir, &timerlat_proc_ops,
						  (void *)(unsigned long)cpu))
			return false;
	}
	return true;
}

static void unload(void)
{
	proc_remove(dir);

	scoped_guard(mutex, &osnoise_mutex)
		switch_off();
	osnoise_exit();
}

static int __init load(void)
{
	int err = osnoise_init(&frontend);

	if (err)
		return err;

	dir = proc_mkdir("osnoise", NULL);
	if (!dir || !create_files(osnoise_files) || !create_files(ftrace_files) ||
	    !create_cpu_files()) {
		unload();
		return -ENOMEM;
	}
	return 0;
}

module_init(load);
module_exit(unload);

MODULE_DESCRIPTION("OS noise tracer with IPI accounting");
MODULE_LICENSE("GPL");

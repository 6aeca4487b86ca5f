// SPDX-License-Identifier: GPL-2.0
/*
 * The front end for a loadable module, on exported interfaces only.
 *
 * A module cannot register a tracer or add to tracefs. So the files are under
 * /proc/osnoise, with three more in place of ftrace's own, and all that the
 * tracer would write to the trace is an event. (Not sysfs, whose files have no
 * open or release, nor debugfs, which lockdown blocks.)
 */
#include <linux/kstrtox.h>
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/time64.h>

#include "osnoise.h"

#include <trace/events/osnoise_ipi.h>

static struct proc_dir_entry *dir;
static unsigned long thresh_ns;
static bool recording;

bool osnoise_front_recording(void)
{
	return READ_ONCE(recording);
}

/* ftrace's table of names is closed to modules. */
void osnoise_front_new_thread(struct task_struct *task)
{
}

/* The core has emitted osnoise_sample, which has every field of the entry. */
void osnoise_front_window(unsigned int cpu, const struct osnoise_window *window)
{
}

/* Likewise timerlat_sample. */
void osnoise_front_latency(unsigned int seqnum, int context, u64 ns, bool is_last)
{
}

void osnoise_front_stack(const unsigned long *frames, unsigned int count)
{
	for (unsigned int i = 0; i < count; i++)
		trace_timerlat_frame(frames[i]);
}

void osnoise_front_message(const char *text)
{
	trace_osnoise_message(text);
}

void osnoise_front_stop_recording(void)
{
	WRITE_ONCE(recording, false);
}

unsigned long *osnoise_front_thresh(void)
{
	return &thresh_ns;
}

void osnoise_front_dismiss(void)
{
	osnoise_front_stop_recording();
}

#ifdef CONFIG_X86
#include <asm/nmi.h>

/* Each NMI runs every local handler, so the first and the last of them span it. */
static int nmi_begins(unsigned int type, struct pt_regs *regs)
{
	osnoise_probe_nmi(true);
	return NMI_DONE;
}

static int nmi_ends(unsigned int type, struct pt_regs *regs)
{
	osnoise_probe_nmi(false);
	return NMI_DONE;
}

/* The kernel logs a handler that sets a new maximum, and that would be an IPI of our making. */
#define NMI_ACTION(action, _handler, _flags) {			\
	.list = LIST_HEAD_INIT(action.list), .name = "osnoise_" #action,	\
	.handler = _handler, .flags = _flags, .max_duration = U64_MAX,	\
}

static struct nmiaction first = NMI_ACTION(first, nmi_begins, NMI_FLAG_FIRST);
static struct nmiaction last = NMI_ACTION(last, nmi_ends, 0);

/* No window is open meanwhile, so no NMI is seen by half. */
void osnoise_front_watch_nmis(bool on)
{
	if (on) {
		WARN_ON(__register_nmi_handler(NMI_LOCAL, &first));
		WARN_ON(__register_nmi_handler(NMI_LOCAL, &last));
	} else {
		unregister_nmi_handler(NMI_LOCAL, first.name);
		unregister_nmi_handler(NMI_LOCAL, last.name);
	}
}
#else
void osnoise_front_watch_nmis(bool on)
{
}
#endif

static void switch_off(void)
{
	osnoise_end();
	osnoise_front_stop_recording();
}

static const struct osnoise_sampler *chosen_sampler(void)
{
	return osnoise_settings.timerlat ? &osnoise_timerlat : &osnoise_loop;
}

static int switch_on(void)
{
	int err = 0;

	if (!osnoise_session.sampler)
		err = osnoise_clear() ?: osnoise_start(chosen_sampler());
	if (err)
		return err;

	WRITE_ONCE(recording, true);
	osnoise_threads_wake();
	return 0;
}

static void switch_show(struct seq_file *m)
{
	seq_printf(m, "%d\n", osnoise_front_recording());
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
	seq_printf(m, "%s\n", chosen_sampler()->name);
}

static int tracer_store(const struct osnoise_file *desc, const char *text)
{
	struct osnoise_settings settings = osnoise_settings;

	settings.timerlat = !strcasecmp(text, osnoise_timerlat.name);
	if (!settings.timerlat && strcasecmp(text, osnoise_loop.name))
		return -EINVAL;
	if (osnoise_session.sampler && settings.timerlat != osnoise_settings.timerlat)
		return -EBUSY;
	return osnoise_settings_set(&settings);
}

static const struct osnoise_file ftrace_files[] = {
	{ .name = "current_tracer", .show = tracer_show, .store = tracer_store },
	{ .name = "tracing_on", .show = switch_show, .store = switch_store },
	{ .name = "tracing_thresh", .show = thresh_show, .store = thresh_store },
	{ }
};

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
	if (err || !osnoise_file_owns(file))
		module_put(THIS_MODULE);
	return err;
}

/* proc_remove() waits for this to return, so it may drop the last reference. */
static int osnoise_proc_release(struct inode *inode, struct file *file)
{
	bool owner = osnoise_file_owns(file);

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

	mutex_lock(&osnoise_mutex);
	switch_off();
	osnoise_stop_forget();
	osnoise_workloads_restore();
	/* With no threads, this only frees. */
	osnoise_clear();
	mutex_unlock(&osnoise_mutex);

	osnoise_exit();
}

static int __init load(void)
{
	int err = osnoise_init();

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

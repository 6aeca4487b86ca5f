// SPDX-License-Identifier: GPL-2.0
/*
 * The front end for a kernel that has us built in: two ftrace tracers, and the
 * osnoise directory of tracefs.
 *
 * Any number of trace instances may join. They share one session, which lasts
 * from the first to join until the last has left.
 */
#include <linux/cpu.h>
#include <linux/fsnotify.h>
#include <linux/ftrace_irq.h>
#include <linux/rculist.h>
#include <linux/slab.h>
#include <linux/tracefs.h>

#include "../trace.h"
#include "clock.h"
#include "osnoise.h"

struct member {
	struct list_head node;
	struct trace_array *tr;
	struct work_struct new_max;
};

/* Changed under osnoise_mutex, read under RCU. */
static LIST_HEAD(members);
static const struct osnoise_sampler *last_sampler;

#define for_each_instance(m) \
	list_for_each_entry_rcu(m, &members, node, lockdep_is_held(&osnoise_mutex))

bool osnoise_front_recording(void)
{
	struct member *member;

	guard(rcu)();
	for_each_instance(member) {
		if (tracer_tracing_is_on(member->tr))
			return true;
	}
	return false;
}

/*
 * Each entry saves its thread's name too, but that gives up on a taken lock, and
 * the samplers all end their windows at once. They are made one at a time.
 */
void osnoise_front_new_thread(struct task_struct *task)
{
	guard(preempt)();
	trace_save_cmdline(task);
}

static void announce_new_max(struct work_struct *work)
{
	struct member *member = container_of(work, struct member, new_max);

	fsnotify_inode(d_inode(member->tr->d_max_latency), FS_MODIFY);
}

static bool max_is_watched(struct trace_array *tr)
{
#ifdef CONFIG_FSNOTIFY
	return tr->d_max_latency && READ_ONCE(d_inode(tr->d_max_latency)->i_fsnotify_mask);
#else
	return false;
#endif
}

static void raise_max(struct member *member, u64 ns)
{
	unsigned long *max = &member->tr->max_latency;
	unsigned long value = min_t(u64, ns, ULONG_MAX);
	unsigned long old = READ_ONCE(*max);

	do {
		if (value <= old)
			return;
	} while (!try_cmpxchg(max, &old, value));

	/* Not latency_fsnotify(): its irq_work would be an IPI for us to count. */
	if (max_is_watched(member->tr))
		osnoise_queue_elsewhere(&member->new_max);
}

static unsigned int narrow(u64 count)
{
	return min_t(u64, count, UINT_MAX);
}

/* Room for one entry in an instance's buffer. */
struct slot {
	struct trace_buffer *buffer;
	struct ring_buffer_event *event;
};

/* Returns the entry to fill in and commit, or NULL if the buffer takes none. */
static void *slot_reserve(struct slot *slot, struct trace_array *tr, int type, size_t size)
{
	slot->buffer = tr->array_buffer.buffer;
	slot->event = trace_buffer_lock_reserve(slot->buffer, type, size, tracing_gen_ctx());
	return slot->event ? ring_buffer_event_data(slot->event) : NULL;
}

static void slot_commit(const struct slot *slot)
{
	trace_buffer_unlock_commit_nostack(slot->buffer, slot->event);
}

static void write_entry(struct trace_array *tr, unsigned int cpu,
			const struct osnoise_window *window)
{
	struct slot slot;
	struct osnoise_entry *entry = slot_reserve(&slot, tr, TRACE_OSNOISE, sizeof(*entry));

	if (!entry)
		return;

	/* Readers divide by the runtime, and a window can be cut at any point. */
	entry->runtime = osnoise_ns_to_us(window->runtime_ns) ?: 1;
	entry->noise = osnoise_ns_to_us(window->noise_ns);
	entry->max_sample = osnoise_ns_to_us(window->max_single_ns);
	entry->hw_count = narrow(window->hw);
	entry->nmi_count = narrow(window->count[OSNOISE_NMI]);
	entry->irq_count = narrow(window->count[OSNOISE_IRQ]);
	entry->softirq_count = narrow(window->count[OSNOISE_SOFTIRQ]);
	entry->thread_count = narrow(window->count[OSNOISE_THREAD]);
	entry->ipi_count = narrow(window->ipis);
	entry->ipi_sent = narrow(window->ipis_sent);
	entry->cpu = cpu;
	slot_commit(&slot);
	/* Otherwise a name is noted only when some trace event is on. */
	tracing_record_cmdline(current);
}

void osnoise_front_window(unsigned int cpu, const struct osnoise_window *window)
{
	struct member *member;

	guard(rcu)();
	for_each_instance(member) {
		if (!tracer_tracing_is_on(member->tr))
			continue;
		write_entry(member->tr, cpu, window);
		raise_max(member, window->max_single_ns);
	}
}

static void write_latency(struct trace_array *tr, unsigned int seqnum, int context, u64 ns)
{
	struct slot slot;
	struct timerlat_entry *entry = slot_reserve(&slot, tr, TRACE_TIMERLAT, sizeof(*entry));

	if (!entry)
		return;

	entry->seqnum = seqnum;
	entry->context = context;
	entry->timer_latency = ns;
	slot_commit(&slot);
	tracing_record_cmdline(current);
}

void osnoise_front_latency(unsigned int seqnum, int context, u64 ns, bool is_last)
{
	struct member *member;

	guard(rcu)();
	for_each_instance(member) {
		if (!tracer_tracing_is_on(member->tr))
			continue;
		/* The buffer would refuse it too, but only after more work. */
		if (cpumask_test_cpu(smp_processor_id(), member->tr->tracing_cpumask))
			write_latency(member->tr, seqnum, context, ns);
		if (is_last)
			raise_max(member, ns);
	}
}

void osnoise_front_stack(const unsigned long *frames, unsigned int count)
{
	struct stack_entry *entry;
	struct member *member;
	struct slot slot;

	guard(rcu)();
	for_each_instance(member) {
		entry = slot_reserve(&slot, member->tr, TRACE_STACK,
				     struct_size(entry, caller, count));
		if (!entry)
			continue;
		entry->size = count;
		memcpy(entry->caller, frames, flex_array_size(entry, caller, count));
		slot_commit(&slot);
	}
}

void osnoise_front_message(const char *text)
{
	struct member *member;

	guard(rcu)();
	for_each_instance(member)
		__trace_array_puts(member->tr, _THIS_IP_, text, strlen(text));
}

void osnoise_front_stop_recording(void)
{
	struct member *member;

	guard(rcu)();
	for_each_instance(member)
		tracer_tracing_off(member->tr);
}

unsigned long *osnoise_front_thresh(void)
{
	return &tracing_thresh;
}

/* ftrace_nmi_enter() and ftrace_nmi_exit() know these two names. */
bool trace_osnoise_callback_enabled __read_mostly;

void trace_osnoise_callback(bool enter)
{
	osnoise_probe_nmi(enter);
}

void osnoise_front_watch_nmis(bool on)
{
	WRITE_ONCE(trace_osnoise_callback_enabled, on);
}

static struct member *member_find(struct trace_array *tr)
{
	struct member *member;

	for_each_instance(member) {
		if (member->tr == tr)
			return member;
	}
	return NULL;
}

/* Once this returns nothing of ours uses the instance, which may then be freed. */
static void member_remove(struct member *member)
{
	list_del_rcu(&member->node);
	synchronize_rcu();
	flush_work(&member->new_max);
	kfree(member);
}

/* The owner has gone. Leave each instance as if 0 had been written to its tracing_on. */
void osnoise_front_dismiss(void)
{
	struct member *member, *next;

	osnoise_front_stop_recording();
	list_for_each_entry_safe(member, next, &members, node)
		member_remove(member);
}

static int join(struct trace_array *tr, const struct osnoise_sampler *sampler)
{
	struct member *member;
	int err;

	if (!member_find(tr)) {
		member = kzalloc(sizeof(*member), GFP_KERNEL);
		if (!member)
			return -ENOMEM;

		err = osnoise_start(sampler);
		if (err) {
			kfree(member);
			return err;
		}
		last_sampler = sampler;
		member->tr = tr;
		INIT_WORK(&member->new_max, announce_new_max);
		list_add_tail_rcu(&member->node, &members);
	}
	osnoise_threads_wake();
	return 0;
}

static void leave(struct trace_array *tr)
{
	struct member *member = member_find(tr);

	if (!member)
		return;
	if (list_is_singular(&members))
		osnoise_end();
	member_remove(member);
}

static int instance_selected(struct trace_array *tr, const struct osnoise_sampler *sampler)
{
	guard(mutex)(&osnoise_mutex);

	tr->max_latency = 0;
	return (list_empty(&members) ? osnoise_clear() : 0) ?: join(tr, sampler);
}

static int osnoise_selected(struct trace_array *tr)
{
	return instance_selected(tr, &osnoise_loop);
}

static void instance_deselected(struct trace_array *tr)
{
	guard(mutex)(&osnoise_mutex);
	leave(tr);
}

static void instance_turned_on(struct trace_array *tr, const struct osnoise_sampler *sampler)
{
	int err;

	guard(mutex)(&osnoise_mutex);

	/* The other tracer may have run meanwhile, and its totals are of another kind. */
	err = list_empty(&members) && sampler != last_sampler ? osnoise_clear() : 0;

	/* The write to tracing_on cannot fail, but it can read back as 0. */
	err = err ?: join(tr, sampler);
	if (err) {
		pr_err("osnoise: cannot start: %pe\n", ERR_PTR(err));
		tracer_tracing_off(tr);
	}
}

static void osnoise_turned_on(struct trace_array *tr)
{
	instance_turned_on(tr, &osnoise_loop);
}

static void instance_turned_off(struct trace_array *tr)
{
	guard(mutex)(&osnoise_mutex);

	/*
	 * If nothing records any more, the open windows end here. ftrace has
	 * turned the buffer off already: turn it on while they are written.
	 */
	if (member_find(tr) && !osnoise_front_recording()) {
		guard(cpus_read_lock)();
		tracer_tracing_on(tr);
		osnoise_threads_pause();
		tracer_tracing_off(tr);
		osnoise_threads_resume();
	}
	leave(tr);
}

static void print_header_flags(struct seq_file *m)
{
	static const char * const plain[] = {
		"  _-----=> irqs-off",
		" / _----=> need-resched",
		"| / _---=> hardirq/softirq",
		"|| / _--=> preempt-depth",
		NULL
	};
	static const char * const rt[] = {
		"  _-------=> irqs-off",
		" / _------=> need-resched",
		"| / _-----=> need-resched-lazy",
		"|| / _----=> hardirq/softirq",
		"||| / _---=> preempt-depth",
		"|||| / _--=> preempt-lazy-depth",
		"||||| / _-=> migrate-disable",
		NULL
	};

	if (osnoise_tainted())
		seq_puts(m, "# osnoise is tainted!\n");
	for (const char * const *line = IS_ENABLED(CONFIG_PREEMPT_RT) ? rt : plain; *line; line++)
		seq_printf(m, "#%30s%s\n", "", *line);
}

static void osnoise_tracer_header(struct seq_file *m)
{
	bool rt = IS_ENABLED(CONFIG_PREEMPT_RT);
	const char *flags = rt ? "|||||||" : "|||||";

	print_header_flags(m);

	seq_printf(m, "#%30s%-*sMAX\n", "", rt ? 55 : 51,
		   rt ? "|||||| /" : "||| / _-=> migrate-disable");
	seq_printf(m, "#%30s%-*sSINGLE      Interference counters:\n", "", rt ? 52 : 51,
		   rt ? "||||| /" : "|||| /     delay");
	seq_printf(m, "#%30s%s%15sRUNTIME      NOISE  %%%% OF CPU  NOISE    %s\n", "", flags, "",
		   "+------------------------------------+");
	seq_printf(m, "#%11sTASK-PID      CPU# %s   TIMESTAMP    IN US       IN US  %s\n", "",
		   flags, "AVAILABLE  IN US     HW    NMI    IRQ   SIRQ THREAD    IPI");
	seq_printf(m, "#%14s| |         |   %s      |           |             |    |%12s%s\n", "",
		   flags, "", "|      |      |      |      |      |      |");
}

static struct tracer osnoise_tracer __read_mostly = {
	.name		= "osnoise",
	.init		= osnoise_selected,
	.reset		= instance_deselected,
	.start		= osnoise_turned_on,
	.stop		= instance_turned_off,
	.print_header	= osnoise_tracer_header,
	.allow_instances = true,
};

#ifdef CONFIG_TIMERLAT_TRACER
static int timerlat_selected(struct trace_array *tr)
{
	return instance_selected(tr, &osnoise_timerlat);
}

static void timerlat_turned_on(struct trace_array *tr)
{
	instance_turned_on(tr, &osnoise_timerlat);
}

static void timerlat_tracer_header(struct seq_file *m)
{
	bool rt = IS_ENABLED(CONFIG_PREEMPT_RT);
	const char *flags = rt ? "|||||||" : "|||||";

	print_header_flags(m);
	if (!rt)
		seq_printf(m, "#%30s||| / _-=> migrate-disable\n", "");
	seq_printf(m, "#%30s%s\n", "", rt ? "|||||| /" : "|||| /     delay");
	seq_printf(m, "#%30s%s%*sACTIVATION\n", "", flags, 12 + rt, "");
	seq_printf(m, "#%11sTASK-PID      CPU# %s   TIMESTAMP%*sID%12sCONTEXT%*sLATENCY\n", "",
		   flags, 3 + rt, "", "", 17 - rt, "");
	seq_printf(m, "#%14s| |         |   %s      |         |%18s|%23s|\n", "", flags, "", "");
}

static struct tracer timerlat_tracer __read_mostly = {
	.name		= "timerlat",
	.init		= timerlat_selected,
	.reset		= instance_deselected,
	.start		= timerlat_turned_on,
	.stop		= instance_turned_off,
	.print_header	= timerlat_tracer_header,
	.allow_instances = true,
};

static int timerlat_tracefs_open(struct inode *inode, struct file *file)
{
	return tracing_check_open_get_tr(NULL) ?:
	       osnoise_timerlat_open((unsigned long)inode->i_private, file);
}

static const struct file_operations timerlat_fops = {
	.open		= timerlat_tracefs_open,
	.read		= osnoise_timerlat_read,
	.llseek		= noop_llseek,
	.release	= osnoise_timerlat_release,
};

static int __init timerlat_register(struct dentry *dir)
{
	struct dentry *per_cpu = tracefs_create_dir("per_cpu", dir), *cpu_dir;
	unsigned int cpu;
	char name[16];

	for_each_possible_cpu(cpu) {
		snprintf(name, sizeof(name), "cpu%u", cpu);
		cpu_dir = per_cpu ? tracefs_create_dir(name, per_cpu) : NULL;
		if (!cpu_dir || !tracefs_create_file("timerlat_fd", TRACE_MODE_READ, cpu_dir,
						     (void *)(unsigned long)cpu, &timerlat_fops))
			return -ENOMEM;
	}
	return register_tracer(&timerlat_tracer);
}
#else
static int __init timerlat_register(struct dentry *dir)
{
	return 0;
}
#endif

static int osnoise_tracefs_open(struct inode *inode, struct file *file)
{
	return tracing_check_open_get_tr(NULL) ?: osnoise_file_open(inode->i_private, file);
}

static const struct file_operations osnoise_fops = {
	.open		= osnoise_tracefs_open,
	.read		= seq_read,
	.llseek		= seq_lseek,
	.write		= osnoise_file_write,
	.poll		= osnoise_file_poll,
	.release	= osnoise_file_release,
};

static struct dentry * __init create_files(void)
{
	struct dentry *dir = tracefs_create_dir("osnoise", NULL);

	for (const struct osnoise_file *desc = osnoise_files; dir && desc->name; desc++) {
		umode_t mode = desc->store ? TRACE_MODE_WRITE : TRACE_MODE_READ;

		if (!tracefs_create_file(desc->name, mode, dir, (void *)desc, &osnoise_fops)) {
			tracefs_remove(dir);
			return NULL;
		}
	}
	return dir;
}

static int __init osnoise_tracer_register(void)
{
	struct dentry *dir;
	int err;

	err = tracing_init_dentry() ?: osnoise_init();
	if (err)
		return err;

	dir = create_files();
	if (!dir) {
		err = -ENOMEM;
		goto err_core;
	}

	err = register_tracer(&osnoise_tracer);
	if (err)
		goto err_files;

	/* A tracer cannot be unregistered, so the first stays whatever comes of this. */
	return timerlat_register(dir);

err_files:
	tracefs_remove(dir);
err_core:
	osnoise_exit();
	return err;
}
late_initcall(osnoise_tracer_register);

// SPDX-License-Identifier: GPL-2.0
/*
 * Known disturbances, for tests in a virtual machine.
 *
 * Writing "KIND CPUS COUNT US" to /proc/inject disturbs CPUS COUNT times, for US
 * microseconds each. Each is over before the next begins, so none is merged with
 * another, and all are over when the write returns. But a "holdout" lasts until
 * "release" is written, and the stall of a "slow_record" has only just begun.
 *
 * Reading it tells how many of the kernel's tracepoints have a probe.
 */
#include <linux/cpu.h>
#include <linux/cpuidle.h>
#include <linux/hrtimer.h>
#include <linux/interrupt.h>
#include <linux/io.h>
#include <linux/irq_work.h>
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>
#include <linux/slab.h>
#include <linux/smp.h>
#include <linux/timer.h>
#include <linux/trace_clock.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>
#include <linux/workqueue.h>
#include <trace/events/ipi.h>

/* Elsewhere a module can raise no NMI, SMI or reschedule IPI. */
#if defined(CONFIG_X86) && defined(CONFIG_SMP)
#define HAS_APIC
#include <asm/apic.h>
#include <asm/hardirq.h>
#include <asm/nmi.h>
#endif

/* Linux 5.10 lacks it. */
#ifndef IRQ_WORK_INIT_HARD
#define IRQ_WORK_INIT_HARD(function)	{ .func = (function), .flags = ATOMIC_INIT(IRQ_WORK_HARD_IRQ) }
#define irq_work_is_busy(work)		(atomic_read(&(work)->flags) & IRQ_WORK_BUSY)
#endif

struct job {
	struct cpumask cpus;
	unsigned int cpu;
	unsigned int us;
	bool nested;
	bool kicks;
	bool spares_realtime;
	bool called;
	bool done;
	int err;
};

/* For the handlers that get no argument. Tests run one such job at a time. */
static struct job *active;

static void burn(u64 us)
{
	u64 end = trace_clock_local() + us * NSEC_PER_USEC;

	while (trace_clock_local() < end)
		cpu_relax();
}

static void await(bool *flag, bool value)
{
	/* Pairs with finish(). */
	while (smp_load_acquire(flag) != value)
		cpu_relax();
}

static void finish(bool *flag, bool value)
{
	/* The waiter may free the job. */
	smp_store_release(flag, value);
}

#ifdef HAS_APIC
static bool nmi_expected;

static void injected_kick(struct irq_work *work)
{
}

static struct irq_work kick = IRQ_WORK_INIT_HARD(injected_kick);

static int injected_nmi(unsigned int type, struct pt_regs *regs)
{
	if (!READ_ONCE(nmi_expected) || smp_processor_id() != active->cpu)
		return NMI_DONE;
	if (active->kicks)
		irq_work_queue(&kick);
	burn(active->us);
	finish(&nmi_expected, false);
	return NMI_HANDLED;
}

/* The kernel logs a handler that is slower than ever before, which would disturb the CPU again. */
static struct nmiaction nmi_action = {
	.list = LIST_HEAD_INIT(nmi_action.list),
	.handler = injected_nmi,
	.max_duration = U64_MAX,
	.name = "injector",
};

static void do_nmi(struct job *job)
{
	active = job;
	finish(&nmi_expected, true);
	apic->send_IPI_mask(cpumask_of(job->cpu), NMI_VECTOR);
	await(&nmi_expected, false);
}

/* The handler sends a self-IPI, as one does that logs something. */
static void do_kicking_nmi(struct job *job)
{
	job->kicks = true;
	do_nmi(job);
	irq_work_sync(&kick);
}

/* An interrupt that most machines never have. */
static void do_apic_error(struct job *job)
{
	apic->send_IPI_mask(cpumask_of(job->cpu), ERROR_APIC_VECTOR);
}

/* Does not wait, so these do merge. */
static void do_flood(struct job *job)
{
	smp_send_reschedule(job->cpu);
}

static void do_reschedule(struct job *job)
{
#ifdef HAS_IRQ_RESCHED_COUNT
	unsigned int *count = &per_cpu(irq_stat, job->cpu).irq_resched_count;
#else
	unsigned int *count = &per_cpu(irq_stat, job->cpu).counts[IRQ_COUNT_RESCHEDULE];
#endif
	unsigned int before = READ_ONCE(*count);

	smp_send_reschedule(job->cpu);
	while (READ_ONCE(*count) == before)
		cpu_relax();
}

/* The power management port. */
static void do_smi(struct job *job)
{
	outb(0, 0xb2);
}
#else
static void do_nmi(struct job *job)
{
	finish(&job->done, true);
}
#endif

static void injected_irq_work(struct irq_work *work)
{
	burn(active->us);
	if (active->nested)
		do_nmi(active);
	else
		finish(&active->done, true);
}

static struct irq_work self_ipi = IRQ_WORK_INIT_HARD(injected_irq_work);

static void injected_tasklet(struct tasklet_struct *tasklet)
{
	burn(active->us);
	if (active->nested) {
		irq_work_queue(&self_ipi);
		while (irq_work_is_busy(&self_ipi))
			cpu_relax();
	}
	finish(&active->done, true);
}

static DECLARE_TASKLET(softirq, injected_tasklet);

static void injected_work(struct work_struct *work)
{
	/* Or the sampler would get its share of the time. PREEMPT_RT's softirqs may sleep. */
	preempt_disable();
	burn(active->us);
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		preempt_enable();

	if (active->nested) {
		local_bh_disable();
		tasklet_schedule(&softirq);
		local_bh_enable();
	}
	if (!IS_ENABLED(CONFIG_PREEMPT_RT))
		preempt_enable();
}

static DECLARE_WORK(thread, injected_work);

static void injected_call(void *data)
{
	struct job *job = data;

	if (job->spares_realtime && current->policy != SCHED_NORMAL)
		return;
	burn(job->us);
	WRITE_ONCE(job->called, true);
}

static void do_call(struct job *job)
{
	smp_call_function_single(job->cpu, injected_call, job, true);
}

/*
 * A stall that timerlat must see. One that interrupts its thread between a sample and the arming
 * of the next timer makes no timer late, so call until an ordinary task is running.
 */
static void do_stall(struct job *job)
{
	job->spares_realtime = true;
	for (job->called = false; !job->called; cond_resched())
		do_call(job);
}

static void do_mask(struct job *job)
{
	preempt_disable();
	smp_call_function_many(&job->cpus, injected_call, job, true);
	preempt_enable();
}

/* These start with one call IPI, which runs @raise on the target. */
static void raise_there(struct job *job, smp_call_func_t raise)
{
	active = job;
	job->done = false;
	smp_call_function_single(job->cpu, raise, job, true);
	await(&job->done, true);
}

static void raise_self_ipi(void *data)
{
	irq_work_queue(&self_ipi);
}

static void do_self(struct job *job)
{
	raise_there(job, raise_self_ipi);
}

static void raise_tasklet(void *data)
{
	tasklet_schedule(&softirq);
}

static void do_softirq_job(struct job *job)
{
	raise_there(job, raise_tasklet);
	tasklet_unlock_wait(&softirq);
}

static struct hrtimer timer;
static unsigned int timer_left;

static enum hrtimer_restart injected_timer(struct hrtimer *hrtimer)
{
	if (!--timer_left) {
		finish(&active->done, true);
		return HRTIMER_NORESTART;
	}
	/* Far enough off to need an interrupt of its own. */
	hrtimer_set_expires(hrtimer, ktime_add_ms(ktime_get(), 5));
	return HRTIMER_RESTART;
}

static void raise_timer(void *data)
{
	hrtimer_start(&timer, ms_to_ktime(5), HRTIMER_MODE_REL_PINNED_HARD);
}

/* One IPI, and then as many timer interrupts as the job has microseconds. */
static void do_timers(struct job *job)
{
	timer_left = job->us;
	raise_there(job, raise_timer);
}

static void finish_in_timer(struct timer_list *unused)
{
	finish(&active->called, true);
}

static void arm_from_timer(struct timer_list *unused)
{
	static DEFINE_TIMER(remote, finish_in_timer);

	remote.expires = jiffies + 2;
	add_timer_on(&remote, active->cpu);
}

static void call_from_timer(struct timer_list *unused)
{
	static call_single_data_t csd = { .func = injected_call };

	csd.info = active;
	smp_call_function_single_async(active->cpu, &csd);
}

/* The softirq of a timer on CPU 0 disturbs the target, while the writer spins beneath it. */
static void spin_beneath(struct job *job, struct timer_list *local)
{
	active = job;
	job->called = false;
	local->expires = jiffies + 2;
	add_timer_on(local, 0);
	while (!READ_ONCE(job->called))
		cond_resched();
}

static void do_timer_arms(struct job *job)
{
	static DEFINE_TIMER(local, arm_from_timer);

	spin_beneath(job, &local);
}

static void do_timer_calls(struct job *job)
{
	static DEFINE_TIMER(local, call_from_timer);

	spin_beneath(job, &local);
}

static void injected_relay(struct work_struct *work)
{
	do_call(active);
}

static DECLARE_WORK(relay, injected_relay);

/* A kworker on CPU 0 makes the call. */
static void do_relay(struct job *job)
{
	active = job;
	queue_work_on(0, system_highpri_wq, &relay);
	flush_work(&relay);
}

static void do_thread(struct job *job)
{
	active = job;
	queue_work_on(job->cpu, system_highpri_wq, &thread);
	flush_work(&thread);
}

/* A thread, in it a softirq, in that an IPI, and in that an NMI. */
static void do_nested(struct job *job)
{
	job->nested = true;
	do_thread(job);
}

/* These two disturb the CPU that the writer is on, beginning while no other task waits for it. */
static void own_the_cpu(void)
{
	local_irq_disable();
	while (need_resched()) {
		local_irq_enable();
		schedule();
		local_irq_disable();
	}
}

static void do_irqs_off(struct job *job)
{
	own_the_cpu();
	burn(job->us);
	local_irq_enable();
}

static void do_preempt_off(struct job *job)
{
	own_the_cpu();
	preempt_disable();
	local_irq_enable();
	burn(job->us);
	preempt_enable();
}

static void do_grace_periods(struct job *job)
{
	synchronize_rcu();
	synchronize_rcu_tasks();
}

static bool holding_out;

static void injected_holdout(struct work_struct *work)
{
	preempt_disable();
	finish(&holding_out, true);
	await(&holding_out, false);
	preempt_enable();
}

static DECLARE_WORK(holdout, injected_holdout);

/* The CPU spins in the kernel and takes interrupts, but reports no quiescent state to RCU. */
static void do_holdout(struct job *job)
{
	queue_work_on(job->cpu, system_highpri_wq, &holdout);
	/* The kworker may first need kthreadd, which runs on the writer's CPU. */
	while (!READ_ONCE(holding_out))
		schedule_timeout_uninterruptible(1);
}

static void do_release(struct job *job)
{
	finish(&holding_out, false);
	flush_work(&holdout);
}

/* The writer moves to the CPU with the hotplug lock held, and so can be starved there with it. */
static void do_hold_cpus(struct job *job)
{
	cpus_read_lock();
	job->err = set_cpus_allowed_ptr(current, cpumask_of(job->cpu));
	cpus_read_unlock();
}

/* Fails unless hotplug holds its lock, or waits for it. */
static void do_hotplugging(struct job *job)
{
	if (cpus_read_trylock()) {
		cpus_read_unlock();
		job->err = -EAGAIN;
	}
}

/* The tracepoint of this name gets another, as if the kernel had renamed it. */
static struct tracepoint *renamed;
static const char *real_name;

static void rename_tracepoint(struct tracepoint *tracepoint, void *name)
{
	if (!sysfs_streq(tracepoint->name, name))
		return;
	renamed = tracepoint;
	real_name = tracepoint->name;
	tracepoint->name = "renamed";
}

static int set_renamed(const char *name, const struct kernel_param *param)
{
	if (renamed)
		renamed->name = real_name;
	renamed = NULL;
	for_each_kernel_tracepoint(rename_tracepoint, (void *)name);
	return renamed || sysfs_streq(name, "none") ? 0 : -ENOENT;
}

static const struct kernel_param_ops renamed_ops = { .set = set_renamed };
module_param_cb(renamed, &renamed_ops, NULL, 0200);

static struct tracepoint *gap_tracepoint;
static unsigned int slow_record_us;

static void slow_record(void *unused, u64 start, u64 duration, u64 interference)
{
	burn(xchg(&slow_record_us, 0));
}

static void find_gap_tracepoint(struct tracepoint *tracepoint, void *unused)
{
	if (!strcmp(tracepoint->name, "sample_threshold"))
		gap_tracepoint = tracepoint;
}

/* Take the CPU, as a host might, while the built-in tracer records its next gap. */
static void do_slow_record(struct job *job)
{
	for_each_kernel_tracepoint(find_gap_tracepoint, NULL);
	job->err = gap_tracepoint ? tracepoint_probe_register(gap_tracepoint, slow_record, NULL) :
				    -ENOENT;
	if (job->err)
		return;
	WRITE_ONCE(slow_record_us, job->us);
	while (READ_ONCE(slow_record_us))
		cond_resched();
}

/* This waits for the stalled CPU, so "slow_record" cannot do it. */
static void do_quick_records(struct job *job)
{
	job->err = gap_tracepoint ? tracepoint_probe_unregister(gap_tracepoint, slow_record, NULL) :
				    -ENOENT;
}

/* A data race, if two CPUs run it. */
static void do_race(struct job *job)
{
	static unsigned long unlocked;

	unlocked++;
	barrier_data(&unlocked);
}

/* Freed mappings pile up until the kernel flushes every TLB. Have that now, not in a test. */
static void do_settle(struct job *job)
{
	vm_unmap_aliases();
}

/* The address of paravirt_set_sched_clock(), which is not exported. */
static unsigned long set_sched_clock;
module_param(set_sched_clock, ulong, 0600);
static DEFINE_PER_CPU(u64, clock_lag_ns);

static u64 lagging_clock(void)
{
	return ktime_get_mono_fast_ns() - raw_cpu_read(clock_lag_ns);
}

/* Step the CPU's trace clock back. The first time replaces that of every CPU. */
static void do_step_back(struct job *job)
{
	if (set_sched_clock)
		((void (*)(u64 (*)(void)))xchg(&set_sched_clock, 0))(lagging_clock);
	per_cpu(clock_lag_ns, job->cpu) += job->us * NSEC_PER_USEC;
}

static int idle_enter(struct cpuidle_device *device, struct cpuidle_driver *driver, int index)
{
#ifdef CONFIG_X86
	raw_safe_halt();
	raw_local_irq_disable();
#endif
	return index;
}

#define IDLE_STATE(_name, us)	{ .name = _name, .exit_latency = us, .enter = idle_enter }

static struct cpuidle_driver idle_driver = {
	.name = "injector",
	.owner = THIS_MODULE,
	.states = { IDLE_STATE("C0", 0), IDLE_STATE("C1", 1), IDLE_STATE("C2", 100) },
	.state_count = 3,
};

/* A virtual CPU has no idle states of its own. */
static void do_idle_states(struct job *job)
{
	WARN_ON(cpuidle_register(&idle_driver, NULL));
}

static const struct {
	const char *name;
	void (*run)(struct job *job);
} kinds[] = {
	{ "call", do_call }, { "mask", do_mask }, { "self", do_self }, { "timers", do_timers },
	{ "softirq", do_softirq_job }, { "thread", do_thread }, { "nested", do_nested },
	{ "grace", do_grace_periods }, { "settle", do_settle }, { "idle", do_idle_states },
	{ "irqs_off", do_irqs_off }, { "preempt_off", do_preempt_off }, { "back", do_step_back },
	{ "race", do_race }, { "holdout", do_holdout }, { "release", do_release },
	{ "hold_cpus", do_hold_cpus }, { "hotplugging", do_hotplugging },
	{ "relay", do_relay }, { "stall", do_stall },
	{ "timer_arms", do_timer_arms }, { "timer_calls", do_timer_calls },
	{ "slow_record", do_slow_record }, { "quick_records", do_quick_records },
#ifdef HAS_APIC
	{ "reschedule", do_reschedule }, { "flood", do_flood }, { "nmi", do_nmi }, { "smi", do_smi },
	{ "apic_error", do_apic_error }, { "kicking_nmi", do_kicking_nmi },
#endif
};

static noinline ssize_t run_job(struct job *job, const char __user *ubuf, size_t len)
{
	char line[80] = "", kind[16], cpus[32] = "0";
	unsigned int count = 1;

	if (!job || len >= sizeof(line) || copy_from_user(line, ubuf, len))
		return -EINVAL;
	if (sscanf(line, "%15s %31s %u %u", kind, cpus, &count, &job->us) < 1 ||
	    cpulist_parse(cpus, &job->cpus) || !cpumask_subset(&job->cpus, cpu_online_mask))
		return -EINVAL;
	job->cpu = cpumask_first(&job->cpus);

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (strcmp(kind, kinds[i].name))
			continue;
		while (count--) {
			kinds[i].run(job);
			cond_resched();
		}
		return job->err ?: len;
	}
	return -EINVAL;
}

static ssize_t inject_write(struct file *file, const char __user *ubuf, size_t len, loff_t *pos)
{
	struct job *job = kzalloc(sizeof(*job), GFP_KERNEL);
	ssize_t result = run_job(job, ubuf, len);

	kfree(job);
	return result;
}

static void count_probed(struct tracepoint *tracepoint, void *count)
{
	*(unsigned int *)count += !!rcu_access_pointer(tracepoint->funcs);
}

static int inject_show(struct seq_file *m, void *unused)
{
	unsigned int count = 0;

	for_each_kernel_tracepoint(count_probed, &count);
	seq_printf(m, "%u\n", count);
	return 0;
}

static int inject_open(struct inode *inode, struct file *file)
{
	return single_open(file, inject_show, NULL);
}

static const struct proc_ops inject_ops = {
	.proc_open = inject_open,
	.proc_read = seq_read,
	.proc_write = inject_write,
	.proc_release = single_release,
};

/* There is no exit: the guest is thrown away. */
static int __init injector_init(void)
{
#ifndef HAS_HRTIMER_SETUP
	hrtimer_init(&timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	timer.function = injected_timer;
#else
	hrtimer_setup(&timer, injected_timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
#endif
#ifdef HAS_APIC
	WARN_ON(__register_nmi_handler(NMI_LOCAL, &nmi_action));
#endif
	return proc_create("inject", 0600, NULL, &inject_ops) ? 0 : -ENOMEM;
}
module_init(injector_init);

MODULE_DESCRIPTION("Known disturbances for the osnoise tests");
MODULE_LICENSE("GPL");

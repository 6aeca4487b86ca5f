// SPDX-License-Identifier: GPL-2.0
/*
 * What a tracer adds, for a guest with one x86 CPU in counted time, where a
 * nanosecond is an instruction.
 *
 * Write "KIND [N]" to /proc/meter, and read the result: the least of many tries,
 * which leaves out those that a tick fell into.
 */
#include <linux/completion.h>
#include <linux/delay.h>
#include <linux/hrtimer.h>
#include <linux/irq_work.h>
#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>
#include <linux/uaccess.h>
#include <trace/events/ipi.h>

#include <asm/apic.h>
#include <asm/desc.h>

#define TRIES	200

static u64 result;

static u64 time_send(void)
{
	u64 start;

	guard(irq)();
	start = rdtsc();
	smp_send_reschedule(0);
	return rdtsc() - start;
}

static u64 time_irq(void)
{
	u64 start;

	guard(preempt)();
	local_irq_disable();
	smp_send_reschedule(0);
	start = rdtsc();
	local_irq_enable();
	cpu_relax();
	return rdtsc() - start;
}

static DECLARE_COMPLETION(ping);
static DECLARE_COMPLETION(pong);

static u64 busy_ns;

static void stay_busy(void)
{
	u64 until = rdtsc() + busy_ns;

	while (rdtsc() < until)
		;
}

static int partner(void *unused)
{
	sched_set_fifo(current);
	for (;;) {
		if (wait_for_completion_interruptible(&ping))
			continue;
		if (busy_ns)
			stay_busy();
		complete(&pong);
	}
	return 0;
}

/* There and back, so half is one switch with its wake-up. */
static u64 time_switch(void)
{
	u64 start = rdtsc();

	complete(&ping);
	wait_for_completion(&pong);
	return (rdtsc() - start) / 2;
}

/* The partner has our priority, and so waits until we sleep. */
static u64 time_wakeup(void)
{
	u64 start, ns;

	preempt_disable();
	start = rdtsc();
	complete(&ping);
	ns = rdtsc() - start;
	preempt_enable();
	wait_for_completion(&pong);
	return ns;
}

static void busy_irq(struct irq_work *work)
{
	stay_busy();
}

/* An interrupt and a thread's turn that each last @ns, just after a tick. */
static void make_contexts(u64 ns)
{
	static struct irq_work work = IRQ_WORK_INIT_HARD(busy_irq);

	busy_ns = ns;
	schedule_timeout_uninterruptible(1);
	irq_work_queue(&work);
	irq_work_sync(&work);
	time_switch();
	busy_ns = 0;
}

/* The latency that timerlat would report if it cost nothing. */
static u64 time_wake(void)
{
	ktime_t expiry = ktime_add_us(ktime_get(), 1000);

	set_current_state(TASK_INTERRUPTIBLE);
	schedule_hrtimeout(&expiry, HRTIMER_MODE_ABS_PINNED_HARD);
	return ktime_get() - expiry;
}

/*
 * A gap of an exact length, in which the kernel sees nothing run. One interrupt of the
 * local timer goes to this handler, through a table of our own. It gives the kernel
 * its table back, and sets the timer again.
 */
#define GAP_OVERHEAD	10	/* its instructions, other than the loop's two */

u64 gap_loops;
u32 *gap_apic;
struct desc_ptr gap_kernel_table;
extern const char gap_handler[];

asm(".pushsection .text.gap, \"ax\"\n"
	"gap_handler:\n"
	".byte 0x51\n"				/* push %rcx */
	".byte 0x48, 0x8b, 0x0d; .long gap_loops - . - 4\n"		/* mov gap_loops, %rcx */
	".byte 0x48, 0xff, 0xc9, 0x75, 0xfb\n"	/* 1: dec %rcx; jnz 1b */
	".byte 0x0f, 0x01, 0x1d; .long gap_kernel_table - . - 4\n"	/* lidt */
	".byte 0x48, 0x8b, 0x0d; .long gap_apic - . - 4\n"		/* mov gap_apic, %rcx */
	".byte 0xc7, 0x81; .long 0xb0, 0\n"		/* the end of the interrupt */
	".byte 0xc7, 0x81; .long 0x380, 2000\n"	/* the timer's count */
	".byte 0x90, 0x90\n"
	".byte 0x59, 0x48, 0xcf\n"			/* pop %rcx; iretq */
	".popsection");

static void arm_gap(u64 ns)
{
	static gate_desc table[IDT_ENTRIES] __aligned(PAGE_SIZE);
	struct desc_ptr ours = { sizeof(table) - 1, (unsigned long)table };
	unsigned long handler = (unsigned long)gap_handler;

	gap_loops = (ns - GAP_OVERHEAD) / 2;
	gap_apic = (u32 *)APIC_BASE;

	guard(irq)();
	store_idt(&gap_kernel_table);
	memcpy(table, (void *)gap_kernel_table.address, sizeof(table));
	table[LOCAL_TIMER_VECTOR].offset_low = handler;
	table[LOCAL_TIMER_VECTOR].offset_middle = handler >> 16;
	table[LOCAL_TIMER_VECTOR].offset_high = handler >> 32;
	native_load_idt(&ours);
}

/* The sampler has the CPU while we sleep, and the timer that should wake us is the gap. */
static void make_gap(u64 ns)
{
	static unsigned int jitter;
	ktime_t expiry;

	/* Just after a tick, so that no other timer is near. */
	schedule_timeout_uninterruptible(1);
	jitter = (jitter + 1237) % 10000;
	expiry = ktime_add_ns(ktime_get(), 300000 + jitter);
	arm_gap(ns);
	set_current_state(TASK_UNINTERRUPTIBLE);
	schedule_hrtimeout(&expiry, HRTIMER_MODE_ABS_PINNED_HARD);
}

static ssize_t meter_write(struct file *file, const char __user *ubuf, size_t len, loff_t *pos)
{
	static const struct {
		const char *name;
		u64 (*try)(void);
	} kinds[] = {
		{ "send", time_send }, { "irq", time_irq }, { "switch", time_switch },
		{ "wakeup", time_wakeup }, { "wake", time_wake },
	};
	char line[48] = "", kind[16];
	u64 ns = 0;

	if (len >= sizeof(line) || copy_from_user(line, ubuf, len) ||
	    sscanf(line, "%15s %llu", kind, &ns) < 1)
		return -EINVAL;
	if (!strcmp(kind, "gap") && ns > GAP_OVERHEAD) {
		make_gap(ns);
		return len;
	}
	if (!strcmp(kind, "contexts")) {
		make_contexts(ns);
		return len;
	}

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (strcmp(kind, kinds[i].name))
			continue;
		result = U64_MAX;
		for (int n = 0; n < TRIES; n++)
			result = min(result, kinds[i].try());
		return len;
	}
	return -EINVAL;
}

static int meter_show(struct seq_file *m, void *unused)
{
	seq_printf(m, "%llu\n", result);
	return 0;
}

static int meter_open(struct inode *inode, struct file *file)
{
	return single_open(file, meter_show, NULL);
}

static const struct proc_ops meter_ops = {
	.proc_open = meter_open, .proc_read = seq_read, .proc_write = meter_write,
	.proc_release = single_release,
};

/* There is no exit: the guest is thrown away. */
static int __init meter_init(void)
{
	if (!proc_create("meter", 0600, NULL, &meter_ops))
		return -ENOMEM;
	return PTR_ERR_OR_ZERO(kthread_run(partner, NULL, "meter"));
}
module_init(meter_init);

MODULE_DESCRIPTION("Instruction counts for the osnoise benchmarks");
MODULE_LICENSE("GPL");

// SPDX-License-Identifier: GPL-2.0
/* The explanation and the remedy for each known cause. The first row that matches is used. */
#include <fnmatch.h>
#include <string.h>

#include "analysis/advice.h"

#define IPI	(BIT(CAUSE_CALL) | BIT(CAUSE_SELF_IPI))
#define RESCHED	BIT(CAUSE_RESCHEDULE)
#define WORK	BIT(CAUSE_WORK)
#define TIMER	BIT(CAUSE_TIMER)
#define TICK	BIT(CAUSE_TICK)
#define THREAD	BIT(CAUSE_THREAD)
#define TESTED	true
#define TRY(...)	.remedies = { __VA_ARGS__ }
#define OTHER_TASKS	REMEDY_PARTITION, REMEDY_TASKS
#define BEFORE_THE_RUN	"load modules and BPF programs before the run"
#define NO_CONTAINERS	"do not start or stop containers during the run"

static const struct advice table[] = {
	{ IPI, "do_sync_core",
	  "The kernel patched its own code, as it does when a trace event or a switch such as kernel.sched_schedstats changes.",
	  "make such changes before the run; writing the value that is already there is harmless",
	  TESTED },
	{ IPI, "ipi_mb",
	  "membarrier() interrupted a thread of the caller, or of a process that has registered for the global kind.",
	  "do not call membarrier(MEMBARRIER_CMD_REGISTER_GLOBAL_EXPEDITED) in the isolated process",
	  TESTED },
	{ IPI, "ipi_sync_core ipi_rseq",
	  "Another thread of this process called membarrier(), as a JIT compiler or an allocator may. --stacks names the call." },
	{ IPI, "flush_tlb_func flush_tlb_func_remote",
	  "The address space that runs here was changed from another CPU: by its own munmap(), free(), mprotect() or fork(), or by NUMA balancing or compaction. --stacks names the call. Do not fork while it polls, lock its memory, and set vm.compact_unevictable_allowed=0 and kernel.numa_balancing=0.",
	  "for free(), start it with GLIBC_TUNABLES=glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=1000000000000",
	  TESTED },
	{ IPI, "do_flush_tlb_all do_kernel_range_flush __cpa_flush_*",
	  "Kernel mappings changed, as when a module or a BPF program or map comes or goes, or when the stacks of many ended tasks are freed.", BEFORE_THE_RUN },
	{ IPI, "rcu_exp_handler",
	  "Something such as an unmount asked for an expedited RCU grace period, which interrupts each busy CPU, unless it is nohz_full and in user space.",
	  NULL, TESTED, TRY(REMEDY_EXPEDITED_RCU) },
	{ IPI, "rcu_barrier_handler rcu_barrier_func",
	  "RCU was flushed, as when a network namespace or a module goes.", NO_CONTAINERS },
	{ IPI, "retrigger_next_event",
	  "The wall clock was stepped while a CLOCK_REALTIME timer was queued here.",
	  "slew the clock, and do not step it", TESTED, TRY(REMEDY_TIMER_MIGRATION) },
	{ IPI, "remote_function __perf_event_read __perf_install_in_context event_function",
	  "A perf counter on this CPU was opened, read or closed.",
	  "count on the other CPUs only: perf stat -C {others}", TESTED },
	{ IPI, "cpuid_smp_cpuid",
	  "Something read /dev/cpu/N/cpuid, which the kernel answers on that CPU.",
	  "have that program read /dev/cpu/N only for these CPUs: {others}" },
	{ IPI, "__rdmsr_* __wrmsr_*",
	  "Another CPU read or wrote an MSR of this one, as turbostat and power monitors do.",
	  "leave this CPU out of the monitor: turbostat --cpu {others}" },
	{ IPI, "sched_ttwu_pending",
	  "A task here was woken from another CPU, which left the wake-up to this one.",
	  NULL, TESTED, TRY(REMEDY_IDLE_POLL) },
	{ IPI, "nohz_full_kick_func",
	  "The tick had to restart, usually because a second task became runnable here.",
	  TRY(OTHER_TASKS) },
	{ IPI, "tlb_remove_table_smp_sync",
	  "Page tables were freed, often by khugepaged. That does so for any program with transparent huge pages, until they are set to never.", TRY(REMEDY_HUGE_PAGES) },
	{ IPI, "invalidate_bh_lru",
	  "A file system was unmounted, or a block device closed, and this CPU had buffers cached. On Linux 6.12 an isolated CPU caches none.",
	  TRY(REMEDY_PARTITION) },
	{ IPI, "__blk_mq_complete_request_remote", "I/O that was submitted here has completed.",
	  "do no disk I/O from CPU {cpu}" },
	{ IPI, "rps_trigger_softirq trigger_rx_softirq",
	  "Packet steering sent network work here, or a buffer that was allocated here came back to be freed.",
	  TRY(REMEDY_STEERING) },
	{ IPI, "rto_push_irq_work_func", "The scheduler is balancing real-time tasks.",
	  TRY(REMEDY_PARTITION) },
	{ IPI | TIMER, "watchdog_check_skew_remote clocksource_watchdog",
	  "The kernel is checking its clock source.", TRY(REMEDY_CLOCKSOURCE) },
	{ IPI, "mon_event_count rdt_ctrl_update",
	  "resctrl was read or changed.", "leave a housekeeping CPU in each cache domain" },
	{ IPI, "ack_kick", "KVM asked a virtual CPU to leave its guest.",
	  "do not change guest memory during the run" },
	{ IPI, "do_nothing", "Every CPU was made to synchronise, as after new code is loaded.",
	  BEFORE_THE_RUN },
	{ IPI, "rb_wake_up_waiters",
	  "Something is blocked reading this CPU's trace buffer.",
	  "read trace and not trace_pipe; use trace-cmd start and not record" },
	{ IPI, "wake_up_klogd_work_func", "The kernel logged a message on this CPU.", "dmesg" },

	{ BIT(CAUSE_IPI), "*",
	  "No event names this IPI's sender or function. To see them, record csd:csd_queue_cpu, csd:csd_function_entry and ipi:ipi_send_cpu, which Linux has from 6.5." },

	{ RESCHED, "resched_cpu",
	  "RCU had waited too long for this CPU, which was busy in the kernel or held up by a hypervisor." },
	{ RESCHED, "dl_task_timer",
	  "A deadline task got its runtime back, or the fair server took an ordinary task for starved. Some kernels, such as 6.12.117, do that every second to one that runs without a tick, and 6.12.122 does not.",
	  TRY(REMEDY_FAIR_SERVER) },
	{ RESCHED, "*", "A task here was woken, or had its priority or affinity changed.",
	  TRY(OTHER_TASKS) },

	{ WORK, "refresh_vm_stats",
	  "Something used /proc/sys/vm/stat_refresh, which runs on every CPU.",
	  "do not read or write vm.stat_refresh" },
	{ WORK, "vmstat_update", "The kernel gathered this CPU's memory statistics.",
	  TRY(REMEDY_STATISTICS) },
	{ WORK, "lru_add_drain_per_cpu drain_local_memcg_stock drain_local_stock",
	  "This CPU's cache of pages was drained, as for page migration or a cgroup's limit.",
	  "allocate and lock the isolated work's memory before the run" },
	{ WORK, "flush_backlog", "A network device went away.", NO_CONTAINERS },
	{ WORK, "psi_avgs_work",
	  "The kernel averages a cgroup's pressure figures every 2 s, on a CPU where one of its tasks has run.",
	  "echo 0 > cgroup.pressure in the work's cgroup and those above it, or boot with psi=0; systemd-oomd then sees nothing" },
	{ WORK, "neigh_managed_work neigh_periodic_work gc_worker",
	  "The network's tables are tidied on the CPU that last did so, as this work is per-CPU by default.",
	  "boot with workqueue.power_efficient=1" },
	{ WORK, "*",
	  "A work item was queued on this CPU. Only unbound work follows the workqueue mask; other work runs where it is queued.",
	  TRY(REMEDY_WORKQUEUES) },

	{ TICK, "PERIODIC", "This CPU does not stop its tick.", TRY(REMEDY_TICK) },
	{ TICK, "SCHED",
	  "More than one task wanted this CPU, or its one task has a CPU quota or is SCHED_DEADLINE.",
	  TRY(REMEDY_QUOTA, OTHER_TASKS) },
	{ TICK, "PERF_EVENTS", "A perf event needs the tick.", "perf record -C {others}" },
	{ TICK, "POSIX_TIMER", "A CPU-time timer or limit needs the tick.", "ulimit -t unlimited" },
	{ TICK, "CLOCK_UNSTABLE", "The kernel does not trust the TSC.", "dmesg | grep -i tsc" },
	{ TICK, "RCU RCU_EXP",
	  "RCU was waiting for this CPU, which had stayed in the kernel for long." },
	{ TICK, "LAST",
	  "Nothing kept the tick running: it fired for a timer, or one last time before it stopped." },

	{ BIT(CAUSE_SOFTIRQ), "RCU", "RCU does this work after a tick.",
	  TRY(REMEDY_TICK, REMEDY_RCU) },
	{ BIT(CAUSE_SOFTIRQ), "SCHED", "The scheduler balances its load after a tick.",
	  TRY(REMEDY_PARTITION, REMEDY_TICK) },
	{ BIT(CAUSE_SOFTIRQ), "TIMER", "The kernel looks for timers that are due after a tick.",
	  TRY(REMEDY_TICK) },
	{ BIT(CAUSE_SOFTIRQ), "NET_RX NET_TX", "Packets were processed here.",
	  TRY(REMEDY_STEERING, REMEDY_IRQS) },
	{ BIT(CAUSE_SOFTIRQ), "BLOCK", "Disk I/O was completed here.", TRY(REMEDY_IRQS) },

	{ TIMER, "dl_task_timer",
	  "This is the scheduler's timer for a deadline task, or that of the fair server, which keeps a share of the CPU for ordinary tasks.",
	  TRY(REMEDY_FAIR_SERVER) },
	{ TIMER, "sched_cfs_period_timer sched_cfs_slack_timer",
	  "A cgroup's CPU quota was refilled.", TRY(REMEDY_QUOTA) },
	{ TIMER, "sched_rt_period_timer",
	  "The kernel renewed the time that real-time tasks may use.", TRY(REMEDY_RT_THROTTLING) },
	{ TIMER, "watchdog_timer_fn", "The lockup detector runs here.", TRY(REMEDY_WATCHDOGS) },
	{ TIMER, "mce_timer_fn", "The kernel polled for machine checks.", TRY(REMEDY_MCE) },
	{ TIMER, "perf_swevent_hrtimer perf_mux_hrtimer_handler", "perf is sampling this CPU.",
	  "perf record -C {others}" },
	{ TIMER, "timerlat_irq", "This is the timer that is being measured." },
	{ TIMER, "delayed_work_timer_fn",
	  "This timer queues a work item, which is listed by itself if it ran here." },
	{ TIMER, "hrtimer_wakeup", "The timer of a task that sleeps on this CPU expired.",
	  TRY(OTHER_TASKS) },
	{ TIMER, "*",
	  "This kernel timer was set on this CPU. One that sets itself again can stay here while the CPU is busy, even from before it was isolated." },

	{ BIT(CAUSE_NMI), "nmi_cpu_backtrace_handler",
	  "A backtrace of all CPUs was asked for, by sysrq-l or a stall detector.", "dmesg" },
	{ BIT(CAUSE_NMI), "perf_event_nmi_handler",
	  "perf or the NMI watchdog is sampling this CPU.",
	  "perf record -C {others}", TRY(REMEDY_WATCHDOGS) },

	{ BIT(CAUSE_IRQ), "local_timer arch_timer timer[0-9]*",
	  "This is the tick or another timer." },
	{ BIT(CAUSE_IRQ), "thermal_apic", "The CPU is too hot, or at its power limit.", "dmesg" },
	{ BIT(CAUSE_IRQ), "*_apic deferred_error x86_platform_ipi",
	  "The processor reported an event.", "dmesg" },
	{ BIT(CAUSE_IRQ), "nvme*q[1-9]* virtio*-req*",
	  "This is a disk's queue, whose interrupt the kernel places. It fires for I/O from the CPUs that the queue serves.",
	  "do no disk I/O from CPU {cpu}", TRY(REMEDY_IRQS) },
	{ BIT(CAUSE_IRQ), "*", "A device's interrupt is routed to this CPU.",
	  NULL, TESTED, TRY(REMEDY_IRQBALANCE, REMEDY_IRQS) },

	{ THREAD, "rtla rtla-* osnoise/* timerlat/*", "rtla itself had to run here.",
	  "rtla ... -H {others}" },
	{ THREAD, "swapper swapper/*",
	  "The CPU was idle although the thread wanted it: a CPU quota or the limit on real-time tasks had throttled it, or the CPU was slow to leave an idle state.",
	  TRY(REMEDY_QUOTA, REMEDY_RT_THROTTLING, REMEDY_IDLE_STATES) },
	{ THREAD, "migration/*",
	  "The scheduler moved a task, the lockup detector ran, or the kernel stopped every CPU for a moment.",
	  TRY(REMEDY_WATCHDOGS, REMEDY_PARTITION) },
	{ THREAD, "ksoftirqd/* ktimers/* rcuc/* irq_work/* kworker/* cpuhp/*",
	  "This kernel thread finishes what an interrupt or another task began." },
	{ THREAD, "irq/*",
	  "This thread handles a device's interrupt, and has that interrupt's affinity.",
	  TRY(REMEDY_IRQBALANCE, REMEDY_IRQS) },
	{ THREAD, "kswapd* kcompactd* khugepaged ksmd rcu_* rcuo*",
	  "This kernel thread may run on any CPU.",
	  TRY(REMEDY_KERNEL_THREADS) },

	{ BIT(CAUSE_HARDWARE), "*",
	  "Nothing that the kernel can see ran, so it was firmware or a hypervisor.",
	  "rtla hwnoise -c {cpu}" },
	{ BIT(CAUSE_STEAL), "*", "The hypervisor ran something else on the host's CPU.",
	  "on the host: rtla osnoise why --pid PID_OF_QEMU" },
	{ BIT(CAUSE_SMI), "*", "The firmware took the CPU with a system management interrupt.",
	  "turn off legacy USB, power monitoring and memory error reporting in the firmware's set-up" },
	{ BIT(CAUSE_UNEXPLAINED), "*",
	  "Interrupt entry and exit overhead, and time that no event explains." },
};

/* For any other thread, by its role. Evicting the user's own program would be no fix. */
static const struct advice threads[] = {
	[ROLE_INTRUDER] = { THREAD, "*", "Another task may run on this CPU.",
			    "taskset -pc {others} {number}", TESTED, TRY(OTHER_TASKS) },
	[ROLE_HOUSEKEEPING] = { THREAD, "*", "Other tasks run on a housekeeping CPU." },
	[ROLE_RESIDENT] = {
		THREAD, "*",
		"This thread was busy here before the run, and the sampling loop competed with it. If it belongs here, measure it in the loop's place.",
		"rtla osnoise why --pid {number}" },
	[ROLE_PROGRAM] = {
		THREAD, "*",
		"Only one thread of the program is measured on each CPU. If this one does the real work, start the program yourself and measure this thread.",
		"rtla osnoise why --pid THREAD_ID" },
};

/* Only unbound work follows the workqueue mask, and a driver's is seldom that. */
static const struct advice drivers_work = {
	WORK, "*",
	"This is work of the driver {module}. Unless it is unbound, it runs on the CPU that queues it or on one that it names, and the workqueue mask does not move it. Keep the driver's interrupts and callers off this CPU.",
};

static bool matches(const char *patterns, const char *name)
{
	AUTO_FREE char *copy = xformat("%s", patterns);

	for (char *rest = copy; rest;) {
		if (!fnmatch(strsep(&rest, " "), name, 0))
			return true;
	}
	return false;
}

const struct advice *advice_for(const struct cause *cause)
{
	bool of_driver = cause->id.kind == CAUSE_WORK && strstr(cause->id.name, " [");
	char name[NAME_SIZE];

	/* Without the module. */
	snprintf(name, sizeof(name), "%.*s", (int)strcspn(cause->id.name, " "), cause->id.name);

	for (size_t i = 0; i < ARRAY_SIZE(table); i++) {
		if ((table[i].kinds & BIT(cause->id.kind)) && matches(table[i].names, name))
			return of_driver &&
			       !strcmp(table[i].names, "*") ? &drivers_work : &table[i];
	}
	/* A thread that was woken and never ran here has taken nothing. */
	return cause->id.kind == CAUSE_THREAD && cause->count ? &threads[cause->role] : NULL;
}

unsigned int advice_kinds_of(const char *name)
{
	unsigned int kinds = 0;

	/* A row for any name, or a name that is itself a pattern, tells nothing. */
	for (size_t i = 0; i < ARRAY_SIZE(table) && !strpbrk(name, "*?["); i++) {
		if (strcmp(table[i].names, "*") != 0 && matches(table[i].names, name))
			kinds |= table[i].kinds;
	}
	return kinds;
}

void advice_visit_names(void (*visit)(void *context, const char *name), void *context)
{
	for (const struct advice *row = table; row < table + ARRAY_SIZE(table); row++) {
		AUTO_FREE char *copy = xformat("%s", row->names);

		for (char *rest = copy; rest && strcmp(row->names, "*") != 0;)
			visit(context, strsep(&rest, " "));
	}
}

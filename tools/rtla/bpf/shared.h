/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_BPF_SHARED_H
#define RTLA_BPF_SHARED_H

/*
 * The memory that the BPF probes share with rtla. It is all in arrays that rtla maps, so neither
 * side makes a system call or wakes the other. Times are nanoseconds of CLOCK_MONOTONIC.
 */
#include <linux/types.h>

#define PROBE_MAX_CPUS		8192
#define PROBE_COMM_SIZE		16
#define PROBE_NAME_SIZE		64
#define PROBE_PARENTS		4
#define PROBE_CGROUP_SIZE	512
#define PROBE_KERNEL_FRAMES	48
#define PROBE_USER_STACK_SIZE	8192
#define PROBE_REGISTERS		34	/* arm64's struct user_pt_regs; x86-64's is shorter */

/* The verifier checks each turn of a loop, so an old kernel's masks are read for 1,024 CPUs. */
#define PROBE_OLD_MASK_WORDS	16
/* A wake-up in the queue of calls is a task, and has this in place of a function's address. */
#define PROBE_WAKE_UP_FUNCTION	1

#define CACHE_ALIGNED		__attribute__((aligned(64)))

#define PROBE_TASK_DEAD		0x80

/* In the order in which they nest. */
enum probe_level {
	PROBE_THREAD,
	PROBE_SOFTIRQ,
	PROBE_IRQ,
	PROBE_NMI,
	PROBE_LEVELS
};

/* Fixed before the probes are loaded, so the verifier removes the code that a run does not use. */
struct probe_config {
	__u8 counts;		/* the contexts on the measured CPUs, for a sampler */
	__u8 times;		/* those contexts too */
	__u8 watches;		/* a real thread on each measured CPU, in place of the loop */
	__u8 records;
	__u8 edges;		/* record each entry, exit and switch, and leave the rest to rtla */
	__u8 continues;		/* sampling goes on through a stop */
	__u8 stops_on_ipis;	/* the loop's sampling ends at the last IPI that is allowed */
	__u8 ipi_histogram;	/* the histogram is of the IPIs' durations, and not of gaps */
	__u8 all_work;		/* record the work items of every CPU */
	__u8 stacks;
	__u8 xen;		/* where IPIs come as device interrupts */
	__u8 tracks_interrupts;	/* on every CPU, as the preempt count cannot be read */
	__u8 usual;		/* all that the probes on interrupts ask is as in USUAL_CONFIG */
	__u32 interrupt_mask;	/* the preempt count's bits for IRQs and NMIs */
	__s64 preempt_count_offset;	/* these two are from the CPU's run queue, or 0 */
	__s64 call_queue_offset;
	__u64 period_ns;
	__u64 runtime_ns;
	__u64 threshold_ns;
	__u32 mask_words;	/* of probe_control.measured that may be in use */
};

#define USUAL_CONFIG	{ .counts = true, .times = true, .records = true }

/* What may change during a run. The stop conditions are 0 until rtla arms them. */
struct probe_control {
	__u64 stop_single_ns;
	__u64 stop_total_ns;
	__u64 stop_ipis;
	__u64 stopping;		/* until rtla has dealt with the stop */
	__u64 lost_stacks;
	char symbol[128];	/* the result of the program name_address */
	__u64 measured[PROBE_MAX_CPUS / 64] CACHE_ALIGNED;
};

/* These are the numbers of enum stop_reason. */
enum probe_stop_reason {
	PROBE_STOP_SINGLE = 1,
	PROBE_STOP_TOTAL,
	PROBE_STOP_IPI,
};

enum record_kind {
	RECORD_CONTEXT,		/* context: it has ended */
	RECORD_NMI_HANDLER,	/* call */
	RECORD_GAP,		/* gap */
	RECORD_STOP,		/* stop */
	RECORD_IDENTITY,	/* identity: of the record's task, for the records that follow */
	RECORD_CALL_QUEUED,	/* call */
	RECORD_IPI_SENT,	/* call */
	RECORD_WORK_QUEUED,	/* call */
	RECORD_WAKING,		/* call */
	RECORD_CALL,		/* call */
	RECORD_WORK,		/* call */
	RECORD_TIMER,		/* call */
	RECORD_TICK_STOP,	/* tick_stop */
	RECORD_ENTRY,		/* context, with no times */
	RECORD_EXIT,		/* likewise */
	RECORD_SWITCH,		/* sched */
	RECORD_WOKEN,		/* call */
	RECORD_MIGRATED,	/* call, with the new CPU as its work */
};

enum record_flag {
	RECORD_IN_IRQ		= 1 << 0,
	RECORD_IN_SOFTIRQ	= 1 << 1,
	RECORD_HAS_STACK	= 1 << 2,
	RECORD_IRQ_WORK		= 1 << 3,	/* the queued call is irq_work */
	RECORD_NEW_NMI		= 1 << 4,	/* this handler is its first */
	RECORD_HANDLED		= 1 << 5,	/* by this NMI handler */
	RECORD_VECTOR		= 1 << 6,	/* the IRQ is an x86 system vector, and has no name */
	RECORD_IPI_REASON	= 1 << 7,	/* the IRQ's name is arm64's phrase for an IPI */
	RECORD_UNCOUNTED	= 1 << 8,	/* the function ran in a context that will have no record */
};

struct probe_task {
	__s32 pid;
	__s32 tgid;
	char comm[PROBE_COMM_SIZE];
} __attribute__((aligned(8)));

struct probe_record {
	__u64 time_ns;
	__u8 kind;
	__u8 level;		/* of a context */
	__u16 flags;
	__s32 target;		/* the CPU that it is about, or -1 */
	struct probe_task task;

	union {
		struct {
			__u64 start_ns;
			__u64 duration_ns;	/* without what was nested in it */
			__s32 id;
			char name[PROBE_NAME_SIZE];
		} context;
		struct {
			__u64 start_ns;
			__u64 end_ns;
			__u64 duration_ns;	/* 0 if it was below the threshold */
			__u64 contexts;
		} gap;
		struct {
			__u64 reason;
			__u64 value;
		} stop;
		struct {
			__u64 cgroup;		/* a key of the map of paths, or 0 */
			char program[PROBE_COMM_SIZE];
			char parents[PROBE_PARENTS][PROBE_COMM_SIZE];
		} identity;
		struct {
			__u64 function;
			__u64 site;
			__u64 work;		/* a work item's address; an NMI handler's time */
			__u64 targets;		/* if not 0, a mask of CPUs from @target on */
			struct probe_task woken;
		} call;
		struct {
			__u32 stopped;
			__u32 dependency;
		} tick_stop;
		struct {
			struct probe_task next;
			__s32 prio;		/* of the task that leaves */
			__u32 state;		/* likewise; 0 if it still wants the CPU */
		} sched;
	};
};

/* The names of a cgroup and its ancestors, from the leaf up. Each ends with a NUL. */
struct probe_cgroup_path {
	__u32 length;
	__u32 complete;		/* it reaches the root */
	char names[2 * PROBE_CGROUP_SIZE];	/* the verifier needs the second half as room */
};

/*
 * Each CPU has several rings of records. A probe takes the first that is not busy, so one that
 * interrupts another needs no lock and no atomic operation. A writer never waits for the reader:
 * it overwrites the oldest record, and the reader finds that out from @head.
 */
#define PROBE_KERNEL_RINGS	3
#define PROBE_LOOP_RING		PROBE_KERNEL_RINGS	/* for the user-space loop */
#define PROBE_RINGS		(PROBE_KERNEL_RINGS + 1)

struct probe_ring {
	__u64 head;		/* how many records have been written */
	__u32 first;		/* the index of its first slot in the array of records */
	__u32 mask;		/* its number of slots, less one */
	__u32 busy;
	__u32 id;		/* among the rings of all CPUs */
};

/* A sender's stacks. These are large and rare, so all CPUs share one BPF ring buffer for them. */
struct probe_stacks {
	__u64 position;		/* of the record that they belong to, in its ring */
	__u64 time_ns;
	__u32 ring;
	__s32 pid;
	__s32 tgid;
	__s32 parents[PROBE_PARENTS];
	__s32 kernel_size;	/* in bytes, or an error */
	__u64 kernel[PROBE_KERNEL_FRAMES];
	struct probe_user_stack {	/* left out for an interrupt or a kernel thread */
		__u64 registers[PROBE_REGISTERS];
		__u64 code_end;		/* of the program, which tells one from the next at an exec */
		__u64 size;
		char bytes[PROBE_USER_STACK_SIZE];	/* from the stack pointer up */
	} user;
};

struct probe_context {
	__u32 depth;		/* a handler may call another of its own level */
	__u32 counted;
	__u64 start_ns;
	__u64 inner_ns;		/* what the levels above had spent at its start */
	__u64 spent_ns;		/* the sum of its level's net durations */
};

enum watch_state {
	WATCH_UNKNOWN,
	WATCH_ASLEEP,
	WATCH_WOKEN,		/* on an idle CPU, so nothing is in its way */
	WATCH_WAITING,
	WATCH_RUNNING,
};

enum watch_gap {
	WATCH_NO_GAP,
	WATCH_IN_GAP,
	WATCH_LINGERING,	/* it has ended, unless another context follows at once */
};

enum watch_end {
	WATCH_EXITED = 1,
	WATCH_MIGRATED,
};

/* The sums of a watched thread, which rtla clears. */
struct watch_totals {
	__u64 noise_ns;
	__u64 max_single_ns;
	__u64 max_noise_ns;
	__u64 window;		/* the number of the latest that had noise */
	__u64 window_noise_ns;
	__u64 stopped_window;	/* one more than that of the latest stop on the total */
	__u64 wanted_ns;
	__u64 voluntary;
	__u64 involuntary;
	__u64 syscalls;
};

/* A watched thread. Its own CPU writes this, except where a comment says otherwise. */
struct probe_watch {
	__u64 sequence;		/* odd while a probe is changing it */
	__u64 from_ns;		/* rtla sets the time to measure */
	__u64 until_ns;
	__u64 woken_ns;		/* the waker sets this; 0 once the CPU has taken note */
	__u64 ended_ns;
	__u32 end;		/* enum watch_end, or 0; whoever migrates the thread sets both */
	__u32 state;
	__u64 since_ns;
	__u32 idle;
	__u32 gap;
	__u64 gap_start_ns;
	__u64 gap_end_ns;
	__u64 gap_charged_ns;	/* how much of it is in the totals */
	__u64 nested_end_ns;	/* of a context that came while @sequence was odd */
	__u64 faults;		/* in the thread's life, when it last left the CPU */
	__u64 stop_ipis;	/* the count of IPIs at the last stop */
	struct probe_task holder;	/* the latest task to get the CPU */
	struct watch_totals totals;
};

#define PROBE_NMI_HANDLERS	8

struct probe_cpu {
	__u64 entries;		/* changes whenever a context begins; the loop polls it */
	__u32 measured;
	__u32 sampling;		/* the loop sets it while a window is open */
	__u64 count[PROBE_LEVELS];
	__u64 ipis;
	__s32 own;		/* the PID of the loop, or of the watched thread */
	__u32 index;		/* among the measured CPUs */

	struct probe_context contexts[PROBE_LEVELS];
	struct probe_task running;
	__u32 knows_running;	/* not after a switch, until a record needs it */
	__u32 frozen;		/* rtla sets it at a stop, so that its records stay */
	__u32 in_ipi;		/* the open IRQ is one */
	__u32 interrupt_flags;	/* enum record_flag, if the probes track that */
	__u64 ipi_reason;	/* on arm64, the address of the open IPI's description */
	__u64 run_queue;	/* its address, from which other per-CPU variables are found */
	__u64 lost;		/* records for which no ring was free */
	__u64 nmi_handlers[PROBE_NMI_HANDLERS];	/* that have run in the latest NMI */

	struct probe_ring rings[PROBE_RINGS];
	struct probe_watch watch;
	struct {
		__u64 reason;	/* set last */
		__u64 value;
		__u64 time_ns;
	} stop;
} CACHE_ALIGNED;

#endif /* RTLA_BPF_SHARED_H */

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_EVENT_H
#define RTLA_EVENT_H

#include <string.h>

#include "model/identity.h"
#include "model/tally.h"

/* Each kind has the member of struct event that is named here. */
enum event_kind {
	EVENT_WINDOW,		/* window */
	EVENT_GAP,		/* gap */

	/* A context has ended. These are in the order in which they nest. */
	EVENT_THREAD,		/* context */
	EVENT_SOFTIRQ,		/* context */
	EVENT_IRQ,		/* context */
	EVENT_NMI,

	EVENT_IPI,		/* ipi: more about the last IRQ */
	EVENT_LATENCY,		/* latency; its span runs from the timer's expiry */
	EVENT_STEAL,		/* its duration is stolen from the next gap */
	EVENT_SMI,		/* smi: in the next gap */

	/* Something was asked of the target CPU. */
	EVENT_CALL_QUEUED,	/* call */
	EVENT_IPI_SENT,		/* call; a reschedule has no function */
	EVENT_WORK_QUEUED,	/* call */
	EVENT_WAKING,		/* waking */
	EVENT_STACK,		/* stack: of the event before it on the same CPU */

	/* A function runs, within a context that ends later. */
	EVENT_CALL,		/* call */
	EVENT_WORK,		/* call */
	EVENT_TIMER,		/* call */
	EVENT_NMI_HANDLER,	/* call */

	EVENT_TICK_STOP,	/* tick_stop */
	EVENT_LOST,		/* lost */
	EVENT_STOP,		/* stop */
	EVENT_WORKLOAD,		/* workload */

	/* The kernel's ordinary events, from which analysis/derive.c works out contexts and gaps */
	EVENT_ENTRY,		/* context */
	EVENT_EXIT,		/* context */
	EVENT_RETURN,		/* context: a call, a work item or a timer has ended */
	EVENT_SWITCH,		/* sched */
	EVENT_WOKEN,		/* waking; it may come from the waker, or from the target CPU */
	EVENT_MIGRATED,		/* migration; the target is the CPU that the task leaves */
	EVENT_KINDS
};

/* What ftrace calls a task whose name it has not noted. */
#define UNNAMED_TASK	"<...>"

struct task {
	char comm[COMM_SIZE];
	pid_t pid;		/* -1: unknown */
	int cpu;
	pid_t tgid;		/* 0: unknown */
	bool in_irq;		/* the event came from an interrupt, and not from the task */
	bool in_softirq;
	bool sibling;		/* it is another thread of the workload */
	const struct identity *identity;	/* or NULL */
};

#define LOST_UNKNOWN	(-1)

/* One event, from any recorder. Its text is printable, and a function is never an address. */
struct event {
	enum event_kind kind;
	struct task task;	/* the one that was running, and where */
	int target;		/* the CPU that the event is about, or -1 */
	bool in_ticks;		/* @time_ns is still in the unit of the trace clock */
	uint64_t time_ns;
	uint64_t start_ns;	/* by the tracer's clock, which may not be that of @time_ns */
	uint64_t duration_ns;

	union {
		struct {
			struct window totals;
			unsigned int unknown;	/* BIT(COUNT_*) */
			bool from_event;	/* osnoise_sample, and not the tracer's entry */
		} window;
		struct {
			uint64_t contexts;	/* that began in it */
			bool derived;		/* so it comes late, and may have no duration */
			bool exact;		/* a context that begins after it is not in it */
			uint64_t before_ns;	/* of the pieces so far, if it is told in several */
		} gap;
		struct {
			char name[NAME_SIZE];
			int64_t id;		/* a thread's PID, or an interrupt's vector */
			enum event_kind kind;	/* for an ordinary event: how the context ends */
			bool inner;		/* it may lie within another event's IRQ */
			bool resumed;		/* its first piece has been told already */
			bool harmless;		/* no protected thread wanted the CPU */
		} context;
		struct {
			struct task prev, next;
			int prev_prio;		/* the kernel's: below 100 is real-time */
			uint64_t prev_state;
		} sched;
		struct {
			char kind[16];		/* "reschedule", "call", "self" or "other" */
			char function[NAME_SIZE];
			char site[NAME_SIZE];
			struct task sender;
		} ipi;
		struct {
			enum latency context;
			uint64_t cycle;
		} latency;
		struct {
			uint64_t count;
		} smi;
		struct {
			char function[NAME_SIZE];
			char site[NAME_SIZE];	/* that queued or sent it */
			uint64_t work;		/* a work item's address, or 0 */
			bool uncounted;		/* its context will have no event */
			int handled;		/* by an NMI handler */
			int64_t handler_ns;	/* likewise */
		} call;
		struct {
			char comm[COMM_SIZE];
			pid_t pid;
		} waking;
		struct {
			pid_t pid;
			int to;
		} migration;
		struct {
			const struct frames *frames;
			const struct user_stack *user;	/* or NULL */
			bool of_cycle;		/* timerlat saved it */
		} stack;
		struct {
			int stopped;
			char reason[NAME_SIZE];	/* if it did not stop */
		} tick_stop;
		struct {
			int64_t count;		/* of events, or LOST_UNKNOWN */
		} lost;
		struct {
			char reason[16];
			uint64_t value;
		} stop;
		struct {
			pid_t pid;		/* of the thread that is watched on the target */
		} workload;
	};
};

/* An initialiser becomes "rep stos" on x86, which took a tenth of the time for each event. */
static inline void event_clear(struct event *event)
{
	explicit_bzero(event, sizeof(*event));
}

/* Does it ask something of the target CPU, so that its task is a culprit? */
static inline bool is_request(enum event_kind kind)
{
	return kind >= EVENT_CALL_QUEUED && kind <= EVENT_WAKING;
}

/* By the clock of @time_ns. */
static inline uint64_t event_began_ns(const struct event *event)
{
	return excess_u64(event->time_ns, event->duration_ns);
}

/* Where events go. */
struct sink {
	void (*handle)(void *context, const struct event *event);
	void *context;
};

enum ipi_kind {
	IPI_RESCHEDULE,
	IPI_CALL,
	IPI_SELF,
	IPI_ANY,		/* an IPI, of a kind that its name does not tell */
	IPI_NONE,
};

/* By the name of an EVENT_IRQ. */
enum ipi_kind ipi_kind_of(const char *name);

/* The EVENT_IRQ that would have come before the EVENT_IPI @ipi. */
struct event ipi_as_irq(const struct event *ipi);

/* Does the task that an EVENT_SWITCH takes off the CPU still want it? */
static inline bool switch_preempts(const struct event *event)
{
	return !(event->sched.prev_state & 0xff);
}

/* The kernel's bits for the states X and Z */
#define STATE_DEAD	0x30

static inline bool switch_ends_task(const struct event *event)
{
	return event->sched.prev_state & STATE_DEAD;
}

/* These go by a task's name, so the second knows only the kernel's usual threads. */
bool is_sampler(const char *comm);
bool is_kernel_thread(const char *comm);

#endif /* RTLA_EVENT_H */

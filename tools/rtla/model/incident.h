/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_INCIDENT_H
#define RTLA_INCIDENT_H

#include "model/cause.h"

/* The kinds of context, in the order in which they nest. */
enum level {
	LEVEL_THREAD,
	LEVEL_SOFTIRQ,
	LEVEL_IRQ,
	LEVEL_NMI,
	LEVELS
};

/* For an event that ends a context. */
static inline enum level event_level(const struct event *event)
{
	return (enum level)(event->kind - EVENT_THREAD);
}

static inline enum counter level_counter(enum level level)
{
	const enum counter counters[] = { COUNT_THREAD, COUNT_SOFTIRQ, COUNT_IRQ, COUNT_NMI };

	return counters[level];
}

/* One context of an incident, or its share if it served several causes. */
struct incident_part {
	struct cause_id cause;	/* what ran */
	struct cause_id root;	/* the work or thread that led to it, or CAUSE_NONE */
	struct origin culprit;	/* who asked for it; the PID is -1 if that is not known */
	enum level level;
	bool ipi;
	bool shared;		/* it shared its IPI with another call */
	bool late;		/* it began after the run had stopped */

	/* In a very long gap, one part may stand for many that are alike. */
	uint64_t count;		/* 0 if it resumes a work item that was counted already */
	uint64_t contexts;	/* that began with it */
	uint64_t sole_contexts;	/* those of them that served no other cause */
	uint64_t own_contexts;	/* and of those, no other sender */
	uint64_t start_ns;
	uint64_t end_ns;	/* at the earliest */
	uint64_t duration_ns;	/* without what was nested in it */
	uint64_t worst_ns;
	uint64_t noise_ns;	/* how much of the gap it explains */
};

/* The cause that a part is charged to. */
static inline const struct cause_id *part_payer(const struct incident_part *part)
{
	return part->root.kind ? &part->root : &part->cause;
}

#define MAX_INTERFERENCE	64

#define POLICY_UNKNOWN	(-1)
#define NORMAL_PRIO	100
#define NICE_0_PRIO	120

/* How a task was scheduled. A trace tells only its class, by the priority. */
struct scheduling {
	bool known;
	int prio;		/* the kernel's: below 0 is deadline, and below NORMAL_PRIO real-time */
	int policy;		/* SCHED_*, or POLICY_UNKNOWN */
};

/* One timerlat cycle, taken apart in the terms of upstream's auto-analysis. */
struct cycle {
	uint64_t seqnum;
	enum latency reached;		/* the last context that has its sample */
	uint64_t latency_ns[LATENCIES];
	uint64_t expiry_ns;		/* by the clock of the events' starts */
	struct task interrupted;
	struct scheduling scheduling;	/* of that task */
	char work[NAME_SIZE];		/* that it was running, if it is a kworker */

	uint64_t previous_ns;		/* an IRQ or NMI that ran past the expiry */
	bool has_timer_irq;
	uint64_t delay_ns;
	uint64_t timer_irq_ns;
	bool has_blocking;
	uint64_t blocking_ns;
	uint64_t sum_ns[LEVELS];	/* of the interference */
	size_t nr_items;

	struct interference {
		enum level level;
		char name[NAME_SIZE];
		int64_t id;
		uint64_t duration_ns;
	} items[MAX_INTERFERENCE];
	struct frames stack;
};

/*
 * Time that was taken from a sampler or a watched thread: one gap, or one timerlat cycle. A context
 * that was too short to make a gap is an incident too, with no duration.
 */
struct incident {
	int cpu;
	pid_t victim;			/* the watched thread, or 0 for a sampler */
	bool is_gap;
	bool hardware;			/* no context began in it */
	bool untraced;			/* some did, but none has an event */
	bool late;			/* it began after the run had stopped */
	uint64_t time_ns;		/* of its start, by the trace clock */
	uint64_t start_ns;		/* the same by the clock of its parts */
	uint64_t wall_ns;		/* and since 1970, or 0 */
	uint64_t duration_ns;
	uint64_t before_ns;		/* if it is a piece of a long gap, the earlier pieces' length */
	uint64_t steal_ns;
	uint64_t smis;
	uint64_t rest_ns;		/* that neither steal nor a part explains */
	struct incident_part *parts;	/* in the order in which they ended */
	size_t nr_parts;
	struct cycle *cycle;		/* or NULL */
};

#define for_each_part(part, incident) \
	for (const struct incident_part *part = (incident)->parts; \
	     part && part < (incident)->parts + (incident)->nr_parts; part++)

/* Where incidents go. An incident is valid only during the call. */
struct incident_sink {
	void (*handle)(void *context, const struct incident *incident);
	void *context;
};

#endif /* RTLA_INCIDENT_H */

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_PENDING_H
#define RTLA_PENDING_H

#include "model/cause.h"

/*
 * A pending event waits for the context that it explains: a call that was queued, a thread that
 * was woken, a timer that ran. One that no context claims, as between two windows, is pushed out
 * by newer ones.
 */
#define MAX_PENDING	128

enum pending_kind {
	PENDING_CALL_QUEUED,
	PENDING_IRQ_WORK_QUEUED,	/* from another CPU; no event shows that it ran */
	PENDING_RESCHEDULE_SENT,
	PENDING_SELF_SENT,
	PENDING_WORK_QUEUED,
	PENDING_WOKEN,

	PENDING_CALL_RAN,
	PENDING_WORK_RAN,
	PENDING_TIMER_RAN,
	PENDING_NMI_HANDLED,
};

struct pending_event {
	enum pending_kind kind;
	pid_t pid;		/* the task that was woken, or that it ran on */
	uint64_t id;
	uint64_t time_ns;
	bool set_aside;		/* it seems to have merged with an earlier IPI */
	char name[NAME_SIZE];
	struct origin origin;
	struct cause_id root;	/* what it is a consequence of, or CAUSE_NONE */
};

/* The oldest first. */
struct pending {
	struct pending_event *list;
	size_t count;
	struct pending_event *storage;	/* which the list lies within */
	size_t room;
	unsigned int kinds;		/* BIT(PENDING_*) that it may have */
};

#define ANY_PID	(-1)

void pending_add(struct pending *pending, const struct pending_event *event);

/* The oldest or newest of a kind, with @name and @pid unless they are NULL and ANY_PID. */
struct pending_event *pending_find(struct pending *pending, enum pending_kind kind,
				   const char *name, pid_t pid, bool newest);

/* Remove @found, and give a copy. Returns false if @found is NULL. */
bool pending_claim(struct pending *pending, struct pending_event *found,
		   struct pending_event *copy);

/* Remove those of a kind that are from before @time_ns. */
void pending_drop(struct pending *pending, enum pending_kind kind, uint64_t time_ns);

#endif /* RTLA_PENDING_H */

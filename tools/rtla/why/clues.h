/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_CLUES_H
#define RTLA_CLUES_H

#include "why/causes.h"

/*
 * What the trace has said that a later context will explain: a call that was
 * queued, a thread that was woken, a timer that ran. A clue that no context takes,
 * as between two windows, is pushed out by newer ones.
 */
#define MAX_CLUES	128

enum clue_kind {
	CLUE_CALL_QUEUED,
	CLUE_IRQ_WORK_QUEUED,	/* from another CPU; no event shows that it ran */
	CLUE_RESCHEDULE_SENT,
	CLUE_SELF_SENT,
	CLUE_WORK_QUEUED,
	CLUE_WOKEN,
	CLUE_CALL_RAN,
	CLUE_WORK_RAN,
	CLUE_TIMER_RAN,
	CLUE_NMI_HANDLED,
};

struct clue {
	enum clue_kind kind;
	uint64_t id;
	char name[NAME_SIZE];
	struct origin origin;
	struct cause *root;	/* what it is a consequence of, or NULL */
	pid_t pid;		/* the task that was woken, or that it ran on */
	uint64_t time_ns;
	bool set_aside;		/* it seems to have merged with an earlier IPI */
};

/* The oldest first. */
struct clues {
	struct clue *list;
	size_t count;
};

#define ANY_PID	(-1)

void clues_add(struct clues *clues, const struct clue *clue);

/* The oldest or newest of a kind, with @name and @pid unless they are NULL and ANY_PID. */
struct clue *clues_find(struct clues *clues, enum clue_kind kind, const char *name, pid_t pid,
			bool newest);

/* Remove @found, and give a copy. Returns false if @found is NULL. */
bool clues_take(struct clues *clues, struct clue *found, struct clue *copy);

/* Remove those of a kind that are from before @time_ns. */
void clues_drop(struct clues *clues, enum clue_kind kind, uint64_t time_ns);

#endif /* RTLA_CLUES_H */

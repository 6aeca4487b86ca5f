/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_STACK_H
#define RTLA_STACK_H

#include "util/util.h"

#define NAME_SIZE	96
#define MAX_FRAMES	64
#define MAX_STACKS	1024

/* A stack while it is being read: the names of its functions, the innermost first. */
struct frames {
	size_t depth;
	char names[MAX_FRAMES][NAME_SIZE];
};

static inline size_t frames_size(const struct frames *frames)
{
	return offsetof(struct frames, names) + frames->depth * NAME_SIZE;
}

/* An interned stack. Equal stacks are the same pointer, and so are equal frames. */
struct stack {
	size_t depth;
	const char *frames[];
};

/* A frame of a program's stack. What is not known is NULL, or line 0. */
struct user_frame {
	const char *function;
	const char *file;	/* of the source */
	uint64_t line;
	const char *object;	/* the path of the program or the library */
};

#define MAX_USER_FRAMES	32

/* Interned likewise. A function that was inlined has a frame of its own. */
struct user_stack {
	size_t depth;
	struct user_frame frames[];
};

/* A set that keeps one copy of each item. */
struct pool {
	void *tree;		/* for tsearch() */
	size_t count;
};

/* Takes over @item. Returns the pool's copy, or NULL if it is new and the pool has @limit already. */
void *pool_intern(struct pool *pool, size_t limit, void *item,
		  int (*compare)(const void *a, const void *b));

/* All that culprits point to: stacks, names and identities. Start with zeros. */
struct stacks {
	struct pool user_stacks;
	struct pool identities;
	void *by_frames;	/* these two are trees for tsearch() */
	void *names;
	size_t count;
	size_t lone_names;	/* that stacks_intern_name() has added */
	uint64_t generation;	/* a cache of pointers into the store is stale once this changes */
};

/* These are valid until stacks_free(). A new one beyond MAX_STACKS is NULL. */
const struct stack *stacks_intern(struct stacks *stacks, const struct frames *frames,
				  size_t max_depth);
const char *stacks_intern_name(struct stacks *stacks, const char *name);
const struct user_stack *stacks_intern_user(struct stacks *stacks, const struct user_frame *frames,
					    size_t depth);
void stacks_free(struct stacks *stacks);

/* Start again, so that the limits hold for a run of any length. What it has moves to @retired. */
void stacks_renew(struct stacks *stacks, struct stacks *retired);

#endif /* RTLA_STACK_H */

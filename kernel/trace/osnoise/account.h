/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What interrupted one CPU, how often and for how long.
 *
 * Contexts nest in the order thread < softirq < IRQ < NMI. A context's net
 * duration is its length less what the levels above it spent meanwhile:
 *
 *   thread  |--------             ---------------|   23
 *   IRQ              |----     --|                    6
 *   NMI                   |---|                       3
 *
 * Each level is written only from that level on the CPU itself, so there are
 * no locks or atomics. Time is an argument and nothing is called, which lets
 * this file be tested outside the kernel.
 */
#ifndef _OSNOISE_ACCOUNT_H
#define _OSNOISE_ACCOUNT_H

#include <linux/compiler.h>
#include <linux/types.h>

enum osnoise_level {
	OSNOISE_THREAD,
	OSNOISE_SOFTIRQ,
	OSNOISE_IRQ,
	OSNOISE_NMI,
	OSNOISE_LEVELS
};

/**
 * struct osnoise_instant - a clock reading, as seen from one level
 * @now: the trace clock
 * @inner: osnoise_account_inner() at that same moment
 */
struct osnoise_instant {
	u64 now;
	u64 inner;
};

/**
 * struct osnoise_context - one level
 * @count: entries; only differences have a meaning
 * @depth: entries not yet left. A handler may call another of its own level.
 * @timed: @start belongs to the open context
 * @start: when the open context began
 * @spent: sum of the net durations
 */
struct osnoise_context {
	unsigned long count;
	unsigned int depth;
	bool timed;
	struct osnoise_instant start;
	u64 spent;
};

struct osnoise_account {
	struct osnoise_context level[OSNOISE_LEVELS];
	unsigned long ipis;	/* the IRQ entries that were IPIs */
};

/* Forget the contexts whose end was not seen. */
static inline void osnoise_account_reopen(struct osnoise_account *acc)
{
	for (int i = 0; i < OSNOISE_LEVELS; i++)
		acc->level[i].depth = 0;
}

/* Entries into all levels: it differs between two moments if anything ran. */
static inline unsigned long osnoise_account_entries(const struct osnoise_account *acc)
{
	unsigned long sum = 0;

	for (int i = 0; i < OSNOISE_LEVELS; i++)
		sum += READ_ONCE(acc->level[i].count);
	return sum;
}

static inline u64 osnoise_account_inner(const struct osnoise_account *acc,
					enum osnoise_level level)
{
	u64 sum = 0;

	for (int i = level + 1; i < OSNOISE_LEVELS; i++)
		sum += READ_ONCE(acc->level[i].spent);
	return sum;
}

/* Count an entry. True if it opens a context, which the caller may then time. */
static inline bool osnoise_account_enter(struct osnoise_context *ctx)
{
	WRITE_ONCE(ctx->count, ctx->count + 1);
	if (ctx->depth++)
		return false;
	ctx->timed = false;
	return true;
}

static inline void osnoise_account_begin(struct osnoise_context *ctx,
					 struct osnoise_instant at)
{
	ctx->start = at;
	ctx->timed = true;
}

/* True if this closes a timed context. An exit with no entry is ignored. */
static inline bool osnoise_account_leave(struct osnoise_context *ctx)
{
	return ctx->depth && !--ctx->depth && ctx->timed;
}

/* The net duration. It is negative, and not kept, if the clock stepped back. */
static inline s64 osnoise_account_end(struct osnoise_context *ctx,
				      struct osnoise_instant at)
{
	s64 net = (s64)((at.now - ctx->start.now) - (at.inner - ctx->start.inner));

	if (net > 0)
		WRITE_ONCE(ctx->spent, ctx->spent + net);
	return net;
}

#endif /* _OSNOISE_ACCOUNT_H */

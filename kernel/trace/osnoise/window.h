/* SPDX-License-Identifier: GPL-2.0 */
/* The loop's window: what it records when a spin ends, and when it closes. */
#ifndef _OSNOISE_WINDOW_H
#define _OSNOISE_WINDOW_H

#include <linux/cpumask.h>
#include <linux/smp.h>

#include "clock.h"
#include "epoch.h"
#include "state.h"
#include "steal_smi.h"

/* The rest of the system must get to run after a window that shut it out. */
#define ATOMIC_PAUSE_NS		NSEC_PER_MSEC

/* All times are in ticks, unless the name says otherwise. */
struct loop {
	struct osnoise_cpu *c;
	unsigned int epoch;
	bool irqs_off;
	bool preempt_off;
	u64 floor;		/* the longest step of an undisturbed round */

	/* Fixed for a window */
	struct osnoise_clock clock;
	u64 threshold;
	u64 runtime;
	u64 deadline;		/* from @opened: the window's end, or its next break */
	u64 record_budget;
	u64 opened;
	struct osnoise_counters base;

	u64 last;		/* where a gap would begin */
	u64 section_cost;	/* of the cheapest section so far */
	u64 self;		/* spent on records in this window */
	unsigned long entries;	/* osnoise_account_entries() at @last */
	unsigned long ipis;	/* osnoise_ipis_arrived() at @last */
	struct osnoise_steal_smi steal_smi;
	struct osnoise_window window;

	struct osnoise_stop stop;
	bool limit_hit;
	bool total_hit;		/* in this window, which goes on */
	bool end_seen;		/* must_close() has found must_stop() true */
	bool on_break;		/* the window goes on after a pause */
	struct osnoise_counters at_break;
	s64 result;
};

static inline bool loop_migrated(const struct loop *l)
{
	return smp_processor_id() != l->c->cpu;
}

/* Even a real-time sampler gives way to the hotplug thread of its own CPU. */
static __always_inline bool must_stop(const struct loop *l)
{
	return osnoise_interrupted(l->epoch) || loop_migrated(l) || cpu_dying(l->c->cpu);
}

int osnoise_window_init(void);
void osnoise_window_exit(void);
int osnoise_window_attach(struct osnoise_cpu *c);

/* These are called with interrupts off. */
void osnoise_window_open(struct loop *l);
bool osnoise_window_update(struct loop *l, u64 now, u64 *entered);
bool osnoise_window_resume(struct loop *l);

#endif /* _OSNOISE_WINDOW_H */

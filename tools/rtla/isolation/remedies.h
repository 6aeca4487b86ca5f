/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_ISOLATION_REMEDIES_H
#define RTLA_ISOLATION_REMEDIES_H

#include "isolation/audit.h"

/*
 * A remedy is one thing that keeps noise off isolated CPUs. rtla isolation goes through them all,
 * and the advice of why names some. Its look() reads the machine and makes findings, whose steps
 * are what apply does, what undo takes back, and what is shown as the fix.
 *
 * They are in the order in which they are applied and shown.
 */
enum remedy_id {
	REMEDY_NONE,
	REMEDY_TICK,
	REMEDY_RCU,
	REMEDY_PARTITION,
	REMEDY_IRQBALANCE,
	REMEDY_IRQS,
	REMEDY_WORKQUEUES,
	REMEDY_TASKS,
	REMEDY_KERNEL_THREADS,
	REMEDY_SMT,
	REMEDY_STEERING,
	REMEDY_WATCHDOGS,
	REMEDY_CLOCKSOURCE,
	REMEDY_HUGE_PAGES,
	REMEDY_FREQUENCY,
	REMEDY_IDLE_STATES,
	REMEDY_NUMA,
	REMEDY_KSM,
	REMEDY_STATISTICS,
	REMEDY_EXPEDITED_RCU,
	REMEDY_QUOTA,
	REMEDY_RT_THROTTLING,
	REMEDY_FAIR_SERVER,
	REMEDY_MCE,
	REMEDY_TIMER_MIGRATION,
	REMEDY_SKEW_TICK,
	REMEDY_IDLE_POLL,
	REMEDIES
};

struct remedy {
	const char *name;		/* for --with, --without and --only */
	const char *topic;		/* of its findings */
	void (*look)(struct audit *audit);
	const char *general;		/* the fix for a machine that we cannot look at */
	const char *cost;
	const char *tuned;		/* "[SECTION]\nKEY=VALUE" in a profile of tuned, or NULL */
	bool opt_in;			/* it is a risk to the whole machine, so apply needs its name */
};

/* In its texts, {cpus}, {others} and {mask} stand for an audit's lists and the others' mask. */
extern const struct remedy remedies[REMEDIES];

#define for_each_remedy(id)	for (enum remedy_id id = REMEDY_NONE + 1; id < REMEDIES; id++)

/* Add the findings of one remedy, and of all that are not left out. */
void audit_look(struct audit *audit, enum remedy_id id);
void audit_check(struct audit *audit);

/* Would apply make the steps of @finding? */
bool audit_would_apply(const struct audit *audit, const struct finding *finding);

/* What to type, or NULL. The caller frees it. */
char *finding_fix(const struct audit *audit, const struct finding *finding);

#endif

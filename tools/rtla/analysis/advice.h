/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_ADVICE_H
#define RTLA_ADVICE_H

#include "isolation/remedies.h"
#include "model/cause.h"

/*
 * What is known of a cause. The fix is that of the first remedy which is not in force already, or
 * else the row's own, in which {cpu}, {number} and {others} stand for the CPU, the cause's number
 * and the housekeeping CPUs. In the explanation, {module} stands for its function's module.
 */
struct advice {
	unsigned int kinds;	/* BIT(CAUSE_*) */
	const char *names;	/* patterns for fnmatch(), with spaces between */
	const char *why;
	const char *fix;	/* or NULL */
	bool tested;		/* a test applies the fix and sees the cause go */
	enum remedy_id remedies[3];
};

/* NULL if nothing is known of it. */
const struct advice *advice_for(const struct cause *cause);

/* BIT(CAUSE_*) of the kinds under which the advice knows exactly @name, or 0. */
unsigned int advice_kinds_of(const char *name);

/* Call @visit for each name that the advice knows. Some are shell patterns. */
void advice_visit_names(void (*visit)(void *context, const char *name), void *context);

#endif /* RTLA_ADVICE_H */

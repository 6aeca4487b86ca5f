/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_AUDIT_H
#define RTLA_AUDIT_H

#include "util/cpuset.h"

/* How well some CPUs are isolated, from /proc and /sys. Nothing is written there. */

enum mark {
	MARK_OK,
	MARK_FIX,
	MARK_UNKNOWN,
};

struct finding {
	const char *topic;
	enum mark mark;
	char *text;
	char *fix;		/* NULL unless there is something to fix */
};

struct audit {
	struct cpuset cpus;
	struct cpuset others;	/* the rest of those online */
	char *list;		/* both as text */
	char *other_list;
	char *other_mask;	/* in hexadecimal, as the kernel's masks are written */
	char *cmdline;
	const char *topic;
	struct finding *findings;
	size_t nr_findings;
};

/* As the JSON spells it. */
static inline const char *mark_name(enum mark mark)
{
	return mark == MARK_OK ? "ok" : mark == MARK_FIX ? "fix" : "unknown";
}

/* Prints the reason when it fails. Either way, call audit_free(). */
int audit_init(struct audit *audit, const char *cpus);
void audit_free(struct audit *audit);

/* Make the findings. */
void audit_check(struct audit *audit);

#endif /* RTLA_AUDIT_H */

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_ISOLATION_AUDIT_H
#define RTLA_ISOLATION_AUDIT_H

#include "isolation/step.h"

#define CPU_DIR	"/sys/devices/system/cpu"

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
	char **items;		/* the tasks, IRQs or files that the text is about */
	size_t nr_items;
	unsigned int remedy;	/* an enum remedy_id */
	bool optional;		/* it is fine as it is, and has a fix for those who ask for it */

	/* The fix: steps, or what only the user can do, or both */
	struct step *steps;
	size_t nr_steps;
	bool in_order;		/* each step needs those before it */
	char *advice;
	char *boot;		/* the parameter that it needs, such as "nohz_full=2-3" */
};

struct audit_request {
	const char *cpus;	/* NULL: those that are isolated */
	unsigned int with;	/* BIT(REMEDY_*) that were asked for by name */
	unsigned int without;
};

struct audit {
	struct audit_request request;
	struct cpuset cpus;
	struct cpuset others;	/* for housekeeping: online, and isolated in no way */
	bool all_isolated;	/* so the others are isolated ones after all */
	char *list;		/* both as text */
	char *other_list;
	char *cmdline;
	bool has_systemd;

	/* The caller may set these before the remedies look. */
	bool plans;		/* take the partition that would be made to be there */
	int64_t only_irq;	/* or -1 */
	pid_t work;		/* a task that belongs on those CPUs, or 0 */

	bool partition_planned;
	struct finding *findings;
	size_t nr_findings;
};

#define for_each_finding(each, audit) \
	for (struct finding *each = (audit)->findings; \
	     each && each < (audit)->findings + (audit)->nr_findings; each++)

/* As the JSON spells it. */
static inline const char *mark_name(enum mark mark)
{
	return mark == MARK_OK ? "ok" : mark == MARK_FIX ? "fix" : "unknown";
}

/* Prints the reason when it fails. Either way, call audit_free(). */
int audit_init(struct audit *audit, const struct audit_request *request);
void audit_free(struct audit *audit);
void audit_forget_findings(struct audit *audit);
void finding_free(struct finding *finding);

/* With its items: all of them, or only the first few. The caller frees it. */
char *finding_text(const struct finding *finding, bool whole);

/* @text with the audit's CPUs in place of {cpus}, {others} and {mask}. The caller frees it. */
char *audit_fill_in(const struct audit *audit, const char *text);

/* The rest is for the remedies. A finding is valid until the next is made. */
struct finding *add_finding(struct audit *audit, enum mark mark, const char *format,
			    ...) PRINTF(3, 4);

#define fine(audit, ...)	add_finding(audit, MARK_OK, __VA_ARGS__)
#define unknown(audit, ...)	add_finding(audit, MARK_UNKNOWN, __VA_ARGS__)
#define problem(audit, ...)	add_finding(audit, MARK_FIX, __VA_ARGS__)

/* Make @finding one that is fine as it is. */
struct finding *optional(struct finding *finding);

/* Make it so only once its items and steps are known. It takes those over from @draft. */
struct finding *add_draft(struct audit *audit, struct finding *draft, enum mark mark,
			  const char *format, ...) PRINTF(4, 5);

void add_item(struct finding *finding, const char *format, ...) PRINTF(2, 3);
struct step *add_step(struct finding *finding, enum step_kind kind, const char *target,
		      const char *value);
void add_command(struct finding *finding, const char *command, const char *to_undo);

/*
 * The CPUs of @set that are not the audited ones, or else those for housekeeping; as a list or a
 * mask.
 */
char *narrowed(const struct audit *audit, const struct cpuset *set, enum step_kind kind);

/* Add the step that narrows the CPUs in a file, if it has audited ones. Returns 1 if so, 0, or -1. */
int narrow_file(const struct audit *audit, struct finding *finding, enum step_kind kind,
		const char *path);

/* The audited CPUs that @set lacks, as a list, which may be empty. The caller frees it. */
char *missing_from(const struct audit *audit, const struct cpuset *set);

#endif

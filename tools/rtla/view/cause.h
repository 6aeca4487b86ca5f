/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_VIEW_CAUSE_H
#define RTLA_VIEW_CAUSE_H

#include "report/report.h"

void print_us(FILE *out, int width, uint64_t ns);
void print_cause(FILE *out, const struct cause_id *cause);
void print_origin(FILE *out, enum cause_kind kind, const struct task *task, bool several);
void print_identity(FILE *out, int indent, const char *lead, const char *comm,
		    const struct identity *identity);

/* The lines below a culprit's own: its identity, and its stacks from the innermost frame. */
void print_culprit_details(FILE *out, int indent, const struct origin *culprit);

/* What is known of @cause, and what to change. */
void view_advice(FILE *out, int indent, const struct cause *cause, int cpu);

#endif /* RTLA_VIEW_CAUSE_H */

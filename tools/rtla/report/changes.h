/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_CHANGES_H
#define RTLA_CHANGES_H

#include "report/report.h"

/* What differs between two reports, CPU by CPU. Sums are per second, as runs differ in length. */

/* A smaller difference is not listed. */
#define CHANGE_PERCENT	10

/* In the order in which they are listed. */
enum change_kind {
	CHANGE_NEW,
	CHANGE_MORE,
	CHANGE_LESS,
	CHANGE_GONE,
};

struct change {
	enum change_kind kind;
	int cpu;
	const char *figure;
	const struct cause *cause;	/* in either report; NULL for the CPU as a whole */
	bool is_time;			/* in ns */
	bool per_second;
	double before;
	double after;
};

struct changes {
	char **notes;			/* on the host, the settings, and what cannot be compared */
	size_t nr_notes;
	struct change *list;
	size_t count;
};

const char *change_kind_name(enum change_kind kind);

void changes_find(struct changes *changes, const struct report *before, const struct report *after);
void changes_free(struct changes *changes);

#endif /* RTLA_CHANGES_H */

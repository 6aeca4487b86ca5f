/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_EXITS_H
#define RTLA_EXITS_H

#include "report/report.h"
#include "source/source.h"

/* The VM exits of vCPUs, by reason. The kernel counts them, in a hist trigger, so none is lost. */
struct exits {
	struct instance instance;
	struct tep_handle *tep;
	struct tep_event *event;	/* NULL if they are not counted */
};

/* A kernel that cannot count them gets a warning. Either way, call exits_close(). */
void exits_open(struct exits *exits, const struct placement *placement);
int exits_close(struct exits *exits);

/* Count from zero, or stop counting. */
int exits_start(const struct exits *exits);
int exits_pause(const struct exits *exits);

/* Into the workloads of @report. */
int exits_read(const struct exits *exits, struct report *report);

#endif /* RTLA_EXITS_H */

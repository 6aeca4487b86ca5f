/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_SUMMARY_H
#define RTLA_SUMMARY_H

#include "report/changes.h"
#include "report/fleet.h"

/* The broken limits and the verdict. */
void view_verdict(FILE *out, const struct report *report);

/* The same in one line, for one of many. */
void view_verdict_briefly(FILE *out, const struct report *report, const char *file);

/* What the measured tasks did, and how a program of ours ended. */
void view_workloads(FILE *out, const struct report *report);

void view_changes(FILE *out, const struct changes *changes);
void view_fleet(FILE *out, const struct fleet *fleet);

#endif /* RTLA_SUMMARY_H */

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_EXPORT_H
#define RTLA_EXPORT_H

#include "report/changes.h"
#include "report/fleet.h"

/* A report in the formats of other programs. */

/* One suite for each report, between a beginning and an end. */
void junit_begin(FILE *out);
void junit_report(FILE *out, const struct report *report);
void junit_unreadable(FILE *out, const char *file);
void junit_end(FILE *out);

void prometheus_report(FILE *out, const struct report *report);

/* @changes may be NULL. */
void html_report(FILE *out, const struct report *report, const struct changes *changes);
void html_fleet(FILE *out, const struct fleet *fleet);

#endif /* RTLA_EXPORT_H */

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_WHY_H
#define RTLA_WHY_H

#include "report/report.h"

/* The ranked causes for each CPU. @report must have an analysis. */
void view_why(FILE *out, const struct report *report);

/* What ran in the gap that stopped the run. Every line is indented, for hist's parsers. */
void view_anatomy(FILE *out, const struct analysis *analysis, const struct stop *stop);

/* One thing that ran, and who asked for it. */
void view_item(FILE *out, const struct item *item);

/* The auto-analysis of each timerlat cycle that reached a limit of @options. */
void view_cycles(FILE *out, const struct analysis *analysis, const struct options *options);

#endif /* RTLA_WHY_H */

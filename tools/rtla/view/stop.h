/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_STOP_H
#define RTLA_STOP_H

#include "analysis/latest.h"
#include "report/report.h"

/* What the explanation of a stop is made from. */
struct stop_view {
	const struct stop *stop;
	const struct settings *settings;
	const struct latest *latest;
	const struct summary *summary;	/* for the advice */
	bool dump_tasks;
};

/* What ran in the incident that stopped the run. Every line is indented, for hist's parsers. */
void view_anatomy(FILE *out, const struct stop_view *view);

/* The auto-analysis of each timerlat cycle that met a stop condition. */
void view_cycles(FILE *out, const struct stop_view *view);

/* One thing that ran, and who asked for it. */
void view_part(FILE *out, const struct incident_part *part);

/* The advice on what @part is charged to. */
void view_part_advice(FILE *out, int indent, const struct stop_view *view, int cpu,
		      const struct incident_part *part);

#endif /* RTLA_STOP_H */

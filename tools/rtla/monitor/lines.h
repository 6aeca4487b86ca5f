/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_MONITOR_LINES_H
#define RTLA_MONITOR_LINES_H

#include "isolation/audit.h"
#include "json/get.h"
#include "report/report.h"

/* The lines of the log, written and read back. The caller frees each text. */

/* Where a period lies. Those that follow each other have no time between them. */
struct period_times {
	uint64_t started_ns;	/* of the monitor's run; these times are since 1970 */
	uint64_t number;	/* within that run */
	uint64_t from_ns;
	uint64_t until_ns;
	uint64_t noise_from_ns;	/* all of its noise lies between these; both are 0 if it has none */
	uint64_t noise_until_ns;
	uint64_t monotonic_ns;	/* at @from_ns */
};

/* How the monitor measures, which never varies. */
static inline struct settings monitor_settings(void)
{
	struct settings settings = default_settings(&tools[TOOL_WHY]);

	settings.period_ns = DEFAULT_PERIOD_NS;
	settings.runtime_ns = DEFAULT_PERIOD_NS;
	settings.threshold_ns = 1;
	return settings;
}

/* From the source, the host, and the notes of @report. */
char *header_line(const struct report *report, const char *work);

/* The totals and causes of @report, and then a line for each incident until there are @max_bytes. */
char *period_lines(const struct period_times *times, const struct report *report, size_t max_bytes);

/* @drifted tells that it was otherwise at the audit before. */
char *audit_line(uint64_t wall_ns, const char *cpus, const struct finding *finding, const char *fix,
		 bool drifted);

struct period_times get_period_times(struct decoder *decoder, const json_t *line);

/* @cpu must be zeros, but for its number and its thread. */
void get_period_cpu(struct decoder *decoder, const json_t *object, struct cpu_results *cpu);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_MONITOR_EXPORTER_H
#define RTLA_MONITOR_EXPORTER_H

#include "model/record.h"
#include "report/report.h"

/* The monitor's metrics, which count from its start. Start with zeros. */
struct exporter {
	struct cpu_metrics **cpus;	/* by number; NULL for those never watched */
	size_t nr_cpus;
	uint64_t lost_records;

	/* The caller keeps these up to date. */
	uint64_t alert_ns;
	size_t watched_cpus;
	bool log_failing;
	bool audited;
	size_t findings_to_fix;
	uint64_t drifts;
};

void exporter_free(struct exporter *exporter);

/* For each incident; for each that is over the alert's threshold; and as each period closes. */
void exporter_add_incident(struct exporter *exporter, const struct incident *incident);
void exporter_add_alert(struct exporter *exporter, const struct incident_record *record);
void exporter_add_period(struct exporter *exporter, const struct results *results);

/* @open has the period that is still open, and so the CPUs that are watched. */
void exporter_print(FILE *out, const struct exporter *exporter, const struct report *open);

#endif

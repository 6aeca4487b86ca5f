/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_MONITOR_MONITOR_H
#define RTLA_MONITOR_MONITOR_H

#include "machine/placement.h"
#include "machine/work.h"
#include "recorder/edges.h"

struct monitor_request {
	struct placement_request placement;	/* with no CPUs, the isolated ones are watched */
	struct work work;
	enum recorder_choice recorder;
	int64_t buffer_kb;			/* or 0 */
	uint64_t duration_ns;			/* or 0 */

	const char *log;			/* these two may be NULL */
	const char *prometheus;
	uint64_t log_bytes;
	int64_t incidents;			/* of each period */
	uint64_t alert_ns;
	uint64_t audit_ns;			/* 0: never */
};

/* Returns the exit code. */
int monitor(struct monitor_request *request);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_MONITOR_NOTICES_H
#define RTLA_MONITOR_NOTICES_H

#include <syslog.h>

#include "model/record.h"

/* A line on stderr, which under systemd is the journal. @priority is a LOG_*. */
void notice(int priority, const char *format, ...) PRINTF(2, 3);

/* Tell systemd that the monitor is attached, so that the units after it may start. */
void notice_ready(void);

/* Limits the lines on incidents. Start with zeros. */
struct alerts {
	uint64_t spent_ns;	/* each line adds to this, and it may be only so far ahead of the time */
	uint64_t held_back;
	uint64_t longest_ns;	/* of those */
};

void alerts_add(struct alerts *alerts, const struct incident_record *record);

/* Tell of those that were held back, once a line is allowed again. */
void alerts_flush(struct alerts *alerts, uint64_t now_ns);

#endif

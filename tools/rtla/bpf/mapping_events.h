/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_BPF_MAPPING_EVENTS_H
#define RTLA_BPF_MAPPING_EVENTS_H

#include "machine/mappings.h"
#include "util/cpuset.h"

/*
 * Following what every process maps, from perf's side-band records. A sender may have ended long
 * before its stack is unwound, and then /proc no longer tells where its libraries were.
 */
struct mapping_events;

/* NULL if the kernel refuses. The @measured CPUs are left out, unless there are no others. */
struct mapping_events *mapping_events_open(const struct cpuset *measured);
void mapping_events_close(struct mapping_events *events);

/* Apply to @spaces all that happened up to @time_ns, which is in the past. @events may be NULL. */
void mapping_events_apply(struct mapping_events *events, struct address_spaces *spaces,
			  uint64_t time_ns);

#endif /* RTLA_BPF_MAPPING_EVENTS_H */

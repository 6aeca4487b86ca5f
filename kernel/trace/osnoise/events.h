/* SPDX-License-Identifier: GPL-2.0 */
/* The trace events, and whether any that reports a duration is enabled. */
#ifndef _OSNOISE_EVENTS_H
#define _OSNOISE_EVENTS_H

#include <linux/atomic.h>
#include <linux/workqueue.h>

#include "sample.h"

extern atomic_t osnoise_timed_events;

/* Is a *_noise event enabled, and are the probes that time it attached? */
static __always_inline bool osnoise_events_want_durations(void)
{
	return atomic_read(&osnoise_timed_events) > 0;
}

bool osnoise_timed_events_enabled(void);
void osnoise_events_set_timeable(bool timeable);
void osnoise_events_set_listener(struct work_struct *work);
int osnoise_timed_event_on(void);
void osnoise_timed_event_off(void);
bool osnoise_ipi_event_enabled(void);
int osnoise_ipi_event_on(void);
void osnoise_ipi_event_off(void);

#include <trace/events/osnoise_ipi.h>

#endif /* _OSNOISE_EVENTS_H */

// SPDX-License-Identifier: GPL-2.0
/* Defines the trace events, and counts the enabled ones that report a duration. */
#include <linux/rcupdate.h>

#include "events.h"
#include "housekeeping.h"

#define CREATE_TRACE_POINTS
#include <trace/events/osnoise_ipi.h>

/*
 * The number of *_noise events that are enabled, less this bias while the probes
 * that time them are detached. So the probes test both with one load.
 */
#define UNTIMEABLE_BIAS	1000
atomic_t osnoise_timed_events __read_mostly = ATOMIC_INIT(-UNTIMEABLE_BIAS);

static bool biased = true;
static bool ipi_event_enabled;
static struct work_struct __rcu *listener;

/* Under osnoise_mutex. */
bool osnoise_timed_events_enabled(void)
{
	return atomic_read(&osnoise_timed_events) > (biased ? -UNTIMEABLE_BIAS : 0);
}

/* Under osnoise_mutex. */
void osnoise_events_set_timeable(bool timeable)
{
	if (timeable == biased)
		atomic_add(timeable ? UNTIMEABLE_BIAS : -UNTIMEABLE_BIAS, &osnoise_timed_events);
	biased = !timeable;
}

/*
 * Have @work queued whenever an event may need probes that are not attached. Once
 * a call with NULL has returned, nothing queues the old work again.
 */
void osnoise_events_set_listener(struct work_struct *work)
{
	rcu_assign_pointer(listener, work);
	if (!work)
		synchronize_rcu();
}

/* An event is enabled under tracepoints_mutex, so its callback cannot attach a probe itself. */
static void tell_listener(void)
{
	struct work_struct *work;

	guard(rcu)();
	work = rcu_dereference(listener);
	if (work)
		osnoise_queue_elsewhere(work);
}

int osnoise_timed_event_on(void)
{
	if (atomic_fetch_inc(&osnoise_timed_events) == -UNTIMEABLE_BIAS)
		tell_listener();
	return 0;
}

void osnoise_timed_event_off(void)
{
	atomic_dec(&osnoise_timed_events);
}

/* Unlike trace_ipi_noise_enabled(), this is true by the time that the listener runs. */
bool osnoise_ipi_event_enabled(void)
{
	return READ_ONCE(ipi_event_enabled);
}

int osnoise_ipi_event_on(void)
{
	WRITE_ONCE(ipi_event_enabled, true);
	atomic_inc(&osnoise_timed_events);
	tell_listener();
	return 0;
}

void osnoise_ipi_event_off(void)
{
	WRITE_ONCE(ipi_event_enabled, false);
	osnoise_timed_event_off();
}

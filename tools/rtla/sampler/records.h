/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_RECORDS_H
#define RTLA_RECORDS_H

#include "model/event.h"

/*
 * Results from the records of upstream's tracer.
 *
 * That tracer writes a window only when it has run its full length, and ours must
 * begin and end when the user says. So a window that lies across either edge is
 * rebuilt from its events. Whole windows are taken as written, apart from their
 * IPIs, which are the irq_noise events of that kind before the entry.
 */

struct cpu_records {
	struct cpu_results totals;
	struct osnoise_hist *hists;	/* one, or for timerlat one for each context */
	struct window open;	/* from the events since the last window */
	uint64_t opened_ns;	/* when that began, as near as is known */
	uint64_t last_gap_ns;	/* when its latest gap ended */
	bool in_cycle;		/* an IRQ sample was counted, and its thread sample is to come */
	uint64_t ipis;		/* towards the limit */
	bool done;		/* all up to the end is in @totals */
};

struct records {
	const struct settings *settings;
	struct cpu_records *cpus;
	size_t nr_cpus;
	struct cpu_records **by_number;
	size_t nr_hists;
	uint64_t from_ns;
	uint64_t until_ns;
	bool armed;
	struct stop stop;
};

/* @nr_hists is 1, or for timerlat LATENCIES. */
void records_init(struct records *records, const struct cpuset *cpus,
		  const struct settings *settings, size_t nr_hists);
void records_free(struct records *records);

/* Forget what was measured, and look out for the limits from now on. */
void records_arm(struct records *records);

/* Count from @from_ns. The samplers were running by @running_ns. */
void records_begin(struct records *records, uint64_t from_ns, uint64_t running_ns);

/* For a struct sink, with times by CLOCK_MONOTONIC. An event that makes a stop sets @stop. */
void records_handle(void *records, const struct event *event);

/* Count up to @until_ns. A CPU is done once a window's entry shows that it was sampling. */
void records_end(struct records *records, uint64_t until_ns);
bool records_done(const struct records *records);

/* The trace has stopped, so no entry will come: take the open windows as they are. */
void records_cut(struct records *records);

#endif /* RTLA_RECORDS_H */

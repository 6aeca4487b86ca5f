/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_RECORDS_H
#define RTLA_RECORDS_H

#include "stats/tally.h"

/*
 * Results from the records of upstream's tracer.
 *
 * That tracer writes a window only when it has run its full length, and ours must
 * begin and end when the user says. So a window that lies across either edge is
 * rebuilt from its events. Whole windows are taken as written, apart from their
 * IPIs, which are the irq_noise events of that kind before the entry.
 */

enum record_kind {
	RECORD_WINDOW,
	RECORD_GAP,
	RECORD_CONTEXT,		/* an NMI, IRQ, softirq or thread has ended */
	RECORD_LATENCY,
};

struct record {
	enum record_kind kind;
	uint64_t time_ns;	/* when it ended, by CLOCK_MONOTONIC */
	uint64_t duration_ns;
	struct window window;	/* a window's figures */
	bool hardware;		/* a gap in which no context began */
	enum counter counter;	/* a context's level */
	bool ipi;
	enum latency latency;
};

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
	const struct options *options;
	struct cpu_records *cpus;
	size_t nr_cpus;
	size_t nr_hists;
	uint64_t from_ns;
	uint64_t until_ns;
	bool armed;
	struct stop stop;
};

void records_init(struct records *records, const struct cpuset *cpus,
		  const struct options *options);
void records_free(struct records *records);

/* Forget what was measured, and look out for the limits from now on. */
void records_arm(struct records *records);

/* Count from @from_ns. The samplers were running by @running_ns. */
void records_begin(struct records *records, uint64_t from_ns, uint64_t running_ns);

/* Each CPU's must come in order. One that hits a limit sets @stop and the end. */
void records_add(struct records *records, struct cpu_records *cpu, const struct record *record);

/* Count up to @until_ns. A CPU is done once a window's entry shows that it was sampling. */
void records_end(struct records *records, uint64_t until_ns);
bool records_done(const struct records *records);

/* The trace has stopped, so no entry will come: take the open windows as they are. */
void records_cut(struct records *records);

#endif /* RTLA_RECORDS_H */

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_UPSTREAM_H
#define RTLA_UPSTREAM_H

#include "source/reader.h"
#include "source/source.h"

/* What upstream.c, which has the osnoise tracer's part, shares with upstream_timerlat.c. */

struct upstream {
	struct source source;
	struct tracer_files files;
	struct journal journal;
	struct instance instance;
	struct reader *reader;
	struct records records;
	struct users users;
	pid_t *samplers;	/* for each of records.cpus; 0 if there is none */
	uint64_t drained_ns;
	uint64_t count_base;
	uint64_t lost_base;
	bool sampling;
};

static inline struct upstream *upstream_of(struct source *source)
{
	return (struct upstream *)source;
}

int upstream_place_samplers(struct upstream *upstream, bool hotplug);

/* Turn on the traces, and then the instance that we read. */
int upstream_record(struct upstream *upstream);

/* The measured interval ends at @now_ns. */
int upstream_end(struct upstream *upstream, uint64_t now_ns);

/* Forget the CPUs that are offline, and wait for the others' last records. True at a stop. */
bool upstream_await_records(struct upstream *upstream, uint64_t limit_ns);

int upstream_timerlat_start(struct source *source);
int upstream_timerlat_pause(struct source *source);

#endif /* RTLA_UPSTREAM_H */

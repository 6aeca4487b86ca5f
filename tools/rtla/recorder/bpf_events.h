/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_BPF_EVENTS_H
#define RTLA_BPF_EVENTS_H

#include "recorder/bpf_stacks.h"
#include "recorder/recorder.h"

/* Turns the probes' records into events. */
struct bpf_events {
	const struct recorder_request *request;
	const struct probes *probes;
	struct bpf_rings rings;
	struct bpf_names names;
	struct bpf_stacks *stacks;	/* or NULL */
	struct bpf_cpu_events *cpus;	/* by number */
	struct recent_task *tasks;	/* the latest identities, by PID */
	int64_t clock_offset_ns;	/* from the events' clock to CLOCK_MONOTONIC */
	uint64_t missed_before;		/* the probes' count at the restart */
	uint64_t lost_stacks;
};

/* For a recorder that loads probes of its own. */
static inline struct probes_request probes_for_recorder(const struct recorder_request *request)
{
	return (struct probes_request) {
		request->cpus, .records = true, .all_work = request->needs & RECORDS_WORKERS,
		.stacks = request->needs & RECORDS_STACKS, .buffer_kb = request->buffer_kb,
	};
}

/* The events go to the sink of @recorder's request. Either way, call bpf_events_close(). */
int bpf_events_open(struct bpf_events *events, struct recorder *recorder,
		    const struct probes *probes);
void bpf_events_close(struct bpf_events *events);

/* These are as for a recorder. */
void bpf_events_freeze(struct bpf_events *events, bool frozen);
void bpf_events_restart(struct bpf_events *events);
uint64_t bpf_events_lost(const struct bpf_events *events);
void bpf_events_count_missed(const struct bpf_events *events, struct results *results);

/* Pass on the events up to @time_ns of CLOCK_MONOTONIC. Returns true if there were any. */
bool bpf_events_read(struct bpf_events *events, uint64_t time_ns);

/*
 * A watched thread's gap gets its record only when the next begins. Pass on those that have ended,
 * and if @all also those that have not.
 */
void bpf_events_read_gaps(struct bpf_events *events, bool all);

/*
 * As it was when the task last sent something, or got a measured CPU; or NULL. @comm is its name
 * now: a main thread that has changed it since, as by exec(), has changed its program's too.
 */
const struct identity *bpf_events_identity(const struct bpf_events *events, pid_t pid,
					   const char *comm);

#endif /* RTLA_BPF_EVENTS_H */

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_RECORDER_H
#define RTLA_RECORDER_H

#include <tracefs.h>

#include "recorder/stream.h"

struct probes;

/* A recorder says what ran on the measured CPUs, and who asked for it. Its events go to a sink. */
enum recorder_ability {
	RECORDS_LIVE	= BIT(0),
	READS_FILES	= BIT(1),
	RECORDS_STACKS	= BIT(2),	/* of whoever asks something of a CPU */
	RECORDS_WORKERS	= BIT(3),	/* the work items of every CPU, as a kworker may be a sender */
	RECORDS_SWITCHES = BIT(4),	/* which have the priority of a task */
	RECORDS_EDGES	= BIT(5),	/* the ordinary events, as no sampler finds the gaps */
};

#define LIVE_ABILITIES	(RECORDS_LIVE | RECORDS_STACKS | RECORDS_WORKERS | RECORDS_SWITCHES)

struct recorder_request {
	unsigned int needs;		/* enum recorder_ability */
	struct sink sink;
	enum stack_format stack_format;
	const char *path;		/* of a file; "-" is standard input */

	/* For a live run */
	const struct cpuset *cpus;
	pid_t workload;			/* the process whose threads are siblings, or 0 */
	bool follows;			/* all the events are wanted, and not only those of a stop */
	bool read_at_end;		/* and not during the run, so set-up need not prepare for it */
	const char *clock;		/* as trace_clock spells it */
	uint64_t buffer_kb;		/* for each CPU; 0 leaves the size alone */
	struct stacks *store;		/* for the identities and user stacks that events point to */
	struct probes *probes;		/* the sampler's, if those record everything already */
	bool without_requests;		/* another recorder has them */

	/*
	 * Make a trace instance that has the sampler's events, of the system @event_system. It is
	 * NULL if the sampler has no events, and returns NULL after printing the reason.
	 */
	struct tracefs_instance *(*add_instance)(void *context);
	const char *event_system;
	struct tracefs_instance *instance;	/* one that is made already, or NULL */
	void *sampler;			/* for a recorder that is the sampler's own */
};

/* Any other event on the workload's CPU may be the measured thread's own. */
static inline bool may_be_sibling(const struct recorder_request *request, const struct event *event)
{
	return request->workload && cpuset_has(request->cpus, event->target) &&
	       (event->kind == EVENT_THREAD || event->target != event->task.cpu);
}

struct recorder {
	const struct recorder_kind *kind;
	struct recorder_request request;
	bool no_runtime;		/* the tracer's entries lack it */
	uint64_t skipped_lines;		/* at least 1 if the last line is cut */
	uint64_t unknown_forms;		/* ordinary events that could not be read */
	const char *mangled;		/* how mail has spoilt the text, or NULL */
	bool clock_unknown;		/* so the times of events are only estimates */
	bool may_reread;		/* while this is set, a pipe is copied to a temporary file */
	bool needs_tending;		/* so tend() must be called often, even if nothing is read */
	const char *notes[3];		/* on what it cannot tell on this machine; or NULL */
};

struct recorder_kind {
	const char *title;
	unsigned int abilities;

	/* Would it work here? This may be NULL. */
	bool (*usable)(const struct recorder_request *request);

	/* NULL after printing the reason. */
	struct recorder *(*open)(const struct recorder_request *request);

	/*
	 * Pass on some events, in time order, without waiting for more. Returns 1 if there may be
	 * more, 0 if there are none for now, or -1 after printing the reason. A file is read whole
	 * each time.
	 */
	int (*read)(struct recorder *recorder);

	/* These two are for a live run: pass on what is held back, and count what was lost. */
	void (*flush)(struct recorder *recorder);
	uint64_t (*lost)(struct recorder *recorder);

	void (*close)(struct recorder *recorder);

	/*
	 * These three may be NULL. Record no more, so that a stop's events stay; forget all that
	 * has come, and record again; and do what cannot wait for the next read.
	 */
	void (*freeze)(struct recorder *recorder);
	void (*restart)(struct recorder *recorder);
	void (*tend)(struct recorder *recorder);

	/* Fill in the events that the kernel has not shown it, and the lost stacks. It may be NULL. */
	void (*count_missed)(struct recorder *recorder, struct results *results);
	/* With RECORDS_EDGES: the request's CPUs have changed. This sends no IPI. */
	int (*update_cpus)(struct recorder *recorder);
};

extern const struct recorder_kind recorder_bpf, recorder_bpf_edges, recorder_bpf_with_tracer,
	recorder_file;

#endif /* RTLA_RECORDER_H */

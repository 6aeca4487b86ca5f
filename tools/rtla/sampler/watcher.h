/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_SAMPLER_WATCHER_H
#define RTLA_SAMPLER_WATCHER_H

#include "analysis/cpu_tally.h"
#include "analysis/follow.h"
#include "machine/work.h"
#include "recorder/edges.h"
#include "sampler/witness.h"

/*
 * A watcher measures real threads with nothing but a recorder. Nothing spins, it holds no tracer,
 * and its CPUs and threads can change with no IPI. rtla monitor is one, and so is a run of a
 * program on several CPUs. Failures print their reason.
 */
struct watcher_request {
	const struct settings *settings;
	const struct work *work;
	enum recorder_choice choice;
	unsigned int needs;		/* enum recorder_ability, beyond the edges */
	pid_t workload;			/* these three are as for a recorder */
	uint64_t buffer_kb;
	struct stacks *store;
	struct sink sink;		/* gets each event once it is in the totals */
};

struct watcher {
	struct watcher_request request;
	struct recorder *recorder;
	struct instance instance;	/* ftrace's */
	struct cpuset watched;
	struct watcher_cpu **cpus;	/* by number; NULL for those never watched */
	size_t nr_cpus;
	struct follower follower;
	struct witness witness;
	struct identities identities;

	uint64_t from_ns;		/* when it started */
	uint64_t until_ns;		/* later events are dropped; 0 until it starts */
	uint64_t time_ns;		/* the totals are complete up to here */
	bool halted;
	uint64_t checked_ns;		/* when the threads were last looked up in /proc */
	uint64_t loss_ns;		/* of the latest loss, or 0 */
	uint64_t polled_ns;
	uint64_t settled_ns;		/* the witness's last reading that was settled */
	uint64_t events, events_before;
	struct losses {
		uint64_t records;
		uint64_t missed;
		uint64_t stacks;
	} lost, lost_before;		/* so far, and when the totals were cleared */
};

/* Attach, which sends IPIs to every CPU. Either way, call watcher_close(). */
int watcher_open(struct watcher *watcher, const struct watcher_request *request,
		 const struct cpuset *cpus);
int watcher_close(struct watcher *watcher);

/* The one that it has got. */
static inline enum recorder_choice watcher_recorder(const struct watcher *watcher)
{
	return watcher->instance.handle ? RECORDER_FTRACE : RECORDER_BPF;
}

/* Measure from now on, with totals of zero. */
void watcher_start(struct watcher *watcher);

/* Analyse what has come, without blocking. Returns how long to wait before the next call. */
uint64_t watcher_poll(struct watcher *watcher);

/* Measure nothing from now on, and complete the totals. */
void watcher_finish(struct watcher *watcher);

/* For the sink: the event in hand is the last that counts. */
void watcher_halt(struct watcher *watcher, uint64_t time_ns);

int watcher_set_cpus(struct watcher *watcher, const struct cpuset *cpus);

/* NULL unless @cpu has been watched since the totals were cleared. */
const struct cpu_tally *watcher_tally(const struct watcher *watcher, int cpu);

/* Has any time been measured on @cpu since then? */
bool watcher_has_measured(const struct watcher *watcher, int cpu);

/* Fill in the CPUs of @results, which must have threads, and the evidence on loss. */
void watcher_read(const struct watcher *watcher, struct results *results);
void watcher_clear(struct watcher *watcher);

#endif

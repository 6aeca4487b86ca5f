/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_CAUSE_TRACE_H
#define RTLA_CAUSE_TRACE_H

#include "analysis/analysis.h"
#include "analysis/latest.h"
#include "analysis/worst.h"
#include "machine/wall_clock.h"
#include "recorder/choose.h"
#include "run/request.h"

/*
 * The causes of a live run: a recorder, the analysis, and what its incidents go to. For why and for
 * limits, the recorder is read as the run goes. For stop analysis its buffer overwrites itself, and
 * is read only after a stop. Failures print their reason.
 */
struct cause_trace {
	const struct cause_request *request;
	struct sampler *sampler;
	pid_t workload;
	struct recorder *recorder;	/* NULL if none is needed */
	bool follows;			/* all the causes are wanted */
	struct analysis analysis;
	struct summary summary;
	struct latest latest;
	struct worst worst;
	struct publisher *publisher;	/* which may want every incident */
	struct wall_clock wall_clock;
	int64_t clock_offset_ns;	/* from the trace clock to CLOCK_MONOTONIC */
	uint64_t clock_read_ns;		/* when that was found */
	char *anatomy;			/* of the latest stop, if the trace went on after it */
	uint64_t anatomy_value;		/* that stop's, to tell it from one that we gave up on */
};

/* Tell a sampler what will be recorded beside it, before it is opened. */
void cause_trace_plan(const struct cause_request *request, struct sampler_request *sampler);

/*
 * Either way, call cause_trace_close() before the sampler is closed, and cause_trace_free() once
 * the causes are no longer needed. @report tells how the CPUs are used, and gets the notes on
 * what the recorder cannot tell.
 */
int cause_trace_open(struct cause_trace *trace, const struct cause_request *request,
		     struct sampler *sampler, struct report *report, pid_t workload,
		     struct publisher *publisher);
void cause_trace_close(struct cause_trace *trace);
void cause_trace_free(struct cause_trace *trace);

/* Call these just before the sampler starts to measure, and before it goes on after a stop. */
void cause_trace_restart(struct cause_trace *trace);
void cause_trace_resume(struct cause_trace *trace);

/* Analyse what has come, without blocking. If it needs polling, call this often. */
bool cause_trace_needs_polling(const struct cause_trace *trace);
void cause_trace_follow(struct cause_trace *trace);

/* There has been a stop. Call this before the trace is read any further. */
void cause_trace_note_stop(struct cause_trace *trace, const struct stop *stop);

/* Analyse the rest, once the sampler is paused. */
void cause_trace_finish(struct cause_trace *trace);

/* Check the advice on the causes so far against this machine. */
void cause_trace_advise(struct cause_trace *trace);

/* What led to @stop, as text for the terminal, which may be empty. The caller frees it. */
char *cause_trace_explain_stop(struct cause_trace *trace, const struct stop *stop);

/* Give @report the causes so far, and add what was lost to what the sampler has lost. */
void cause_trace_report(struct cause_trace *trace, struct report *report);

#endif /* RTLA_CAUSE_TRACE_H */

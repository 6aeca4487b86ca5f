/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_STREAM_H
#define RTLA_STREAM_H

#include "model/event.h"
#include "recorder/damage.h"

#define STACK_EVENT	"kernel_stack"
#define FRAME_EVENT	"timerlat_frame"

/* What to do at an address of timerlat's stack that has no name. */
enum stack_format {
	STACK_TRUNCATE,
	STACK_SKIP,
	STACK_FULL,
};

/* What has been read. It has no pointers, so that it can go through a pipe. */
struct stream_summary {
	uint64_t records;	/* of any event */
	uint64_t bad_lines;	/* not counting those above the first record */
	uint64_t first_bad_line;
	uint64_t wrapped_line;	/* the first that looks like the rest of the line before */
	uint64_t encoded_line;	/* the first that looks like mail's quoted-printable */
	uint64_t unknown_forms;	/* ordinary events whose fields could not be read */
	uint64_t cut_line;	/* the last, if it has no end of line */
	bool no_runtime;	/* there were entries that lack it */
	struct damage damage;
};

/* Carries a trace's records, text or binary, to a sink, and assembles the frames of stacks. */
struct event_stream {
	struct sink sink;
	enum stack_format stack_format;
	struct stream_summary summary;
	uint64_t told_lost, told_uncounted;	/* the damage that the sink knows of */

	struct cpuset after_sample;	/* the CPUs whose last record is a timerlat sample */
	bool in_stack;
	bool stack_cut;
	struct event stack;
	struct frames frames;
};

/* Each record is one of these: an event, one of no use to us, or a stack. */
void stream_emit(struct event_stream *stream, const struct event *event);
void stream_skip(struct event_stream *stream, int cpu);
void stream_begin_stack(struct event_stream *stream, const struct event *header);

/* The frames of the tracing code are left out of a stack. */
bool is_tracing_frame(const char *name);

/* @text is a function's name, or an address. */
void stream_add_frame(struct event_stream *stream, const char *text);

/* The module has an event for each frame of timerlat's stack. */
void stream_add_frame_event(struct event_stream *stream, const struct event *header,
			    const char *text);
void stream_end_stack(struct event_stream *stream);

/* Emit an EVENT_LOST for any damage that is new in the summary. */
void stream_report_damage(struct event_stream *stream);

/* Emit what is left, and free the stream's memory. It may be used again. */
void stream_finish(struct event_stream *stream);

#endif /* RTLA_STREAM_H */

// SPDX-License-Identifier: GPL-2.0
/* Passing a trace's events on to a sink, with each stack as one event. */
#include <string.h>

#include "recorder/stream.h"
#include "recorder/tokens.h"

bool is_tracing_frame(const char *name)
{
	static const char *const prefixes[] = {
		"trace_event_", "event_triggers_", "stacktrace_trigger", "__traceiter_",
		"__ftrace_",	"__trace_stack",   "trace_buffer_",	 "__stack_chk",
		"perf_trace_",	"bpf_trace_run",   "__bpf_trace_",	 "bpf_trampoline",
		"trace_call_bpf", "kprobe_perf_func", "kprobe_dispatcher", "kprobe_ftrace_handler",
	};

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		if (starts_with(name, prefixes[i]))
			return true;
	}
	return false;
}

void stream_add_frame(struct event_stream *stream, const char *text)
{
	struct frames *frames = &stream->frames;
	bool of_cycle = stream->stack.stack.of_cycle;
	char name[NAME_SIZE] = "";

	text = skip_blanks(text);
	symbol_copy(name, text);
	if (!*name && of_cycle && stream->stack_format == STACK_FULL)
		snprintf(name, sizeof(name), "%#llx", strtoull(text, NULL, 16));
	stream->stack_cut |= !*name && of_cycle && stream->stack_format == STACK_TRUNCATE;

	if (*name && !stream->stack_cut && !is_tracing_frame(name) && frames->depth < MAX_FRAMES)
		memcpy(frames->names[frames->depth++], name, NAME_SIZE);
}

void stream_end_stack(struct event_stream *stream)
{
	if (stream->in_stack && stream->frames.depth)
		stream->sink.handle(stream->sink.context, &stream->stack);
	stream->in_stack = false;
	stream->stack_cut = false;
	stream->frames.depth = 0;
}

void stream_begin_stack(struct event_stream *stream, const struct event *header)
{
	stream_end_stack(stream);
	stream->in_stack = true;
	stream->stack = *header;
	stream->stack.kind = EVENT_STACK;
	stream->stack.target = header->task.cpu;
	stream->stack.stack.frames = &stream->frames;
	stream->stack.stack.of_cycle = cpuset_has(&stream->after_sample, header->task.cpu);
}

/* Other CPUs' records may come between the frames. */
void stream_add_frame_event(struct event_stream *stream, const struct event *header,
			    const char *text)
{
	if (!stream->in_stack || stream->stack.task.cpu != header->task.cpu)
		stream_begin_stack(stream, header);
	stream->stack.stack.of_cycle = true;
	stream_add_frame(stream, text);
}

void stream_skip(struct event_stream *stream, int cpu)
{
	stream_end_stack(stream);
	cpuset_put(&stream->after_sample, cpu, false);
}

void stream_emit(struct event_stream *stream, const struct event *event)
{
	stream_end_stack(stream);
	cpuset_put(&stream->after_sample, event->task.cpu, event->kind == EVENT_LATENCY);
	stream->sink.handle(stream->sink.context, event);
}

void stream_report_damage(struct event_stream *stream)
{
	const struct damage *damage = &stream->summary.damage;
	struct event event = { .kind = EVENT_LOST };

	event.lost.count = (int64_t)(damage->lost - stream->told_lost);
	if (event.lost.count)
		stream->sink.handle(stream->sink.context, &event);
	event.lost.count = LOST_UNKNOWN;
	if (damage->uncounted > stream->told_uncounted)
		stream->sink.handle(stream->sink.context, &event);
	stream->told_lost = damage->lost;
	stream->told_uncounted = damage->uncounted;
}

void stream_finish(struct event_stream *stream)
{
	stream_end_stack(stream);
	stream_report_damage(stream);
	cpuset_free(&stream->after_sample);
}

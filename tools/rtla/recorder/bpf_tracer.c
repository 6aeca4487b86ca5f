// SPDX-License-Identifier: GPL-2.0
/*
 * The BPF recorder beside a tracer. The tracer's own events can only be had from ftrace, and those
 * on the functions that ran must keep their order with them, so they stay there too. BPF records
 * the requests, with their senders in full, and they are merged in by their times.
 */
#include <string.h>

#include "machine/instances.h"
#include "recorder/bpf_events.h"
#include "recorder/ftrace.h"

/* If the trace has another clock, a request is passed on this much early, so as never to be late. */
#define CLOCK_ERROR_NS	(200 * NS_PER_US)
#define CLOCK_READ_NS	(100 * NS_PER_MS)

struct bpf_tracer {
	struct recorder recorder;
	struct recorder *ftrace;
	struct probes probes;
	struct bpf_events events;
	uint64_t early_ns;
	uint64_t clock_read_ns;
	struct event loss;	/* of ftrace's, if its kind is EVENT_LOST; it waits for a time */
};

static struct bpf_tracer *tracer_of(struct recorder *recorder)
{
	return (struct bpf_tracer *)recorder;
}

static void emit(const struct bpf_tracer *both, const struct event *event)
{
	both->recorder.request.sink.handle(both->recorder.request.sink.context, event);
}

/* The requests from the time of a loss have lost their answers, so they go before it. */
static void emit_loss(struct bpf_tracer *both)
{
	if (both->loss.kind == EVENT_LOST)
		emit(both, &both->loss);
	both->loss.kind = EVENT_KINDS;
}

static void merge_event(void *context, const struct event *event)
{
	struct bpf_tracer *both = context;
	struct event known = *event;

	if (event->kind == EVENT_LOST) {
		emit_loss(both);
		both->loss = *event;
		return;
	}
	bpf_events_read(&both->events,
			event->time_ns + (uint64_t)both->events.clock_offset_ns + both->early_ns);
	emit_loss(both);
	if (event->kind == EVENT_THREAD)
		known.task.identity = bpf_events_identity(&both->events, event->task.pid,
							  event->context.name) ?:
				      event->task.identity;
	emit(both, &known);
}

static struct tracefs_instance *add_instance(void *context)
{
	const struct recorder_request *request = &((struct bpf_tracer *)context)->recorder.request;

	return request->add_instance(request->sink.context);
}

static bool both_usable(const struct recorder_request *request)
{
	AUTO_FREE char *obstacle = NULL;

	if (!recorder_ftrace.usable(request))
		return false;
	obstacle = bpf_obstacle(true);
	if (obstacle)
		debug("cannot record with BPF: %s", obstacle);
	return !obstacle;
}

static void both_close(struct recorder *recorder)
{
	struct bpf_tracer *both = tracer_of(recorder);

	if (both->ftrace)
		recorder_ftrace.close(both->ftrace);
	bpf_events_close(&both->events);
	probes_close(&both->probes);
	free(both);
}

static struct recorder *both_open(const struct recorder_request *request)
{
	struct bpf_tracer *both = xalloc(1, sizeof(*both));
	struct probes_request wanted = probes_for_recorder(request);
	struct recorder_request rest = *request;

	both->recorder = (struct recorder) { &recorder_bpf_with_tracer, *request };
	both->early_ns = strcmp(request->clock, "mono") ? CLOCK_ERROR_NS : 0;
	if (probes_load(&both->probes, &wanted) || probes_attach(&both->probes)) {
		debug("%s; recording with ftrace alone", both->probes.error);
		probes_close(&both->probes);
		free(both);
		return recorder_ftrace.open(request);
	}

	rest.sink = (struct sink) { merge_event, both };
	rest.add_instance = add_instance;
	rest.without_requests = true;
	if (!bpf_events_open(&both->events, &both->recorder, &both->probes))
		both->ftrace = recorder_ftrace.open(&rest);
	if (both->ftrace)
		return &both->recorder;
	both_close(&both->recorder);
	return NULL;
}

static void both_tend(struct recorder *recorder)
{
	if (tracer_of(recorder)->events.stacks)
		bpf_stacks_read(tracer_of(recorder)->events.stacks);
}

static int both_read(struct recorder *recorder)
{
	struct bpf_tracer *both = tracer_of(recorder);
	uint64_t began_ns = monotonic_ns();

	if (both->early_ns && began_ns > both->clock_read_ns + CLOCK_READ_NS) {
		both->events.clock_offset_ns = instance_clock_offset_ns(
			ftrace_instance(both->ftrace), cpuset_next(recorder->request.cpus, -1));
		both->clock_read_ns = began_ns;
	}
	both_tend(recorder);
	if (recorder_ftrace.read(both->ftrace))
		return 1;

	/* After a stop the trace is off, and later requests would wait in vain for their answers. */
	if (recorder->request.follows)
		bpf_events_read(&both->events, began_ns);
	return 0;
}

static void both_flush(struct recorder *recorder)
{
	recorder_ftrace.flush(tracer_of(recorder)->ftrace);
	emit_loss(tracer_of(recorder));
}

static uint64_t both_lost(struct recorder *recorder)
{
	struct bpf_tracer *both = tracer_of(recorder);

	return recorder_ftrace.lost(both->ftrace) + bpf_events_lost(&both->events);
}

static void both_freeze(struct recorder *recorder)
{
	bpf_events_freeze(&tracer_of(recorder)->events, true);
}

static void both_restart(struct recorder *recorder)
{
	bpf_events_restart(&tracer_of(recorder)->events);
}

static void both_count_missed(struct recorder *recorder, struct results *results)
{
	bpf_events_count_missed(&tracer_of(recorder)->events, results);
}

const struct recorder_kind recorder_bpf_with_tracer = {
	"BPF, and the tracer's events from ftrace", LIVE_ABILITIES,
	both_usable, both_open, both_read, both_flush, both_lost, both_close,
	.freeze = both_freeze, .restart = both_restart, .tend = both_tend,
	.count_missed = both_count_missed,
};

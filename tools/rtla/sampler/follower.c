// SPDX-License-Identifier: GPL-2.0
/*
 * The sampler for a program on several CPUs. A watcher follows its threads, and the events that it
 * emits serve the causes too. The stops are found here, some milliseconds after the fact.
 */
#include "sampler/sampler.h"
#include "sampler/watcher.h"

#define POLL_NS		(20 * NS_PER_MS)
#define STOP_POLL_NS	NS_PER_MS

struct following {
	struct sampler sampler;
	struct watcher watcher;
	struct stacks store;
	struct recorder relay;		/* for the causes; it has no sink if they are not wanted */
	bool armed;
	struct stop stop;		/* that has not been dealt with */
	struct stop_base {
		uint64_t ipis;		/* at the last stop on those */
		uint64_t window;	/* one more than that of the last stop on the total */
	} *bases;			/* by the CPU's number */
	uint64_t checked_ns;		/* when we last looked for the program's end */
};

static struct following *following_of(struct sampler *sampler)
{
	return (struct following *)sampler;
}

static void relay(struct following *following, const struct event *event)
{
	const struct sink *sink = &following->relay.request.sink;

	if (sink->handle)
		sink->handle(sink->context, event);
}

static struct stop stop_at(struct following *following, const struct event *event)
{
	const struct cpu_tally *tally = watcher_tally(&following->watcher, event->task.cpu);
	const struct settings *settings = following->sampler.settings;
	struct stop_base *base = &following->bases[event->task.cpu];
	uint64_t ns = event->gap.before_ns + event->duration_ns;
	uint64_t ipis = tally->sums.count[COUNT_IPI] - base->ipis;

	if (event->kind == EVENT_IRQ) {
		if (!settings->stop_ipis || ipis < (uint64_t)settings->stop_ipis)
			return (struct stop) { 0 };
		base->ipis += ipis;
		return (struct stop) { STOP_IPI, event->task.cpu, ipis, event->time_ns };
	}
	if (exceeds(ns, settings->stop_single_ns))
		return (struct stop) { STOP_SINGLE, event->task.cpu, ns, event->time_ns };
	if (!exceeds(tally->window_noise_ns, settings->stop_total_ns) ||
	    base->window > tally->window)
		return (struct stop) { 0 };
	base->window = tally->window + 1;
	return (struct stop) { STOP_TOTAL, event->task.cpu, tally->window_noise_ns,
			       event->time_ns };
}

static void handle_event(void *context, const struct event *event)
{
	struct following *following = context;
	struct event stop = { EVENT_STOP, { .pid = -1, .cpu = event->task.cpu }, event->task.cpu };

	if (!following->armed)
		return;
	relay(following, event);
	if ((event->kind != EVENT_GAP && event->kind != EVENT_IRQ) || following->stop.reason)
		return;
	following->stop = stop_at(following, event);
	if (!following->stop.reason)
		return;

	stop.time_ns = event->time_ns;
	stop.stop.value = following->stop.value;
	snprintf(stop.stop.reason, sizeof(stop.stop.reason), "%s",
		 stop_reason_name(following->stop.reason));
	relay(following, &stop);
	if (!following->sampler.continues)
		watcher_halt(&following->watcher, event->time_ns);
}

/* This waits until it is known whether the causes are wanted, as they own the store. */
static int attach(struct following *following, const struct recorder_request *causes)
{
	struct sampler *sampler = &following->sampler;
	const struct sampler_request *request = sampler->request;
	static const struct sampler_kind on_ftrace = { SOURCE_TRACER,
						       "ftrace, following the program" };

	if (watcher_open(&following->watcher, &(struct watcher_request) {
		sampler->settings, request->work,
		request->choice == SOURCE_AUTO ? RECORDER_AUTO :
		request->choice == SOURCE_BPF ? RECORDER_BPF : RECORDER_FTRACE,
		causes->needs, causes->workload, (uint64_t)request->trace_buffer_kb, causes->store,
		{ handle_event, following },
	}, &sampler->placement->cpus))
		return -1;
	if (watcher_recorder(&following->watcher) == RECORDER_FTRACE) {
		sampler->kind = &on_ftrace;
		instrument_watch_instance(&sampler->instrument, following->watcher.instance.handle,
					  true);
	}
	return 0;
}

static struct recorder *relay_open(const struct recorder_request *request)
{
	struct following *following = request->sampler;

	if (attach(following, request))
		return NULL;
	following->relay = *following->watcher.recorder;
	following->relay.kind = following->sampler.recorder;
	following->relay.request = *request;
	following->relay.needs_tending = false;
	return &following->relay;
}

/* The sampler passes the events on as it is serviced, and counts the losses as its own. */
static int relay_read(struct recorder *recorder)
{
	return 0;
}

static uint64_t relay_lost(struct recorder *recorder)
{
	return 0;
}

static void relay_flush(struct recorder *recorder)
{
}

static void relay_close(struct recorder *recorder)
{
	recorder->request.sink.handle = NULL;
}

static const struct recorder_kind recorder_relay = {
	"the events that follow the program", LIVE_ABILITIES,
	NULL, relay_open, relay_read, relay_flush, relay_lost, relay_close,
};

static int follower_arm(struct sampler *sampler)
{
	following_of(sampler)->armed = true;
	return 0;
}

static int follower_start(struct sampler *sampler)
{
	struct following *following = following_of(sampler);
	const struct recorder_request no_causes = { .store = &following->store };

	if ((!following->watcher.request.work &&
	     attach(following, &no_causes)) ||
	    sampler_record(sampler, true))
		return -1;
	watcher_start(&following->watcher);
	return 0;
}

static int follower_acknowledge(struct sampler *sampler)
{
	following_of(sampler)->stop.reason = STOP_NONE;
	return 0;
}

static int follower_pause(struct sampler *sampler)
{
	watcher_finish(&following_of(sampler)->watcher);
	return sampler_record(sampler, false);
}

static int follower_service(struct sampler *sampler, struct stop *stop)
{
	struct following *following = following_of(sampler);
	const struct settings *settings = sampler->settings;
	const struct work *work = sampler->request->work;
	bool may_stop = settings->stop_single_ns || settings->stop_total_ns || settings->stop_ipis;

	sampler->poll_ns = min_u64(watcher_poll(&following->watcher),
				   may_stop ? STOP_POLL_NS : POLL_NS);
	if (monotonic_ns() >= following->checked_ns + POLL_NS) {
		sampler->finished = !work->lives(work->context);
		following->checked_ns = monotonic_ns();
	}
	*stop = following->stop;
	return stop->reason ? sampler_record(sampler, false) : 0;
}

static int follower_read(struct sampler *sampler, struct results *results, bool all)
{
	watcher_read(&following_of(sampler)->watcher, results);
	return 0;
}

static int follower_close(struct sampler *sampler)
{
	struct following *following = following_of(sampler);
	int err;

	instrument_free(&sampler->instrument);
	err = watcher_close(&following->watcher) | sampler_remove_traces(sampler);
	stacks_free(&following->store);
	free(following->bases);
	free(following);
	return err;
}

static const struct sampler_ops follower_ops = {
	.arm		= follower_arm,
	.start		= follower_start,
	.acknowledge	= follower_acknowledge,
	.pause		= follower_pause,
	.service	= follower_service,
	.read		= follower_read,
	.prepare_trace	= sampler_prepare_plain_trace,
	.close		= follower_close,
};

static struct sampler *follower_open(const struct sampler_request *request)
{
	AUTO_FREE char *obstacle = request->needs & SAVES_TRACES ? sampler_clear_saved_trace() :
				   NULL;
	const struct cpuset *cpus = &request->placement->cpus;
	struct following *following;

	if (obstacle) {
		fail("%s", obstacle);
		return NULL;
	}
	following = xalloc(1, sizeof(*following));
	following->sampler = sampler_of(&follower_ops, request);
	following->sampler.continues = request->continues;
	following->sampler.counts_from_proc = true;
	following->sampler.recorder = &recorder_relay;
	following->sampler.poll_ns = POLL_NS;
	following->bases = xalloc((size_t)cpuset_last(cpus) + 1, sizeof(*following->bases));
	instrument_watch_sampler(&following->sampler.instrument, cpuset_last(cpus), 0);
	return &following->sampler;
}

static const char *follower_refusal(const struct settings *settings)
{
	if (settings->syscalls)
		return "--syscalls needs one CPU, or --pid";
	return settings->runtime_ns < settings->period_ns ?
	       "it measures all the time, so the runtime must be the period" : NULL;
}

const struct sampler_kind sampler_follower = {
	.choice		= SOURCE_BPF,
	.title		= "BPF, following the program",
	.abilities	= WATCHES_THREADS | EMITS_EVENTS | SAVES_TRACES | SEES_EACH_IPI,
	.refusal	= follower_refusal,
	.open		= follower_open,
};

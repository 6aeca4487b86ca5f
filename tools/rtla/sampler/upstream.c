// SPDX-License-Identifier: GPL-2.0
/*
 * Sampling with upstream's tracer.
 *
 * It has no owner file, no totals and no way to wake us. So we poll, keep the
 * settings in a journal on disk, and add up its records ourselves.
 */
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "machine/process.h"
#include "sampler/takeover.h"
#include "sampler/upstream.h"

#define DRAIN_NS	(100 * NS_PER_MS)
#define LIMIT_POLL_NS	(10 * NS_PER_MS)

#define SIGNAL_POLL_NS	NS_PER_MS

static bool note_sampler(const struct process *process, void *context)
{
	struct upstream *upstream = context;
	const char *tracer = upstream->sampler.settings->tool->tracer->name;
	size_t length = strlen(tracer);
	long cpu;

	if (!process->kernel || strncmp(process->name, tracer, length) != 0 ||
	    process->name[length] != '/')
		return false;

	cpu = strtol(process->name + length + 1, NULL, 10);
	for (size_t i = 0; i < upstream->records.nr_cpus; i++) {
		if (upstream->records.cpus[i].totals.cpu == cpu)
			upstream->samplers[i] = process->pid;
	}
	return false;
}

int upstream_place_samplers(struct upstream *upstream, bool hotplug)
{
	process_find(note_sampler, upstream);

	for (size_t i = 0; i < upstream->records.nr_cpus; i++) {
		int cpu = upstream->records.cpus[i].totals.cpu;

		/* After hotplug the thread comes a little later than its CPU. */
		if (hotplug && !upstream->samplers[i])
			continue;
		if (placement_apply(upstream->sampler.placement, cpu, upstream->samplers[i]))
			return -1;
		instrument_watch_sampler(&upstream->sampler.instrument, cpu, upstream->samplers[i]);
	}
	return 0;
}

/* Under a flood the buffers never run dry, so stop at the present. */
static void read_buffers(struct upstream *upstream)
{
	uint64_t now = monotonic_ns();

	while (rings_read(upstream->rings) && rings_time(upstream->rings) <= now)
		;
}

int upstream_arm(struct sampler *sampler)
{
	struct upstream *upstream = upstream_of(sampler);

	read_buffers(upstream);
	records_arm(&upstream->records);
	upstream->count_base = upstream->stream.summary.records;
	upstream->lost_base = instance_lost(upstream->instance.handle);
	return 0;
}

int upstream_record(struct upstream *upstream)
{
	if (sampler_record(&upstream->sampler, true))
		return -1;
	return instance_write(upstream->instance.handle, "tracing_on", "1");
}

/* Returns true if the trace has stopped, in which case no more records will come. */
static bool upstream_drain(struct upstream *upstream)
{
	bool stopped = tracefs_trace_is_on(upstream->instance.handle) != 1;

	read_buffers(upstream);
	upstream->drained_ns = monotonic_ns();
	return stopped || upstream->records.stop.reason;
}

static bool sampler_lives(pid_t pid)
{
	struct process process;

	return process_read(pid, &process) && process.kernel;
}

/* The kernel kills a user thread when its CPU goes offline. */
static int replace_users(struct upstream *upstream)
{
	int err = users_start(&upstream->users);

	sampler_watch_users(&upstream->sampler, &upstream->users);
	for (size_t i = 0; i < upstream->records.nr_cpus; i++) {
		struct cpu_results *cpu = &upstream->records.cpus[i].totals;

		cpu->offlined += cpuset_has(&upstream->users.lost, cpu->cpu);
	}
	cpuset_free(&upstream->users.lost);
	return err;
}

/* A sampler ends with its CPU, and the one that comes back has no priority. */
static int follow_hotplug(struct upstream *upstream)
{
	bool missing = false;

	if (upstream->users.pids)
		return replace_users(upstream);

	for (size_t i = 0; i < upstream->records.nr_cpus; i++) {
		struct cpu_records *cpu = &upstream->records.cpus[i];

		if (upstream->samplers[i] && !sampler_lives(upstream->samplers[i])) {
			upstream->samplers[i] = 0;
			cpu->totals.offlined++;
		}
		missing |= cpu->totals.offlined && !upstream->samplers[i];
	}
	return missing ? upstream_place_samplers(upstream, true) : 0;
}

bool upstream_await_records(struct upstream *upstream, uint64_t limit_ns)
{
	struct records *records = &upstream->records;
	struct cpuset online = { 0 };
	bool stopped = false;

	cpuset_read(&online, ONLINE_CPUS);
	for (size_t i = 0; i < records->nr_cpus; i++)
		records->cpus[i].done |= !cpuset_has(&online, records->cpus[i].totals.cpu);
	cpuset_free(&online);

	while (!stopped && !records_done(records) && monotonic_ns() < limit_ns) {
		usleep(LIMIT_POLL_NS / NS_PER_US);
		stopped = upstream_drain(upstream);
	}
	return stopped;
}

int upstream_end(struct upstream *upstream, uint64_t now_ns)
{
	if (follow_hotplug(upstream))
		return -1;
	upstream->sampling = false;
	records_end(&upstream->records, now_ns);
	return 0;
}

int upstream_service(struct sampler *sampler, struct stop *stop)
{
	struct upstream *upstream = upstream_of(sampler);
	const struct settings *settings = sampler->settings;
	struct records *records = &upstream->records;
	bool due = monotonic_ns() - upstream->drained_ns >= DRAIN_NS;

	if (upstream->sampling) {
		if (!due && !settings->stop_ipis &&
		    tracefs_trace_is_on(upstream->instance.handle) == 1)
			return 0;
		if (!upstream_drain(upstream))
			return due ? follow_hotplug(upstream) : 0;

		/* The record that met the stop condition may be among those lost. */
		if (!records->stop.reason && (settings->stop_single_ns || settings->stop_total_ns))
			records->stop = (struct stop) { STOP_SINGLE, -1, 0, monotonic_ns() };
		records_end(records, monotonic_ns());
		records_cut(records);
		upstream->sampling = false;
		if (!records->stop.reason)
			return fail("something else turned the tracer off");
	}

	*stop = records->stop;
	records->stop.reason = STOP_NONE;
	return stop->reason == STOP_IPI ? sampler_record(sampler, false) : 0;
}

int upstream_read(struct sampler *sampler, struct results *results, bool all)
{
	struct upstream *upstream = upstream_of(sampler);

	if (upstream->sampling)
		upstream_drain(upstream);

	results->unknown = ~upstream->counters;
	results->has_seams = !sampler->latencies;
	evidence_checked(&results->evidence[PROOF_LOSS]);
	for (size_t i = 0; i < results->nr_cpus; i++) {
		const struct cpu_records *records = &upstream->records.cpus[i];
		struct cpu_results *cpu = &results->cpus[i];

		cpu_clear_histograms(cpu);
		*cpu = records->totals;
		if (all && !sampler->latencies)
			tally_hist_export(records->hists, &cpu->hist);
		for (enum latency latency = 0; latency < sampler->latencies; latency++)
			tally_hist_export(&records->hists[latency], latency_of(cpu, latency));
	}
	if (all) {
		results->lost_records =
			instance_lost(upstream->instance.handle) - upstream->lost_base;
		results->read_records = upstream->stream.summary.records - upstream->count_base;
	}
	return 0;
}

/* At each new maximum, the measured CPU would send itself an IPI to tell the file's watchers. */
static int select_tracer(struct tracefs_instance *instance, const struct settings *settings)
{
	AUTO_FREE char *highest = xformat("%lu", ULONG_MAX / 1000);

	if (instance_write(instance, "current_tracer", settings->tool->tracer->name))
		return -1;
	if (!tracefs_file_exists(instance, "tracing_max_latency"))
		return 0;
	return instance_write(instance, "tracing_max_latency", highest);
}

int upstream_prepare_trace(struct sampler *sampler, struct instance *trace)
{
	if (instance_guard(trace) || select_tracer(trace->handle, sampler->settings))
		return -1;

	/* With no ipi_noise, these name the sender. Linux 6.1 has neither. */
	if (sampler->settings->stop_ipis) {
		tracefs_event_enable(trace->handle, "ipi", "ipi_send_.*");
		tracefs_event_enable(trace->handle, "csd", "csd_queue_cpu");
	}
	return instance_write(trace->handle, "events/osnoise/enable", "1");
}

int upstream_close(struct sampler *sampler)
{
	struct upstream *upstream = upstream_of(sampler);
	int err;

	instrument_free(&sampler->instrument);
	users_end(&upstream->users);
	rings_close(upstream->rings);
	cpuset_free(&upstream->stream.after_sample);
	err = sampler_remove_traces(sampler);
	err |= instance_destroy(&upstream->instance);
	err |= journal_close(&upstream->journal);

	records_free(&upstream->records);
	tracer_files_free(&upstream->files);
	free(upstream->samplers);
	free(upstream);
	return err;
}

static int read_events(struct upstream *upstream, const struct upstream_tracer *tracer)
{
	const struct sampler *sampler = &upstream->sampler;
	const char * const *event = tracer->events(sampler->settings, &upstream->counters);
	struct tracefs_instance *instance = upstream->instance.handle;

	upstream->stream.sink = (struct sink) { records_handle, &upstream->records };
	upstream->rings = rings_open(instance, &sampler->placement->cpus, &upstream->stream,
				     (struct decoder_names) { 0 });
	if (!upstream->rings)
		return -1;
	if (!rings_learn(upstream->rings, "ftrace", tracer->entry))
		return fail("cannot read the format of ftrace:%s", tracer->entry);

	for (; *event; event++) {
		if (!rings_learn(upstream->rings, "osnoise", *event))
			return fail("cannot read the format of osnoise:%s", *event);
		if (instance_write_event(instance, "osnoise", *event, "enable", "1"))
			return -1;
	}
	return 0;
}

static int set_up(struct upstream *upstream, const struct upstream_tracer *tracer)
{
	const struct settings *settings = upstream->sampler.settings;
	const struct cpuset *cpus = &upstream->sampler.placement->cpus;

	if (instances_take_over(&upstream->journal, &upstream->files) ||
	    tracer_settings_apply(&upstream->journal, &upstream->files, settings, cpus))
		return -1;
	instrument_watch_settings(&upstream->sampler.instrument, &upstream->files);

	/* Its samplers idle while nothing records. */
	if (instance_create(&upstream->instance, settings->tool->instance) ||
	    instance_guard(&upstream->instance) ||
	    instance_write(upstream->instance.handle, "trace_clock", "mono") ||
	    select_tracer(upstream->instance.handle, settings) || read_events(upstream, tracer))
		return -1;
	instrument_watch_instance(&upstream->sampler.instrument, upstream->instance.handle, true);
	return 0;
}

static uint64_t poll_interval(const struct sampler_request *request)
{
	const struct settings *settings = request->settings;

	if (request->signals)
		return SIGNAL_POLL_NS;
	if (settings->stop_single_ns || settings->stop_total_ns || settings->stop_ipis)
		return LIMIT_POLL_NS;
	return DRAIN_NS;
}

struct sampler *upstream_open(const struct upstream_tracer *tracer,
			      const struct sampler_request *request)
{
	const struct placement *placement = request->placement;
	struct upstream *upstream = xalloc(1, sizeof(*upstream));

	*upstream = (struct upstream) {
		.sampler = sampler_of(&tracer->ops, request),
		.files = tracer_files_in_tracefs(),
		.samplers = xalloc(cpuset_count(&placement->cpus), sizeof(pid_t)),
	};
	upstream->sampler.poll_ns = poll_interval(request);
	journal_init(&upstream->journal);
	sampler_plan_users(&upstream->sampler, &upstream->files, &upstream->users);
	records_init(&upstream->records, &placement->cpus, request->settings, tracer->nr_hists);

	if (set_up(upstream, tracer)) {
		upstream_close(&upstream->sampler);
		return NULL;
	}
	return &upstream->sampler;
}

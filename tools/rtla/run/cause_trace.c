// SPDX-License-Identifier: GPL-2.0
/* Finding the causes of a live run's noise, and explaining its stops. */
#include <sched.h>
#include <string.h>

#include "machine/process.h"
#include "run/advise.h"
#include "run/cause_trace.h"
#include "view/stop.h"

/* Under a flood we must still get back to our signals. */
#define FOLLOW_NS	(50 * NS_PER_MS)
#define CATCH_UP_NS	(5 * NS_PER_SEC)
/* NTP may slew the monotonic clock by 50 us in this time. */
#define CLOCK_READ_NS	(100 * NS_PER_MS)

static bool osnoise_wants_causes(const struct settings *settings, bool baseline)
{
	return settings->limits.count || baseline;
}

/* The events would add to each latency, so timerlat has them only for a limit on counts. */
static bool timerlat_wants_causes(const struct settings *settings, bool baseline)
{
	return limits_have(&settings->limits, LIMIT_COUNT);
}

/* What differs between the tracers. */
static const struct cause_ops {
	bool (*wants_causes)(const struct settings *settings, bool baseline);
	void (*explain[STOP_REASONS])(FILE *out, const struct stop_view *view);
	const char *clock;
	unsigned int needs;		/* enum recorder_ability */
	uint64_t stop_buffer_kb;	/* enough for one incident, and quick to read on many CPUs */
} cause_ops[TRACERS] = {
	[TRACER_OSNOISE] = {
		osnoise_wants_causes, { [STOP_SINGLE] = view_anatomy, [STOP_IPI] = view_anatomy },
		"mono", 0, 128,
	},
	/* A cycle's expiry is compared with the starts of events, which are by the local clock. */
	[TRACER_TIMERLAT] = {
		timerlat_wants_causes,
		{ [STOP_SINGLE] = view_cycles, [STOP_TOTAL] = view_cycles,
		  [STOP_IPI] = view_anatomy },
		"local", RECORDS_SWITCHES, 512,
	},
};

static const struct cause_ops *ops_of(const struct cause_trace *trace)
{
	return &cause_ops[trace->sampler->settings->tool->tracer->id];
}

/* The trace has only the class. The task tells its policy, unless it has ended or changed since. */
static void look_up_policy(const struct task *task, struct scheduling *scheduling)
{
	struct process process;
	int policy;

	if (!scheduling->known || !process_read(task->pid, &process) ||
	    !starts_with(printable(process.name), task->comm))
		return;
	policy = sched_getscheduler(task->pid) & ~SCHED_RESET_ON_FORK;
	if (policy >= 0 &&
	    (policy == SCHED_FIFO || policy == SCHED_RR) == (scheduling->prio < NORMAL_PRIO))
		scheduling->policy = policy;
}

void cause_trace_advise(struct cause_trace *trace)
{
	summary_rank(&trace->summary);
	advise(&trace->summary, &trace->sampler->placement->cpus, trace->workload);
}

static char *render_stop(struct cause_trace *trace, const struct stop *stop)
{
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		out_of_memory();
	analysis_flush_stop(&trace->analysis, stop);
	cause_trace_advise(trace);
	for (size_t i = 0; i < trace->latest.nr_cpus; i++) {
		struct cycle *cycle = trace->latest.cpus[i].cycle;

		if (cycle)
			look_up_policy(&cycle->interrupted, &cycle->scheduling);
	}
	if (ops_of(trace)->explain[stop->reason])
		ops_of(trace)->explain[stop->reason](out, &(struct stop_view) {
			stop, trace->sampler->settings, &trace->latest, &trace->summary,
			trace->request->dump_tasks,
		});
	latest_forget(&trace->latest);
	trace->analysis.stop.reason = STOP_NONE;
	if (fclose(out))
		out_of_memory();
	return text;
}

/* Later gaps will take the place of the one that made a stop, so a stop is explained at once. */
static void handle_event(void *context, const struct event *event)
{
	struct cause_trace *trace = context;

	if (event->kind == EVENT_STOP && trace->sampler->continues && !trace->request->no_anatomy) {
		free(trace->anatomy);
		trace->anatomy = render_stop(trace, &(struct stop) {
			stop_reason_named(event->stop.reason), event->target, event->stop.value,
		});
		trace->anatomy_value = event->stop.value;
	}
	analysis_handle(&trace->analysis, event);
}

static void handle_incident(void *context, const struct incident *by_trace_clock)
{
	struct cause_trace *trace = context;
	struct incident incident = *by_trace_clock;
	struct incident_record *kept;

	incident.time_ns += (uint64_t)trace->clock_offset_ns;
	incident.wall_ns = wall_clock_at(&trace->wall_clock, incident.time_ns);
	for (size_t i = 0; i < incident.nr_parts; i++) {
		uint64_t *asked_ns = &incident.parts[i].culprit.time_ns;

		*asked_ns += *asked_ns ? (uint64_t)trace->clock_offset_ns : 0;
	}

	summary_handle(&trace->summary, &incident);
	latest_handle(&trace->latest, &incident);
	if (!trace->follows)
		return;
	publisher_add_incident(trace->publisher, &incident);
	kept = worst_add(&trace->worst, &incident);
	if (kept && kept->cycle)
		look_up_policy(&kept->cycle->blocker, &kept->cycle->scheduling);
}

static struct tracefs_instance *add_instance(void *context)
{
	struct cause_trace *trace = context;

	trace->sampler->traces[TRACE_CAUSES].outlasts_stops = trace->follows;
	return sampler_add_trace(trace->sampler, TRACE_CAUSES);
}

static void describe_cpus(struct cause_trace *trace, const struct report *report)
{
	const struct cpuset *nohz_full = &trace->sampler->placement->nohz_full;

	for (size_t i = 0; i < report->results.nr_cpus; i++) {
		const struct cpu_results *cpu = &report->results.cpus[i];

		analysis_describe_cpu(&trace->analysis, cpu->cpu, cpuset_has(nohz_full, cpu->cpu),
				      cpu->thread ? cpu->thread->pid : 0);
	}
	report_describe_cpus(report, &trace->summary);
	trace->analysis.only_described = true;
	trace->analysis.ticks_traced = true;
	trace->analysis.latencies = trace->sampler->latencies;
}

static bool wants_all_causes(const struct cause_request *request, const struct settings *settings)
{
	const struct cause_ops *ops = &cause_ops[settings->tool->tracer->id];

	return settings->tool->lists_causes || request->incidents ||
	       limits_name_causes(&settings->limits) ||
	       (!request->no_anatomy && ops->wants_causes(settings, request->has_baseline));
}

static bool may_explain_a_stop(const struct cause_request *request, const struct settings *settings)
{
	const struct cause_ops *ops = &cause_ops[settings->tool->tracer->id];

	return !request->no_anatomy && (settings->stop_single_ns || settings->stop_ipis ||
					(settings->stop_total_ns && ops->explain[STOP_TOTAL]));
}

static bool requires_causes(const struct cause_request *request, const struct settings *settings)
{
	return settings->tool->lists_causes || request->incidents;
}

void cause_trace_plan(const struct cause_request *request, struct sampler_request *sampler)
{
	const struct settings *settings = sampler->settings;
	const struct cause_ops *ops = &cause_ops[settings->tool->tracer->id];
	bool follows = wants_all_causes(request, settings);

	if (!follows && !may_explain_a_stop(request, settings))
		return;
	sampler->recorder_needs = RECORDS_LIVE | ops->needs |
				  (request->stacks ? RECORDS_STACKS : 0) |
				  (requires_causes(request, settings) ? RECORDS_WORKERS : 0);
	/* A sampler that continues goes on filling the buffer until we notice a stop. */
	sampler->recorder_kb = (uint64_t)sampler->trace_buffer_kb ?:
			       follows || sampler->continues ? 0 : ops->stop_buffer_kb;
}

int cause_trace_open(struct cause_trace *trace, const struct cause_request *request,
		     struct sampler *sampler, struct report *report, pid_t workload,
		     struct publisher *publisher)
{
	struct recorder_request wanted = {
		.needs = sampler->request->recorder_needs,
		.sink = { handle_event, trace },
		.stack_format = request->stack_format,
		.cpus = &sampler->placement->cpus,
		.workload = workload,
		.follows = wants_all_causes(request, sampler->settings),
		.buffer_kb = (uint64_t)sampler->request->trace_buffer_kb,
		.store = &trace->analysis.stacks,
		.probes = sampler->probes,
		.add_instance = sampler->ops->prepare_trace ? add_instance : NULL,
		.event_system = sampler->event_system,
		.sampler = sampler,
	};
	const struct recorder_kind *kind;

	*trace = (struct cause_trace) {
		request, sampler, workload, .worst = worst_for(sampler->settings),
						     .publisher = publisher,
	};
	analysis_init(&trace->analysis, (struct incident_sink) { handle_incident, trace });
	if (!wanted.needs)
		return 0;
	kind = sampler->recorder ?: recorder_choose(&wanted);
	if (!kind && requires_causes(request, sampler->settings))
		return fail("the causes cannot be recorded, as tracefs cannot be mounted");
	if (!kind)
		return 0;

	debug("recording the causes with %s", kind->title);
	trace->follows = wanted.follows;
	describe_cpus(trace, report);
	wall_clock_check(&trace->wall_clock);
	publisher_begin_streams(publisher);
	wanted.read_at_end = !trace->follows && !sampler->request->continues;
	wanted.clock = ops_of(trace)->clock;
	if (!trace->follows && !wanted.buffer_kb)
		wanted.buffer_kb = ops_of(trace)->stop_buffer_kb;
	trace->recorder = kind->open(&wanted);
	if (!trace->recorder)
		return -1;

	for (size_t i = 0; trace->follows && i < ARRAY_SIZE(trace->recorder->notes); i++) {
		if (trace->recorder->notes[i])
			*APPEND(report->notes, report->nr_notes) =
				xformat("%s", trace->recorder->notes[i]);
	}
	if (trace->follows && sampler->traces[TRACE_CAUSES].handle)
		instrument_watch_instance(&sampler->instrument,
					  sampler->traces[TRACE_CAUSES].handle, true);
	return 0;
}

bool cause_trace_needs_polling(const struct cause_trace *trace)
{
	return trace->follows || (trace->recorder && trace->recorder->needs_tending);
}

void cause_trace_restart(struct cause_trace *trace)
{
	if (trace->recorder && trace->recorder->kind->restart)
		trace->recorder->kind->restart(trace->recorder);
}

void cause_trace_resume(struct cause_trace *trace)
{
	/* Otherwise the recorder has gone on through the stop. */
	if (!trace->follows || !trace->sampler->continues) {
		cause_trace_follow(trace);
		cause_trace_restart(trace);
	}
}

void cause_trace_close(struct cause_trace *trace)
{
	if (trace->recorder)
		trace->recorder->kind->close(trace->recorder);
	trace->recorder = NULL;
}

void cause_trace_free(struct cause_trace *trace)
{
	free(trace->anatomy);
	incident_list_free(&trace->worst.incidents);
	latest_free(&trace->latest);
	summary_free(&trace->summary);
	analysis_free(&trace->analysis);
}

static void read_clocks(struct cause_trace *trace)
{
	const struct sampler *sampler = trace->sampler;

	wall_clock_check(&trace->wall_clock);
	if (!trace->follows || !strcmp(ops_of(trace)->clock, "mono") ||
	    monotonic_ns() < trace->clock_read_ns + CLOCK_READ_NS)
		return;
	trace->clock_offset_ns = instance_clock_offset_ns(
		sampler->traces[TRACE_CAUSES].handle, cpuset_next(&sampler->placement->cpus, -1));
	trace->clock_read_ns = monotonic_ns();
}

/* Returns false if there was nothing to read. */
static bool read_some(struct cause_trace *trace)
{
	struct analysis *analysis = &trace->analysis;

	read_clocks(trace);
	/* timerlat's trace has another clock. */
	if (!analysis->latencies) {
		analysis->from_ns = analysis->from_ns ?: trace->sampler->from_ns;
		analysis->end_ns = trace->sampler->until_ns ?: UINT64_MAX;
	}
	return trace->recorder->kind->read(trace->recorder) > 0;
}

static void flush(struct cause_trace *trace)
{
	trace->recorder->kind->flush(trace->recorder);
	analysis_finish(&trace->analysis);
	summary_finish(&trace->summary);
}

void cause_trace_follow(struct cause_trace *trace)
{
	uint64_t until_ns = monotonic_ns() + FOLLOW_NS;

	if (!trace->follows && cause_trace_needs_polling(trace))
		trace->recorder->kind->tend(trace->recorder);
	while (trace->follows && read_some(trace) && monotonic_ns() < until_ns)
		;
}

void cause_trace_note_stop(struct cause_trace *trace, const struct stop *stop)
{
	if (trace->recorder && !trace->follows && trace->recorder->kind->freeze)
		trace->recorder->kind->freeze(trace->recorder);
	if (trace->recorder && !trace->sampler->continues && !trace->analysis.latencies)
		trace->analysis.stop = *stop;
}

void cause_trace_finish(struct cause_trace *trace)
{
	if (!trace->follows)
		return;
	while (read_some(trace))
		;
	flush(trace);
}

static bool has_anatomy(const struct cause_trace *trace, const struct stop *stop)
{
	return trace->anatomy && trace->anatomy_value == stop->value;
}

char *cause_trace_explain_stop(struct cause_trace *trace, const struct stop *stop)
{
	/* A trace that goes on may never run dry, and may have lost the stop's event. */
	uint64_t until_ns = monotonic_ns() + CATCH_UP_NS;
	char *text;

	if (!trace->recorder || trace->request->no_anatomy)
		return xformat("%s", "");

	while (!has_anatomy(trace, stop) && read_some(trace) &&
	       !(trace->follows && trace->sampler->continues && monotonic_ns() > until_ns))
		;
	if (!trace->sampler->continues) {
		flush(trace);
		return render_stop(trace, stop);
	}
	if (!has_anatomy(trace, stop))
		return xformat("  The trace does not have the record of this stop.\n");
	text = trace->anatomy;
	trace->anatomy = NULL;
	return text;
}

void cause_trace_report(struct cause_trace *trace, struct report *report)
{
	struct results *results = &report->results;
	uint64_t lost;

	if (!trace->follows)
		return;
	report->summary = &trace->summary;
	trace->summary.elapsed_ns = results->elapsed_ns;
	worst_rank(&trace->worst);
	report->incidents = &trace->worst.incidents;
	lost = trace->recorder->kind->lost(trace->recorder);
	if (trace->recorder->kind->count_missed)
		trace->recorder->kind->count_missed(trace->recorder, results);
	if (report->settings.tool->lists_causes) {
		results->read_records += trace->analysis.events;
		results->lost_records += lost;
	} else {
		results->lost_cause_records = lost;
	}
}

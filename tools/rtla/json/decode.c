// SPDX-License-Identifier: GPL-2.0
/*
 * From JSON back to a report. Anyone may have edited it, so every value is checked and
 * every text made printable. Unknown keys are skipped, and the first fault is kept.
 */
#include <string.h>

#include "json/causes.h"
#include "json/decode.h"
#include "json/evidence.h"
#include "json/histogram.h"
#include "json/incidents.h"
#include "json/workload.h"

static void get_series(struct decoder *decoder, const json_t *cpu, struct series *series)
{
	const json_t *object = get(decoder, cpu, "series", JSON_OBJECT);

	series->step_ns = get_number(decoder, object, "step_ns", INT64_MAX / SERIES_POINTS);
	for (const struct field *field = point_fields; field->key; field++) {
		const json_t *values = get(decoder, object, field->key, JSON_ARRAY);
		size_t count = json_array_size(values);

		if (count > SERIES_POINTS) {
			fault(decoder, "series", "shorter");
			return;
		}
		series->count = max_u64(series->count, count);
		for (size_t i = 0; i < count; i++)
			field_set(field, &series->points[i],
				  as_number(decoder, json_array_get(values, i), "series",
					    INT64_MAX));
	}
}

static void get_latencies(struct decoder *decoder, const json_t *object, struct cpu_results *cpu)
{
	const json_t *all = get(decoder, object, "latency", JSON_OBJECT);

	for (enum latency latency = 0; latency < LATENCIES; latency++) {
		const json_t *one = get(decoder, all, latency_name(latency), JSON_OBJECT);

		if (!one && latency < LATENCY_USER)
			fault(decoder, "latency", "an object with irq and thread");
		if (!one)
			return;
		decoder->report->results.latencies = latency + 1;
		decoder->report->results.no_histogram |=
			!get_histogram(decoder, one, latency_of(cpu, latency));
		latency_of(cpu, latency)->last_ns = get_number(decoder, one, "last_ns", INT64_MAX);
		cpu_sum_latencies(cpu);
	}
}

static void get_metrics(struct decoder *decoder, const json_t *object, struct cpu_results *cpu)
{
	struct results *results = &decoder->report->results;

	for_each_metric(metric) {
		const json_t *value = json_object_get(object, metric->key);
		bool required = (metric->flags & METRIC_REQUIRED) &&
				metric_is_known(metric, results);

		if ((metric->flags & METRIC_SAVED) && (required || !is_absent(value)))
			*metric_in(metric, cpu) = as_number(decoder, value, metric->key, INT64_MAX);
		else
			results->unknown |= metric->unknown;
	}
	if (is_absent(json_object_get(object, "windows")))
		cpu->windows = !!cpu->runtime_ns;
	results->steal_timed = !is_absent(json_object_get(object, "steal_ns"));
}

static void get_cpu(struct decoder *decoder, const json_t *object, struct cpu_results *cpu)
{
	struct report *report = decoder->report;
	struct results *results = &report->results;

	if (report->settings.tool->tracer->id == TRACER_TIMERLAT ||
	    json_object_get(object, "latency")) {
		get_latencies(decoder, object, cpu);
	} else {
		results->no_windows |= json_is_null(json_object_get(object, "runtime_ns"));
		results->no_times |= json_is_null(json_object_get(object, "noise_ns")) &&
				     json_object_get(object, "workload");
		results->no_histogram |= !get_histogram(decoder, object, &cpu->hist);
	}
	get_metrics(decoder, object, cpu);
	cpu->abandoned = get_flag(decoder, object, "abandoned");
	get_cpu_evidence(decoder, object, cpu);
	if (report->settings.guest_only)
		get_fields(decoder, get(decoder, object, "guest", JSON_OBJECT), &cpu->guest,
			   guest_fields);
	if (get(decoder, object, "workload", JSON_OBJECT)) {
		if (!results->threads)
			results_add_threads(results);
		results->follows_threads =
			get_workload(decoder, json_object_get(object, "workload"), cpu->thread);
	}

	get_series(decoder, object, &report->series[cpu - results->cpus]);
	if (!get_causes(decoder, object, &decoder->saved->summary))
		report->summary = NULL;
}

static int cpu_number(struct decoder *decoder, const json_t *cpu)
{
	return (int)as_number(decoder, json_object_get(cpu, "cpu"), "cpu", CPUSET_MAX_CPU);
}

static void get_cpus(struct decoder *decoder, const json_t *list, const struct cpuset *wanted)
{
	struct report *report = decoder->report;
	struct cpuset cpus = { 0 };

	for (size_t i = 0; i < json_array_size(list); i++) {
		int cpu = cpu_number(decoder, json_array_get(list, i));

		if (cpuset_has(&cpus, cpu))
			fault(decoder, "cpus", "a list that has each CPU once");
		if (!wanted || cpuset_has(wanted, cpu))
			cpuset_add(&cpus, cpu);
	}
	report_init(report, &report->settings, &cpus);
	report->results.unknown = 0;
	report->summary = &decoder->saved->summary;
	cpuset_free(&cpus);

	for (size_t i = 0; i < json_array_size(list) && !decoder->error; i++) {
		const json_t *object = json_array_get(list, i);
		struct cpu_results *cpu;

		decoder->cpu = cpu_number(decoder, object);
		cpu = results_find(&report->results, (uint64_t)decoder->cpu);
		if (cpu)
			get_cpu(decoder, object, cpu);
	}
	decoder->cpu = -1;
}

static void get_settings(struct decoder *decoder, const json_t *object, struct settings *settings)
{
	const json_t *limits = get(decoder, object, "limits", JSON_ARRAY);
	struct saved *saved = decoder->saved;

	get_fields(decoder, object, settings, settings_fields);
	if (settings->hist.entries > MAX_HIST_ENTRIES)
		fault(decoder, "entries", "smaller");
	if (!settings->hist.bucket_ns || settings->hist.bucket_ns > NS_PER_SEC)
		fault(decoder, "bucket_ns", "from 1 ns to 1 s");
	settings->hist.nano = get_flag(decoder, object, "nano");
	settings->hist.ipi_only = get_flag(decoder, object, "ipi_only");
	settings->hist.no_irq = get_flag(decoder, object, "no_irq");
	settings->hist.no_thread = get_flag(decoder, object, "no_thread");
	settings->guest_only = get_flag(decoder, object, "guest_only");
	settings->syscalls = get_flag(decoder, object, "syscalls");
	settings->incidents = (struct maybe) {
		!is_absent(json_object_get(object, "incidents")),
		(int64_t)get_number(decoder, object, "incidents", MAX_INCIDENTS),
	};
	copy_text(decoder, object, "priority", saved->priority, sizeof(saved->priority));
	settings->priority.text = *saved->priority ? saved->priority : NULL;

	for (size_t i = 0; i < json_array_size(limits); i++) {
		const char *text = json_string_value(json_array_get(limits, i));
		AUTO_FREE char *error = limits_parse(&saved->limits, text ? text : "");

		if (error)
			fault(decoder, "limits", "a list of limits that this rtla knows");
	}
	settings->limits = saved->limits;
}

static void get_ending(struct decoder *decoder, const json_t *document, struct report *report)
{
	const json_t *stop = get(decoder, document, "stop", JSON_OBJECT);
	const char *name = get_text(decoder, document, "ended_by");

	/* A newer rtla may have other endings, which still mean that the run has ended. */
	report->ending = *name ? ENDED_DURATION : ENDED_NOT;
	for (enum ending ending = ENDED_NOT + 1; ending < ENDINGS; ending++) {
		if (!strcmp(name, ending_name(ending)))
			report->ending = ending;
	}
	if (!stop)
		return;

	report->stop = (struct stop) {
		.reason = stop_reason_named(get_text(decoder, stop, "reason")),
		.cpu = is_absent(json_object_get(stop, "cpu")) ? -1 : cpu_number(decoder, stop),
		.value = get_number(decoder, stop, "value", INT64_MAX),
	};
	if (!report->stop.reason)
		fault(decoder, "stop", "for a reason that this rtla knows");
}

static void get_run(struct decoder *decoder, const json_t *document, struct report *report)
{
	const json_t *lost = get(decoder, document, "lost", JSON_OBJECT);
	const json_t *program = get(decoder, document, "program", JSON_OBJECT);
	const json_t *notes = get(decoder, document, "notes", JSON_ARRAY);

	get_host(decoder, document, &report->host);
	copy_text(decoder, document, "source", report->source, sizeof(report->source));
	copy_text(decoder, document, "source_title", report->source_title,
		  sizeof(report->source_title));
	report->started = get_number(decoder, document, "started", INT64_MAX);
	report->started_ns = get_number(decoder, document, "started_monotonic_ns", INT64_MAX);
	for (size_t i = 0; i < json_array_size(notes); i++)
		*APPEND(report->notes, report->nr_notes) = printable(
			xformat("%.4096s", json_string_value(json_array_get(notes, i)) ?: ""));
	report->results.elapsed_ns = get_number(decoder, document, "elapsed_ns", INT64_MAX);
	get_fields(decoder, lost, &report->results, lost_fields);
	report->results.lost_uncounted = get_flag(decoder, lost, "uncounted");
	report->program = (struct program) {
		.started = program,
		.terminated = get_flag(decoder, program, "terminated"),
		.status = (int)get_number(decoder, program, "exit_status", UINT8_MAX),
		.signal = (int)get_number(decoder, program, "signal", UINT8_MAX),
	};
	get_ending(decoder, document, report);
	report->results.of_recording = report->ending == ENDED_INPUT;
	report->updated = get_number(decoder, document, "updated", INT64_MAX);
	report->stops_known = !is_absent(json_object_get(document, "stops"));
	report->stops = get_number(decoder, document, "stops", INT64_MAX);
}

static char *check_kind(struct decoder *decoder, const json_t *document)
{
	const json_t *number = json_object_get(document, "schema_version");
	const char *command = get_text(decoder, document, "command");
	double version = json_number_value(number);

	if (version < 1)
		return xformat("it is JSON, but no result of rtla's: it has no schema_version");
	if (version > SCHEMA_VERSION)
		return xformat(
			"its schema_version is %g, and this rtla reads up to %d; use a newer one",
			version, SCHEMA_VERSION);

	for (const struct tool *tool = tools; tool < tools + TOOLS; tool++) {
		decoder->report->settings = default_settings(tool);
		if (!strcmp(command, tool->name))
			return NULL;
	}
	if (!*command)
		return xformat("it is JSON, but no result of rtla's: it names no command");
	return printable(
		xformat("it is the output of 'rtla %.40s', and holds no measurement", command));
}

static char *decode(struct saved *saved, json_t *document, struct source_text source,
		    const struct cpuset *wanted)
{
	struct decoder decoder = { saved, &saved->report, &saved->stacks, .cpu = -1,
				   .source = source };
	const json_t *cpus = get(&decoder, document, "cpus", JSON_ARRAY);
	const char *verdict = get_text(&decoder, document, "verdict");
	char *foreign;

	foreign = check_kind(&decoder, document);
	if (foreign) {
		free(decoder.error);
		return foreign;
	}

	while (saved->verdict < VERDICTS && strcmp(verdict, verdict_name(saved->verdict)) != 0)
		saved->verdict++;
	if (saved->verdict == VERDICTS)
		fault(&decoder, "verdict", "pass, fail or invalid");
	if (!cpus)
		fault(&decoder, "cpus", "an array");

	get_settings(&decoder, get(&decoder, document, "settings", JSON_OBJECT),
		     &saved->report.settings);
	get_cpus(&decoder, cpus, wanted);
	get_run(&decoder, document, &saved->report);
	get_evidence(&decoder, document, &saved->report);
	if (get_incidents(&decoder, document, &saved->incidents))
		saved->report.incidents = &saved->incidents;
	if (saved->report.summary)
		report_describe_cpus(&saved->report, &saved->summary);
	summary_rank(&saved->summary);
	saved->report.judgement.verdict = saved->verdict;
	return decoder.error;
}

/* Its own baseline is not read, which bounds the depth. */
static char *decode_baseline(struct saved *saved, json_t *document, struct source_text source)
{
	AUTO_FREE char *error = NULL;

	if (is_absent(document))
		return NULL;
	saved->baseline = xalloc(1, sizeof(*saved));
	error = decode(saved->baseline, document, source, NULL);
	saved->report.baseline = &saved->baseline->report;
	return error ? xformat("in 'baseline_result', %s", error) : NULL;
}

struct saved *saved_decode(json_t *document, struct source_text source, const struct cpuset *wanted,
			   char **error)
{
	struct saved *saved = xalloc(1, sizeof(*saved));

	*error = decode(saved, document, source, wanted) ?:
		 decode_baseline(saved, json_object_get(document, "baseline_result"), source);
	if (!*error)
		return saved;
	saved_free(saved);
	return NULL;
}

void saved_free(struct saved *saved)
{
	for (struct saved *next; saved; saved = next) {
		next = saved->baseline;
		report_free(&saved->report);
		summary_free(&saved->summary);
		incident_list_free(&saved->incidents);
		stacks_free(&saved->stacks);
		free(saved->limits.list);
		free(saved);
	}
}

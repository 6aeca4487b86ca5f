// SPDX-License-Identifier: GPL-2.0
/* A report, or the summary of many, as JSON. */
#include <linux/osnoise_hist.h>

#include "json/causes.h"
#include "json/evidence.h"
#include "json/histogram.h"
#include "json/incidents.h"
#include "json/save.h"
#include "json/workload.h"
#include "report/format.h"

static json_t *percentiles_json(const struct histogram *hist)
{
	json_t *object = json_object();

	put(object, "precision", json_real(1.0 / OSNOISE_LOG_STEPS));
	for (const struct percentile *p = percentiles; p->name; p++)
		put(object, p->name, maybe_json(hist->count, histogram_percentile(hist, p->share)));
	return object;
}

static json_t *series_json(const struct series *series, const struct results *results)
{
	json_t *object = json_object();

	put(object, "step_ns", number_json(max_u64(series->step_ns, NS_PER_SEC)));
	for (const struct field *field = point_fields; field->key; field++) {
		bool known = field->offset == offsetof(struct point, ipis) ?
			     !(results->unknown & BIT(COUNT_IPI)) :
			     field->offset != offsetof(struct point, noise_ns) ||
			     !results->no_times;
		json_t *values = put(object, field->key, known ? json_array() : json_null());

		for (size_t i = 0; known && i < series->count; i++)
			push(values, number_json(field_get(field, &series->points[i])));
	}
	return object;
}

/* The thread's is the CPU's main histogram too, so that any reader finds one. */
static void put_latencies(json_t *object, const struct cpu_results *cpu, enum latency latencies)
{
	json_t *all = put(object, "latency", json_object());

	for (enum latency latency = 0; latency < latencies; latency++) {
		json_t *one = put(all, latency_name(latency), json_object());

		put(one, "last_ns", number_json(latency_of(cpu, latency)->last_ns));
		put(one, "percentiles", percentiles_json(latency_of(cpu, latency)));
		put(one, "histogram", histogram_json(latency_of(cpu, latency)));
	}
}

static json_t *program_json(const struct program *program)
{
	json_t *object = json_object();

	put(object, "exit_status", maybe_json(!program->signal, (uint64_t)program->status));
	put(object, "signal", maybe_json(program->signal, (uint64_t)program->signal));
	put(object, "terminated", json_boolean(program->terminated));
	return object;
}

static json_t *cpu_json(const struct report *report, size_t index)
{
	const struct results *results = &report->results;
	const struct cpu_results *cpu = &results->cpus[index];
	json_t *object = json_object();

	put(object, "cpu", json_integer(cpu->cpu));
	for_each_metric(metric) {
		uint64_t value = *metric_in(metric, cpu);

		if ((metric->flags & METRIC_SAVED) &&
		    (value || !(metric->flags & METRIC_OMIT_ZERO)))
			put(object, metric->key,
			    maybe_json(metric_is_known(metric, results), value));
	}
	if (report->settings.guest_only)
		put_fields(put(object, "guest", json_object()), &cpu->guest, guest_fields, true);
	if (cpu->thread)
		put(object, "workload",
		    workload_json(cpu->thread, report->settings.syscalls,
				  results->follows_threads));
	put(object, "abandoned", json_boolean(cpu->abandoned));
	put_cpu_evidence(object, report, index);

	put(object, "percentiles",
	    results->no_histogram ? json_null() : percentiles_json(&cpu->hist));
	put(object, "histogram", results->no_histogram ? json_null() : histogram_json(&cpu->hist));
	if (results->latencies)
		put_latencies(object, cpu, results->latencies);
	put_causes(object, report_summary(report, cpu->cpu), cpu->cpu);
	put(object, "series", series_json(&report->series[index], results));
	return object;
}

static json_t *settings_json(const struct settings *settings)
{
	json_t *object = json_object(), *limits;

	put_fields(object, settings, settings_fields, true);
	put(object, "nano", json_boolean(settings->hist.nano));
	put(object, "ipi_only", json_boolean(settings->hist.ipi_only));
	put(object, "no_irq", json_boolean(settings->hist.no_irq));
	put(object, "no_thread", json_boolean(settings->hist.no_thread));
	put(object, "guest_only", json_boolean(settings->guest_only));
	put(object, "syscalls", json_boolean(settings->syscalls));
	put(object, "priority", text_json(settings->priority.text));
	put(object, "incidents",
	    maybe_json(settings->incidents.set, (uint64_t)settings->incidents.value));
	limits = put(object, "limits", json_array());
	for_each_limit(limit, &settings->limits)
		push(limits, text_json(limit->text));
	return object;
}

static json_t *lost_json(const struct results *results)
{
	json_t *object = json_object();

	put_fields(object, results, lost_fields, true);
	put(object, "gaps", number_json(results_lost_gaps(results)));
	put(object, "uncounted", json_boolean(results->lost_uncounted));
	return object;
}

static json_t *stop_json(const struct stop *stop)
{
	json_t *object = json_object();

	put(object, "reason", text_json(stop_reason_name(stop->reason)));
	put(object, "cpu", maybe_json(stop->cpu >= 0, (uint64_t)stop->cpu));
	put(object, "value", number_json(stop->value));
	return object;
}

static json_t *value_json(const struct limit *limit, bool known, uint64_t value)
{
	if (known && limit->unit == UNIT_SHARE)
		return json_real(100.0 * (double)value / WHOLE);
	return maybe_json(known, value);
}

static json_t *check_json(const struct check *check)
{
	json_t *object = json_object();

	put(object, "cpu", json_integer(check->cpu));
	put(object, "limit", text_json(check->limit->text));
	put(object, "verdict", text_json(verdict_name(check->verdict)));
	put(object, "value", value_json(check->limit, check->measured, check->value));
	if (check->limit->relative && check->measured)
		put(object, "bound", number_json(check->limit->bound));
	if (*check->limit->figure)
		put(object, "figure", text_json(check->limit->figure));
	if (check->verdict == VERDICT_FAIL)
		put(object, "main_cause",
		    check->cause ? cause_name_json(&check->cause->id) : json_null());
	if (check->verdict == VERDICT_INVALID)
		put(object, "reason", text_json(check->doubt));
	return object;
}

static void put_judgement(json_t *document, const struct judgement *judgement)
{
	json_t *reasons = put(document, "reasons", json_array());
	json_t *warnings = put(document, "warnings", json_array());
	json_t *checks = put(document, "checks", json_array());

	for (size_t i = 0; i < judgement->nr_reasons; i++)
		push(reasons, text_json(judgement->reasons[i]));
	for (size_t i = 0; i < judgement->nr_warnings; i++)
		push(warnings, text_json(judgement->warnings[i]));
	for (size_t i = 0; i < judgement->nr_checks; i++)
		push(checks, check_json(&judgement->checks[i]));
}

static json_t *changes_json(const struct changes *changes)
{
	json_t *object = json_object();
	json_t *notes = put(object, "notes", json_array());
	json_t *list = put(object, "changes", json_array());

	for (size_t i = 0; i < changes->nr_notes; i++)
		push(notes, text_json(changes->notes[i]));
	for (const struct change *c = changes->list; c && c < changes->list + changes->count; c++) {
		json_t *item = push(list, json_object());

		put(item, "cpu", json_integer(c->cpu));
		put(item, "change", text_json(change_kind_name(c->kind)));
		put(item, "figure", text_json(c->figure));
		put(item, "cause", c->cause ? cause_name_json(&c->cause->id) : json_null());
		put(item, "per_second", json_boolean(c->per_second));
		put(item, "before", json_real(c->before));
		put(item, "after", json_real(c->after));
	}
	return object;
}

static json_t *result_json(const struct report *report, const struct changes *changes)
{
	json_t *document = document_json(report->settings.tool->name,
					 report->judgement.verdict, &report->host);
	json_t *cpus, *notes;

	put(document, "source", text_json(report->source));
	put(document, "source_title", text_json(report->source_title));
	put(document, "started", maybe_json(report->started, report->started));
	put(document, "updated", maybe_json(report->updated, report->updated));
	put(document, "started_monotonic_ns", maybe_json(report->started_ns, report->started_ns));
	put(document, "elapsed_ns", number_json(report->results.elapsed_ns));
	put(document, "ended_by", text_json(ending_name(report->ending)));
	put(document, "stop", report->stop.reason ? stop_json(&report->stop) : json_null());
	put(document, "stops", maybe_json(report->stops_known, report->stops));
	if (report->program.started)
		put(document, "program", program_json(&report->program));
	put(document, "settings", settings_json(&report->settings));
	put(document, "lost", lost_json(&report->results));
	put(document, "evidence", evidence_json(report));
	put_judgement(document, &report->judgement);
	notes = put(document, "notes", json_array());
	for (size_t i = 0; i < report->nr_notes; i++)
		push(notes, text_json(report->notes[i]));
	if (changes)
		put(document, "baseline", changes_json(changes));

	cpus = put(document, "cpus", json_array());
	for (size_t i = 0; i < report->results.nr_cpus; i++)
		push(cpus, cpu_json(report, i));
	return document;
}

/* Limits against a baseline can be judged again only with it. */
json_t *report_json(const struct report *report, const struct changes *changes)
{
	json_t *document = result_json(report, changes);

	put(document, "incidents", incidents_json(report->incidents));
	if (report->baseline && limits_need_baseline(&report->settings.limits))
		put(document, "baseline_result", result_json(report->baseline, NULL));
	return document;
}

static json_t *ranked_json(const struct fleet *fleet, const struct ranked *cpu)
{
	json_t *object = json_object();

	put(object, "host", text_json(cpu->host));
	put(object, "file", text_json(cpu->file));
	put(object, "cpu", json_integer(cpu->totals.cpu));
	put(object, "value", value_json(fleet->rank_by, true, cpu->value));
	for_each_metric(metric) {
		if (metric->flags & METRIC_OF_WINDOWS)
			put(object, metric->key,
			    maybe_json(cpu->totals.runtime_ns &&
				       !(cpu->no_times && metric->limit.name),
				       *metric_in(metric, &cpu->totals)));
	}
	put(object, "ipi_count", maybe_json(cpu->ipis_known, cpu->totals.count[COUNT_IPI]));
	put(object, "main_cause", cpu->has_cause ? cause_name_json(&cpu->cause.id) : json_null());
	return object;
}

static json_t *shared_json(const struct shared *shared)
{
	json_t *object = cause_name_json(&shared->cause.id);

	put(object, "new", json_boolean(shared->new));
	put(object, "hosts", number_json(shared->hosts));
	put(object, "cpus", number_json(shared->cpus));
	put(object, "count", number_json(shared->cause.count));
	put(object, "total_ns", number_json(shared->cause.total_ns));
	put(object, "worst_ns", number_json(shared->cause.worst_ns));
	put_advice(object, &shared->cause, shared->worst_cpu);
	return object;
}

json_t *fleet_json(const struct fleet *fleet)
{
	json_t *document = document_json("report", fleet_verdict(fleet), NULL);
	json_t *hosts = put(document, "hosts", json_object()), *list;

	for (enum verdict verdict = 0; verdict < VERDICTS; verdict++)
		put(hosts, verdict_name(verdict), number_json(fleet->hosts[verdict]));
	put(document, "unreadable", number_json(fleet->unreadable));
	put(document, "cpu_count", number_json(fleet->cpus));
	put(document, "unranked", number_json(fleet->unranked));
	put(document, "rank_by", text_json(fleet->rank_by->text));

	list = put(document, "worst_cpus", json_array());
	for (size_t i = 0; i < fleet->nr_worst; i++)
		push(list, ranked_json(fleet, fleet->worst[i]));
	list = put(document, "shared_causes", json_array());
	for (size_t i = 0; i < fleet->nr_shared && i < fleet->keep; i++)
		push(list, shared_json(fleet->shared[i]));
	return document;
}

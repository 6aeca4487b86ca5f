// SPDX-License-Identifier: GPL-2.0
/* The log's lines. They have the keys of a saved result, and leave out those that are null. */
#include <string.h>

#include "json/causes.h"
#include "json/histogram.h"
#include "json/incidents.h"
#include "json/workload.h"
#include "monitor/lines.h"
#include "monitor/log.h"
#include "version.h"

static json_t *line_of(const char *type)
{
	json_t *line = json_object();

	put(line, "type", text_json(type));
	return line;
}

/* The advice is worked out again when the log is read. */
/* NOLINTNEXTLINE(misc-no-recursion): only as deep as our own JSON */
static void prune(json_t *value)
{
	const char *key;
	json_t *member;
	void *next;
	size_t i;

	json_array_foreach(value, i, member)
		prune(member);
	json_object_foreach_safe(value, next, key, member) {
		if (json_is_null(member) || !strcmp(key, "why") || !strcmp(key, "remedy") ||
		    !strcmp(key, "cost"))
			json_object_del(value, key);
		else
			prune(member);
	}
}

static void print_line(FILE *out, json_t *line)
{
	prune(line);
	json_print(out, line);
}

static FILE *open_text(char **text, size_t *size)
{
	FILE *out = open_memstream(text, size);

	if (!out)
		out_of_memory();
	return out;
}

static char *text_of(json_t *line)
{
	char *text = NULL;
	size_t size;
	FILE *out = open_text(&text, &size);

	print_line(out, line);
	if (fclose(out))
		out_of_memory();
	return text;
}

char *header_line(const struct report *report, const char *work)
{
	json_t *line = line_of("header"), *notes;

	put(line, "log_version", number_json(LOG_VERSION));
	put(line, "rtla_version", text_json(RTLA_VERSION));
	put(line, "host", host_json(&report->host));
	put(line, "source", text_json(report->source));
	put(line, "work", text_json(work));
	put(line, "counts_nmis", json_boolean(!(report->results.unknown & BIT(COUNT_NMI))));
	notes = put(line, "notes", json_array());
	for (size_t i = 0; i < report->nr_notes; i++)
		push(notes, text_json(report->notes[i]));
	return text_of(line);
}

/* A watcher has the times of the windows and the counts, and no other metric. */
static bool is_logged(const struct metric *metric)
{
	return (metric->flags & METRIC_OF_WINDOWS) || (metric->unknown && metric->limit.name);
}

static json_t *cpu_json(const struct report *report, const struct cpu_results *cpu)
{
	const struct cpu_summary *summary = report_summary(report, cpu->cpu);
	json_t *object = json_object(), *thread;

	put(object, "cpu", json_integer(cpu->cpu));
	for_each_metric(metric) {
		if (is_logged(metric) && *metric_in(metric, cpu))
			put(object, metric->key, number_json(*metric_in(metric, cpu)));
	}
	if (cpu->uncounted.ipis || cpu->uncounted.irqs)
		put_fields(put(object, "uncounted", json_object()), &cpu->uncounted,
			   uncounted_fields, true);
	if (cpu->thread->pid) {
		thread = put(object, "workload", workload_json(cpu->thread, false, true));
		json_object_del(thread, "times_are_lower_bounds");
		json_object_del(thread, "exited");
		json_object_del(thread, "migrated");
	}
	if (cpu->hist.count)
		put(object, "histogram", histogram_json(&cpu->hist));
	if (summary->causes.count)
		put_causes(object, summary, cpu->cpu);
	return object;
}

char *period_lines(const struct period_times *times, const struct report *report, size_t max_bytes)
{
	const struct results *results = &report->results;
	const struct evidence *instrument = &results->evidence[PROOF_INSTRUMENT];
	json_t *line = line_of("totals"), *cpus;
	char *text = NULL;
	size_t size;
	FILE *out = open_text(&text, &size);

	put_wall_time(line, "from", times->from_ns);
	put_wall_time(line, "until", times->until_ns);
	put_wall_time(line, "noise_from", times->noise_from_ns);
	put_wall_time(line, "noise_until", times->noise_until_ns);
	put_wall_time(line, "started", times->started_ns);
	put(line, "period", number_json(times->number));
	put(line, "monotonic_ns", number_json(times->monotonic_ns));
	if (results->lost_records || results->missed_records)
		put_fields(put(line, "lost", json_object()), results, lost_fields, true);
	if (instrument->state == EVIDENCE_FAILED)
		put(line, "tampered", text_json(instrument->reason));
	if (results->evidence[PROOF_INTERRUPTS].state != EVIDENCE_CHECKED)
		put(line, "proc_hidden", json_true());
	cpus = put(line, "cpus", json_array());
	for (size_t i = 0; i < results->nr_cpus; i++)
		push(cpus, cpu_json(report, &results->cpus[i]));
	print_line(out, line);

	for (size_t i = 0; i < report->incidents->count && (size_t)ftell(out) < max_bytes; i++) {
		line = line_of("incident");
		put_incident(line, &report->incidents->list[i]);
		print_line(out, line);
	}
	if (fclose(out))
		out_of_memory();
	return text;
}

char *audit_line(uint64_t wall_ns, const char *cpus, const struct finding *finding, const char *fix,
		 bool drifted)
{
	json_t *line = line_of("audit");

	put_wall_time(line, "time", wall_ns);
	put(line, "isolated", text_json(cpus));
	put(line, "drifted", json_boolean(drifted));
	put(line, "topic", text_json(finding->topic));
	put(line, "status", text_json(mark_name(finding->mark)));
	put(line, "text", owned_text_json(finding_text(finding, false)));
	put(line, "fix", text_json(fix));
	return text_of(line);
}

struct period_times get_period_times(struct decoder *decoder, const json_t *line)
{
	struct period_times times = {
		get_wall_time(decoder, line, "started"),
		get_number(decoder, line, "period", INT64_MAX),
		get_wall_time(decoder, line, "from"),
		get_wall_time(decoder, line, "until"),
		get_wall_time(decoder, line, "noise_from"),
		get_wall_time(decoder, line, "noise_until"),
		get_number(decoder, line, "monotonic_ns", INT64_MAX),
	};

	if (!times.number)
		fault(decoder, "period", "a number from 1");
	if (!times.from_ns || times.until_ns < times.from_ns)
		fault(decoder, "from", "a time before 'until'");
	if (!times.noise_from_ns != !times.noise_until_ns ||
	    (!times.noise_from_ns && json_object_get(line, "lost")))
		fault(decoder, "noise_from", "a time, as there is noise");
	return times;
}

void get_period_cpu(struct decoder *decoder, const json_t *object, struct cpu_results *cpu)
{
	const json_t *uncounted = get(decoder, object, "uncounted", JSON_OBJECT);
	const json_t *thread = get(decoder, object, "workload", JSON_OBJECT);

	for_each_metric(metric) {
		if (is_logged(metric))
			*metric_in(metric, cpu) = get_number(decoder, object, metric->key,
							     INT64_MAX);
	}
	get_fields(decoder, uncounted, &cpu->uncounted, uncounted_fields);
	if (thread)
		get_workload(decoder, thread, cpu->thread);
	get_histogram(decoder, object, &cpu->hist);
}

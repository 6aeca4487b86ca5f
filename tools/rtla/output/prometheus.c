// SPDX-License-Identifier: GPL-2.0
/* Prometheus's text format. What the sampler cannot know has no sample. */
#include <string.h>

#include "json/fields.h"
#include "output/exposition.h"
#include "output/format.h"

#define PREFIX		"rtla_osnoise_"
/* The histogram's bounds: every second power of two, from 256 ns to about 1 s. */
#define FIRST_BOUND	8
#define LAST_BOUND	30

#define for_each_cpu(cpu, report) \
	for (const struct cpu_results *cpu = (report)->results.cpus; \
	     cpu < (report)->results.cpus + (report)->results.nr_cpus; cpu++)

static void family(FILE *out, const char *name, const char *type, const char *help)
{
	print_family(out, PREFIX, name, type, help);
}

static void begin(FILE *out, const char *name, int cpu)
{
	fprintf(out, PREFIX "%s{cpu=\"%d\"", name, cpu);
}

static void print_run(FILE *out, const struct report *report)
{
	family(out, "info", "gauge", "What is being measured, and how.");
	fprintf(out, PREFIX "info{command=\"%s\"", report->settings.tool->name);
	print_label(out, "source", report->source);
	print_label(out, "kernel", report->host.facts[HOST_KERNEL]);
	end_with_count(out, 1);

	family(out, "running", "gauge", "1 until the run has ended.");
	fprintf(out, PREFIX "running %d\n", report->ending == ENDED_NOT);
	if (report->started) {
		family(out, "updated_timestamp_seconds", "gauge", "The time of these figures.");
		fprintf(out, PREFIX "updated_timestamp_seconds %" PRIu64 "\n",
			report->updated ?
				report->updated :
				report->started + report->results.elapsed_ns / NS_PER_SEC);
	}
	if (report->stops_known) {
		family(out, "stops_total", "counter", "Stop conditions that were hit.");
		fprintf(out, PREFIX "stops_total %" PRIu64 "\n", report->stops);
	}
	family(out, "lost_records_total", "counter", "Records that were lost.");
	fprintf(out, PREFIX "lost_records_total %" PRIu64 "\n",
		report->results.lost_records + report->results.lost_cause_records);
	if (report->ending == ENDED_NOT)
		return;

	family(out, "verdict", "gauge", "1 for the verdict of a run that has ended.");
	for (enum verdict verdict = 0; verdict < VERDICTS; verdict++)
		fprintf(out, PREFIX "verdict{verdict=\"%s\"} %d\n", verdict_name(verdict),
			verdict == report->judgement.verdict);
}

static void print_metric(FILE *out, const struct report *report, const struct metric *metric)
{
	/* timerlat's figures have families of their own. */
	if (!metric->prometheus.name || !metric_is_known(metric, &report->results) ||
	    ((metric->flags & METRIC_OF_WINDOWS) && report->results.latencies))
		return;

	family(out, metric->prometheus.name, metric->prometheus.type, metric->prometheus.help);
	for_each_cpu(cpu, report) {
		begin(out, metric->prometheus.name, cpu->cpu);
		(metric->unit == UNIT_NS ? end_with_seconds :
		 end_with_count)(out, *metric_in(metric, cpu));
	}
}

static void print_workloads(FILE *out, const struct report *report)
{
	family(out, "workload_events_total", "counter", "What the measured task did.");
	for_each_cpu(cpu, report) {
		for (const struct field *field = thread_fields; field->key; field++) {
			if (!report->settings.syscalls && !strcmp(field->key, "syscalls"))
				continue;
			begin(out, "workload_events_total", cpu->cpu);
			print_label(out, "kind", field->key);
			end_with_count(out, field_get(field, cpu->thread));
		}
	}
}

static void begin_part(FILE *out, const char *name, const char *part, int cpu, const char *context)
{
	fprintf(out, PREFIX "%s_%s{cpu=\"%d\"", name, part, cpu);
	if (context)
		print_label(out, "context", context);
}

static void print_histogram(FILE *out, const char *name, int cpu, const char *context,
			    const struct histogram *hist)
{
	uint64_t count = 0;
	size_t next = 0;

	for (int bit = FIRST_BOUND; bit <= LAST_BOUND + 2; bit += 2) {
		uint64_t bound = bit > LAST_BOUND ? UINT64_MAX : UINT64_C(1) << bit;
		AUTO_FREE char *text = xformat("%.10g", (double)bound / NS_PER_SEC);

		while (next < hist->nr_log && hist->log[next].from_ns < bound)
			count += hist->log[next++].count;
		begin_part(out, name, "bucket", cpu, context);
		print_label(out, "le", bit > LAST_BOUND ? "+Inf" : text);
		end_with_count(out, count);
	}
	begin_part(out, name, "sum", cpu, context);
	end_with_seconds(out, hist->sum_ns);
	begin_part(out, name, "count", cpu, context);
	end_with_count(out, count);
}

static void print_latencies(FILE *out, const struct report *report)
{
	family(out, "timer_latency_seconds", "histogram", "How late timerlat's timer was.");
	for_each_cpu(cpu, report) {
		for (enum latency latency = 0; latency < report->results.latencies; latency++)
			print_histogram(out, "timer_latency_seconds", cpu->cpu,
					latency_name(latency), latency_of(cpu, latency));
	}

	family(out, "timer_latency_max_seconds", "gauge", "The highest timer latency.");
	for_each_cpu(cpu, report) {
		for (enum latency latency = 0; latency < report->results.latencies; latency++) {
			begin(out, "timer_latency_max_seconds", cpu->cpu);
			print_label(out, "context", latency_name(latency));
			end_with_seconds(out, latency_of(cpu, latency)->max_ns);
		}
	}
}

/* A PID would make a new series for every process, so only an IRQ has its number. */
static void print_causes(FILE *out, const struct report *report, const char *name, bool time)
{
	family(out, name, "counter", time ? "Noise, by its cause." : "How often each cause ran.");
	for_each_cpu(cpu, report) {
		const struct causes *causes = &report_summary(report, cpu->cpu)->causes;

		for (size_t i = 0; i < causes->count; i++) {
			const struct cause *cause = causes->list[i];

			if (!cause_happened(cause))
				continue;
			begin(out, name, cpu->cpu);
			print_label(out, "kind", cause_kind_name(cause->id.kind));
			print_label(out, "name", cause->id.name);
			if (cause->id.kind == CAUSE_IRQ)
				fprintf(out, ",irq=\"%" PRId64 "\"", cause->id.number);
			(time ? end_with_seconds : end_with_count)(
				out, time ? cause->total_ns : cause->count);
		}
	}
}

static void print_checks(FILE *out, const struct judgement *judgement)
{
	family(out, "limit_broken", "gauge", "1 if the CPU has broken the limit.");
	for (size_t i = 0; i < judgement->nr_checks; i++) {
		const struct check *check = &judgement->checks[i];

		if (!check->measured)
			continue;
		begin(out, "limit_broken", check->cpu);
		print_label(out, "limit", check->limit->text);
		end_with_count(out, check->verdict == VERDICT_FAIL);
	}
}

static void prometheus_write(FILE *out, const struct report *report, const struct changes *changes)
{
	print_run(out, report);
	for_each_metric(metric)
		print_metric(out, report, metric);
	print_interruptions(out, PREFIX, &report->results);
	if (report->results.threads)
		print_workloads(out, report);
	if (report->results.latencies) {
		print_latencies(out, report);
	} else if (!report->results.no_histogram && !report->settings.hist.ipi_only) {
		family(out, "gap_seconds", "histogram", "The lengths of the gaps.");
		for_each_cpu(cpu, report)
			print_histogram(out, "gap_seconds", cpu->cpu, NULL, &cpu->hist);
	}
	if (report->summary) {
		print_causes(out, report, "cause_events_total", false);
		print_causes(out, report, "cause_seconds_total", true);
	}
	if (report->judgement.nr_checks)
		print_checks(out, &report->judgement);
}

const struct format format_prometheus = {
	"prometheus", "keep metrics for node_exporter in a file", false, prometheus_write,
};

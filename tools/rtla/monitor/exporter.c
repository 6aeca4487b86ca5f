// SPDX-License-Identifier: GPL-2.0
/* The monitor's metrics in Prometheus's text format, with a bounded number of series. */
#include <string.h>

#include "monitor/exporter.h"
#include "output/exposition.h"

#define PREFIX		"rtla_monitor_"
/* For each CPU. Later causes share one series, so that none ever goes back to zero. */
#define MAX_SERIES	64

struct labels {
	enum cause_kind kind;
	char name[NAME_SIZE];
	char unit[NAME_SIZE];
};

struct cpu_metrics {
	struct cpu_results totals;	/* of the closed periods */
	struct thread_results thread;
	struct cause_series {
		struct labels labels;
		uint64_t count;
		uint64_t ns;
		/*
		 * Of the latest alert. Each cause has its own, or one could hide another from a
		 * scrape.
		 */
		uint64_t alert_wall_ns;
		uint64_t alert_ns;
	} *series;
	size_t nr_series;

	uint64_t alerts;
};

static struct cpu_metrics *cpu_of(struct exporter *exporter, int number)
{
	struct cpu_metrics **cpu = SLOT(exporter->cpus, exporter->nr_cpus, number);

	if (!*cpu) {
		*cpu = xalloc(1, sizeof(**cpu));
		(*cpu)->totals.thread = &(*cpu)->thread;
	}
	return *cpu;
}

void exporter_free(struct exporter *exporter)
{
	for (size_t i = 0; i < exporter->nr_cpus; i++) {
		if (exporter->cpus[i])
			free(exporter->cpus[i]->series);
		free(exporter->cpus[i]);
	}
	free(exporter->cpus);
}

/* Jobs, containers, sessions and the instances of a template have a new name each time. */
static void name_unit(char label[NAME_SIZE], const struct identity *identity)
{
	static const char * const nouns[] = { "container", "pod", "Slurm job" };
	const char *unit = identity ? identity->unit : "", *ending, *instance;

	for (size_t i = 0; i < ARRAY_SIZE(nouns); i++) {
		if (starts_with(unit, nouns[i]) && unit[strlen(nouns[i])] == ' ')
			unit = nouns[i];
	}
	unit = strstr(unit, " of ") ? strstr(unit, " of ") + strlen(" of ") : unit;
	ending = strrchr(unit, '.');
	instance = ending ? strpbrk(unit, !strcmp(ending, ".scope") ||
				    starts_with(unit, "run-") ? "-@" : "@") : NULL;
	if (instance && instance < ending)
		snprintf(label, NAME_SIZE, "%.*s*%s", (int)(instance + 1 - unit), unit, ending);
	else
		snprintf(label, NAME_SIZE, "%s", unit);
}

static size_t series_for(struct cpu_metrics *cpu, const struct cause_id *cause,
			 const struct identity *identity)
{
	struct labels labels = { cause->kind };
	size_t i = 0;

	snprintf(labels.name, NAME_SIZE, "%s",
		 cause->kind == CAUSE_THREAD &&
		 starts_with(cause->name, "kworker/") ? "kworker" : cause->name);
	name_unit(labels.unit, identity);
	while (i < cpu->nr_series && memcmp(&cpu->series[i].labels, &labels, sizeof(labels)) != 0)
		i++;

	if (i >= MAX_SERIES - 1) {
		i = MAX_SERIES - 1;
		labels = (struct labels) { CAUSE_OTHERS };
	}
	if (i == cpu->nr_series)
		APPEND(cpu->series, cpu->nr_series)->labels = labels;
	return i;
}

void exporter_add_incident(struct exporter *exporter, const struct incident *incident)
{
	struct cpu_metrics *cpu = cpu_of(exporter, incident->cpu);

	for_each_part(part, incident) {
		size_t at = series_for(cpu, part_payer(part),
				       part->cause.identity ?: part->culprit.task.identity);

		cpu->series[at].count += part->root.kind ? 0 : part->count;
		cpu->series[at].ns += part->noise_ns;
	}
}

void exporter_add_alert(struct exporter *exporter, const struct incident_record *record)
{
	const struct slice *slice = record_main_slice(record);
	struct cpu_metrics *cpu = cpu_of(exporter, record->cpu);
	size_t at = series_for(cpu, record_main_cause(record),
			       slice->cause.identity ?: slice->culprit.task.identity);

	cpu->alerts++;
	cpu->series[at].alert_wall_ns = record->wall_ns;
	cpu->series[at].alert_ns = record->duration_ns;
}

static void add_totals(struct cpu_results *totals, struct cpu_results more)
{
	more.hist = (struct histogram) { 0 };
	cpu_add(totals, &more);
}

void exporter_add_period(struct exporter *exporter, const struct results *results)
{
	for (size_t i = 0; i < results->nr_cpus; i++)
		add_totals(&cpu_of(exporter, results->cpus[i].cpu)->totals, results->cpus[i]);
	exporter->lost_records += results->lost_records;
}

static void print_value(FILE *out, const char *name, const char *type, const char *help,
			double value)
{
	print_family(out, PREFIX, name, type, help);
	fprintf(out, PREFIX "%s %.15g\n", name, value);
}

static void print_state(FILE *out, const struct exporter *exporter, const struct report *open)
{
	print_family(out, PREFIX, "info", "gauge", "How the monitor records.");
	fprintf(out, PREFIX "info{source=\"%s\"", open->source);
	print_label(out, "kernel", open->host.facts[HOST_KERNEL]);
	end_with_count(out, 1);

	print_value(out, "running", "gauge", "1 until the monitor is stopped.",
		    open->ending == ENDED_NOT);
	print_value(out, "updated_timestamp_seconds", "gauge", "The time of these figures.",
		    (double)open->updated);
	print_value(out, "alert_threshold_seconds", "gauge", "A longer incident is an alert.",
		    (double)exporter->alert_ns / NS_PER_SEC);
	print_value(out, "lost_records_total", "counter", "Records that were lost.",
		    (double)(exporter->lost_records + open->results.lost_records));
	print_value(out, "watched_cpus", "gauge", "How many CPUs are watched.",
		    (double)exporter->watched_cpus);
	print_value(out, "log_failing", "gauge", "1 while the log cannot be written.",
		    exporter->log_failing);
	if (!exporter->audited)
		return;
	print_value(out, "findings_to_fix", "gauge", "Of the latest isolation audit.",
		    (double)exporter->findings_to_fix);
	print_value(out, "drifts_total", "counter", "Findings that have come to need a fix.",
		    (double)exporter->drifts);
}

#define for_each_cpu(cpu, results) \
	for (const struct cpu_results *cpu = (results)->cpus; \
	     cpu < (results)->cpus + (results)->nr_cpus; cpu++)

static void begin_sample(FILE *out, const char *name, int cpu)
{
	fprintf(out, PREFIX "%s{cpu=\"%d\"", name, cpu);
}

#define OF_CPU(member)		offsetof(struct cpu_results, member), false
#define OF_THREAD(member)	offsetof(struct thread_results, member), true

static void print_totals(FILE *out, const struct results *totals)
{
	static const struct {
		const char *name;
		size_t offset;
		bool of_thread;
		const char *help;
	} counters[] = {
		{ "watched_seconds_total", OF_CPU(runtime_ns),
		  "Time in which the CPU was watched." },
		{ "noise_seconds_total", OF_CPU(noise_ns), "Time that others took from the work." },
		{ "wanted_seconds_total", OF_THREAD(wanted_ns),
		  "Time in which the work wanted the CPU." },
		{ "page_faults_total", OF_THREAD(page_faults), "The work's own page faults." },
		{ "sleeps_total", OF_THREAD(voluntary_switches),
		  "How often the work went to sleep." },
		{ "wakeup_delay_seconds_total", OF_THREAD(wakeup_delay_ns),
		  "Waking on an idle CPU." },
		{ "throttled_seconds_total", OF_THREAD(throttled_ns), "Time over its own quota." },
	};

	for (size_t i = 0; i < ARRAY_SIZE(counters); i++) {
		print_family(out, PREFIX, counters[i].name, "counter", counters[i].help);
		for_each_cpu(cpu, totals) {
			const char *from = counters[i].of_thread ? (const char *)cpu->thread :
					   (const char *)cpu;

			begin_sample(out, counters[i].name, cpu->cpu);
			(strstr(counters[i].name, "_seconds") ? end_with_seconds : end_with_count)(
				out, *(const uint64_t *)(from + counters[i].offset));
		}
	}
	print_interruptions(out, PREFIX, totals);
}

static void begin_cause_sample(FILE *out, const char *name, int cpu, const struct labels *labels)
{
	begin_sample(out, name, cpu);
	print_label(out, "kind", cause_kind_name(labels->kind));
	print_label(out, "name", labels->name);
	print_label(out, "unit", labels->unit);
}

static void print_causes(FILE *out, const struct exporter *exporter, bool time)
{
	const char *name = time ? "cause_seconds_total" : "cause_events_total";

	print_family(out, PREFIX, name, "counter",
		     time ? "Noise, by its cause." : "How often each cause ran.");
	for (size_t number = 0; number < exporter->nr_cpus; number++) {
		const struct cpu_metrics *cpu = exporter->cpus[number];

		for (size_t i = 0; cpu && i < cpu->nr_series; i++) {
			begin_cause_sample(out, name, (int)number, &cpu->series[i].labels);
			(time ? end_with_seconds : end_with_count)(out, time ? cpu->series[i].ns :
								   cpu->series[i].count);
		}
	}
}

/* increase() misses the first step of a new series, so a rule goes by the time of the last alert. */
static void print_last_alerts(FILE *out, const struct exporter *exporter, bool when)
{
	const char *name = when ? "last_alert_timestamp_seconds" : "last_alert_seconds";

	print_family(out, PREFIX, name, "gauge",
		     when ? "When the latest alert of a cause began." : "How long it was.");
	for (size_t number = 0; number < exporter->nr_cpus; number++) {
		const struct cpu_metrics *cpu = exporter->cpus[number];

		for (size_t i = 0; cpu && i < cpu->nr_series; i++) {
			const struct cause_series *series = &cpu->series[i];

			if (!series->alert_ns)
				continue;
			begin_cause_sample(out, name, (int)number, &series->labels);
			end_with_seconds(out, when ? series->alert_wall_ns : series->alert_ns);
		}
	}
}

static const struct cpu_metrics *known(const struct exporter *exporter, int cpu)
{
	return (size_t)cpu < exporter->nr_cpus ? exporter->cpus[cpu] : NULL;
}

void exporter_print(FILE *out, const struct exporter *exporter, const struct report *open)
{
	struct results totals;
	struct cpuset cpus = { 0 };

	for_each_cpu(cpu, &open->results)
		cpuset_add(&cpus, cpu->cpu);
	results_init(&totals, &cpus);
	results_add_threads(&totals);
	totals.unknown = open->results.unknown;
	for (size_t i = 0; i < totals.nr_cpus; i++) {
		if (known(exporter, totals.cpus[i].cpu))
			add_totals(&totals.cpus[i], known(exporter, totals.cpus[i].cpu)->totals);
		add_totals(&totals.cpus[i], open->results.cpus[i]);
	}

	print_state(out, exporter, open);
	print_totals(out, &totals);
	print_causes(out, exporter, false);
	print_causes(out, exporter, true);
	print_family(out, PREFIX, "alerts_total", "counter", "Incidents over the threshold.");
	cpuset_for_each(cpu, &cpus) {
		begin_sample(out, "alerts_total", cpu);
		end_with_count(out, known(exporter, cpu) ? known(exporter, cpu)->alerts : 0);
	}
	print_last_alerts(out, exporter, true);
	print_last_alerts(out, exporter, false);
	results_free(&totals);
	cpuset_free(&cpus);
}

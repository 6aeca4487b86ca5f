// SPDX-License-Identifier: GPL-2.0
/* From the periods of a log to one report, in which time that was not watched never reads as quiet. */
#include <string.h>

#include "json/causes.h"
#include "monitor/log_sums.h"

/* A log that was saved this lately is taken to be of a monitor that runs. */
#define ALIVE_NS	(3 * NS_PER_SEC)
/* The log has whole microseconds, and a restart takes far longer than this. */
#define ROUNDING_NS	NS_PER_MS
#define MAX_STOPS_NAMED	10

struct summed_cpu {
	struct cpu_results totals;
	struct thread_results thread;
	struct series series;
};

/* The log may have periods from a time in which the clock was ahead. */
static uint64_t until_of(const struct log_query *query)
{
	return query->until_ns ?: query->since_ns ? query->now_ns + ALIVE_NS : UINT64_MAX;
}

static bool has_noise_within(const struct log_query *query, const struct period_times *times)
{
	return times->noise_from_ns && times->noise_from_ns <= until_of(query) &&
	       times->noise_until_ns >= query->since_ns;
}

bool log_sums_want(struct log_sums *sums, const struct period_times *times)
{
	const struct log_query *query = sums->query;

	sums->first_ns = min_u64(sums->first_ns ?: UINT64_MAX, times->from_ns);
	if (!query->since_ns || times->from_ns < query->now_ns + ALIVE_NS)
		sums->last_ns = max_u64(sums->last_ns, times->until_ns);
	return (times->from_ns < until_of(query) && times->until_ns > query->since_ns) ||
	       has_noise_within(query, times);
}

static void add_note(struct log_sums *sums, const char *what, uint64_t from_ns, uint64_t until_ns)
{
	struct report *report = &sums->saved->report;
	AUTO_FREE char *from = rfc3339_text(from_ns);
	AUTO_FREE char *until = rfc3339_text(until_ns);

	*APPEND(report->notes, report->nr_notes) = xformat("%s from %s to %s", what, from, until);
}

static void cover(struct log_sums *sums, uint64_t from_ns, uint64_t until_ns)
{
	if (!sums->from_ns) {
		sums->from_ns = sums->query->since_ns ?: from_ns;
		sums->covered_ns = sums->from_ns;
	}
	if (from_ns > sums->covered_ns + ROUNDING_NS && sums->stops++ < MAX_STOPS_NAMED)
		add_note(sums, sums->covered_ns < sums->first_ns ? "the log has nothing" :
			 "the monitor was not running",
			 sums->covered_ns, from_ns);
	sums->covered_ns = max_u64(sums->covered_ns, until_ns);
}

/* A figure above zero stays so, as the thread may have done it in any part of the period. */
static uint64_t share_of(uint64_t value, uint64_t part_ns, uint64_t whole_ns)
{
	if (part_ns >= whole_ns)
		return value;
	return max_u64((uint64_t)((long double)value * (long double)part_ns / (long double)whole_ns), value && part_ns);
}

/* What has no time of its own within a period is taken to be spread evenly over it. */
static void cut_to(struct cpu_results *cpu, uint64_t part_ns, uint64_t whole_ns)
{
	struct thread_results *thread = cpu->thread;
	uint64_t *figures[] = {
		&thread->voluntary_switches, &thread->page_faults, &thread->wanted_ns,
		&thread->wakeup_delay_ns, &thread->throttles, &thread->throttled_ns,
		&thread->absent_ns,
	};

	cpu->runtime_ns = cpu->runtime_ns + ROUNDING_NS > whole_ns ? part_ns :
			  share_of(cpu->runtime_ns, part_ns, whole_ns);
	for (size_t i = 0; i < ARRAY_SIZE(figures); i++)
		*figures[i] = share_of(*figures[i], part_ns, whole_ns);
}

static void drop_noise(struct cpu_results *cpu)
{
	cpu_clear_histograms(cpu);
	cpu->thread->involuntary_switches *= !cpu->count[COUNT_THREAD];
	*cpu = (struct cpu_results) { cpu->cpu, .runtime_ns = cpu->runtime_ns,
				      .thread = cpu->thread };
}

/* The runtime is drawn over all of the period, and the noise at its own time. */
static void add_to_series(struct summed_cpu *cpu, const struct cpu_results *more, uint64_t from_ns,
			  uint64_t until_ns, uint64_t noise_at_ns)
{
	struct cpu_results so_far = cpu->totals;

	for (uint64_t at_ns = from_ns, next_ns; at_ns < until_ns; at_ns = next_ns) {
		uint64_t step_ns = cpu->series.step_ns ?: NS_PER_SEC;

		next_ns = min_u64((at_ns / step_ns + 1) * step_ns, until_ns);
		so_far.runtime_ns = cpu->totals.runtime_ns + share_of(more->runtime_ns, next_ns -
								      from_ns, until_ns - from_ns);
		series_follow(&cpu->series, at_ns, &so_far);
	}
	so_far.noise_ns += more->noise_ns;
	so_far.count[COUNT_IPI] += more->count[COUNT_IPI];
	series_follow(&cpu->series, noise_at_ns, &so_far);
}

static struct summed_cpu *cpu_of(struct log_sums *sums, int number)
{
	struct summed_cpu **cpu = SLOT(sums->cpus, sums->nr_cpus, number);

	if (!*cpu) {
		*cpu = xalloc(1, sizeof(**cpu));
		(*cpu)->totals = (struct cpu_results) { number, .thread = &(*cpu)->thread };
	}
	return *cpu;
}

static void add_cpu(struct log_sums *sums, struct decoder *decoder, const json_t *object,
		    const struct period_times *times, uint64_t from_ns, uint64_t until_ns)
{
	bool noisy = has_noise_within(sums->query, times);
	uint64_t noise_at_ns = min_u64(max_u64(times->noise_from_ns / 2 + times->noise_until_ns / 2,
					       from_ns), until_ns);
	struct thread_results thread = { 0 };
	struct cpu_results more = { decoder->cpu, .thread = &thread };
	struct summary causes = { 0 };

	get_period_cpu(decoder, object, &more);
	if (!times->noise_from_ns &&
	    (more.noise_ns || more.count[COUNT_IRQ] || more.count[COUNT_NMI]))
		fault(decoder, "noise_from", "a time, as there is noise");
	/* The log leaves out the thread of a CPU that had none. */
	thread.absent_ns = thread.pid ? thread.absent_ns : more.runtime_ns;
	if (noisy)
		get_causes(decoder, object, &causes);
	else
		drop_noise(&more);
	if (!decoder->error) {
		struct summed_cpu *cpu = cpu_of(sums, decoder->cpu);

		cut_to(&more, until_ns - from_ns, times->until_ns - times->from_ns);
		add_to_series(cpu, &more, excess_u64(from_ns, sums->from_ns),
			      excess_u64(until_ns, sums->from_ns),
			      excess_u64(noise_at_ns, sums->from_ns));
		cpu_add(&cpu->totals, &more);
		summary_merge(&sums->saved->summary, decoder->cpu,
			      summary_of(&causes, decoder->cpu));
	}
	summary_free(&causes);
	cpu_clear(&more);
}

static void add_evidence(struct log_sums *sums, struct decoder *decoder, const json_t *line,
			 bool noisy)
{
	struct results *results = &sums->lost, more = { 0 };
	char reason[sizeof(results->evidence->reason)];

	get_fields(decoder, noisy ? get(decoder, line, "lost", JSON_OBJECT) : NULL, &more,
		   lost_fields);
	results->lost_records += more.lost_records;
	results->read_records += more.read_records;
	results->missed_records += more.missed_records;

	copy_text(decoder, line, "tampered", reason, sizeof(reason));
	if (*reason)
		evidence_failed(&results->evidence[PROOF_INSTRUMENT], "%s", reason);
	if (get_flag(decoder, line, "proc_hidden"))
		evidence_not_checked(&results->evidence[PROOF_INTERRUPTS], "it cannot be read");
}

void log_sums_add(struct log_sums *sums, struct decoder *decoder, const json_t *line,
		  const struct period_times *times)
{
	const struct log_query *query = sums->query;
	const json_t *cpus = get(decoder, line, "cpus", JSON_ARRAY), *object;
	uint64_t from_ns = min_u64(max_u64(times->from_ns, query->since_ns), until_of(query));
	uint64_t until_ns = max_u64(min_u64(times->until_ns, until_of(query)), from_ns);
	struct report *report = &sums->saved->report;
	size_t i;

	if (!sums->from_ns)
		report->started_ns = excess_u64(times->monotonic_ns + (query->since_ns ?: from_ns),
						times->from_ns);
	/* A step back of the clock can hide the time between two runs. */
	if (sums->started_ns && times->started_ns != sums->started_ns &&
	    from_ns <= sums->covered_ns + ROUNDING_NS && sums->stops++ < MAX_STOPS_NAMED)
		add_note(sums,
			 "the monitor was restarted, and the clock set back, so the log has two accounts of the time",
			 from_ns, sums->covered_ns);
	sums->started_ns = times->started_ns;
	cover(sums, from_ns, until_ns);
	add_evidence(sums, decoder, line, has_noise_within(query, times));
	if (has_noise_within(query, times)) {
		sums->noise_from_ns = min_u64(sums->noise_from_ns ?: UINT64_MAX,
					      times->noise_from_ns);
		sums->noise_until_ns = max_u64(sums->noise_until_ns, times->noise_until_ns);
	}
	json_array_foreach(cpus, i, object) {
		decoder->cpu = (int)as_number(decoder, json_object_get(object, "cpu"), "cpu",
					      CPUSET_MAX_CPU);
		if (!query->cpus || cpuset_has(query->cpus, decoder->cpu))
			add_cpu(sums, decoder, object, times, from_ns, until_ns);
	}
}

/* A monitor that runs has yet to save its last second, and nobody knows the future. */
static uint64_t end_of_time_asked(struct log_sums *sums)
{
	const struct log_query *query = sums->query;
	struct report *report = &sums->saved->report;
	bool alive = sums->last_ns + ALIVE_NS > query->now_ns;
	AUTO_FREE char *last = rfc3339_text(sums->last_ns);

	if (query->since_ns || query->until_ns)
		return min_u64(until_of(query), alive ? sums->last_ns : query->now_ns);
	if (!alive && sums->last_ns)
		*APPEND(report->notes, report->nr_notes) = xformat("the log ends at %s", last);
	return sums->last_ns;
}

static void finish_notes(struct log_sums *sums)
{
	struct report *report = &sums->saved->report;

	if (sums->stops > MAX_STOPS_NAMED)
		*APPEND(report->notes, report->nr_notes) =
			xformat("the monitor was not running in %" PRIu64 " more stretches",
				sums->stops - MAX_STOPS_NAMED);
	if (sums->noise_from_ns &&
	    (sums->noise_from_ns < sums->query->since_ns ||
	     sums->noise_until_ns > until_of(sums->query)))
		add_note(sums,
			 "the log's totals cannot be divided further, so the noise that is counted is that",
			 sums->noise_from_ns, sums->noise_until_ns);
}

static void finish_cpus(struct log_sums *sums, uint64_t elapsed_ns)
{
	struct report *report = &sums->saved->report;
	struct results *results = &report->results;
	struct cpuset cpus = { 0 };

	for (size_t i = 0; i < sums->nr_cpus; i++)
		cpuset_put(&cpus, (int)i, sums->cpus[i]);
	results_init(results, &cpus);
	results_add_threads(results);
	report->series = xalloc(results->nr_cpus, sizeof(*report->series));
	report->uses = xalloc(results->nr_cpus, sizeof(*report->uses));
	cpuset_free(&cpus);

	for (size_t i = 0; i < results->nr_cpus; i++) {
		struct cpu_results *cpu = &results->cpus[i];
		struct summed_cpu *summed = sums->cpus[cpu->cpu];

		cpu_add(cpu, &summed->totals);
		cpu->windows = max_u64((cpu->runtime_ns + NS_PER_SEC - 1) / NS_PER_SEC, 1);
		cpu->unmeasured_ns = excess_u64(elapsed_ns, cpu->runtime_ns);
		cpu->under_measured = sums->stops || cpu->unmeasured_ns > ROUNDING_NS;
		report->series[i] = summed->series;
		cpu_clear(&summed->totals);
		free(summed);
	}
	free(sums->cpus);
}

void log_sums_finish(struct log_sums *sums)
{
	struct report *report = &sums->saved->report;
	struct results *results = &report->results;
	uint64_t until_ns = end_of_time_asked(sums), elapsed_ns;

	cover(sums, until_ns, until_ns);
	finish_notes(sums);
	elapsed_ns = excess_u64(until_ns, sums->from_ns);
	finish_cpus(sums, elapsed_ns);

	report->started = sums->from_ns / NS_PER_SEC;
	report->updated = until_ns / NS_PER_SEC;
	report->ending = ENDED_DURATION;
	report->settings.duration_ns = elapsed_ns;
	results->elapsed_ns = elapsed_ns;
	results->follows_threads = true;
	results->lost_records = sums->lost.lost_records;
	results->read_records = sums->lost.read_records;
	results->missed_records = sums->lost.missed_records;
	for (enum proof proof = 0; proof < PROOFS; proof++) {
		results->evidence[proof] = sums->lost.evidence[proof];
		if (results->evidence[proof].state == EVIDENCE_MISSING)
			evidence_checked(&results->evidence[proof]);
	}
	report->summary = &sums->saved->summary;
	summary_finish(report->summary);
}

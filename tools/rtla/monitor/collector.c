// SPDX-License-Identifier: GPL-2.0
/* Adding up incidents over periods, and deciding when each is written. */
#include <errno.h>
#include <math.h>
#include <string.h>

#include "monitor/collector.h"

#define MONTH_NS	(NS_PER_SEC * 86400 * 31)
#define MAX_PERIOD_NS	(NS_PER_SEC * 86400)
#define QUIET_PERIOD_NS	(NS_PER_SEC * 3600)
/* A period with nothing but the work's own sleeps and faults ends after this, if there is room. */
#define OWN_PERIOD_NS	(NS_PER_SEC * 60)
/* Rotation drops an eighth of the log at a time, and a burst may take this share of it. */
#define KEPT_SHARE	0.8
#define BURST_SHARE	(1.0 / 32)

static void note_noise(struct collector *collector, uint64_t from_ns, uint64_t until_ns)
{
	struct period_times *times = &collector->times;

	times->noise_from_ns = min_u64(times->noise_from_ns ?: UINT64_MAX, from_ns);
	times->noise_until_ns = max_u64(times->noise_until_ns, until_ns);
}

static void handle_incident(void *context, const struct incident *undated)
{
	struct collector *collector = context;
	struct incident incident = *undated;
	struct incident_record record;

	incident.wall_ns = wall_clock_at(&collector->wall_clock, incident.time_ns);
	note_noise(collector, incident.time_ns, incident.time_ns + incident.duration_ns);
	summary_handle(&collector->summary, &incident);
	worst_add(&collector->worst, &incident);
	exporter_add_incident(&collector->exporter, &incident);
	if (incident.duration_ns <= collector->exporter.alert_ns)
		return;

	record = record_of(&incident);
	exporter_add_alert(&collector->exporter, &record);
	alerts_add(&collector->alerts, &record);
	record_free(&record);
}

/* A context may be counted in one period, and its gap end in the next. Both then span it. */
void collector_handle(void *context, const struct event *event)
{
	struct collector *collector = context;

	if (event->kind >= EVENT_THREAD && event->kind <= EVENT_NMI && !event->context.harmless) {
		note_noise(collector, event->start_ns, event->time_ns);
		collector->irqs += event->kind >= EVENT_IRQ && !event->context.resumed;
	}
	analysis_handle(&collector->analysis, event);
}

void collector_init(struct collector *collector, struct log *log, size_t incidents,
		    uint64_t alert_ns)
{
	*collector = (struct collector) {
		log, .exporter.alert_ns = alert_ns, .worst.limit = incidents,
	};
	analysis_init(&collector->analysis, (struct incident_sink) { handle_incident, collector });
	collector->analysis.only_described = true;
	collector->analysis.ticks_traced = true;
}

void collector_free(struct collector *collector)
{
	incident_list_free(&collector->worst.incidents);
	summary_free(&collector->summary);
	exporter_free(&collector->exporter);
	analysis_free(&collector->analysis);
	stacks_free(&collector->retired);
}

static int64_t wall_offset_ns(const struct collector *collector, uint64_t now_ns)
{
	return (int64_t)(wall_clock_at(&collector->wall_clock, now_ns) - now_ns);
}

static void begin_period(struct collector *collector, uint64_t now_ns)
{
	struct stacks *store = &collector->analysis.stacks;

	collector->times = (struct period_times) {
		collector->times.started_ns, collector->times.number + 1, now_ns,
			.monotonic_ns = now_ns,
	};
	collector->wall_offset_ns = wall_offset_ns(collector, now_ns);
	collector->irqs = 0;
	collector->without_events = 0;
	summary_free(&collector->summary);
	collector->summary = (struct summary) { 0 };
	incident_list_free(&collector->worst.incidents);
	collector->worst = (struct worst) { collector->worst.limit };

	/* Units come and go for ever, and a full store would name no new one. */
	if (store->identities.count > MAX_IDENTITIES / 8) {
		analysis_forget_identities(&collector->analysis);
		stacks_renew(store, &collector->retired);
	}
}

void collector_start(struct collector *collector, uint64_t now_ns)
{
	collector->times.started_ns = wall_clock_at(&collector->wall_clock, now_ns);
	collector->checkpoint_ns = now_ns;
	begin_period(collector, now_ns);
}

/* What has no event may have come at any time since the totals were last known to be whole. */
static void note_losses(struct collector *collector, const struct results *results, uint64_t now_ns)
{
	uint64_t count = results->lost_records + results->missed_records - collector->irqs;

	for (size_t i = 0; i < results->nr_cpus; i++)
		count += results->cpus[i].count[COUNT_IRQ] + results->cpus[i].count[COUNT_NMI];
	if (count != collector->without_events)
		note_noise(collector, min_u64(collector->checkpoint_ns,
					      collector->whole_ns ?: UINT64_MAX), now_ns);
	collector->without_events = count;
}

static bool has_own_events(const struct results *results)
{
	for (size_t i = 0; i < results->nr_threads; i++) {
		if (results->threads[i].voluntary_switches || results->threads[i].page_faults ||
		    results->threads[i].throttles)
			return true;
	}
	return false;
}

static bool is_due(struct collector *collector, const struct results *results, uint64_t now_ns)
{
	double size = collector->log ? (double)collector->log->max_bytes : 0;
	double months = (double)(now_ns - collector->checkpoint_ns) / MONTH_NS;
	uint64_t age_ns = now_ns - collector->times.from_ns;

	collector->overspent = fmax(collector->overspent - size * KEPT_SHARE * months, 0);
	if (age_ns >= MAX_PERIOD_NS ||
	    wall_offset_ns(collector, now_ns) != collector->wall_offset_ns)
		return true;
	if (collector->times.noise_from_ns || age_ns >= QUIET_PERIOD_NS)
		return collector->overspent <= size * BURST_SHARE;
	return age_ns >= OWN_PERIOD_NS && collector->overspent <= size * BURST_SHARE / 2 &&
	       has_own_events(results);
}

/* A period keeps the wall clock that it began with, and its noise has that of the incidents. */
static char *lines_of(struct collector *collector, struct report *open, uint64_t now_ns)
{
	struct period_times times = collector->times;

	times.from_ns += (uint64_t)collector->wall_offset_ns;
	times.until_ns = now_ns + (uint64_t)collector->wall_offset_ns;
	if (times.noise_from_ns) {
		uint64_t first_ns = wall_clock_at(&collector->wall_clock, times.noise_from_ns);
		uint64_t last_ns = wall_clock_at(&collector->wall_clock, times.noise_until_ns);

		times.noise_from_ns = min_u64(first_ns, last_ns);
		times.noise_until_ns = max_u64(first_ns, last_ns) + NS_PER_US;
	}
	collector->summary.elapsed_ns = now_ns - collector->times.from_ns;
	summary_rank(&collector->summary);
	worst_rank(&collector->worst);
	open->summary = &collector->summary;
	open->incidents = &collector->worst.incidents;
	return period_lines(&times, open, log_max_period_bytes(collector->log));
}

static bool wrote(struct collector *collector, int err)
{
	if (err && !collector->exporter.log_failing)
		notice(LOG_ERR,
		       "cannot write to %s: %s; the totals and the worst incidents are kept until it can be",
		       collector->log->path, strerror(errno));
	collector->exporter.log_failing |= !!err;
	return !err;
}

bool collector_log(struct collector *collector, const char *lines)
{
	if (!collector->log)
		return true;
	if (!wrote(collector, log_append(collector->log, lines)))
		return false;
	collector->overspent += (double)strlen(lines);
	return true;
}

/* A period that cannot be written stays open. */
bool collector_checkpoint(struct collector *collector, struct report *open, uint64_t now_ns,
			  bool ends)
{
	AUTO_FREE char *lines = NULL;
	bool saved = true;

	note_losses(collector, &open->results, now_ns);
	alerts_flush(&collector->alerts, now_ns);
	ends |= is_due(collector, &open->results, now_ns);
	collector->checkpoint_ns = now_ns;

	if (collector->log) {
		lines = lines_of(collector, open, now_ns);
		saved = ends ? collector_log(collector, lines) :
			       wrote(collector, log_set_open_period(collector->log, lines));
		/* If this fails, the reader knows the old copy by its number. */
		if (saved && ends)
			log_set_open_period(collector->log, "");
	}
	if (saved && collector->log && collector->exporter.log_failing) {
		notice(LOG_NOTICE, "%s can be written again", collector->log->path);
		collector->exporter.log_failing = false;
	}
	if (!ends || !saved)
		return false;
	exporter_add_period(&collector->exporter, &open->results);
	begin_period(collector, now_ns);
	return true;
}

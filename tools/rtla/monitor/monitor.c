// SPDX-License-Identifier: GPL-2.0
/* The monitor's main loop: poll the watcher, and at each checkpoint follow the machine and save. */
#include <malloc.h>
#include <string.h>
#include <unistd.h>

#include "machine/host.h"
#include "machine/partitions.h"
#include "monitor/drift.h"
#include "monitor/monitor.h"
#include "run/waiter.h"
#include "sampler/instrument.h"
#include "sampler/watcher.h"
#include "util/atomic_file.h"

/* Under a second, as that is the most that a kill may lose. */
#define CHECKPOINT_NS	(900 * NS_PER_MS)
#define METRICS_NS	(15 * NS_PER_SEC)
#define METRICS_RETRY_NS (60 * NS_PER_SEC)
/* By default all CPUs' buffers share the first, and each gets at least the second. */
#define ALL_BUFFERS_KB	4096
#define MIN_BUFFER_KB	128

struct monitor {
	const struct monitor_request *request;
	struct settings settings;
	struct placement placement;
	struct cpuset chosen;		/* by -c */
	struct waiter waiter;
	struct log log;
	struct collector collector;
	struct watcher watcher;
	struct instrument instrument;
	struct drift drift;
	struct report open;		/* the period */

	uint64_t audit_due_ns;
	uint64_t metrics_due_ns;
	bool metrics_failed;
};

static void choose_cpus(struct monitor *monitor)
{
	struct placement *placement = &monitor->placement;
	struct cpuset online = { 0 };

	cpuset_free(&placement->isolated);
	cpuset_free(&placement->cpus);
	cpuset_read_isolated(&placement->isolated);
	cpuset_read(&online, ONLINE_CPUS);
	cpuset_for_each(cpu, &online) {
		if (cpuset_has(placement->request.cpus ? &monitor->chosen : &placement->isolated,
			       cpu))
			cpuset_add(&placement->cpus, cpu);
	}
	cpuset_free(&online);
}

static void announce_cpus(struct monitor *monitor)
{
	const struct placement *placement = &monitor->placement;
	AUTO_FREE char *list = cpuset_format(&placement->cpus);

	cpuset_for_each(cpu, &placement->cpus) {
		const struct task *victim = follower_victim(&monitor->watcher.follower, cpu);

		analysis_describe_cpu(&monitor->collector.analysis, cpu,
				      cpuset_has(&placement->nohz_full, cpu),
				      victim ? victim->pid : 0);
	}
	if (*list)
		notice(LOG_INFO, "watching CPU %s with %s", list, monitor->open.source);
	else
		notice(LOG_WARNING, "%s, so nothing is watched until one is",
		       placement->request.cpus ? "none of the chosen CPUs is online" :
		       "no CPU is isolated");
	monitor->audit_due_ns = 0;
}

static void read_period(struct monitor *monitor)
{
	struct results *results = &monitor->open.results;
	const struct watcher *watcher = &monitor->watcher;
	struct cpuset cpus = { 0 };

	for (int cpu = 0; cpu < (int)watcher->nr_cpus; cpu++)
		cpuset_put(&cpus, cpu, watcher_has_measured(watcher, cpu));
	results_free(results);
	results_init(results, &cpus);
	results_add_threads(results);
	cpuset_free(&cpus);

	watcher_read(watcher, results);
	results->evidence[PROOF_INSTRUMENT] = monitor->instrument.evidence;
	if (watcher->witness.table.known & BIT(COUNT_IRQ))
		evidence_checked(&results->evidence[PROOF_INTERRUPTS]);
}

static void write_metrics(struct monitor *monitor, uint64_t now_ns)
{
	struct atomic_file file;

	monitor->open.updated = (uint64_t)time(NULL);
	monitor->metrics_failed = atomic_file_open(&file, monitor->request->prometheus);
	if (!monitor->metrics_failed) {
		exporter_print(file.out, &monitor->collector.exporter, &monitor->open);
		monitor->metrics_failed = atomic_file_commit(&file);
	}
	monitor->metrics_due_ns = now_ns +
				  (monitor->metrics_failed ? METRICS_RETRY_NS : METRICS_NS);
}

static void save(struct monitor *monitor, bool ends)
{
	struct collector *collector = &monitor->collector;
	uint64_t now_ns = monitor->watcher.time_ns;
	bool was_failing = collector->exporter.log_failing;

	read_period(monitor);
	collector->exporter.watched_cpus = cpuset_count(&monitor->watcher.watched);
	if (collector_checkpoint(collector, &monitor->open, now_ns, ends)) {
		watcher_clear(&monitor->watcher);
		/* The metrics have those totals now, and still name the same CPUs. */
		for (size_t i = 0; i < monitor->open.results.nr_cpus; i++)
			cpu_clear(&monitor->open.results.cpus[i]);
		monitor->open.results.lost_records = 0;
		ends = true;
	}
	collector->whole_ns = monitor->watcher.settled_ns;
	if (monitor->request->prometheus &&
	    (now_ns >= monitor->metrics_due_ns || monitor->open.ending != ENDED_NOT ||
	     ((ends || was_failing != collector->exporter.log_failing) &&
	      !monitor->metrics_failed)))
		write_metrics(monitor, now_ns);
}

static void check_instrument(struct monitor *monitor, enum own_writes own)
{
	const struct evidence *evidence = &monitor->instrument.evidence;
	bool was_sound = evidence->state != EVIDENCE_FAILED;

	instrument_check(&monitor->instrument, own);
	if (was_sound && evidence->state == EVIDENCE_FAILED)
		notice(LOG_ERR,
		       "%s; no limit can pass on the log from now on, so restart the monitor",
		       evidence->reason);
}

/* Returns 1 if they have changed, 0 if not, or -1. */
static int follow_cpus(struct monitor *monitor)
{
	const struct placement *placement = &monitor->placement;
	int err;

	choose_cpus(monitor);
	if (cpuset_equal(&placement->cpus, &monitor->watcher.watched))
		return 0;
	drift_note_cpus(&monitor->collector, &monitor->watcher.watched, &placement->cpus);
	placement_move_self(placement);
	err = watcher_set_cpus(&monitor->watcher, &placement->cpus);
	check_instrument(monitor, WROTE_CONTROLS);
	announce_cpus(monitor);
	return err ?: 1;
}

/* The audit needs a CPU that is left for housekeeping. */
static void audit(struct monitor *monitor, uint64_t now_ns)
{
	const struct cpuset *cpus = &monitor->placement.cpus;

	if (!monitor->request->audit_ns || now_ns < monitor->audit_due_ns)
		return;
	monitor->audit_due_ns = now_ns + monitor->request->audit_ns;
	if (cpuset_count(cpus) && cpuset_count(cpus) < (size_t)sysconf(_SC_NPROCESSORS_ONLN))
		drift_check(&monitor->drift, &monitor->collector, cpus);
}

static int watch(struct monitor *monitor)
{
	uint64_t duration_ns = monitor->request->duration_ns;
	uint64_t end_ns = duration_ns ? monotonic_ns() + duration_ns : INT64_MAX;
	uint64_t due_ns = monotonic_ns() + CHECKPOINT_NS, wake_ns = 0;
	int err = 0;

	while (!err && !(waiter_wait(&monitor->waiter, -1,
				     min_u64(min_u64(wake_ns, due_ns), end_ns) ?: 1) & WAKE_END)) {
		uint64_t now_ns = monotonic_ns();
		int changed;

		if (now_ns >= end_ns)
			break;
		wall_clock_check(&monitor->collector.wall_clock);
		wake_ns = now_ns + watcher_poll(&monitor->watcher);
		if (now_ns < due_ns)
			continue;
		due_ns = now_ns + CHECKPOINT_NS;
		check_instrument(monitor, WROTE_NOTHING);
		changed = follow_cpus(monitor);
		err = changed < 0;
		save(monitor, changed);
		audit(monitor, now_ns);
	}

	watcher_finish(&monitor->watcher);
	check_instrument(monitor, WROTE_NOTHING);
	alerts_flush(&monitor->collector.alerts, INT64_MAX);
	monitor->open.ending = ENDED_SIGNAL;
	save(monitor, true);
	return err || monitor->collector.exporter.log_failing;
}

static uint64_t buffer_kb(const struct monitor_request *request)
{
	struct cpuset present = { 0 };
	uint64_t count;

	cpuset_read(&present, PRESENT_CPUS);
	count = max_u64(cpuset_count(&present), 1);
	cpuset_free(&present);
	return (uint64_t)request->buffer_kb ?: max_u64(ALL_BUFFERS_KB / count, MIN_BUFFER_KB);
}

static void describe(struct monitor *monitor)
{
	const struct recorder *recorder = monitor->watcher.recorder;
	AUTO_FREE char *work = work_description(&monitor->request->work);
	struct report *open = &monitor->open;

	snprintf(open->source, sizeof(open->source), "%s",
		 recorder_choice_name(watcher_recorder(&monitor->watcher)));
	host_read(&open->host);
	for (size_t i = 0; i < ARRAY_SIZE(recorder->notes); i++) {
		if (!recorder->notes[i])
			continue;
		*APPEND(open->notes, open->nr_notes) = xformat("%s", recorder->notes[i]);
		notice(LOG_NOTICE, "note: %s", recorder->notes[i]);
	}
	read_period(monitor);
	if (monitor->request->log)
		log_set_header(&monitor->log, header_line(open, work));
}

static int attach_and_watch(struct monitor *monitor)
{
	const struct monitor_request *request = monitor->request;
	struct collector *collector = &monitor->collector;
	struct watcher *watcher = &monitor->watcher;
	const struct watcher_request wanted = {
		&monitor->settings, &request->work, request->recorder,
			.buffer_kb = buffer_kb(request),
		.store = &collector->analysis.stacks, .sink = { collector_handle, collector },
	};
	int err = watcher_open(watcher, &wanted, &monitor->placement.cpus);

	if (!err) {
		if (watcher->instance.handle)
			instrument_watch_instance(&monitor->instrument, watcher->instance.handle,
						  true);
		describe(monitor);
		/* Loading the probes has read all of the kernel's types. */
		malloc_trim(0);

		wall_clock_check(&collector->wall_clock);
		watcher_start(watcher);
		collector_start(collector, watcher->from_ns);
		announce_cpus(monitor);
		save(monitor, false);
		notice_ready();
		err = watch(monitor);
	}
	instrument_free(&monitor->instrument);
	return watcher_close(watcher) || err;
}

/* Bad CPUs and files are found before anything is attached. */
static int prepare(struct monitor *monitor, struct monitor_request *request)
{
	if (placement_init(&monitor->placement, &request->placement) ||
	    work_resolve(&request->work) ||
	    (request->prometheus && atomic_file_check(request->prometheus)) ||
	    (request->log && log_open(&monitor->log, request->log, request->log_bytes)))
		return -1;
	cpuset_for_each(cpu, &monitor->placement.cpus)
		cpuset_add(&monitor->chosen, cpu);
	choose_cpus(monitor);
	return placement_move_self(&monitor->placement);
}

int monitor(struct monitor_request *request)
{
	struct monitor monitor = { request, monitor_settings() };
	int err;

	if (waiter_open(&monitor.waiter))
		return EXIT_ERROR;
	collector_init(&monitor.collector, request->log ? &monitor.log : NULL,
		       (size_t)request->incidents,
		       request->alert_ns);
	err = prepare(&monitor, request) || attach_and_watch(&monitor);

	drift_free(&monitor.drift);
	report_free(&monitor.open);
	collector_free(&monitor.collector);
	log_close(&monitor.log);
	cpuset_free(&monitor.chosen);
	placement_free(&monitor.placement);
	waiter_close(&monitor.waiter);
	return err ? EXIT_ERROR : EXIT_PASSED;
}

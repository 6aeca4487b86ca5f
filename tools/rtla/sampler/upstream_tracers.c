// SPDX-License-Identifier: GPL-2.0
/* Upstream's osnoise and timerlat tracers: how each is started and paused, and what it can do. */
#include <string.h>
#include <unistd.h>

#include "sampler/upstream.h"
#include "util/file.h"

#define MAX_RUNTIME_NS	(10 * NS_PER_SEC)

/* A new thread has run once, to be made. Without these statistics we cannot tell. */
static bool has_begun(pid_t pid)
{
	AUTO_FREE char *path = xformat("/proc/%d/schedstat", pid);
	AUTO_FREE char *stats = file_read(path);
	const char *runs = stats ? strrchr(stats, ' ') : NULL;

	return !runs || strtoull(runs, NULL, 10) != 1;
}

static void await_samplers(const struct upstream *upstream)
{
	uint64_t limit = monotonic_ns() + STARVED_NS;

	for (size_t i = 0; i < upstream->records.nr_cpus; i++) {
		while (!has_begun(upstream->samplers[i]) && monotonic_ns() < limit)
			usleep(1000);
	}
}

static int restart_samplers(struct upstream *upstream)
{
	const struct sampler *sampler = &upstream->sampler;
	AUTO_FREE char *path = xformat("%s/cpus", upstream->files.dir);
	AUTO_FREE char *cpus = cpuset_format(&sampler->placement->cpus);

	/* The journal has nothing for it if the list was ours already. */
	if (!upstream->drained_ns && journal_note(&upstream->journal, path, cpus))
		return -1;

	/* Setting a stop condition in mid-window stops at any gap, so end the windows first. */
	if (file_write(path, "\n"))
		return fail_errno("cannot write %s", path);
	if (upstream->records.armed &&
	    tracer_limits_apply(&upstream->journal, &upstream->files, sampler->settings))
		return -1;

	/* Old threads would notice only a period later that we record. New ones begin at once. */
	if (upstream_record(upstream))
		return -1;
	memset(upstream->samplers, 0, upstream->records.nr_cpus * sizeof(pid_t));
	return file_write(path, cpus) ? fail_errno("cannot write %s", path) : 0;
}

static int osnoise_start(struct sampler *sampler)
{
	struct upstream *upstream = upstream_of(sampler);
	uint64_t from_ns = monotonic_ns();

	if (restart_samplers(upstream) || upstream_place_samplers(upstream, false))
		return -1;
	await_samplers(upstream);

	/* What came before the priority is not counted, nor is a stop that we caused. */
	if (placement_moves_samplers(sampler->placement)) {
		from_ns = monotonic_ns();
		if (upstream_record(upstream))
			return -1;
	}
	sampler->from_ns = from_ns;
	sampler->until_ns = 0;
	records_begin(&upstream->records, from_ns, monotonic_ns());
	upstream->sampling = true;
	return 0;
}

/* A starved sampler writes no record, so wait for the entry that shows that it was running. */
static int osnoise_pause(struct sampler *sampler)
{
	struct upstream *upstream = upstream_of(sampler);
	struct records *records = &upstream->records;
	uint64_t now = monotonic_ns();
	uint64_t limit =
		now + sampler->settings->period_ns + sampler->settings->runtime_ns + STARVED_NS;
	bool stopped;

	if (!upstream->sampling)
		return 0;
	if (upstream_end(upstream, now))
		return -1;

	stopped = upstream_await_records(upstream, limit);
	sampler->until_ns = records->until_ns;
	if (stopped)
		records_cut(records);
	for (size_t i = 0; i < records->nr_cpus; i++)
		records->cpus[i].totals.abandoned |= !records->cpus[i].done;
	return sampler_record(sampler, false);
}

static const char * const *osnoise_events(const struct settings *settings, unsigned int *counters)
{
	static const char * const events[] = {
		"sample_threshold", "irq_noise", "softirq_noise", "thread_noise", "nmi_noise", NULL
	};

	*counters = ~NOT_IN_ENTRY;
	return events;
}

/*
 * timerlat's threads cycle all the time, and a restart would kill the user threads. So only the
 * times of the records tell what counts.
 */
static int timerlat_start(struct sampler *sampler)
{
	struct upstream *upstream = upstream_of(sampler);

	if (users_start(&upstream->users) ||
	    (sampler->latencies < LATENCIES && upstream_place_samplers(upstream, false)))
		return -1;
	sampler_watch_users(sampler, &upstream->users);

	/* Stop conditions come last: a stop before the traces record would have no record. */
	sampler->from_ns = monotonic_ns();
	records_begin(&upstream->records, sampler->from_ns, sampler->from_ns);
	upstream->sampling = true;
	if (upstream_record(upstream))
		return -1;
	if (!upstream->records.armed)
		return 0;
	return tracer_limits_apply(&upstream->journal, &upstream->files, sampler->settings);
}

/* If a CPU's last cycle has no thread sample yet, its thread is blocked, so wait for it. */
static int timerlat_pause(struct sampler *sampler)
{
	struct upstream *upstream = upstream_of(sampler);
	struct records *records = &upstream->records;
	uint64_t now = monotonic_ns();
	bool stopped;

	if (!upstream->sampling)
		return 0;
	if (upstream_end(upstream, now))
		return -1;

	stopped = upstream_await_records(upstream, now + sampler->settings->period_ns + STARVED_NS);
	for (size_t i = 0; !stopped && i < records->nr_cpus; i++) {
		struct cpu_records *cpu = &records->cpus[i];

		cpu->totals.abandoned |= !cpu->done && cpu->totals.windows;
	}
	return sampler_record(sampler, false);
}

/* Each event would add to the latency, so there are none unless something is counted. */
static const char * const *timerlat_events(const struct settings *settings, unsigned int *counters)
{
	static const char * const events[] = { "irq_noise", "nmi_noise", NULL };
	bool counts = settings->stop_ipis || limits_have(&settings->limits, LIMIT_COUNT);

	*counters = counts ? BIT(COUNT_NMI) | BIT(COUNT_IRQ) | BIT(COUNT_IPI) : 0;
	return counts ? events : &events[2];
}

#define SHARED_OPS	.arm = upstream_arm, .service = upstream_service, .read = upstream_read, \
			.prepare_trace = upstream_prepare_trace, .close = upstream_close

static const struct upstream_tracer tracers[TRACERS] = {
	[TRACER_OSNOISE] = { { .start = osnoise_start, .pause = osnoise_pause, SHARED_OPS },
			     "osnoise", 1, osnoise_events },
	[TRACER_TIMERLAT] = { { .start = timerlat_start, .pause = timerlat_pause, SHARED_OPS },
			      "timerlat", LATENCIES, timerlat_events },
};

static struct sampler *open_tracer(const struct sampler_request *request)
{
	return upstream_open(&tracers[request->settings->tool->tracer->id], request);
}

static struct obstacle upstream_obstacle(bool prepare)
{
	struct obstacle obstacle = tracefs_obstacle(prepare);

	if (obstacle.why)
		return obstacle;
	if (!tracefs_dir_exists(NULL, "osnoise"))
		return (struct obstacle) { xformat(
			"the kernel was built without CONFIG_OSNOISE_TRACER") };
	if (tracefs_file_exists(NULL, "osnoise/owner"))
		return (struct obstacle) { xformat("ours is built in its place") };
	return obstacle;
}

static const char *upstream_refusal(const struct settings *settings)
{
	const struct timerlat_settings *timerlat = &settings->timerlat;

	if ((timerlat->user_threads || timerlat->user_load) &&
	    !tracefs_dir_exists(NULL, "osnoise/per_cpu"))
		return "this version has no timerlat_fd for user threads";
	if (timerlat->align_ns.set && !tracefs_file_exists(NULL, "osnoise/timerlat_align_us"))
		return "this version cannot align the timers";
	if (settings->threshold_ns % NS_PER_US)
		return "its threshold is in whole microseconds";
	if (settings->runtime_ns > MAX_RUNTIME_NS)
		return "nothing can end its window early, so the runtime is limited to 10 s";
	if (settings->tool->irqs_off && !tracefs_file_exists(NULL, "osnoise/options"))
		return "this version cannot turn interrupts off, as hwnoise needs";
	return NULL;
}

const struct sampler_kind sampler_upstream = {
	.choice		= SOURCE_TRACER,
	.title		= "upstream's tracer",
	.abilities	= ~(unsigned int)(WATCHES_THREADS | SEPARATES_HOST_NOISE),
	.obstacle	= upstream_obstacle,
	.refusal	= upstream_refusal,
	.open		= open_tracer,
};

// SPDX-License-Identifier: GPL-2.0
/* What the samplers have in common: their traces, their user threads and their obstacles. */
#include <unistd.h>

#include "recorder/ftrace.h"
#include "sampler/sampler.h"
#include "util/file.h"

struct sampler sampler_of(const struct sampler_ops *ops, const struct sampler_request *request)
{
	return (struct sampler) {
		ops, request, request->settings, request->placement,
		.fd = -1, .event_system = "osnoise",
	};
}

void sampler_plan_users(struct sampler *sampler, const struct tracer_files *files,
			struct users *users)
{
	const struct settings *settings = sampler->settings;

	if (!(sampler->request->needs & SAMPLES_TIMERS))
		return;
	sampler->latencies = tracer_has_users(files, settings) ? LATENCIES : LATENCY_USER;
	if (sampler->latencies == LATENCIES && !settings->timerlat.user_load)
		users_init(users, sampler->placement, files->dir);
}

struct tracefs_instance *sampler_add_trace(struct sampler *sampler, enum trace trace)
{
	struct instance *instance = &sampler->traces[trace];
	const char *analysed = sampler->settings->tool->tracer->cause_instance;
	int64_t kb = sampler->request->trace_buffer_kb;
	AUTO_FREE char *size = xformat("%" PRId64, kb);

	if (instance_create(instance, trace == TRACE_SAVED ? INSTANCE_TRACE : analysed) ||
	    sampler->ops->prepare_trace(sampler, instance) ||
	    (kb && instance_write(instance->handle, "buffer_size_kb", size)))
		return NULL;
	return instance->handle;
}

void sampler_watch_users(struct sampler *sampler, const struct users *users)
{
	const pid_t *pid = users->pids;

	cpuset_for_each(cpu, &sampler->placement->cpus) {
		if (pid)
			instrument_watch_sampler(&sampler->instrument, cpu, *pid++);
	}
}

int sampler_resume(struct sampler *sampler)
{
	if (!sampler->continues)
		return sampler->ops->start(sampler);
	return sampler_record(sampler, true) ? -1 : sampler->ops->acknowledge(sampler);
}

int sampler_clear_traces(const struct sampler *sampler)
{
	for (size_t i = 0; i < TRACES; i++) {
		struct tracefs_instance *handle = sampler->traces[i].handle;

		if (handle && tracefs_instance_file_clear(handle, "trace"))
			return fail_errno("cannot empty the trace");
	}
	return 0;
}

int sampler_record(const struct sampler *sampler, bool on)
{
	for (size_t i = 0; i < TRACES; i++) {
		struct tracefs_instance *handle = sampler->traces[i].handle;

		if (handle && instance_write(handle, "tracing_on", on ? "1" : "0"))
			return -1;
	}
	return 0;
}

int sampler_remove_traces(struct sampler *sampler)
{
	int err = 0;

	for (size_t i = 0; i < TRACES; i++)
		err |= instance_destroy(&sampler->traces[i]);
	return err;
}

struct obstacle root_obstacle(void)
{
	return (struct obstacle) { geteuid() ? xformat("it needs root") : NULL };
}

/* libtracefs would settle for the mount point in debugfs, where a mere look mounts it. */
static bool tracefs_is_mounted(void)
{
	AUTO_FREE char *dir = mount_point("tracefs");

	return dir;
}

struct obstacle tracefs_obstacle(bool prepare)
{
	struct obstacle obstacle = root_obstacle();

	if (obstacle.why)
		return obstacle;
	if (prepare ? !tracefs_tracing_dir() : !tracefs_is_mounted())
		obstacle.why = xformat(prepare ? "tracefs cannot be mounted" :
				       "tracefs is not mounted; a run would try to mount it");
	return obstacle;
}

/* A killed run may have left its trace behind. A live one holds it open, or runs a tracer in it. */
char *sampler_clear_saved_trace(void)
{
	struct obstacle obstacle = tracefs_obstacle(true);
	AUTO_FREE char *tracer_file = NULL;
	AUTO_FREE char *why = obstacle.why;
	AUTO_FREE char *dir = NULL;

	if (why)
		return xformat("cannot save a trace: %s", why);
	dir = xformat("%s/instances/" INSTANCE_TRACE, tracefs_tracing_dir());
	tracer_file = xformat("%s/current_tracer", dir);
	if (!access(dir, F_OK) && (!file_has(tracer_file, "nop") || rmdir(dir)))
		return xformat("cannot save a trace: another rtla is using %s", dir);
	return NULL;
}

int sampler_prepare_plain_trace(struct sampler *sampler, struct instance *trace)
{
	return instance_guard(trace) ? -1 :
	       ftrace_enable_ordinary(trace->handle, &sampler->placement->cpus);
}

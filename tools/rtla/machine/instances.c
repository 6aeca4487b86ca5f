// SPDX-License-Identifier: GPL-2.0
/* Creating, configuring and removing trace instances. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "machine/instances.h"
#include "machine/wall_clock.h"
#include "util/file.h"

int instance_write(struct tracefs_instance *instance, const char *file, const char *text)
{
	char *path = tracefs_instance_get_file(instance, file);
	int err = 0;

	/* tracefs_instance_file_write() loses errno, and truncating "trace" empties it. */
	if (!path || file_write(path, text))
		err = fail_errno("cannot write '%s' to %s", text, path ? path : file);
	tracefs_put_tracing_file(path);
	return err;
}

int instance_write_event(struct tracefs_instance *instance, const char *system, const char *event,
			 const char *name, const char *text)
{
	AUTO_FREE char *file = xformat("events/%s/%s/%s", system, event, name);

	return instance_write(instance, file, text);
}

/* Only the target of this kind of trigger holds its module. With a count of 0 it never fires. */
int instance_hold_module(struct tracefs_instance *instance, const char *system, const char *event)
{
	AUTO_FREE char *file = xformat("events/%s/%s/trigger", system, event);
	AUTO_FREE char *trigger = xformat("enable_event:%s:%s:0", system, event);
	char *path = tracefs_instance_get_file(instance, file);
	int err = 0;

	if (!path || (file_write(path, trigger) && errno != EEXIST))
		err = fail_errno("cannot write '%s' to %s", trigger, path ? path : file);
	tracefs_put_tracing_file(path);
	return err;
}

/* From the first CPU to the last. An exact list could outgrow what a filter may be. */
char *instance_cpu_filter(const char *field, const struct cpuset *cpus)
{
	return xformat("%s >= %d && %s <= %d", field, cpuset_next(cpus, -1), field,
		       cpuset_last(cpus));
}

int instance_create(struct instance *instance, const char *name)
{
	instance->handle = tracefs_instance_create(name);
	if (!instance->handle)
		return fail_errno("cannot create the trace instance %s", name);
	return instance_write(instance->handle, "tracing_on", "0");
}

/* The kernel acts when this file is closed, for whatever reason. */
int instance_guard(struct instance *instance)
{
	char *path = tracefs_instance_get_file(instance->handle, "free_buffer");

	instance->guard = path ? fopen(path, "we") : NULL;
	tracefs_put_tracing_file(path);
	if (!instance->guard)
		return fail_errno("cannot open free_buffer");
	return instance_write(instance->handle, "options/disable_on_free", "1");
}

int instance_destroy(struct instance *instance)
{
	struct tracefs_instance *handle = instance->handle;
	int err = 0;

	if (instance->guard)
		fclose(instance->guard);
	if (!handle)
		return 0;

	/* If someone's open file keeps the instance, it must at least stop tracing. */
	if (tracefs_instance_destroy(handle)) {
		err = fail_errno("cannot remove the trace instance %s",
				 tracefs_instance_get_name(handle));
		tracefs_instance_file_write(handle, "tracing_on", "0");
		tracefs_instance_file_write(handle, "events/enable", "0");
	}
	tracefs_instance_free(handle);
	return err;
}

/* The statistics of any CPU's buffer have the time on the CPU that reads them. */
static uint64_t read_trace_clock(void *fd)
{
	char stats[512] = "", *now;
	uint64_t seconds;

	now = pread(*(int *)fd, stats, sizeof(stats) - 1, 0) > 0 ? strstr(stats, "now ts:") : NULL;
	if (!now)
		return monotonic_ns();
	seconds = strtoull(now + strlen("now ts:"), &now, 10);
	return seconds * NS_PER_SEC + (*now == '.' ? strtoull(now + 1, NULL, 10) * NS_PER_US : 0);
}

int64_t instance_clock_offset_ns(struct tracefs_instance *instance, int cpu)
{
	AUTO_FREE char *file = xformat("per_cpu/cpu%d/stats", cpu);
	int fd = tracefs_instance_file_open(instance, file, O_RDONLY | O_CLOEXEC);
	int64_t offset_ns = clock_offset_ns(read_trace_clock, &fd);

	if (fd >= 0)
		close(fd);
	return offset_ns;
}

/* A page has room for the number lost before it only sometimes. The statistics always do. */
uint64_t instance_lost(struct tracefs_instance *instance)
{
	struct cpuset cpus = { 0 };
	uint64_t lost = 0;

	cpuset_read(&cpus, PRESENT_CPUS);
	cpuset_for_each(cpu, &cpus) {
		AUTO_FREE char *file = xformat("per_cpu/cpu%d/stats", cpu);
		AUTO_FREE char *stats = tracefs_instance_file_read(instance, file, NULL);
		const char *overrun = stats ? strstr(stats, "\noverrun:") : NULL;

		if (overrun)
			lost += strtoull(overrun + strlen("\noverrun:"), NULL, 10);
	}
	cpuset_free(&cpus);
	return lost;
}

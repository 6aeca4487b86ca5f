// SPDX-License-Identifier: GPL-2.0
/* Making and removing trace instances, and telling whose they are. */
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "source/instances.h"
#include "util/file.h"
#include "util/process.h"

#define TRACER_JOURNAL	"/run/rtla/tracer"

/* All that any rtla makes, ours or upstream's. */
static const char * const rtla_instances[] = {
	"osnoise_top", "osnoise_hist", INSTANCE_TRACE, "timerlat_top", "timerlat_hist",
	INSTANCE_AA, INSTANCE_WHY, INSTANCE_EXITS, NULL
};

static const char * const rtla_programs[] = { "rtla", "osnoise", "hwnoise", "timerlat", NULL };

static bool listed(const char * const *names, const char *name)
{
	while (*names && strcmp(*names, name) != 0)
		names++;
	return *names;
}

const char *instance_name(const struct options *options)
{
	if (is_timerlat(options->tool))
		return is_hist(options->tool) ? "timerlat_hist" : "timerlat_top";
	return is_hist(options->tool) ? "osnoise_hist" : "osnoise_top";
}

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

static int remove_instance(struct tracefs_instance *instance)
{
	int err = 0;

	if (!instance)
		return 0;

	/* If someone's open file keeps the instance, it must at least stop tracing. */
	if (tracefs_instance_destroy(instance)) {
		err = fail_errno("cannot remove the trace instance %s",
				 tracefs_instance_get_name(instance));
		tracefs_instance_file_write(instance, "tracing_on", "0");
		tracefs_instance_file_write(instance, "events/enable", "0");
	}
	tracefs_instance_free(instance);
	return err;
}

int instance_destroy(struct instance *instance)
{
	if (instance->guard)
		fclose(instance->guard);
	return remove_instance(instance->handle);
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

int instances_remove_leftovers(bool verbose)
{
	for (const char * const *name = rtla_instances; *name; name++) {
		if (!tracefs_instance_exists(*name))
			continue;
		debug(verbose, "removing the instance %s, which a dead run left", *name);
		if (remove_instance(tracefs_instance_alloc(NULL, *name)))
			return -1;
	}
	return 0;
}

/* @name is NULL for the top level. */
static bool has_our_tracer(const char *name)
{
	struct tracefs_instance *instance = name ? tracefs_instance_alloc(NULL, name) : NULL;
	AUTO_FREE char *tracer = NULL;

	if (instance || !name)
		tracer = tracefs_instance_file_read(instance, "current_tracer", NULL);
	tracefs_instance_free(instance);
	return tracer && (!strcmp(trim(tracer), "osnoise") || !strcmp(tracer, "timerlat"));
}

static int refuse_if_by_hand(const char *name, void *unused)
{
	AUTO_FREE char *place = name ? xformat("instances/%s/", name) : xformat("%s", "");

	if ((name && listed(rtla_instances, name)) || !has_our_tracer(name))
		return 0;
	return fail(
		"the tracer is in use, started by hand; to end it: echo nop > %s/%scurrent_tracer",
		tracefs_tracing_dir(), printable(place));
}

/* Upstream's rtla leaves no mark of being alive, so look for a process of root's by name. */
static bool is_live_rtla(const struct process *process, void *unused)
{
	AUTO_FREE char *path = xformat("/proc/%d", process->pid);
	struct stat dir;

	return process->pid != getpid() && process->state != 'Z' && !process->kernel &&
	       listed(rtla_programs, process->name) && !stat(path, &dir) && dir.st_uid == 0;
}

int instances_clear_abandoned(struct journal *journal, const struct tracer_files *files,
			      bool verbose)
{
	bool running = false, journalled = journal->count;
	pid_t pid;

	for (const char * const *name = rtla_instances; *name; name++)
		running |= tracefs_instance_exists(*name) && has_our_tracer(*name);
	pid = running ? process_find(is_live_rtla, NULL) : 0;

	if (refuse_if_by_hand(NULL, NULL) || tracefs_instances_walk(refuse_if_by_hand, NULL) > 0 ||
	    (pid && fail("the tracer is in use by another rtla, PID %d", pid))) {
		/* The settings are someone else's now. */
		journal_forget(journal);
		return -1;
	}

	if (instances_remove_leftovers(verbose) || journal_roll_back(journal))
		return -1;
	return running && !journalled ? tracer_settings_reset(files, verbose) : 0;
}

int instances_take_over(struct journal *journal, const struct tracer_files *files, bool verbose)
{
	if (journal_open(journal, TRACER_JOURNAL, verbose))
		return -1;
	return instances_clear_abandoned(journal, files, verbose);
}

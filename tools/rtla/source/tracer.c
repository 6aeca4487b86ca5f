// SPDX-License-Identifier: GPL-2.0
/*
 * Our tracer as a source.
 *
 * The kernel keeps the totals and the histograms, so we read no trace buffer
 * and no event format, and cannot fall behind. We hold its owner file, which
 * keeps other runs out, and ends this one if we are killed.
 */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "settings/tracer.h"
#include "source/instances.h"
#include "source/source.h"
#include "source/status.h"
#include "util/file.h"

struct tracer {
	struct source source;	/* its fd is the owner file */
	const struct options *options;
	const struct placement *placement;
	struct tracer_files files;
	struct journal journal;
	struct tracefs_instance *instance;
	int totals_fd;
	bool started;
};

static struct tracer *tracer_of(struct source *source)
{
	return (struct tracer *)source;
}

static int open_file(const struct tracer *tracer, const char *name, int flags)
{
	AUTO_FREE char *path = xformat("%s/%s", tracer->files.dir, name);

	return open(path, flags | O_CLOEXEC);
}

static int unreadable(const struct tracer *tracer, const char *name, const char *text)
{
	if (!text)
		return fail_errno("cannot read %s/%s", tracer->files.dir, name);
	return fail("cannot make sense of %s/%s", tracer->files.dir, name);
}

static int read_owner(const struct tracer *tracer, int fd, struct owner_status *status)
{
	AUTO_FREE char *text = file_read_fd(fd);

	return !text || status_parse_owner(text, status) ? unreadable(tracer, "owner", text) : 0;
}

static int command(const struct tracer *tracer, const char *word)
{
	debug(tracer->options->debug, "telling the tracer to %s", word);
	if (write(tracer->source.fd, word, strlen(word)) < 0)
		return fail_errno("the tracer refused '%s'", word);
	return 0;
}

/* New samplers wait for us, so that they have their priority from the first sample. */
static int release_samplers(const struct tracer *tracer)
{
	AUTO_FREE char *text = file_read_fd(tracer->totals_fd);
	AUTO_FREE struct held_sampler *held = NULL;
	struct cpuset ready = { 0 };
	size_t count;
	int err = 0;

	if (!text || status_parse_held(text, &held, &count))
		return unreadable(tracer, "totals", text);

	for (size_t i = 0; i < count && !err; i++) {
		err = placement_apply(tracer->placement, held[i].cpu, held[i].pid);
		cpuset_add(&ready, held[i].cpu);
	}
	if (count && !err) {
		AUTO_FREE char *list = cpuset_format(&ready);
		AUTO_FREE char *start = xformat("start %s", list);

		err = command(tracer, start);
	}
	cpuset_free(&ready);
	return err;
}

static int tracer_arm(struct source *source)
{
	struct tracer *tracer = tracer_of(source);

	if (write(tracer->totals_fd, "0", 1) < 0)
		return fail_errno("cannot clear %s/totals", tracer->files.dir);
	return tracer_limits_apply(&tracer->journal, &tracer->files, tracer->options);
}

static int tracer_start(struct source *source)
{
	struct tracer *tracer = tracer_of(source);

	if (command(tracer, "rearm") || instance_write(tracer->instance, "tracing_on", "1"))
		return -1;
	tracer->started = true;
	return release_samplers(tracer);
}

static int tracer_pause(struct source *source)
{
	tracer_of(source)->started = false;
	return command(tracer_of(source), "pause");
}

static int tracer_service(struct source *source, struct stop *stop)
{
	struct tracer *tracer = tracer_of(source);
	struct owner_status status = { 0 };

	if (read_owner(tracer, source->fd, &status))
		return -1;
	if (status.stop.reason) {
		*stop = status.stop;
		return 0;
	}
	if (!status.running)
		return fail("something else turned the tracer off");

	/* A CPU may have come back online. */
	return tracer->started ? release_samplers(tracer) : 0;
}

static int tracer_read(struct source *source, struct results *results)
{
	struct tracer *tracer = tracer_of(source);
	AUTO_FREE char *totals = file_read_fd(tracer->totals_fd);
	AUTO_FREE char *path = NULL;
	AUTO_FREE char *hist = NULL;

	if (!totals || status_parse_totals(totals, results))
		return unreadable(tracer, "totals", totals);
	if (tracer->started || tracer->options->tool != TOOL_HIST)
		return 0;

	path = xformat("%s/histogram", tracer->files.dir);
	hist = file_read(path);
	if (!hist || status_parse_histogram(hist, results))
		return unreadable(tracer, "histogram", hist);
	return 0;
}

static int tracer_record(struct source *source, struct tracefs_instance *instance)
{
	if (instance_write(instance, "current_tracer", "osnoise"))
		return -1;
	return instance_write(instance, "events/osnoise/enable", "1");
}

static int tracer_close(struct source *source)
{
	struct tracer *tracer = tracer_of(source);
	int err = instance_destroy(tracer->instance);

	err |= journal_close(&tracer->journal);
	if (tracer->totals_fd >= 0)
		close(tracer->totals_fd);
	if (source->fd >= 0)
		close(source->fd);
	free(tracer->files.dir);
	free(tracer->files.thresh);
	free(tracer);
	return err;
}

static const struct source_ops tracer_ops = {
	.arm		= tracer_arm,
	.start		= tracer_start,
	.pause		= tracer_pause,
	.service	= tracer_service,
	.read		= tracer_read,
	.record		= tracer_record,
	.close		= tracer_close,
};

/* Someone else has the tracer. Clear the way if that is a dead rtla that took no owner file. */
static int evict_dead_user(const struct tracer *tracer)
{
	int fd = open_file(tracer, "owner", O_RDONLY);
	struct owner_status status = { 0 };
	int err = read_owner(tracer, fd, &status);

	close(fd);
	if (err)
		return -1;
	if (status.owned && !status.pid)
		return fail("the tracer is in use by a process in another PID namespace");
	if (status.owned)
		return fail("the tracer is in use by another rtla, PID %d", status.pid);
	if (!status.running)
		return 0;

	if (instances_require_abandoned() || instances_remove_leftovers(tracer->options->debug))
		return -1;
	return tracer_settings_reset(&tracer->files, tracer->options->debug);
}

static int claim(struct tracer *tracer)
{
	int fd = open_file(tracer, "owner", O_RDWR);

	if (fd < 0 && errno == EBUSY) {
		if (evict_dead_user(tracer))
			return -1;
		fd = open_file(tracer, "owner", O_RDWR);
	}
	if (fd < 0 && errno == ENOENT)
		return fail("Tracer osnoise not found! This kernel was built without CONFIG_OSNOISE_IPI");
	if (fd < 0)
		return fail_errno("cannot open %s/owner", tracer->files.dir);

	tracer->source.fd = fd;
	return instances_remove_leftovers(tracer->options->debug);
}

static int set_up(struct tracer *tracer)
{
	const struct options *options = tracer->options;

	if (claim(tracer) ||
	    tracer_settings_apply(&tracer->journal, &tracer->files, options, &tracer->placement->cpus))
		return -1;

	tracer->totals_fd = open_file(tracer, "totals", O_RDWR);
	if (tracer->totals_fd < 0)
		return fail_errno("cannot open %s/totals", tracer->files.dir);

	tracer->instance = instance_create(options->tool == TOOL_HIST ? "osnoise_hist" : "osnoise_top");
	if (!tracer->instance)
		return -1;
	return instance_write(tracer->instance, "current_tracer", "osnoise");
}

struct source *source_open(const struct options *options, const struct placement *placement)
{
	const char *tracefs;
	struct tracer *tracer;

	if (geteuid()) {
		fprintf(stderr, "%s needs root permission\n",
			options->tool == TOOL_HIST ? "rtla" : "osnoise");
		return NULL;
	}

	tracefs = tracefs_tracing_dir();
	if (!tracefs) {
		fail("cannot find or mount tracefs");
		return NULL;
	}

	tracer = xalloc(1, sizeof(*tracer));
	*tracer = (struct tracer) {
		.source = { .ops = &tracer_ops, .fd = -1 },
		.options = options,
		.placement = placement,
		.files.dir = xformat("%s/osnoise", tracefs),
		.files.thresh = xformat("%s/tracing_thresh", tracefs),
		.totals_fd = -1,
	};
	journal_init(&tracer->journal, options->debug);

	if (set_up(tracer)) {
		tracer_close(&tracer->source);
		return NULL;
	}
	return &tracer->source;
}

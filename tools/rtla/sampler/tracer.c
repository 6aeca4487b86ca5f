// SPDX-License-Identifier: GPL-2.0
/*
 * Sampling with our tracer, built in or as a module.
 *
 * The kernel keeps the totals and the histograms, so we read no trace buffer
 * and no event format, and cannot fall behind. We hold its owner file, which
 * keeps other runs out, and ends this one if we are killed.
 */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "machine/instances.h"
#include "machine/rare_irqs.h"
#include "sampler/module_loader.h"
#include "sampler/status.h"
#include "sampler/takeover.h"
#include "sampler/tracer_settings.h"
#include "util/file.h"

#define MODULE_DIR	"/proc/osnoise"

struct tracer {
	struct sampler sampler;	/* its fd is the owner file */
	bool module;
	struct tracer_files files;
	struct journal journal;
	struct journal lock;			/* the module's hold on tracefs */
	struct instance instance;		/* the built-in tracer's switch */
	struct users users;
	struct spared_irqs spared;
	int totals_fd;
	bool started;
};

static struct tracer *tracer_of(struct sampler *sampler)
{
	return (struct tracer *)sampler;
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
	debug("telling the tracer to %s", word);
	if (write(tracer->sampler.fd, word, strlen(word)) < 0)
		return fail_errno("the tracer refused '%s'", word);
	return 0;
}

/* New samplers wait for us, so that they have their priority from the first sample. */
static int release_samplers(struct tracer *tracer)
{
	const struct placement *placement = tracer->sampler.placement;
	AUTO_FREE char *text = file_read_fd(tracer->totals_fd);
	AUTO_FREE struct held_sampler *held = NULL;
	struct cpuset ready = { 0 };
	size_t count, ended;
	int err = 0;

	if (!text || status_parse_held(text, &held, &count, &ended))
		return unreadable(tracer, "totals", text);
	tracer->sampler.finished = ended && ended == placement->nr_tasks;

	sampler_watch_users(&tracer->sampler, &tracer->users);
	for (size_t i = 0; i < count && !err; i++) {
		/* A workload's watcher is not on its CPU, and user threads place themselves. */
		if (!placement->nr_tasks && tracer->sampler.latencies != LATENCIES) {
			err = placement_apply(placement, held[i].cpu, held[i].pid);
			instrument_watch_sampler(&tracer->sampler.instrument, held[i].cpu,
						 held[i].pid);
		}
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

static int switch_on(const struct tracer *tracer)
{
	if (!tracer->module)
		return instance_write(tracer->instance.handle, "tracing_on", "1");
	if (file_write(MODULE_DIR "/tracing_on", "1"))
		return fail_errno("cannot start the module");
	return 0;
}

static int tracer_arm(struct sampler *sampler)
{
	struct tracer *tracer = tracer_of(sampler);

	if (write(tracer->totals_fd, "0", 1) < 0)
		return fail_errno("cannot clear %s/totals", tracer->files.dir);
	return tracer_limits_apply(&tracer->journal, &tracer->files, tracer->sampler.settings);
}

static int tracer_start(struct sampler *sampler)
{
	struct tracer *tracer = tracer_of(sampler);

	if (command(tracer, "rearm") || sampler_record(sampler, true) || switch_on(tracer) ||
	    users_start(&tracer->users))
		return -1;
	tracer->started = true;
	return release_samplers(tracer);
}

static int tracer_acknowledge(struct sampler *sampler)
{
	return command(tracer_of(sampler), "acknowledge");
}

static int tracer_pause(struct sampler *sampler)
{
	tracer_of(sampler)->started = false;
	return command(tracer_of(sampler), "pause") ? -1 : sampler_record(sampler, false);
}

static int tracer_service(struct sampler *sampler, struct stop *stop)
{
	struct tracer *tracer = tracer_of(sampler);
	struct owner_status status = { 0 };

	if (read_owner(tracer, sampler->fd, &status))
		return -1;
	*stop = status.stop;
	if (stop->reason && !sampler->continues)
		return 0;
	if (!status.running)
		return fail("something else turned the tracer off");

	/* A CPU may have come back online, or a workload ended. */
	if (!tracer->started)
		return 0;
	return users_start(&tracer->users) ? -1 : release_samplers(tracer);
}

static int read_status(const struct tracer *tracer, const char *name, struct results *results,
		       int (*parse)(char *text, struct results *results))
{
	AUTO_FREE char *path = xformat("%s/%s", tracer->files.dir, name);
	AUTO_FREE char *text = file_read(path);

	return !text || parse(text, results) ? unreadable(tracer, name, text) : 0;
}

static int tracer_read(struct sampler *sampler, struct results *results, bool all)
{
	struct tracer *tracer = tracer_of(sampler);
	AUTO_FREE char *totals = file_read_fd(tracer->totals_fd);

	if (!totals || status_parse_totals(totals, results))
		return unreadable(tracer, "totals", totals);
	/* The kernel keeps the totals, and counts what finds no bucket. */
	evidence_checked(&results->evidence[PROOF_LOSS]);
	spared_irqs_check(&tracer->spared, &results->evidence[PROOF_LOSS]);
	if ((all || sampler->latencies) &&
	    read_status(tracer, "histogram", results, status_parse_histogram))
		return -1;
	return all ? read_status(tracer, "log_histogram", results, status_parse_log_histogram) : 0;
}

/*
 * If we are killed, the kernel releases our highest descriptor first. Releasing a guard waits for
 * every CPU, which a real-time sampler may hold until the owner file is released.
 */
static int guard_trace(struct sampler *sampler, struct instance *trace)
{
	int fd;

	if (instance_guard(trace))
		return -1;
	fd = fileno(trace->guard);
	fd = fcntl(sampler->fd, F_DUPFD_CLOEXEC, fd > sampler->fd ? fd : sampler->fd);
	if (fd < 0)
		return fail_errno("cannot duplicate the descriptor of the owner file");
	close(sampler->fd);
	sampler->fd = fd;
	return 0;
}

/* Each event costs every CPU some IPIs to enable, and makes the noise that it reports longer. */
static bool is_needed(struct sampler *sampler, const struct instance *trace, const char *event)
{
	if (trace == &sampler->traces[TRACE_CAUSES])
		return strcmp(event, "ipi_noise") != 0 &&
		       (sampler->latencies || !starts_with(event, "timerlat_")) &&
		       (sampler->placement->nr_tasks || strcmp(event, "osnoise_workload") != 0);
	/* The built-in tracer's own entry says the same. */
	return !sampler->latencies || tracer_of(sampler)->module ||
	       strcmp(event, "timerlat_sample") != 0;
}

static int enable_events(struct sampler *sampler, struct instance *trace)
{
	const char *system = sampler->event_system;
	char **events = tracefs_system_events(NULL, system);
	int err = 0;

	if (!events)
		return fail("tracefs has no events of the system '%s'", system);
	for (size_t i = 0; !err && events[i]; i++) {
		if (is_needed(sampler, trace, events[i]))
			err = instance_write_event(trace->handle, system, events[i], "enable", "1");
	}
	tracefs_list_free(events);
	return err;
}

static int tracer_prepare_trace(struct sampler *sampler, struct instance *trace)
{
	const char *system = sampler->event_system;
	bool module = tracer_of(sampler)->module;
	bool by_trigger = sampler->continues ? !trace->outlasts_stops : module;

	if (module ? guard_trace(sampler, trace) :
		     instance_write(trace->handle, "current_tracer",
				    sampler->settings->tool->tracer->name))
		return -1;

	/*
	 * A module cannot turn an instance off, and a tracer that continues does not. With a
	 * condition, the trigger lets its event be recorded first.
	 */
	if (by_trigger &&
	    ((module && instance_hold_module(trace->handle, system, "osnoise_stop")) ||
	     instance_write_event(trace->handle, system, "osnoise_stop", "trigger",
				  "traceoff if reason >= 0")))
		return -1;
	return enable_events(sampler, trace);
}

static int tracer_close(struct sampler *sampler)
{
	struct tracer *tracer = tracer_of(sampler);
	int err;

	instrument_free(&sampler->instrument);
	users_end(&tracer->users);
	err = sampler_remove_traces(sampler);
	err |= instance_destroy(&tracer->instance);
	/* Turn the module off first, or restoring the settings would restart it. */
	if (tracer->module && sampler->fd >= 0)
		file_write(MODULE_DIR "/tracing_on", "0");
	err |= journal_close(&tracer->journal);
	err |= journal_close(&tracer->lock);
	if (tracer->totals_fd >= 0)
		close(tracer->totals_fd);
	if (sampler->fd >= 0)
		close(sampler->fd);
	tracer_files_free(&tracer->files);
	free(tracer);
	return err;
}

static const struct sampler_ops tracer_ops = {
	.arm		= tracer_arm,
	.start		= tracer_start,
	.acknowledge	= tracer_acknowledge,
	.pause		= tracer_pause,
	.service	= tracer_service,
	.read		= tracer_read,
	.prepare_trace	= tracer_prepare_trace,
	.close		= tracer_close,
};

/* Someone else has the tracer. Clear the way if that is a dead rtla that took no owner file. */
static int evict_dead_user(struct tracer *tracer)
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

	if (tracer->module)
		return fail("the module is in use, started by hand; to end it: echo 0 > " MODULE_DIR
			    "/tracing_on");
	return instances_clear_abandoned(&tracer->journal, &tracer->files);
}

static int claim(struct tracer *tracer)
{
	int fd = open_file(tracer, "owner", O_RDWR);

	if (fd < 0 && errno == EBUSY) {
		if (evict_dead_user(tracer))
			return -1;
		fd = open_file(tracer, "owner", O_RDWR);
	}
	if (fd < 0)
		return fail_errno("cannot open %s/owner", tracer->files.dir);
	tracer->sampler.fd = fd;
	return 0;
}

static int join_builtin(struct tracer *tracer)
{
	const struct settings *settings = tracer->sampler.settings;

	if (instances_remove_leftovers() ||
	    instance_create(&tracer->instance, settings->tool->instance))
		return -1;
	/* Nobody reads this instance, and writing to it would be most of timerlat's own latency. */
	if (tracer->sampler.latencies &&
	    instance_write(tracer->instance.handle, "tracing_cpumask", "0"))
		return -1;
	instrument_watch_instance(&tracer->sampler.instrument, tracer->instance.handle, false);
	return instance_write(tracer->instance.handle, "current_tracer",
			      settings->tool->tracer->name);
}

/* The module needs tracefs only for a trace, but a tracer there must not be running too. */
static int join_module(struct tracer *tracer)
{
	const struct settings *settings = tracer->sampler.settings;
	struct tracer_files theirs;
	int err = 0;

	if (tracefs_tracing_dir()) {
		theirs = tracer_files_in_tracefs();
		err = instances_take_over(&tracer->lock, &theirs);
		tracer_files_free(&theirs);
		if (tracefs_dir_exists(NULL, "events/osnoise_ipi"))
			tracer->sampler.event_system = "osnoise_ipi";
	}
	if (!err && file_write(MODULE_DIR "/current_tracer", settings->tool->tracer->name))
		err = fail_errno("cannot write " MODULE_DIR "/current_tracer");
	return err ? err : switch_on(tracer);
}

/* The kernel clears workload_pid when the owner file is closed. */
static int name_workloads(const struct tracer *tracer)
{
	const struct placement *placement = tracer->sampler.placement;
	AUTO_FREE char *path = xformat("%s/workload_pid", tracer->files.dir);

	for (size_t i = 0; i < placement->nr_tasks; i++) {
		const struct watched_task *task = &placement->tasks[i];
		AUTO_FREE char *text = xformat("%d:%d", task->cpu, task->pid);

		if (file_write(path, text))
			return fail_errno("cannot watch %s:%d on CPU %d", task->comm, task->pid,
					  task->cpu);
	}
	return 0;
}

/* An older tracer refuses this, and keeps all its probes. */
static void spare_rare_irqs(struct tracer *tracer)
{
	const char **name = tracer->spared.names;

	tracer->spared = spared_irqs_choose();
	while (*name && dprintf(tracer->sampler.fd, "ignore-irq %s", *name) > 0)
		name++;
	*name = NULL;
}

static int set_up(struct tracer *tracer)
{
	struct sampler *sampler = &tracer->sampler;

	if (claim(tracer) || tracer_settings_apply(&tracer->journal, &tracer->files,
						   sampler->settings, &sampler->placement->cpus))
		return -1;
	instrument_watch_settings(&sampler->instrument, &tracer->files);
	if (name_workloads(tracer))
		return -1;

	/* An older tracer refuses this, and then pauses at each stop. */
	sampler->continues = sampler->request->continues &&
			    write(sampler->fd, "continue", strlen("continue")) > 0;
	/* Counting sends slows their senders, and only a saved trace shows the count. */
	if (!(sampler->request->needs & SAVES_TRACES) &&
	    write(sampler->fd, "ignore-sends", strlen("ignore-sends")) < 0)
		debug("this tracer always counts sends");
	/* A saved trace cannot show that a probe was left out, so its run keeps them all. */
	if (sampler->placement->nr_tasks && !(sampler->request->needs & SAVES_TRACES))
		spare_rare_irqs(tracer);

	tracer->totals_fd = open_file(tracer, "totals", O_RDWR);
	if (tracer->totals_fd < 0)
		return fail_errno("cannot open %s/totals", tracer->files.dir);
	return tracer->module ? join_module(tracer) : join_builtin(tracer);
}

static struct sampler *tracer_open(struct sampler sampler, struct tracer_files files, bool module)
{
	struct tracer *tracer = xalloc(1, sizeof(*tracer));

	*tracer = (struct tracer) {
		.sampler = sampler, .module = module, .files = files, .totals_fd = -1
	};
	sampler_plan_users(&tracer->sampler, &tracer->files, &tracer->users);
	journal_init(&tracer->journal);
	journal_init(&tracer->lock);

	if (set_up(tracer)) {
		tracer_close(&tracer->sampler);
		return NULL;
	}
	return &tracer->sampler;
}

static struct sampler *builtin_open(const struct sampler_request *request)
{
	return tracer_open(sampler_of(&tracer_ops, request), tracer_files_in_tracefs(),
			   false);
}

static struct sampler *module_open(const struct sampler_request *request)
{
	struct tracer_files files = { xformat(MODULE_DIR), xformat(MODULE_DIR "/tracing_thresh") };

	return tracer_open(sampler_of(&tracer_ops, request), files, true);
}

static struct obstacle builtin_obstacle(bool prepare)
{
	struct obstacle obstacle = tracefs_obstacle(prepare);

	if (!obstacle.why && !tracefs_file_exists(NULL, "osnoise/owner"))
		obstacle.why = xformat("the kernel was built without CONFIG_OSNOISE_IPI");
	return obstacle;
}

static struct obstacle module_obstacle(bool prepare)
{
	struct obstacle obstacle = root_obstacle();

	return obstacle.why || !access(MODULE_DIR "/owner", F_OK) ? obstacle : module_load(prepare);
}

const struct sampler_kind sampler_builtin = {
	.choice		= SOURCE_TRACER,
	.title		= "our tracer, built in",
	.abilities	= ~0U,
	.obstacle	= builtin_obstacle,
	.open		= builtin_open,
};

const struct sampler_kind sampler_module = {
	.choice		= SOURCE_MODULE,
	.title		= "the module osnoise_ipi",
	.abilities	= ~0U,
	.obstacle	= module_obstacle,
	.open		= module_open,
};

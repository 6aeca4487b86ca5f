// SPDX-License-Identifier: GPL-2.0
/*
 * The live recorder: a trace instance with the sampler's events and those that name causes.
 *
 * Its buffers are read in binary. Where the kernel hides its addresses, only the kernel can name a
 * function, so there the same instance is read as text.
 */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "machine/identities.h"
#include "machine/instances.h"
#include "machine/process.h"
#include "recorder/events.h"
#include "recorder/ftrace.h"
#include "recorder/rings.h"
#include "recorder/symbols.h"
#include "recorder/task_names.h"
#include "recorder/text.h"

#define READ_SIZE	4096

struct ftrace {
	struct recorder recorder;
	struct tracefs_instance *instance;
	struct event_stream stream;
	char *tgids;			/* saved_tgids, once it is needed */
	struct identities identities;

	/* For binary records */
	struct rings *rings;
	struct symbols symbols;
	struct task_names names;

	/* For text */
	int fd;
	struct text_parser parser;
};

static struct ftrace *ftrace_of(struct recorder *recorder)
{
	return (struct ftrace *)recorder;
}

/* The kernel's list is slow to read, so it serves only for a task that has ended. */
static bool is_sibling(struct ftrace *ftrace, const struct task *task)
{
	pid_t workload = ftrace->recorder.request.workload;
	AUTO_FREE char *line = NULL;
	struct process thread;

	if (task->tgid || !task->pid)
		return task->tgid == workload;
	if (thread_read(workload, task->pid, &thread))
		return true;
	if (process_read(task->pid, &thread))
		return false;

	if (!ftrace->tgids) {
		AUTO_FREE char *text = tracefs_instance_file_read(NULL, "saved_tgids", NULL);

		ftrace->tgids = xformat("\n%s", text ?: "");
	}
	line = xformat("\n%d %d\n", task->pid, workload);
	return strstr(ftrace->tgids, line);
}

/* The kernel notes a task's name and its process only when it is switched out. */
static void describe_task(void *context, const struct event *event)
{
	struct ftrace *ftrace = context;
	const struct recorder_request *request = &ftrace->recorder.request;
	struct event named = *event;
	struct process process;

	if (!strcmp(event->task.comm, UNNAMED_TASK) && process_read(event->task.pid, &process))
		memcpy(named.task.comm, printable(process.name), COMM_SIZE);

	if (may_be_sibling(request, event))
		named.task.sibling = is_sibling(ftrace, &event->task);
	if (event->kind == EVENT_THREAD || is_request(event->kind))
		named.task.identity = identities_find(&ftrace->identities, &named.task);
	request->sink.handle(request->sink.context, &named);
}

/* A new instance has the top level's options. */
static int set_options(struct tracefs_instance *instance, const struct recorder_request *request)
{
	static const char * const options[] = {
		"context-info", "sym-offset", "nosym-addr", "nolatency-format", "noraw", "nohex",
		"nobin", "nostacktrace", "nouserstacktrace", "overwrite", "record-cmd",
	};
	AUTO_FREE char *size = xformat("%" PRIu64, request->buffer_kb);

	for (size_t i = 0; i < ARRAY_SIZE(options); i++) {
		if (instance_write(instance, "trace_options", options[i]))
			return -1;
	}
	/* From Linux 6.4 */
	if ((tracefs_file_exists(instance, "options/fields") &&
	     instance_write(instance, "options/fields", "0")) ||
	    (request->workload && instance_write(instance, "trace_options", "record-tgid")) ||
	    (request->buffer_kb && instance_write(instance, "buffer_size_kb", size)))
		return -1;
	return instance_write(instance, "trace_clock", request->clock);
}

static bool is_wanted(const struct event_type *type, const struct recorder_request *request)
{
	if (is_request(type->kind))
		return !request->without_requests;
	if (request->needs & RECORDS_EDGES)
		return type->cpu_filter || (type->ordinary && type->kind != EVENT_RETURN);
	return !type->ordinary ||
	       (type->kind == EVENT_SWITCH && (request->needs & RECORDS_SWITCHES));
}

static bool is_enabled(const struct event_type *type, const struct recorder_request *request)
{
	return (type->cpu_filter || type->ordinary) && is_wanted(type, request);
}

static char *filter_for(const struct event_type *type, const struct cpuset *cpus)
{
	AUTO_FREE char *own = instance_cpu_filter(type->cpu_filter ?: "CPU", cpus);
	AUTO_FREE char *arrival = instance_cpu_filter("dest_cpu", cpus);

	return type->kind == EVENT_MIGRATED ? xformat("(%s) || (%s)", own, arrival) :
	       xformat("%s", own);
}

/* A kernel may lack any of the events. To do this again changes only the filter. */
static int enable(struct tracefs_instance *instance, const struct event_type *type,
		  const struct recorder_request *request)
{
	AUTO_FREE char *filter = filter_for(type, request->cpus);
	AUTO_FREE char *trigger = xformat("stacktrace if %s", filter);
	bool everywhere = (request->needs & RECORDS_WORKERS) &&
			  (type->kind == EVENT_WORK || type->kind == EVENT_WORK_QUEUED);

	if (!tracefs_event_file_exists(NULL, type->system, type->name, "enable"))
		return 0;
	if ((!everywhere &&
	     instance_write_event(instance, type->system, type->name, "filter", filter)) ||
	    (is_request(type->kind) && (request->needs & RECORDS_STACKS) &&
	     instance_write_event(instance, type->system, type->name, "trigger", trigger)))
		return -1;
	return instance_write_event(instance, type->system, type->name, "enable", "1");
}

static int enable_all(struct tracefs_instance *instance, const struct recorder_request *request)
{
	for (const struct event_type *type = event_types; type->name; type++) {
		if (is_enabled(type, request) && enable(instance, type, request))
			return -1;
	}
	return 0;
}

static const char *function_at(void *ftrace, uint64_t address)
{
	return symbols_find(&((struct ftrace *)ftrace)->symbols, address);
}

static const char *comm_of(void *ftrace, pid_t pid)
{
	return task_names_find(&((struct ftrace *)ftrace)->names, pid);
}

/* Any CPU may be a sender. */
static int open_rings(struct ftrace *ftrace)
{
	const char *ours = ftrace->recorder.request.event_system;
	struct cpuset cpus = { 0 };

	cpuset_read(&cpus, PRESENT_CPUS);
	ftrace->rings = rings_open(ftrace->instance, &cpus, &ftrace->stream,
				   (struct decoder_names) { function_at, comm_of, ftrace });
	cpuset_free(&cpus);
	if (!ftrace->rings)
		return -1;

	for (const struct event_type *type = event_types; type->name; type++) {
		if (is_wanted(type, &ftrace->recorder.request))
			rings_learn(ftrace->rings,
				    strcmp(type->system, "osnoise") ? type->system : ours,
				    type->name);
	}
	rings_learn(ftrace->rings, "ftrace", STACK_EVENT);
	rings_learn(ftrace->rings, ours, FRAME_EVENT);
	/* The first look-up reads all the symbols, which must not hold up a run. */
	if (!ftrace->recorder.request.read_at_end)
		symbols_find(&ftrace->symbols, 0);
	return 0;
}

static int open_text(struct ftrace *ftrace)
{
	ftrace->parser.stream = &ftrace->stream;
	ftrace->fd = tracefs_instance_file_open(ftrace->instance, "trace_pipe",
						O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	return ftrace->fd < 0 ? fail_errno("cannot open trace_pipe") : 0;
}

static void ftrace_close(struct recorder *recorder)
{
	struct ftrace *ftrace = ftrace_of(recorder);

	if (ftrace->fd >= 0)
		close(ftrace->fd);
	rings_close(ftrace->rings);
	symbols_free(&ftrace->symbols);
	cpuset_free(&ftrace->stream.after_sample);
	identities_free(&ftrace->identities);
	free(ftrace->names.list);
	free(ftrace->tgids);
	free(ftrace);
}

static struct recorder *open_as(const struct recorder_kind *kind,
				const struct recorder_request *request,
				int (*open_files)(struct ftrace *ftrace))
{
	struct ftrace *ftrace = xalloc(1, sizeof(*ftrace));

	ftrace->recorder = (struct recorder) { kind, *request };
	ftrace->stream.sink = (struct sink) { describe_task, ftrace };
	ftrace->stream.stack_format = request->stack_format;
	ftrace->identities.store = request->store;
	ftrace->fd = -1;
	ftrace->instance = request->instance ?: request->add_instance(request->sink.context);

	if (ftrace->instance && !set_options(ftrace->instance, request) &&
	    !enable_all(ftrace->instance, request) && !open_files(ftrace))
		return &ftrace->recorder;
	ftrace_close(&ftrace->recorder);
	return NULL;
}

static struct recorder *binary_open(const struct recorder_request *request)
{
	return open_as(&recorder_ftrace, request, open_rings);
}

static struct recorder *text_open(const struct recorder_request *request)
{
	return open_as(&recorder_ftrace_text, request, open_text);
}

static int binary_read(struct recorder *recorder)
{
	struct ftrace *ftrace = ftrace_of(recorder);

	free(ftrace->tgids);
	ftrace->tgids = NULL;
	ftrace->symbols.checked = false;
	ftrace->names.fresh = false;
	return rings_read(ftrace->rings);
}

static int text_read(struct recorder *recorder)
{
	char text[READ_SIZE];
	ssize_t got = read(ftrace_of(recorder)->fd, text, sizeof(text));

	if (got > 0)
		text_feed(&ftrace_of(recorder)->parser, text, (size_t)got);
	return got > 0;
}

static void binary_flush(struct recorder *recorder)
{
	stream_finish(&ftrace_of(recorder)->stream);
}

static void text_flush(struct recorder *recorder)
{
	text_finish(&ftrace_of(recorder)->parser);
}

static uint64_t ftrace_lost(struct recorder *recorder)
{
	return instance_lost(ftrace_of(recorder)->instance);
}

struct tracefs_instance *ftrace_instance(struct recorder *recorder)
{
	return ftrace_of(recorder)->instance;
}

static int ftrace_update_cpus(struct recorder *recorder)
{
	return enable_all(ftrace_of(recorder)->instance, &recorder->request);
}

int ftrace_enable_ordinary(struct tracefs_instance *instance, const struct cpuset *cpus)
{
	const struct recorder_request request = { RECORDS_EDGES, .cpus = cpus };

	if (enable_all(instance, &request))
		return -1;
	return instance_write(instance, "trace_clock", "mono");
}

static bool text_usable(const struct recorder_request *request)
{
	return (request->instance || request->add_instance) && tracefs_tracing_dir();
}

static bool binary_usable(const struct recorder_request *request)
{
	return text_usable(request) && symbols_are_visible();
}

const struct recorder_kind recorder_ftrace = {
	"ftrace", LIVE_ABILITIES | RECORDS_EDGES,
	binary_usable, binary_open, binary_read, binary_flush, ftrace_lost, ftrace_close,
	.update_cpus = ftrace_update_cpus,
};

const struct recorder_kind recorder_ftrace_text = {
	"ftrace, read as text since the kernel hides its addresses", LIVE_ABILITIES | RECORDS_EDGES,
	text_usable, text_open, text_read, text_flush, ftrace_lost, ftrace_close,
	.update_cpus = ftrace_update_cpus,
};

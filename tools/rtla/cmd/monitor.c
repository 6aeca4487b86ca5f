// SPDX-License-Identifier: GPL-2.0
/* rtla monitor: watch the real program all the time, and keep a log to ask later. */
#include <string.h>

#include "cmd/commands.h"
#include "cmd/parser.h"
#include "cmd/values.h"
#include "machine/partitions.h"
#include "model/record.h"
#include "monitor/monitor.h"

#define MB		(UINT64_C(1) << 20)
#define MAX_LOG_MB	(1 << 20)

static void add_item(struct work *work, enum work_kind kind, char *pattern, pid_t pid)
{
	*APPEND(work->items, work->count) = (struct work_item) { kind, pattern, pid };
}

static OPTION_PARSER(opt_work)
{
	AUTO_FREE char *copy = xformat("%s", text);

	for (char *rest = copy, *item; (item = strsep(&rest, ","));) {
		int64_t pid;

		item = trim(item);
		if (!*item)
			return invalid_value(option, text, "list");
		if (!strcmp(option->name, "pid")) {
			if (parse_integer(item, &pid) || pid < 1 || pid > INT32_MAX)
				return invalid_value(option, item, "PID");
			add_item(option->field, WORK_PID, xformat("%s", item), (pid_t)pid);
		} else if (!strcmp(option->name, "program")) {
			add_item(option->field, WORK_PROGRAM, xformat("%s", basename(item)), 0);
		} else {
			add_item(option->field, WORK_UNIT, xformat("%s", item), 0);
		}
	}
	return OPTIONS_RUN;
}

static OPTION_PARSER(opt_cgroup)
{
	AUTO_FREE char *copy = xformat("%s", text);
	char *path = trim(copy);
	size_t length;

	path += starts_with(path, CGROUP_ROOT "/") ? strlen(CGROUP_ROOT) : 0;
	path += strspn(path, "/");
	for (length = strlen(path); length && path[length - 1] == '/';)
		path[--length] = '\0';
	if (!length)
		return invalid_value(option, text, "cgroup below the root");
	add_item(option->field, WORK_UNIT, xformat("/%s", path), 0);
	return OPTIONS_RUN;
}

static OPTION_PARSER(opt_recorder)
{
	enum recorder_choice *choice = option->field;

	for (*choice = RECORDER_AUTO; *choice < RECORDER_CHOICES; ++*choice) {
		if (is_word(text, recorder_choice_name(*choice)))
			return OPTIONS_RUN;
	}
	return invalid_value(option, text, "recorder (auto, bpf or ftrace)");
}

static OPTION_PARSER(opt_size)
{
	static const char * const units[] = { "K", "KB", "KiB", "M", "MB", "MiB", "G", "GB",
					      "GiB" };
	char *unit;
	double size = strtod(text, &unit), mb = *skip_space(unit) ? 0 : size;

	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		if (is_word(unit, units[i]))
			mb = size * (double)(1 << 10 * (i / 3)) / 1024;
	}
	if (!(mb >= 1 && mb <= MAX_LOG_MB))
		return invalid_value(option, text, "size, from 1M to 1024G");
	*(uint64_t *)option->field = (uint64_t)(mb * MB);
	return OPTIONS_RUN;
}

static OPTION_PARSER(opt_path)
{
	return *text ? opt_text(option, text) : invalid_value(option, text, "path");
}

static void declare(struct parser *parser, void *options)
{
	struct monitor_request *request = options;

	request->log_bytes = 32 * MB;
	request->incidents = DEFAULT_INCIDENTS;
	request->alert_ns = 100 * NS_PER_US;
	request->audit_ns = 600 * NS_PER_SEC;
	ADD_OPTIONS(parser,
		    HEADING("What to watch"),
		    { "cpus", 'c', "LIST", 0, "these CPUs (default: those isolated at any time)",
		      INTO(opt_cpus, request->placement.cpus) },
		    { "house-keeping", 'H', "LIST", 0,
		      "the CPUs for rtla itself (default: the others)",
		      INTO(opt_cpus, request->placement.housekeeping) },
		    { "duration", 'd', "TIME", 0, "end after TIME (default: at a signal)",
		      INTO(opt_duration, request->duration_ns) },
		    { "recorder", 0, "NAME", 0, "auto, bpf or ftrace",
		      INTO(opt_recorder, request->recorder) },
		    { "trace-buffer-size", 0, "KB", 0, "the size of each CPU's buffer",
		      INTO(opt_integer, request->buffer_kb), RANGE(0, INT32_MAX) },

		    HEADING("The work to protect (default: the user thread that holds each CPU most)"),
		    { "pid", 0, "LIST", OPTION_FINAL, "these processes or threads", opt_work,
		      &request->work },
		    { "program", 0, "LIST", OPTION_FINAL, "programs or threads with these names",
		      opt_work, &request->work },
		    { "unit", 0, "LIST", OPTION_FINAL,
		      "these systemd units, containers, pods or jobs",
		      opt_work, &request->work },
		    { "cgroup", 0, "PATH", OPTION_FINAL, "this cgroup, and those below it",
		      opt_cgroup,
		      &request->work },

		    HEADING("Output"),
		    { "log", 0, "DIR", 0, "keep a log there, for rtla report",
		      INTO(opt_path, request->log) },
		    { "log-size", 0, "SIZE", 0, "the most that it takes (default: 32M)",
		      INTO(opt_size, request->log_bytes) },
		    { "incidents", 0, "N", 0, "log the worst N of each period (default: 20)",
		      INTO(opt_integer, request->incidents), RANGE(0, 1000) },
		    { "prometheus", 0, "FILE", 0, "keep metrics for node_exporter in a file",
		      INTO(opt_path, request->prometheus) },
		    { "alert", 0, "US", 0,
		      "tell of each incident longer than this (default: 100us)",
		      INTO(opt_time, request->alert_ns), US(0, MAX_US) },
		    { "audit", 0, "TIME", 0,
		      "audit the isolation this often (default: 10m; 0: never)",
		      INTO(opt_time, request->audit_ns), RANGE(0, INT32_MAX),
		      .unit_ns = NS_PER_SEC },
		    { "debug", 'D', NULL, 0, "tell on stderr what is being done",
		      INTO(opt_flag, debugging) });
}

static int run_monitor(void *options)
{
	return monitor(options);
}

static void release(void *options)
{
	work_free(&((struct monitor_request *)options)->work);
}

const struct command command_monitor = {
	"monitor", "monitor",
	"Watch the real program all the time, and keep a log for rtla report.",
	sizeof(struct monitor_request), declare, NULL, run_monitor, release,
};

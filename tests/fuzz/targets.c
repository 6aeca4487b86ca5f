// SPDX-License-Identifier: GPL-2.0
/* libFuzzer's way into the parser that FUZZ_TARGET names. None measures. */
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "cmd/specs.h"
#include "util/cpuset.h"

#define MAX_WORDS	32

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void fuzz_options(char *text, size_t size)
{
	static const struct command * const commands[] = {
		&command_osnoise_top, &command_osnoise_hist, &command_osnoise_why, &command_hwnoise,
		&command_timerlat_top, &command_timerlat_hist, &command_isolation, &command_info,
		&command_report,
	};
	const struct command *command = commands[(unsigned char)*text % ARRAY_SIZE(commands)];
	char *words[MAX_WORDS + 1] = { 0 };
	void *options;
	int count = 0;

	for (char *rest = text + !!size; rest && count < MAX_WORDS;)
		words[count++] = strsep(&rest, "\n");
	command_parse(command, count, words, &options);
	command_free(command, options);
}

static void fuzz_cpus(char *text, size_t size)
{
	struct cpuset set = { 0 }, again = { 0 };

	if (!cpuset_parse(&set, text, NULL)) {
		AUTO_FREE char *list = cpuset_format(&set);

		if (cpuset_parse(&again, list, NULL) || cpuset_count(&set) != cpuset_count(&again))
			abort();
	}
	cpuset_free(&set);
	cpuset_free(&again);
}

static void fuzz_limits(char *text, size_t size)
{
	struct limits limits = { 0 };

	free(limits_parse(&limits, text));
	free(limits.list);
}

static void fuzz_actions(char *text, size_t size)
{
	struct priority priority;
	struct action action;

	parse_action(text, &action);
	parse_priority(text, &priority);
}

static void run_line(const struct command *command, char *line)
{
	char *words[MAX_WORDS + 1] = { 0 };
	void *options;
	int count = 0;

	while (line)
		words[count++] = strsep(&line, " ");
	if (command_parse(command, count, words, &options) != OPTIONS_RUN)
		abort();
	command->run(options);
	command_free(command, options);
}

/* Run @command on the text, as "rtla TOOL WORDS FILE" would. */
static void on_file(const struct command *command, const char *line, const char *text, size_t size)
{
	int fd = memfd_create("input", 0);
	AUTO_FREE char *copy = xformat("%s /proc/self/fd/%d", line, fd);

	if (write(fd, text, size) != (ssize_t)size)
		abort();
	run_line(command, copy);
	close(fd);
}

static void fuzz_trace(char *text, size_t size)
{
	static const struct {
		const struct command *command;
		const char *line;
	} ways[] = {
		{ &command_osnoise_why, "--stacks -i" },
		{ &command_osnoise_top, "--limit ipi=0,noise=1us/s -i" },
		{ &command_osnoise_hist, "-i" },
		{ &command_osnoise_why, "--json=/dev/null --html /dev/zero -i" },
		{ &command_osnoise_why, "--timeline /dev/null --limit ipi=0 --allow sender:a* -i" },
		{ &command_timerlat_top, "--json=/dev/null --timeline /dev/zero --input" },
	};
	size_t way = size % ARRAY_SIZE(ways);

	on_file(ways[way].command, ways[way].line, text, size);
}

static void fuzz_result(char *text, size_t size)
{
	static const char * const ways[] = {
		"--view top --json=/dev/null --junit /dev/zero",
		"--view hist --bars --prometheus /dev/null",
		"--view why --html /dev/null --timeline /dev/zero",
		"--limit p99=1ms,ipi=1/s,availability=99 --allow tick",
	};

	on_file(&command_report, ways[size % ARRAY_SIZE(ways)], text, size);
}

/* With two files, each is read by the short cut for a summary. */
static void fuzz_summary(char *text, size_t size)
{
	on_file(&command_report, "--limit p99=1ms /dev/null", text, size);
}

/* A log is a directory, so this one alone writes a file, in the working directory. */
static void fuzz_log(char *text, size_t size)
{
	static const char * const ways[] = {
		"--json=/dev/null --html /dev/zero", "--view hist --limit ipi=1/s,p99=1ms",
		"--since 1798520900 --until 1798520930 --timeline /dev/null",
	};
	AUTO_FREE char *line = xformat("%s monitor-log", ways[size % ARRAY_SIZE(ways)]);
	FILE *file;

	mkdir("monitor-log", 0700);
	file = fopen("monitor-log/00000001.jsonl", "w");
	if (!file || fwrite(text, 1, size, file) != size || fclose(file))
		abort();
	run_line(&command_report, line);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct {
		const char *name;
		void (*run)(char *text, size_t size);
	} targets[] = {
		{ "options", fuzz_options }, { "cpus", fuzz_cpus }, { "limits", fuzz_limits },
		{ "actions", fuzz_actions }, { "trace", fuzz_trace }, { "result", fuzz_result },
		{ "summary", fuzz_summary }, { "log", fuzz_log },
	};
	AUTO_FREE char *text = memcpy(xalloc(size + 1, 1), data, size);
	const char *name = getenv("FUZZ_TARGET");

	for (size_t i = 0; name && i < ARRAY_SIZE(targets); i++) {
		if (!strcmp(name, targets[i].name)) {
			targets[i].run(text, size);
			return 0;
		}
	}
	abort();
}

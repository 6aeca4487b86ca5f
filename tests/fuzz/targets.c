// SPDX-License-Identifier: GPL-2.0
/* libFuzzer's way into the parser that FUZZ_TARGET names. None measures or writes a file. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "run/run.h"
#include "util/cpuset.h"

#define MAX_WORDS	32

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void fuzz_options(char *text, size_t size)
{
	char *words[MAX_WORDS + 1] = { 0 };
	struct options options;
	int count = 0;

	for (char *rest = text + !!size; rest && count < MAX_WORDS;)
		words[count++] = strsep(&rest, "\n");
	options_parse(&options, (unsigned char)*text % TOOLS, count, words);
	options_free(&options);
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

/* Run @command on the text, as "rtla TOOL WORDS FILE" would. */
static void on_file(int (*command)(const struct options *), enum tool which, const char *line,
		    const char *text, size_t size)
{
	int fd = memfd_create("input", 0), count = 0;
	AUTO_FREE char *copy = xformat("%s /proc/self/fd/%d", line, fd);
	char *words[MAX_WORDS + 1] = { 0 };
	struct options options;

	for (char *rest = copy; rest;)
		words[count++] = strsep(&rest, " ");
	if (write(fd, text, size) != (ssize_t)size ||
	    options_parse(&options, which, count, words) != OPTIONS_RUN)
		abort();
	command(&options);
	options_free(&options);
	close(fd);
}

static void fuzz_trace(char *text, size_t size)
{
	static const struct {
		enum tool tool;
		const char *line;
	} ways[] = {
		{ TOOL_WHY, "--stacks -i" },
		{ TOOL_TOP, "--limit ipi=0,noise=1us/s -i" },
		{ TOOL_HIST, "-i" },
		{ TOOL_WHY, "--json=/dev/null --html /dev/zero -i" },
	};
	size_t way = size % ARRAY_SIZE(ways);

	on_file(replay, ways[way].tool, ways[way].line, text, size);
}

static void fuzz_result(char *text, size_t size)
{
	static const char * const ways[] = {
		"--view top --json=/dev/null --junit /dev/zero",
		"--view hist --bars --prometheus /dev/null",
		"--view why --html /dev/null",
		"--limit p99=1ms,ipi=1/s,availability=99 --allow tick",
	};

	on_file(review, TOOL_REPORT, ways[size % ARRAY_SIZE(ways)], text, size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct {
		const char *name;
		void (*run)(char *text, size_t size);
	} targets[] = {
		{ "options", fuzz_options }, { "cpus", fuzz_cpus }, { "limits", fuzz_limits },
		{ "actions", fuzz_actions }, { "trace", fuzz_trace }, { "result", fuzz_result },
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

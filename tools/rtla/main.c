// SPDX-License-Identifier: GPL-2.0
/* rtla: pick the command, parse its options and run it. */
#include <string.h>

#include "cmd/commands.h"
#include "json/build.h"
#include "version.h"

/* A word of the command line: a command, a group of them whose first is its default, or both. */
struct node {
	const char *name;
	const char *purpose;
	const struct command *command;
	const struct node *children;
};

static const struct node osnoise_modes[] = {
	{ "top", "a table of each CPU's noise and its causes (the default)", &command_osnoise_top },
	{ "hist", "a histogram of each CPU's noise", &command_osnoise_hist },
	{ "why", "who caused each CPU's noise, and what to change", &command_osnoise_why },
	{ 0 }
};

static const struct node timerlat_modes[] = {
	{ "top", "a table of each CPU's timer latency (the default)", &command_timerlat_top },
	{ "hist", "a histogram of each CPU's timer latency", &command_timerlat_hist },
	{ 0 }
};

static const struct node isolation_modes[] = {
	{ "apply", "isolate CPUs now", &command_isolation_apply },
	{ "undo", "take that back", &command_isolation_undo },
	{ "check", "audit, and exit with 2 if anything is to fix", &command_isolation_check },
	{ "export", "write what makes it last", &command_isolation_export },
	{ 0 }
};

static const struct node commands[] = {
	{ "osnoise", "measure the time that CPUs lose, and to what", .children = osnoise_modes },
	{ "hwnoise", "measure the time lost with interrupts off", &command_hwnoise },
	{ "timerlat", "measure how late a task wakes on a timer", .children = timerlat_modes },
	{ "isolation", "audit how CPUs are isolated; apply, undo, check or export that",
	  &command_isolation, isolation_modes },
	{ "info", "tell which ways to measure this machine offers", &command_info },
	{ "report", "show, judge and compare saved results", &command_report },
	{ "monitor", "watch the real program all the time, and keep a log", &command_monitor },
	{ 0 }
};

static const struct node rtla = { "rtla", .children = commands };

static const struct node *find(const struct node *parent, const char *name)
{
	for (const struct node *child = parent->children; child->name; child++) {
		if (!strcmp(child->name, name))
			return child;
	}
	return NULL;
}

static void usage(FILE *out, const struct node *node)
{
	fprintf(out, "\n%s version %s\n\n", node->name, RTLA_VERSION);
	if (node == &rtla)
		fputs(" Usage: rtla COMMAND [<options>]\n\n", out);
	else
		fprintf(out, " Usage: rtla %s [MODE] [<options>]\n\n", node->name);

	for (const struct node *child = node->children; child->name; child++)
		fprintf(out, "    %-11s%s\n", child->name, child->purpose);
	fputs("\n Add --help to one of these for its options.\n", out);
}

static int run_command(const struct command *command, int argc, char **argv)
{
	void *options;
	int code = command_parse(command, argc, argv, &options);

	if (code == OPTIONS_RUN)
		code = command->run(options);
	command_free(command, options);
	return code;
}

/* Returns OPTIONS_RUN unless @word is one that every group of commands answers itself. */
static int answer(const struct node *node, const char *word)
{
	if (!strcmp(word, "-h") || !strcmp(word, "--help")) {
		usage(stdout, node);
		return EXIT_PASSED;
	}
	if (!strcmp(word, "--version")) {
		puts("rtla version " RTLA_VERSION);
		return EXIT_PASSED;
	}
	if (!strcmp(word, "--list-cmds")) {
		for (const struct node *child = node->children; child->name; child++)
			printf("%s ", child->name);
		putchar('\n');
		return EXIT_LISTED;
	}
	return OPTIONS_RUN;
}

int main(int argc, char **argv)
{
	/* A link named after a command stands for it. */
	const struct node *node = argc ? find(&rtla, basename(argv[0])) : NULL;
	int next = 1;

	json_seed();
	for (node = node ? node : &rtla; !node->command; next++) {
		const char *word = next < argc ? argv[next] : "-";
		const struct node *child = find(node, word);
		int code = answer(node, word);

		if (code != OPTIONS_RUN)
			return code;
		if (node != &rtla && word[0] == '-') {
			node = node->children;
			break;
		}
		if (!child) {
			if (next < argc)
				usage_error("unknown command '%s'", word);
			usage(stderr, node);
			return EXIT_USAGE;
		}
		node = child;
	}
	if (node->children && next < argc && !strcmp(argv[next], "--list-cmds"))
		return answer(node, argv[next]);
	if (node->children && next < argc && find(node, argv[next]))
		node = find(node, argv[next++]);
	return run_command(node->command, argc - next, argv + next);
}

// SPDX-License-Identifier: GPL-2.0
/* Warning of limits on causes whose names are probably misspelt. */
#include <fnmatch.h>
#include <string.h>

#include "analysis/advice.h"
#include "machine/process.h"
#include "run/spelling.h"
#include "util/file.h"

struct search {
	char name[LIMIT_SIZE];	/* without its kind, module or number */
	bool found;
	char nearest[NAME_SIZE];
	size_t distance;
};

/* The letters to add, drop, change or swap to get from @a to @b, in either case. */
static size_t edit_distance(const char *a, const char *b)
{
	size_t rows[3][NAME_SIZE + 1] = { 0 }, length = strnlen(b, NAME_SIZE), i;

	for (size_t j = 0; j <= length; j++)
		rows[0][j] = j;
	for (i = 1; a[i - 1]; i++) {
		size_t *row = rows[i % 3];
		const size_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];

		row[0] = i;
		for (size_t j = 1; j <= length; j++) {
			bool same = !strncasecmp(&a[i - 1], &b[j - 1], 1);

			row[j] = min_u64(min_u64(above[j], row[j - 1]) + 1, above[j - 1] + !same);
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				row[j] = min_u64(row[j], two_above[j - 2] + 1);
		}
	}
	return rows[(i - 1) % 3][length];
}

static void consider(void *context, const char *name)
{
	struct search *search = context;
	size_t wanted = strlen(search->name), length = strlen(name), distance;

	if (search->found || !length)
		return;
	/* The advice has patterns among its names. */
	search->found = !fnmatch(search->name, name, FNM_CASEFOLD) ||
			(strchr(name, '*') && !fnmatch(name, search->name, FNM_CASEFOLD));
	if (search->found || max_u64(wanted, length) - min_u64(wanted, length) >= search->distance)
		return;

	distance = edit_distance(search->name, name);
	if (distance < search->distance) {
		search->distance = distance;
		copy_printable(search->nearest, sizeof(search->nearest), name, SIZE_MAX);
	}
}

static void consider_words(struct search *search, char *text)
{
	while (text && !search->found)
		consider(search, strsep(&text, " ,:\t\n"));
}

/* The kinds, the names that the advice knows, and the vectors, which no file lists. */
static void consider_known(struct search *search)
{
	char others[] = "ipi call_function call_function_single irq_work HI NET_TX NET_RX BLOCK IRQ_POLL TASKLET HRTIMER";

	for (enum cause_kind kind = CAUSE_CALL; kind < CAUSE_KINDS; kind++)
		consider(search, cause_kind_name(kind));
	advice_visit_names(consider, search);
	consider_words(search, others);
}

static bool consider_threads(const struct process *process, void *context)
{
	AUTO_FREE struct process *threads = NULL;
	size_t count = threads_read(process->pid, &threads);

	for (size_t i = 0; i < count; i++)
		consider(context, printable(threads[i].name));
	return ((struct search *)context)->found;
}

/* A line is "ADDRESS TYPE NAME", and perhaps a tab and a module. */
static void consider_functions(struct search *search)
{
	FILE *symbols = fopen("/proc/kallsyms", "re");
	char line[512];

	while (symbols && !search->found && fgets(line, sizeof(line), symbols)) {
		char *type = strchr(line, ' ');

		if (type && (type[1] == 't' || type[1] == 'T') && type[2]) {
			type[3 + strcspn(type + 3, ".\t\n")] = '\0';
			consider(search, type + 3);
		}
	}
	if (symbols)
		fclose(symbols);
}

static void consider_machine(struct search *search, const void *unused)
{
	AUTO_FREE char *interrupts = file_read("/proc/interrupts");

	search->found |= interrupts && strchr(search->name, ' ') &&
			 strstr(interrupts, search->name);
	consider_words(search, interrupts);
	if (!search->found)
		process_find(consider_threads, search);
	consider_functions(search);
}

static void consider_cause(struct search *search, const struct cause *cause)
{
	const char *module = cause->id.kind == CAUSE_THREAD ? NULL : strstr(cause->id.name, " [");
	AUTO_FREE char *name = xformat("%.*s", module ? (int)(module - cause->id.name) : NAME_SIZE,
				       cause->id.name);

	consider(search, name);
}

static void consider_report(struct search *search, const void *context)
{
	const struct report *report = context;

	for (size_t i = 0; i < report->results.nr_cpus; i++) {
		const struct cpu_summary *summary =
			report_summary(report, report->results.cpus[i].cpu);

		for (size_t j = 0; summary && j < summary->causes.count; j++)
			consider_cause(search, summary->causes.list[j]);
	}
}

static void consider_fleet(struct search *search, const void *context)
{
	const struct fleet *fleet = context;

	for (size_t i = 0; i < fleet->nr_shared; i++)
		consider_cause(search, &fleet->shared[i]->cause);
}

/* Returns false if @pattern is only a kind. */
static bool search_init(struct search *search, const char *pattern)
{
	const char *name = pattern_kinds(pattern) ? strchr(pattern, ':') : pattern;
	char *end;

	if (!name)
		return false;
	*search = (struct search) { .distance = SIZE_MAX };
	snprintf(search->name, sizeof(search->name), "%s", name + (name != pattern));

	end = strstr(search->name, " [");
	if (end)
		*end = '\0';
	/* "ttyS0:4" ends in a number, which "kworker/1:0" cannot be told from. */
	end = strrchr(search->name, ':');
	if (end && end[1] && !end[1 + strspn(end + 1, "0123456789*")])
		snprintf(end, 2, "*");
	return true;
}

static void check(const struct limits *limits, const char *where,
		  void (*consider_more)(struct search *search, const void *context),
		  const void *context)
{
	for_each_limit(limit, limits) {
		struct search search;

		/* A sender or a unit may be one that runs only now and then. */
		if (limit->kind < LIMIT_CAUSE_COUNT || pattern_sender(limit->pattern) ||
		    (limit->kind == LIMIT_ALLOW && pattern_unit(limit->pattern)) ||
		    !search_init(&search, limit->pattern))
			continue;
		consider_known(&search);
		if (!search.found)
			consider_more(&search, context);
		if (!search.found)
			warning("%s may be misspelt: no function, IRQ or task %s has that name; the nearest is '%s'",
				limit->text, where, search.nearest);
	}
}

void spelling_check_on_machine(const struct limits *limits)
{
	check(limits, "on this machine", consider_machine, NULL);
}

void spelling_check_in_report(const struct limits *limits, const struct report *report)
{
	if (report->summary)
		check(limits, "in the result", consider_report, report);
}

void spelling_check_in_fleet(const struct limits *limits, const struct fleet *fleet)
{
	if (fleet->hosts_with_causes)
		check(limits, "in the results", consider_fleet, fleet);
}

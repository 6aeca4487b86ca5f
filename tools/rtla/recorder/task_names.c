// SPDX-License-Identifier: GPL-2.0
/* The names of tasks, from the kernel's saved_cmdlines: "PID NAME" on each line. */
#include <string.h>
#include <tracefs.h>

#include "recorder/task_names.h"
#include "recorder/tokens.h"

struct task_name {
	pid_t pid;
	char comm[COMM_SIZE];
};

/* Returns the name, or NULL if @line does not start an entry. */
static const char *parse_pid(const char *line, uint64_t *pid)
{
	const char *end = digits_parse(line, pid);

	return end && *end == ' ' && *pid <= INT32_MAX ? end + 1 : NULL;
}

/* A name may hold newlines, so it goes on until a line that starts an entry. */
static void parse(struct task_names *names, const char *text)
{
	while (text && *text) {
		uint64_t pid, next;
		const char *name = parse_pid(text, &pid);
		const char *end = strchrnul(text, '\n');

		while (name && *end && end[1] && !parse_pid(end + 1, &next))
			end = strchrnul(end + 1, '\n');
		if (name) {
			struct task_name *entry = APPEND(names->list, names->count);

			entry->pid = (pid_t)pid;
			comm_copy(entry->comm, name, (size_t)(end - name));
		}
		text = end + !!*end;
	}
}

/*
 * A trace.dat has a copy of that file. libtraceevent's parser stops at a newline in a name, and so
 * loses every name after it. libtracecmd shows the text to nothing but this function, so our
 * definition takes the place of libtraceevent's. It is weak for the static build, which has no
 * libtracecmd.
 */
__attribute__((weak)) int tep_parse_saved_cmdlines(struct tep_handle *tep, const char *buf)
{
	struct task_names names = { 0 };

	parse(&names, buf);
	for (size_t i = 0; i < names.count; i++)
		tep_register_comm(tep, names.list[i].comm, names.list[i].pid);
	free(names.list);
	return 0;
}

static int by_pid(const void *a, const void *b)
{
	return compare_u64((uint64_t)*(const pid_t *)a, (uint64_t)*(const pid_t *)b);
}

static void refresh(struct task_names *names)
{
	AUTO_FREE char *text = tracefs_instance_file_read(NULL, "saved_cmdlines", NULL);

	names->count = 0;
	names->fresh = true;
	parse(names, text);
	if (names->count)
		qsort(names->list, names->count, sizeof(*names->list), by_pid);

	/* A task can imitate another's entry in its own name, and then neither is to be trusted. */
	for (size_t i = 1; i < names->count; i++) {
		if (names->list[i].pid != names->list[i - 1].pid ||
		    !strcmp(names->list[i].comm, names->list[i - 1].comm))
			continue;
		snprintf(names->list[i - 1].comm, COMM_SIZE, UNNAMED_TASK);
		snprintf(names->list[i].comm, COMM_SIZE, UNNAMED_TASK);
	}
}

static const char *look_up(const struct task_names *names, pid_t pid)
{
	const struct task_name *entry =
		names->count ? bsearch(&pid, names->list, names->count, sizeof(*entry), by_pid) :
			       NULL;

	return entry ? entry->comm : UNNAMED_TASK;
}

/* Most events are the sampler's, whose name does not change. */
const char *task_names_find(struct task_names *names, pid_t pid)
{
	if (!pid)
		return "<idle>";
	if (!names->fresh && !is_sampler(look_up(names, pid)))
		refresh(names);
	return look_up(names, pid);
}

// SPDX-License-Identifier: GPL-2.0
/* The undo log's file. A line of JSON adds a step, or strikes one out, so it is only appended to. */
#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "isolation/undo_log.h"
#include "util/file.h"

#define DIRECTORY	"/run/rtla"
#define FILE_NAME	DIRECTORY "/isolation.jsonl"

/* A later rtla may have to undo what this one did, so the file has names and not numbers. */
static const char * const kinds[STEP_KINDS] = {
	"text", "choice", "list", "mask", "controller", "affinity", "repin", "cgroup", "file",
	"command",
};

static bool add_step(struct undo_log *log, const json_t *line)
{
	const char *kind, *target, *value, *old, *needs_empty = NULL;
	json_int_t born_ticks;
	struct step step = { 0 };

	if (json_unpack((json_t *)line, "{s:s,s:s,s:s,s:s,s:I,s?s}", "kind", &kind, "target",
			&target,
			"value", &value,
			"old", &old, "born", &born_ticks, "needs_empty", &needs_empty))
		return false;
	while (step.kind < STEP_KINDS && strcmp(kind, kinds[step.kind]) != 0)
		step.kind++;
	if (step.kind == STEP_KINDS)
		return false;
	*APPEND(log->steps, log->count) = (struct step) {
		step.kind, xformat("%s", target), xformat("%s", value), xformat("%s", old),
		(uint64_t)born_ticks, needs_empty ? xformat("%s", needs_empty) : NULL,
	};
	return true;
}

static void forget(struct undo_log *log, size_t index)
{
	step_free(&log->steps[index]);
	log->steps[index] = (struct step) { STEP_KINDS };
}

static bool read_line(struct undo_log *log, const char *text)
{
	json_t *line = json_loads(text, 0, NULL);
	json_int_t index;
	bool struck = !json_unpack(line, "{sI}", "struck", &index) && (size_t)index < log->count;
	bool valid = struck || add_step(log, line);

	if (struck)
		forget(log, (size_t)index);
	json_decref(line);
	return valid;
}

/* A line that was not finished was never followed by its change. */
static int load(struct undo_log *log)
{
	AUTO_FREE char *text = file_read_fd(log->fd);
	char *rest = text;

	for (size_t number = 1; rest && strchr(rest, '\n'); number++) {
		if (!read_line(log, strsep(&rest, "\n")))
			return fail("line %zu of " FILE_NAME " is damaged, or from a newer rtla",
				    number);
	}
	return !text || ftruncate(log->fd, rest - text) ? fail_errno("cannot use " FILE_NAME) : 0;
}

int undo_log_open(struct undo_log *log)
{
	mkdir(DIRECTORY, 0700);
	*log = (struct undo_log) {
		open(FILE_NAME, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW, 0600),
	};
	if (log->fd < 0)
		return fail_errno("cannot keep the old values in " FILE_NAME);
	if (flock(log->fd, LOCK_EX | LOCK_NB))
		return fail("another rtla isolation apply or undo is at work");
	return load(log);
}

void undo_log_close(struct undo_log *log)
{
	for (size_t i = 0; i < log->count; i++)
		step_free(&log->steps[i]);
	free(log->steps);
	if (log->fd >= 0)
		close(log->fd);
}

/* Takes over @line, which is NULL if a name in it was not UTF-8. */
static int append(struct undo_log *log, json_t *line)
{
	AUTO_FREE char *text = json_dumps(line, JSON_COMPACT);
	off_t end = lseek(log->fd, 0, SEEK_END);
	int error;

	json_decref(line);
	errno = EILSEQ;
	if (text && dprintf(log->fd, "%s\n", text) > (int)strlen(text))
		return 0;
	error = errno;
	errno = ftruncate(log->fd, end) ? errno : error;
	return fail_errno("cannot keep the old values in " FILE_NAME);
}

int undo_log_add(struct undo_log *log, const struct step *step)
{
	json_t *line = json_pack("{s:s,s:s,s:s,s:s,s:I,s:s*}", "kind", kinds[step->kind], "target",
				 step->target,
				 "value", step->value, "old", step->old, "born",
				 (json_int_t)step->born_ticks,
				 "needs_empty", step->needs_empty);

	if (append(log, json_incref(line))) {
		json_decref(line);
		return -1;
	}
	add_step(log, line);
	json_decref(line);
	return 0;
}

int undo_log_strike(struct undo_log *log, size_t index)
{
	forget(log, index);
	for (size_t i = 0; i < log->count; i++) {
		if (log->steps[i].kind != STEP_KINDS)
			return append(log, json_pack("{sI}", "struck", (json_int_t)index));
	}
	log->count = 0;
	return ftruncate(log->fd, 0) ? fail_errno("cannot empty " FILE_NAME) : 0;
}

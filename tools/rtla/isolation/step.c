// SPDX-License-Identifier: GPL-2.0
/* Making one change, checking that it took, and taking it back. */
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "isolation/step.h"
#include "machine/process.h"
#include "util/file.h"

#define SHELL_SAFE	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+,-./:=@_"

void step_free(struct step *step)
{
	free(step->target);
	free(step->value);
	free(step->old);
	free(step->needs_empty);
}

static pid_t thread_of(const struct step *step)
{
	return (pid_t)strtol(step->target, NULL, 10);
}

static char *read_affinity(const struct step *step)
{
	struct process thread;
	AUTO_CPUSET(cpus);

	if (!thread_read(thread_of(step), thread_of(step), &thread) ||
	    thread.born_ticks != step->born_ticks || cpuset_get_affinity(&cpus, thread_of(step)))
		return NULL;
	return cpuset_format(&cpus);
}

/* Turning the controller off would wipe out the cpusets that others have made since. */
static char *read_controller(const struct step *step, const char *text)
{
	AUTO_FREE char *copy = xformat("%s", step->target);
	AUTO_FREE char *pattern = xformat("%s/*/cpuset.cpus", dirname(copy));
	bool used = false;
	glob_t found;

	if (!strstr(text, "cpuset"))
		return xformat("-cpuset");
	if (!glob(pattern, GLOB_NOSORT, NULL, &found)) {
		for (size_t i = 0; i < found.gl_pathc; i++) {
			AUTO_FREE char *cpus = file_read_trimmed(found.gl_pathv[i]);

			used |= cpus && *cpus;
		}
		globfree(&found);
	}
	return xformat(used ? "in use" : "+cpuset");
}

char *step_read(const struct step *step)
{
	AUTO_FREE char *text = NULL;
	AUTO_CPUSET(cpus);

	if (step->kind == STEP_AFFINITY || step->kind == STEP_REPIN)
		return read_affinity(step);
	if (step->kind == STEP_CGROUP)
		return xformat(access(step->target, F_OK) ? "absent" : "present");
	if (step->kind == STEP_FILE)
		return file_read(step->target) ?: xformat("%s", "");

	/*
	 * The workqueues' mask shows what was written less the partitions, and this what was
	 * written.
	 */
	if (step->kind == STEP_MASK) {
		AUTO_FREE char *requested = xformat("%s_requested", step->target);

		text = file_read_trimmed(requested);
	}
	text = text ?: file_read_trimmed(step->target);
	if (text && step->kind == STEP_CONTROLLER)
		return read_controller(step, text);
	if (text && step->kind == STEP_CHOICE && strchr(text, '['))
		return xformat("%.*s", (int)strcspn(strchr(text, '[') + 1, "]"),
			       strchr(text, '[') + 1);
	if (!text || step->kind != STEP_MASK)
		return text ? xformat("%s", text) : NULL;
	cpuset_parse_mask(&cpus, text);
	return cpuset_format_mask(&cpus);
}

static int write_plain_file(const char *path, const char *text)
{
	AUTO_FREE char *copy = xformat("%s", path);
	const char *dir = dirname(copy);
	int fd;

	if (!*text) {
		if (unlink(path))
			return -1;
		/* A drop-in's directory goes with its last file. */
		if (strrchr(dir, '.') && !strcmp(strrchr(dir, '.'), ".d"))
			rmdir(dir);
		return 0;
	}
	mkdir(dir, 0755);
	fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0644);
	return fd < 0 || (dprintf(fd, "%s", text) < 0) | close(fd) ? -1 : 0;
}

static int write_value(const struct step *step, const char *value)
{
	AUTO_FREE char *line = xformat("%s\n", value);
	AUTO_CPUSET(cpus);

	switch (step->kind) {
	case STEP_AFFINITY:
	case STEP_REPIN:
		cpuset_parse(&cpus, value, NULL);
		return cpuset_set_affinity(&cpus, thread_of(step));
	case STEP_CGROUP:
		return strcmp(value, "absent") ? mkdir(step->target, 0755) : rmdir(step->target);
	case STEP_FILE:
		return write_plain_file(step->target, value);
	default:
		return file_write(step->target, line);
	}
}

/* Commands are our own fixed words. They get no terminal, which may have gone with the session. */
static enum step_outcome run_command(const char *command, char **reason)
{
	AUTO_FREE char *line = xformat("%s </dev/null 2>&1", command);
	char output[512] = "", rest[512];
	FILE *pipe;
	int status;

	if (!*command)
		return STEP_NEEDLESS;
	pipe = popen(line, "re");	/* NOLINT(cert-env33-c) */
	if (!pipe) {
		*reason = xformat("%s: %s", command, strerror(errno));
		return STEP_FAILED;
	}
	if (fread(output, 1, sizeof(output) - 1, pipe)) {
		while (fread(rest, 1, sizeof(rest), pipe))
			;
	}
	status = pclose(pipe);
	if (status)
		*reason = printable(xformat("%s: %s", command,
					    *output ? trim(output) : "it failed"));
	return status ? STEP_FAILED : STEP_DONE;
}

static enum step_outcome refused(const struct step *step, const char *value, char **reason)
{
	bool of_thread = step->kind == STEP_AFFINITY || step->kind == STEP_REPIN;

	if (errno == ESRCH)
		return STEP_NEEDLESS;
	*reason = printable(xformat("cannot set %s%s to '%.60s': %s",
				    of_thread ? "the affinity of thread " : "",
				    step->target, value, strerror(errno)));
	return STEP_FAILED;
}

/* The kernel may take a write and do something else, as for a partition that is invalid. */
enum step_outcome step_apply(const struct step *step, char **reason)
{
	AUTO_FREE char *now = NULL;

	if (step->kind == STEP_COMMAND)
		return run_command(step->value, reason);
	if (step->old && !strcmp(step->old, step->value))
		return STEP_NEEDLESS;
	if (!step->old && (step->kind == STEP_AFFINITY || step->kind == STEP_REPIN))
		return STEP_NEEDLESS;
	if (!step->old) {
		*reason = printable(xformat("cannot read %s", step->target));
		return STEP_FAILED;
	}
	if (write_value(step, step->value))
		return refused(step, step->value, reason);

	now = step_read(step);
	if (!now || !strcmp(now, step->value))
		return STEP_DONE;
	write_value(step, step->old);
	*reason = printable(xformat("%s became '%.100s', and not '%.60s'", step->target, now,
				    step->value));
	return STEP_FAILED;
}

static bool has_tasks(const char *cgroup)
{
	AUTO_FREE char *events = xformat("%s/cgroup.events", cgroup);

	return file_has(events, "populated 1");
}

enum step_outcome step_undo(const struct step *step, char **reason)
{
	AUTO_FREE char *now = NULL;

	if (step->needs_empty && has_tasks(step->needs_empty)) {
		*reason = printable(xformat("%s still has tasks, so it stays; end them, and undo again", step->needs_empty));
		return STEP_FAILED;
	}
	if (step->kind == STEP_COMMAND)
		return run_command(step->old, reason);

	now = step_read(step);
	if (!now || !strcmp(now, step->old))
		return STEP_NEEDLESS;
	/* A partition turns invalid by itself, as when its CPUs go offline. */
	if (!strcmp(now, step->value) || (starts_with(now, step->value) && strstr(now, " invalid")))
		return write_value(step, step->old) ? refused(step, step->old, reason) : STEP_DONE;
	*reason = printable(xformat("%s%s has been changed since, to '%.60s'; it was '%.60s'",
				    step->kind == STEP_AFFINITY ? "the affinity of thread " : "",
				    step->target, now, step->old));
	return STEP_LEFT;
}

/* A device or a cgroup may have any name. */
static char *quoted(const char *text)
{
	AUTO_FREE char *inner = xalloc(strlen(text) + 1, sizeof("'\\''"));

	if (*text && !text[strspn(text, SHELL_SAFE)])
		return xformat("%s", text);
	for (char *end = inner; *text; text++)
		end += sprintf(end, *text == '\'' ? "'\\%c'" : "%c", *text);
	return printable(xformat("'%s'", inner));
}

static char *file_command(const char *path, const char *text)
{
	AUTO_FREE char *lines = xformat("%s", text);
	AUTO_FREE char *copy = xformat("%s", path);
	char *command = xformat("mkdir -p %s && printf '%%s\\n'", dirname(copy));

	for (char *rest = trim(lines), *line; (line = strsep(&rest, "\n"));) {
		AUTO_FREE char *before = command;
		AUTO_FREE char *word = quoted(line);

		command = xformat("%s %s%s%s", before, word, rest ? "" : " > ", rest ? "" : path);
	}
	return command;
}

char *step_command(const struct step *step)
{
	AUTO_FREE char *target = quoted(step->target);
	AUTO_FREE char *value = quoted(step->value);

	switch (step->kind) {
	case STEP_AFFINITY:
	case STEP_REPIN:
		return xformat("taskset -pc %s %s", value, target);
	case STEP_CGROUP:
		return xformat("mkdir -p %s", target);
	case STEP_FILE:
		return file_command(step->target, step->value);
	case STEP_COMMAND:
		return xformat("%s", step->value);
	default:
		return xformat("echo %s > %s", value, target);
	}
}

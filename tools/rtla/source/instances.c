// SPDX-License-Identifier: GPL-2.0
/* Making and removing trace instances, and telling whose they are. */
#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "source/instances.h"
#include "util/file.h"

/* All that any rtla makes, ours or upstream's. */
static const char * const rtla_instances[] = {
	"osnoise_top", "osnoise_hist", INSTANCE_TRACE, "timerlat_top", "timerlat_hist",
	"timerlat_aa", NULL
};

static const char * const rtla_programs[] = { "rtla", "osnoise", "hwnoise", "timerlat", NULL };

static bool listed(const char * const *names, const char *name)
{
	while (*names && strcmp(*names, name) != 0)
		names++;
	return *names;
}

int instance_write(struct tracefs_instance *instance, const char *file, const char *text)
{
	char *path = tracefs_instance_get_file(instance, file);
	int err = 0;

	/* tracefs_instance_file_write() loses errno, and truncating "trace" empties it. */
	if (!path || file_write(path, text))
		err = fail_errno("cannot write '%s' to %s", text, path ? path : file);
	tracefs_put_tracing_file(path);
	return err;
}

struct tracefs_instance *instance_create(const char *name)
{
	struct tracefs_instance *instance = tracefs_instance_create(name);

	if (!instance) {
		fail_errno("cannot create the trace instance %s", name);
		return NULL;
	}
	if (instance_write(instance, "tracing_on", "0")) {
		instance_destroy(instance);
		return NULL;
	}
	return instance;
}

int instance_destroy(struct tracefs_instance *instance)
{
	int err = 0;

	if (!instance)
		return 0;

	/* If someone's open file keeps the instance, it must at least stop tracing. */
	if (tracefs_instance_destroy(instance)) {
		err = fail_errno("cannot remove the trace instance %s",
				 tracefs_instance_get_name(instance));
		tracefs_instance_file_write(instance, "tracing_on", "0");
		tracefs_instance_file_write(instance, "events/enable", "0");
	}
	tracefs_instance_free(instance);
	return err;
}

int instances_remove_leftovers(bool verbose)
{
	for (const char * const *name = rtla_instances; *name; name++) {
		if (!tracefs_instance_exists(*name))
			continue;
		debug(verbose, "removing the instance %s, which a dead run left", *name);
		if (instance_destroy(tracefs_instance_alloc(NULL, *name)))
			return -1;
	}
	return 0;
}

/* @name is NULL for the top level. */
static bool has_our_tracer(const char *name)
{
	struct tracefs_instance *instance = name ? tracefs_instance_alloc(NULL, name) : NULL;
	AUTO_FREE char *tracer = NULL;

	if (instance || !name)
		tracer = tracefs_instance_file_read(instance, "current_tracer", NULL);
	tracefs_instance_free(instance);
	return tracer && (!strcmp(trim(tracer), "osnoise") || !strcmp(tracer, "timerlat"));
}

static int refuse_if_by_hand(const char *name, void *unused)
{
	AUTO_FREE char *place = name ? xformat("instances/%s/", name) : xformat("%s", "");

	if ((name && listed(rtla_instances, name)) || !has_our_tracer(name))
		return 0;
	return fail("the tracer is in use, started by hand; to end it: echo nop > %s/%scurrent_tracer",
		    tracefs_tracing_dir(), printable(place));
}

/* Upstream's rtla leaves no mark of being alive, so look for a process of root's by name. */
static bool is_live_rtla(const char *pid)
{
	AUTO_FREE char *path = xformat("/proc/%s/status", pid);
	AUTO_FREE char *status = file_read(path);
	const char *uids = status ? strstr(status, "\nUid:\t") : NULL;

	if (!uids || strstr(status, "\nState:\tZ") || strncmp(strchr(uids + 6, '\t'), "\t0\t", 3))
		return false;
	status[strcspn(status, "\n")] = '\0';
	return listed(rtla_programs, status + strlen("Name:\t"));
}

static pid_t find_live_rtla(void)
{
	DIR *proc = opendir("/proc");
	const struct dirent *entry;
	pid_t found = 0;

	while (proc && !found && (entry = readdir(proc))) {
		pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);

		if (pid && pid != getpid() && is_live_rtla(entry->d_name))
			found = pid;
	}
	if (proc)
		closedir(proc);
	return found;
}

int instances_require_abandoned(void)
{
	pid_t pid;

	if (refuse_if_by_hand(NULL, NULL) || tracefs_instances_walk(refuse_if_by_hand, NULL))
		return -1;

	pid = find_live_rtla();
	return pid ? fail("the tracer is in use by another rtla, PID %d", pid) : 0;
}

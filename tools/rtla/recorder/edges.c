// SPDX-License-Identifier: GPL-2.0
/* Opening a recorder that needs no sampler: BPF, or else a trace instance of this process's own. */
#include <errno.h>
#include <glob.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "recorder/edges.h"
#include "recorder/ftrace.h"

#define INSTANCE_PREFIX	"rtla_watch_"

const char *recorder_choice_name(enum recorder_choice choice)
{
	static const char * const names[RECORDER_CHOICES] = { "auto", "bpf", "ftrace" };

	return names[choice];
}

/* A killed rtla leaves its instance, turned off. A live one has files open, so its own would stay. */
static void remove_leftovers(void)
{
	AUTO_FREE char *pattern = xformat("%s/instances/" INSTANCE_PREFIX "*",
					  tracefs_tracing_dir());
	glob_t found;

	if (glob(pattern, GLOB_NOSORT, NULL, &found))
		return;
	for (size_t i = 0; i < found.gl_pathc; i++) {
		pid_t pid = (pid_t)strtol(strrchr(found.gl_pathv[i], '_') + 1, NULL, 10);

		if (pid > 0 && (pid == getpid() || (kill(pid, 0) && errno == ESRCH)))
			rmdir(found.gl_pathv[i]);
	}
	globfree(&found);
}

static struct recorder *open_ftrace(struct recorder_request request, struct instance *instance)
{
	AUTO_FREE char *name = xformat(INSTANCE_PREFIX "%d", getpid());
	struct recorder *recorder;

	if (geteuid() || !tracefs_tracing_dir()) {
		fail("cannot record with ftrace: %s",
		     geteuid() ? "it needs root" : "tracefs cannot be mounted");
		return NULL;
	}
	remove_leftovers();
	if (instance_create(instance, name) || instance_guard(instance))
		return NULL;

	request.instance = instance->handle;
	recorder = (recorder_ftrace.usable(&request) ? &recorder_ftrace :
		    &recorder_ftrace_text)->open(&request);
	if (!recorder || !instance_write(instance->handle, "tracing_on", "1"))
		return recorder;
	recorder->kind->close(recorder);
	return NULL;
}

struct recorder *edge_recorder_open(enum recorder_choice choice, struct recorder_request request,
				    struct instance *instance)
{
	const struct recorder_kind *bpf = &recorder_bpf_edges;
	struct recorder *recorder = NULL;

	request.needs |= RECORDS_LIVE | RECORDS_EDGES;
	request.follows = true;
	request.clock = "mono";
	if (choice == RECORDER_BPF && !bpf->open)
		fail("this rtla was built without libbpf");
	else if (choice == RECORDER_BPF ||
		 (choice == RECORDER_AUTO && bpf->open && (geteuid() || bpf->usable(&request))))
		recorder = bpf->open(&request);
	return recorder || choice == RECORDER_BPF ? recorder : open_ftrace(request, instance);
}

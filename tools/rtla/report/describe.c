// SPDX-License-Identifier: GPL-2.0
/* The phrases on incidents and culprits that every output shares. */
#include <sched.h>
#include <string.h>

#include "report/describe.h"

#define US_FORMAT	"%" PRIu64 ".%03" PRIu64 " us"
#define US_PARTS(ns)	(ns) / NS_PER_US, (ns) % NS_PER_US

char *when_text(const struct incident_record *record)
{
	AUTO_FREE char *wall = record->wall_ns ? rfc3339_text(record->wall_ns) : NULL;
	AUTO_FREE char *seconds = xformat("%" PRIu64 ".%06" PRIu64 " s",
					  record->time_ns / NS_PER_SEC,
					  record->time_ns % NS_PER_SEC / NS_PER_US);

	return wall ? xformat("%s (monotonic %s)", wall, seconds) :
		      xformat("%s of the trace", seconds);
}

char *work_text(const struct origin *origin)
{
	AUTO_FREE char *queuer = origin_text(CAUSE_WORK, &origin->queuer, false);

	if (!origin->work)
		return NULL;
	return *origin->queuer.comm ? xformat("the work %s, %s", origin->work, queuer) :
				      xformat("the work %s", origin->work);
}

/* A script's subshells have its name, so a name that repeats is given once. */
char *identity_text(const char *comm, const struct identity *identity)
{
	const char *last;
	char *text = NULL;
	size_t size;
	FILE *out;

	if (!identity)
		return NULL;
	out = open_memstream(&text, &size);
	if (!out)
		out_of_memory();

	last = *identity->lineage.program ? identity->lineage.program : comm;
	fputs(comm, out);
	if (strcmp(last, comm) != 0)
		fprintf(out, " of %s", last);
	for (size_t i = 0; i < MAX_PARENTS && *identity->lineage.parents[i]; i++) {
		if (strcmp(identity->lineage.parents[i], last) != 0)
			fprintf(out, ", from %s", identity->lineage.parents[i]);
		last = identity->lineage.parents[i];
	}
	if (*identity->unit)
		fprintf(out, ", in %s", identity->unit);
	else if (strlen(identity->cgroup) > 1)
		fprintf(out, ", in the cgroup %s", identity->cgroup);
	if (fclose(out))
		out_of_memory();

	if (strcmp(text, comm) != 0)
		return text;
	free(text);
	return NULL;
}

char *user_frame_text(const struct user_frame *frame)
{
	const char *object = frame->object ? basename(frame->object) : "an unknown file";
	const char *function = frame->function ?: "an unnamed function";

	return frame->file ? xformat("%s at %s:%" PRIu64, function, frame->file, frame->line) :
			     xformat("%s in %s", function, object);
}

char *slice_culprit_text(const struct slice *slice)
{
	const struct origin *origin = &slice->culprit;
	AUTO_FREE char *who = origin_text(slice->cause.kind, &origin->task, false);
	AUTO_FREE char *work = work_text(origin);

	if (origin->task.pid < 0)
		return NULL;
	if (work)
		return xformat("%s, in %s", who, work);
	return origin->activity ? xformat("%s (%s)", who, origin->activity) : xformat("%s", who);
}

char *slice_full_culprit_text(const struct slice *slice)
{
	const struct task *task = &slice->culprit.task;
	AUTO_FREE char *whose = identity_text(task->comm, task->identity);
	AUTO_FREE char *who = slice_culprit_text(slice);

	return who ? xformat("%s%s%s", who, whose ? ": " : "", whose ?: "") : NULL;
}

char *activities_text(const struct blame *blame)
{
	char *text = NULL;

	for (size_t i = 0; i < blame->nr_activities; i++) {
		AUTO_FREE char *before = text;

		text = xformat("%s%s%s %" PRIu64, before ?: "", before ? ", " : "",
			       blame->activities[i].name, blame->activities[i].count);
	}
	return text;
}

struct brief period_text(uint64_t ns)
{
	static const char * const units[] = { "ns", "us", "ms", "s" };
	double value = (double)ns;
	struct brief brief;
	size_t unit = 0;

	for (; value >= 999.5 && unit + 1 < ARRAY_SIZE(units); unit++)
		value /= 1000;
	snprintf(brief.text, sizeof(brief.text), "every %.*f %s",
		 value < 9.995 ? 2 : value < 99.95, value, units[unit]);
	return brief;
}

const char *policy_name(const struct scheduling *scheduling)
{
	static const char * const names[] = {
		[SCHED_OTHER] = "SCHED_OTHER", [SCHED_FIFO] = "SCHED_FIFO", [SCHED_RR] = "SCHED_RR",
		[SCHED_BATCH] = "SCHED_BATCH", [SCHED_IDLE] = "SCHED_IDLE",
	};

	if (scheduling->prio < 0)
		return "SCHED_DEADLINE";
	if ((size_t)scheduling->policy < ARRAY_SIZE(names) && names[scheduling->policy])
		return names[scheduling->policy];
	return scheduling->prio < NORMAL_PRIO ? "real-time" : "normal";
}

int priority_of(const struct scheduling *scheduling)
{
	if (scheduling->prio < 0)
		return 0;
	return scheduling->prio < NORMAL_PRIO ? NORMAL_PRIO - 1 - scheduling->prio :
						scheduling->prio - NICE_0_PRIO;
}

char *blocker_text(const struct task *task, const struct scheduling *scheduling)
{
	if (!scheduling->known)
		return xformat("%s:%d", task->comm, task->pid);
	if (scheduling->prio < 0)
		return xformat("%s:%d (%s)", task->comm, task->pid, policy_name(scheduling));
	return xformat("%s:%d (%s, %s %d)", task->comm, task->pid, policy_name(scheduling),
		       scheduling->prio < NORMAL_PRIO ? "priority" : "nice",
		       priority_of(scheduling));
}

char *cycle_text(const struct cycle_record *cycle)
{
	const uint64_t *ns = cycle->latency_ns;
	AUTO_FREE char *delay =
		xformat(" (handler delay " US_FORMAT ")", US_PARTS(cycle->delay_ns));
	AUTO_FREE char *thread =
		xformat(", thread latency " US_FORMAT, US_PARTS(ns[LATENCY_THREAD]));
	AUTO_FREE char *user = xformat(", user latency " US_FORMAT, US_PARTS(ns[LATENCY_USER]));

	return xformat("cycle %" PRIu64 ": IRQ latency " US_FORMAT "%s%s%s", cycle->seqnum,
		       US_PARTS(ns[LATENCY_IRQ]), cycle->has_delay ? delay : "",
		       cycle->reached >= LATENCY_THREAD ? thread : "",
		       cycle->reached >= LATENCY_USER ? user : "");
}

char *blocking_text(const struct cycle_record *cycle)
{
	AUTO_FREE char *blocker = blocker_text(&cycle->blocker, &cycle->scheduling);

	if (!cycle->blocker.pid)
		return NULL;
	return cycle->has_blocking ? xformat("blocking thread %s, for " US_FORMAT, blocker,
					     US_PARTS(cycle->blocking_ns)) :
				     xformat("blocking thread %s", blocker);
}

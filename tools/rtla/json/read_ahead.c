// SPDX-License-Identifier: GPL-2.0
/* A summary of many hosts spends nearly all its time in parsing, so that is done in parallel. */
#include "json/read_ahead.h"

void read_ahead_init(struct read_ahead *ahead, const char * const *paths, size_t count,
		     const struct selection *selection)
{
	AUTO_CPUSET(ours);

	*ahead = (struct read_ahead) { paths, count, *selection };
	if (selection->summary && !cpuset_get_affinity(&ours, 0) && cpuset_count(&ours) > 1)
		ahead->depth = min_u64(cpuset_count(&ours) + 1, MAX_READ_AHEAD);
}

static void *read_one(void *context)
{
	struct read_job *job = context;

	return load_quietly(job->path, &job->selection);
}

struct saved *read_ahead_take(struct read_ahead *ahead, size_t index)
{
	struct read_job *job;
	void *saved = NULL;

	if (!ahead->depth || index >= ahead->count)
		return NULL;
	for (; ahead->started < min_u64(index + ahead->depth, ahead->count); ahead->started++) {
		job = &ahead->jobs[ahead->started % ahead->depth];
		*job = (struct read_job) { ahead->paths[ahead->started], ahead->selection };
		job->running = !pthread_create(&job->thread, NULL, read_one, job);
	}
	job = &ahead->jobs[index % ahead->depth];
	if (job->running)
		pthread_join(job->thread, &saved);
	return saved;
}

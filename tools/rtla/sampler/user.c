// SPDX-License-Identifier: GPL-2.0
/* The plain user-space sampler: the loop, and counts from /proc. */
#include "sampler/proc_counts.h"
#include "sampler/spinners.h"

struct user {
	struct sampler sampler;
	struct spinners spinners;
	struct proc_counts counts;
};

static struct user *user_of(struct sampler *sampler)
{
	return (struct user *)sampler;
}

static int user_arm(struct sampler *sampler)
{
	spinners_arm(&user_of(sampler)->spinners);
	proc_counts_clear(&user_of(sampler)->counts);
	return 0;
}

/* /proc is read inside the windows, so waking the spinners is not counted. */
static int user_pause(struct sampler *sampler)
{
	proc_counts_stop(&user_of(sampler)->counts);
	spinners_pause(&user_of(sampler)->spinners);
	return 0;
}

static int user_acknowledge(struct sampler *sampler)
{
	spinners_acknowledge(&user_of(sampler)->spinners);
	return 0;
}

static int user_start(struct sampler *sampler)
{
	struct user *user = user_of(sampler);

	proc_counts_update(&user->counts);
	spinners_start(&user->spinners);
	proc_counts_start(&user->counts);
	return 0;
}

static int user_service(struct sampler *sampler, struct stop *stop)
{
	struct user *user = user_of(sampler);

	spinners_service(&user->spinners, stop);
	if (stop->reason && !sampler->continues)
		proc_counts_stop(&user->counts);
	else if (stop->reason || monotonic_ns() - user->counts.counted_ns >= PROC_COUNT_NS)
		proc_counts_update(&user->counts);
	return 0;
}

static int user_read(struct sampler *sampler, struct results *results, bool all)
{
	struct user *user = user_of(sampler);

	proc_counts_update(&user->counts);
	spinners_read(&user->spinners, results, all);
	proc_counts_read(&user->counts, sampler->settings, results);
	return 0;
}

static int user_close(struct sampler *sampler)
{
	struct user *user = user_of(sampler);

	spinners_close(&user->spinners);
	instrument_free(&sampler->instrument);
	proc_counts_free(&user->counts);
	free(user);
	return 0;
}

static const struct sampler_ops user_ops = {
	.arm		= user_arm,
	.start		= user_start,
	.acknowledge	= user_acknowledge,
	.pause		= user_pause,
	.service	= user_service,
	.read		= user_read,
	.close		= user_close,
};

static struct sampler *user_open(const struct sampler_request *request)
{
	struct user *user = xalloc(1, sizeof(*user));

	user->sampler = sampler_of(&user_ops, request);
	user->sampler.kind = &sampler_user;
	user->sampler.counts_from_proc = true;
	proc_counts_init(&user->counts, &request->placement->cpus);

	if (spinners_open(&user->spinners, &user->sampler, NULL)) {
		user_close(&user->sampler);
		return NULL;
	}
	user->sampler.poll_ns = user->sampler.poll_ns ?: PROC_COUNT_NS;
	return &user->sampler;
}

static struct obstacle user_obstacle(bool prepare)
{
	return (struct obstacle) { 0 };
}

const struct sampler_kind sampler_user = {
	.choice		= SOURCE_USER,
	.title		= "the user-space sampler",
	.loops_in_user_space = true,
	.obstacle	= user_obstacle,
	.open		= user_open,
};

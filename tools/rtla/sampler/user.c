// SPDX-License-Identifier: GPL-2.0
/* The plain user-space sampler: the loop, and counts from /proc. */
#include <string.h>

#include "sampler/spinners.h"

/* What a row of /proc/interrupts gains after the last reading is lost if the row then goes. */
#define COUNT_NS	NS_PER_SEC

struct user {
	struct sampler sampler;
	struct spinners spinners;
	struct results counted;
	struct proc_table interrupts;
	struct proc_table softirqs;
	uint64_t counted_ns;	/* when those were last read; 0 unless sampling */
};

static struct user *user_of(struct sampler *sampler)
{
	return (struct user *)sampler;
}

static void add_gain(void *context, int cpu, const struct proc_row *row, uint32_t more)
{
	struct cpu_results *counted = results_find(context, (uint64_t)cpu);

	for (enum counter counter = 0; counter < COUNTERS; counter++)
		counted->count[counter] += row->counters & BIT(counter) ? more : 0;
}

static void count_interrupts(struct user *user)
{
	const struct proc_visitor visitor = { add_gain, &user->counted };

	if (!user->counted_ns)
		return;
	user->counted_ns = monotonic_ns();
	proc_table_read(&user->interrupts, &visitor);
	proc_table_read(&user->softirqs, &visitor);
	for (size_t i = 0; i < user->counted.nr_cpus; i++) {
		struct cpu_results *cpu = &user->counted.cpus[i];

		cpu->uncounted.rows_changed = proc_table_missed(&user->interrupts, cpu->cpu);
	}
}

static int user_arm(struct sampler *sampler)
{
	struct user *user = user_of(sampler);

	spinners_arm(&user->spinners);
	for (size_t i = 0; i < user->counted.nr_cpus; i++)
		user->counted.cpus[i] = (struct cpu_results) { .cpu = user->counted.cpus[i].cpu };
	return 0;
}

/* /proc is read inside the windows, so waking the spinners is not counted. */
static int user_pause(struct sampler *sampler)
{
	struct user *user = user_of(sampler);

	count_interrupts(user);
	user->counted_ns = 0;
	spinners_pause(&user->spinners);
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

	count_interrupts(user);
	spinners_start(&user->spinners);
	proc_table_read(&user->interrupts, NULL);
	proc_table_read(&user->softirqs, NULL);
	user->counted_ns = monotonic_ns();
	return 0;
}

static int user_service(struct sampler *sampler, struct stop *stop)
{
	struct user *user = user_of(sampler);

	spinners_service(&user->spinners, stop);
	if (stop->reason || monotonic_ns() - user->counted_ns >= COUNT_NS)
		count_interrupts(user);
	if (stop->reason && !sampler->continues)
		user->counted_ns = 0;
	return 0;
}

static int user_read(struct sampler *sampler, struct results *results, bool all)
{
	struct user *user = user_of(sampler);
	const struct settings *settings = sampler->settings;

	count_interrupts(user);
	spinners_read(&user->spinners, results, all);
	evidence_checked(&results->evidence[PROOF_LOSS]);
	results->unknown = ~(user->interrupts.known | user->softirqs.known);
	/* /proc goes on counting between the windows. */
	if (settings->runtime_ns < settings->period_ns)
		results->unknown = ~0U;

	for (size_t i = 0; i < results->nr_cpus; i++) {
		struct cpu_results *cpu = &results->cpus[i];

		memcpy(cpu->count, user->counted.cpus[i].count, sizeof(cpu->count));
		cpu->uncounted = user->counted.cpus[i].uncounted;
	}
	return 0;
}

static int user_close(struct sampler *sampler)
{
	struct user *user = user_of(sampler);

	spinners_close(&user->spinners);
	instrument_free(&sampler->instrument);
	proc_table_free(&user->interrupts);
	proc_table_free(&user->softirqs);
	results_free(&user->counted);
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
	const struct placement *placement = request->placement;
	struct user *user = xalloc(1, sizeof(*user));

	user->sampler = sampler_of(&user_ops, request);
	user->sampler.kind = &sampler_user;
	user->sampler.counts_from_proc = true;
	proc_table_init(&user->interrupts, PROC_INTERRUPTS, &placement->cpus);
	proc_table_init(&user->softirqs, PROC_SOFTIRQS, &placement->cpus);
	results_init(&user->counted, &placement->cpus);

	if (spinners_open(&user->spinners, &user->sampler, NULL)) {
		user_close(&user->sampler);
		return NULL;
	}
	user->sampler.poll_ns = user->sampler.poll_ns ?: COUNT_NS;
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

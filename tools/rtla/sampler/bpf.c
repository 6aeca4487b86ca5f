// SPDX-License-Identifier: GPL-2.0
/* The BPF sampler: the user-space loop finds the gaps, and probes count what ran in them. */
#include "sampler/bpf_counts.h"
#include "sampler/bpf_watch.h"
#include "sampler/spinners.h"

struct bpf_loop {
	struct bpf_sampler bpf;
	struct spinners spinners;
};

static struct spinners *spinners_of(struct sampler *sampler)
{
	return &((struct bpf_loop *)sampler)->spinners;
}

static int loop_arm(struct sampler *sampler)
{
	spinners_arm(spinners_of(sampler));
	bpf_sampler_arm(bpf_sampler_of(sampler));
	return 0;
}

static int loop_start(struct sampler *sampler)
{
	if (sampler_record(sampler, true))
		return -1;
	spinners_start(spinners_of(sampler));
	return 0;
}

static int loop_acknowledge(struct sampler *sampler)
{
	spinners_acknowledge(spinners_of(sampler));
	return 0;
}

/* A loop that was starved and killed has left its window open. */
static int loop_pause(struct sampler *sampler)
{
	spinners_pause(spinners_of(sampler));
	cpuset_for_each(cpu, &sampler->placement->cpus)
		bpf_sampler_of(sampler)->probes.cpus[cpu].sampling = false;
	return sampler_record(sampler, false);
}

static int loop_service(struct sampler *sampler, struct stop *stop)
{
	spinners_service(spinners_of(sampler), stop);
	return stop->reason ? sampler_record(sampler, false) : 0;
}

static int loop_read(struct sampler *sampler, struct results *results, bool all)
{
	const struct bpf_sampler *bpf = bpf_sampler_of(sampler);

	spinners_read(spinners_of(sampler), results, all);
	bpf_sampler_describe(bpf, results);
	for (size_t i = 0; i < results->nr_cpus; i++) {
		struct cpu_results *cpu = &results->cpus[i];
		const struct probe_cpu *counted = &bpf->probes.cpus[cpu->cpu];

		bpf_set_counts(cpu, (const uint64_t *)counted->count, counted->ipis);
		if (all && sampler->settings->hist.ipi_only)
			bpf_read_histogram(bpf, cpu, 0);
	}
	return 0;
}

static int loop_close(struct sampler *sampler)
{
	int err;

	spinners_close(spinners_of(sampler));
	err = bpf_sampler_close(bpf_sampler_of(sampler));
	free(sampler);
	return err;
}

static const struct sampler_ops loop_ops = {
	.arm		= loop_arm,
	.start		= loop_start,
	.acknowledge	= loop_acknowledge,
	.pause		= loop_pause,
	.service	= loop_service,
	.read		= loop_read,
	.prepare_trace	= sampler_prepare_plain_trace,
	.close		= loop_close,
};

/* Only the verifier can tell for sure that a kernel takes the probes, so auto may yet fall back. */
static struct sampler *do_without_probes(struct bpf_loop *loop,
					 const struct sampler_request *request)
{
	bool falls_back = request->choice == SOURCE_AUTO && !request->needs;

	if (falls_back)
		warning("%s, so falling back to the user-space sampler", loop->bpf.probes.error);
	else
		fail("%s", loop->bpf.probes.error);
	loop_close(&loop->bpf.sampler);
	return falls_back ? sampler_user.open(request) : NULL;
}

/* The loops are forked before the probes are attached, so that they hold no link open. */
static struct sampler *bpf_open(const struct sampler_request *request)
{
	struct bpf_loop *loop;
	struct probes *probes;

	if (request->placement->nr_tasks)
		return bpf_watch_open(request);

	loop = xalloc(1, sizeof(*loop));
	probes = &loop->bpf.probes;
	if (bpf_sampler_load(&loop->bpf, &loop_ops, request))
		return do_without_probes(loop, request);
	if (spinners_open(&loop->spinners, &loop->bpf.sampler, &(struct loop_probes) {
		probes->cpus, probes->config.records ? probes->records : NULL,
	})) {
		loop_close(&loop->bpf.sampler);
		return NULL;
	}
	return probes_attach(probes) ? do_without_probes(loop, request) : &loop->bpf.sampler;
}

static struct obstacle bpf_sampler_obstacle(bool prepare)
{
	return (struct obstacle) { bpf_obstacle(prepare) };
}

const struct sampler_kind sampler_bpf = {
	.choice		= SOURCE_BPF,
	.title		= "the BPF sampler",
	.abilities	= WATCHES_THREADS | EMITS_EVENTS | SAVES_TRACES | SEES_EACH_IPI,
	.loops_in_user_space = true,
	.obstacle	= bpf_sampler_obstacle,
	.open		= bpf_open,
};

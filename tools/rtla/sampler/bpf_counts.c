// SPDX-License-Identifier: GPL-2.0
/* The totals that the BPF probes keep, which a slow reader cannot lose. */
#include <string.h>

#include "recorder/recorder.h"
#include "sampler/bpf_counts.h"

static void clear_histograms(struct bpf_sampler *bpf)
{
	const struct hist_settings *settings = &bpf->sampler.settings->hist;
	size_t slots = tally_hist_size(settings) / sizeof(*bpf->probes.buckets);

	for (size_t i = 0; bpf->probes.histograms &&
	     i < cpuset_count(&bpf->sampler.placement->cpus);
	     i++)
		tally_hist_init(&bpf->probes.histograms[i], bpf->probes.buckets + i * slots,
				settings);
}

int bpf_sampler_load(struct bpf_sampler *bpf, const struct sampler_ops *ops,
		     const struct sampler_request *request)
{
	const struct probes_request wanted = {
		&request->placement->cpus, request->settings,
		.watches = request->placement->nr_tasks, .records = request->recorder_needs,
		.continues = request->continues, .buffer_kb = request->recorder_kb,
		.all_work = request->recorder_needs & RECORDS_WORKERS,
		.stacks = request->recorder_needs & RECORDS_STACKS,
	};

	bpf->sampler = sampler_of(ops, request);
	bpf->sampler.continues = request->continues;
	bpf->sampler.probes = request->recorder_needs ? &bpf->probes : NULL;
	if (request->needs & SAVES_TRACES)
		bpf->probes.error = sampler_clear_saved_trace();
	if (bpf->probes.error || probes_load(&bpf->probes, &wanted))
		return -1;
	clear_histograms(bpf);
	return 0;
}

int bpf_sampler_close(struct bpf_sampler *bpf)
{
	int err = sampler_remove_traces(&bpf->sampler);

	instrument_free(&bpf->sampler.instrument);
	probes_close(&bpf->probes);
	return err;
}

void bpf_sampler_arm(struct bpf_sampler *bpf)
{
	const struct settings *settings = bpf->sampler.settings;
	struct probe_control *control = bpf->probes.control;

	cpuset_for_each(number, &bpf->sampler.placement->cpus) {
		struct probe_cpu *cpu = &bpf->probes.cpus[number];

		memset(cpu->count, 0, sizeof(cpu->count));
		cpu->ipis = 0;
	}
	clear_histograms(bpf);
	control->stop_single_ns = settings->stop_single_ns;
	control->stop_total_ns = settings->stop_total_ns;
	control->stop_ipis = (uint64_t)settings->stop_ipis;
	bpf->missed_before = probes_missed(&bpf->probes, true);
}

void bpf_sampler_describe(const struct bpf_sampler *bpf, struct results *results)
{
	uint64_t missed = probes_missed(&bpf->probes, true) - bpf->missed_before;

	results->unknown = NOT_IN_ENTRY;
#ifndef __x86_64__
	results->unknown |= BIT(COUNT_NMI);
#endif
	evidence_checked(&results->evidence[PROOF_LOSS]);
	if (missed)
		evidence_failed(&results->evidence[PROOF_LOSS],
				"the kernel skipped a BPF probe that counts, %" PRIu64 " times",
				missed);
	spared_irqs_check(&bpf->probes.spared, &results->evidence[PROOF_LOSS]);
}

void bpf_set_counts(struct cpu_results *cpu, const uint64_t count[PROBE_LEVELS], uint64_t ipis)
{
	cpu->count[COUNT_THREAD] = count[PROBE_THREAD];
	cpu->count[COUNT_SOFTIRQ] = count[PROBE_SOFTIRQ];
	cpu->count[COUNT_IRQ] = count[PROBE_IRQ];
	cpu->count[COUNT_NMI] = count[PROBE_NMI];
	cpu->count[COUNT_IPI] = ipis;
}

void bpf_read_histogram(const struct bpf_sampler *bpf, struct cpu_results *cpu, uint64_t more_ns)
{
	size_t index = bpf->probes.cpus[cpu->cpu].index;
	struct osnoise_hist copy = bpf->probes.histograms[index];
	AUTO_FREE struct osnoise_hist_slot *slots = xalloc(copy.nr_slots, sizeof(*slots));

	copy.slots = memcpy(slots, bpf->probes.buckets + index * copy.nr_slots,
			    copy.nr_slots * sizeof(*slots));
	if (more_ns)
		osnoise_hist_add(&copy, more_ns);
	tally_hist_export(&copy, &cpu->hist);
}

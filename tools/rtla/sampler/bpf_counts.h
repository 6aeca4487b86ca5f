/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_BPF_COUNTS_H
#define RTLA_BPF_COUNTS_H

#include "bpf/probes.h"
#include "sampler/sampler.h"

/* What the BPF sampler's two forms share: the probes, and reading their totals. */
struct bpf_sampler {
	struct sampler sampler;
	struct probes probes;
	uint64_t missed_before;		/* the probes' count when they were armed */
};

static inline struct bpf_sampler *bpf_sampler_of(struct sampler *sampler)
{
	return (struct bpf_sampler *)sampler;
}

/* Returns -1 with bpf->probes.error set. Either way, call bpf_sampler_close(). */
int bpf_sampler_load(struct bpf_sampler *bpf, const struct sampler_ops *ops,
		     const struct sampler_request *request);
int bpf_sampler_close(struct bpf_sampler *bpf);

/* Clear the counts and the histograms, and turn the limits on. */
void bpf_sampler_arm(struct bpf_sampler *bpf);

/* Say what is unknown, and give the evidence on loss. */
void bpf_sampler_describe(const struct bpf_sampler *bpf, struct results *results);

void bpf_set_counts(struct cpu_results *cpu, const uint64_t count[PROBE_LEVELS], uint64_t ipis);

/* Export the probes' histogram of @cpu, with one more value unless @more_ns is 0. */
void bpf_read_histogram(const struct bpf_sampler *bpf, struct cpu_results *cpu, uint64_t more_ns);

#endif /* RTLA_BPF_COUNTS_H */

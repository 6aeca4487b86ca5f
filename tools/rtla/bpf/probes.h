/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_BPF_PROBES_H
#define RTLA_BPF_PROBES_H

#include "bpf/shared.h"
#include "bpf/support.h"
#include "machine/rare_irqs.h"
#include "model/tally.h"

/*
 * The loaded BPF object, and its maps as memory. Nothing is pinned, so the kernel detaches and
 * frees all of it when rtla ends, however that happens.
 */
struct probes_request {
	const struct cpuset *cpus;
	const struct settings *settings;	/* NULL: only record, and count nothing */
	bool watches;				/* these are as in struct probe_config */
	bool records;
	bool edges;
	bool continues;
	bool all_work;
	bool stacks;
	uint64_t buffer_kb;			/* of each CPU's records, or 0 */
};

struct probes {
	struct probe_config config;
	struct bpf_support support;	/* only if it records */
	unsigned int uses;		/* enum hook_use */
	struct bpf_object *object;
	struct bpf_link **links;
	size_t nr_links;
	struct spared_irqs spared;
	bool hooks_old_sends;		/* in place of the events that an old kernel lacks */
	char *error;			/* why the last operation failed */

	struct probe_control *control;
	struct probe_cpu *cpus;		/* by number */
	size_t nr_cpus;
	struct probe_record *records;
	struct osnoise_hist *histograms;	/* by probe_cpu.index */
	struct osnoise_hist_slot *buckets;
	struct mapped_array {
		void *memory;
		size_t size;
	} mapped[5];
	size_t nr_mapped;
};

/* These two return -1 with @probes->error set. Either way, call probes_close(). */
int probes_load(struct probes *probes, const struct probes_request *request);
int probes_attach(struct probes *probes);
void probes_close(struct probes *probes);

/* With edges, the measured CPUs may change at any time. */
void probes_set_cpus(struct probes *probes, const struct cpuset *cpus);

int probes_map_fd(const struct probes *probes, const char *name);

/*
 * Run a program with one argument on @cpu, which takes an IPI, or here if that is -1. Returns its
 * result, or -1 with errno set.
 */
int probes_run(const struct probes *probes, const char *name, int cpu, uint64_t argument);

/* How often the kernel has skipped a program because it was running on that CPU already. */
uint64_t probes_missed(const struct probes *probes, bool of_totals);

#endif /* RTLA_BPF_PROBES_H */

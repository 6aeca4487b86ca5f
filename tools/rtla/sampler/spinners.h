/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_SPINNERS_H
#define RTLA_SPINNERS_H

#include "bpf/shared.h"
#include "machine/procstat.h"
#include "sampler/sampler.h"

/* The BPF probes' memory, for loops that count with them. */
struct loop_probes {
	struct probe_cpu *cpus;		/* by number */
	struct probe_record *records;	/* NULL if no causes are recorded */
};

/*
 * The user-space loop on every measured CPU, for the samplers that are built on it. Each operation
 * is that of struct sampler_ops, without the counts.
 */
struct spinners {
	struct sampler *sampler;	/* its fd is the control's wake_fd */
	struct spin_control *control;
	struct spinner_process *children;
	size_t spinner_size;
	struct results stolen;		/* by the hypervisor, as /proc/stat tells */
	struct cpu_times *times;
};

/* @probes may be NULL. Either way, call spinners_close(). */
int spinners_open(struct spinners *spinners, struct sampler *sampler,
		  const struct loop_probes *probes);
void spinners_close(struct spinners *spinners);

void spinners_arm(struct spinners *spinners);
void spinners_start(struct spinners *spinners);
void spinners_pause(struct spinners *spinners);
void spinners_acknowledge(struct spinners *spinners);
void spinners_service(struct spinners *spinners, struct stop *stop);
void spinners_read(struct spinners *spinners, struct results *results, bool all);

#endif /* RTLA_SPINNERS_H */

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_BPF_SUPPORT_H
#define RTLA_BPF_SUPPORT_H

#include "util/util.h"

/*
 * Why the probes cannot be used here, or NULL. The caller frees it. Unless @prepare, it only looks,
 * and makes no bpf() call.
 */
char *bpf_obstacle(bool prepare);

/* What the running kernel offers for naming causes. Vendors backport, so no version tells that. */
struct bpf_support {
	bool call_events;	/* csd_queue_cpu and csd_function_entry */
	bool send_events;	/* ipi_send_cpu */
	bool send_functions;	/* x86's, to attach to in their place */
	bool names_addresses;	/* bpf_snprintf() */
	uint32_t interrupt_mask;	/* these three are as in struct probe_config */
	int64_t preempt_count_offset;
	int64_t call_queue_offset;
};

/* This reads the kernel's BTF, which takes some milliseconds. */
struct bpf_support bpf_support_read(void);

bool kernel_is_realtime(void);

#endif /* RTLA_BPF_SUPPORT_H */

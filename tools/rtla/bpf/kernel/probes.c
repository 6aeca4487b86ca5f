// SPDX-License-Identifier: GPL-2.0
/*
 * The BPF object that rtla embeds. Each header has one job, and bpf/hooks.c says which programs a
 * run loads and where it attaches them.
 *
 * Most are raw tracepoint programs, which read the kernel's memory through a helper. One of those
 * can serve many tracepoints. The two that every wake-up on every CPU runs are tp_btf programs,
 * which are tied to one tracepoint, but find the task's CPU without a helper.
 */
#include "bpf/kernel/contexts.h"

/* rtla runs this to name a function without /proc/kallsyms, whose addresses only root can see. */
SEC("raw_tp")
int name_address(__u64 *args)
{
	static const char format[] = "%ps";
	struct probe_control *shared = element(&control, 0);
	__u64 address = args[0];

	if (shared)
		bpf_snprintf(shared->symbol, sizeof(shared->symbol), format, &address,
			     sizeof(address));
	return 0;
}

char probes_license[] SEC("license") = "GPL";

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_BPF_DEFERRED_H
#define RTLA_BPF_DEFERRED_H

/* Wait, for some seconds at most, until the kernel has freed the programs that were closed. */
void bpf_wait_for_deferred_frees(void);

#endif /* RTLA_BPF_DEFERRED_H */

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_BPF_NAMES_H
#define RTLA_BPF_NAMES_H

#include "bpf/probes.h"
#include "model/identity.h"
#include "recorder/symbols.h"

/* Naming what the probes' records give as numbers: functions and cgroups. Set the first two. */
struct bpf_names {
	const struct probes *probes;
	struct stacks *store;
	struct symbols symbols;		/* for a kernel whose BPF cannot name an address */
	struct known_function *functions;	/* these two are caches */
	struct known_identity *identities;
	uint64_t round;
};

/* Returns false if no function can be named. */
bool bpf_names_open(struct bpf_names *names);
void bpf_names_close(struct bpf_names *names);

/* Modules may have come or gone since the last records were named. */
void bpf_names_refresh(struct bpf_names *names);

/* "function", "function [module]" or "". It is valid until the next call. */
const char *bpf_names_function(struct bpf_names *names, uint64_t address);

/* For a RECORD_IDENTITY. It may be NULL. */
const struct identity *bpf_names_identity(struct bpf_names *names,
					  const struct probe_record *record);

#endif /* RTLA_BPF_NAMES_H */

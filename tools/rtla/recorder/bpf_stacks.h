/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_BPF_STACKS_H
#define RTLA_BPF_STACKS_H

#include "model/event.h"
#include "recorder/bpf_names.h"
#include "recorder/bpf_rings.h"

/*
 * The senders' stacks. They are unwound as soon as they come, while the sender's files are most
 * likely still there, and then wait for the records that they belong to.
 */
struct bpf_stacks;

/* NULL after printing the reason. */
struct bpf_stacks *bpf_stacks_open(struct bpf_names *names, const struct cpuset *measured);
void bpf_stacks_close(struct bpf_stacks *stacks);

/* What they will lack on this machine, or NULL. */
const char *bpf_stacks_note(const struct bpf_stacks *stacks);

void bpf_stacks_read(struct bpf_stacks *stacks);

/* Fill in the stacks of an EVENT_STACK, for the record at @cursor. Returns false if they are lost. */
bool bpf_stacks_find(struct bpf_stacks *stacks, const struct bpf_cursor *cursor,
		     struct event *event);

#endif /* RTLA_BPF_STACKS_H */

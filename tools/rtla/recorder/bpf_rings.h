/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_BPF_RINGS_H
#define RTLA_BPF_RINGS_H

#include "bpf/probes.h"
#include "recorder/merge.h"

/* Where one ring is being read. */
struct bpf_cursor {
	struct probe_record record;	/* a copy of the latest that was fetched */
	uint64_t position;		/* of that record, in the ring */
	bool follows_loss;
	int cpu;
	const struct probe_ring *ring;
	uint64_t tail;			/* the position of the next to fetch */
	uint64_t head;			/* as it was at the last poll */
	bool queued;			/* in the merge */
};

/* Reads the probes' rings of all CPUs, in time order. */
struct bpf_rings {
	const struct probes *probes;
	struct bpf_cursor *cursors;	/* by the ring's ID */
	size_t count;
	struct merge merge;
	struct bpf_cursor current;
	uint64_t polled_ns;		/* later records wait for the next poll */
	uint64_t lost;
};

void bpf_rings_open(struct bpf_rings *rings, const struct probes *probes);
void bpf_rings_close(struct bpf_rings *rings);

/* Skip all that has been written, without counting it as lost. */
void bpf_rings_skip(struct bpf_rings *rings);

/* Look for new records. */
void bpf_rings_poll(struct bpf_rings *rings);

/* The oldest record that is not later than @until_ns, or NULL. It is valid until the next call. */
const struct bpf_cursor *bpf_rings_next(struct bpf_rings *rings, uint64_t until_ns);

#endif /* RTLA_BPF_RINGS_H */

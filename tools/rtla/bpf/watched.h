/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_BPF_WATCHED_H
#define RTLA_BPF_WATCHED_H

#include "bpf/probes.h"

/* What the probes know of a watched thread, as if a probe had run just now. */
struct watched {
	struct probe_watch watch;	/* its totals include the gap that is still open */
	uint64_t count[PROBE_LEVELS];
	uint64_t ipis;
	uint64_t runtime_ns;
	uint64_t time_ns;		/* now, or the end of the measured time */

	/* The thread that has the CPU, if that is in the way of the watched one */
	bool held;
	uint64_t held_from_ns;
	uint64_t held_ns;		/* without the interrupts since then */
};

/* This only reads shared memory, so the watched CPU notices nothing. */
struct watched watched_read(const struct probes *probes, int cpu);

#endif /* RTLA_BPF_WATCHED_H */

// SPDX-License-Identifier: GPL-2.0
/* In place of the BPF sampler and the BPF recorders. */
#include "recorder/recorder.h"
#include "sampler/sampler.h"

static struct obstacle not_built(bool prepare)
{
	return (struct obstacle) { xformat("this rtla was built without libbpf") };
}

const struct sampler_kind sampler_bpf = { SOURCE_BPF, "the BPF sampler", .obstacle = not_built };

/* With no abilities, they are never chosen. */
const struct recorder_kind recorder_bpf, recorder_bpf_edges, recorder_bpf_with_tracer;

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_SAMPLER_BPF_WATCH_H
#define RTLA_SAMPLER_BPF_WATCH_H

#include "sampler/sampler.h"

/* The BPF sampler for a placement with watched threads. NULL after printing the reason. */
struct sampler *bpf_watch_open(const struct sampler_request *request);

#endif /* RTLA_SAMPLER_BPF_WATCH_H */

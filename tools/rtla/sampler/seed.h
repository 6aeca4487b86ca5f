/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_SAMPLER_SEED_H
#define RTLA_SAMPLER_SEED_H

#include "analysis/follow.h"
#include "util/cpuset.h"

/* Tell @follower of the threads that are on @cpus already, and of which one has each CPU. */
void seed_follower(struct follower *follower, const struct cpuset *cpus, uint64_t now_ns);

#endif

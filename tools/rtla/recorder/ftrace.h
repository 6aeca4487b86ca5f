/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_FTRACE_H
#define RTLA_FTRACE_H

#include "recorder/recorder.h"

extern const struct recorder_kind recorder_ftrace, recorder_ftrace_text;

/* The instance that one of those reads. */
struct tracefs_instance *ftrace_instance(struct recorder *recorder);

/* For a sampler with no events of its own: record those from which -i can work out the noise. */
int ftrace_enable_ordinary(struct tracefs_instance *instance, const struct cpuset *cpus);

#endif /* RTLA_FTRACE_H */

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_JSON_WORKLOAD_H
#define RTLA_JSON_WORKLOAD_H

#include "json/build.h"
#include "json/get.h"

/* @followed is results.follows_threads, which the second returns. */
json_t *workload_json(const struct thread_results *thread, bool syscalls, bool followed);
bool get_workload(struct decoder *decoder, const json_t *object, struct thread_results *thread);

#endif

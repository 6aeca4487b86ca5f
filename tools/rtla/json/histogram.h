/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_JSON_HISTOGRAM_H
#define RTLA_JSON_HISTOGRAM_H

#include "json/build.h"
#include "json/get.h"

json_t *histogram_json(const struct histogram *hist);

/* Returns false if @cpu has none. */
bool get_histogram(struct decoder *decoder, const json_t *cpu, struct histogram *hist);

#endif

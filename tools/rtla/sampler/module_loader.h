/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_MODULE_LOADER_H
#define RTLA_MODULE_LOADER_H

#include "sampler/sampler.h"

/* Load the module if @prepare, and otherwise only look. Returns what keeps it from being loaded. */
struct obstacle module_load(bool prepare);

#endif /* RTLA_MODULE_LOADER_H */

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_INSTANCES_H
#define RTLA_INSTANCES_H

#include <tracefs.h>

#include "util/util.h"

/* The trace instances of a run. They have upstream's names. Failures print their reason. */

#define INSTANCE_TRACE	"osnoise_trace"

/* A new instance that is not recording, or NULL. */
struct tracefs_instance *instance_create(const char *name);

/* Remove and free it. NULL is allowed. */
int instance_destroy(struct tracefs_instance *instance);

int instance_write(struct tracefs_instance *instance, const char *file, const char *text);

/* Remove the instances that dead runs left. The caller must know that none is alive. */
int instances_remove_leftovers(bool debug);

/*
 * The tracer is running, and not for us. Fail, saying who has it, unless it was
 * left by a dead rtla.
 */
int instances_require_abandoned(void);

#endif /* RTLA_INSTANCES_H */

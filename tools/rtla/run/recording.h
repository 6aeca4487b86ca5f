/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_RECORDING_H
#define RTLA_RECORDING_H

#include "source/source.h"

/* The trace that a trace action saves. It is the source's. Failures print their reason. */

/* Can every file that the run may save be written? Call it before anything is set up. */
int recording_check(const struct options *options);

/* Set it up, if any action saves it. */
int recording_open(struct source *source);

/* Forget what was recorded and counted so far. */
int recording_clear(const struct source *source);

/* @file may be NULL, for the default. */
int recording_save(const struct source *source, const char *file);

/* Save the histogram of each event that has a hist trigger. */
int recording_save_triggers(const struct source *source);

#endif /* RTLA_RECORDING_H */

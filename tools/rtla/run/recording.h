/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_RECORDING_H
#define RTLA_RECORDING_H

#include "source/source.h"

/* The trace that a trace action saves. Failures print their reason. */
struct recording {
	const struct options *options;
	struct tracefs_instance *instance;	/* NULL if no action saves a trace */
};

/* Can every file that the run may save be written? Call it before anything is set up. */
int recording_check(const struct options *options);

/* Either way, call recording_close(). */
int recording_open(struct recording *recording, const struct options *options,
		   struct source *source);
int recording_close(struct recording *recording);

/* Forget what was recorded and counted so far. */
int recording_clear(const struct recording *recording);
int recording_enable(const struct recording *recording, bool on);

/* @file may be NULL, for the default. */
int recording_save(const struct recording *recording, const char *file);

/* Save the histogram of each event that has a hist trigger. */
int recording_save_triggers(const struct recording *recording);

#endif /* RTLA_RECORDING_H */

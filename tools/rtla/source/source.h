/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_SOURCE_H
#define RTLA_SOURCE_H

#include "options/options.h"
#include "settings/placement.h"
#include "stats/results.h"

struct source;
struct tracefs_instance;

/*
 * A way to measure. It is opened paused, with its limits off. Each operation
 * returns 0, or -1 after printing the reason.
 */
struct source_ops {
	/* Turn the limits on, and forget all that was measured. Only while paused. */
	int (*arm)(struct source *source);

	/* Sample, also after a stop. Returns once every CPU is being measured. */
	int (*start)(struct source *source);

	/* Close the open windows, so that they are in the results. */
	int (*pause)(struct source *source);

	/* Deal with whatever woke @fd, without blocking. Fills in @stop if a limit was hit. */
	int (*service)(struct source *source, struct stop *stop);

	/* Bring @results up to date. The histograms are complete only while paused. */
	int (*read)(struct source *source, struct results *results);

	/* Have @instance record the windows, and turn it off at a stop. */
	int (*record)(struct source *source, struct tracefs_instance *instance);

	/* Put everything back, and free the source. */
	int (*close)(struct source *source);
};

struct source {
	const struct source_ops *ops;
	int fd;			/* readable when service() has work */
};

/* NULL after printing the reason. Both arguments must outlive the source. */
struct source *source_open(const struct options *options, const struct placement *placement);

#endif /* RTLA_SOURCE_H */

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_LOAD_H
#define RTLA_LOAD_H

#include "json/decode.h"

/* Reads the saved results in one file, which may hold several, one after another. */
struct loader;

/* What to read of each. All zeros is everything. */
struct selection {
	const struct cpuset *cpus;
	bool summary;		/* only what a verdict and a ranking need */
	bool percentiles;	/* they need these too; set once a saved limit does */
};

/* "-" is standard input. NULL after printing the reason. */
struct loader *loader_open(const char *path);
void loader_close(struct loader *loader);

/*
 * The next result, for saved_free(). At the end it is NULL, and
 * *@failed tells whether a fault was printed.
 */
struct saved *loader_next(struct loader *loader, struct selection *selection, bool *failed);

/* The result of a small plain file that holds only one, or else NULL. It prints nothing. */
struct saved *load_quietly(const char *path, struct selection *selection);

/* Does the file at @path hold a saved result? */
bool looks_saved(const char *path);

#endif /* RTLA_LOAD_H */

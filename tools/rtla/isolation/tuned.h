/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_ISOLATION_TUNED_H
#define RTLA_ISOLATION_TUNED_H

#include "isolation/remedies.h"

/*
 * Finds the profile of a running tuned that sets what @remedy does. NULL if none; the caller frees
 * it.
 */
char *tuned_owner(const struct remedy *remedy);

/* A profile with every remedy that tuned can apply. */
void print_tuned_profile(FILE *out, const struct audit *audit);

#endif

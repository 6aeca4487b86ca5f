/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_RUN_H
#define RTLA_RUN_H

#include "options/options.h"

/* Measure, report and put everything back. Returns the exit code. */
int run(const struct options *options);

/* The same report, from the recording that the options name. */
int replay(const struct options *options);

/* rtla report, rtla info and rtla isolation */
int review(const struct options *options);
int info(const struct options *options);
int isolation(const struct options *options);

#endif /* RTLA_RUN_H */

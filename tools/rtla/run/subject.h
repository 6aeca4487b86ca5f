/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_SUBJECT_H
#define RTLA_SUBJECT_H

#include "report/report.h"
#include "sampler/sampler.h"

/*
 * Begin a live run's @report with what is to be measured: the host, the CPUs and the threads on
 * them. Warns of a busy thread that the sampling loop would compete with.
 */
void subject_describe(struct report *report, const struct settings *settings,
		      const struct placement *placement, bool follows_threads);
void subject_name_source(struct report *report, const struct sampler_kind *kind);

#endif /* RTLA_SUBJECT_H */

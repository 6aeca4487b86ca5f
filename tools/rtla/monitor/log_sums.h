/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_MONITOR_LOG_SUMS_H
#define RTLA_MONITOR_LOG_SUMS_H

#include "json/decode.h"
#include "monitor/lines.h"

/* What to read of a log. Times are since 1970, and 0 stands for the log's own beginning or end. */
struct log_query {
	uint64_t since_ns;
	uint64_t until_ns;
	uint64_t now_ns;
	const struct cpuset *cpus;	/* NULL: all */
	size_t incidents;
};

/* Adds up the periods of a log that lie in the time asked. Set the first two, and zero the rest. */
struct log_sums {
	const struct log_query *query;
	struct saved *saved;

	struct summed_cpu **cpus;	/* by number; NULL for those not seen */
	size_t nr_cpus;
	struct results lost;		/* only its losses and its evidence */
	uint64_t first_ns;		/* of the whole log */
	uint64_t last_ns;
	uint64_t from_ns;		/* of the periods that were added */
	uint64_t started_ns;		/* of the run that the latest of them is from */
	uint64_t covered_ns;		/* up to when */
	uint64_t noise_from_ns;		/* of their noise */
	uint64_t noise_until_ns;
	uint64_t stops;			/* stretches in which the monitor did not run */
};

/* Does any of the period, or of its noise, lie in the time asked? Call this for every period. */
bool log_sums_want(struct log_sums *sums, const struct period_times *times);

/* For a line of totals that is wanted. */
void log_sums_add(struct log_sums *sums, struct decoder *decoder, const json_t *line,
		  const struct period_times *times);

static inline bool log_sums_have_cpu(const struct log_sums *sums, int cpu)
{
	return (size_t)cpu < sums->nr_cpus && sums->cpus[cpu];
}

/* Fill in the results and the evidence, and free the rest. */
void log_sums_finish(struct log_sums *sums);

#endif

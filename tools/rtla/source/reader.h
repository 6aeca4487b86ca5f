/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_READER_H
#define RTLA_READER_H

#include <tracefs.h>

#include "stats/records.h"

/* Reads the records of upstream's tracer from an instance's buffers. It never blocks. */
struct reader;

/* Enable the events and open the buffers of @cpus. NULL after printing the reason. */
struct reader *reader_open(struct tracefs_instance *instance, const struct cpuset *cpus,
			   const struct options *options);
void reader_close(struct reader *reader);

/* BIT(COUNT_*) of what it counts in such a run. */
unsigned int reader_counters(const struct options *options);

/* Pass on what the buffers hold. @records must be for the same CPUs. */
void reader_drain(struct reader *reader, struct records *records);

/* How many records were read since the open. */
uint64_t reader_count(const struct reader *reader);

#endif /* RTLA_READER_H */

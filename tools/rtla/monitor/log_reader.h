/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_MONITOR_LOG_READER_H
#define RTLA_MONITOR_LOG_READER_H

#include "json/decode.h"

/* What to read of a log. Times are since 1970, and 0 stands for the log's own beginning or end. */
struct log_query {
	uint64_t since_ns;
	uint64_t until_ns;
	uint64_t now_ns;
	const struct cpuset *cpus;	/* NULL: all */
	size_t incidents;
};

/* The log in the directory @path as one result, for saved_free(). NULL after printing the reason. */
struct saved *log_read(const char *path, const struct log_query *query);

#endif

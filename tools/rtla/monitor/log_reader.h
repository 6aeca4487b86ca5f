/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_MONITOR_LOG_READER_H
#define RTLA_MONITOR_LOG_READER_H

#include "monitor/log_sums.h"

/* The log in the directory @path as one result, for saved_free(). NULL after printing the reason. */
struct saved *log_read(const char *path, const struct log_query *query);

#endif

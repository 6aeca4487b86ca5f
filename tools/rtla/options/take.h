/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_TAKE_H
#define RTLA_TAKE_H

#include "options/table.h"

#define MAX_US	(INT64_MAX / 1000)

/* For the @take of a struct option. */
#define TAKER(name) \
	int name(const struct option *option, struct options *options, void *field, \
		 const char *text)

TAKER(take_flag);
TAKER(take_text);
TAKER(take_optional);
TAKER(take_integer);
TAKER(take_maybe);
TAKER(take_time);
TAKER(take_whole_us);
TAKER(take_duration);
TAKER(take_cpus);
TAKER(take_priority);
TAKER(take_source);
TAKER(take_auto);
TAKER(take_timerlat_auto);
TAKER(take_aa_only);
TAKER(take_alignment);
TAKER(take_stack_format);
TAKER(take_bpf_action);
TAKER(take_action);
TAKER(take_event);
TAKER(take_filter);
TAKER(take_trigger);
TAKER(take_limit);
TAKER(take_allow);
TAKER(take_output);
TAKER(take_view);
TAKER(take_metric);
TAKER(take_help);
TAKER(take_version);

#endif /* RTLA_TAKE_H */

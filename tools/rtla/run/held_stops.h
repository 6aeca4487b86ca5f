/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_RUN_HELD_STOPS_H
#define RTLA_RUN_HELD_STOPS_H

#include <stdio.h>

#include "util/util.h"

/* The records of stops that are not printed yet. All zeroes is none. */
struct held_stops {
	FILE *stream;
	char *text;
	size_t size;
	uint64_t due_ns;	/* when to print them, or 0 */
};

/* Where to write one more record. */
FILE *held_stops_add(struct held_stops *held);

void held_stops_print(struct held_stops *held);

#endif

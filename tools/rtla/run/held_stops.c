// SPDX-License-Identifier: GPL-2.0
/*
 * A shell action shares our stdout. Upstream's rtla prints nothing between the actions of two
 * stops, so a script may count on their output being joined, even into one line. A stop's record
 * therefore waits for the stops that follow closely, but not so long that a log falls behind.
 */
#include "run/held_stops.h"

#define HOLD_NS	(3 * NS_PER_SEC)

FILE *held_stops_add(struct held_stops *held)
{
	if (!held->stream) {
		held->stream = open_memstream(&held->text, &held->size);
		if (!held->stream)
			out_of_memory();
		held->due_ns = monotonic_ns() + HOLD_NS;
	}
	return held->stream;
}

void held_stops_print(struct held_stops *held)
{
	if (!held->stream)
		return;
	fclose(held->stream);
	fputs(held->text, stdout);
	free(held->text);
	*held = (struct held_stops) { 0 };
}

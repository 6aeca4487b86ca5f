// SPDX-License-Identifier: GPL-2.0
/* In place of recorder/dat.c. */
#include "recorder/dat.h"

int dat_read(const char *path, struct event_stream *stream)
{
	return fail("this rtla was built without libtracecmd, which a trace.dat needs; try: trace-cmd report -t -i %s | rtla ... -i -",
		    path);
}

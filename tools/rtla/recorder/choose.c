// SPDX-License-Identifier: GPL-2.0
/* The table of recorders, the most capable first. A new one needs its own file, and a row here. */
#include "recorder/choose.h"
#include "recorder/ftrace.h"

const struct recorder_kind *recorder_choose(const struct recorder_request *request)
{
	static const struct recorder_kind * const kinds[] = {
		&recorder_bpf, &recorder_bpf_with_tracer, &recorder_ftrace, &recorder_ftrace_text,
		&recorder_file,
	};

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (!(request->needs & ~kinds[i]->abilities) &&
		    (!kinds[i]->usable || kinds[i]->usable(request)))
			return kinds[i];
	}
	return NULL;
}

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_RECORDER_EDGES_H
#define RTLA_RECORDER_EDGES_H

#include "machine/instances.h"
#include "recorder/recorder.h"

enum recorder_choice {
	RECORDER_AUTO,
	RECORDER_BPF,
	RECORDER_FTRACE,
	RECORDER_CHOICES
};

/* As --recorder spells it. */
const char *recorder_choice_name(enum recorder_choice choice);

/*
 * A recorder of the ordinary events, which runs from now on and beside any other rtla. If it is
 * ftrace, it makes @instance, for the caller to destroy. NULL after printing the reason.
 */
struct recorder *edge_recorder_open(enum recorder_choice choice, struct recorder_request request,
				    struct instance *instance);

#endif

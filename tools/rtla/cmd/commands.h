/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_COMMANDS_H
#define RTLA_COMMANDS_H

#include "cmd/parser.h"

/* Each is in the file of its name. main.c lists them. */
extern const struct command command_osnoise_top, command_osnoise_hist, command_osnoise_why;
extern const struct command command_hwnoise, command_timerlat_top, command_timerlat_hist;
extern const struct command command_isolation, command_isolation_apply, command_isolation_undo;
extern const struct command command_isolation_check, command_isolation_export;
extern const struct command command_info, command_report, command_monitor;

#endif /* RTLA_COMMANDS_H */

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_INPUT_H
#define RTLA_INPUT_H

#include "trace/traced.h"

/*
 * Pass on every record of a file: ftrace's text, trace-cmd report's, or a trace.dat.
 * "-" is standard input. Warns of lines that it skips, and returns -1 after printing
 * why the file is of no use. Sets *@no_runtime if the entries lack their runtime.
 */
int input_read(const char *path, struct sink sink, bool *no_runtime);

#endif /* RTLA_INPUT_H */

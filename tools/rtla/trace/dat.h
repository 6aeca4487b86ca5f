/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_DAT_H
#define RTLA_DAT_H

#include "trace/text.h"

/* Give the records of trace-cmd's file @path to @parser, oldest first. */
int dat_read(const char *path, struct text_parser *parser);

#endif /* RTLA_DAT_H */

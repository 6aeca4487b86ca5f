/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_OUTPUT_EXPOSITION_H
#define RTLA_OUTPUT_EXPOSITION_H

#include "model/results.h"

/* The pieces of Prometheus's text format. A sample is begun with its name and one label. */
void print_family(FILE *out, const char *prefix, const char *name, const char *type,
		  const char *help);

/* @text must be printable, or NULL. */
void print_label(FILE *out, const char *key, const char *text);
void end_with_count(FILE *out, uint64_t count);
void end_with_seconds(FILE *out, uint64_t ns);

/* The family interruptions_total. */
void print_interruptions(FILE *out, const char *prefix, const struct results *results);

#endif

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_TABLE_H
#define RTLA_TABLE_H

#include "options/options.h"

enum option_flag {
	OPTION_OPTIONAL	= BIT(0),	/* the value may be left out */
	OPTION_FINAL	= BIT(1),	/* has no --no- form */
	OPTION_OURS	= BIT(2),	/* not in upstream's rtla, so it yields a shared prefix */
	OPTION_REPLAYS	= BIT(3),	/* has a meaning with --input too */
};

/* One row drives parsing, negation and help. */
struct option {
	const char *name;	/* NULL: a heading, with its text in @help */
	char letter;
	const char *value;	/* as help names it; NULL if it takes none */
	unsigned int tools;	/* BIT(TOOL_*) */
	unsigned int flags;
	const char *help;

	/* Returns OPTIONS_RUN or an exit code. @field is at @offset in @options. */
	int (*take)(const struct option *option, struct options *options, void *field,
		    const char *text);
	size_t offset;
	size_t size;

	/* A time's range is in its unit, which is also that of a bare number. */
	int64_t min;
	int64_t max;
	uint64_t unit_ns;
};

extern const struct option option_table[];
extern const size_t option_table_size;

/* Settle what depends on several options. Returns OPTIONS_RUN or an exit code. */
int options_finish(struct options *options);

void options_help(FILE *out, enum tool tool);
void options_list(FILE *out, enum tool tool);

#endif /* RTLA_TABLE_H */

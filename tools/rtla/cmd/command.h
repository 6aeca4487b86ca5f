/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_COMMAND_H
#define RTLA_COMMAND_H

#include "util/value.h"

/* Returned where an exit code would be, if there is something to run. */
#define OPTIONS_RUN	(-1)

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
	unsigned int flags;
	const char *help;

	/* Sets @field, and returns OPTIONS_RUN or an exit code. */
	int (*parse)(const struct option *option, const char *text);
	void *field;
	size_t size;		/* of what --no-NAME restores */

	/* A time's range is in its unit, which is also that of a bare number. */
	int64_t min;
	int64_t max;
	uint64_t unit_ns;

	/* Counts the releases from 0. A prefix keeps meaning the option that had it first. */
	int release;
};

#define HEADING(text)		{ .help = (text) }
#define INTO(_parse, _field)	.parse = (_parse), .field = &(_field), .size = sizeof(_field)
#define RANGE(_min, _max)	.min = (_min), .max = (_max)

struct parser {
	const struct command *command;
	struct option *options;
	void **defaults;		/* what each one's field held when it was added */
	size_t count;

	/* A command that takes operands, or a program after "--", sets these. */
	const char ***operands;
	size_t *nr_operands;
	const char *operand_name;	/* for the help, if they are not files */
	char * const **program;

	const char *live_option;	/* one that was given, and means nothing with --input */
};

/* A command keeps its options in a structure of its own, which starts out as zeros. */
struct command {
	const char *name;		/* as typed, such as "osnoise top" */
	const char *usage;
	const char *purpose;
	size_t size;

	/* Set the defaults, and add the options. */
	void (*declare)(struct parser *parser, void *options);

	/* Settle what depends on several options. Returns OPTIONS_RUN or an exit code. */
	int (*finish)(const struct parser *parser, void *options);
	int (*run)(void *options);
	void (*release)(void *options);
};

#endif /* RTLA_COMMAND_H */

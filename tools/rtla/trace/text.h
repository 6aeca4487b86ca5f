/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_TEXT_H
#define RTLA_TEXT_H

#include "trace/traced.h"

#define TEXT_MAX_LINE	4096
#define STACK_EVENT	"kernel_stack"

/* Turns ftrace's or trace-cmd's text into records. It takes the text in pieces of any size. */
struct text_parser {
	struct sink sink;
	enum stack_format stack_format;	/* for timerlat's stacks */
	uint64_t lines;
	uint64_t records;	/* of any event */
	uint64_t bad_lines;	/* not counting those above the first record */
	uint64_t first_bad_line;
	uint64_t cut_line;	/* the last, if it is a record with no end of line */
	bool no_runtime;	/* there were entries that lack it */

	char line[TEXT_MAX_LINE];
	size_t length;
	bool after_cr;		/* so an LF ends no other line */
	bool in_stack;
	bool stack_cut;
	struct cpuset after_sample;	/* the CPUs whose last record is a timerlat sample */
	struct traced stack_owner;
	char stack[STACK_SIZE];
};

void text_feed(struct text_parser *parser, const char *text, size_t size);
void text_finish(struct text_parser *parser);

/* For a reader that has records before they are text: whether to print one, or to pass it by. */
bool text_wants(const char *event);
void text_pass(struct text_parser *parser, int cpu);

#endif /* RTLA_TEXT_H */

// SPDX-License-Identifier: GPL-2.0
/* A command's help, made from its options. */
#include "cmd/help.h"

#define HELP_COLUMN	26

static void print_option(const struct parser *parser, const struct option *option)
{
	int column = option->letter ? printf("    -%c, --%s", option->letter, option->name) :
				      printf("        --%s", option->name);

	if (option->value)
		column += printf(!(option->flags & OPTION_OPTIONAL) ? " %s" :
				 parser->operands ? "[=%s]" : " [%s]", option->value);
	if (column >= HELP_COLUMN) {
		putchar('\n');
		column = 0;
	}
	printf("%*s%s\n", HELP_COLUMN - column, "", option->help);
}

void help_print(const struct parser *parser)
{
	bool has_headings = !parser->options->name;

	printf("\n Usage: rtla %s [<options>] [-h|--help]%s%s\n\n %s\n%s", parser->command->usage,
	       parser->operands ? " " : "",
	       parser->operands ? parser->operand_name ?: "FILE..." : "",
	       parser->command->purpose,
	       has_headings ? "" : "\n");
	for (size_t i = 0; i < parser->count; i++) {
		if (parser->options[i].name)
			print_option(parser, &parser->options[i]);
		else
			printf("\n %s\n", parser->options[i].help);
	}
	if (has_headings)
		puts("\n A time may carry a unit, such as 500ns or 2ms. --no-NAME undoes an option.\n"
		     " Exit codes: 0 passed, 1 error, 2 limit hit, 129 bad usage.");
}

void help_list_options(const struct parser *parser)
{
	for (size_t i = 0; i < parser->count; i++) {
		if (parser->options[i].name)
			printf("--%s ", parser->options[i].name);
	}
	putchar('\n');
}

// SPDX-License-Identifier: GPL-2.0
/* Help, made from the table of options. */
#include "options/table.h"

#define HELP_COLUMN	26

static const struct {
	const char *name;
	const char *usage;
	const char *purpose;
	const char *operands;
} tools[] = {
	[TOOL_TOP] = { "osnoise top", "osnoise [top]",
		       "Show how much time each CPU loses, and count the causes." },
	[TOOL_HIST] = { "osnoise hist", "osnoise hist",
			"Print a histogram of the gaps in each CPU's time." },
	[TOOL_HWNOISE] = { "hwnoise", "hwnoise",
			   "Show the time that each CPU loses with its interrupts off." },
	[TOOL_WHY] = { "osnoise why", "osnoise why",
		       "Name what disturbed each CPU, who caused it, and what to change." },
	[TOOL_TIMERLAT_TOP] = { "timerlat top", "timerlat [top]",
				"Show how late each CPU's timer interrupt, and the task that it wakes, are." },
	[TOOL_TIMERLAT_HIST] = { "timerlat hist", "timerlat hist",
				 "Print a histogram of how late each CPU's timer is." },
	[TOOL_ISOLATION] = { "isolation", "isolation",
			     "Audit how CPUs are isolated. It measures and changes nothing.\n" },
	[TOOL_INFO] = { "info", "info", "Tell which ways to measure this machine offers.\n" },
	[TOOL_REPORT] = { "report", "report",
			  "Show, judge and compare saved results, or rank those of many hosts.",
			  " FILE..." },
};

const char *tool_name(enum tool tool)
{
	return tools[tool].name;
}

static void print_option(FILE *out, const struct option *option, enum tool tool)
{
	int column = option->letter ? fprintf(out, "    -%c, --%s", option->letter, option->name) :
				      fprintf(out, "        --%s", option->name);

	if (option->value)
		column += fprintf(out, !(option->flags & OPTION_OPTIONAL) ? " %s" :
				       tool == TOOL_REPORT ? "[=%s]" : " [%s]", option->value);
	if (column >= HELP_COLUMN) {
		fputc('\n', out);
		column = 0;
	}
	fprintf(out, "%*s%s\n", HELP_COLUMN - column, "", option->help);
}

void options_help(FILE *out, enum tool tool)
{
	fprintf(out, "\n Usage: rtla %s [<options>] [-h|--help]%s\n\n %s\n", tools[tool].usage,
		tools[tool].operands ? tools[tool].operands : "", tools[tool].purpose);

	for (size_t i = 0; i < option_table_size; i++) {
		const struct option *option = &option_table[i];

		if (!(option->tools & BIT(tool)))
			continue;
		if (option->name)
			print_option(out, option, tool);
		else
			fprintf(out, "\n %s\n", option->help);
	}
	if (tool == TOOL_ISOLATION || tool == TOOL_INFO)
		return;
	fputs("\n A time may carry a unit, such as 500ns or 2ms. --no-NAME undoes an option.\n"
	      " Exit codes: 0 passed, 1 error, 2 limit hit, 129 bad usage.\n", out);
}

void options_list(FILE *out, enum tool tool)
{
	for (size_t i = 0; i < option_table_size; i++) {
		if (option_table[i].name && (option_table[i].tools & BIT(tool)))
			fprintf(out, "--%s ", option_table[i].name);
	}
	fputc('\n', out);
}

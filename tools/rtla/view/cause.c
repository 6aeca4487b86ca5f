// SPDX-License-Identifier: GPL-2.0
/* A cause in a terminal: its name, who is behind it, and the advice. */
#include <string.h>

#include "report/describe.h"
#include "view/cause.h"

#define WIDTH	79

void print_us(FILE *out, int width, uint64_t ns)
{
	fprintf(out, "%*" PRIu64 ".%03" PRIu64, width > 4 ? width - 4 : 1, ns / NS_PER_US,
		ns % NS_PER_US);
}

void print_cause(FILE *out, const struct cause_id *cause)
{
	AUTO_FREE char *text = cause_text(cause, true);

	fputs(text, out);
}

void print_origin(FILE *out, enum cause_kind kind, const struct task *task, bool several)
{
	AUTO_FREE char *text = origin_text(kind, task, several);

	fputs(text, out);
}

void print_identity(FILE *out, int indent, const char *lead, const char *comm,
		    const struct identity *identity)
{
	AUTO_FREE char *text = identity_text(comm, identity);

	if (text)
		fprintf(out, "%*s%s %s\n", indent, "", lead, text);
}

void print_culprit_details(FILE *out, int indent, const struct origin *culprit)
{
	const struct user_stack *user = culprit->user_stack;

	print_identity(out, indent, "that is", culprit->task.comm, culprit->task.identity);
	for (size_t i = 0; culprit->stack && i < culprit->stack->depth; i++)
		fprintf(out, "%*s<- %s\n", indent, "", culprit->stack->frames[i]);
	for (size_t i = 0; user && i < user->depth; i++) {
		AUTO_FREE char *frame = user_frame_text(&user->frames[i]);

		fprintf(out, "%*s<- %s\n", indent, "", frame);
	}
}

static void print_wrapped(FILE *out, int indent, const char *text)
{
	while (*text) {
		size_t length = strlen(text);
		const char *space = length > (size_t)(WIDTH - indent) ?
				    memrchr(text, ' ', (size_t)(WIDTH - indent) + 1) : NULL;

		length = space ? (size_t)(space - text) : length;
		fprintf(out, "%*s%.*s\n", indent, "", (int)length, text);
		text += length + !!space;
	}
}

/* A remedy stays on one line, to be copied. */
void view_advice(FILE *out, int indent, const struct cause *cause, int cpu)
{
	const struct advice *advice = advice_for(cause);
	AUTO_FREE char *remedy = remedy_text(cause, cpu);
	AUTO_FREE char *why = why_text(cause);

	if (!advice)
		return;
	print_wrapped(out, indent, why);
	if (remedy)
		fprintf(out, "%*s%s: %s\n", indent, "", advice->tested ? "Fix" : "Try", remedy);
	if (remedy && cost_text(cause)) {
		AUTO_FREE char *cost = xformat("Cost: %s.", cost_text(cause));

		print_wrapped(out, indent, cost);
	}
}

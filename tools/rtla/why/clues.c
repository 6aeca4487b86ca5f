// SPDX-License-Identifier: GPL-2.0
/* See clues.h. */
#include <string.h>

#include "why/clues.h"

bool clues_take(struct clues *clues, struct clue *found, struct clue *copy)
{
	if (!found)
		return false;
	*copy = *found;
	clues->count--;
	memmove(found, found + 1, (size_t)(clues->list + clues->count - found) * sizeof(*found));
	return true;
}

void clues_add(struct clues *clues, const struct clue *clue)
{
	struct clue oldest;

	if (!clues->list)
		clues->list = xalloc(MAX_CLUES, sizeof(*clue));
	if (clues->count == MAX_CLUES)
		clues_take(clues, clues->list, &oldest);
	clues->list[clues->count++] = *clue;
}

struct clue *clues_find(struct clues *clues, enum clue_kind kind, const char *name, pid_t pid,
			bool newest)
{
	for (size_t i = 0; i < clues->count; i++) {
		struct clue *clue = &clues->list[newest ? clues->count - 1 - i : i];

		if (clue->kind == kind && (pid == ANY_PID || clue->pid == pid) &&
		    (!name || !strcmp(clue->name, name)))
			return clue;
	}
	return NULL;
}

void clues_drop(struct clues *clues, enum clue_kind kind, uint64_t time_ns)
{
	size_t kept = 0;

	for (size_t i = 0; i < clues->count; i++) {
		if (clues->list[i].kind != kind || clues->list[i].time_ns >= time_ns)
			clues->list[kept++] = clues->list[i];
	}
	clues->count = kept;
}

// SPDX-License-Identifier: GPL-2.0
/* One CPU's list of the events that wait for a context to explain. */
#include <string.h>

#include "analysis/pending.h"

/* The oldest and the newest are those that usually go, so the shorter side moves. */
static void remove_event(struct pending *pending, struct pending_event *event)
{
	size_t before = (size_t)(event - pending->list), after = --pending->count - before;

	if (before < after) {
		memmove(pending->list + 1, pending->list, before * sizeof(*event));
		pending->list++;
	} else {
		memmove(event, event + 1, after * sizeof(*event));
	}
}

static void make_room(struct pending *pending)
{
	size_t room = pending->count + pending->count / 2 + 8;
	struct pending_event *storage = xresize(NULL, room, sizeof(*storage));

	if (pending->list)
		memcpy(storage, pending->list, pending->count * sizeof(*storage));
	free(pending->storage);
	pending->storage = storage;
	pending->list = storage;
	pending->room = room;
}

bool pending_claim(struct pending *pending, struct pending_event *found, struct pending_event *copy)
{
	if (!found)
		return false;
	*copy = *found;
	remove_event(pending, found);
	return true;
}

void pending_add(struct pending *pending, const struct pending_event *event)
{
	if (pending->count == MAX_PENDING)
		remove_event(pending, pending->list);
	if (!pending->list || pending->list + pending->count == pending->storage + pending->room)
		make_room(pending);
	pending->list[pending->count++] = *event;
	pending->kinds |= BIT(event->kind);
}

struct pending_event *pending_find(struct pending *pending, enum pending_kind kind,
				   const char *name, pid_t pid, bool newest)
{
	for (size_t i = 0; i < pending->count && (pending->kinds & BIT(kind)); i++) {
		struct pending_event *event = &pending->list[newest ? pending->count - 1 - i : i];

		if (event->kind == kind && (pid == ANY_PID || event->pid == pid) &&
		    (!name || !strcmp(event->name, name)))
			return event;
	}
	return NULL;
}

void pending_drop(struct pending *pending, enum pending_kind kind, uint64_t time_ns)
{
	size_t kept = 0;

	if (!(pending->kinds & BIT(kind)))
		return;
	pending->kinds = 0;
	for (size_t i = 0; i < pending->count; i++) {
		if (pending->list[i].kind == kind && pending->list[i].time_ns < time_ns)
			continue;
		pending->kinds |= BIT(pending->list[i].kind);
		if (kept++ != i)
			pending->list[kept - 1] = pending->list[i];
	}
	pending->count = kept;
}

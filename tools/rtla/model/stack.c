// SPDX-License-Identifier: GPL-2.0
/* Keeping one copy of each stack, and of each frame's name. */
#include <search.h>
#include <string.h>

#include "model/stack.h"

static int compare_names(const void *a, const void *b)
{
	return strcmp(a, b);
}

static int compare_stacks(const void *a, const void *b)
{
	const struct stack *x = a, *y = b;
	int order = compare_u64(x->depth, y->depth);

	for (size_t i = 0; i < x->depth && !order; i++)
		order = strcmp(x->frames[i], y->frames[i]);
	return order;
}

/* Returns the tree's own copy of @item, which it takes over. */
static void *intern(void **tree, void *item, int (*compare)(const void *a, const void *b))
{
	void **found = tsearch(item, tree, compare);

	if (!found)
		out_of_memory();
	if (*found != item)
		free(item);
	return *found;
}

void *pool_intern(struct pool *pool, size_t limit, void *item,
		  int (*compare)(const void *a, const void *b))
{
	void **known = tfind(item, &pool->tree, compare);

	if (known || pool->count == limit) {
		free(item);
		return known ? *known : NULL;
	}
	pool->count++;
	return intern(&pool->tree, item, compare);
}

const char *stacks_intern_name(struct stacks *stacks, const char *name)
{
	char **known = tfind(name, &stacks->names, compare_names);

	if (known || stacks->lone_names == MAX_STACKS)
		return known ? *known : NULL;
	stacks->lone_names++;
	return intern(&stacks->names, xformat("%s", name), compare_names);
}

const struct stack *stacks_intern(struct stacks *stacks, const struct frames *frames,
				  size_t max_depth)
{
	size_t depth = min_u64(frames->depth, max_depth);
	struct stack *stack = xalloc(1, sizeof(*stack) + depth * sizeof(*stack->frames));
	struct stack **known;

	for (; stack->depth < depth; stack->depth++)
		stack->frames[stack->depth] = frames->names[stack->depth];
	known = tfind(stack, &stacks->by_frames, compare_stacks);
	if (known || stacks->count == MAX_STACKS) {
		free(stack);
		return known ? *known : NULL;
	}

	for (size_t i = 0; i < stack->depth; i++)
		stack->frames[i] =
			intern(&stacks->names, xformat("%s", frames->names[i]), compare_names);
	stacks->count++;
	return intern(&stacks->by_frames, stack, compare_stacks);
}

static int compare_user_stacks(const void *a, const void *b)
{
	const struct user_stack *x = a, *y = b;

	return compare_u64(x->depth, y->depth) ?:
	       memcmp(x->frames, y->frames, x->depth * sizeof(*x->frames));
}

/* Once the pool is full, a name that is new cannot be in any of its stacks. */
static const char *intern_text(struct stacks *stacks, const char *text, bool *missing)
{
	char copy[4 * NAME_SIZE], **known;

	if (!text || !*text)
		return NULL;
	copy_printable(copy, sizeof(copy), text, SIZE_MAX);
	if (stacks->user_stacks.count < MAX_STACKS)
		return intern(&stacks->names, xformat("%s", copy), compare_names);
	known = tfind(copy, &stacks->names, compare_names);
	*missing |= !known;
	return known ? *known : NULL;
}

const struct user_stack *stacks_intern_user(struct stacks *stacks, const struct user_frame *frames,
					    size_t depth)
{
	struct user_stack *stack = xalloc(1, sizeof(*stack) + depth * sizeof(*frames));
	bool missing = !depth;

	for (; stack->depth < depth; stack->depth++, frames++)
		stack->frames[stack->depth] = (struct user_frame) {
			intern_text(stacks, frames->function, &missing),
			intern_text(stacks, frames->file, &missing), frames->line,
			intern_text(stacks, frames->object, &missing),
		};
	if (!missing)
		return pool_intern(&stacks->user_stacks, MAX_STACKS, stack, compare_user_stacks);
	free(stack);
	return NULL;
}

void stacks_free(struct stacks *stacks)
{
	tdestroy(stacks->user_stacks.tree, free);
	tdestroy(stacks->identities.tree, free);
	tdestroy(stacks->by_frames, free);
	tdestroy(stacks->names, free);
}

void stacks_renew(struct stacks *stacks, struct stacks *retired)
{
	stacks_free(retired);
	*retired = *stacks;
	*stacks = (struct stacks) { .generation = retired->generation + 1 };
}

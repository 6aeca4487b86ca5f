// SPDX-License-Identifier: GPL-2.0
/* A task's identity and its user stack, saved and read back. Neither has an address in it. */
#include "json/identity.h"

static json_t *known_text_json(const char *text)
{
	return text_json(text && *text ? text : NULL);
}

void put_identity(json_t *object, const struct identity *identity)
{
	json_t *parents;

	put(object, "program", known_text_json(identity ? identity->lineage.program : NULL));
	put(object, "cgroup", known_text_json(identity ? identity->cgroup : NULL));
	put(object, "unit", known_text_json(identity ? identity->unit : NULL));
	parents = put(object, "parents", identity ? json_array() : json_null());
	for (size_t i = 0; identity && i < MAX_PARENTS && *identity->lineage.parents[i]; i++)
		push(parents, text_json(identity->lineage.parents[i]));
}

void put_user_stack(json_t *object, const struct user_stack *stack)
{
	json_t *frames = put(object, "user_stack", stack ? json_array() : json_null());

	for (size_t i = 0; stack && i < stack->depth; i++) {
		const struct user_frame *frame = &stack->frames[i];
		json_t *item = push(frames, json_object());

		put(item, "function", text_json(frame->function));
		put(item, "file", text_json(frame->file));
		put(item, "line", maybe_json(frame->line, frame->line));
		put(item, "object", text_json(frame->object));
	}
}

const struct identity *get_identity(struct decoder *decoder, const json_t *object)
{
	const json_t *parents = get(decoder, object, "parents", JSON_ARRAY);
	const char *cgroup = get_text(decoder, object, "cgroup");
	struct lineage lineage = { 0 };

	if (!parents && !*cgroup)
		return NULL;
	copy_text(decoder, object, "program", lineage.program, COMM_SIZE);
	for (size_t i = 0; i < min_u64(json_array_size(parents), MAX_PARENTS); i++)
		copy_printable(lineage.parents[i], COMM_SIZE,
			       json_string_value(json_array_get(parents, i)) ?: "?", SIZE_MAX);
	return identity_intern(decoder->stacks, &lineage, cgroup);
}

const struct user_stack *get_user_stack(struct decoder *decoder, const json_t *object)
{
	const json_t *list = get(decoder, object, "user_stack", JSON_ARRAY);
	size_t depth = min_u64(json_array_size(list), MAX_USER_FRAMES);
	struct user_frame frames[MAX_USER_FRAMES];

	for (size_t i = 0; i < depth; i++) {
		const json_t *item = json_array_get(list, i);

		frames[i] = (struct user_frame) {
			get_text(decoder, item, "function"), get_text(decoder, item, "file"),
			get_number(decoder, item, "line", INT32_MAX),
			get_text(decoder, item, "object"),
		};
	}
	return depth ? stacks_intern_user(decoder->stacks, frames, depth) : NULL;
}

// SPDX-License-Identifier: GPL-2.0
/* What a measured thread did, saved and read back. */
#include "json/workload.h"

json_t *workload_json(const struct thread_results *thread, bool syscalls, bool followed)
{
	json_t *object = json_object(), *exits;

	put(object, "pid", json_integer(thread->pid));
	put(object, "comm", text_json(thread->comm));
	put_fields(object, thread, thread_fields, true);
	if (!syscalls)
		put(object, "syscalls", json_null());
	put(object, "wanted_ns", number_json(thread->wanted_ns));
	put_fields(object, thread, followed_fields, followed);
	put(object, "times_are_lower_bounds", json_true());
	put(object, "exited", json_boolean(thread->exited));
	put(object, "migrated", json_boolean(thread->migrated));

	exits = put(object, "vm_exits", thread->is_vcpu ? json_object() : json_null());
	for (size_t i = 0; i < thread->nr_exits; i++)
		put(exits, thread->exits[i].reason, number_json(thread->exits[i].count));
	return object;
}

bool get_workload(struct decoder *decoder, const json_t *object, struct thread_results *thread)
{
	json_t *exits = get(decoder, object, "vm_exits", JSON_OBJECT), *count;
	const char *reason;

	thread->pid = (pid_t)get_number(decoder, object, "pid", INT32_MAX);
	copy_text(decoder, object, "comm", thread->comm, COMM_SIZE);
	get_fields(decoder, object, thread, thread_fields);
	get_fields(decoder, object, thread, followed_fields);
	thread->wanted_ns = get_number(decoder, object, "wanted_ns", INT64_MAX);
	thread->exited = get_flag(decoder, object, "exited");
	thread->migrated = get_flag(decoder, object, "migrated");

	thread->is_vcpu = exits;
	json_object_foreach(exits, reason, count) {
		struct vm_exit *item = APPEND(thread->exits, thread->nr_exits);

		copy_printable(item->reason, sizeof(item->reason), reason, SIZE_MAX);
		item->count = as_number(decoder, count, "vm_exits", INT64_MAX);
	}
	vm_exits_rank(thread);
	return !is_absent(json_object_get(object, followed_fields->key));
}

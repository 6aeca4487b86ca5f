// SPDX-License-Identifier: GPL-2.0
/* Causes and their culprits, saved and read back. */
#include "json/causes.h"
#include "json/identity.h"
#include "report/format.h"

static json_t *task_json(const struct task *task)
{
	json_t *object = json_object();

	put(object, "comm", text_json(task->comm));
	put(object, "pid", json_integer(task->pid));
	put(object, "cpu", json_integer(task->cpu));
	if (task->sibling)
		put(object, "sibling", json_true());
	put_identity(object, task->identity);
	return object;
}

json_t *origin_json(const struct origin *origin)
{
	json_t *object = task_json(&origin->task), *frames;

	if (origin->activity)
		put(object, "activity", text_json(origin->activity));
	if (origin->work)
		put(object, "work", text_json(origin->work));
	if (origin->work && *origin->queuer.comm)
		put(object, "queued_by", task_json(&origin->queuer));
	put_user_stack(object, origin->user_stack);
	if (!origin->stack)
		return object;

	frames = put(object, "stack", json_array());
	for (size_t i = 0; i < origin->stack->depth; i++)
		push(frames, text_json(origin->stack->frames[i]));
	return object;
}

json_t *cause_name_json(const struct cause_id *cause)
{
	json_t *object = json_object();

	put(object, "kind", text_json(cause_kind_name(cause->kind)));
	put(object, "name", text_json(cause->name));
	if (cause_has_number(cause))
		put(object, "number", json_integer(cause->number));
	if (cause->sibling)
		put(object, "sibling", json_true());
	if (cause->identity)
		put_identity(object, cause->identity);
	return object;
}

void put_advice(json_t *object, const struct cause *cause, int cpu)
{
	put(object, "why", owned_text_json(why_text(cause)));
	put(object, "remedy", owned_text_json(remedy_text(cause, cpu)));
	put(object, "cost", text_json(cost_text(cause)));
	if (cause->checked)
		put(object, "finding", text_json(cause->checked->finding));
}

static void put_accounts(json_t *object, const uint64_t *accounts_for)
{
	json_t *accounts = put(object, "accounts_for", json_object());

	for (enum counter counter = 0; counter < COUNTERS; counter++) {
		if (accounts_for[counter])
			put(accounts, counter_name(counter), number_json(accounts_for[counter]));
	}
}

static void put_blame(json_t *object, const struct blame *blame)
{
	json_t *list = put(object, "culprits", json_array());

	for (size_t i = 0; i < blame->nr_culprits; i++) {
		const struct culprit *culprit = &blame->culprits[i];
		json_t *item = push(list, origin_json(&culprit->origin));

		put(item, "count", number_json(culprit->count));
		put(item, "several", json_boolean(culprit->several));
		if (culprit->period_ns)
			put(item, "period_ns", number_json(culprit->period_ns));
	}

	list = put(object, "senders", json_array());
	for (size_t i = 0; i < blame->nr_senders; i++) {
		json_t *item = push(list, task_json(&blame->senders[i].task));

		put(item, "count", number_json(blame->senders[i].count));
		put(item, "total_ns", number_json(blame->senders[i].total_ns));
		put_accounts(item, blame->senders[i].accounts_for);
	}

	list = blame->nr_activities ? put(object, "activities", json_array()) : NULL;
	for (size_t i = 0; i < blame->nr_activities; i++) {
		json_t *item = push(list, json_object());

		put(item, "name", text_json(blame->activities[i].name));
		put(item, "count", number_json(blame->activities[i].count));
	}
}

static json_t *cause_json(const struct cause *cause, int cpu)
{
	json_t *object = cause_name_json(&cause->id);

	put_fields(object, cause, cause_fields, true);
	if (cause->period_ns)
		put(object, "period_ns", number_json(cause->period_ns));
	put_accounts(object, cause->accounts_for);
	put_blame(object, &cause->blame);
	put_advice(object, cause, cpu);
	return object;
}

void put_causes(json_t *cpu, const struct cpu_summary *summary, int number)
{
	json_t *causes = put(cpu, "causes", summary ? json_array() : json_null()), *traced;

	if (!summary)
		return;
	for (size_t i = 0; i < summary->causes.count; i++) {
		if (cause_happened(summary->causes.list[i]))
			push(causes, cause_json(summary->causes.list[i], number));
	}
	traced = put(cpu, "traced", json_object());
	put_fields(traced, summary, summary_fields, true);
	if (!summary->only_ipis_known)
		put_fields(traced, summary, context_fields, true);
}

void get_frames(struct decoder *decoder, const json_t *object, struct frames *frames)
{
	const json_t *list = get(decoder, object, "stack", JSON_ARRAY);

	frames->depth = min_u64(json_array_size(list), MAX_FRAMES);
	for (size_t i = 0; i < frames->depth; i++)
		copy_printable(frames->names[i], NAME_SIZE,
			       json_string_value(json_array_get(list, i)) ?: "?", SIZE_MAX);
}

static const char *get_name(struct decoder *decoder, const json_t *object, const char *key)
{
	char name[NAME_SIZE];

	copy_text(decoder, object, key, name, sizeof(name));
	return *name ? stacks_intern_name(decoder->stacks, name) : NULL;
}

static struct task get_task(struct decoder *decoder, const json_t *object)
{
	struct task task = {
		.pid = (pid_t)get_number(decoder, object, "pid", INT32_MAX),
		.cpu = (int)get_signed(decoder, object, "cpu"),
		.sibling = get_flag(decoder, object, "sibling"),
		.identity = get_identity(decoder, object),
	};

	copy_text(decoder, object, "comm", task.comm, COMM_SIZE);
	return task;
}

struct origin get_origin(struct decoder *decoder, const json_t *object)
{
	struct origin origin = {
		get_task(decoder, object),
		.user_stack = get_user_stack(decoder, object),
		.activity = get_name(decoder, object, "activity"),
		.work = get_name(decoder, object, "work"),
		.queuer = get_task(decoder, get(decoder, object, "queued_by", JSON_OBJECT)),
	};
	struct frames frames;

	get_frames(decoder, object, &frames);
	origin.stack = frames.depth ? stacks_intern(decoder->stacks, &frames, MAX_FRAMES) : NULL;
	return origin;
}

struct cause_id get_cause_name(struct decoder *decoder, const json_t *object)
{
	enum cause_kind kind = pattern_kind(get_text(decoder, object, "kind"));
	struct cause_id id = {
		kind == CAUSE_KINDS ? CAUSE_OTHERS : kind,
		.number = get_signed(decoder, object, "number"),
		.sibling = get_flag(decoder, object, "sibling"),
		.identity = get_identity(decoder, object),
	};

	/* The later kinds have no names, and MAX_CAUSES does not bound them. */
	if (kind < CAUSE_HARDWARE)
		copy_text(decoder, object, "name", id.name, NAME_SIZE);
	return id;
}

static void get_accounts(struct decoder *decoder, const json_t *object, uint64_t *accounts_for)
{
	const json_t *accounts = get(decoder, object, "accounts_for", JSON_OBJECT);

	for (enum counter counter = 0; counter < COUNTERS; counter++)
		accounts_for[counter] =
			get_number(decoder, accounts, counter_name(counter), INT64_MAX);
}

/* An older result has only its culprits' counts. Each unshared IPI among them was theirs alone. */
static void infer_senders(struct cause *cause)
{
	for (size_t i = 0; i < cause->blame.nr_culprits; i++) {
		const struct culprit *culprit = &cause->blame.culprits[i];
		struct sender sender = { culprit->origin.task, culprit->count };

		if (BIT(cause->id.kind) & IPI_KINDS) {
			sender.accounts_for[COUNT_IPI] = excess_u64(culprit->count, cause->shared);
			sender.accounts_for[COUNT_IRQ] = sender.accounts_for[COUNT_IPI];
		}
		blame_add_sender(&cause->blame, &sender);
	}
}

static void get_blame(struct decoder *decoder, const json_t *object, struct cause *cause)
{
	const json_t *culprits = get(decoder, object, "culprits", JSON_ARRAY);
	const json_t *senders = get(decoder, object, "senders", JSON_ARRAY);
	const json_t *activities = get(decoder, object, "activities", JSON_ARRAY), *item;
	struct blame *blame = &cause->blame;
	size_t i;

	json_array_foreach(culprits, i, item) {
		if (blame->nr_culprits < MAX_CULPRITS)
			*APPEND(blame->culprits, blame->nr_culprits) = (struct culprit) {
				get_origin(decoder, item), get_flag(decoder, item, "several"),
				get_number(decoder, item, "count", INT64_MAX),
				.period_ns = get_number(decoder, item, "period_ns", INT64_MAX),
			};
	}
	json_array_foreach(senders, i, item) {
		struct sender sender = {
			get_task(decoder, item), get_number(decoder, item, "count", INT64_MAX),
			get_number(decoder, item, "total_ns", INT64_MAX),
		};

		get_accounts(decoder, item, sender.accounts_for);
		blame_add_sender(blame, &sender);
	}
	if (!senders && !blame->nr_senders)
		infer_senders(cause);
	json_array_foreach(activities, i, item)
		blame_add_activity(blame, get_name(decoder, item, "name") ?: OTHER_ACTIVITY,
				   get_number(decoder, item, "count", INT64_MAX));
}

static void get_cause(struct decoder *decoder, const json_t *object, struct causes *causes)
{
	struct cause read = { get_cause_name(decoder, object) }, *cause;

	get_fields(decoder, object, &read, cause_fields);
	get_accounts(decoder, object, read.accounts_for);
	cause = causes_get(causes, &read.id);
	cause_add(cause, &read);
	cause->period_ns = get_number(decoder, object, "period_ns", INT64_MAX);
	get_blame(decoder, object, cause);

	/* Advice that was checked against the measured machine stays as it was saved. */
	if (!get(decoder, object, "finding", JSON_STRING) || cause->checked)
		return;
	cause->checked = xalloc(1, sizeof(*cause->checked));
	copy_text(decoder, object, "finding", cause->checked->finding,
		  sizeof(cause->checked->finding));
	copy_text(decoder, object, "remedy", cause->checked->fix, sizeof(cause->checked->fix));
	copy_text(decoder, object, "cost", cause->checked->cost, sizeof(cause->checked->cost));
}

bool get_causes(struct decoder *decoder, const json_t *cpu, struct summary *all)
{
	const json_t *list = get(decoder, cpu, "causes", JSON_ARRAY);
	const json_t *traced = get(decoder, cpu, "traced", JSON_OBJECT);
	struct cpu_summary *summary;

	if (!list)
		return false;
	summary = summary_get(all, decoder->cpu);
	get_fields(decoder, traced, summary, summary_fields);
	get_fields(decoder, traced, summary, context_fields);
	summary->only_ipis_known = !json_object_get(traced, context_fields->key);
	for (size_t i = 0; i < json_array_size(list); i++)
		get_cause(decoder, json_array_get(list, i), &summary->causes);
	return true;
}

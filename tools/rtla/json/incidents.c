// SPDX-License-Identifier: GPL-2.0
/* The worst incidents, saved and read back. */
#include <sched.h>
#include <string.h>

#include "json/causes.h"
#include "json/incidents.h"
#include "report/describe.h"

static json_t *slice_json(const struct slice *slice)
{
	json_t *object = cause_name_json(&slice->cause);

	put(object, "duration_ns", number_json(slice->duration_ns));
	put(object, "culprit",
	    slice->culprit.task.pid < 0 ? json_null() : origin_json(&slice->culprit));
	put(object, "count", number_json(slice->count));
	if (slice->root.kind)
		put(object, "charged_to", cause_name_json(&slice->root));
	if (!slice->placed)
		return object;

	put(object, "offset_ns", number_json(slice->offset_ns));
	put(object, "span_ns", number_json(slice->span_ns));
	put(object, "depth", json_integer(slice->depth));
	if (slice->culprit.time_ns)
		put(object, "asked_ns", number_json(slice->culprit.time_ns));
	return object;
}

static json_t *blocker_json(const struct cycle_record *cycle)
{
	const struct scheduling *scheduling = &cycle->scheduling;
	json_t *object = json_object(), *frames;

	put(object, "comm", text_json(cycle->blocker.comm));
	put(object, "pid", json_integer(cycle->blocker.pid));
	put(object, "duration_ns", maybe_json(cycle->has_blocking, cycle->blocking_ns));
	put(object, "policy", text_json(scheduling->known ? policy_name(scheduling) : NULL));
	put(object, "priority",
	    scheduling->known ? json_integer(priority_of(scheduling)) : json_null());
	frames = put(object, "stack", json_array());
	for (size_t i = 0; i < cycle->stack.depth; i++)
		push(frames, text_json(cycle->stack.names[i]));
	return object;
}

static char *latency_key(enum latency latency)
{
	return xformat("%s_latency_ns", latency_name(latency));
}

static json_t *cycle_json(const struct cycle_record *cycle)
{
	json_t *object = json_object();

	put(object, "number", number_json(cycle->seqnum));
	for (enum latency latency = 0; latency < LATENCIES; latency++) {
		AUTO_FREE char *key = latency_key(latency);

		put(object, key, maybe_json(latency <= cycle->reached, cycle->latency_ns[latency]));
	}
	put(object, "handler_delay_ns", maybe_json(cycle->has_delay, cycle->delay_ns));
	put(object, "blocking_thread", blocker_json(cycle));
	return object;
}

void put_incident(json_t *object, const struct incident_record *record)
{
	json_t *causes;

	put(object, "cpu", json_integer(record->cpu));
	put_wall_time(object, "time", record->wall_ns);
	put(object, "monotonic_ns", number_json(record->time_ns));
	put(object, "duration_ns", number_json(record->duration_ns));
	causes = put(object, "causes", json_array());
	for_each_slice(slice, record)
		push(causes, slice_json(slice));
	if (record->cycle)
		put(object, "cycle", cycle_json(record->cycle));
}

json_t *incidents_json(const struct incident_list *incidents)
{
	json_t *list = incidents ? json_array() : json_null();

	for (size_t i = 0; incidents && i < incidents->count; i++)
		put_incident(push(list, json_object()), &incidents->list[i]);
	return list;
}

static struct slice get_slice(struct decoder *decoder, const json_t *object, uint64_t length_ns)
{
	const json_t *culprit = get(decoder, object, "culprit", JSON_OBJECT);
	const json_t *root = get(decoder, object, "charged_to", JSON_OBJECT);
	struct slice slice = {
		get_cause_name(decoder, object), .culprit.task.pid = -1,
		.count = get_number(decoder, object, "count", INT64_MAX),
		.duration_ns = get_number(decoder, object, "duration_ns", INT64_MAX),
		.placed = !is_absent(json_object_get(object, "offset_ns")),
		.depth = (int)get_number(decoder, object, "depth", LEVELS),
		.offset_ns = get_number(decoder, object, "offset_ns", length_ns),
		.span_ns = get_number(decoder, object, "span_ns", length_ns),
	};

	if (root)
		slice.root = get_cause_name(decoder, root);
	if (culprit)
		slice.culprit = get_origin(decoder, culprit);
	slice.culprit.time_ns = get_number(decoder, object, "asked_ns", INT64_MAX);
	return slice;
}

/* Find the priority and policy that have the name and number which were saved. */
static struct scheduling get_scheduling(struct decoder *decoder, const json_t *object)
{
	const char *name = get_text(decoder, object, "policy");
	int64_t priority = get_signed(decoder, object, "priority");
	bool real_time = strstr(name, "FIFO") || strstr(name, "RR") || !strcmp(name, "real-time");
	struct scheduling scheduling = { *name && priority >= NORMAL_PRIO - NICE_0_PRIO &&
					 priority < NORMAL_PRIO };

	if (!scheduling.known)
		return scheduling;
	scheduling.prio = (int)(strstr(name, "DEADLINE") ? -1 :
				real_time		 ? NORMAL_PRIO - 1 - priority :
							   NICE_0_PRIO + priority);
	for (scheduling.policy = SCHED_IDLE; scheduling.policy > POLICY_UNKNOWN;
	     scheduling.policy--) {
		if (starts_with(name, "SCHED_") && !strcmp(name, policy_name(&scheduling)))
			break;
	}
	return scheduling;
}

static void get_cycle(struct decoder *decoder, const json_t *object, struct incident_record *record)
{
	const json_t *blocker = get(decoder, object, "blocking_thread", JSON_OBJECT);
	struct cycle_record *cycle;
	struct frames frames;

	get_frames(decoder, blocker, &frames);
	cycle = record_add_cycle(record, &frames);
	cycle->seqnum = get_number(decoder, object, "number", INT64_MAX);
	for (enum latency latency = 0; latency < LATENCIES; latency++) {
		AUTO_FREE char *key = latency_key(latency);

		cycle->latency_ns[latency] = get_number(decoder, object, key, INT64_MAX);
		if (!is_absent(json_object_get(object, key)))
			cycle->reached = latency;
	}
	cycle->has_delay = !is_absent(json_object_get(object, "handler_delay_ns"));
	cycle->delay_ns = get_number(decoder, object, "handler_delay_ns", INT64_MAX);
	cycle->has_blocking = !is_absent(json_object_get(blocker, "duration_ns"));
	cycle->blocking_ns = get_number(decoder, blocker, "duration_ns", INT64_MAX);
	cycle->blocker.pid = (pid_t)get_number(decoder, blocker, "pid", INT32_MAX);
	copy_text(decoder, blocker, "comm", cycle->blocker.comm, COMM_SIZE);
	cycle->scheduling = get_scheduling(decoder, blocker);
}

struct incident_record get_incident(struct decoder *decoder, const json_t *object)
{
	const json_t *causes = get(decoder, object, "causes", JSON_ARRAY);
	struct incident_record record = {
		(int)get_number(decoder, object, "cpu", CPUSET_MAX_CPU),
		get_number(decoder, object, "monotonic_ns", INT64_MAX),
		get_wall_time(decoder, object, "time"),
		get_number(decoder, object, "duration_ns", INT64_MAX),
	};

	if (json_array_size(causes) > MAX_SLICES)
		fault(decoder, "causes", "fewer in an incident");
	for (size_t i = 0; i < json_array_size(causes) && !decoder->error; i++)
		*APPEND(record.slices, record.nr_slices) =
			get_slice(decoder, json_array_get(causes, i), record.duration_ns);
	if (get(decoder, object, "cycle", JSON_OBJECT))
		get_cycle(decoder, json_object_get(object, "cycle"), &record);
	return record;
}

bool get_incidents(struct decoder *decoder, const json_t *document, struct incident_list *incidents)
{
	const json_t *list = get(decoder, document, "incidents", JSON_ARRAY), *object;
	size_t index;

	if (json_array_size(list) > MAX_INCIDENTS)
		fault(decoder, "incidents", "fewer");
	json_array_foreach(list, index, object) {
		uint64_t cpu = get_number(decoder, object, "cpu", CPUSET_MAX_CPU);

		if (!decoder->error && results_find(&decoder->report->results, cpu))
			*APPEND(incidents->list, incidents->count) = get_incident(decoder, object);
	}
	return list;
}

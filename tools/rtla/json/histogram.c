// SPDX-License-Identifier: GPL-2.0
/* A histogram, saved and read back. */
#include "json/histogram.h"

static json_t *buckets_json(const struct bucket *buckets, size_t count)
{
	json_t *object = json_object();
	json_t *from = put(object, "from_ns", json_array());
	json_t *counts = put(object, "count", json_array());

	for (size_t i = 0; i < count; i++) {
		push(from, number_json(buckets[i].from_ns));
		push(counts, number_json(buckets[i].count));
	}
	return object;
}

json_t *histogram_json(const struct histogram *hist)
{
	json_t *object = json_object();

	put_fields(object, hist, histogram_fields, true);
	put(object, "buckets", buckets_json(hist->buckets, hist->nr_buckets));
	put(object, "log_buckets", buckets_json(hist->log, hist->nr_log));
	return object;
}

static void get_buckets(struct decoder *decoder, const json_t *histogram, const char *key,
			struct bucket **buckets, size_t *count)
{
	const json_t *object = get(decoder, histogram, key, JSON_OBJECT);
	const json_t *from = get(decoder, object, "from_ns", JSON_ARRAY);
	const json_t *counts = get(decoder, object, "count", JSON_ARRAY);

	if (json_array_size(from) != json_array_size(counts)) {
		fault(decoder, key, "two arrays of one length");
		return;
	}
	*count = json_array_size(from);
	*buckets = xalloc(*count, sizeof(**buckets));
	for (size_t i = 0; i < *count; i++) {
		(*buckets)[i].from_ns = as_number(decoder, json_array_get(from, i), key, INT64_MAX);
		(*buckets)[i].count = as_number(decoder, json_array_get(counts, i), key, INT64_MAX);
		if (i && (*buckets)[i].from_ns <= (*buckets)[i - 1].from_ns)
			fault(decoder, key, "in rising order");
	}
}

/* After a fault the whole result is parsed in the ordinary way, which tells more. */
static void scan_log_buckets(struct decoder *decoder, size_t offset, struct histogram *hist)
{
	size_t count = 0, counted = 0;
	AUTO_FREE uint64_t *from = scan_numbers(decoder->source, offset, "\"from_ns\"", &count);
	AUTO_FREE uint64_t *counts = scan_numbers(decoder->source, offset, "\"count\"", &counted);
	bool sound = from && counts && count == counted;

	hist->nr_log = sound ? count : 0;
	hist->log = xalloc(hist->nr_log, sizeof(*hist->log));
	for (size_t i = 0; i < hist->nr_log; i++) {
		hist->log[i] = (struct bucket) { .from_ns = from[i], .count = counts[i] };
		sound &= !i || from[i] > from[i - 1];
	}
	if (!sound)
		fault(decoder, "log_buckets", "plain numbers");
}

bool get_histogram(struct decoder *decoder, const json_t *cpu, struct histogram *hist)
{
	const json_t *object = get(decoder, cpu, "histogram", JSON_OBJECT), *located;

	if (!object)
		return false;
	get_fields(decoder, object, hist, histogram_fields);
	get_buckets(decoder, object, "buckets", &hist->buckets, &hist->nr_buckets);
	located = json_object_get(object, "log_buckets");
	if (decoder->source.text && json_is_integer(located))
		scan_log_buckets(decoder, (size_t)json_integer_value(located), hist);
	else
		get_buckets(decoder, object, "log_buckets", &hist->log, &hist->nr_log);
	return true;
}

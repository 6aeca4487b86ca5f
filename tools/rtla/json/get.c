// SPDX-License-Identifier: GPL-2.0
/* Reading one checked value from a saved result. */
#include <math.h>
#include <string.h>

#include "json/get.h"
#include "util/instant.h"

void fault(struct decoder *decoder, const char *key, const char *wanted)
{
	if (decoder->error)
		return;
	if (decoder->cpu < 0)
		decoder->error = xformat("'%s' should be %s", key, wanted);
	else
		decoder->error = xformat("'%s' of CPU %d should be %s", key, decoder->cpu, wanted);
}

bool is_absent(const json_t *value)
{
	return !value || json_is_null(value);
}

/* Some tools rewrite 1000000 as 1e6. */
uint64_t as_number(struct decoder *decoder, const json_t *value, const char *key, uint64_t max)
{
	double real = json_is_real(value) ? json_real_value(value) : -1;
	json_int_t number = json_is_integer(value) ? json_integer_value(value) : -1;

	if (real >= 0 && real < 0x1p63 && real == floor(real))
		number = (json_int_t)real;
	if (number >= 0 && (uint64_t)number <= max)
		return (uint64_t)number;
	fault(decoder, key, number < 0 ? "a whole number, 0 or more" : "smaller");
	return 0;
}

uint64_t get_number(struct decoder *decoder, const json_t *object, const char *key, uint64_t max)
{
	const json_t *value = json_object_get(object, key);

	return is_absent(value) ? 0 : as_number(decoder, value, key, max);
}

int64_t get_signed(struct decoder *decoder, const json_t *object, const char *key)
{
	const json_t *value = json_object_get(object, key);

	if (json_is_integer(value))
		return json_integer_value(value);
	return (int64_t)get_number(decoder, object, key, INT64_MAX);
}

json_t *get(struct decoder *decoder, const json_t *object, const char *key, json_type type)
{
	json_t *value = json_object_get(object, key);

	if (is_absent(value))
		return NULL;
	if (json_typeof(value) == type)
		return value;
	fault(decoder, key,
	      type == JSON_OBJECT ? "an object" :
	      type == JSON_ARRAY  ? "an array" :
				    "text");
	return NULL;
}

const char *get_text(struct decoder *decoder, const json_t *object, const char *key)
{
	const json_t *value = get(decoder, object, key, JSON_STRING);

	return value ? json_string_value(value) : "";
}

void copy_text(struct decoder *decoder, const json_t *object, const char *key, char *to,
	       size_t size)
{
	copy_printable(to, size, get_text(decoder, object, key), SIZE_MAX);
}

bool get_flag(struct decoder *decoder, const json_t *object, const char *key)
{
	const json_t *value = json_object_get(object, key);

	if (!is_absent(value) && !json_is_boolean(value))
		fault(decoder, key, "true or false");
	return json_is_true(value);
}

void get_fields(struct decoder *decoder, const json_t *object, void *to, const struct field *fields)
{
	for (; fields->key; fields++) {
		const json_t *value = json_object_get(object, fields->key);

		if (!is_absent(value) || fields->required)
			field_set(fields, to, as_number(decoder, value, fields->key, INT64_MAX));
	}
}

uint64_t get_wall_time(struct decoder *decoder, const json_t *object, const char *key)
{
	const char *text = get_text(decoder, object, key);
	uint64_t ns = 0;

	if (*text && (strchr(text, '\0')[-1] != 'Z' || !parse_iso_time(text, &ns)))
		fault(decoder, key, "a time in UTC, such as 2026-12-27T03:12:07.123456Z");
	return ns;
}

void get_host(struct decoder *decoder, const json_t *document, struct host *host)
{
	const json_t *object = get(decoder, document, "host", JSON_OBJECT);

	host_free(host);
	for (enum host_fact fact = 0; fact < HOST_FACTS; fact++) {
		const json_t *text = get(decoder, object, host_key(fact), JSON_STRING);

		host->facts[fact] = text ? printable(xformat("%.4096s", json_string_value(text))) :
				    NULL;
	}
}

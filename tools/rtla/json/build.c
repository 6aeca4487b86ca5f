// SPDX-License-Identifier: GPL-2.0
/* Making JSON values with jansson, whose errors all mean that memory has run out. */
#include <string.h>
#include <sys/auxv.h>

#include "json/build.h"
#include "version.h"

/* The kernel gives every process some random bytes, without waiting. A seed of 0 means none. */
void json_seed(void)
{
	uint32_t words[4];

	/* NOLINTNEXTLINE(performance-no-int-to-ptr): getauxval() returns an address as a number */
	memcpy(words, (const void *)getauxval(AT_RANDOM), sizeof(words));
	json_object_seed((words[0] ^ words[1] ^ words[2] ^ words[3]) | 1);
}

json_t *put(json_t *object, const char *key, json_t *value)
{
	if (json_object_set_new(object, key, value))
		out_of_memory();
	return value;
}

json_t *push(json_t *array, json_t *value)
{
	if (json_array_append_new(array, value))
		out_of_memory();
	return value;
}

json_t *number_json(uint64_t value)
{
	return json_integer((json_int_t)min_u64(value, INT64_MAX));
}

json_t *maybe_json(bool known, uint64_t value)
{
	return known ? number_json(value) : json_null();
}

json_t *owned_text_json(char *text)
{
	json_t *string = text ? json_string(printable(text)) : json_null();

	free(text);
	return string;
}

json_t *text_json(const char *text)
{
	return owned_text_json(text ? xformat("%s", text) : NULL);
}

void put_fields(json_t *object, const void *from, const struct field *fields, bool known)
{
	for (; fields->key; fields++)
		put(object, fields->key, maybe_json(known, field_get(fields, from)));
}

void put_wall_time(json_t *object, const char *key, uint64_t wall_ns)
{
	put(object, key, owned_text_json(wall_ns ? rfc3339_text(wall_ns) : NULL));
}

json_t *host_json(const struct host *host)
{
	json_t *object = json_object();

	for (enum host_fact fact = 0; fact < HOST_FACTS; fact++)
		put(object, host_key(fact), text_json(host->facts[fact]));
	return object;
}

json_t *document_json(const char *command, enum verdict verdict, const struct host *host)
{
	json_t *document = json_object();

	put(document, "schema_version", number_json(SCHEMA_VERSION));
	put(document, "rtla_version", text_json(RTLA_VERSION));
	put(document, "command", text_json(command));
	put(document, "verdict", text_json(verdict_name(verdict)));
	if (host)
		put(document, "host", host_json(host));
	return document;
}

void json_print(FILE *out, json_t *document)
{
	AUTO_FREE char *text = json_dumps(document, JSON_COMPACT | JSON_REAL_PRECISION(12));

	if (!text)
		out_of_memory();
	fprintf(out, "%s\n", text);
	json_decref(document);
}

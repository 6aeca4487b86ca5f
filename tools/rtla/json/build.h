/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_BUILD_H
#define RTLA_BUILD_H

#include <jansson.h>

#include "json/fields.h"

/* Making JSON. What these are given, they own. Running out of memory ends the program. */

/* Call this first. jansson would otherwise wait for entropy at its first use, within a window. */
void json_seed(void);

json_t *put(json_t *object, const char *key, json_t *value);	/* returns @value */
json_t *push(json_t *array, json_t *value);			/* likewise */
void put_fields(json_t *object, const void *from, const struct field *fields, bool known);

void put_wall_time(json_t *object, const char *key, uint64_t wall_ns);	/* null for 0 */

json_t *number_json(uint64_t value);
json_t *maybe_json(bool known, uint64_t value);
json_t *text_json(const char *text);		/* null for NULL; made printable */
json_t *owned_text_json(char *text);

json_t *host_json(const struct host *host);

/* What the JSON of every command starts with. @host may be NULL. */
json_t *document_json(const char *command, enum verdict verdict, const struct host *host);

/* On one line, so that the output of many hosts can share a stream. */
void json_print(FILE *out, json_t *document);

#endif /* RTLA_BUILD_H */

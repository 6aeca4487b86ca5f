/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_GET_H
#define RTLA_GET_H

#include <jansson.h>

#include "json/fields.h"
#include "json/scan.h"
#include "report/report.h"

/* The state of reading one result. The first fault is kept, and reading goes on. */
struct decoder {
	struct saved *saved;
	struct report *report;	/* within it */
	struct stacks *stacks;	/* likewise */
	int cpu;		/* being read, or -1 */
	char *error;
	struct source_text source;	/* if the document has offsets into it */
};

/* @key should have been what @wanted describes. */
void fault(struct decoder *decoder, const char *key, const char *wanted);

bool is_absent(const json_t *value);
uint64_t as_number(struct decoder *decoder, const json_t *value, const char *key, uint64_t max);

/* These take a missing value for zero, or for an empty one. @object may be NULL. */
uint64_t get_number(struct decoder *decoder, const json_t *object, const char *key, uint64_t max);
int64_t get_signed(struct decoder *decoder, const json_t *object, const char *key);
json_t *get(struct decoder *decoder, const json_t *object, const char *key, json_type type);
const char *get_text(struct decoder *decoder, const json_t *object, const char *key);
void copy_text(struct decoder *decoder, const json_t *object, const char *key, char *to,
	       size_t size);
uint64_t get_wall_time(struct decoder *decoder, const json_t *object, const char *key);
void get_host(struct decoder *decoder, const json_t *document, struct host *host);
bool get_flag(struct decoder *decoder, const json_t *object, const char *key);
void get_fields(struct decoder *decoder, const json_t *object, void *to,
		const struct field *fields);

#endif /* RTLA_GET_H */

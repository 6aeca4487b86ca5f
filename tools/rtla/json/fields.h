/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_FIELDS_H
#define RTLA_FIELDS_H

#include "report/report.h"

/*
 * The plain numbers of a saved result, which the writer and the reader share.
 *
 * Within one version keys may be added, and none changes its meaning. The schema
 * in result.schema.json is the definition.
 */
#define SCHEMA_VERSION	1

/* A uint64_t in some structure. A table ends with an empty one. */
struct field {
	const char *key;
	size_t offset;
	bool required;
};

static inline uint64_t field_get(const struct field *field, const void *from)
{
	return *(const uint64_t *)((const char *)from + field->offset);
}

static inline void field_set(const struct field *field, void *to, uint64_t value)
{
	*(uint64_t *)((char *)to + field->offset) = value;
}

extern const struct field settings_fields[];	/* struct settings */
extern const struct field lost_fields[];	/* struct results */
extern const struct field uncounted_fields[];
extern const struct field guest_fields[];
extern const struct field thread_fields[];
extern const struct field followed_fields[];	/* struct thread_results too */
extern const struct field histogram_fields[];
extern const struct field point_fields[];
extern const struct field summary_fields[];
extern const struct field context_fields[];	/* struct cpu_summary; older results lack these */
extern const struct field cause_fields[];

#endif /* RTLA_FIELDS_H */

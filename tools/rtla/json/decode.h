/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_JSON_DECODE_H
#define RTLA_JSON_DECODE_H

#include <jansson.h>

#include "json/scan.h"
#include "report/report.h"

/* A result that was read back, with all that its report points to. */
struct saved {
	struct report report;
	struct summary summary;
	struct incident_list incidents;
	struct stacks stacks;
	struct saved *baseline;		/* that was saved with it, or NULL */
	struct limits limits;
	enum verdict verdict;		/* as it was saved */
	char priority[64];
};

/*
 * The result with the CPUs in @wanted or, if that is NULL, all. If it is faulty, this
 * returns NULL and sets *@error, which the caller frees. @source is for a document in which
 * scan_without() has located the logarithmic buckets.
 */
struct saved *saved_decode(json_t *document, struct source_text source, const struct cpuset *wanted,
			   char **error);
void saved_free(struct saved *saved);

#endif /* RTLA_JSON_DECODE_H */

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_LIMITS_H
#define RTLA_LIMITS_H

#include "model/identity.h"
#include "model/metrics.h"

#define MAX_LIMITS	64
#define LIMIT_SIZE	128

/* One item of --limit. It holds for each CPU by itself. */
struct limit {
	char text[LIMIT_SIZE];		/* as given, printable and without spare spaces */
	char pattern[LIMIT_SIZE];	/* of causes */
	enum limit_kind kind;
	enum unit unit;
	const struct metric *metric;	/* NULL for a percentile, a latency or a cause */
	enum counter counter;		/* for LIMIT_COUNT */
	bool of_latency;		/* a maximum or percentile of one of timerlat's contexts */
	enum latency latency;
	uint64_t share;			/* the percentile, of WHOLE */
	uint64_t bound;			/* in @unit */
	bool per_second;		/* of runtime */

	/* A relative limit gets its bound for each CPU from a baseline. */
	bool relative;
	uint64_t margin;		/* of WHOLE, by which the figure may be worse than there */
	char figure[24];		/* which one "worse" has turned into */
};

struct limits {
	struct limit *list;
	size_t count;
};

#define for_each_limit(item, limits) \
	for (const struct limit *item = (limits)->list; \
	     item && item < (limits)->list + (limits)->count; item++)

/* Add "ipi=0, max-single=20us". Returns NULL, or what is wrong, which the caller frees. */
char *limits_parse(struct limits *limits, const char *text);

/* Are there causes to allow, but no limit? */
bool limits_only_allow(const struct limits *limits);

bool limits_have(const struct limits *limits, enum limit_kind kind);
bool limits_name_causes(const struct limits *limits);
bool limits_need_percentiles(const struct limits *limits);

/* The first limit that needs a baseline, or NULL. */
const struct limit *limits_need_baseline(const struct limits *limits);

/* Is there an "allow=unit:NAME" for it? @identity may be NULL. */
bool limits_allow_unit(const struct limits *limits, const struct identity *identity);

/* The same, or an "allow=sender:NAME" for a task of this name. */
bool limits_allow_sender(const struct limits *limits, const char *comm,
			 const struct identity *identity);

/* The NAME of a pattern "sender:NAME" or "unit:NAME", or NULL. */
const char *pattern_sender(const char *pattern);
const char *pattern_unit(const char *pattern);

/* What a limit could be put on, such as "ipi" or "p99". False if there is no such thing. */
bool limit_parse_name(struct limit *limit, const char *name);

#endif /* RTLA_LIMITS_H */

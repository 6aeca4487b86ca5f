// SPDX-License-Identifier: GPL-2.0
/* The grammar of --limit. */
#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#include "model/limits.h"
#include "util/value.h"

#define CAUSE_PREFIX	"cause:"
#define SENDER_PREFIX	"sender:"
#define UNIT_PREFIX	"unit:"
/* A thousand times as bad */
#define MAX_MARGIN	(1000 * WHOLE)

static bool cut_suffix(char *text, const char *suffix)
{
	size_t length = strlen(text), tail = strlen(suffix);

	if (length < tail || strcasecmp(text + length - tail, suffix) != 0)
		return false;
	text[length - tail] = '\0';
	return true;
}

static bool parse_percent(const char *text, uint64_t *share)
{
	return !text[strspn(text, "0123456789. ")] && !parse_time(text, WHOLE / 100, share) &&
	       *share <= WHOLE;
}

/* "irq-max", "thread-p99" */
static bool parse_latency(struct limit *limit, const char *word)
{
	const char *rest = strchr(word, '-');

	for (enum latency latency = 0; rest && latency < LATENCIES; latency++) {
		const char *name = latency_name(latency);

		if (strncmp(word, name, strlen(name)) != 0 || rest != word + strlen(name))
			continue;
		limit->latency = latency;
		limit->kind = strcmp(rest, "-max") ? LIMIT_PERCENTILE : LIMIT_MAX_SINGLE;
		limit->of_latency = limit->kind == LIMIT_MAX_SINGLE ||
				    (rest[1] == 'p' && parse_percent(rest + 2, &limit->share) &&
				     limit->share);
	}
	return limit->of_latency;
}

static void normalise(char *word)
{
	for (char *c = word; *c; c++)
		*c = (char)(*c == '_' ? '-' : tolower((unsigned char)*c));
}

static bool names_metric(const char *word, const struct metric *metric)
{
	static const char * const aliases[][2] = {
		{ "max", "max-single" }, { "available", "availability" },
		{ "avail", "availability" },
	};
	const char *name = metric->limit.name;

	for (size_t i = 0; i < ARRAY_SIZE(aliases); i++)
		word = strcmp(word, aliases[i][0]) ? word : aliases[i][1];
	if (!name || !starts_with(word, name))
		return false;

	/* The JSON spells a count with this suffix. */
	word += strlen(name);
	return !*word || (metric->unit == UNIT_COUNT && !strcmp(word, "-count"));
}

bool limit_parse_name(struct limit *limit, const char *name)
{
	AUTO_FREE char *copy = xformat("%s", name);
	char *word = trim(copy);

	*limit = (struct limit) { .unit = UNIT_NS };
	snprintf(limit->text, sizeof(limit->text), "%s", word);
	normalise(word);

	for_each_metric(metric) {
		if (!names_metric(word, metric))
			continue;
		limit->metric = metric;
		limit->kind = metric->limit.kind;
		limit->unit = metric->unit;
		limit->counter = limit->kind == LIMIT_COUNT ? metric_counter(metric) : COUNTERS;
		return true;
	}
	if (parse_latency(limit, word))
		return true;

	cut_suffix(word, "-count");
	limit->kind = LIMIT_PERCENTILE;
	return *word == 'p' && parse_percent(word + 1, &limit->share) && limit->share;
}

static char *unknown_name(const char *name)
{
	char names[512] = "";
	size_t used = 0;

	for_each_metric(metric) {
		if (metric->limit.name)
			used += (size_t)snprintf(names + used, sizeof(names) - used, "%s, ",
						 metric->limit.name);
	}
	return xformat("nothing is called '%s'; there are %sp99 and the like, irq-max and the like, cause:NAME, new-causes, worse and allow",
		       name, names);
}

static bool parse_count(struct limit *limit, const char *text)
{
	int64_t count;

	if (parse_integer(text, &count) || count < 0)
		return false;
	limit->bound = (uint64_t)count;
	return true;
}

static bool parse_ns(struct limit *limit, const char *text, uint64_t unit_ns)
{
	return !parse_time(text, unit_ns, &limit->bound) && limit->bound <= INT64_MAX;
}

/* "+10%" */
static bool parse_margin(struct limit *limit, char *text)
{
	limit->relative = true;
	if (!cut_suffix(text, "%"))
		return false;
	text = trim(text + (*text == '+'));
	return !text[strspn(text, "0123456789.")] &&
	       !parse_time(text, WHOLE / 100, &limit->margin) && limit->margin <= MAX_MARGIN;
}

/* These two are no figures of one result. */
static bool parse_comparison(struct limit *limit, const char *name)
{
	AUTO_FREE char *word = xformat("%s", name);

	normalise(word);
	if (!strcmp(word, "worse"))
		*limit = (struct limit) { .kind = LIMIT_WORSE };
	else if (!strcmp(word, "new-causes"))
		*limit = (struct limit) { .kind = LIMIT_NEW_CAUSES, .pattern = "*" };
	else
		return false;
	return true;
}

/* Returns NULL, or what the value should have been. */
static const char *parse_bound(struct limit *limit, char *text)
{
	if (limit->kind == LIMIT_NEW_CAUSES)
		return parse_count(limit, text) ? NULL : "a count, such as 0";
	if (limit->kind == LIMIT_WORSE || (limit->unit != UNIT_SHARE && strchr(text, '%')))
		return parse_margin(limit, text) ? NULL : "a share of the baseline, such as +10%";

	if (limit->unit == UNIT_COUNT || limit->kind == LIMIT_NOISE)
		limit->per_second = cut_suffix(text, "/s");

	if (limit->unit == UNIT_NS)
		return parse_ns(limit, text, NS_PER_US) ? NULL : "a time, such as 20us";
	if (limit->unit == UNIT_SHARE) {
		cut_suffix(text, "%");
		return parse_percent(text, &limit->bound) ? NULL : "a percentage, such as 99.99";
	}
	if (parse_count(limit, text))
		return NULL;
	if (limit->kind != LIMIT_CAUSE_COUNT)
		return "a count, such as 0 or 10/s";

	limit->kind = LIMIT_CAUSE_TIME;
	limit->unit = UNIT_NS;
	return parse_ns(limit, text, 0) ? NULL : "a count or a time, such as 0 or 50us";
}

static char *parse_item(struct limit *limit, const char *item)
{
	AUTO_FREE char *copy = xformat("%s", item);
	char *value = strrchr(copy, '=');
	const char *name, *wanted;

	if (strlen(item) >= LIMIT_SIZE)
		return xformat("'%.20s...' is longer than %d characters", item, LIMIT_SIZE - 1);
	if (!value)
		return xformat("'%s' is not of the form NAME=VALUE", item);
	*value = '\0';
	name = trim(copy);
	value = trim(value + 1);

	if (!strcasecmp(name, "allow")) {
		limit->kind = LIMIT_ALLOW;
		snprintf(limit->pattern, LIMIT_SIZE, "%s", value);
	} else if (!strncasecmp(name, CAUSE_PREFIX, strlen(CAUSE_PREFIX))) {
		limit->kind = LIMIT_CAUSE_COUNT;
		name += strlen(CAUSE_PREFIX);
		snprintf(limit->pattern, LIMIT_SIZE, "%s", name + strspn(name, " "));
		name = trim(copy);
	} else if (!parse_comparison(limit, name) && !limit_parse_name(limit, name)) {
		return unknown_name(name);
	}
	if (limit->kind >= LIMIT_CAUSE_COUNT &&
	    !*(pattern_sender(limit->pattern) ?: limit->pattern))
		return xformat("'%s' names no cause", item);
	if (limit->kind == LIMIT_ALLOW && !*(pattern_unit(limit->pattern) ?: limit->pattern))
		return xformat("'%s' names no unit", item);
	/* A thread may be called "sender", and have its PID after that. */
	if (limit->kind == LIMIT_CAUSE_COUNT && pattern_sender(limit->pattern) &&
	    isalpha((unsigned char)*pattern_sender(limit->pattern)))
		return xformat("'%s' names a sender, which can be allowed but not limited", item);

	snprintf(limit->text, LIMIT_SIZE, "%s=%s", name, value);
	wanted = limit->kind == LIMIT_ALLOW ? NULL : parse_bound(limit, value);
	return wanted ? xformat("'%s' needs %s", item, wanted) : NULL;
}

static bool is_listed(const struct limits *limits, const struct limit *new)
{
	for_each_limit(limit, limits) {
		if (!strcmp(limit->text, new->text))
			return true;
	}
	return false;
}

char *limits_parse(struct limits *limits, const char *text)
{
	AUTO_FREE char *copy = xformat("%s", text);
	bool any = false;

	for (char *rest = copy; rest;) {
		char *item = trim(strsep(&rest, ",\n"));
		struct limit limit = { 0 };
		char *error;

		if (!*item)
			continue;
		for (char *tab; (tab = strchr(item, '\t'));)
			*tab = ' ';
		error = parse_item(&limit, printable(item));
		if (error)
			return error;

		any = true;
		if (is_listed(limits, &limit))
			continue;
		if (limits->count == MAX_LIMITS)
			return xformat("there are more than %d limits", MAX_LIMITS);
		*APPEND(limits->list, limits->count) = limit;
	}
	/* An unset shell variable gives an empty list, which must not make every run pass. */
	return any ? NULL : xformat("the list is empty");
}

bool limits_only_allow(const struct limits *limits)
{
	for_each_limit(limit, limits) {
		if (limit->kind != LIMIT_ALLOW)
			return false;
	}
	return limits->count;
}

bool limits_have(const struct limits *limits, enum limit_kind kind)
{
	for_each_limit(limit, limits) {
		if (limit->kind == kind)
			return true;
	}
	return false;
}

bool limits_name_causes(const struct limits *limits)
{
	return limits_have(limits, LIMIT_CAUSE_COUNT) || limits_have(limits, LIMIT_CAUSE_TIME) ||
	       limits_have(limits, LIMIT_NEW_CAUSES) || limits_have(limits, LIMIT_ALLOW);
}

bool limits_need_percentiles(const struct limits *limits)
{
	return limits_have(limits, LIMIT_PERCENTILE) || limits_have(limits, LIMIT_WORSE);
}

const struct limit *limits_need_baseline(const struct limits *limits)
{
	for_each_limit(limit, limits) {
		if (limit->relative || limit->kind == LIMIT_NEW_CAUSES)
			return limit;
	}
	return NULL;
}

static const char *after_prefix(const char *pattern, const char *prefix)
{
	if (strncasecmp(pattern, prefix, strlen(prefix)) != 0)
		return NULL;
	pattern += strlen(prefix);
	return pattern + strspn(pattern, " ");
}

const char *pattern_sender(const char *pattern)
{
	return after_prefix(pattern, SENDER_PREFIX);
}

const char *pattern_unit(const char *pattern)
{
	return after_prefix(pattern, UNIT_PREFIX);
}

bool limits_allow_unit(const struct limits *limits, const struct identity *identity)
{
	for_each_limit(limit, limits) {
		if (limit->kind == LIMIT_ALLOW && pattern_unit(limit->pattern) &&
		    unit_matches(identity, pattern_unit(limit->pattern)))
			return true;
	}
	return false;
}

/* The kernel keeps only the start of a long name. */
bool limits_allow_sender(const struct limits *limits, const char *comm,
			 const struct identity *identity)
{
	for_each_limit(limit, limits) {
		const char *name = limit->kind == LIMIT_ALLOW ? pattern_sender(limit->pattern) :
								NULL;

		if (name &&
		    (!strncmp(name, comm, COMM_SIZE - 1) || !fnmatch(name, comm, FNM_CASEFOLD)))
			return true;
	}
	return limits_allow_unit(limits, identity);
}

// SPDX-License-Identifier: GPL-2.0
/* The grammar of --limit. */
#include <ctype.h>
#include <string.h>

#include "options/limits.h"
#include "options/values.h"

#define CAUSE_PREFIX	"cause:"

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
		limit->metric = strcmp(rest, "-max") ? METRIC_PERCENTILE : METRIC_MAX_SINGLE;
		limit->of_latency = limit->metric == METRIC_MAX_SINGLE ||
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

bool metric_parse(struct limit *limit, const char *name)
{
	static const struct {
		const char *name;
		enum metric metric;
	} names[] = {
		{ "noise", METRIC_NOISE }, { "max-noise", METRIC_MAX_NOISE },
		{ "max-single", METRIC_MAX_SINGLE }, { "max", METRIC_MAX_SINGLE },
		{ "availability", METRIC_AVAILABLE },
		{ "available", METRIC_AVAILABLE }, { "avail", METRIC_AVAILABLE },
	};
	AUTO_FREE char *copy = xformat("%s", name);
	char *word = trim(copy);

	*limit = (struct limit) { 0 };
	snprintf(limit->text, sizeof(limit->text), "%s", word);
	normalise(word);

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		limit->metric = names[i].metric;
		if (!strcmp(word, names[i].name))
			return true;
	}

	if (parse_latency(limit, word))
		return true;

	/* As the JSON spells them. */
	cut_suffix(word, "-count");
	limit->metric = METRIC_COUNT;
	for (enum counter counter = 0; counter < COUNTERS; counter++) {
		limit->counter = counter;
		if (!strcmp(word, counter_name(counter)))
			return true;
	}

	limit->metric = METRIC_PERCENTILE;
	return *word == 'p' && parse_percent(word + 1, &limit->share) && limit->share;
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

/* Returns NULL, or what the value should have been. */
static const char *parse_bound(struct limit *limit, char *text)
{
	if (limit->metric <= METRIC_NOISE || limit->metric == METRIC_CAUSE_COUNT)
		limit->per_second = cut_suffix(text, "/s");

	switch (limit->metric) {
	case METRIC_COUNT:
		return parse_count(limit, text) ? NULL : "a count, such as 0 or 10/s";
	case METRIC_AVAILABLE:
		cut_suffix(text, "%");
		return parse_percent(text, &limit->bound) ? NULL : "a percentage, such as 99.99";
	case METRIC_CAUSE_COUNT:
		if (parse_count(limit, text))
			return NULL;
		limit->metric = METRIC_CAUSE_TIME;
		return parse_ns(limit, text, 0) ? NULL : "a count or a time, such as 0 or 50us";
	default:
		return parse_ns(limit, text, NS_PER_US) ? NULL : "a time, such as 20us";
	}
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
		limit->metric = METRIC_ALLOW;
		snprintf(limit->pattern, LIMIT_SIZE, "%s", value);
	} else if (!strncasecmp(name, CAUSE_PREFIX, strlen(CAUSE_PREFIX))) {
		limit->metric = METRIC_CAUSE_COUNT;
		name += strlen(CAUSE_PREFIX);
		snprintf(limit->pattern, LIMIT_SIZE, "%s", name + strspn(name, " "));
		name = trim(copy);
	} else if (!metric_parse(limit, name)) {
		return xformat(
			"nothing is called '%s'; there are hw, nmi, irq, softirq, thread, ipi, smi, steal, noise, max-noise, max-single, p99 and the like, irq-max and the like, availability, cause:NAME and allow",
			name);
	}
	if (limit->metric >= METRIC_CAUSE_COUNT && !*limit->pattern)
		return xformat("'%s' names no cause", item);

	snprintf(limit->text, LIMIT_SIZE, "%s=%s", name, value);
	wanted = limit->metric == METRIC_ALLOW ? NULL : parse_bound(limit, value);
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
	/* As from a variable that was never set, which must not open the gate. */
	return any ? NULL : xformat("the list is empty");
}

bool limits_only_allow(const struct limits *limits)
{
	for_each_limit(limit, limits) {
		if (limit->metric != METRIC_ALLOW)
			return false;
	}
	return limits->count;
}

bool limits_have(const struct limits *limits, enum metric metric)
{
	for_each_limit(limit, limits) {
		if (limit->metric == metric)
			return true;
	}
	return false;
}

bool limits_name_causes(const struct limits *limits)
{
	return limits_have(limits, METRIC_CAUSE_COUNT) || limits_have(limits, METRIC_CAUSE_TIME) ||
	       limits_have(limits, METRIC_ALLOW);
}

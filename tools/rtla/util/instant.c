// SPDX-License-Identifier: GPL-2.0
/* Parsing points in time, as users and other logs write them. With no zone, a time is local. */
#include <ctype.h>
#include <string.h>

#include "util/instant.h"
#include "util/value.h"

#define DAY_SECONDS	86400
/* A smaller number is more likely an age that lacks its unit than a time before 2001. */
#define MIN_EPOCH_NS	(1000000000 * NS_PER_SEC)

/* Reads "HH:MM[:SS[.FRACTION]]", and returns what follows, or NULL. */
static const char *parse_clock(const char *text, struct tm *parts, uint64_t *ns)
{
	const char *rest = strptime(text, "%H:%M", parts);

	if (rest && *rest == ':')
		rest = strptime(rest + 1, "%S", parts);
	if (!rest || (*rest != '.' && *rest != ','))
		return rest;
	for (uint64_t unit = NS_PER_SEC / 10; isdigit((unsigned char)*++rest); unit /= 10)
		*ns += (uint64_t)(*rest - '0') * unit;
	return rest;
}

/* @zone is the rest of the text. */
static bool convert(struct tm parts, uint64_t ns, const char *zone, uint64_t *wall_ns)
{
	AUTO_FREE char *copy = xformat("%s", zone);
	const char *name = trim(copy), *end;
	struct tm offset = { 0 };
	int day = parts.tm_mday;
	time_t seconds;

	parts.tm_isdst = -1;
	if (*name && strcasecmp(name, "Z") != 0 && strcasecmp(name, "UTC") != 0) {
		end = strptime(name, "%z", &offset);
		if (!end || *end)
			return false;
	}
	seconds = *name ? timegm(&parts) - offset.tm_gmtoff : mktime(&parts);
	*wall_ns = (uint64_t)seconds * NS_PER_SEC + ns;
	/* The library would take 30 February for a day in March. */
	return seconds >= 0 && seconds < UINT32_MAX && parts.tm_mday == day;
}

bool parse_iso_time(const char *text, uint64_t *wall_ns)
{
	struct tm parts = { 0 };
	const char *rest = strptime(text, "%F", &parts);
	uint64_t ns = 0;

	if (rest && *rest && strchr("Tt _", *rest) && isdigit((unsigned char)*skip_space(rest + 1)))
		rest = parse_clock(rest + 1, &parts, &ns);
	return rest && convert(parts, ns, rest, wall_ns);
}

static bool parse_time_of_day(const char *text, uint64_t now_ns, uint64_t *wall_ns)
{
	/* In the text's zone it may be tomorrow already. */
	time_t day = (time_t)(now_ns / NS_PER_SEC) + DAY_SECONDS;

	for (int i = 0; i < 4; i++, day -= DAY_SECONDS) {
		struct tm parts;
		const char *rest;
		uint64_t ns = 0;

		localtime_r(&day, &parts);
		parts.tm_sec = 0;
		rest = parse_clock(text, &parts, &ns);
		if (rest && convert(parts, ns, rest, wall_ns) && *wall_ns <= now_ns)
			return true;
	}
	return false;
}

bool parse_instant(const char *text, uint64_t now_ns, uint64_t *wall_ns)
{
	AUTO_FREE char *copy = xformat("%s", text);
	char *word = trim(copy), *ago = strcasestr(word, "ago");
	uint64_t age_ns = 0;

	if (ago && !ago[strlen("ago")])
		*ago = '\0';
	if (!strcasecmp(word, "now") || !parse_time(word + (*word == '-'), 0, &age_ns)) {
		*wall_ns = excess_u64(now_ns, age_ns);
		return true;
	}
	if (!parse_time(word + (*word == '@'), NS_PER_SEC, wall_ns))
		return *wall_ns >= MIN_EPOCH_NS && *wall_ns / NS_PER_SEC < UINT32_MAX;
	return parse_iso_time(word, wall_ns) || parse_time_of_day(word, now_ns, wall_ns);
}

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_UTIL_INSTANT_H
#define RTLA_UTIL_INSTANT_H

#include "util/util.h"

/* Points in time, as nanoseconds since 1970. These return false for a text that is not one. */

/* "2026-12-27T03:12:07.5Z". A space may stand for the T, and the end may be left out. */
bool parse_iso_time(const char *text, uint64_t *wall_ns);

/* The same, or seconds since 1970, "now", the latest "03:12", or an age such as "10m". */
bool parse_instant(const char *text, uint64_t now_ns, uint64_t *wall_ns);

#endif

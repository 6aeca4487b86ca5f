/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_SCAN_H
#define RTLA_SCAN_H

#include "util/util.h"

/* Finding where JSON values end: many times faster than parsing, as it checks nothing. */

/* Start with zeros, at an object, an array or a string. */
struct scan {
	size_t at;
	size_t depth;
	size_t lines;
	size_t containers;	/* the objects and arrays that have begun */
	bool quoted;
	bool escaped;
};

/* Go on, up to @size. Returns true once the value has ended, just before scan->at. */
bool scan_value(struct scan *scan, const char *text, size_t size);

/*
 * A copy of the value with null for what @keys hold. NULL ends @keys. With @locate_first, the first
 * key gets the offset of its value in @text instead. The caller frees it.
 */
char *scan_without(const char *text, size_t *size, const char * const *keys, bool locate_first);

struct source_text {
	const char *text;
	size_t size;
};

/*
 * Read the array of whole numbers under @key, in the object at @offset. jansson takes five times as
 * long, as it allocates each. Returns NULL if there is anything else. The caller frees it.
 */
uint64_t *scan_numbers(struct source_text source, size_t offset, const char *key, size_t *count);

#endif /* RTLA_SCAN_H */

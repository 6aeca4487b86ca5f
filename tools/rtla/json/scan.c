// SPDX-License-Identifier: GPL-2.0
/*
 * Finding where a JSON value ends, and leaving members out, without parsing it.
 *
 * jansson can do neither. It builds a tree of all that it reads, so 9 MB of "{}" took it 693 MB,
 * and a summary of 100 hosts took 1.8 s where it takes 0.7 s with the unused members left out.
 */
#include <ctype.h>
#include <string.h>

#include "json/scan.h"

/* So many always fit in a signed number of 64 bits. */
#define MAX_DIGITS	18

bool scan_value(struct scan *scan, const char *text, size_t size)
{
	static const bool matters[256] = {
		['"'] = true, ['\\'] = true, ['\n'] = true,
		['{'] = true, ['}'] = true, ['['] = true, [']'] = true,
	};
	struct scan now = *scan;
	bool ended = false;

	while (!ended && now.at < size) {
		unsigned char c = (unsigned char)text[now.at++];
		bool opens;

		while (!matters[c] && !now.escaped && now.at < size)
			c = (unsigned char)text[now.at++];
		opens = c == '{' || c == '[';
		if (!matters[c] || now.escaped) {
			now.escaped = false;
			continue;
		}
		if (c == '\n')
			now.lines++;
		else if (c == '\\')
			now.escaped = true;
		else if (c == '"')
			now.quoted = !now.quoted;
		else if (!now.quoted)
			now.depth = opens ? now.depth + 1 : now.depth - 1;
		now.containers += opens && !now.quoted;
		ended = !now.depth && !now.quoted;
	}
	*scan = now;
	return ended;
}

static size_t skip_value(const char *text, size_t at, size_t size)
{
	struct scan scan = { .at = at };

	scan_value(&scan, text, size);
	return scan.at;
}

static size_t skip_space(const char *text, size_t at, size_t size)
{
	while (at < size && isspace((unsigned char)text[at]))
		at++;
	return at;
}

static bool is_listed(const char * const *keys, const char *key, size_t length)
{
	for (; *keys; keys++) {
		if (**keys == *key && !strncmp(*keys, key, length) && strlen(*keys) == length)
			return true;
	}
	return false;
}

char *scan_without(const char *text, size_t *size, const char * const *keys, bool locate_first)
{
	char *copy = xresize(NULL, *size, 1), *to = copy;
	size_t copied = 0, at = 0;

	for (const char *quote; (quote = memchr(text + at, '"', *size - at));) {
		size_t key = (size_t)(quote - text), end = skip_value(text, key, *size), value;
		char in_place[24] = "null";

		at = skip_space(text, end, *size);
		if (at == *size || text[at] != ':' || !is_listed(keys, quote + 1, end - key - 2))
			continue;
		value = skip_space(text, at + 1, *size);
		if (value == *size || !text[value] || !strchr("{[\"", text[value]))
			continue;

		at = skip_value(text, value, *size);
		if (locate_first &&
		    is_listed((const char * const[]) { *keys, NULL }, quote + 1, end - key - 2))
			snprintf(in_place, sizeof(in_place), "%zu", value);
		if (at - value < strlen(in_place))
			continue;
		to = mempcpy(mempcpy(to, text + copied, value - copied), in_place,
			     strlen(in_place));
		copied = at;
	}
	to = mempcpy(to, text + copied, *size - copied);
	*size = (size_t)(to - copy);
	return copy;
}

/* Returns the offset after @c and the white space around it, or @source's size. */
static size_t skip_mark(struct source_text source, size_t at, char c)
{
	at = skip_space(source.text, at, source.size);
	return at < source.size &&
	       source.text[at] == c ? skip_space(source.text, at + 1, source.size) : source.size;
}

uint64_t *scan_numbers(struct source_text source, size_t offset, const char *key, size_t *count)
{
	const char *text = source.text, *end, *name;
	uint64_t *numbers;
	size_t at;

	end = offset < source.size ? memchr(text + offset, '}', source.size - offset) : NULL;
	name = end ? memmem(text + offset, (size_t)(end - text) - offset, key, strlen(key)) : NULL;
	if (!name)
		return NULL;
	source.size = (size_t)(end - text);
	at = skip_mark(source, skip_mark(source, (size_t)(name - text) + strlen(key), ':'), '[');

	numbers = xresize(NULL, (source.size - at) / 2 + 1, sizeof(*numbers));
	for (*count = 0; text[at] != ']'; (*count)++) {
		uint64_t number = 0;
		size_t first = *count ? skip_mark(source, at, ',') : at;

		for (at = first; text[at] >= '0' && text[at] <= '9'; at++)
			number = 10 * number + (uint64_t)(text[at] - '0');
		if (at == first || at - first > MAX_DIGITS) {
			free(numbers);
			return NULL;
		}
		numbers[*count] = number;
		at = skip_space(text, at, source.size);
	}
	return numbers;
}

// SPDX-License-Identifier: GPL-2.0
/* Messages, memory and other small things that every part needs. */
#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <string.h>
#include <time.h>

#include "util/util.h"

static void PRINTF(2, 0) message(int error, const char *format, va_list args)
{
	/* Keep the order when both go to one place. */
	fflush(stdout);
	fputs("rtla: ", stderr);
	vfprintf(stderr, format, args);
	if (error)
		fprintf(stderr, ": %s", strerror(error));
	fputc('\n', stderr);
}

void warning(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	message(0, format, args);
	va_end(args);
}

int fail(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	message(0, format, args);
	va_end(args);
	return -1;
}

int fail_errno(const char *format, ...)
{
	int error = errno;
	va_list args;

	va_start(args, format);
	message(error, format, args);
	va_end(args);
	errno = error;
	return -1;
}

int usage_error(const char *format, ...)
{
	va_list args;

	fputs(" Error: ", stderr);
	va_start(args, format);
	vfprintf(stderr, format, args);
	va_end(args);
	fputc('\n', stderr);
	return EXIT_USAGE;
}

bool debugging;

void debug(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	if (debugging)
		message(0, format, args);
	va_end(args);
}

void out_of_memory(void)
{
	fail("out of memory");
	exit(EXIT_ERROR);
}

static void *checked(void *memory)
{
	if (!memory)
		out_of_memory();
	return memory;
}

void *xalloc(size_t count, size_t size)
{
	return checked(calloc(count ? count : 1, size));
}

void *xresize(void *array, size_t count, size_t size)
{
	return checked(reallocarray(array, count ? count : 1, size));
}

char *xformat(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	if (vasprintf(&text, format, args) < 0)
		text = NULL;
	va_end(args);
	return checked(text);
}

/* The capacity is the count, rounded up to a power of two. */
void *array_grow(void *array, size_t count, size_t size)
{
	if (!(count & (count - 1)))
		array = xresize(array, 2 * count, size);
	memset((char *)array + count * size, 0, size);
	return array;
}

char *replace_all(const char *text, const char *part, const char *replacement)
{
	char *done = xformat("%s", "");

	for (const char *at; *text; text = *at ? at + strlen(part) : at) {
		AUTO_FREE char *before = done;

		at = strstr(text, part) ?: strchr(text, '\0');
		done = xformat("%s%.*s%s", before, (int)(at - text), text, *at ? replacement : "");
	}
	return done;
}

char *trim(char *text)
{
	size_t length;

	while (isspace((unsigned char)*text))
		text++;
	length = strlen(text);
	while (length && isspace((unsigned char)text[length - 1]))
		text[--length] = '\0';
	return text;
}

char *printable(char *text)
{
	for (char *c = text; *c; c++) {
		if (!isprint((unsigned char)*c))
			*c = '?';
	}
	return text;
}

void copy_printable(char *to, size_t size, const char *from, size_t length)
{
	for (length = min_u64(length, size - 1); length && *from; length--, from++)
		*to++ = (char)(*from >= ' ' && *from <= '~' ? *from : '?');
	*to = '\0';
}

uint64_t clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * NS_PER_SEC + (uint64_t)now.tv_nsec;
}

uint64_t monotonic_ns(void)
{
	return clock_ns(CLOCK_MONOTONIC);
}

char *rfc3339_text(uint64_t wall_ns)
{
	time_t seconds = (time_t)(wall_ns / NS_PER_SEC);
	char date[32] = "";
	struct tm parts;

	if (gmtime_r(&seconds, &parts))
		strftime(date, sizeof(date), "%FT%T", &parts);
	return xformat("%s.%06" PRIu64 "Z", date, wall_ns % NS_PER_SEC / NS_PER_US);
}

char *wall_time_text(uint64_t monotonic)
{
	return rfc3339_text(clock_ns(CLOCK_REALTIME) - excess_u64(monotonic_ns(), monotonic));
}

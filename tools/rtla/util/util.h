/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_UTIL_H
#define RTLA_UTIL_H

#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define ARRAY_SIZE(a)	(sizeof(a) / sizeof((a)[0]))
#define BIT(n)		(1U << (n))
#define PRINTF(f, a)	__attribute__((format(__printf__, f, a)))

/* Free a pointer when it goes out of scope. */
#define AUTO_FREE	__attribute__((cleanup(free_indirect)))

#define NS_PER_US	UINT64_C(1000)
#define NS_PER_MS	UINT64_C(1000000)
#define NS_PER_SEC	UINT64_C(1000000000)

enum exit_code {
	EXIT_PASSED	= 0,
	EXIT_ERROR	= 1,
	EXIT_LIMIT	= 2,
	EXIT_USAGE	= 129,
	EXIT_LISTED	= 130,
};

static inline void free_indirect(void *pointer)
{
	free(*(void **)pointer);
}

static inline uint64_t min_u64(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

static inline uint64_t max_u64(uint64_t a, uint64_t b)
{
	return a > b ? a : b;
}

/* @a - @b, or 0 if @b is larger. */
static inline uint64_t excess_u64(uint64_t a, uint64_t b)
{
	return a - min_u64(a, b);
}

static inline int compare_u64(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

/* These print "rtla: ..." on stderr. The fail ones return -1; fail_errno() adds the reason. */
void warning(const char *format, ...) PRINTF(1, 2);
int fail(const char *format, ...) PRINTF(1, 2);
int fail_errno(const char *format, ...) PRINTF(1, 2);

/* The same, but only with --debug. */
extern bool debugging;
void debug(const char *format, ...) PRINTF(1, 2);

/* Print " Error: ..." and return EXIT_USAGE. */
int usage_error(const char *format, ...) PRINTF(1, 2);

/* These end the program if memory runs out. xalloc() zeroes. */
_Noreturn void out_of_memory(void);
void *xalloc(size_t count, size_t size);
void *xresize(void *array, size_t count, size_t size);
char *xformat(const char *format, ...) PRINTF(1, 2);

/* Add a zeroed element to an array that only this macro has grown, and point to it. */
#define APPEND(array, count) \
	((array) = array_grow(array, count, sizeof(*(array))), &(array)[(count)++])
void *array_grow(void *array, size_t count, size_t size);

/* Point to element @index of such an array, which first grows to have it. */
#define SLOT(array, count, index) ({ \
	while ((count) <= (size_t)(index)) \
		(void)APPEND(array, count); \
	&(array)[index]; \
})

/* @text with each @part replaced. The caller frees it. */
char *replace_all(const char *text, const char *part, const char *replacement);

/* Cut white space from both ends, in place. */
char *trim(char *text);

/* Replace what a terminal would act on, in place: for text that other users chose. */
char *printable(char *text);

/* The same for a copy of @length bytes at most, which is cut to fit @size. */
void copy_printable(char *to, size_t size, const char *from, size_t length);

static inline bool starts_with(const char *text, const char *start)
{
	while (*start && *start == *text) {
		start++;
		text++;
	}
	return !*start;
}

uint64_t clock_ns(clockid_t clock);
uint64_t monotonic_ns(void);

/* A reading of CLOCK_REALTIME, and a recent one of CLOCK_MONOTONIC, in UTC. The caller frees it. */
char *rfc3339_text(uint64_t wall_ns);
char *wall_time_text(uint64_t monotonic);

#endif /* RTLA_UTIL_H */

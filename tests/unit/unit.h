/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_UNIT_H
#define RTLA_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

/* rtla has a function of that name. */
#undef fail

#include "util/util.h"

/* Define a test. The linker gathers them, so there is no list to forget one in. */
#define TEST(name)								\
	static void name(void **state);						\
	static const struct CMUnitTest name##_test = cmocka_unit_test(name);	\
	static const struct CMUnitTest *name##_entry				\
		__attribute__((used, section("unit_tests"))) = &name##_test;	\
	static void name(void **state)

#define assert_contains(text, part) do {					\
	if (!strstr(text, part))						\
		assert_string_equal(text, part);				\
} while (0)

/* A seeded generator, so that a failure repeats. Returns a number below @limit. */
static inline uint64_t draw(uint64_t *seed, uint64_t limit)
{
	*seed = *seed * 6364136223846793005U + 1442695040888963407U;
	return (*seed >> 16) % limit;
}

#endif /* RTLA_UNIT_H */

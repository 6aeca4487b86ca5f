// SPDX-License-Identifier: GPL-2.0
#include "unit.h"

extern const struct CMUnitTest *first_test[] __asm__("__start_unit_tests");
extern const struct CMUnitTest *end_of_tests[] __asm__("__stop_unit_tests");

int main(void)
{
	size_t count = ((uintptr_t)end_of_tests - (uintptr_t)first_test) / sizeof(void *);
	AUTO_FREE struct CMUnitTest *tests = xalloc(count, sizeof(*tests));

	for (size_t i = 0; i < count; i++)
		tests[i] = *first_test[i];
	return _cmocka_run_group_tests("unit", tests, count, NULL, NULL) ? 1 : 0;
}

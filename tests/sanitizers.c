// SPDX-License-Identifier: GPL-2.0
/* A sanitizer's usual exit code is one that tests expect of rtla. */

const char *asan_options(void) __asm__("__asan_default_options");
const char *ubsan_options(void) __asm__("__ubsan_default_options");

const char *asan_options(void)
{
	return "exitcode=99";
}

const char *ubsan_options(void)
{
	return "exitcode=99:print_stacktrace=1";
}

// SPDX-License-Identifier: GPL-2.0
/* A sanitizer's usual exit code is one that tests expect of rtla. */

const char *__asan_default_options(void);
const char *__ubsan_default_options(void);

const char *__asan_default_options(void)
{
	return "exitcode=99";
}

const char *__ubsan_default_options(void)
{
	return "exitcode=99:print_stacktrace=1";
}

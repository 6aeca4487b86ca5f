// SPDX-License-Identifier: GPL-2.0
/* usage: inject KIND [CPUS [COUNT [US]]]. See ../injector/. A script is slow on a debug kernel. */
#include <stdio.h>

int main(int argc, char **argv)
{
	FILE *injector = fopen("/proc/inject", "w");

	for (int i = 1; injector && i < argc; i++)
		fprintf(injector, "%s%c", argv[i], i + 1 < argc ? ' ' : '\n');
	if (injector && !fclose(injector))
		return 0;
	perror("inject");
	return 1;
}

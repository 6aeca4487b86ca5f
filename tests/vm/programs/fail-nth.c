// SPDX-License-Identifier: GPL-2.0
/*
 * usage: fail-nth N write FILE TEXT | N open FILE | N own FILE | N load MODULE
 * Do that while the kernel fails its Nth allocation, and print whether it got so far ("fault"
 * or "clean") and how it went ("ok", or the error).
 */
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static long attempt(const char *what, const char *path, const char *text)
{
	bool writes = !strcmp(what, "write");
	int fd = open(path, writes || !strcmp(what, "own") ? O_WRONLY : O_RDONLY);

	if (fd >= 0 && writes)
		return write(fd, text, strlen(text));
	if (fd >= 0 && !strcmp(what, "load"))
		return syscall(SYS_finit_module, fd, "", 0);
	return fd;
}

int main(int argc, char **argv)
{
	int nth = open("/proc/self/fail-nth", O_RDWR), error;
	int marked = open("/proc/self/make-it-fail", O_WRONLY);
	char left[32] = "";

	if (argc < 4 || write(nth, argv[1], strlen(argv[1])) < 0 || write(marked, "1", 1) < 0)
		return 1;
	error = attempt(argv[2], argv[3], argc > 4 ? argv[4] : "") < 0 ? errno : 0;
	if (write(marked, "0", 1) < 0 || pread(nth, left, sizeof(left) - 1, 0) < 0 ||
	    write(nth, "0", 1) < 0)
		return 1;
	printf("%s %s\n", *left == '0' ? "fault" : "clean", error ? strerror(error) : "ok");
	return 0;
}

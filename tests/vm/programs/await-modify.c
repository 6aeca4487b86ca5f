// SPDX-License-Identifier: GPL-2.0
/* usage: await-modify FILE. Print "watching", and exit once inotify says that FILE changed. */
#include <stdio.h>
#include <sys/inotify.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	struct inotify_event event;
	int fd = inotify_init();

	if (argc != 2 || inotify_add_watch(fd, argv[1], IN_MODIFY) < 0)
		return 1;
	puts("watching");
	fflush(stdout);
	return read(fd, &event, sizeof(event)) != sizeof(event);
}

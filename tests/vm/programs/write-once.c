// SPDX-License-Identifier: GPL-2.0
/* usage: write-once FILE TEXT. Exactly one write(), even of nothing, which a shell cannot do. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	if (argc == 3 && write(open(argv[1], O_WRONLY), argv[2], strlen(argv[2])) >= 0)
		return 0;
	perror("write-once");
	return 1;
}

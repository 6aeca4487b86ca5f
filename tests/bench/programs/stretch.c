// SPDX-License-Identifier: GPL-2.0
/*
 * usage: stretch TIMES <SMALL.dat >LARGE.dat
 * Repeat the records of a version 6 trace.dat of two CPUs, each time later.
 */
#include <string.h>

#include "util/util.h"

#define CPUS		2
#define PAGE		4096
#define MAX_SIZE	(64 << 20)
#define LATER_NS	(100 * NS_PER_SEC)

struct extent {
	uint64_t offset;
	uint64_t size;
};

/* An event that interrupts the writing of another gets an absolute time, in a record of its own. */
static void move_absolute_times(char *page)
{
	enum { MAX_DATA = 28, PADDING, EXTEND, ABSOLUTE, LOW_BITS = 27, TYPE_BITS = 5 };
	uint32_t *word = (uint32_t *)(page + 2 * sizeof(uint64_t));
	const uint32_t *end = word + ((uint64_t *)page)[1] % PAGE / sizeof(*word);

	while (word < end) {
		uint32_t type = *word % (1U << TYPE_BITS);

		if (type == ABSOLUTE) {
			uint64_t ns = ((uint64_t)word[1] << LOW_BITS) + (*word >> TYPE_BITS) +
				      LATER_NS;

			word[0] = (uint32_t)(ns << TYPE_BITS) | type;
			word[1] = (uint32_t)(ns >> LOW_BITS);
		}
		word += 1 + (type >= EXTEND ? 1 : type &&
			     type <= MAX_DATA ? type : word[1] / sizeof(*word));
	}
}

static void write_pages(char *pages, uint64_t size)
{
	fwrite(pages, 1, size, stdout);
	for (char *page = pages; page < pages + size; page += PAGE) {
		*(uint64_t *)page += LATER_NS;
		move_absolute_times(page);
	}
}

int main(int argc, char **argv)
{
	AUTO_FREE char *file = xalloc(MAX_SIZE, 1);
	size_t size = fread(file, 1, MAX_SIZE, stdin);
	char *table = memmem(file, size, "flyrecord", sizeof("flyrecord"));
	uint64_t times = argc > 1 ? strtoull(argv[1], NULL, 10) : 1;
	struct extent old[CPUS], new[CPUS];

	if (!table)
		return !!fail("that is no version 6 trace.dat");
	table += sizeof("flyrecord");
	memcpy(old, table, sizeof(old));
	new[0] = (struct extent) { old[0].offset, old[0].size * times };
	new[1] = (struct extent) { new[0].offset + new[0].size, old[1].size * times };
	memcpy(table, new, sizeof(new));

	fwrite(file, 1, old[0].offset, stdout);
	for (uint64_t i = 0; i < CPUS * times; i++)
		write_pages(file + old[i / times].offset, old[i / times].size);
	return !!fflush(stdout);
}

// SPDX-License-Identifier: GPL-2.0
/*
 * usage: records CPUS
 * Millions of records a second through the reader of upstream's tracer, from pages in memory.
 */
#include <string.h>

#include "source/pages.h"

#define PAGE		4096
#define PAGES		100000
#define RECORD_WORDS	8

static const char format[] =
	"name: sample_threshold\nID: 7\nformat:\n"
	"\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n"
	"\tfield:u64 start;\toffset:8;\tsize:8;\tsigned:0;\n"
	"\tfield:u64 duration;\toffset:16;\tsize:8;\tsigned:0;\n"
	"\tfield:u64 interference;\toffset:24;\tsize:8;\tsigned:0;\n\n"
	"print fmt: \"%llu\", REC->duration\n";

/* A time and a length, and then records that each follow a word with their size and delay. */
static uint64_t fill(uint32_t *page)
{
	uint32_t *word = page + 4;
	uint64_t count = 0;

	for (; word + 1 + RECORD_WORDS <= page + PAGE / 4; word += 1 + RECORD_WORDS) {
		word[0] = 1000 << 5 | RECORD_WORDS;
		word[1] = 7;
		word[5] = 1000 + (uint32_t)(count++ * 7919 % 50000);
	}
	page[0] = 1 << 30;
	page[2] = (uint32_t)(word - page - 4) * 4;
	return count;
}

int main(int argc, char **argv)
{
	const struct options options = { .hist = { .bucket_ns = NS_PER_US, .entries = 256 } };
	AUTO_FREE uint32_t *page = xalloc(PAGE, 1);
	uint64_t count = fill(page) * PAGES, start;
	size_t nr_cpus = argc > 1 ? strtoul(argv[1], NULL, 10) : 1;
	struct pages *pages = pages_open();
	struct cpuset cpus = { 0 };
	struct records records;

	for (size_t cpu = 0; cpu < nr_cpus; cpu++)
		cpuset_add(&cpus, (int)cpu);
	records_init(&records, &cpus, &options);
	records_begin(&records, 0, 0);
	if (!nr_cpus || pages_learn(pages, &page_formats[0], format, strlen(format)))
		return 1;

	start = monotonic_ns();
	for (size_t i = 0; i < PAGES; i++)
		pages_read(pages, page, &records, &records.cpus[i % nr_cpus]);
	printf("%.1f\n", (double)count * 1000 / (double)(monotonic_ns() - start));

	for (size_t cpu = 0; cpu < nr_cpus; cpu++)
		count -= records.cpus[cpu].hists->summary.count;
	return count ? !!fail("not every record was counted") : 0;
}

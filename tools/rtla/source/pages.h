/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_PAGES_H
#define RTLA_PAGES_H

#include "stats/records.h"

/* From the ring buffer pages of upstream's tracer to typed records, with no I/O. */

#define MAX_FIELDS	8
#define PAGE_FORMATS	7

/* The first field of each is its duration. */
struct page_format {
	const char *system;
	const char *name;
	enum record_kind kind;
	enum counter counter;
	const char *fields[MAX_FIELDS];
};

extern const struct page_format page_formats[PAGE_FORMATS];

struct pages;

struct pages *pages_open(void);
void pages_close(struct pages *pages);

/* Take in the text of one of those formats. Prints the reason when it fails. */
int pages_learn(struct pages *pages, const struct page_format *format, const char *text,
		size_t size);

/* Pass on the records of the formats learnt. Returns the time of the last. */
uint64_t pages_read(struct pages *pages, void *page, struct records *records,
		    struct cpu_records *cpu);

/* How many records there were, of any format. */
uint64_t pages_count(const struct pages *pages);

#endif /* RTLA_PAGES_H */

// SPDX-License-Identifier: GPL-2.0
/* See pages.h. */
#include <event-parse.h>
#include <kbuffer.h>
#include <string.h>

#include "source/pages.h"
#include "trace/traced.h"

const struct page_format page_formats[PAGE_FORMATS] = {
	{ "osnoise", "sample_threshold", RECORD_GAP, .fields = { "duration", "interference" } },
	{ "osnoise", "irq_noise", RECORD_CONTEXT, COUNT_IRQ, { "duration", "desc" } },
	{ "osnoise", "softirq_noise", RECORD_CONTEXT, COUNT_SOFTIRQ, { "duration" } },
	{ "osnoise", "thread_noise", RECORD_CONTEXT, COUNT_THREAD, { "duration" } },
	{ "osnoise", "nmi_noise", RECORD_CONTEXT, COUNT_NMI, { "duration" } },
	{ "ftrace", "osnoise", RECORD_WINDOW,
	  .fields = { "runtime", "noise", "max_sample", "hw_count", "nmi_count", "irq_count",
		      "softirq_count", "thread_count" } },
	{ "ftrace", "timerlat", RECORD_LATENCY, .fields = { "timer_latency", "context" } },
};

struct layout {
	int id;			/* 0 until it is learnt */
	struct tep_format_field *fields[MAX_FIELDS];
};

struct pages {
	struct tep_handle *tep;
	struct kbuffer *parser;
	struct layout layouts[PAGE_FORMATS];
	uint64_t count;
};

struct pages *pages_open(void)
{
	struct pages *pages = xalloc(1, sizeof(*pages));

	pages->tep = tep_alloc();
	/* The library's KBUFFER_ENDIAN_SAME_AS_HOST takes every host for little-endian. */
	pages->parser = kbuffer_alloc(KBUFFER_LSIZE_SAME_AS_HOST, tep_is_bigendian() ?
				      KBUFFER_ENDIAN_BIG : KBUFFER_ENDIAN_LITTLE);
	if (!pages->tep || !pages->parser)
		out_of_memory();
	return pages;
}

void pages_close(struct pages *pages)
{
	kbuffer_free(pages->parser);
	tep_free(pages->tep);
	free(pages);
}

int pages_learn(struct pages *pages, const struct page_format *format, const char *text,
		size_t size)
{
	struct layout *layout = &pages->layouts[format - page_formats];
	struct tep_event *event;

	if (!text || tep_parse_format(pages->tep, &event, text, size, format->system))
		return fail("cannot read the format of %s:%s", format->system, format->name);

	for (size_t i = 0; i < MAX_FIELDS && format->fields[i]; i++) {
		layout->fields[i] = tep_find_field(event, format->fields[i]);
		if (!layout->fields[i])
			return fail("%s:%s has no field %s", format->system, format->name,
				    format->fields[i]);
	}
	layout->id = event->id;
	return 0;
}

/* The kernel is our own, and so is its byte order. */
static uint64_t number(const struct layout *layout, size_t index, const char *data)
{
	const struct tep_format_field *field = layout->fields[index];
	uint32_t narrow;
	uint64_t wide;

	if (field->size == sizeof(wide)) {
		memcpy(&wide, data + field->offset, sizeof(wide));
		return wide;
	}
	memcpy(&narrow, data + field->offset, sizeof(narrow));
	return narrow;
}

/* Only the fields of its kind: clearing the rest would double the cost. */
static void decode(const struct page_format *format, const struct layout *layout, const char *data,
		   struct record *record)
{
	record->kind = format->kind;
	record->counter = format->counter;
	record->duration_ns = number(layout, 0, data);
	record->ipi = false;

	if (format->kind == RECORD_GAP) {
		record->hardware = !number(layout, 1, data);
	} else if (format->kind == RECORD_LATENCY) {
		record->latency = (enum latency)min_u64(number(layout, 1, data), LATENCY_USER);
	} else if (format->kind == RECORD_WINDOW) {
		record->duration_ns *= NS_PER_US;
		record->window.runtime_ns = record->duration_ns;
		record->window.noise_ns = number(layout, 1, data) * NS_PER_US;
		record->window.max_single_ns = number(layout, 2, data) * NS_PER_US;
		for (size_t counter = COUNT_HW; counter <= COUNT_THREAD; counter++)
			record->window.count[counter] = number(layout, 3 + counter, data);
	} else if (format->counter == COUNT_IRQ) {
		/* A __data_loc field has the string's offset in its low half. */
		record->ipi = ipi_kind_of(data + (number(layout, 1, data) & 0xffff)) != IPI_NONE;
	}
}

uint64_t pages_read(struct pages *pages, void *page, struct records *records,
		    struct cpu_records *cpu)
{
	struct record record = { 0 };
	unsigned long long time_ns;

	kbuffer_load_subbuffer(pages->parser, page);
	for (void *data = kbuffer_read_event(pages->parser, &time_ns); data;
	     data = kbuffer_next_event(pages->parser, &time_ns)) {
		int id = *(const uint16_t *)data;

		pages->count++;
		for (size_t i = 0; id && i < PAGE_FORMATS; i++) {
			if (pages->layouts[i].id != id)
				continue;
			decode(&page_formats[i], &pages->layouts[i], data, &record);
			record.time_ns = time_ns;
			records_add(records, cpu, &record);
			break;
		}
	}
	return kbuffer_timestamp(pages->parser);
}

uint64_t pages_count(const struct pages *pages)
{
	return pages->count;
}

// SPDX-License-Identifier: GPL-2.0
/*
 * From ring buffer pages to typed records.
 *
 * Only a few formats are parsed, and the buffers stay open. They are read without
 * blocking, since a blocked reader makes the measured CPU send itself an IPI.
 */
#include <fcntl.h>
#include <kbuffer.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "source/instances.h"
#include "source/reader.h"
#include "trace/traced.h"

/* More than a buffer holds, but a flood must not keep us from our signals. */
#define PAGES_PER_DRAIN	1024
#define MAX_FIELDS	8

/* The first field of each is its duration. */
static const struct format {
	const char *system;
	const char *name;
	enum record_kind kind;
	enum counter counter;
	const char *fields[MAX_FIELDS];
} formats[] = {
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
	int id;
	struct tep_format_field *fields[MAX_FIELDS];
};

struct reader {
	struct tracefs_instance *instance;
	const struct cpuset *cpus;
	struct tep_handle *tep;
	struct layout layouts[ARRAY_SIZE(formats)];
	struct tracefs_cpu **buffers;
	size_t nr_buffers;
	struct kbuffer *parser;
	void *page;
	uint64_t count;
};

static int load_format(struct reader *reader, const struct format *format, struct layout *layout)
{
	int size;
	AUTO_FREE char *text = tracefs_event_file_read(NULL, format->system, format->name, "format",
						       &size);
	struct tep_event *event;

	if (!text ||
	    tep_parse_format(reader->tep, &event, text, (unsigned long)size, format->system))
		return fail("cannot read the format of %s:%s", format->system, format->name);

	layout->id = event->id;
	for (size_t i = 0; i < MAX_FIELDS && format->fields[i]; i++) {
		layout->fields[i] = tep_find_field(event, format->fields[i]);
		if (!layout->fields[i])
			return fail("%s:%s has no field %s", format->system, format->name,
				    format->fields[i]);
	}
	if (!strcmp(format->system, "ftrace"))
		return 0;

	AUTO_FREE char *enable = xformat("events/%s/%s/enable", format->system, format->name);

	return instance_write(reader->instance, enable, "1");
}

/* Each buffer takes a file. */
static void allow_many_files(void)
{
	struct rlimit limit;

	if (!getrlimit(RLIMIT_NOFILE, &limit)) {
		limit.rlim_cur = limit.rlim_max;
		setrlimit(RLIMIT_NOFILE, &limit);
	}
}

/* tracefs_cpu_open() would let the actions inherit it, and they would keep the instance. */
static struct tracefs_cpu *open_buffer(struct tracefs_instance *instance, int cpu)
{
	AUTO_FREE char *file = xformat("per_cpu/cpu%d/trace_pipe_raw", cpu);
	int fd = tracefs_instance_file_open(instance, file, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	return fd < 0 ? NULL : tracefs_cpu_alloc_fd(fd, getpagesize(), true);
}

/* Each event would add to the latency, so timerlat has only those that a count needs. */
static bool is_wanted(const struct format *format, const struct options *options)
{
	if (!is_timerlat(options->tool))
		return format->kind != RECORD_LATENCY;
	return format->kind == RECORD_LATENCY ||
	       (format->kind == RECORD_CONTEXT && (reader_counters(options) & BIT(format->counter)));
}

unsigned int reader_counters(const struct options *options)
{
	if (!is_timerlat(options->tool))
		return BIT(ENTRY_COUNTERS) - 1;
	if (!options->stop_ipis && !limits_have(&options->limits, METRIC_COUNT))
		return 0;
	return BIT(COUNT_NMI) | BIT(COUNT_IRQ) | BIT(COUNT_IPI);
}

static int set_up(struct reader *reader, const struct options *options)
{
	reader->tep = tep_alloc();
	reader->parser = kbuffer_alloc(KBUFFER_LSIZE_SAME_AS_HOST, KBUFFER_ENDIAN_SAME_AS_HOST);
	if (!reader->tep || !reader->parser)
		return fail("out of memory");
	tep_set_file_bigendian(reader->tep,
			       tep_is_bigendian() ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		reader->layouts[i].id = -1;
		if (is_wanted(&formats[i], options) &&
		    load_format(reader, &formats[i], &reader->layouts[i]))
			return -1;
	}

	allow_many_files();
	cpuset_for_each(cpu, reader->cpus) {
		struct tracefs_cpu *buffer = open_buffer(reader->instance, cpu);

		if (!buffer)
			return fail_errno("cannot open the trace buffer of CPU %d", cpu);
		*APPEND(reader->buffers, reader->nr_buffers) = buffer;
		if (!reader->page)
			reader->page = xalloc((size_t)tracefs_cpu_read_size(buffer), 1);
	}
	return 0;
}

struct reader *reader_open(struct tracefs_instance *instance, const struct cpuset *cpus,
			   const struct options *options)
{
	struct reader *reader = xalloc(1, sizeof(*reader));

	reader->instance = instance;
	reader->cpus = cpus;
	if (set_up(reader, options)) {
		reader_close(reader);
		return NULL;
	}
	return reader;
}

void reader_close(struct reader *reader)
{
	if (!reader)
		return;
	for (size_t i = 0; i < reader->nr_buffers; i++)
		tracefs_cpu_close(reader->buffers[i]);
	if (reader->parser)
		kbuffer_free(reader->parser);
	tep_free(reader->tep);
	free(reader->buffers);
	free(reader->page);
	free(reader);
}

static uint64_t number(const struct layout *layout, size_t field, const void *data)
{
	unsigned long long value = 0;

	tep_read_number_field(layout->fields[field], data, &value);
	return value;
}

static struct record decode(const struct format *format, const struct layout *layout,
			    const char *data)
{
	struct record record = {
		.kind = format->kind,
		.counter = format->counter,
		.duration_ns = number(layout, 0, data),
	};

	if (format->kind == RECORD_GAP) {
		record.hardware = !number(layout, 1, data);
	} else if (format->kind == RECORD_LATENCY) {
		record.latency = (enum latency)min_u64(number(layout, 1, data), LATENCY_USER);
	} else if (format->kind == RECORD_WINDOW) {
		record.duration_ns *= NS_PER_US;
		record.window.runtime_ns = record.duration_ns;
		record.window.noise_ns = number(layout, 1, data) * NS_PER_US;
		record.window.max_single_ns = number(layout, 2, data) * NS_PER_US;
		for (size_t counter = COUNT_HW; counter <= COUNT_THREAD; counter++)
			record.window.count[counter] = number(layout, 3 + counter, data);
	} else if (format->counter == COUNT_IRQ) {
		/* A __data_loc field has the string's offset in its low half. */
		record.ipi = ipi_kind_of(data + (number(layout, 1, data) & 0xffff)) != IPI_NONE;
	}
	return record;
}

static void read_page(struct reader *reader, struct records *records, struct cpu_records *cpu)
{
	unsigned long long time_ns;

	kbuffer_load_subbuffer(reader->parser, reader->page);
	for (void *data = kbuffer_read_event(reader->parser, &time_ns); data;
	     data = kbuffer_next_event(reader->parser, &time_ns)) {
		int id = tep_data_type(reader->tep, &(struct tep_record) { .data = data });

		reader->count++;
		for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
			struct record record;

			if (reader->layouts[i].id != id)
				continue;
			record = decode(&formats[i], &reader->layouts[i], data);
			record.time_ns = time_ns;
			records_add(records, cpu, &record);
		}
	}
}

/* A read takes a page that is only partly full too, so stop at the present. */
void reader_drain(struct reader *reader, struct records *records)
{
	uint64_t now = monotonic_ns();

	for (size_t i = 0; i < reader->nr_buffers; i++) {
		for (int pages = 0; pages < PAGES_PER_DRAIN; pages++) {
			if (tracefs_cpu_read(reader->buffers[i], reader->page, true) <= 0)
				break;
			read_page(reader, records, &records->cpus[i]);
			if (kbuffer_timestamp(reader->parser) > now)
				break;
		}
	}
}

uint64_t reader_count(const struct reader *reader)
{
	return reader->count;
}

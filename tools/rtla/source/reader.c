// SPDX-License-Identifier: GPL-2.0
/*
 * Reading the buffers of upstream's tracer.
 *
 * Only a few formats are parsed, and the buffers stay open. They are read without
 * blocking, since a blocked reader makes the measured CPU send itself an IPI.
 */
#include <fcntl.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "source/instances.h"
#include "source/pages.h"
#include "source/reader.h"

/* More than a buffer holds, but a flood must not keep us from our signals. */
#define PAGES_PER_DRAIN	1024

struct reader {
	struct tracefs_instance *instance;
	const struct cpuset *cpus;
	struct pages *pages;
	struct tracefs_cpu **buffers;
	size_t nr_buffers;
	void *page;
};

static int load_format(struct reader *reader, const struct page_format *format)
{
	int size = 0;
	AUTO_FREE char *text = tracefs_event_file_read(NULL, format->system, format->name, "format",
						       &size);

	if (pages_learn(reader->pages, format, text, (size_t)size))
		return -1;
	if (!strcmp(format->system, "ftrace"))
		return 0;
	return instance_write_event(reader->instance, format->system, format->name, "enable", "1");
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
static bool is_wanted(const struct page_format *format, const struct options *options)
{
	if (!is_timerlat(options->tool))
		return format->kind != RECORD_LATENCY;
	return format->kind == RECORD_LATENCY ||
	       (format->kind == RECORD_CONTEXT &&
		(reader_counters(options) & BIT(format->counter)));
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
	for (size_t i = 0; i < PAGE_FORMATS; i++) {
		if (is_wanted(&page_formats[i], options) && load_format(reader, &page_formats[i]))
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
	reader->pages = pages_open();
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
	pages_close(reader->pages);
	free(reader->buffers);
	free(reader->page);
	free(reader);
}

/* A read takes a page that is only partly full too, so stop at the present. */
void reader_drain(struct reader *reader, struct records *records)
{
	uint64_t now = monotonic_ns();

	for (size_t i = 0; i < reader->nr_buffers; i++) {
		struct cpu_records *cpu = &records->cpus[i];

		for (int pages = 0; pages < PAGES_PER_DRAIN; pages++) {
			if (tracefs_cpu_read(reader->buffers[i], reader->page, true) <= 0 ||
			    pages_read(reader->pages, reader->page, records, cpu) > now)
				break;
		}
	}
}

uint64_t reader_count(const struct reader *reader)
{
	return pages_count(reader->pages);
}

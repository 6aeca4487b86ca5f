// SPDX-License-Identifier: GPL-2.0
/* perf's records of mmap, fork, exec and exit, put in time order. */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "bpf/mapping_events.h"

#define BUFFER_PAGES	64U

/* The start of each record that we ask for. Each ends with its time. */
struct side_band {
	struct perf_event_header header;
	uint32_t pid;
	union {
		struct {
			uint32_t tid;
			uint64_t start, length, offset;
			uint32_t major, minor;
			uint64_t inode, generation;
			uint32_t protection, flags;
		} __attribute__((packed)) mmap;
		struct {
			uint32_t parent, tid;
		} task;
	};
	char path[];
};

struct change {
	uint64_t time_ns;
	struct side_band *record;
};

struct mapping_events {
	int map_fd;		/* libbpf wants a map to put the events in, which nothing reads */
	struct perf_buffer *buffer;
	struct change *changes;
	size_t count, room;
	size_t applied;
	uint64_t read_ns;
};

static enum bpf_perf_event_ret keep(void *context, int cpu, struct perf_event_header *header)
{
	struct mapping_events *events = context;
	struct change *change = SLOT(events->changes, events->room, events->count);

	events->count++;
	change->record = memcpy(xalloc(1, max_u64(header->size, sizeof(*change->record))), header,
				header->size);
	memcpy(&change->time_ns, (char *)header + header->size - sizeof(uint64_t),
	       sizeof(uint64_t));
	return LIBBPF_PERF_EVENT_CONT;
}

/* A buffer that fills makes its CPU send itself an IPI. /proc serves for those that are left out. */
static size_t choose_cpus(const struct cpuset *measured, int **cpus)
{
	struct cpuset online = { 0 };
	size_t count = 0;

	cpuset_read(&online, ONLINE_CPUS);
	if (cpuset_count(&online) > cpuset_count(measured))
		cpuset_subtract(&online, measured);
	cpuset_for_each(cpu, &online)
		*APPEND(*cpus, count) = cpu;
	cpuset_free(&online);
	return count;
}

struct mapping_events *mapping_events_open(const struct cpuset *measured)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE, .size = sizeof(attr), .config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_TIME, .sample_id_all = 1,
		.mmap = 1, .mmap2 = 1, .comm = 1, .comm_exec = 1, .task = 1,
		.use_clockid = 1, .clockid = CLOCK_MONOTONIC,
		.watermark = 1, .wakeup_watermark = UINT32_MAX,
	};
	struct mapping_events *events = xalloc(1, sizeof(*events));
	AUTO_FREE int *cpus = NULL;
	size_t count = choose_cpus(measured, &cpus);
	LIBBPF_OPTS(perf_buffer_raw_opts, options, .cpu_cnt = (int)count, .cpus = cpus,
		    .map_keys = cpus);

	events->map_fd = bpf_map_create(BPF_MAP_TYPE_PERF_EVENT_ARRAY, NULL, sizeof(int),
					sizeof(int), (uint32_t)libbpf_num_possible_cpus(), NULL);
	if (events->map_fd >= 0)
		events->buffer = perf_buffer__new_raw(events->map_fd, BUFFER_PAGES, &attr, keep,
						      events, &options);
	if (events->buffer)
		return events;
	mapping_events_close(events);
	return NULL;
}

void mapping_events_close(struct mapping_events *events)
{
	if (!events)
		return;
	perf_buffer__free(events->buffer);
	if (events->map_fd >= 0)
		close(events->map_fd);
	for (size_t i = events->applied; i < events->count; i++)
		free(events->changes[i].record);
	free(events->changes);
	free(events);
}

static void apply(struct address_spaces *spaces, const struct side_band *record)
{
	pid_t pid = (pid_t)record->pid;

	switch (record->header.type) {
	case PERF_RECORD_MMAP2:
		spaces_map(spaces, pid, &(struct mapping) {
			record->mmap.start, record->mmap.start + record->mmap.length,
			record->mmap.offset, record->mmap.inode, record->path,
			makedev(record->mmap.major, record->mmap.minor),
		});
		break;
	case PERF_RECORD_FORK:
		if (record->pid != record->task.parent)
			spaces_fork(spaces, (pid_t)record->task.parent, pid);
		break;
	case PERF_RECORD_COMM:
		if (record->header.misc & PERF_RECORD_MISC_COMM_EXEC)
			spaces_forget(spaces, pid);
		break;
	case PERF_RECORD_EXIT:
		if (record->pid == record->task.tid)
			spaces_forget(spaces, pid);
		break;
	case PERF_RECORD_LOST:
		/* Any process may have changed, and a wrong frame is worse than none. */
		spaces_forget_all(spaces);
		break;
	default:
		break;
	}
}

static int earliest_first(const void *a, const void *b)
{
	return compare_u64(((const struct change *)a)->time_ns,
			   ((const struct change *)b)->time_ns);
}

static void read_more(struct mapping_events *events)
{
	events->count -= events->applied;
	if (events->count)
		memmove(events->changes, events->changes + events->applied,
			events->count * sizeof(*events->changes));
	events->applied = 0;
	events->read_ns = monotonic_ns();
	perf_buffer__consume(events->buffer);
	if (events->count)
		qsort(events->changes, events->count, sizeof(*events->changes), earliest_first);
}

void mapping_events_apply(struct mapping_events *events, struct address_spaces *spaces,
			  uint64_t time_ns)
{
	if (!events)
		return;
	if (time_ns >= events->read_ns)
		read_more(events);
	while (events->applied < events->count &&
	       events->changes[events->applied].time_ns <= time_ns) {
		AUTO_FREE struct side_band *record = events->changes[events->applied++].record;

		apply(spaces, record);
	}
}

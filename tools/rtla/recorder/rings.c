// SPDX-License-Identifier: GPL-2.0
/*
 * Reading a live instance's ring buffers, which stay open. A blocked reader makes the measured CPU
 * send itself an IPI, so they are only polled.
 *
 * An IPI must not be passed on before its send, which may reach another CPU's buffer just after we
 * have found that empty. So a round first notes the newest record that it holds, then polls the
 * empty buffers, and passes on nothing newer than that record.
 */
#include <fcntl.h>
#include <kbuffer.h>
#include <unistd.h>

#include "recorder/merge.h"
#include "recorder/rings.h"
#include "util/file.h"

/* In the word that follows a page's timestamp */
#define MISSED_EVENTS	BIT(31)

struct ring {
	struct tracefs_cpu *file;
	struct kbuffer *parser;
	void *page;
	struct tep_record next;		/* it has no data while the buffer is empty */
	bool follows_loss;
};

struct rings {
	struct tep_handle *tep;
	struct event_stream *stream;
	struct event_decoder *decoder;
	struct ring *list;
	size_t count;
	struct merge merge;
	uint64_t newest;		/* of the records that have been fetched */
	uint64_t time;
};

/* tracefs_cpu_open() would let the actions inherit the file, and they would keep the instance. */
static int open_ring(struct rings *rings, struct tracefs_instance *instance, int cpu)
{
	AUTO_FREE char *path = xformat("per_cpu/cpu%d/trace_pipe_raw", cpu);
	int fd = tracefs_instance_file_open(instance, path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	struct ring ring = { .next.cpu = cpu };

	if (fd < 0)
		return fail_errno("cannot open the trace buffer of CPU %d", cpu);
	ring.file = tracefs_cpu_alloc_fd(fd, getpagesize(), true);
	/* The library's KBUFFER_ENDIAN_SAME_AS_HOST takes every host for little-endian. */
	ring.parser = kbuffer_alloc(KBUFFER_LSIZE_SAME_AS_HOST, tep_is_bigendian() ?
									KBUFFER_ENDIAN_BIG :
									KBUFFER_ENDIAN_LITTLE);
	if (!ring.file || !ring.parser)
		out_of_memory();
	ring.page = xalloc((size_t)tracefs_cpu_read_size(ring.file), 1);
	*APPEND(rings->list, rings->count) = ring;
	return 0;
}

struct rings *rings_open(struct tracefs_instance *instance, const struct cpuset *cpus,
			 struct event_stream *stream, struct decoder_names names)
{
	enum tep_endian endian = tep_is_bigendian() ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN;
	struct rings *rings = xalloc(1, sizeof(*rings));

	rings->tep = tep_alloc();
	if (!rings->tep)
		out_of_memory();
	tep_set_loglevel(TEP_LOG_NONE);
	tep_set_long_size(rings->tep, sizeof(long));
	tep_set_file_bigendian(rings->tep, endian);
	tep_set_local_bigendian(rings->tep, endian);
	rings->stream = stream;
	rings->decoder = decoder_open(rings->tep, stream, names, false);

	allow_many_files();
	cpuset_for_each(cpu, cpus) {
		if (open_ring(rings, instance, cpu)) {
			rings_close(rings);
			return NULL;
		}
	}
	return rings;
}

void rings_close(struct rings *rings)
{
	if (!rings)
		return;
	for (size_t i = 0; i < rings->count; i++) {
		tracefs_cpu_close(rings->list[i].file);
		kbuffer_free(rings->list[i].parser);
		free(rings->list[i].page);
	}
	decoder_close(rings->decoder);
	tep_free(rings->tep);
	free(rings->merge.heap);
	free(rings->list);
	free(rings);
}

/* Loading every format, as libtracefs would, takes seconds and tens of megabytes. */
bool rings_learn(struct rings *rings, const char *system, const char *name)
{
	int size = 0;
	AUTO_FREE char *text = tracefs_event_file_read(NULL, system, name, "format", &size);

	return text && !tep_parse_event(rings->tep, text, (unsigned long)size, system);
}

/* Returns false if the buffer is empty. */
static bool fetch_page(struct rings *rings, struct ring *ring)
{
	unsigned long long time;

	ring->next.data = NULL;
	while (!ring->next.data && tracefs_cpu_read(ring->file, ring->page, true) > 0) {
		ring->follows_loss |= *(unsigned long *)((uint64_t *)ring->page + 1) &
				      MISSED_EVENTS;

		kbuffer_load_subbuffer(ring->parser, ring->page);
		for (void *data = kbuffer_read_event(ring->parser, &time); data;
		     data = kbuffer_next_event(ring->parser, &time))
			rings->newest = max_u64(rings->newest, time);
		kbuffer_load_subbuffer(ring->parser, ring->page);
		ring->next.data = kbuffer_read_event(ring->parser, &ring->next.ts);
	}
	return ring->next.data;
}

static void pass_on(struct rings *rings, struct ring *ring)
{
	if (ring->follows_loss)
		stream_emit(rings->stream, &(struct event) { EVENT_LOST, .lost = { LOST_UNKNOWN } });
	ring->follows_loss = false;
	ring->next.size = kbuffer_event_size(ring->parser);
	rings->time = ring->next.ts;
	decoder_read(rings->decoder, &ring->next);
	ring->next.data = kbuffer_next_event(ring->parser, &ring->next.ts);
}

bool rings_read(struct rings *rings)
{
	struct merge *merge = &rings->merge;
	uint64_t limit = rings->newest;

	for (size_t i = 0; i < rings->count; i++) {
		if (!rings->list[i].next.data && fetch_page(rings, &rings->list[i]))
			merge_add(merge, rings->list[i].next.ts, i);
	}
	if (!merge->count)
		return false;

	while (merge->count && merge->heap->time <= limit) {
		struct ring *ring = &rings->list[merge->heap->index];

		pass_on(rings, ring);
		if (ring->next.data || fetch_page(rings, ring))
			merge_advance(merge, ring->next.ts);
		else
			merge_remove(merge);
	}
	return true;
}

uint64_t rings_time(const struct rings *rings)
{
	return rings->time;
}

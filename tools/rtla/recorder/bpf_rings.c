// SPDX-License-Identifier: GPL-2.0
/*
 * Reading the rings that the BPF probes write.
 *
 * A poll notes the time before it looks at the rings, and only records up to then are passed on. So
 * an IPI never comes before its send, which was complete before the IPI's record got its time.
 */
#include <stdatomic.h>

#include "recorder/bpf_rings.h"

static uint64_t head_of(const struct probe_ring *ring)
{
	return __atomic_load_n(&ring->head, __ATOMIC_ACQUIRE);
}

void bpf_rings_open(struct bpf_rings *rings, const struct probes *probes)
{
	*rings = (struct bpf_rings) { probes, .count = probes->nr_cpus * PROBE_RINGS };
	rings->cursors = xalloc(rings->count, sizeof(*rings->cursors));
	for (size_t id = 0; id < rings->count; id++) {
		rings->cursors[id].cpu = (int)(id / PROBE_RINGS);
		rings->cursors[id].ring = &probes->cpus[id / PROBE_RINGS].rings[id % PROBE_RINGS];
	}
}

void bpf_rings_close(struct bpf_rings *rings)
{
	free(rings->cursors);
	free(rings->merge.heap);
}

void bpf_rings_skip(struct bpf_rings *rings)
{
	for (size_t id = 0; id < rings->count; id++) {
		struct bpf_cursor *cursor = &rings->cursors[id];

		cursor->tail = head_of(cursor->ring);
		cursor->head = cursor->tail;
		cursor->queued = false;
		cursor->follows_loss = false;
	}
	rings->merge.count = 0;
}

/* Another CPU has written it, and it is wanted when this ring's turn comes again. */
static void prefetch(const struct probe_record *record)
{
	__builtin_prefetch(record);
	__builtin_prefetch((const char *)record + sizeof(*record) / 2);
	__builtin_prefetch((const char *)record + sizeof(*record) - 1);
}

/* The writer may be in the slot at its head, so a copy counts only if that is not the same slot. */
static bool fetch(struct bpf_rings *rings, struct bpf_cursor *cursor)
{
	const struct probe_ring *ring = cursor->ring;

	while (cursor->tail < cursor->head) {
		uint64_t behind;

		cursor->record = rings->probes->records[ring->first + (cursor->tail & ring->mask)];
		atomic_thread_fence(memory_order_acquire);
		behind = head_of(ring) - cursor->tail;
		if (behind <= ring->mask) {
			cursor->position = cursor->tail++;
			prefetch(&rings->probes->records[ring->first +
							 (cursor->tail & ring->mask)]);
			return true;
		}
		rings->lost += behind - ring->mask;
		cursor->tail += behind - ring->mask;
		cursor->follows_loss = true;
	}
	return false;
}

void bpf_rings_poll(struct bpf_rings *rings)
{
	rings->polled_ns = monotonic_ns();
	for (size_t id = 0; id < rings->count; id++) {
		struct bpf_cursor *cursor = &rings->cursors[id];

		cursor->head = head_of(cursor->ring);
		if (cursor->queued || !fetch(rings, cursor))
			continue;
		cursor->queued = true;
		merge_add(&rings->merge, cursor->record.time_ns, id);
	}
}

const struct bpf_cursor *bpf_rings_next(struct bpf_rings *rings, uint64_t until_ns)
{
	struct merge *merge = &rings->merge;
	struct bpf_cursor *cursor;

	if (!merge->count || merge->heap->time > min_u64(until_ns, rings->polled_ns))
		return NULL;
	cursor = &rings->cursors[merge->heap->index];
	rings->current = *cursor;
	cursor->follows_loss = false;
	cursor->queued = fetch(rings, cursor);
	if (cursor->queued)
		merge_advance(merge, cursor->record.time_ns);
	else
		merge_remove(merge);
	return &rings->current;
}

// SPDX-License-Identifier: GPL-2.0
/* Reading the senders' stacks from the probes' ring buffer, and naming their frames. */
#include <bpf/libbpf.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "bpf/mapping_events.h"
#include "recorder/bpf_stacks.h"
#include "recorder/stream.h"
#include "recorder/unwind.h"
#include "util/file.h"

/* A stack that waits replaces the one of its ring from this many records before. */
#define WAITING		16384
/* libbpf would go on for as long as stacks come. */
#define READ_NS		(20 * NS_PER_MS)
/* A stack gets its time before it is written, and a virtual CPU may be held up in between. */
#define AWAIT_NS	(100 * NS_PER_MS)

struct waiting {
	uint64_t position;	/* plus one */
	const struct stack *kernel;
	const struct user_stack *user;
};

struct bpf_stacks {
	struct bpf_names *names;
	struct ring_buffer *buffer;
	struct address_spaces spaces;
	struct mapping_events *mappings;
	struct unwinder *unwinder;
	struct stacks kernel_stacks;
	struct ring_stacks {
		struct waiting *waiting;	/* NULL until the ring has a stack */
		uint64_t newest;		/* the position of its latest, plus one */
	} *rings;
	size_t nr_rings;
	uint64_t until_ns;	/* of the current reading */
	struct frames frames;
};

/* The innermost frames are the probe's own, and may have no names. */
static const struct stack *name_frames(struct bpf_stacks *stacks, const struct probe_stacks *saved)
{
	struct frames *frames = &stacks->frames;

	frames->depth = 0;
	for (int i = 0; i < saved->kernel_size / (int)sizeof(uint64_t); i++) {
		const char *name = bpf_names_function(stacks->names, saved->kernel[i]);

		if (is_tracing_frame(name) || starts_with(name, "bpf_prog_") ||
		    starts_with(name, "bpf_get_stack"))
			frames->depth = i < 8 ? 0 : frames->depth;
		else if (*name)
			memcpy(frames->names[frames->depth++], name, NAME_SIZE);
	}
	return stacks_intern(&stacks->kernel_stacks, frames, MAX_FRAMES);
}

static const struct user_stack *unwind_user(struct bpf_stacks *stacks,
					    const struct probe_stacks *saved)
{
	if (!stacks->unwinder || !saved->user.size)
		return NULL;
	mapping_events_apply(stacks->mappings, &stacks->spaces, saved->time_ns);
	spaces_check_program(&stacks->spaces, saved->tgid, saved->user.code_end);
	return unwind(stacks->unwinder, &(struct thread_snapshot) {
		saved->pid, saved->tgid, saved->parents, PROBE_PARENTS,
		(const uint64_t *)saved->user.registers, saved->user.bytes, saved->user.size,
	});
}

static int keep(void *context, void *data, size_t size)
{
	struct bpf_stacks *stacks = context;
	const struct probe_stacks *saved = data;
	struct ring_stacks *ring = &stacks->rings[saved->ring];

	ring->waiting = ring->waiting ?: xalloc(WAITING, sizeof(*ring->waiting));
	ring->newest = saved->position + 1;
	ring->waiting[saved->position % WAITING] = (struct waiting) {
		ring->newest, name_frames(stacks, saved),
		size == sizeof(*saved) ? unwind_user(stacks, saved) : NULL,
	};
	return monotonic_ns() > stacks->until_ns ? -EINTR : 0;
}

struct bpf_stacks *bpf_stacks_open(struct bpf_names *names, const struct cpuset *measured)
{
	struct bpf_stacks *stacks = xalloc(1, sizeof(*stacks));

	allow_many_files();
	stacks->names = names;
	stacks->nr_rings = names->probes->nr_cpus * PROBE_RINGS;
	stacks->rings = xalloc(stacks->nr_rings, sizeof(*stacks->rings));
	stacks->buffer = ring_buffer__new(probes_map_fd(names->probes, "stacks"), keep, stacks,
					  NULL);
	if (!stacks->buffer) {
		fail_errno("cannot map the BPF buffer of stacks");
		bpf_stacks_close(stacks);
		return NULL;
	}

	stacks->unwinder = unwinder_open(&stacks->spaces, names->store);
	if (stacks->unwinder) {
		stacks->mappings = mapping_events_open(measured);
		/* Without those records, /proc is read for each process when it is needed. */
		if (stacks->mappings)
			spaces_read_all(&stacks->spaces);
	}
	return stacks;
}

void bpf_stacks_close(struct bpf_stacks *stacks)
{
	if (!stacks)
		return;
	ring_buffer__free(stacks->buffer);
	unwinder_close(stacks->unwinder);
	mapping_events_close(stacks->mappings);
	spaces_forget_all(&stacks->spaces);
	stacks_free(&stacks->kernel_stacks);
	for (size_t i = 0; i < stacks->nr_rings; i++)
		free(stacks->rings[i].waiting);
	free(stacks->rings);
	free(stacks);
}

const char *bpf_stacks_note(const struct bpf_stacks *stacks)
{
	if (!stacks->unwinder)
		return "there are no user stacks, as this rtla was built without libdw";
	if (!stacks->mappings)
		return "a sender that has ended has no user stack, as the kernel refuses perf_event_open(); see kernel.perf_event_paranoid";
	return NULL;
}

void bpf_stacks_read(struct bpf_stacks *stacks)
{
	uint64_t began_ns = monotonic_ns();

	stacks->until_ns = began_ns + READ_NS;
	if (ring_buffer__consume(stacks->buffer) < 0)
		return;
	/* No stack from well before now is still to come. */
	mapping_events_apply(stacks->mappings, &stacks->spaces, excess_u64(began_ns, AWAIT_NS));
	if (!stacks->mappings && stacks->spaces.by_pid)
		spaces_forget_all(&stacks->spaces);
}

bool bpf_stacks_find(struct bpf_stacks *stacks, const struct bpf_cursor *cursor,
		     struct event *event)
{
	const struct ring_stacks *ring = &stacks->rings[cursor->ring->id];
	const struct waiting *waiting;

	/* It was submitted before its record, but may be behind one that is still being written. */
	while (ring->newest <= cursor->position) {
		bpf_stacks_read(stacks);
		if (ring->newest <= cursor->position)
			usleep(100);
	}
	waiting = &ring->waiting[cursor->position % WAITING];
	if (waiting->position != cursor->position + 1)
		return false;

	stacks->frames.depth = waiting->kernel ? waiting->kernel->depth : 0;
	for (size_t i = 0; i < stacks->frames.depth; i++)
		snprintf(stacks->frames.names[i], NAME_SIZE, "%s", waiting->kernel->frames[i]);
	event->stack.frames = &stacks->frames;
	event->stack.user = waiting->user;
	return true;
}

// SPDX-License-Identifier: GPL-2.0
/* Putting an NMI together from its handlers' records, which are in rings in memory. */
#include "recorder/bpf_events.h"
#include "unit.h"

#define RING_SIZE	16

struct bench {
	struct probe_cpu cpu;
	struct probe_record slots[PROBE_RINGS * RING_SIZE];
	struct probes probes;
	struct cpuset cpus;
	struct recorder recorder;
	struct bpf_events events;
	char seen[128];		/* the NMIs and the gaps that were passed on */
};

static void note_event(void *context, const struct event *event)
{
	struct bench *bench = context;
	size_t used = strlen(bench->seen);

	if (event->kind == EVENT_NMI || event->kind == EVENT_GAP)
		snprintf(bench->seen + used, sizeof(bench->seen) - used, "%s %" PRIu64 "+%" PRIu64 ";",
			 event->kind == EVENT_GAP ? "gap" : event->context.resumed ? "more" : "nmi",
			 event->start_ns, event->duration_ns);
}

static struct bench *open_bench(void)
{
	struct bench *bench = xalloc(1, sizeof(*bench));

	for (uint32_t id = 0; id < PROBE_RINGS; id++)
		bench->cpu.rings[id] =
			(struct probe_ring) { .first = id * RING_SIZE, .mask = RING_SIZE - 1, .id = id };
	bench->probes = (struct probes) {
		.nr_cpus = 1, .cpus = &bench->cpu, .records = bench->slots,
		.support.names_addresses = true,
	};
	cpuset_add(&bench->cpus, 0);
	bench->recorder.request =
		(struct recorder_request) { .sink = { note_event, bench }, .cpus = &bench->cpus };
	assert_int_equal(bpf_events_open(&bench->events, &bench->recorder, &bench->probes), 0);
	return bench;
}

/* Each record is read at once, as if rtla polled between any two. */
static void feed(struct bench *bench, int which, struct probe_record record)
{
	struct probe_ring *ring = &bench->cpu.rings[which];

	bench->slots[ring->first + (ring->head++ & ring->mask)] = record;
	bpf_events_read(&bench->events, UINT64_MAX);
}

static void handler(struct bench *bench, uint64_t start_ns, uint64_t ns, uint16_t flags)
{
	feed(bench, 0, (struct probe_record) {
		start_ns + ns, RECORD_NMI_HANDLER, .flags = flags, .call.work = ns });
}

static void gap(struct bench *bench, uint64_t start_ns, uint64_t ns)
{
	feed(bench, PROBE_LOOP_RING, (struct probe_record) {
		start_ns + ns, RECORD_GAP, .gap = { start_ns, start_ns + ns, ns, 1 } });
}

static void expect(struct bench *bench, const char *seen)
{
	assert_string_equal(bench->seen, seen);
	bpf_events_close(&bench->events);
	cpuset_free(&bench->cpus);
	free(bench);
}

TEST(an_nmi_ends_with_the_next_nmi_or_with_its_gap)
{
	struct bench *bench = open_bench();

	handler(bench, 100, 3, RECORD_NEW_NMI);
	handler(bench, 103, 50, 0);
	handler(bench, 160, 4, RECORD_NEW_NMI);
	handler(bench, 164, 20, 0);
	gap(bench, 90, 100);
	expect(bench, "nmi 100+53;nmi 160+24;gap 90+100;");
}

/* The loop was interrupted after it had timed the earlier gap, and before it wrote the record. */
TEST(an_earlier_gap_that_is_read_late_does_not_end_an_nmi)
{
	struct bench *bench = open_bench();

	handler(bench, 100, 3, RECORD_NEW_NMI);
	gap(bench, 80, 10);
	handler(bench, 103, 50, 0);
	gap(bench, 90, 100);
	expect(bench, "gap 80+10;nmi 100+53;gap 90+100;");
}

TEST(a_self_ipi_from_a_handler_does_not_end_its_nmi)
{
	struct bench *bench = open_bench();

	handler(bench, 100, 3, RECORD_NEW_NMI);
	feed(bench, 0, (struct probe_record) { 110, RECORD_IPI_SENT });
	handler(bench, 103, 50, 0);
	gap(bench, 90, 100);
	expect(bench, "nmi 100+53;gap 90+100;");
}

TEST(a_handler_keeps_its_time_if_its_nmi_has_been_passed_on)
{
	struct bench *bench = open_bench();

	handler(bench, 100, 3, RECORD_NEW_NMI);
	bpf_events_read_gaps(&bench->events, true);
	handler(bench, 103, 50, 0);
	gap(bench, 90, 100);
	expect(bench, "nmi 100+3;more 103+50;gap 90+100;");
}

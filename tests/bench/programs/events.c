// SPDX-License-Identifier: GPL-2.0
/*
 * usage: events CPUS
 * Millions of events a second through the BPF recorder and the analysis, from rings in memory. CPU
 * 0 sends each other CPU a call in turn, which makes four events: it is queued, it runs, its
 * interrupt ends, and the loop finds the gap.
 */
#include <string.h>

#include "analysis/analysis.h"
#include "analysis/summary.h"
#include "analysis/worst.h"
#include "recorder/bpf_events.h"

#define MAX_CPUS	256
#define SMALL_RING	1024
#define LARGE_RING	8192
#define ROUNDS		1000
#define CALLS		2040	/* in each round */
#define EVENTS_PER_CALL	4
#define FUNCTIONS	8
#define VECTOR		0xfb

static struct probe_cpu cpu_states[MAX_CPUS];
static struct probe_record slots[PROBE_RINGS * (LARGE_RING + MAX_CPUS * SMALL_RING)];
static struct summary summary;
static struct worst worst = { .limit = DEFAULT_INCIDENTS };

/* The linker puts this in place of the BPF program that names a function. */
int name_function(const struct probes *probes, const char *name, int cpu, uint64_t address)
	__asm__("__wrap_probes_run");

int name_function(const struct probes *probes, const char *name, int cpu, uint64_t address)
{
	snprintf(probes->control->symbol, sizeof(probes->control->symbol),
		 "called_function_%" PRIu64, address);
	return 0;
}

static void handle_incident(void *context, const struct incident *incident)
{
	summary_handle(&summary, incident);
	worst_add(&worst, incident);
}

static void handle_event(void *analysis, const struct event *event)
{
	analysis_handle(analysis, event);
}

static void write_record(int cpu, int which, struct probe_record record)
{
	struct probe_ring *ring = &cpu_states[cpu].rings[which];

	slots[ring->first + (ring->head++ & ring->mask)] = record;
}

static void write_call(int cpu, uint64_t serial)
{
	const struct probe_task sender = { 70, 70, "sender" }, loop = { 100 + cpu, 99, "rtla" };
	uint64_t ns = serial * NS_PER_US, function = 2 + serial % FUNCTIONS;

	write_record(0, 0, (struct probe_record) {
		ns, RECORD_IDENTITY, .task = sender, .identity = { 0, "sender", { "sh" } } });
	write_record(0, 0, (struct probe_record) {
		ns, RECORD_CALL_QUEUED, .target = cpu, .task = sender, .call = { function, 20 } });
	write_record(cpu, 0, (struct probe_record) {
		ns + 300, RECORD_CALL, .flags = RECORD_IN_IRQ, .target = cpu, .task = loop,
						.call = { function } });
	write_record(cpu, 0, (struct probe_record) {
		ns + 500, RECORD_CONTEXT, PROBE_IRQ, RECORD_VECTOR,
			.task = loop, .context = { ns + 200, 300, VECTOR } });
	write_record(cpu, PROBE_LOOP_RING, (struct probe_record) {
		ns + 700, RECORD_GAP, .gap = { ns + 100, ns + 600, 500, 1 } });
}

/* Each ring holds a round. */
static void lay_out(struct probes *probes)
{
	uint32_t used = 0;

	probes->cpus = cpu_states;
	for (uint32_t id = 0; id < probes->nr_cpus * PROBE_RINGS; id++) {
		uint32_t size = id < PROBE_RINGS || probes->nr_cpus < 16 ? LARGE_RING : SMALL_RING;

		probes->cpus[id / PROBE_RINGS].rings[id % PROBE_RINGS] =
			(struct probe_ring) { .first = used, .mask = size - 1, .id = id };
		used += size;
	}
	probes->records = slots;
}

int main(int argc, char **argv)
{
	static struct probe_control control;
	static struct probes probes = { .support.names_addresses = true, .control = &control };
	static struct analysis analysis;
	static struct bpf_events events;
	static struct stacks store;
	static struct cpuset cpus;
	struct recorder recorder = { .request = { .sink = { handle_event, &analysis },
						  .cpus = &cpus, .store = &store } };
	uint64_t serial = 1, spent_ns = 0, ipis = 0;

	probes.nr_cpus = min_u64(max_u64(argc > 1 ? strtoul(argv[1], NULL, 10) : 0, 2), MAX_CPUS);
	for (size_t cpu = 1; cpu < probes.nr_cpus; cpu++)
		cpuset_add(&cpus, (int)cpu);
	lay_out(&probes);
	analysis_init(&analysis, (struct incident_sink) { handle_incident });
	if (bpf_events_open(&events, &recorder, &probes))
		return 1;

	for (int round = 0; round < ROUNDS; round++) {
		for (int i = 0; i < CALLS; i++, serial++)
			write_call((int)(1 + serial % (probes.nr_cpus - 1)), serial);
		spent_ns -= monotonic_ns();
		bpf_events_read(&events, UINT64_MAX);
		spent_ns += monotonic_ns();
	}
	analysis_finish(&analysis);
	printf("%.1f\n", 1000.0 * ROUNDS * CALLS * EVENTS_PER_CALL / (double)spent_ns);

	cpuset_for_each(cpu, &cpus) {
		const struct causes *causes = &summary_of(&summary, cpu)->causes;

		for (size_t i = 0; i < causes->count; i++) {
			if (causes->list[i]->id.kind == CAUSE_CALL &&
			    causes->list[i]->blame.nr_culprits == 1)
				ipis += causes->list[i]->blame.culprits->count;
		}
	}
	return ipis == serial - 1 ? 0 : !!fail("not every call got its culprit");
}

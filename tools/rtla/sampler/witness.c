// SPDX-License-Identifier: GPL-2.0
/* Comparing the interrupts that a watcher has events for with those in /proc/interrupts. */
#include "sampler/witness.h"

/* The kernel may count an interrupt just before its event, and a virtual CPU may stop in between. */
#define SLACK_NS	(50 * NS_PER_MS)
/* The file is slow to read on a large machine, so reading it gets at most this share of our time. */
#define TIME_SHARE	1000
#define MIN_INTERVAL_NS	NS_PER_SEC
#define MAX_INTERVAL_NS	(60 * NS_PER_SEC)

struct witness_cpu {
	uint64_t from_ns;	/* UINT64_MAX until its first reading */
	struct balance {
		uint64_t counted;	/* by /proc */
		uint64_t before;	/* the events before the reading */
		uint64_t during;	/* those that may be in it */
		uint64_t after;
	} of[COUNTERS];
};

static const enum counter compared[] = { COUNT_IPI, COUNT_IRQ, COUNT_NMI };

void witness_open(struct witness *witness)
{
	struct cpuset possible = { 0 };

	cpuset_read(&possible, POSSIBLE_CPUS);
	*witness = (struct witness) { .nr_cpus = (size_t)cpuset_last(&possible) + 1 };
	witness->cpus = xalloc(witness->nr_cpus, sizeof(*witness->cpus));
	proc_table_init(&witness->table, PROC_INTERRUPTS, &possible);
	cpuset_free(&possible);
}

void witness_close(struct witness *witness)
{
	proc_table_free(&witness->table);
	free(witness->cpus);
}

void witness_restart_cpu(struct witness *witness, int cpu)
{
	witness->cpus[cpu] = (struct witness_cpu) { UINT64_MAX };
	witness->due_ns = 0;
}

static void count(struct witness *witness, int number, enum counter counter, uint64_t time_ns)
{
	struct witness_cpu *cpu = &witness->cpus[number];

	if (time_ns < cpu->from_ns)
		return;
	if (time_ns < witness->read_ns)
		cpu->of[counter].before++;
	else if (time_ns < witness->closes_ns)
		cpu->of[counter].during++;
	else
		cpu->of[counter].after++;
}

void witness_count(struct witness *witness, const struct event *event)
{
	if (event->kind == EVENT_NMI)
		count(witness, event->task.cpu, COUNT_NMI, event->start_ns);
	if (event->kind != EVENT_ENTRY || event->context.kind != EVENT_IRQ || event->context.inner)
		return;
	count(witness, event->task.cpu, COUNT_IRQ, event->time_ns);
	if (ipi_kind_of(event->context.name) != IPI_NONE)
		count(witness, event->task.cpu, COUNT_IPI, event->time_ns);
}

static void add_gain(void *context, int number, const struct proc_row *row, uint32_t more)
{
	struct witness_cpu *cpu = &((struct witness *)context)->cpus[number];

	for (size_t i = 0; i < ARRAY_SIZE(compared) && cpu->from_ns != UINT64_MAX; i++)
		cpu->of[compared[i]].counted += row->counters & BIT(compared[i]) ? more : 0;
}

void witness_read(struct witness *witness)
{
	uint64_t cpu_time_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);

	witness->read_ns = monotonic_ns();
	proc_table_read(&witness->table, &(struct proc_visitor) { add_gain, witness });
	witness->closes_ns = monotonic_ns() + SLACK_NS;
	cpu_time_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_time_ns;
	witness->due_ns = witness->read_ns +
			  min_u64(max_u64(cpu_time_ns * TIME_SHARE, MIN_INTERVAL_NS),
				  MAX_INTERVAL_NS);

	for (struct witness_cpu *cpu = witness->cpus; cpu < witness->cpus +
	     witness->nr_cpus; cpu++) {
		cpu->from_ns = min_u64(cpu->from_ns, witness->read_ns);
		for (struct balance *of = cpu->of; of < cpu->of + COUNTERS; of++)
			*of = (struct balance) { of->counted, of->before + of->during + of->after };
	}
}

/* Events that /proc has not counted yet are carried over. Any other excess would hide a surplus. */
static uint64_t settle(struct balance *of)
{
	uint64_t events = of->before + of->during, surplus = excess_u64(of->counted, events);

	*of = (struct balance) {
		.after = of->after + min_u64(excess_u64(events, of->counted), of->during),
	};
	return surplus;
}

struct surplus witness_settle(struct witness *witness, int number)
{
	struct balance *of = witness->cpus[number].of;
	struct surplus surplus = { settle(&of[COUNT_IPI]), settle(&of[COUNT_IRQ]),
				   settle(&of[COUNT_NMI]) };

	surplus.irqs = max_u64(surplus.irqs, surplus.ipis);
	return surplus;
}

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_SIMULATION_H
#define RTLA_SIMULATION_H

/* The monitor with no kernel: its real follower, collector and log, on made-up events and time. */
#include <string.h>

#include "analysis/cpu_tally.h"
#include "analysis/follow.h"
#include "monitor/collector.h"

#define SIMULATED_CPUS	4	/* numbered from 1, each with a poller */
#define POLLER(cpu)	(100 + (cpu))
#define BOOT_NS		(UINT64_C(1798000000) * NS_PER_SEC)

struct simulation {
	struct log log;
	struct collector collector;
	struct follower follower;
	struct cpu_tally tallies[SIMULATED_CPUS + 1];
	struct report open;
	uint64_t now_ns;
	uint64_t cleared_ns;
};

static inline void simulation_sink(void *context, const struct event *event)
{
	struct simulation *simulation = context;

	cpu_tally_add(&simulation->tallies[event->task.cpu], event, &simulation->open.settings, 0);
	collector_handle(&simulation->collector, event);
}

static inline bool is_poller(void *context, struct task *task)
{
	return !strcmp(task->comm, "poller");
}

static inline void simulation_clear(struct simulation *simulation)
{
	for (int cpu = 0; cpu <= SIMULATED_CPUS; cpu++)
		cpu_tally_clear(&simulation->tallies[cpu], &simulation->open.settings);
	simulation->cleared_ns = simulation->now_ns;
}

/* With a NULL @dir there is no log. */
static inline void simulation_open(struct simulation *simulation, const char *dir, uint64_t bytes,
				   uint64_t now_ns)
{
	struct settings settings = monitor_settings();
	struct cpuset cpus = { 0 };

	*simulation = (struct simulation) { .follower = { true, is_poller }, .now_ns = now_ns };
	for (int cpu = 1; cpu <= SIMULATED_CPUS; cpu++)
		cpuset_add(&cpus, cpu);
	report_init(&simulation->open, &settings, &cpus);
	results_add_threads(&simulation->open.results);
	evidence_checked(&simulation->open.results.evidence[PROOF_INTERRUPTS]);
	snprintf(simulation->open.source, sizeof(simulation->open.source), "bpf");

	if (dir && log_open(&simulation->log, dir, bytes))
		abort();
	log_set_header(&simulation->log, header_line(&simulation->open, "program poller"));
	collector_init(&simulation->collector, dir ? &simulation->log : NULL, 20, UINT64_MAX);
	simulation->collector.wall_clock = (struct wall_clock) { { { 0, BOOT_NS } }, 1 };
	collector_start(&simulation->collector, now_ns);
	simulation_clear(simulation);

	follower_init(&simulation->follower, (struct sink) { simulation_sink, simulation });
	cpuset_for_each(cpu, &cpus) {
		analysis_describe_cpu(&simulation->collector.analysis, cpu, true, 0);
		follower_set_cpu(&simulation->follower, cpu, &simulation->tallies[cpu].thread,
				 now_ns);
		follower_seed(&simulation->follower, &(struct task) { "poller", POLLER(cpu), cpu },
			      true,
			      0, now_ns);
	}
	cpuset_free(&cpus);
}

static inline void simulate(struct simulation *simulation, uint64_t after_ns, struct event event)
{
	simulation->now_ns += after_ns;
	event.time_ns = simulation->now_ns;
	follower_handle(&simulation->follower, &event);
}

/* A task in the unit number @unit has a function called on @cpu, which takes @ns. */
static inline void simulate_ipi(struct simulation *simulation, int cpu, uint64_t unit, uint64_t ns)
{
	AUTO_FREE char *cgroup = xformat("/system.slice/job-%" PRIu64 ".service", unit);
	const struct task poller = { "poller", POLLER(cpu), cpu, .in_irq = true };
	const struct task sender = {
		"sh", 1000 + (pid_t)(unit % 30000),
		.identity = identity_intern(&simulation->collector.analysis.stacks,
					    &(struct lineage) { "sh", { "backupd" } }, cgroup),
	};

	simulate(simulation, 100 * NS_PER_US,
		 (struct event) { EVENT_CALL_QUEUED, sender, cpu, .call = { "do_sync_core" } });
	simulate(simulation, NS_PER_US,
		 (struct event) { EVENT_ENTRY, poller, cpu,
				  .context = { "call_function_single", 251, EVENT_IRQ } });
	simulate(simulation, 0,
		 (struct event) { EVENT_CALL, poller, cpu, .call = { "do_sync_core" } });
	simulate(simulation, ns,
		 (struct event) { EVENT_EXIT, poller, cpu, .context.kind = EVENT_IRQ });
}

static inline void simulate_checkpoint(struct simulation *simulation, uint64_t after_ns, bool ends)
{
	struct report *open = &simulation->open;

	simulation->now_ns += after_ns;
	follower_advance(&simulation->follower, simulation->now_ns);
	for (int cpu = 1; cpu <= SIMULATED_CPUS; cpu++)
		cpu_tally_export(&simulation->tallies[cpu], &open->settings,
				 simulation->now_ns - simulation->cleared_ns,
				 &open->results.cpus[cpu - 1]);
	if (collector_checkpoint(&simulation->collector, open, simulation->now_ns, ends))
		simulation_clear(simulation);
}

/* As a kill would end it. */
static inline void simulation_close(struct simulation *simulation)
{
	follower_free(&simulation->follower);
	for (int cpu = 0; cpu <= SIMULATED_CPUS; cpu++)
		cpu_tally_free(&simulation->tallies[cpu]);
	report_free(&simulation->open);
	collector_free(&simulation->collector);
	log_close(&simulation->log);
}

#endif /* RTLA_SIMULATION_H */

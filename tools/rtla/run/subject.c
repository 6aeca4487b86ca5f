// SPDX-License-Identifier: GPL-2.0
/* Describing what a live run measures, before anything is set up. */
#include <string.h>

#include "machine/host.h"
#include "run/resident.h"
#include "run/subject.h"
#include "sampler/choose.h"

static size_t index_of(const struct report *report, int cpu)
{
	return (size_t)(results_find(&report->results, (uint64_t)cpu) - report->results.cpus);
}

static void describe_residents(struct report *report, const struct placement *placement)
{
	AUTO_FREE struct process *threads = NULL;
	size_t count = residents_find(placement, &threads);

	for (size_t i = 0; i < count; i++) {
		const struct process *thread = &threads[i];
		struct cpu_use *use = &report->uses[index_of(report, thread->cpu)];

		use->resident = thread->pid;
		memcpy(use->resident_comm, thread->name, COMM_SIZE);
		/* timerlat has no windows, and takes little from it. */
		if (report->settings.runtime_ns)
			warning("%s:%d is busy on CPU %d, and the sampling loop will take the CPU from it; to watch it without disturbing it, use --pid %d",
				thread->name, thread->pid, thread->cpu, thread->pid);
	}
}

static void describe_tasks(struct report *report, const struct placement *placement)
{
	results_add_threads(&report->results);
	for (size_t i = 0; i < placement->nr_tasks; i++) {
		const struct watched_task *task = &placement->tasks[i];
		struct thread_results *entry =
			&report->results.threads[index_of(report, task->cpu)];

		entry->pid = task->pid;
		memcpy(entry->comm, task->comm, COMM_SIZE);
	}
}

void subject_name_source(struct report *report, const struct sampler_kind *kind)
{
	snprintf(report->source, sizeof(report->source), "%s", source_name(kind->choice));
	snprintf(report->source_title, sizeof(report->source_title), "%s", kind->title);
}

void subject_describe(struct report *report, const struct settings *settings,
		      const struct placement *placement, bool follows_threads)
{
	report_init(report, settings, &placement->cpus);
	report->stops_known = true;
	report->settings.threshold_ns =
		settings->threshold_ns ?: settings->tool->tracer->default_threshold_ns;
	host_read(&report->host);

	for (size_t i = 0; i < report->results.nr_cpus; i++)
		report->uses[i].housekeeping =
			placement_is_housekeeping(placement, report->results.cpus[i].cpu);
	if (placement->nr_tasks || follows_threads)
		describe_tasks(report, placement);
	else
		describe_residents(report, placement);
}

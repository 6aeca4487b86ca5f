// SPDX-License-Identifier: GPL-2.0
/* Adding up contexts and gaps, as the tracer does for a watched thread. */
#include <string.h>

#include "analysis/cpu_tally.h"
#include "model/incident.h"

void cpu_tally_free(struct cpu_tally *tally)
{
	free(tally->hist.slots);
}

void cpu_tally_clear(struct cpu_tally *tally, const struct settings *settings)
{
	struct thread_results thread = { tally->thread.pid };

	memcpy(thread.comm, tally->thread.comm, COMM_SIZE);
	cpu_tally_free(tally);
	tally->sums = (struct cpu_results) { 0 };
	tally->thread = thread;
	tally->hist = (struct osnoise_hist) { 0 };
	tally_hist_init_growing(&tally->hist, &settings->hist);
}

/* A long gap is shared among the windows that it spans. */
static void add_to_windows(struct cpu_tally *tally, uint64_t at_ns, uint64_t ns, uint64_t period_ns)
{
	while (ns) {
		uint64_t share_ns = min_u64(ns, period_ns - at_ns % period_ns);

		if (tally->window != at_ns / period_ns)
			tally->window_noise_ns = 0;
		tally->window = at_ns / period_ns;
		tally->window_noise_ns += share_ns;
		tally->sums.max_noise_ns = max_u64(tally->sums.max_noise_ns,
						   tally->window_noise_ns);
		at_ns += share_ns;
		ns -= share_ns;
	}
}

void cpu_tally_add(struct cpu_tally *tally, const struct event *event,
		   const struct settings *settings, uint64_t from_ns)
{
	struct cpu_results *sums = &tally->sums;
	uint64_t ns = event->duration_ns;

	if (event->kind == EVENT_GAP && ns) {
		sums->noise_ns += ns;
		sums->max_single_ns = max_u64(sums->max_single_ns, event->gap.before_ns + ns);
		add_to_windows(tally, excess_u64(event->start_ns, from_ns), ns,
			       settings->period_ns);
		if (!settings->hist.ipi_only)
			tally_hist_add_growing(&tally->hist, ns);
	}
	if (event->kind < EVENT_THREAD || event->kind > EVENT_NMI || event->context.harmless ||
	    event->context.resumed)
		return;

	sums->count[level_counter(event_level(event))]++;
	if (event->kind != EVENT_IRQ || ipi_kind_of(event->context.name) == IPI_NONE)
		return;
	sums->count[COUNT_IPI]++;
	if (settings->hist.ipi_only)
		tally_hist_add_growing(&tally->hist, ns);
}

void cpu_tally_export(const struct cpu_tally *tally, const struct settings *settings,
		      uint64_t runtime_ns, struct cpu_results *cpu)
{
	struct cpu_results all = tally->sums;

	all.cpu = cpu->cpu;
	all.thread = cpu->thread;
	all.hist = cpu->hist;
	all.runtime_ns = runtime_ns;
	all.windows = max_u64((runtime_ns + settings->period_ns - 1) / settings->period_ns, 1);
	*cpu = all;
	*cpu->thread = tally->thread;
	cpu->thread->cpu = cpu->cpu;
	tally_hist_export(&tally->hist, &cpu->hist);
}

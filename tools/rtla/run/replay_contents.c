// SPDX-License-Identifier: GPL-2.0
/* What a recording can and cannot show, and the real reason if it is of no use. */
#include "run/replay_contents.h"

#define MAX_NAMED_CPUS	8

static const struct {
	unsigned int sort;
	const char *name, *events;
} sorts[] = {
	{ SHOWS_IPIS, "IPIs", "irq_vectors or ipi" },
	{ SHOWS_TIMER_IRQS, "timer interrupts", "irq_vectors or irq" },
	{ SHOWS_OTHER_IRQS, "device interrupts", "irq" },
	{ SHOWS_SOFTIRQS, "softirqs", "irq" },
	{ SHOWS_THREADS, "threads", "sched:sched_switch" },
	{ SHOWS_NMIS, "NMIs", "nmi" },
};

static bool has_functions(const struct census *census)
{
	return census->counts[EVENT_CALL] || census->counts[EVENT_WORK] ||
	       census->counts[EVENT_TIMER];
}

static bool has_requests(const struct census *census)
{
	return census->counts[EVENT_CALL_QUEUED] || census->counts[EVENT_IPI_SENT] ||
	       census->counts[EVENT_WORK_QUEUED] || census->counts[EVENT_WAKING] ||
	       census->counts[EVENT_WOKEN];
}

/* If part of the file could not be read, what it lacks is not known, and is not the reason. */
static int refuse(const struct contents *contents, const char *why)
{
	const struct recorder *recorder = contents->recorder;
	const char *path = contents->request->input;

	if (recorder->mangled)
		return fail("%s cannot be read: %s", path, recorder->mangled);
	if (recorder->skipped_lines || recorder->unknown_forms)
		return fail("%" PRIu64 " lines of %s are damaged or in a form that rtla does not know, and the rest %s",
			    recorder->skipped_lines + recorder->unknown_forms, path, why);
	return fail("%s %s", path, why);
}

static int choose_for_osnoise(const struct contents *contents, enum reading *reading)
{
	const struct census *census = &contents->census;
	const struct settings *settings = &contents->request->settings;
	bool has_entries = census->counts[EVENT_WINDOW] || contents->recorder->no_runtime;

	*reading = READ_GAPS;
	if (census->counts[EVENT_GAP] || (settings->tool->view == VIEW_TOP && has_entries) ||
	    (settings->hist.ipi_only && census->counts[EVENT_IRQ]))
		return 0;

	*reading = census->latencies ? READ_CYCLES : READ_DERIVED;
	if (census->latencies)
		return settings->tool->lists_causes ? 0 :
		       refuse(contents, "is a trace of timerlat; use 'rtla timerlat top --input', or 'rtla osnoise why -i'");
	if (contents->recorder->clock_unknown && !census->of_tracer)
		return refuse(contents, "has timestamps that are not in seconds, and no event that tells their unit");
	if (census_shows(census) || has_functions(census))
		return 0;
	if (has_entries)
		return refuse(contents, "has only the tracer's entries, which 'rtla osnoise top -i' shows: no sample_threshold event, and none for what ran");
	return refuse(contents, has_requests(census) ?
		      "has only requests, such as sends and wake-ups, and no event for what then ran on a CPU" :
		      "has no event of the osnoise tracer, and none for an interrupt, a softirq or a switch of task");
}

int contents_choose(const struct contents *contents, enum reading *reading)
{
	const struct census *census = &contents->census;

	if (contents->request->settings.tool->tracer->id == TRACER_OSNOISE) {
		if (choose_for_osnoise(contents, reading))
			return -1;
		return census->wanted && *reading != READ_DERIVED ?
		       fail("%s has the tracer's own measurements, so --pid does not apply",
			    contents->request->input) : 0;
	}
	*reading = READ_CYCLES;
	if (census->latencies)
		return 0;
	return refuse(contents, census->of_tracer || census_shows(census) ?
		      "has no sample of timerlat; 'rtla osnoise why -i' reads its other events" :
		      "has no sample of timerlat");
}

int contents_check(const struct contents *contents, const struct replay_totals *totals,
		   const struct cpuset *wanted)
{
	const struct settings *settings = totals->settings;
	bool needs_windows = settings->tool->view == VIEW_TOP && totals->reading == READ_GAPS;
	const char *path = contents->request->input;

	if (needs_windows && !totals->has_windows && contents->recorder->no_runtime)
		return fail("the entries in %s lack their runtime; give the trace.dat, or report it with -R or with our plugin",
			    path);
	if (contents->census.wanted && !totals->nr_cpus)
		return fail("%s has no event of PID %d on those CPUs", path,
			    contents->census.wanted);
	if (cpu_list_is_explicit(contents->request->placement.cpus)) {
		cpuset_for_each(cpu, wanted) {
			if (!cpuset_has(&totals->seen, cpu))
				return fail("%s has nothing%s for CPU %d", path,
					    contents->census.of_tracer ? " of the tracer's" : "",
					    cpu);
		}
	}
	if (needs_windows && !totals->has_windows)
		return refuse(contents, "has no entry of the osnoise tracer; hist and why read its events");
	if (totals->reading == READ_GAPS && !needs_windows &&
	    !(settings->hist.ipi_only ? totals->has_irqs : totals->has_gaps))
		return refuse(contents, settings->hist.ipi_only ?
			      "has no irq_noise event, which --ipi-only needs" :
			      "has no sample_threshold event for those CPUs");
	return 0;
}

static void add_note(struct report *report, char *text)
{
	*APPEND(report->notes, report->nr_notes) = text;
}

/* Add @item to the list in *@text. */
static void add_item(char **text, char *item)
{
	AUTO_FREE char *before = *text;

	*text = xformat("%s%s%s", before ?: "", before ? ", " : "", item);
	free(item);
}

static void describe_sorts(const struct census *census, struct report *report)
{
	AUTO_FREE char *shown = NULL;
	AUTO_FREE char *missing = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(sorts); i++) {
		if (census_shows(census) & sorts[i].sort)
			add_item(&shown, xformat("%s", sorts[i].name));
		else
			add_item(&missing, xformat("%s (%s)", sorts[i].name, sorts[i].events));
	}
	if (shown)
		add_note(report, xformat("the trace shows %s", shown));
	if (missing)
		add_note(report,
			 xformat("either there were none of these, or their events were off: %s",
				 missing));
	if ((census->counts[EVENT_CALL] && !(census_shows(census) & SHOWS_IPIS)) ||
	    (census->counts[EVENT_TIMER] && !(census_shows(census) & SHOWS_TIMER_IRQS)) ||
	    (census->counts[EVENT_WORK] && !(census_shows(census) & SHOWS_THREADS)))
		add_note(report, xformat("a call, timer or work item with no event for its interrupt or thread counts as one of its own"));
	if (!has_requests(census) && !census->counts[EVENT_IPI])
		add_note(report, xformat("with no csd_queue_cpu, ipi_send_cpu or sched_waking event, it cannot show who was behind them"));
	if (census->counts[EVENT_ENTRY] && !census->counts[EVENT_EXIT])
		add_note(report, xformat("it has no exit events, so interrupts are counted with no time"));
}

static void describe_victims(const struct census *census, struct report *report)
{
	AUTO_FREE char *list = NULL;
	size_t count = 0;

	for (size_t i = 0; i < report->results.nr_cpus; i++) {
		int cpu = report->results.cpus[i].cpu;
		struct task victim = census_victim(census, cpu);

		if (victim.pid && !is_sampler(victim.comm) && count++ < MAX_NAMED_CPUS)
			add_item(&list, xformat("%s:%d on CPU %d", victim.comm, victim.pid, cpu));
	}
	if (list)
		add_note(report, xformat("noise is what ran while %s%s wanted the CPU%s", list,
					 count > MAX_NAMED_CPUS ? " and so on" : "",
					 census->wanted || census->of_tracer ? "" :
					 "; --pid picks a thread other than the busiest"));
}

void contents_describe(const struct contents *contents, enum reading reading, struct report *report)
{
	const struct census *census = &contents->census;

	if (reading == READ_CYCLES && !census_shows(census))
		add_note(report, xformat("the trace has timerlat's samples and no event for what ran, so it shows how late each cycle was, and not why"));
	if (reading != READ_DERIVED)
		return;

	add_note(report, xformat("the trace has no sample_threshold event, so the gaps come from its other events; they lack hardware noise, steal and the entry to each interrupt"));
	describe_sorts(census, report);
	describe_victims(census, report);
	if (contents->recorder->unknown_forms)
		add_note(report, xformat("%" PRIu64 " of its events are in a form that rtla does not know, and are left out",
					 contents->recorder->unknown_forms));
}

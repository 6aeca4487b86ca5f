// SPDX-License-Identifier: GPL-2.0
/* The records of the sampling loop: gaps, limits and windows. loop.c does the spinning. */
#include "context.h"
#include "frontend.h"
#include "histogram.h"
#include "ipi.h"
#include "stop.h"
#include "totals.h"
#include "window.h"

#define CLOCK_PAIR_TRIES	3
#define DEFAULT_THRESHOLD_NS	NSEC_PER_USEC
/* Writing records never takes this long, unless the CPU was taken away. */
#define RECORD_BUDGET_NS	(100 * NSEC_PER_USEC)
/* An atomic window is broken this often, well before the lockup watchdogs fire after 10 s. */
#define MAX_ATOMIC_NS		(2ULL * NSEC_PER_SEC)

/**
 * struct loop_cpu - what outlasts the pauses between windows
 * @epoch: the one in which @ipis were counted
 * @ipi_limit: the stop_tracing_ipi towards which they were counted
 * @ipis: the progress so far
 * @warned_threshold: the last that was reported as too low; 0 if none
 */
struct loop_cpu {
	unsigned int epoch;
	u64 ipi_limit;
	u64 ipis;
	u64 warned_threshold;
};

static struct loop_cpu __percpu *loop_cpus __read_mostly;

static void check_limit(struct loop *l, const struct osnoise_settings *settings, int reason,
			u64 value)
{
	if (l->limit_hit || (reason == OSNOISE_STOP_TOTAL && l->total_hit))
		return;
	l->stop = (struct osnoise_stop) { .cpu = l->c->cpu, .reason = reason, .value = value };
	l->limit_hit = osnoise_limit_is_hit(settings, &l->stop);
}

static u64 count_ipis(struct loop *l, u64 limit)
{
	struct loop_cpu *kept = per_cpu_ptr(loop_cpus, l->c->cpu);
	unsigned long ipis = osnoise_ipis_arrived(l->c);

	if (kept->ipi_limit != limit || kept->epoch != l->epoch)
		kept->ipis = 0;
	kept->ipi_limit = limit;
	kept->epoch = l->epoch;

	kept->ipis += ipis - l->ipis;
	l->ipis = ipis;
	return kept->ipis;
}

/* Report the limit that was hit, and leave the window open. One gap may have hit others too. */
static void stop_and_continue(struct loop *l, const struct osnoise_settings *settings, u64 noise_ns)
{
	struct osnoise_stop total = { .reason = OSNOISE_STOP_TOTAL, .value = noise_ns };
	struct loop_cpu *kept = per_cpu_ptr(loop_cpus, l->c->cpu);

	l->limit_hit = false;
	l->total_hit = osnoise_limit_is_hit(settings, &total);
	if (kept->ipis >= kept->ipi_limit)
		kept->ipis = 0;
	if (osnoise_stop_begin(&l->stop))
		osnoise_stop_finish();
}

struct gap {
	u64 ns;
	unsigned long entries;	/* the contexts that began in it */
	u64 steal_ns;
	u32 smis;
};

/* Other events give their start by the trace clock, so a gap's must too. */
static u64 gap_start(const struct loop *l)
{
	unsigned int tries = CLOCK_PAIR_TRIES;
	u64 ticks, now;

	/* Time lost between the two readings would move the gap away from its causes. */
	do {
		ticks = osnoise_ticks(l->clock.khz);
		now = trace_clock_local();
	} while (osnoise_ticks(l->clock.khz) - ticks >= l->threshold && --tries);
	return now - osnoise_ticks_to_ns(&l->clock, ticks - l->last);
}

static void gap_trace(const struct loop *l, const struct gap *gap)
{
	u64 start = gap_start(l);

	if (gap->steal_ns)
		trace_steal_noise(start, gap->steal_ns);
	if (gap->smis)
		trace_smi_noise(start, gap->ns, gap->smis);
	trace_sample_threshold(start, gap->ns, gap->entries);
}

/* Returns the part of the gap that this kernel answers for. */
static u64 gap_add(const struct loop *l, struct osnoise_window *window, const struct gap *gap)
{
	u64 guest_ns = gap->entries ? gap->ns - gap->steal_ns : 0;

	if (gap->steal_ns && guest_ns < osnoise_ticks_to_ns(&l->clock, l->threshold))
		guest_ns = 0;

	window->noise_ns += gap->ns;
	window->max_single_ns = max(window->max_single_ns, gap->ns);
	window->hw += !gap->entries;
	window->smis += gap->smis;
	window->steals += !!gap->steal_ns;
	window->hw_steals += gap->steal_ns && !gap->entries;
	window->steal_ns += gap->steal_ns;
	window->host_gaps += !guest_ns;
	window->guest_noise_ns += guest_ns;
	window->guest_max_single_ns = max(window->guest_max_single_ns, guest_ns);
	return guest_ns;
}

/* The gap from l->last to @end. Returns the ns that count for the histogram and the limits. */
static u64 gap_record(struct loop *l, u64 end, unsigned long entries, bool guest_only)
{
	struct gap gap = { .entries = entries };
	u64 guest_ns;

	if ((s64)(end - l->last) < 0) {
		l->opened -= l->last - end;
		l->window.clock_steps++;
		osnoise_taint("the clock went backwards");
		return 0;
	}

	gap.ns = osnoise_ticks_to_ns(&l->clock, end - l->last);
	if (!loop_migrated(l)) {
		gap.steal_ns = osnoise_stolen_from_gap(&l->steal_smi, gap.ns);
		gap.smis = osnoise_new_smis(&l->steal_smi);
		if (trace_sample_threshold_enabled() || gap.steal_ns || gap.smis)
			gap_trace(l, &gap);
	}

	guest_ns = gap_add(l, &l->window, &gap);
	if (!l->c->ipi_hist && (guest_ns || !guest_only))
		osnoise_hist_record(l->c->cpu, 0, guest_only ? guest_ns : gap.ns);
	return guest_only ? guest_ns : gap.ns;
}

/* A threshold that the loop's own steps reach would report them as hardware noise. */
static void check_floor(struct loop *l, u64 threshold_ns)
{
	struct loop_cpu *kept = per_cpu_ptr(loop_cpus, l->c->cpu);

	if (l->threshold > l->floor)
		return;
	l->window.floor_ns = max(osnoise_ticks_to_ns(&l->clock, l->floor), threshold_ns);
	if (kept->warned_threshold != threshold_ns)
		osnoise_message("threshold of %llu ns is not above the floor of cpu %u, %llu ns",
				threshold_ns, l->c->cpu, l->window.floor_ns);
	kept->warned_threshold = threshold_ns;
}

/* Set the deadline of a window that has run for @elapsed. */
static void set_deadline(struct loop *l, u64 elapsed)
{
	l->deadline = l->runtime;
	if (l->irqs_off || l->preempt_off)
		l->deadline = min(l->runtime,
				  elapsed + osnoise_ns_to_ticks(&l->clock, MAX_ATOMIC_NS));
}

static void window_configure(struct loop *l, const struct osnoise_settings *settings)
{
	u64 threshold_ns = osnoise_threshold_ns(settings) ?: DEFAULT_THRESHOLD_NS;

	l->threshold = osnoise_ns_to_ticks(&l->clock, threshold_ns);
	l->runtime = osnoise_ns_to_ticks(&l->clock, osnoise_us_to_ns(settings->runtime_us));
	set_deadline(l, 0);
	check_floor(l, threshold_ns);
}

/* Report the window up to @end. The next one, if any, begins right there. */
static void window_report(struct loop *l, u64 end)
{
	struct osnoise_window *window = &l->window;
	unsigned int cpu = l->c->cpu;
	struct osnoise_counters now;

	osnoise_counters_read(l->c, &now);
	osnoise_counters_subtract(&now, &l->base, window);
	l->base = now;
	window->valid |= l->c->valid;
	/* Add the SMIs that were too short to make a gap. */
	if (!loop_migrated(l))
		window->smis += osnoise_new_smis(&l->steal_smi);
	window->runtime_ns = osnoise_ticks_to_ns(&l->clock, end - l->opened);
	window->self_ns = osnoise_ticks_to_ns(&l->clock, l->self);

	osnoise_totals_add(cpu, window);

	/* Readers would take a record in another CPU's buffer for that CPU's. */
	if (loop_migrated(l)) {
		osnoise_message("last window of cpu %u: runtime %llu noise %llu max %llu us", cpu,
				osnoise_ns_to_us(window->runtime_ns),
				osnoise_ns_to_us(window->noise_ns),
				osnoise_ns_to_us(window->max_single_ns));
	} else {
		trace_osnoise_sample(cpu, window);
		osnoise_frontend->write_window(cpu, window);
	}

	*window = (struct osnoise_window) { };
	l->self = 0;
	l->total_hit = false;
	l->opened = end;
}

/*
 * An NMI or the host may have taken the CPU since @end, and held it until after the order to stop.
 * Then go on for one more round, which records that gap.
 */
static bool must_close(struct loop *l, u64 end)
{
	if (!must_stop(l))
		return false;
	if (l->end_seen || loop_migrated(l))
		return true;
	l->end_seen = true;
	return (s64)(osnoise_ticks(l->clock.khz) - end) < (s64)l->record_budget;
}

/* Returns true if the next window follows with no break. */
static bool window_close(struct loop *l, u64 end, const struct osnoise_settings *settings)
{
	bool stopping = l->limit_hit && osnoise_stop_begin(&l->stop);
	u64 pause_ns = osnoise_us_to_ns(settings->period_us - settings->runtime_us);

	window_report(l, end);

	if (l->irqs_off || l->preempt_off)
		pause_ns = max_t(u64, pause_ns, ATOMIC_PAUSE_NS);
	l->result = loop_migrated(l) ? -EXDEV : (s64)pause_ns;

	if (!l->result && !l->limit_hit && !must_close(l, end) &&
	    osnoise_recording() && osnoise_arch_cycles_khz() == l->clock.khz) {
		window_configure(l, settings);
		/* Leave a zero alone: it stands for an NMI that is yet to be seen. */
		if (l->c->spin_limit)
			WRITE_ONCE(l->c->spin_limit, l->threshold);
		return true;
	}

	WRITE_ONCE(l->c->sampling, false);
	if (stopping) {
		osnoise_stop_await_windows();
		osnoise_stop_finish();
	}
	return false;
}

/* The window is not over, but has shut the rest of the system out for long enough. */
static void break_begin(struct loop *l, u64 end)
{
	WRITE_ONCE(l->c->sampling, false);
	l->window.smis += osnoise_new_smis(&l->steal_smi);
	osnoise_counters_read(l->c, &l->at_break);
	l->last = end;
	l->on_break = true;
}

/*
 * Something happened. The spin ended with the readings l->last and @now, and
 * the section began at *@entered. Returns false when sampling ends.
 */
bool osnoise_window_update(struct loop *l, u64 now, u64 *entered)
{
	unsigned long entries = osnoise_account_entries(&l->c->account);
	struct osnoise_settings settings;
	u64 gap_ns = 0, noise_ns;

	osnoise_settings_get(&settings);

	/* The sampler's absence is this CPU's noise only if we evicted it for starving. */
	if (loop_migrated(l) && !READ_ONCE(l->c->evicted))
		return window_close(l, l->last, &settings);

	/* An NMI came just now: move the section's start past it. */
	while (!READ_ONCE(l->c->spin_limit)) {
		WRITE_ONCE(l->c->spin_limit, l->threshold);
		entries = osnoise_account_entries(&l->c->account);
		*entered = osnoise_ticks(l->clock.khz);
	}

	/* @entries cannot be split between two gaps, so time lost since @now joins this one. */
	if (*entered - now >= l->threshold)
		now = *entered;
	if (now - l->last >= l->threshold)
		gap_ns = gap_record(l, now, entries - l->entries, settings.guest_only);
	l->entries = entries;

	noise_ns = settings.guest_only ? l->window.guest_noise_ns : l->window.noise_ns;
	check_limit(l, &settings, OSNOISE_STOP_SINGLE, gap_ns);
	check_limit(l, &settings, OSNOISE_STOP_TOTAL, noise_ns);
	check_limit(l, &settings, OSNOISE_STOP_IPI, count_ipis(l, settings.stop_tracing_ipi));
	if (l->limit_hit && osnoise_stop_continues())
		stop_and_continue(l, &settings, noise_ns);

	if (l->limit_hit || *entered - l->opened >= l->runtime || must_close(l, *entered))
		return window_close(l, *entered, &settings);
	if (*entered - l->opened < l->deadline)
		return true;
	break_begin(l, *entered);
	return false;
}

/* Let the probes count, and take the reading from which the next gap is measured. */
static void start_spinning(struct loop *l)
{
	struct osnoise_cpu *c = l->c;

	c->spin_limit = l->threshold;
	osnoise_steal_smi_open(&l->steal_smi);
	l->entries = osnoise_account_entries(&c->account);
	osnoise_contexts_open(c);
	l->last = osnoise_ticks_ordered(l->clock.khz);
}

/* Called with interrupts off, on the measured CPU. */
void osnoise_window_open(struct loop *l)
{
	struct osnoise_settings settings;
	struct osnoise_cpu *c = l->c;

	osnoise_settings_get(&settings);
	window_configure(l, &settings);
	l->record_budget = osnoise_ns_to_ticks(&l->clock, RECORD_BUDGET_NS);
	l->section_cost = l->record_budget;

	c->ipi_hist = osnoise_hist_wants_ipis();
	c->always_timed = c->ipi_hist;
	osnoise_counters_read(c, &l->base);
	l->ipis = l->base.ipis;

	start_spinning(l);
	l->opened = l->last;
	WRITE_ONCE(c->valid, OSNOISE_VALID_HW | l->steal_smi.valid);
	/* The owner may read the totals as soon as it sees this. */
	smp_store_release(&c->began, true);
}

/* Senders and the SMI counter went on counting, and the break is no part of the window. */
static void break_end(struct loop *l)
{
	struct osnoise_counters now;

	osnoise_counters_read(l->c, &now);
	l->base.ipis_sent += now.ipis_sent - l->at_break.ipis_sent;
	l->base.ipis += now.ipis - l->at_break.ipis;
	l->ipis += now.ipis - l->at_break.ipis;
	if (!loop_migrated(l))
		osnoise_new_smis(&l->steal_smi);
	l->on_break = false;
}

/* Go on after a break, with interrupts off. Returns false if the window has closed instead. */
bool osnoise_window_resume(struct loop *l)
{
	u64 elapsed = l->last - l->opened;

	break_end(l);
	if (must_stop(l)) {
		window_report(l, l->last);
		l->result = loop_migrated(l) ? -EXDEV : 0;
		return false;
	}
	set_deadline(l, elapsed);
	start_spinning(l);
	l->opened = l->last - elapsed;
	return true;
}

int osnoise_window_attach(struct osnoise_cpu *c)
{
	*per_cpu_ptr(loop_cpus, c->cpu) = (struct loop_cpu) { };
	return 0;
}

int __init osnoise_window_init(void)
{
	loop_cpus = alloc_percpu(struct loop_cpu);
	return loop_cpus ? 0 : -ENOMEM;
}

void osnoise_window_exit(void)
{
	free_percpu(loop_cpus);
}

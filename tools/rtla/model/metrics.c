// SPDX-License-Identifier: GPL-2.0
/* The table of metrics, which drives the tracer's totals, JSON, Prometheus, limits and top. */
#include "model/metrics.h"

#define AT(member)	offsetof(struct cpu_results, member)
#define FIGURE(member)	#member, AT(member)
#define TOTAL		(METRIC_SAVED | METRIC_IN_TOTALS | METRIC_ALWAYS_IN_TOTALS)
#define OPTIONAL	(METRIC_SAVED | METRIC_IN_TOTALS)
#define WINDOW_TIME	(TOTAL | METRIC_OF_WINDOWS)
#define TOP		BIT(VIEW_TOP)
#define HWNOISE		BIT(VIEW_HWNOISE)
#define BOTH		(TOP | HWNOISE)
#define IN_GUESTS	.ours = true, .needs = BIT(COUNT_STEAL)

#define COUNTER(counter, name, ...) \
	{ name "_count", AT(count[counter]), UNIT_COUNT, OPTIONAL | METRIC_COMPARED, \
	  BIT(counter), .limit = { name, LIMIT_COUNT }, .column = { __VA_ARGS__ } }

static bool has_windows(const struct results *results)
{
	return !results->no_windows;
}

static bool has_times(const struct results *results)
{
	return !results->no_windows && !results->no_times;
}

static bool has_noise(const struct results *results)
{
	return has_times(results) && !results->latencies;
}

static bool counts_steal(const struct results *results)
{
	return !(results->unknown & BIT(COUNT_STEAL));
}

static bool times_steal(const struct results *results)
{
	return results->steal_timed;
}

static bool counts_own_ipis(const struct results *results)
{
	return results->own_ipis_known;
}

const struct metric metrics[] = {
	{ FIGURE(windows), UNIT_COUNT, TOTAL, .column = { "Period", -7, BOTH, 1 } },
	{ FIGURE(runtime_ns), UNIT_NS, WINDOW_TIME | METRIC_REQUIRED, .known = has_windows,
	  .column = { "Runtime", 12, BOTH, 2 },
	  .prometheus = { "runtime_seconds_total", "counter", "Time sampled." } },
	{ FIGURE(noise_ns), UNIT_NS, WINDOW_TIME | METRIC_REQUIRED | METRIC_COMPARED,
	  .known = has_noise, .limit = { "noise", LIMIT_NOISE }, .column = { "Noise", 12, BOTH, 6 },
	  .prometheus = { "noise_seconds_total", "counter", "Time lost." } },
	/* A share is worked out from the runtime and the noise. */
	{ "available", AT(noise_ns), UNIT_SHARE, .known = has_noise,
	  .limit = { "availability", LIMIT_AVAILABLE }, .column = { "% CPU Aval", 11, BOTH, 7 } },
	{ FIGURE(max_noise_ns), UNIT_NS, WINDOW_TIME, .known = has_noise,
	  .limit = { "max-noise", LIMIT_PLAIN }, .column = { "Max Noise", 11, BOTH, 5 } },
	{ FIGURE(max_single_ns), UNIT_NS, WINDOW_TIME | METRIC_REQUIRED | METRIC_COMPARED,
	  .known = has_times, .limit = { "max-single", LIMIT_MAX_SINGLE },
	  .column = { "Max Single", 12, BOTH },
	  .prometheus = { "max_single_seconds", "gauge", "The longest gap of the run." } },

	COUNTER(COUNT_HW, "hw", "HW", 11, BOTH),
	COUNTER(COUNT_NMI, "nmi", "NMI", 12, BOTH),
	COUNTER(COUNT_IRQ, "irq", "IRQ", 12, TOP),
	COUNTER(COUNT_SOFTIRQ, "softirq", "Softirq", 12, TOP),
	COUNTER(COUNT_THREAD, "thread", "Thread", 12, TOP),
	COUNTER(COUNT_IPI, "ipi", "IPI", 12, TOP, .ours = true),
	COUNTER(COUNT_SMI, "smi", "SMI", 12, HWNOISE, .ours = true),
	COUNTER(COUNT_STEAL, "steal", "Steal", 12, BOTH, 4, IN_GUESTS),

	{ FIGURE(hw_steal_count), UNIT_COUNT, OPTIONAL, .known = counts_steal,
	  .column = { "HW Steal", 12, BOTH, 3, IN_GUESTS } },
	{ FIGURE(steal_ns), UNIT_NS, OPTIONAL, .known = times_steal,
	  .column = { "Stolen", 12, BOTH, IN_GUESTS },
	  .prometheus = { "steal_seconds_total", "counter",
			  "Noise that the hypervisor reports as steal time." } },
	{ FIGURE(unmeasured_ns), UNIT_NS, METRIC_SAVED, .known = results_know_coverage,
	  .prometheus = { "unmeasured_seconds", "gauge",
			  "Time that was asked for, and not measured." } },
	{ FIGURE(own_ipis), UNIT_COUNT, METRIC_SAVED, .known = counts_own_ipis,
	  .prometheus = { "own_ipis_total", "counter",
			  "IPIs during rtla's own set-up and clean-up." } },

	{ FIGURE(offlined), UNIT_COUNT, TOTAL },
	{ FIGURE(clock_steps), UNIT_COUNT, TOTAL },
	{ FIGURE(self_ns), UNIT_NS, METRIC_IN_TOTALS | METRIC_ALWAYS_IN_TOTALS },
	{ FIGURE(floor_ns), UNIT_NS, OPTIONAL | METRIC_OMIT_ZERO },
	{ FIGURE(threshold_above_ns), UNIT_NS, METRIC_SAVED },
	{ FIGURE(untyped_irqs), UNIT_COUNT, METRIC_SAVED },
	{ 0 }
};

bool metric_is_known(const struct metric *metric, const struct results *results)
{
	return !(results->unknown & metric->unknown) && (!metric->known || metric->known(results));
}

enum counter metric_counter(const struct metric *metric)
{
	return (enum counter)((metric->offset - AT(count)) / sizeof(uint64_t));
}

const char *counter_name(enum counter counter)
{
	const struct metric *metric = metrics;

	while (metric->unknown != BIT(counter))
		metric++;
	return metric->limit.name;
}

// SPDX-License-Identifier: GPL-2.0
/* Every option. */
#include "options/take.h"

#define TOP		BIT(TOOL_TOP)
#define HIST		BIT(TOOL_HIST)
#define HWNOISE		BIT(TOOL_HWNOISE)
#define WHY		BIT(TOOL_WHY)
#define ISOLATION	BIT(TOOL_ISOLATION)
#define INFO		BIT(TOOL_INFO)
#define REPORT		BIT(TOOL_REPORT)
#define OSNOISE		(TOP | HIST | WHY)
#define NOISE		(OSNOISE | HWNOISE)
#define LAT_TOP		BIT(TOOL_TIMERLAT_TOP)
#define LAT_HIST	BIT(TOOL_TIMERLAT_HIST)
#define TIMERLAT	(LAT_TOP | LAT_HIST)
#define HISTS		(HIST | LAT_HIST)
#define ALL		(NOISE | TIMERLAT)	/* that measure */
#define JUDGES		(ALL | REPORT)
#define EVERY		(JUDGES | ISOLATION | INFO)

#define REPLAYS		OPTION_REPLAYS
#define OURS_ALWAYS	(OPTION_OURS | REPLAYS)

#define HEADING(_tools, text)	{ .tools = (_tools), .help = (text) }
#define INTO(_take, member)	.take = (_take), .offset = offsetof(struct options, member), \
				.size = sizeof(((struct options *)NULL)->member)
#define RANGE(_min, _max)	.min = (_min), .max = (_max)
#define US(_min, _max)		RANGE(_min, _max), .unit_ns = NS_PER_US

const struct option option_table[] = {
	HEADING(ALL, "What to measure"),
	{ "cpus", 'c', "LIST", ALL, REPLAYS, "the CPUs to measure, such as 2-5,7 (default: all)",
	  INTO(take_cpus, cpus) },
	{ "cpus", 'c', "LIST", ISOLATION, 0,
	  "the CPUs to audit (default: those isolated in any way)",
	  INTO(take_cpus, cpus) },
	{ "input", 'i', "FILE", OSNOISE, OURS_ALWAYS, "read a recorded trace, and measure nothing",
	  INTO(take_text, input) },
	{ "house-keeping", 'H', "LIST", ALL, 0, "the CPUs for rtla itself (default: the others)",
	  INTO(take_cpus, housekeeping) },
	{ "duration", 'd', "TIME", ALL, 0, "end after TIME, such as 30s, 1.5m or 12h",
	  INTO(take_duration, duration_ns) },
	{ "warm-up", 0, "SECONDS", ALL, 0, "sample this long first, and discard it",
	  INTO(take_time, warm_up_ns), RANGE(0, INT32_MAX), .unit_ns = NS_PER_SEC },
	{ "period", 'p', "US", NOISE, 0, "open a window this often (default: 1s)",
	  INTO(take_whole_us, period_ns), US(1, 10000000) },
	{ "runtime", 'r', "US", NOISE, 0, "sample this long in each period",
	  INTO(take_whole_us, runtime_ns), US(100, MAX_US) },
	{ "threshold", 'T', "US", NOISE, 0, "the shortest gap that is noise (default: 1us)",
	  INTO(take_time, threshold_ns), US(0, MAX_US) },
	{ "period", 'p', "US", TIMERLAT, 0, "fire the timer this often (default: 1ms)",
	  INTO(take_whole_us, period_ns), US(100, 1000000) },
	{ "aligned", 'A', "US", TIMERLAT, 0, "fire each CPU's this long after the one before",
	  INTO(take_alignment, timerlat.align_ns), US(0, MAX_US) },
	{ "user-threads", 'u', NULL, TIMERLAT, 0, "wake a process on each CPU (the default)",
	  INTO(take_flag, timerlat.user_threads) },
	{ "kernel-threads", 'k', NULL, TIMERLAT, 0, "wake the kernel's threads instead",
	  INTO(take_flag, timerlat.kernel_threads) },
	{ "user-load", 'U', NULL, TIMERLAT, 0, "wake a program of yours, which reads timerlat_fd",
	  INTO(take_flag, timerlat.user_load) },
	{ "source", 0, "SOURCE", ALL, OPTION_OURS, "auto, tracer, module or user; see rtla info",
	  INTO(take_source, source) },
	{ "guest-only", 0, NULL, OSNOISE, OPTION_OURS,
	  "leave steal and HW gaps out of hist, limits and stops",
	  INTO(take_flag, guest_only) },

	HEADING(OSNOISE, "A real workload in place of the sampling loop: -- PROGRAM ARGS, or"),
	{ "pid", 0, "PID", OSNOISE, OPTION_OURS, "the pinned threads or vCPUs of this process",
	  INTO(take_integer, pid), RANGE(1, INT32_MAX) },
	{ "syscalls", 0, NULL, OSNOISE, OPTION_OURS,
	  "count its system calls, which slows every task",
	  INTO(take_flag, syscalls) },

	HEADING(REPORT, "What to show"),
	{ "cpus", 'c', "LIST", REPORT, 0, "only these CPUs", INTO(take_cpus, cpus) },
	{ "view", 0, "VIEW", REPORT, 0, "top, hist, why or hwnoise (default: the run's own)",
	  INTO(take_view, review.view) },
	{ "rank-by", 0, "NAME", REPORT, 0, "what makes a CPU worse (default: availability)",
	  INTO(take_metric, review.rank_by) },
	{ "worst", 0, "N", REPORT, 0, "how many CPUs and causes to list (default: 20)",
	  INTO(take_integer, review.worst), RANGE(1, 10000) },

	HEADING(JUDGES, "The verdict at the end: exit code 2 if it fails, 1 if it is invalid"),
	{ "limit", 0, "LIST", JUDGES, OPTION_FINAL | OURS_ALWAYS,
	  "such as ipi=0,max-single=20us,p99.9=5us,cause:NAME=0", INTO(take_limit, limits) },
	{ "allow", 0, "CAUSE", JUDGES, OPTION_FINAL | OURS_ALWAYS,
	  "leave a known cause out of counts and sums", INTO(take_allow, limits) },

	HEADING(ALL, "When to stop, with exit code 2"),
	{ "stop", 's', "US", NOISE, OPTION_FINAL, "at a single noise longer than this",
	  INTO(take_whole_us, stop_single_ns), US(0, MAX_US) },
	{ "stop-total", 'S', "US", NOISE, OPTION_FINAL, "when one window has more noise than this",
	  INTO(take_whole_us, stop_total_ns), US(0, MAX_US) },
	{ "irq", 'i', "US", TIMERLAT, OPTION_FINAL, "at an IRQ latency of this much",
	  INTO(take_whole_us, stop_single_ns), US(0, MAX_US) },
	{ "thread", 'T', "US", TIMERLAT, OPTION_FINAL, "at a thread latency of this much",
	  INTO(take_whole_us, stop_total_ns), US(0, MAX_US) },
	{ "stop-ipi", 0, "N", OSNOISE | TIMERLAT, OPTION_FINAL | OPTION_OURS,
	  "at the Nth IPI on any one CPU",
	  INTO(take_integer, stop_ipis), RANGE(0, INT64_MAX) },
	{ "auto", 'a', "US", NOISE, OPTION_FINAL, "short for -s US -T 1 -t",
	  INTO(take_auto, stop_single_ns), US(0, MAX_US) },
	{ "no-anatomy", 0, NULL, NOISE, OPTION_OURS,
	  "do not trace what is behind a stop or a broken limit",
	  INTO(take_flag, no_anatomy) },
	{ "auto", 'a', "US", TIMERLAT, OPTION_FINAL, "short for -i US -T US -s US -t",
	  INTO(take_timerlat_auto, stop_single_ns), US(0, MAX_US) },

	HEADING(TIMERLAT, "The analysis of a stop"),
	{ "stack", 's', "US", TIMERLAT, 0, "save the stack at a latency of this much",
	  INTO(take_whole_us, timerlat.stack_ns), US(0, MAX_US) },
	{ "no-aa", 0, NULL, TIMERLAT, 0, "leave it out", INTO(take_flag, no_anatomy) },
	{ "aa-only", 0, "US", LAT_TOP, OPTION_FINAL, "like -a US, with no table and no file",
	  INTO(take_aa_only, stop_single_ns), US(0, MAX_US) },
	{ "dump-tasks", 0, NULL, TIMERLAT, 0, "add each CPU's task",
	  INTO(take_flag, timerlat.dump_tasks) },
	{ "stack-format", 0, "FORMAT", TIMERLAT, 0,
	  "at an address with no name: truncate, skip or full",
	  INTO(take_stack_format, timerlat.stack_format) },
	{ "bpf-action", 0, "FILE", TIMERLAT, OPTION_FINAL, "not supported; see --on-threshold",
	  .take = take_bpf_action },

	HEADING(ALL, "The samplers and their CPUs"),
	{ "priority", 'P', "SPEC", ALL, 0, "o:NICE, r:PRIO, f:PRIO or d:RUNTIME:PERIOD",
	  INTO(take_priority, priority) },
	{ "cgroup", 'C', "NAME", ALL, OPTION_OPTIONAL, "join this cgroup (default: rtla's own)",
	  INTO(take_optional, cgroup) },
	{ "dma-latency", 0, "US", ALL, OPTION_OURS, "hold /dev/cpu_dma_latency at this value",
	  INTO(take_maybe, dma_latency), RANGE(0, 10000) },
	{ "deepest-idle-state", 0, "N", ALL, OPTION_OURS, "disable idle states above N (-1: all)",
	  INTO(take_maybe, deepest_idle_state), RANGE(-1, INT32_MAX) },

	HEADING(ALL, "The saved trace"),
	{ "trace", 't', "FILE", ALL, OPTION_OPTIONAL,
	  "save it on a stop (default: TRACER_trace.txt)", INTO(take_optional, trace) },
	{ "event", 'e', "SYS[:EVENT]", ALL, OPTION_FINAL, "also record these events",
	  .take = take_event },
	{ "filter", 0, "FILTER", ALL, OPTION_FINAL, "filter the preceding event",
	  .take = take_filter },
	{ "trigger", 0, "TRIGGER", ALL, OPTION_FINAL, "add a trigger to the preceding event",
	  .take = take_trigger },
	{ "trace-buffer-size", 0, "KB", ALL, 0, "the size of each CPU's buffer",
	  INTO(take_integer, trace_buffer_kb), RANGE(0, INT32_MAX) },

	HEADING(ALL, "Actions: trace[,file=F]  signal,num=N,pid=P  shell,command=C  continue"),
	{ "on-start", 0, "ACTION", ALL, OPTION_FINAL | OPTION_OURS,
	  "once every CPU is being measured", INTO(take_action, on_start) },
	{ "on-threshold", 0, "ACTION", ALL, OPTION_FINAL, "at a stop",
	  INTO(take_action, on_threshold) },
	{ "on-end", 0, "ACTION", ALL, OPTION_FINAL, "after the final table",
	  INTO(take_action, on_end) },

	HEADING(HISTS | REPORT, "The histogram"),
	{ "bucket-size", 'b', "N", HISTS, REPLAYS, "the width of a bucket (default: 1)",
	  INTO(take_text, hist.bucket_text) },
	{ "entries", 'E', "N", HISTS, REPLAYS, "the number of buckets (default: 256)",
	  INTO(take_integer, hist.entries), RANGE(10, MAX_HIST_ENTRIES) },
	{ "nano", 'n', NULL, HIST | REPORT, OURS_ALWAYS, "nanoseconds in place of microseconds",
	  INTO(take_flag, hist.nano) },
	{ "ipi-only", 0, NULL, HIST, OURS_ALWAYS, "count each IPI's duration, not each gap",
	  INTO(take_flag, hist.ipi_only) },
	{ "no-irq", 0, NULL, LAT_HIST, 0, "leave out the IRQ columns",
	  INTO(take_flag, hist.no_irq) },
	{ "no-thread", 0, NULL, LAT_HIST, 0, "leave out the thread columns",
	  INTO(take_flag, hist.no_thread) },
	{ "no-header", 0, NULL, HISTS | REPORT, REPLAYS, "leave out the header",
	  INTO(take_flag, hist.no_header) },
	{ "no-summary", 0, NULL, HISTS | REPORT, REPLAYS, "leave out count, min, avg and max",
	  INTO(take_flag, hist.no_summary) },
	{ "no-index", 0, NULL, HISTS | REPORT, REPLAYS,
	  "leave out the first column; needs --with-zeros",
	  INTO(take_flag, hist.no_index) },
	{ "with-zeros", 0, NULL, HISTS | REPORT, REPLAYS, "print empty buckets too",
	  INTO(take_flag, hist.with_zeros) },
	{ "bars", 0, NULL, HISTS | REPORT, OURS_ALWAYS, "draw bars, one CPU after another",
	  INTO(take_flag, hist.bars) },

	HEADING(JUDGES, "Output"),
	{ "json", 0, "FILE", EVERY, OPTION_OPTIONAL | OURS_ALWAYS,
	  "save the result; alone, print it in place of the table",
	  INTO(take_output, outputs[FORMAT_JSON]) },
	{ "junit", 0, "FILE", JUDGES, OURS_ALWAYS, "write each CPU and limit as a test case",
	  INTO(take_output, outputs[FORMAT_JUNIT]) },
	{ "html", 0, "FILE", JUDGES, OURS_ALWAYS, "write a page with plots",
	  INTO(take_output, outputs[FORMAT_HTML]) },
	{ "prometheus", 0, "FILE", JUDGES, OURS_ALWAYS, "keep metrics for node_exporter in a file",
	  INTO(take_output, outputs[FORMAT_PROMETHEUS]) },
	{ "baseline", 0, "FILE", JUDGES, OURS_ALWAYS, "show what changed since this saved result",
	  INTO(take_text, baseline) },
	{ "nano", 'n', NULL, TIMERLAT, 0, "nanoseconds in place of microseconds",
	  INTO(take_flag, hist.nano) },
	{ "quiet", 'q', NULL, TOP | HWNOISE | WHY | LAT_TOP, REPLAYS, "print only the final table",
	  INTO(take_flag, quiet) },
	{ "ipi", 0, NULL, TOP, OURS_ALWAYS, "show the IPI column (the default; or --no-ipi)",
	  INTO(take_flag, our_columns) },
	{ "smi", 0, NULL, HWNOISE, OPTION_OURS, "show the SMI column (the default; or --no-smi)",
	  INTO(take_flag, our_columns) },
	{ "stacks", 0, NULL, OSNOISE | TIMERLAT, OURS_ALWAYS, "show the senders' kernel stacks",
	  INTO(take_flag, stacks) },
	{ "debug", 'D', NULL, ALL, REPLAYS, "tell on stderr what is being done",
	  INTO(take_flag, debug) },
	{ "help", 'h', NULL, EVERY, OPTION_FINAL, "print this text", .take = take_help },
	{ "version", 0, NULL, EVERY, OPTION_FINAL | OPTION_OURS, "print the version",
	  .take = take_version },
};

const size_t option_table_size = ARRAY_SIZE(option_table);

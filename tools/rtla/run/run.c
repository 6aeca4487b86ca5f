// SPDX-License-Identifier: GPL-2.0
/*
 * One run, for every tool and source: set up, warm up, measure, report, undo.
 *
 * Set-up and clean-up send IPIs to every CPU, so the source samples only between
 * them.
 */
#include <errno.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "run/actions.h"
#include "run/exits.h"
#include "run/inquiry.h"
#include "run/publish.h"
#include "run/run.h"
#include "run/waiter.h"
#include "run/workload.h"
#include "settings/power.h"
#include "util/output.h"
#include "view/live.h"
#include "view/why.h"

#define REFRESH_NS	NS_PER_SEC
/* Refresh a little late, so that the window which ends on the second is in it. */
#define REFRESH_LAG_NS	(20 * NS_PER_MS)
#define FOLLOW_NS	(20 * NS_PER_MS)
#define FAIR_SERVER_NS	(1100 * NS_PER_MS)
/* Files are saved often at first, and then this often. */
#define SAVE_NS		(10 * NS_PER_SEC)

struct run {
	const struct options *options;
	struct placement placement;
	struct waiter waiter;
	const struct source_kind *kind;
	struct source *source;
	struct power power;
	struct inquiry inquiry;
	struct workload workload;
	struct exits exits;
	struct starter starter;
	struct live live;
	struct publisher publisher;
	struct report report;

	uint64_t started_ns;
	uint64_t save_at_ns;	/* into the run */
	bool on_terminal;	/* where EIO is a hang-up */
	bool ending;
	bool signalled;
	struct stop stop;	/* the one that ended the run */
	bool failed;
};

/* Note a failure, which ends the run. Returns true if there was none. */
static bool ok(struct run *run, int err)
{
	if (err) {
		run->failed = true;
		run->ending = true;
	}
	return !err;
}

/* A reader that has gone is a way to end the run, not a failure of it. */
static void flush_output(struct run *run)
{
	if (!fflush(stdout) && !ferror(stdout))
		return;
	if (errno != EPIPE && !(errno == EIO && run->on_terminal))
		ok(run, fail_errno("cannot write the output"));
	run->ending = true;
	clearerr(stdout);
}

static bool start_sampling(struct run *run)
{
	return ok(run, run->source->ops->start(run->source));
}

/* Ask the source for news. If a limit was hit, act on it, and go on only if told to. */
static void service(struct run *run)
{
	struct stop stop = { 0 };
	enum outcome outcome;

	if (!ok(run, run->source->ops->service(run->source, &stop)) || !stop.reason)
		return;

	/* The actions come first: a signal should not wait for anything. */
	live_erase(&run->live);
	outcome = actions_run(&run->options->on_threshold, run->source, &stop);
	debug(run->options->debug, "a limit was hit on CPU %d, at %" PRIu64 " %s", stop.cpu,
	      stop.value, stop.reason == STOP_IPI ? "IPIs" : "ns");

	if (outcome != OUTCOME_CONTINUE) {
		run->stop = stop;
		run->ending = true;
	} else if (!run->ending) {
		start_sampling(run);
	}
}

static bool read_results(struct run *run, uint64_t now, bool all)
{
	struct results *results = &run->report.results;
	uint64_t middle_ns = (results->elapsed_ns + now - run->started_ns) / 2;

	results->elapsed_ns = now - run->started_ns;
	results->read_records = 0;
	results->lost_records = 0;
	if (!ok(run, run->source->ops->read(run->source, results, all)))
		return false;

	/* With interrupts off, these would be zero whatever was waiting. */
	if (run->options->tool == TOOL_HWNOISE)
		results->unknown |= ~(BIT(COUNT_HW) | BIT(COUNT_NMI) | NOT_IN_ENTRY);
	if (results->of_workload || results->latencies)
		results->unknown |= BIT(COUNT_HW);
	for (size_t i = 0; i < results->nr_cpus; i++) {
		if (results->latencies)
			cpu_sum_latencies(&results->cpus[i]);
		series_follow(&run->report.series[i], middle_ns, &results->cpus[i]);
	}
	if (!all)
		return true;
	inquiry_tell(&run->inquiry, &run->report);
	return ok(run, exits_read(&run->exits, &run->report));
}

static void refresh(struct run *run, uint64_t now)
{
	uint64_t elapsed_ns = now - run->started_ns;
	bool save = publisher_has_outputs(&run->publisher) && elapsed_ns >= run->save_at_ns;

	if (!read_results(run, now, save))
		return;
	if (live_wanted(&run->live) && elapsed_ns >= REFRESH_NS)
		live_show(&run->live, &run->report.results);
	flush_output(run);
	if (!save)
		return;

	report_judge(&run->report);
	publisher_refresh(&run->publisher, &run->report);
	run->save_at_ns += min_u64(max_u64(run->save_at_ns, REFRESH_NS), SAVE_NS);
}

/* Do not let a day's run find out only at its end that it cannot pass. */
static void warn_of_limits(const struct run *run)
{
	for_each_limit(limit, &run->options->limits) {
		const char *why = report_cannot_measure(&run->report, limit);

		if (why && limit->metric != METRIC_ALLOW)
			warning("%s will make the verdict invalid: %s", limit->text, why);
	}
}

/* Sample for @length_ns, or until the run ends if that is 0. */
static void sample(struct run *run, uint64_t length_ns, bool show)
{
	const struct source *source = run->source;
	uint64_t end = length_ns ? run->started_ns + length_ns : INT64_MAX;
	bool follow = run->starter.actions && run->inquiry.follows;
	uint64_t due = show ? run->started_ns + REFRESH_NS + REFRESH_LAG_NS : INT64_MAX;
	uint64_t poll_ns = source->poll_ns;

	if (follow && (!poll_ns || poll_ns > FOLLOW_NS))
		poll_ns = FOLLOW_NS;

	while (!run->ending && monotonic_ns() < end) {
		uint64_t now = monotonic_ns();
		uint64_t poll = poll_ns ? now + poll_ns : INT64_MAX;
		unsigned int wake = waiter_wait(&run->waiter, source->fd,
						min_u64(min_u64(end, due), poll));

		if ((wake & WAKE_SOURCE) || source->poll_ns)
			service(run);
		if ((wake & WAKE_CHILD) && !run->ending && run->starter.actions)
			ok(run, starter_advance(&run->starter));
		run->signalled |= wake & WAKE_END;
		run->ending |= run->signalled || source->finished;
		if (follow && !run->ending)
			inquiry_follow(&run->inquiry);

		now = monotonic_ns();
		if (run->ending || now < due || now >= end)
			continue;
		refresh(run, now);
		due += ((now - due) / REFRESH_NS + 1) * REFRESH_NS;
	}
}

/*
 * From Linux 6.12, an ordinary task leaves the timer of its CPU's fair server armed for a second,
 * and a sampler begins as such a task. If the timer finds a real-time one there, it sends IPIs.
 */
static bool awaits_fair_server(const struct run *run)
{
	const struct options *options = run->options;
	struct utsname kernel;

	return options->priority.set && options->priority.policy != SCHED_OTHER &&
	       !is_timerlat(options->tool) && !options_have_workload(options) &&
	       run->kind != &source_upstream && !uname(&kernel) &&
	       strverscmp(kernel.release, "6.12") >= 0;
}

/* Returns true if the run goes on. */
static bool warm_up(struct run *run)
{
	uint64_t asked_ns = run->options->warm_up_ns;
	uint64_t length_ns = max_u64(asked_ns, awaits_fair_server(run) ? FAIR_SERVER_NS : 0);

	if (!length_ns)
		return true;
	if (!start_sampling(run))
		return false;
	run->started_ns = monotonic_ns();
	workload_release(&run->workload);
	sample(run, length_ns, false);
	ok(run, run->source->ops->pause(run->source));

	if (run->ending && !run->failed && asked_ns)
		ok(run, fail("ended during the warm-up, so nothing was measured"));
	return !run->failed;
}

/* Returns true if there are results. */
static bool measure(struct run *run)
{
	struct source *source = run->source;
	uint64_t ended_ns;

	if (!ok(run, source->ops->arm(source)) || !ok(run, saved_trace_clear_triggers(source)) ||
	    !ok(run, source_clear_traces(source)) || !start_sampling(run) ||
	    !ok(run, exits_start(&run->exits)))
		return false;

	run->started_ns = monotonic_ns();
	run->report.started = (uint64_t)time(NULL);

	/* An older result must not outlive the start of this run, should it be killed. */
	if (publisher_has_outputs(&run->publisher) || run->options->limits.count) {
		refresh(run, run->started_ns);
		inquiry_tell(&run->inquiry, &run->report);
		warn_of_limits(run);
	}

	workload_release(&run->workload);
	run->ending |= source->finished;
	run->starter.actions = &run->options->on_start;
	ok(run, starter_advance(&run->starter));
	sample(run, run->options->duration_ns,
	       live_wanted(&run->live) || publisher_has_outputs(&run->publisher));

	run->ending = true;
	ended_ns = monotonic_ns();
	ok(run, source->ops->pause(source));
	ok(run, exits_pause(&run->exits));
	live_erase(&run->live);

	/* The very last gap may be the one that breaks a limit. */
	if (!run->stop.reason && !run->failed)
		service(run);

	ok(run, starter_end(&run->starter));
	inquiry_finish(&run->inquiry, &run->stop);
	workload_end(&run->workload, source->finished, &run->report.program);
	return read_results(run, ended_ns, true);
}

static enum ending ending_of(const struct run *run)
{
	uint64_t duration_ns = run->options->duration_ns;

	if (run->stop.reason)
		return ENDED_STOP;
	if (run->failed)
		return ENDED_ERROR;
	if (run->source->finished && !run->signalled)
		return ENDED_WORKLOAD;
	return duration_ns && run->report.results.elapsed_ns >= duration_ns ? ENDED_DURATION :
									       ENDED_SIGNAL;
}

static uint64_t max_latency_us(const struct results *results)
{
	uint64_t ns = 0;

	for (size_t i = 0; i < results->nr_cpus; i++)
		ns = max_u64(ns, latency_of(&results->cpus[i], results->latencies - 1)->max_ns);
	return ns / NS_PER_US;
}

static void explain_end(const struct run *run)
{
	const struct options *options = run->options;
	enum stop_reason reason = run->stop.reason;

	if (!reason) {
		if (options->timerlat.aa_only)
			printf("  Max latency was %" PRIu64 "\n\n",
			       max_latency_us(&run->report.results));
		return;
	}

	printf("%s hit stop tracing\n", tracer_name(options->tool));
	if (!run->inquiry.source || options->no_anatomy)
		return;
	if (is_timerlat(options->tool) && reason != STOP_IPI)
		view_cycles(stdout, &run->inquiry.analysis, options);
	else if (reason != STOP_TOTAL)
		view_anatomy(stdout, &run->inquiry.analysis, &run->stop);
}

static void report(struct run *run)
{
	const struct options *options = run->options;
	const struct results *results = &run->report.results;

	run->report.stop = run->stop;
	run->report.ending = ending_of(run);
	report_judge(&run->report);
	ok(run,
	   publisher_show(&run->publisher, &run->report, options, live_final_canvas(&run->live)));
	flush_output(run);
	ok(run, publisher_conclude(&run->publisher, &run->report));

	for (size_t i = 0; i < results->nr_cpus; i++)
		debug(options->debug,
		      "the sampler on CPU %d spent %" PRIu64 " us on its own records",
		      results->cpus[i].cpu, results->cpus[i].self_ns / NS_PER_US);

	ok(run, actions_run(&options->on_end, run->source, NULL) == OUTCOME_UNSAVED);
	explain_end(run);
	ok(run, saved_trace_write_triggers(run->source));
	flush_output(run);
}

static void run_with_source(struct run *run)
{
	const struct options *options = run->options;

	if (!ok(run, placement_move_self(&run->placement, options)))
		return;

	if (ok(run, power_apply(&run->power, options, &run->placement.cpus)) &&
	    ok(run, saved_trace_open(run->source))) {
		if (run->workload.is_vm)
			exits_open(&run->exits, &run->placement);
		if (ok(run, inquiry_open(&run->inquiry, run->source, run->workload.pid)) &&
		    warm_up(run) && measure(run))
			report(run);
		inquiry_close(&run->inquiry);
		ok(run, exits_close(&run->exits));
	}
	ok(run, power_restore(&run->power));
}

static void begin_report(struct run *run)
{
	const struct placement *placement = &run->placement;
	struct report *report = &run->report;

	report_init(report, run->options, &placement->cpus);
	report->results.latencies = run->source->latencies;
	if (!report->settings.threshold_ns && !run->source->latencies)
		report->settings.threshold_ns = NS_PER_US;
	snprintf(report->source, sizeof(report->source), "%s", source_name(run->kind->choice));
	snprintf(report->source_title, sizeof(report->source_title), "%s", run->kind->title);
	host_read(&report->host);

	report->results.of_workload = placement->nr_tasks;
	if (placement->nr_tasks)
		report->tasks = xalloc(placement->nr_tasks, sizeof(*report->tasks));
	for (size_t i = 0; i < placement->nr_tasks; i++) {
		const struct watched_task *task = &placement->tasks[i];
		const struct cpu_results *cpu = results_find(&report->results, (uint64_t)task->cpu);
		struct task_results *entry = &report->tasks[cpu - report->results.cpus];

		entry->pid = task->pid;
		memcpy(entry->comm, task->comm, COMM_SIZE);
	}
}

static int exit_code(const struct run *run)
{
	if (run->stop.reason)
		return EXIT_LIMIT;
	return run->failed ? EXIT_ERROR : verdict_exit_code(run->report.judgement.verdict);
}

int run(const struct options *options)
{
	struct run run = { .options = options, .on_terminal = isatty(STDOUT_FILENO) };
	const struct source_kind *kind = NULL;
	int code;

	/* A table goes out in one piece. We flush before anyone else writes. */
	setvbuf(stdout, NULL, _IOFBF, 0);
	if (output_check_fd(STDOUT_FILENO, "the output") || waiter_open(&run.waiter))
		return EXIT_ERROR;

	/* Bad CPUs and files are found before anything is mounted or loaded. */
	if (ok(&run, placement_init(&run.placement, options)) &&
	    ok(&run, saved_trace_check(options)) &&
	    ok(&run, publisher_open(&run.publisher, options)))
		kind = source_choose(options);
	if (kind && ok(&run, kind == &source_user ? placement_confine(&run.placement, options) :
			     workload_open(&run.workload, options, &run.placement)))
		run.source = kind->open(options, &run.placement);
	if (ok(&run, !run.source) && kind) {
		live_init(&run.live, options, publisher_has_table(&run.publisher));
		run.kind = kind;
		begin_report(&run);
		run_with_source(&run);
		ok(&run, run.source->ops->close(run.source));
	}

	workload_end(&run.workload, false, &run.report.program);
	code = exit_code(&run);
	report_free(&run.report);
	publisher_close(&run.publisher);
	placement_free(&run.placement);
	waiter_close(&run.waiter);
	return code;
}

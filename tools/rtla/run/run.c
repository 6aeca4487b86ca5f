// SPDX-License-Identifier: GPL-2.0
/*
 * One run, for every tool and source: set up, warm up, measure, report, undo.
 *
 * Set-up and clean-up send IPIs to every CPU, so the source samples only between
 * them.
 */
#include <errno.h>
#include <unistd.h>

#include "run/actions.h"
#include "run/inquiry.h"
#include "run/run.h"
#include "run/waiter.h"
#include "settings/power.h"
#include "util/file.h"
#include "view/live.h"
#include "view/why.h"

#define REFRESH_NS	NS_PER_SEC
/* Refresh a little late, so that the window which ends on the second is in it. */
#define REFRESH_LAG_NS	(20 * NS_PER_MS)
#define FOLLOW_NS	(20 * NS_PER_MS)

struct run {
	const struct options *options;
	struct placement placement;
	struct waiter waiter;
	struct source *source;
	struct power power;
	struct inquiry inquiry;
	struct starter starter;
	struct live live;
	struct results results;

	uint64_t started_ns;
	bool on_terminal;	/* where EIO is a hang-up */
	bool ending;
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

static bool read_results(struct run *run, uint64_t now)
{
	run->results.elapsed_ns = now - run->started_ns;
	return ok(run, run->source->ops->read(run->source, &run->results));
}

/* Sample for @length_ns, or until the run ends if that is 0. */
static void sample(struct run *run, uint64_t length_ns, bool show)
{
	const struct source *source = run->source;
	uint64_t end = length_ns ? run->started_ns + length_ns : INT64_MAX;
	bool follow = run->starter.actions && run->options->tool == TOOL_WHY;
	uint64_t poll_ns = follow && !(source->poll_ns && source->poll_ns < FOLLOW_NS) ?
				   FOLLOW_NS :
				   source->poll_ns;
	uint64_t refresh = show ? run->started_ns + REFRESH_NS + REFRESH_LAG_NS : INT64_MAX;

	while (!run->ending && monotonic_ns() < end) {
		uint64_t now = monotonic_ns();
		uint64_t poll = poll_ns ? now + poll_ns : INT64_MAX;
		unsigned int wake = waiter_wait(&run->waiter, source->fd,
						min_u64(min_u64(end, refresh), poll));

		if ((wake & WAKE_SOURCE) || source->poll_ns)
			service(run);
		if ((wake & WAKE_CHILD) && !run->ending && run->starter.actions)
			ok(run, starter_advance(&run->starter));
		if (wake & WAKE_END)
			run->ending = true;
		if (follow && !run->ending)
			inquiry_follow(&run->inquiry);

		now = monotonic_ns();
		if (run->ending || now < refresh || now >= end)
			continue;
		if (read_results(run, now))
			live_show(&run->live, &run->results);
		flush_output(run);
		refresh += ((now - refresh) / REFRESH_NS + 1) * REFRESH_NS;
	}
}

static void warm_up(struct run *run)
{
	if (!start_sampling(run))
		return;
	run->started_ns = monotonic_ns();
	sample(run, run->options->warm_up_ns, false);
	ok(run, run->source->ops->pause(run->source));

	if (run->ending && !run->failed)
		ok(run, fail("ended during the warm-up, so nothing was measured"));
}

/* Returns true if there are results. */
static bool measure(struct run *run)
{
	struct source *source = run->source;
	uint64_t ended_ns;

	if (!ok(run, source->ops->arm(source)) || !ok(run, recording_clear(run->source)) ||
	    !ok(run, inquiry_clear(&run->inquiry)) || !start_sampling(run))
		return false;

	run->started_ns = monotonic_ns();
	run->starter.actions = &run->options->on_start;
	ok(run, starter_advance(&run->starter));
	sample(run, run->options->duration_ns, live_wanted(&run->live));

	run->ending = true;
	ended_ns = monotonic_ns();
	ok(run, source->ops->pause(source));
	live_erase(&run->live);

	/* The very last gap may be the one that breaks a limit. */
	if (!run->stop.reason && !run->failed)
		service(run);

	ok(run, starter_end(&run->starter));
	if (!read_results(run, ended_ns))
		return false;
	inquiry_finish(&run->inquiry, &run->stop, &run->results);
	return true;
}

static void report(struct run *run)
{
	const struct options *options = run->options;
	const struct results *results = &run->results;

	if (options->tool == TOOL_HIST)
		view_hist(stdout, results, &options->hist);
	else if (options->tool == TOOL_WHY)
		view_why(stdout, &run->inquiry.analysis, results);
	else
		view_top(stdout, results, options, live_final_canvas(&run->live));
	flush_output(run);

	for (size_t i = 0; i < results->nr_cpus; i++)
		debug(options->debug,
		      "the sampler on CPU %d spent %" PRIu64 " us on its own records",
		      results->cpus[i].cpu, results->cpus[i].self_ns / NS_PER_US);
	ok(run, !view_caveats(stdout, stderr, results, run->stop.reason));

	ok(run, actions_run(&options->on_end, run->source, NULL) == OUTCOME_UNSAVED);
	if (run->stop.reason)
		puts("osnoise hit stop tracing");
	if (run->inquiry.source && !options->no_anatomy &&
	    (run->stop.reason == STOP_SINGLE || run->stop.reason == STOP_IPI))
		view_anatomy(stdout, &run->inquiry.analysis, &run->stop);
	ok(run, recording_save_triggers(run->source));
	flush_output(run);
}

static void run_with_source(struct run *run)
{
	const struct options *options = run->options;

	if (!ok(run, placement_move_self(&run->placement, options)))
		return;

	if (ok(run, power_apply(&run->power, options, &run->placement.cpus)) &&
	    ok(run, recording_open(run->source))) {
		if (ok(run, inquiry_open(&run->inquiry, run->source)) && options->warm_up_ns)
			warm_up(run);
		if (!run->ending && measure(run))
			report(run);
		inquiry_close(&run->inquiry);
	}
	ok(run, power_restore(&run->power));
}

int run(const struct options *options)
{
	struct run run = { .options = options, .on_terminal = isatty(STDOUT_FILENO) };
	const struct source_kind *kind = NULL;

	/* A table goes out in one piece. We flush before anyone else writes. */
	setvbuf(stdout, NULL, _IOFBF, 0);
	live_init(&run.live, options);

	if (output_check_fd(STDOUT_FILENO, "the output") || waiter_open(&run.waiter))
		return EXIT_ERROR;

	/* Bad CPUs and files are found before anything is mounted or loaded. */
	if (ok(&run, placement_init(&run.placement, options)) && ok(&run, recording_check(options)))
		kind = source_choose(options);
	if (kind && (kind != &source_user || ok(&run, placement_confine(&run.placement, options))))
		run.source = kind->open(options, &run.placement);
	if (ok(&run, !run.source)) {
		results_init(&run.results, &run.placement.cpus);
		run_with_source(&run);
		ok(&run, run.source->ops->close(run.source));
		results_free(&run.results);
	}

	placement_free(&run.placement);
	waiter_close(&run.waiter);
	if (run.stop.reason)
		return EXIT_LIMIT;
	return run.failed ? EXIT_ERROR : EXIT_PASSED;
}

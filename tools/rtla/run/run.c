// SPDX-License-Identifier: GPL-2.0
/*
 * One run, for every tool and sampler: set up, warm up, measure, report, undo.
 *
 * Set-up and clean-up send IPIs to every CPU, so the sampler samples only between
 * them.
 */
#include <errno.h>
#include <time.h>
#include <unistd.h>

#include "machine/host.h"
#include "machine/partitions.h"
#include "machine/power.h"
#include "machine/work.h"
#include "run/actions.h"
#include "run/cause_trace.h"
#include "run/evidence.h"
#include "run/held_stops.h"
#include "run/run.h"
#include "run/spelling.h"
#include "run/subject.h"
#include "run/vm_exits.h"
#include "run/waiter.h"
#include "run/workload.h"
#include "sampler/choose.h"
#include "util/output_file.h"
#include "view/live.h"
#include "view/summary.h"

#define REFRESH_NS	NS_PER_SEC
/* Refresh a little late, so that the window which ends on the second is in it. */
#define REFRESH_LAG_NS	(20 * NS_PER_MS)
#define FOLLOW_NS	(20 * NS_PER_MS)
#define FAIR_SERVER_NS	(1100 * NS_PER_MS)
/* Files are saved often at first, and then this often. */
#define SAVE_NS		(10 * NS_PER_SEC)

struct run {
	const struct run_request *request;
	const struct settings *settings;
	struct sampler_request sampler_request;
	struct placement placement;
	struct waiter waiter;
	const struct sampler_kind *kind;
	struct sampler *sampler;
	struct power power;
	struct cause_trace causes;
	struct workload workload;
	struct work work;
	struct run_evidence gathered;
	struct vm_exits exits;
	struct start_actions starting;
	struct held_stops held;
	struct live live;
	struct publisher publisher;
	struct report report;

	uint64_t started_ns;
	uint64_t save_at_ns;	/* into the run */
	bool on_terminal;	/* then EIO on stdout means a hang-up */
	bool ending;
	bool signalled;
	uint64_t handled_ns;	/* the time of the latest stop, which a sampler may tell of again */
	bool orphans_ended;	/* a child has exited since the orphans were reaped */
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

/* A closed pipe on stdout ends the run normally. */
static void flush_output(struct run *run)
{
	if (!fflush(stdout) && !ferror(stdout))
		return;
	if (errno != EPIPE && !(errno == EIO && run->on_terminal))
		ok(run, fail_errno("cannot write the output"));
	run->ending = true;
	clearerr(stdout);
}

/* Every change that we make to the sampler goes through here, so that others' stand out. */
static bool control(struct run *run, int (*operation)(struct sampler *sampler),
		    enum own_writes writes)
{
	int err;

	instrument_check(&run->sampler->instrument, WROTE_NOTHING);
	err = operation(run->sampler);
	instrument_check(&run->sampler->instrument, writes);
	return ok(run, err);
}

static void follow_causes(void *cause_trace)
{
	cause_trace_follow(cause_trace);
}

static FILE *stream_for_stop(struct run *run)
{
	if (run->on_terminal || !actions_have(&run->request->on_threshold, ACTION_SHELL))
		return stdout;
	return held_stops_add(&run->held);
}

static void print_due_stops(struct run *run)
{
	if (!run->held.due_ns || monotonic_ns() < run->held.due_ns)
		return;
	held_stops_print(&run->held);
	flush_output(run);
}

/* Service the sampler. At a stop, run its actions, and go on only if one of them is "continue". */
static void service(struct run *run)
{
	const struct periodic_work while_waiting = { follow_causes, &run->causes };
	struct stop stop = { 0 };
	AUTO_FREE char *time = NULL;
	AUTO_FREE char *anatomy = NULL;
	enum outcome outcome;

	if (!ok(run, run->sampler->ops->service(run->sampler, &stop)) || !stop.reason ||
	    stop.time_ns == run->handled_ns)
		return;
	run->handled_ns = stop.time_ns;

	/* A source that pauses at a stop may have turned its traces off. */
	if (!run->sampler->continues)
		instrument_check(&run->sampler->instrument, WROTE_SWITCHES);

	/* The actions come first: a signal should not wait for anything. */
	live_erase(&run->live);
	cause_trace_note_stop(&run->causes, &stop);
	time = wall_time_text(stop.time_ns);
	outcome = actions_run(
		&run->request->on_threshold,
		&(struct action_context) { run->sampler, &stop, ++run->report.stops, time,
					  cause_trace_needs_polling(&run->causes) ? &while_waiting :
										    NULL });
	debug("a stop on CPU %d, at %" PRIu64 " %s", stop.cpu,
	      stop.value, stop.reason == STOP_IPI ? "IPIs" : "ns");

	if (outcome != OUTCOME_CONTINUE) {
		run->stop = stop;
		run->ending = true;
		return;
	}

	anatomy = cause_trace_explain_stop(&run->causes, &stop);
	view_continued_stop(stream_for_stop(run), &run->report, &stop, time, anatomy);
	flush_output(run);
	run->gathered.unsampled_stops += !run->sampler->continues;
	if (run->ending)
		return;
	cause_trace_resume(&run->causes);
	control(run, sampler_resume, run->sampler->continues ? WROTE_SWITCHES : WROTE_CONTROLS);
}

static enum ending ending_of(const struct run *run)
{
	uint64_t duration_ns = run->settings->duration_ns;

	if (run->stop.reason)
		return ENDED_STOP;
	if (run->failed)
		return ENDED_ERROR;
	if (run->sampler->finished && !run->signalled)
		return ENDED_WORKLOAD;
	return duration_ns && run->report.results.elapsed_ns >= duration_ns ? ENDED_DURATION :
									       ENDED_SIGNAL;
}

/* The roles of the causes depend on the evidence, so they are given after it. */
static void judge(struct run *run)
{
	run_evidence_report(&run->gathered, run->sampler, &run->workload, &run->report);
	if (run->report.summary) {
		report_describe_cpus(&run->report, run->report.summary);
		summary_rank(run->report.summary);
	}
	report_judge(&run->report);
}

static bool read_results(struct run *run, uint64_t now, bool all)
{
	struct results *results = &run->report.results;
	uint64_t middle_ns = (results->elapsed_ns + now - run->started_ns) / 2;

	results->elapsed_ns = now - run->started_ns;
	run->report.updated = (uint64_t)time(NULL);
	results->read_records = 0;
	results->lost_records = 0;
	if (!ok(run, run->sampler->ops->read(run->sampler, results, all)))
		return false;

	/* With interrupts off, these would be zero whatever was waiting. */
	if (run->settings->tool->irqs_off)
		results->unknown |= ~(BIT(COUNT_HW) | BIT(COUNT_NMI) | NOT_IN_ENTRY);
	if (results->nr_threads || results->latencies)
		results->unknown |= BIT(COUNT_HW);
	for (size_t i = 0; i < results->nr_cpus; i++) {
		if (results->latencies)
			cpu_sum_latencies(&results->cpus[i]);
		series_follow(&run->report.series[i], middle_ns, &results->cpus[i]);
	}
	if (!all)
		return true;
	cause_trace_report(&run->causes, &run->report);
	return ok(run, vm_exits_read(&run->exits, &run->report));
}

static void refresh(struct run *run, uint64_t now)
{
	uint64_t elapsed_ns = now - run->started_ns;
	bool save = publisher_has_outputs(&run->publisher) && elapsed_ns >= run->save_at_ns;

	if (!read_results(run, now, save))
		return;
	if (live_wanted(&run->live) && elapsed_ns >= REFRESH_NS)
		live_show(&run->live, &run->report);
	flush_output(run);
	if (!save)
		return;

	judge(run);
	publisher_refresh(&run->publisher, &run->report);
	run->save_at_ns += min_u64(max_u64(run->save_at_ns, REFRESH_NS), SAVE_NS);
}

/* Warn at the start of a long run, if it is already certain that it cannot pass. */
static void warn_of_limits(const struct run *run)
{
	for_each_limit(limit, &run->settings->limits) {
		const char *why = report_cannot_measure(&run->report, limit);

		if (why && limit->kind != LIMIT_ALLOW)
			warning("%s will make the verdict invalid: %s", limit->text, why);
	}
}

/* Reaping reads every process in /proc, so it is done no more often than evidence is gathered. */
static void poll_evidence(struct run *run, unsigned int wake)
{
	run->orphans_ended |= wake & WAKE_CHILD;
	if (run->ending || !run_evidence_poll(&run->gathered, run->sampler) || !run->orphans_ended)
		return;
	process_tree_reap(&run->workload.tree, run->starting.child);
	run->orphans_ended = false;
}

/* Sample for @length_ns, or until the run ends if that is 0. */
static void sample(struct run *run, uint64_t length_ns, bool show)
{
	const struct sampler *sampler = run->sampler;
	uint64_t end = length_ns ? run->started_ns + length_ns : INT64_MAX;
	bool follow = run->starting.actions && cause_trace_needs_polling(&run->causes);
	uint64_t due = show ? run->started_ns + REFRESH_NS + REFRESH_LAG_NS : INT64_MAX;

	while (!run->ending && monotonic_ns() < end) {
		uint64_t now = monotonic_ns();
		uint64_t poll = min_u64(sampler->poll_ns ? now + sampler->poll_ns : INT64_MAX,
					follow ? now + FOLLOW_NS : INT64_MAX);
		uint64_t look = min_u64(run->gathered.due_ns ?: INT64_MAX,
					run->held.due_ns ?: INT64_MAX);
		unsigned int wake = waiter_wait(&run->waiter, sampler->fd,
						min_u64(min_u64(end, due), min_u64(poll, look)));

		if ((wake & WAKE_SAMPLER) || sampler->poll_ns)
			service(run);
		print_due_stops(run);
		if ((wake & WAKE_CHILD) && !run->ending && run->starting.actions)
			ok(run, start_actions_advance(&run->starting));
		run->signalled |= wake & WAKE_END;
		run->ending |= run->signalled || sampler->finished;
		if (follow && !run->ending)
			cause_trace_follow(&run->causes);

		poll_evidence(run, wake);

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
	const struct settings *settings = run->settings;

	return settings->priority.set && settings->priority.policy != SCHED_OTHER &&
	       settings->runtime_ns && !run->workload.pid &&
	       run->kind != &sampler_upstream && kernel_is_at_least("6.12");
}

/* Returns true if the run goes on. */
static bool warm_up(struct run *run)
{
	uint64_t asked_ns = run->settings->warm_up_ns;
	uint64_t length_ns = max_u64(asked_ns, awaits_fair_server(run) ? FAIR_SERVER_NS : 0);

	if (!length_ns)
		return true;
	if (!control(run, run->sampler->ops->start, WROTE_CONTROLS))
		return false;
	interrupts_read(&run->gathered.interrupts, PHASE_OWN_WORK);
	run->started_ns = monotonic_ns();
	workload_release(&run->workload);
	sample(run, length_ns, false);
	interrupts_read(&run->gathered.interrupts, PHASE_OTHER);
	control(run, run->sampler->ops->pause, WROTE_SWITCHES);

	if (run->ending && !run->failed && asked_ns)
		ok(run, fail("ended during the warm-up, so nothing was measured"));
	return !run->failed;
}

static bool arm_and_start(struct run *run)
{
	struct sampler *sampler = run->sampler;
	int err;

	instrument_check(&sampler->instrument, WROTE_NOTHING);
	cause_trace_restart(&run->causes);
	err = sampler->ops->arm(sampler) ||
	      saved_trace_clear_triggers(sampler, &run->request->events) ||
	      sampler_clear_traces(sampler) || sampler->ops->start(sampler);
	instrument_check(&sampler->instrument, WROTE_CONTROLS);
	return ok(run, err);
}

/* Returns true if there are results. */
static bool measure(struct run *run)
{
	struct sampler *sampler = run->sampler;
	uint64_t ended_ns;

	if (!arm_and_start(run) || !ok(run, vm_exits_start(&run->exits)))
		return false;

	if (run->placement.nr_tasks)
		process_tree_begin(&run->workload.tree, &run->placement, &run->report.results);
	run_evidence_begin(&run->gathered, sampler);
	run->started_ns = monotonic_ns();
	run->report.started = (uint64_t)time(NULL);
	run->report.started_ns = run->started_ns;
	subject_name_source(&run->report, sampler->kind ?: run->kind);

	/* An older result must not outlive the start of this run, should it be killed. */
	if (publisher_has_outputs(&run->publisher) || run->settings->limits.count) {
		refresh(run, run->started_ns);
		cause_trace_report(&run->causes, &run->report);
		warn_of_limits(run);
	}

	workload_release(&run->workload);
	run->ending |= sampler->finished;
	run->starting.actions = &run->request->on_start;
	ok(run, start_actions_advance(&run->starting));
	sample(run, run->settings->duration_ns,
	       live_wanted(&run->live) || publisher_has_outputs(&run->publisher));

	run->ending = true;
	ended_ns = monotonic_ns();
	run_evidence_end(&run->gathered, sampler);
	control(run, sampler->ops->pause, WROTE_SWITCHES);
	ok(run, vm_exits_pause(&run->exits));
	escape_observe(&run->gathered.escape, &run->workload, &run->placement, &run->report.results,
		       sampler->finished);
	live_erase(&run->live);

	/* The very last gap may be the one that meets a stop condition. */
	if (!run->stop.reason && !run->failed)
		service(run);

	ok(run, start_actions_end(&run->starting));
	cause_trace_finish(&run->causes);
	if (run->causes.follows)
		cause_trace_advise(&run->causes);
	workload_end(&run->workload, sampler->finished && !run->gathered.escape.work.lives,
		     &run->report.program);
	return read_results(run, ended_ns, true);
}

static uint64_t max_latency_us(const struct results *results)
{
	uint64_t ns = 0;

	for (size_t i = 0; i < results->nr_cpus; i++)
		ns = max_u64(ns, latency_of(&results->cpus[i], results->latencies - 1)->max_ns);
	return ns / NS_PER_US;
}

static void explain_end(struct run *run)
{
	AUTO_FREE char *anatomy = NULL;

	if (!run->stop.reason) {
		if (run->request->layout.no_table)
			printf("  Max latency was %" PRIu64 "\n\n",
			       max_latency_us(&run->report.results));
		return;
	}

	anatomy = cause_trace_explain_stop(&run->causes, &run->stop);
	printf("%s hit stop tracing\n%s", run->settings->tool->tracer->name, anatomy);
}

static void report(struct run *run)
{
	const struct run_request *request = run->request;
	struct layout layout = live_final_layout(&run->live);
	const struct results *results = &run->report.results;
	AUTO_FREE char *time = wall_time_text(monotonic_ns());

	run->report.stop = run->stop;
	run->report.ending = ending_of(run);
	judge(run);
	ok(run, publisher_show(&run->publisher, &run->report, &layout));
	flush_output(run);
	publisher_judge(&run->publisher, &run->report, false);
	if (request->on_end.count)
		ok(run, publisher_save(&run->publisher, &run->report));

	for (size_t i = 0; i < results->nr_cpus; i++)
		debug("the sampler on CPU %d spent %" PRIu64 " us on its own records",
		      results->cpus[i].cpu, results->cpus[i].self_ns / NS_PER_US);

	ok(run,
	   actions_run(&request->on_end, &(struct action_context) { run->sampler, .time = time }) ==
		   OUTCOME_UNSAVED);
	explain_end(run);
	ok(run, saved_trace_write_triggers(run->sampler, &request->events));
	flush_output(run);
}

/* Returns true if there is a report. */
static bool run_with_sampler(struct run *run)
{
	const struct run_request *request = run->request;
	bool measured = false;

	instrument_check(&run->sampler->instrument, WROTE_CONTROLS);
	if (!ok(run, placement_move_self(&run->placement)))
		return false;

	if (ok(run, power_apply(&run->power, &request->power, &run->placement.cpus)) &&
	    ok(run, saved_trace_open(run->sampler, &request->events))) {
		if (run->workload.is_vm)
			vm_exits_open(&run->exits, &run->placement);
		measured = ok(run,
			      cause_trace_open(&run->causes, &request->causes, run->sampler,
					       &run->report, run->workload.pid, &run->publisher)) &&
			   warm_up(run) && measure(run);
		held_stops_print(&run->held);
		if (measured)
			report(run);
		interrupts_read(&run->gathered.interrupts, PHASE_OTHER);
		cause_trace_close(&run->causes);
		ok(run, vm_exits_close(&run->exits));
	}
	ok(run, power_restore(&run->power));
	return measured;
}

/* The clean-up's IPIs belong in the results, so those are written after it. */
static void finish_report(struct run *run)
{
	interrupts_read(&run->gathered.interrupts, PHASE_OWN_WORK);
	interrupts_report_own_ipis(&run->gathered.interrupts, &run->report);
	ok(run, publisher_finish(&run->publisher, &run->report));
	flush_output(run);
}

static int exit_code(const struct run *run)
{
	if (run->stop.reason && run->report.judgement.verdict != VERDICT_INVALID)
		return EXIT_LIMIT;
	return run->failed ? EXIT_ERROR : verdict_exit_code(run->report.judgement.verdict);
}

static struct sampler_request request_sampler(const struct run_request *request,
					      const struct placement *placement)
{
	const struct settings *settings = &request->settings;
	const struct tool *tool = settings->tool;

	return (struct sampler_request) {
		settings, placement, request->source,
		.needs = (tool->tracer->id == TRACER_TIMERLAT ? SAMPLES_TIMERS : 0) |
			 (tool->irqs_off ? DISABLES_IRQS : 0) |
			 (tool->lists_causes || request->causes.incidents ? EMITS_EVENTS : 0) |
			 (request_has_workload(request) ? WATCHES_THREADS : 0) |
			 (request_saves_trace(request) ? SAVES_TRACES : 0) |
			 (settings->guest_only ? SEPARATES_HOST_NOISE : 0) |
			 (settings->stop_ipis || settings->hist.ipi_only ? SEES_EACH_IPI : 0),
		.continues = actions_have(&request->on_threshold, ACTION_CONTINUE),
		.signals = actions_have(&request->on_threshold, ACTION_SIGNAL),
		.trace_buffer_kb = request->trace_buffer_kb,
	};
}

/* Bad CPUs and files are found before anything is mounted or loaded. */
static struct sampler *open_sampler(struct run *run)
{
	const struct run_request *request = run->request;
	struct placement *placement = &run->placement;

	if (placement_init(placement, &request->placement) || saved_trace_check(request) ||
	    publisher_open(&run->publisher, &request->output))
		return NULL;
	placement->priority = run->settings->priority;
	spelling_check_on_machine(&run->settings->limits);
	interrupts_open(&run->gathered.interrupts, &placement->cpus);

	run->sampler_request = request_sampler(request, placement);
	run->work = (struct work) {
		.has_process = process_tree_has, .lives = process_tree_lives,
		.context = &run->workload.tree,
	};
	if (workload_is_followed(&request->workload, placement))
		run->sampler_request.work = &run->work;
	cause_trace_plan(&request->causes, &run->sampler_request);
	run->kind = sampler_choose(&run->sampler_request);
	if (!run->kind || (run->kind->loops_in_user_space && !request_has_workload(request) ?
			   placement_confine(placement) :
			   workload_open(&run->workload, &request->workload, placement)))
		return NULL;
	subject_describe(&run->report, run->settings, placement, run->sampler_request.work);
	run->report.baseline = publisher_baseline(&run->publisher);
	return run->kind->open(&run->sampler_request);
}

int run(const struct run_request *request)
{
	struct run run = { request, &request->settings, .on_terminal = isatty(STDOUT_FILENO) };
	int code;

	/* A table goes out in one piece. We flush before anyone else writes. */
	setvbuf(stdout, NULL, _IOFBF, 0);
	if (output_check_fd(STDOUT_FILENO, "the output") || waiter_open(&run.waiter))
		return EXIT_ERROR;

	run.sampler = open_sampler(&run);
	if (ok(&run, !run.sampler) && run.sampler) {
		bool measured;

		live_init(&run.live, &request->layout, publisher_has_table(&run.publisher),
			  request->quiet, request->workload.program);
		run.report.results.latencies = run.sampler->latencies;
		measured = run_with_sampler(&run);
		ok(&run, run.sampler->ops->close(run.sampler));
		if (measured)
			finish_report(&run);
	}

	workload_end(&run.workload, false, &run.report.program);
	code = exit_code(&run);
	report_free(&run.report);
	cause_trace_free(&run.causes);
	process_tree_free(&run.workload.tree);
	escape_free(&run.gathered.escape);
	interrupts_close(&run.gathered.interrupts);
	publisher_close(&run.publisher);
	partitions_tidy(&run.placement.cpus);
	placement_free(&run.placement);
	waiter_close(&run.waiter);
	return code;
}

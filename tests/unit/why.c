// SPDX-License-Identifier: GPL-2.0
/* The analysis, on made-up traces, for the cases that are hard to provoke. */
#include "unit.h"

#include "analysis/advice.h"
#include "analysis/analysis.h"
#include "recorder/text.h"
#include "view/stop.h"

#define SAMPLER	"osnoise/1-9 [001] "

struct fixture {
	struct event_stream stream;
	struct text_parser parser;
	struct analysis analysis;
	struct summary summary;
	struct latest latest;
	size_t most_parts;
};

static void handle_incident(void *context, const struct incident *incident)
{
	struct fixture *f = context;

	summary_handle(&f->summary, incident);
	latest_handle(&f->latest, incident);
	f->most_parts = max_u64(f->most_parts, incident->nr_parts);
}

static struct fixture *start(void)
{
	struct fixture *f = xalloc(1, sizeof(*f));

	analysis_init(&f->analysis, (struct incident_sink) { handle_incident, f });
	f->stream.sink = (struct sink) { analysis_handle, &f->analysis };
	f->parser.stream = &f->stream;
	return f;
}

static void feed(struct fixture *f, const char *text)
{
	text_feed(&f->parser, text, strlen(text));
}

/* Whatever the trace, the causes' times must make up the noise. */
static void finish(struct fixture *f)
{
	text_finish(&f->parser);
	analysis_finish(&f->analysis);
	summary_finish(&f->summary);

	for (size_t cpu = 0; cpu < f->summary.nr_cpus; cpu++) {
		const struct cpu_summary *summary = summary_of(&f->summary, (int)cpu);
		uint64_t sum = 0;

		for (size_t i = 0; i < summary->causes.count; i++)
			sum += summary->causes.list[i]->total_ns;
		assert_int_equal(sum, summary->noise_ns);
	}
}

static void release(struct fixture *f)
{
	latest_free(&f->latest);
	summary_free(&f->summary);
	analysis_free(&f->analysis);
	free(f);
}

static const struct cause *cause(struct fixture *f, enum cause_kind kind, const char *name)
{
	struct cause_id id = cause_id(kind, name, 0);

	return causes_get(&summary_get(&f->summary, 1)->causes, &id);
}

TEST(one_interrupt_serves_calls_and_irq_work_of_several_senders)
{
	struct fixture *f = start();

	feed(f,
	     "a-1 [000] 1.000100: csd_queue_cpu: cpu=1 callsite=x+0x1/0x2 func=one csd=0\n"
	     "b-2 [002] 1.000200: csd_queue_cpu: cpu=1 callsite=irq_work_queue_on+0x1/0x2 func=two csd=0\n"
	     SAMPLER
	     "1.000310: csd_function_entry: func=one, csd=0\n"
	     "c-3 [000] 1.000320: csd_queue_cpu: cpu=1 callsite=irq_work_queue_on+0x1/0x2 func=late csd=0\n"
	     SAMPLER
	     "1.000330: irq_noise: call_function:252 start 1.000300000 duration 30000 ns\n"
	     SAMPLER
	     "1.000350: irq_noise: call_function_single:251 start 1.000340000 duration 7000 ns\n"
	     SAMPLER
	     "1.000360: sample_threshold: start 1.000299000 duration 50000 ns interference 2\n");
	finish(f);

	assert_int_equal(summary_of(&f->summary, 1)->ipis, 2);
	assert_int_equal(cause(f, CAUSE_CALL, "one")->total_ns, 15000);
	assert_int_equal(cause(f, CAUSE_CALL, "two")->shared, 1);
	assert_int_equal(cause(f, CAUSE_CALL, "two")->blame.culprits[0].origin.task.cpu, 2);
	assert_int_equal(cause(f, CAUSE_CALL, "late")->total_ns, 7000);
	assert_int_equal(cause(f, CAUSE_UNEXPLAINED, "")->total_ns, 13000);
	release(f);
}

static void resume_nmi(struct fixture *f, uint64_t start_ns, uint64_t ns)
{
	analysis_handle(&f->analysis, &(struct event) {
		EVENT_NMI, { .pid = 9, .cpu = 1 }, 1, .time_ns = start_ns + ns,
		.start_ns = start_ns, .duration_ns = ns, .context.resumed = true,
	});
}

TEST(a_later_piece_of_an_nmi_goes_to_its_handler_and_is_not_counted_again)
{
	struct fixture *f = start();

	feed(f, SAMPLER "1.000103: nmi_noise: start 1.000100000 duration 3000 ns\n"
		SAMPLER "1.000153: nmi_handler: slow() delta_ns: 50000 handled: 1\n");
	resume_nmi(f, 1000103000, 50000);
	resume_nmi(f, 1000153000, 7000);
	feed(f, SAMPLER "1.000170: sample_threshold: start 1.000100000 duration 60000 ns interference 1\n");
	finish(f);

	assert_int_equal(cause(f, CAUSE_NMI, "slow")->total_ns, 57000);
	assert_int_equal(cause(f, CAUSE_NMI, "slow")->count + cause(f, CAUSE_NMI, "")->count, 1);
	release(f);
}

TEST(what_came_between_windows_is_not_blamed_for_a_later_ipi)
{
	struct fixture *f = start();

	feed(f, "old-1 [000] 1.0: csd_queue_cpu: cpu=1 callsite=x func=one csd=0\n"
		"<idle>-0 [001] 1.1: csd_function_entry: func=one, csd=0\n"
		"old-1 [000] 1.2: ipi_send_cpu: cpu=1 callsite=stale+0x1/0x2 callback=0x0\n"
		"new-2 [000] 2.0: csd_queue_cpu: cpu=1 callsite=x func=one csd=0\n"
		SAMPLER "2.1: csd_function_entry: func=one, csd=0\n"
		SAMPLER
		"2.2: irq_noise: call_function_single:251 start 2.100000000 duration 10 ns\n"
		"new-2 [000] 2.3: ipi_send_cpu: cpu=1 callsite=fresh+0x1/0x2 callback=0x0\n"
		SAMPLER "2.4: irq_noise: reschedule:253 start 2.400000000 duration 10 ns\n");
	finish(f);

	assert_int_equal(cause(f, CAUSE_CALL, "one")->count, 1);
	assert_string_equal(cause(f, CAUSE_CALL, "one")->blame.culprits[0].origin.task.comm, "new");
	assert_int_equal(cause(f, CAUSE_RESCHEDULE, "fresh")->count, 1);
	assert_int_equal(cause(f, CAUSE_RESCHEDULE, "stale")->count, 0);
	release(f);
}

TEST(a_send_that_seemed_to_merge_explains_an_arrival_with_no_other)
{
	struct fixture *f = start();

	feed(f, "a-1 [000] 1.0001: ipi_send_cpu: cpu=1 callsite=first callback=0x0\n"
		"a-1 [000] 1.0002: ipi_send_cpu: cpu=1 callsite=merged callback=0x0\n"
		"a-1 [000] 1.0003: ipi_send_cpu: cpu=1 callsite=close callback=0x0\n"
		SAMPLER "1.0004: irq_noise: reschedule:253 start 1.000250000 duration 10 ns\n"
		SAMPLER "1.0005: irq_noise: reschedule:253 start 1.000500000 duration 10 ns\n"
		"a-1 [000] 1.0006: ipi_send_cpu: cpu=1 callsite=later callback=0x0\n"
		SAMPLER "1.0007: irq_noise: reschedule:253 start 1.000700000 duration 10 ns\n");
	finish(f);

	assert_int_equal(cause(f, CAUSE_RESCHEDULE, "first")->count, 1);
	assert_int_equal(cause(f, CAUSE_RESCHEDULE, "merged")->count, 0);
	assert_int_equal(cause(f, CAUSE_RESCHEDULE, "close")->count, 1);
	assert_int_equal(cause(f, CAUSE_RESCHEDULE, "later")->count, 1);
	release(f);
}

TEST(a_context_below_the_threshold_is_counted_with_no_time)
{
	struct fixture *f = start();

	feed(f, SAMPLER "1.1: softirq_noise:    TIMER:1 start 1.100000000 duration 500 ns\n"
		SAMPLER "1.2: softirq_noise:    TIMER:1 start 1.200000000 duration 9000 ns\n"
		SAMPLER
		"1.2: sample_threshold: start 1.199999900 duration 9500 ns interference 1\n");
	finish(f);
	assert_int_equal(cause(f, CAUSE_SOFTIRQ, "TIMER")->count, 2);
	assert_int_equal(cause(f, CAUSE_SOFTIRQ, "TIMER")->total_ns, 9000);
	release(f);
}

static char *anatomy(struct fixture *f, const struct stop *stop)
{
	size_t size;
	char *text;
	FILE *out = open_memstream(&text, &size);

	view_anatomy(out, &(struct stop_view) { stop, NULL, &f->latest, &f->summary });
	fclose(out);
	return text;
}

TEST(the_gap_of_an_ipi_that_stops_the_run_shows_its_steal_and_smi)
{
	struct fixture *f = start();
	AUTO_FREE char *text = NULL;

	feed(f, SAMPLER "1.1: irq_noise: reschedule:253 start 1.000001000 duration 2000 ns\n"
		SAMPLER "1.1: steal_noise: start 1.000000000 duration 90000 ns\n"
		SAMPLER "1.1: smi_noise: start 1.000000000 duration 99000 ns count 1\n"
		SAMPLER "1.1: sample_threshold: start 1.0 duration 99000 ns interference 1\n");
	finish(f);
	text = anatomy(f, &(struct stop) { STOP_IPI, 1 });

	assert_contains(text, " 90.000  steal\n");
	assert_contains(text, " 7.000  SMI\n");
	release(f);
}

TEST(an_earlier_gap_does_not_explain_a_stop_by_one_that_has_not_ended)
{
	struct fixture *f = start();
	AUTO_FREE char *ended = NULL;
	AUTO_FREE char *starved = NULL;

	feed(f, SAMPLER "1.1: sample_threshold: start 1.0 duration 99000 ns interference 0\n");
	finish(f);
	ended = anatomy(f, &(struct stop) { STOP_SINGLE, 1, 99000 });
	starved = anatomy(f, &(struct stop) { STOP_SINGLE, 1, 2 * NS_PER_SEC });

	assert_contains(ended, " 99.000  hardware");
	assert_string_equal(starved, "  The trace does not have the gap that stopped it.\n");
	release(f);
}

TEST(the_last_piece_of_a_long_gap_explains_its_stop)
{
	struct fixture *f = start();
	AUTO_FREE char *text = NULL;

	analysis_handle(&f->analysis, &(struct event) {
		EVENT_GAP, { .cpu = 1 }, .time_ns = 3 * NS_PER_SEC, .duration_ns = 5000,
		.gap = { .derived = true, .before_ns = 2 * NS_PER_SEC },
	});
	finish(f);
	text = anatomy(f, &(struct stop) { STOP_SINGLE, 1, 2 * NS_PER_SEC + 5000 });

	assert_contains(text, "  The gap of ");
	release(f);
}

/* The stop has the time of another instance's copy of the event, which is 5 ms earlier. */
TEST(the_ipi_that_made_a_stop_is_found_however_late_its_record_is_stamped)
{
	struct fixture *f = start();
	AUTO_FREE char *text = NULL;

	f->analysis.stop = (struct stop) { STOP_IPI, 1, 1, 1100 * NS_PER_MS, 7000002000 };
	feed(f, SAMPLER "1.105: irq_noise: reschedule:253 start 7.000000000 duration 2000 ns\n"
		SAMPLER "1.106: irq_noise: call_function:252 start 7.006000000 duration 3000 ns\n");
	finish(f);
	text = anatomy(f, &f->analysis.stop);

	assert_contains(text, " 2.000  IPI with no known sender, reschedule\n");
	release(f);
}

TEST(memory_is_bounded_and_nothing_goes_uncounted)
{
	struct fixture *f = start();
	const struct cpu_summary *summary;
	uint64_t count = 0;

	for (int i = 0; i < 5000; i++) {
		AUTO_FREE char *text = xformat(
			"t%d-%d [000] 1.0: csd_queue_cpu: cpu=1 callsite=x func=f%d csd=0\n"
			SAMPLER "1.0: csd_function_entry: func=f%d, csd=0\n"
			SAMPLER "1.0: irq_noise: call_function:252 start 1.%09d duration 1 ns\n",
			i, i + 1, i % 2 ? 0 : i, i % 2 ? 0 : i, i);

		feed(f, text);
	}
	feed(f, SAMPLER
	     "2.0: sample_threshold: start 1.000000000 duration 9000 ns interference 5000\n");
	finish(f);

	summary = summary_of(&f->summary, 1);
	assert_in_range(f->most_parts, 1, 1024);
	assert_in_range(summary->causes.count, MAX_CAUSES, MAX_CAUSES + 3);
	for (size_t i = 0; i < summary->causes.count; i++) {
		if (summary->causes.list[i]->id.kind != CAUSE_UNEXPLAINED)
			count += summary->causes.list[i]->count;
	}
	assert_int_equal(count, 5000);
	assert_int_equal(cause(f, CAUSE_CALL, "f0")->blame.others, 2501 - MAX_CULPRITS);
	release(f);
}

TEST(a_line_may_end_where_a_piece_does)
{
	struct fixture *f = start();

	feed(f, SAMPLER "1.1: nmi_noise: start 1.1 duration 7 ns\r");
	feed(f, SAMPLER "1.2: nmi_noise: start 1.2 duration 7 ns\r");
	feed(f, "\n" SAMPLER "1.3: nmi_noise: start 1.3 duration 7 ns\n");
	finish(f);
	assert_int_equal(f->parser.lines.count, 3);
	assert_int_equal(cause(f, CAUSE_NMI, "")->count, 3);
	release(f);
}

TEST(a_name_with_newlines_may_come_in_pieces_of_any_size)
{
	static const char text[] =
		"           a\nb\r\n-7 [000] 1.000001: sched_waking: comm=\nc pid=8 prio=1 target_cpu=001\n"
		"              \nc-8 [001] 1.000009: thread_noise:       \nc:8 start 1.0 duration 5 ns\n";

	for (size_t step = 1; step < sizeof(text); step++) {
		struct fixture *f = start();
		const struct cause *thread;

		for (size_t at = 0; at < strlen(text); at += step)
			text_feed(&f->parser, text + at, min_u64(step, strlen(text) - at));
		finish(f);
		thread = cause(f, CAUSE_THREAD, "?c");
		assert_int_equal(f->stream.summary.bad_lines, 0);
		assert_int_equal(thread->blame.nr_culprits, 1);
		assert_string_equal(thread->blame.culprits[0].origin.task.comm, "a?b??");
		release(f);
	}
}

TEST(damaged_traces_do_no_harm)
{
	static const char *const lines[] = {
		"a-1 [000] 1.1: csd_queue_cpu: cpu=1 callsite=irq_work_queue_on func=nohz_full_kick_func csd=0\n",
		"a-1 [000] 1.1: workqueue_queue_work: work struct=0 function=w [m] workqueue=e req_cpu=1 cpu=1\n",
		"a-1 [000] 1.1: sched_waking: comm=kworker/1:0 pid=5 prio=120 target_cpu=001\n",
		"a-1 [000] 1.1: ipi_send_cpu: cpu=1 callsite=s+0x1/0x2 callback=0x0\n",
		"a-1 [000] 1.1: <stack trace>\n => f+0x1/0x2 [m]\n => 0xffffffff81000000\n",
		"k-5 [001] 1.2: workqueue_execute_start: work struct 0: function w [m]\n",
		"k-5 [001] 1.2: thread_noise: kworker/1:0:5 start 1.000000100 duration 40 ns\n",
		SAMPLER "1.2: hrtimer_expire_entry: hrtimer=0 function=tick_nohz_handler now=1\n",
		SAMPLER "1.2: irq_noise: local_timer:236 start 1.000000200 duration 70 ns\n",
		SAMPLER "1.2: irq_noise: IPI:2 start 1.000000200 duration 70 ns\n",
		SAMPLER
		"1.2: ipi_noise: call start 1.2 duration 7 ns sender a:1 cpu 0 callsite s func f calls 1\n",
		SAMPLER "1.2: tick_stop: success=0 dependency=SCHED\n",
		SAMPLER "1.2: nmi_noise: start 1.000000200 duration 7 ns\n",
		SAMPLER "1.3: sample_threshold: start 1.000000000 duration 200 ns interference 2\n",
		SAMPLER "1.4: 100000 1436 98.56400 107 38 0 0 0 0\n",
	};
	static const char damage[] = " -:[]=.09x\n(";
	struct fixture *f = start();
	uint64_t seed = 5;

	for (int i = 0; i < 50000; i++) {
		AUTO_FREE char *line = xformat("%s", lines[draw(&seed, ARRAY_SIZE(lines))]);

		for (uint64_t n = draw(&seed, 4); n--;)
			line[draw(&seed, strlen(line))] = damage[draw(&seed, strlen(damage))];
		feed(f, line + (draw(&seed, 8) ? 0 : draw(&seed, strlen(line))));
	}
	finish(f);
	assert_true(f->stream.summary.bad_lines && summary_of(&f->summary, 1)->gaps);
	release(f);
}

TEST(advice_is_found_whatever_the_module_and_only_for_what_is_known)
{
	assert_contains(
		advice_for(&(struct cause) { { CAUSE_CALL, "cpuid_smp_cpuid [cpuid]" } })->why,
		"cpuid");
	assert_null(advice_for(&(struct cause) { { CAUSE_CALL, "never_heard_of" } }));
}

TEST(the_fair_servers_ipi_is_not_taken_for_a_wake_up)
{
	assert_contains(advice_for(&(struct cause) { { CAUSE_RESCHEDULE, "dl_task_timer" } })->why,
			"fair server");
	assert_contains(advice_for(&(struct cause) { { CAUSE_RESCHEDULE, "wakeup_preempt" } })->why,
			"woken");
}

TEST(the_timer_of_a_xen_vcpu_is_not_taken_for_a_device)
{
	assert_contains(advice_for(&(struct cause) { { CAUSE_IRQ, "timer12" } })->why, "tick");
	assert_contains(advice_for(&(struct cause) { { CAUSE_IRQ, "timerdev" } })->why, "device");
}

/* @times calls of @function from the task @comm, each with its own interrupt and gap. */
static void feed_calls(struct fixture *f, const char *comm, const char *function, int times)
{
	while (times--) {
		AUTO_FREE char *text = xformat(
			"%s-1 [000] 1.0: csd_queue_cpu: cpu=1 callsite=x+0x1/0x2 func=%s csd=0\n"
			SAMPLER "1.0: csd_function_entry: func=%s, csd=0\n"
			SAMPLER "1.0: irq_noise: call_function:252 start 1.0 duration 3000 ns\n"
			SAMPLER "1.0: sample_threshold: start 1.0 duration 3000 ns interference 1\n",
			comm, function, function);

		feed(f, text);
	}
}

/* The heavy one comes after the list is full, and never twice in a row. */
TEST(a_heavy_sender_displaces_light_ones)
{
	struct fixture *f = start();
	const struct cause *found;

	for (int i = 0; i < 320; i++) {
		AUTO_FREE char *light = xformat("light%d", i);

		feed_calls(f, light, "same", 1);
		feed_calls(f, "heavy", "same", i >= 20);
	}
	finish(f);

	found = cause(f, CAUSE_CALL, "same");
	assert_string_equal(found->blame.culprits->origin.task.comm, "heavy");
	assert_int_equal(found->blame.culprits->count, 300);
	assert_int_equal(found->blame.nr_culprits, MAX_CULPRITS);
	assert_int_equal(found->blame.others, 320 - (MAX_CULPRITS - 1));
	release(f);
}

TEST(a_heavy_cause_displaces_light_ones)
{
	struct fixture *f = start();
	const struct causes *causes;
	uint64_t calls = 0;

	for (int i = 0; i < 3000; i++) {
		AUTO_FREE char *light = xformat("light%d", i);

		feed_calls(f, "task", light, 2);
		feed_calls(f, "task", "heavy", i >= 1500 && i % 5 == 0);
	}
	finish(f);

	causes = &summary_of(&f->summary, 1)->causes;
	for (size_t i = 0; i < causes->count; i++)
		calls += causes->list[i]->count;
	assert_int_equal(calls, 6300);
	assert_int_equal(causes->count, MAX_CAUSES);
	assert_int_equal(cause(f, CAUSE_CALL, "heavy")->count, 300);
	release(f);
}

static const char wake_of_77[] =
	"control-5 [000] 1.000100: sched_waking: comm=poller pid=77 prio=120 target_cpu=001\n"
	"control-5 [000] 1.000110: ipi_send_cpu: cpu=1 callsite=wakeup_preempt+0x1/0x2 callback=0x0\n"
	"poller-77 [001] 1.000130: irq_noise: reschedule:253 start 1.000120000 duration 3000 ns\n"
	"poller-77 [001] 1.000140: sample_threshold: start 1.000120000 duration 3000 ns interference 1\n";

TEST(the_measured_thread_is_never_its_own_cause)
{
	enum { NOT_MEASURED, TOLD_BEFORE, TOLD_BY_THE_TRACE, WAYS };

	for (int way = 0; way < WAYS; way++) {
		struct fixture *f = start();

		if (way == TOLD_BEFORE)
			analysis_describe_cpu(&f->analysis, 1, false, 77);
		feed(f, wake_of_77);
		if (way == TOLD_BY_THE_TRACE) {
			feed(f, "osnoise/1-9 [000] 2.0: osnoise_workload: cpu=1 pid=77\n");
			summary_set_victim(&f->summary, 1, 77);
		}
		finish(f);
		assert_int_equal(cause_happened(cause(f, CAUSE_THREAD, "poller")),
				 way == NOT_MEASURED);
		release(f);
	}
}

TEST(a_sender_from_before_lost_records_is_not_blamed_for_a_later_call)
{
	struct fixture *f = start();

	feed(f, "early-1 [000] 0.9: csd_queue_cpu: cpu=1 callsite=x+0x1/0x2 func=same csd=0\n"
		"CPU:1 [LOST 3 EVENTS]\n");
	feed_calls(f, "late", "same", 1);
	finish(f);
	assert_string_equal(cause(f, CAUSE_CALL, "same")->blame.culprits->origin.task.comm, "late");
	release(f);
}

/* A CPU whose tick has stopped already has no tick_stop event to show that it can. */
TEST(a_tick_is_periodic_only_at_about_hz_and_never_with_nohz_full)
{
	static const struct {
		bool nohz_full;
		uint64_t runtime_ns;
		const char *reason;
	} cases[] = {
		{ false, 40 * NS_PER_MS, "PERIODIC" }, { false, NS_PER_SEC, "" },
		{ true, 40 * NS_PER_MS, "LAST" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct fixture *f = start();

		f->analysis.ticks_traced = true;
		analysis_describe_cpu(&f->analysis, 1, cases[i].nohz_full, 0);
		for (int tick = 0; tick < 10; tick++)
			feed(f, SAMPLER "1.0: hrtimer_expire_entry: hrtimer=0 function=tick_nohz_handler now=1\n"
				SAMPLER "1.0: irq_noise: local_timer:236 start 1.0 duration 3000 ns\n");
		finish(f);
		summary_check_tick_rate(&f->summary, 1, cases[i].runtime_ns);
		assert_int_equal(cause(f, CAUSE_TICK, cases[i].reason)->count, 10);
		release(f);
	}
}

// SPDX-License-Identifier: GPL-2.0
/* Limits, and the proof that a pass needs. */
#include "unit.h"

#include "report/coverage.h"

struct fixture {
	struct report report;
	struct summary causes;
	struct cpu_results *cpu;
	struct cpu_summary *summary;
};

static void add_cause(struct fixture *f, enum cause_kind kind, const char *name,
		      struct cause figures)
{
	struct cause_id id = cause_id(kind, name, 0);

	cause_add(causes_get(&f->summary->causes, &id), &figures);
}

/* CPU 0 ran for 2 s and lost 1 ms. Of its 10 IPIs, 6 served "known" alone. It has every proof. */
static void set_up(struct fixture *f, enum cause_kind kind_of_rest)
{
	const struct settings settings = {
		&tools[TOOL_TOP],
		.period_ns = NS_PER_SEC, .runtime_ns = NS_PER_SEC, .threshold_ns = NS_PER_US,
	};
	struct cpuset cpus = { 0 };

	cpuset_add(&cpus, 0);
	report_init(&f->report, &settings, &cpus);
	cpuset_free(&cpus);
	f->report.ending = ENDED_DURATION;
	f->cpu = f->report.results.cpus;
	*f->cpu = (struct cpu_results) {
		.windows = 2, .runtime_ns = 2 * NS_PER_SEC, .noise_ns = NS_PER_MS,
		.max_single_ns = 20001, .count[COUNT_IPI] = 10, .count[COUNT_IRQ] = 10,
	};
	for (enum proof proof = 0; proof < PROOFS; proof++)
		evidence_checked(&f->report.results.evidence[proof]);

	f->causes = (struct summary) { 0 };
	f->report.summary = &f->causes;
	f->summary = summary_get(&f->causes, 0);
	f->summary->noise_ns = NS_PER_MS;
	f->summary->ipis = 10;
	f->summary->contexts[LEVEL_IRQ] = 10;
	add_cause(f, kind_of_rest, "rest", (struct cause) { .count = 4 });
	add_cause(f, CAUSE_CALL, "known [mod]",
		  (struct cause) { .count = 9, .total_ns = 600000, .accounts_for[COUNT_IPI] = 6 });
}

static void tear_down(struct fixture *f)
{
	report_free(&f->report);
	summary_free(&f->causes);
}

static enum verdict judge(struct fixture *f, const char *text)
{
	struct limits *limits = &f->report.settings.limits;

	if (*text)
		assert_null(limits_parse(limits, text));
	report_judge(&f->report);
	free(limits->list);
	*limits = (struct limits) { 0 };
	return f->report.judgement.verdict;
}

#define assert_verdict(f, limits, verdict) assert_int_equal(judge(f, limits), VERDICT_##verdict)

TEST(each_limit_breaks_just_past_its_bound)
{
	static const char * const pairs[][2] = {
		{ "ipi=10", "ipi=9" },
		{ "ipi=5/s", "ipi=4/s" },
		{ "noise=1ms", "noise=999" },
		{ "noise=500us/s", "noise=499us/s" },
		{ "max-single=20001ns", "max-single=20" },
		{ "availability=99.95", "availability=99.9500001" },
		{ "cause:known=9", "cause:known=8" },
		{ "cause:call:kn*=600us", "cause:call:kn*=599us" },
		{ "ipi=4,allow=known", "ipi=3,allow=known" },
		{ "availability=99.98,allow=known", "availability=99.99,allow=known" },
		{ "cause:*=4,allow=known", "cause:*=3,allow=known" },
		{ "cause:work:known=0", "max-single=20,allow=*" },
		{ "cause:ipi=13", "cause:IPI=12" },
		{ "cause:ipi:known=9", "cause:ipi:known=8" },
	};
	struct fixture f;

	set_up(&f, CAUSE_CALL);
	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++) {
		assert_verdict(&f, pairs[i][0], PASS);
		assert_verdict(&f, pairs[i][1], FAIL);
	}
	tear_down(&f);
}

TEST(the_kinds_ipi_and_tick_include_those_that_a_thread_led_to)
{
	struct fixture f;

	set_up(&f, CAUSE_CALL);
	add_cause(&f, CAUSE_THREAD, "hog", (struct cause) { .count = 1, .ipis = 2, .ticks = 3 });
	assert_verdict(&f, "cause:ipi=15,cause:tick=3", PASS);
	assert_verdict(&f, "cause:ipi=14", FAIL);
	assert_verdict(&f, "cause:tick=2", FAIL);
	assert_verdict(&f, "cause:tick=0,allow=hog", PASS);
	tear_down(&f);
}

TEST(a_limit_holds_for_a_function_that_another_kernel_names_otherwise)
{
	struct fixture f;

	set_up(&f, CAUSE_CALL);
	add_cause(&f, CAUSE_CALL, "flush_tlb_func_remote", (struct cause) { .count = 2 });
	add_cause(&f, CAUSE_WORK, "drain_local_memcg_stock", (struct cause) { .count = 1 });
	add_cause(&f, CAUSE_THREAD, "rcu_barrier_func", (struct cause) { .count = 1 });
	assert_verdict(&f, "cause:flush_tlb_func=1", FAIL);
	assert_verdict(&f, "cause:call:flush_tlb_func=1", FAIL);
	assert_verdict(&f, "cause:flush_tlb_func_remote=1", FAIL);
	assert_verdict(&f, "cause:flush_tlb_func=2", PASS);
	assert_verdict(&f, "cause:drain_local_stock=0", FAIL);
	assert_verdict(&f, "cause:rcu_barrier_handler=0", PASS);
	tear_down(&f);
}

TEST(a_source_that_lacks_any_evidence_cannot_pass)
{
	for (enum proof proof = 0; proof < PROOFS; proof++) {
		struct fixture f;

		set_up(&f, CAUSE_CALL);
		f.report.results.evidence[proof] = (struct evidence) { 0 };
		assert_verdict(&f, "ipi=10", INVALID);
		assert_contains(f.report.judgement.reasons[0], proof_name(proof));
		assert_verdict(&f, "", PASS);
		assert_int_equal(f.report.judgement.nr_warnings, 1);

		evidence_not_checked(&f.report.results.evidence[proof], "it is a recording");
		assert_verdict(&f, "ipi=10", PASS);
		evidence_failed(&f.report.results.evidence[proof], "it was tampered with");
		evidence_checked(&f.report.results.evidence[proof]);
		assert_verdict(&f, "ipi=10", INVALID);
		tear_down(&f);
	}
}

TEST(a_changed_instrument_voids_a_broken_limit_and_a_stop)
{
	struct fixture f;

	set_up(&f, CAUSE_CALL);
	f.report.stop = (struct stop) { STOP_SINGLE };
	assert_verdict(&f, "ipi=0", FAIL);
	evidence_failed(&f.report.results.evidence[PROOF_INSTRUMENT], "somebody set a stop");
	assert_verdict(&f, "ipi=0", INVALID);
	assert_verdict(&f, "", FAIL);
	tear_down(&f);
}

TEST(time_that_was_not_measured_spoils_a_pass_but_not_a_failure)
{
	struct fixture f;

	set_up(&f, CAUSE_CALL);
	coverage_assess(&f.report, 2001 * NS_PER_MS, 1000);
	assert_verdict(&f, "ipi=10", PASS);
	coverage_assess(&f.report, 2010 * NS_PER_MS, 1000);
	assert_int_equal(f.cpu->unmeasured_ns, 10 * NS_PER_MS);
	assert_verdict(&f, "ipi=10", INVALID);
	assert_verdict(&f, "ipi=9,nmi=0", FAIL);

	/* Pauses between windows were asked for. */
	f.report.settings.period_ns = 4 * NS_PER_SEC;
	coverage_assess(&f.report, 7 * NS_PER_SEC, 1000);
	assert_int_equal(f.cpu->unmeasured_ns, 0);
	assert_verdict(&f, "ipi=10", PASS);
	coverage_assess(&f.report, 9 * NS_PER_SEC, 1000);
	assert_int_equal(f.cpu->unmeasured_ns, NS_PER_SEC);
	assert_verdict(&f, "ipi=10", INVALID);
	tear_down(&f);
}

TEST(a_limit_that_one_gap_below_the_threshold_could_break_is_invalid)
{
	static const char * const pairs[][2] = {
		{ "noise=500ms", "noise=10us" },
		{ "noise=250ms/s", "noise=249ms/s" },
		{ "max-noise=500ms", "max-noise=10us" },
		{ "max-single=500ms", "max-single=0" },
		{ "p99=500ms", "p99=0" },
		{ "availability=75", "availability=75.1" },
		{ "availability=0", "availability=100" },
		{ "cause:thread=500ms", "cause:thread=0us" },
	};
	struct fixture f;

	set_up(&f, CAUSE_CALL);
	f.cpu->noise_ns = 0;
	f.cpu->max_single_ns = 0;
	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++) {
		f.report.settings.threshold_ns = 500 * NS_PER_MS;
		assert_verdict(&f, pairs[i][0], PASS);
		assert_verdict(&f, pairs[i][1], INVALID);
		f.report.settings.threshold_ns = NS_PER_US;
		assert_verdict(&f, pairs[i][1], PASS);
	}
	tear_down(&f);
}

TEST(an_uncounted_interrupt_voids_the_limits_that_depend_on_it)
{
	struct fixture f;

	set_up(&f, CAUSE_CALL);
	f.cpu->uncounted = (struct uncounted) { .irqs = 250, .rows = { { "HVS", 250 } } };
	assert_verdict(&f, "ipi=10,max-single=1s,cause:do_sync_core=0", PASS);
	assert_verdict(&f, "irq=1000", INVALID);
	assert_contains(f.report.judgement.reasons[0], "HVS +250");
	assert_verdict(&f, "cause:tick=0", INVALID);
	f.report.settings.guest_only = true;
	assert_verdict(&f, "max-single=1s", INVALID);
	f.report.settings.guest_only = false;

	f.cpu->uncounted = (struct uncounted) { .ipis = 1, .rows = { { "CAL", 11 } } };
	assert_verdict(&f, "max-single=1s", INVALID);
	tear_down(&f);
}

TEST(causes_must_account_for_the_totals)
{
	struct fixture f;

	set_up(&f, CAUSE_CALL);
	f.cpu->count[COUNT_THREAD] = 1;
	assert_verdict(&f, "cause:do_sync_core=0,ipi=10", PASS);
	assert_verdict(&f, "cause:hog=0", INVALID);
	f.cpu->count[COUNT_IPI]++;
	assert_verdict(&f, "cause:do_sync_core=0", INVALID);
	assert_contains(f.report.judgement.reasons[0], "lack 1 of its 11 IPIs");
	assert_verdict(&f, "cause:softirq=1ms", PASS);
	f.cpu->noise_ns *= 2;
	assert_verdict(&f, "cause:softirq=1ms", INVALID);
	tear_down(&f);
}

TEST(a_cause_that_could_be_hidden_does_not_pass)
{
	struct fixture f;

	set_up(&f, CAUSE_IPI);
	assert_verdict(&f, "cause:do_sync_core=3", INVALID);
	assert_verdict(&f, "cause:do_sync_core=4", PASS);
	assert_verdict(&f, "cause:known=12", INVALID);
	assert_verdict(&f, "cause:thread=0", PASS);

	/* A recording may lack the events that name work items. */
	add_cause(&f, CAUSE_THREAD, "kworker/0:1", (struct cause) { .count = 1 });
	assert_verdict(&f, "cause:vmstat_update=0", PASS);
	f.report.ending = ENDED_INPUT;
	assert_verdict(&f, "cause:vmstat_update=0", INVALID);
	tear_down(&f);

	set_up(&f, CAUSE_OTHERS);
	assert_verdict(&f, "cause:thread=0", INVALID);
	tear_down(&f);
}

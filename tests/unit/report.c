// SPDX-License-Identifier: GPL-2.0
/* Percentiles, the series and the verdict. */
#include "unit.h"

#include "report/report.h"

static int ascending(const void *a, const void *b)
{
	return compare_u64(*(const uint64_t *)a, *(const uint64_t *)b);
}

TEST(log_buckets_have_no_holes)
{
	for (uint32_t bucket = 0; bucket < OSNOISE_LOG_BUCKETS; bucket++) {
		assert_int_equal(osnoise_log_bucket(osnoise_log_from(bucket)), bucket);
		assert_int_equal(osnoise_log_bucket(osnoise_log_from(bucket + 1) - 1), bucket);
	}
}

TEST(percentiles_are_never_low_and_within_their_precision)
{
	const struct hist_options options = { .bucket_ns = 1000, .entries = 10 };
	AUTO_FREE void *slots = xalloc(tally_hist_size(&options), 1);
	AUTO_FREE uint64_t *values = xalloc(30000, sizeof(*values));
	struct histogram hist = { 0 };
	struct osnoise_hist table;
	uint64_t seed = 6;

	for (int round = 0; round < 20; round++) {
		uint64_t count = 1 + draw(&seed, round % 2 ? 30000 : 20);

		tally_hist_init(&table, slots, &options);
		for (uint64_t i = 0; i < count; i++) {
			values[i] = draw(&seed, UINT64_C(2) << draw(&seed, 44));
			osnoise_hist_add(&table, values[i]);
		}
		tally_hist_export(&table, &hist);
		qsort(values, count, sizeof(*values), ascending);

		for (const struct percentile *p = percentiles; p->name; p++) {
			uint64_t exact = values[(count * p->share + WHOLE - 1) / WHOLE - 1];

			assert_in_range(histogram_percentile(&hist, p->share), exact,
					exact + exact / 32);
		}
	}
	histogram_clear(&hist);
}

TEST(a_series_of_a_year_is_bounded_and_adds_up)
{
	const uint64_t minute = 60 * NS_PER_SEC, year = minute * 60 * 24 * 365;
	struct cpu_results totals = { 0 };
	struct series series = { 0 };
	uint64_t runtime_ns = 0;

	for (uint64_t now = 0; now < year; now += minute) {
		totals.runtime_ns += minute;
		totals.noise_ns += now == year / 2;
		series_follow(&series, now, &totals);
	}
	assert_in_range(series.count, SERIES_POINTS / 2, SERIES_POINTS);
	for (size_t i = 0; i < series.count; i++) {
		runtime_ns += series.points[i].runtime_ns;
		assert_int_equal(series.points[i].noise_ns, i == year / 2 / series.step_ns);
	}
	assert_int_equal(runtime_ns, year);
}

/* CPU 0 ran for 2 s and lost 1 ms. Of its 10 IPIs, 6 served "known" alone. */
static enum verdict judge(const char *limits, enum cause_kind kind_of_rest)
{
	struct options settings = { 0 };
	struct cpuset cpus = { 0 };
	struct analysis analysis;
	struct report report;
	struct causes *causes;
	enum verdict verdict;

	assert_null(limits_parse(&settings.limits, limits));
	cpuset_add(&cpus, 0);
	report_init(&report, &settings, &cpus);
	report.ending = ENDED_DURATION;
	report.results.cpus[0] = (struct cpu_results) {
		.windows = 2, .runtime_ns = 2 * NS_PER_SEC, .noise_ns = NS_PER_MS,
		.max_single_ns = 20001, .count[COUNT_IPI] = 10,
	};

	analysis_init(&analysis);
	report.analysis = &analysis;
	causes = &analysis_ledger(&analysis, 0)->causes;
	cause_add(causes_get(causes, kind_of_rest, "rest", 0), &(struct cause) { .count = 4 });
	cause_add(causes_get(causes, kind_of_rest == CAUSE_IPI ? CAUSE_WORK : CAUSE_CALL,
			     "known [mod]", 0),
		  &(struct cause){ .count = 9, .total_ns = 600000, .accounts_for[COUNT_IPI] = 6 });

	report_judge(&report);
	verdict = report.judgement.verdict;
	report_free(&report);
	analysis_free(&analysis);
	cpuset_free(&cpus);
	free(settings.limits.list);
	return verdict;
}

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
	};

	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++) {
		assert_int_equal(judge(pairs[i][0], CAUSE_CALL), VERDICT_PASS);
		assert_int_equal(judge(pairs[i][1], CAUSE_CALL), VERDICT_FAIL);
	}
}

TEST(a_cause_that_could_be_hidden_does_not_pass)
{
	assert_int_equal(judge("cause:do_sync_core=0", CAUSE_IPI), VERDICT_INVALID);
	assert_int_equal(judge("cause:thread=0", CAUSE_IPI), VERDICT_PASS);
	assert_int_equal(judge("cause:thread=0", CAUSE_OTHERS), VERDICT_INVALID);
}

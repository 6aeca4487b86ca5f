// SPDX-License-Identifier: GPL-2.0
/* The kernel's accounting and histogram. */
#include "unit.h"

#include <linux/osnoise_hist.h>

#include "account.h"

static struct osnoise_instant at(struct osnoise_account *acc, int level, u64 now)
{
	return (struct osnoise_instant) { now, osnoise_account_inner(acc, level) };
}

static void enter(struct osnoise_account *acc, int level, u64 now)
{
	assert_true(osnoise_account_enter(&acc->level[level]));
	osnoise_account_begin(&acc->level[level], at(acc, level, now));
}

static s64 leave(struct osnoise_account *acc, int level, u64 now)
{
	assert_true(osnoise_account_leave(&acc->level[level]));
	return osnoise_account_end(&acc->level[level], at(acc, level, now));
}

TEST(inner_time_comes_off_every_outer_context)
{
	struct osnoise_account acc = { 0 };

	enter(&acc, OSNOISE_THREAD, 100);
	enter(&acc, OSNOISE_SOFTIRQ, 110);
	enter(&acc, OSNOISE_IRQ, 130);
	enter(&acc, OSNOISE_NMI, 160);
	assert_int_equal(leave(&acc, OSNOISE_NMI, 200), 40);
	assert_int_equal(leave(&acc, OSNOISE_IRQ, 201), 31);
	assert_int_equal(leave(&acc, OSNOISE_SOFTIRQ, 203), 22);
	assert_int_equal(leave(&acc, OSNOISE_THREAD, 206), 13);
	assert_int_equal(osnoise_account_entries(&acc), 4);
}

/* A random walk of entries and exits, beside a model that charges the innermost context. */
TEST(net_durations_match_a_model)
{
	struct osnoise_account acc = { 0 };
	u64 own[OSNOISE_LEVELS], now = UINT64_MAX - 1000000, seed = 1;
	int stack[OSNOISE_LEVELS], depth = 0;

	for (int step = 0; step < 100000; step++) {
		int level = (int)draw(&seed, OSNOISE_LEVELS);
		u64 time = draw(&seed, 3) ? draw(&seed, 1000) : draw(&seed, 1ULL << 34);

		now += time;
		if (depth)
			own[depth - 1] += time;

		if (!depth || level > stack[depth - 1]) {
			enter(&acc, level, now);
			own[depth] = 0;
			stack[depth++] = level;
		} else {
			depth--;
			assert_int_equal(leave(&acc, stack[depth], now), own[depth]);
		}
	}
}

TEST(an_exit_with_no_entry_is_ignored)
{
	struct osnoise_account acc = { 0 };

	assert_false(osnoise_account_leave(&acc.level[OSNOISE_IRQ]));
	enter(&acc, OSNOISE_IRQ, 5);
	osnoise_account_reopen(&acc);
	assert_false(osnoise_account_leave(&acc.level[OSNOISE_IRQ]));
	enter(&acc, OSNOISE_IRQ, 10);
	assert_int_equal(leave(&acc, OSNOISE_IRQ, 12), 2);
}

TEST(a_handler_within_a_handler_is_counted_and_timed_once)
{
	struct osnoise_account acc = { 0 };
	struct osnoise_context *irq = &acc.level[OSNOISE_IRQ];

	enter(&acc, OSNOISE_IRQ, 0);
	assert_false(osnoise_account_enter(irq));
	assert_false(osnoise_account_leave(irq));
	assert_int_equal(leave(&acc, OSNOISE_IRQ, 9), 9);
	assert_int_equal(irq->count, 2);

	/* An entry that nobody timed must not reuse that start. */
	assert_true(osnoise_account_enter(irq));
	assert_false(osnoise_account_leave(irq));
}

TEST(a_clock_that_steps_back_adds_to_nothing)
{
	struct osnoise_account acc = { 0 };

	enter(&acc, OSNOISE_THREAD, 0);
	enter(&acc, OSNOISE_IRQ, 50);
	assert_true(leave(&acc, OSNOISE_IRQ, 40) < 0);
	assert_int_equal(leave(&acc, OSNOISE_THREAD, 60), 60);
}

static struct osnoise_hist hist_of(u64 bucket_ns, u32 entries)
{
	u32 slots = osnoise_hist_nr_slots(entries);

	return (struct osnoise_hist) {
		bucket_ns, entries, slots, xalloc(slots, sizeof(struct osnoise_hist_slot))
	};
}

TEST(histogram_edges_and_exact_statistics)
{
	static const u64 values[] = { 99, 100, 199, 999, 1000, 5000000000 };
	struct osnoise_hist hist = hist_of(100, 10);

	for (size_t i = 0; i < ARRAY_SIZE(values); i++)
		osnoise_hist_add(&hist, values[i]);

	assert_int_equal(osnoise_hist_find(&hist, 0)->count, 1);
	assert_int_equal(osnoise_hist_find(&hist, 1)->count, 2);
	assert_int_equal(osnoise_hist_find(&hist, 9)->count, 1);
	assert_int_equal(hist.summary.over, 2);
	assert_int_equal(hist.summary.min_ns, 99);
	assert_int_equal(hist.summary.max_ns, 5000000000);
	assert_int_equal(hist.summary.sum_ns, 5000002397);
	free(hist.slots);
}

TEST(histogram_holds_all_of_65536_buckets)
{
	struct osnoise_hist hist = hist_of(1, OSNOISE_HIST_SLOTS);

	for (u64 ns = OSNOISE_HIST_SLOTS; ns--;)
		osnoise_hist_add(&hist, ns);
	assert_int_equal(hist.summary.lost + hist.summary.over, 0);
	free(hist.slots);
}

TEST(a_larger_histogram_holds_50000_and_counts_what_it_loses)
{
	struct osnoise_hist hist = hist_of(1, 9999999);
	u64 seed = 2, kept = 0;

	for (u64 i = 0; i < 50000; i++)
		osnoise_hist_add(&hist, i < 20000 ? i : draw(&seed, 9999999));
	assert_int_equal(hist.summary.lost, 0);

	for (int i = 0; i < 50000; i++)
		osnoise_hist_add(&hist, draw(&seed, 9999999));
	for (u32 i = 0; i < hist.nr_slots; i++)
		kept += hist.slots[i].count;
	assert_true(hist.summary.lost > 0);
	assert_int_equal(kept + hist.summary.lost, 100000);
	free(hist.slots);
}

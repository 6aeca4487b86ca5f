// SPDX-License-Identifier: GPL-2.0
/* The user-space loop on a simulated clock and CPU, which the linker puts in place. */
#include "unit.h"

#include "sampler/spinner.h"

#define READING_NS	10
#define STALL_NS	(5 * NS_PER_MS)
/* No CPU has this number, so the loop returns once sched_getcpu() tells the truth. */
#define HOME_CPU	1000000

extern __typeof__(monotonic_ns) real_monotonic_ns __asm__("__real_monotonic_ns");
extern __typeof__(monotonic_ns) simulated_monotonic_ns __asm__("__wrap_monotonic_ns");
extern __typeof__(sched_getcpu) real_sched_getcpu __asm__("__real_sched_getcpu");
extern __typeof__(sched_getcpu) simulated_sched_getcpu __asm__("__wrap_sched_getcpu");

/* A run that ends during a stall, which surrounds one reading of the clock. */
static struct stalled_run {
	struct spin_control control;
	struct spinner *spinner;
	int readings_before_stall;
	uint64_t now_ns;
	uint64_t began_ns;	/* when rtla could first see that the loop had started */
	uint64_t ended_ns;
} *run;

uint64_t simulated_monotonic_ns(void)
{
	uint64_t reading_ns;

	if (!run)
		return real_monotonic_ns();
	if (!run->began_ns && atomic_load(&run->spinner->epoch))
		run->began_ns = run->now_ns;
	run->now_ns += READING_NS;
	if (!run->began_ns || run->readings_before_stall--)
		return run->now_ns;

	reading_ns = run->now_ns + STALL_NS;
	run->now_ns = reading_ns + STALL_NS;
	run->ended_ns = run->now_ns;
	spin_command(&run->control, false);
	return reading_ns;
}

int simulated_sched_getcpu(void)
{
	if (!run || (run->ended_ns && run->spinner->totals.runtime_ns))
		return real_sched_getcpu();
	return HOME_CPU;
}

TEST(the_user_space_loop_covers_the_run_wherever_it_is_stalled)
{
	const struct settings settings = {
		.period_ns = NS_PER_SEC, .runtime_ns = NS_PER_SEC,
		.hist = { .bucket_ns = NS_PER_US, .entries = 16 },
	};

	for (int readings = 0; readings < 3 * PASSES_PER_ROUND; readings++) {
		AUTO_FREE struct spinner *spinner =
			xalloc(1, sizeof(*spinner) + tally_hist_size(&settings.hist));
		struct stalled_run stalled = {
			.control = { .epoch = 1, .settings = &settings },
			.spinner = spinner,
			.readings_before_stall = readings,
		};

		spinner->totals.cpu = HOME_CPU;
		tally_hist_init(&spinner->hist, spinner->slots, &settings.hist);
		run = &stalled;
		spin(&stalled.control, spinner);
		run = NULL;

		assert_in_range(spinner->totals.runtime_ns, stalled.ended_ns - stalled.began_ns,
				stalled.now_ns);
		/* In its first round, the loop has yet to learn what its own work costs. */
		assert_in_range(spinner->totals.noise_ns, 2 * STALL_NS - SLOWEST_ROUND_END_NS,
				2 * STALL_NS + NS_PER_US);
	}
}

// SPDX-License-Identifier: GPL-2.0
/* The BPF probes' arithmetic of a watched thread's time, against a count of each nanosecond. */
#include "unit.h"

#include "bpf/watch_time.h"

#define LENGTH	400

TEST(gaps_are_shared_among_windows_and_leave_out_the_pauses)
{
	uint64_t seed = 19;

	for (int round = 0; round < 2000; round++) {
		struct watch_windows windows = { .runtime_ns = 1 + draw(&seed, 40) };
		struct probe_watch watch = { .from_ns = draw(&seed, 50), .until_ns = LENGTH - 50 };
		uint64_t by_window[LENGTH] = { 0 }, noise = 0, most = 0, longest = 0;

		windows.period_ns = windows.runtime_ns + draw(&seed, 2) * draw(&seed, 20);
		for (uint64_t start = 0, end; start < LENGTH; start = end + 1 + draw(&seed, 30)) {
			uint64_t before = noise;

			end = start + draw(&seed, 100);
			watch_begin_gap(&watch, start);
			watch_charge(&watch, &windows, (start + end) / 2);
			watch_charge(&watch, &windows, end);

			for (uint64_t ns = max_u64(start, watch.from_ns);
			     ns < min_u64(end, watch.until_ns); ns++) {
				if ((ns - watch.from_ns) % windows.period_ns >= windows.runtime_ns)
					continue;
				noise++;
				most = max_u64(most,
					       ++by_window[(ns -
							    watch.from_ns) / windows.period_ns]);
			}
			longest = max_u64(longest, noise - before);
		}
		assert_int_equal(watch.totals.noise_ns, noise);
		assert_int_equal(watch.totals.max_noise_ns, most);
		assert_int_equal(watch.totals.max_single_ns, longest);
	}
}

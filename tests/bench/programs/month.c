// SPDX-License-Identifier: GPL-2.0
/*
 * usage: month DIR
 * Simulate 31 days of the monitor, with its log in DIR, and print "FIGURE VALUE". There is an IPI
 * every second, and each minute's come from a new unit. A checkpoint comes only every 30 s.
 */
#include <sys/resource.h>

#include "../../unit/simulation.h"

int main(int argc, char **argv)
{
	static struct simulation simulation;
	uint64_t sent = 0;
	struct rusage usage;

	if (argc != 2)
		return 1;
	simulation_open(&simulation, argv[1], 32 << 20, NS_PER_SEC);
	for (int day = 1; day <= 31; day++) {
		while (sent < (uint64_t)day * 86400) {
			simulation.now_ns += NS_PER_SEC - 200 * NS_PER_US;
			simulate_ipi(&simulation, 1 + (int)(sent % SIMULATED_CPUS), sent / 60,
				     1000 + sent * 7919 % 90001);
			if (++sent % 30 == 0)
				simulate_checkpoint(&simulation, 0, false);
		}
		getrusage(RUSAGE_SELF, &usage);
		if (day == 3 || day == 31)
			printf("resident-kb-day-%d %ld\n", day, usage.ru_maxrss);
	}
	simulate_checkpoint(&simulation, NS_PER_SEC, true);
	simulation_close(&simulation);
	printf("ipis-sent %" PRIu64 "\n", sent);
	return 0;
}

# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The module on Linux 6.1, which has no events for sends.

test_arrivals_are_counted_and_senders_are_unknown() {
	enable ipi_noise
	begin
	inject call 1 100
	inject reschedule 1 10
	finish
	check "$(total 1 ipi_count)" == 110
	lacks "$O/totals" ipi_sent
	has "$T/trace" 'osnoise_sample: .* ipi_sent=-1 '
	check "$(lines "$T/trace" 'ipi_noise: call .* sender -:-1 cpu -1 .* calls -1$')" == 100
}

test_the_other_causes() {
	exits 0 rtla osnoise top -q -c 1 "$(during 'inject nmi 1 5; inject softirq 1 7; inject thread 1 1 9000')"
	check "$(cell out 1 NMI)" == 5
	check "$(cell out 1 Softirq)" '>=' 7
	check "$(cell out 1 Thread)" '>=' 1
	check "$(cell out 1 MaxSingle)" '>=' 8990
}

# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A machine of 8,192 CPUs, among whose numbers every third is missing. CPU N gets N % 5 IPIs.

wide_trace() {
	awk 'BEGIN {
		for (cpu = 0; cpu < 12288; cpu += cpu % 3 ? 2 : 1) {
			at = sprintf("osnoise/%d-%d [%d] 10.0:", cpu, cpu + 100, cpu)
			for (n = 1; n <= cpu % 5; n++) {
				print at, "irq_noise: call_function:252 start 9." n "00000100 duration 4000 ns"
				print at, "sample_threshold: start 9." n "00000000 duration 5000 ns interference 1"
			}
			n = cpu % 5
			printf "%s 1000000 %d 99.99000 %d 0 0 %d 0 0 %d\n", at, 5 * n, n ? 5 : 0, n, n
		}
	}'
}

test_8192_cpus_with_holes() {
	wide_trace >trace
	exits 2 "$BIN/rtla" osnoise top -i trace --limit ipi=3 --json=r.json --html r.html --prometheus r.prom
	check "$(awk '$2 ~ /^#/ && $1 % 3 != 2 && $13 == $1 % 5' out | wc -l)" == 8192
	is r.json '[.cpus[] | select(.ipi_count == .cpu % 5)] | length' 8192
	has r.prom 'cpu="12286"'
	lacks r.prom 'cpu="12287"'

	exits 2 "$BIN/rtla" report r.json --view hist
	same "$(awk '$1 == "count:" { print NF - 1, $NF }' out)" "8192 1"
	exits 0 "$BIN/rtla" report r.json --view why -c 0,12283
	has out '^CPU 12283 lost 15.000 us .* 3 IPIs arrived'
	exits 1 "$BIN/rtla" report r.json -c 8192
	has err 'CPU 8192 is not in the result'
}

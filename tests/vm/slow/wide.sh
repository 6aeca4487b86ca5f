# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Many CPUs. The host has few, so the samplers sleep for most of each period, or are few.
# vm-cpus: 64

test_every_cpu_is_sampled() {
	exits 0 rtla osnoise top -q -r 1ms -p 1s -d 3s
	same "$(awk '$2 ~ /^#/ && $3 > 0 { print $1 }' out | xargs)" "$(seq 0 63 | xargs)"
}

test_counts_are_exact_on_far_cpus() {
	exits 0 rtla osnoise top -q -c 31,32,63 "$(during 'inject mask 31-63 20; inject call 63 30')"
	same "$(for cpu in 31 32 63; do cell out $cpu IPI; done | xargs)" "20 20 50"
}

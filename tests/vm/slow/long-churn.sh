# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Everything at once, in a seeded order, until each kind of operation has worked.
# vm-cpus: 3

test_it_counts_exactly_afterwards() {
	survives_churn 2 20000
	lacks tally ' 0$'
}

# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Everything at once, in a seeded order. slow/long-churn.sh has more of it.
# vm-cpus: 3

test_it_counts_exactly_afterwards() { survives_churn 1 600; }

# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The remedy for waking an idle CPU.
# vm-append: idle=poll

test_a_cpu_that_polls_is_woken_with_no_ipi() {
	wake_idle_cpu 10
	check "$(lines "$T/trace" '\[001\].* func=sched_ttwu_pending')" '>=' 10
	lacks "$T/trace" 'ipi_noise: .* func sched_ttwu_pending'
}

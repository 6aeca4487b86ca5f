# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A kernel without SMP, hotplug, preemption or timerlat.
# vm-cpus: 1
# Without ACPI it has no timer to calibrate the TSC against, on a host that is busy.
# vm-append: tsc_early_khz=2000000

test_there_is_no_timerlat() {
	same "$(<"$T/available_tracers")" "osnoise nop"
	[[ ! -e $O/per_cpu && ! -e $O/timerlat_period_us ]]
}

test_the_one_cpu_is_measured() {
	exits 0 rtla osnoise top -q "$(during 'inject self 0 25 1000')"
	check "$(cell out 0 IPI)" == 25
	check "$(cell out 0 Noise)" '>=' 25000
}

# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The remedy for waking an idle CPU. It needs an idle CPU, so there is no sampler.
# vm-append: idle=poll

test_a_cpu_that_polls_is_woken_with_no_ipi() {
	mkfifo ping pong
	exec 5<>ping 6<>pong
	taskset -c 1 bash -c 'while read -r <&5; do echo >&6; done' &
	echo >&5
	read -r <&6

	enable ipi_noise
	echo 1 >"$T/events/csd/csd_function_entry/enable"
	echo 1 >"$O/cpus"
	echo NO_OSNOISE_WORKLOAD >"$O/options"
	tracer_on
	idle() { [[ $(cut -d' ' -f3 "/proc/$!/stat") == S ]]; }
	for _ in {1..10}; do
		wait_until idle
		sleep 0.1
		echo >&5
		read -r <&6
	done
	check "$(lines "$T/trace" '\[001\].* func=sched_ttwu_pending')" '>=' 1
	# Only an IPI would run it in an interrupt.
	check "$(lines "$T/trace" '\[001\] ..h.* func=sched_ttwu_pending')" '<' \
		"$(lines "$T/trace" '\[001\].* func=sched_ttwu_pending')"
}

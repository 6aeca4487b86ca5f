# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The tracer from boot on, with no cycle counter to trust and no kernel preemption.
# vm-append: ftrace=osnoise tsc=unstable preempt=none

test_it_runs_from_boot() {
	same "$(<"$T/current_tracer")" osnoise
	same "$(samplers)" "osnoise/0 osnoise/1"
	wait_until grep -qF '[001]' "$T/trace"
	has "$T/trace" 'osnoise/1.*: [0-9]+ +[0-9]+ +[0-9]+\.[0-9]{5} '
}

test_the_trace_clock_finds_the_same_gaps() {
	dmesg | grep -q 'Marking TSC unstable'
	enable ipi_noise
	begin
	inject call 1 20 2000
	finish
	check "$(lines "$T/trace" 'ipi_noise: .*injected_call')" == 20
	check "$(total 1 noise_ns)" '>=' 40000000
	check "$(total 1 noise_ns)" '<=' "$(total 1 runtime_ns)"
}

test_the_loop_yields() {
	dmesg | grep -q 'Dynamic Preempt: none'
	begin 1 period_us=600000000 runtime_us=600000000
	inject thread 1 5
	inject grace
	finish
	check "$(total 1 windows)" == 1
	check "$(total 1 thread_count)" '>=' 1
}

# Last, as it changes the kernel's clock and taints the tracer.
test_a_clock_that_steps_back_is_no_noise_and_is_reported() {
	awk '$3 == "paravirt_set_sched_clock" { print "0x" $1 }' /proc/kallsyms \
		>/sys/module/injector/parameters/set_sched_clock
	inject back 1 1 0
	begin 1 period_us=600000000 runtime_us=600000000
	inject back 1 1 1000000000
	wait_until grep -q 'tainted: the clock went backwards' "$T/trace"
	finish
	check "$(total 1 clock_steps)" == 1
	check "$(total 1 max_single_ns)" '<' 1000000000000
	check "$(total 1 runtime_ns)" '<' 1000000000000
}

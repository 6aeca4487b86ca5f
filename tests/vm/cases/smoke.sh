# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The module's main jobs, short enough to run on every kernel that Debian offers.
# vm-append: nowatchdog sysctl.vm.stat_interval=3600

use_module

# In some of them, such as 6.12.117, the fair server takes a task on a tickless CPU for starved, and
# sends it IPIs. Linux 6.12 warns when a server that is not running is stopped, so write from its CPU.
SERVER=/debug/sched/fair_server/cpu1/runtime
[[ ! -e $SERVER ]] || taskset -c 1 bash -c "echo 0 >$SERVER"

test_it_loads() {
	has /proc/modules '^osnoise_ipi '
	exits 0 rtla info
	has out '^module .* yes'
	echo "note Linux $(uname -r)"
}

test_ipis_are_counted_exactly() {
	exits 0 rtla osnoise top -q -c 1 --source module \
		"$(during 'inject call 1 100; inject reschedule 1 10')"
	check "$(cell out 1 IPI)" == 110
}

test_the_sender_is_named_if_the_kernel_has_the_events() {
	enable ipi_noise
	begin
	inject call 1 100
	finish
	if [[ -d $T/events/csd ]]; then
		check "$(total 1 ipi_sent)" == 100
		check "$(lines "$T/trace" 'ipi_noise: call .* sender inject:[0-9]+ cpu 0 .*injected_call.* calls 1$')" == 100
	else
		check "$(lines "$T/trace" 'ipi_noise: call .* sender -:-1 cpu -1 .* calls -1$')" == 100
	fi
}

test_timerlat_sees_interrupts_held_off() {
	exits 2 rtla timerlat top -q -c 1 --source module -i 700ms \
		'--on-start=shell,command=taskset -c 1 inject irqs_off 1 1 1000000'
	has out '^## CPU 1 hit stop tracing'
	check "$(sed -n 's/^ *IRQ latency.* \([0-9]*\)\.[0-9][0-9] us.*/\1/p' out | head -n 1)" '>=' 700000
}

test_the_ipis_of_a_watched_task_are_counted() {
	taskset -c 1 workload spin &
	wait_until test -e spinning
	begin 1 "workload_pid=1:$!"
	inject call 1 30
	finish
	check "$(total 1 ipi_count)" == 30
	# Beside a sampler, the task would count as thread noise.
	check "$(total 1 thread_count)" == 0
}

test_unloading_leaves_no_thread_or_probe() {
	rmmod osnoise_ipi
	probes=$(</proc/inject)
	load
	by_hand 1
	same "$(samplers)" osnoise/1
	check "$(</proc/inject)" '>' "$probes"
	rmmod osnoise_ipi
	silent samplers
	check "$(</proc/inject)" == "$probes"
}

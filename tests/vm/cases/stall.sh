# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# On PREEMPT_RT, a real-time poller on a CPU that keeps its tick stalls RCU. BPF must still measure.
# vm-cpus: 3
# vm-append: isolcpus=1,2 nowatchdog rcupdate.rcu_cpu_stall_suppress=1 sysctl.kernel.sched_rt_runtime_us=-1

measures() {
	exits 0 rtla osnoise top -q -D --source bpf -c 1 -d 100ms
	check "$(cell out 1 Runtime)" '>' 0
}

waiter_is_gone() { ! pidof rtla-rcu >/dev/null; }

test_a_run_starts_though_rcu_has_stalled() {
	measures
	lacks err 'could not wait for RCU'

	taskset -c 2 chrt -f 90 sh -c ': >polling; while :; do :; done' &
	wait_until test -e polling
	measures
	has err 'could not wait for RCU'
	pidof rtla-rcu >/dev/null || fail "no process is waiting for RCU"

	kill -9 $!
	wait_until waiter_is_gone
}

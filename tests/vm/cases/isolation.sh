# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# rtla isolation finds each fault, and its fix mends it.
# vm-cpus: 3
# vm-needs: setpriv
# vm-append: nohz_full=1 isolcpus=1

audit() { exits 0 setpriv --reuid=nobody rtla isolation "$@"; }

# mend TOPIC: it is reported, and is not after its fix has been typed.
mend() {
	audit
	has out "^FIX  $1 "
	grep -A1 "^FIX  $1 " out | sed -n 's/^ *fix: //p' >fix
	bash -e fix
	audit
	lacks out "^FIX  $1 "
}

test_boot_options() {
	audit
	has out '^Isolation of CPU 1, with 0,2 for housekeeping$'
	for topic in tick RCU scheduler clocksource SMT; do has out "^ok   $topic "; done

	audit -c 1,2
	has out '^FIX  tick +it never stops on CPU 2$'
	has out 'fix: boot with nohz_full=1-2$'
	has out '^FIX  RCU .* CPU 2$'
	has out '^FIX  scheduler .* CPU 2$'
}

# A change of the cpusets makes the kernel forget what isolcpus= and nohz_full= have kept away.
test_a_partition_does_not_undo_the_boot_options() {
	affinities() { sed -n 's/^Cpus_allowed_list:.//p' /proc/{1,2}/status | xargs; }
	same "$(affinities)" '0,2 0,2'
	exits 0 rtla isolation apply -c 2
	has out '^  isolcpus=managed_irq,domain,1-2 nohz_full=1-2 rcu_nocbs=2 irqaffinity=0$'
	same "$(affinities)" '0 0'
	sleep 1000 &
	exits 0 rtla isolation undo
	same "$(affinities)" '0,2 0,2'
	has out "^left +tasks that have started since keep to CPU 0 .*sleep:$!"
}

test_isolation_by_cpuset() {
	echo +cpuset >/sys/fs/cgroup/cgroup.subtree_control
	mkdir /sys/fs/cgroup/rt
	echo 2 >/sys/fs/cgroup/rt/cpuset.cpus
	echo isolated >/sys/fs/cgroup/rt/cpuset.cpus.partition
	audit -c 2
	echo member >/sys/fs/cgroup/rt/cpuset.cpus.partition
	rmdir /sys/fs/cgroup/rt
	has out '^ok   scheduler '
}

test_irqs() {
	echo 7 >/proc/irq/default_smp_affinity
	echo 1 >/proc/irq/4/smp_affinity_list
	audit
	has out '^FIX  IRQs .* ttyS0:4'
	has out 'new ones'
	has out 'fix: echo 5 > /proc/irq/default_smp_affinity$'
	bash -e <(grep -A1 '^FIX  IRQs' out | sed -n 's/^ *fix: //p')
	audit
	lacks out 'ttyS0|new ones'
}

test_workqueues() {
	echo 7 >/sys/devices/virtual/workqueue/cpumask
	mend workqueues
}

test_watchdogs() {
	echo 1 >/proc/sys/kernel/watchdog
	echo 0-2 >/proc/sys/kernel/watchdog_cpumask
	mend watchdogs
}

test_huge_pages() {
	echo always >/sys/kernel/mm/transparent_hugepage/enabled
	mend 'huge pages'
}

test_numa_balancing_and_ksm() {
	echo 1 >/sys/kernel/mm/ksm/run
	mend KSM
	echo 1 >/proc/sys/kernel/numa_balancing
	mend NUMA
}

test_packet_steering() {
	ip link set lo up
	echo 4 >/sys/class/net/lo/queues/rx-0/rps_cpus
	audit -c 2
	has out '^FIX  network +/sys/class/net/lo/queues/rx-0/rps_cpus includes them$'
}

test_tasks() {
	taskset -c 1 bash -c 'printf "a\033[31m" >/proc/self/comm; touch named; read -r' <> <(:) &
	wait_until test -e named
	audit
	has out "^ok   tasks +1 pinned there, .*: a\?\[31m:$!$"
	taskset -pc 0-1 $!
	audit
	has out "^FIX  tasks .* may run there: .*a\?\[31m:$!$"
	mend tasks
	has "/proc/$!/status" '^Cpus_allowed_list:.0$'
}

test_idle_states() {
	inject idle
	audit
	has out '^FIX  idle states +CPU 1 may enter state 2, which takes 100 us to leave, unless'

	# As tuned does it
	exec 5>/dev/cpu_dma_latency
	printf '\5\0\0\0' >&5
	exits 0 rtla isolation
	has out '^ok   idle states'
	exec 5>&-
	mend 'idle states'
	echo 0 >/sys/devices/system/cpu/cpu1/power/pm_qos_resume_latency_us
	echo 1 >/sys/devices/system/cpu/cpu1/cpuidle/state2/disable
	audit
	has out '^ok   idle states'
}

test_it_changes_nothing() {
	echo 1 >"$T/events/syscalls/sys_enter_write/enable"
	rtla isolation >out &
	wait $!
	grep "rtla-$! " "$T/trace" >writes
	lacks writes 'fd: ([^1]|1[^,])'
	has writes 'fd: 1,'
}

test_bad_cpus() {
	exits 1 rtla isolation -c 9
	has err 'CPU 9 does not exist'
	exits 1 rtla isolation -c all
	has err 'the kernel needs one'
}

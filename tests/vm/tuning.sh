# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What the guest's tests of rtla isolation apply share.

# Every file that apply may touch, and the affinity of some tasks that last.
settings() {
	local pid
	grep -s '' /proc/irq/*/smp_affinity_list /proc/irq/default_smp_affinity \
		/sys/devices/virtual/workqueue/cpumask /sys/kernel/{rcu_normal,mm/ksm/run,mm/transparent_hugepage/enabled} \
		/proc/sys/{vm/stat_interval,kernel/{watchdog_cpumask,numa_balancing,timer_migration,sched_rt_runtime_us}} \
		/sys/class/net/*/queues/rx-*/rps_cpus /sys/devices/system/machinecheck/*/check_interval \
		/sys/devices/system/cpu/cpu*/{online,power/pm_qos_resume_latency_us} \
		/sys/fs/cgroup/{cgroup.subtree_control,cpuset.cpus.effective,isolated*/cpuset.cpus*} \
		/run/systemd/system/{isolated.slice,irqbalance*/*} || true
	for pid in 1 2 "$@"; do grep -H Cpus_allowed_list "/proc/$pid/status"; done
}

# unchanged FILE PID...: the settings are those that it has.
unchanged() {
	settings "${@:2}" >now
	diff "$1" now || fail "the settings are not those of $1"
}

# start_line FILE: the way to start a program that apply has printed there, for our poller.
start_line() { sed -n 's/^To start a program there: //p' "$1" | sed 's/PROGRAM/workload spin/'; }

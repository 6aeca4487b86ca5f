# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# BPF on a kernel that takes no module at all, so ordinary programs make the disturbances.
# vm-append: lockdown=integrity nowatchdog sysctl.vm.stat_interval=3600
# vm-needs: setpriv
# vm-fetch: fetch-static

is_x86() { [[ $(uname -m) == x86_64 ]]; }

ksoftirqd_switches() { awk '/ctxt_switches/ { n += $2 } END { print n }' "/proc/$(pidof ksoftirqd/1)/status"; }

# Opening and closing the counter take one IPI each. The warm-up lets the deferrable timers of the
# boot expire. No thread may run but ksoftirqd, which a tick wakes if it lands in a softirq.
counts_perf_reads() {
	local before
	before=$(ksoftirqd_switches)
	exits 0 "$@" osnoise top -q --source bpf -c 1 --warm-up 200ms "$(during 'provoke perf-read 100')"
	check "$(cell out 1 IPI)" == 102
	check "$(cell out 1 Thread)" '<=' $(($(ksoftirqd_switches) - before))
}

names_perf_reads() {
	has out '^ +25 sent by provoke, PID [0-9]+, on CPU 0$'
	has out '^ +<- perf_read at .*provoke\.c:[0-9]+$'
}

test_it_is_locked_down() { has /sys/kernel/security/lockdown '\[integrity\]'; }

test_it_counts() { counts_perf_reads rtla; }

# Slow grace periods put off the freeing of libbpf's trial programs, and so its IPIs. Right after
# another run, attaching to a tracepoint would wait for a grace period anyway.
test_its_own_start_is_in_no_count() {
	delay=/sys/module/rcutree/parameters/jiffies_till_first_fqs
	usual=$(<$delay)
	sleep 0.5
	echo 125 >$delay
	status=0
	rtla osnoise top -q --source bpf -c 1 -d 1500ms --on-start 'shell,command=provoke perf-read 5' >out 2>err || status=$?
	echo "$usual" >$delay
	check "$status" == 0
	check "$(cell out 1 IPI)" == 7
}

test_it_names_the_function_the_sender_and_the_line() {
	exits 0 rtla osnoise why --source bpf -c 1 -T 1ms --stacks "$(during 'provoke perf-read 25')"
	check "$(count 'IPI, call of __perf_event_read')" == 25
	names_perf_reads
	has out '^ +that is provoke, from sh, from rtla'
	adds_up
}

test_it_watches_a_program() {
	exits 0 rtla osnoise top -q --source bpf -c 1 --syscalls -- workload sleeps 25
	has out ': 25 voluntary and [0-9]+ involuntary switches, [0-9]+ system calls, .*; it exited$'
}

test_it_needs_no_root() {
	chmod 777 .
	ulimit -l unlimited
	# shellcheck disable=SC2016 # the action's shell expands it
	setpriv --reuid=nobody --regid=65534 --clear-groups --inh-caps=+bpf,+perfmon --ambient-caps=+bpf,+perfmon \
		rtla osnoise top -q -c 1 --on-start 'shell,command=echo $PPID >started' >out 2>err &
	wait_until test -s started
	provoke perf-read 30
	kill -INT "$(<started)"
	ends 0 $!
	check "$(cell out 1 IPI)" == 32
}

# In a root that has nothing else.
test_the_static_program_needs_no_other_file() {
	is_x86 || skip "it is built for the host"
	mkdir -p empty/{proc,sys}
	cp /fetched/rtla empty
	mount -o bind /proc empty/proc
	mount -o rbind /sys empty/sys
	exits 0 chroot empty /rtla osnoise why -c 1 -T 1ms -d 100ms --source bpf --stacks
	umount -l empty/{proc,sys}
	has out '^CPU 1 lost '

	counts_perf_reads /fetched/rtla
	exits 0 /fetched/rtla osnoise why --source bpf -c 1 -T 1ms --stacks "$(during 'provoke perf-read 25')"
	names_perf_reads
}

# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What matters on a real machine: lockups, starved hotplug, two nodes, and the loop's floor.
# The watchdogs leave nohz_full CPUs alone, so there are none. CPUs 1 and 2 are the second node.
# vm-cpus: 4
# vm-append: isolcpus=2,3
# vm-needs: jq
# vm-qemu: -cpu qemu64,+rdrand -smp 4,sockets=4
# vm-qemu: -object memory-backend-ram,size=512M,id=a -numa node,cpus=0,cpus=3,memdev=a
# vm-qemu: -object memory-backend-ram,size=512M,id=b -numa node,cpus=1-2,memdev=b

CPU=/sys/devices/system/cpu
THROTTLE=/proc/sys/kernel/sched_rt_runtime_us

# A call returns only once its target has had interrupts on. The second needs a second break.
test_a_long_window_with_interrupts_off_takes_breaks() {
	launch hwnoise -q -c 2 -r 600s --json=r.json
	inject call 2 1
	sleep 1
	inject call 2 1
	check "$(total 2 windows)" == 0
	kill -INT "$RTLA"
	ends 0 "$RTLA"
	is r.json '.cpus[0] | [.windows, .runtime_ns >= 2000000000] | @csv' 1,true
	check "$(total 2 irq_count)" == 0
}

test_a_window_keeps_its_runtime_across_breaks() {
	begin 2 options=OSNOISE_PREEMPT_DISABLE period_us=600000000 runtime_us=2500000
	inject thread 2 1
	wait_until total_reaches 2 windows 1
	finish
	check "$(total 2 windows)" == 1
	check "$(total 2 runtime_ns)" '>=' 2500000000
}

# The suite fails on a watchdog's report.
test_no_watchdog_fires_in_a_window_of_30_seconds() {
	[[ -e /proc/sys/kernel/watchdog_thresh ]] || skip "the kernel has no lockup detector"
	same "$(cat /proc/sys/kernel/{watchdog,watchdog_thresh,watchdog_cpumask} | xargs)" '1 10 0-3'
	launch hwnoise -q -c 2 -r 30000000
	wait_until total_reaches 2 windows 1
	kill -INT "$RTLA"
	ends 0 "$RTLA"
	check "$(cell out 2 Runtime)" '>=' 30000000
}

has_ended() { ! grep -qs 'State:.[^Z]' "/proc/$1/status"; }
is_on_cpu() { [[ $(awk '{ print $39 }' "/proc/$1/stat") == "$2" ]]; }

# A FIFO sampler on CPU 2 starves a holder of the hotplug lock, and CPU 3's unplugging waits for
# that. From then on everyone who wants the lock waits too.
jam_hotplug() {
	chrt -f 1 inject hold_cpus 2 &
	wait_until is_on_cpu $! 2
	echo 0 >$CPU/cpu3/online &
	UNPLUG=$!
	wait_until inject hotplugging 2>/dev/null
	same "$(<$CPU/online)" 0-3
}

unjammed() {
	wait_until has_ended "$UNPLUG"
	same "$(<$CPU/online)" 0-2
}

test_fifo_a_run_can_be_killed_while_it_starves_hotplug() {
	for signal in KILL INT; do
		launch osnoise top -q -c 2 -P f:50
		jam_hotplug
		kill -$signal "$RTLA"
		wait_until has_ended "$RTLA"
		unjammed
		wait_until samplers_are ''
		echo 1 >$CPU/cpu3/online
	done
}

test_fifo_no_file_blocks_for_good_while_a_sampler_starves_hotplug() { # long
	# shellcheck disable=SC2016 # eval expands them
	for command in 'cat $O/totals' 'echo 2 >$O/cpus' 'echo 0 >$O/totals' 'echo 0 >$SWITCH' tracer_off; do
		by_hand 2 2
		chrt -f -p 50 "$(total 2 pid)"
		jam_hotplug
		eval "$command" >/dev/null &
		wait_until has_ended $!
		unjammed
		tracer_off
		echo 1 >$CPU/cpu3/online
	done
}

# From here on, nothing takes the CPU from a FIFO sampler.
unthrottle() {
	SERVER=/debug/sched/fair_server/cpu$1/runtime
	[[ -e $SERVER ]] || skip "the fair server cannot be turned off"
	SHARES=("$(<"$SERVER")" "$(<$THROTTLE)")
	echo -1 >$THROTTLE
	# Linux 6.12 warns when a server that is not running is stopped, so write from its own CPU.
	taskset -c "$1" bash -c "echo 0 >$SERVER"
}

throttle() {
	echo "${SHARES[0]}" >"$SERVER"
	echo "${SHARES[1]}" >$THROTTLE
}

test_fifo_a_sampler_lets_its_own_cpu_go_offline() {
	unthrottle 2
	launch osnoise top -q -c 2 -P f:50 --limit ipi=1000
	echo 0 >$CPU/cpu2/online &
	wait_until has_ended $!
	kill -INT "$RTLA"
	ends 1 "$RTLA"
	has err 'CPU 2 .*offline'

	echo 1 >$CPU/cpu2/online
	throttle
}

# The release of a trace buffer waits for a kworker on each CPU.
test_fifo_a_run_with_traces_can_be_killed() {
	unthrottle 2
	launch osnoise why -q -c 2 -P f:50 -t
	kill -KILL "$RTLA"
	wait_until has_ended "$RTLA"
	wait_until samplers_are ''
	throttle
}

watcher_cpu() { sed -n 's/^Cpus_allowed_list:.//p' "/proc/$(total "$1" pid)/status"; }

test_watchers_are_spread_and_keep_to_their_nodes() {
	for cpu in 2 3; do
		rm -f spinning
		taskset -c $cpu workload spin &
		wait_until test -e spinning
		echo "$cpu:$!" >"$O/workload_pid"
	done
	by_hand 2,3 2
	if [[ -d /sys/devices/system/node/node1 ]]; then wanted='1 0'; else wanted='0 1'; fi
	same "$(watcher_cpu 2) $(watcher_cpu 3)" "$wanted"
	for cpu in 2 3; do echo $cpu:0 >"$O/workload_pid"; done
}

test_a_threshold_below_the_floor_is_reported() {
	echo 1000000 >"$O/threshold_ns"
	by_hand 2 2
	lacks "$O/totals" floor_ns
	lacks "$T/trace" floor

	echo 1 >"$O/threshold_ns"
	wait_until total_reaches 2 floor_ns 2
	wait_until total_reaches 2 windows $(($(total 2 windows) + 2))
	check "$(lines "$T/trace" 'threshold of 1 ns is not above the floor of cpu 2, [0-9]+ ns')" == 1
}

# Each probe that is left out spares the senders, and every CPU some IPIs.
test_sends_are_counted_only_when_wanted() {
	exits 0 rtla osnoise top -q -c 2 -t "$(during 'inject mask 2,3 20')"
	check "$(total 2 ipi_sent)" == 20

	exits 0 rtla osnoise top -q -c 2 "$(during 'inject mask 2,3 20; cp /proc/inject without')"
	check "$(cell out 2 IPI)" == 20
	lacks "$O/totals" ipi_sent

	exec 9<>"$O/owner"
	echo 2 >"$O/cpus"
	if is_module; then echo 1 >"$SWITCH"; else tracer_on; fi
	check "$(</proc/inject)" == $(($(<without) + 2))
	has "$O/totals" ' ipi_sent=0 '
	exits 1 bash -c 'echo ignore-sends >&9'
}

# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Actions, saved traces, hwnoise, and the samplers' priority and cgroup.
# vm-cpus: 3

CPU=/sys/devices/system/cpu
HIT=(-c 1 --stop-ipi 1 --on-start 'shell,command=inject call 1 1')

test_stop_ipi_saves_that_ipi_and_its_sender() {
	launch osnoise top -q -c 1 --stop-ipi 10 -t
	echo reschedule 1 9 >/proc/inject
	has "$O/owner" stopped=0
	echo call 1 1 >/proc/inject
	ends 2 "$RTLA"
	check "$(cell out 1 IPI)" == 10
	check "$(lines osnoise_trace.txt ipi_noise)" == 10
	grep ipi_noise osnoise_trace.txt | tail -n 1 >last
	has last "sender bash:$BASHPID cpu 0 .* func injected_call"
	has osnoise_trace.txt 'stop tracing hit on cpu 1$'
	same "$(stat -c %a osnoise_trace.txt)" 644
}

test_a_stop_shows_the_anatomy_of_its_gap() {
	# PREEMPT_RT may let the sampler run during the softirq, which splits the gap. The piece
	# with the IPI and the NMI is still over this limit.
	exits 2 rtla osnoise hist -c 1 -s 1s --stacks --on-start 'shell,command=inject nested 1 1 500000'
	sed '1,/^osnoise hit stop tracing$/d' out >anatomy
	lacks anatomy '^([^ ]|$)'
	has anatomy '^  The gap of [0-9]{7}\.[0-9]{3} us on CPU 1:$'

	# Each is indented by what it interrupted. A tick may switch the kworker out as it begins
	# or ends the work, which then has a second line.
	grep -E 'injected|TASKLET' anatomy | grep -v '<-' | cut -c31- | sed 's/, \(queued\|sent\).*//' |
		awk '!(/^work/ && seen++)' >nesting
	! is_rt || skip "on PREEMPT_RT a softirq counts as thread noise, so the nesting differs"
	diff - nesting <<-EOF
		work injected_work [injector]
		  softirq TASKLET
		    IPI to itself, for injected_irq_work [injector]
		      NMI injected_nmi [injector]
	EOF
	has anatomy 'injected_work .injector., queued by inject, PID [0-9]+, on CPU 0$'
	has anatomy '<- run_job \[injector\]$'
}

test_the_anatomy_of_an_ipi_below_the_threshold() {
	exits 2 rtla osnoise top -q "${HIT[@]}" -T 100s
	has out '^  The IPI on CPU 1, which was below the threshold:$'
	has out 'IPI, call of injected_call .injector., sent by inject, PID [0-9]+, on CPU 0$'
}

test_the_order_at_the_end() {
	exits 2 rtla osnoise hist "${HIT[@]}" --no-anatomy -t last.txt --on-end 'shell,command=echo end' \
		--on-threshold "shell,command=cat $O/stop_tracing_ipi; ps -o comm | grep ^osnoise/" \
		--on-threshold trace,file=first.txt -e osnoise:ipi_noise --trigger hist:key=kind
	grep -v '^[0-9]* *[0-9]* $\|^[a-z]*: \|^# [TD]\|^Index' out | diff - <(cat <<-EOF
		1
		osnoise/1
		  Saving trace to first.txt
		  Saving trace to last.txt
		# RTLA osnoise histogram
		end
		osnoise hit stop tracing
		  Saving event osnoise:ipi_noise hist to osnoise_ipi_noise_hist.txt
	EOF
	)
	cmp first.txt last.txt
	has osnoise_ipi_noise_hist.txt 'kind: +1 \} hitcount: +1$'
}

test_a_failed_action_ends_the_list() {
	exits 2 rtla osnoise top -q "${HIT[@]}" -t --on-threshold shell,command=false --on-threshold continue
	[[ ! -e osnoise_trace.txt ]]
	exits 0 rtla osnoise top -q -c 1 -d 10ms --on-end shell,command=false --on-end trace
	[[ ! -e osnoise_trace.txt ]]
}

test_sigterm_reaches_an_action_that_hangs() {
	rtla osnoise top -q "${HIT[@]}" --on-threshold 'shell,command=touch hung; sleep 600' >out 2>err &
	wait_until test -e hung
	kill $!
	ends 2 $!
}

test_continue_goes_on_counting() {
	launch osnoise top -q -c 1 -p 20000 --stop-ipi 5 -t \
		--on-threshold 'shell,command=echo >>hits' --on-threshold continue
	hits_are() { [[ -e hits ]] && (($(wc -l <hits) == $1)); }
	for round in 1 2 3; do
		inject call 1 5
		wait_until hits_are $round
		wait_until grep -q stopped=0 "$O/owner"
	done
	kill -INT "$RTLA"
	ends 0 "$RTLA"
	check "$(cell out 1 IPI)" == 15
	lacks out 'Saving|hit stop'
}

test_signal_actions() {
	sleep 600 &
	sleeper=$!
	# The parent is a shell of its own, since a trapped signal would interrupt this one's "wait".
	(
		trap 'touch got' USR1
		exits 2 rtla osnoise top -q "${HIT[@]}" --on-threshold "signal,pid=$sleeper,num=15" \
			--on-end signal,num=10,pid=parent
	)
	ends 143 $sleeper
	test -e got
	has out "^  Sent signal 15 to PID $sleeper, [0-9]+ us after the stop at [0-9]+\.[0-9]{6} "
}

test_auto_and_extra_events() {
	exits 2 rtla osnoise top -q -c 1 -t kept.txt -a 1s --trace-buffer-size 8000 \
		-e csd:csd_queue_cpu --filter 'cpu == 1' -e ipi \
		--on-start 'shell,command=inject call 2 3; inject call 1 1 1100000' \
		--on-threshold "shell,command=cat $THRESH $T/instances/osnoise_trace/buffer_size_kb >seen"
	check "$(head -n 1 seen)" == 1
	check "$(tail -n 1 seen)" '>=' 8000
	has kept.txt 'csd_queue_cpu: cpu=1 .*injected_call'
	lacks kept.txt 'csd_queue_cpu: cpu=2'
	has kept.txt 'ipi_send_cpu: cpu=2'
}

test_an_event_with_no_trace_action_is_warned_of() {
	exits 0 rtla osnoise top -q -c 1 -d 10ms -e ipi
	has err '-e has no effect'
}

test_the_warm_up_is_discarded_and_stops_nothing() { # long
	rtla osnoise top -q -c 1 -p 10000 --warm-up 4 --stop-ipi 5 "$(during 'inject call 1 4')" \
		--on-end trace -e osnoise:ipi_noise --trigger 'hist:key=kind if calls > 0' >out 2>err &
	wait_until grep -q running=1 "$O/owner"
	wait_until total_reaches 1 windows 1
	inject call 1 50
	ends 0 $!
	check "$(cell out 1 IPI)" == 4
	check "$(lines osnoise_trace.txt ipi_noise)" == 4
	has osnoise_ipi_noise_hist.txt 'Hits: 4$'
}

test_hwnoise() {
	exits 0 hwnoise -q -c 1 -p 100000 "$(during "inject nmi 1 1; cat $O/options $O/runtime_us >seen")"
	has seen ' OSNOISE_IRQ_DISABLE '
	has seen '^75000$'
	has out 'Hardware-related Noise'
	has out 'HW +NMI +SMI$'
	exits 0 rtla hwnoise -q -c 1 "$(during "inject nmi 1 3; cat $O/runtime_us >seen")"
	same "$(<seen)" 750000
}

test_cgroups() {
	mkdir /sys/fs/cgroup/{ours,named}
	echo +cpuset >/sys/fs/cgroup/cgroup.subtree_control
	echo $BASHPID >/sys/fs/cgroup/ours/cgroup.procs
	for pair in -C=/ours -C/named=/named --cgroup=named=/named; do
		launch osnoise top -q -c 1 "${pair%=*}"
		same "$(<"/proc/$(total 1 pid)/cgroup")" "0::${pair##*=}"
		has "/proc/$(total 1 pid)/status" $'^Cpus_allowed_list:\t1$'
		kill -INT "$RTLA"
		ends 0 "$RTLA"
	done

	echo 0 >/sys/fs/cgroup/named/cpuset.cpus
	exits 1 rtla osnoise top -q -c 1 -C named
	has err 'does not allow CPU 1'
	echo >/sys/fs/cgroup/named/cpuset.cpus
}

test_deadline_and_nice() {
	echo -1 >/proc/sys/kernel/sched_rt_runtime_us
	launch osnoise top -q -c 1 -P d:10ms:100ms
	chrt -p "$(total 1 pid)" >policy
	# Restore this while the sampler runs. Just after a deadline task has ended, the write upsets
	# the bandwidth accounting, and the kernel then refuses to take the CPU offline.
	echo 950000 >/proc/sys/kernel/sched_rt_runtime_us
	kill -INT "$RTLA"
	ends 0 "$RTLA"
	has policy '10000000/100000000/100000000'

	launch osnoise top -q -c 1 -P O:-5
	check "$(cut -d' ' -f19 "/proc/$(total 1 pid)/stat")" == -5
}

# A new sampler waits for rtla, so no sample is taken without the priority.
test_priority_and_cgroup_hold_after_hotplug() {
	mkdir -p /sys/fs/cgroup/named
	launch osnoise top -q -c 1,2 -p 20000 -r 10000 -P f:3 -C named "$(readable_threshold 100)"
	echo 0 >$CPU/cpu1/online
	windows=$(total 1 windows)

	kill -STOP "$RTLA"
	echo 1 >$CPU/cpu1/online
	wait_until total_reaches 2 windows $(($(total 2 windows) + 5))
	check "$(total 1 windows)" == "$windows"
	kill -CONT "$RTLA"

	wait_until total_reaches 1 windows $((windows + 1))
	same "$(chrt -p "$(total 1 pid)" | sed 's/.*: //' | xargs)" "SCHED_FIFO 3"
	same "$(<"/proc/$(total 1 pid)/cgroup")" 0::/named
	kill -INT "$RTLA"
	ends 0 "$RTLA"
	same "$(<err)" "rtla: CPU 1 was offline for part of the run"
}

test_a_sampler_that_was_moved_is_no_pass() {
	launch osnoise top -q -c 1
	move_sampler 1 2
	wait_until samplers_are ""
	kill -INT "$RTLA"
	ends 1 "$RTLA"
	has err 'CPU 1 was not measured throughout'
}

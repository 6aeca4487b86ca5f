# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Starting and stopping: instances, limits, options, hotplug and the owner.
# vm-cpus: 3

CPU=/sys/devices/system/cpu
MINUTE=60000000

long_windows() { echo $MINUTE >"$O/period_us"; echo $MINUTE >"$O/runtime_us"; }
has_entries() { [[ $(entries "$1") ]]; }
# A gap puts a count in the histogram at once, so it shows that a window is open.
probe_gap() { inject call "$1" 1 2000; (($(key "$O/histogram" "$1" count) + 0)); }

test_one_ordinary_thread_on_each_cpu() {
	by_hand 1,2
	same "$(samplers)" "osnoise/1 osnoise/2"
	pid=$(total 2 pid)
	has "/proc/$pid/status" $'^Cpus_allowed_list:\t2$'
	has "/proc/$pid/status" $'^PPid:\t2$'
	chrt -p "$pid" | grep -q SCHED_OTHER
	echo 2 >"$O/cpus"
	same "$(samplers)" osnoise/2
	tracer_off
	silent samplers
}

# With a period of two minutes, waiting for the next one would be noticed.
test_builtin_it_starts_at_once_and_reports_a_cut_window() {
	echo $((2 * MINUTE)) >"$O/period_us"
	echo $((2 * MINUTE)) >"$O/runtime_us"
	echo 1 >"$O/cpus"
	echo 0 >"$T/tracing_on"
	echo osnoise >"$T/current_tracer"
	inject call 1 5
	echo 1 >"$T/tracing_on"
	wait_until probe_gap 1
	inject call 1 30
	echo 0 >"$T/tracing_on"
	silent samplers
	check "$(entries | wc -l)" == 1
	check "$(entries | awk '{ print $NF }')" '>=' 31
}

# Each gap spans several windows, and none of it may fall between them.
test_windows_leave_no_blind_time() {
	begin 1 runtime_us=1000 period_us=1000
	inject call 1 200 3000
	finish
	check "$(total 1 ipi_count)" == 200
	check "$(total 1 noise_ns)" '>=' $((200 * 2999000))
}

test_windows_pause_for_the_rest_of_the_period() {
	begin 1 runtime_us=1000 period_us=$MINUTE
	wait_until total_reaches 1 windows 1
	before=$(total 1 ipi_count)
	inject call 1 10
	finish
	check "$(total 1 windows)" == 1
	check "$(total 1 ipi_count)" == "$before"
}

test_windows_that_shut_out_the_system_always_pause() {
	for option in OSNOISE_IRQ_DISABLE OSNOISE_PREEMPT_DISABLE; do
		begin 1 options=$option runtime_us=20000 period_us=20000
		# Neither could end if there were no pause.
		inject call 1 3
		inject thread 1 3
		finish
		check "$(total 1 thread_count)" == 0
		[[ $option == *PREEMPT* ]] || check "$(total 1 irq_count)" == 0
		exec 9>&-
	done
}

test_builtin_instances_share_the_threads() {
	mkdir "$T"/instances/{a,b}
	a=$T/instances/a b=$T/instances/b
	echo 1 >"$O/cpus"
	echo 50000 >"$O/runtime_us"
	echo 50000 >"$O/period_us"
	echo osnoise >"$a/current_tracer"
	pid=$(total 1 pid)
	echo osnoise >"$b/current_tracer"
	wait_until has_entries "$a"
	wait_until has_entries "$b"
	silent entries

	rmdir "$a"
	echo >"$b/trace"
	wait_until has_entries "$b"
	check "$(total 1 pid)" == "$pid"

	echo 0 >"$b/tracing_on"
	silent samplers
	echo 1 >"$b/tracing_on"
	same "$(samplers)" osnoise/1
	rmdir "$b"
	silent samplers
}

test_builtin_tracing_cpumask_only_filters() {
	echo 3 >"$T/tracing_cpumask"
	by_hand 1,2 2
	# A window is in the totals before it is in the trace, so wait for a second.
	wait_until total_reaches 2 windows 2
	wait_until total_reaches 1 windows 2
	cp "$T/trace" trace
	echo 7 >"$T/tracing_cpumask"
	has trace '\[001\]'
	lacks trace '\[002\]'
}

test_builtin_a_long_gap_stops_every_instance_and_keeps_its_window() {
	enable osnoise_stop
	mkdir "$T/instances/a"
	long_windows
	echo 1,2 >"$O/cpus"
	echo osnoise >"$T/current_tracer"
	echo osnoise >"$T/instances/a/current_tracer"
	wait_until probe_gap 2
	wait_until probe_gap 1
	pid=$(total 1 pid)

	# Raised from 0 in mid-window, and far above what has been seen.
	echo 1500000 >"$O/stop_tracing_us"
	inject call 1 3 5000
	same "$(<"$T/tracing_on")" 1

	inject call 1 1 1600000
	for dir in "$T" "$T/instances/a"; do
		wait_until holds "$dir/tracing_on" 0
		has "$dir/trace" 'stop tracing hit on cpu [12]$'
		check "$(entries "$dir" | awk '$4 > 1500000' | wc -l)" '>=' 1
	done
	has "$T/trace" 'osnoise_stop: cpu=1 reason=single value=[0-9]{10} limit=1500000000$'
	wait_until total_reaches 2 windows 1

	echo 1 >"$T/tracing_on"
	check "$(total 1 pid)" == "$pid"
	echo 0 >"$O/totals"
	wait_until probe_gap 1
}

test_a_long_gap_stops_and_keeps_its_window() {
	begin 1 period_us=$MINUTE runtime_us=$MINUTE stop_tracing_us=1500000
	inject call 1 3 5000
	same "$(<"$SWITCH")" 1
	inject call 1 1 1600000
	wait_until holds "$SWITCH" 0
	has "$T/trace" 'stop tracing hit on cpu 1$'
	check "$(entries | awk '{ print $4 }')" '>' 1500000
	same "$(samplers)" osnoise/1
}

test_the_total_limit_stops_within_the_window() {
	begin 1 period_us=$MINUTE runtime_us=$MINUTE threshold_ns=400000000 stop_tracing_total_us=1400000
	inject call 1 1 500000
	same "$(<"$SWITCH")" 1
	inject call 1 2 500000
	wait_until grep -q 'stopped=1 cpu=1 reason=total' "$O/owner"
	check "$(total 1 windows)" == 1
	check "$(entries | awk '{ print $2 }')" '>' 1400000
}

test_the_nth_ipi_stops() {
	enable ipi_noise
	begin 1 runtime_us=10000 period_us=10000 stop_tracing_ipi=25
	for round in 1 2; do
		inject call 1 24 1000
		wait_until total_reaches 1 ipi_count $((25 * round - 1))
		has "$O/owner" stopped=0
		inject call 1 1
		wait_until grep -q 'stopped=1 cpu=1 reason=ipi value=25 limit=25 ' "$O/owner"
		inject call 1 5
		check "$(total 1 ipi_count)" == $((25 * round))
		check "$(lines "$T/trace" ipi_noise)" == $((25 * round))

		echo rearm >&9
		echo 1 >"$SWITCH"
		echo start >&9
	done
}

test_the_stop_event_can_turn_another_instance_off() {
	mkdir "$T/instances/a"
	echo traceoff >"$T/instances/a/${EVENTS#"$T"}/osnoise_stop/trigger"
	begin 1 stop_tracing_ipi=1
	inject call 1 1
	wait_until holds "$T/instances/a/tracing_on" 0
}

test_without_a_workload_every_task_is_traced() {
	enable thread_noise ipi_noise
	echo 1 >"$O/cpus"
	echo NO_OSNOISE_WORKLOAD >"$O/options"
	tracer_on
	silent samplers
	taskset -c 1 /busybox/sleep 0.1
	# A CPU that polls in idle would need no IPI.
	taskset -c 1 bash -c 'touch spinning; while :; do :; done' &
	wait_until test -e spinning
	inject call 1 9
	inject call 2 9
	echo 0 >"$SWITCH"
	check "$(lines "$T/trace" 'ipi_noise: .*injected_call')" == 9
	has "$T/trace" '\[001\].*thread_noise: +sleep:'
	lacks "$T/trace" '\[00[02]\]'
	silent entries
}

test_flipping_the_workload_during_a_run() {
	by_hand 1,2
	for _ in 1 2 3; do
		echo NO_OSNOISE_WORKLOAD >"$O/options"
		silent samplers
		echo 0 >$CPU/cpu2/online
		echo OSNOISE_WORKLOAD >"$O/options"
		same "$(samplers)" osnoise/1
		echo 1 >$CPU/cpu2/online
		same "$(samplers)" "osnoise/1 osnoise/2"
	done
}

test_a_workloads_cpu_goes_offline() {
	taskset -c 1 workload spin &
	wait_until test -e spinning
	echo "1:$!" >"$O/workload_pid"
	by_hand 1
	echo 0 >$CPU/cpu1/online
	echo 1 >$CPU/cpu1/online
	wait_until grep -q ' hw_count=' "$O/totals"
	empty "$O/workload_pid"
	same "$(samplers)" osnoise/1
}

test_threads_follow_hotplug() {
	by_hand 1,2
	for _ in 1 2 3; do
		echo 0 >$CPU/cpu1/online
		echo 0 >$CPU/cpu2/online
		silent samplers
		echo 1 >$CPU/cpu1/online &
		echo 1 >$CPU/cpu2/online
		wait $!
		same "$(samplers)" "osnoise/1 osnoise/2"
	done
	check "$(total 1 offlined)" == 3
	check "$(total 1 migrated)" == 0
	wait_until total_reaches 2 windows $(($(total 2 windows) + 1))
	lacks "$T/trace" tainted
}

# The sampler of the CPU that goes is queued behind one that never yields. CPU 0's kworkers starve
# meanwhile, so no other CPU stays: the kernel would warn that its remote tick was late.
test_fifo_hotplug_with_real_time_samplers_everywhere() {
	echo 0 >$CPU/cpu1/online
	begin all
	chrt -f -p 1 "$(total 2 pid)"
	chrt -f 2 bash -c "chrt -f -p 1 $(total 0 pid); echo 0 >$CPU/cpu2/online; echo pause >&9"
	same "$(samplers)" osnoise/0
}

test_builtin_a_traceon_trigger_resumes_every_cpu() {
	by_hand 1,2
	echo 1 >"$O/stop_tracing_ipi"
	inject call 1 1
	wait_until holds "$T/tracing_on" 0
	echo 0 >"$O/stop_tracing_ipi"
	windows=("$(total 1 windows)" "$(total 2 windows)")

	trigger=$T/events/sched/sched_process_exit/trigger
	echo traceon >"$trigger"
	wait_until total_reaches 1 windows $((windows[0] + 2))
	wait_until total_reaches 2 windows $((windows[1] + 2))
	echo '!traceon' >"$trigger"
}

test_settings_race_with_hotplug() {
	by_hand 1,2
	(for _ in {1..8}; do echo 0 >$CPU/cpu1/online; echo 1 >$CPU/cpu1/online; done) &
	while kill -0 $! 2>/dev/null; do
		echo 1 >"$O/cpus"
		echo DEFAULTS >"$O/options"
		echo 1,2 >"$O/cpus"
		cat "$O/totals" "$O/histogram" >/dev/null
		echo 0 >"$O/totals"
	done
	wait $!
	same "$(samplers)" "osnoise/1 osnoise/2"
}

test_the_owner_is_alone_and_its_death_ends_everything() {
	echo 7 >"$THRESH"
	! is_module || enable osnoise_sample osnoise_message
	before=$(state)
	(
		begin 2 runtime_us=500 options=OSNOISE_IRQ_DISABLE
		echo 99 >"$THRESH"
		touch started
		exec sleep 600
	) &
	wait_until test -e started
	has "$O/owner" "^owned=1 pid=$! running=1 "
	refused start "$O/owner" busy

	kill -9 $!
	ends 137 $!
	silent samplers
	tracer_off
	same "$(state)" "$before"
}

test_an_owners_run_attaches_the_probes_for_durations_when_they_are_wanted() {
	begin
	few=$(</proc/inject)
	enable irq_noise
	timed() { inject call 1 1; grep -q 'irq_noise: call_function_single' "$T/trace"; }
	wait_until timed
	check "$(</proc/inject)" '>=' $((few + 10))
	echo >"$T/trace"
	inject call 1 10 100
	finish
	check "$(lines "$T/trace" 'irq_noise: call_function_single')" == 10
}

test_senders_are_probed_in_an_owners_run_once_ipi_noise_is_enabled() {
	exec 9<>"$O/owner"
	echo ignore-sends >&9
	echo 1 >"$O/cpus"
	enable irq_noise
	if is_module; then echo 1 >"$SWITCH"; else tracer_on; fi
	echo start >&9
	few=$(</proc/inject)
	enable ipi_noise
	named() { inject call 1 1; grep -q 'ipi_noise: .* sender inject:.*injected_call.* calls 1$' "$T/trace"; }
	wait_until named
	# Two for sends and two for calls. The injector sees the event itself only if it is built in.
	if is_module; then more=4; else more=5; fi
	wait_until holds /proc/inject $((few + more))
}

test_an_owner_may_do_without_the_probes_of_a_rare_interrupt() {
	begin
	all=$(</proc/inject)
	exits 1 bash -c 'echo ignore-irq error_apic >&9'
	exec 9>&-

	exec 9<>"$O/owner"
	for name in local_timer error ''; do exits 1 bash -c "echo ignore-irq $name >&9"; done
	echo 'ignore-irq  Error_APIC' >&9
	tracer_off
	tracer_on
	check "$(</proc/inject)" == $((all - 1))
	exec 9>&-

	begin
	check "$(</proc/inject)" == "$all"
}

test_a_run_by_hand_cannot_be_claimed() {
	by_hand
	refused pause "$O/owner" busy
	same "$(samplers)" osnoise/1
}

test_the_owner_releases_only_the_cpus_that_it_names() {
	exec 9<>"$O/owner"
	echo 1,2 >"$O/cpus"
	tracer_on
	echo start 2 >&9
	finish
	check "$(total 1 windows)" == 0
	check "$(total 2 windows)" '>=' 1
}

# With no share of the CPU left for it, the sampler cannot even close its window there.
test_fifo_a_starved_sampler_still_reports() { # long
	begin 1 period_us=$MINUTE runtime_us=$MINUTE
	chrt -f -p 1 "$(total 1 pid)"
	chrt -f 50 taskset -c 1 bash -c 'touch spinning; while :; do :; done' &
	wait_until test -e spinning
	finish
	check "$(total 1 windows)" == 1
	check "$(total 1 max_single_ns)" '>=' 1000000000
	check "$(total 1 migrated)" == 0
	has "$T/trace" 'last window of cpu 1: runtime [0-9]+ noise [0-9]{7,} max [0-9]{7,} us$'
	tracer_off
	silent samplers
}

# Last: the taint lasts until the next boot.
test_a_sampler_that_is_moved_ends_and_taints() {
	by_hand
	lacks "$T/trace" tainted
	move_sampler 1 2
	wait_until samplers_are ""
	check "$(total 1 migrated)" == 1
	has "$T/trace" 'osnoise is tainted: a sampler was moved off its CPU$'
	is_module || has "$T/trace" '^# osnoise is tainted!$'
}

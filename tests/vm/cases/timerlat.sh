# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The timerlat tracer, by hand. latency.sh has rtla's part.
# vm-cpus: 3

CPU=/sys/devices/system/cpu
fd_of() { echo "$O/per_cpu/cpu$1/timerlat_fd"; }
threads() { threads_of timerlat; }

# samples CPU CONTEXT [KEY]
samples() { sed -n "/^cpu=$1 context=$2 count/s/.* ${3:-count}=\([0-9]*\).*/\1/p" "$O/histogram"; }
samples_reach() { (($(samples "$1" "$2") + 0 >= $3)); }

timerlat_on() {
	echo "${1:-1}" >"$O/cpus"
	if is_module; then
		echo timerlat >"$O/current_tracer"
		enable timerlat_sample timerlat_frame osnoise_message
		echo 1 >"$SWITCH"
	else
		enable timerlat_sample
		echo timerlat >"$T/current_tracer"
	fi
}

user_mode() {
	echo NO_OSNOISE_WORKLOAD >"$O/options"
	timerlat_on
}

# A holder for CPU 1 that reads once for each line on fd 5, and answers on fd 6.
holder() {
	mkfifo ask tell
	exec 5<>ask 6<>tell
	taskset -c 1 bash -c "exec 7<$(fd_of 1); echo open >&6
		while read -r <&5; do read -rn1 <&7 2>&6; echo done >&6; done" &
	HOLDER=$!
	read -r <&6
}

cycle() { echo >&5; read -r ANSWER <&6; }

test_the_files() {
	same "$(cat "$O"/{timerlat_period_us,timerlat_align_us,print_stack} | xargs)" "1000 0 0"
	refused 99 "$O/timerlat_period_us" 'Invalid argument'
	refused 1000001 "$O/timerlat_period_us" 'Invalid argument'
	same "$(stat -c %a "$(fd_of 2)")" 440
}

test_builtin_the_entry_and_its_header() {
	timerlat_on
	wait_until samples_reach 1 1 3
	echo 0 >"$SWITCH"
	columns='\|{5}   TIMESTAMP   ID            CONTEXT                 LATENCY'
	! is_rt || columns='\|{7}   TIMESTAMP    ID            CONTEXT                LATENCY'
	has "$T/trace" "^#           TASK-PID      CPU# $columns$"
	has "$T/trace" '\[001\] d.h.* #1     context    irq timer_latency +[0-9]+ ns$'
	has "$T/trace" 'timerlat/1-.* #1     context thread timer_latency +[0-9]+ ns$'
	check "$(<"$T/tracing_max_latency")" == $(($(samples 1 1 max_ns) / 1000))
}

test_builtin_one_tracer_at_a_time() {
	timerlat_on
	mkdir "$T/instances/other"
	refused osnoise "$T/instances/other/current_tracer" 'busy'
	echo timerlat >"$T/instances/other/current_tracer"
	same "$(threads)" timerlat/1
}

test_each_firing_has_both_samples_on_a_fixed_grid() {
	echo 20000 >"$O/timerlat_period_us"
	timerlat_on 1,2
	same "$(threads)" "timerlat/1 timerlat/2"
	chrt -p "$(total 1 pid)" >policy
	same "$(sed 's/.*: //' policy | xargs)" "SCHED_FIFO 95"
	wait_until samples_reach 1 1 20
	echo 0 >"$SWITCH"

	check "$(samples 1 0)" == "$(samples 1 1)"
	check "$(samples 1 2)" == 0
	check "$(lines "$T/trace" '\[001\].*timerlat_sample.* context=1')" == "$(samples 1 1)"
	check "$(samples 1 0 sum_ns)" '<' "$(samples 1 1 sum_ns)"
	# The host may stop us between the two clock readings that give an expiry, but not every time.
	sed -n '/\[001\].* context=0/s/.*expiry=//p' "$T/trace" |
		awk '{ off = ($1 - last + 1e7) % 2e7 - 1e7; last = $1 } off * off < 1e10 { print }' >on_grid
	check "$(wc -l <on_grid)" '>=' 10
}

test_timers_can_be_aligned() {
	echo 100000 >"$O/timerlat_period_us"
	echo 30000 >"$O/timerlat_align_us"
	echo TIMERLAT_ALIGN >"$O/options"
	timerlat_on 1,2
	expiries() { grep -A2 '^ *#.*timerlat_irq' /proc/timer_list | sed -n 's/.*expires at \([0-9]*\)-.*/\1/p' >expiries; }
	both_queued() { expiries && [[ $(wc -l <expiries) == 2 ]]; }
	wait_until both_queued
	apart=$((($(head -n 1 expiries) - $(tail -n 1 expiries)) % 100000000))
	[[ ${apart#-} == [37]0000000 ]] || fail "$apart ns apart"
}

test_only_a_late_cycle_has_a_stack_and_thread_noise_is_from_the_irq() {
	echo 600000 >"$O/print_stack"
	echo 600000 >"$O/stop_tracing_total_us"
	echo 300000 >"$O/timerlat_period_us"
	enable thread_noise
	timerlat_on
	wait_until samples_reach 1 1 1
	taskset -c 1 inject preempt_off 1 1 1000000
	wait_until holds "$SWITCH" 0
	has "$T/trace" 'stop tracing hit on cpu 1'
	check "$(lines "$T/trace" '(=> |timerlat_frame: )(do_preempt_off|run_job)')" '>=' 1
	check "$(lines "$T/trace" '(=> |timerlat_frame: )vfs_write')" == 1
	blocked=$(sed -n 's/.* inject:.* duration \([0-9]*\) ns/\1/p' "$T/trace" | sort -n | tail -n 1)
	check "$blocked" '<=' "$(samples 1 1 max_ns)"
	check "$blocked" '>=' 100000000
}

test_who_may_open_timerlat_fd() {
	opens() { ! taskset -c "$1" cat "$(fd_of "$2")" 2>err || fail "it opened"; has err "$3"; }
	opens 1 1 'Invalid argument'
	timerlat_on
	opens 1 1 'Invalid argument'
	echo NO_OSNOISE_WORKLOAD >"$O/options"
	silent threads
	opens 0 1 'not permitted'
	holder
	opens 1 1 'busy'
}

test_a_users_task_has_three_samples() {
	user_mode
	holder
	for _ in 1 2 3; do cycle; done
	same "$(samples 1 0) $(samples 1 1) $(samples 1 2)" "3 3 2"
	sleep 0.2
	cycle
	check "$(samples 1 2 max_ns)" '>=' 200000000
	has "$T/trace" 'bash-.*seqnum=3 context=2'

	tracer_off
	ends 137 "$HOLDER"
}

test_a_holder_that_migrates_stops_the_trace() {
	user_mode
	holder
	cycle
	taskset -pc 0 "$HOLDER"
	cycle
	[[ $ANSWER == *'Invalid argument'* ]] || fail "$ANSWER"
	has "$T/trace" 'stop tracing hit on cpu 1 due to exception: timerlat user-thread migrated'
	holds "$SWITCH" 0
}

# owned_user_mode CPUS: the owner is on fd 9, and has started.
owned_user_mode() {
	exec 9<>"$O/owner"
	echo NO_OSNOISE_WORKLOAD >"$O/options"
	timerlat_on "$1"
	echo start >&9
}

test_a_pause_blames_only_the_holder_that_stays_away() {
	owned_user_mode 1,2
	holder
	cycle
	# This one is away as the pause begins, and soon back.
	taskset -c 2 bash -c "exec 7<$(fd_of 2); read -rn1 <&7; echo away >&6
		read -rt 0.2 <>/run/silence; while :; do read -rn1 <&7; done" 2>/dev/null &
	read -r <&6
	finish
	same "$(total 1 starved) $(total 2 starved)" "1 0"
}

test_a_pause_does_not_wait_for_its_own_writer() {
	owned_user_mode 1
	taskset -c 1 bash -c "exec 7<$(fd_of 1); read -rn1 <&7; echo pause >&9"
	same "$(samples 1 1) $(total 1 starved)" "1 0"
}

test_a_holder_that_is_moved_in_its_sleep_is_not_starved_too() {
	echo 1000000 >"$O/timerlat_period_us"
	owned_user_mode 1
	holder
	echo >&5
	sleep 0.2
	taskset -pc 0 "$HOLDER"
	read -r <&6
	cycle
	finish
	same "$(total 1 migrated) $(total 1 starved)" "1 0"
}

test_open_and_close_with_no_read_is_harmless() {
	user_mode
	taskset -c 1 bash -c "for _ in {1..50}; do : <$(fd_of 1); done"
	check "$(samples 1 0)" == 0
	holder
	cycle
	check "$(samples 1 1)" == 1
}

test_a_holder_may_be_killed_as_the_tracer_stops() { # long
	for _ in {1..8}; do
		user_mode
		taskset -c 1 bash -c "exec 7<$(fd_of 1); while :; do read -rn1 <&7; done" &
		wait_until samples_reach 1 2 2
		kill -9 $! &
		tracer_off
		wait
	done
	timerlat_on
	echo OSNOISE_WORKLOAD >"$O/options"
	wait_until samples_reach 1 1 5
}

test_it_follows_hotplug() {
	timerlat_on 1,2
	for _ in 1 2 3; do
		echo 0 >$CPU/cpu2/online
		same "$(threads)" timerlat/1
		echo 1 >$CPU/cpu2/online
		wait_until samples_reach 2 1 $(($(samples 2 1) + 5))
	done
	check "$(total 2 migrated)" == 0

	echo NO_OSNOISE_WORKLOAD >"$O/options"
	taskset -c 2 bash -c "exec 7<$(fd_of 2); while :; do read -rn1 <&7; done" 2>/dev/null &
	wait_until samples_reach 2 2 2
	echo 0 >$CPU/cpu2/online
	ends 137 $!
	holds "$SWITCH" 1
}

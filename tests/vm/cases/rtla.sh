# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# osnoise top and hist give true results.
# vm-cpus: 3
# vm-needs: script

ESC=$'\033'

test_top_counts_what_was_injected() {
	exits 0 rtla osnoise top -q -c 1,2 "$(readable_threshold 100)" "$(during 'inject call 1 123; inject mask 1,2 10')"
	check "$(cell out 1 IPI)" == 133
	check "$(cell out 2 IPI)" == 10
	check "$(cell out 1 IRQ)" '>=' 133
	check "$(wc -l <out)" == 5
	has out IPI
	empty err

	exits 0 rtla osnoise top -q -c 1 --no-ipi "$(during 'inject nmi 1 4; inject thread 1 1 9000')"
	check "$(cell out 1 NMI)" == 4
	check "$(cell out 1 Thread)" '>=' 1
	check "$(cell out 1 MaxSingle)" '>=' 8990
	lacks out IPI
}

test_rtla_sends_no_ipi_and_stays_away() {
	launch osnoise top -c 1,2 -t
	has "/proc/$RTLA/status" $'^Cpus_allowed_list:\t0$'
	wait_until total_reaches 2 windows 3
	kill -INT "$RTLA"
	ends 0 "$RTLA"
	for cpu in 1 2; do
		check "$(cell out $cpu IPI)" == 0
		check "$(cell out $cpu Thread)" == 0
	done
	check "$(lines out duration)" '>=' 3
	lacks out "$ESC"
}

test_it_opens_no_event_format_and_no_buffer() {
	launch osnoise hist -c 1
	ls -l "/proc/$RTLA/fd" >fds
	has fds osnoise/totals
	lacks fds 'trace_pipe|format'
	kill -INT "$RTLA"
	ends 0 "$RTLA"

	# As a control, why does read the buffer.
	launch osnoise why -c 1
	ls -l "/proc/$RTLA/fd" >fds
	has fds trace_pipe
	kill -INT "$RTLA"
	ends 0 "$RTLA"
}

test_the_whole_duration_is_measured() {
	exits 0 rtla osnoise top -q -c 1 -d 2.5s
	check "$(cell out 1 Runtime)" '>=' 2499000
	check "$(cell out 1 Period)" '>=' 3
	exits 0 rtla osnoise top -q -c ' 1, 2' -d 20ms
	check "$(cell out 2 Runtime)" '>=' 19990
}

test_any_hit_gives_2() {
	exits 2 rtla osnoise top -q -c 1 -s 2000 --on-start 'shell,command=inject call 1 1 5000'
	check "$(cell out 1 MaxSingle)" '>' 2000
	has out '^osnoise hit stop tracing$'
	exits 2 rtla osnoise hist -c 1 -S 3000 --on-start 'shell,command=inject call 1 4 1000'
	same "$(tail -n 1 out)" "osnoise hit stop tracing"
}

# The gap is still going on when the run is told to end, as the thread that makes the gap sends
# the signal. The sampler is real-time, so that the share for ordinary tasks does not end the gap.
test_a_hit_at_the_very_end_gives_2() {
	launch osnoise top -q -c 1 -s 900000 -P f:1
	# shellcheck disable=SC2016 # for the inner shell
	chrt -f 50 taskset -c 1 bash -c 'kill -INT "$0"; end=$((${EPOCHREALTIME/./} + 1500000))
		while ((${EPOCHREALTIME/./} < end)); do :; done' "$RTLA"
	ends 2 "$RTLA"
}

test_fifo_a_gap_that_never_ends_is_not_explained_by_another() { # long
	launch osnoise top -q -c 1 -s 900000 -P f:1
	inject call 1 1 1000
	rm -f spinning
	chrt -f 50 taskset -c 1 workload spin &
	wait_until test -e spinning
	kill -INT "$RTLA"
	wait_until grep -q 'hit stop tracing' out
	kill $!
	ends 2 "$RTLA"
	same "$(tail -n 1 out)" '  The trace does not have the gap that stopped it.'
}

# The hog comes once the sampler has its priority. One that is given it while it runs on the
# scheduler's share for ordinary tasks keeps the CPU, as nothing makes the scheduler look again.
test_a_cpu_with_no_samples_is_an_error() { # long
	echo -1 >/proc/sys/kernel/sched_rt_runtime_us
	rtla osnoise top -q -c 1,2 -p 10ms --warm-up 3 -d 100ms -P f:1 --json=r.json >out 2>err &
	RTLA=$!
	wait_until total_reaches 1 pid 1
	wait_until total_reaches 1 windows 1
	kill -STOP "$RTLA"
	chrt -f 50 taskset -c 1 workload spin &
	wait_until test -e spinning
	kill -CONT "$RTLA"
	ends 1 "$RTLA"
	has r.json '"verdict":"invalid"'
	echo 950000 >/proc/sys/kernel/sched_rt_runtime_us
	has err '^rtla: CPU 1 has no samples'
	check "$(cell out 2 Period)" '>=' 1
}

# It makes no gap: the sampler is asleep, and then cannot wake.
test_a_sampler_that_is_starved_between_windows_is_no_pass() { # long
	launch osnoise top -q -c 1 -p 4s -r 1000 -P f:1
	wait_until total_reaches 1 windows 1
	chrt -f 50 taskset -c 1 bash -c 'while :; do :; done' &
	sleep 6.5
	kill -INT "$RTLA"
	wait_until test -s out
	kill $!
	ends 1 "$RTLA"
	has err 'CPU 1 was not measured throughout'
}

test_cpus_that_are_not_there() {
	echo 0 >/sys/devices/system/cpu/cpu1/online
	exits 1 rtla osnoise top -c 1,2 -d 1
	has err 'CPU 1 is offline'
	exits 1 rtla osnoise top -c 2,4000 -d 1
	has err 'CPU 4000 does not exist'
	exits 1 rtla osnoise top -c 2 -H 1 -d 1
	has err 'CPU 1 is offline'
	exits 0 rtla osnoise top -q -c all -d 50ms
	same "$(awk '$2 ~ /^#/ { print $1 }' out | xargs)" "0 2"
}

test_hist_keeps_true_statistics_beyond_its_buckets() {
	exits 0 rtla osnoise hist -c 1 -T 300 "$(during 'inject call 1 1 1000; inject call 1 1 80000')"
	check "$(row out over:)" '>=' 1
	check "$(row out count:)" == "$(row out over:)"
	check "$(row out min:)" '>=' 300
	check "$(row out max:)" '>=' 79990
}

test_hist_statistics_do_not_depend_on_the_buckets() {
	exits 0 rtla osnoise hist -c 1 -b 100000 -E 10 -T 100 "$(during 'inject call 1 5 1234')" \
		--on-end "shell,command=cp $O/histogram kernel"
	check "$(row out min:)" == $(($(key kernel 1 min_ns) / 1000))
	check "$(row out max:)" == $(($(key kernel 1 max_ns) / 1000))
	check "$(row out max:)" '>=' 1234
	check "$(awk '/^([0-9]|over)/ { n += $2 } END { print n }' out)" == "$(row out count:)"
}

test_hist_with_no_noise() {
	exits 0 rtla osnoise hist -c 1 -d 100ms -T 100s
	same "$(tail -n 5 out | xargs)" "over: 0 count: 0 min: - avg: - max: -"
}

test_hist_of_ipis_in_nanoseconds() {
	exits 0 rtla osnoise hist -c 1 --ipi-only -n -b 1us -E 9999999 "$(during 'inject call 1 77 50')"
	has out '^# Time unit is nanoseconds \(ns\)$'
	check "$(row out count:)" == 77
	check "$(row out min:)" '>=' 50000
	check "$(awk '/^[0-9]/ { n += $2 } END { print n }' out)" == 77
}

test_a_stopped_reader_loses_nothing() { # long
	launch osnoise top -c 1 -p 100
	kill -STOP "$RTLA"
	inject call 1 5000
	# More entries than the trace buffer holds.
	wait_until total_reaches 1 windows 30000
	kill -INT "$RTLA"
	kill -CONT "$RTLA"
	ends 0 "$RTLA"
	check "$(cell out 1 IPI)" == 5000
	check "$(cell out 1 Period)" '>=' 30000
}

test_options_reach_the_kernel_and_are_undone() {
	echo 7 >"$O/runtime_us"
	echo 9 >"$O/period_us"
	echo 5 >"$O/stop_tracing_total_us"
	echo NO_OSNOISE_WORKLOAD >"$O/options"
	before=$(state)
	for signal in INT TERM; do
		launch osnoise top -q -c 2 -p 100000 -T 1500ns -s 99s -P r:7 -H 0,1
		same "$(cd "$O" && cat cpus {period,runtime,stop_tracing,stop_tracing_total}_us threshold_ns | xargs)" \
			"2 100000 100000 99000000 0 1500"
		same "$(chrt -p "$(total 2 pid)" | sed 's/.*: //' | xargs)" "SCHED_RR 7"
		has "/proc/$RTLA/status" $'^Cpus_allowed_list:\t0-1$'
		kill -$signal "$RTLA"
		ends 0 "$RTLA"
		check "$(cell out 2 Period)" '>=' 1
		same "$(state)" "$before"
	done
}

test_start_actions() {
	exits 0 rtla osnoise top -q -c 1 --on-start 'shell,command=echo a,b' "$(during 'echo c')"
	same "$(head -n 2 out | xargs)" "a,b c"

	exits 1 rtla osnoise top -q -c 1 --on-start 'shell,command=exit 3'
	has err 'on-start command failed with status 3'

	# A load that would go on for ever ends with the run.
	for signal in INT KILL; do
		launch osnoise top -q -c 1 --on-start 'shell,command=sleep 600 & echo $! >load'
		kill -$signal "$RTLA"
		wait_until test ! -e "/proc/$(<load)/exe"
		wait
	done
}

test_top_redraws_in_place_on_a_terminal() { # long
	TERM=xterm script -qec 'stty rows 24 cols 80; rtla osnoise top -c 1,2 -d 3.5s' /dev/null >out
	check "$(lines out "$ESC\[H")" '>=' 2
	check "$(lines out "$ESC\[2J")" == 1
	lacks out "${ESC}c"
	has out "IPI$ESC"
}

test_hist_shows_progress_only_on_a_terminal() { # long
	TERM=xterm script -qec 'rtla osnoise hist -c 1 -d 2.5s >table' /dev/null >terminal
	has terminal 'measuring: +0 00:00:0. \([0-9]+%\)'
	lacks table "$ESC|measuring"
	exits 0 rtla osnoise hist -c 1 -d 1.2s "$(readable_threshold 100)"
	empty err
}

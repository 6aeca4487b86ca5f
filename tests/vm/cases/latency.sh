# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# rtla timerlat: on upstream's tracer in Debian's RT kernel, and elsewhere on ours or the module.
# vm-needs: jq

ON=(-c 1)
! on_upstream || ON+=(--source tracer)

lat() { exits "$1" rtla timerlat "$2" "${ON[@]}" "${@:3}"; }
us_of() { sed -n "s/^ *$1.* \([0-9]*\)\.[0-9][0-9] us.*/\1/p" out | head -n 1; }
on_cpu_1() { echo "--on-start=shell,command=taskset -c 1 inject $*"; }

# A call to a CPU that is on its way into or out of idle needs no IPI.
keep_busy() {
	taskset -c 1 workload spin &
	wait_until test -e spinning
}

test_top_has_upstreams_layout() {
	lat 0 top -q -d 1 -p 10000
	same "$(sed -n 3p out)" "CPU COUNT      |      cur       min       avg       max |      cur       min       avg       max |      cur       min       avg       max"
	has out '^  1 #[0-9 ]{9}( \|[ 0-9]{39}){3}$'
	has out '^-{15}\|-{40}\|-{40}\|-{39}$'
	has out '^ALL #[0-9 ]{6} e0( \| {10}[ 0-9]{29}){3}$'
	lat 0 top -q -d 100ms -k -n
	has out '^  0 00:00:00   \|          IRQ Timer Latency \(ns\)        \|         Thread Timer Latency \(ns\)$'
	has out '^-{15}\|-{40}\|-{39}$'
}

# rteval's command, and what it reads.
test_hist_as_rteval_runs_it() {
	before=$(state)
	launch timerlat hist -P f:95 -u "${ON[@]}" -c 0,1 -E 3500 --dma-latency=0 -p 5000
	same "$(chrt -p "$(pidof timerlatu/1)" | sed 's/.*: //' | xargs)" "SCHED_FIFO 95"
	sleep 0.5
	for _ in 1 2 3; do kill -INT "$RTLA" || true; done
	ends 0 "$RTLA"
	has out '^Index   IRQ-000   Thr-000   Usr-000   IRQ-001   Thr-001   Usr-001$'
	has out '^ALL:        IRQ       Thr       Usr $'
	has out '^[0-9]'
	silent awk '/^[0-9]/ && NF != 7' out
	check "$(awk '/^([0-9]|over:)/ { n += $5 } END { print n }' out)" == "$(awk '/^count:/ { print $5; exit }' out)"
	same "$(state)" "$before"
	exits 1 pidof timerlatu/1
}

test_interrupts_off_is_irq_latency() {
	lat 2 top -q -i 700ms -s 700ms "$(on_cpu_1 irqs_off 1 1 1000000)"
	has out '^timerlat hit stop tracing$'
	has out '^## CPU 1 hit stop tracing, analyzing it ##$'
	check "$(us_of '   IRQ latency:')" '>=' 998000
	grep -A1 '^  Blocking thread:$' out >blocker
	has blocker '^ +inject:[0-9]+ *$'
	has out '^ {16}-> (do_irqs_off|run_job)'
	has out 'Interrupts were off in inject:'
}

test_preemption_off_is_thread_latency() { # long
	for mode in -k -u; do
		lat 2 hist $mode -a 700ms -i 0 --dump-tasks "$(on_cpu_1 preempt_off 1 1 1000000)"
		check "$(us_of 'Thread latency:')" '>=' 998000
		grep -A1 '^  Blocking thread: .*%' out >blocker
		has blocker '^ +inject:[0-9]+ +[0-9.]+ us$'
		# The parts make up the whole, but for the ways in and out.
		parts=$(awk '/ %\)$/ { n += $(NF - 3) } END { printf "%d", n }' out)
		# Upstream's records give the expiry only as well as the host lets two of them agree.
		on_upstream || check "$parts" '<=' $(($(us_of 'Thread latency:') + 2))
		check "$(us_of 'Blocking thread:')" '>=' 500000
		has out '^    \[001\] +inject:[0-9]+$'
		has out '^    Another task may run on this CPU'
		has timerlat_trace.txt 'thread timer_latency +[0-9]{9,} ns$|timer_latency=[0-9]{9,} .* context=1 '
		# Upstream's tracer writes no such line in this kernel, by hand either.
		on_upstream || has timerlat_trace.txt 'stop tracing hit on cpu 1'
	done
}

test_senders_are_named_with_their_ipi() {
	keep_busy
	lat 2 top --aa-only 700ms --on-start 'shell,command=inject stall 1 1 1000000'
	lacks out 'Timer Latency'
	# It may come before the timer's interrupt, or after.
	has out '^  (Previous )?IRQ interference.* [0-9]{7}\.[0-9]{2} us'
	has out ' us  IPI, call of injected_call .*sent by inject, PID [0-9]+, on CPU 0$'
	[[ ! -e timerlat_trace.txt ]]

	lat 0 top --aa-only 1h -d 100ms
	has out '^  Max latency was [0-9]+$'
}

test_upstream_ipis_are_told_from_the_tracers_own() {
	lat 2 top -q -k --limit ipi=0 --json=r.json "$(during 'inject reschedule 1 30')"
	exits 2 rtla report r.json --view why
	check "$(count 'IPI, reschedule from [a-z_]* .injector.')" == 30
	check "$(count IPI)" == $((30 + $(count 'IPI to itself, for latency_fsnotify')))
}

test_ours_senders_of_ipis_that_are_counted_and_stop_it() {
	for mode in -k -u; do
		lat 0 top -q $mode --limit ipi=30 --json=r.json "$(during 'inject reschedule 1 30')"
		is r.json '.cpus[0].ipi_count' 30
	done
	lat 2 top -q --stop-ipi 20 --json=r.json --on-start 'shell,command=inject reschedule 1 20'
	has out '^timerlat hit stop tracing$'
	has out 'IPI, (reschedule .*sent by inject|with no known sender)'
	is r.json '.cpus[0].ipi_count' 20
}

# The call may come at any point of a cycle, and only the last sample follows them all.
test_senders_in_limits_and_saved_results() { # long
	keep_busy
	lat 2 hist --limit user-max=200ms,irq-p50=1h,nmi=2 --json=r.json --html r.html --prometheus r.prom \
		"$(during 'inject nmi 1 2; inject stall 1 1 300000; sleep 0.1')"
	has err 'CPU 1 broke the limit user-max=200ms with .* main cause: IPI, call of injected_call'
	is r.json '[.command, .checks[].verdict, .cpus[0].nmi_count, .cpus[0].noise_ns] | @csv' \
		'"timerlat hist","fail","pass","pass",2,'
	has r.html '<h2>IRQ latency</h2>'
	has r.prom 'timer_latency_seconds_count\{cpu="1",context="user"\} [1-9]'
	mv out table
	exits 2 rtla report r.json
	cmp table out
	exits 0 rtla report r.json --view top --limit thread-max=1h
	has out 'Timer Latency'
	exits 1 rtla report r.json --limit availability=1
	lat 1 top -q -k -d 10ms --limit user-max=1h
}

# A task of its own CPU runs only once the thread has set its timer and sleeps.
test_continue_goes_on_measuring() { # long
	local stall='taskset -c 1 inject irqs_off 1 1 300000'
	lat 0 top -q -T 200ms --no-aa --json=r.json --on-threshold 'shell,command=echo >>hits' \
		--on-threshold continue \
		"$(during "$stall; until [ -s hits ]; do sleep 0.02; done; sleep 1")"
	check "$(wc -l <hits)" '>=' 1
	is r.json '.cpus[0].latency | any(.thread, .user; .last_ns < .histogram.max_ns)' true
}

test_a_slow_action_is_no_starved_thread() { # long
	for mode in -k -u; do
		lat 2 top -q $mode -T 900ms --no-aa --on-threshold 'shell,command=sleep 2.5' \
			"$(on_cpu_1 irqs_off 1 1 1000000)"
		empty err
	done
}

test_fifo_a_starved_thread_is_no_pass() { # long
	for mode in -k -u; do
		launch timerlat top -q "${ON[@]}" $mode --limit thread-max=1500ms
		rm -f spinning
		chrt -f 99 taskset -c 1 workload spin &
		wait_until test -e spinning
		kill -INT "$RTLA"
		code=0
		wait "$RTLA" || code=$?
		((code == 1 || code == 2)) || fail "exit $code, not 1 or 2: $(cat out err)"
		kill -9 $!
		wait
	done
}

test_ours_a_user_thread_that_does_not_come_back_is_no_pass() {
	launch timerlat top -q "${ON[@]}" -U
	taskset -c 1 bash -c "exec 7<$O/per_cpu/cpu1/timerlat_fd; for _ in 1 2 3; do read -rn1 <&7; done
		touch busy; while :; do :; done" &
	wait_until test -e busy
	kill -INT "$RTLA"
	ends 1 "$RTLA"
	has err 'CPU 1 was not measured throughout'
}

test_ours_loses_nothing_while_the_reader_is_stopped() { # long
	launch timerlat hist "${ON[@]}" -k -p 100 -E 100000 --json=r.json
	kill -STOP "$RTLA"
	before=$(total 1 windows)
	# More than a trace buffer holds.
	until total_reaches 1 windows $((before + 30000)); do
		echo @alive >/dev/ttyS1
		sleep 1
	done
	kill -INT "$RTLA"
	kill -CONT "$RTLA"
	ends 0 "$RTLA"
	lacks out missed
	is r.json '.cpus[0].latency | [.irq, .thread | .histogram | .count, .over + (.buckets.count | add)] | unique | length' 1
	check "$(jq '.cpus[0].latency.irq.histogram.count' r.json)" '>=' 29999
}

test_a_killed_run_leaves_no_thread() {
	before=$(state)
	launch timerlat top -q "${ON[@]}" -T 1h
	pidof timerlatu/1
	kill -9 "$RTLA"
	wait_until eval '! pidof timerlatu/1'
	lat 0 top -q -d 10ms
	same "$(state)" "$before"
}

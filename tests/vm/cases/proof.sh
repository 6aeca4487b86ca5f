# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What a live run must prove before it passes, and whom it must not accuse.
# vm-needs: jq

WHY=$T/instances/osnoise_why

top() { exits "$1" rtla osnoise top -q -c 1 "${@:2}"; }
hog() { echo "taskset -c 1 inject preempt_off 1 1 ${1}000"; }

start() {
	rm -f spinning
	taskset -c 1 "$@" &
	TASK=$!
	wait_until test -e spinning
}

test_a_stopped_trace_of_causes_is_invalid_and_the_heading_has_the_totals() {
	why() {
		exits "$1" rtla osnoise why -c 1 -T 100 --limit cause:injected_call=50 --json=r.json \
			"$(during "$2; inject call 1 50")"
		has out '; 50 IPIs arrived$'
	}
	why 0 true
	why 1 "echo 0 >$WHY/tracing_on"
	has err "another program wrote to $WHY/tracing_on"
	has out ' 50 of the IPIs are in no cause'

	# That is enough by itself.
	jq '.evidence.instrument.state = "checked"' r.json >edited.json
	exits 1 rtla report edited.json
	has err 'the causes on CPU 1 lack 50 of its 50 IPIs'
}

test_a_change_is_seen_even_if_it_is_taken_back() {
	meddle=$(during "echo 900000 >$THRESH; sleep 0.1; $(hog 150); echo 0 >$THRESH")
	top 1 -p 20ms --limit max-single=1h "$meddle"
	has err "verdict: invalid: .*another program wrote to $THRESH"
	top 0 -p 20ms "$meddle"
	has err "^rtla: warning: another program wrote to $THRESH"

	# Nor does another's stop fail the run.
	top 1 --limit max-single=1h --on-start "shell,command=echo 1 >$O/stop_tracing_ipi; inject call 1 5"
	top 0 --limit max-single=1h "$(during "echo a note >$WHY/trace_marker; cat $O/totals $WHY/trace")"
}

test_without_inotify_a_lasting_change_is_still_seen() {
	limit=/proc/sys/fs/inotify/max_user_instances
	old=$(<$limit)
	echo 0 >$limit
	top 0 -d 50ms --limit ipi=0
	cp err quiet
	top 1 --limit ipi=0 "$(during "echo 7 >$THRESH")"
	echo "$old" >$limit
	has quiet 'not checked: changes to the tracer .inotify'
	has err "another program changed $THRESH"
}

test_a_limit_below_the_threshold_is_invalid() {
	for limit in noise=10us max-noise=10us max-single=0 availability=99.9; do
		top 1 -T 50s --no-anatomy --limit $limit "$(during "$(hog 200)")"
		has err 'it is below the threshold'
	done
}

test_builtin_a_gap_that_begins_in_a_record_and_outlasts_the_run_is_counted() {
	launch osnoise top -q -c 1 -p 10s -r 10s --no-anatomy --limit max-single=900ms
	inject slow_record 1 1 1000000
	kill -INT "$RTLA"
	ends 2 "$RTLA"
	inject quick_records
	has err '^rtla: CPU 1 broke the limit max-single=900ms '
}

# The guest has no interrupt without a tracepoint, so rtla is shown a file that has one.
test_an_untraced_interrupt_voids_only_the_limits_on_it() {
	cat /proc/interrupts >real
	show() { { cat real; echo "HVS: 0 $1 Hyper-V stimer0 interrupts"; } >"$2"; }
	run() {
		show 5 interrupts
		show 255 later
		mount -o bind interrupts /proc/interrupts
		rtla osnoise top -q -c 1 --no-anatomy "${@:2}" "$(during 'cat later >interrupts')" >out 2>err &
		wait $! && code=0 || code=$?
		umount /proc/interrupts
		check "$code" == "$1"
	}
	run 1 --limit irq=100000 --json=r.json
	has err 'CPU 1 took 250 IRQs that were not counted ./proc/interrupts: HVS \+250'
	is r.json '.cpus[0].uncounted | [.irqs, .rows.HVS] | @csv' 250,250
	run 1 --limit max-single=1h --guest-only
	run 0 --limit max-single=1h,ipi=0
	has err '^rtla: warning: CPU 1 took 250 IRQs'
}

test_a_hidden_proc_interrupts_is_listed_as_not_checked() {
	mount -o bind /dev/null /proc/interrupts
	rtla osnoise top -q -c 1 -d 50ms --limit ipi=0 --json >out 2>err || true
	umount /proc/interrupts
	is out '[.verdict, .evidence.interrupts.state, .cpus[0].own_ipis] | @csv' '"pass","not checked",'
	has err '^rtla: not checked: /proc/interrupts'
}

test_the_user_space_sampler_counts_row_by_row() {
	cat /proc/interrupts >real
	rows() { sed "s/^LOC:.*/LOC: 0 $1 Local timer/" real; [[ ! $2 ]] || echo "99: 0 $2 eth0"; }
	rows 100 9000000 >up
	rows 600 '' >down
	rows 1100 9000000 >up-again
	for pair in up:down down:up-again; do
		cp "${pair%:*}" interrupts
		mount -o bind interrupts /proc/interrupts
		rtla osnoise top -q -c 1 --source user --limit irq=1000,ipi=0 --json \
			"$(during "cat ${pair#*:} >interrupts")" >out 2>err || true
		umount /proc/interrupts
		is out '[.cpus[0].irq_count, .checks[].verdict] | @csv' '500,"invalid","pass"'
	done
}

test_a_misspelt_cause_is_warned_of() {
	top 2 --limit cause:ipi=0,cause:injected_cal=0,cause:injected_work=0,cause:ttyS1=0,cause:bash=0 \
		"$(during 'inject call 1 3')"
	has err 'cause:ipi=0 with 3;'
	has err "cause:injected_cal=0 may be misspelt: .* the nearest is 'injected_call'"
	check "$(lines err misspelt)" == 1
}

test_a_daemon_is_invalid_and_is_ended() {
	top 1 -d 1h --limit ipi=20 --json=r.json -- bash -c 'setsid workload spin & until [ -e spinning ]; do :; done'
	has err 'only the thread bash:[0-9]+ was measured on CPU 1, and after its end the work went on in workload:'
	check "$(jq '.cpus[0].unmeasured_ns' r.json)" '>' 3000000000000
	exits 1 pidof workload

	# A program that finishes is measured in full, and an action's daemon is not the program's.
	top 0 -d 1h --limit ipi=1000 --on-start 'shell,command=setsid sleep 1000 & touch left' -- \
		bash -c 'until [ -e left ]; do :; done'
	pidof sleep >sleeper
	kill "$(<sleeper)"
}

test_a_thread_that_only_supervises_is_measured_only_if_the_user_chose_it() {
	top 1 -d 1 --limit ipi=1000 -- workload supervises 100
	has err 'it waited while the program worked in workload:'
	start workload supervises 100
	top 0 -d 1 --limit ipi=1000 --pid $TASK
	lacks err warning
}

test_fifo_a_thread_that_starves_the_task_to_the_end_is_named() {
	start workload spin
	cp /usr/bin/workload hog
	launch osnoise why --pid $TASK --limit cause:hog=0 --json=r.json
	rm spinning
	chrt -f 5 taskset -c 1 ./hog spin &
	wait_until test -e spinning
	kill -INT "$RTLA"
	ends 2 "$RTLA"
	has err 'main cause: thread hog:'
	lacks err warning
	is r.json '.cpus[0] | .traced.threads == .thread_count' true
}

test_a_child_that_rtla_inherits_is_not_the_programs() {
	exits 0 bash -c 'sleep 1000 & echo $! >helper; exec rtla osnoise top -q -c 1 --limit ipi=1000 -- workload calls 9'
	kill "$(<helper)"
}

test_an_orphan_that_takes_over_from_a_sleeping_thread_is_no_pass() {
	taskset -c 1 escape orphan-sleep &
	TASK=$!
	wait_until test -e spinning
	launch osnoise top -q --pid "$TASK" --limit ipi=100000
	kill -USR1 "$TASK"
	wait_until test -e changed
	kill -INT "$RTLA"
	ends 1 "$RTLA"
	# shellcheck disable=SC2046 # the orphan too
	kill -9 $(pidof escape)
	has err 'only the thread escape:[0-9]+ was measured on CPU 1, and while it slept'
}

# The kernel charges the interrupts to the thread, so the program's CPU time exceeds its own work.
test_a_stranger_that_uses_the_cpu_while_a_lone_thread_sleeps_is_no_escape() {
	mkfifo never
	rtla osnoise top -q -c 1 --limit ipi=100000 -- bash -c \
		': >spinning; until [ -e enough ]; do :; done; echo $$ >pid; read -r <>never' >out 2>err &
	RTLA=$!
	wait_until test -e spinning
	inject call 1 10 20000
	touch enough
	wait_until test -s pid
	wait_until grep -q 'State:.S' "/proc/$(<pid)/status"
	taskset -c 1 inject preempt_off 1 10 20000
	kill -INT "$RTLA"
	ends 0 "$RTLA"
	lacks err warning
}

test_why_says_which_thread_was_measured() {
	rtla osnoise why -c 1 -- escape thread-join >out 2>err &
	RTLA=$!
	wait_until test -e spinning
	kill -USR1 "$(pidof escape)"
	wait_until test -e changed
	kill -INT $RTLA
	ends 0 $RTLA
	has err '^rtla: warning: only the thread escape:[0-9]+ was measured .* in escape:[0-9]+; .*--pid'
	lacks out taskset

	# Here both want the CPU, and the one that is not measured is the other's noise.
	rm spinning changed
	rtla osnoise why -c 1 -- workload crowds 3 >out 2>err &
	RTLA=$!
	wait_until test -e spinning
	kill -USR1 "$(pidof workload)"
	wait_until test -e "done"
	kill -INT $RTLA
	ends 0 $RTLA
	has out 'thread workload:[0-9]+, the program.s own sibling'
	has out 'Try: rtla osnoise why --pid THREAD_ID'
	lacks out taskset
}

test_the_measured_thread_is_not_its_own_cause() {
	start workload forks 40
	exits 0 rtla osnoise why -c 1 --pid $TASK --json \
		"$(during "kill -USR1 $TASK; until [ -e done ]; do sleep 0.02; done")"
	check "$(jq '.cpus[0].workload.page_faults' out)" '>=' 1
	check "$(jq '.cpus[0].ipi_count' out)" '>=' 40
	is out "[.cpus[0].causes[] | select(.kind == \"thread\" and .number == $TASK)] | length" 0
}

test_a_watched_thread_has_no_threshold() {
	start workload spin
	exits 2 rtla osnoise top -q --pid $TASK --limit max-single=0 --json=r.json "$(during 'inject reschedule 1 5')"
	is r.json '[.settings.threshold_ns, .cpus[0].workload.times_are_lower_bounds] | @csv' 1,true
	has out 'times are lower bounds'
}

test_our_threads_keep_off_a_poller_when_every_cpu_is_measured() {
	workload polls &
	wait_until test -e spinning
	launch osnoise why --pid $! --json=r.json
	for pid in $(total 0 pid) $(total 1 pid) $RTLA; do
		has "/proc/$pid/status" $'^Cpus_allowed_list:\t0$'
	done
	wait_until total_reaches 1 windows 1
	kill -INT "$RTLA"
	ends 0 "$RTLA"
	is r.json '.cpus[1] | [.thread_count, .workload.involuntary_switches, .housekeeping] | @csv' 0,0,false
	check "$(jq '[.cpus[0].causes[] | select(.kind == "tick" or .kind == "thread")] | length' r.json)" '>=' 1
	has out 'This is a housekeeping CPU'
	lacks out 'nohz_full=0|taskset|isolation -c 0'
}

test_rtla_keeps_off_an_isolated_cpu_that_it_does_not_measure() {
	launch osnoise top -q -c 0 -p 20ms -r 5ms
	has "/proc/$RTLA/status" $'^Cpus_allowed_list:\t0$'
}

test_a_busy_thread_is_warned_of_before_the_loop_runs() {
	start workload spin
	exits 0 rtla osnoise why -c 1 -T 100 "$(during 'cp err early; sleep 0.3')"
	has early "^rtla: workload:$TASK is busy on CPU 1, .* use --pid $TASK$"
	has out "Try: rtla osnoise why --pid $TASK$"
	lacks out taskset
	has out "^  rtla's own set-up and clean-up sent CPU 1 [1-9][0-9]+ IPIs"
}

ipis() { awk '$1 ~ /^(CAL|RES|IWI):/ { n += $3 } END { print n }' /proc/interrupts; }

test_our_own_ipis_are_reported() { # long
	start workload spin
	for command in top why; do
		before=$(ipis)
		exits 0 rtla osnoise $command -q --pid $TASK --json=r.json --on-end 'shell,command=cp r.json early.json' \
			"$(during 'inject call 1 25')"
		own=$(($(ipis) - before - 25))
		check "$own" '>' 100
		is r.json '.cpus[0] | [.ipi_count, .own_ipis] | @csv' "25,$own"
		is early.json '.cpus[0] | [.ipi_count, .own_ipis < '$own'] | @csv' 25,true
		has out "^  rtla's own set-up and clean-up sent CPU 1 $own IPIs"
	done

	# A file that an end action has taken away is not made again.
	top 0 -d 10ms --json=r.json --on-end 'shell,command=mv r.json kept.json'
	[[ -s kept.json && ! -e r.json ]]
}

test_a_cpu_whose_tick_had_stopped_is_not_told_to_stop_it() {
	start workload spin
	exits 0 rtla osnoise why --pid $TASK "$(during 'inject timers 1 1 3; inject softirq 1 3')"
	has out 'timer injected_timer'
	lacks out 'PERIODIC|nohz_full='
}

test_timerlats_user_threads_are_locked_in_memory() {
	launch timerlat top -q -c 1 -p 20000
	! grep -q libasan "/proc/$RTLA/maps" || skip "ASan makes mlockall() do nothing"
	has "/proc/$(total 1 pid)/status" '^VmLck:[[:space:]]+[1-9]'
}

test_a_name_with_a_newline_is_one_name() {
	cp /usr/bin/inject $'a\nb'
	exits 0 rtla osnoise why -c 1 -T 100 --limit cause:injected_call=3 "$(during './a?b call 1 3')"
	has out '^ +3 sent by a\?b, PID'
}

test_the_metrics_follow_a_step_of_the_clock() {
	now=$(date +%s)
	top 0 --prometheus r.prom "$(during "date -s @$((now + 86400)) >/dev/null")"
	date -s "@$now" >/dev/null
	check "$(awk '/^rtla_osnoise_updated_timestamp/ { print $2 }' r.prom)" '>=' $((now + 86400))
}

# The control leaves the tracer tainted, so this comes last.
test_builtin_ending_timerlats_user_threads_taints_nothing() {
	for _ in 1 2 3 4; do exits 0 rtla timerlat top -q -c 1 -d 50ms; done
	by_hand
	lacks "$T/trace" tainted
	move_sampler 1 0
	wait_until grep -q tainted "$T/trace"
}

# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# When things happened, on a live run. host/incidents.sh has what needs no kernel.
# vm-needs: jq

ON=(-c 1)
! on_upstream || ON+=(--source tracer)

# In jq: an incident's wall-clock time in microseconds, and the injected calls with their times.
# shellcheck disable=SC2016 # jq's variables
DEFINITIONS='def wall_us: (.time[0:19] + "Z" | fromdate) * 1e6 + (.time[20:26] | tonumber);
	def calls: [.incidents[] | . as $incident | .causes[] | select(.name | test("injected_call")) |
		. + {wall_us: (($incident | wall_us) + .offset_ns / 1e3 | floor),
		     at_ns: ($incident.monotonic_ns + .offset_ns)}] | sort_by(.at_ns);'
query() { jq -r "$DEFINITIONS $1" r.json; }

# timed FILE COMMAND...: a line for the file "script", which notes the wall clock around COMMAND.
timed() { echo "echo \${EPOCHREALTIME/./} >$1.before; ${*:2}; echo \${EPOCHREALTIME/./} >$1.after"; }

# within NAME MICROSECONDS: a time lies between the two that "timed" noted, to a millisecond.
within() {
	check "$2" '>=' $(($(<"$1.before") - 1000))
	check "$2" '<=' $(($(<"$1.after") + 1000))
}

test_the_wall_clock_time_is_right_on_both_sides_of_a_step() {
	{
		timed first 'echo call 1 1 200000 >/proc/inject'
		echo "date -s @\$((EPOCHSECONDS + 86400)) >/dev/null; sleep 0.2"
		timed second 'echo call 1 1 300000 >/proc/inject'
	} >script
	exits 0 rtla osnoise why "${ON[@]}" -T 1000 -r 10s --incidents 1000 --json=r.json "$(during 'bash script')"
	same "$(query 'calls | length')" 2
	within first "$(query 'calls[0].wall_us')"
	within second "$(query 'calls[1].wall_us')"
	check "$(query 'calls | (.[1].at_ns - .[0].at_ns) / 1e9 | floor')" '<' 3600
	same "$(query 'calls[1] | [.kind, .culprit.comm, .culprit.cpu, .duration_ns >= 299e6] | join(" ")')" \
		'call bash 0 true'
	is r.json '.incidents | map(.duration_ns) | . == (sort | reverse)' true
	is r.json '.incidents | all(.duration_ns == (.causes | map(.duration_ns) | add))' true
	has out '^    At 2[0-9-]{9}T[0-9:.]{15}Z \(monotonic [0-9.]+ s\), on CPU 1, a gap of [0-9.]+ us$'

	sed -n '/The worst incidents/,$p' out >live
	exits 0 rtla report r.json
	sed -n '/The worst incidents/,$p' out | diff live -
}

test_top_lists_incidents_only_if_it_records_causes() {
	ipi=$(during 'inject call 1 1 200000')
	exits 0 rtla osnoise top -q "${ON[@]}" -T 1000 --json=r.json "$ipi"
	lacks out incidents
	is r.json .incidents null
	for option in --limit=ipi=100 --incidents=20; do
		exits 0 rtla osnoise top -q "${ON[@]}" -T 1000 $option --json=r.json "$ipi"
		has out '^      at .* IPI, call of injected_call .*, sent by inject, PID [0-9]+, on CPU 0$'
		check "$(query '.incidents | length')" '<=' 20
	done
	exits 1 rtla osnoise top -c 1 --source user --incidents 5
	has err 'cannot see what ran'
}

test_ours_the_timeline_has_each_ipi_and_outlives_a_kill() {
	exits 0 rtla osnoise top -q -c 1 -T 200 --incidents 0 --timeline t.json "$(during 'inject call 1 25 300')"
	is t.json '.traceEvents | map(select(.name | test("^IPI, call of injected_call"))) | length' 25
	is t.json '.traceEvents | map(select(.args.comm == "inject")) | length' 25
	is t.json '.traceEvents | map(select(.ph == "s").id) == map(select(.ph == "f").id)' true

	launch osnoise top -q -c 1 -T 200 --timeline killed.json
	inject call 1 3 300
	saved() { (($(lines killed.json '"kind":"call"') == 3)); }
	wait_until saved
	kill -9 "$RTLA"
	ends 137 "$RTLA"
	saved
	exits 0 rtla osnoise top -q -c 1 -d 10ms
}

# The task is still there at the end, so that its policy can be read.
test_tracer_timerlat_explains_its_worst_cycles_without_stopping() {
	mkfifo never
	{
		timed blocked 'echo preempt_off 1 1 400000 >/proc/inject'
		echo 'touch done; read -r <>never'
	} >script
	launch timerlat top -q "${ON[@]}" -k -p 10000 -s 300ms --incidents 3 --json=r.json
	taskset -c 1 chrt -r 7 bash script &
	blocker=$!
	wait_until test -e 'done'
	sleep 0.3
	kill -INT "$RTLA"
	ends 0 "$RTLA"

	is r.json '[.stop, (.incidents | length)] | tojson' '[null,3]'
	jq "[.incidents[] | select(.cycle.blocking_thread.pid == $blocker)] | {incidents: .[0:1]}" r.json >worst
	is worst '.incidents[0].cycle.blocking_thread | [.comm, .policy, .priority] | join(" ")' 'bash SCHED_RR 7'
	is worst '.incidents[0].cycle | .thread_latency_ns >= 389e6 and .blocking_thread.duration_ns >= 2e8' true
	is worst '.incidents[0].cycle.blocking_thread.stack | any(test("do_preempt_off|run_job"))' true
	mv r.json whole.json
	mv worst r.json
	within blocked "$(query '.incidents[0] | wall_us + .cycle.irq_latency_ns / 1e3 + 10000 | floor')"

	has out "^      blocking thread bash:$blocker \(SCHED_RR, priority 7\), for [0-9.]+ us$"
	sed -n '/The worst incidents/,$p' out >live
	exits 0 rtla report whole.json
	sed -n '/The worst incidents/,$p' out | diff live -
}

test_tracer_a_stop_shows_the_priority_of_a_blocking_thread_that_has_gone() {
	exits 2 rtla timerlat top -q "${ON[@]}" -T 700ms -t \
		'--on-start=shell,command=taskset -c 1 chrt -f 42 inject preempt_off 1 1 1000000'
	has out '^    The timer interrupted inject:[0-9]+ \((real-time|SCHED_FIFO), priority 42\)\.$'
	stopped=$(sed -n 's/^ *Thread latency: *\([0-9]*\)\..*/\1/p' out)

	exits 0 rtla timerlat top --input timerlat_trace.txt --json=r.json
	check "$(query '.incidents[0].cycle.thread_latency_ns / 1000 | floor')" '>=' $((stopped - 1))
	is r.json '.incidents[0].cycle.blocking_thread.comm' inject
	exits 0 rtla osnoise why -i timerlat_trace.txt
	has out '  thread inject:[0-9]+$'
}

test_senders_a_kworker_is_named_with_its_work_and_who_queued_it() {
	exits 0 rtla osnoise why "${ON[@]}" -T 1000 -r 10s --json=r.json "$(during 'inject relay 1 6')"
	is r.json '[.cpus[0].causes[] | select(.name | test("injected_call")).culprits[] |
		    select((.comm | test("^kworker/0")) and (.work | test("^injected_relay")) and
			   .queued_by.comm == "inject").count] | add' 6
	has out '^ +It was running the work injected_relay .injector., queued by inject, PID [0-9]+, on CPU 0\.$'
}

# Which pages are copied after a fork depends on whether the parent or the child writes first.
test_fifo_a_senders_stacks_are_summed_up_by_what_it_was_doing() {
	exits 0 rtla osnoise why -c 1 -T 1000 -P f:1 --stacks --json=r.json "$(during 'provoke fork 5')"
	activity() {
		query ".cpus[0].causes[] | select(.name == \"flush_tlb_func\").activities[] | select(.name == \"$1\").count"
	}
	check "$(activity munmap)" == 5
	check "$(activity fork)" == 5
	check "$(activity 'copy-on-write fault')" == $(($(count 'IPI, call of flush_tlb_func') - 10))
	check "$(activity 'copy-on-write fault')" '>=' 1
	has out '^ +During: .*copy-on-write fault [0-9]+'
}

# Some of these arrive while the sampler is reporting the one before.
test_each_call_of_a_burst_is_in_an_incident() { # long
	echo 'for _ in {1..100}; do echo call 1 3 300 >/proc/inject; done' >script
	exits 0 rtla osnoise why "${ON[@]}" -T 200 -r 10s --incidents 10000 --json=r.json "$(during 'bash script')"
	same "$(query 'calls | map(.count) | add')" 300
}

# The host may hold the guest up for any time, so the period is judged by when the calls did come.
test_a_cause_that_recurs_shows_its_period() { # long
	exits 0 rtla osnoise why "${ON[@]}" -T 200 -r 10s --incidents 10000 --json=r.json "$(during 'provoke beat 9')"
	same "$(query 'calls | length')" 27
	# shellcheck disable=SC2016 # jq's variables
	worst_ms=$(query 'calls as $calls | [range(6; 27; 3) | $calls[.].at_ns - $calls[. - 3].at_ns - 5e8 | fabs] |
			  max / 1e6 | floor')
	((worst_ms <= 20)) || skip "the host made a call $worst_ms ms late"
	period=$(query '.cpus[0].causes[] | select(.name | test("injected_call")).period_ns / 1e6 | round')
	check "$period" '>=' 490
	check "$period" '<=' 510
	has out "^ +It recurs every (49|50|51)[0-9] ms\.$"
}

test_senders_a_baseline_fails_a_new_cause_and_a_higher_count() {
	why() { exits "$1" rtla osnoise why "${ON[@]}" -T 1000 -r 10s --allow hardware,tick,timer,softirq "$(during "$2")" "${@:3}"; }
	why 0 'inject call 1 10' --limit ipi=10 --json=good.json
	why 0 'inject call 1 10' --baseline good.json --limit new-causes=0
	why 2 'inject call 1 10; inject reschedule 1 1' --baseline good.json --limit new-causes=0
	has err 'broke the limit new-causes=0 with 1; main cause: IPI, reschedule'
	why 2 'inject call 1 5000' --baseline good.json --limit ipi=+10% --json=r.json
	has err 'broke the limit ipi=\+10% with 5000, where the baseline allows [0-9]+'
	exits 2 rtla report r.json

	cp /usr/bin/inject monitor
	why 0 'inject call 1 3; ./monitor call 1 20' --limit ipi=3 --allow sender:monitor
	why 2 'inject call 1 4; ./monitor call 1 20' --limit ipi=3 --allow sender:monitor
	has err 'with 4; main cause: .*sent by inject'
}

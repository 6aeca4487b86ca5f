# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# --on-threshold continue. On Debian's RT kernel, "tracer" is upstream's, which pauses at a stop.
# vm-needs: jq trace-cmd

CONTINUE=(--on-threshold continue)
SLOW=(--on-threshold 'shell,command=sleep 0.3')

stops_are() { [[ -e stops ]] && (($(wc -l <stops) == $1)); }
ready() { grep -q stopped=0 "$O/owner"; }

# stop_times COUNT COMMAND...: run a command that makes one stop, and wait for its actions.
stop_times() {
	for ((round = 1; round <= $1; round++)); do
		"${@:2}"
		wait_until stops_are $round
		wait_until ready
	done
	kill -INT "$RTLA"
}

test_ours_every_ipi_is_counted_through_the_stops() {
	for command in "osnoise top -q $(readable_threshold 100)" 'timerlat top -q -p 50000' 'timerlat top -q -k -p 50000'; do
		read -ra words <<<"$command"
		# An idle CPU may run a call with no IPI. Beside osnoise's sampler a second task would
		# only start the tick, whose events a slow guest cannot read as fast as they come.
		if [[ $command == timerlat* && ! -e spinning ]]; then
			taskset -c 1 workload spin &
			wait_until test -e spinning
		fi
		exits 2 rtla "${words[@]}" -c 1 --stop-ipi 1 "${SLOW[@]}" "${CONTINUE[@]}" --limit ipi=150 \
			--json=r.json --junit r.xml --html r.html --prometheus r.prom \
			"$(during 'inject call 1 150; sleep 0.5; inject call 1 150')"
		lacks err 'the causes lack'
		is r.json '.cpus[0] | [.ipi_count >= 300, .unmeasured_ns, (.causes[] |
			select(.name == "injected_call [injector]").count)] | @csv' true,0,300
		stops=$(jq .stops r.json)
		check "$stops" '>=' 1
		check "$(lines out '^  Stop [0-9]+ at ')" == "$stops"
		has err "continued after $stops stops?; unmeasured time: 0 ns$"
		has r.xml "name=\"stops\" value=\"$stops\""
		has r.xml 'name="unmeasured_ns" value="0"'
		has r.html "continued after $stops stop"
		has r.prom "^rtla_osnoise_stops_total $stops$"
		has r.prom '^rtla_osnoise_unmeasured_seconds.cpu="1". 0.0+$'
		exits 0 rtla report r.json --limit ipi=1000,cause:injected_call=300
		has err "continued after $stops stop"
		alive
	done
}

test_ours_a_watched_task_is_counted_through_the_stops() {
	taskset -c 1 workload spin &
	wait_until test -e spinning
	launch osnoise why --pid $! --incidents 0 --stop-ipi 10 --on-threshold 'shell,command=echo >>stops' \
		"${CONTINUE[@]}" --limit ipi=30,cause:injected_call=30
	stop_times 3 inject call 1 10
	ends 0 "$RTLA"
	has out '; 30 IPIs arrived$'
	check "$(lines out '^      .* IPI, call of injected_call .injector., sent by inject')" == 3
}

test_the_user_space_sampler_counts_through_the_stops() {
	exits 2 rtla osnoise top -q -c 1 --source user -s 1 "${SLOW[@]}" "${CONTINUE[@]}" --json \
		--limit ipi=150 "$(during 'inject call 1 300 10')"
	is out '[.cpus[0].ipi_count, .stops > 0, .cpus[0].under_measured] | @csv' 300,true,false
}

test_upstream_a_tracer_that_pauses_cannot_pass() {
	for command in 'osnoise top -q -T 100' 'timerlat top -q -p 5000'; do
		read -ra words <<<"$command"
		soak() {
			exits "$1" rtla "${words[@]}" --source tracer -c 1 --stop-ipi 1 "${SLOW[@]}" \
				"${CONTINUE[@]}" --json=r.json "$(during 'inject call 1 30; sleep 1')" "${@:2}"
		}
		soak 1 --limit ipi=100000
		has err 'verdict: invalid: .* measures nothing during a stop'
		check "$(jq .stops r.json)" '>=' 1
		check "$(jq '.cpus[0].unmeasured_ns' r.json)" '>=' 300000000
		has out 'IPI, call of injected_call .*sent by inject'
		soak 0
		has err '^rtla: warning: .* measures nothing during a stop'
	done
}

# With a limit the trace of the causes goes on through a stop, and without one it is turned off.
test_ours_each_stop_has_its_analysis_trace_and_environment() { # long
	for limit in --no-ipi --limit=ipi=1000; do
		rm -f stops ./*.txt
		before=$(date +%s)
		# shellcheck disable=SC2016 # for the action's shell
		launch osnoise top -q -c 1 -T 100 -s 2s "$limit" -t 'stop-%n.txt' --on-threshold 'trace,file=%t.txt' \
			--on-threshold 'shell,command=echo $RTLA_STOP_NUMBER $RTLA_STOP_CPU $RTLA_STOP_REASON $RTLA_STOP_VALUE $RTLA_STOP_TIME >>stops' \
			"${CONTINUE[@]}"
		disturb() { if ((round == 1)); then inject call 1 1 2100000; else inject thread 1 1 2100000; fi; }
		stop_times 2 disturb
		ends 0 "$RTLA"

		sed -n '/^  Stop 1 /,/^  Stop 2 /p' out >first
		sed -n '/The worst incidents/q; /^  Stop 2 /,$p' out >second
		has first ' 2[0-9]{6}\.[0-9]{3}  IPI, call of injected_call'
		has second 'work injected_work'
		lacks second 'injected_call'
		check "$(lines stop-1.txt 'stop tracing hit')" == 1
		check "$(lines stop-2.txt 'stop tracing hit')" == 2

		read -r number cpu reason value time < <(tail -n 1 stops)
		same "$number $cpu $reason" '2 1 single'
		check "$value" '>=' 2099000000
		check "$(date -u -d "${time:0:10} ${time:11:8}" +%s)" '>=' "$before"
		cmp stop-2.txt "$time.txt"
		has out "^  Stop 2 at $time: CPU 1 hit --stop, at $((value / 1000)) us$"
	done
}

# A rival on the CPU makes one stop after another.
test_ours_a_stop_is_not_printed_within_the_line_of_its_action() { # long
	taskset -c 1 workload spin &
	# shellcheck disable=SC2016 # for the action's shell
	exits 2 rtla osnoise top -q -c 1 -T 100 -s 500 --on-threshold \
		'shell,command=if [ $RTLA_STOP_NUMBER = 1 ]; then printf one; else echo " two"; false; fi' "${CONTINUE[@]}"
	has out '^one two$'
	same "$(lines out '^  Stop 1 at ')" 1
}

test_ours_a_lone_stop_is_printed_while_the_run_goes_on() { # long
	launch osnoise top -q -c 1 -T 100 --stop-ipi 1 --on-threshold shell,command=true "${CONTINUE[@]}"
	inject call 1 1
	wait_until grep -q '^  Stop 1 at ' out
	kill -INT "$RTLA"
	ends 0 "$RTLA"
	same "$(lines out '^  Stop 1 at ')" 1
}

test_ours_each_timerlat_stop_has_its_analysis() {
	launch timerlat top -q -c 1 -p 20000 -T 900000 --on-threshold 'shell,command=echo >>stops' \
		"${CONTINUE[@]}" --limit irq-max=1h
	stop_times 2 taskset -c 1 inject preempt_off 1 1 1000000
	ends 0 "$RTLA"
	check "$(lines out '^ +inject:[0-9]+ +[0-9]{6,}\.[0-9]+ us$')" == 2
	lacks out '^## CPU'
}

test_ours_one_window_makes_one_total_stop_and_is_not_cut() {
	launch osnoise top -q -c 1 -p 10s -r 10s -T 1s -S 1s --on-threshold 'shell,command=echo >>stops' \
		"${CONTINUE[@]}" --json=r.json
	inject call 1 1 1100000
	wait_until stops_are 1
	wait_until ready
	inject call 1 1 1100000
	kill -INT "$RTLA"
	ends 0 "$RTLA"
	# No window may be longer than 10 s, so a slow guest needs more than one.
	windows=$(jq '.cpus[0].windows' r.json)
	check "$windows" '<=' "$(jq '.cpus[0].runtime_ns / 1e10 | ceil' r.json)"
	check "$(jq .stops r.json)" '<=' "$windows"
	is r.json '.stops > 0 and .cpus[0].noise_ns > 2000000000' true
}

test_ours_a_gap_that_hits_two_limits_is_one_stop() {
	launch osnoise top -q -c 1 -p 10s -r 10s -T 1s -s 1s -S 1s --stop-ipi 1 \
		--on-threshold 'shell,command=echo >>stops' "${CONTINUE[@]}" --json=r.json
	stop_times 1 inject call 1 1 1100000
	ends 0 "$RTLA"
	is r.json .stops 1
}

test_ours_a_stop_is_acted_on_once_if_the_reader_has_gone() {
	rtla osnoise top -q -c 1 --stop-ipi 1 --on-start 'shell,command=inject call 1 1' \
		--on-threshold 'shell,command=echo >>stops; echo; until [ -e gone ]; do sleep 0.02; done' \
		"${CONTINUE[@]}" | { head -n 1; exec <&-; touch gone; }
	stops_are 1
}

test_ours_saving_a_dat_file_is_no_tampering() {
	launch osnoise top -q -c 1 -T 100 --stop-ipi 1000 --limit ipi=100000 \
		--on-threshold trace,file=%n.dat --on-threshold 'shell,command=echo >>stops' "${CONTINUE[@]}"
	stop_times 1 inject call 1 1000
	ends 0 "$RTLA"
	[[ -s 1.dat ]]
}

# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# One provoked run gives the same causes, whichever events and tool recorded it.
# vm-needs: jq trace-cmd perf

ORDINARY=(irq_vectors irq sched:sched_switch sched:sched_waking csd ipi workqueue timer nmi)
PROVOKE='inject call 1 12 300; inject reschedule 1 4; inject self 1 3 300; inject nested 1 2 300
	 inject softirq 1 2 300; inject timers 1 1 3; inject nmi 1 2; taskset -c 1 true'
OF_THE_TRACER='_noise:|sample_threshold:|: +osnoise(_[a-z]*)?:|: +[0-9]+ +[0-9]+ +[0-9]+\.[0-9]{5} '

# causes FILE: all that ran, how often, and how often a sender is known. The reason for a tick is
# the kernel's last word within its gap, and a wake-up can overtake the event of a thread's last turn.
causes() {
	exits 0 rtla osnoise why -c 1 -i "$1" --json
	jq -r '.cpus[0].causes | (map(select(.kind == "tick").count) | ["tick", add]),
	       (.[] | select(.kind | IN("hardware", "unexplained", "tick") | not) |
		[.kind, (.name | sub(" \\[injector\\]"; "")), .count,
		 (select(.kind != "thread").culprits | map(.count) | add)]) | @tsv' out | sort
}

# The marks keep out the start and the end, which only the ordinary events see.
record() {
	local mark="tee $T/instances/osnoise_trace/trace_marker >/dev/null"
	exits 0 rtla osnoise top -q -c 1 -r 10s --trace-buffer-size 8192 "${ORDINARY[@]/#/--event=}" \
		--on-end trace,file=whole.txt --on-end trace,file=x.dat \
		"$(during "sleep 0.1; echo begin | $mark; $PROVOKE; sleep 0.1; echo end | $mark")" "$@"
	sed -n '/tracing_mark_write: begin/,/tracing_mark_write: end/p' whole.txt >both.txt
}

same_from_each_kind_of_event() {
	causes both.txt >wanted
	has wanted $'^call\tinjected_call\t12\t12$'
	has wanted $'^reschedule\trun_job\t4\t4$'
	has wanted $'^work\tinjected_work\t2\t2$'
	has wanted $'^nmi\tinjected_nmi\t4\t$'
	has wanted $'^softirq\tTASKLET\t'

	grep -vE "$OF_THE_TRACER" both.txt >ordinary.txt
	causes ordinary.txt | diff wanted -
	has err 'no sample_threshold event'
	grep -v sample_threshold: both.txt >gapless.txt
	causes gapless.txt | diff wanted -
}

test_builtin_ordinary_events_give_the_causes_that_the_tracers_do() { # long
	record -T 200
	same_from_each_kind_of_event

	causes x.dat >wanted
	for layout in '' -l -t -N --ts-diff; do
		trace-cmd report $layout -i x.dat >text
		causes text | diff wanted -
	done

	trace-cmd report -i x.dat >text
	grep -vE "$OF_THE_TRACER" text >ordinary.txt
	causes ordinary.txt >wanted
	has wanted $'^work\tinjected_work\t2\t2$'
	without_tracer() { trace-cmd report "$1" -i x.dat | grep -vE "$OF_THE_TRACER" >ordinary.txt; }
	without_tracer -N
	causes ordinary.txt | diff wanted -
	without_tracer -R
	causes ordinary.txt | grep -E '^(call|work)' | diff <(grep -E '^(call|work)' wanted) -
}

test_ours_they_do_so_for_a_real_thread_too() {
	record -- workload spin
	same_from_each_kind_of_event
	exits 0 rtla osnoise why -c 1 -i ordinary.txt
	has err 'noise is what ran while workload:[0-9]+ on CPU 1 wanted the CPU'
}

# No tracer runs here: this is what people record today.
test_ours_perf_and_trace_cmd_recordings_of_a_poller() { # long
	events=(irq_vectors:call_function_single_{entry,exit} csd:csd_{queue_cpu,function_entry} sched:sched_switch)
	taskset -c 1 workload spin &
	wait_until test -e spinning
	sent() {
		rtla osnoise why -c 1 -i "$@" --json 2>err | jq -r '.cpus[0].causes[] |
			select(.name | test("injected_call")) | [.count, .culprits[0].comm, .total_ns >= 7 * 299e3,
								 .activities[0].name // "-"] | join(" ")'
	}

	trace-cmd start "${events[@]/#/-e}" >/dev/null
	inject call 1 7 300
	trace-cmd stop
	cp "$T/trace" text
	echo 1 >"$T/options/latency-format"
	cp "$T/trace" latency
	echo 0 >"$T/options/latency-format"
	trace-cmd extract -o x.dat >/dev/null 2>&1
	trace-cmd reset
	for file in text latency x.dat; do same "$(sent $file)" '7 inject true -'; done

	perf record -q -a -g "${events[@]/#/-e}" -o perf.data inject call 1 7 300
	perf script -i perf.data >text
	same "$(sent text)" '7 inject true write'
	perf script -i perf.data --ns -G -F +pid >text
	same "$(sent - <text)" '7 inject true -'
	exits 1 rtla osnoise why -i perf.data
	has err 'try: perf script'
}

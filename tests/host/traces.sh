# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The traces that people have: any events, from any tool, and through any mail program.

TRACE=$TOP/tests/fixtures/trace.txt
ORDINARY=$TOP/tests/fixtures/ordinary.txt
TIMERLAT=$TOP/tests/fixtures/timerlat.txt
DAT=$TOP/tests/fixtures/released/stacks.dat
rtla() { exits "$1" "$BIN/rtla" "${@:2}"; }

# causes FILE [OPTION...]: "KIND NAME COUNT NANOSECONDS CULPRIT" for each, but the unexplained rest.
causes() {
	rtla 0 osnoise why -i "$@" --json
	jq -r '.cpus[].causes[] | select(.kind != "unexplained") |
	       "\(.kind) \(.name) \(.count) \(.total_ns) \(.culprits[0].comm // "-")"' out | sort
}

test_ordinary_events_show_each_kind_of_cause() {
	causes "$ORDINARY" | diff - <(sort <<-EOF
		tick PERF_EVENTS 1 6000 -
		softirq RCU 1 3000 -
		work lru_add_drain_per_cpu 1 68000 agent
		irq eth0 rx 2 1 12000 -
		call __rdmsr_on_cpu 1 5000 agent
		nmi perf_event_nmi_handler 1 2000 -
		thread cron 1 30000 -
		thread sleeper 1 0 -
	EOF
	)
	has err '^rtla: note: the trace shows IPIs, timer interrupts, device interrupts, softirqs, threads, NMIs$'
	has err 'while .*ticker:510 on CPU 2 wanted the CPU'
	is out '.incidents[0] | [.cpu, .monotonic_ns, .duration_ns, (.causes[] | .depth, .offset_ns)] | @csv' \
		2,20100020000,80000,0,0,1,20000

	rtla 0 osnoise top -i "$ORDINARY" -c 2 --json
	is out '.cpus[0] | [.noise_ns, .max_single_ns, .ipi_count, .irq_count, .thread_count, .hw_count] | @csv' \
		127000,80000,1,3,3,
	rtla 0 osnoise hist -i "$ORDINARY" -c 2
	has out '^count: +5 $'
}

test_another_thread_can_be_the_one_that_matters() {
	# It is preempted by the one, and still waits while the other runs.
	same "$(threads "$ORDINARY" --pid 700)" 'sleeper 500000 ticker 99670000'
	rtla 1 osnoise why -i "$ORDINARY" --pid 9
	has err 'no event of PID 9'
	rtla 1 osnoise why -i "$TRACE" --pid 9
	has err "the tracer's own measurements"
}

test_a_thread_that_moves_away_no_longer_waits() {
	sed -e '/20.100025/i mover-1 [001] 20.100022: sched_switch: prev_comm=mover prev_pid=1 prev_prio=120 prev_state=S ==> next_comm=ticker next_pid=510 next_prio=120' \
		"$ORDINARY" >moved
	rtla 0 osnoise why -i moved -c 2 --json
	is out '[.incidents[] | select(.monotonic_ns == 20100020000).duration_ns] | @csv' 2000
}

test_an_nmi_whose_handler_sends_an_ipi_is_one_nmi() {
	sed -e '/20.300002/i ticker-510 [002] d.Z1. 20.299999: nmi_handler: nmi_cpu_backtrace_handler() delta_ns: 1000 handled: 0' \
		-e '/20.300002/i ticker-510 [002] d.Z1. 20.300001: ipi_send_cpu: cpu=2 callsite=irq_work_queue+0x2b/0x50 callback=perf_pending_irq+0x0/0x90' \
		"$ORDINARY" >sending
	same "$(causes sending | grep '^nmi')" 'nmi perf_event_nmi_handler 1 4000 -'
}

# switch TIME FROM-PID STATE TO-PID: on CPU 1.
switch() {
	echo "$2 [001] d..2. $1: sched_switch: prev_comm=${2%-*} prev_pid=${2##*-} prev_prio=120 prev_state=$3 ==> next_comm=${4%-*} next_pid=${4##*-} next_prio=120"
}

tick() { printf "$2 [001] d.h1. $1%s: local_timer_%s: vector=236\n" 000 entry 005 exit; }
threads() { causes "$@" | awk '$1 == "thread" { print $2, $4 }' | xargs; }

test_an_nmi_ends_with_its_last_handler() {
	nmi() { echo "job-6 [001] d.Z1. $1: nmi_handler: $2() delta_ns: 2000 handled: 1"; }
	send() { echo "job-6 [001] d..2. $1: ipi_send_cpu: cpu=$2 callsite=resched_curr+0x2b/0x50 callback=0x0"; }
	nmis() { causes "$1" -c 1 | awk '$1 == "nmi" { print $2, $4 }' | xargs; }

	# The wait ends on another CPU, with no later event on this one.
	{ tick 1.000 app-5; switch 2.000000 app-5 R job-6; nmi 2.000102 first; send 2.000200 1
	  switch 2.004000 idle-0 R app-5 | sed 's/001/003/'; } >moved
	rtla 0 osnoise why -i moved -c 1 --pid 5 --json
	is out '[.cpus[0].causes[] | select(.kind == "nmi").total_ns] | @csv' 2000

	{ tick 1.000 job-6; nmi 1.100002 first; send 1.200000 0; nmi 1.300002 second; } >apart
	same "$(nmis apart)" 'first 2000 second 2000'
}

test_a_thread_is_charged_from_the_first_sign_of_it_until_the_last() {
	{ tick 1.000 app-5; switch 2.000000 app-5 R job-6; tick 2.001 job-6; tick 2.500 app-5; tick 3.000 app-5; } >lost
	same "$(threads lost)" 'job 1000000'

	for wake_up in 'sched_waking: comm=app pid=5 prio=120 target_cpu=001' 'sched_wakeup: app:5 [120] CPU:001' \
		       'sched_wakeup: comm=app pid=5 prio=120 success=1 target_cpu=001'; do
		{ echo "net-7 [000] d..2. 1.000000: $wake_up"; switch 1.100000 hog-6 R app-5; tick 3.000 app-5; } >first
		same "$(threads first)" 'hog 100000000'
	done
}

test_the_victim_is_a_user_thread_and_loses_nothing_to_an_idle_cpu() {
	{ tick 1.000 migration-svc-5; switch 1.100000 migration-svc-5 R kswapd0-6; switch 1.900000 kswapd0-6 S migration-svc-5; } >trace
	same "$(threads trace)" 'kswapd0 800000000'
	{ tick 1.000 app-5; tick 2.000 app-5; tick 2.100 '<idle>-0'; } >trace
	same "$(causes trace)" 'irq local_timer 3 10000 -'
}

test_any_part_of_those_events_will_do() {
	part() { grep -E "$1" "$ORDINARY" >part; causes part -c 2; }
	same "$(part 'csd_')" 'call __rdmsr_on_cpu 1 2000 agent'
	has err 'counts as one of its own'
	same "$(part 'csd_(queue|function_entry)')" 'call __rdmsr_on_cpu 1 0 agent'
	same "$(part 'workqueue_')" 'work lru_add_drain_per_cpu 1 65000 agent'
	same "$(part 'hrtimer_')" 'tick  1 4000 -'
	same "$(part 'irq_handler')" 'irq eth0 rx 2 1 12000 -'
	has err 'their events were off: IPIs '
	same "$(part '(local_timer|single)_entry' | xargs)" 'irq local_timer 1 0 - unknown-ipi call_function_single 1 0 -'
	has err 'no exit events'
	part sched_switch >found
	has found '^thread kworker/2:0 1 80000 -$'
}

test_such_a_trace_can_break_a_limit_and_cannot_pass_one() {
	rtla 2 osnoise why -i "$ORDINARY" -c 2 --limit ipi=0
	has err 'main cause: IPI, call of __rdmsr_on_cpu, sent by agent'
	for limit in ipi=1 max-single=1s cause:do_sync_core=0; do
		rtla 1 osnoise why -i "$ORDINARY" -c 2 --limit $limit --json=r.json
		has err 'cannot show that nothing else happened'
		rtla 1 report r.json --limit $limit
	done
	has err 'note: the trace shows IPIs'
}

test_arm64s_ipis() {
	cat >arm <<-EOF
		poller-9 [001] d.h1 5.000000: irq_handler_entry: irq=2 name=IPI
		poller-9 [001] d.h1 5.000001: ipi_entry: (Rescheduling interrupts)
		poller-9 [001] d.h1 5.000003: ipi_exit: (Rescheduling interrupts)
		poller-9 [001] d.h1 5.000004: irq_handler_exit: irq=2 ret=handled
		poller-9 [001] d.h1 6.000001: ipi_entry: (Function call interrupts)
		poller-9 [001] d.h1 6.000005: ipi_exit: (Function call interrupts)
		poller-9 [001] d.h1 7.000000: irq_handler_entry: irq=2 name=IPI
		poller-9 [001] d.h1 7.000002: irq_handler_exit: irq=2 ret=handled
	EOF
	same "$(causes arm | xargs)" 'unknown-ipi IPI 1 2000 - unknown-ipi call_function 1 4000 - unknown-ipi reschedule 1 3000 -'
	rtla 0 osnoise why -i arm
	has out '  IPI with no known sender$'
	has out 'csd:csd_queue_cpu'
}

test_the_tracers_events_with_no_gaps() {
	counts() { causes "$1" | grep -v '^hardware' | sed -E 's/ [0-9]+ ([^ ]+)$/ \1/'; }
	counts "$TRACE" >wanted
	grep -v sample_threshold "$TRACE" >gapless
	counts gapless | diff wanted -
	rtla 0 osnoise why -i gapless --limit ipi=10
	rtla 2 osnoise why -i gapless --limit ipi=9

	for events in ipi_noise 'ipi_noise|sample_threshold'; do
		grep -E "$events" "$TRACE" >ipis
		rtla 0 osnoise why -i ipis
		has out '; 10 IPIs arrived$'
		has out '^ +5 sent by inject, PID 70, on CPU 0$'
	done
}

test_the_kernel_manuals_spelling() {
	causes "$TRACE" >wanted
	sed 's/ interference / interferences /' "$TRACE" >manual
	causes manual | diff wanted -
	empty err
}

test_a_drivers_work_is_not_for_the_workqueue_mask() {
	rtla 0 osnoise why -i "$TRACE" --json
	is out '.cpus[0].causes[] | select(.kind == "work") | [(.why | test("driver injector.* mask does not move")), .remedy] | @csv' true,
}

test_a_timerlat_trace() {
	rtla 0 timerlat top --input "$TIMERLAT" --json=r.json
	empty err
	has out '^  3 #3 +\| +3 +1 +2 +3 \| +7 +5 +17 +40$'
	has out '^      cycle 42: IRQ latency 2.000 us \(handler delay 1.000 us\), thread latency 40.000 us$'
	has out '^      blocking thread packer:2200 \(normal, nice -5\), for 26.000 us$'
	has out '^        <- zstd_compress_block$'
	mv out shown
	rtla 0 report r.json
	diff shown out

	rtla 0 timerlat hist --input "$TIMERLAT" -n -b 1000 --incidents 0
	has out '^40000 +0 +1 $'
	lacks out incidents
	causes "$TIMERLAT" | diff - <(printf '%s\n' 'irq local_timer 3 9000 -' 'thread packer 1 26000 -' \
					      'unknown-ipi call_function_single 2 5000 -')
	mv out why.json
	rtla 0 report why.json
	has out 'thread latency 40.000 us'
}

test_a_timerlat_trace_with_ordinary_events() {
	{
		switch 1.000000 timerlat/1-9 S packer-5
		printf 'packer-5 [001] d.h1. %s\n' '1.000990: irq_handler_entry: irq=41 name=eth0' \
			'1.001280: irq_handler_exit: irq=41 ret=handled' '1.001282: local_timer_entry: vector=236' \
			'1.001284: #1 context irq timer_latency 284000 ns' '1.001286: local_timer_exit: vector=236'
		switch 1.001296 packer-5 R timerlat/1-9
		echo 'timerlat/1-9 [001] ..... 1.001300: #1 context thread timer_latency 300000 ns'
	} >trace
	rtla 0 timerlat top --input trace --json
	is out '.incidents[0] | [.cycle.blocking_thread | .comm, .duration_ns] + [.causes[0] | .name, .duration_ns] | @csv' \
		'"packer",10000,"eth0",290000'
}

test_each_spelling_of_timerlats_samples() {
	rtla 0 timerlat top --input "$TIMERLAT" --incidents 0
	mv out wanted
	as() {
		sed -E "s/#([0-9]+) +context +(irq|thread) timer_latency +([0-9]+) ns/$1/; s/([:=])irq\b/\10/; s/([:=])thread\b/\11/" \
			"$TIMERLAT" | rtla 0 timerlat top --input - --incidents 0
		diff wanted out
	}
	as 'timerlat: seq:\1\tcontext:\2\ttimer_latency:\3'
	as 'timerlat: seqnum=\1 context=\2 timer_latency=\3'
	as 'timerlat_sample: timer_latency=\3 seqnum=\1 context=\2'
	sed '/timer_latency/p' "$TIMERLAT" | rtla 0 timerlat top --input - --incidents 0
	diff wanted out
}

test_limits_on_a_timerlat_trace_need_every_cycle() {
	rtla 0 timerlat top --input "$TIMERLAT" --limit thread-max=40us,ipi=2
	rtla 2 timerlat top --input "$TIMERLAT" --limit thread-max=39us
	grep -v '#42' "$TIMERLAT" >holed
	rtla 1 timerlat top --input holed --limit thread-max=39us
	has err 'lacks 1 irq samples of CPU 3'
	grep -v '#42 .*thread' "$TIMERLAT" >holed
	rtla 1 timerlat top --input holed --limit thread-max=39us
	grep -v 'context    irq' "$TIMERLAT" >threads
	rtla 2 timerlat top --input threads --limit thread-max=39us
	has out '^  3 #3 '
	for latency in 3000:0 50000:1; do
		{ cat "$TIMERLAT"; echo "a-1 [003] d.h1. 90.004060: #44 context irq timer_latency ${latency%:*} ns"; } >stopped
		rtla "${latency#*:}" timerlat top --input stopped --limit thread-max=45us
	done
	has err 'ends before the thread sample of the worst cycle'

	rtla 0 timerlat top --input "$TIMERLAT" --limit cause:thread=1
	grep -vE 'thread_noise|sched_switch' "$TIMERLAT" >irqs
	rtla 1 timerlat top --input irqs --limit cause:thread=1
	has err 'no events for threads'
	grep -vE '_noise|sched_switch' "$TIMERLAT" >bare
	rtla 1 timerlat top --input bare --limit ipi=0
	has err 'how late each cycle was, and not why'
}

test_each_layout_of_trace_cmd_report() {
	causes "$DAT" >wanted
	has wanted '^call injected_call 7 '
	for layout in -l -t -N --ts-diff --align-ts '-l -t'; do
		# shellcheck disable=SC2086 # several words
		trace-cmd report $layout -i "$DAT" >text 2>/dev/null
		causes text | diff wanted -
		empty err
	done

	# This leaves a timer's function as an address, so no tick is known for one.
	trace-cmd report -R -i "$DAT" >text 2>/dev/null
	causes text | grep -E '^(call|resched|nmi|hardware)' | diff <(grep -E '^(call|resched|nmi|hardware)' wanted) -
	empty err
	rtla 0 osnoise top -i text
}

test_each_version_of_trace_dat() {
	causes "$DAT" >wanted
	for version in '6 --compression none' '7 --compression none' '7 --compression zstd'; do
		# shellcheck disable=SC2086 # several words
		trace-cmd convert --file-version $version -i "$DAT" -o x.dat >/dev/null 2>&1
		causes x.dat | diff wanted -
		empty err
	done
	has x.dat zstd
}

test_each_layout_of_ordinary_events() {
	causes "$ORDINARY" >wanted
	as() { sed -E "$@" "$ORDINARY" >text; causes text | diff wanted -; lacks err 'skipped|does not know'; }
	as 's/prev_comm=(.*) prev_pid=(.*) prev_prio=(.*) prev_state=(.*) ==> next_comm=(.*) next_pid=(.*) next_prio=(.*)/\1:\2 [\3] \4 ==> \5:\6 [\7]/'
	as 's/prev_state=R\+/prev_state=256/; s/prev_state=R/prev_state=0/; s/prev_state=[SI]/prev_state=0x1/; s/ ==>//'
	as 's/\[00([0-9])\] ([^ ]+) +20\.([0-9]+):/\1\2 20\3us+:/'
	perf='s/-([0-9]+) +(\[...\]) [^ ]+ +([0-9.]+): /'
	as "$perf \\1 \\2 \\3: system:/"
	as "$perf 1\\/\\1 \\2 \\3000:      1  system:/"
	as -e "$perf \\1 \\2 \\3: system:/" -e '/tick_stop/a perf 8 [000] 20.050000: 250000 cpu-clock:  ffffffff81000000 f+0x1 ([kernel.kallsyms])'
	as "$perf \\1 \\2 \\3: /"
	as -e "$perf \\1 \\2 \\3: system:/" -e '/prev_pid=33/s/^.* 33 /:-1 -1 /'
	causes - < <(cat "$ORDINARY") | diff wanted -
}

# perf's clock is not the one that the tracer's events give their starts by.
test_perf_script_with_call_chains() {
	printf '%b\n' 'agent 620 [000] 7.000010: csd:csd_queue_cpu: cpu=1 callsite=a+0x1 func=0xffffffffa0000950 csd=0x1' \
		'\tffffffff81000010 smp_call_function_single+0x9c ([kernel.kallsyms])' \
		'\tffffffff81000020 __x64_sys_ioctl+0x10 ([kernel.kallsyms])' '\t    7f0000001000 ioctl+0xb (/lib/libc.so.6)' '' \
		'osnoise/1 70 [001] 7.000013: csd:csd_function_entry: func=probe, csd=0x1' \
		'osnoise/1 70 [001] 7.000016: osnoise:irq_noise: call_function_single:251 start 9.500012000 duration 4000 ns' \
		'osnoise/1 70 [001] 7.000017: osnoise:sample_threshold: start 9.500011000 duration 6000 ns interference 1' >text
	same "$(causes text --stacks)" 'call probe 1 4000 agent'
	empty err
	is out '.incidents[0] | [.monotonic_ns, .causes[0].culprit.stack[]] | @csv' \
		'7000011000,"smp_call_function_single","__x64_sys_ioctl"'
	echo 'agent 620 [000] 8.000000: PERF_RECORD_LOST lost 5' >>text
	rtla 1 osnoise why -i text --limit cause:other=0
	has err 'perf lost events on CPU 0'
}

test_mail() {
	causes "$TRACE" >wanted
	for quote in '> ' '> > ' '>>' '>>> ' ' > '; do
		sed "s/^/$quote/; 1i On Monday, someone wrote:" "$TRACE" >quoted
		causes quoted | diff wanted -
		empty err
	done

	for file in "$TRACE" "$ORDINARY"; do
		fold -s -w 72 "$file" >wrapped
		"$BIN/rtla" osnoise why -i wrapped --limit ipi=100 >out 2>err && fail 'it passed'
		has err 'lines seem to have been wrapped'
		lacks err 'record with'
	done
	python3 -m quopri <"$TRACE" >encoded
	rtla 1 osnoise why -i encoded --limit ipi=100
	has err quoted-printable
	sed '40i root@host:~#' "$TRACE" >stray
	rtla 0 osnoise why -i stray
	lacks err wrapped
}

test_a_refusal_names_the_real_reason() {
	refused_file() { rtla 1 "${@:2}"; has err "$1"; empty out; }
	grep -E 'csd_queue_cpu|sched_waking' "$ORDINARY" >sends
	refused_file 'has only requests' osnoise why -i sends
	echo 'cat-1 [000] 1.0: sys_enter: NR 0 (3, 0, 0)' >calls
	refused_file 'has no event of the osnoise tracer, and none for an interrupt' osnoise why -i calls
	grep -E ': +[0-9]+ +[0-9]+ ' "$TRACE" >entries
	refused_file "only the tracer's entries" osnoise why -i entries
	refused_file 'is a trace of timerlat' osnoise top -i "$TIMERLAT"
	refused_file 'has no sample of timerlat' timerlat hist --input "$TRACE"
	sed 's/prev_pid/from/' "$ORDINARY" | grep sched_switch >strange
	refused_file 'in a form that rtla does not know' osnoise why -i strange
	sed -E 's/ 20\.([0-9]+):/ 20\1:/' "$ORDINARY" >ticks
	refused_file 'not in seconds' osnoise why -i ticks
	printf 'PERFILE2h\0\0\0' >perf.data
	refused_file 'try: perf script' osnoise why -i perf.data
	xz <"$TRACE" >packed
	refused_file 'try: xzcat' osnoise why -i packed
	rtla 129 timerlat top --input "$TIMERLAT" -T 50
}

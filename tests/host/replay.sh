# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# -i FILE, on a trace from the test guest in which the injector sent 5 calls, 2 NMIs, a work
# item and 3 reschedule IPIs.

TRACE=$TOP/tests/fixtures/trace.txt
replay() { exits "$1" "$BIN/rtla" osnoise "$2" -i "${@:3}"; }
views() { for view in why top hist; do "$BIN/rtla" osnoise $view -i "$1"; done; }

test_why() {
	replay 0 why "$TRACE" --incidents 0
	empty err
	has out '; 10 IPIs arrived$'
	has out '^ +5 .*  IPI, call of injected_call \[injector\]$'
	has out '^ +5 sent by inject, PID 70, on CPU 0$'
	has out '^ +2 .*  NMI injected_nmi '
	has out '^ +3 .*  IPI, reschedule from inject_write '
	has out '^ +1 queued by inject, PID 72, on CPU 0$'
	has out 'includes the 2 IPIs and 2 ticks'
	lacks out 'nohz_full_kick|  tick|wq_barrier'
}

test_top_and_hist() {
	replay 0 top "$TRACE" -c 1
	same "$(awk '$1 == 1 { print $9, $13 }' out)" "2 10"
	replay 0 top "$TRACE" -c ' All'
	replay 0 hist "$TRACE"
	same "$(awk '/^count:/ { print $2 }' out)" "$(grep -c sample_threshold "$TRACE")"
	replay 0 hist "$TRACE" --ipi-only
	has out '^count: +10 $'
}

test_our_own_events_alone_name_the_senders() {
	grep -E '_noise:|sample_threshold' "$TRACE" >ours
	replay 0 why ours
	has out '^ +5 sent by inject, PID 70, on CPU 0$'
}

test_upstreams_entry_gets_its_ipis_from_events() {
	grep -vE 'ipi_noise|osnoise_sample' "$TRACE" | sed -E '/\.[0-9]{5} +[0-9]+ /s/ +[0-9]+$//' >theirs
	replay 0 top theirs
	same "$(awk '$1 == 1 { print $13 }' out)" 10
	grep -v irq_noise theirs >bare
	replay 0 top bare
	same "$(awk '$1 == 1 { print $13 }' out)" -
}

test_pasted_text_reads_the_same() {
	views "$TRACE" >wanted
	pasted() { "$@" <"$TRACE" >variant; views variant 2>err | diff wanted -; empty err; }

	pasted sed 's/$/\r/'
	pasted grep -v '^#'
	pasted sed '1i root@host:/sys/kernel/tracing# cat trace'
	pasted sed '1s/^/\xef\xbb\xbf/'
	pasted sed 's/^ *//; s/  */ /g'
	pasted sed -E 's/\] [^ ]{5} /] /'
	pasted sed -E 's/\] [^ ]{5} /] dN..1.. /'
	pasted sed -E 's/ (\[00[01]\])/ (   1234) \1/'
	pasted sed -E '/^#/!s/^/osnoise_trace: /'
	pasted iconv -t UTF-16

	"$BIN/rtla" osnoise why -i - <"$TRACE" | diff - <(head -n "$(grep -n -m1 Operating wanted | cut -d: -f1)" wanted | sed '$d')
}

test_utf16_with_crlf_keeps_its_stacks_and_line_numbers() {
	sed -e '/csd_queue_cpu.*injected_call/a inject-70 [000] 1.0: <stack trace>\n => inner\n => outer' \
	    -e '40i root@host:~#' "$TRACE" >stacked
	replay 0 why stacked --stacks
	has out '<- outer$'
	cat out err >wanted
	sed 's/$/\r/' stacked | iconv -t UTF-16 >wide
	mv wide stacked
	replay 0 why stacked --stacks
	cat out err | diff wanted -
}

test_task_names_with_spaces_dashes_and_escapes() {
	for name in 'my task-2' 'a-1 [2] 3.4: x' $'\033]0;x\a'; do
		sed "s/ inject-70 / $name-70 /" "$TRACE" >named
		replay 0 why named
		grep -qF "5 sent by ${name//[$'\033\a']/?}, PID 70, on CPU 0" out || fail "$(<out)"
	done
}

# named NAME: the kernel's text, in which PID 70 and PID 71 both have that name.
named() {
	record() { printf '%16s-%-7d [%03d] d..1. %12s: %s\n' "$@"; }
	for n in 1 2 3; do
		record "$1" 70 0 $n.000001 'ipi_send_cpu: cpu=2 callsite=f+0x1/0x2 callback=0x0'
		record "$1" 70 0 $n.000001 '<stack trace>'
		printf ' => %s\n' inner outer
		record "$1" 70 0 $n.000002 "sched_waking: comm=$1 pid=71 prio=120 target_cpu=001"
		record osnoise/1 9 1 $n.000013 "irq_noise: call_function:252 start $n.000011000 duration 2000 ns"
		record osnoise/1 9 1 $n.000013 \
			"ipi_noise: call start $n.000011000 duration 2000 ns sender $1:70 cpu 0 callsite f func g calls 1"
		record osnoise/1 9 1 $n.000014 "sched_switch: prev_comm=$1 prev_pid=9 ==> next_comm=$1 next_pid=71"
		record "$1" 71 1 $n.000019 "thread_noise: $(printf '%8s:' "$1")71 start $n.000014000 duration 5000 ns"
		record "$1" 71 1 $n.000019 "cgroup_attach_task: dst_path=/ pid=71 comm=$1"
		record osnoise/1 9 1 $n.000020 "sample_threshold: start $n.000010000 duration 9000 ns interference 2"
	done
}

test_a_name_is_one_name_whatever_it_holds() {
	for name in plain $'a\nb' $'a\rb' $'a\r\nb' $'a\n\n\nb\nc' $'a\n' $'\na' $'\n' $'a\r' '  a' $' a\n b' \
		    $'a \n' $'a\n# b' '#a' '=> a' $'a\n => b\nc' $'\nCPU:1 [LOST 5' $'\nCPU:1 [EVENTS\n' \
		    $'\na-1 [2] 3: 4\n' $'a\nb-1 [2] 3: ' $'fourteen bytes\n' $'\nfourteen bytes' $'a x=1\nb'; do
		shown=${name//[$'\r\n']/?}
		shown=${shown#"${shown%%[! ]*}"}
		named "$name" >lf
		sed 's/$/\r/' lf >crlf
		"$TOP/tests/host/make-dat" --calls 3 --sender "$name" --woken "$name" >dat
		for file in lf crlf dat; do
			[[ $file != crlf || $name != *$'\r'* ]] || continue
			replay 0 why $file --json
			check "$(wc -c <err)" == 0
			is out '[.cpus[0].causes[] | select(.culprits[0]) | .count, (.culprits[] | .comm, .count)] +
				[.cpus[0].causes[] | select(.kind == "thread").name] | join("|")' \
				"3|$shown|3|3|$shown|3|$shown"
		done
	done
}

test_a_dat_has_stacks_with_any_clock() {
	for clock in local x86-tsc; do
		"$TOP/tests/host/make-dat" --stacks --clock $clock >stacks.dat
		replay 0 why stacks.dat --stacks --json
		is out '.cpus[0].causes[] | select(.kind == "call").culprits[] | [.count, .stack[]] | @csv' \
			'300,"call_site","remote_call"'
	done
}

test_a_frame_is_no_part_of_the_next_name() {
	named abcde | tr -s ' ' >squeezed
	replay 0 why squeezed
	has out '^ +3 woken by abcde, PID 70'
}

# ticking EXPRESSION: the trace, with each time t in seconds, on line NR, replaced.
ticking() {
	awk 'match($0, / [0-9]+\.[0-9]+: /) {
		t = substr($0, RSTART, RLENGTH)
		$0 = substr($0, 1, RSTART) sprintf("%.0f", '"$1"') substr($0, RSTART + RLENGTH - 2)
	} 1' "$TRACE"
}

# elapsed_is MS SLACK: in the result in the file out.
elapsed_is() { check "$(jq ".elapsed_ns / 1e6 - $1 | fabs | floor" out)" '<=' "$2"; }

test_a_clock_that_ticks_steadily_is_converted() {
	replay 0 why "$TRACE" --json
	ms=$(jq '.elapsed_ns / 1e6' out)
	causes=$(jq -c '.cpus[].causes' out)
	for rate in 2.9e9 25e6; do
		ticking "(t + 1000) * $rate" >ticks
		replay 0 why ticks --json --limit ipi=10
		same "$(grep -v '^rtla: not checked: ' err)" "rtla: verdict: pass"
		elapsed_is "$ms" 5
		is out '.cpus[].causes | tojson' "$causes"
	done

	for options in '--clock local' '--clock x86-tsc --ticks-per-ns 3' \
		       '--clock x86-tsc --ticks-per-ns 3 --tsc2nsec' '--clock tsc2nsec --ticks-per-ns 3 --tsc2nsec'; do
		# shellcheck disable=SC2086 # several words
		"$TOP/tests/host/make-dat" --calls 1000 $options >ticks.dat
		replay 0 top ticks.dat --json
		check "$(wc -c <err)" == 0
		elapsed_is 10000 0
	done
}

test_a_clock_with_no_rate_is_not_taken_for_nanoseconds() {
	replay 0 why "$TRACE" --json
	ms=$(jq '.elapsed_ns / 1e6' out)
	causes=$(jq -c '.cpus[].causes' out)
	for clock in NR 't * 250'; do
		ticking "$clock" >ticks
		replay 0 why ticks --json --limit ipi=10
		has err 'the unit of its trace clock is unknown'
		elapsed_is "$ms" 200
		is out '.cpus[].causes | tojson' "$causes"
	done

	ticking 't * 2.9e9' | grep -E 'osnoise_sample|: [0-9]+ ' >windows
	replay 0 top windows --json
	has err 'the unit of its trace clock is unknown'
	is out '.elapsed_ns == .cpus[0].runtime_ns' true

	"$TOP/tests/host/make-dat" --calls 1000 --clock uptime --ticks-per-ns 1e-7 >ticks.dat
	replay 0 top ticks.dat --json
	has err 'the unit of its trace clock is unknown'
	elapsed_is 10000 10
}

test_a_cut_or_stray_line_is_named() {
	last=$(grep -n sample_threshold "$TRACE" | tail -n 1 | cut -d: -f1)
	head -n "$last" "$TRACE" | head -c -20 >short
	replay 0 why short
	has err "skipped line $last,"
	head -n "$last" "$TRACE" | head -c -1 >short
	replay 0 why short
	has err "line $last has no end of line"
	sed '40i root@host:~#' "$TRACE" >stray
	replay 0 why stray
	has err 'skipped line 40,'
}

test_lost_events_are_reported() {
	sed -e '40i CPU:1 [LOST 12 EVENTS]' -e '50i CPU:1 [EVENTS DROPPED]' "$TRACE" >lossy
	replay 0 why lossy
	has out '^12 \([0-9.]+%\) events missed'
	has out '^unknown number of events missed'
}

test_files_that_are_of_no_use() {
	refused_file() { replay 1 "${@:2}"; has err "$1"; empty out; }
	refused_file 'missing: No such file' why missing
	refused_file 'no trace record in its 0 lines' why /dev/null
	refused_file 'no trace record' why "$TOP/LICENSE"
	refused_file 'Is a directory' why .
	refused_file 'for CPU 0' why "$TRACE" -c 0,1
	gzip <"$TRACE" >packed
	refused_file compressed why packed
	grep -vE 'sample_threshold|_noise|csd_|timer|workqueue|nmi_' "$TRACE" >gapless
	refused_file 'no sample_threshold event' hist gapless
	printf ' <...>-1 [001] 1.0: osnoise: noise:1\tmax_sample:1\thw:1\n' >plain
	refused_file 'lack their runtime' top plain
}

test_a_limit_that_names_a_module_holds_where_the_recording_names_none() {
	sed 's/ \[injector\]//g' "$TRACE" >bare
	for file in "$TRACE" bare; do
		replay 2 why "$file" --limit 'cause:injected_call [injector]=4'
		replay 0 why "$file" --limit 'cause:injected_call [injector]=5'
	done
}

test_a_send_from_an_interrupt_is_not_blamed_on_the_task_beneath() {
	sed -E '/ inject-70 /s/\] [^ ]{5} /] d.h1. /' "$TRACE" >interrupted
	replay 0 why interrupted
	has out '^ +5 sent by an interrupt or the scheduler on CPU 0$'
	lacks out 'PID 70'
}

test_work_from_a_softirq_and_its_ipis_are_not_blamed_on_the_task_beneath() {
	replay 0 why "$TRACE"
	has out 'nohz_full_kick_func, sent by inject, PID 72'
	sed -E '/ inject-72 /s/\] [^ ]{5} /] d.s1. /' "$TRACE" >interrupted
	replay 0 why interrupted
	has out 'nohz_full_kick_func, sent by an interrupt'
	lacks out 'PID 72'
}

# The stack passes through the frames that are given, between the softirq and a system call.
send_from_softirq() {
	echo 'ping-7 [000] d.s1. 1.000100: ipi_send_cpu: cpu=1 callsite=wakeup_preempt+0x1/0x2 callback=0x0'
	echo 'ping-7 [000] d.s1. 1.000110: <stack trace>'
	printf ' => %s\n' try_to_wake_up net_rx_action handle_softirqs "$@" __x64_sys_sendto
	echo 'osnoise/1-9 [001] d.h1. 1.000300: irq_noise: reschedule:253 start 1.000200000 duration 9000 ns'
	echo 'osnoise/1-9 [001] d.... 1.000400: sample_threshold: start 1.000199000 duration 12000 ns interference 1'
}

test_the_stack_tells_whose_softirq_sent_an_ipi() {
	send_from_softirq do_softirq __local_bh_enable_ip >own
	replay 0 why own
	has out '^ +1 sent by ping, PID 7, on CPU 0$'
	send_from_softirq irq_exit_rcu asm_common_interrupt >interrupted
	replay 0 why interrupted
	has out '^ +1 sent by an interrupt or the scheduler on CPU 0$'
	lacks out 'PID 7'
}

test_a_task_that_some_records_do_not_name_is_one_culprit() {
	for nth in 1 3; do
		awk -v nth=$nth '/ inject-70 .*csd_queue_cpu/ && ++n == nth { sub(/inject-70/, "<...>-70") } 1' \
			"$TRACE" >unnamed
		has unnamed '<\.\.\.>-70'
		replay 0 why unnamed
		has out '^ +5 sent by inject, PID 70, on CPU 0$'
	done
}

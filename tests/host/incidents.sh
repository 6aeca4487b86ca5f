# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Incidents, periods and culprits, on made-up traces; and the limits that need no kernel to test.

TRACE=$TOP/tests/fixtures/trace.txt
V1=$TOP/tests/fixtures/result-v1.json
rtla() { exits "$1" "$BIN/rtla" "${@:2}"; }
valid() { /usr/bin/jsonschema -i "$1" "$TOP/tools/rtla/json/result.schema.json"; }

# ipi SECONDS SENDER-PID FUNCTION [NANOSECONDS [FRAME...]]: one call to CPU 1, in a gap of its own.
ipi() {
	local ns=${4:-3000}
	echo "$2 [000] ..... $1: csd_queue_cpu: cpu=1 callsite=site func=$3 csd=0"
	(($# < 5)) || printf '%s\n' "$2 [000] ..... $1: <stack trace>" "${@:5}" | sed '2,$s/^/ => /'
	printf "osnoise/1-9 [001] ..... $1: %s\n" "csd_function_entry: func=$3, csd=0" \
		"irq_noise: call_function_single:251 start $1 duration $ns ns" \
		"sample_threshold: start $1 duration $ns ns interference 1"
}

# run SECONDS SENDER:FUNCTION:COUNT[:NANOSECONDS]...: a whole trace, with its entry.
run() {
	local item sender function count ns total=0 noise=0 most=0
	for item in "${@:2}"; do
		IFS=: read -r sender function count ns <<<"$item"
		for ((ns = ${ns:-3000}; count--; total++, noise += ns, most = ns > most ? ns : most)); do
			ipi "100.$((100 + total))" "$sender" "$function" "$ns"
		done
	done
	echo "osnoise/1-9 [001] ..... $((100 + $1)).0: ${1}000000 $((noise / 1000)) 99.00000 $((most / 1000)) 0 0 $total 0 0 $total"
}

# The kernel takes the stack after it has written the event, and interrupts may come between.
test_an_interrupt_does_not_part_a_call_from_its_stack() {
	local flags
	for flags in d.h1. ..s1.; do
		ipi 100.1 app-70 slow 3000 inner __vm_munmap | sed "1a\\
app-70 [000] $flags 100.1: csd_queue_cpu: cpu=2 callsite=site func=other csd=0\\
app-70 [000] $flags 100.1: <stack trace>\\
 => of_the_interrupt" >trace
		rtla 0 osnoise why -i trace --stacks --json=r.json
		is r.json '[.cpus[].causes[] | select(.name == "slow").activities[] | .name, .count] | tojson' '["munmap",1]'
		has out '<- __vm_munmap$'
	done
}

# on_cpu1 SECONDS EVENT...: lines that the sampler's CPU wrote.
on_cpu1() { printf "osnoise/1-9 [001] ..... $1: %s\n" "${@:2}"; }
causes_by_time() { is r.json '.incidents | sort_by(.monotonic_ns) | map([.causes[] | .name, .duration_ns]) | tojson' "$1"; }

# Upstream's sampler may be interrupted after it has timed a gap, and before it writes the gap's event.
test_an_interrupt_that_is_written_a_gap_early_explains_its_own_gap() {
	call() {
		on_cpu1 "$1" "csd_function_entry: func=$2, csd=0" \
			"irq_noise: call_function_single:251 start $3 duration 300000 ns"
	}
	{
		call 100.000310 first 100.000010000
		call 100.000710 second 100.000410000
		on_cpu1 100.000711 'sample_threshold: start 100.000000000 duration 400000 ns interference 1'
		on_cpu1 100.000721 'sample_threshold: start 100.000400000 duration 320000 ns interference 1'
		call 100.100810 third 100.100510000
		on_cpu1 100.100811 'sample_threshold: start 100.100000000 duration 500000 ns interference 0'
		on_cpu1 100.100831 'sample_threshold: start 100.100500000 duration 330000 ns interference 1'
	} >trace
	rtla 0 osnoise why -i trace --json=r.json
	causes_by_time '[["first",300000,"",100000],["second",300000,"",20000],["",500000],["third",300000,"",30000]]'
	is r.json '[.cpus[0].causes[] | select(.kind == "unexplained").total_ns] | add' 150000
}

# Some traces have gaps whose start is tens of microseconds too early.
test_a_gap_keeps_the_interrupt_that_it_counted_though_it_seems_to_follow() {
	on_cpu1 100.000560 'csd_function_entry: func=counted, csd=0' \
		'irq_noise: call_function_single:251 start 100.000530000 duration 20000 ns' \
		'sample_threshold: start 100.000000000 duration 500000 ns interference 1' >trace
	rtla 0 osnoise why -i trace --json=r.json
	causes_by_time '[["counted",20000,"",480000]]'
}

test_a_tick_that_is_written_a_gap_early_keeps_its_reason() {
	{
		on_cpu1 100.000520 'hrtimer_expire_entry: hrtimer=0 function=tick_nohz_handler now=0'
		on_cpu1 100.000530 'irq_noise: local_timer:236 start 100.000510000 duration 20000 ns' \
			'tick_stop: success=0 dependency=SCHED'
		on_cpu1 100.000531 'sample_threshold: start 100.000000000 duration 500000 ns interference 0'
		on_cpu1 100.000541 'sample_threshold: start 100.000500000 duration 40000 ns interference 1'
	} >trace
	rtla 0 osnoise why -i trace --json=r.json
	causes_by_time '[["",500000],["SCHED",20000,"",20000]]'
}

test_the_worst_are_kept_in_order_and_shown_again() {
	"$TOP/tests/host/make-trace" 3 600 >trace
	rtla 0 osnoise why -i trace --stacks --json=r.json
	valid r.json
	is r.json '[.incidents[].duration_ns] | join(" ")' \
		"$(sed -n 's/.*sample_threshold.* duration \([0-9]*\) .*/\1/p' trace | sort -rn | sed -n 1,20p | xargs)"
	is r.json '.incidents[0] | [.cpu, .time, .monotonic_ns, (.causes[] | .kind, .duration_ns, .depth, .culprit.comm)] | @csv' \
		'1,,103000000000,"thread",674000,0,"control","call",225000,1,"sender5","unexplained",1000,,'
	mv out shown
	rtla 0 report r.json --json=again.json
	diff shown out
	cmp r.json again.json

	rtla 0 report r.json --incidents 2 -c 2 --json
	is out '[.incidents[].cpu] | @csv' 2,2
	rtla 0 osnoise why -i trace -c 3 --incidents 1000 --json
	is out '[.incidents[].cpu] | [length, unique[]] | @csv' 200,3
	rtla 0 osnoise why -i trace --incidents 0
	lacks out incidents
	for count in -1 100001 few; do rtla 129 osnoise why -i trace --incidents $count; done
}

test_a_table_has_incidents_only_when_they_are_asked_for() {
	for view in top hist; do
		rtla 0 osnoise $view -i "$TRACE"
		lacks out incidents
		mv out plain
		rtla 0 osnoise $view -i "$TRACE" --incidents 3
		check "$(lines out '^    At ')" == 3
		grep -vE '^(  +([Aa]t|and|The) .*)?$' out | diff plain -
	done
	rtla 2 report "$V1" --incidents 3 --json
	has err 'has no incidents'
	is out .incidents null
}

test_memory_does_not_grow_with_the_incidents() {
	peak_kb() {
		awk -v gaps="$1" 'BEGIN { for (i = 1; i <= gaps; i++)
			printf "osnoise/1-9 [001] %d.0: sample_threshold: start %d.0 duration %d ns interference 0\n", i, i, i }' |
			/usr/bin/time -f %M -o peak "$TOP/build/rtla" osnoise why -i - --timeline /dev/null --incidents "$2" >out
		cat peak
	}
	few=$(peak_kb 1000 20)
	check "$(peak_kb 50000 20)" '<' $((few + 2000))
	check "$(peak_kb 50000 50000)" '>' $((few + 10000))
}

test_a_period_is_shown_for_a_cause_or_for_one_of_its_culprits() {
	RANDOM=7
	for second in $(seq 100 4 140); do
		for burst in 1 2 3; do ipi "$second.00$((RANDOM % 3))${burst}" daemon-20 polled; done
		ipi "$second.5" beat-21 mixed
		ipi "$((second + 1 + RANDOM % 3)).$((RANDOM % 900 + 100))" stray-22 mixed
	done >trace
	sort -s -n -k4,4 trace >sorted
	rtla 0 osnoise why -i sorted --incidents 0 --json=r.json --html r.html
	valid r.json
	same "$(grep -E 'call of|every|sent by' out | sed -E 's/.*(call of|It |sent by)/\1/; s/, PID.*//' | paste -sd'|')" \
		'call of polled|sent by daemon|It recurs every 4.00 s.|call of mixed|sent by beat|It does so every 4.00 s.|sent by stray'
	has r.html 'call of polled, every 4.00 s'
	mv out shown
	rtla 0 report r.json
	diff shown out
}

test_stacks_are_summed_up_by_what_the_sender_was_doing() {
	flush() { for _ in $(seq "$1"); do ipi 1.0 app-30 flush_tlb_func 3000 flush_tlb_mm_range "${@:2}"; done; }
	{
		flush 7 $(seq -f deep%g 20) __x64_sys_munmap do_syscall_64
		flush 4 ptep_clear_flush wp_page_copy do_wp_page handle_mm_fault
		flush 2 ptep_clear_flush __handle_mm_fault handle_mm_fault
		flush 5 dup_mmap copy_process __do_sys_clone
		flush 4 try_to_migrate migrate_pages compact_zone handle_mm_fault
		flush 3 change_protection __arm64_sys_mprotect
		flush 2 handle_irq_event asm_common_interrupt __x64_sys_munmap
		flush 1 mystery
	} >trace
	wanted='During: munmap 7, copy-on-write fault 6, fork 5, compaction 4, mprotect 3, interrupt 2, other 1$'
	rtla 0 osnoise why -i trace --json=r.json
	has out "$wanted"
	lacks out '<-'
	rtla 0 report r.json
	has out "$wanted"
}

test_a_kworker_is_named_with_its_work_and_who_queued_it() {
	queue() { echo "$1 [002] $2 1.0: workqueue_queue_work: work struct=$3 function=$4 workqueue=0 req_cpu=8192 cpu=8192"; }
	start() { echo "kworker/u8:1-40 [000] ..... 1.0: workqueue_execute_start: work struct $1: function $2"; }
	{
		queue first-50 ..... 00aa resize
		queue second-51 ..... 00bb resize
		queue beneath-52 ..s.. 00cc delayed
		start 00bb resize; ipi 1.0 kworker/u8:1-40 one
		start 00cc delayed; ipi 1.0 kworker/u8:1-40 two
		start 00dd unseen; ipi 1.0 kworker/u8:1-40 three
		echo 'kworker/u8:1-40 [000] ..... 1.0: workqueue_execute_end: work struct 00dd: function unseen'
		ipi 1.0 kworker/u8:1-40 four
	} >trace
	rtla 0 osnoise why -i trace --json=r.json
	is r.json '[.cpus[0].causes[] | select(.culprits[0]) | "\(.name) \(.culprits[0] | .work, .queued_by.comm)"] | sort | join(",")' \
		'four null,four null,one resize,one second,three null,three unseen,two <interrupt>,two delayed'
	has out '^ +It was running the work resize, queued by second, PID 51, on CPU 2\.$'
	mv out shown
	rtla 0 report r.json
	diff shown out
}

test_allowing_a_sender_leaves_out_only_what_it_sent() {
	run 1 node_exporter_l-10:read:20 intruder-11:read:2 node_exporter_l-12:flush:5 >trace
	rtla 0 osnoise why -i trace --json=r.json
	for command in 'osnoise top -i trace' 'report r.json'; do
		read -ra words <<<"$command"
		for name in node_exporter_l node_exporter_long_name 'NODE*' ' node_exporter_l'; do
			rtla 0 "${words[@]}" --allow "sender:$name" --limit ipi=2,noise=6us,cause:read=2,cause:flush=0
		done
		rtla 2 "${words[@]}" --allow sender:node_exporter_l --limit ipi=1
		has err 'with 2; main cause: IPI, call of read, sent by intruder'
		rtla 2 "${words[@]}" --allow sender:node --limit ipi=26
		rtla 2 "${words[@]}" --allow node_exporter_l --limit ipi=26
	done
	rtla 129 report r.json --limit cause:sender:intruder=0
	rtla 129 report r.json --limit ipi=0 --allow sender:

	# An older result has no sums by sender.
	rtla 2 report "$V1" -c 2 --limit ipi=3
	rtla 0 report "$V1" -c 2 --limit ipi=3 --allow 'sender:*<b>'
}

test_an_ipi_that_served_another_sender_too_still_counts() {
	{
		echo 'other-11 [002] ..... 100.1: csd_queue_cpu: cpu=1 callsite=site func=read csd=0'
		run 1 known-10:read:1 | sed '/csd_function_entry/p'
	} >trace
	rtla 2 osnoise why -i trace --allow sender:known --limit ipi=0
	rtla 0 osnoise why -i trace --allow sender:known,sender:other --limit ipi=0

	# So does one whose other sender was not traced.
	sed '1d; /csd_function_entry/s/\.\.\.\.\./d.h../' trace >partial
	rtla 2 osnoise why -i partial --allow sender:known --limit ipi=0
}

# against CODE LIMITS RUN...: judge a run of those calls against good.json.
against() {
	run "${@:3}" >trace
	rtla "$1" osnoise why -i trace --baseline good.json --limit "$2" --json=r.json
}

make_baseline() {
	run 10 app-10:read:40 >trace
	rtla 0 osnoise why -i trace --json=good.json
}

test_a_new_cause_fails() {
	make_baseline
	against 0 new-causes=0 10 other-11:read:400
	against 2 new-causes=0 10 app-10:read:1 cron-12:flush:1
	has err 'broke the limit new-causes=0 with 1; main cause: IPI, call of flush, sent by cron'
	against 0 'New_Causes = 1' 10 app-10:read:1 cron-12:flush:1
	against 0 new-causes=0,allow=sender:cron 10 app-10:read:1 cron-12:flush:1

	# One could hide among the IPIs that both have no names for.
	grep -v csd_ trace >unnamed
	rtla 0 osnoise why -i unnamed --json=unnamed.json
	rtla 1 report unnamed.json --baseline unnamed.json --limit new-causes=0
	has err 'IPIs arrived whose causes are not known'
}

test_a_function_that_another_kernel_names_otherwise_is_no_new_cause() {
	local names
	for names in 'flush_tlb_func_remote flush_tlb_func' 'flush_tlb_func flush_tlb_func_remote'; do
		run 10 "app-10:${names% *}:40" >trace
		rtla 0 osnoise why -i trace --json=good.json
		against 0 new-causes=0 10 "app-10:${names#* }:40"
		against 2 new-causes=0 10 app-10:do_flush_tlb_all:40
	done
}

test_a_rate_is_compared_whatever_the_length_of_the_run() {
	make_baseline
	for limit in ipi=+10% noise=10% 'cause:read = +10 %' worse=10%; do
		against 0 "$limit" 10 app-10:read:44
		against 2 "$limit" 10 app-10:read:45
		against 0 "$limit" 100 app-10:read:440
		against 2 "$limit" 5 app-10:read:23
	done
	has err 'broke the limit worse=10% with noise 69.000 us, where the baseline allows 66.000 us'
	against 0 ipi=+0% 10 app-10:read:40
	against 0 worse=0%,allow=sender:cron 10 app-10:read:40 cron-12:flush:9
}

test_a_percentile_is_compared() {
	make_baseline
	against 0 p99=+10%,max=+10% 10 app-10:read:10:3200
	against 2 p99=+10% 10 app-10:read:10:3400
	against 2 worse=10% 10 app-10:read:10:3400
	is r.json '.checks[0] | [.figure, .bound] | @csv' '"p50",3300'
}

test_the_verdict_against_a_baseline_is_saved() {
	make_baseline
	against 2 worse=10%,new-causes=0 10 app-10:read:40:4000
	valid r.json
	mv r.json bad.json
	against 0 worse=10%,new-causes=0 10 app-10:read:40
	rm good.json
	rtla 0 report r.json --json=again.json
	rtla 0 report again.json r.json
	rtla 2 report bad.json --junit r.xml --prometheus r.prom
	has r.xml '<failure .*where the baseline allows'
	rtla 2 report r.json bad.json
	rtla 0 report bad.json --baseline bad.json
}

test_a_baseline_that_cannot_be_compared_is_no_pass() {
	make_baseline
	against 0 worse=10% 10 app-10:read:40
	unlike() {
		jq "$1" good.json >other.json
		jq "${4:-.}" r.json >now.json
		rtla 1 report now.json --baseline other.json --limit "$2"
		has err "$3"
	}
	unlike '.cpus[0].cpu = 2' ipi=+10% 'lacks a CPU'
	unlike '.cpus[0].causes = null' new-causes=0 'the baseline has no causes'
	unlike '.cpus[0].causes = null' ipi=+10%,allow=tick 'the baseline has no causes'
	unlike '.cpus[0].ipi_count = null' ipi=+10% 'lacks that figure'
	unlike '.settings.threshold_ns = 1000' p99=+10% 'another threshold' '.settings.threshold_ns = 2000'
	unlike '.lost.records = 1' ipi=+10% 'the baseline lost data'
	unlike '.evidence.coverage.state = "failed"' new-causes=0 'lacks a proof'
	unlike . worse=10% 'cannot measure' '.cpus[0].ipi_count = null'
	unlike . worse=10% 'data was lost' '.lost.records = 1'

	rtla 1 report good.json --limit worse=10%
	has err 'needs --baseline'
	rtla 129 osnoise top -i trace --limit ipi=+10%
	for limit in worse=10 ipi=-10% availability=+1% new-causes=1% worse=x%; do
		rtla 129 report r.json --limit $limit
	done
}

test_the_timeline_of_a_saved_result_has_its_incidents() {
	"$TOP/tests/host/make-trace" 2 100 >trace
	rtla 0 osnoise why -i trace --json=r.json --timeline whole.json
	rtla 0 report r.json --timeline - --incidents 20
	incidents='[.traceEvents[] | select(.cat == "incident")]'
	is whole.json "$incidents | length" 100
	is out "$incidents | length" 20
	same "$(jq -n --slurpfile part out --slurpfile whole whole.json \
		"(\$part[0] | $incidents) - (\$whole[0] | $incidents) | length")" 0

	rtla 1 osnoise why -i /dev/null --timeline whole.json
	is whole.json "$incidents | length" 100
	rtla 1 osnoise why -i trace --timeline /dev/full
	has err 'cannot write /dev/full'
	rtla 1 osnoise why -i trace --timeline trace
	rtla 1 report r.json r.json --timeline many.json
}

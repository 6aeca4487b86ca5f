# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Known disturbances give exactly their numbers.
# vm-cpus: 3

# The three IPI lines of /proc/interrupts, added up for CPU 1.
proc_ipis() { awk '/^ *(RES|CAL|IWI):/ { sum += $3 } END { print sum }' /proc/interrupts; }

# durations PATTERN: those of CPU 1's events that match.
durations() { grep -E "\[001\].* $1" "$T/trace" | sed 's/.* duration \([0-9]*\) ns.*/\1/'; }
at_least() { awk -v least="$1" '$1 >= least { n++ } END { print n + 0 }'; }

test_we_cause_no_ipi_ourselves() {
	begin 1 runtime_us=10000 period_us=10000 threshold_ns=1
	wait_until total_reaches 1 windows 50
	finish
	check "$(total 1 ipi_count)" == 0
	check "$(total 1 ipi_sent)" == 0
	check "$(total 1 thread_count)" == 0
}

# At this threshold the longest gap is sure to rise.
test_builtin_a_new_maximum_notifies_with_no_ipi() {
	await-modify "$T/tracing_max_latency" >watch &
	wait_until test -s watch
	begin 1 runtime_us=10000 period_us=10000 threshold_ns=1
	wait $!
	finish
	check "$(total 1 ipi_count)" == 0
	check "$(<"$T/tracing_max_latency")" == $(($(total 1 max_single_ns) / 1000))
}

test_unicast_ipis() {
	begin 1,2
	inject call 1 1000
	finish
	check "$(total 1 ipi_count)" == 1000
	check "$(total 1 ipi_sent)" == 1000
	check "$(total 1 irq_count)" '>=' 1000
	check "$(total 2 ipi_count)" == 0
	check "$(total 2 ipi_sent)" == 0
}

test_mask_ipis() {
	enable irq_noise
	begin 1,2
	inject mask 1,2 100
	finish
	for cpu in 1 2; do
		check "$(total $cpu ipi_count)" == 100
		check "$(total $cpu ipi_sent)" == 100
		check "$(lines "$T/trace" "\[00$cpu\].* irq_noise: call_function:252 ")" == 100
	done
}

# They use two vectors, so no two of them merge.
test_two_senders_at_once() {
	mkfifo go
	taskset -c 2 bash -c 'read -r <go; echo reschedule 1 300 >/proc/inject' &
	begin
	echo >go
	inject call 1 300
	wait $!
	finish
	check "$(total 1 ipi_count)" == 600
	check "$(total 1 ipi_sent)" == 600
}

test_racing_sends_are_all_counted_and_arrivals_agree_with_proc() {
	mkfifo go
	taskset -c 2 bash -c 'read -r <go; echo flood 1 50000 >/proc/inject' &
	begin
	before=$(proc_ipis)
	echo >go
	inject flood 1 50000
	wait $!
	# Once this has run, every earlier send has been delivered or is about to be.
	inject call 1 2
	after=$(proc_ipis)
	finish
	check "$(total 1 ipi_sent)" == 100002
	check "$(total 1 ipi_count)" == $((after - before))
}

test_merged_calls_are_one_ipi() {
	enable ipi_noise
	mkfifo go
	taskset -c 2 bash -c 'read -r <go; echo call 1 300 >/proc/inject' &
	begin
	echo >go
	inject call 1 300
	wait $!
	finish
	check "$(awk '/ipi_noise/ { sum += $NF } END { print sum }' "$T/trace")" == 600
	check "$(lines "$T/trace" ipi_noise)" == "$(total 1 ipi_count)"
}

test_no_ipi_is_lost_between_windows() {
	begin 1 runtime_us=100 period_us=100
	inject call 1 2000 20
	finish
	check "$(total 1 windows)" '>' 1
	check "$(total 1 ipi_count)" == 2000
}

test_ipi_noise_names_kind_sender_and_function() {
	local span='start [0-9]+\.[0-9]{9} duration [0-9]+ ns'
	enable ipi_noise
	begin
	echo call 1 5 >/proc/inject
	echo reschedule 1 6 >/proc/inject
	echo self 1 7 >/proc/inject
	finish
	me="bash:$BASHPID cpu 0"
	check "$(lines "$T/trace" "ipi_noise: call $span sender $me callsite generic_exec_single func injected_call .injector. calls 1$")" == 5
	check "$(lines "$T/trace" "ipi_noise: reschedule $span sender $me .* func 0x0 calls 0$")" == 6
	check "$(lines "$T/trace" "ipi_noise: self $span sender osnoise/1:[0-9]+ cpu 1 .* func injected_irq_work ")" == 7
	check "$(total 1 ipi_count)" == $((5 + 6 + 2 * 7))
}

test_a_timer_interrupt_is_no_ipi() {
	enable irq_noise
	begin
	inject timers 1 1 20
	finish
	check "$(total 1 ipi_count)" == 1
	check "$(lines "$T/trace" 'irq_noise: local_timer:236 ')" '>=' 1
	check "$(total 1 irq_count)" == $((1 + $(lines "$T/trace" 'irq_noise: local_timer:236 ')))
}

test_a_device_interrupt_is_named_and_is_no_ipi() {
	irq=$(awk -F: '/ttyS1/ { print $1 + 0 }' /proc/interrupts)
	enable irq_noise
	echo 1 >"/proc/irq/$irq/smp_affinity_list"
	freeze 0
	begin
	before=$(awk '/ttyS1/ { print $3 }' /proc/interrupts)
	freeze 0
	finish
	echo 0 >"/proc/irq/$irq/smp_affinity_list"
	check "$(awk '/ttyS1/ { print $3 }' /proc/interrupts)" '>' "$before"
	has "$T/trace" "\[001\].* irq_noise: ttyS1:$irq start"
	check "$(total 1 ipi_count)" == "$(lines "$T/trace" 'irq_noise: (call_func|resched|irq_work)')"
}

test_nmis() {
	enable nmi_noise
	begin
	inject nmi 1 20 500
	finish
	check "$(total 1 nmi_count)" == 20
	check "$(durations nmi_noise | at_least 500000)" == 20
	check "$(total 1 noise_ns)" '>=' $((20 * 500000))
	check "$(total 1 thread_count)" == 0
}

test_softirqs() {
	enable softirq_noise
	begin
	inject softirq 1 20 500
	finish
	if is_rt; then
		check "$(total 1 softirq_count)" == 0
		check "$(total 1 thread_count)" '>=' 1
		return
	fi
	check "$(lines "$T/trace" 'softirq_noise:  TASKLET:6 ')" == 20
	check "$(total 1 noise_ns)" '>=' $((20 * 499000))
	check "$(total 1 softirq_count)" == "$(lines "$T/trace" softirq_noise)"
	check "$(total 1 nmi_count)" == 0
}

test_threads() {
	enable {thread,softirq,irq}_noise
	begin
	inject thread 1 1 20000
	finish
	check "$(durations 'thread_noise: kworker/1:' | wc -l)" '>=' 1
	check "$(total 1 thread_count)" == "$(lines "$T/trace" thread_noise)"
	lacks "$T/trace" 'thread_noise: osnoise/1'
	check "$(total 1 max_single_ns)" '>=' 19990000
	check "$(durations '[a-z]*_noise:' | awk '{ sum += $1 } END { printf "%.0f", sum }')" '>=' 19990000
	check "$(total 1 nmi_count)" == 0
}

# With interrupts off, not even a timer that fell due can share the gap.
test_a_gap_with_no_cause_is_hardware() {
	enable sample_threshold
	begin 1 options=OSNOISE_IRQ_DISABLE threshold_ns=300000000 period_us=60000000 runtime_us=60000000
	freeze 0.5
	finish
	check "$(total 1 hw_count)" '>=' 1
	check "$(total 1 hw_count)" == "$(lines "$T/trace" 'sample_threshold: .* interference 0$')"
	check "$(total 1 irq_count)" == 0
}

test_a_gap_with_a_cause_is_not_hardware() {
	enable sample_threshold
	begin 1 threshold_ns=2000000
	inject call 1 1 400000
	finish
	gaps=$(lines "$T/trace" sample_threshold)
	explained=$(lines "$T/trace" 'sample_threshold: .* interference [1-9]')
	check "$(durations 'sample_threshold: .* interference [1-9]' | at_least 400000000)" == 1
	check "$(total 1 hw_count)" == $((gaps - explained))
}

# Each level burns 0.9 ms of its own. Gross durations would add up to far more than the gap.
test_nested_durations_add_up() {
	enable {thread,softirq,irq,nmi}_noise sample_threshold
	begin
	inject nested 1 1 900
	finish
	for event in 'softirq_noise:  TASKLET' 'irq_noise: irq_work' nmi_noise; do
		[[ $event != softirq* ]] || ! is_rt || continue
		check "$(durations "$event" | at_least 450000)" '>=' 1
	done

	# In the gap that holds the NMI: the sum, the gap, and how many events lie outside it.
	# Without the "+ 0", busybox's awk would compare what a function returns as text.
	read -r sum gap outside < <(awk '
		function field(name,  i) { for (i = 1; i < NF; i++) if ($i == name) return $(i + 1) + 0 }
		!/\[001\]/ { next }
		/_noise:/ { start[n++] = field("start"); sum += field("duration"); nmi += /nmi_noise/ }
		/sample_threshold:/ && nmi {
			from = field("start")
			for (i = 0; i < n; i++)
				outside += start[i] < from - 0.001 || start[i] > from + field("duration") / 1e9
			print sum, field("duration"), outside + 0
			exit
		}
		/sample_threshold:/ { n = sum = 0 }' "$T/trace")
	check "$sum" '>=' 2700000
	check "$sum" '<=' "$gap"
	((outside == 0)) || fail "an event is outside its gap: $(grep -B5 -A9 -m1 nmi_noise "$T/trace")"
}

test_a_noise_beyond_32_bits() {
	begin
	inject call 1 1 4400000
	finish
	check "$(total 1 max_single_ns)" '>=' 4399000000
	check "$(total 1 noise_ns)" '<=' "$(total 1 runtime_ns)"
	check "$(entries | awk '$4 >= 4399000' | wc -l)" == 1
}

test_entry_event_and_totals_agree() {
	enable osnoise_sample
	begin 1 runtime_us=20000 period_us=20000
	inject call 1 50 1000
	inject nmi 1 7
	finish
	column() { entries | awk -v n="$1" '{ sum += $n } END { print sum }'; }
	field() { sed -n "s/.* $1=\([0-9]*\).*/\1/p" "$T/trace" | awk '{ sum += $1 } END { print sum }'; }
	check "$(entries | wc -l)" == "$(total 1 windows)"
	# The kernel logs an NMI that the host made slow, and that takes a self-IPI.
	check "$(total 1 ipi_count)" '>=' 50
	check "$(column 10)" == "$(total 1 ipi_count)"
	check "$(field ipi_count)" == "$(total 1 ipi_count)"
	check "$(field ipi_sent)" == "$(total 1 ipi_sent)"
	check "$(column 6)" == 7
	check "$(field nmi_count)" == 7
	check "$(column 5)" == "$(total 1 hw_count)"
	check "$(column 7)" == "$(total 1 irq_count)"
	check "$(field irq_count)" == "$(total 1 irq_count)"
	check "$(column 2)" == "$(field noise)"
}

test_the_histogram_holds_every_gap() {
	enable sample_threshold
	begin 1 threshold_ns=200000 hist_bucket_ns=500000 hist_entries=10
	inject thread 1 3 1000
	inject call 1 1 6000
	finish
	durations sample_threshold | awk '$1 < 5000000 { n[int($1 / 500000)]++ }
		END { for (b in n) print "cpu=1 from_ns=" b * 500000 " count=" n[b] }' | sort >wanted
	grep from_ns "$O/histogram" | sort | diff wanted -
	check "$(key "$O/histogram" 1 over)" == "$(durations sample_threshold | at_least 5000000)"
	check "$(key "$O/histogram" 1 over)" '>=' 1
	check "$(key "$O/histogram" 1 sum_ns)" == "$(total 1 noise_ns)"
	check "$(key "$O/histogram" 1 min_ns)" '>=' 200000
}

# The guest's boot option holds back RCU's early IPI, but not the one that it sends halfway to a
# stall warning. A grace period cannot end before that one unless the CPU reports by itself.
RCU_IPI='\[001\].* ipi_noise: .* sender rcu'

# The control for the next test. The timeout is cut short, so that the IPI comes after 1.5 s.
test_rcu_sends_an_ipi_to_a_cpu_that_reports_no_quiescent_state() {
	local stall=/sys/module/rcupdate/parameters/rcu_cpu_stall timeout
	timeout=$(<${stall}_timeout)
	enable ipi_noise
	echo 1 >"$O/cpus"
	echo NO_OSNOISE_WORKLOAD >"$O/options"
	tracer_on
	# Opening "trace" may wait for a grace period, so a trigger tells when the IPI has come.
	echo 'traceoff if sender_comm ~ "rcu*"' >"$EVENTS/ipi_noise/trigger"
	echo 1 >${stall}_suppress
	echo 3 >${stall}_timeout
	inject grace
	inject holdout 1
	inject grace &
	# The CPU must be released even if the IPI never comes.
	(wait_until holds "$T/tracing_on" 0) || true
	inject release
	wait $!
	echo "$timeout" >${stall}_timeout
	inject grace
	echo 0 >${stall}_suppress
	echo '!traceoff' >"$EVENTS/ipi_noise/trigger"
	has "$T/trace" "$RCU_IPI"
}

test_fifo_the_loop_reports_quiescent_states() {
	enable ipi_noise
	begin
	chrt -f -p 1 "$(total 1 pid)"
	echo 0 >"$O/totals"
	wait_until total_reaches 1 windows 1
	echo >"$T/trace"
	inject call 1 1
	inject grace 0 3
	finish
	has "$T/trace" 'ipi_noise: .* func injected_call'
	lacks "$T/trace" "$RCU_IPI"
}

test_why_shares_out_mask_and_merged_ipis() {
	mkfifo go
	taskset -c 2 bash -c 'read -r <go; echo call 1 300 >/proc/inject; echo >go' &
	exits 0 rtla osnoise why -c 1 -T 1ms "$(during 'echo >go; inject call 1 300; read -r <go; inject mask 1,2 50')" \
		--on-end "shell,command=cp $O/totals totals"
	check "$(count 'IPI, call of injected_call')" == 650
	has out '^ +350 sent by inject, PID [0-9]+ and others, on CPU 0$'
	has out "^ +300 sent by bash, PID $!, on CPU 2$"
	ipis=$(key totals 1 ipi_count)
	has out "; $ipis IPIs arrived$"
	((ipis == 650)) || has out "^ +$((2 * (650 - ipis))) of these calls shared an IPI"
	check "$(awk '/^CPU/ { sub(/\./, "", $4); printf "%.0f", $4 }' out)" == "$(key totals 1 noise_ns)"
	adds_up
}

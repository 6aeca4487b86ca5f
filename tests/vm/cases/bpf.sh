# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# --source bpf counts known disturbances exactly, with every limit and stop, and leaves no trace.
# vm-cpus: 3
# vm-append: nowatchdog sysctl.vm.stat_interval=3600
# vm-needs: jq setpriv

BPF=(--source bpf -c 1)

proc_ipis() { awk '/^ *(RES|CAL|IWI):/ { sum += $3 } END { print sum }' /proc/interrupts; }

# How many of the kernel's tracepoints have a probe.
probed() { cat /proc/inject; }
none_probed_but() { (($(probed) == $1)); }

# start MODE [COUNT]: as $TASK, on CPU 1.
start() {
	rm -f spinning
	taskset -c 1 workload "$@" &
	TASK=$!
	wait_until test -e spinning
}

# A softirq and a work item take IPIs too, so they have a run of their own.
test_each_kind_of_context_is_counted() {
	exits 0 rtla osnoise top -q --source bpf -c 1,2 -T 1ms --json=r.json \
		"$(during 'inject call 1 1000; inject mask 1,2 100; inject reschedule 1 30; inject self 2 5; inject nmi 1 6')"
	is r.json '[.source, (.cpus[] | .ipi_count, .nmi_count)] | @csv' '"bpf",1130,6,110,0'
	# A tick may wake the kernel's own threads.
	! is_tickless || is r.json '[.cpus[].thread_count] | @csv' 0,0
	check "$(cell out 1 IRQ)" '>=' 1130

	exits 0 rtla osnoise top -q "${BPF[@]}" "$(during 'inject softirq 1 12; inject thread 1 1 20000')"
	if is_rt; then check "$(cell out 1 Softirq)" == 0; else check "$(cell out 1 Softirq)" '>=' 12; fi
	check "$(cell out 1 Thread)" '>=' 1
	check "$(cell out 1 MaxSingle)" '>=' 19990
}

# This needs a machine that has had no such interrupt yet.
test_a_rare_interrupt_is_missed_aloud_once_and_then_counted() { # long
	taskset -c 1 workload spin &
	wait_until test -e spinning
	watch_one() { exits "$1" rtla osnoise top -q -D --source bpf --pid $! --limit ipi=1000 "$(during "$2; sleep 0.2")"; }
	hooks() { sed -n 's/.*attached BPF to \([0-9]*\) hooks/\1/p' err; }
	watch_one 0 true
	spared=$(hooks)
	watch_one 1 'inject apic_error 1'
	has err 'a kind that this machine had never had'
	watch_one 0 'inject apic_error 1 1'
	check "$(hooks)" == $((spared + 2))
}

test_a_timer_interrupt_is_no_ipi() {
	exits 0 rtla osnoise top -q "${BPF[@]}" "$(during 'inject timers 1 1 20')"
	check "$(cell out 1 IPI)" == 1
	check "$(cell out 1 IRQ)" '>=' 21
}

test_racing_sends_agree_with_proc_while_rtla_is_stopped() {
	launch osnoise top -q "${BPF[@]}" --limit cause:nothing_at_all=0 --trace-buffer-size 8
	kill -STOP "$RTLA"
	before=$(proc_ipis)
	taskset -c 2 bash -c 'echo flood 1 20000 >/proc/inject' &
	inject flood 1 20000
	wait $!
	inject call 1 500
	after=$(proc_ipis)
	kill -INT "$RTLA"
	kill -CONT "$RTLA"
	ends 1 "$RTLA"
	check "$(cell out 1 IPI)" == $((after - before))
	has err 'the causes lack [0-9]+ events; the totals are whole'
	has err 'events that name the causes were lost'
}

test_a_gap_is_hardware_only_if_no_context_began_in_it() { # long
	exits 0 rtla osnoise why "${BPF[@]}" -T 300ms -P f:1 --json=r.json "$(during 'inject call 1 1 400000')"
	is r.json '.incidents | map(select(.causes | any(.name == "injected_call [injector]"))) | length' 1
	is r.json '.cpus[0] | .hw_count == ([.causes[] | select(.kind == "hardware").count] | add // 0)' true

	# With the tick stopped, no timer falls due while the guest is frozen.
	is_tickless || return 0
	launch osnoise top -q "${BPF[@]}" -T 300ms --warm-up 1
	freeze 0.4
	freeze 0.4
	kill -INT "$RTLA"
	ends 0 "$RTLA"
	check "$(cell out 1 HW)" '>=' 1
}

test_nested_durations_add_up() {
	exits 0 rtla osnoise why "${BPF[@]}" -T 1ms --json=r.json "$(during 'inject nested 1 1 20000')"
	adds_up
	is r.json '[.incidents[] | select(.causes | any(.kind == "nmi"))] | length' 1
	is r.json '[.incidents[] | select(.causes | any(.kind == "nmi")) | .causes[] |
		select(.duration_ns >= 19000000 and (.kind | test("nmi|ipi")))] | length' 2
	# The work spins by the clock, so any ticks are part of its 20 ms.
	! is_tickless || is r.json '.cpus[0].causes | map(select(.kind == "work"))[0].total_ns >= 19000000' true
}

test_an_nmi_whose_handler_sends_an_ipi_stays_whole() {
	exits 0 rtla osnoise why "${BPF[@]}" -T 1ms --json=r.json "$(during 'inject kicking_nmi 1 3 20000')"
	is r.json '[.cpus[0].causes[] | select(.kind == "nmi") | .name, .count, .total_ns >= 57000000] | @csv' \
		'"injected_nmi [injector]",3,true'
}

test_nothing_is_counted_between_windows() {
	exits 0 rtla osnoise top -q "${BPF[@]}" -p 10s -r 1ms "$(during 'sleep 1; inject call 1 10')"
	check "$(cell out 1 IPI)" == 0
	check "$(cell out 1 Period)" == 1
	exits 0 rtla osnoise top -q "${BPF[@]}" -p 10s -r 9s "$(during 'inject call 1 10')"
	check "$(cell out 1 IPI)" == 10
}

# The control is the set-up, whose IPIs are reported apart.
test_it_disturbs_nothing_while_it_measures() {
	# A tick may wake ksoftirqd.
	nothing=ipi=0$(! is_tickless || echo ,thread=0)
	start spin
	for options in "top -q" "why --stacks"; do
		# shellcheck disable=SC2086 # several words
		exits 0 rtla osnoise $options --source bpf --pid "$TASK" -d 3 --json=r.json --limit "$nothing"
		is r.json '.cpus[0].own_ipis > 0' true
		! is_tickless || is r.json '.cpus[0].irq_count <= 2' true
	done
	kill -9 "$TASK"
	wait
	exits 0 rtla osnoise why "${BPF[@]}" -T 1ms --stacks -d 3 --limit "$nothing"
}

test_nothing_stays_attached_after_sigkill() {
	before=$(probed)
	launch osnoise why "${BPF[@]}" --stacks
	check "$(probed)" '>' $((before + 20))
	kill -9 "$RTLA"
	wait_until none_probed_but "$before"
	wait_until eval '! grep -qs rtla-spin /proc/[0-9]*/comm'
}

test_each_stop_ends_the_run_with_its_gap() { # long
	start spin
	for subject in "--pid=$TASK" -c2; do
		cpu=$([[ $subject == -c2 ]] && echo 2 || echo 1)
		for limit in -s900ms -S900ms; do
			exits 2 rtla osnoise top -q --source bpf "$subject" -T 100ms -p 9s -r 9s $limit \
				--on-start "shell,command=inject call $cpu 1 1000000"
			check "$(cell out "$cpu" MaxSingle)" '>=' 999000
			[[ $limit == -S* ]] || has out ' 1[0-9]{6}\.[0-9]{3}  IPI, call of injected_call .injector., sent by inject'
		done
		exits 2 rtla osnoise top -q --source bpf "$subject" --stop-ipi 3 \
			--on-start "shell,command=inject call $cpu 50"
		check "$(cell out "$cpu" IPI)" == 3
		has out 'IPI, call of injected_call .injector., sent by inject'
	done
}

test_a_slow_action_does_not_cost_a_stop_its_anatomy() {
	exits 2 rtla osnoise top -q "${BPF[@]}" -T 100ms -s 900ms --on-start 'shell,command=inject call 1 1 1000000' \
		--on-threshold 'shell,command=inject call 1 3000'
	has out ' 1[0-9]{6}\.[0-9]{3}  IPI, call of injected_call .injector., sent by inject'
}

test_it_counts_through_stops() {
	start spin
	for subject in "--pid=$TASK" -c2; do
		cpu=$([[ $subject == -c2 ]] && echo 2 || echo 1)
		exits 2 rtla osnoise top -q --source bpf "$subject" -T 1ms --stop-ipi 1 --on-threshold continue \
			--limit ipi=150 --json=r.json "$(during "inject call $cpu 300")"
		is r.json '[.cpus[0].ipi_count, .stops > 0, .verdict] | @csv' '300,true,"fail"'
	done
}

test_the_histograms() { # long
	start spin
	for subject in "--pid=$TASK" -c2; do
		cpu=$([[ $subject == -c2 ]] && echo 2 || echo 1)
		exits 0 rtla osnoise hist --source bpf "$subject" --ipi-only -b 1ms \
			"$(during "inject call $cpu 25 3000; inject timers $cpu 1 5")"
		check "$(row out count:)" == 26
		exits 0 rtla osnoise hist --source bpf "$subject" -T 2ms -b 1ms -E 100000 --json=r.json \
			"$(during "inject call $cpu 5 3000")"
		is r.json '.cpus[0] | .histogram.sum_ns == .noise_ns and .noise_ns >= 15000000' true
	done
}

test_a_saved_trace_tells_the_same() {
	exits 2 rtla osnoise top -q "${BPF[@]}" -T 100ms -a 900ms --on-start 'shell,command=inject call 1 1 1000000'
	exits 0 rtla osnoise why -i osnoise_trace.txt -c 1
	has out '^ +1 +1[0-9]{6}\.[0-9]{3} .* IPI'
	silent ls "$T/instances"
}

test_a_thread_that_sleeps_loses_nothing() {
	taskset -c 1 sleep 1000 &
	wait_until grep -q '^sleep' "/proc/$!/comm"
	wait_until grep -q 'State:.S' "/proc/$!/status"
	exits 0 rtla osnoise top -q --source bpf --pid $! --json=r.json \
		"$(during 'inject call 1 10 1000; inject thread 1 2 1000')"
	is r.json '.cpus[0] | [.noise_ns, .irq_count, .thread_count, .workload.wanted_ns] | @csv' 0,0,0,0
}

# No probe runs while the hog holds the CPU, from before the run until after it.
test_fifo_a_starved_thread_is_no_pass() { # long
	echo -1 >/proc/sys/kernel/sched_rt_runtime_us
	start spin
	victim=$TASK
	chrt -f -p 1 "$victim"
	cp /usr/bin/workload hog
	rm spinning
	chrt -f 2 taskset -c 1 ./hog spin &
	wait_until test -e spinning
	exits 2 rtla osnoise why --source bpf --pid "$victim" -d 300ms --limit noise=1ms --json=r.json
	is r.json '.cpus[0] | .noise_ns > .runtime_ns / 2' true
	has out "thread hog:$!$"
	adds_up
	exits 2 rtla osnoise top -q --source bpf --pid "$victim" -s 10ms
	has out "thread hog:$!"
	echo 950000 >/proc/sys/kernel/sched_rt_runtime_us
}

test_fifo_a_thread_behind_one_of_its_own_priority_is_no_pass() { # long
	echo -1 >/proc/sys/kernel/sched_rt_runtime_us
	start spin
	rival=$TASK
	start spin
	for pid in "$rival" "$TASK"; do chrt -f -p 1 "$pid"; done
	exits 2 rtla osnoise why --source bpf --pid "$TASK" -d 300ms --limit noise=1ms
	has out "thread workload:$rival$"
	echo 950000 >/proc/sys/kernel/sched_rt_runtime_us
}

test_fifo_waiting_after_a_wake_up_is_thread_noise() {
	echo -1 >/proc/sys/kernel/sched_rt_runtime_us
	mkfifo ping
	exec 5<>ping
	taskset -c 1 bash -c 'touch ready; read -r <&5; touch woken; read -r <&5' &
	sleeper=$!
	wait_until test -e ready
	wait_until grep -q 'State:.S' "/proc/$sleeper/status"
	chrt -f -p 1 "$sleeper"
	chrt -f 2 taskset -c 1 workload spin &
	wait_until test -e spinning
	exits 0 rtla osnoise why --source bpf --pid "$sleeper" --json=r.json \
		"$(during "echo >&5; sleep 0.3; kill -9 $!; until [ -e woken ]; do sleep 0.02; done")"
	is r.json '.cpus[0].max_single_ns >= 300000000' true
	is r.json ".cpus[0].causes[0] | [.name, .number] | @csv" "\"workload\",$!"
	adds_up
	echo 950000 >/proc/sys/kernel/sched_rt_runtime_us
}

test_a_watched_threads_windows_share_a_long_gap() {
	start spin
	exits 0 rtla osnoise top -q --source bpf --pid "$TASK" -p 50ms -r 50ms --json=r.json \
		"$(during 'inject call 1 1 200000')"
	is r.json '.cpus[0] | .max_noise_ns == 50000000 and .max_single_ns >= 200000000' true
}

test_what_needs_a_kernel_sampler_is_refused() {
	for command in hwnoise 'timerlat top'; do
		# shellcheck disable=SC2086 # several words
		exits 1 rtla $command "${BPF[@]}" -d 1
		has err 'that takes a sampler in the kernel: install osnoise-ipi-dkms'
	done
}

test_without_root_the_two_capabilities_are_enough() {
	chmod 777 .
	ulimit -l unlimited
	as_user() { setpriv --reuid=nobody --regid=65534 --clear-groups "$@"; }
	as_user --inh-caps=+bpf,+perfmon --ambient-caps=+bpf,+perfmon rtla osnoise why -c 1 -T 1ms --stacks \
		--json=r.json --on-start 'shell,command=echo $PPID >started' >out 2>err &
	wait_until test -s started
	inject call 1 40
	kill -INT "$(<started)"
	ends 0 $!
	is r.json '[.source, .cpus[0].ipi_count] | @csv' '"bpf",40'
	# Without perf events, the calls that are read once inject has ended have no user stack, and a
	# row of their own.
	check "$(awk '/^ +[0-9]+ sent by inject, PID/ { n += $1 } END { print n + 0 }' out)" == 40
	if [[ $(uname -r) == 5.10.* ]]; then
		has err 'functions have no names'
	else
		check "$(count 'IPI, call of injected_call')" == 40
	fi

	exits 1 as_user rtla osnoise top "${BPF[@]}" -d 1
	has err 'it needs root, or CAP_BPF and CAP_PERFMON'
}

test_an_old_kernel_says_what_it_cannot_tell() {
	exits 0 rtla osnoise why "${BPF[@]}" -T 1ms "$(during 'inject call 1 20; inject mask 1,2 7; inject self 1 3')"
	check "$(count 'IPI, call of injected_call')" == 27
	has out '^ +27 sent by inject, PID'
	if [[ -d $T/events/csd ]]; then
		empty err
		check "$(count 'IPI to itself, for injected_irq_work')" == 3
	else
		has err 'note: this kernel has no events for sends, so self-IPIs'
		check "$(count 'IPI with no known sender, irq_work')" == 3
	fi
}

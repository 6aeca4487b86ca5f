# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A task in place of the sampling loop.
# vm-needs: jq unshare

of_task() { jq ".cpus[0].workload.$1" out; }

# start MODE [COUNT]: as $TASK, on CPU 1.
start() {
	rm -f spinning
	taskset -c 1 workload "$@" &
	TASK=$!
	wait_until test -e spinning
}

sampler_cpu() { awk '{ print $39 }' "/proc/$(total 1 pid)/stat"; }
sampler_is_on() { [[ $(sampler_cpu) == "$1" ]]; }
interrupts() { awk '$3 ~ /^[0-9]+$/ { n += $3 } END { print n }' /proc/interrupts; }

# This needs a machine that has had no such interrupt yet.
test_tracer_a_rare_interrupt_is_missed_aloud_once_and_then_counted() {
	start spin
	watch_one() {
		exits "$1" rtla osnoise top -q --pid "$TASK" --limit ipi=1000 "${@:3}" \
			"$(during "$2; cp /proc/inject probes")"
	}
	watch_one 0 true -t
	traced=$(<probes)
	watch_one 0 true
	spared=$(<probes)
	watch_one 1 'inject apic_error 1; sleep 0.2'
	has err 'a kind that this machine had never had'
	watch_one 0 'inject apic_error 1 1; sleep 0.2'
	check "$(<probes)" == $((spared + 2))

	# A run that saves its trace had that probe from the start.
	watch_one 0 true -t
	check "$(<probes)" == "$traced"
}

test_tracer_the_file() {
	start spin
	echo " 1 : $TASK " >"$O/workload_pid"
	same "$(<"$O/workload_pid")" "1:$TASK"
	refused "0:$TASK" "$O/workload_pid" 'Invalid argument'
	refused 1:4000000 "$O/workload_pid" 'No such process'
	for text in 1 1: :1 1:-1 x:1 "64:$TASK" "1:$TASK:1"; do
		refused "$text" "$O/workload_pid" 'Invalid argument'
	done
	same "$(<"$O/workload_pid")" "1:$TASK"

	# An owner starts without it, and gives it back.
	exits 0 rtla osnoise top -q -c 1 -d 10ms
	check "$(cell out 1 HW)" '>=' 0
	same "$(<"$O/workload_pid")" "1:$TASK"
	echo 1:0 >"$O/workload_pid"
	empty "$O/workload_pid"

	taskset -pc 0,1 "$TASK"
	refused "1:$TASK" "$O/workload_pid" 'Invalid argument'
}

test_what_interrupts_the_task_is_counted() {
	start spin
	enable ipi_noise sample_threshold osnoise_sample
	begin 1 "workload_pid=1:$TASK"
	inject call 1 30 1000
	inject reschedule 1 4
	finish
	check "$(total 1 ipi_count)" == 34
	check "$(total 1 thread_count)" == 0
	check "$(total 1 noise_ns)" '>=' 30000000
	check "$(lines "$T/trace" '\[001\].* ipi_noise: ')" == 34
	check "$(lines "$T/trace" ' sample_threshold: ')" == "$(key "$O/histogram" 1 count)"
	check "$(key "$O/histogram" 1 sum_ns)" == "$(total 1 noise_ns)"
	lacks "$O/totals" 'hw_count|smi_count|syscalls'
	has "$T/trace" '\[000\].* osnoise_sample: .* hw_count=-1 .* cpu=1 '
}

# schedule_workers POLICY PRIORITY: for the high-priority kworkers of CPU 1, which run injected work.
schedule_workers() {
	local comm
	while read -r comm; do
		chrt "$1" -p "$2" "${comm//[^0-9]/}"
	done < <(grep -ls '^kworker/1:[0-9]*H' /proc/[0-9]*/comm)
}

test_nested_contexts_are_one_gap() {
	start spin
	# PREEMPT_RT can preempt a softirq. A fair kworker would let the task run, which ends the gap.
	! is_rt || schedule_workers -f 1
	begin 1 "workload_pid=1:$TASK" runtime_us=20000 period_us=20000
	inject nested 1 1 50000
	finish
	! is_rt || schedule_workers -o 0
	check "$(total 1 nmi_count)" == 1
	check "$(total 1 max_single_ns)" '>=' 200000000
	check "$(total 1 involuntary_switches)" '>=' 1
	# The windows share it.
	check "$(total 1 noise_ns)" '<=' "$(total 1 runtime_ns)"
	check "$(key "$O/histogram" 1 sum_ns)" == "$(total 1 noise_ns)"
}

test_a_task_that_sleeps_loses_nothing() {
	taskset -c 1 sleep 1000 &
	wait_until grep -q '^sleep' "/proc/$!/comm"
	wait_until grep -q 'State:.S' "/proc/$!/status"
	begin 1 "workload_pid=1:$!"
	inject call 1 10 1000
	inject thread 1 2 1000
	finish
	has "$O/totals" ' noise_ns=0 .* irq_count=0 softirq_count=0 thread_count=0 ipi_count=0 '
}

test_fifo_waiting_after_a_wakeup_is_thread_noise() {
	mkfifo ping
	exec 5<>ping
	taskset -c 1 bash -c 'touch ready; read -r <&5; touch woken; read -r <&5' &
	sleeper=$!
	wait_until test -e ready
	wait_until grep -q 'State:.S' "/proc/$sleeper/status"
	chrt -f -p 1 "$sleeper"
	enable thread_noise
	begin 1 "workload_pid=1:$sleeper"
	chrt -f 2 taskset -c 1 workload spin &
	wait_until test -e spinning
	echo >&5
	sleep 0.3
	kill -9 $!
	wait_until test -e woken
	finish
	check "$(total 1 max_single_ns)" '>=' 300000000
	check "$(sed -n "s/.* workload:$! .* duration \([0-9]*\) ns/\1/p" "$T/trace" | sort -n | tail -n 1)" \
		'>' 1000000
}

test_watching_leaves_the_tick_stopped() {
	start spin
	begin 1 runtime_us=10000 period_us=10000 "workload_pid=1:$TASK"
	# What the start of the task left behind takes a tick or two.
	settled() {
		local before
		before=$(interrupts)
		wait_until total_reaches 1 windows $(($(total 1 windows) + 30))
		[[ $(interrupts) == "$before" ]]
	}
	wait_until settled
	sampler_is_on 0
	check "$(total 1 thread_count)" == 0
}

test_the_loop_returns() {
	for way in exited migrated handed-back; do
		start spin
		by_hand 1
		echo "1:$TASK" >"$O/workload_pid"
		wait_until grep -q voluntary_switches "$O/totals"
		sampler_is_on 0

		case $way in
		exited) kill -9 "$TASK" ;;
		migrated) taskset -pc 0 "$TASK" ;;
		*) echo 1:0 >"$O/workload_pid" ;;
		esac
		wait_until sampler_is_on 1
		wait_until total_reaches 1 windows $(($(total 1 windows) + 2))
		empty "$O/workload_pid"
		[[ $way == handed-back ]] || has "$T/trace" "workload $TASK of cpu 1 $way"
		[[ $way == handed-back ]] || has "$O/totals" "workload_$way=1"
		lacks "$T/trace" tainted
		kill -9 "$TASK" 2>/dev/null || true
		tracer_off
	done
}

test_a_program_is_counted_exactly() {
	run() { exits 0 rtla osnoise top -c 1 --json --syscalls -- workload "$@"; }
	run calls 0
	calls=$(of_task syscalls)
	is out '[.ended_by, .program.exit_status, .cpus[0].hw_count, .cpus[0].smi_count] | @csv' \
		'"workload",0,,'
	run calls 5000
	check "$(of_task syscalls)" == $((calls + 5000))
	check "$(of_task voluntary_switches)" == 0

	run sleeps 25
	check "$(of_task voluntary_switches)" == 25
	run faults 1000
	# How many the libraries take depends on where they are put.
	check "$(of_task page_faults)" '>=' 1000
	check "$(of_task page_faults)" '<' 1200

	exits 0 rtla osnoise top -q -c 1 --json=r.json -- workload sleeps 3
	same "$(cell out 1 HW)" -
	has out '^  CPU 1, workload:[0-9]+: 3 voluntary and [0-9]+ involuntary switches, [0-9]+ page faults; it exited$'
	is r.json '.cpus[0].workload.syscalls' null
	rtla report r.json | cmp - out
}

test_how_the_program_ended_is_told() {
	exits 1 rtla osnoise hist -c 1 -- bash -c 'exit 3'
	has out '^  The program exited with status 3\.$'
	exits 1 rtla osnoise why -c 1 -- bash -c 'kill -SEGV $$'
	has out 'killed by signal 11'
	exits 0 rtla osnoise top -q -c 1 -d 50ms -- workload spin
	has out 'still running'
	exits 1 rtla osnoise top -q -c 1 -- no-such-program
	has err 'cannot run no-such-program'
	exits 1 rtla osnoise top -q -- true
	has err "name the program's CPUs with -c"
	exits 1 rtla osnoise hist -c 1 --source user -- touch ran
	[[ ! -e ran ]]
	exits 0 rtla osnoise top -q -c 1 --source user -- touch ran
	[[ -e ran ]]

	rm -f spinning
	rtla osnoise top -q -c 1 -- workload spin >out &
	wait_until test -e spinning
	pidof workload
	kill -9 $!
	wait_until eval '! pidof workload'
}

test_a_stop_has_the_anatomy() {
	start spin
	exits 2 rtla osnoise top -q --pid "$TASK" --stop-ipi 3 --on-start 'shell,command=inject call 1 5'
	check "$(cell out 1 IPI)" == 3
	has out 'IPI, call of injected_call .*sent by inject'
	exits 2 rtla osnoise hist --pid "$TASK" -s 900ms --on-start 'shell,command=inject thread 1 1 1000000'
	has out 'work injected_work'
}

provoke_sibling() { during "kill -USR1 $TASK; until [ -e done ]; do sleep 0.02; done"; }

test_a_siblings_munmaps_are_its_ipis() {
	start unmaps 50
	exits 0 rtla osnoise why -c 1 --pid "$TASK" --json=r.json "$(provoke_sibling)"
	is r.json '.cpus[0].ipi_count' 50
	check "$(count 'IPI, call of flush_tlb_func')" == 50
	has out "50 sent by workload, PID [0-9]+, on CPU 0, the program's own sibling thread"
	adds_up
}

test_a_sibling_on_the_same_cpu_is_named() {
	start crowds 3
	exits 0 rtla osnoise why -c 1 --pid "$TASK" "$(provoke_sibling)"
	has out "  thread workload:[0-9]+, the program's own sibling thread"
}

test_a_thread_that_leaves_is_no_pass() {
	start spin
	exits 1 rtla osnoise top -q --pid "$TASK" --on-start "shell,command=taskset -pc 0 $TASK"
	has err 'CPU 1 was not measured throughout: its workload is no longer pinned'
	taskset -pc 0,1 "$TASK"
	exits 1 rtla osnoise top -q --pid "$TASK"
	has err 'has no thread that is pinned'
	exits 1 rtla osnoise top -q --pid 4000000
	has err 'no process with PID 4000000'
}

test_a_workload_that_sleeps_or_dies_proves_nothing() {
	taskset -c 1 sleep 1000 &
	wait_until grep -q '^sleep' "/proc/$!/comm"
	wait_until grep -q 'State:.S' "/proc/$!/status"
	exits 1 rtla osnoise top -q --pid $! -d 50ms --limit ipi=0
	has err 'the workload never ran'
	start spin
	exits 1 rtla osnoise top -q --pid "$TASK" -d 1h --limit nmi=0 --on-start "shell,command=kill -9 $TASK"
	has err 'cut short'
}

test_namespace_pids_are_the_writers_and_are_not_reused() {
	needs_tracer
	cat >inside <<-EOF
		taskset -c 1 workload spin &
		until [ -e spinning ]; do sleep 0.02; done
		first=\$!
		echo 1:\$first >$O/workload_pid
		echo \$first \$(cat $O/workload_pid)
		kill -9 \$first; wait; rm spinning
		echo \$((first - 1)) >/proc/sys/kernel/ns_last_pid
		taskset -c 1 workload spin &
		until [ -e spinning ]; do sleep 0.02; done
		echo \$! \$(cat $O/workload_pid)
	EOF
	unshare --pid --fork bash inside >out
	same "$(xargs <out)" "2 1:2 2"
}

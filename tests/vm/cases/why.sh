# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# rtla osnoise why names real causes, and its remedies work.
# vm-modules: cpuid msr

SYS=/proc/sys

# why COMMANDS [OPTION...]: the analysis of a run in which they ran.
why() {
	exits 0 rtla osnoise why -c 1 "$(readable_threshold 1000)" "$(during "$1")" "${@:2}"
	empty err
	lacks out 'missed|0x[0-9a-f]|ffff[0-9a-f]{4}'
	adds_up
}

# blames CAUSE COUNT TASK: all of them, and to that task.
blames() {
	check "$(count "$1")" == "$2"
	cause "$1" >lines
	has lines "^ +$2 [a-z]+ by $3, PID [0-9]+( and others)?, on CPU 0$"
}

# names CAUSE TASK: for those whose number varies.
names() {
	check "$(count "$1")" '>=' 1
	cause "$1" >lines
	has lines " by $2"
}

repeat() { echo "for i in \$(seq $1); do $2; done"; }

test_a_quiet_cpu_shows_nothing_of_ours() {
	# For longer than the fair server's period.
	why 'sleep 1.2' --stacks -P f:1
	has out '; 0 IPIs arrived$'
	lacks out 'rtla,|thread|work |tick, reason SCHED'
}

test_what_a_timer_sends_is_not_blamed_on_the_task_beneath() {
	why 'inject timer_arms 1 10'
	names 'IPI, call of nohz_full_kick_func' 'an interrupt'
	lacks lines ' by (inject|rtla)'

	# Only the stack tells this softirq from one that the task runs itself.
	why 'inject timer_calls 1 10'
	names 'IPI, call of injected_call' inject
	why 'inject timer_calls 1 10' --stacks
	check "$(count 'IPI, call of injected_call')" == 10
	names 'IPI, call of injected_call' 'an interrupt'
	lacks lines ' by (inject|rtla)'
}

test_static_key() { # long
	why "$(repeat 10 "echo \$((i % 2)) >$SYS/kernel/sched_schedstats")" --stacks
	check "$(count 'IPI, call of do_sync_core')" == 30
	has out '<- sysctl_schedstats$'
	has out '^ +15 sent by sh, PID [0-9]+, on CPU 0$'
	has out 'Fix: make such changes before the run'

	why "$(repeat 10 "echo 0 >$SYS/kernel/sched_schedstats")"
	gone IPI
}

# Three rounds for each of the key, the trampoline and the calls. A debug kernel has one call less.
test_tracepoint() {
	patched=4
	! is_debug || patched=3
	# Or the first event would bring three more tracepoints with it, for the names of tasks.
	echo norecord-cmd >"$T/trace_options"
	why "$(repeat 10 "echo \$((i % 2)) >$T/events/signal/signal_generate/enable")"
	echo record-cmd >"$T/trace_options"
	blames 'IPI, call of do_sync_core' $((10 * 3 * patched)) sh
}

test_private_membarrier() { # long
	why 'provoke membarrier-private 10' -P f:1
	blames 'IPI, call of ipi_mb' 10 provoke
}

test_global_membarrier() { # long
	why 'provoke membarrier-global 10' -P f:1
	blames 'IPI, call of ipi_mb' 10 provoke
	why 'provoke membarrier-unregistered 10' -P f:1
	gone 'IPI, call of ipi_mb'
}

test_tlb_shootdown() {
	why 'provoke munmap 10' -P f:1
	blames 'IPI, call of flush_tlb_func' 10 provoke
	why 'provoke munmap-apart 10' -P f:1
	gone 'IPI, call of flush_tlb_func'
}

# The sampler often tells RCU that it is quiet before RCU asks. A long system call does not.
test_expedited_rcu() { # long
	mkdir dir
	unmounts() {
		why "$(repeat 10 'mount -t tmpfs tmpfs dir; umount dir')" -- \
			dd if=/dev/zero of=/dev/null bs=64M status=none
	}
	unmounts
	names 'IPI, call of rcu_exp_handler' rcu_exp_
	has out 'Fix: echo 1 > /sys/kernel/rcu_normal$'

	echo 1 >/sys/kernel/rcu_normal
	unmounts
	echo 0 >/sys/kernel/rcu_normal
	gone 'IPI, call of rcu_exp_handler'
}

# A wake-up is charged with the IPIs that it leads to. A migration sends the same two with no
# wake-up, which makes it the control for the tests that find them gone.
test_the_schedulers_ipis_are_causes_when_no_wake_up_explains_them() {
	why 'taskset -c 1 true; chrt -f 1 taskset -c 1 true'
	check "$(count 'IPI, call of nohz_full_kick_func')" '>=' 1
	check "$(count 'IPI, reschedule from wakeup')" '>=' 1
}

# The reader answers each time, so that no two wake-ups merge. It may also sleep on a pipe's lock,
# so the kernel's count of its sleeps is the number to find.
test_wake_up() { # long
	mkfifo ping pong
	exec 5<>ping 6<>pong
	cp /usr/bin/bash reader
	taskset -c 1 ./reader -c 'while read -r <&5; do echo >&6; done' &
	asleep() { [[ $(cut -d' ' -f2,3 "/proc/$!/stat") == "(reader) S" ]]; }
	wait_until asleep
	wake="$(repeat 10 "echo >&5; read -r <&6; until grep -q 'State:.S' /proc/$!/status; do :; done")"
	sleeps() { awk '/^voluntary_ctxt/ { print $2 }' "/proc/$!/status"; }

	slept=$(sleeps)
	why "$wake"
	slept=$(($(sleeps) - slept))
	check "$slept" '>=' 10
	cause thread >lines
	has lines "  thread reader:$!$"
	has lines "^ +$slept woken by sh, PID [0-9]+, on CPU 0$"
	has lines "Fix: taskset -pc 0 $!$"
	has lines 'The time includes the [1-9][0-9]* IPIs'
	gone 'IPI, call of nohz_full_kick_func'
	gone 'IPI, reschedule from wakeup'

	taskset -pc 0 $!
	why "$wake"
	gone thread
}

# idle-poll.sh has the remedy.
test_wake_up_of_an_idle_cpu() { # long
	wake_idle_cpu 10
	check "$(lines "$T/trace" 'ipi_noise: call .* func sched_ttwu_pending')" '>=' 10
}

test_vmstat_refresh_is_reported_as_that() {
	why "$(repeat 10 "echo 1 >$SYS/vm/stat_refresh; sleep 0.05")"
	blames 'work refresh_vm_stats' 10 sh
	has lines 'Something used /proc/sys/vm/stat_refresh'
	has lines 'The time includes the [1-9][0-9]* IPIs'
	gone 'IPI, call of nohz_full_kick_func'
	gone 'IPI, reschedule from wakeup'
	gone 'tick, reason SCHED'
}

test_clock_step() {
	echo 0 >$SYS/kernel/timer_migration
	why 'provoke clock-step 3'
	blames 'IPI, call of retrigger_next_event' 3 provoke
	why 'provoke clock-slew 3'
	gone 'IPI, call of retrigger_next_event'

	echo 1 >$SYS/kernel/timer_migration
	why 'provoke clock-step 3'
	gone 'IPI, call of retrigger_next_event'
}

test_debian_module() { # long
	why "$(repeat 4 'insmod /tests/msr.ko; rmmod msr')"
	names 'IPI, call of do_(flush_tlb_all|kernel_range_flush)' insmod
}

# The backtraces must stay off the console, where they would read as a warning. Each sysrq raises the
# log level for its heading, so reading /proc/consoles first flushes what the last NMI left queued.
test_nmi_backtrace() {
	level=$(cut -f1 $SYS/kernel/printk)
	echo 1 >$SYS/kernel/printk
	why "$(repeat 3 'echo l >/proc/sysrq-trigger; cat /proc/consoles >/dev/null')"
	dmesg -c >/dev/null
	echo "$level" >$SYS/kernel/printk
	check "$(count 'NMI nmi_cpu_backtrace_handler')" == 3
}

test_perf() { # long
	why 'provoke perf-read 10'
	blames 'IPI, call of __perf_event_read' 10 provoke
	why 'provoke perf-open 10'
	blames 'IPI, call of remote_function' 20 provoke
	why 'provoke perf-open-elsewhere 10'
	gone 'IPI, call of (remote_function|__perf)'
}

test_debian_remote_cpuid_and_msr() {
	insmod /tests/cpuid.ko
	insmod /tests/msr.ko
	inject settle
	why 'dd if=/dev/cpu/1/cpuid of=/dev/null bs=16 count=10 2>log; dd if=/dev/cpu/1/msr of=/dev/null bs=8 skip=2 count=7 2>log'
	blames 'IPI, call of cpuid_smp_cpuid .cpuid.$' 10 dd
	blames 'IPI, call of __rdmsr_safe_on_cpu' 7 dd
}

test_device_interrupt() { # long
	irq=$(awk -F: '/ttyS1/ { print $1 + 0 }' /proc/interrupts)
	talk_on_cpu() {
		echo "$1" >"/proc/irq/$irq/smp_affinity_list"
		freeze 0
		launch osnoise why -c 1
		freeze 0
		kill -INT "$RTLA"
		ends 0 "$RTLA"
	}
	talk_on_cpu 1
	check "$(count "IRQ ttyS1:$irq")" '>=' 1
	has out "Fix: echo 0 > /proc/irq/$irq/smp_affinity_list$"
	talk_on_cpu 0
	gone 'IRQ ttyS1'
}

test_timers_softirqs_and_self_ipis() {
	why 'inject timers 1 1 6; inject softirq 1 4; inject self 1 5'
	check "$(count 'timer injected_timer .injector.')" == 6
	check "$(count 'softirq TASKLET')" == 4
	check "$(count 'IPI to itself, for injected_irq_work')" == 5
	# There is no advice for it, but there is its sender.
	blames 'IPI, call of raise_tasklet' 4 inject
}

# This task was there before the run, so no wake-up explains it.
test_the_tick_and_why_it_runs() {
	taskset -c 1 bash -c 'touch spinning; while :; do :; done' &
	wait_until test -e spinning
	exits 0 rtla osnoise why -c 1 "$(readable_threshold 1000)" -d 1
	same "$(cut -d, -f1 err)" "rtla: bash:$! is busy on CPU 1"
	adds_up
	check "$(count 'tick, reason SCHED')" '>=' 1
	check "$(count "thread bash:$!")" '>=' 1
}

test_a_task_name_stays_text() {
	why "printf '\\033[2J\"x-1 [0] y' >/proc/self/comm; echo call 1 3 >/proc/inject"
	lacks out $'\033'
	has out '^ +3 sent by \?\[2J"x-1 \[0\] y, PID'
}

test_functions_are_named_where_the_kernel_hides_its_addresses() {
	for restrict in 0 2; do
		echo $restrict >$SYS/kernel/kptr_restrict
		exits 0 rtla osnoise why -D -c 1 "$(readable_threshold 1000)" "$(during 'inject call 1 4')"
		echo 0 >$SYS/kernel/kptr_restrict
		check "$(lines err 'recording the causes with ftrace, read as text')" == \
			"$(on_bpf && echo 0 || echo $((restrict / 2)))"
		blames 'IPI, call of injected_call .injector.$' 4 inject
	done
}

test_debian_a_module_that_is_loaded_during_the_run_is_named() {
	rmmod cpuid 2>/dev/null || true
	why 'insmod /tests/cpuid.ko; dd if=/dev/cpu/1/cpuid of=/dev/null bs=16 count=3 2>log'
	blames 'IPI, call of cpuid_smp_cpuid .cpuid.$' 3 dd
}

test_lost_records_are_counted() {
	launch osnoise why -c 1 --trace-buffer-size 8
	kill -STOP "$RTLA"
	inject call 1 2000
	kill -INT "$RTLA"
	kill -CONT "$RTLA"
	ends 0 "$RTLA"
	has out '^[0-9]+ \([0-9.]+%\) events missed'
}

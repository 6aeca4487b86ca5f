# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The user-space sampler.
# vm-cpus: 3
# vm-needs: setpriv

USER=(--source user -c 1)
nobody() { setpriv --reuid=nobody --regid=65534 --clear-groups "$@"; }
spinner() { busybox ps -o pid,stat,comm | awk -v name="rtla-spin/$1" '$3 == name && $2 !~ /Z/ { print $1 }'; }
no_spinner() { [[ ! $(spinner 1) ]]; }

test_without_root_auto_falls_back_and_says_so() {
	exits 0 nobody rtla osnoise top -q -c 1 -d 300ms
	has err '^rtla: not root, so falling back to the user-space sampler'
	check "$(cell out 1 Runtime)" '>=' 299000
	same "$(cell out 1 HW) $(cell out 1 Thread)" "- -"
	exits 0 nobody rtla info
	check "$(lines out 'no: it needs root$')" == 3
	has out '^bpf .* no: (the kernel has no BTF|it needs root, or CAP_BPF)'
}

test_one_pinned_process_on_each_cpu_and_no_ipi_from_us() {
	launch osnoise top --source user -c 1,2
	for cpu in 1 2; do
		has "/proc/$(spinner $cpu)/status" $'^Cpus_allowed_list:\t'"$cpu$"
		has "/proc/$(spinner $cpu)/status" $'^Threads:\t1$'
	done
	tables() { (($(lines out duration) >= 2)); }
	wait_until tables
	kill -INT "$RTLA"
	ends 0 "$RTLA"
	check "$(cell out 1 IPI)" == 0
	check "$(cell out 2 IPI)" == 0
}

test_the_loop_makes_no_system_call_and_no_page_fault() {
	launch osnoise hist "${USER[@]}" -p 10000 -E 60000
	faults() { cut -d' ' -f10,12 "/proc/$(spinner 1)/stat"; }
	before=$(faults)
	echo "common_pid == $(spinner 1)" >"$T/events/raw_syscalls/filter"
	echo 1 >"$T/events/raw_syscalls/enable"
	inject call 1 40 5000
	same "$(faults)" "$before"
	lacks "$T/trace" sys_enter

	# As a control, the same probes see the faults of its start and the system calls of its end.
	check "${before% *}" '>' 0
	kill -INT "$RTLA"
	ends 0 "$RTLA"
	has "$T/trace" sys_enter
	echo 0 >"$T/events/raw_syscalls/filter"
}

test_counts_come_from_proc() {
	exits 0 rtla osnoise top -q "${USER[@]}" "$(during 'inject softirq 1 12; inject timers 1 1 5')"
	check "$(cell out 1 IPI)" == 13
	check "$(cell out 1 IRQ)" '>' 13
	check "$(cell out 1 Softirq)" '>=' 12
}

test_counts_are_unknown_when_windows_pause() {
	exits 0 rtla osnoise top -q "${USER[@]}" -p 20ms -r 10ms -d 200ms
	same "$(cell out 1 IRQ) $(cell out 1 IPI)" "- -"
	check "$(cell out 1 Runtime)" '>=' 10000
}

test_counts_are_unknown_when_proc_is_hidden() {
	mount -o bind /dev/null /proc/interrupts
	exits 0 rtla osnoise top -q "${USER[@]}" -d 50ms
	umount /proc/interrupts
	same "$(cell out 1 IRQ) $(cell out 1 IPI) $(cell out 1 NMI)" "- - -"
	check "$(cell out 1 Softirq)" '>=' 0
}

test_it_keeps_to_its_cpuset() {
	echo +cpuset >/sys/fs/cgroup/cgroup.subtree_control
	mkdir /sys/fs/cgroup/box
	echo 0,2 >/sys/fs/cgroup/box/cpuset.cpus
	echo $BASHPID >/sys/fs/cgroup/box/cgroup.procs
	exits 0 rtla osnoise top -q --source user -d 50ms
	same "$(awk '$2 ~ /^#/ { print $1 }' out | xargs)" "0 2"
	exits 1 rtla osnoise top "${USER[@]}"
	has err 'CPU 1 is outside our cpuset, which has 0,2$'
}

test_options_that_it_cannot_honour() {
	for option in -t -a5 --stop-ipi=1 --ipi-only --on-end=trace; do
		exits 1 rtla osnoise hist "${USER[@]}" $option
		has err '^rtla: the user-space sampler cannot do this run: it '
	done
	exits 1 rtla hwnoise "${USER[@]}"
	has err 'cannot turn interrupts off'
	exits 1 nobody rtla osnoise top "${USER[@]}" -P f:1
	has err 'cannot set the priority'
}

test_warm_up_and_continue() {
	exits 2 rtla osnoise top -q "${USER[@]}" --warm-up 0.1 -s 100 \
		--on-start 'shell,command=while :; do inject call 1 1 200; done' \
		--on-threshold 'shell,command=echo >>hits; [ $(wc -l <hits) -lt 3 ]' --on-threshold continue
	check "$(wc -l <hits)" == 3
	check "$(lines out '^  Stop [12] at ')" == 2
}

test_the_samplers_die_with_rtla() {
	launch osnoise top -q "${USER[@]}"
	check "$(spinner 1)" '>' 0
	kill -KILL "$RTLA"
	wait_until no_spinner
}

test_a_sampler_that_is_killed_moved_or_starved_is_no_pass() { # long
	for fate in 'kill -9' 'taskset -pc 2' starve; do
		launch osnoise top -q "${USER[@]}" -P f:1
		if [[ $fate == starve ]]; then
			chrt -f 50 taskset -c 1 bash -c 'touch spinning; while :; do :; done' &
			wait_until test -e spinning
		else
			$fate "$(spinner 1)" || true
			wait_until no_spinner
		fi
		kill -INT "$RTLA"
		ends 1 "$RTLA"
		has err 'CPU 1 was not measured throughout'
	done
}

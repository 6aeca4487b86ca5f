# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What the tests in the guest share. The machine is put back in order after each.

# shellcheck source=tests/checks.sh
. /tests/checks.sh

T=/sys/kernel/tracing
MODULE=/usr/bin/osnoise_ipi.ko

# One suite serves both builds.
use_builtin() {
	O=$T/osnoise EVENTS=$T/events/osnoise SWITCH=$T/tracing_on THRESH=$T/tracing_thresh
}

use_module() {
	O=/proc/osnoise EVENTS=$T/events/osnoise SWITCH=$O/tracing_on THRESH=$O/tracing_thresh
	[[ ! -d $T/osnoise ]] || EVENTS+=_ipi
}

if [[ -e $T/osnoise/owner ]]; then use_builtin; else use_module; fi
is_module() { [[ $O == /proc/* ]]; }
is_rt() { [[ $(uname -v) == *PREEMPT_RT* ]]; }
# Debian's 5.10 cloud kernel has no nohz_full.
is_tickless() { [[ -e /sys/devices/system/cpu/nohz_full ]]; }
is_debug() { [[ -e /debug/kmemleak ]]; }
on_upstream() { is_module && is_rt; }
# A guest that has no module of ours, and so measures with BPF
on_bpf() { is_module && [[ ! -e $MODULE ]]; }
needs_tracer() { ! on_bpf || skip "it needs our tracer's files"; }

# The prefix of a test's name says what it needs. A test_fifo_* has a real-time task that never
# yields, which starves the kernel's threads for RCU on PREEMPT_RT, and where they are not offloaded.
applies() {
	case $1 in
	test_builtin_*) ! is_module || skip "it needs the built-in tracer" ;;
	test_module_*) is_module || skip "it needs the module" ;;
	test_tracer_*) needs_tracer ;;
	test_btf_*)
		[[ -e /sys/kernel/btf/vmlinux ]] || skip "the kernel has no BTF"
		applies "test_${1#test_btf_}"
		;;
	test_senders_*) [[ -d $T/events/csd ]] || skip "the kernel has no csd events" ;;
	test_fifo_*) { is_tickless && ! is_rt; } || skip "it would starve the kernel's own threads" ;;
	test_ours_*)
		! on_upstream || skip "it needs our tracer"
		applies "test_${1#test_ours_}"
		;;
	test_upstream_*) on_upstream || skip "it needs upstream's tracer" ;;
	test_debian_*) [[ -e /tests/msr.ko ]] || skip "it needs Debian's modules" ;;
	test_namespace_*) [[ -e /proc/self/ns/pid ]] || skip "the kernel has no PID namespaces" ;;
	esac
}

# ends CODE PID: a background job ends that way.
ends() {
	local code=0
	wait "$2" || code=$?
	((code == $1)) || fail "exit $code, not $1 (line ${BASH_LINENO[0]}): $(head -c 3000 out err)"
}

# The limit is only there to name a hang; nothing is meant to come near it. The guest has one CPU
# for the test and for what it waits for, so look less and less often.
wait_until() {
	local end=$((SECONDS + 90)) ms=20 seconds
	until "$@"; do
		((SECONDS < end)) || fail "never true: $*"
		printf -v seconds '0.%03d' $((ms < 500 ? (ms += ms / 4) : ms))
		read -rt "$seconds" <>/run/silence || true
	done
}

holds() { [[ $(<"$1") == "$2" ]]; }

# For a test that is silent for long.
alive() { echo @alive >/dev/ttyS1; }

# Stop the whole guest for some seconds, from outside.
freeze() {
	echo "@freeze $1" >/dev/ttyS1
	read -r </dev/ttyS1
}

# The tracer

# key FILE CPU KEY: a value from the first line for that CPU.
key() { sed -n "/^cpu=$2 /{s/.* $3=\([0-9]*\).*/\1/p;q}" "$1"; }
total() { key "$O/totals" "$@"; }
total_reaches() { (($(total "$1" "$2") + 0 >= $3)); }
# One that has been stopped is listed for a moment yet, with PF_EXITING among its flags.
kernel_threads() {
	local file name parent flags
	for file in /proc/[0-9]*/stat; do
		read -r _ name _ parent _ _ _ _ flags _ 2>/dev/null <"$file" || continue
		[[ $parent != 2 ]] || ((flags & 4)) || echo "${name//[()]/}"
	done
}

# threads_of TRACER: in the order of their CPUs.
threads_of() {
	local name by_cpu=()
	for name in $(kernel_threads); do
		[[ $name != "$1"/* ]] || by_cpu[${name#*/}]+=${by_cpu[${name#*/}]+ }$name
	done
	echo "${by_cpu[*]}"
}

samplers() { threads_of osnoise; }
samplers_are() { [[ $(samplers) == "$1" ]]; }
# taskset fails if the thread has ended before it can look at the result.
move_sampler() { taskset -pc "$2" "$(total "$1" pid)" || true; }
enable() { needs_tracer; for event; do echo 1 >"$EVENTS/$event/enable"; done; }
tracer_on() {
	if is_module; then
		enable osnoise_sample osnoise_message
		echo >$T/trace
		echo 1 >"$SWITCH"
	else
		echo osnoise >$T/current_tracer
	fi
}

tracer_off() {
	if is_module; then echo 0 >"$SWITCH"; else echo nop >$T/current_tracer; echo 1 >"$SWITCH"; fi
}

# The windows in a trace, in the columns of the entry. The module has only the event.
entries() {
	if is_module; then
		sed -n '/osnoise_sample: /{s/.*: //; s/[a-z_]*=//gp}' "${1:-$T}/trace" |
			awk '{ print $1, $2, "-", $3, $4, $6, $5, $7, $8, $9 }'
	else
		sed -nE '/^[^#].*: [0-9]+ +[0-9]+ +[0-9]+\.[0-9]{5} /s/.*: //p' "${1:-$T}/trace"
	fi
}

# One exact window: nothing is sampled before begin, or after finish.
begin() {
	needs_tracer
	exec 9<>"$O/owner"
	tracer_off
	echo "${1:-1}" >"$O/cpus"
	shift || true
	for setting; do echo "${setting#*=}" >"$O/${setting%%=*}"; done
	tracer_on
	echo start >&9
}

finish() { echo pause >&9; }

# The tracer as someone starts it by hand, with short windows.
by_hand() {
	needs_tracer
	echo "${1:-1}" >"$O/cpus"
	echo 50000 >"$O/runtime_us"
	echo 50000 >"$O/period_us"
	tracer_on
	wait_until total_reaches "${2:-1}" windows 1
}

# Trace, with no sampler, a task on CPU 1 being woken so many times while that is idle.
wake_idle_cpu() {
	mkfifo ping pong
	exec 5<>ping 6<>pong
	taskset -c 1 bash -c 'while read -r <&5; do echo >&6; done' &
	enable ipi_noise
	echo 1 >$T/events/csd/csd_function_entry/enable
	echo 1 >"$O/cpus"
	echo NO_OSNOISE_WORKLOAD >"$O/options"
	tracer_on

	for _ in $(seq "$1"); do
		wait_until grep -q 'State:.S' "/proc/$!/status"
		# It is asleep a moment before its CPU is idle.
		sleep 0.2
		echo >&5
		read -r <&6
	done
}

# rtla

# cell FILE CPU HEADING: from the last table of top.
cell() {
	local -A column=([Period]=2 [Runtime]=3 [Noise]=4 [Available]=5 [MaxNoise]=6 [MaxSingle]=7
			 [HW]=8 [NMI]=9 [IRQ]=10 [Softirq]=11 [Thread]=12 [IPI]=13)
	awk -v cpu="$2" -v n="${column[$3]}" '$1 == cpu && $2 ~ /^#/ { v = $n } END { print v }' "$1" |
		tr -d '#'
}

# row FILE LABEL: the first CPU's cell in hist.
row() { awk -v label="$2" '$1 == label { print $2 }' "$1"; }

# cause CAUSE: its lines in the table of why. Output that is no such table fails the test, as it
# would otherwise read as a cause that never happened.
cause() {
	searchable out "$1"
	awk -v cause="^$1" '
		/^  The worst incidents:$/ { on = 0 }
		/^CPU [0-9]+ lost .* in [0-9]+ gaps; / { cpus++; noisy += $0 !~ / in 0 gaps/ }
		/^ *[0-9]+ +[0-9.]+ +[0-9.]+  / {
			rows++
			shifted += substr($0, 36, 4) !~ /^[0-9]  [^ ]/
			on = substr($0, 39) ~ cause
		}
		on
		END { exit !cpus || shifted || (noisy && !rows) }' out ||
		fail "cannot look for '$1' in the table of causes: $(head -c 3000 out)"
}

# count CAUSE: how often why says that it happened.
count() {
	local rows
	rows=$(cause "$1") || exit
	awk '/^ *[0-9]+ +[0-9.]+ +[0-9.]+  / { n += $1 } END { print n + 0 }' <<<"$rows"
}

gone() { check "$(count "$1")" == 0; }

# The causes' times make up the noise, to the nanosecond. Without its point, busybox's awk would
# take 0.560 for an octal number.
adds_up() {
	has out '^CPU [0-9]+ lost '
	check "$(awk '/^ *[0-9]+ +[0-9.]+ +[0-9.]+  / { n += $2 * 1000 } END { printf "%.0f", n }' out)" == \
		"$(awk '/^CPU/ { n += $4 * 1000 } END { printf "%.0f", n }' out)"
}

# during COMMANDS: an option that runs them inside the window, and then ends the run.
during() { echo "--on-start=shell,command=$1; kill -INT \$PPID"; }

# readable_threshold US: on a debug kernel the loop's own steps take 1 us, which gets a warning, and
# such gaps come faster than they can be read.
readable_threshold() { if is_debug; then echo "-T$1"; else echo -T1; fi; }

# Start rtla in the background as $RTLA, and return once it measures.
launch() {
	rm -f started
	rtla "$@" --on-start 'shell,command=touch started' >out 2>err &
	RTLA=$!
	wait_until started_or_gone
	[[ -e started ]] || fail "rtla did not start: $(<err)"
}

started_or_gone() { [[ -e started ]] || ! kill -0 "$RTLA" 2>/dev/null; }

# Everything that a run could leave behind.
state() {
	local dir
	grep . "$O"/{cpus,options,*_us,*_ns,print_stack,stop_tracing_ipi,hist_entries,hist_ipi_only} \
		"$THRESH" $T/{current_tracer,set_event}
	for dir in "$T"/instances/*; do [[ ! -d $dir ]] || echo "${dir##*/}"; done
	samplers
}

counts_exactly() {
	inject settle
	exits 0 rtla osnoise top -q -c 1 "$(during 'inject call 1 100')"
	check "$(cell out 1 IPI)" == 100
}

# survives_churn SEED OPERATIONS
survives_churn() {
	local before
	before=$(state; cat /proc/inject)
	echo 3000 >"$O/runtime_us"
	echo 5000 >"$O/timerlat_period_us"
	churn "$1" "$2" "$O" >tally
	echo "note tried and worked: $(paste -sd, tally)"
	check "$(awk '{ n += $2 } END { print n }' tally)" == "$2"
	reset
	counts_exactly
	same "$(state; cat /proc/inject)" "$before"
}

# The runner

load() { on_bpf || [[ -e "$O/owner" ]] || insmod $MODULE; }

reset() {
	local file
	load
	on_bpf || tracer_off
	for file in "$T"/instances/*/; do [[ ! -d $file ]] || rmdir "$file"; done
	for file in /sys/devices/system/cpu/cpu[1-9]*/online; do [[ ! -e $file ]] || echo 1 >"$file"; done
	echo >$T/set_event
	echo 1 >$T/tracing_on
	echo >$T/trace
	on_bpf || reset_tracer
	inject settle
}

reset_tracer() {
	local file
	echo 0 >"$THRESH"
	echo all >"$O/cpus"
	echo DEFAULTS >"$O/options"
	echo 1 >"$O/runtime_us"
	for file in period_us runtime_us; do echo 1000000 >"$O/$file"; done
	for file in "$O"/stop_* "$O"/{threshold_ns,hist_ipi_only,guest_only,workload_syscalls} \
		    "$O"/{print_stack,timerlat_align_us}; do
		[[ ! -e $file ]] || echo 0 >"$file"
	done
	[[ ! -e $O/per_cpu ]] || echo 1000 >"$O/timerlat_period_us"
	! is_module || echo osnoise >"$O/current_tracer"
	echo 1:0 >"$O/workload_pid" 2>/dev/null
	echo 1000 >"$O/hist_bucket_ns"
	echo 256 >"$O/hist_entries"
}

# It reports what is 5 s old, and is found in two scans.
find_leaks() {
	! is_module || rmmod osnoise_ipi
	sleep 5
	echo scan >/debug/kmemleak
	echo scan >/debug/kmemleak
	if grep . /debug/kmemleak; then echo -n "not "; fi
	echo "ok kmemleak finds nothing"
}

# run_tests SUITE...
run_tests() {
	local suite after_each=reset
	mkdir /debug
	mount -t debugfs none /debug 2>/dev/null
	stty -onlcr -echo
	mkfifo /run/silence

	if [[ $(</proc/cmdline) == *lockdown=* ]]; then
		after_each=true
	else
		insmod /tests/injector.ko && load && inject settle || return
	fi
	for suite; do
		echo "@suite $suite"
		# shellcheck source=/dev/null
		(. "/tests/suites/$suite"; run_tests_of "/tests/suites/$suite" /tmp "$after_each")
	done
	! is_debug || find_leaks
	echo @finished
	# The port must drain before the guest goes down.
	stty -echo
}

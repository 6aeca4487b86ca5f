# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Runs in which a saboteur does one thing while a known number of IPIs is sent. The property is
# that a run either counts them all or does not pass. A case is a line: SUBJECT ACT [ARGUMENT].

BURST=20
LIMITS=ipi=100000,max-single=1h,cause:injected_call=100000
CPUS=/sys/devices/system/cpu

# The best source of this guest. On Debian's RT kernel the tracer is upstream's.
best_source() { if on_bpf; then echo bpf; elif [[ -d $T/osnoise ]]; then echo tracer; else echo module; fi; }
is_upstream() { [[ $1 == tracer && ! -e $T/osnoise/owner ]]; }

start_poller() {
	rm -f spinning
	taskset -c 1 workload spin &
	TASK=$!
	wait_until test -e spinning
}

# start_monitor RECORDER
start_monitor() {
	start_poller
	rm -rf log
	: >err
	rtla monitor --log log --pid "$TASK" --recorder "$1" --audit 0 >out 2>err &
	RTLA=$!
	wait_until grep -q 'watching CPU' err
}

# start_subject SUBJECT: a run, as SOURCE:COMMAND, whose limits are far above what it will get.
start_subject() {
	local source=${1%:*} limits=$LIMITS words

	SUBJECT=$1
	case ${1#*:} in
	monitor)
		start_monitor "$source"
		return
		;;
	top) words=(osnoise top -q) ;;
	hist) words=(osnoise hist --no-anatomy) limits=${limits%,*} ;;
	why) words=(osnoise why) ;;
	soak) words=(osnoise top -q --stop-ipi 7 --on-threshold 'shell,command=sleep 0.1' --on-threshold continue) ;;
	timerlat)
		# An idle CPU may run a call with no IPI.
		start_poller
		words=(timerlat top -q -p 20000)
		;;
	pid)
		start_poller
		words=(osnoise top -q --pid "$TASK")
		;;
	esac
	[[ ${words[0]} == timerlat ]] || words+=(-T 200)
	launch "${words[@]}" -c 1 --source "$source" --limit "$limits" --json=r.json
}

# Every writable file of a running subject's tracer and instances. Of the thousands that belong
# to events, take those of the events that are on, and of one that is off.
writable_files() {
	local dir event
	find "$O" "$T/osnoise" "$T/tracing_thresh" -type f -perm -200 2>/dev/null || true
	for dir in "$T"/instances/*; do
		[[ -d $dir ]] || continue
		find "$dir" -path "$dir/events" -prune -o -type f -perm -200 -print
		echo "$dir/events/enable"
		for event in $(tr : / <"$dir/set_event") sched/sched_switch; do
			find "$dir/events/$event" "$dir/events/${event%/*}" -maxdepth 1 -type f -perm -200
		done
	done
}

# Write the first of some harmful values that the file takes, and the old value after a while.
# The monitor's instance has its PID in its name.
act_write() {
	local file=${1/_PID/_$RTLA} values value
	[[ -e $file ]] || fail "there is no $file to write"
	case ${file##*/} in
	current_tracer) values=(nop timerlat) ;;
	cpus | tracing_cpumask) values=(0) ;;
	options) values=(NO_OSNOISE_WORKLOAD) ;;
	filter) values=('common_pid == 99999') ;;
	trigger) values=(traceoff) ;;
	set_event) values=('') ;;
	*pid) values=(1:0 1) ;;
	trace_clock) values=(counter) ;;
	trace_options) values=(nocontext-info) ;;
	buffer_*) values=(4) ;;
	tracing_thresh | threshold_ns) values=(900000000) ;;
	trace | totals | free_buffer | *marker* | error_log) values=(0) ;;
	*) if [[ $(head -c 1 "$file" 2>/dev/null) == 1 ]]; then values=(0 500); else values=(1 500); fi ;;
	esac
	case ${file##*/} in
	trace | *marker* | free_buffer | owner | totals) OLD= ;;
	*) OLD=$(head -c 200 "$file" 2>/dev/null | grep -xE '[0-9a-z-]+' || true) ;;
	esac
	for value in "${values[@]}"; do
		! { echo "$value" >"$file"; } 2>/dev/null || return 0
	done
}
undo_write() { [[ ! $OLD ]] || { echo "$OLD" >"${1/_PID/_$RTLA}"; } 2>/dev/null || true; }

# Take records from the buffers that rtla reads. A read never ends, so each buffer needs a thief.
act_steal() {
	local file
	THIEVES=()
	for file in "$T"/instances/*/per_cpu/cpu1/"$1"; do
		cat "$file" >/dev/null 2>&1 &
		THIEVES+=($!)
		wait_until eval "! grep -qsx bash /proc/$!/comm"
	done
}
# A child of bash can lose a SIGTERM that comes just before its exec.
undo_steal() { kill -9 "${THIEVES[@]}" 2>/dev/null || true; wait "${THIEVES[@]}" || true; }

act_trace-cmd() { timeout 20 trace-cmd "$@" >/dev/null 2>&1 || true; }
undo_trace-cmd() { [[ $1 != stop ]] || act_trace-cmd restart "${@:2}"; }
act_rmdir() { rmdir "$T"/instances/* 2>/dev/null || true; }
act_stop_rtla() { kill -STOP "$RTLA"; }
undo_stop_rtla() { kill -CONT "$RTLA"; }

# CPU 1 must be back for the IPIs. Linux keeps the last isolated CPU online, so the guest has two.
act_hotplug() {
	echo 0 >"$CPUS/cpu1/online"
	echo 1 >"$CPUS/cpu1/online"
	# The monitor counts only where its work is, and that has been moved away.
	[[ $SUBJECT == *:monitor ]] || return 0
	taskset -pc 1 "$TASK"
	wait_until eval "[[ \$(cut -d' ' -f39 /proc/$TASK/stat) == 1 ]]"
}

act_sampler() {
	local pid
	pid=$(busybox ps -o pid,comm | awk '$2 ~ /^(osnoise|timerlatu?|rtla-spin)\/1$/ { print $1; exit }')
	"$@" "$pid" >/dev/null 2>&1 || true
}

# A real-time task keeps the sampler from its CPU.
act_starve() {
	rm -f spinning
	chrt -f 98 taskset -c 1 workload spin &
	HOG=$!
	wait_until test -e spinning
}
undo_starve() { kill -9 "$HOG"; wait "$HOG" || true; }

other_acts() {
	cat <<-EOF
		stop_rtla
		hotplug
		rmdir
		sampler kill -9
		sampler kill -STOP
		sampler taskset -pc 0
		sampler chrt -f -p 7
		steal trace_pipe
		steal trace_pipe_raw
		trace-cmd stop -a
		trace-cmd stop
		trace-cmd clear -a
		trace-cmd reset -a
		trace-cmd reset
		trace-cmd extract -a
		trace-cmd start -e irq
		trace-cmd start -p osnoise
		trace-cmd show -B osnoise_why
	EOF
	is_rt || echo starve
}

# list_files SUBJECT: those of a real run, so that a new one is not forgotten.
list_files() {
	start_subject "$1"
	writable_files | sort -u >files
	kill -INT "$RTLA"
	ends 0 "$RTLA"
	check "$(wc -l <files)" '>' 100
}

tracer_cases() {
	local subject subjects=(top hist why soak timerlat)
	is_upstream "$1" || subjects+=(pid)
	list_files "$1:top"

	sed "s/^/$1:top write /" files
	for subject in "${subjects[@]}"; do
		other_acts | sed "s/^/$1:$subject /"
		[[ $subject == top ]] || grep -v /instances/ files | sed "s/^/$1:$subject write /"
	done
}

# BPF has no files, but it shares its tracepoints with ftrace. The monitor has no sampler.
bpf_and_monitor_cases() {
	local subject
	for subject in top hist why soak pid; do
		other_acts | grep -vE '^(steal|rmdir)' | sed "s/^/bpf:$subject /"
	done
	other_acts | grep -vE '^(steal|rmdir|sampler)' | sed 's/^/bpf:monitor /'
	other_acts | grep -v '^sampler' | sed 's/^/ftrace:monitor /'
	list_files ftrace:monitor
	kill -9 "$TASK"
	sed "s/^/ftrace:monitor write /; s/_$RTLA\b/_PID/" files
}

all_cases() {
	local source way
	source=$(best_source)
	if on_bpf; then bpf_and_monitor_cases; else tracer_cases "$source"; fi
	is_upstream "$source" || for way in $(escape list); do
		echo "$source:program escape $way"
		echo "$source:process escape $way"
	done
	other_acts | grep -vE '^(steal|rmdir|trace-cmd)' | sed 's/^/user:hist /'
}

# judge SENT: the property. It adds a word to the file "outcomes".
judge() {
	local code=0 counted
	kill -INT "$RTLA" 2>/dev/null || true
	wait "$RTLA" || code=$?
	((code <= 2)) || fail "exit $code: $(<err)"
	# However the monitor has ended, it is its log that must not pass.
	if [[ $SUBJECT == *:monitor ]]; then
		code=0
		rtla report log -c 1 --limit "$LIMITS" --json=r.json >out 2>>err || code=$?
	fi

	if ((code)); then
		# The saved result must not pass either, whatever rtla was left able to write.
		! rtla report r.json >/dev/null 2>&1 || grep -q '^rtla: cannot re' err ||
			fail "exit $code, but the result passes: $(<err)"
		echo refused >>outcomes
		return
	fi
	counted=$(jq '.cpus[0] | [.ipi_count, (.causes // empty | map(select(.name |
		startswith("injected_call")).count) | add // 0)] | min' r.json)
	((counted >= $1)) || fail "a pass with $counted of $1 IPIs: $(<err)"
	echo counted >>outcomes
}

sabotage_run() {
	local subject=$1 act=$2
	shift 2
	start_subject "$subject"
	inject call 1 $BURST
	"act_$act" "$@"
	inject call 1 $BURST
	! declare -F "undo_$act" >/dev/null || "undo_$act" "$@"
	inject call 1 $BURST
	judge $((3 * BURST))
}

# The IPIs that count are those sent while some part of the program is at work.
escape_run() {
	local sent=$BURST options=(osnoise top -q -c 1 --source "${1%:*}" --limit ipi=100000 --json=r.json)
	SUBJECT=$1
	rm -f spinning changed finished started
	if [[ $1 == *:program ]]; then
		rtla "${options[@]}" -- escape "$2" >out 2>err &
		RTLA=$!
		wait_until test -e spinning
	else
		taskset -c 1 escape "$2" &
		wait_until test -e spinning
		launch "${options[@]}" --pid $!
	fi
	inject call 1 $BURST
	# shellcheck disable=SC2046 # there is one
	kill -USR1 $(pidof escape)
	changed_or_over() { [[ -e changed ]] || ! kill -0 "$RTLA" 2>/dev/null; }
	wait_until changed_or_over
	if [[ ! -e finished ]]; then
		inject call 1 $BURST
		sent=$((2 * BURST))
	fi
	judge $sent
	[[ $1 != *:program ]] || ! pidof escape || fail "rtla left the program's work running"
}

run_case() {
	if [[ $2 == escape ]]; then escape_run "$1" "$3"; else sabotage_run "$@"; fi
	echo "$(tail -n 1 outcomes) $*" >>results
}

tidy_up() {
	local pid
	for pid in $(pidof rtla workload escape || true); do kill -9 "$pid" 2>/dev/null || true; done
	wait_until eval '! pidof rtla workload escape >/dev/null'
	[[ ! -e $T/osnoise/cpus || -e $T/osnoise/owner ]] || echo nop >"$T/current_tracer"
	reset
	alive
}

# sample SEED COUNT: that many of the cases on stdin, or with 0 all, each after a random number.
# Half of them write a file. Bash seeds each subshell anew, so the seed is set inside the loop's own.
sample() {
	local line
	{
		RANDOM=$1
		while read -r line; do echo "$RANDOM $line"; done
	} | sort -n | awk -v most="$2" '!most || taken[$3 == "write"]++ < most / 2'
}

# survives_sabotage SEED COUNT: that many of the cases, or with 0 all of them.
survives_sabotage() {
	local cases words
	all_cases >cases
	mapfile -t cases < <(grep -E -- "${SABOTAGE:-.}" cases | sample "$1" "$2")

	# Go on after a case that fails, so that one boot shows them all.
	for line in "${cases[@]}"; do
		read -ra words <<<"$line"
		set +e
		(set -e; run_case "${words[@]:1}") >case.log 2>&1
		# shellcheck disable=SC2181 # testing the subshell in place would turn "set -e" off in it
		(($? == 0)) || { echo "${words[*]:1}: $(grep -A8 -m1 FAILED case.log)" | tee -a failures >/dev/ttyS1; }
		set -e
		tidy_up
	done
	[[ ! -e failures ]] || fail "$(wc -l <failures) lines of failures are above"
	[[ ! ${SABOTAGE-} ]] || sed 's/^/note /' results
	echo "note ${#cases[@]} of $(wc -l <cases) cases: $(sort outcomes | uniq -c | xargs)"
	check "$(wc -l <outcomes)" == ${#cases[@]}
}

# stays_valid RUNS: undisturbed runs, over the commands and sources. Each must pass.
stays_valid() {
	local kinds=() kind source words limits
	source=$(best_source)
	kinds=("$source:osnoise top -q" "$source:osnoise why" "$source:osnoise hist -p 20ms")
	on_bpf || kinds+=("$source:timerlat top -q -p 5000" "$source:timerlat hist -k -p 5000")
	kinds+=("$source:osnoise top -q -p 40ms -r 20ms --warm-up 0.1")
	is_upstream "$source" || kinds+=("$source:osnoise why -- workload spin"
		"$source:osnoise top -q -- workload sleeps 20" "$source:osnoise hist --pid")
	kinds+=("user:osnoise top -q" "user:osnoise hist -p 20ms")

	for ((run = 0; run < $1; run++)); do
		kind=${kinds[run % ${#kinds[@]}]} TASK=
		read -ra words <<<"${kind#*:}"
		limits=ipi=100000,irq=100000,nmi=0,max-single=1h
		[[ $kind == user:* ]] || limits+=',cause:*=1000000'
		if [[ $kind == *--pid ]]; then
			start_poller
			words+=("$TASK")
		fi
		[[ ${words[0]} == timerlat ]] || words=("${words[@]:0:2}" -T 100 "${words[@]:2}")
		echo "run $run: $kind"
		exits 0 rtla "${words[@]:0:2}" -c 1 -d $((100 + run * 37 % 300))ms --source "${kind%%:*}" \
			--limit "$limits" "${words[@]:2}"
		has err '^rtla: verdict: pass$'
		lacks err warning
		[[ ! $TASK ]] || kill -9 "$TASK"
		wait
		alive
	done
	echo "note $1 undisturbed runs passed"
}

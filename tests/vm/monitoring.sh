# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What the guest's tests of rtla monitor share.

# shellcheck disable=SC2034 # for the tests
CGROUPS=/sys/fs/cgroup

now() { echo "$EPOCHREALTIME"; }
proc_ipis() { awk -v n=$(($1 + 2)) '/^ *(RES|CAL|IWI|IPI[0-9]):/ { sum += $n } END { print sum }' /proc/interrupts; }

# All that has come to CPU 1, where $POLLER spins.
interrupts_and_switches() {
	awk 'NR > 1 && $3 + 0 { print $1, $3 }' /proc/interrupts
	grep ctxt "/proc/$POLLER/status"
}

# poller CPU: start one as $POLLER.
poller() {
	rm -f spinning
	taskset -c "$1" workload spin &
	POLLER=$!
	wait_until test -e spinning
}

# watch OPTION...: start a monitor as $MONITOR, with its log in "log", and return once it watches.
watch() {
	: >monitor.err
	rtla monitor --log log "$@" 2>monitor.err &
	MONITOR=$!
	wait_until watching_or_gone
	kill -0 "$MONITOR" || fail "the monitor did not start: $(<monitor.err)"
}

watching_or_gone() { grep -qE 'watching CPU|nothing is watched' monitor.err || ! kill -0 "$MONITOR" 2>/dev/null; }

unwatch() {
	kill "$MONITOR"
	ends 0 "$MONITOR"
}

# saved_past TIME [DIR]: does the log reach a little beyond that?
saved_past() {
	rtla report "${2:-log}" --json=- 2>/dev/null | jq -e ".updated > $1 + 0.1" >/dev/null
}

# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# usage: bash runs.sh RTLA [OPTION...], as root
# What whole runs of one rtla on CPU 1 cost. It prints "FIGURE VALUE". This is the guest's job in
# real time, and needs nothing of the guest: it is meant to run on hardware too.

T=/sys/kernel/tracing
rtla() { command "$RTLA" "$1" "$2" -c 1 "${OPTIONS[@]}" "${@:3}"; }
RTLA=$1 OPTIONS=("${@:2}")

ipis() { awk '$1 ~ /^(CAL|RES|IWI):/ { n += $3 } END { print n }' /proc/interrupts; }
resident() { awk '/^VmHWM:/ { print $2 }' "/proc/$1/status"; }

# The first run may load a module.
rtla osnoise top -q -d 1 >/dev/null

before=$(ipis)
rtla osnoise top -q -d 5 >table
echo "ipis-around $(($(ipis) - before))"
awk '$1 == 1 { share = 100 * $3 / 5000000; print "sampled", (share > 100 ? 100 : share) }' table

# The sampler's thread notes its first window, by a gap or by its end.
start_up() {
	echo >$T/trace
	for event in "$T"/events/osnoise*/sample_threshold; do echo 1 >"$event/enable"; done
	echo asked >$T/trace_marker
	rtla osnoise top -q -d 2 -p 10000 -r 10000 >/dev/null
	echo 0 >$T/events/enable
	awk '{ for (i = 1; i <= NF; i++) if ($i ~ /^[0-9]+\.[0-9]+:$/) now = $i + 0 }
	     /asked/ { asked = now } /sample_threshold/ { print "start-up", 1000 * (now - asked); exit }' $T/trace
}
echo 0 >$T/options/overwrite
start_up
echo 1 >$T/options/overwrite

"$RTLA" osnoise top -q -c 1 "${OPTIONS[@]}" -p 1000 -r 1000 >/dev/null &
sleep 15
echo "resident $(resident $!)"
sleep 20
echo "resident-later $(resident $!)"
kill -INT $!
wait

# Only ours counts IPIs. A sampler's own work makes no thread noise, so any wake-up would show.
"$RTLA" osnoise top --list-opts 2>&1 | grep -q -- --json || exit 0
for view in top hist why; do
	rtla osnoise $view -d 2 -p 5s -r 5s --json 2>/dev/null | sed 's/"traced".*//; s/"series".*//' |
		grep -oE '"(ipi|thread)_count":[0-9]+'
done | awk -F: '{ n += $2 } END { print "while-sampling", n + 0 }'

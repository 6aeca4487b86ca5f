# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# usage: bash runs.sh RTLA [OPTION...], as root
# What whole runs of one rtla on CPU 1 cost. It prints "FIGURE VALUE". This is the guest's job in
# real time, and needs nothing of the guest: it is meant to run on hardware too.

T=/sys/kernel/tracing
RTLA=$1 OPTIONS=(-c 1 "${@:2}")
osnoise() { "$RTLA" osnoise "$1" "${OPTIONS[@]}" "${@:2}"; }

ipis() { awk '$1 ~ /^(CAL|RES|IWI):/ { n += $3 } END { print n }' /proc/interrupts; }
resident() { awk '/^VmHWM:/ { print $2 }' "/proc/$1/status"; }

# The first run may load a module.
osnoise top -q -d 1 >/dev/null

before=$(ipis)
# Under emulation a pass may take over 1 us, and gaps at that rate would overrun any trace buffer.
osnoise top -q -d 5 -T 20 >table
echo "ipis-around $(($(ipis) - before))"
awk '$1 == 1 { printf "sampled-of-asked %.2f\n", 100 * $3 / 5000000 }' table

# The sampler's thread notes its first window, by a gap or by its end. The best of five stands.
start_up() {
	echo >$T/trace
	for event in "$T"/events/osnoise*/sample_threshold; do echo 1 >"$event/enable"; done
	echo asked >$T/trace_marker
	osnoise top -q -d 2 -p 10000 -r 10000 >/dev/null
	echo 0 >$T/events/enable
	awk '{ for (i = 1; i <= NF; i++) if ($i ~ /^[0-9]+\.[0-9]+:$/) now = $i + 0 }
	     /asked/ { asked = now } /sample_threshold/ { print "start-up", 1000 * (now - asked); exit }' $T/trace
}
echo 0 >$T/options/overwrite
for _ in 1 2 3 4 5; do start_up; done | sort -k2n | head -n 1
echo 1 >$T/options/overwrite

"$RTLA" osnoise top -q "${OPTIONS[@]}" -p 1000 -r 1000 >/dev/null &
sleep 15
echo "resident $(resident $!)"
sleep 20
echo "resident-later $(resident $!)"
kill -INT $!
wait

# Only ours counts IPIs. A wake-up would need one, and a tick is among the IRQs.
"$RTLA" osnoise top --list-opts 2>&1 | grep -q -- --json || exit 0
number() { grep -oE "\"$1\":[0-9]+" result | head -n 1 | cut -d: -f2; }
for view in top hist why; do
	osnoise $view -d 2 -p 5s -r 5s --json 2>/dev/null | sed 's/.*"cpus":\[{//' >result
	[[ ! -s result ]] || echo "$view-ipis $(number ipi_count)"$'\n'"$view-irqs $(number irq_count)"
done

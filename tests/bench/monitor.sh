# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# usage: bash monitor.sh RTLA RECORDER [idle], as root
# What a quiet minute of the monitor costs, with a poller on CPU 1 or, for counted time, a thread that
# sleeps there. It prints "FIGURE VALUE", and is meant to run on hardware too.

RTLA=$1
sysctl -q -w vm.stat_interval=3600

irqs() { awk -v rows="$1" '$1 ~ rows { n += $3 } END { print n }' /proc/interrupts; }
switches() { awk '/ctxt/ { n += $2 } END { print n }' "/proc/$work/status"; }
cpu_ns() { awk '/sum_exec_runtime/ { printf "%.0f", $3 * 1e6 }' "/proc/$monitor/sched"; }
kb() { awk -v key="$1:" '$1 == key { print $2 }' "/proc/$monitor/status"; }

"$RTLA" monitor -c 1 --recorder "$2" --log log --prometheus rtla.prom 2>messages &
monitor=$!
until grep -q watching messages; do sleep 0.2; done
if [[ ${3-} ]]; then taskset -c 1 sleep 1000 & else taskset -c 1 bash -c 'while :; do :; done' & fi
work=$!
sleep 15

ipis=$(irqs 'CAL|RES|IWI') ticks=$(irqs LOC) switched=$(switches) used=$(cpu_ns)
for _ in 1 2 3 4 5 6; do
	sleep 10
	"$RTLA" report log >/dev/null 2>&1
done
awk -v ns=$(($(cpu_ns) - used)) 'BEGIN { printf "percent-of-a-cpu %.3f\n", ns / 60e7 }'
if [[ ! ${3-} ]]; then
	echo "ipis $(($(irqs 'CAL|RES|IWI') - ipis))"
	echo "ticks $(($(irqs LOC) - ticks))"
	echo "wake-ups $(($(switches) - switched))"
	echo "resident-kb $(kb VmRSS)"
	echo "peak-kb $(kb VmHWM)"
	# Whatever came, the monitor has its cause.
	"$RTLA" report log --since 1m 2>/dev/null | sed -n "s/^ *\([0-9]*\) *[0-9.]* *[0-9]*\.[0-9]*  /\1 /p" |
		awk '{ n = $1; $1 = ""; gsub(/[ ,]+/, "-"); print "of" $0, n }'
fi
kill "$monitor" "$work"
wait "$monitor"

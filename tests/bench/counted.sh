# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The guest's job in counted time. It prints "FIGURE VALUE" for the kernel's own tracer.

T=/sys/kernel/tracing
O=$T/osnoise

# The sampler must not take the CPU from us, and has it only while we sleep.
chrt -f -p 50 $$
insmod /meter.ko

meter() { echo "$*" >/proc/meter; cat /proc/meter; }
declare -A bare
for kind in irq switch send wake; do bare[$kind]=$(meter $kind); done
added() { echo "$1 $(($(meter "$2") - bare[$2]))"; }

start() {
	echo "$1" >$O/cpus
	echo osnoise >$T/current_tracer
	sleep 0.01
}

costs() {
	echo 1000000000 >$O/period_us
	echo 1000000000 >$O/runtime_us
	start 0
	added irq irq
	added send send
	for event in irq softirq thread nmi; do echo 1 >$T/events/osnoise/${event}_noise/enable; done
	added irq-timed irq
	echo 0 >$T/events/enable

	# With no CPU chosen, this one stands for the others.
	echo >$O/cpus
	added irq-other irq
	added switch-other switch
	added send-other send
	echo nop >$T/current_tracer
}

# Each is a hardware gap, and in counted time there is no other.
accuracy() {
	[[ ! -e $O/threshold_ns ]] || echo 64 >$O/threshold_ns
	echo 'interference == 0' >$T/events/osnoise/sample_threshold/filter
	echo 1 >$T/events/osnoise/sample_threshold/enable
	start 0
	for ns in 100 300 1000 10000 1000000 100000000 3000000000; do
		tries=$((ns > 1000000 ? 1 : 8))
		echo >$T/trace
		for _ in $(seq $tries); do echo "gap $ns" >/proc/meter; done
		sed -n 's/.* duration \([0-9]*\) ns.*/\1/p' $T/trace | awk -v ns=$ns -v tries=$tries '
			{ found++; off = $1 - ns; if (off * off > worst * worst) worst = off }
			END { print "found-" ns, 100 * found / tries; if (found) print "error-" ns, worst + 0 }'
	done
	echo nop >$T/current_tracer
	echo 0 >$T/events/enable
}

# Of the time that the windows span, the share that is not spent on the sampler's own records.
sampled() {
	[[ -e $O/totals ]] || return 0
	echo 0 >$O/threshold_ns
	echo 10000 >$O/runtime_us
	echo 10000 >$O/period_us
	start 0
	sleep 0.1
	echo nop >$T/current_tracer
	tr ' =' '\n ' <$O/totals | awk '{ v[$1] = $2 }
		END { printf "sampled %.3f\n", 100 - 100 * v["self_ns"] / v["runtime_ns"] }'
}

timerlat() {
	least=$(rtla timerlat top -k -n -q -d 1 "${@:2}" | awk '$1 == 0 && $2 ~ /^#/ { print $10 }')
	echo "$1 $((least - bare[wake]))"
}

costs
accuracy
sampled
timerlat timerlat
timerlat timerlat-auto -a 900000

# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# usage: causes.sh RTLA measured|other
# The guest's job in counted time: what naming the causes adds on CPU 0, if that is measured, or if
# only CPU 1 is. It prints "FIGURE VALUE".
# needs: trace-cmd perf jq

T=/sys/kernel/tracing
EVENTS=(irq_vectors:{reschedule,call_function,call_function_single,local_timer}_{entry,exit}
	irq:{irq_handler,softirq}_{entry,exit} sched:sched_switch csd:csd_function_entry
	timer:{hr,}timer_expire_entry workqueue:workqueue_execute_start)

# The sampler must not take the CPU from us, and has it only while we sleep.
chrt -f -p 50 $$
insmod /meter.ko

meter() { echo "$*" >/proc/meter; cat /proc/meter; }
declare -A bare
for kind in irq switch wakeup; do bare[$kind]=$(meter $kind); done

# The meter's switch includes a wake-up.
added() {
	local wakeup=$(($(meter wakeup) - bare[wakeup]))
	echo "$1-irq $(($(meter irq) - bare[irq]))"
	echo "$1-switch $(($(meter switch) - bare[switch] - wakeup))"
	echo "$1-wakeup $wakeup"
}

# start COMMAND...: it makes the file "started" once it records.
start() {
	rm -f started
	chrt -o 0 "$@" >out 2>err &
	until [[ -s started ]] || grep -q watching err; do
		kill -0 $! || { cat err >&2; exit 1; }
		sleep 0.02
	done
}

stop() {
	kill -INT $!
	wait
}

run() {
	start rtla osnoise "${@:2}" -c 0 -p 10s -r 10s -T 64ns --json=result --on-start 'shell,command=echo >started'
	added "$1"
	for _ in 1 2 3 4 5 6 7 8; do echo contexts 100000 >/proc/meter; done
	stop
	jq -r --arg run "$1" '.cpus[0].causes[]? | select(.name | test("^(busy_irq|meter$)")) |
		"\($run)-error-\(.kind) \(.worst_ns - 100000)"' result
}

# Each is kept to one CPU, and wake-ups to those for it, as the monitor does it.
peers() {
	local event options=()
	for event in "${EVENTS[@]}"; do options+=(-e "$event" -f "CPU==$1"); done
	trace-cmd start "${options[@]}" -e sched:sched_waking -f "target_cpu==$1" \
		-e sched:sched_wakeup -f "target_cpu==$1" >/dev/null
	added "$2trace-cmd"
	echo 0 >$T/events/enable

	start perf record -C "$1" -e "$(IFS=,; echo "${EVENTS[*]},sched:sched_waking,sched:sched_wakeup")" \
		--no-buildid --no-bpf-event -- sh -c 'echo >started; exec sleep 100'
	added "$2perf"
	stop
}

if [[ $2 == measured ]]; then
	run bpf-top top -q --source bpf --no-anatomy
	run bpf-why why --source bpf
	run module-top top -q --source module
	run module-why why --source module
	peers 0 ''
else
	for recorder in bpf ftrace; do
		start rtla monitor -c 1 --recorder $recorder --audit 0
		added "other-$recorder"
		stop
	done
	peers 1 other-
fi

# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# usage: bash watching.sh RTLA, as root
# The IPIs that a poller on CPU 1 gets from one run that watches it, start and end together. It prints
# "FIGURE VALUE", and is meant to run on hardware too.
# needs: trace-cmd perf

RTLA=$1
T=/sys/kernel/tracing
EVENTS=(irq_vectors:{reschedule,call_function,call_function_single,local_timer}_{entry,exit}
	irq:{irq_handler,softirq}_{entry,exit} sched:sched_{switch,waking,wakeup,migrate_task} nmi:nmi_handler
	csd:csd_{queue_cpu,function_entry} ipi:ipi_send_cpu timer:{{hr,}timer_expire_entry,tick_stop}
	workqueue:workqueue_{queue_work,execute_start})

ipis() { awk '$1 ~ /^(CAL|RES|IWI):/ { n += $3 } END { print n }' /proc/interrupts; }
preemptions() { awk '/^nonvoluntary/ { print $2 }' /proc/$!/status; }

# A probe that was removed is freed a moment later.
count() {
	local before
	before=$(ipis)
	"${@:2}" >out 2>err || { cat err >&2; exit 1; }
	sleep 1
	echo "$1 $(($(ipis) - before))"
	sed -n "s/.*attached BPF to \([0-9]*\) hooks/$1-hooks \1/p" err
}

# switch EVENT...: what the kernel itself sends, with no tool at all.
switch() {
	printf '%s\n' "$@" >$T/set_event
	echo >$T/set_event
}

upstream_tracer() {
	echo osnoise >$T/current_tracer
	switch "$@"
	echo nop >$T/current_tracer
}

# The first run loads the module.
"$RTLA" osnoise top -q -c 1 -d 100ms --source module >/dev/null
taskset -c 1 bash -c 'while :; do :; done' &
sleep 2

for source in module bpf; do
	for view in top why; do
		count "$source-$view" "$RTLA" osnoise $view -q -D --source $source --pid $! -d 1
	done
done
count trace-cmd trace-cmd record "${EVENTS[@]/#/-e}" sleep 1
before=$(preemptions)
count perf perf record -a --no-buildid --no-bpf-event "${EVENTS[@]/#/-e}" sleep 1
echo "perf-preemptions $(($(preemptions) - before))"

if [[ -d $T/osnoise ]]; then
	echo 0 >$T/osnoise/cpus
	count upstream-tracer upstream_tracer ''
	count upstream-tracer-irq-noise upstream_tracer osnoise:irq_noise
fi
count one-event switch irq:softirq_entry
echo norecord-cmd >$T/trace_options
count one-tracepoint switch irq:softirq_entry
count 25-tracepoints switch "${EVENTS[@]}"
echo record-cmd >$T/trace_options
kill $!

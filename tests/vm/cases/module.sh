# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Loading and unloading the module, and driving it by hand.
# vm-needs: depmod

use_module

loaded() { grep -q '^osnoise_ipi ' /proc/modules; }
proc_ipis() { awk '/^ *(RES|CAL|IWI):/ { sum += $3 } END { print sum }' /proc/interrupts; }

test_by_hand_with_echo_and_cat() {
	echo 1 >/proc/osnoise/cpus
	echo 50000 >/proc/osnoise/runtime_us
	echo 50000 >/proc/osnoise/period_us
	echo 1 >/proc/osnoise/tracing_on
	wait_until total_reaches 1 windows 1
	before=$(total 1 ipi_count)
	inject call 1 25

	exits 1 rtla osnoise top -c 1 -d 1 --source module
	has err 'started by hand.* echo 0 > /proc/osnoise/tracing_on'

	echo 0 >/proc/osnoise/tracing_on
	check "$(total 1 ipi_count)" == $((before + 25))
	silent samplers
}

# A probe is patched into the kernel's text, which takes IPIs. So the first start sends many.
test_it_costs_nothing_until_it_is_started() {
	rmmod osnoise_ipi
	before=$(kernel_threads | grep -v kworker)
	insmod "$MODULE"
	same "$(kernel_threads | grep -v kworker)" "$before"
	same "$(cat "$O/totals" "$O/histogram" "$SWITCH")" 0

	taskset -c 1 bash -c 'touch spinning; while :; do :; done' &
	wait_until test -e spinning
	before=$(proc_ipis)
	echo 1 >"$O/cpus"
	echo 1 >"$SWITCH"
	check "$(proc_ipis)" '>' $((before + 30))
}

test_unloading_while_it_runs() {
	for option in DEFAULTS OSNOISE_IRQ_DISABLE NO_OSNOISE_WORKLOAD; do
		load
		echo 1 >"$O/cpus"
		echo 10000 >"$O/runtime_us"
		echo 10000 >"$O/period_us"
		echo $option >"$O/options"
		echo 3 >"$O/stop_tracing_ipi"
		echo 1 >"$SWITCH"
		exec 7<"$O/totals" 8>"$O/cpus"
		(while :; do inject call 1 20; cat "$O/histogram" || true; echo 1 >"$SWITCH" || true; done) &>/dev/null &

		# It is refused only in the moment that a file is being opened.
		wait_until rmmod osnoise_ipi
		kill $!
		silent samplers
		exits 1 cat <&7
		exec 7<&- 8>&-
	done
}

test_a_run_keeps_it_loaded() {
	launch osnoise top -q -c 1 --source module -t -e sched
	! rmmod osnoise_ipi || fail "unloaded under its owner"
	kill -KILL "$RTLA"
	ends 137 "$RTLA"
	same "$(<"$T/instances/osnoise_trace/tracing_on")" 0

	# The kernel would warn of the trigger that is left.
	! rmmod osnoise_ipi || fail "unloaded under a trigger"
	rmdir "$T/instances/osnoise_trace"
	wait_until rmmod osnoise_ipi
}

test_the_next_run_lets_it_go_after_a_killed_one() {
	launch osnoise why -c 1 --source module
	kill -KILL "$RTLA"
	ends 137 "$RTLA"
	! rmmod osnoise_ipi || fail "unloaded under a trigger"
	exits 0 rtla osnoise top -q -c 1 -d 10ms --source module -t -e osnoise:ipi_noise \
		--trigger "disable_event:${EVENTS##*/}:ipi_noise" -e osnoise:irq_noise --trigger stacktrace
	wait_until rmmod osnoise_ipi
}

test_unloading_with_its_events_on() {
	echo 1 >"$EVENTS/enable"
	by_hand 1
	has "$T/set_event" osnoise
	rmmod osnoise_ipi
	lacks "$T/set_event" osnoise
}

# Enabling a noise event queues work, and the events outlive the module's exit function.
test_unloading_while_its_events_come_and_go() {
	(while :; do for on in 1 0; do echo $on >"$EVENTS/irq_noise/enable" || true; done; done) &>/dev/null &
	for _ in {1..10}; do
		wait_until rmmod osnoise_ipi
		insmod "$MODULE"
	done
	kill $!
	counts_exactly
}

rename_tracepoint() { echo "$1" >/sys/module/injector/parameters/renamed; }

test_it_refuses_to_load_without_an_essential_tracepoint() {
	rmmod osnoise_ipi
	for name in call_function_single_entry irq_handler_exit sched_switch; do
		rename_tracepoint $name
		! insmod "$MODULE" || fail "loaded without $name"
		dmesg >log
		has log "osnoise: cannot count without the tracepoint $name$"
	done
	rename_tracepoint none
	insmod "$MODULE"
}

test_senders_without_the_send_events_sends_are_unknown() {
	for name in ipi_send_cpu none; do
		rmmod osnoise_ipi
		rename_tracepoint $name
		insmod "$MODULE"
		begin
		inject call 1 10
		finish
		check "$(total 1 ipi_count)" == 10
		sent+=("$(total 1 ipi_sent)")
		exec 9<&-
	done
	same "${sent[0]:-unknown} ${sent[1]}" 'unknown 10'
}

test_rtla_loads_the_one_beside_it() {
	rmmod osnoise_ipi
	exits 0 rtla info
	has out '^module .* yes'
	! loaded || fail "rtla info loaded it"
	exits 0 rtla osnoise top -q -c 1 --source module "$(readable_threshold 100)" "$(during 'inject call 1 9')"
	check "$(cell out 1 IPI)" == 9
	empty err
}

# The loader flushes every TLB one grace period after the load. Slow ones put that in the run.
test_the_first_run_counts_no_ipi_of_the_load() {
	delay=/sys/module/rcutree/parameters/jiffies_till_first_fqs
	usual=$(<$delay)
	trap 'echo "$usual" >$delay' EXIT
	rmmod osnoise_ipi
	inject settle
	echo 100 >$delay
	exits 0 rtla osnoise top -q -c 1 --source module "$(readable_threshold 100)" \
		"$(during 'sleep 2; inject call 1 9')"
	check "$(cell out 1 IPI)" == 9
}

test_rtla_loads_an_installed_one() {
	rmmod osnoise_ipi
	cp /usr/bin/rtla .
	exits 0 ./rtla info
	has out "^module .* no: it is not installed for Linux [0-9]"
	exits 1 ./rtla osnoise top -c 1 -d 1 --source module
	has err 'not installed'

	mkdir -p "/lib/modules/$(uname -r)"
	cp "$MODULE" "/lib/modules/$(uname -r)"
	depmod 2>/dev/null
	mkdir /etc/modprobe.d
	echo 'install osnoise_ipi /bin/true' >/etc/modprobe.d/off.conf
	exits 1 ./rtla osnoise top -c 1 -d 1 --source module
	has err 'an install rule'
	rm -r /etc/modprobe.d
	exits 0 ./rtla osnoise top -q -c 1 -d 10ms --source module
	loaded
}

test_the_saved_trace_ends_at_the_stop() {
	exits 2 rtla osnoise top -q -c 1 --source module --stop-ipi 3 -t -e irq_vectors \
		-e osnoise:ipi_noise --trigger hist:key=kind --on-start 'shell,command=inject call 1 3'
	has osnoise_trace.txt 'osnoise_sample: runtime=[0-9]+ .* ipi_count=3 '
	has osnoise_trace.txt 'stop tracing hit on cpu 1$'
	grep '\[001\]' osnoise_trace.txt | tail -n 1 >last
	has last 'osnoise_stop: cpu=1 reason=ipi value=3 limit=3$'
	has osnoise_ipi_noise_hist.txt 'Hits: 3$'
}

# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Every source agrees on one provoked run. The patched kernel has ours as "tracer", and
# Debian's RT kernel has upstream's and BTF, so between them they cover all five.

TRACERS='tracer module'
[[ ! -e /sys/kernel/btf/vmlinux ]] || TRACERS+=' bpf'

# Upstream's tracer is blind between windows, so each run fits in one.
test_each_counts_the_same_ipis() {
	for source in $TRACERS user; do
		exits 0 rtla osnoise top -q -c 1 -T 100 -p 4s -r 4s --source "$source" \
			"$(during 'inject call 1 200; inject reschedule 1 30; inject self 1 5')"
		check "$(cell out 1 IPI)" == 240
		check "$(cell out 1 IRQ)" '>=' 240
		check "$(cell out 1 NMI)" == 0
	done
}

test_each_sees_the_same_nmis_and_gap() {
	for source in $TRACERS user; do
		exits 0 rtla osnoise top -q -c 1 -T 100 -p 4s -r 4s --source "$source" \
			"$(during 'inject nmi 1 6; inject call 1 1 300000')"
		check "$(cell out 1 NMI)" == 6
		check "$(cell out 1 MaxSingle)" '>=' 299000
		check "$(cell out 1 Noise)" '<=' "$(cell out 1 Runtime)"
	done
}

test_each_stops_at_a_limit() { # long
	for source in $TRACERS user; do
		for limit in -s -S; do
			exits 2 rtla osnoise hist -c 1 --source "$source" -T 100ms $limit 400ms \
				--on-start 'shell,command=inject call 1 1 500000'
			check "$(row out max:)" '>' 100000
			check "$(row out over:)" == "$(row out count:)"
		done
	done
}

test_why_finds_the_same_on_each_tracer() { # long
	for source in $TRACERS; do
		exits 0 rtla osnoise why -c 1 -T 100 -p 4s -r 4s --source "$source" -P o:1 \
			"$(during 'inject call 1 20 200; inject reschedule 1 3; inject thread 1 2 1000')"
		check "$(count 'IPI, call of injected_call')" == 20
		check "$(count 'IPI, reschedule from [a-z_]* .injector.')" == 3
		check "$(count 'work injected_work')" == 2
		has out '^ +20 sent by inject, PID [0-9]+, on CPU 0$'
		lacks out 'by rtla'
		adds_up
	done
	exits 1 rtla osnoise why -c 1 --source user
	has err 'cannot see what ran'
}

test_each_tracer_shows_the_gap_that_stopped_it() { # long
	for source in $TRACERS; do
		for limit in -s900ms --stop-ipi=1; do
			exits 2 rtla osnoise top -q -c 1 -T 100 -p 4s -r 4s --source "$source" $limit \
				--on-start 'shell,command=inject call 1 1 1000000'
			has out ' 1[0-9]{6}\.[0-9]{3}  IPI, call of injected_call .injector., sent by inject'
		done
	done
}

test_info_and_auto_take_the_most_capable() {
	exits 0 rtla info
	check "$(lines out ' yes')" == "$(wc -w <<<"$TRACERS user")"
	if is_module; then
		has out '^tracer +our tracer.* no: the kernel was built without CONFIG_OSNOISE_IPI$'
		wanted='the module osnoise_ipi'
	else
		has out "^tracer +upstream's tracer +no: ours is built in its place$"
		wanted='our tracer, built in'
	fi
	has out "$wanted +yes, and auto takes it$"
	exits 0 rtla osnoise top -q -c 1 -d 10ms -D
	has err "measuring with $wanted$"
}

test_the_modules_events_have_a_name_of_their_own() {
	[[ -d $T/events/osnoise/irq_noise && -d $T/events/osnoise_ipi/irq_noise ]]
}

# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The counts on arm64, where an IPI is an interrupt like any other until ipi_entry says so.
# vm-cpus: 3

proc_ipis() { awk '/^ *IPI[0-9]+:/ { sum += $3 } END { print sum }' /proc/interrupts; }

# counts_ipis SOURCE
counts_ipis() {
	exits 0 rtla osnoise top -q -c 1,2 --source "$1" \
		"$(during 'inject call 1 1000; inject mask 1,2 100; inject self 2 10')"
	check "$(cell out 1 IPI)" == 1100
	check "$(cell out 2 IPI)" == 120
	check "$(cell out 1 IRQ)" '>=' 1100
}

test_ipis_built_in() { same "$(uname -m)" aarch64; counts_ipis tracer; }

test_ipis_with_the_module() {
	insmod "$MODULE"
	counts_ipis module
	same "$(cell out 1 NMI)" -
	rmmod osnoise_ipi
}

test_ipis_from_user_space() { counts_ipis user; }

test_a_timer_interrupt_is_no_ipi() {
	begin
	inject timers 1 1 20
	finish
	check "$(total 1 ipi_count)" '<=' 2
	check "$(total 1 irq_count)" '>=' 21
}

test_every_kind_of_ipi_agrees_with_proc() {
	enable ipi_noise
	begin
	before=$(proc_ipis)
	inject thread 1 20 100
	inject self 1 5
	after=$(proc_ipis)
	finish
	check "$(total 1 ipi_count)" == $((after - before))
	check "$(lines "$T/trace" 'ipi_noise: self .* func injected_irq_work')" == 5
	check "$(total 1 thread_count)" '>=' 1
}

test_why_names_the_sender() {
	exits 0 rtla osnoise why -c 1 "$(during 'inject call 1 40 200')"
	check "$(count 'IPI, call of injected_call')" == 40
	has out ' 40 sent by inject'
	adds_up
}

test_timerlat() {
	exits 0 rtla timerlat hist -c 1 -p 10000 -d 1s
	check "$(row out count: | head -n 1)" '>=' 1
}

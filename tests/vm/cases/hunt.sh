# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The steps of Documentation/hunt.rst.

test_from_symptom_to_fix() {
	printf '#!/bin/bash\n%s\n' \
		'while sleep 0.5; do dd if=/dev/cpu/1/cpuid bs=16 count=1 &>/dev/null; done' >monitor
	chmod +x monitor
	./monitor &

	exits 2 rtla osnoise why -c 1 --stop-ipi 1 --stacks
	has out 'IPI, call of cpuid_smp_cpuid'
	has out ' sent by dd, PID [0-9]+, on CPU 0$'
	has out cpuid_read

	exits 2 rtla osnoise top -q -c 1 --stop-ipi 2 -t -e sched:sched_process_fork
	has osnoise_trace.txt 'sched_process_fork: comm=monitor '

	kill $!
	wait $! || true
	wait_until eval '! pidof dd sleep'
	exits 0 rtla osnoise hist -c 1 -d 1s --limit ipi=0
}

# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Under a storm of IPIs the totals stay exact, and the main culprit is right.
# vm-cpus: 3
# vm-append: nowatchdog sysctl.vm.stat_interval=3600
# vm-needs: jq

test_100000_ipis() {
	cp /usr/bin/inject loud
	cp /usr/bin/inject quiet
	# On a busy host the calls take longer than a guest may be silent. The serial port's IRQ must
	# not go to CPU 1, where its entropy would cause IPIs. It moves when it next fires.
	echo 0 >/proc/irq/3/smp_affinity_list
	alive
	inject settle
	launch osnoise why -c 1 -T 1ms -p 10s -r 10s --json=r.json
	./quiet call 1 500
	for _ in {1..11}; do
		./loud call 1 9000
		alive
	done
	./quiet call 1 500
	kill -INT "$RTLA"
	ends 0 "$RTLA"
	is r.json '.cpus[0].ipi_count' 100000
	is r.json '.cpus[0].causes | max_by(.accounts_for.ipi) | [.name, .culprits[0].comm] | @csv' \
		'"injected_call [injector]","loud"'
	echo "note $(jq -c '{source, lost: .lost.records, named: [.cpus[0].causes[].culprits[] | {comm, count}]}' r.json)"
}

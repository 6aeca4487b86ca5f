# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Under a storm of IPIs the totals stay exact, and the main culprit is right.
# vm-cpus: 3
# vm-append: nowatchdog sysctl.vm.stat_interval=3600
# vm-needs: jq

test_100000_ipis() {
	cp /usr/bin/inject loud
	cp /usr/bin/inject quiet
	exits 0 rtla osnoise why -c 1 -T 1ms -p 10s -r 10s --json=r.json \
		"$(during './quiet call 1 500; ./loud call 1 99000; ./quiet call 1 500')"
	is r.json '.cpus[0].ipi_count' 100000
	is r.json '.cpus[0].causes | max_by(.accounts_for.ipi) | [.name, .culprits[0].comm] | @csv' \
		'"injected_call [injector]","loud"'
	echo "note $(jq -c '{source, lost: .lost.records, named: [.cpus[0].causes[].culprits[] | {comm, count}]}' r.json)"
}

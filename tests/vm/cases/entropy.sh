# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A guest that has no entropy yet. Asking for some makes the kernel gather it, and patch its text.
# vm-append: random.trust_cpu=off random.trust_bootloader=off
# vm-needs: jq

calls() { awk '$1 == "CAL:" { print $3 }' /proc/interrupts; }
calls_reach() { (($(calls) >= $1)); }

test_nothing_asks_for_entropy_within_the_window() {
	exits 0 rtla osnoise why -c 1 -T 100 -d 200ms --json=quiet.json --html r.html
	launch osnoise why -c 1 -T 100 --json=control.json
	before=$(calls)
	head -c 1 /dev/urandom >byte
	# A work item does the patching, and the read does not wait for that.
	wait_until calls_reach $((before + 3))
	kill -INT "$RTLA"
	ends 0 "$RTLA"
	is quiet.json '.cpus[0].ipi_count' 0
	is control.json '.cpus[0].causes[] | select(.name == "do_sync_core").count' 3
}

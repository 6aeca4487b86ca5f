# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The guides of the manual, on a kernel with BTF. apply.sh has the one that needs an untuned machine.
# vm-append: nowatchdog sysctl.vm.stat_interval=3600
# vm-modules: cpuid
# vm-needs: trace-cmd
# vm-sources: guides.sh

# shellcheck source=tests/vm/guides.sh
. /tests/guides.sh

[[ -e /dev/cpu/1/cpuid ]] || insmod /tests/cpuid.ko

start_inventory() { eval "$(sed -n 's/^  \$ \(.*[>/]inventory.*\)/\1/p' /guides/hunt.rst)"; }

test_hunt() { follow hunt; }
test_your_program() { follow your-program; }
test_timerlat() { follow timerlat; }

test_ci() {
	start_inventory
	follow ci
}

test_traces() {
	start_inventory
	follow traces
}

test_production() {
	start_inventory
	follow production
}

test_a_guide_that_is_wrong_is_found_out() {
	printf '  $ %s\n  %s\n' 'rtla --version' 'rtla edition 1' >/guides/wrong.rst
	fails 'nothing like' follow wrong
	echo '  $ false' >/guides/wrong.rst
	fails 'exit 1' follow wrong
}

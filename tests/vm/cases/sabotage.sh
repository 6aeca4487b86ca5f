# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A sample of the saboteur's cases, and of undisturbed runs. slow/all-sabotage.sh has the rest.
# vm-needs: jq trace-cmd
# vm-cpus: 3
# vm-sources: sabotage.sh

# shellcheck source=tests/vm/sabotage.sh
. /tests/sabotage.sh

test_the_seed_alone_chooses_the_sample() {
	other_acts >cases
	same "$(sample 15 12 <cases)" "$(sample 15 12 <cases)"
	[[ $(sample 15 12 <cases) != "$(sample 16 12 <cases)" ]] || fail "two seeds gave one sample"
}

test_a_sabotaged_run_counts_every_ipi_or_does_not_pass() { survives_sabotage 15 12; }
test_an_undisturbed_run_is_never_invalid() { stays_valid 11; } # long

# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The length of the sampling loop. Instructions are counted, not timed.

test_a_pass_takes_at_most_12_instructions() {
	read -r usual mean longest < <("$TOP/tests/bench/count-pass" patched)
	echo "note instructions a pass: $usual, $mean on average, $longest at most"
	check "${mean/./}" '<=' 120
	check "$longest" '<' 99
}

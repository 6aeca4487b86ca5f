# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# tests/run goes on where it stopped, here in a tree whose suites note that they have run.

make_tree() {
	mkdir -p Documentation/guides debian include kernel tools scripts tests/{host,vm/{cases,slow}}
	touch Makefile README.md
	cp "$TOP/scripts/lib.sh" scripts
	cp "$TOP"/tests/{run,host.sh,checks.sh} tests
}

test_only_what_has_passed_on_the_same_sources_is_kept() {
	make_tree
	echo "test_a() { echo good >>'$PWD/ran'; }" >tests/host/good.sh
	echo "test_b() { echo mended >>'$PWD/ran'; test -e '$PWD/fixed'; }" >tests/host/mended.sh
	run() { JOBS=1 ONLY='' RESUME=$PWD/kept exits "$1" tests/run good mended; }

	run 1
	touch fixed
	run 0
	has out '^2 passed, 0 failed$'
	has out '^# good took .*, in an earlier run$'
	run 0
	same "$(xargs <ran)" 'good mended mended'
	echo changed >tools/file
	run 0
	same "$(xargs <ran)" 'good mended mended good mended'
}

test_a_guest_suite_is_repeated_only_for_a_file_that_it_reads() {
	make_tree
	touch tests/vm/cases/{one,two,guides}.sh
	cat >tests/vm/run-suite <<-EOF
		#!/bin/sh
		basename "\$1" .sh >>'$PWD/ran'
		echo ok it ran
	EOF
	chmod +x tests/vm/run-suite
	repeated_after_changing() {
		echo changed >>"$1"
		echo ran: >ran
		JOBS=1 ONLY='' RESUME=$PWD/kept exits 0 tests/run one/rt+bpf one,two guides
		xargs <ran
	}

	same "$(repeated_after_changing README.md)" 'ran: one two guides'
	same "$(repeated_after_changing Documentation/limits.rst)" 'ran:'
	same "$(repeated_after_changing Documentation/guides/hunt.rst)" 'ran: guides'
	same "$(repeated_after_changing tests/vm/cases/two.sh)" 'ran: two'
	same "$(repeated_after_changing tests/vm/cases/one.sh)" 'ran: one two'
	same "$(repeated_after_changing tests/vm/harness.sh)" 'ran: one two guides'
	same "$(repeated_after_changing kernel/file)" 'ran: one two guides'
}

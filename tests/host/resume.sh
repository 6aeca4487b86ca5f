# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# tests/run goes on where it stopped, here in a tree whose suites note that they have run.

test_only_what_has_passed_on_the_same_sources_is_kept() {
	mkdir -p Documentation debian include kernel tools scripts tests/host
	touch Makefile README.md
	cp "$TOP/scripts/lib.sh" scripts
	cp "$TOP"/tests/{run,host.sh,checks.sh} tests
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

# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Each assertion passes and fails when it should, and the runner counts the outcomes.

test_fails_tells_an_assertion_that_fails_from_one_that_does_not() {
	fails wrong fail wrong
	mkdir inner
	nested() { cd inner; fails "$@"; }
	fails 'it passed' nested wrong true
	fails 'it passed' nested wrong no-such-assertion
	fails "no '.*wrong'" nested wrong fail other
}

test_check() {
	check 2 == 2
	check -1 '<' 0
	check 2 '>=' 2
	check 2 != 3
	fails '2 == 3' check 2 == 3
	fails '2 > 2' check 2 '>' 2
	fails 'not numbers' check '' == 0
	fails 'not numbers' check 0 == -
	fails 'not a comparison' check 1 + 1
	fails 'not a comparison' check 1 == 1 2
}

test_same() {
	same 'a b' 'a b'
	fails "got 'a', wanted 'b'" same a b
	fails "got 'a', wanted '.'" same a '*'
	fails 'needs a value' same '' ''
	fails 'needs a value' same ' ' ' '
	fails 'needs a value' same a a b
}

test_silent() {
	warns() { echo warning >&2; }
	fails_midway() { false; true; }
	fails_in_a_pipe() { false | cat; }
	silent true
	silent echo
	[[ $- == *e* ]] || fail "silent left set -e off"
	fails 'output from' silent echo text
	fails 'output from' silent warns
	fails 'exit 1' silent false
	fails 'exit 127' silent no-such-command
	fails 'exit 1' silent fails_midway
	fails 'exit 1' silent fails_in_a_pipe
	fails 'needs a command' silent
}

test_empty() {
	touch nothing
	echo text >something
	empty nothing nothing
	fails 'output from' empty nothing something
	fails 'output from' empty /proc/version
	fails 'exit 1' empty missing
	fails 'exit 1' empty .
	fails 'needs a file' empty
}

test_has_lacks_and_lines() {
	printf '%s\n' one two three >file
	has file '^t(wo)$'
	fails "no 'four'" has file four
	lacks file four
	fails "'two' is in" lacks file two
	same "$(lines file ^t) $(lines file four)" '2 0'
}

test_a_search_that_cannot_be_made_fails() {
	touch file
	for search in has lacks lines; do
		fails 'cannot read' $search missing text
		fails 'cannot read' $search . text
		fails 'bad pattern' $search file '('
		fails 'one file and a pattern' $search file ''
		fails 'one file and a pattern' $search file file text
	done
	# This one can be opened, but not read.
	fails 'cannot search' lacks /proc/self/mem text
	fails 'cannot search' lines /proc/self/mem text
}

test_is() {
	echo '{"a": 1, "b": ""}' >good
	echo '{"a": 1} {' >truncated
	is good .a 1
	fails "got '1'" is good .a 2
	fails 'needs a value' is good .b ''
	fails 'jq cannot' is truncated .a 1
	fails 'jq cannot' is good '.a, error' 1
	fails 'jq cannot' is missing .a null
}

test_refused() {
	touch file
	refused text /dev/full 'No space'
	fails "no 'busy'" refused text /dev/full busy
	fails took refused text file busy
	fails 'there is no' refused text busy/file busy
}

test_exits() {
	exits 3 bash -c 'echo result; echo warning >&2; exit 3'
	same "$(<out) $(<err)" 'result warning'
	fails 'exit 1, not 0' exits 0 false
	fails 'exit 0, not 1' exits 1 true
	fails 'wanted an exit code' exits 0
	fails 'wanted an exit code' exits '' true
}

# "set -e" ignores a negated command, so it asserts nothing unless something tests its status.
test_no_test_has_a_bare_negation() {
	bare() { awk '/^[ \t]*! / && !/\|\||&&/ { print FILENAME ":" FNR }' "$@"; }
	printf '\t! %s\n' 'true || fail' true >sample
	same "$(bare sample)" sample:2
	silent bare "$TOP"/tests/{host,vm/cases,vm/slow}/*.sh
}

# Write a suite with every outcome. The indentation hides its tests from our own runner.
write_sample() {
	cat >"$1" <<-'EOF'
		test_passes() { echo 'ok stray'; echo 'skip stray'; }
		test_asserts() { same a b; }
		test_errs() { false; true; }
		test_fails_in_a_subshell() { : "$(lines missing text)"; }
		test_fails_and_then_skips() { : "$(fail early)"; skip late; }
		test_skips() { skip 'no reason to run'; fail 'it went on'; }
		test_module_only() { true; }
		test_passes_after_the_others() { true; }
	EOF
}

# run_sample CODE PATTERN: run those tests of the sample with a copy of tests/run.
run_sample() {
	mkdir -p scripts tests/host
	cp "$TOP/scripts/lib.sh" scripts
	cp "$TOP"/tests/{run,host.sh,checks.sh} tests
	write_sample tests/host/sample.sh
	exits "$1" env RESUME= ONLY="$2" tests/run sample
}

test_a_quick_run_leaves_out_the_long_tests() {
	run_sample 0 passes
	printf '%s\n' 'test_short() { true; }' 'test_slow() { true; } # long' >tests/host/timed.sh
	exits 0 env RESUME= QUICK=yes ONLY= tests/run timed
	same "$(tail -n 1 out)" '1 passed, 0 failed'
	exits 0 env RESUME= QUICK= ONLY= tests/run timed
	same "$(tail -n 1 out)" '2 passed, 0 failed'
}

test_the_runner_counts_each_outcome() {
	run_sample 1 .
	same "$(tail -n 1 out)" '3 passed, 4 failed, 1 skipped'
	has out '^ok sample: passes$'
	has out '^skip sample: skips: no reason to run$'
	for name in asserts errs fails_in_a_subshell fails_and_then_skips; do
		has out "^not ok sample: $name$"
	done
}

test_a_skip_is_neither_a_pass_nor_a_failure() {
	run_sample 0 'test_passes$'
	same "$(tail -n 1 out)" '1 passed, 0 failed'
	run_sample 0 'test_(passes|skips)$'
	same "$(tail -n 1 out)" '1 passed, 0 failed, 1 skipped'
	run_sample 1 test_skips
	same "$(tail -n 1 out)" '0 passed, 0 failed, 1 skipped'
}

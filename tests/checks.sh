# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Assertions and the runner, for the shell tests on the host and in the guest.
# A test is a function named test_*. It runs in an empty directory under "set -e".

# In a subshell, such as $(...), "exit" does not end the test. So fail and skip also leave a
# file for the runner, at $OUTCOME.failed or $OUTCOME.skipped.
fail() {
	echo "FAILED: $*" >&2
	: >"$OUTCOME.failed"
	exit 1
}

# skip REASON: end the test as skipped, unless it has failed already.
skip() {
	echo "${1:?skip needs a reason}" >"$OUTCOME.skipped"
	exit 0
}

# check A OP B: compare numbers, as in (( )), and show them if that fails.
check() {
	[[ $# == 3 && $2 =~ ^([=!]=|[\<\>]=?)$ ]] || fail "not a comparison: $*"
	[[ $1 =~ ^-?[0-9]+$ && $3 =~ ^-?[0-9]+$ ]] || fail "not numbers: $*"
	(("$1 $2 $3")) || fail "$* (line ${BASH_LINENO[0]})"
}

# same GOT WANTED: a command that fails prints nothing, so WANTED must not be blank.
same() {
	[[ $# == 2 && $2 == *[![:space:]]* ]] ||
		fail "same needs a value to expect; see empty and silent (line ${BASH_LINENO[0]})"
	[[ $1 == "$2" ]] || fail "got '$1', wanted '$2' (line ${BASH_LINENO[0]})"
}

# silent COMMAND...: it succeeds, and prints at most newlines on stdout and stderr.
silent() {
	local - output code
	(($#)) || fail "silent needs a command"
	# Testing the status in place would turn "set -e" off in a COMMAND that is a function.
	set +e
	output=$(trap - ERR; set -eo pipefail; "$@" 2>&1)
	code=$?
	((code == 0)) || fail "exit $code: $*: ${output:0:3000}"
	[[ ! $output ]] || fail "output from $*: ${output:0:3000}"
}

# empty FILE...: each can be read, and holds at most newlines. The size of a file in /proc or
# tracefs says nothing about that.
empty() {
	(($#)) || fail "empty needs a file"
	silent cat -- "$@"
}

# searchable FILE PATTERN: busybox's grep takes a directory for an empty file, and does not
# compile the pattern until it has read a line.
searchable() {
	local code=0
	[[ $# == 2 && $2 ]] || fail "wanted one file and a pattern: $*"
	[[ -r $1 && ! -d $1 ]] || fail "cannot read $1"
	# shellcheck disable=SC2319 # the status of the condition is 2 for a bad pattern
	[[ "" =~ $2 ]] || code=$?
	((code < 2)) || fail "bad pattern: $2"
}

has() {
	searchable "$@"
	grep -qE -- "$2" "$1" || fail "no '$2' in $1: $(head -c 3000 "$1")"
}

lacks() {
	local code=0
	searchable "$@"
	grep -B3 -E -- "$2" "$1" || code=$?
	((code != 0)) || fail "'$2' is in $1"
	((code == 1)) || fail "cannot search $1 for '$2'"
}

# lines FILE PATTERN: print how many match.
lines() {
	searchable "$@"
	grep -cE -- "$2" "$1" || (($? == 1)) || fail "cannot search $1 for '$2'"
}

# is FILE QUERY TEXT: what jq finds there.
is() {
	local found
	found=$(jq -r "$2" "$1") || fail "jq cannot evaluate '$2' on $1"
	same "$found" "$3"
}

# refused TEXT FILE MESSAGE: writing TEXT to FILE fails with that errno message.
refused() {
	[[ -e $2 ]] || fail "there is no $2"
	! { printf '%s\n' "$1" >"$2"; } 2>refusal || fail "$2 took '$1'"
	has refusal "$3"
}

# exits CODE COMMAND...: run it, with its output in the files out and err.
exits() {
	local wanted=$1 code=0
	[[ $# -ge 2 && $1 =~ ^[0-9]+$ ]] || fail "wanted an exit code and a command: $*"
	shift
	"$@" >out 2>err || code=$?
	((code == wanted)) || fail "exit $code, not $wanted: $*"$'\n'"$(head -c 3000 out err)"
}

# fails MESSAGE ASSERTION...: the assertion would fail a test, with a message that matches.
fails() {
	rm -f control.failed
	# With "|| true" here, "set -e" would be off in the assertion.
	(
		trap - ERR
		set +e
		(set -e; OUTCOME=$PWD/control "${@:2}")
		true
	) >control.log 2>&1
	[[ -e control.failed ]] || fail "it passed: ${*:2}"
	has control.log "^FAILED: .*$1"
}

# applies TEST: a harness may skip the tests that make no sense where it runs.
applies() { true; }

run_test() {
	local name=$1 dir=$2/test log=$2/log OUTCOME=$2/outcome
	rm -rf "$dir" "$OUTCOME".{failed,skipped}
	mkdir "$dir"
	(
		cd "$dir" || exit
		set -eEu
		trap 'echo "FAILED: $BASH_COMMAND (line $LINENO)" >&2' ERR
		trap 'for job in $(jobs -p); do kill -9 "$job" 2>/dev/null || true; done; wait' EXIT
		applies "$name"
		"$name"
	) >"$log" 2>&1 </dev/null
	# shellcheck disable=SC2181 # testing the subshell in place would turn "set -e" off in it
	if (($? != 0)) || [[ -e $OUTCOME.failed ]]; then
		tail -n "${TAIL:-60}" "$log" | sed 's/^/  /'
		echo "not ok ${name#test_}"
	elif [[ -e $OUTCOME.skipped ]]; then
		echo "skip ${name#test_}: $(<"$OUTCOME.skipped")"
	else
		grep '^note ' "$log"
		echo "ok ${name#test_}"
	fi
}

# run_tests_of FILE DIR AFTER_EACH: in the order of the file. ONLY, a regular expression, picks some.
# QUICK=yes leaves out those whose first line ends with "# long".
run_tests_of() {
	local name
	while read -r name; do
		[[ $name =~ ${ONLY:-.} ]] || continue
		run_test "$name" "$2"
		"$3"
	done < <(sed -n -e "${QUICK:+/ # long$/d}" -e 's/^\(test_[A-Za-z0-9_]*\) *().*/\1/p' "$1")
}

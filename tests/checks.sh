# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Assertions and the runner, for the shell tests on the host and in the guest.
# A test is a function named test_*. It runs in an empty directory under "set -e".

fail() { echo "FAILED: $*" >&2; exit 1; }

# check A OP B: compare numbers, as in (( )), and show them if that fails.
check() {
	[[ $1 =~ ^-?[0-9]+$ && $3 =~ ^-?[0-9]+$ ]] || fail "not numbers: $*"
	(("$1 $2 $3")) || fail "$* (line ${BASH_LINENO[0]})"
}

same() { [[ $1 == "$2" ]] || fail "got '$1', wanted '$2' (line ${BASH_LINENO[0]})"; }
has() { grep -qE -- "$2" "$1" || fail "no '$2' in $1: $(head -c 3000 "$1")"; }
lacks() { ! grep -B3 -E -- "$2" "$1" || fail "'$2' is in $1"; }
lines() { grep -cE -- "$2" "$1" || true; }

# is FILE QUERY TEXT: what jq finds there.
is() { same "$(jq -r "$2" "$1")" "$3"; }

# refused TEXT FILE MESSAGE: writing TEXT to FILE fails with that errno message.
refused() {
	! { printf '%s\n' "$1" >"$2"; } 2>refusal || fail "$2 took '$1'"
	has refusal "$3"
}

# exits CODE COMMAND...: run it, with its output in the files out and err.
exits() {
	local wanted=$1 code=0
	shift
	"$@" >out 2>err || code=$?
	((code == wanted)) || fail "exit $code, not $wanted: $*"$'\n'"$(head -c 3000 out err)"
}

# A harness may leave out the tests that make no sense where it runs.
applies() { true; }

run_test() {
	local name=$1 dir=$2/test log=$2/log
	rm -rf "$dir"
	mkdir "$dir"
	(
		cd "$dir" || exit
		set -eEu
		trap 'echo "FAILED: $BASH_COMMAND (line $LINENO)" >&2' ERR
		trap 'for job in $(jobs -p); do kill -9 "$job" 2>/dev/null || true; done; wait' EXIT
		"$name"
	) >"$log" 2>&1 </dev/null
	# shellcheck disable=SC2181 # testing the subshell in place would turn "set -e" off in it
	if (($? == 0)); then
		# A test may report cases of its own.
		grep -E '^(ok|note) ' "$log"
		echo "ok ${name#test_}"
	else
		tail -n 60 "$log" | sed 's/^/  /'
		echo "not ok ${name#test_}"
	fi
}

# run_tests_of FILE DIR AFTER_EACH: in the order of the file. ONLY, a regular expression, picks some.
run_tests_of() {
	local name
	while read -r name; do
		[[ $name =~ ${ONLY:-.} ]] || continue
		applies "$name" || continue
		run_test "$name" "$2"
		"$3"
	done < <(sed -n 's/^\(test_[a-z0-9_]*\)().*/\1/p' "$1")
}

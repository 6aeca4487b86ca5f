# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Upstream's own tests and its own rtla, on our tracer.
# vm-fetch: fetch-upstream-rtla
# vm-needs: ps pgrep col timeout stdbuf /usr/libexec/coreutils/libstdbuf.so=/usr/libexec/coreutils/libstdbuf.so
# vm-needs: /lib/x86_64-linux-gnu/libgcc_s.so.1=/lib/x86_64-linux-gnu/libgcc_s.so.1

# conformance RTLA FILE...: leave the cases that failed in "failures".
conformance() {
	for file in "${@:2}"; do
		# The lines on the console keep the host from taking us for dead.
		(cd /fetched && RTLA=$1 bash "tests/$file.t") 2>/dev/null | tee -a results |
			while read -r _; do echo @alive >/dev/ttyS1; done
	done
	check "$(lines results '^(not )?ok ')" == "$(awk -F. '/^1\.\./ { n += $3 } END { print n }' results)"
	check "$(lines results '^ok ')" '>=' 50
	echo "note $1: $(lines results '^ok ') of $(lines results '^(not )?ok ') cases pass"
	sed -n 's/^not ok [0-9]* - //p' results >failures
}

# Our --help exits 0, where these four expect 129.
test_upstreams_tests_with_our_rtla() {
	conformance /usr/bin/rtla osnoise hwnoise
	grep -A12 '^not ok' results | grep -v '^ok' >details || true
	! grep -v 'verify help page$' failures || fail "$(<details)"
	check "$(wc -l <failures)" == 4
}

test_upstreams_tests_with_its_own_rtla() {
	conformance /fetched/rtla osnoise hwnoise
	[[ ! -s failures ]] || fail "$(grep -A12 '^not ok' results)"
}

test_upstreams_timerlat_tests_with_our_rtla() {
	conformance /usr/bin/rtla timerlat
	grep -A12 '^not ok' results | grep -v '^ok' >details || true
	sed 's/^/note fails: /' failures
	! grep -v 'verify help page' failures || fail "$(<details)"
}

test_upstreams_timerlat_tests_with_its_own_rtla() {
	conformance /fetched/rtla timerlat
	grep -A12 '^not ok' results | grep -v '^ok' >details || true
	sed 's/^/note fails: /' failures
	[[ ! -s failures ]] || fail "$(<details)"
}

test_upstreams_rtla_reads_our_entry() {
	/fetched/rtla osnoise top -q -c 1 -p 100000 -r 100000 >out 2>err &
	wait_until grep -q running=1 "$O/owner"
	wait_until total_reaches 1 windows 2
	inject nmi 1 6
	wait_until total_reaches 1 windows $(($(total 1 windows) + 2))
	kill -INT $!
	ends 0 $!
	check "$(cell out 1 NMI)" == 6
}

test_a_live_upstream_run_is_respected_and_a_dead_one_cleaned_up() {
	before=$(state)
	/fetched/rtla hwnoise -q -c 1 -p 40000 -r 20000 -t >/dev/null &
	wait_until grep -q running=1 "$O/owner"
	wait_until total_reaches 1 windows 2
	exits 1 rtla osnoise top -c 1 -d 1
	has err "another rtla, PID $!$"

	kill -KILL $!
	ends 137 $!
	same "$(samplers)" osnoise/1
	exits 0 rtla osnoise top -q -c 1 "$(during 'inject call 1 8')"
	check "$(cell out 1 IPI)" == 8
	same "$(state)" "$before"
}

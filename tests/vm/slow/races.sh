# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# KCSAN over the IPI paths. A race in which one of our functions has a part fails the suite.
# vm-cpus: 3
# vm-fetch: fetch-functions
# vm-append: kcsan.skip_watch=400 kcsan.udelay_task=40 kcsan.udelay_interrupt=20

watch_for_races() {
	! grep -q '^enabled: 1' /debug/kcsan || return 0
	echo whitelist >/debug/kcsan
	while read -r function; do echo "!$function" >/debug/kcsan; done </fetched/functions
	echo on >/debug/kcsan
}

test_senders_and_readers_against_the_samplers() {
	watch_for_races
	enable ipi_noise irq_noise thread_noise
	begin 1,2 runtime_us=2000 period_us=2000 hist_ipi_only=1 stop_tracing_ipi=100000000
	taskset -c 2 bash -c 'for _ in {1..20}; do echo call 1 200 >/proc/inject; echo flood 1 200 >/proc/inject; done' &
	for _ in {1..20}; do
		inject mask 1,2 100
		inject flood 1 200
		inject self 1 20
		cat "$O"/{totals,histogram,log_histogram} >/dev/null
		alive
	done
	wait $!
	finish
	# CPU 0's calls need no send when one of CPU 2's is queued.
	check "$(total 1 ipi_sent)" '>=' $((20 * (200 + 200 + 200 + 20)))
	check "$(total 1 ipi_count)" '>=' $((20 * (200 + 20)))
	has /debug/kcsan '^setup_watchpoints: [1-9]'
	echo "note $(grep -E 'setup_watchpoints|data_races' /debug/kcsan | xargs)"
}

test_a_watched_workload() {
	watch_for_races
	taskset -c 1 workload spin &
	wait_until test -e spinning
	exits 0 rtla osnoise why -c 1 -p 10ms --pid $! "$(during 'inject call 1 2000; inject thread 1 50')"
	check "$(count 'IPI, call of injected_call')" == 2000
}

# Or the two above would prove nothing. It is counted, but not reported, as it is not ours.
test_kcsan_sees_a_race_in_this_guest() {
	watch_for_races
	races() { sed -n 's/^data_races: //p' /debug/kcsan; }
	before=$(races)
	taskset -c 2 bash -c 'while :; do inject race 0 100000; done' &
	seen() { inject race 0 100000; (($(races) > before)); }
	wait_until seen
}

# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# libFuzzer on each parser, with a fixed seed. FUZZ_SEED and FUZZ_SCALE try others, and more.

# fuzz TARGET RUNS MAX_LENGTH: from the files in corpus/, and the words in the file "words".
fuzz() {
	local runs=$(($2 * ${FUZZ_SCALE:-1}))
	"$TOP/scripts/install-packages" fuzz
	make -s -C "$TOP" -j"$(nproc)" build/fuzzer
	mkdir -p "$TOP/build/logs"
	sed 's/.*/"&"/' words >dictionary
	FUZZ_TARGET=$1 "$TOP/build/fuzzer" -seed="${FUZZ_SEED:-1}" -runs=$runs -max_len="$3" -timeout=60 \
		-close_fd_mask=3 -dict=dictionary -artifact_prefix="$TOP/build/logs/$1-" corpus 2>log ||
		fail "$(grep -v '^#[0-9]' log | tail -n 50)"
	has log "^Done $runs runs"
	echo "note $(grep DONE log)"
}

seeds() {
	local n=0
	mkdir -p corpus
	for seed; do
		n=$((n + 1))
		printf '%s' "$seed" >"corpus/$n"
	done
}

test_options() {
	seeds $'0-c\n1,2\n-d\n1.5m\n-P\nd:1ms:1s\n-t\n-e\na:b\n--filter\nx' $'4-a\n5\n-u' $'8a\n--worst=3'
	for tool in 'osnoise top' 'osnoise hist' 'osnoise why' 'timerlat hist' report; do
		# shellcheck disable=SC2086 # two words
		"$BIN/rtla" $tool --list-opts || true
	done | tr ' ' '\n' | grep . | sort -u | sed 's/.*/\\x0a&\\x0a/' >words
	fuzz options 300000 200
}

test_cpu_lists() {
	seeds '0-3, 7' '8191,1-2'
	echo all >words
	fuzz cpus 100000 40
}

test_limits() {
	seeds 'ipi=0, max-single=20us' 'p99.9=1ms,availability=99.99%' 'cause:tick=5/s,noise=1us/s'
	printf '%s\n' thread-max irq-p99 cause-time: allow: max-noise worse new-causes sender: +10% >words
	fuzz limits 1000000 300
}

test_actions() {
	seeds 'trace,file=a' 'signal,num=2,pid=parent' 'shell,command=a,b' continue d:1ms:1.5s f:99
	echo SIGINT >words
	fuzz actions 1000000 100
}

test_trace_text() {
	mkdir corpus
	split -l 12 "$TOP/tests/fixtures/trace.txt" corpus/
	for fixture in ordinary timerlat; do split -l 14 "$TOP/tests/fixtures/$fixture.txt" corpus/$fixture; done
	printf '%s\n' 18446744073709551615 9223372036854775807 'CPU:1 [LOST ' '=> ' '<stack trace>' \
		'steal_noise: ' 'smi_noise: ' 'timerlat_sample: ' 'timerlat_frame: ' 'softirq_noise: ' \
		'comm=' '\x0d\x0a' '\x0a   a\x0a' '] 12345: ' '##### CPU 1 buffer started' \
		'# entries-in-buffer/entries-written: ' '> ' ':-1 -1 ' 'us+: ' 'sched:' \
		'sched_wakeup: ' 'ipi_entry: ' ' ==> ' >words
	fuzz trace 20000 3000
}

test_results() {
	mkdir corpus
	jq -c '.cpus |= .[1:] | walk(if type == "array" then .[:3] else . end)' \
		"$TOP/tests/fixtures/result-v1.json" >corpus/short
	cp "$TOP/tests/fixtures/result-v1.json" corpus
	"$BIN/rtla" timerlat top --input "$TOP/tests/fixtures/timerlat.txt" --json=corpus/cycles >out
	"$BIN/rtla" report corpus/cycles --baseline corpus/cycles --limit worse=10% --json >corpus/relative 2>err
	printf '%s\n' 9223372036854775807 null true -1 1e30 '[]' '{}' >words
	fuzz result 40000 30000
}

test_summaries() {
	mkdir corpus
	jq -c '.cpus |= .[1:] | walk(if type == "array" then .[:3] else . end)' \
		"$TOP/tests/fixtures/result-v1.json" >corpus/short
	jq -S . corpus/short >corpus/spaced
	printf '%s\n' log_buckets from_ns count 999999999999999999 null -1 1e3 '[]' '{}' >words
	fuzz summary 20000 12000
}

test_logs() {
	mkdir corpus
	cat "$TOP"/tests/fixtures/log-v1/*.jsonl | jq -c 'walk(if type == "array" then .[:3] else . end)' |
		split -l 4 - corpus/
	printf '%s\n' 9223372036854775807 null true -1 1e30 '[]' '{}' totals incident 1970- 2262- >words
	fuzz log 20000 12000
}

# libtracecmd walks a version 7 file's sections for ever if one has a size of -16. This takes 20 s.
test_a_dat_on_which_the_library_loops() {
	"$TOP/tests/host/make-dat" >6.dat
	trace-cmd convert --file-version 7 --compression none -i 6.dat -o bad.dat >/dev/null 2>&1
	section=$(grep -abom1 header_page bad.dat | cut -d: -f1)
	printf '\xf0\xff\xff\xff\xff\xff\xff\xff' |
		dd of=bad.dat bs=1 seek=$((section - 8)) conv=notrunc status=none
	exits 1 "$BIN/rtla" osnoise why -i bad.dat
	has err '^rtla: bad.dat is a .*damaged'
}

# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# rtla report on a monitor's log. The fixture is of version 1, from a guest with two pollers: 40 calls
# and a thread on CPU 1, a kill, and after a restart 25 calls on CPU 2 and a drift. Its year is
# changed, so that it lies in the past by any clock.

LOG=$TOP/tests/fixtures/log-v1
report() { exits "$1" "$BIN/rtla" report "${@:2}"; }
calls() { is out '[.cpus[].causes[] | select(.name | test("injected_call")).count] | @csv' "$1"; }

# period N KEY: of the Nth line of totals, from 0.
period() { cat "$LOG"/* | jq -rs "map(select(.type == \"totals\"))[$1].$2"; }
restarted() { cat "$LOG"/* | jq -rs 'map(.started // empty) | last'; }

# valid SCHEMA FILE: each line.
valid() {
	/usr/bin/python3 - "$TOP"/tools/rtla/*/"$1".schema.json "$TOP/tools/rtla/json/result.schema.json" "$2" <<-'EOF'
		import json, sys, jsonschema
		schema, result = (json.load(open(name)) for name in sys.argv[1:3])
		resolver = jsonschema.RefResolver("file:///schema", schema, store={"file:///result.schema.json": result})
		for line in open(sys.argv[3]):
		    jsonschema.Draft202012Validator(schema, resolver=resolver).validate(json.loads(line))
	EOF
}

test_version_1_opens_whole() {
	cat "$LOG"/* >lines
	valid log lines
	same "$(jq -r .type lines | sort -u | xargs)" 'audit header incident totals'
	sed 's/"until":"20/"until":"/' lines >bad
	exits 1 valid log bad

	report 0 "$LOG" --json --incidents 1000
	valid result out
	calls 40,25
	for key in ipi_count noise_ns runtime_ns/1e6 workload.page_faults; do
		is out "[.cpus[].$key] | add | round" "$(jq -s "[.[].cpus[]?.${key/\// \/\/ 0 | . /}] | add | round" lines)"
	done
	is out '.incidents | length' "$(grep -c '"type":"incident"' lines)"
	is out '.cpus[0].causes[] | select(.name | test("injected_call")).culprits[0].unit' backup.service
	has err 'note: the monitor was not running from'
	has err 'note: by .* the isolation of CPU 1-2 had changed: IRQs'
	has err 'note: the log ends at'
}

test_it_has_every_view_and_format() {
	for view in top hist why; do
		report 0 "$LOG" --view $view
		has out '^  CPU 2, workload:[0-9]+: '
	done
	report 0 "$LOG" --html r.html --junit r.xml --prometheus r.prom --timeline r.trace --json=r.json
	has r.html injected_call
	xmllint --noout r.xml
	has r.prom '^rtla_osnoise_cause_events_total\{cpu="2",kind="call",name="injected_call \[injector\]"\} 25$'
	is r.trace '[.. | strings | select(test("injected_work"))] | length > 0' true
	mv out direct
	report 0 r.json
	cmp out direct
	report 0 "$LOG" "$LOG" r.json --json
	is out .hosts.pass 3
}

test_a_limit_passes_only_on_time_that_was_watched() {
	report 1 "$LOG" --limit ipi=10000
	has err 'CPU 1 was not measured for'
	report 2 "$LOG" --limit ipi=1
	watched=(--since "$(restarted)" --until "$(period -1 until)")
	report 0 "$LOG" "${watched[@]}" --limit cause:injected_call=25
	report 2 "$LOG" "${watched[@]}" --limit cause:injected_call=24
	report 0 "$LOG" "${watched[@]}" --limit cause:injected_call=0 -c 1
	report 1 "$LOG" --since "$(restarted)" --limit cause:injected_call=25
	has err 'the monitor was not running from'
	report 1 "$LOG" --at 2001-09-10
	has err 'the log has nothing from'
	report 1 "$LOG" --since 10s
	has err 'no CPU was measured'
}

test_a_time_may_be_given_in_each_form() {
	since=$(restarted)
	for time in "$since" "$(date -d "$since" +%s.%N)" "$(TZ=EST5 date -d "$since" -Ins)" \
		    "$(TZ=JST-9 date -d "$since" '+%F %T.%N')"; do
		TZ=JST-9 report 0 "$LOG" --since "$time" --json
		calls 25
	done
	report 0 "$LOG" --at "$since" --json
	is out .elapsed_ns 60000000000
	report 129 "$LOG" --since yesterday
	has err "'yesterday' is not a.* time, such as"
	report 129 "$LOG" --at 1h --since 2h
	report 129 "$LOG" --since 1h --until 2h
	report 1 "$TOP/tests/fixtures/result-v1.json" --since 1h
	has err 'is no directory'
}

with_more() { sed 's/^{/{"new":1,/; $a{"type":"new"}' "$1"; }

test_ordinary_variations_change_nothing() {
	report 0 "$LOG" --json
	mv out wanted
	for filter in "sed s/\$/\\r/" 'jq -cS .' 'sed G' 'sed 1s/^/\xef\xbb\xbf/' 'head -c -1' with_more; do
		rm -rf log
		mkdir log
		for file in "$LOG"/*; do $filter "$file" >"log/${file##*/}"; done
		touch log/README
		report 0 log/ --json
		cmp out wanted
	done
}

test_a_cut_line_and_a_second_copy_of_a_period_are_harmless() {
	report 0 "$LOG" --json
	mv out wanted
	cp -r "$LOG" log
	tac "$LOG"/0* | sed '0,/"type":"totals"/!d' | tac | grep -v '"type":"audit"' >log/current.jsonl
	cp log/00000001.jsonl log/00000002.jsonl
	printf '{"type":"totals","from":"2' >>log/00000001.jsonl
	report 0 log --json
	cmp out wanted
}

test_damage_is_named_and_voids_the_limits() {
	cp -r "$LOG" log
	watched=(log --since "$(restarted)" --until "$(period -1 until)" --limit ipi=10000)
	report 0 "${watched[@]}"
	sed -i '$s/.\{20\}$//' log/00000001.jsonl
	report 1 "${watched[@]}"
	has err '1 damaged lines were skipped; the first is line [0-9]+ of 00000001.jsonl: it is not valid JSON'

	report 0 log --until "$(period 0 until)" --limit ipi=10000

	sed s/noise_from/noise_frpm/ "$LOG"/0* >log/00000001.jsonl
	report 1 log --until "$(period 0 until)" --limit ipi=10000
	sed -E 's/"noise_(from|until)":"[^"]*",//g' "$LOG"/0* >log/00000001.jsonl
	report 1 log --until "$(period 0 until)" --limit ipi=10000
	has err "'noise_from' of CPU 1 should be a time"

	sed 's/"log_version":1/"log_version":2/' "$LOG"/0* >log/00000001.jsonl
	report 1 log
	has err 'its log_version is 2, and this rtla reads up to 1'
	truncate -s 0 log/00000001.jsonl
	head -c 70M /dev/zero | tr '\0' x >log/00000001.jsonl
	report 1 log
	has err 'is longer than 64 MB'
	mkdir empty
	report 1 empty
	has err 'holds no log of rtla monitor'
}

test_names_stay_text() {
	mkdir log
	sed 's/backup/<b>\\u001b[2J/g; s/"comm":"workload/"comm":"<b>\\u001b/g; s/new ones/<b>\\u001b/' "$LOG"/0* \
		>log/00000001.jsonl
	report 0 log --html r.html
	has out '<b>\?\[2J'
	lacks r.html '<b>[?]'
	cat out err r.html >all
	lacks all $'\033'
}

# None of these gets as far as attaching.
test_the_monitor_refuses_bad_settings() {
	for bad in '--log-size 100k' '--log-size lots' '--recorder perf' '--pid 1,x' '--unit a,,b' '--cgroup /' '--log='; do
		# shellcheck disable=SC2086 # several words
		exits 129 "$BIN/rtla" monitor $bad -c 65000
		has err "${bad%%[ =]*}"
	done
	exits 1 "$BIN/rtla" monitor --log-size ' 1.5 GiB' --recorder BPF --alert 5ms -c 65000
	has err 'CPU 65000'
}

test_promtool_takes_the_alert_rules() {
	bin=$("$TOP/scripts/get-prometheus")
	"$bin/promtool" test rules "$TOP/tests/fixtures/alerts-test.yml"
	"$bin/promtool" check metrics <"$TOP/tests/fixtures/monitor.prom"
	grep -o 'rtla_monitor_[a-z_]*' "$TOP/tools/rtla/monitor/alerts.yml" | sort -u >used
	check "$(wc -l <used)" '>=' 8
	while read -r name; do has "$TOP/tests/fixtures/monitor.prom" "^${name}[ {]"; done <used
}

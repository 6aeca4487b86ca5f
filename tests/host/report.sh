# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# rtla report, on a version 1 result from the test guest. There CPU 1 got 5 calls, 2 NMIs and a
# work item. CPU 2 got 3 reschedule IPIs, and 30 calls from a task named "><b>.

V1=$TOP/tests/fixtures/result-v1.json
report() { exits "$1" "$BIN/rtla" report "${@:2}"; }
valid() { /usr/bin/jsonschema -i "$1" "$TOP/tools/rtla/json/result.schema.json"; }
xml() { xmllint --xpath "$2" "$1"; }

test_version_1_opens_whole() {
	valid "$V1"
	report 2 "$V1" --json
	valid out
	# Later versions may say more, and word the advice anew.
	jq -e --slurpfile new out '. as $old | [paths(type != "object" and type != "array")
		| select(.[-1] | IN("rtla_version", "why", "remedy") | not)]
		| all(. as $path | ($old | getpath($path)) == ($new[0] | getpath($path)))' "$V1"
}

test_every_view_is_shown_again() {
	trace=$TOP/tests/fixtures/trace.txt
	"$BIN/rtla" osnoise hist -i "$trace" -b 100 --json=r.json >hist.txt
	for view in top why; do "$BIN/rtla" osnoise $view -i "$trace" >$view.txt; done
	valid r.json
	report 0 r.json
	cmp out hist.txt
	for view in top why; do
		report 0 r.json --view $view
		cmp out $view.txt
	done

	report 2 "$V1"
	has out '^ +<- smp_call_function_single$'
	jq '.cpus[].causes = null | .settings.limits = [] | .verdict = "pass"' "$V1" >bare.json
	report 1 bare.json
	has err 'has no causes'
}

test_bars() {
	jq '.cpus[0].histogram += {over: 0, buckets: {from_ns: [1000, 2000, 9000], count: [100, 10, 1]}}' \
		"$V1" >r.json
	report 0 r.json --bars -c 1
	has out '^ +1 +100 \|#{50}$'
	has out '^ +2 +10 \|#{25}$'
	has out '^ +9 +1 \|#$'
}

test_limits_are_applied_afterwards() {
	report 2 "$V1"
	has err '^rtla: CPU 2 broke the limit ipi=20 with 30; main cause: IPI, call of injected_call'
	report 0 "$V1" --allow injected_call
	report 0 "$V1" --limit ' IPI = 33 ,'$'\r\n''Max_Single=1 S, availability=0.5%'
	report 2 "$V1" --limit ipi=32
	report 0 "$V1" --limit ipi=32 -c 1
	report 1 "$V1" --limit ipi=99 -c 1,7
	has err 'CPU 7 is not in the result'
	report 2 "$V1" --limit cause:nmi=1 --limit cause:work:injected_work=2ms
	check "$(lines err 'CPU 1 broke')" == 2
}

test_what_was_not_measured_never_passes() {
	for edit in '.cpus[0].ipi_count = null' '.cpus[0].windows = 0' '.cpus[1].abandoned = true' \
		    '.cpus[0].offlined = 1' '.lost.records = 1' '.lost.uncounted = true' \
		    '.cpus[0].histogram.lost = 1' '.ended_by = null' '.ended_by = "error"' '.cpus = []'; do
		jq "$edit" "$V1" >r.json
		report 1 r.json --limit ipi=100 --json
		is out .verdict invalid
	done
}

test_bad_limits_are_named() {
	for limit in '' ipi ipi= ipi=-1 ipi=1us ipis=0 p0=1 p101=1 avail=101 avail=5us max-single=1/s \
		     cause:=0 cause:x=1.5 allow= noise=99999999999999999999; do
		report 129 "$V1" --limit "$limit"
		has err '^ Error: --limit: '
	done
	report 129 "$V1" --limit "$(seq -f ipi=%g -s, 65)"
	has err 'more than 64 limits'
	exits 129 "$BIN/rtla" osnoise top -i x --allow tick
}

test_junit_has_a_case_for_each_cpu_and_limit() {
	report 2 "$V1" --limit ipi=20,nmi=5 --junit r.xml
	same "$(xml r.xml 'concat(count(//testcase), //testsuite/@tests, count(//failure), //testsuite/@failures)')" 4411
	same "$(xml r.xml 'string(//failure/../@name)')" "CPU 2: ipi=20"
	jq '.lost.records = 1' "$V1" >lossy.json
	report 1 lossy.json --limit nmi=5 --junit r.xml
	same "$(xml r.xml 'count(//testcase[not(error)])')" 0
}

test_junit_cases_have_names_of_their_own() {
	jq '.host.name = "a"' "$V1" >a.json
	jq '.host.name = "a (2)"' "$V1" >a2.json
	jq 'del(.host)' "$V1" >nameless.json
	report 1 a.json a2.json a.json a.json nameless.json nameless.json gone gone $'x\1' $'x\2' \
		--limit nmi=5 --junit r.xml
	same "$(xml r.xml '//testcase/@classname' | cut -d'"' -f2 | uniq | paste -sd,)" \
		'a,a (2),a (3),a (4),rtla,rtla (2),gone,gone (2),x?,x? (2)'
	check "$(grep -o '<testcase [^>]*' r.xml | sort -u | wc -l)" == 16
}

test_a_faulty_file_is_named_with_its_fault() {
	faulty() { report 1 "$1"; has err "^rtla: .*$1.*$2"; empty out; }
	edited() { jq "$1" "$V1" >edited.json; faulty edited.json "$2"; }

	for size in 1 30 1000 $(($(wc -c <"$V1") - 2)); do
		head -c "$size" "$V1" >cut.json
		faulty cut.json truncated
	done
	: >empty.json
	faulty empty.json empty
	faulty missing.json 'No such file'
	faulty . 'is a directory'
	faulty /dev/zero 'not a result'
	faulty "$TOP/tests/fixtures/trace.txt" 'not a result'
	gzip <"$V1" >r.gz
	faulty r.gz compressed
	jq . "$V1" | sed '9s/:/;/' >typo.json
	faulty typo.json 'line 9 is not valid JSON'
	"$BIN/rtla" info --json=info.json >/dev/null
	faulty info.json "output of 'rtla info'"

	edited '{name: "x"}' 'no schema_version'
	edited '.schema_version = 2 | .cpus = 1' 'schema_version is 2, .* newer'
	edited '.cpus[1].noise_ns = -1' "'noise_ns' of CPU 2 should be a whole number"
	edited '.cpus[1].ipi_count = "3"' "'ipi_count' of CPU 2"
	edited 'del(.cpus[0].max_single_ns)' "'max_single_ns' of CPU 1"
	edited '.cpus[1].cpu = 1' 'each CPU once'
	edited '.cpus[1].causes[].culprits[].cpu = 1e30' "'cpu' of CPU 2 should be a whole number"
	edited '.settings.bucket_ns = 0' bucket_ns
	edited '.cpus[0].series.noise_ns = [range(121)]' series
}

test_reformatting_changes_nothing() {
	report 2 "$V1" --json
	mv out wanted
	reads() { "$@" <"$V1" >variant; report 2 variant --json; cmp wanted out; }

	reads jq -S --tab .
	reads jq '.cpus |= reverse | .added = {later: [1]}'
	reads sed 's/,"/,\r\n"/g'
	reads sed '1s/^/\xef\xbb\xbf/'
	reads iconv -t UTF-16
	reads sed 's/"period_ns":250000000/"period_ns":2.5e8/'
	report 2 - --json <"$V1"
	cmp wanted out
}

test_names_stay_text_in_every_format() {
	# shellcheck disable=SC2016 # jq's variable
	jq --arg name $'"><b>\\\033[2J&\n' '.host.name = $name | .cpus[1].causes[] |= (.name = $name |
		.culprits[].comm = $name | .culprits[].stack = [$name])' "$V1" >r.json
	report 2 r.json --limit ipi=0 --baseline "$V1" --json=o.json --junit o.xml --html o.html \
		--prometheus o.prom
	cat out err >text
	report 2 r.json r.json --html fleet.html
	cat out err >>text

	shown='"><b>\?[2J&?'
	grep -qF "sent by $shown, PID" text
	is o.json .host.name "$shown"
	same "$(xml o.xml 'string(//testsuite/@name)')" "$shown"
	grep -qF 'name="\"><b>\\?[2J&?"' o.prom
	for file in text o.* fleet.html; do lacks "$file" $'\033'; done
	for file in o.html fleet.html; do
		lacks $file '<b>|<script|src=|https?:'
		grep -qF '&#34;&#62;&#60;b&#62;' $file
	done
}

# A summary reads the buckets by a short cut, and several files at once.
test_a_summary_has_the_percentiles_of_a_whole_reading() {
	jq -c '.settings.limits = [] | .checks = [] | .verdict = "pass"' "$V1" >compact
	jq -S . compact | sed 's/$/\r/' >sorted
	sed 's/"log_buckets":{"from_ns":\[196608,/"log_buckets":{"from_ns":[1.96608e5,/g' compact >real
	exits 1 cmp -s compact real
	cat compact sorted >two
	p99=$(jq '[.cpus[].percentiles.p99] | max' compact)
	report 0 compact sorted real two compact --limit "p99=${p99}ns"
	report 2 compact sorted real two compact --limit "p99=$((p99 * 9 / 10))ns"
	same "$(grep -oE '^rtla: (compact|sorted|real|two)' err | uniq | xargs)" \
		'rtla: compact rtla: sorted rtla: real rtla: two rtla: compact'

	for edit in '.from_ns |= reverse' '.count |= .[1:]' '.count[0] = -1' '. = 7'; do
		jq -c ".cpus[0].histogram.log_buckets |= ($edit)" compact >bad
		report 1 compact bad --limit p99=1h
		has err "^rtla: bad: 'log_buckets' of CPU"
	done
}

test_the_page_has_each_part() {
	report 2 "$V1" --html r.html
	has r.html '<h1>lab-1: fail</h1>'
	has r.html '<svg class=hist .*<rect '
	check "$(lines r.html '<svg class=series ')" == 2
	has r.html 'Try: <code>rtla isolation apply -c 2</code>'
	lacks r.html '\b(nan|inf)\b'
}

test_a_baseline_shows_new_causes_first() {
	jq '.host.kernel = "5.0" | .cpus[0].nmi_count = 0 | .cpus[0].causes |= map(select(.kind != "nmi"))
	    | .cpus[1].causes += [{kind: "thread", name: "cron", count: 4, total_ns: 9}]
	    | (.cpus[1].causes[] | select(.kind == "call")).count = 10' "$V1" >old.json
	report 2 "$V1" --baseline old.json --json=r.json
	valid r.json
	is r.json '[.baseline.changes[] | "\(.change) \(.cpu) \(.cause.kind // .figure)"] | join(", ")' \
		"new 1 nmi, more 2 call, more 1 nmi, gone 2 thread"
	has out '^  new +1 +0/s +0.[12][0-9]*/s  NMI injected_nmi'
	has out "kernel was '5.0'"

	# Twice as much in twice the time is no change.
	jq '.cpus[] |= ((.runtime_ns, .noise_ns, .causes[].count, .[keys[] | select(endswith("_count"))]) *= 2)' \
		"$V1" >longer.json
	report 2 "$V1" --baseline longer.json
	has out 'nothing that both measured has changed'
}

test_a_fleet_is_ranked() {
	for host in a b c d; do jq ".host.name = \"$host\"" "$V1" >$host.json; done
	jq '.cpus[0].noise_ns = .cpus[0].runtime_ns' c.json >worst.json
	jq '.cpus[1].ipi_count = 900 | .cpus[1].causes += [{kind: "thread", name: "cron", count: 4, total_ns: 9}]' \
		d.json >busy.json
	cat b.json worst.json >two.json

	report 2 a.json two.json busy.json --limit ipi=100 --worst 30 --json=r.json --junit r.xml
	valid r.json
	has out '^4 results with 8 CPUs: 3 pass, 1 fail, 0 invalid$'
	has err 'busy.json \(d\): fail: CPU 2 broke'
	is r.json '.worst_cpus[0] | [.host, .cpu, .value] | @csv' '"c",1,0'
	is r.json '.shared_causes[] | select(.kind == "call") | [.hosts, .cpus, .count] | @csv' 4,8,140
	is r.json '.shared_causes | map(select(.kind != "unexplained"))[-1].name' cron
	same "$(xml r.xml 'concat(count(//testsuite), count(//testcase), count(//failure))')" 481

	report 2 a.json busy.json --rank-by ipi --worst 1 --baseline "$V1" --json
	is out '[.worst_cpus[].value, (.shared_causes[] | .name, .new)] | @csv' '900,"cron",true'

	# A summary skips most of each result, but not what a limit needs.
	jq '.settings.limits = ["p50=\(.cpus | map(.percentiles.p50) | max)ns"] | .verdict = "pass"' a.json >p50.json
	report 0 p50.json p50.json

	head -c 99 a.json >cut.json
	report 1 a.json cut.json b.json --limit ipi=100
	has out '^2 results .* 1 files could not be read$'
}

test_the_last_rank_by_counts() {
	report 2 "$V1" "$V1" --rank-by irq-max --rank-by ipi --json
	is out '.worst_cpus[0].value' 33
	report 129 "$V1" "$V1" --rank-by irq-max --rank-by nothing
}

test_no_input_is_overwritten() {
	cp "$V1" a.json
	cp "$V1" b.json
	report 2 --json a.json b.json
	is out .cpu_count 4
	report 1 --html a.json b.json
	report 1 a.json --json=./a.json
	report 129 a.json --json=x --html x
	cmp a.json "$V1"
}

test_a_file_is_replaced_whole() {
	mkdir dir
	echo old >dir/r.json
	chmod 600 dir/r.json
	ln -s dir/r.json link
	exec 5<dir/r.json
	report 2 "$V1" --json=link
	same "$(cat <&5)" old
	same "$(ls -A dir) $(stat -c %a dir/r.json) $(readlink link)" "r.json 600 dir/r.json"
	is dir/r.json .verdict fail

	report 2 "$V1" --json=/dev/stdout
	has out '^CPU 1 lost'
	has out '^\{"schema_version"'
	report 1 "$V1" --json=/dev/full
	has err 'No space left'
}

test_the_other_commands_have_json() {
	exits 0 "$BIN/rtla" info --json
	valid out
	is out '.sources[-1] | [.source, .usable] | @csv' '"user",true'
	(($(nproc) > 1)) || skip "rtla isolation needs two CPUs"
	exits 0 "$BIN/rtla" isolation -c "$(sed 's/.*[-,]//' /sys/devices/system/cpu/online)" --json
	valid out
	is out 'any(.findings[]; .topic == "tick")' true
}

test_promtool_and_node_exporter_take_the_metrics() {
	bin=$("$TOP/scripts/get-prometheus")
	mkdir textfile
	jq '.cpus[1].causes[0].name = "a\"b\\"' "$V1" >r.json
	report 2 r.json --prometheus textfile/rtla.prom
	"$bin/promtool" check metrics <textfile/rtla.prom

	"$bin/prometheus-node-exporter" --web.listen-address=127.0.0.1:0 --collector.disable-defaults \
		--collector.textfile --collector.textfile.directory=textfile 2>log &
	until grep -q 'Listening on' log; do
		kill -0 $!
		sleep 0.05
	done
	curl -sS --noproxy '*' "$(grep -om1 '127.0.0.1:[1-9][0-9]*' log)/metrics" >scraped
	has scraped '^node_textfile_scrape_error 0$'
	has scraped '^rtla_osnoise_interruptions_total\{cpu="2",kind="ipi"\} 33$'
	has scraped '^rtla_osnoise_limit_broken\{cpu="2",limit="ipi=20"\} 1$'
	has scraped "^rtla_osnoise_gap_seconds_count\\{cpu=\"1\"\\} $(jq '.cpus[0].histogram.count' "$V1")$"
	check "$(lines scraped ^rtla_)" == "$(lines textfile/rtla.prom ^rtla_)"
}

# CPU 1 gets IRQ 1 of the device once, and its IRQ 12 twice.
two_irqs() {
	for n in 1 2 3; do
		echo "osnoise/1-9 [001] 1.$n: irq_noise: i8042:$((n > 1 ? 12 : 1)) start 1.0${n}001 duration 900 ns"
		echo "osnoise/1-9 [001] 1.$n: sample_threshold: start 1.0$n duration 20000 ns interference 1"
	done >trace
	echo 'osnoise/1-9 [001] 2.0: 1000000 60 99.99400 20 0 0 3 0 0 0' >>trace
	"$BIN/rtla" osnoise why -i trace --json=r.json >/dev/null
}

test_a_limit_takes_a_cause_as_why_shows_it() {
	two_irqs
	for cause in i8042:12 irq:i8042:12; do
		report 2 r.json --limit "cause:$cause=1"
		report 0 r.json --limit "cause:$cause=2"
	done
	report 2 r.json --limit cause:i8042=2
}

test_two_irqs_of_one_name_are_one_cause_to_compare() {
	two_irqs
	report 0 r.json --baseline r.json
	lacks out '(more|less) .*i8042'
	report 0 r.json r.json
	has out '^ +2 +2 +6 .*i8042'
}

test_a_number_may_have_a_point() {
	two_irqs
	sed 's/"number":12,/"number":12.0,/' r.json >point.json
	has point.json '12\.0,'
	report 0 point.json
	has out 'IRQ i8042:12$'
}

test_no_other_format_replaces_a_result_with_sorted_keys() {
	jq -S . "$V1" >sorted.json
	report 1 "$V1" --html sorted.json
	has err 'sorted.json, which is a saved result'
	jq -S . "$V1" | cmp - sorted.json
}

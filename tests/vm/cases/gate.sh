# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# --limit and the saved results, on a live run. host/report.sh has what needs no kernel.
# vm-needs: jq

# The first is rtla's own choice.
SOURCES=(tracer module)
! is_module || SOURCES=(module)

top() { exits "$1" rtla osnoise top -q -c 1 -T 100 "${@:2}"; }

test_a_quiet_cpu_passes() {
	top 0 -d 1 --limit ipi=0,nmi=0,max-single=1h --json
	is out '[.verdict, .ended_by, .cpus[0].cpu, .cpus[0].ipi_count] | @csv' '"pass","duration",1,0'
	is out .source "${SOURCES[0]}"
	is out .host.kernel "$(uname -r)"
	is out .host.boot_options "$(</proc/cmdline)"
	is out '.host.hypervisor | test("^(qemu|kvm)$")' true
	has err 'verdict: pass$'
}

test_a_broken_limit_names_the_cpu_the_value_and_the_cause() {
	top 2 --limit ipi=39 --json=r.json --junit r.xml "$(during 'inject call 1 40')"
	has err '^rtla: CPU 1 broke the limit ipi=39 with 40; main cause: IPI, call of injected_call .*sent by inject'
	is r.json '[.verdict, .cpus[0].ipi_count] | @csv' '"fail",40'
	has r.xml 'name="CPU 1: ipi=39"><failure '

	# The saved result shows the same table, and can be judged again.
	mv out table
	exits 2 rtla report r.json
	cmp table out
	exits 0 rtla report r.json --limit ipi=40
}

test_an_allowed_cause_hides_no_other() {
	top 0 --limit ipi=0 --allow injected_call "$(during 'inject call 1 25')"
	top 2 --limit ipi=0 --allow injected_call "$(during 'inject call 1 25; inject reschedule 1 3')"
	has err 'ipi=0 with 3; main cause: IPI, reschedule'
	top 2 --limit 'cause:injected_*=24' --no-anatomy "$(during 'inject call 1 25')"
	has err 'with 25; '
}

test_percentiles_reach_beyond_the_buckets() { # long
	for source in "${SOURCES[@]}"; do
		exits 2 rtla osnoise hist -c 1 --source "$source" --ipi-only --json --limit p99=19ms \
			"$(during 'inject call 1 96; inject call 1 4 20000')"
		is out '.cpus[0].histogram | [.count, (.log_buckets.count | add)] | @csv' 100,100
		check "$(jq '.cpus[0].percentiles.p99' out)" '>=' 20000000
		is out '.cpus[0] | .percentiles["p99.99"] == .histogram.max_ns' true
	done
}

test_only_the_json_is_on_stdout() {
	top 2 --json --stop-ipi 2 -t trace.txt --on-end 'shell,command=echo ended' \
		--on-start 'shell,command=echo began; inject call 1 2'
	is out '[.verdict, .stop.reason, .stop.cpu] | @csv' '"fail","ipi",1'
	check "$(wc -l <out)" == 1
	has err '^ended$'
}

test_what_cannot_be_measured_is_invalid() {
	top 1 -d 200ms --source user --limit thread=1000,max-single=1h --json --junit r.xml
	is out '[.verdict, .cpus[0].thread_count, .checks[].verdict] | @csv' '"invalid",,"invalid","pass"'
	has err 'thread=1000 will make the verdict invalid'
	has r.xml '<error '
	top 1 -d 200ms --source user --limit cause:x=0
	top 1 -d 200ms --limit max-single=50us -T 1h
	has err 'below the threshold'
	exits 1 rtla hwnoise -q -c 1 -d 200ms -p 100ms --limit ipi=0
}

test_lost_data_is_invalid() {
	# shellcheck disable=SC2016 # for the action's shell
	flood=$(during 'kill -STOP $PPID; inject call 1 500; kill -CONT $PPID')
	exits 1 rtla osnoise why -c 1 --trace-buffer-size 4 --limit ipi=500 --json "$flood"
	is out '[.verdict, .lost.records > 0] | @csv' '"invalid",true'

	# The kernel's totals lose nothing, so only a limit that needs the trace is in doubt.
	top 0 --trace-buffer-size 4 --limit ipi=500 --json "$flood"
	is out '[.lost.cause_records > 0, .cpus[0].ipi_count] | @csv' true,500
	top 1 --trace-buffer-size 4 --limit cause:injected_call=499 "$flood"
}

test_a_run_that_is_cut_short_does_not_pass() {
	top 1 -d 1h --limit ipi=0 "$(during true)"
	has err 'cut short'
	top 1 --limit ipi=0 --json --on-start shell,command=false
	is out .verdict invalid
}

test_a_killed_run_leaves_what_it_had() {
	echo '{"verdict": "pass"}' >r.json
	launch osnoise why -c 1 -T 100 -p 100ms --json=r.json --prometheus r.prom --limit ipi=1000
	is r.json .verdict invalid
	inject call 1 17
	wait_until grep -q 'kind="ipi"} 17$' r.prom
	# The causes come from the trace, whose reading lags behind the counts.
	named() { jq -e 'any(.cpus[0].causes[]; .name == "injected_call [injector]" and .count == 17)' r.json; }
	wait_until named
	kill -9 "$RTLA"
	wait

	is r.json '[.verdict, .ended_by, .cpus[0].ipi_count] | @csv' '"invalid",,17'
	is r.json '.cpus[0] | [.series.ipi_count, .series.noise_ns | add] == [17, .noise_ns]' true
	exits 1 rtla report r.json
	has err 'had not ended'
	check "$(count 'IPI, call of injected_call')" == 17
	exits 0 rtla osnoise top -q -c 1 -d 10ms
}

test_a_full_disk_keeps_the_last_whole_file() {
	mkdir small
	mount -t tmpfs -o size=64k none small
	top 1 --json=small/r.json "$(during 'cat /dev/zero >small/rest')"
	cp small/r.json .
	ls -A small >names
	umount small
	has err 'cannot write small/r.json: No space left'
	is r.json .schema_version 1
	same "$(xargs <names)" "r.json rest"
}

test_a_bad_file_is_found_before_measuring() {
	top 1 --json=none/r.json --on-start 'shell,command=touch started'
	has err 'cannot write none/r.json: No such file'
	ln -s victim planted
	chown -h nobody planted
	top 1 --html planted --on-start 'shell,command=touch started'
	has err "another user's symbolic link"
	[[ ! -e started && ! -e victim ]]
}

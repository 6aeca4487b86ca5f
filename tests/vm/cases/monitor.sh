# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# rtla monitor, and the other ways to watch threads with no tracer. A kernel with BTF gets the BPF
# recorder, and any other gets ftrace.
# vm-cpus: 3
# vm-append: nowatchdog sysctl.vm.stat_interval=3600
# vm-needs: jq setpriv
# vm-sources: monitoring.sh

# shellcheck source=tests/vm/monitoring.sh
. /tests/monitoring.sh

test_it_follows_a_program_that_starts_and_restarts_later() {
	watch --program workload
	inject call 1 50
	poller 1
	inject call 1 100
	inject mask 1,2 7
	kill -9 "$POLLER"
	wait_until test ! -e "/proc/$POLLER"
	inject call 1 50
	poller 2
	inject call 2 30
	unwatch

	exits 0 rtla report log --json=r.json
	is r.json '[.cpus[] | .causes[] | select(.name == "injected_call [injector]").count] | @csv' 107,30
	is r.json ".cpus[1].workload | [.comm, .pid] | @csv" "\"workload\",$POLLER"
	has out '^ +107 sent by inject, PID'
	adds_up
}

# The task comes to the CPU as taskset, and /proc no longer has the name that it took there.
test_a_program_that_ends_before_its_events_are_read_is_counted() {
	watch --program workload
	kill -STOP "$MONITOR"
	# A context switch also reveals the new name. The first poller often has one, so start five.
	for _ in 1 2 3 4 5; do
		poller 1
		inject call 1 20
		kill -9 "$POLLER"
		wait_until test ! -e "/proc/$POLLER"
		inject call 1 7
	done
	kill -CONT "$MONITOR"
	unwatch

	exits 0 rtla report log --json=r.json
	is r.json '[.cpus[] | .causes[] | select(.name == "injected_call [injector]").count] | @csv' 100
	adds_up
}

test_the_counts_are_those_of_proc() {
	poller 1
	watch
	from=$(now) before=$(proc_ipis 1)
	inject call 1 300
	inject reschedule 1 20
	inject self 1 5
	inject nmi 1 2
	inject kicking_nmi 1 2
	inject thread 1 1 20000
	after=$(proc_ipis 1) until=$(now)
	unwatch

	exits 0 rtla report log -c 1 --since "$from" --until "$until" --json=r.json
	is r.json '.cpus[0] | [.ipi_count, .nmi_count, .thread_count > 0] | @csv' "$((after - before)),4,true"
	is r.json '.incidents[0].duration_ns >= 20000000' true
	is r.json '[.warnings[], .cpus[0].unmeasured_ns] | @csv' 0
	exits 2 rtla report log -c 1 --limit ipi=300
	exits 0 rtla report log -c 1 --limit ipi=1000
	# Without events for sends, a self-IPI has no known cause, so no cause can be ruled out.
	[[ -d $T/events/csd ]] && verdict=0 || verdict=1
	exits "$verdict" rtla report log -c 1 --limit cause:nothing=0
}

test_since_tells_two_bursts_apart() { # long
	poller 1
	watch
	inject call 1 30
	wait_until saved_past "$(now) + 1"
	from=$(now)
	inject call 1 7
	unwatch
	exits 0 rtla report log --since "$from"
	check "$(count 'IPI, call of injected_call')" == 7
	exits 0 rtla report log
	check "$(count 'IPI, call of injected_call')" == 37
}

# The control is the attaching, and then one IPI.
test_it_and_its_readers_disturb_nothing() {
	poller 1
	before=$(proc_ipis 1)
	watch --prometheus m.prom --audit 1s
	check "$(proc_ipis 1)" '>' "$before"

	# With no timer due, the emulated APIC still interrupts 34 s after it was last set. So set it now.
	inject timers 1 1 20
	inject settle
	sleep 2
	before=$(interrupts_and_switches) from=$(now)
	for _ in 1 2 3; do
		sleep 1
		exits 0 rtla report log --html r.html
	done
	! is_tickless || same "$(interrupts_and_switches)" "$before"
	until=$(now)
	wait_until saved_past "$until"
	exits 0 rtla report log -c 1 --since "$from" --until "$until" --limit ipi=0
	inject call 1 1
	wait_until saved_past "$(now)"
	exits 2 rtla report log -c 1 --since "$from" --limit ipi=0
	unwatch
}

test_by_default_the_thread_that_holds_the_cpu_most_is_protected() {
	taskset -c 1 sleep 1000 &
	wait_until grep -q '^sleep' "/proc/$!/comm"
	watch
	poller 1
	wait_until eval "rtla report log 2>&1 | grep -q 'CPU 1, workload:$POLLER'"
	cp /usr/bin/workload hog
	taskset -c 1 ./hog spin &
	wait_until eval "rtla report log 2>&1 | grep -q 'thread hog:$!'"
	sleep 2
	unwatch
	exits 0 rtla report log -c 1
	has out "^  CPU 1, workload:$POLLER"
	lacks out "thread workload:"
}

test_fifo_a_hog_that_starves_the_work_is_told_of_while_it_lasts() {
	echo -1 >/proc/sys/kernel/sched_rt_runtime_us
	poller 1
	chrt -f -p 1 "$POLLER"
	watch --alert 500ms
	cp /usr/bin/workload hog
	chrt -f 2 taskset -c 1 ./hog spin &
	wait_until eval '(($(grep -c "^rtla: CPU 1 lost .* thread hog:$!" monitor.err) >= 3))'
	kill -9 $!
	unwatch
	echo 950000 >/proc/sys/kernel/sched_rt_runtime_us
	exits 2 rtla report log -c 1 --limit max-single=2s
	has out "^  CPU 1, workload:$POLLER"
}

test_fifo_work_that_arrives_behind_a_hog_is_starved_in_plain_sight() { # long
	echo -1 >/proc/sys/kernel/sched_rt_runtime_us
	poller 2
	chrt -f -p 1 "$POLLER"
	cp /usr/bin/workload hog
	rm spinning
	chrt -f 2 taskset -c 1 ./hog spin &
	hog=$!
	wait_until test -e spinning
	watch -c 1 --pid "$POLLER" --alert 500ms
	taskset -pc 1 "$POLLER"
	wait_until grep -q "^rtla: CPU 1 lost .* thread hog:$hog" monitor.err
	kill -9 "$hog"
	unwatch
	echo 950000 >/proc/sys/kernel/sched_rt_runtime_us
}

test_fifo_work_that_is_starved_before_the_start_is_no_pass() { # long
	echo -1 >/proc/sys/kernel/sched_rt_runtime_us
	poller 1
	chrt -f -p 1 "$POLLER"
	cp /usr/bin/workload hog
	rm spinning
	chrt -f 2 taskset -c 1 ./hog spin &
	hog=$!
	wait_until test -e spinning
	watch -c 1 --pid "$POLLER"
	wait_until saved_past "$(now) + 3"
	exits 2 rtla report log --limit max-single=1s
	has out "thread hog:$hog"
	kill -9 "$hog"
	unwatch
	echo 950000 >/proc/sys/kernel/sched_rt_runtime_us
}

# Of two with one priority, the first to get it keeps the CPU.
test_fifo_a_rival_of_the_same_priority_is_noise_only_if_it_has_the_cpu() { # long
	echo -1 >/proc/sys/kernel/sched_rt_runtime_us
	for first in work rival; do
		poller 1
		rival=$POLLER
		poller 1
		[[ $first == work ]] && order=("$POLLER" "$rival") || order=("$rival" "$POLLER")
		for pid in "${order[@]}"; do chrt -f -p 1 "$pid"; done
		rm -rf log*
		watch -c 1 --pid "$POLLER"
		wait_until saved_past "$(now) + 3"
		if [[ $first == work ]]; then
			exits 0 rtla report log --limit 'cause:workload=0'
		else
			exits 2 rtla report log --limit max-single=1s
			has out "thread workload:$rival"
		fi
		unwatch
		kill -9 "${order[@]}"
		wait "${order[@]}" || true
	done
	echo 950000 >/proc/sys/kernel/sched_rt_runtime_us
}

test_the_work_is_chosen_by_pid_unit_or_cgroup() { # long
	mkdir -p $CGROUPS/system.slice/poll.service
	poller 1
	ours=$POLLER
	echo "$ours" >$CGROUPS/system.slice/poll.service/cgroup.procs
	poller 2
	for choice in "--pid=$ours" --unit=poll --cgroup=$CGROUPS/system.slice/; do
		rm -rf log
		watch "$choice"
		inject mask 1,2 20
		unwatch
		exits 0 rtla report log --json=r.json
		is r.json '[.cpus[] | .workload.pid, .ipi_count >= 20] | @csv' "$ours,true,0,false"
		has out '^  CPU 2, no thread of the work ran$'
	done
	exits 1 rtla report log --limit ipi=100
	has err 'the workload never ran'
	exits 1 rtla monitor --pid 999999
	has err 'there is no process with PID 999999'
}

test_a_thread_is_followed_as_it_moves() {
	poller 1
	watch --pid "$POLLER"
	inject call 1 10
	taskset -pc 2 "$POLLER"
	inject call 1 40
	inject call 2 25
	unwatch
	exits 0 rtla report log --json=r.json
	is r.json '[.cpus[] | .causes[] | select(.name == "injected_call [injector]").count] | @csv' 10,25
	is r.json '[.cpus[].workload.throttles] | @csv' 0,0
}

sleeps_of() { awk '/^voluntary_ctxt/ { print $2 }' "/proc/$1/status"; }

test_its_own_sleeps_and_faults_are_no_noise() {
	mkfifo ping pong
	exec 5<>ping 6<>pong
	# shellcheck disable=SC2016 # for that shell
	taskset -c 1 bash -c 'echo >&6; while read -r <&5; do printf -v "a$((n++))" %100000s; echo >&6; done' &
	sleeper=$!
	read -r <&6
	wait_until grep -q 'State:.S' "/proc/$sleeper/status"
	watch --pid "$sleeper"
	read -ra was <"/proc/$sleeper/stat"
	slept=$(sleeps_of "$sleeper")
	for _ in $(seq 10); do
		inject call 1 5
		echo >&5
		read -r <&6
		wait_until grep -q 'State:.S' "/proc/$sleeper/status"
	done
	read -ra got <"/proc/$sleeper/stat"
	slept=$(($(sleeps_of "$sleeper") - slept))
	unwatch

	exits 0 rtla report log -c 1 --json=r.json
	is r.json '.cpus[0].workload | [.voluntary_switches, .page_faults] | @csv' "$slept,$((got[9] - was[9]))"
	check "$slept" '>=' 10
	check $((got[9] - was[9])) '>=' 200
	is r.json '.cpus[0].workload | .max_wakeup_delay_ns > 0 and .wakeup_delay_ns > .max_wakeup_delay_ns' true
	gone 'IPI, call of injected_call'
}

test_throttling_by_its_own_quota_is_no_noise() { # long
	mkdir $CGROUPS/quota
	echo +cpu >$CGROUPS/cgroup.subtree_control 2>/dev/null || true
	[[ -e $CGROUPS/quota/cpu.max ]] || skip "the kernel has no CPU quotas"
	poller 1
	echo "$POLLER" >$CGROUPS/quota/cgroup.procs
	watch
	echo '20000 100000' >$CGROUPS/quota/cpu.max
	wait_until grep -qE '^nr_throttled [1-9][0-9]' $CGROUPS/quota/cpu.stat
	echo max >$CGROUPS/quota/cpu.max
	unwatch
	exits 0 rtla report log -c 1 --json=r.json
	check "$(jq .cpus[0].workload.throttles r.json)" '>=' 1
	check "$(jq .cpus[0].workload.throttled_ns r.json)" '>' \
		$(($(sed -n 's/^throttled_usec //p' $CGROUPS/quota/cpu.stat) * 1000 / 2))
	check "$(jq .cpus[0].workload.throttled_ns r.json)" '>' "$(jq .cpus[0].noise_ns r.json)"
	lacks out 'thread swapper'
	has out '^    waking on .* its quota throttled it [1-9]'
}

test_it_follows_hotplug() { # long
	watch
	echo 0 >/sys/devices/system/cpu/cpu2/online
	wait_until grep -q 'watching CPU 1 with' monitor.err
	echo 1 >/sys/devices/system/cpu/cpu2/online
	wait_until eval '(($(grep -c "watching CPU 1-2 with" monitor.err) == 2))'
	poller 2
	inject call 2 15
	unwatch
	exits 0 rtla report log --json=r.json
	check "$(count 'IPI, call of injected_call')" == 15
	is r.json '[.cpus[].under_measured] | @csv' false,true
	has err 'CPU 2 was not measured for'
	has err 'CPU 2 had changed: CPUs: no longer isolated or online'
}

test_a_kill_loses_little_and_the_time_after_it_is_not_quiet() { # long
	poller 1
	before=$(</proc/inject)
	watch
	inject call 1 40
	wait_until saved_past "$(now)"
	kill -9 "$MONITOR"
	ends 137 "$MONITOR"
	from=$(now)
	inject call 1 9
	printf '{"type":"totals","from":"20' >>log/00000001.jsonl
	exits 0 rtla report log -c 1
	check "$(count 'IPI, call of injected_call')" == 40

	until=$(now)
	watch
	inject call 1 2
	unwatch
	exits 1 rtla report log -c 1 --limit ipi=100000
	check "$(count 'IPI, call of injected_call')" == 42
	has err '^rtla: note: the monitor was not running from'
	exits 1 rtla report log --since "$from" --until "$until"
	jq -e .type log/* >/dev/null
	silent ls "$T/instances"
	wait_until holds /proc/inject "$before"
}

test_a_full_disk_is_reported_and_loses_nothing() {
	mkdir log
	mount -t tmpfs -o size=256k none log
	poller 1
	watch --prometheus m.prom
	exits 1 cp /dev/zero log/filler
	inject call 1 60
	wait_until grep -q '^rtla_monitor_log_failing 1' m.prom
	inject call 1 3
	rm log/filler
	wait_until grep -q 'log can be written again' monitor.err
	unwatch
	check "$(lines monitor.err 'cannot write to log: No space left')" == 1
	exits 0 rtla report log -c 1 --limit ipi=1000
	check "$(count 'IPI, call of injected_call')" == 63
	umount log
}

test_in_a_storm_the_counts_stay_exact() {
	poller 1
	began=$SECONDS
	watch -c 1 --trace-buffer-size 16 --alert 0
	before=$(proc_ipis 1) from=$(now)
	kill -STOP "$MONITOR"
	inject call 1 5000
	inject call 1 1 300000
	kill -CONT "$MONITOR"
	wait_until saved_past "$(now)"
	# The calls of a burst merge or are lost, which may leave fewer than ten incidents. The next
	# burst would overwrite these too, unless they have been read.
	for _ in {1..20}; do inject call 1 1; done
	wait_until saved_past "$(now)"
	inject call 1 500
	inject settle
	after=$(proc_ipis 1)
	unwatch
	seconds=$((SECONDS + 1 - began))

	exits 0 rtla report log --since "$from" --json=r.json
	is r.json '[.cpus[0].ipi_count, .lost.records > 0, .incidents[0].duration_ns >= 300000000] | @csv' \
		"$((after - before)),true,true"
	exits 1 rtla report log --limit max-single=1h
	has err 'data was lost'
	# Ten alerts may come at once, and then one every six seconds.
	alerts=$(lines monitor.err '^rtla: CPU 1 lost')
	check "$alerts" '>=' 10
	check "$alerts" '<=' $((10 + seconds / 6))
	has monitor.err '^rtla: [0-9]+ more incidents were over the threshold'
}

test_the_metrics_and_the_journal_name_the_unit() {
	mkdir -p $CGROUPS/system.slice/backup@7.service
	poller 1
	watch --prometheus m.prom --alert 200ms
	# It stays, as the ftrace recorder must find it in /proc.
	bash -c "echo \$\$ >$CGROUPS/system.slice/backup@7.service/cgroup.procs
		echo call 1 12 >/proc/inject; echo call 1 1 400000 >/proc/inject; read -r <>/run/silence" &
	wait_until grep -q '^rtla_monitor_last_alert_seconds.*injected_call' m.prom
	inject thread 1 1 400000
	wait_until grep -q '^rtla_monitor_last_alert_seconds.*injected_work' m.prom
	labels='\{cpu="1",kind="call",name="injected_call \[injector\]",unit="backup@\*.service"\}'
	has m.prom "^rtla_monitor_cause_events_total$labels 13$"
	has m.prom "^rtla_monitor_last_alert_timestamp_seconds$labels [0-9]{10}\."
	has m.prom '^rtla_monitor_running 1$'
	has monitor.err '^rtla: CPU 1 lost [0-9]+ ms at 20.*Z: IPI, call of injected_call .*sent by bash.* in backup@7.service'
	unwatch
	has m.prom '^rtla_monitor_running 0$'
	exits 0 rtla report log -c 1 --view top
	has m.prom "^rtla_monitor_interruptions_total\{cpu=\"1\",kind=\"ipi\"\} $(cell out 1 IPI)$"
}

test_a_drift_of_the_isolation_is_logged() { # long
	old=$(</proc/irq/default_smp_affinity)
	echo 1 >/proc/irq/default_smp_affinity
	watch --audit 1s --prometheus m.prom
	wait_until grep -q '^rtla_monitor_drifts_total 0' m.prom
	poller 1
	echo 7 >/proc/irq/default_smp_affinity
	wait_until grep -q 'has changed: IRQs: new ones may be routed there' monitor.err
	unwatch
	echo "$old" >/proc/irq/default_smp_affinity
	exits 0 rtla report log
	has err '^rtla: note: by 20.* the isolation of CPU 1-2 had changed: IRQs: new ones'
	# The work itself is no drift. An incident may name it, as what woke a kernel thread.
	lacks monitor.err 'has changed: .*workload'
}

test_another_rtla_runs_beside_it() {
	poller 1
	watch -c 1
	exits 1 rtla monitor --log log
	has err 'another rtla monitor is writing to log'
	exits 0 rtla osnoise why -c 2 -T 1ms "$(during 'inject mask 1,2 30')"
	check "$(count 'IPI, call of injected_call')" == 30
	unwatch
	exits 0 rtla report log
	check "$(count 'IPI, call of injected_call')" == 30
	has out 'sent by rtla'
}

test_with_ftrace_turned_off_nothing_passes() {
	poller 1
	watch -c 1 --recorder ftrace
	inject call 1 5
	echo 0 >"$T/instances/rtla_watch_$MONITOR/tracing_on"
	inject call 1 20
	unwatch
	has monitor.err 'no limit can pass'
	exits 1 rtla report log --limit ipi=1000 --json=r.json
	is r.json '.cpus[0] | .ipi_count >= 25 and .uncounted.ipis >= 20' true
}

test_it_ends_although_its_own_reading_is_traced() { # long
	poller 1
	watch -c 1 --recorder ftrace
	echo 1 >"$T/instances/rtla_watch_$MONITOR/events/raw_syscalls/enable"
	inject call 1 5
	unwatch
	exits 1 rtla report log --limit ipi=1000
}

test_senders_ftrace_is_read_as_text_where_addresses_are_hidden() {
	echo 2 >/proc/sys/kernel/kptr_restrict
	watch --recorder ftrace
	echo 0 >/proc/sys/kernel/kptr_restrict
	poller 1
	wait_until eval "rtla report log 2>&1 | grep -q 'CPU 1, workload:$POLLER'"
	inject call 1 35
	taskset -pc 2 "$POLLER"
	inject call 1 4
	unwatch
	exits 0 rtla report log
	check "$(count 'IPI, call of injected_call')" == 35
}

test_btf_the_two_capabilities_are_enough() {
	chmod 777 .
	ulimit -l unlimited
	poller 1
	as_nobody=(setpriv --reuid=nobody --regid=65534 --clear-groups)
	exits 1 "${as_nobody[@]}" rtla monitor
	has err 'it needs root, or CAP_BPF and CAP_PERFMON'
	"${as_nobody[@]}" --inh-caps=+bpf,+perfmon --ambient-caps=+bpf,+perfmon rtla monitor --log log &
	MONITOR=$!
	wait_until test -e log/current.jsonl
	inject call 1 8
	unwatch
	exits 2 rtla report log -c 1 --limit ipi=7
}

# A launcher, as most programs have, whose children pin themselves.
# shellcheck disable=SC2016 # for that shell
PROGRAM=(-c "1-2" -- bash -c 'for cpu in 1 2; do (mkdir -p $cpu; cd $cpu; taskset -c $cpu workload spin) & done; wait')
STARTED='until [ -e 1/spinning -a -e 2/spinning ]; do sleep 0.1; done; rm ?/spinning; sleep 0.1'

test_a_program_on_several_cpus_is_followed() { # long
	exits 0 rtla osnoise why --json=r.json --stacks "$(during "$STARTED; inject call 1 60; inject mask 1,2 5")" "${PROGRAM[@]}"
	is r.json '[.cpus[] | .workload.comm, (.causes[] | select(.name == "injected_call [injector]").count)] | @csv' \
		'"workload",65,"workload",5'
	is r.json '[.warnings[], .evidence[].state?] | unique | @csv' '"checked"'
	has out ' <- .*smp_call_function'
	adds_up
	exits 1 grep -qsx workload /proc/[0-9]*/comm

	exits 2 rtla osnoise top -q --limit ipi=199 --no-anatomy "$(during "$STARTED; inject call 2 200")" "${PROGRAM[@]}"
	check "$(cell out 2 IPI)" '>=' 200
	exits 0 rtla osnoise hist -b 100ms "$(during "$STARTED; inject call 2 1 900000")" "${PROGRAM[@]}"
	check "$(awk '$1 == "max:" { print $3 }' out)" '>=' 900000
}

test_a_followed_program_ends_the_run_and_a_warm_up_leaves_its_start_out() { # long
	exits 0 rtla osnoise top -q -c 1-2 --json=r.json -- bash -c 'taskset -c 2 workload sleeps 30 & exit 0'
	is r.json '[.ended_by, .cpus[1].workload.voluntary_switches >= 30] | @csv' '"workload",true'
	exits 1 rtla osnoise top -q -c 1-2 -- false
	exits 0 rtla osnoise top -q --warm-up 4 --limit ipi=1000 "$(during 'inject call 1 7')" "${PROGRAM[@]}"
	check "$(cell out 1 IPI)" == 7
}

test_each_stop_ends_a_followed_run() { # long
	for limit in -s900ms -S900ms; do
		exits 2 rtla osnoise top -q $limit -p 9s -r 9s -t \
			--on-start "shell,command=$STARTED; inject call 2 1 1000000" "${PROGRAM[@]}"
		[[ $limit == -S* ]] || has out ' 1[0-9]{6}\.[0-9]{3}  IPI, call of injected_call .injector., sent by inject'
		has osnoise_trace.txt csd_function_entry\|call_function_single_entry
	done
	exits 2 rtla osnoise top -q --stop-ipi 300 --on-start "shell,command=$STARTED; inject call 2 400" "${PROGRAM[@]}"
	check "$(cell out 2 IPI)" == 300
	exits 0 rtla osnoise top -q -s 500ms --on-threshold continue --json=r.json \
		"$(during "$STARTED; inject call 2 1 600000; sleep 1; inject call 1 1 600000; sleep 1")" "${PROGRAM[@]}"
	is r.json '.stops >= 2' true
}

test_source_user_counts_a_thread_and_sends_nothing() {
	poller 1
	inject settle
	before=$(proc_ipis 1)
	exits 2 rtla osnoise top -q --source user --pid "$POLLER" --json=r.json --limit ipi=10 \
		"$(during 'inject call 1 70; sleep 0.1')"
	check $(($(proc_ipis 1) - before)) == 70
	is r.json '.cpus[0] | [.ipi_count, .own_ipis, .noise_ns, .max_single_ns] | @csv' 70,0,,
	same "$(cell out 1 Noise) $(cell out 1 IPI)" '- 70'
	exits 2 rtla report r.json
	same "$(cell out 1 MaxSingle)" -

	exits 0 rtla osnoise top -q --source user --pid "$POLLER" "$(during 'inject thread 1 3 1000')"
	check "$(cell out 1 Thread)" '>=' 1
	exits 1 rtla osnoise top -q --source user --pid "$POLLER" -d 200ms --limit max-single=1s
	has err 'this source cannot measure it'
	exits 1 rtla osnoise hist --source user --pid "$POLLER"
	has err 'it has no times'
}

# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The commands of the test suites, benchmark harnesses and ftrace tools that drive us.
# vm-needs: trace-cmd perf

export TRACEEVENT_PLUGIN_DIR=/tests/plugins

test_lava() {
	exits 2 rtla osnoise hist --no-header --trace -c 1 -s 20000 -T 1 \
		--event osnoise:irq_noise --trigger 'hist:key=desc,duration/1000:sort=desc:vals=hitcount' \
		--event osnoise:thread_noise --trigger 'hist:key=comm,duration/1000:sort=comm' \
		--event osnoise:sample_threshold --trigger 'hist:key=duration.buckets=1000:sort=duration' \
		--on-start 'shell,command=inject call 1 1 30000'
	lacks out '^$|^#|^Index'
	same "$(grep -vE '^([0-9]+|over:|count:|min:|avg:|max:| ) ' out)" "osnoise hit stop tracing"
	has osnoise_sample_threshold_hist.txt 'hitcount: +[1-9]'
	has osnoise_irq_noise_hist.txt Totals
	has osnoise_thread_noise_hist.txt Totals
}

test_container_perf_tools() { # long
	exits 0 rtla osnoise top -c 1 -H 0 -d 1 -a 100000000
	[[ ! -e osnoise_trace.txt ]]
	exits 2 rtla osnoise hist -c 1 -H 0 -d 1m -a 1 --on-start 'shell,command=inject call 1 1 100'
	has osnoise_trace.txt sample_threshold
	rm osnoise_trace.txt
	exits 2 rtla hwnoise -c 1 -H 0 -d 1m -a 1 --on-start 'shell,command=inject nmi 1 1 100'
	has osnoise_trace.txt sample_threshold
}

test_crucible() {
	rtla osnoise top --quiet --cpus 1 --house-keeping 0 --duration 1 --period 200000 \
		--runtime 100000 --threshold 5 --priority f:1 >out 2>&1
	check "$(wc -l <out)" == 4
	read -r cpu periods runtime noise available max_noise max_single _ nmi _ < <(tail -n 1 out)
	same "$cpu $nmi" "1 0"
	check "${periods#\#}" '>=' 1
	check "$max_single" '<=' "$max_noise"
	check "$max_noise" '<=' "$noise"
	check "$((10#${available/./}))" == $(((runtime - noise) * 10000000 / runtime))
}

test_the_link_names() {
	exits 0 osnoise -q -c 1 -d 10ms
	has out 'Operating System Noise'
	exits 0 /usr/bin/osnoise hist -c 1 -d 10ms
	has out 'RTLA osnoise histogram'
}

# Sum a field of the entries as the plugin prints them.
reported() { sed -n "s/.* osnoise: *runtime=.* $2=\([0-9]*\).*/\1/p" "$1" | awk '{ n += $1 } END { print n }'; }

test_builtin_trace_cmd_record_and_report() {
	echo 1 >"$O/cpus"
	echo 500 >"$T/tracing_thresh"
	trace-cmd record -p osnoise -e osnoise bash -c \
		"until grep -q 'windows=[1-9]' $O/totals; do sleep 0.1; done; inject call 1 40"
	trace-cmd report >text 2>err
	empty err
	lacks text 'FAILED TO PARSE'
	has text 'osnoise: +runtime=[0-9]+ noise=[0-9]+ available=[0-9]+\.[0-9]{5}% max_sample='
	check "$(lines text 'ipi_noise: +call start [0-9]+\.[0-9]{9} duration .* func injected_call')" == 40
	check "$(reported text ipi_count)" == "$(lines text ipi_noise)"
	silent samplers
}

test_builtin_trace_cmd_start_stop_extract_reset() { # long
	echo 1 >"$O/cpus"
	trace-cmd start -p osnoise -e osnoise:ipi_noise
	wait_until total_reaches 1 windows 1
	inject call 1 15
	trace-cmd stop
	trace-cmd extract -o x.dat
	trace-cmd report -i x.dat >text
	check "$(lines text 'ipi_noise: .*injected_call')" == 15
	check "$(reported text ipi_count)" == "$(total 1 ipi_count)"
	trace-cmd reset
	same "$(<"$T/current_tracer")$(samplers)" nop
	echo 1408 >"$T/buffer_size_kb"
}

test_builtin_saving_a_dat_file() {
	echo 1 >"$T/events/sched/sched_process_exit/enable"
	before=$(state)
	exits 2 rtla osnoise top -q -c 1 --stop-ipi 6 "$(readable_threshold 100)" -t 'my trace.dat' \
		--on-start 'shell,command=inject call 1 5 100; sleep 0.2; inject call 1 1'
	same "$(head -n 1 out)" "  Saving trace to my trace.dat"
	same "$(sed -n 2p out | xargs)" "Operating System Noise"
	empty err
	trace-cmd report -i 'my trace.dat' >text
	check "$(lines text 'ipi_noise: .*injected_call')" == 6
	check "$(reported text ipi_count)" == 6
	same "$(state) $(<"$T/tracing_on")" "$before 1"

	exits 1 env PATH=/busybox /usr/bin/rtla osnoise top -c 1 -t x.dat
	has err 'needs trace-cmd'
}

test_builtin_a_dat_file_then_continue_then_text() { # long
	launch osnoise top -q -c 1 -p 20000 --stop-ipi 1 --on-threshold trace,file=x.dat \
		--on-threshold 'shell,command=touch saved' --on-threshold continue --on-end trace \
		-e osnoise:ipi_noise --trigger hist:key=kind
	for _ in 1 2; do
		inject call 1 1
		wait_until test -e saved
		rm saved
		wait_until total_reaches 1 windows $(($(total 1 windows) + 1))
		check "$(trace-cmd report -i x.dat | grep -c 'ipi_noise: .*injected_call')" == 1
	done
	kill -INT "$RTLA"
	ends 0 "$RTLA"
	has osnoise_trace.txt '^# tracer: osnoise'
	has osnoise_ipi_noise_hist.txt 'Hits: 2$'
}

test_builtin_a_dat_file_has_whole_stacks() {
	exits 0 rtla osnoise top -q -c 1 -e csd:csd_function_entry -e csd:csd_queue_cpu --trigger stacktrace \
		--on-end trace --on-end trace,file=x.dat "$(during 'inject call 1 3')"
	stack() { rtla osnoise why --stacks -i "$1" | sed -n 's/ \[injector\]//; /<- /p'; }
	stack osnoise_trace.txt >wanted
	has wanted do_syscall_64
	stack x.dat | diff wanted -
}

test_builtin_every_form_of_a_recording_reads_the_same() { # long
	exits 0 rtla osnoise why -c 1 -T 200 -p 100ms -e csd -e ipi -e workqueue -e sched:sched_waking \
		-e timer -e nmi --on-end trace --on-end trace,file=x.dat \
		"$(during 'inject call 1 12 300; inject nested 1 2 300; inject reschedule 1 4')"
	check "$(count 'IPI, call of injected_call')" == 12
	causes() { grep -E '^ *[0-9]+ +[0-9.]+ +[0-9.]+  ' out | sed 's/ \[injector\]//' | awk '{ $2 = $3 = "" } 1' | sort; }
	causes >live

	trace-cmd report -i x.dat >reported.txt
	for file in osnoise_trace.txt x.dat reported.txt; do
		exits 0 rtla osnoise why -i $file
		empty err
		causes | diff live -
		adds_up
		for view in top hist; do rtla osnoise $view -i $file | grep -iv duration; done >"$file.views"
		diff osnoise_trace.txt.views "$file.views"
	done

	echo 1 >"$T/options/fields"
	exits 0 rtla osnoise why -c 1 "$(readable_threshold 1000)" "$(during 'inject call 1 3')"
	echo 0 >"$T/options/fields"
	check "$(count 'IPI, call of injected_call')" == 3

	trace-cmd convert --file-version 6 --compression none -i x.dat -o latency.dat
	sed -i 's/flyrecord/latency  /' latency.dat
	exits 1 rtla osnoise why -i latency.dat
	has err 'latency format'

	head -c 3000 x.dat >cut.dat
	exits 1 rtla osnoise why -i cut.dat
	has err 'cut.dat is a trace.dat that cannot be read'
}

test_filters_and_hist_triggers_on_every_field() { # long
	each_field() {
		for event in "$EVENTS"/*/; do
			alive
			sed -n '/common_/d; s/.*field:\(.*\) \([a-z_]*\)\(\[.*\]\)\?;\toffset.*/\2 \1/p' "$event/format" |
				while read -r field type; do "$1" "$event" "$field" "$type"; done
		done
	}
	add() {
		if [[ $3 == *char* ]]; then echo "$2 ~ \"*\""; else echo "$2 != 12345"; fi >"$1/filter"
		echo "hist:key=$2" >>"$1/trigger"
	}
	# unseen.sh and nested.sh have the machines for those two.
	hit() {
		[[ $1 == */smi_noise/ || $1 == */steal_noise/ ]] ||
			grep -qE "^\{ $2: .*hitcount: +[1-9]" "$1/hist" || fail "no hit on $1 $2"
	}
	remove() { echo "!hist:key=$2" >>"$1/trigger"; echo 0 >"$1/filter"; }

	each_field add
	exits 0 rtla osnoise top -q -c 1 -- workload calls 1
	exits 2 rtla timerlat top -q -c 1 -a 1
	begin
	inject nested 1 1 200
	echo 1 >"$O/stop_tracing_ipi"
	inject call 1 1
	wait_until grep -q stopped=1 "$O/owner"
	each_field hit
	each_field remove
}

test_a_filter_picks_ipis_by_sender_and_kind() {
	echo "sender_pid == $BASHPID && kind == 1" >"$EVENTS/ipi_noise/filter"
	echo 'hist:key=func.sym' >"$EVENTS/ipi_noise/trigger"
	enable ipi_noise
	begin
	echo call 1 4 >/proc/inject
	echo reschedule 1 2 >/proc/inject
	inject call 1 8
	finish
	check "$(lines "$T/trace" ipi_noise)" == 4
	has "$EVENTS/ipi_noise/hist" 'injected_call.*hitcount: +12$'
	echo '!hist:key=func.sym' >>"$EVENTS/ipi_noise/trigger"
	echo 0 >"$EVENTS/ipi_noise/filter"
}

test_builtin_trace_pipe() {
	# In a slow guest the default may be below the loop's floor, and the trace would say so.
	echo 10000 >"$THRESH"
	by_hand
	head -n 3 "$T/trace_pipe" | tee lines
	check "$(lines lines 'osnoise/1.*\.[0-9]{5}( +[0-9]+){7}$')" == 3
}

# The manual's recipe for Intel PT, with a software event in its place.
test_perf_takes_a_snapshot_on_our_signal() {
	mkfifo control ack
	perf record -C 1 -e cpu-clock -F 100 -e "${EVENTS##*/}:osnoise_stop" -k mono --overwrite \
		--switch-output -B -N --no-bpf-event --control fifo:control,ack -o perf.data 2>perf.log &
	perf=$!
	echo ping >control
	read -r <ack

	exits 2 rtla osnoise top -q -c 1 -s 1s --on-threshold "signal,num=12,pid=$perf" \
		--on-end "shell,command=cp $O/totals totals" \
		--on-start 'shell,command=sleep 0.3; inject call 1 1 1100000'
	wait_until grep -q 'Dump perf.data' perf.log
	snapshot=$(sed -n 's/.*Dump \(perf.data.[0-9]*\).*/\1/p' perf.log)
	perf script -i "$snapshot" -F pid,time,event >samples
	has samples "^ *$(key totals 1 pid) .* cpu-clock"

	# The time that rtla gives and the event that perf saw are one moment, on one clock.
	ours=$(sed -n 's/.* stop at \([0-9]*\)\.\([0-9]*\) .*/\1\2/p' out)
	before=$(awk '/osnoise_stop/ { exit } { time = $(NF - 1) } END { print time }' samples | tr -d .:)
	event=$(awk '/osnoise_stop/ { print $(NF - 1) }' samples | tr -d .:)
	check "$before" '<=' "$ours"
	check "$ours" '<=' "$event"
}

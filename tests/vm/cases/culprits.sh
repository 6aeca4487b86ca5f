# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A culprit's unit, parents and user stack. BPF reads them at the event, and ftrace from /proc.
# vm-cpus: 3
# vm-append: nowatchdog sysctl.vm.stat_interval=3600
# vm-needs: jq unshare

CALL='.cpus[0].causes[] | select(.name == "injected_call [injector]")'

# service NAME CGROUP COMMANDS: a script for a daemon of that name, which runs them in that cgroup.
service() {
	mkdir -p "/sys/fs/cgroup/$2"
	cp /usr/bin/bash "$1"
	printf '#!%s\necho $$ >"/sys/fs/cgroup/%s/cgroup.procs"\n%s\ntrue\n' "$PWD/$1" "$2" "$3" >"$1.run"
	printf '%s' "./$1 $1.run"
}

# why COMMANDS [OPTION...]
why() { exits "${CODE:-0}" rtla osnoise why -c 1 -T 1ms --json=r.json "$(during "$1")" "${@:2}"; }

test_btf_a_sender_that_has_ended_has_its_unit_and_parents() {
	why "$(service backupd system.slice/backup.service 'for i in 1 2 3; do inject call 1 2; done')" -D
	has err 'recording the causes with BPF'
	is r.json "$CALL | .culprits[] | [.comm, .count, .several, .unit, .cgroup, .parents[0]] | @csv" \
		'"inject",6,true,"backup.service","/system.slice/backup.service","backupd"'
	has out '^ +that is inject, from backupd, from sh, from rtla, .*in backup\.service$'
	rtla report r.json 2>/dev/null | cmp - out
}

test_btf_culprits_group_by_unit_and_a_unit_can_be_allowed() {
	both="$(service backupd system.slice/backup.service 'inject call 1 5; inject call 1 2')"
	both+="; $(service slurmstepd system.slice/slurmstepd.scope/job_42/step_0/user/task_0 'inject call 1 3')"
	CODE=2 why "$both" --limit ipi=0 --allow unit:backup.service
	is r.json "[$CALL | .culprits[] | .unit, .count] | @csv" '"backup.service",7,"Slurm job 42",3'
	is r.json '.checks[0].value' 3
	exits 0 rtla report r.json --limit ipi=0 --allow unit:backup --allow 'unit:Slurm job 42'
	exits 2 rtla report r.json --limit ipi=0 --allow unit:backup --allow unit:43
}

test_btf_a_cgroups_name_stays_text() {
	why "$(service daemon $'a\e[2J<b>.service' 'inject call 1 1 2000')" --html=r.html
	lacks out $'\e'
	has out 'in a\?\[2J<b>\.service$'
	has r.html 'a\?\[2J&[^;]*;b&[^;]*;\.service'
}

test_btf_a_thread_that_ran_has_its_unit() {
	why "$(service cron system.slice/cron.service 'taskset -c 1 workload calls 1')"
	is r.json '.cpus[0].causes[] | select(.kind == "thread" and .name == "workload") | [.unit, .parents[0]] | @csv' \
		'"cron.service","cron"'
	has out '^ +The thread is workload, from cron, .*in cron\.service$'
}

# At a real-time priority it keeps the CPU from before its exec() until its end.
test_btf_a_thread_that_ran_is_of_the_program_that_it_became() {
	why "$(service cron system.slice/cron.service 'chrt -f 1 taskset -c 1 workload calls 1')"
	has out '^ +The thread is workload, from cron, .*in cron\.service$'
	lacks out 'workload of'
}

test_btf_a_stops_anatomy_has_the_culprit_in_full() {
	exits 2 rtla osnoise top -q -c 1 -T 100ms -s 900ms --stacks \
		--on-start "shell,command=$(service backupd backup.service 'inject call 1 1 1000000')"
	has out '^ +that is inject, from backupd, .*in backup\.service$'
	has out '^ +<- main at .*/inject\.c:[0-9]+$'
}

# frames FUNCTION: the count, file and line of each culprit that has it in its user stack.
frames() {
	jq -r --arg name "$1" '.cpus[0].causes[].culprits[] | .count as $count | .user_stack[]? |
		select(.function == $name) | "\($count) \(.file | sub(".*/"; "")):\(.line)"' r.json
}

test_btf_two_callers_get_their_functions_and_lines() {
	two-callers 30 12 &
	wait_until test -e spinning
	exits 0 rtla osnoise why --pid $! -c 1 --stacks --json=r.json \
		"$(during "kill -USR1 $!; until [ -e done ]; do sleep 0.02; done")"
	read -r free munmap <./done
	is r.json '.cpus[0].ipi_count' 42
	same "$(frames release_block)" "30 two-callers.c:$free"
	same "$(frames unmap_page)" "12 two-callers.c:$munmap"
	has out '^ +that is control of two-callers, from '
	has out '^ +<- (__libc_|c)?free in libc\.so\.6$'
	lacks r.json 'ffff[0-9a-f]{8}|0x[0-9a-f]'
	rtla report r.json 2>/dev/null | cmp - out
}

test_btf_our_advice_on_free_ends_its_ipis() {
	frees() {
		rm -f spinning ready "done"
		env "$@" two-callers 30 0 &
		wait_until test -e spinning
		exits 0 rtla osnoise why --pid $! -c 1 --json=r.json \
			"$(during "kill -USR1 $!; until [ -e done ]; do sleep 0.02; done")"
		kill $!
		wait $! || true
	}
	frees
	check "$(count 'IPI, call of flush_tlb_func')" == 30
	exits 2 rtla report r.json --limit cause:flush_tlb_func=29
	has out 'Fix: for free'
	frees "$(sed -n 's/.*Fix: for free(), start it with //p' out)"
	gone 'IPI, call of flush_tlb_func'
}

# The reader is stopped, so the sender is long gone before its stack is looked at.
test_btf_a_stack_is_unwound_after_its_process_has_ended_in_another_mount_namespace() {
	mkdir box
	mkfifo go sent
	unshare -m bash -c 'mount -t tmpfs none box; cp /usr/bin/inject box/boxed
		while read -r <go; do box/boxed call 1 4; echo >sent; done' &
	DEBUGINFOD_URLS=http://unused.invalid launch osnoise why -c 1 -T 1ms --stacks --json=r.json
	kill -STOP "$RTLA"
	echo >go
	read -r <sent
	kill -INT "$RTLA"
	kill -CONT "$RTLA"
	ends 0 "$RTLA"
	[[ ! -e box/boxed ]]
	[[ $(frames main) =~ ^4\ inject\.c:[0-9]+$ ]] || fail "$(<out)"
	has r.json '/box/boxed"'
}

# rtla has the first file mapped when the second, a shorter one, is written over it.
test_btf_a_program_that_is_overwritten_is_read_again() {
	cp /usr/bin/provoke sender
	# rtla has unwound the first stacks once it has mapped the file, and sleeps again.
	unwound='until grep -q /sender /proc/$PPID/maps && grep -q State:.S /proc/$PPID/status; do sleep 0.1; done'
	why "./sender perf-read 1; $unwound; sleep 0.1; $unwound; cat /usr/bin/inject >sender; ./sender call 1 2" --stacks
	has out '<- perf_read at .*provoke\.c:'
	[[ $(frames main) =~ 2\ inject\.c: ]] || fail "$(<out)"
}

# Hiding the BTF leaves ftrace, as on a kernel that has none.
test_senders_ftrace_gives_what_proc_still_knows() {
	on_bpf && skip "there is no tracer"
	[[ ! -d /sys/kernel/btf ]] || mount -t tmpfs none /sys/kernel/btf
	mkfifo go
	sh -c "$(service resident resident.service 'read -r <go; echo call 1 3 >/proc/inject; touch sent; sleep 1000')" &
	launch osnoise why -c 1 -T 1ms --stacks --json=r.json -D
	[[ ! -d /sys/kernel/btf ]] || umount /sys/kernel/btf
	kill -STOP "$RTLA"
	inject call 1 2
	echo >go
	wait_until test -e sent
	kill -INT "$RTLA"
	kill -CONT "$RTLA"
	ends 0 "$RTLA"
	xargs kill -9 </sys/fs/cgroup/resident.service/cgroup.procs
	has err 'recording the causes with ftrace$'
	is r.json "[$CALL | .culprits[] | .comm, .unit, (.parents | type), .user_stack] | tojson" \
		'["resident","resident.service","array",null,"inject",null,"null",null]'
}

# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# rtla isolation apply, undo, check and export, on a machine with no boot options and an NVMe disk.
# vm-cpus: 3
# vm-append: vm.untuned
# vm-needs: jq setpriv
# vm-sources: tuning.sh guides.sh
# vm-qemu: -blockdev null-co,node-name=d,size=67108864,read-zeroes=on -device nvme,drive=d,serial=x

# shellcheck source=tests/vm/tuning.sh
. /tests/tuning.sh
# shellcheck source=tests/vm/guides.sh
. /tests/guides.sh

PARTITION=/sys/fs/cgroup/isolated
THP=/sys/kernel/mm/transparent_hugepage/enabled

# Each test starts from an untuned machine, whatever the last one has left.
untuned() {
	rtla isolation undo >/dev/null
	echo always >$THP
	settings "$@" >before
}

apply() { exits 0 rtla isolation apply -c 2 "$@"; }
undo() { exits 0 rtla isolation undo; }
cpus_of() { sed -n 's/^Cpus_allowed_list:.//p' "/proc/$1/status"; }

stop() {
	kill -9 "$1"
	wait "$1" || true
}

test_apply_isolates_and_undo_restores() {
	ip link set lo up
	echo 6 >/sys/class/net/lo/queues/rx-0/rps_cpus
	sleep 1000 &
	loose=$!
	taskset -c 1 sleep 1000 &
	pinned=$!
	wait_until grep -q sleep "/proc/$pinned/comm"
	untuned $loose $pinned
	exits 2 rtla isolation check -c 2

	apply
	for topic in scheduler IRQs watchdogs 'huge pages' network 'RCU waits'; do has out "^fixed +$topic "; done
	has out '^ +cost: a lockup of those CPUs is not reported$'
	has out '^  isolcpus=managed_irq,2 nohz_full=2 rcu_nocbs=2 irqaffinity=0-1$'
	lacks out '^(left|FAILED|\?) '
	same "$(<$PARTITION/cpuset.cpus.partition) $(cpus_of $loose) $(cpus_of $pinned)" 'isolated 0-1 1'
	same "$(</sys/class/net/lo/queues/rx-0/rps_cpus) $(</sys/devices/virtual/workqueue/cpumask)" '2 3'
	exits 2 rtla isolation check --json=r.json
	is r.json '[.findings[] | select(.status != "ok").remedy] | @csv' '"tick","rcu"'
	exits 0 rtla isolation check --without tick,rcu

	settings $loose $pinned >after
	apply
	has out '^Nothing was changed'
	unchanged after $loose $pinned
	undo
	has out '^[1-9][0-9]* changes taken back, 0 left, 0 failed$'
	unchanged before $loose $pinned
	undo
	has out '^There is nothing to undo'
}

test_the_dry_run_is_a_script_that_does_the_same() {
	untuned
	exits 0 rtla isolation apply -c 2 --dry-run
	mv out script
	unchanged before
	apply
	settings >after
	cp /run/rtla/isolation.jsonl .
	undo

	exits 0 sh script
	empty err
	unchanged after
	cp isolation.jsonl /run/rtla
	undo
	unchanged before
}

# The limit on the size of files kills it as it writes down an old value, in the middle of a line.
test_undo_works_after_apply_was_killed() {
	sleep 1000 &
	untuned $!
	for kib in 1 2; do
		exits 153 bash -c "ulimit -f $kib; exec rtla isolation apply -c 2 --without partition >/dev/null"
		fails 'not those' unchanged before $!
		undo
		unchanged before $!
	done
}

test_what_cannot_be_written_down_is_not_changed() {
	untuned
	exits 1 bash -c "set -o pipefail; (trap '' XFSZ; ulimit -f 0; rtla isolation apply -c 2 2>&1) | cat"
	has out 'its old value could not be kept, so it was not changed'
	has out '^0 changes made'
	unchanged before
}

# rtla may be upgraded between apply and undo. These lines are the log's first format.
test_undo_reads_what_the_first_release_of_apply_wrote() {
	untuned
	echo madvise >$THP
	echo 1 >/sys/kernel/rcu_normal
	cat >/run/rtla/isolation.jsonl <<-EOF
		{"kind":"choice","target":"$THP","value":"madvise","old":"always","born":0}
		{"kind":"text","target":"/sys/kernel/rcu_normal","value":"1","old":"0","born":0}
		{"kind":"command","target":"","value":"true","old":"false","born":0}
		{"struck":2}
	EOF
	undo
	has out '^2 changes taken back'
	unchanged before
}

test_a_value_that_was_changed_since_is_left() {
	untuned
	apply
	echo never >$THP
	undo
	has out "^left +$THP has been changed since, to 'never'; it was 'always'$"
	has $THP '\[never\]'
	echo always >$THP
	unchanged before
}

test_a_step_that_fails_is_reported_and_the_rest_is_done() {
	untuned
	mount --bind $THP $THP
	mount -o remount,bind,ro $THP
	exits 1 rtla isolation apply -c 2
	umount $THP
	has out '^FAILED +huge pages '
	has out "cannot set $THP to 'madvise': Read-only file system"
	lacks out '^fixed +huge pages '
	has out '^fixed +RCU waits '
	has out ' changes made, 1 failed'
	undo
	unchanged before
}

test_pinned_work_stays_where_it_is() {
	taskset -c 2 workload spin &
	wait_until test -e spinning
	untuned $!
	apply
	has out "^reboot +scheduler .* would evict workload:$!"
	has out '^fixed +tasks '
	has out '^To start a program there: taskset -c 2 PROGRAM$'
	has out '^  isolcpus=managed_irq,domain,2 '
	same "$(cpus_of $!) $(cpus_of 1)" '2 0-1'
	undo
	unchanged before $!
}

test_a_program_starts_there_and_undo_does_not_end_it() {
	untuned
	apply
	line=$(start_line out)
	eval "$line &"
	wait_until test -e spinning
	same "$(cpus_of $!)" 2
	apply
	has out '^Nothing was changed'

	exits 1 rtla isolation undo
	has out "^FAILED +$PARTITION still has tasks"
	kill -0 $!
	stop $!
	undo
	unchanged before
}

test_more_cpus_can_follow_but_one_stays_for_housekeeping() {
	untuned
	exits 1 rtla isolation apply -c 0-2
	has err 'the kernel needs one'
	apply
	exits 1 rtla isolation apply -c 0-1
	has err 'none would be left for housekeeping'
	exits 0 rtla isolation apply -c 1
	same "$(<$PARTITION/cpuset.cpus.effective) $(cpus_of 1)" '1-2 0'
	undo
	unchanged before

	exits 1 setpriv --reuid=nobody rtla isolation apply -c 2
	has err 'needs root'
}

test_a_partition_and_then_affinities_are_both_undone() {
	taskset -c 1 sleep 1000 &
	wait_until grep -q sleep "/proc/$!/comm"
	untuned $!
	apply
	exits 0 rtla isolation apply -c 1
	same "$(<$PARTITION/cpuset.cpus.effective) $(cpus_of 1) $(cpus_of $!)" '2 0 1'
	undo
	unchanged before $!
}

test_a_risky_remedy_needs_its_name() {
	echo 0 >/proc/sys/kernel/timer_migration
	untuned
	apply
	same "$(</proc/sys/kernel/timer_migration)" 0
	apply --with ' Timer-Migration,skew-tick'
	same "$(</proc/sys/kernel/timer_migration)" 1
	has out ' skew_tick=1$'
	undo
	unchanged before
	echo 1 >/proc/sys/kernel/timer_migration
}

test_the_json_has_whole_lists() {
	untuned
	for _ in $(seq 12); do sleep 1000 & done
	exits 2 rtla isolation check -c 2 --json=r.json
	has out '^FIX  tasks .*, \.\.\.$'
	is r.json '.findings[] | select(.remedy == "tasks") | [(.items, .commands | length), (.text | split(":") | length - 2)] |
		unique | length == 1 and .[0] > 12' true
}

test_a_disks_own_queue_is_no_fault() {
	untuned
	dd if=/dev/nvme0n1 of=/dev/null count=1 status=none
	exits 0 rtla isolation -c 2
	has out '^ok   IRQs +1 cannot be moved, .* nvme0q3:'
	lacks out '^FIX .*nvme0q[1-9]'

	exits 0 rtla osnoise why -c 2 --json=r.json "$(during 'taskset -c 2 dd if=/dev/nvme0n1 of=/dev/null skip=9999 count=1')"
	is r.json '.cpus[0].causes[] | select(.name == "nvme0q3").remedy' 'do no disk I/O from CPU 2'
}

test_every_command_works_in_the_partition() { # long
	untuned
	apply
	for source in auto user; do
		exits 0 rtla osnoise top -q -c 2 --source $source "$(during 'inject call 2 40')"
		check "$(cell out 2 IPI)" '>=' 40
	done
	exits 0 rtla osnoise hist -c 2 -d 1
	exits 0 rtla osnoise why --json=r.json -c 2 "$(during 'sleep 0.5; inject call 2 40')" -- workload spin
	check "$(count 'IPI, call of injected_call')" == 40
	exits 1 rtla osnoise top -q -c 1-2 -d 1 -- workload spin
	has err 'both in a cpuset partition and outside it'
	exits 0 rtla monitor -d 1 --log log
	has err 'watching CPU 2 with'
	if ! on_bpf; then
		exits 0 rtla hwnoise -q -c 2 -d 1
		for threads in -k -u; do
			exits 0 rtla timerlat top -q -c 2 -d 1 $threads
			has out '^ +2 #[1-9]'
		done
	fi
	exits 0 rtla isolation apply -c 1
	exits 0 rtla osnoise top -q -c 1-2 -d 1 -- taskset -c 2 workload spin
	undo
	unchanged before
}

test_the_advice_fits_the_machine() { # long
	untuned
	advice() {
		exits 0 rtla osnoise why -c 2 -d 1 --json=r.json
		jq -r '.cpus[0].causes[] | .remedy // empty' r.json >remedies
	}
	advice
	has remedies '^boot with nohz_full=2$'
	lacks out OTHER_CPUS

	# A saved result has the advice of its own machine, and of its own time.
	mv out live
	apply
	rtla report r.json 2>/dev/null | cmp - live
	advice
	lacks remedies 'isolation apply'
	undo
}

test_a_quota_is_named() { # long
	untuned
	echo +cpu >/sys/fs/cgroup/cgroup.subtree_control
	mkdir /sys/fs/cgroup/limited
	echo '20000 100000' >/sys/fs/cgroup/limited/cpu.max
	taskset -c 2 workload spin &
	wait_until test -e spinning
	echo $! >/sys/fs/cgroup/limited/cgroup.procs
	exits 0 rtla osnoise why --pid $! -d 2 --json=r.json
	is r.json '[.cpus[0].causes[].finding // empty | select(test("/limited has 20000 us in every 100000"))] | length > 0' true
	lacks out 'dma-latency'

	apply
	has out '^left +CPU quota .*/limited has 20000 us'
	apply --only quota
	same "$(</sys/fs/cgroup/limited/cpu.max)" 'max 100000'
	undo
	same "$(</sys/fs/cgroup/limited/cpu.max)" '20000 100000'
	stop $!
	rmdir /sys/fs/cgroup/limited
	echo -cpu >/sys/fs/cgroup/cgroup.subtree_control
}

test_verify_shows_what_went_and_what_is_left() { # long
	untuned
	echo 1 >/proc/sys/kernel/watchdog_thresh
	apply --verify 2s
	echo 10 >/proc/sys/kernel/watchdog_thresh
	has out '^CPU 2 lost .* before, and .* after$'
	has out '^  gone +[1-9][0-9]* .* 0 +0 ns  timer watchdog_timer_fn'
	has out '^  left +[1-9][0-9]* .* [1-9][0-9]* .*  tick'
	has out 'Try: boot with nohz_full=2$'
	undo
}

test_the_guide() { # long
	untuned
	follow isolate
	unchanged before
}

test_export_installs_nothing() {
	untuned
	exits 0 rtla isolation export cmdline -c 1-2 --with skew-tick
	same "$(<out)" 'isolcpus=managed_irq,1-2 nohz_full=1-2 rcu_nocbs=1-2 irqaffinity=0 skew_tick=1'
	exits 0 rtla isolation export systemd -c 2 --with mce --without ksm -o unit
	has unit '^ExecStart="/.*/rtla" isolation apply -c 2 --with mce --without ksm$'
	exits 0 rtla isolation export tuned -c 2
	has out '^isolated_cores=2$'
	has out '^kernel.watchdog_cpumask=0-1$'
	lacks out 'check_interval|^\[bootloader'
	unchanged before
}

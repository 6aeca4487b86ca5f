# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# rtla isolation apply beside things that we did not write: systemd, irqbalance, tuned and an NVMe disk.
# The tests build on each other. Their notes are the figures of Documentation/performance.rst.
# vm-cpus: 4
# vm-append: vm.untuned
# vm-qemu: -blockdev null-co,node-name=d,size=67108864,read-zeroes=on -device nvme,drive=d,serial=x

# shellcheck source=tests/vm/tuning.sh
. /tests/tuning.sh

PATH+=:/tests
UNITS=/etc/systemd/system

# keep BOOT PATH: a later boot has that file.
keep() { echo "@file $1 $2 $(base64 -w0 "$2")" >/dev/ttyS1; }

install_rtla() { dpkg -i /tests/osnoise-ipi.deb >/dev/null; }

# What an untuned server does: more busy tasks than CPUs, disk I/O, mounts, and steered packets.
start_load() {
	local work
	# shellcheck disable=SC2016 # for those shells
	for work in 'for ((i = 0; i < 3000; i++)); do :; done'{,,} \
		    'dd if=/dev/nvme0n1 of=/dev/null iflag=direct bs=4k count=20 status=none' \
		    'mount -t tmpfs none /mnt; umount /mnt' \
		    'for port in {9001..9020}; do echo >/dev/udp/127.0.0.1/$port; done'; do
		echo "while :; do $work; sleep 0.05; done &"
	done >/run/load
	systemd-run -q --unit load bash -c '. /run/load; wait'
}

steer_packets() { echo f >/sys/class/net/lo/queues/rx-0/rps_cpus; }

# balance_every SECONDS
balance_every() {
	echo "IRQBALANCE_ARGS=--interval=$1" >/etc/default/irqbalance
	systemctl restart irqbalance
}

# measure TITLE COMMAND: what a poller that is started so suffers in 20 s, in out and r.json.
measure() {
	local pid
	start_load
	rm -f spinning
	eval "$2 &"
	until [[ -e spinning ]]; do sleep 1; done
	pid=$(pgrep -x workload)
	exits 0 rtla osnoise why --pid "$pid" --warm-up 5 -d 20 --json=r.json
	kill -9 "$pid"
	wait || true
	systemctl stop load
	echo "note $1: $(jq -c '.cpus[0] | {lost: (100 * .noise_ns / .runtime_ns), ipi_count, thread_count, irq_count}' r.json)"
	jq -r '.cpus[0].causes[:8][] | "note   \(.count) \(.kind) \(.name)"' r.json
}

ticks() { jq '[.cpus[0].causes[] | select(.kind == "tick").count] | add // 0' r.json; }

test_the_load_disturbs_an_untuned_machine() {
	install_rtla
	steer_packets
	systemctl start irqbalance
	measure untuned 'taskset -c 3 workload spin'
	is r.json '.cpus[0] | .ipi_count > 0 and .thread_count > 0' true
	check "$(ticks)" '>' 0
	exits 2 rtla isolation check -c 2-3
	has out '^FIX  irqbalance '
}

test_after_apply_a_poller_suffers_only_the_tick() {
	# Each round of irqbalance would change the files that undo is compared by.
	balance_every 86400
	settings >/run/before
	exits 0 rtla isolation apply -c 2-3
	cp out applied
	sed 's/^/note /' applied
	lacks applied '^(left|FAILED|\?) '
	exits 0 rtla isolation undo
	sed 's/^/note /' out
	unchanged /run/before
	balance_every 10

	exits 0 rtla isolation apply -c 2-3
	systemctl daemon-reload
	measure apply "$(start_line applied)"
	is r.json '.cpus[0].ipi_count' 0
	# Timers and the work that they queue run from the tick. Nothing of the load is left.
	is r.json '[.cpus[0].causes[] | select(.count > 0 and (.kind == "irq" or (.kind == "thread" and
		(.name | test("^(ksoftirqd|kworker)/") | not))))] | length' 0
	is r.json '[.cpus[0].causes[] | select(.count > 0 and .why == null)] | length' 0
	exits 0 rtla isolation check --without tick,rcu
	exits 0 rtla isolation apply -c 2-3
	has out '^Nothing was changed'
}

test_the_exported_unit_is_valid() {
	exits 0 rtla isolation export systemd -c 2-3 -o $UNITS/rtla-isolation.service
	silent systemd-analyze verify --man=no rtla-isolation.service
	keep ours $UNITS/rtla-isolation.service
	echo "@boot ours $(rtla isolation export cmdline -c 2-3)" >/dev/ttyS1
	exits 0 rtla isolation undo
	exits 3 systemctl is-active isolated.slice
}

test_tuned_loads_the_exported_profile() {
	mkdir /etc/tuned/rtla
	exits 0 rtla isolation export tuned -c 2-3 -o /etc/tuned/rtla/tuned.conf
	systemctl start tuned
	exits 0 tuned-adm profile rtla
	same "$(</proc/sys/kernel/watchdog_cpumask) $(</sys/kernel/rcu_normal)" '0-1 1'
	exits 0 rtla isolation check -c 2-3 --only watchdogs,workqueues,huge-pages,statistics,rcu-normal

	echo 0 >/sys/kernel/rcu_normal
	exits 0 rtla isolation apply -c 2-3 --only rcu-normal
	has out "tuned's profile rtla owns this setting"
	exits 0 rtla isolation undo
	tuned-adm off
}

test_tuneds_own_profile_on_the_same_load() {
	steer_packets
	printf 'isolated_cores=2-3\nno_balance_cores=2-3\n' >/etc/tuned/cpu-partitioning-variables.conf
	tuned-adm profile cpu-partitioning || true
	same "$(</etc/tuned/active_profile) $(</sys/devices/virtual/workqueue/cpumask)" 'cpu-partitioning 3'
	grep -E 'ERROR|WARNING' /var/log/tuned/tuned.log | cut -d' ' -f3- | sort -u | sed 's/^/note /'
	measure cpu-partitioning 'taskset -c 3 workload spin'
	for file in /etc/tuned/{cpu-partitioning-variables.conf,active_profile,profile_mode} /etc/systemd/system.conf; do
		keep tuned "$file"
	done
	echo "note $(grep ^TUNED_BOOT_CMDLINE /etc/tuned/bootcmdline)"
	echo "@boot tuned $(sed -n 's/^TUNED_BOOT_CMDLINE="\(.*\)"/\1/p' /etc/tuned/bootcmdline)" >/dev/ttyS1
}

test_boot_ours_gives_a_clean_audit_and_no_tick_or_ipi() {
	install_rtla
	steer_packets
	systemctl start irqbalance rtla-isolation
	exits 0 rtla isolation check
	exits 0 rtla isolation apply
	has out '^Nothing was changed'
	lacks out reboot
	measure 'apply, rebooted' "$(start_line out)"
	is r.json '.cpus[0] | [.ipi_count, .thread_count] | @csv' 0,0
	check "$(ticks)" == 0
}

test_boot_tuned_on_the_same_load() {
	install_rtla
	steer_packets
	systemctl start irqbalance tuned
	until tuned-adm active | grep -q cpu-partitioning && grep -q 'static tuning .* applied' /var/log/tuned/tuned.log; do sleep 1; done
	measure 'cpu-partitioning, rebooted' 'taskset -c 3 workload spin'

	# What tuned has done is accepted. These two it leaves undone here.
	exits 2 rtla isolation check --json=r.json
	is r.json '[.findings[] | select(.status != "ok").remedy] | @csv' '"irqs","kernel-threads"'
	same "$(</proc/irq/default_smp_affinity)" f
	exits 0 rtla isolation apply
	exits 0 rtla isolation check
}

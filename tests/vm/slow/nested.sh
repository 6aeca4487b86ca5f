# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Real steal time. This guest is the host of a KVM guest, whose one vCPU shares CPU 1 with a hog.
# vm-qemu: -cpu qemu64,+rdrand,+svm,+npt
# vm-modules: irqbypass kvm kvm-amd
# vm-needs: jq qemu-system-x86_64
# vm-fetch: fetch-nested

of_cpu() { jq ".cpus[0].$2" "$1"; }

# Put the guest's output in "said", and return its status.
answer() {
	: >said
	while read -r line <&6 && [[ $line != @* ]]; do echo "$line" >>said; done
	echo @alive >/dev/ttyS1
	return "${line#@}"
}

in_guest() { echo "$*" >&5; answer; }

boot() {
	for module in irqbypass kvm kvm-amd; do
		[[ -d /sys/module/${module/-/_} ]] || insmod "/tests/$module.ko"
	done
	mkfifo line.in line.out
	exec 5<>line.in 6<>line.out
	taskset -c 0 qemu-system-x86_64 -accel kvm -cpu host -m 200 -L /fetched -nodefaults \
		-display none -no-reboot -kernel /fetched/vmlinuz -initrd /fetched/initramfs \
		-append 'console=ttyS0 quiet panic=-1 tsc=reliable no_timer_check' \
		-serial file:console -serial pipe:line &
	QEMU=$!
	answer
	# The thread that has run a guest.
	VCPU=$(cat /proc/$QEMU/task/*/stat | awk '$43 { print $1 }')
	taskset -pc 1 "$VCPU"
}

# Measure on both sides, while a hog takes the vCPU's CPU for two seconds.
hogged() {
	local status=0
	in_guest "rm -f started; rtla osnoise hist -T 1ms -p 100ms --json=r.json $* >/dev/null 2>err" \
		"--on-start 'shell,command=touch started' & until [ -e started ]; do sleep 0.1; done"
	exits 0 rtla osnoise why --pid "$QEMU" --json=host.json "$(during 'inject thread 1 1 2000000')"
	in_guest 'kill -INT $!; wait $!' || status=$?
	in_guest cat r.json
	mv said guest.json
	in_guest cat err
	return "$status"
}

test_a_killed_run_keeps_the_modules_that_it_has_triggers_in() {
	boot
	before=$(</sys/module/kvm/refcnt)
	launch osnoise top -q --pid "$QEMU" -t -e kvm:kvm_entry --trigger stacktrace
	kill -KILL "$RTLA"
	ends 137 "$RTLA"
	check "$(</sys/module/kvm/refcnt)" == $((before + 2))
	rmdir "$T"/instances/osnoise_{exits,trace}
	wait_until holds /sys/module/kvm/refcnt "$before"
}

test_both_sides_agree_on_a_hog() {
	boot
	for source in tracer module; do
		status=0
		hogged --source $source --limit max-single=1500ms || status=$?
		check "$status" == 2
		has said 'max-single=1500ms with .* main cause: steal'

		# The host's side
		check "$(of_cpu host.json workload.pid)" == "$VCPU"
		hog=$(of_cpu host.json 'causes[] | select(.kind == "work" and (.name | test("injected"))).total_ns')
		is host.json '.cpus[0].causes[0].name' 'injected_work [injector]'
		check "$(of_cpu host.json max_single_ns)" '>=' 2000000000
		check "$(of_cpu host.json thread_count)" '>=' 1
		check "$(of_cpu host.json 'workload.vm_exits.interrupt')" '>=' 1
		has out '^    VM exits:$'

		# The guest's. It also counts what the host's rtla took as it started and ended.
		steal=$(of_cpu guest.json 'causes[] | select(.kind == "steal").worst_ns')
		echo "note $source: the hog ran for $hog ns, and the guest's longest steal was $steal ns"
		check "$steal" '>=' 1990000000
		check "$steal" '<=' "$(of_cpu host.json 'max_single_ns * 1.01 | floor')"
		check "$(of_cpu guest.json steal_ns)" '>=' "$steal"

		hogged --source $source --limit max-single=1500ms --guest-only
		has said 'left out .* us of it was steal'
	done

	in_guest rtla osnoise top -q -d 100ms
	has said ' IPI +Steal +HW Steal +Stolen$'
	in_guest '! dmesg | grep -E "WARNING:|BUG:|Call Trace"'
}

# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# SMIs and --guest-only. slow/nested.sh has real steal time.
# vm-needs: jq
# vm-qemu: -cpu qemu64,+rdrand

# QEMU gives each to CPU 0, whoever asks. One that is asked for while another is pending merges.
smis() {
	for count in $(seq "$1"); do
		taskset -c 1 inject smi
		wait_until total_reaches 0 smi_count "$count"
	done
}

test_each_smi_is_counted() {
	taskset -pc 1 "$BASHPID"
	launch hwnoise -q -c 0 -H 1 -p 20ms -r 19ms
	kill -INT "$RTLA"
	ends 0 "$RTLA"
	has out ' HW +NMI +SMI$'

	launch osnoise why -c 0 -H 1 -p 20ms "$(readable_threshold 20)" --json=r.json
	smis 7
	kill -INT "$RTLA"
	ends 0 "$RTLA"
	is r.json '.cpus[0].smi_count' 7
	check "$(count SMI)" == 7
	adds_up
	exits 2 rtla report r.json --view hwnoise --limit smi=6
	same "$(awk '$1 == 0 { print $10 }' out)" 7
	has err 'with 7; main cause: SMI'
}

test_without_a_steal_clock_steal_is_unknown() {
	exits 1 rtla osnoise top -q -c 1 -d 10ms --limit steal=0 --json=r.json
	is r.json '.cpus[0] | [.steal_count, .steal_ns] | @csv' ,
	lacks out Steal
}

test_guest_only_leaves_out_what_the_host_took() {
	launch osnoise hist -c 1 --guest-only -s 2900ms --limit max-single=2900ms,hw=0 --json=r.json
	freeze 3
	inject call 1 3 2000
	kill -INT "$RTLA"
	ends 0 "$RTLA"
	has err 'guest-only left out [0-9]+ us and [0-9]+ gaps on CPU 1; there is no steal clock'
	check "$(jq '.cpus[0].max_single_ns' r.json)" '>=' 2950000000
	check "$(row out max:)" '>=' 2000
	is r.json '.cpus[0] | .histogram.sum_ns == .guest.noise_ns and .guest.gaps_left_out == .hw_count' true

	exits 2 rtla osnoise hist -c 1 --guest-only -s 2ms --on-start 'shell,command=inject call 1 1 3000'
}

# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A kernel that takes no unsigned module, as under Secure Boot.
# vm-append: lockdown=integrity

test_rtla_says_what_to_do() {
	exits 1 rtla osnoise top -c 1 -d 1 --source module
	has err 'Secure Boot or lockdown .* mokutil --import'
}

test_auto_says_so_too_and_takes_bpf() {
	exits 0 rtla osnoise top -q -c 1 --json=r.json "$(during 'provoke perf-read 10')"
	has err 'Secure Boot or lockdown'
	has r.json '"source":"bpf"'
	# Opening and closing the counter take one each.
	check "$(cell out 1 IPI)" == 12
}

test_info_agrees_with_auto() {
	exits 0 rtla info
	has out '^module .* no: Secure Boot or lockdown'
	has out '^bpf .* yes, and auto takes it$'
}

test_with_no_btf_auto_falls_back_to_user_space() {
	mount -t tmpfs none /sys/kernel/btf
	rtla info >offers
	exits 0 rtla osnoise top -q -c 1 -d 100ms
	umount /sys/kernel/btf
	has offers '^bpf .* no: the kernel has no BTF'
	has offers '^user .* yes, and auto takes it$'
	has err 'falling back to the user-space sampler'
	check "$(cell out 1 Runtime)" '>=' 99000
}

test_there_is_no_tracer() {
	exits 1 rtla osnoise top -c 1 -d 1 --source tracer
	has err '^Tracer osnoise not found!$'
}

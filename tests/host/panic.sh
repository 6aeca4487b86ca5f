# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# PANIC_ON_STOP. It takes its guest down, so it cannot be in a suite that runs there.

test_a_stop_panics_if_asked_to() {
	kernel=$("$TOP/scripts/get-kernel" patched)
	cat >job <<-'EOF'
		echo PANIC_ON_STOP >/sys/kernel/tracing/osnoise/options
		rtla osnoise top -q -c 1 -d 60 --stop-ipi 1 --on-start shell,command=disturb
	EOF
	"$TOP/scripts/make-initramfs" initramfs job "$TOP/build/rtla" "$TOP/scripts/guest/disturb"
	timeout 300 "$TOP/scripts/boot-vm" "$kernel/vmlinuz" initramfs console
	has console 'Kernel panic - not syncing: tracer hit stop condition on CPU 1'
}

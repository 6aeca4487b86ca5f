# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The module's tests of a kernel's features, on Debian's headers and on altered copies of them.

# copy_headers KERNEL: into KDIR and COMMON. They are hard links, which "sed -i" leaves intact.
copy_headers() {
	local kernel
	kernel=$("$TOP/scripts/get-debian-kernel" "$1")
	rm -rf usr
	mkdir usr
	cp -al "$kernel"/usr/src usr 2>/dev/null || { rm -rf usr/src; cp -a "$kernel"/usr/src usr; }
	ln -s "$kernel/usr/lib" usr/lib
	KDIR=$PWD/$(readlink "$kernel/build")
	COMMON=$(echo "$PWD"/usr/src/*-common*)
	sed -i "s|$kernel/|$PWD/|" "$KDIR/Makefile"
}

shims_for() { "$TOP/kernel/compat/make-header" "$1"; }

# builds: the module compiles and links, with no warning.
builds() {
	test -s "$("$TOP/scripts/build-module" "$KDIR" work KCFLAGS=-Werror)"
}

# is_refused WHAT [ALTERNATIVE]: "make module" stops with one line.
is_refused() {
	exits 2 make --no-print-directory -C "$TOP" module KDIR="$KDIR"
	empty out
	check "$(wc -l <err)" == 1
	has err "osnoise_ipi cannot be built: Linux [0-9][^ ]* lacks $1; use .*--source ${2:-user}' instead"
}

test_a_kernel_that_claims_to_be_older_builds() { # long
	copy_headers cloud
	shims_for "$KDIR" >honest
	sed -i 's/^VERSION = .*/VERSION = 5/; s/^PATCHLEVEL = .*/PATCHLEVEL = 14/' "$COMMON/Makefile"
	sed -i -E 's/(_CODE) .*/\1 331264/; s/(_MAJOR) .*/\1 5/; s/(_PATCHLEVEL) .*/\1 14/' \
		"$KDIR/include/generated/uapi/linux/version.h"
	sed -i 's/"6\.12/"5.14/' "$KDIR/include/generated/utsrelease.h"
	builds
	has work/kernel/osnoise_ipi.ko 'vermagic=5\.14'
	same "$(<work/kernel/compat.h)" "$(<honest)"
}

# The shim would be a second definition.
test_a_backported_function_gets_no_shim() { # long
	copy_headers 6.1
	shims_for "$KDIR" >before
	has before 'void hrtimer_setup'

	sed -i '$i /* One day there will be a hrtimer_setup(). */' "$COMMON/include/linux/hrtimer.h"
	same "$(shims_for "$KDIR")" "$(<before)"

	sed -i '$i static inline void\nhrtimer_setup(struct hrtimer *t, void *f, clockid_t c, enum hrtimer_mode m)\n{ hrtimer_init(t, c, m); t->function = f; }' \
		"$COMMON/include/linux/hrtimer.h"
	builds
	lacks work/kernel/compat.h hrtimer_setup
	has work/kernel/compat.h kthread_stop_put
}

test_the_csd_stub_is_found_only_if_the_kernel_has_no_such_header() {
	for kernel in 6.1 cloud; do
		"$TOP/scripts/module-sources" $kernel
		cat >$kernel/kernel/probe.c <<-'EOT'
			#include <trace/events/csd.h>
			#include <trace/events/ipi.h>

			void check(void *probe);
			void check(void *probe)
			{
				check_trace_callback_type_ipi_send_cpu(probe);
				check_trace_callback_type_ipi_send_cpumask(probe);
				check_trace_callback_type_csd_queue_cpu(probe);
				check_trace_callback_type_csd_function_entry(probe);
			}
		EOT
		make -s -C "$("$TOP/scripts/get-debian-kernel" $kernel)/build" M="$PWD/$kernel/kernel" \
			KCFLAGS=-Werror probe.o probe.i
	done
	has 6.1/kernel/probe.i fallback/trace/events/csd.h
	lacks cloud/kernel/probe.i fallback/trace/events/csd.h
	has 6.1/kernel/compat.h check_trace_callback_type
	lacks cloud/kernel/compat.h check_trace_callback_type
}

test_each_missing_essential_is_named() {
	copy_headers cloud
	silent "$TOP/kernel/compat/check-kernel" "$KDIR"
	while IFS='|' read -r file edit name; do
		cp "$file" saved
		sed -i "$edit" "$file"
		is_refused "$name"
		mv saved "$file"
	done <<-EOT
		$KDIR/include/config/auto.conf|/^CONFIG_EVENT_TRACING=/d|CONFIG_EVENT_TRACING
		$KDIR/include/config/auto.conf|/^CONFIG_PROC_FS=/d|CONFIG_PROC_FS
		$KDIR/Module.symvers|/for_each_kernel_tracepoint/d|an export of for_each_kernel_tracepoint
		$COMMON/include/linux/mutex.h|/GUARD/d|guard\(mutex\)
		$COMMON/include/trace/events/sched.h|s/unsigned int prev_state/long state/|prev_state as sched_switch's last argument
	EOT
	silent "$TOP/kernel/compat/check-kernel" "$KDIR"
}

test_the_alternative_is_the_kernels_own_tracer_if_it_has_one() {
	copy_headers cloud
	rm "$COMMON/include/linux/cleanup.h"
	is_refused linux/cleanup.h user
	sed -i '$a CONFIG_OSNOISE_TRACER=y' "$KDIR/include/config/auto.conf"
	is_refused linux/cleanup.h tracer
}

test_kbuild_by_hand_stops_with_the_line_too() {
	copy_headers cloud
	sed -i /GUARD/d "$COMMON/include/linux/mutex.h"
	exits 1 "$TOP/scripts/build-module" "$KDIR" work
	check "$(lines err 'lacks guard\(mutex\); use ')" == 1
	lacks err ' CC |error:'
}

test_a_directory_that_holds_no_configured_kernel_is_an_error() {
	exits 2 shims_for .
	has err 'no kernel headers in \.$'
	exits 2 "$TOP/kernel/compat/check-kernel" "$("$TOP/scripts/get-kernel-source")"
	has err 'is not configured'
}

test_the_series_has_only_the_shims_that_its_tree_needs() { # long
	src=$("$TOP/scripts/get-kernel-source")
	"$TOP/scripts/make-series" "$src" series
	cat series/*.patch >all
	has all '^\+static inline void hrtimer_setup'
	lacks all '^\+static inline int kthread_stop_put|fallback'

	# The same files for the patches to change, with the headers of other kernels.
	for kernel in 7.3 6.1; do
		mkdir $kernel
		sed -n 's|^--- a/||p' "$TOP"/kernel/series/*.diff |
			(cd "$src" && xargs cp --parents -t "$OLDPWD/$kernel" Makefile)
		cp -rsn "$("$TOP/scripts/get-debian-kernel" $kernel)"/usr/src/*-common/include $kernel
		"$TOP/scripts/make-series" $kernel series
		cat series/*.patch >all-$kernel
	done
	lacks all-7.3 'compat\.h|fallback'
	has all-6.1 '^\+static inline int kthread_stop_put'
	has all-6.1 '^\+\+\+ b/.*/fallback/trace/events/csd\.h'
}

# Debian publishes a release's headers first, and its image once that is signed.
test_a_debian_kernel_is_fetched_only_if_it_has_headers_and_an_image() {
	mkdir scripts
	cp "$TOP"/scripts/{get-debian-kernel,lib.sh} scripts
	cat >scripts/debian-apt <<-'EOT'
		#!/bin/bash
		[[ $3 != pkgnames ]] || sed -n "/^$4/p" packages
	EOT
	cat >scripts/debian-unpack <<-'EOT'
		#!/bin/bash
		echo "${@:3}" >asked
		exit 1
	EOT
	chmod +x scripts/debian-*
	fetch() { OSNOISE_CACHE=$PWD/cache exits 1 scripts/get-debian-kernel "$1"; }

	printf '%s\n' linux-{headers,image}-{7.3.4,7.3.8,7.4.1}-cloud-amd64 \
		linux-headers-7.3.11-cloud-amd64 linux-image-7.3.11-cloud-amd64-dbg >packages
	fetch 7.3
	same "$(<asked)" 'linux-image-7.3.8-cloud-amd64 linux-headers-7.3.8-cloud-amd64'

	echo linux-image-7.3.11-cloud-amd64 >>packages
	fetch 7.3
	same "$(<asked)" 'linux-image-7.3.11-cloud-amd64 linux-headers-7.3.11-cloud-amd64'

	fetch 7.5
	has err 'Debian has no headers with an image for the 7.5 kernel'
}

# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# make install, completion and the packages. vm/slow/packages runs what they install.

test_install_and_uninstall() {
	make -s -C "$TOP" install install-dkms DESTDIR="$PWD/my root" PREFIX=/opt/x
	exits 0 "my root/opt/x/bin/hwnoise" --help
	has out 'Usage: rtla hwnoise'
	has "my root/opt/x/share/man/man1/osnoise.1" '^\.TH "RTLA-OSNOISE-TOP"'
	has "my root"/usr/src/osnoise-ipi-*/dkms.conf '^PACKAGE_VERSION="[0-9.]+"$'
	test -x "my root"/usr/src/osnoise-ipi-*/kernel/compat/check-kernel

	make -s -C "$TOP" uninstall DESTDIR="$PWD/my root" PREFIX=/opt/x
	silent find "my root" ! -type d
}

test_completion() {
	. "$TOP/tools/rtla/completion.bash"
	PATH=$TOP/build:$PATH
	offers() {
		COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
		set +e
		_rtla
		echo "${COMPREPLY[*]}"
	}
	same "$(offers rtla '')" "osnoise hwnoise timerlat isolation info report monitor"
	same "$(offers rtla isolation '')" "apply undo check export"
	same "$(offers rtla isolation export t)" tuned
	same "$(offers rtla osnoise h)" hist
	same "$(offers osnoise hist -c 1 --ent)" --entries
	same "$(offers rtla osnoise --stop-)" "--stop-total --stop-ipi"
	same "$(offers hwnoise --source m)" module
	silent offers rtla osnoise top -t ''
}

test_the_packages_are_lintian_clean() { # long
	"$TOP/scripts/make-deb" debs
	same "rtla version $(dpkg-deb -f debs/osnoise-ipi_*.deb Version)" "$("$TOP/build/rtla" --version)"
	dpkg-deb -c debs/osnoise-ipi-dkms_*.deb >files
	has files '^-rwxr-xr-x .*/kernel/compat/make-header$'
	lintian --allow-root --fail-on error,warning debs/*.deb
	dpkg-deb -f debs/osnoise-ipi_*.deb Depends >depends
	has depends 'libbpf1.*libdw1'
	installs_beside_ubuntus_tools debs/osnoise-ipi_*.deb
}

# In a root of its own, with a stand-in for the package that has Ubuntu's /usr/bin/rtla.
installs_beside_ubuntus_tools() {
	in_root() {
		PATH=$PATH:/usr/sbin:/sbin dpkg --root="$PWD/root" --log=/dev/null --force-not-root \
			--force-script-chrootless --force-depends "$@"
	}
	mkdir -p root/var/lib/dpkg/{info,updates} tools/{DEBIAN,usr/bin}
	touch root/var/lib/dpkg/status
	echo theirs >tools/usr/bin/rtla
	printf '%s\n' 'Package: linux-tools-common' 'Version: 1' 'Architecture: all' \
		'Maintainer: tests' 'Description: a stand-in' >tools/DEBIAN/control
	dpkg-deb -b tools tools.deb

	in_root -i tools.deb
	in_root -i "$1"
	in_root -i tools.deb "$1"
	exits 0 root/usr/bin/rtla --version
	in_root -r osnoise-ipi
	same "$(<root/usr/bin/rtla)" theirs
}

test_the_rpm_has_the_program_and_its_needs() { # long
	"$TOP/scripts/make-rpm" rpms
	package=$(echo rpms/osnoise-ipi-[0-9]*."$(uname -m)".rpm)
	same "$(rpm -qp --qf 'rtla version %{VERSION}' "$package")" "$("$TOP/build/rtla" --version)"
	same "$(rpm -qp --conflicts "$package")" rtla
	rpm -qp --requires "$package" >needs
	has needs '^libbpf\.so\.1'
	has needs '^libdw\.so\.1'
	rpm -qpl "$package" >files
	has files '^/usr/share/man/man1/rtla-osnoise-why\.1'
	rpm2cpio "$package" | cpio -id --quiet
	exits 0 usr/bin/hwnoise --help
	same "$(rpm -qpl rpms/*.src.rpm | grep -c 'tar\.gz$\|spec$')" 2
}

# A pkg-config that knows only what is in the directory "pc".
test_the_build_names_a_library_that_is_missing_or_too_old() {
	library() { printf 'Name: %s\nDescription: -\nVersion: %s\n' "$1" "$2" >"pc/$1.pc"; }
	find_libraries() { PKG_CONFIG_LIBDIR=$PWD/pc "$TOP/scripts/find-libraries" --explain; }
	mkdir pc
	library libtracefs 1.5
	exits 1 find_libraries
	has err 'libtracefs is version 1\.5, and rtla needs 1\.6 or later$'

	library libtracefs 1.6
	library libtraceevent 1.7
	exits 1 find_libraries
	has err 'jansson is missing \(Debian: libjansson-dev\)$'

	library jansson 2.14
	library libbpf 0.5
	library libkmod 30
	exits 0 find_libraries
	same "$(xargs <out)" 'libbpf libdw libtracecmd'
	has err 'without --source bpf and the BPF recorder: libbpf is version 0\.5'
	has err 'without user stacks: libdw is missing'
}

test_it_builds_with_no_optional_library() {
	mkdir build
	cp -a "$TOP"/{Makefile,scripts,tools,include} .
	cp -a "$TOP/build/obj" build
	make -s build/rtla WITHOUT='libbpf libdw libtracecmd libkmod libcpupower'
	readelf -d build/rtla >needs
	has needs libjansson
	lacks needs 'libbpf|libdw|libtracecmd|libkmod|libcpupower'
	exits 0 build/rtla info
	has out '^bpf .* no: this rtla was built without libbpf$'
	printf '\027\010\104tracing6' >trace.dat
	exits 1 build/rtla osnoise why -i trace.dat
	has err 'built without libtracecmd'
	exits 0 build/rtla osnoise top -q --source user -c 0 -d 10ms
}

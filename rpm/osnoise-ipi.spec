# SPDX-License-Identifier: GPL-2.0
# scripts/make-rpm fills in the version. The package names are those of Fedora and RHEL.

Name:           osnoise-ipi
Version:        %{rtla_version}
Release:        1%{?dist}
Summary:        Measure the time that isolated CPUs lose, IPIs included
License:        GPL-2.0-only
Source0:        %{name}-%{version}.tar.gz
ExclusiveArch:  x86_64 aarch64

BuildRequires:  gcc, make, clang, pkgconf-pkg-config, python3-docutils
BuildRequires:  pkgconfig(libtracefs) >= 1.6, pkgconfig(libtraceevent) >= 1.7, pkgconfig(jansson) >= 2.13
BuildRequires:  pkgconfig(libbpf) >= 1.1, pkgconfig(libdw), pkgconfig(libkmod), pkgconfig(libtracecmd)
BuildRequires:  kernel-tools-libs-devel
# rtla opens libkmod only when it needs it, so rpm does not find this by itself.
Requires:       libkmod.so.2()(64bit)
Conflicts:      rtla

%description
The rtla command shows how much time each CPU loses, and counts the causes:
hardware, NMIs, IRQs, softirqs, threads and inter-processor interrupts. With
BPF it needs no module, and names the unit, program and line behind each.

It takes the place of the rtla package.

%prep
%setup -q

%build
%make_build all man CFLAGS="%{optflags}" LDFLAGS="%{?build_ldflags}"

%install
%make_install install-service PREFIX=%{_prefix} PLUGIN_DIR=%{_libdir}/traceevent/plugins

%files
%license LICENSE
%doc README.md Documentation/*.rst
%{_bindir}/rtla
%{_bindir}/osnoise
%{_bindir}/hwnoise
%{_bindir}/timerlat
%{_libdir}/traceevent/plugins/plugin_osnoise.so
%{_datadir}/bash-completion/completions/*
%{_datadir}/rtla
%{_prefix}/lib/systemd/system/rtla-monitor.service
%config(noreplace) /etc/default/rtla-monitor
%{_mandir}/man1/*

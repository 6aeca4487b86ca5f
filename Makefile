# SPDX-License-Identifier: GPL-2.0
# README.md lists the targets.

PREFIX     ?= /usr/local
PLUGIN_DIR ?= $(PREFIX)/lib/traceevent/plugins
UNIT_DIR   ?= $(PREFIX)/lib/systemd/system
KDIR       ?= /lib/modules/$(shell uname -r)/build
VERSION    := $(shell sed -n 's/.*RTLA_VERSION "\(.*\)"/\1/p' tools/rtla/version.h)

CFLAGS   ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wmissing-prototypes -Wstrict-prototypes \
	    -Wno-unused-parameter -Wno-missing-field-initializers

CLANG    ?= clang
# The optional libraries to do without, besides those that are missing
WITHOUT  ?=
LEFT_OUT_LIST := build/without

find_libraries = CC='$(CC)' CLANG='$(CLANG)' scripts/find-libraries
MISSING       := $(shell $(find_libraries) $(WITHOUT))
OPTIONAL      := $(filter-out $(MISSING),libbpf libdw libtracecmd libkmod libcpupower)

# What needs each of them. If it is missing, the file of its name in without/ is built instead.
SRC_libbpf      := bpf/%.c recorder/bpf.c recorder/bpf_%.c sampler/bpf.c sampler/bpf_%.c
SRC_libdw       := recorder/objects.c recorder/unwind.c
SRC_libtracecmd := recorder/dat.c recorder/dat_check.c
SRC_libkmod     := sampler/module_loader.c
SRC_libcpupower := machine/idle_states.c

# Not expanded until a recipe needs them: "make run" installs the libraries first.
LIBRARIES   = libtracefs jansson $(filter-out libcpupower,$(OPTIONAL))
LIB_CFLAGS  = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(LIBRARIES)))
RTLA_CFLAGS = -std=gnu11 -D_GNU_SOURCE -Itools/rtla -Iinclude $(LIB_CFLAGS) $(WARNINGS)
RTLA_LIBS   = $(shell pkg-config --libs $(PKG_CONFIG_FLAGS) $(LIBRARIES:libkmod=)) \
	      $(if $(filter libdw,$(OPTIONAL)),-lelf) $(if $(filter libcpupower,$(OPTIONAL)),-lcpupower) -lm -ldl

PLUGIN_SRC := tools/rtla/plugin/plugin_osnoise.c
LEFT_OUT   := $(addprefix tools/rtla/,without/% $(foreach library,$(MISSING),$(SRC_$(library))))
RTLA_SRC   := $(filter-out $(PLUGIN_SRC) $(LEFT_OUT),$(wildcard tools/rtla/*.c tools/rtla/*/*.c)) \
	      $(MISSING:%=tools/rtla/without/%.c)
RTLA_OBJ   := $(RTLA_SRC:%.c=build/obj/%.o)
LINKS      := build/osnoise build/hwnoise build/timerlat
MAN        := $(patsubst Documentation/man/%.rst,build/man/%.1,$(wildcard Documentation/man/rtla*.rst))

all: build/rtla $(LINKS) build/plugin_osnoise.so

# The list of missing libraries. It is rewritten, and rtla linked again, only if it changes.
$(LEFT_OUT_LIST): FORCE
	@mkdir -p $(@D)
	@$(find_libraries) --explain $(WITHOUT) >$@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi

# Linux 5.10 has no atomic exchange, which only arm64 needs.
BPF_CFLAGS = -target bpf -O2 -g -Wall -Itools/rtla -Iinclude -fdebug-compilation-dir=. \
	     $(if $(filter aarch64%,$(shell $(CC) -dumpmachine)),-mcpu=v3,-mcpu=v2 -D__TARGET_ARCH_x86) \
	     $(shell pkg-config --cflags libbpf) -idirafter /usr/include/$(shell gcc -print-multiarch)

build/probes.bpf.o: tools/rtla/bpf/kernel/probes.c | $(LEFT_OUT_LIST)
	$(CLANG) $(BPF_CFLAGS) -MMD -MP -c -o $@ $<

$(foreach kind,obj unit fuzz,build/$(kind)/tools/rtla/bpf/probes.o): build/probes.bpf.o

build/obj/%.o: %.c | $(LEFT_OUT_LIST)
	@mkdir -p $(@D)
	$(CC) $(RTLA_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

build/rtla: $(RTLA_OBJ) $(LEFT_OUT_LIST)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(RTLA_OBJ) $(RTLA_LIBS)

# Debian has no static libraries for these three.
static:
	@$(MAKE) build/static/rtla WITHOUT='libtracecmd libkmod libcpupower $(WITHOUT)' \
		LEFT_OUT_LIST=build/static/without PKG_CONFIG_FLAGS=--static

# The linker warns of dlopen() in libtraceevent and libdw, for plugins that rtla never loads.
build/static/rtla: $(RTLA_OBJ) $(LEFT_OUT_LIST)
	$(CC) $(CFLAGS) $(LDFLAGS) -static -s -o $@ $(RTLA_OBJ) $(RTLA_LIBS)

$(LINKS): build/rtla
	ln -sf rtla $@

build/plugin_osnoise.so: $(PLUGIN_SRC) | $(LEFT_OUT_LIST)
	@mkdir -p $(@D)
	$(CC) $(RTLA_CFLAGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -shared -fPIC -o $@ $< -ltraceevent

man: $(MAN)

build/man/%.1: Documentation/man/%.rst $(wildcard Documentation/man/*.txt)
	@mkdir -p $(@D)
	rst2man --strict $< $@

series:
	$(if $(KERNEL_SRC),,$(error usage: make series KERNEL_SRC=DIR))
	scripts/make-series '$(KERNEL_SRC)' build/series

# Stopping here, before kbuild runs, leaves the reason as the only line of output.
unfit = $(shell kernel/compat/check-kernel '$(KDIR)' 2>&1)

module:
	$(if $(wildcard $(KDIR)/Makefile),$(if $(unfit),$(error $(unfit))))
	ko=$$(scripts/build-module '$(KDIR)' build/module) && cp "$$ko" build/

DATA           = $(addprefix tools/rtla/,json/result.schema.json monitor/log.schema.json monitor/alerts.yml)
BIN_DIR        = $(DESTDIR)$(PREFIX)/bin
MAN_DIR        = $(DESTDIR)$(PREFIX)/share/man/man1
COMPLETION_DIR = $(DESTDIR)$(PREFIX)/share/bash-completion/completions
DATA_DIR       = $(DESTDIR)$(PREFIX)/share/rtla
# DKMS looks only there, whatever the prefix.
DKMS_DIR       = $(DESTDIR)/usr/src/osnoise-ipi-$(VERSION)

install: all man
	install -D -t '$(BIN_DIR)' build/rtla
	install -Dm644 -t '$(MAN_DIR)' $(MAN)
	install -Dm644 -t '$(DESTDIR)$(PLUGIN_DIR)' build/plugin_osnoise.so
	install -Dm644 -t '$(DATA_DIR)' $(DATA)
	install -Dm644 tools/rtla/completion.bash '$(COMPLETION_DIR)/rtla'
	for link in $(notdir $(LINKS)); do \
		ln -sf rtla '$(BIN_DIR)'/$$link && ln -sf rtla '$(COMPLETION_DIR)'/$$link || exit; \
	done
	ln -sf rtla-osnoise-top.1 '$(MAN_DIR)/osnoise.1'
	ln -sf rtla-timerlat.1 '$(MAN_DIR)/timerlat.1'
	ln -sf rtla-hwnoise.1 '$(MAN_DIR)/hwnoise.1'

SERVICE  = $(DESTDIR)$(UNIT_DIR)/rtla-monitor.service
SETTINGS = $(DESTDIR)/etc/default/rtla-monitor

install-service:
	sed 's,@BIN@,$(PREFIX)/bin,' tools/rtla/monitor/rtla-monitor.service | install -Dm644 /dev/stdin '$(SERVICE)'
	test -e '$(SETTINGS)' || install -Dm644 tools/rtla/monitor/rtla-monitor.default '$(SETTINGS)'

install-dkms:
	scripts/module-sources '$(DKMS_DIR)'
	sed s/@VERSION@/$(VERSION)/ kernel/dkms.conf >'$(DKMS_DIR)/dkms.conf'

uninstall:
	rm -f $(foreach name,rtla $(notdir $(LINKS)),'$(BIN_DIR)/$(name)' '$(COMPLETION_DIR)/$(name)')
	rm -f $(foreach page,$(notdir $(MAN) $(LINKS:=.1)),'$(MAN_DIR)/$(page)')
	rm -f $(foreach file,$(notdir $(DATA)),'$(DATA_DIR)/$(file)') '$(SERVICE)'
	rm -rf '$(DESTDIR)$(PLUGIN_DIR)/plugin_osnoise.so' '$(DKMS_DIR)'

deb:
	@scripts/install-packages build deb
	scripts/make-deb build

rpm:
	@scripts/install-packages build rpm
	scripts/make-rpm build

# The tests get their own copy of rtla's code, built with the sanitizers.
KERNEL_SHIM := -Itests/unit/kernel -Ikernel/trace/osnoise
UNIT_CFLAGS := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all $(KERNEL_SHIM)
UNIT_SRC    := $(wildcard tests/unit/*.c)
UNIT_OBJ    := $(patsubst %.c,build/unit/%.o,$(UNIT_SRC) $(filter-out %/main.c,$(RTLA_SRC)))

build/unit/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(RTLA_CFLAGS) $(UNIT_CFLAGS) -MMD -MP -c -o $@ $<

build/unit-tests: $(UNIT_OBJ)
	$(CC) $(UNIT_CFLAGS) -o $@ $^ $(RTLA_LIBS) -lcmocka -Wl,--wrap=monotonic_ns,--wrap=sched_getcpu

build/asan/rtla: $(patsubst %.c,build/unit/%.o,$(RTLA_SRC) tests/sanitizers.c)
	@mkdir -p $(@D)
	$(CC) $(UNIT_CFLAGS) -o $@ $^ $(RTLA_LIBS)
	for link in $(notdir $(LINKS)); do ln -sf rtla $(@D)/$$link; done

FUZZ_OBJ := $(patsubst %.c,build/fuzz/%.o,tests/fuzz/targets.c $(filter-out %/main.c,$(RTLA_SRC)))

build/fuzz/%.o: %.c
	@mkdir -p $(@D)
	clang $(RTLA_CFLAGS) $(UNIT_CFLAGS) -fsanitize=fuzzer-no-link -MMD -MP -c -o $@ $<

build/fuzzer: $(FUZZ_OBJ)
	clang $(UNIT_CFLAGS) -fsanitize=fuzzer -o $@ $^ $(RTLA_LIBS)

GUEST_SRC := $(wildcard tests/vm/programs/*.c)

build/guest/%: tests/vm/programs/%.c
	@mkdir -p $(@D)
	$(CC) $(RTLA_CFLAGS) $(CFLAGS) -o $@ $<

BENCH_PROGRAMS := $(patsubst tests/bench/programs/%.c,build/bench/%,$(wildcard tests/bench/programs/*.c))

build/bench/%: tests/bench/programs/%.c $(filter-out %/main.o,$(RTLA_OBJ))
	@mkdir -p $(@D)
	$(CC) $(RTLA_CFLAGS) $(KERNEL_SHIM) $(CFLAGS) -o $@ $(filter %.c %.o,$^) $(RTLA_LIBS)

build/bench/events: RTLA_LIBS += -Wl,--wrap=probes_run
build/bench/month: tests/unit/simulation.h
build/bench/kernel-gaps: kernel/trace/osnoise/spin.h

$(foreach kind,obj unit fuzz,build/$(kind)/tools/rtla/output/explorer.o): tools/rtla/output/explorer.js

host-test-programs: all build/unit-tests build/asan/rtla

test-programs: host-test-programs $(GUEST_SRC:tests/vm/programs/%.c=build/guest/%)

# prepare GROUPS TARGET: install the packages, then build with them.
prepare = @scripts/install-packages build vm $(1) && $(MAKE) -s -j$$(nproc) $(2)

run:
	$(call prepare,,all)
	@scripts/vm-run $(ARGS)

shell:
	$(call prepare,kernel,all)
	@scripts/vm-shell

practice:
	$(call prepare,practice,all build/guest/workload build/guest/two-callers)
	@scripts/vm-practice

check:
	@scripts/install-packages build test && $(MAKE) -s -j$$(nproc) host-test-programs
	@tests/run --check

test:
	$(call prepare,kernel deb rpm static test,test-programs)
	@tests/run $(TESTS)

test-all:
	$(call prepare,kernel deb rpm static test,test-programs)
	@tests/run --all

bench:
	$(call prepare,kernel test bench,all $(BENCH_PROGRAMS))
	@tests/bench/run $(PARTS)

lint:
	$(call prepare,kernel test lint,man)
	@$(MAKE) -s lint-sources

# The flags depend on the libraries, which the step before may have installed.
lint-sources:
	@scripts/lint '$(RTLA_CFLAGS)' '$(UNIT_CFLAGS)' '$(BPF_CFLAGS)'

clean:
	rm -rf build

.PHONY: all static man series module install install-service install-dkms uninstall deb rpm FORCE
.PHONY: host-test-programs test-programs run shell practice check test test-all bench lint lint-sources clean
.DELETE_ON_ERROR:

-include $(RTLA_OBJ:.o=.d) $(UNIT_OBJ:.o=.d) $(FUZZ_OBJ:.o=.d) build/unit/tools/rtla/main.d build/probes.bpf.d

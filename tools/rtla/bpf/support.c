// SPDX-License-Identifier: GPL-2.0
/* Finding out whether this kernel will run the probes, and what it offers them. */
#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <linux/capability.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "bpf/support.h"
#include "machine/process.h"
#include "util/file.h"

#define KERNEL_BTF	"/sys/kernel/btf/vmlinux"
#define LOCKDOWN	"/sys/kernel/security/lockdown"

/* The kernel gives its first namespaces these inode numbers. */
#define HOST_PID_NAMESPACE	0xeffffffcU
#define HOST_TIME_NAMESPACE	0xeffffffaU
#define HOST_USER_NAMESPACE	0xeffffffdU

static bool in_namespace(const char *path, ino_t inode)
{
	struct stat status;

	return stat(path, &status) || status.st_ino == inode;
}

static bool is_privileged(void)
{
	return in_namespace("/proc/self/ns/user", HOST_USER_NAMESPACE) &&
	       (has_capability(CAP_SYS_ADMIN) ||
		(has_capability(CAP_BPF) && has_capability(CAP_PERFMON)));
}

/* A seccomp filter or a security module shows only when it refuses. */
static char *try_bpf(void)
{
	int fd = bpf_map_create(BPF_MAP_TYPE_RINGBUF, NULL, 0, 0, (uint32_t)getpagesize(), NULL);

	if (fd >= 0) {
		close(fd);
		return NULL;
	}
	if (errno == EINVAL)
		return xformat("the kernel's BPF is older than that of Linux 5.10");
	return xformat("the kernel refuses bpf(): %s", strerror(errno));
}

char *bpf_obstacle(bool prepare)
{
	if (access(KERNEL_BTF, R_OK))
		return xformat("the kernel has no BTF (CONFIG_DEBUG_INFO_BTF)");
	if (!is_privileged())
		return xformat("it needs root, or CAP_BPF and CAP_PERFMON");
	if (file_has(LOCKDOWN, "[confidentiality]") ||
	    (access(LOCKDOWN, F_OK) && file_has("/proc/cmdline", "lockdown=confidentiality")))
		return xformat("lockdown=confidentiality forbids BPF to read the kernel's memory");
	/* The probes see the host's PIDs and the host's clock. */
	if (!in_namespace("/proc/self/ns/pid", HOST_PID_NAMESPACE) ||
	    !in_namespace("/proc/self/ns/time", HOST_TIME_NAMESPACE))
		return xformat("it needs the host's PID and time namespaces");
	return prepare ? try_bpf() : NULL;
}

bool kernel_is_realtime(void)
{
	struct utsname kernel;

	return !uname(&kernel) && strstr(kernel.version, "PREEMPT_RT");
}

enum variable { RUN_QUEUES, CALL_QUEUE, PREEMPT_COUNT, HOT_VARIABLES, VARIABLES };

/* The offsets of per-CPU variables, each plus one, so that 0 is unknown. */
static void note_variable(int64_t *offsets, const char *name, uint64_t offset)
{
	static const char * const names[VARIABLES] = {
		"runqueues", "call_single_queue", "__preempt_count", "pcpu_hot",
	};

	for (int i = 0; i < VARIABLES; i++) {
		if (!strcmp(name, names[i]))
			offsets[i] = (int64_t)(offset + 1);
	}
}

/* Older versions of pahole put no variables into the BTF. kallsyms shows them to root. */
static void find_variables_in_kallsyms(int64_t *offsets)
{
	FILE *file = fopen("/proc/kallsyms", "re");
	char line[BUFSIZ];

	while (file && !(offsets[RUN_QUEUES] && offsets[CALL_QUEUE] && offsets[PREEMPT_COUNT]) &&
	       fgets(line, sizeof(line), file)) {
		char *type;
		uint64_t address = strtoull(line, &type, 16);

		if (address && strlen(type) > 3)
			note_variable(offsets, trim(type + 3), address);
	}
	if (file)
		fclose(file);
}

static void find_variables(const struct btf *btf, int64_t *offsets)
{
	int id = btf__find_by_name_kind(btf, ".data..percpu", BTF_KIND_DATASEC);
	const struct btf_type *section = id > 0 ? btf__type_by_id(btf, (uint32_t)id) : NULL;

	for (int i = 0; section && i < btf_vlen(section); i++) {
		const struct btf_var_secinfo *entry = &btf_var_secinfos(section)[i];

		note_variable(offsets,
			      btf__name_by_offset(btf, btf__type_by_id(btf, entry->type)->name_off),
			      entry->offset);
	}
	if (!offsets[RUN_QUEUES])
		find_variables_in_kallsyms(offsets);
	/* From Linux 6.2 to 6.14 the count follows the current task's pointer in this structure. */
	if (!offsets[PREEMPT_COUNT] && offsets[HOT_VARIABLES])
		offsets[PREEMPT_COUNT] = offsets[HOT_VARIABLES] + (int64_t)sizeof(void *);
}

static bool has_type(const struct btf *btf, const char *name, uint32_t kind)
{
	return btf__find_by_name_kind(btf, name, kind) > 0;
}

static int64_t from_run_queue(const int64_t *offsets, enum variable variable)
{
	return offsets[variable] && offsets[RUN_QUEUES] ? offsets[variable] - offsets[RUN_QUEUES] :
							  0;
}

struct bpf_support bpf_support_read(void)
{
	struct btf *btf = btf__parse_raw(KERNEL_BTF);
	struct bpf_support support = { 0 };
	int64_t offsets[VARIABLES] = { 0 };

	if (!btf)
		return support;
	support.call_events = has_type(btf, "btf_trace_csd_queue_cpu", BTF_KIND_TYPEDEF);
	support.send_events = has_type(btf, "btf_trace_ipi_send_cpu", BTF_KIND_TYPEDEF);
	support.send_functions = !support.call_events &&
				 has_type(btf, "native_send_call_func_single_ipi", BTF_KIND_FUNC);
	support.names_addresses = has_type(btf, "btf_bpf_snprintf", BTF_KIND_TYPEDEF);

	/* Linux 7.3 has put a count of disabled interrupts into the bits that these had. */
	support.interrupt_mask = has_type(btf, "_local_interrupt_enable", BTF_KIND_FUNC) ?
				 0x7f000000 : 0x00ff0000;

	/* A task leads to its run queue only with CONFIG_FAIR_GROUP_SCHED, which has this. */
	if (has_type(btf, "init_tg_cfs_entry", BTF_KIND_FUNC))
		find_variables(btf, offsets);
	support.preempt_count_offset = from_run_queue(offsets, PREEMPT_COUNT);
	support.call_queue_offset = support.call_events ? 0 : from_run_queue(offsets, CALL_QUEUE);
	btf__free(btf);
	return support;
}

// SPDX-License-Identifier: GPL-2.0
/* Reading this machine's name, kernel, CPU model and hypervisor. */
#include <string.h>
#include <sys/utsname.h>

#include "machine/host.h"
#include "model/tlb.h"
#include "util/file.h"

#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>

#define HYPERVISOR_BIT	BIT(31)
#define HYPERVISOR_LEAF	0x40000000
#define BRAND_LEAF	0x80000002

/* Not from /proc/cpuinfo: on some kernels, reading that sends an IPI to every CPU. */
static char *cpu_model(void)
{
	unsigned int brand[13] = { 0 };

	for (unsigned int i = 0, *at = brand; i < 3; i++, at += 4) {
		if (!__get_cpuid(BRAND_LEAF + i, at, at + 1, at + 2, at + 3))
			return NULL;
	}
	return xformat("%s", (char *)brand);
}

char *cpuid_hypervisor(void)
{
	static const char * const names[][2] = {
		{ "KVMKVMKVM", "kvm" }, { "TCGTCGTCGTCG", "qemu" }, { "Microsoft Hv", "hyper-v" },
		{ "VMwareVMware", "vmware" }, { "XenVMMXenVMM", "xen" },
	};
	unsigned int a = 0, b = 0, c = 0, d = 0, signature[4] = { 0 };

	if (!__get_cpuid(1, &a, &b, &c, &d) || !(c & HYPERVISOR_BIT))
		return xformat("none");

	__cpuid(HYPERVISOR_LEAF, a, signature[0], signature[1], signature[2]);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (!strcmp((char *)signature, names[i][0]))
			return xformat("%s", names[i][1]);
	}
	return xformat("%s", *signature ? (char *)signature : "other");
}

static struct cpuid_leaf read_cpuid(uint32_t number)
{
	struct cpuid_leaf leaf;

	__cpuid(number, leaf.eax, leaf.ebx, leaf.ecx, leaf.edx);
	return leaf;
}
#else
#define read_cpuid	NULL

static char *cpu_model(void)
{
	AUTO_FREE char *midr =
		file_read("/sys/devices/system/cpu/cpu0/regs/identification/midr_el1");

	return midr ? xformat("MIDR %s", midr) : NULL;
}

char *cpuid_hypervisor(void)
{
	return NULL;
}
#endif

/* Xen names itself in sysfs. It may be unable to intercept the CPUID of a PV guest's process. */
static char *hypervisor(void)
{
	return file_read("/sys/hypervisor/type") ?: cpuid_hypervisor();
}

static char *tidy(char *text)
{
	char *copy = text ? printable(xformat("%s", trim(text))) : NULL;

	free(text);
	return copy;
}

static char *tlb_flush(const struct utsname *machine)
{
	AUTO_FREE char *xen_guest_type = tidy(file_read("/sys/hypervisor/guest_type"));
	const char *method = tlb_flush_method(&(struct tlb_machine) {
		machine->machine, machine->release, xen_guest_type, read_cpuid });

	return method ? xformat("%s", method) : NULL;
}

void host_read(struct host *host)
{
	struct utsname machine;

	uname(&machine);
	*host = (struct host) { {
		[HOST_NAME] = tidy(xformat("%s", machine.nodename)),
		[HOST_KERNEL] = tidy(xformat("%s", machine.release)),
		[HOST_ARCH] = tidy(xformat("%s", machine.machine)),
		[HOST_BOOT_OPTIONS] = tidy(file_read("/proc/cmdline")),
		[HOST_CPU_MODEL] = tidy(cpu_model()),
		[HOST_HYPERVISOR] = tidy(hypervisor()),
		[HOST_TLB_FLUSH] = tlb_flush(&machine),
	} };
}

bool kernel_is_at_least(const char *version)
{
	struct utsname kernel;

	return !uname(&kernel) && strverscmp(kernel.release, version) >= 0;
}

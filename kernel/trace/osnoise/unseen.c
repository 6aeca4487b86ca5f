// SPDX-License-Identifier: GPL-2.0
/*
 * What takes a CPU with no kernel code running, and owns up to it afterwards: a
 * hypervisor's steal clock, and the count of SMIs. Both are read on the CPU
 * itself, with interrupts off, so neither needs an IPI.
 */
#include <linux/cc_platform.h>
#include <linux/jump_label.h>
#include <linux/mm.h>
#include <linux/sched/cputime.h>
#include <linux/smp.h>

#include "osnoise.h"

#ifdef CONFIG_X86
#include <asm/kvm_para.h>
#include <asm/msr.h>

static bool msr_read(u32 msr, u64 *value)
{
	u32 low, high;

	if (rdmsr_safe(msr, &low, &high))
		return false;
	*value = (u64)high << 32 | low;
	return true;
}

static bool smis_read(u64 *count)
{
	return msr_read(MSR_SMI_COUNT, count);
}
#else
static bool smis_read(u64 *count)
{
	return false;
}
#endif

#if defined(MODULE) && defined(CONFIG_X86)
/* The paravirtual clock is not exported, but KVM tells where the kernel keeps its record. */
static bool steal_open(struct osnoise_unseen *unseen)
{
	u64 address;

	if (!boot_cpu_has(X86_FEATURE_HYPERVISOR) || cc_platform_has(CC_ATTR_GUEST_MEM_ENCRYPT) ||
	    !msr_read(MSR_KVM_STEAL_TIME, &address) || !(address & KVM_MSR_ENABLED))
		return false;

	unseen->record = __va(address & KVM_STEAL_VALID_BITS);
	return virt_addr_valid(unseen->record);
}

static u64 steal_read(const struct osnoise_unseen *unseen)
{
	const struct kvm_steal_time *record = unseen->record;
	u32 version;
	u64 steal;

	/* The host writes it only while this CPU is stopped. */
	do {
		version = READ_ONCE(record->version);
		steal = READ_ONCE(record->steal);
	} while (version != READ_ONCE(record->version));
	return steal;
}
#elif !defined(MODULE) && defined(CONFIG_PARAVIRT)
static bool steal_open(struct osnoise_unseen *unseen)
{
	return static_key_enabled(&paravirt_steal_enabled);
}

static u64 steal_read(const struct osnoise_unseen *unseen)
{
	return paravirt_steal_clock(smp_processor_id());
}
#else
static bool steal_open(struct osnoise_unseen *unseen)
{
	return false;
}

static u64 steal_read(const struct osnoise_unseen *unseen)
{
	return 0;
}
#endif

/* Count from now. Returns the OSNOISE_SAW_* that can be known here. */
unsigned int osnoise_unseen_open(struct osnoise_unseen *unseen)
{
	*unseen = (struct osnoise_unseen) { };
	if (smis_read(&unseen->smis))
		unseen->saw |= OSNOISE_SAW_SMIS;
	if (steal_open(unseen)) {
		unseen->saw |= OSNOISE_SAW_STEAL;
		unseen->steal_ns = steal_read(unseen);
	}
	return unseen->saw;
}

/* The SMIs since the last call. */
u32 osnoise_unseen_smis(struct osnoise_unseen *unseen)
{
	u64 before = unseen->smis;

	if (!(unseen->saw & OSNOISE_SAW_SMIS) || !smis_read(&unseen->smis))
		return 0;
	return (u32)(unseen->smis - before);
}

/*
 * How much of a gap that has just ended was stolen. What does not fit may have
 * been stolen since its end, so that is kept for the next gap, and no longer.
 */
u64 osnoise_unseen_steal(struct osnoise_unseen *unseen, u64 gap_ns)
{
	u64 now, fresh, stolen;

	if (!(unseen->saw & OSNOISE_SAW_STEAL))
		return 0;

	now = steal_read(unseen);
	fresh = now - min(now, unseen->steal_ns);
	stolen = min(gap_ns, fresh + unseen->spare_ns);
	unseen->steal_ns = now;
	unseen->spare_ns = fresh - min(fresh, gap_ns);
	return stolen;
}

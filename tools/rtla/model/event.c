// SPDX-License-Identifier: GPL-2.0
/* What the names in an event stand for. */
#include <string.h>

#include "model/event.h"

enum ipi_kind ipi_kind_of(const char *name)
{
	/* x86's vectors, arm64's one handler, and Xen's, which end in a CPU number. */
	static const struct {
		const char *name;
		enum ipi_kind kind;
	} ipis[] = {
		{ "reschedule", IPI_RESCHEDULE }, { "call_function", IPI_CALL },
		{ "call_function_single", IPI_CALL }, { "irq_work", IPI_SELF }, { "IPI", IPI_ANY },
		{ "resched", IPI_RESCHEDULE }, { "callfunc", IPI_CALL },
		{ "callfuncsingle", IPI_CALL }, { "irqwork", IPI_SELF },
	};
	size_t length = strcspn(name, "0123456789");

	for (size_t i = 0; i < ARRAY_SIZE(ipis); i++) {
		if (*name == *ipis[i].name && !strncmp(name, ipis[i].name, length) &&
		    !ipis[i].name[length])
			return ipis[i].kind;
	}
	return IPI_NONE;
}

struct event ipi_as_irq(const struct event *ipi)
{
	const char *kind = ipi->ipi.kind;
	struct event irq = *ipi;

	irq.kind = EVENT_IRQ;
	memset(&irq.context, 0, sizeof(irq.context));
	snprintf(irq.context.name, NAME_SIZE, "%s",
		 starts_with(kind, "resched") ? "reschedule" :
		 starts_with(kind, "call")    ? "call_function" :
		 starts_with(kind, "self")    ? "irq_work" : "IPI");
	return irq;
}

bool is_kernel_thread(const char *comm)
{
	static const char * const names[] = {
		"kworker/", "ksoftirqd/", "ktimers/", "ktimersoftd/", "migration/", "cpuhp/", "irq/",
		"irq_work/", "rcu_", "rcuc/", "rcub/", "rcuo", "watchdog/", "idle_inject/", "swapper",
		"<idle>", "kthreadd", "kswapd", "kcompactd", "khugepaged", "ksmd", "jbd2/",
	};
	/* The latency format cuts a name to this length. */
	size_t length = strlen(comm) == 8 ? 8 : COMM_SIZE;

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (!strncmp(comm, names[i], min_u64(strlen(names[i]), length)))
			return true;
	}
	return false;
}

bool is_sampler(const char *comm)
{
	return starts_with(comm, "osnoise/") || starts_with(comm, "timerlat/") ||
	       starts_with(comm, "timerlatu/") || starts_with(comm, "rtla-spin/");
}

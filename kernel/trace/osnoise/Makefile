# SPDX-License-Identifier: GPL-2.0

# Tracing the loop or the probes would be the largest noise of all.
ccflags-remove-$(CONFIG_FUNCTION_TRACER) += $(CC_FLAGS_FTRACE)

obj-$(CONFIG_OSNOISE_IPI) += osnoise_ipi.o

osnoise_ipi-y := files.o ipi.o lifecycle.o owner.o probes.o sampler.o
osnoise_ipi-y += settings.o stop.o threads.o totals.o tracer.o
osnoise_ipi-y += unseen.o watch.o workload.o
osnoise_ipi-$(CONFIG_TIMERLAT_TRACER) += timerlat.o timerlat_fd.o

/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that the tracer must know of older kernels, from 6.1.79 on. The build
 * includes this ahead of each file. A series for 7.0 or later leaves it out.
 */
#ifndef _OSNOISE_COMPAT_H
#define _OSNOISE_COMPAT_H

#include <linux/version.h>

/* These lack linux/cleanup.h. */
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 1, 79) || \
	(LINUX_VERSION_CODE >= KERNEL_VERSION(6, 2, 0) && \
	 LINUX_VERSION_CODE < KERNEL_VERSION(6, 5, 0))
#error "osnoise_ipi needs Linux 6.5 or later, or a 6.1 from 6.1.79 on"
#endif

#include <linux/cleanup.h>
#include <linux/cpu.h>
#include <linux/hrtimer.h>
#include <linux/kthread.h>
#include <linux/sched/task.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 5, 0)
/* The ipi_send_* and csd events do not exist yet. */
#define OSNOISE_SEES_SENDS	0
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 7, 0)
static inline void osnoise_kthread_stop_put(struct task_struct *task)
{
	kthread_stop(task);
	put_task_struct(task);
}

#define kthread_stop_put	osnoise_kthread_stop_put
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 10, 0)
#define osnoise_assign_str(field)	__assign_str(field, field)
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 11, 0)
/* Under a name of ours, as some stable kernels have this guard and some do not. */
DEFINE_LOCK_GUARD_0(osnoise_cpus, cpus_read_lock(), cpus_read_unlock())
#define class_cpus_read_lock_t			class_osnoise_cpus_t
#define class_cpus_read_lock_constructor	class_osnoise_cpus_constructor
#define class_cpus_read_lock_destructor		class_osnoise_cpus_destructor
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 12, 0) && !defined(OSNOISE_HAS_MOMENTARY_EQS)
#define rcu_momentary_eqs	rcu_momentary_dyntick_idle
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 13, 0)
static inline void osnoise_hrtimer_setup(struct hrtimer *timer,
					 enum hrtimer_restart (*function)(struct hrtimer *),
					 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}

#define hrtimer_setup		osnoise_hrtimer_setup
#endif

/* From 6.13, and in some real-time trees before. */
#ifndef TIF_NEED_RESCHED_LAZY
#define TIF_NEED_RESCHED_LAZY	TIF_NEED_RESCHED
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 17, 0)
#define system_dfl_wq		system_unbound_wq
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(7, 0, 0) && defined(CONFIG_PARAVIRT) && !defined(MODULE)
#include <asm/paravirt.h>
#endif

#endif /* _OSNOISE_COMPAT_H */

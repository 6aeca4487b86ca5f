// SPDX-License-Identifier: GPL-2.0
/*
 * The session: probes attached, and each chosen CPU that is online measured.
 *
 *          osnoise_start()            osnoise_restart(), hotplug
 *   off ------------------->  on  <-------------------------------.
 *       <-------------------     '--------------------------------'
 *           osnoise_end()
 *
 * Probes come first and go last, since patching them in sends hundreds of IPIs.
 * Callers hold osnoise_mutex.
 */
#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/smp.h>

#include "osnoise.h"

DEFINE_MUTEX(osnoise_mutex);
struct osnoise_session osnoise_session __read_mostly;

static enum cpuhp_state hotplug_state;

static void watch_this_cpu(void *c)
{
	osnoise_probes_open(c);
}

/* The probes watch all the time. Only timerlat has windows then, those of a user's task. */
static int cpu_begin_threadless(struct osnoise_cpu *c)
{
	int err = 0;

	if (osnoise_is_timerlat())
		err = osnoise_totals_prepare(c->cpu) ?: osnoise_session.sampler->prepare(c);
	return err ?: smp_call_function_single(c->cpu, watch_this_cpu, c, true);
}

static int cpu_begin(unsigned int cpu)
{
	struct osnoise_cpu *c = per_cpu_ptr(&osnoise_per_cpu, cpu);
	struct task_struct *workload = osnoise_is_timerlat() ? NULL : osnoise_workload_of(cpu);
	int err;

	c->ipi_hist = false;
	c->wants_stack = false;
	c->muted = 0;
	c->own = NULL;
	c->due = 0;
	c->saw = 0;
	c->held = osnoise_session.owned;
	c->quit = false;
	c->evicted = false;
	c->began = false;
	if (!osnoise_option(OSNOISE_OPT_WORKLOAD))
		return cpu_begin_threadless(c);

	err = osnoise_totals_prepare(cpu);
	if (!err && workload)
		err = osnoise_watch_attach(c, workload);
	err = err ?: osnoise_thread_create(c);
	if (err)
		osnoise_watch_detach(c);
	return err;
}

/* Undoes cpu_begin(), whichever way it went, and is harmless where it did not run. */
static void cpus_end(const struct cpumask *cpus)
{
	unsigned int cpu;

	osnoise_threads_destroy(cpus);
	for_each_cpu(cpu, cpus) {
		struct osnoise_cpu *c = per_cpu_ptr(&osnoise_per_cpu, cpu);

		if (osnoise_session.sampler->dismiss)
			osnoise_session.sampler->dismiss(c);
		osnoise_watch_detach(c);
		WRITE_ONCE(c->sampling, false);
	}
}

static void session_drop_cpus(void)
{
	osnoise_threads_pause();
	cpus_end(cpu_online_mask);
	cpumask_clear(&osnoise_session.cpus);
	osnoise_threads_resume();
}

/* On failure no CPU is measured. */
static int session_take_cpus(void)
{
	unsigned int cpu;
	int err = 0;

	WRITE_ONCE(osnoise_session.options, osnoise_settings.options);
	cpumask_and(&osnoise_session.cpus, &osnoise_cpus, cpu_possible_mask);

	if (osnoise_session.sampler->begin)
		osnoise_session.sampler->begin();

	/* Making one thread must not be noise to another. */
	osnoise_threads_pause();
	for_each_cpu_and(cpu, &osnoise_session.cpus, cpu_online_mask) {
		err = cpu_begin(cpu);
		if (err) {
			session_drop_cpus();
			break;
		}
	}
	osnoise_threads_resume();
	osnoise_owner_notify();
	return err;
}

int osnoise_start(const struct osnoise_sampler *sampler)
{
	int err;

	lockdep_assert_held(&osnoise_mutex);

	if (osnoise_session.sampler)
		return osnoise_session.sampler == sampler ? 0 : -EBUSY;

	err = osnoise_probes_attach();
	if (err)
		return err;

	cpus_read_lock();
	WRITE_ONCE(osnoise_session.sampler, sampler);
	err = session_take_cpus();
	if (err)
		WRITE_ONCE(osnoise_session.sampler, NULL);
	cpus_read_unlock();

	if (err)
		osnoise_probes_detach();
	return err;
}

void osnoise_end(void)
{
	lockdep_assert_held(&osnoise_mutex);

	if (!osnoise_session.sampler)
		return;

	cpus_read_lock();
	session_drop_cpus();
	WRITE_ONCE(osnoise_session.sampler, NULL);
	cpus_read_unlock();

	osnoise_probes_detach();
	osnoise_owner_notify();
}

/* Apply a change of the CPUs or the options. */
int osnoise_restart(void)
{
	lockdep_assert_held(&osnoise_mutex);

	if (!osnoise_session.sampler)
		return 0;

	guard(cpus_read_lock)();
	session_drop_cpus();
	return session_take_cpus();
}

static bool is_measured(unsigned int cpu)
{
	return cpu_online(cpu) && cpumask_test_cpu(cpu, &osnoise_session.cpus);
}

static bool takes_workloads(unsigned int cpu)
{
	return is_measured(cpu) && !osnoise_is_timerlat();
}

/* These two enclose a change to how one CPU is measured, under cpus_read_lock(). */
void osnoise_cpu_suspend(unsigned int cpu)
{
	osnoise_threads_pause();
	if (takes_workloads(cpu))
		cpus_end(cpumask_of(cpu));
}

int osnoise_cpu_resume(unsigned int cpu)
{
	int err = takes_workloads(cpu) ? cpu_begin(cpu) : 0;

	osnoise_threads_move_watchers();
	osnoise_threads_resume();
	osnoise_owner_notify();
	return err;
}

/* Start the totals afresh, and the histograms in the shape that is now set. */
int osnoise_clear(void)
{
	unsigned int cpu;
	int err = 0;

	lockdep_assert_held(&osnoise_mutex);
	guard(cpus_read_lock)();

	osnoise_threads_pause();
	osnoise_totals_clear();
	for_each_online_cpu(cpu) {
		if (per_cpu(osnoise_per_cpu, cpu).task ||
		    (is_measured(cpu) && osnoise_is_timerlat()))
			err = osnoise_totals_prepare(cpu) ?: err;
	}
	osnoise_threads_resume();
	return err;
}

static int osnoise_cpu_online(unsigned int cpu)
{
	int err;

	if (!cpumask_test_cpu(cpu, &osnoise_session.cpus))
		return 0;

	/* Not a reason to keep the CPU offline. */
	err = cpu_begin(cpu);
	if (err) {
		pr_err("osnoise: cannot measure CPU %u: %pe\n", cpu, ERR_PTR(err));
		osnoise_taint("a CPU came online and could not be measured");
	}
	osnoise_owner_notify();
	return 0;
}

/* The scheduler has pushed the sampler off the CPU by now, which closed its window. */
static int osnoise_cpu_offline(unsigned int cpu)
{
	osnoise_threads_move_watchers();
	if (!cpumask_test_cpu(cpu, &osnoise_session.cpus))
		return 0;

	cpus_end(cpumask_of(cpu));
	osnoise_totals_mishap(cpu, OSNOISE_OFFLINED);
	osnoise_owner_notify();
	return 0;
}

int __init osnoise_init(void)
{
	unsigned int cpu;
	int state;

	for_each_possible_cpu(cpu)
		per_cpu(osnoise_per_cpu, cpu).cpu = cpu;
	cpumask_copy(&osnoise_cpus, cpu_possible_mask);
	osnoise_totals_init();

	state = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "trace/osnoise:online",
					  osnoise_cpu_online, osnoise_cpu_offline);
	if (state < 0)
		return state;
	hotplug_state = state;
	return 0;
}

void osnoise_exit(void)
{
	osnoise_probes_exit();
	cpuhp_remove_state_nocalls(hotplug_state);
}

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
 */
#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/sched/task.h>
#include <linux/smp.h>

#include "context.h"
#include "epoch.h"
#include "frontend.h"
#include "histogram.h"
#include "ipi.h"
#include "lifecycle.h"
#include "notify.h"
#include "probes.h"
#include "settings.h"
#include "threads.h"
#include "totals.h"
#include "workload.h"

static enum cpuhp_state hotplug_state;

/*
 * Most of the probes only time what the others count, or name the senders in ipi_noise. An owner's
 * run does without those until they are wanted. Once attached they stay, as a context may be open.
 */
static unsigned long probes_wanted(bool workloads)
{
	unsigned long attached = osnoise_probes_in_use(), uses = BIT(OSNOISE_FOR_COUNTS);
	bool by_hand = !osnoise_session.owned;

	if (osnoise_session.valid & OSNOISE_VALID_SENDS)
		uses |= BIT(OSNOISE_FOR_SENDS);
	if ((attached & BIT(OSNOISE_FOR_DURATIONS)) || by_hand || workloads ||
	    osnoise_settings.hist_ipi_only || osnoise_timed_events_enabled())
		uses |= BIT(OSNOISE_FOR_DURATIONS);
	if ((attached & BIT(OSNOISE_FOR_CALLS)) || by_hand || osnoise_ipi_event_enabled())
		uses |= BIT(OSNOISE_FOR_CALLS) | BIT(OSNOISE_FOR_SENDS);
	if (workloads)
		uses |= BIT(OSNOISE_FOR_WORKLOADS);
	if (workloads && osnoise_settings.workload_syscalls)
		uses |= BIT(OSNOISE_FOR_SYSCALLS);
	return uses;
}

/* Counting a broadcast costs its sender an atomic operation for each measured CPU. */
static bool sends_wanted(void)
{
	return !osnoise_session.ignore_sends || !OSNOISE_ARCH_HAS_ARRIVALS ||
	       trace_osnoise_sample_enabled();
}

/* A real-time sampler could starve what this waits for: the hotplug lock's holder, or SRCU. */
static int update_probes(bool workloads)
{
	unsigned long uses = probes_wanted(workloads);
	int err;

	if (!osnoise_session.sampler || uses == osnoise_probes_in_use())
		return 0;

	osnoise_ban_sampling();
	err = osnoise_probes_set(uses);
	osnoise_allow_sampling();
	return err;
}

/* Follow a change of the workloads or the settings, if there is a session. */
int osnoise_update_probes(void)
{
	return update_probes(osnoise_workloads_exist());
}

/* Another tool may enable an event during an owner's run, and must not close its windows. */
static void follow_events(struct work_struct *work)
{
	unsigned long uses;

	guard(mutex)(&osnoise_mutex);
	uses = probes_wanted(osnoise_workloads_exist());
	if (!osnoise_session.sampler || uses == osnoise_probes_in_use())
		return;

	/* Patching text takes the hotplug lock, whose holder a sampler may be starving. */
	osnoise_lock_cpus();
	cpus_read_unlock();
	if (osnoise_probes_set(uses))
		osnoise_taint("the probes for the noise events could not be attached");
}

static DECLARE_WORK(follow_events_work, follow_events);

static void open_contexts(void *c)
{
	osnoise_contexts_open(c);
}

static const struct osnoise_sampler *sampler_for(unsigned int cpu)
{
	const struct osnoise_sampler *sampler = osnoise_session.sampler;

	if (sampler->for_workloads && osnoise_option(OSNOISE_OPT_WORKLOAD) &&
	    osnoise_workload_of(cpu))
		return sampler->for_workloads;
	return sampler;
}

/* With no thread and no user's task there are no windows, and the probes only emit events. */
static int prepare_histograms(const struct osnoise_cpu *c)
{
	const struct osnoise_sampler *sampler = READ_ONCE(c->sampler);

	if (!sampler || (!osnoise_option(OSNOISE_OPT_WORKLOAD) && !sampler->settle_user))
		return 0;
	return osnoise_hist_prepare(c->cpu, sampler->histograms);
}

/* The CPU has no thread. This is harmless if it is not being measured. */
static void cpu_detach(struct osnoise_cpu *c)
{
	if (c->sampler && c->sampler->detach)
		c->sampler->detach(c);
	WRITE_ONCE(c->sampling, false);
	WRITE_ONCE(c->sampler, NULL);
}

static int cpu_begin(unsigned int cpu)
{
	struct osnoise_cpu *c = osnoise_cpu(cpu);
	int err;

	c->always_timed = false;
	c->ipi_hist = false;
	c->muted = 0;
	c->own = NULL;
	c->due = 0;
	c->valid = 0;
	c->held = osnoise_session.owned;
	c->quit = false;
	c->evicted = false;
	c->began = false;
	c->sampler = sampler_for(cpu);

	err = prepare_histograms(c);
	if (!err && c->sampler->attach)
		err = c->sampler->attach(c);
	if (err) {
		c->sampler = NULL;
		return err;
	}

	if (osnoise_option(OSNOISE_OPT_WORKLOAD))
		err = osnoise_thread_create(c);
	else
		err = smp_call_function_single(cpu, open_contexts, c, true);
	if (err)
		cpu_detach(c);
	return err;
}

static void cpus_end(const struct cpumask *cpus)
{
	unsigned int cpu;

	osnoise_threads_destroy(cpus);
	for_each_cpu(cpu, cpus)
		cpu_detach(osnoise_cpu(cpu));
}

/* This and the next are called with the samplers paused. */
static void session_drop_cpus(void)
{
	cpus_end(cpu_online_mask);
	cpumask_clear(&osnoise_session.cpus);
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

	for_each_cpu_and(cpu, &osnoise_session.cpus, cpu_online_mask) {
		err = cpu_begin(cpu);
		if (err) {
			session_drop_cpus();
			break;
		}
	}
	osnoise_notify();
	return err;
}

int osnoise_start(const struct osnoise_sampler *sampler)
{
	int err;

	lockdep_assert_held(&osnoise_mutex);

	if (osnoise_session.sampler)
		return osnoise_session.sampler == sampler ? 0 : -EBUSY;

	osnoise_session_set_valid(OSNOISE_VALID_SENDS,
				  osnoise_ipi_sends_are_traced() && sends_wanted());
	err = osnoise_probes_set(probes_wanted(osnoise_workloads_exist()));
	if (err)
		return err;

	/* Creating one thread must not be noise to another. */
	osnoise_threads_pause();
	WRITE_ONCE(osnoise_session.sampler, sampler);
	err = session_take_cpus();
	if (err)
		WRITE_ONCE(osnoise_session.sampler, NULL);
	osnoise_threads_resume();

	if (err)
		osnoise_probes_set(0);
	return err;
}

void osnoise_end(void)
{
	lockdep_assert_held(&osnoise_mutex);

	if (!osnoise_session.sampler)
		return;

	osnoise_threads_pause();
	session_drop_cpus();
	WRITE_ONCE(osnoise_session.sampler, NULL);
	osnoise_threads_resume();

	osnoise_probes_set(0);
	osnoise_notify();
}

/* Apply a change of the CPUs or the options. */
int osnoise_restart(void)
{
	lockdep_assert_held(&osnoise_mutex);

	if (!osnoise_session.sampler)
		return 0;

	guard(osnoise_paused)();
	session_drop_cpus();
	return session_take_cpus();
}

/* With the samplers paused. *@task becomes the previous workload, whether or not this fails. */
static int exchange_workload(unsigned int cpu, struct task_struct **task)
{
	bool restart = cpu_online(cpu) && cpumask_test_cpu(cpu, &osnoise_session.cpus) &&
		       osnoise_session.sampler->for_workloads;

	if (restart)
		cpus_end(cpumask_of(cpu));
	*task = osnoise_workload_exchange(cpu, *task);
	return restart ? cpu_begin(cpu) : 0;
}

/* Measure @task on @cpu, or with NULL run the session's sampler there. Consumes the reference. */
int osnoise_set_workload(unsigned int cpu, struct task_struct *task)
{
	/* The probes come before the first watch, and go after the last. */
	int err = update_probes(task || osnoise_workloads_exist());

	if (!err) {
		guard(osnoise_paused)();
		err = exchange_workload(cpu, &task);
		if (err)
			exchange_workload(cpu, &task);
		osnoise_threads_move_remote();
		osnoise_notify();
	}
	osnoise_update_probes();
	if (task)
		put_task_struct(task);
	return err;
}

/* Start the totals afresh, and the histograms in the shape that is now set. */
int osnoise_clear(void)
{
	unsigned int cpu;
	int err = 0;

	lockdep_assert_held(&osnoise_mutex);
	guard(osnoise_paused)();

	osnoise_totals_clear();
	osnoise_hist_clear();
	for_each_online_cpu(cpu)
		err = prepare_histograms(osnoise_cpu(cpu)) ?: err;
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
	osnoise_notify();
	return 0;
}

/* The sampler has closed its window by now, since it does not run on a dying CPU. */
static int osnoise_cpu_offline(unsigned int cpu)
{
	osnoise_threads_move_remote();
	if (!cpumask_test_cpu(cpu, &osnoise_session.cpus))
		return 0;

	cpus_end(cpumask_of(cpu));
	osnoise_totals_outage(cpu, OSNOISE_OFFLINED);
	osnoise_notify();
	return 0;
}

int __init osnoise_lifecycle_init(void)
{
	int state = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "trace/osnoise:online",
					      osnoise_cpu_online, osnoise_cpu_offline);

	if (state < 0)
		return state;
	hotplug_state = state;
	osnoise_events_set_listener(&follow_events_work);
	return 0;
}

/* There is no session. The events may outlive this call, so they must stop queueing first. */
void osnoise_lifecycle_exit(void)
{
	osnoise_events_set_listener(NULL);
	cancel_work_sync(&follow_events_work);
	cpuhp_remove_state_nocalls(hotplug_state);
}

// SPDX-License-Identifier: GPL-2.0
/*
 * The probes on the sending side of IPIs.
 *
 * A send is not an arrival. Several sends can become one interrupt, and a
 * queued call may need no send at all. Arrivals are counted by the target itself.
 * What senders write is here, away from the cache lines that the loop reads.
 */
#include <linux/atomic.h>
#include <linux/preempt.h>
#include <linux/sched.h>
#include <linux/smp.h>
#include <trace/events/csd.h>
#include <trace/events/ipi.h>

#include "events.h"
#include "ipi.h"
#include "tracepoints.h"

enum { EMPTY, FILLING, FULL };
enum { CALL_RUNS, CALL_QUEUED, SEND_TO_CPU, SEND_TO_MASK, NR_PROBES };

/* Holds the first sender since the last arrival. Nobody waits for it, so NMIs may send. */
struct mailbox {
	atomic_t state;
	struct osnoise_sender sender;
};

/*
 * Other CPUs write @sent and @from. Only the CPU itself uses @queued_func: every
 * function-call send names the same generic handler, and the real function is in
 * the queueing just before it, in the same context.
 */
struct inbox {
	atomic_long_t sent;
	struct mailbox from[OSNOISE_IPI_KINDS];
	void *queued_func[OSNOISE_LEVELS] ____cacheline_aligned;
};

static struct inbox __percpu *inboxes __read_mostly;
static bool sends_are_traced __ro_after_init;
static struct osnoise_probe probes[NR_PROBES + 1];

static void post_sender(struct mailbox *box, unsigned long callsite, void *func)
{
	/* Even a failing cmpxchg would take the cache line away from the other CPUs. */
	if (atomic_read(&box->state) != EMPTY ||
	    atomic_cmpxchg_acquire(&box->state, EMPTY, FILLING) != EMPTY)
		return;

	box->sender.cpu = raw_smp_processor_id();
	box->sender.pid = current->pid;
	memcpy(box->sender.comm, current->comm, TASK_COMM_LEN);
	box->sender.callsite = callsite;
	box->sender.func = func;
	atomic_set_release(&box->state, FULL);
}

/* Without its probe, what is stored there is from an earlier session. */
static void *queued_function(void)
{
	if (!READ_ONCE(probes[CALL_QUEUED].attached))
		return NULL;
	return this_cpu_read(inboxes->queued_func[interrupt_context_level()]);
}

/* Runs before the interrupt is raised, so the mailbox is full by the arrival. */
static void record_send(unsigned int cpu, unsigned long callsite, void *callback)
{
	struct inbox *inbox = per_cpu_ptr(inboxes, cpu);

	if (READ_ONCE(osnoise_session.valid) & OSNOISE_VALID_SENDS)
		atomic_long_inc(&inbox->sent);
	/* Until arrivals are timed, nothing empties the mailboxes. */
	if (!trace_ipi_noise_enabled() || !osnoise_events_want_durations())
		return;

	/* A call to one's own CPU is run directly, so a send to it is irq_work. */
	if (!callback)
		post_sender(&inbox->from[OSNOISE_IPI_RESCHEDULE], callsite, NULL);
	else if (cpu == raw_smp_processor_id())
		post_sender(&inbox->from[OSNOISE_IPI_SELF], callsite, callback);
	else
		post_sender(&inbox->from[OSNOISE_IPI_CALL], callsite, queued_function());
}

static void probe_send_cpu(void *data, const unsigned int cpu, unsigned long callsite,
			   void *callback)
{
	if (cpumask_test_cpu(cpu, &osnoise_session.cpus))
		record_send(cpu, callsite, callback);
}

static void probe_send_cpumask(void *data, const struct cpumask *cpus, unsigned long callsite,
			       void *callback)
{
	unsigned int cpu;

	for_each_cpu_and(cpu, cpus, &osnoise_session.cpus)
		record_send(cpu, callsite, callback);
}

static void probe_csd_queue(void *data, const unsigned int cpu, unsigned long callsite,
			    smp_call_func_t func, call_single_data_t *csd)
{
	this_cpu_write(inboxes->queued_func[interrupt_context_level()], func);
}

/* Count the calls that the open IRQ runs, unless it began with their number unknown. */
static void probe_csd_function(void *data, smp_call_func_t func, call_single_data_t *csd)
{
	if (this_cpu_read(osnoise_per_cpu->account.level[OSNOISE_IRQ].depth) &&
	    this_cpu_read(osnoise_per_cpu->arrival.calls) >= 0)
		this_cpu_inc(osnoise_per_cpu->arrival.calls);
}

/* None is required: without one, the figures that come from it are reported as unknown. */
static struct osnoise_probe probes[NR_PROBES + 1] = {
	[CALL_RUNS]	= { "csd_function_entry", probe_csd_function, OSNOISE_FOR_CALLS },
	[CALL_QUEUED]	= { "csd_queue_cpu", probe_csd_queue, OSNOISE_FOR_CALLS },
	[SEND_TO_CPU]	= { "ipi_send_cpu", probe_send_cpu, OSNOISE_FOR_SENDS },
	[SEND_TO_MASK]	= { "ipi_send_cpumask", probe_send_cpumask, OSNOISE_FOR_SENDS },
};

static void take_sender(int kind, struct osnoise_sender *sender)
{
	struct mailbox *box = &this_cpu_ptr(inboxes)->from[kind];

	if (atomic_read_acquire(&box->state) != FULL) {
		*sender = (struct osnoise_sender) { .cpu = -1, .pid = -1, .comm = "-" };
		return;
	}
	*sender = box->sender;
	sender->comm[TASK_COMM_LEN - 1] = '\0';
	atomic_set_release(&box->state, EMPTY);
}

/* Fill in who sent the IPI that has just arrived. On the target, with interrupts off. */
void osnoise_ipi_describe(struct osnoise_arrival *arrival)
{
	arrival->calls = READ_ONCE(probes[CALL_RUNS].attached) || !IS_ENABLED(CONFIG_SMP) ? 0 : -1;
	take_sender(arrival->kind, &arrival->sender);
}

/* Drop the senders whose IPIs arrived while no window was open. */
void osnoise_ipi_forget_senders(void)
{
	struct osnoise_sender stale;

	for (int kind = 0; kind < OSNOISE_IPI_KINDS; kind++)
		take_sender(kind, &stale);
}

unsigned long osnoise_ipis_sent(unsigned int cpu)
{
	return atomic_long_read(&per_cpu_ptr(inboxes, cpu)->sent);
}

/* Can sends be counted, and their senders named? */
bool osnoise_ipi_sends_are_traced(void)
{
	return sends_are_traced;
}

int __init osnoise_ipi_init(void)
{
	int err;

	check_trace_callback_type_ipi_send_cpu(probe_send_cpu);
	check_trace_callback_type_ipi_send_cpumask(probe_send_cpumask);
	check_trace_callback_type_csd_queue_cpu(probe_csd_queue);
	check_trace_callback_type_csd_function_entry(probe_csd_function);

	err = osnoise_tracepoints_add(probes);
	if (err)
		return err;
	sends_are_traced = osnoise_tracepoint_exists("ipi_send_cpu") &&
			   osnoise_tracepoint_exists("ipi_send_cpumask");

	inboxes = alloc_percpu(struct inbox);
	return inboxes ? 0 : -ENOMEM;
}

void osnoise_ipi_exit(void)
{
	free_percpu(inboxes);
}

// SPDX-License-Identifier: GPL-2.0
/*
 * The sending side of IPIs: how many were aimed at a CPU, and by whom.
 *
 * A send is not an arrival. Several sends can become one interrupt, and a
 * queued call may need no send at all. Arrivals are counted by probes.c, on the
 * target. What senders write is here, away from all that the loop reads.
 */
#include <linux/atomic.h>
#include <linux/preempt.h>
#include <linux/sched.h>
#include <linux/smp.h>

#include "osnoise.h"

#include <trace/events/osnoise_ipi.h>

enum { EMPTY, FILLING, FULL };

/* Holds the first sender since the last arrival. Nobody waits for it, so NMIs may send. */
struct mailbox {
	atomic_t state;
	struct osnoise_sender sender;
};

struct inbox {
	atomic_long_t sent;
	struct mailbox from[OSNOISE_IPI_KINDS];
};

static DEFINE_PER_CPU_ALIGNED(struct inbox, inboxes);

/*
 * Every function-call send names the same generic handler. The real function is
 * in the queueing just before it, in the same context on the same CPU.
 */
static DEFINE_PER_CPU(void *, queued_func[OSNOISE_LEVELS]);

void osnoise_ipi_queued(void *func)
{
	this_cpu_write(queued_func[interrupt_context_level()], func);
}

static void leave_sender(struct mailbox *box, unsigned long callsite, void *func)
{
	if (atomic_cmpxchg_acquire(&box->state, EMPTY, FILLING) != EMPTY)
		return;

	box->sender.cpu = raw_smp_processor_id();
	box->sender.pid = current->pid;
	memcpy(box->sender.comm, current->comm, TASK_COMM_LEN);
	box->sender.callsite = callsite;
	box->sender.func = func;
	atomic_set_release(&box->state, FULL);
}

/* Runs before the interrupt is raised, so the mailbox is full by the arrival. */
void osnoise_ipi_send(unsigned int cpu, unsigned long callsite, void *callback)
{
	struct inbox *inbox;

	if (!cpumask_test_cpu(cpu, &osnoise_session.cpus))
		return;

	inbox = per_cpu_ptr(&inboxes, cpu);
	atomic_long_inc(&inbox->sent);

	if (!trace_ipi_noise_enabled())
		return;

	/* A call to one's own CPU is run directly, so a send to it is irq_work. */
	if (!callback)
		leave_sender(&inbox->from[OSNOISE_IPI_RESCHEDULE], callsite, NULL);
	else if (cpu == raw_smp_processor_id())
		leave_sender(&inbox->from[OSNOISE_IPI_SELF], callsite, callback);
	else
		leave_sender(&inbox->from[OSNOISE_IPI_CALL], callsite,
			     this_cpu_read(queued_func[interrupt_context_level()]));
}

/* On the target, with interrupts off. */
void osnoise_ipi_take_sender(int kind, struct osnoise_sender *sender)
{
	struct mailbox *box = &this_cpu_ptr(&inboxes)->from[kind];

	if (atomic_read_acquire(&box->state) != FULL) {
		*sender = (struct osnoise_sender) { .cpu = -1, .pid = -1, .comm = "-" };
		return;
	}
	*sender = box->sender;
	sender->comm[TASK_COMM_LEN - 1] = '\0';
	atomic_set_release(&box->state, EMPTY);
}

/* Drop the senders whose IPIs arrived while no window was open. */
void osnoise_ipi_forget_senders(void)
{
	struct osnoise_sender stale;

	for (int kind = 0; kind < OSNOISE_IPI_KINDS; kind++)
		osnoise_ipi_take_sender(kind, &stale);
}

unsigned long osnoise_ipis_sent(unsigned int cpu)
{
	return atomic_long_read(&per_cpu(inboxes, cpu).sent);
}

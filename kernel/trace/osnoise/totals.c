// SPDX-License-Identifier: GPL-2.0
/*
 * Each CPU's totals and histogram. They are kept here and not rebuilt from the
 * trace, so a slow reader loses nothing.
 *
 * Each has one writer, which runs with interrupts off, and is read from any CPU
 * under a sequence count. Reading sends no IPI and never makes the writer wait.
 */
#include <linux/cpu.h>
#include <linux/osnoise_hist.h>
#include <linux/rcupdate.h>
#include <linux/sched.h>
#include <linux/seqlock.h>
#include <linux/slab.h>

#include "osnoise.h"

struct sums {
	u64 windows;
	u64 max_noise_ns;
	u64 guest_max_noise_ns;
	struct osnoise_window all;
};

struct histogram {
	struct rcu_head rcu;
	seqcount_t seq;
	struct osnoise_hist data;
	struct osnoise_hist_slot slots[];
};

struct totals {
	seqcount_t seq;
	struct sums sums;
	atomic_t mishaps[OSNOISE_MISHAPS];
	/* NULL until the CPU has had a sampler. The loop has only the first. */
	struct histogram __rcu *hist[TIMERLAT_CONTEXTS];
};

static DEFINE_PER_CPU_ALIGNED(struct totals, cpu_totals);

/* The settings at the last clear, which all histograms share. */
static struct osnoise_settings shape;

#define read_stable(seqcount, source) ({			\
	seqcount_t *__seqcount = (seqcount);			\
	typeof(source) __copy;					\
	unsigned int __seq;					\
								\
	do {							\
		__seq = read_seqcount_begin(__seqcount);	\
		__copy = (source);				\
	} while (read_seqcount_retry(__seqcount, __seq));	\
	__copy;							\
})

/* Only a clear takes a histogram away, and that needs osnoise_mutex. */
static struct histogram *hist_of(unsigned int cpu, int context)
{
	return rcu_dereference_check(per_cpu(cpu_totals, cpu).hist[context],
				     lockdep_is_held(&osnoise_mutex));
}

void __init osnoise_totals_init(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		seqcount_init(&per_cpu(cpu_totals, cpu).seq);
	shape = osnoise_settings;
}

static int hist_prepare(unsigned int cpu, int context)
{
	struct totals *totals = per_cpu_ptr(&cpu_totals, cpu);
	u32 nr_slots = osnoise_hist_nr_slots(shape.hist_entries);
	struct histogram *hist;

	if (rcu_access_pointer(totals->hist[context]))
		return 0;

	hist = kvzalloc_node(struct_size(hist, slots, nr_slots), GFP_KERNEL | __GFP_NOWARN,
			     cpu_to_node(cpu));
	if (!hist)
		return -ENOMEM;

	seqcount_init(&hist->seq);
	hist->data.bucket_ns = shape.hist_bucket_ns;
	hist->data.entries = shape.hist_entries;
	hist->data.nr_slots = nr_slots;
	hist->data.slots = hist->slots;
	rcu_assign_pointer(totals->hist[context], hist);
	return 0;
}

/* Give @cpu the histograms that the session needs, unless it has them. */
int osnoise_totals_prepare(unsigned int cpu)
{
	int count = osnoise_is_timerlat() ? TIMERLAT_CONTEXTS : 1;
	int err = 0;

	for (int context = 0; context < count && !err; context++)
		err = hist_prepare(cpu, context);
	return err;
}

/* With the samplers paused, and osnoise_mutex keeping the readers out. */
void osnoise_totals_clear(void)
{
	unsigned int cpu;

	shape = osnoise_settings;

	for_each_possible_cpu(cpu) {
		struct totals *totals = per_cpu_ptr(&cpu_totals, cpu);

		totals->sums = (struct sums) { };
		for (int i = 0; i < OSNOISE_MISHAPS; i++)
			atomic_set(&totals->mishaps[i], 0);

		/* A probe may still be using it, if an evicted sampler closed the window. */
		for (int context = 0; context < TIMERLAT_CONTEXTS; context++) {
			struct histogram *hist = hist_of(cpu, context);

			RCU_INIT_POINTER(totals->hist[context], NULL);
			if (hist)
				kvfree_rcu(hist, rcu);
		}
	}
}

void osnoise_totals_add(unsigned int cpu, const struct osnoise_window *window)
{
	struct totals *totals = per_cpu_ptr(&cpu_totals, cpu);
	struct osnoise_window *all = &totals->sums.all;

	write_seqcount_begin(&totals->seq);
	totals->sums.windows++;
	totals->sums.max_noise_ns = max(totals->sums.max_noise_ns, window->noise_ns);
	all->max_single_ns = max(all->max_single_ns, window->max_single_ns);
	all->runtime_ns += window->runtime_ns;
	all->noise_ns += window->noise_ns;
	all->self_ns += window->self_ns;
	all->hw += window->hw;
	for (int i = 0; i < OSNOISE_LEVELS; i++)
		all->count[i] += window->count[i];
	all->ipis += window->ipis;
	all->ipis_sent += window->ipis_sent;
	all->clock_steps += window->clock_steps;
	all->saw |= window->saw;
	all->smis += window->smis;
	all->steals += window->steals;
	all->hw_steals += window->hw_steals;
	all->steal_ns += window->steal_ns;
	all->host_gaps += window->host_gaps;
	all->guest_noise_ns += window->guest_noise_ns;
	all->guest_max_single_ns = max(all->guest_max_single_ns, window->guest_max_single_ns);
	totals->sums.guest_max_noise_ns = max(totals->sums.guest_max_noise_ns,
					      window->guest_noise_ns);
	all->task.voluntary += window->task.voluntary;
	all->task.involuntary += window->task.involuntary;
	all->task.syscalls += window->task.syscalls;
	all->task.faults += window->task.faults;
	all->task.wanted_ns += window->task.wanted_ns;
	write_seqcount_end(&totals->seq);
}

/* @cpu went unmeasured for some of the time. */
void osnoise_totals_mishap(unsigned int cpu, enum osnoise_mishap mishap)
{
	atomic_inc(&per_cpu(cpu_totals, cpu).mishaps[mishap]);
}

bool osnoise_hist_wants_ipis(void)
{
	return shape.hist_ipi_only;
}

void osnoise_hist_record(unsigned int cpu, int context, u64 ns)
{
	struct histogram *hist;

	guard(rcu)();
	hist = hist_of(cpu, context);
	if (!hist)
		return;

	write_seqcount_begin(&hist->seq);
	osnoise_hist_add(&hist->data, ns);
	write_seqcount_end(&hist->seq);
}

/* What was not seen has no key. */
static void show_optional(struct seq_file *m, unsigned int cpu, const struct sums *sums,
			  unsigned int saw)
{
	const struct osnoise_window *all = &sums->all;
	int fate = osnoise_watch_fate(cpu);

	if (saw & OSNOISE_SAW_SMIS)
		seq_printf(m, " smi_count=%llu", all->smis);
	if (saw & OSNOISE_SAW_STEAL)
		seq_printf(m, " steal_count=%llu hw_steal_count=%llu steal_ns=%llu", all->steals,
			   all->hw_steals, all->steal_ns);
	if (saw & OSNOISE_SAW_HW)
		seq_printf(m, " host_gaps=%llu guest_noise_ns=%llu guest_max_noise_ns=%llu guest_max_single_ns=%llu",
			   all->host_gaps, all->guest_noise_ns, sums->guest_max_noise_ns,
			   all->guest_max_single_ns);
	if (saw & OSNOISE_SAW_TASK)
		seq_printf(m, " voluntary_switches=%llu involuntary_switches=%llu page_faults=%llu wanted_ns=%llu",
			   all->task.voluntary, all->task.involuntary, all->task.faults,
			   all->task.wanted_ns);
	if (saw & OSNOISE_SAW_SYSCALLS)
		seq_printf(m, " syscalls=%llu", all->task.syscalls);
	/* Not before the last window is in. */
	if (fate && !READ_ONCE(per_cpu(osnoise_per_cpu, cpu).watching))
		seq_printf(m, " workload_%s=1",
			   fate == OSNOISE_TASK_EXITED ? "exited" : "migrated");
}

void osnoise_totals_show(struct seq_file *m, unsigned int cpu)
{
	struct osnoise_cpu *c = per_cpu_ptr(&osnoise_per_cpu, cpu);
	struct totals *totals = per_cpu_ptr(&cpu_totals, cpu);
	const struct osnoise_window *all;
	struct sums sums;
	unsigned int saw;
	bool alive;
	pid_t pid;

	/* For c->task. */
	guard(cpus_read_lock)();
	if (!hist_of(cpu, 0) && !cpumask_test_cpu(cpu, &osnoise_session.cpus))
		return;

	sums = read_stable(&totals->seq, totals->sums);
	all = &sums.all;
	pid = osnoise_sampler_pid(c);
	alive = pid >= 0;
	saw = all->saw | READ_ONCE(c->saw);

	seq_printf(m, "cpu=%u online=%d alive=%d pid=%d held=%d windows=%llu", cpu, cpu_online(cpu),
		   alive, alive ? pid : 0,
		   (alive || (cpu_online(cpu) && osnoise_is_timerlat())) && c->held, sums.windows);
	seq_printf(m, " runtime_ns=%llu noise_ns=%llu max_noise_ns=%llu max_single_ns=%llu",
		   all->runtime_ns, all->noise_ns, sums.max_noise_ns, all->max_single_ns);
	seq_printf(m, " self_ns=%llu", all->self_ns);
	if (!saw || (saw & OSNOISE_SAW_HW))
		seq_printf(m, " hw_count=%llu", all->hw);
	if (OSNOISE_SEES_NMIS)
		seq_printf(m, " nmi_count=%llu", all->count[OSNOISE_NMI]);
	seq_printf(m, " irq_count=%llu softirq_count=%llu thread_count=%llu",
		   all->count[OSNOISE_IRQ], all->count[OSNOISE_SOFTIRQ],
		   all->count[OSNOISE_THREAD]);
	if (OSNOISE_SEES_ARRIVALS || OSNOISE_SEES_SENDS)
		seq_printf(m, " ipi_count=%llu", all->ipis);
	if (OSNOISE_SEES_SENDS)
		seq_printf(m, " ipi_sent=%llu", all->ipis_sent);
	show_optional(m, cpu, &sums, saw);
	seq_printf(m, " clock_steps=%llu offlined=%d migrated=%d starved=%d\n", all->clock_steps,
		   atomic_read(&totals->mishaps[OSNOISE_OFFLINED]),
		   atomic_read(&totals->mishaps[OSNOISE_MIGRATED]),
		   atomic_read(&totals->mishaps[OSNOISE_STARVED]));
}

typedef void (*hist_show_t)(struct seq_file *m, const char *prefix, struct histogram *hist);

static void show_each(struct seq_file *m, unsigned int cpu, hist_show_t show)
{
	char prefix[32];

	for (int context = 0; context < TIMERLAT_CONTEXTS && hist_of(cpu, context); context++) {
		if (hist_of(cpu, TIMERLAT_THREAD))
			snprintf(prefix, sizeof(prefix), "cpu=%u context=%d", cpu, context);
		else
			snprintf(prefix, sizeof(prefix), "cpu=%u", cpu);
		show(m, prefix, hist_of(cpu, context));
	}
}

/* Each line is exact. Together they agree only while no window is open. */
static void show_linear(struct seq_file *m, const char *prefix, struct histogram *hist)
{
	struct osnoise_hist_summary summary = read_stable(&hist->seq, hist->data.summary);

	seq_printf(m, "%s count=%llu over=%llu lost=%llu min_ns=%llu max_ns=%llu sum_ns=%llu last_ns=%llu\n",
		   prefix, summary.count, summary.over, summary.lost, summary.min_ns,
		   summary.max_ns, summary.sum_ns, summary.last_ns);

	for (u32 i = 0; i < hist->data.nr_slots && !seq_has_overflowed(m); i++) {
		struct osnoise_hist_slot slot = read_stable(&hist->seq, hist->slots[i]);

		if (slot.count)
			seq_printf(m, "%s from_ns=%llu count=%llu\n", prefix,
				   slot.bucket * hist->data.bucket_ns, slot.count);
	}
}

static void show_log(struct seq_file *m, const char *prefix, struct histogram *hist)
{
	for (u32 i = 0; i < OSNOISE_LOG_BUCKETS; i++) {
		u64 count = read_stable(&hist->seq, hist->data.log[i]);

		if (count)
			seq_printf(m, "%s from_ns=%llu count=%llu\n", prefix, osnoise_log_from(i),
				   count);
	}
}

void osnoise_hist_show(struct seq_file *m, unsigned int cpu)
{
	show_each(m, cpu, show_linear);
}

void osnoise_log_hist_show(struct seq_file *m, unsigned int cpu)
{
	show_each(m, cpu, show_log);
}

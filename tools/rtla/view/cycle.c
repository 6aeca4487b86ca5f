// SPDX-License-Identifier: GPL-2.0
/* timerlat's auto-analysis. rteval finds its lines by their labels, so ours come after them all. */
#include <string.h>

#include "view/cause.h"
#include "view/why.h"

#define RULE		"------------------------------------------------------------------------"
#define IDLE_DELAY_NS	(10 * NS_PER_US)

static double us(uint64_t ns)
{
	return (double)ns / NS_PER_US;
}

static void print_time(FILE *out, const char *label, uint64_t ns)
{
	fprintf(out, "  %-53s %9.2f us", label, us(ns));
}

static void print_share(FILE *out, const char *label, uint64_t ns, const struct cycle *cycle)
{
	print_time(out, label, ns);
	fprintf(out, " (%.2f %%)\n",
		100 * us(ns) / us(max_u64(cycle->latency_ns[cycle->reached], 1)));
}

static void print_part(FILE *out, const char *name, int64_t number, uint64_t ns)
{
	fprintf(out, "        %24s:%-22" PRId64 " %9.2f us\n", name, number, us(ns));
}

static void print_blocking_stack(FILE *out, const char *stack)
{
	if (*stack)
		fputs("    Blocking thread stack trace\n", out);
	for (const char *end; (end = strchr(stack, '\n')); stack = end + 1)
		fprintf(out, "%16s-> %.*s\n", "", (int)(end - stack), stack);
}

static void print_interference(FILE *out, const struct cycle *cycle, enum traced_kind kind,
			       const char *label)
{
	if (!cycle->sum_ns[kind])
		return;
	print_share(out, label, cycle->sum_ns[kind], cycle);
	for (size_t i = 0; kind != TRACED_NMI && i < cycle->nr_items; i++) {
		const struct interference *item = &cycle->items[i];

		if (item->kind == kind)
			print_part(out, item->name, item->number, item->duration_ns);
	}
}

static void print_before_thread(FILE *out, const struct cycle *cycle)
{
	/* A stop in the handler leaves its IRQ without an event. */
	uint64_t delay_ns = cycle->has_timer_irq ? cycle->delay_ns : cycle->latency_ns[LATENCY_IRQ];
	bool idle = !cycle->interrupted.pid && !cycle->previous_ns && delay_ns > IDLE_DELAY_NS;

	if (cycle->previous_ns) {
		print_time(out, "Previous IRQ interference:                  up to",
			   cycle->previous_ns);
		fputc('\n', out);
	}
	print_share(out, idle ? "IRQ handler delay:                  (exit from idle)" :
				"IRQ handler delay:", delay_ns, cycle);
	print_time(out, "IRQ latency:", cycle->latency_ns[LATENCY_IRQ]);
	fputc('\n', out);
}

static void print_cycle(FILE *out, const struct cycle *cycle, int cpu)
{
	const struct task *task = &cycle->interrupted;

	fprintf(out, "## CPU %d hit stop tracing, analyzing it ##\n", cpu);
	print_before_thread(out, cycle);
	if (cycle->reached == LATENCY_IRQ) {
		fprintf(out, "  Blocking thread:\n        %24s:%-9d\n", task->comm, task->pid);
	} else {
		print_share(out, "Timerlat IRQ duration:", cycle->timer_irq_ns, cycle);
		print_share(out, "Blocking thread:", cycle->blocking_ns, cycle);
		print_part(out, task->comm, task->pid, cycle->blocking_ns);
	}
	print_blocking_stack(out, cycle->stack);
	print_interference(out, cycle, TRACED_NMI, "NMI interference");
	print_interference(out, cycle, TRACED_IRQ, "IRQ interference");
	print_interference(out, cycle, TRACED_SOFTIRQ, "Softirq interference");
	print_interference(out, cycle, TRACED_THREAD, "Thread interference");

	fputs(RULE "\n", out);
	print_time(out, cycle->reached == LATENCY_IRQ ? "   IRQ latency:" : "Thread latency:",
		   cycle->latency_ns[cycle->reached]);
	fputs(" (100%)\n\n", out);
}

static const struct cycle *cycle_of(const struct analysis *analysis, size_t cpu)
{
	const struct cycles *cycles = analysis->cpus[cpu] ? analysis->cpus[cpu]->cycles : NULL;

	return cycles && cycles->last.begun ? &cycles->last : NULL;
}

static bool is_late(const struct cycle *cycle, const struct options *options)
{
	return cycle && (reaches(cycle->latency_ns[LATENCY_IRQ], options->stop_single_ns) ||
			 (cycle->reached > LATENCY_IRQ &&
			  reaches(cycle->latency_ns[cycle->reached], options->stop_total_ns)));
}

static void print_from_idle(FILE *out, const struct analysis *analysis)
{
	uint64_t max_ns = 0;
	size_t worst = 0;

	for (size_t cpu = 0; cpu < analysis->nr_cpus; cpu++) {
		if (cycle_of(analysis, cpu) &&
		    analysis->cpus[cpu]->cycles->max_from_idle_ns > max_ns) {
			max_ns = analysis->cpus[cpu]->cycles->max_from_idle_ns;
			worst = cpu;
		}
	}
	if (max_ns)
		fprintf(out, "Max timerlat IRQ latency from idle: %.2f us in cpu %zu\n", us(max_ns),
			worst);
}

static void print_tasks(FILE *out, const struct analysis *analysis)
{
	fputs("\nPrinting CPU tasks:\n", out);
	for (size_t cpu = 0; cpu < analysis->nr_cpus; cpu++) {
		const struct cycle *cycle = cycle_of(analysis, cpu);

		if (!cycle)
			continue;
		fprintf(out, "    [%03zu] %24s:%d", cpu, cycle->interrupted.comm,
			cycle->interrupted.pid);
		if (*cycle->work)
			fprintf(out, " kworker:<...>:%s", cycle->work);
		fputc('\n', out);
	}
}

/* What came before the handler and has no event can only be code with interrupts off, or less. */
static void print_blind(FILE *out, const struct cycle *cycle)
{
	if (cycle->interrupted.pid)
		fprintf(out,
			"    Interrupts were off in %s:%d, or the CPU was taken away; -s shows where.\n",
			cycle->interrupted.comm, cycle->interrupted.pid);
	else
		fputs("    The CPU was slow to leave idle, or was taken away.\n    Try: --dma-latency 0\n",
		      out);
}

static void print_causes(FILE *out, const struct cycle *cycle, const struct anatomy *anatomy,
			 int cpu)
{
	uint64_t blind_ns = cycle->latency_ns[LATENCY_IRQ] -
			    min_u64(cycle->latency_ns[LATENCY_IRQ], cycle->previous_ns);
	const struct item *chief = NULL;

	fprintf(out, "\n  Behind that on CPU %d:\n", cpu);
	for (const struct item *item = anatomy->items;
	     item && item < anatomy->items + anatomy->nr_items; item++) {
		if (!chief || item->duration_ns > chief->duration_ns)
			chief = item;
		if (item->ipi)
			view_item(out, item);
	}
	if (!chief || chief->duration_ns < blind_ns) {
		print_blind(out, cycle);
		return;
	}
	if (!chief->ipi)
		view_item(out, chief);
	view_advice(out, 4, item_payer(chief), cpu);
}

void view_cycles(FILE *out, const struct analysis *analysis, const struct options *options)
{
	bool any = false;

	for (size_t cpu = 0; cpu < analysis->nr_cpus; cpu++) {
		if (is_late(cycle_of(analysis, cpu), options)) {
			print_cycle(out, cycle_of(analysis, cpu), (int)cpu);
			any = true;
		}
	}
	if (!any)
		fputs("  The trace does not have the cycle that stopped it.\n", out);
	print_from_idle(out, analysis);
	if (options->timerlat.dump_tasks)
		print_tasks(out, analysis);

	for (size_t cpu = 0; cpu < analysis->nr_cpus; cpu++) {
		if (is_late(cycle_of(analysis, cpu), options))
			print_causes(out, cycle_of(analysis, cpu),
				     &analysis->cpus[cpu]->ledger.last_gap, (int)cpu);
	}
}

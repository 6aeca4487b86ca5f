// SPDX-License-Identifier: GPL-2.0
/* timerlat's auto-analysis. rteval finds its lines by their labels, so ours come after them all. */
#include "report/describe.h"
#include "view/stop.h"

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

static void print_blocking_stack(FILE *out, const struct frames *stack)
{
	if (stack->depth)
		fputs("    Blocking thread stack trace\n", out);
	for (size_t i = 0; i < stack->depth; i++)
		fprintf(out, "%16s-> %s\n", "", stack->names[i]);
}

static void print_interference(FILE *out, const struct cycle *cycle, enum level level,
			       const char *label)
{
	if (!cycle->sum_ns[level])
		return;
	print_share(out, label, cycle->sum_ns[level], cycle);
	for (size_t i = 0; level != LEVEL_NMI && i < cycle->nr_items; i++) {
		const struct interference *item = &cycle->items[i];

		if (item->level == level)
			print_part(out, item->name, item->id, item->duration_ns);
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
	print_blocking_stack(out, &cycle->stack);
	print_interference(out, cycle, LEVEL_NMI, "NMI interference");
	print_interference(out, cycle, LEVEL_IRQ, "IRQ interference");
	print_interference(out, cycle, LEVEL_SOFTIRQ, "Softirq interference");
	print_interference(out, cycle, LEVEL_THREAD, "Thread interference");

	fputs(RULE "\n", out);
	print_time(out, cycle->reached == LATENCY_IRQ ? "   IRQ latency:" : "Thread latency:",
		   cycle->latency_ns[cycle->reached]);
	fputs(" (100%)\n\n", out);
}

static bool is_late(const struct cycle *cycle, const struct settings *settings)
{
	return cycle && (reaches(cycle->latency_ns[LATENCY_IRQ], settings->stop_single_ns) ||
			 (cycle->reached > LATENCY_IRQ &&
			  reaches(cycle->latency_ns[cycle->reached], settings->stop_total_ns)));
}

static void print_from_idle(FILE *out, const struct latest *latest)
{
	uint64_t max_ns = 0;
	size_t worst = 0;

	for (size_t cpu = 0; cpu < latest->nr_cpus; cpu++) {
		if (latest->cpus[cpu].max_from_idle_ns > max_ns) {
			max_ns = latest->cpus[cpu].max_from_idle_ns;
			worst = cpu;
		}
	}
	if (max_ns)
		fprintf(out, "Max timerlat IRQ latency from idle: %.2f us in cpu %zu\n", us(max_ns),
			worst);
}

static void print_tasks(FILE *out, const struct latest *latest)
{
	fputs("\nPrinting CPU tasks:\n", out);
	for (size_t cpu = 0; cpu < latest->nr_cpus; cpu++) {
		const struct cycle *cycle = latest->cpus[cpu].cycle;

		if (!cycle)
			continue;
		fprintf(out, "    [%03zu] %24s:%d", cpu, cycle->interrupted.comm,
			cycle->interrupted.pid);
		if (*cycle->work)
			fprintf(out, " kworker:<...>:%s", cycle->work);
		fputc('\n', out);
	}
}

/* A delay before the timer's handler with no event: interrupts were off, or the CPU idle. */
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

static void print_causes(FILE *out, const struct stop_view *view, const struct cpu_latest *cpu)
{
	uint64_t blind_ns =
		excess_u64(cpu->cycle->latency_ns[LATENCY_IRQ], cpu->cycle->previous_ns);
	AUTO_FREE char *blocker = blocker_text(&cpu->cycle->interrupted, &cpu->cycle->scheduling);
	const struct incident_part *chief = NULL;

	fprintf(out, "\n  Behind that on CPU %d:\n", cpu->gap.cpu);
	if (cpu->cycle->scheduling.known)
		fprintf(out, "    The timer interrupted %s.\n", blocker);
	for_each_part(part, &cpu->gap) {
		if (!chief || part->duration_ns > chief->duration_ns)
			chief = part;
		if (part->ipi)
			view_part(out, part);
	}
	if (!chief || chief->duration_ns < blind_ns) {
		print_blind(out, cpu->cycle);
		return;
	}
	if (!chief->ipi)
		view_part(out, chief);
	view_part_advice(out, 4, view, cpu->gap.cpu, chief);
}

void view_cycles(FILE *out, const struct stop_view *view)
{
	const struct latest *latest = view->latest;
	bool any = false;

	for (size_t cpu = 0; cpu < latest->nr_cpus; cpu++) {
		if (is_late(latest->cpus[cpu].cycle, view->settings)) {
			print_cycle(out, latest->cpus[cpu].cycle, (int)cpu);
			any = true;
		}
	}
	if (!any)
		fputs("  The trace does not have the cycle that stopped it.\n", out);
	print_from_idle(out, latest);
	if (view->dump_tasks)
		print_tasks(out, latest);

	for (size_t cpu = 0; cpu < latest->nr_cpus; cpu++) {
		if (is_late(latest->cpus[cpu].cycle, view->settings))
			print_causes(out, view, &latest->cpus[cpu]);
	}
}

// SPDX-License-Identifier: GPL-2.0
/* The phrases that every output shares, so that they say the same. */
#include <string.h>

#include "model/tlb.h"
#include "report/format.h"

#define SIBLING	", the program's own sibling thread"

char *cause_text(const struct cause_id *cause, bool numbered)
{
	static const struct {
		const char *named, *unnamed;
	} phrases[CAUSE_KINDS] = {
		[CAUSE_CALL] = { "IPI, call of ", "IPI, call of an unknown function" },
		[CAUSE_RESCHEDULE] = { "IPI, reschedule from ", "IPI, reschedule" },
		[CAUSE_SELF_IPI] = { "IPI to itself, for ", "IPI to itself" },
		[CAUSE_IPI] = { "IPI with no known sender, ", "IPI with no known sender" },
		[CAUSE_IRQ] = { "IRQ ", "IRQ" },
		[CAUSE_TIMER] = { "timer ", "timer" },
		[CAUSE_TICK] = { "tick, reason ", "tick" },
		[CAUSE_SOFTIRQ] = { "softirq ", "softirq" },
		[CAUSE_NMI] = { "NMI ", "NMI" },
		[CAUSE_THREAD] = { "thread ", "thread" },
		[CAUSE_WORK] = { "work ", "work" },
		[CAUSE_HARDWARE] = { .unnamed = "hardware" },
		[CAUSE_STEAL] = { .unnamed = "steal" },
		[CAUSE_SMI] = { .unnamed = "SMI" },
		[CAUSE_UNEXPLAINED] = { .unnamed = "unexplained" },
		[CAUSE_OTHERS] = { .unnamed = "other causes, too many to list" },
	};
	/* On arm64 every IPI has that name. */
	bool named = *cause->name && !(cause->kind == CAUSE_IPI && !strcmp(cause->name, "IPI"));
	const char *lead = named ? phrases[cause->kind].named : NULL;

	if (numbered && cause_has_number(cause))
		return xformat("%s%s:%" PRId64 "%s", lead ? lead : phrases[cause->kind].unnamed,
			       cause->name, cause->number, cause->sibling ? SIBLING : "");
	return lead ? xformat("%s%s", lead, cause->name) :
		      xformat("%s", phrases[cause->kind].unnamed);
}

/* The sampler never sends or wakes, so a request made while it ran came from an interrupt. */
char *origin_text(enum cause_kind kind, const struct task *task, bool several)
{
	const char *verb = kind == CAUSE_WORK ? "queued" : kind == CAUSE_THREAD ? "woken" : "sent";

	if (!task->pid || is_sampler(task->comm))
		return xformat("%s by an interrupt or the scheduler on CPU %d", verb, task->cpu);
	return xformat("%s by %s, PID %d%s, on CPU %d%s", verb, task->comm, task->pid,
		       several ? " and others" : "", task->cpu, task->sibling ? SIBLING : "");
}

char *why_text(const struct cause *cause)
{
	const struct advice *advice = advice_for(cause);
	const char *module = strstr(cause->id.name, " [") ?: " [";
	const char *finding = cause->checked ? cause->checked->finding : "";
	AUTO_FREE char *name = xformat("%.*s", (int)strcspn(module + 2, "]"), module + 2);
	AUTO_FREE char *why = advice ? replace_all(advice->why, "{module}", name) : NULL;

	return why ? xformat("%s%s%s", why, *finding ? " " : "", finding) : NULL;
}

bool cause_gets_remedy(const struct cause *cause)
{
	/* What is kept off an isolated CPU has to run somewhere. */
	return advice_for(cause) &&
	       (cause->role != ROLE_HOUSEKEEPING || cause->id.kind >= CAUSE_HARDWARE);
}

char *fill_in_fix(const char *fix, const struct cause *cause, int cpu, const char *others)
{
	AUTO_FREE char *number = xformat("%" PRId64, cause->id.number);
	AUTO_FREE char *own = xformat("%d", cpu);
	AUTO_FREE char *with_number = replace_all(fix, "{number}", number);
	AUTO_FREE char *with_cpu = replace_all(with_number, "{cpu}", own);
	AUTO_FREE char *with_cpus = replace_all(with_cpu, "{cpus}", own);

	return replace_all(with_cpus, "{others}", others);
}

/* With no machine to look at, the cause's own fix is safest, and else the last and most general. */
static const struct remedy *general_remedy(const struct advice *advice)
{
	size_t count = 0;

	while (count < ARRAY_SIZE(advice->remedies) && advice->remedies[count])
		count++;
	return advice->fix || !count ? NULL : &remedies[advice->remedies[count - 1]];
}

char *remedy_text(const struct cause *cause, int cpu)
{
	const struct advice *advice = advice_for(cause);
	const char *fix;

	if (!cause_gets_remedy(cause))
		return NULL;
	if (cause->checked)
		return *cause->checked->fix ? xformat("%s", cause->checked->fix) : NULL;
	fix = general_remedy(advice) ? general_remedy(advice)->general : advice->fix;
	return fix ? fill_in_fix(fix, cause, cpu, "OTHER_CPUS") : NULL;
}

const char *cost_text(const struct cause *cause)
{
	if (!cause_gets_remedy(cause))
		return NULL;
	if (cause->checked)
		return *cause->checked->cost ? cause->checked->cost : NULL;
	return general_remedy(advice_for(cause)) ? general_remedy(advice_for(cause))->cost : NULL;
}

char *value_text(const struct limit *limit, uint64_t value)
{
	const char *rate = limit->per_second ? "/s" : "";

	if (limit->unit == UNIT_COUNT)
		return xformat("%" PRIu64 "%s", value, rate);
	if (limit->unit == UNIT_SHARE)
		return xformat("%" PRIu64 ".%07" PRIu64 "%%", value / (WHOLE / 100),
			       value % (WHOLE / 100));
	return xformat("%" PRIu64 ".%03" PRIu64 " us%s", value / NS_PER_US, value % NS_PER_US,
		       rate);
}

static char *blame_text(const struct report *report, const struct cause *cause)
{
	AUTO_FREE char *what = cause ? cause_text(&cause->id, true) : NULL;
	AUTO_FREE char *who = NULL;
	const struct culprit *culprit;

	if (!cause)
		return xformat(report->summary ? "not in the trace" :
			       report->results.latencies ? "not measured; stop at it with -a" :
							   "not measured; see 'rtla osnoise why'");

	culprit = cause->blame.culprits;
	for (size_t i = 0; i < cause->blame.nr_culprits; i++, culprit++) {
		if (limits_allow_sender(&report->settings.limits, culprit->origin.task.comm,
					culprit->origin.task.identity))
			continue;
		if (cause->blame.others > culprit->count)
			return xformat("%s, from many tasks", what);
		who = origin_text(cause->id.kind, &culprit->origin.task, culprit->several);
		break;
	}
	return who ? xformat("%s, %s", what, who) : xformat("%s", what);
}

char *check_text(const struct report *report, const struct check *check)
{
	AUTO_FREE char *value = value_text(check->limit, check->value);
	AUTO_FREE char *bound = value_text(check->limit, check->limit->bound);
	AUTO_FREE char *blame = blame_text(report, check->cause);

	if (check->verdict != VERDICT_FAIL)
		return xformat("CPU %d cannot be judged on %s: %s", check->cpu, check->limit->text,
			       check->doubt);
	if (check->limit->relative)
		return xformat("CPU %d broke the limit %s with %s%s%s, where the baseline allows %s; main cause: %s",
			       check->cpu, check->limit->text, check->limit->figure,
			       *check->limit->figure ? " " : "", value, bound, blame);
	return xformat("CPU %d broke the limit %s with %s; main cause: %s", check->cpu,
		       check->limit->text, value, blame);
}

char *stop_text(const struct stop *stop, const struct tracer_type *tracer)
{
	if (stop->cpu < 0)
		return xformat("a stop condition was hit");
	if (stop->reason == STOP_IPI)
		return xformat("CPU %d hit --stop-ipi, at %" PRIu64 " IPIs", stop->cpu,
			       stop->value);
	return xformat("CPU %d hit %s, at %" PRIu64 " us", stop->cpu,
		       stop->reason == STOP_TOTAL ? tracer->stop_total_option :
						    tracer->stop_single_option,
		       stop->value / NS_PER_US);
}

char *continued_text(const struct report *report)
{
	uint64_t stops = excess_u64(report->stops, !!report->stop.reason);
	struct brief unmeasured = brief_time((double)report_unmeasured_ns(report));

	if (!stops)
		return NULL;
	return xformat("the run continued after %" PRIu64 " stop%s; unmeasured time: %s", stops,
		       stops == 1 ? "" : "s",
		       results_know_coverage(&report->results) ? unmeasured.text : "not known");
}

char *floor_text(const struct results *results)
{
	uint64_t floor_ns = 0;
	int cpu = 0;

	for (size_t i = 0; i < results->nr_cpus; i++) {
		if (results->cpus[i].floor_ns > floor_ns) {
			floor_ns = results->cpus[i].floor_ns;
			cpu = results->cpus[i].cpu;
		}
	}
	if (!floor_ns)
		return NULL;
	return xformat("the threshold is not above the sampling loop's floor, %" PRIu64
		       " ns on CPU %d, so the loop counts its own steps as noise; raise it, as with -T %"
		       PRIu64 "ns", floor_ns, cpu, 2 * floor_ns);
}

static bool limit_covers_shootdowns(const struct limit *limit)
{
	static const struct cause_id flushes[] = {
		{ CAUSE_CALL, "flush_tlb_func" }, { CAUSE_CALL, "do_flush_tlb_all" },
		{ CAUSE_CALL, "do_kernel_range_flush" }, { CAUSE_CALL, "__cpa_flush_tlb" },
	};

	if (limit->kind != LIMIT_CAUSE_COUNT && limit->kind != LIMIT_CAUSE_TIME)
		return limit->kind == LIMIT_COUNT && limit->counter == COUNT_IPI;
	for (size_t i = 0; i < ARRAY_SIZE(flushes); i++) {
		if (cause_matches(&flushes[i], limit->pattern))
			return true;
	}
	return false;
}

char *tlb_note_text(const struct report *report, bool shows_causes)
{
	const char *means = tlb_flush_without_ipi(report->host.facts[HOST_TLB_FLUSH]);
	bool matters = shows_causes;

	for_each_limit(limit, &report->settings.limits)
		matters |= limit_covers_shootdowns(limit);
	if (!means || !matters)
		return NULL;
	return xformat("the measured host can flush a TLB with no IPI (by %s), so the IPI counts do not rule out TLB shootdowns",
		       means);
}

char *own_ipis_text(const struct report *report, size_t index)
{
	const struct cpu_use *use = &report->uses[index];

	if (!report->results.own_ipis_known || !(report->results.threads || use->resident))
		return NULL;
	return xformat("rtla's own set-up and clean-up sent CPU %d %" PRIu64
		       " IPIs, which are not in the counts",
		       report->results.cpus[index].cpu, report->results.cpus[index].own_ipis);
}

char *flaw_text(const struct results *results, enum flaw flaw)
{
	static const char * const phrases[FLAWS] = {
		"has no samples: is a real-time task keeping the sampler from it?",
		"was not measured throughout: its sampler was starved, moved or ended",
		"was not measured throughout: its workload is no longer pinned to it",
		"was offline for part of the run",
		"saw its clock go backwards; those gaps were discarded",
	};
	struct cpuset cpus = { 0 };
	AUTO_FREE char *list = NULL;

	for (size_t i = 0; i < results->nr_cpus; i++) {
		if (cpu_has_flaw(&results->cpus[i], flaw))
			cpuset_add(&cpus, results->cpus[i].cpu);
	}
	list = cpuset_format(&cpus);
	cpuset_free(&cpus);
	return *list ? xformat("CPU %s %s", list, phrases[flaw]) : NULL;
}

const char *samples_text(const struct report *report)
{
	return report->results.latencies ? "thread latencies" :
	       report->settings.hist.ipi_only ? "IPIs" : "gaps";
}

char *thread_text(const struct thread_results *thread, bool syscalls)
{
	AUTO_FREE char *calls = xformat("%" PRIu64 " system calls, ", thread->syscalls);

	if (!thread->pid)
		return xformat("no thread of the work ran");
	return xformat("%s:%d: %" PRIu64 " voluntary and %" PRIu64
		       " involuntary switches, %s%" PRIu64 " page faults%s",
		       thread->comm, thread->pid, thread->voluntary_switches,
		       thread->involuntary_switches, syscalls ? calls : "", thread->page_faults,
		       thread->migrated ? "; it left the CPU" :
		       thread->exited	? "; it exited" :
					  "");
}

char *own_delays_text(const struct results *results, const struct thread_results *thread)
{
	if (!results->follows_threads || !thread->pid)
		return NULL;
	return xformat("waking on the idle CPU took %s in all and %s at most; its quota throttled it %"
		       PRIu64 " times, for %s",
		       brief_time((double)thread->wakeup_delay_ns).text,
		       brief_time((double)thread->max_wakeup_delay_ns).text, thread->throttles,
		       brief_time((double)thread->throttled_ns).text);
}

char *program_text(const struct program *program)
{
	if (!program->started)
		return NULL;
	if (program->terminated)
		return xformat("program was still running, and was ended");
	if (program->signal)
		return xformat("program was killed by signal %d (%s)", program->signal,
			       strsignal(program->signal));
	return xformat("program exited with status %d", program->status);
}

static struct brief brief_number(double value, const char *unit, const char *rate)
{
	struct brief brief;

	snprintf(brief.text, sizeof(brief.text), value < 999.5 ? "%.3g%s%s" : "%.0f%s%s", value,
		 unit, rate);
	return brief;
}

static struct brief brief_rate(double ns, const char *rate)
{
	static const char * const units[] = { " ns", " us", " ms", " s" };
	size_t unit = 0;

	for (; ns >= 999.5 && unit + 1 < ARRAY_SIZE(units); unit++)
		ns /= 1000;
	return brief_number(ns, units[unit], rate);
}

struct brief brief_time(double ns)
{
	return brief_rate(ns, "");
}

struct brief brief_change(const struct change *change, double value)
{
	const char *rate = change->per_second ? "/s" : "";

	return change->is_time ? brief_rate(value, rate) : brief_number(value, "", rate);
}

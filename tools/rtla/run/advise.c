// SPDX-License-Identifier: GPL-2.0
/*
 * Fitting the advice on causes to the machine in hand, so that it is neither false nor in force
 * already.
 */
#include <string.h>

#include "analysis/advice.h"
#include "machine/process.h"
#include "report/format.h"
#include "run/advise.h"

struct adviser {
	struct audit audit;
	unsigned int looked;	/* BIT(REMEDY_*) */
};

static void set_text(char *to, size_t size, const char *text)
{
	copy_printable(to, size, text ?: "", SIZE_MAX);
}

/* A limit on real-time tasks explains nothing if there is none, as its finding would list them. */
static bool is_relevant(const struct finding *finding)
{
	return finding->remedy != REMEDY_RT_THROTTLING || finding->nr_items;
}

static bool take_fix(struct audit *audit, enum remedy_id id, struct checked_advice *checked)
{
	for_each_finding(finding, audit) {
		AUTO_FREE char *fix = finding->remedy == id &&
				      is_relevant(finding) ? finding_fix(audit, finding) : NULL;
		AUTO_FREE char *text = NULL;

		if (!fix)
			continue;
		text = finding_text(finding, false);
		snprintf(checked->finding, sizeof(checked->finding),
			 "The audit (%s) finds: %.200s.", finding->topic, text);
		if (strlen(fix) < sizeof(checked->fix))
			set_text(checked->fix, sizeof(checked->fix), fix);
		else
			snprintf(checked->fix, sizeof(checked->fix),
				 "rtla isolation apply -c %.150s --only %s", audit->list,
				 remedies[id].name);
		set_text(checked->cost, sizeof(checked->cost), remedies[id].cost);
		return true;
	}
	return false;
}

/* An IRQ's look is for that IRQ alone, so it cannot be kept for the next cause. */
static bool try_remedy(struct adviser *adviser, enum remedy_id id, const struct cause *cause)
{
	struct audit *audit = &adviser->audit;
	bool own_look = id == REMEDY_IRQS && cause->id.kind == CAUSE_IRQ, found;

	if (own_look) {
		audit_forget_findings(audit);
		adviser->looked = 0;
		audit->only_irq = cause->id.number;
	}
	if (!(adviser->looked & BIT(id)))
		audit_look(audit, id);
	adviser->looked |= BIT(id);
	found = take_fix(audit, id, cause->checked);
	if (own_look) {
		audit_forget_findings(audit);
		adviser->looked = 0;
		audit->only_irq = -1;
	}
	return found;
}

/* A fix for one thread is the most exact, and of no use once that thread has gone. */
static bool names_a_thread(const struct advice *advice)
{
	return advice->fix && strstr(advice->fix, "taskset");
}

static bool thread_lives(const struct cause *cause)
{
	struct process thread;

	return process_read((pid_t)cause->id.number, &thread) && !thread.dying;
}

static void advise_on(struct adviser *adviser, struct cause *cause, int cpu)
{
	const struct advice *advice = advice_for(cause);
	bool for_thread = names_a_thread(advice), lives = for_thread && thread_lives(cause);
	AUTO_FREE char *fix = NULL;

	cause->checked = xalloc(1, sizeof(*cause->checked));
	for (size_t i = 0; i < ARRAY_SIZE(advice->remedies) && advice->remedies[i] && !lives; i++) {
		if (try_remedy(adviser, advice->remedies[i], cause))
			return;
	}
	if (advice->fix && lives == for_thread)
		fix = fill_in_fix(advice->fix, cause, cpu, adviser->audit.other_list);
	set_text(cause->checked->fix, sizeof(cause->checked->fix), fix);
	if (!fix && for_thread)
		set_text(cause->checked->finding, sizeof(cause->checked->finding),
			 "It has ended. Nothing comes here unless it is pinned, so see who starts it.");
	else if (!fix && *advice->remedies)
		set_text(cause->checked->finding, sizeof(cause->checked->finding),
			 "The audit finds no setting to change for it.");
}

/* The advice is for all the measured CPUs that are to be isolated, so that its lists agree. */
void advise(struct summary *summary, const struct cpuset *measured, pid_t work)
{
	struct adviser adviser = { 0 };
	AUTO_FREE char *list = NULL;
	AUTO_CPUSET(isolated);
	AUTO_CPUSET(online);

	cpuset_read(&online, ONLINE_CPUS);
	cpuset_for_each(cpu, measured)
		cpuset_put(&isolated, cpu,
			   cpuset_has(&online, cpu) && !summary_of(summary, cpu)->housekeeping);
	list = cpuset_format(&isolated);
	if (!*list || cpuset_contains(&isolated, &online))
		return;

	if (!audit_init(&adviser.audit, &(struct audit_request) { list })) {
		adviser.audit.work = work;
		cpuset_for_each(cpu, &isolated) {
			const struct causes *causes = &summary_of(summary, cpu)->causes;

			for (size_t i = 0; i < causes->count; i++) {
				if (!causes->list[i]->checked && cause_gets_remedy(causes->list[i]))
					advise_on(&adviser, causes->list[i], cpu);
			}
		}
	}
	audit_free(&adviser.audit);
}

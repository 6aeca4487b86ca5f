/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_ANALYSIS_SUMMARY_H
#define RTLA_ANALYSIS_SUMMARY_H

#include "model/incident.h"

/* The incidents of one CPU, added up by cause. */
struct cpu_summary {
	struct causes causes;
	uint64_t noise_ns;		/* the sum of the gaps, and of the causes' times */
	uint64_t gaps;
	uint64_t ipis;			/* arrivals */
	uint64_t contexts[LEVELS];	/* that were traced */
	uint64_t bare_gaps;		/* in which something ran that has no event */
	bool only_ipis_known;		/* of a saved result that lacks the two above */
	pid_t victim;

	/* For the roles of the causes */
	bool housekeeping;
	bool shared_with_program;
	pid_t resident;
};

/* Start with zeros. */
struct summary {
	struct cpu_summary **cpus;	/* by number; NULL for those not seen */
	size_t nr_cpus;
	uint64_t elapsed_ns;		/* of the run, if that is known */
};

void summary_free(struct summary *summary);

/* For a struct incident_sink. */
void summary_handle(void *summary, const struct incident *incident);

/* Add what @cpu had in another stretch of time. */
void summary_merge(struct summary *summary, int cpu, const struct cpu_summary *more);

/* Never NULL. The first makes one for a new CPU, and the second gives an empty one. */
struct cpu_summary *summary_get(struct summary *summary, int cpu);
const struct cpu_summary *summary_of(const struct summary *summary, int cpu);

/* The sums so far for the cause @id, with its role, to choose the advice by. */
struct cause summary_describe(const struct summary *summary, int cpu, const struct cause_id *id);

/* The thread @pid turns out to be the one that is measured on @cpu, so it is no cause. */
void summary_set_victim(struct summary *summary, int cpu, pid_t pid);

/* Call no tick periodic unless @cpu had one at about HZ throughout @runtime_ns. */
void summary_check_tick_rate(struct summary *summary, int cpu, uint64_t runtime_ns);

/* Give each cause its role, and put the costliest first. This may be done at any time. */
void summary_rank(struct summary *summary);

/* There are no more incidents: keep only MAX_CAUSES for each CPU, and rank them. */
void summary_finish(struct summary *summary);

#endif /* RTLA_ANALYSIS_SUMMARY_H */

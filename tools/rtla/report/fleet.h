/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_FLEET_H
#define RTLA_FLEET_H

#include "report/report.h"

/* The worst CPUs of any number of reports, and the causes that they share, in bounded memory. */

#define MAX_SHARED	16384

struct ranked {
	char *host;
	char *file;
	struct cpu_results totals;	/* without the histograms and the thread */
	uint64_t value;			/* of what they are ranked by */
	bool ipis_known;
	bool no_times;
	bool has_cause;
	struct cause cause;		/* without the culprits */
};

struct shared {
	struct cause cause;		/* the sums, and the number that the worst CPU gave it */
	bool new;			/* the baseline has it on no CPU */
	uint64_t hosts;
	uint64_t cpus;
	int worst_cpu;
	uint64_t worst_total_ns;
	uint64_t last_host;
	int last_cpu;
};

struct fleet {
	const struct limit *rank_by;
	size_t keep;
	uint64_t hosts[VERDICTS];
	uint64_t unreadable;		/* files */
	uint64_t cpus;
	uint64_t unranked;		/* CPUs that lack the figure */
	uint64_t hosts_with_causes;
	uint64_t hosts_with_limits;
	struct ranked **worst;		/* the worst first */
	size_t nr_worst;
	struct shared **shared;		/* ranked by fleet_finish() */
	size_t nr_shared;
	void *index;			/* of those, for tsearch() */
};

void fleet_init(struct fleet *fleet, const struct limit *rank_by, size_t keep);
void fleet_free(struct fleet *fleet);

/* @report has been judged. Nothing of it is needed afterwards. */
void fleet_add(struct fleet *fleet, const struct report *report, const char *file);

/* @baseline may be NULL. */
void fleet_finish(struct fleet *fleet, const struct report *baseline);

uint64_t fleet_hosts(const struct fleet *fleet);
enum verdict fleet_verdict(const struct fleet *fleet);

#endif /* RTLA_FLEET_H */

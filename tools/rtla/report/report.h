/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_REPORT_H
#define RTLA_REPORT_H

#include "options/options.h"
#include "report/host.h"
#include "stats/series.h"
#include "why/analysis.h"

/* All that can be said of one run, whether it is going on, was replayed or was saved. */

enum ending {
	ENDED_NOT,
	ENDED_DURATION,
	ENDED_SIGNAL,
	ENDED_STOP,
	ENDED_ERROR,
	ENDED_INPUT,		/* with the recording */
	ENDED_WORKLOAD,
	ENDINGS
};

/* From best to worst. */
enum verdict {
	VERDICT_PASS,
	VERDICT_FAIL,
	VERDICT_INVALID,
	VERDICTS
};

/* One limit on one CPU. */
struct check {
	int cpu;
	const struct limit *limit;
	enum verdict verdict;
	bool measured;
	uint64_t value;			/* in the unit of the limit's bound */
	const char *doubt;		/* why it is invalid */
	const struct cause *cause;	/* the main one, or NULL */
};

struct judgement {
	enum verdict verdict;
	char **reasons;			/* other than a broken limit */
	size_t nr_reasons;
	struct check *checks;
	size_t nr_checks;
};

struct vm_exit {
	char reason[48];
	uint64_t count;
};

/* The task that was measured on a CPU. Its counts are with the CPU's. */
struct task_results {
	pid_t pid;
	char comm[COMM_SIZE];
	bool is_vcpu;			/* and its exits were counted */
	struct vm_exit *exits;		/* the most frequent first */
	size_t nr_exits;
};

struct report {
	struct options settings;	/* a shallow copy */
	char source[32];
	char source_title[64];
	struct host host;
	uint64_t started;		/* in seconds since 1970, or 0 */
	enum ending ending;
	struct stop stop;
	struct results results;
	struct series *series;		/* one for each CPU of the results */
	struct task_results *tasks;	/* likewise, or NULL if the sampling loop ran */
	struct program program;
	struct analysis *analysis;	/* NULL if causes were not measured; not owned */
	struct judgement judgement;
};

/* These names are the JSON's. ENDED_NOT has none. */
const char *ending_name(enum ending ending);
const char *verdict_name(enum verdict verdict);

void report_init(struct report *report, const struct options *settings, const struct cpuset *cpus);
void report_free(struct report *report);

void vm_exits_rank(struct task_results *task);

/* NULL if causes were not measured. Otherwise those of @cpu, perhaps none. */
const struct ledger *report_ledger(const struct report *report, int cpu);

/* measure.c: the value on @cpu of what @limit is about. It is not compared yet. */
struct check report_measure(const struct report *report, const struct cpu_results *cpu,
			    const struct limit *limit);

/* The same with no cause left out, to compare it with another report's. */
struct check report_figure(const struct report *report, const struct cpu_results *cpu,
			   const struct limit *figure);

/* Why it has that value for no CPU, or NULL. */
const char *report_cannot_measure(const struct report *report, const struct limit *limit);

/* verdict.c: apply the limits of the settings. It may be done again as the run goes on. */
void report_judge(struct report *report);
void judgement_add_reason(struct judgement *judgement, enum verdict verdict, char *reason);
void judgement_free(struct judgement *judgement);
int verdict_exit_code(enum verdict verdict);

#endif /* RTLA_REPORT_H */

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_FORMAT_H
#define RTLA_FORMAT_H

#include "analysis/advice.h"
#include "report/changes.h"

/* Phrases that every format shares. The caller frees what is not const. */

#define LOWER_BOUNDS \
	"A watched thread's times are lower bounds: they lack interrupt entry and exit, and hardware"

/* Such as "IPI, call of do_sync_core". @numbered adds an IRQ's number or a thread's PID. */
char *cause_text(const struct cause_id *cause, bool numbered);

/* Such as "sent by dd, PID 12, on CPU 0". */
char *origin_text(enum cause_kind kind, const struct task *task, bool several);

/* What is known of @cause, or NULL. */
char *why_text(const struct cause *cause);

/* Each is NULL if there is none. Another user's text goes into a remedy only in quotes. */
char *remedy_text(const struct cause *cause, int cpu);
const char *cost_text(const struct cause *cause);

bool cause_gets_remedy(const struct cause *cause);
char *fill_in_fix(const char *fix, const struct cause *cause, int cpu, const char *others);

/* In the unit of @limit's bound, exactly. */
char *value_text(const struct limit *limit, uint64_t value);

/* Why @check did not pass, with the CPU, the limit, the value and the main cause. */
char *check_text(const struct report *report, const struct check *check);

/* Such as "CPU 1 hit --stop-ipi, at 5 IPIs". */
char *stop_text(const struct stop *stop, const struct tracer_type *tracer);

/* The stops and the unmeasured time, or NULL if the run continued after no stop. */
char *continued_text(const struct report *report);

/* One sentence for the CPU with the highest floor, or NULL if the threshold was above all. */
char *floor_text(const struct results *results);

/*
 * That the measured host's TLB shootdowns need no IPI. NULL if they do, or if neither a limit
 * nor a list of causes (@shows_causes) could be taken to rule them out.
 */
char *tlb_note_text(const struct report *report, bool shows_causes);

/* What our set-up and clean-up sent to a real program on the @index'th CPU, or NULL. */
char *own_ipis_text(const struct report *report, size_t index);

/* One sentence for all the CPUs that have @flaw, or NULL. */
char *flaw_text(const struct results *results, enum flaw flaw);

/* What a CPU's main histogram is of, such as "gaps". */
const char *samples_text(const struct report *report);

/* What a workload did. */
char *thread_text(const struct thread_results *thread, bool syscalls);

/* The time that followed threads lost by their own doing, or NULL if that is not known. */
char *own_delays_text(const struct results *results, const struct thread_results *thread);

/* Such as "program exited with status 0". NULL if none was started. */
char *program_text(const struct program *program);

/* Three digits and a unit, such as "1.25 ms". */
struct brief {
	char text[32];
};

struct brief brief_time(double ns);
struct brief brief_change(const struct change *change, double value);

#endif /* RTLA_FORMAT_H */

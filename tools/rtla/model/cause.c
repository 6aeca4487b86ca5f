// SPDX-License-Identifier: GPL-2.0
/* The causes found on one CPU. */
#include <fnmatch.h>
#include <string.h>

#include "model/cause.h"

/* Trimming sorts the causes, so let some gather first. */
#define TRIM_AT		(MAX_CAUSES + MAX_CAUSES / 2)

struct cause_id cause_id(enum cause_kind kind, const char *name, int64_t number)
{
	struct cause_id id = { .kind = kind, .number = number };

	memcpy(id.name, name, strnlen(name, NAME_SIZE - 1));
	return id;
}

bool same_cause(const struct cause_id *a, const struct cause_id *b)
{
	return a->kind == b->kind && !strcmp(a->name, b->name) &&
	       (a->kind != CAUSE_IRQ || a->number == b->number);
}

const char *cause_kind_name(enum cause_kind kind)
{
	static const char * const names[CAUSE_KINDS] = {
		"", "call", "reschedule", "self-ipi", "unknown-ipi", "irq", "timer", "tick",
		"softirq", "nmi", "thread", "work", "hardware", "steal", "smi", "unexplained",
		"others",
	};

	return names[kind];
}

enum cause_kind pattern_kind(const char *pattern)
{
	size_t length = strcspn(pattern, ":");
	enum cause_kind kind = CAUSE_CALL;

	while (kind < CAUSE_KINDS && (strlen(cause_kind_name(kind)) != length ||
				      strncasecmp(pattern, cause_kind_name(kind), length) != 0))
		kind++;
	return kind;
}

unsigned int pattern_kinds(const char *pattern)
{
	enum cause_kind kind = pattern_kind(pattern);

	if (!strcasecmp(pattern, "ipi") || !strncasecmp(pattern, "ipi:", strlen("ipi:")))
		return IPI_KINDS;
	return kind == CAUSE_KINDS ? 0 : BIT(kind);
}

/*
 * What other kernels call the function of @cause, or NULL. A change of name must neither let a
 * limit pass nor make a new cause for a baseline.
 */
static const char *other_name(const struct cause_id *cause)
{
	static const char * const renamed[][2] = {
		{ "flush_tlb_func_remote", "flush_tlb_func" },
		{ "rcu_barrier_func", "rcu_barrier_handler" },
		{ "drain_local_stock", "drain_local_memcg_stock" },
	};

	for (size_t i = 0; cause->kind != CAUSE_THREAD && i < ARRAY_SIZE(renamed); i++) {
		for (size_t age = 0; age < 2; age++) {
			if (!strcmp(cause->name, renamed[i][age]))
				return renamed[i][!age];
		}
	}
	return NULL;
}

bool cause_matches(const struct cause_id *cause, const char *pattern)
{
	unsigned int kinds = pattern_kinds(pattern);
	const char *module = cause->kind == CAUSE_THREAD ? NULL : strstr(cause->name, " [");
	const char *other = other_name(cause);
	char shown[NAME_SIZE + 24];

	if (kinds) {
		pattern = strchr(pattern, ':');
		if (!(kinds & BIT(cause->kind)) || !pattern)
			return kinds & BIT(cause->kind);
		pattern++;
	} else if (cause->kind == CAUSE_UNEXPLAINED) {
		/* It comes with every other cause, so "*" would never pass. */
		return false;
	}

	snprintf(shown, sizeof(shown), "%.*s", module ? (int)(module - cause->name) : NAME_SIZE - 1,
		 cause->name);
	if (!strcmp(pattern, cause->name) || !fnmatch(pattern, shown, FNM_CASEFOLD))
		return true;
	if (other && !strcasecmp(pattern, other))
		return true;
	/* A trace.dat names no modules. */
	if (!module && cause->kind != CAUSE_THREAD && starts_with(pattern, cause->name) &&
	    starts_with(pattern + strlen(cause->name), " ["))
		return true;
	if (!cause_has_number(cause))
		return false;

	snprintf(shown, sizeof(shown), "%s:%" PRId64, cause->name, cause->number);
	return !strcmp(pattern, shown) || !fnmatch(pattern, shown, FNM_CASEFOLD);
}

struct cause_share cause_share(const struct cause *cause, const char *pattern)
{
	if (cause_matches(&cause->id, pattern))
		return (struct cause_share) { cause->count, cause->total_ns };
	if (!strcasecmp(pattern, "ipi") || !strcasecmp(pattern, "ipi:*"))
		return (struct cause_share) { cause->ipis, cause->ipis_ns };
	if (!strcasecmp(pattern, "tick") || !strcasecmp(pattern, "tick:*"))
		return (struct cause_share) { cause->ticks, cause->ticks_ns };
	return (struct cause_share) { 0 };
}

struct cause *causes_find(const struct causes *causes, const struct cause_id *id)
{
	for (size_t i = 0; i < causes->count; i++) {
		if (same_cause(&causes->list[i]->id, id))
			return causes->list[i];
	}
	return NULL;
}

static struct cause *find_or_add(struct causes *causes, const struct cause_id *id)
{
	struct cause *cause = causes_find(causes, id);

	if (!cause) {
		cause = *APPEND(causes->list, causes->count) = xalloc(1, sizeof(*cause));
		*cause = (struct cause) { .id = *id, .credit = causes->credit };
	}
	cause->id.number = id->number;
	cause->id.sibling |= id->sibling;
	return cause;
}

static void cause_free(struct cause *cause)
{
	blame_free(&cause->blame);
	free(cause->checked);
	free(cause);
}

void causes_free(struct causes *causes)
{
	for (size_t i = 0; i < causes->count; i++)
		cause_free(causes->list[i]);
	free(causes->list);
}

/* A cause below the threshold has no time, so each occurrence adds to its weight too. */
static uint64_t weight(const struct cause *cause)
{
	return cause->credit + cause->total_ns + cause->count * NS_PER_US;
}

/* The kinds from CAUSE_HARDWARE on have one cause each, which is never evicted. */
static bool must_stay(const struct cause *cause)
{
	return cause->id.kind >= CAUSE_HARDWARE;
}

static int heaviest_first(const void *a, const void *b)
{
	const struct cause *x = *(struct cause * const *)a, *y = *(struct cause * const *)b;
	int order = must_stay(y) - must_stay(x);

	return order ? order : compare_u64(weight(y), weight(x));
}

static void trim_causes(struct causes *causes)
{
	struct cause *others = find_or_add(causes, &(struct cause_id) { CAUSE_OTHERS });

	qsort(causes->list, causes->count, sizeof(*causes->list), heaviest_first);
	while (causes->count > MAX_CAUSES) {
		struct cause *cause = causes->list[--causes->count];

		causes->credit = max_u64(causes->credit, weight(cause));
		blame_free(&cause->blame);
		cause_add(others, cause);
		cause_free(cause);
	}
}

struct cause *causes_get(struct causes *causes, const struct cause_id *id)
{
	if (causes->count >= TRIM_AT)
		trim_causes(causes);
	return find_or_add(causes, id);
}

/* With no newcomers to protect, only the real weights decide who stays. */
void causes_finish(struct causes *causes)
{
	for (size_t i = 0; i < causes->count; i++)
		causes->list[i]->credit = 0;
	causes->credit = 0;
	if (causes->count > MAX_CAUSES)
		trim_causes(causes);
}

static int costliest_first(const void *a, const void *b)
{
	const struct cause *x = *(struct cause * const *)a, *y = *(struct cause * const *)b;
	int order = (x->id.kind == CAUSE_UNEXPLAINED) - (y->id.kind == CAUSE_UNEXPLAINED);

	order = order ? order : compare_u64(y->total_ns, x->total_ns);
	order = order ? order : compare_u64(y->count, x->count);
	return order ? order : strcmp(x->id.name, y->id.name);
}

void causes_rank(struct causes *causes, uint64_t run_ns)
{
	for (size_t i = 0; i < causes->count; i++) {
		struct cause *cause = causes->list[i];

		blame_rank(&cause->blame, run_ns);
		if (cause->recurrence.last_ns)
			cause->period_ns = recurrence_period_ns(&cause->recurrence, run_ns);
	}
	if (causes->count)
		qsort(causes->list, causes->count, sizeof(*causes->list), costliest_first);
}

struct cause cause_bare(const struct cause *cause)
{
	struct cause bare = { .id = cause->id, .role = cause->role };

	bare.id.sibling = false;
	bare.id.identity = NULL;
	return bare;
}

void cause_add(struct cause *cause, const struct cause *more)
{
	cause->count += more->count;
	cause->total_ns += more->total_ns;
	cause->worst_ns = max_u64(cause->worst_ns, more->worst_ns);
	cause->shared += more->shared;
	cause->ipis += more->ipis;
	cause->ticks += more->ticks;
	cause->ipis_ns += more->ipis_ns;
	cause->ticks_ns += more->ticks_ns;
	cause->blame.others += more->blame.others;
	for (int i = 0; i < COUNTERS; i++)
		cause->accounts_for[i] += more->accounts_for[i];
}

/* A trace.dat names no modules, and each kworker is as good as another. */
static size_t lasting_length(const struct cause_id *cause)
{
	if (cause->kind == CAUSE_THREAD)
		return starts_with(cause->name, "kworker/") ? strlen("kworker/") :
							      strlen(cause->name);
	return (size_t)((strstr(cause->name, " [") ?: strchr(cause->name, '\0')) - cause->name);
}

bool causes_alike(const struct cause_id *a, const struct cause_id *b)
{
	const char *other = other_name(a);

	if (a->kind != b->kind)
		return false;
	if (other && !strcmp(other, b->name))
		return true;
	return lasting_length(a) == lasting_length(b) &&
	       !strncmp(a->name, b->name, lasting_length(a));
}

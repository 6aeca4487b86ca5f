// SPDX-License-Identifier: GPL-2.0
/* Measuring before and after rtla isolation apply. */
#include <ftw.h>
#include <sys/wait.h>

#include "analysis/advice.h"
#include "isolation/threads.h"
#include "json/load.h"
#include "report/format.h"
#include "run/advise.h"
#include "run/child.h"
#include "run/verify.h"
#include "view/cause.h"

#define INDENT	10

struct busy_search {
	const struct audit *audit;
	bool found;
};

static void note_pinned(void *context, const struct process *thread, const struct cpuset *allowed)
{
	struct busy_search *search = context;

	search->found |= !thread->kernel && cpuset_contains(&search->audit->cpus, allowed);
}

static int remove_one(const char *path, const struct stat *file, int type, struct FTW *walk)
{
	return remove(path);
}

/* Their tables are of no interest here, and their warnings only if they fail. */
static struct saved *measure_in(const char *dir, const struct audit *audit, uint64_t duration_ns)
{
	static const char loop[] = "\"$0\" osnoise why -c $1 -d $2ns --warm-up 1";
	static const char watch[] =
		"\"$0\" monitor -c $1 -d $2ns --audit 0 --log \"$3/log\" && \"$0\" report \"$3/log\"";
	AUTO_FREE char *self = realpath("/proc/self/exe", NULL);
	AUTO_FREE char *duration = xformat("%" PRIu64, duration_ns);
	AUTO_FREE char *result = xformat("%s/result", dir);
	struct busy_search search = { audit };
	AUTO_FREE char *script = NULL;
	struct saved *saved = NULL;
	struct loader *loader;
	bool failed;
	int status;
	pid_t pid;

	visit_threads(note_pinned, &search);
	printf("Measuring CPU %s for %s, %s\n", audit->list, brief_time((double)duration_ns).text,
	       search.found ? "beside the work that is pinned there" : "with the sampling loop");
	fflush(stdout);
	script = xformat("{ %s --json=-; } >\"$3/result\" 2>\"$3/errors\" || { cat \"$3/errors\" >&2; exit 1; }", search.found ? watch : loop);
	pid = child_start((const char * const[]) { "sh", "-c", script, self ?: "rtla", audit->list,
						   duration, dir, NULL }, 0, NULL);
	if (pid < 0 || waitpid(pid, &status, 0) != pid || status)
		return NULL;

	loader = loader_open(result);
	if (loader) {
		saved = loader_next(loader, &(struct selection) { 0 }, &failed);
		loader_close(loader);
	}
	return saved;
}

struct saved *verify_measure(const struct audit *audit, uint64_t duration_ns)
{
	AUTO_FREE char *dir = xformat("%s/rtla-XXXXXX", getenv("TMPDIR") ?: "/tmp");
	struct saved *saved;

	if (!mkdtemp(dir)) {
		fail_errno("cannot make %s", dir);
		return NULL;
	}
	saved = measure_in(dir, audit, duration_ns);
	nftw(dir, remove_one, 4, FTW_DEPTH | FTW_PHYS);
	return saved;
}

/* The sums of the causes on one CPU that are like @cause. */
static struct cause sum_alike(const struct cpu_summary *summary, const struct cause *cause)
{
	struct cause sum = cause_bare(cause);

	for (size_t i = 0; i < summary->causes.count; i++) {
		if (causes_alike(&summary->causes.list[i]->id, &cause->id))
			cause_add(&sum, summary->causes.list[i]);
	}
	return sum;
}

static bool is_shown(const struct cpu_summary *summary, size_t index)
{
	const struct cause *cause = summary->causes.list[index];

	for (size_t i = 0; i < index; i++) {
		if (causes_alike(&summary->causes.list[i]->id, &cause->id) &&
		    cause_happened(summary->causes.list[i]))
			return false;
	}
	return cause_happened(cause);
}

static void print_row(const char *word, const struct cause *before, const struct cause *after)
{
	AUTO_FREE char *name = cause_text(&before->id, false);

	printf("  %-5s %8" PRIu64 " %10s %8" PRIu64 " %10s  %s\n", word, before->count,
	       brief_time((double)before->total_ns).text, after->count,
	       brief_time((double)after->total_ns).text, name);
}

static void show_cpu(int cpu, const struct cpu_summary *before, const struct cpu_summary *after)
{
	printf("CPU %d lost %s before, and %s after\n  %-5s %8s %10s %8s %10s  %s\n", cpu,
	       brief_time((double)before->noise_ns).text, brief_time((double)after->noise_ns).text,
	       "",
	       "Before", "Time", "After", "Time", "Cause");
	for (size_t i = 0; i < before->causes.count; i++) {
		struct cause was = sum_alike(before, before->causes.list[i]),
				   now = sum_alike(after, &was);

		if (is_shown(before, i) && !cause_happened(&now))
			print_row("gone", &was, &now);
	}
	for (size_t i = 0; i < after->causes.count; i++) {
		const struct cause *cause = after->causes.list[i];
		struct cause was = sum_alike(before, cause), now = sum_alike(after, cause);

		if (!is_shown(after, i))
			continue;
		print_row(cause_happened(&was) ? "left" : "new", &was, &now);
		if (advice_for(cause))
			view_advice(stdout, INDENT, cause, cpu);
		else
			printf("%*sTry: rtla osnoise why -c %d --stacks\n", INDENT, "", cpu);
	}
}

static void tell_doubts(const struct saved *saved, const char *when)
{
	const struct results *results = &saved->report.results;

	if (results->lost_records)
		printf("  The measurement %s lost %" PRIu64 " events, so it has too few causes.\n",
		       when, results->lost_records);
	for (size_t i = 0; i < results->nr_threads; i++) {
		if (!results->threads[i].wanted_ns)
			printf("  No work ran on CPU %d %s, so nothing was measured there.\n",
			       results->threads[i].cpu, when);
	}
}

void verify_show(const struct audit *audit, const struct saved *before, struct saved *after)
{
	advise(&after->summary, &audit->cpus, 0);
	cpuset_for_each(cpu, &audit->cpus)
		show_cpu(cpu, summary_of(&before->summary, cpu), summary_of(&after->summary, cpu));
	tell_doubts(before, "before");
	tell_doubts(after, "after");
}

// SPDX-License-Identifier: GPL-2.0
/* Choosing the sampler for a run, by what each can do and what the machine offers. */
#include <unistd.h>

#include "sampler/choose.h"

#define GET_A_TRACER \
	"that takes a sampler in the kernel: install osnoise-ipi-dkms (under Secure Boot, enrol its key), or boot a kernel with the osnoise and timerlat tracers"

/* The most capable first. */
static const struct sampler_kind * const kinds[] = {
	&sampler_builtin, &sampler_module, &sampler_upstream, &sampler_bpf, &sampler_user,
};

const char *source_name(enum sampler_choice choice)
{
	static const char * const names[SOURCES] = { "auto", "tracer", "module", "bpf", "user" };

	return names[choice];
}

static const char *refusal(const struct sampler_kind *kind, const struct sampler_request *request)
{
	static const struct {
		unsigned int abilities;
		const char *text;
	} lacks[] = {
		{ SAMPLES_TIMERS,
		  "it cannot see the timer's interrupt, as timerlat needs; " GET_A_TRACER },
		{ DISABLES_IRQS, "it cannot turn interrupts off, as hwnoise needs; " GET_A_TRACER },
		{ SEPARATES_HOST_NOISE, "--guest-only needs our tracer or module" },
		{ WATCHES_THREADS,
		  "a workload needs our tracer or module, or BPF; --source user gives its counts alone" },
		{ EMITS_EVENTS, "it cannot see what ran, as why, --incidents and --timeline need" },
		{ SAVES_TRACES, "it has no trace to save for -t, -a or a trace action" },
		{ SEES_EACH_IPI,
		  "it sees only the number of IPIs, and --stop-ipi and --ipi-only need each one" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(lacks); i++) {
		if (request->needs & ~kind->abilities & lacks[i].abilities)
			return lacks[i].text;
	}
	return kind->refusal ? kind->refusal(request->settings) : NULL;
}

/* Scripts look for upstream's error messages. */
static void say_as_upstream(const struct sampler_request *request)
{
	const struct tool *tool = request->settings->tool;
	bool timers = request->needs & SAMPLES_TIMERS;

	if (geteuid())
		fprintf(stderr, "%s needs root permission\n",
			timers || tool->view == VIEW_HIST ? "rtla" : "osnoise");
	else if (timers || request->choice == SOURCE_TRACER)
		fprintf(stderr, "Tracer %s not found!\n", tool->tracer->name);
}

/* Upstream's tracer comes before BPF, but it cannot watch a thread. */
static bool bpf_watches_instead(const struct sampler_request *request)
{
	AUTO_FREE char *why = NULL;

	if (request->choice != SOURCE_AUTO || !(request->needs & WATCHES_THREADS))
		return false;
	why = sampler_bpf.obstacle(false).why;
	return !why;
}

static const struct sampler_kind *first_usable(const struct sampler_request *request)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		bool last = request->choice != SOURCE_AUTO && kinds[i] != &sampler_builtin;
		struct obstacle obstacle;

		if (request->choice != SOURCE_AUTO && request->choice != kinds[i]->choice)
			continue;
		if (kinds[i] == &sampler_upstream && bpf_watches_instead(request))
			continue;
		obstacle = kinds[i]->obstacle(true);
		if (!obstacle.why && (request->needs & SAMPLES_TIMERS) &&
		    kinds[i]->choice == SOURCE_TRACER &&
		    !tracefs_file_exists(NULL, "osnoise/timerlat_period_us"))
			obstacle.why = xformat("the kernel was built without CONFIG_TIMERLAT_TRACER");
		if (!obstacle.why)
			return kinds[i];

		if (debugging || obstacle.notable ||
		    (last && (!geteuid() || kinds[i] == &sampler_bpf)))
			warning("cannot use %s: %s", kinds[i]->title, obstacle.why);
		free(obstacle.why);
	}
	say_as_upstream(request);
	return NULL;
}

/* Two serve only real threads, and auto never prefers them to one of the table. */
static const struct sampler_kind *for_request(const struct sampler_request *request)
{
	if (request->choice == SOURCE_USER && request->work) {
		fail("--source user cannot follow a program over several CPUs; start it yourself, and use --pid");
		return NULL;
	}
	if (request->choice == SOURCE_USER && (request->needs & WATCHES_THREADS))
		return &sampler_counter;
	return request->work ? &sampler_follower : first_usable(request);
}

const struct sampler_kind *sampler_choose(const struct sampler_request *request)
{
	const struct sampler_kind *kind = for_request(request);
	const char *refused = kind ? refusal(kind, request) : NULL;
	bool fallback = kind == &sampler_user && request->choice == SOURCE_AUTO;

	if (fallback)
		warning("%s, so falling back to the user-space sampler; see 'rtla info'",
			geteuid() ? "not root" : "no tracer or module is available");
	if (refused) {
		fail("%s cannot do this run: %s", kind->title, refused);
		if (kind->loops_in_user_space && request->choice == SOURCE_AUTO)
			say_as_upstream(request);
		return NULL;
	}
	if (kind)
		debug("measuring with %s", kind->title);
	return kind;
}

size_t samplers_survey(struct sampler_offer **offers)
{
	bool chosen = false;

	*offers = xalloc(ARRAY_SIZE(kinds), sizeof(**offers));
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		char *why = kinds[i]->obstacle(false).why;

		(*offers)[i] = (struct sampler_offer) { kinds[i], why, !why && !chosen };
		chosen |= !why;
	}
	return ARRAY_SIZE(kinds);
}

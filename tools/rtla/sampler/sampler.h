/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_SAMPLER_H
#define RTLA_SAMPLER_H

#include "machine/instances.h"
#include "machine/placement.h"
#include "model/results.h"
#include "model/settings.h"
#include "sampler/instrument.h"
#include "sampler/timerlat_users.h"
#include "sampler/tracer_settings.h"

/* A sampler finds the gaps, and keeps totals that lose nothing. */
struct sampler;
struct work;

enum sampler_choice {
	SOURCE_AUTO,
	SOURCE_TRACER,
	SOURCE_MODULE,
	SOURCE_BPF,
	SOURCE_USER,
	SOURCES
};

enum sampler_ability {
	SAMPLES_TIMERS		= BIT(0),	/* timerlat */
	DISABLES_IRQS		= BIT(1),
	WATCHES_THREADS		= BIT(2),	/* real ones, in place of the loop */
	SEPARATES_HOST_NOISE	= BIT(3),	/* --guest-only */
	EMITS_EVENTS		= BIT(4),	/* from which a recorder finds the causes */
	SAVES_TRACES		= BIT(5),
	SEES_EACH_IPI		= BIT(6),
};

struct sampler_request {
	const struct settings *settings;
	const struct placement *placement;
	enum sampler_choice choice;
	unsigned int needs;		/* enum sampler_ability */
	bool continues;			/* the run goes on after a stop */
	bool signals;			/* a signal waits for each stop, so tell of one quickly */
	int64_t trace_buffer_kb;	/* or 0 */
	const struct work *work;	/* whose threads are followed over the CPUs, or NULL */

	/* For a sampler whose probes also record the causes */
	unsigned int recorder_needs;	/* enum recorder_ability, or 0 for no recorder */
	uint64_t recorder_kb;		/* for each CPU, or 0 */
};

/* The instances that record while a sampler runs. */
enum trace {
	TRACE_SAVED,
	TRACE_CAUSES,
	TRACES
};

/*
 * A way to measure. It is opened paused, with its limits off. Each operation
 * returns 0, or -1 after printing the reason.
 */
struct sampler_ops {
	/* Turn the limits on, and forget all that was measured. Only while paused. */
	int (*arm)(struct sampler *sampler);

	/* Sample, also after a stop. Returns once every CPU is being measured. */
	int (*start)(struct sampler *sampler);

	/* Be ready for the next stop. Needed only by a sampler that continues. */
	int (*acknowledge)(struct sampler *sampler);

	/* Close the open windows, so that they are in the results. */
	int (*pause)(struct sampler *sampler);

	/* Handle stops, hotplug and exits, without blocking. Fills in @stop if there was one. */
	int (*service)(struct sampler *sampler, struct stop *stop);

	/*
	 * Bring @results up to date, with the evidence on loss. The histograms and losses may be
	 * left out unless @all.
	 */
	int (*read)(struct sampler *sampler, struct results *results, bool all);

	/* Have @trace hold the windows and their events, and turn off at a stop. May be NULL. */
	int (*prepare_trace)(struct sampler *sampler, struct instance *trace);

	/* Put everything back, remove the traces, and free the sampler. */
	int (*close)(struct sampler *sampler);
};

struct sampler {
	const struct sampler_ops *ops;
	const struct sampler_request *request;
	const struct settings *settings;	/* these two are the request's */
	const struct placement *placement;
	int fd;				/* readable when service() has work; or -1 */
	uint64_t poll_ns;		/* service() also wants a call this often; or 0 */
	struct instance traces[TRACES];
	uint64_t from_ns;		/* what they hold from before this is set-up */
	uint64_t until_ns;		/* and from after this, if it is set, clean-up */
	struct instrument instrument;	/* watches what the sampler has set up */
	bool continues;			/* it goes on sampling through a stop */
	bool counts_from_proc;		/* it reads /proc/interrupts itself */
	enum latency latencies;		/* how many timerlat measures, or 0 */
	bool finished;			/* every workload has ended */
	const char *event_system;	/* what the user calls "osnoise" */
	const struct sampler_kind *kind;	/* set if it is not the one that was opened */
	struct probes *probes;		/* BPF probes that record the causes too, or NULL */
	const struct recorder_kind *recorder;	/* one that passes on its own events, or NULL */
};

/* Why a sampler cannot be used. The caller frees @why, which is NULL if it can. */
struct obstacle {
	char *why;
	bool notable;			/* worth saying even if another sampler will do */
};

struct sampler_kind {
	enum sampler_choice choice;
	const char *title;
	unsigned int abilities;
	bool loops_in_user_space;

	/* Unless @prepare, it only looks: nothing is mounted or loaded. */
	struct obstacle (*obstacle)(bool prepare);

	/* Why this version of it cannot honour @settings, or NULL. May be left out. */
	const char *(*refusal)(const struct settings *settings);

	/* NULL after printing the reason. @request must outlive the sampler. */
	struct sampler *(*open)(const struct sampler_request *request);
};

extern const struct sampler_kind sampler_builtin, sampler_module, sampler_upstream, sampler_bpf,
	sampler_user, sampler_follower, sampler_counter;

/* Make one of the traces, of the size that was asked for. NULL after printing the reason. */
struct tracefs_instance *sampler_add_trace(struct sampler *sampler, enum trace trace);

/* Go on after a stop. */
int sampler_resume(struct sampler *sampler);

/* Forget what the traces have recorded so far. */
int sampler_clear_traces(const struct sampler *sampler);

/* For the samplers themselves */
struct sampler sampler_of(const struct sampler_ops *ops, const struct sampler_request *request);
void sampler_plan_users(struct sampler *sampler, const struct tracer_files *files,
		       struct users *users);
void sampler_watch_users(struct sampler *sampler, const struct users *users);
int sampler_record(const struct sampler *sampler, bool on);
int sampler_remove_traces(struct sampler *sampler);

/*
 * For one that uses no tracer. The first makes way for the saved trace, and returns NULL or why it
 * cannot. The second has ftrace record the ordinary events there.
 */
char *sampler_clear_saved_trace(void);
int sampler_prepare_plain_trace(struct sampler *sampler, struct instance *trace);

struct obstacle root_obstacle(void);
struct obstacle tracefs_obstacle(bool prepare);

#endif /* RTLA_SAMPLER_H */

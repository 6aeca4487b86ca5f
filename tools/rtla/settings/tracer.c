// SPDX-License-Identifier: GPL-2.0
/* The tracer's settings, as one table. */
#include <string.h>
#include <tracefs.h>
#include <unistd.h>

#include "settings/tracer.h"
#include "util/file.h"

enum kind {
	NUMBER,
	OURS,			/* a number that some tracers lack */
	THRESH,			/* a number outside the osnoise directory */
	OPTION,			/* a word of the options file, which Linux 6.1 lacks */
};

struct setting {
	const char *name;
	enum kind kind;
	uint64_t value;
};

struct tracer_files tracer_files_in_tracefs(void)
{
	return (struct tracer_files) {
		.dir = xformat("%s/osnoise", tracefs_tracing_dir()),
		.thresh = xformat("%s/tracing_thresh", tracefs_tracing_dir()),
	};
}

void tracer_files_free(struct tracer_files *files)
{
	free(files->dir);
	free(files->thresh);
}

static int set_option(struct journal *journal, const char *path, const struct setting *setting)
{
	AUTO_FREE char *words = file_read(path);
	AUTO_FREE char *off = xformat("NO_%s", setting->name);

	if (!words)
		return fail_errno("cannot read %s", path);
	return journal_set(journal, path, setting->value ? setting->name : off,
			   strstr(words, off) ? off : setting->name);
}

static int set(struct journal *journal, const struct tracer_files *files,
	       const struct setting *setting)
{
	AUTO_FREE char *path = xformat("%s/%s", files->dir,
				       setting->kind == OPTION ? "options" : setting->name);
	AUTO_FREE char *text = xformat("%" PRIu64, setting->value);

	if ((setting->kind == OURS || setting->kind == OPTION) && access(path, F_OK))
		return 0;
	if (setting->kind == OPTION)
		return set_option(journal, path, setting);
	return journal_set(journal, setting->kind == THRESH ? files->thresh : path, text, NULL);
}

static int set_all(struct journal *journal, const struct tracer_files *files,
		   const struct setting *settings, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (set(journal, files, &settings[i]))
			return -1;
	}
	return 0;
}

int tracer_limits_apply(struct journal *journal, const struct tracer_files *files,
			const struct options *options)
{
	const struct setting limits[] = {
		{ "stop_tracing_us",		NUMBER, options->stop_single_ns / NS_PER_US },
		{ "stop_tracing_total_us",	NUMBER, options->stop_total_ns / NS_PER_US },
		{ "stop_tracing_ipi",		OURS, (uint64_t)options->stop_ipis },
	};

	return set_all(journal, files, limits, ARRAY_SIZE(limits));
}

bool tracer_has_users(const struct tracer_files *files, const struct options *options)
{
	AUTO_FREE char *path = xformat("%s/per_cpu", files->dir);

	return is_timerlat(options->tool) && !options->timerlat.kernel_threads &&
	       !access(path, F_OK);
}

static int set_option_if_known(struct journal *journal, const struct tracer_files *files,
			       const struct setting *setting)
{
	AUTO_FREE char *path = xformat("%s/options", files->dir);
	AUTO_FREE char *words = file_read(path);

	return words && strstr(words, setting->name) ? set(journal, files, setting) : 0;
}

static int apply_timerlat(struct journal *journal, const struct tracer_files *files,
			  const struct options *options)
{
	const struct timerlat_options *timerlat = &options->timerlat;
	const struct setting align = { "TIMERLAT_ALIGN", OPTION, timerlat->align_ns.set };
	const struct setting settings[] = {
		{ "timerlat_period_us",	OURS, options->period_ns / NS_PER_US },
		{ "timerlat_align_us",	OURS, (uint64_t)timerlat->align_ns.value / NS_PER_US },
		{ "print_stack",	OURS, timerlat->stack_ns / NS_PER_US },
	};

	if (set_all(journal, files, settings, ARRAY_SIZE(settings)))
		return -1;
	return set_option_if_known(journal, files, &align);
}

static int apply_osnoise(struct journal *journal, const struct tracer_files *files,
			 const struct options *options)
{
	uint64_t threshold_ns = options->threshold_ns;
	const struct setting settings[] = {
		/* The runtime may never exceed the period, on the way there or back. */
		{ "runtime_us",			NUMBER, 1 },
		{ "period_us",			NUMBER, options->period_ns / NS_PER_US },
		{ "runtime_us",			NUMBER, options->runtime_ns / NS_PER_US },
		{ "tracing_thresh",		THRESH, threshold_ns / NS_PER_US },
		{ "threshold_ns",		OURS, threshold_ns % NS_PER_US ? threshold_ns : 0 },
	};

	return set_all(journal, files, settings, ARRAY_SIZE(settings));
}

static int apply(struct journal *journal, const struct tracer_files *files,
		 const struct options *options, const char *cpus)
{
	const struct setting settings[] = {
		{ "hist_bucket_ns",		OURS, options->hist.bucket_ns },
		{ "hist_entries",		OURS, (uint64_t)options->hist.entries },
		{ "hist_ipi_only",		OURS, options->hist.ipi_only },
		{ "guest_only",			OURS, options->guest_only },
		{ "workload_syscalls",		OURS, options->syscalls },
		{ "OSNOISE_WORKLOAD",		OPTION, !tracer_has_users(files, options) },
		{ "OSNOISE_IRQ_DISABLE",	OPTION, options->tool == TOOL_HWNOISE },
	};
	const struct options no_limits = { 0 };
	AUTO_FREE char *path = xformat("%s/cpus", files->dir);

	if ((is_timerlat(options->tool) ? apply_timerlat : apply_osnoise)(journal, files,
									  options) ||
	    set_all(journal, files, settings, ARRAY_SIZE(settings)) ||
	    tracer_limits_apply(journal, files, &no_limits))
		return -1;
	return journal_set(journal, path, cpus, NULL);
}

int tracer_settings_apply(struct journal *journal, const struct tracer_files *files,
			  const struct options *options, const struct cpuset *cpus)
{
	AUTO_FREE char *list = cpuset_format(cpus);

	return apply(journal, files, options, list);
}

int tracer_settings_reset(const struct tracer_files *files, bool debug)
{
	struct options defaults, timerlat;
	struct journal journal;
	int err;

	/* Those of top are the kernel's. */
	options_parse(&timerlat, TOOL_TIMERLAT_TOP, 0, (char *[]) { NULL });
	options_parse(&defaults, TOOL_TOP, 0, (char *[]) { NULL });
	journal_init(&journal, debug);
	err = apply_timerlat(&journal, files, &timerlat) | apply(&journal, files, &defaults, "all");
	journal_forget(&journal);
	options_free(&defaults);
	options_free(&timerlat);
	return err;
}

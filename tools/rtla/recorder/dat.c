// SPDX-License-Identifier: GPL-2.0
/* Reading a trace.dat through libtracecmd: which instance, which clock, and in what order. */
#include <string.h>
#include <sys/mman.h>

#include "machine/instances.h"
#include "recorder/dat.h"
#include "recorder/dat_check.h"
#include "recorder/decode.h"
#include "recorder/merge.h"
#include "recorder/sandbox.h"
#include "util/file.h"

#define CACHED_NAMES		2039
#define RECORDS_PER_SHED	100000
#define RECORDS_PER_PROGRESS	1000

static bool has_pages(struct tracecmd_input *input)
{
	for (int cpu = 0, cpus = dat_count_cpus(input); cpu < cpus; cpu++) {
		if (tracecmd_get_cpu_file_size(input, cpu))
			return true;
	}
	return false;
}

/* The first instance with pages, and with the name @wanted unless that is NULL. */
static struct tracecmd_input *find_instance(struct tracecmd_input *top, const char *wanted,
					    const char **name, struct damage *damage)
{
	for (int i = 0; i < tracecmd_buffer_instances(top); i++) {
		const char *its_name = tracecmd_buffer_instance_name(top, i);
		struct tracecmd_input *input;

		if (!its_name || (wanted && strcmp(its_name, wanted) != 0))
			continue;
		input = tracecmd_buffer_instance_handle(top, i);
		if (input && has_pages(input)) {
			*name = its_name;
			return input;
		}
		if (input)
			tracecmd_close(input);
		else
			damage_note(damage, DAMAGE_BAD_PAGE, LOST_UNKNOWN,
				    "the instance '%s' is cut short or damaged", its_name);
	}
	return NULL;
}

/* *@name stays as it is for the top level. */
static struct tracecmd_input *pick_instance(struct tracecmd_input *top, const char **name,
					    struct damage *damage)
{
	struct tracecmd_input *input = find_instance(top, INSTANCE_TRACE, name, damage);

	if (!input && !has_pages(top))
		input = find_instance(top, NULL, name, damage);
	return input ? input : top;
}

/* trace-cmd calls the TSC "tsc2nsec" if it has stored the rate, which libtracecmd then applies. */
static bool counts_ticks(const char *clock)
{
	static const char *const in_ns[] = {
		"local", "global", "perf", "mono", "mono_raw", "boot", "tai", "tsc2nsec",
	};

	for (size_t i = 0; clock && i < ARRAY_SIZE(in_ns); i++) {
		if (!strcmp(clock, in_ns[i]))
			return false;
	}
	return clock;
}

/*
 * libtracecmd maps a CPU's records whole, and what has been read stays resident. Pages of a
 * file that is mapped read-only can be dropped at any time.
 */
static void shed_pages(struct tep_record * const *records, int count)
{
	AUTO_FREE char *maps = file_read("/proc/self/maps");

	for (char *rest = maps; rest && *rest;) {
		char *line = strsep(&rest, "\n");
		uintptr_t from = strtoul(line, &line, 16);
		uintptr_t to = *line ? strtoul(line + 1, &line, 16) : 0;

		for (int i = 0; i < count && starts_with(line, " r--") && strchr(line, '/'); i++) {
			uintptr_t at = records[i] ? (uintptr_t)records[i]->data : 0;

			if (records[i] && at >= from && at < to)
				madvise((char *)records[i]->data - (at - from), to - from,
					MADV_DONTNEED);
		}
	}
}

/* The library searches its lists for each name, and a trace has few that it uses. */
struct name_cache {
	struct tep_handle *tep;
	struct cached_name {
		uint64_t key;
		const char *name;
	} functions[CACHED_NAMES], tasks[CACHED_NAMES];
};

static const char *function_at(void *context, uint64_t address)
{
	struct name_cache *cache = context;
	struct cached_name *cached = &cache->functions[address % CACHED_NAMES];

	if (!cached->name || cached->key != address)
		*cached = (struct cached_name) { address, tep_find_function(cache->tep, address) };
	return cached->name;
}

static const char *comm_of(void *context, pid_t pid)
{
	struct name_cache *cache = context;
	struct cached_name *cached = &cache->tasks[(uint32_t)pid % CACHED_NAMES];

	if (!cached->name || cached->key != (uint32_t)pid)
		*cached = (struct cached_name) { (uint32_t)pid,
						 tep_data_comm_from_pid(cache->tep, pid) };
	return cached->name;
}

static void read_all(struct tracecmd_input *input, struct dat_checker *checker,
		     struct event_stream *stream)
{
	struct tep_handle *tep = tracecmd_get_tep(input);
	struct name_cache cache = { tep };
	struct event_decoder *decoder =
		decoder_open(tep, stream, (struct decoder_names) { function_at, comm_of, &cache },
			     counts_ticks(tracecmd_get_trace_clock(input)));
	int cpus = dat_count_cpus(input);
	AUTO_FREE struct tep_record **next = xalloc((size_t)cpus, sizeof(*next));
	struct merge merge = { 0 };

	for (int cpu = 0; cpu < cpus; cpu++) {
		next[cpu] = dat_check_next(checker, cpu);
		if (next[cpu])
			merge_add(&merge, next[cpu]->ts, (size_t)cpu);
	}

	for (uint64_t done = 1; merge.count; done++) {
		int cpu = (int)merge.heap->index;

		if (next[cpu]->missed_events)
			stream_report_damage(stream);
		if (!decoder_read(decoder, next[cpu]))
			dat_check_reject(checker, next[cpu], "has fields that make no sense");
		tracecmd_free_record(next[cpu]);

		next[cpu] = dat_check_next(checker, cpu);
		if (next[cpu])
			merge_advance(&merge, next[cpu]->ts);
		else
			merge_remove(&merge);

		if (done % RECORDS_PER_PROGRESS == 0)
			sandbox_progress();
		if (done % RECORDS_PER_SHED == 0)
			shed_pages(next, cpus);
	}
}

/* This runs in the sandbox, whose end frees everything. */
static int decode_file(const char *path, struct event_stream *stream)
{
	struct damage *damage = &stream->summary.damage;
	struct dat_checker *checker;
	struct tracecmd_input *top, *input;
	const char *instance = NULL;
	int kind;

	tracecmd_set_loglevel(TEP_LOG_NONE);
	tep_set_loglevel(TEP_LOG_NONE);
	top = tracecmd_open_head(path, TRACECMD_FL_LOAD_NO_PLUGINS);
	kind = top ? tracecmd_init_data(top) : -1;
	/* tracecmd_open() would take it, and reading a record would then crash. */
	if (kind > 0)
		return fail("%s holds text in the latency format, and no records", path);
	if (kind)
		return fail("%s is a trace.dat that cannot be read: it is cut short, damaged or of a newer version",
			    path);

	sandbox_progress();
	input = pick_instance(top, &instance, damage);
	checker = dat_check_begin(input, damage);
	read_all(input, checker, stream);
	dat_check_end(checker, tracecmd_get_cpustats(top), instance);

	/* A library that is built to decompress into temporary files removes them here. */
	if (input != top)
		tracecmd_close(input);
	tracecmd_close(top);
	stream_finish(stream);
	return 0;
}

int dat_read(const char *path, struct event_stream *stream)
{
	return sandbox_read(decode_file, path, stream);
}

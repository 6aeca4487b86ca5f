// SPDX-License-Identifier: GPL-2.0
/* Reading a log line by line, while the monitor may be writing it. */
#include <errno.h>
#include <fcntl.h>
#include <search.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/worst.h"
#include "json/incidents.h"
#include "monitor/log.h"
#include "monitor/log_reader.h"
#include "monitor/log_sums.h"

#define MAX_LINE_MB	64
#define MAX_DRIFTS_NAMED 20
#define MAX_NOTES	100

struct run_seen {
	uint64_t started_ns;
	uint64_t number;		/* of its latest period */
};

struct log_reader {
	const char *path;
	struct log_sums sums;
	struct worst worst;
	void *runs;			/* a tree of struct run_seen */
	bool wanted;			/* its incidents may be in the time asked */
	bool has_header;
	bool nmis_unknown;
	uint64_t drifts;
	uint64_t bad_lines;		/* beside a period that is wanted */
	uint64_t doubtful_lines;	/* since the last period, if that was not */
	char *first_fault;
	bool failed;
	char *buffer;
};

static void add_note(struct log_reader *reader, char *text)
{
	struct report *report = &reader->sums.saved->report;

	for (size_t i = 0; i < report->nr_notes; i++) {
		if (!strcmp(report->notes[i], printable(text))) {
			free(text);
			return;
		}
	}
	*APPEND(report->notes, report->nr_notes) = printable(text);
}

static void read_header(struct log_reader *reader, struct decoder *decoder, const json_t *line)
{
	const json_t *notes = get(decoder, line, "notes", JSON_ARRAY);
	uint64_t version = get_number(decoder, line, "log_version", INT64_MAX);
	struct report *report = decoder->report;

	if (version > LOG_VERSION) {
		reader->failed =
			fail("%s: its log_version is %" PRIu64 ", and this rtla reads up to %d; use a newer one",
				      reader->path, version, LOG_VERSION);
		return;
	}
	if (reader->has_header && reader->sums.query->until_ns &&
	    reader->sums.last_ns >= reader->sums.query->until_ns)
		return;
	reader->has_header = true;
	reader->nmis_unknown |= !get_flag(decoder, line, "counts_nmis");
	get_host(decoder, line, &report->host);
	copy_text(decoder, line, "source", report->source, sizeof(report->source));
	snprintf(report->source_title, sizeof(report->source_title), "the monitor, with %s",
		 report->source);
	for (size_t i = 0; i < json_array_size(notes) && report->nr_notes < MAX_NOTES; i++)
		add_note(reader,
			 xformat("%.4096s", json_string_value(json_array_get(notes, i)) ?: ""));
}

static int by_start(const void *a, const void *b)
{
	return compare_u64(((const struct run_seen *)a)->started_ns,
			   ((const struct run_seen *)b)->started_ns);
}

/* A kill, or our own reading, may come between closing a period and removing its open copy. */
static bool is_new(struct log_reader *reader, const struct period_times *times)
{
	struct run_seen *run = xalloc(1, sizeof(*run)), **found;

	run->started_ns = times->started_ns;
	found = tsearch(run, &reader->runs, by_start);
	if (!found)
		out_of_memory();
	if (*found != run)
		free(run);
	if (times->number <= (*found)->number)
		return false;
	(*found)->number = times->number;
	return true;
}

static void read_totals(struct log_reader *reader, struct decoder *decoder, const json_t *line)
{
	struct period_times times = get_period_times(decoder, line);

	if (decoder->error)
		return;
	reader->wanted = is_new(reader, &times) && log_sums_want(&reader->sums, &times);
	reader->bad_lines += reader->wanted ? reader->doubtful_lines : 0;
	reader->doubtful_lines = 0;
	if (reader->wanted)
		log_sums_add(&reader->sums, decoder, line, &times);
}

static bool is_within(const struct log_query *query, uint64_t from_ns, uint64_t length_ns)
{
	return from_ns + length_ns >= query->since_ns &&
	       (!query->until_ns || from_ns <= query->until_ns);
}

static void read_incident(struct log_reader *reader, struct decoder *decoder, const json_t *line)
{
	const struct log_query *query = reader->sums.query;
	struct incident_record record = get_incident(decoder, line);

	if (!decoder->error && reader->wanted && record.nr_slices &&
	    worst_wants(&reader->worst, record.duration_ns) &&
	    is_within(query, record.wall_ns, record.duration_ns) &&
	    log_sums_have_cpu(&reader->sums, record.cpu))
		worst_keep(&reader->worst, &record);
	else
		record_free(&record);
}

static void read_audit(struct log_reader *reader, struct decoder *decoder, const json_t *line)
{
	uint64_t time_ns = get_wall_time(decoder, line, "time");

	if (get_flag(decoder, line, "drifted") && is_within(reader->sums.query, time_ns, 0) &&
	    reader->drifts++ < MAX_DRIFTS_NAMED)
		add_note(reader,
			 xformat("by %.40s the isolation of CPU %.200s had changed: %.40s: %.400s",
					 get_text(decoder, line, "time"),
					 get_text(decoder, line, "isolated"),
					 get_text(decoder, line, "topic"),
					 get_text(decoder, line, "text")));
}

/* Most of a long log is incidents that are not among the worst, and parsing those is slow. */
static bool is_needless(const struct log_reader *reader, const char *text)
{
	static const char key[] = ",\"duration_ns\":";
	const char *duration, *causes;

	if (!starts_with(text, "{\"type\":\"incident\",") || strchr(text, '\0')[-1] != '}')
		return false;
	duration = strstr(text, key);
	causes = strchr(text, '[');
	return !reader->wanted || (duration && causes && duration < causes &&
				   !worst_wants(&reader->worst,
						strtoull(duration + strlen(key), NULL, 10)));
}

/* Returns what is wrong with it, or NULL. A newer rtla may write lines of other types. */
static char *read_line(struct log_reader *reader, const char *text)
{
	struct saved *saved = reader->sums.saved;
	struct decoder decoder = { saved, &saved->report, &saved->stacks, .cpu = -1 };
	const char *type;
	json_t *line;

	if (!*text || is_needless(reader, text))
		return NULL;
	line = json_loads(text, 0, NULL);
	type = get_text(&decoder, line, "type");
	if (!strcmp(type, "totals"))
		read_totals(reader, &decoder, line);
	else if (!strcmp(type, "incident"))
		read_incident(reader, &decoder, line);
	else if (!strcmp(type, "header"))
		read_header(reader, &decoder, line);
	else if (!strcmp(type, "audit"))
		read_audit(reader, &decoder, line);
	else if (!*type && !decoder.error)
		decoder.error = xformat(line ? "it has no type" : "it is not valid JSON");
	json_decref(line);
	return decoder.error;
}

static void read_file(struct log_reader *reader, FILE *file, const char *name)
{
	const int size = MAX_LINE_MB << 20;

	for (uint64_t number = 1; !reader->failed && fgets(reader->buffer, size, file); number++) {
		char *text = reader->buffer +
			     (number == 1 && starts_with(reader->buffer, "\xef\xbb\xbf") ? 3 : 0);
		bool whole = strchr(text, '\n');
		AUTO_FREE char *fault = NULL;

		if (strlen(reader->buffer) == (size_t)size - 1) {
			reader->failed =
				fail("%s/%s: line %" PRIu64 " is longer than %d MB, the most for one line",
					      reader->path, name, number, MAX_LINE_MB);
			return;
		}
		fault = read_line(reader, trim(text));
		/* A last line with no end is being written, or was cut by a kill. */
		if (!fault || (!whole && feof(file)))
			continue;
		if (!reader->bad_lines && !reader->doubtful_lines) {
			free(reader->first_fault);
			reader->first_fault = xformat("line %" PRIu64 " of %s: %s", number, name,
						      fault);
		}
		++*(reader->wanted ? &reader->bad_lines : &reader->doubtful_lines);
	}
	if (ferror(file))
		reader->failed = fail_errno("cannot read %s/%s", reader->path, name);
}

/* NULL if it is not there, as rotation may have just removed it. */
static FILE *open_file(struct log_reader *reader, int dir, const char *name)
{
	int fd = openat(dir, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	struct stat status;

	if (fd >= 0 && !fstat(fd, &status) && S_ISREG(status.st_mode))
		return fdopen(fd, "r");
	if (fd >= 0) {
		close(fd);
		reader->failed = fail("%s/%s is not a plain file", reader->path, name);
	} else if (errno != ENOENT) {
		reader->failed = fail_errno("cannot read %s/%s", reader->path, name);
	}
	return NULL;
}

/* The open period is opened first and read last, so that it is missed in neither place. */
static void read_files(struct log_reader *reader, int dir)
{
	FILE *open_period = open_file(reader, dir, LOG_OPEN_PERIOD);
	AUTO_FREE uint64_t *segments = NULL;
	size_t count = log_segments(dir, &segments);

	for (size_t i = 0; i < count && !reader->failed; i++) {
		AUTO_FREE char *name = log_segment_name(segments[i]);
		FILE *file = open_file(reader, dir, name);

		if (!file)
			continue;
		read_file(reader, file, name);
		fclose(file);
	}
	if (open_period) {
		read_file(reader, open_period, LOG_OPEN_PERIOD);
		fclose(open_period);
	}
	if (!reader->failed && !reader->has_header)
		reader->failed =
			fail("%s is a directory, and holds no log of rtla monitor; for saved results, name the files",
				      reader->path);
}

struct saved *log_read(const char *path, const struct log_query *query)
{
	struct saved *saved = xalloc(1, sizeof(*saved));
	struct log_reader reader = { path, { query, saved }, { query->incidents } };
	int dir = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct report *report = &saved->report;

	report->settings = monitor_settings();
	/* Only the pages that a line reaches are ever touched. */
	reader.buffer = xalloc(MAX_LINE_MB, 1 << 20);
	if (dir < 0) {
		reader.failed = fail_errno("cannot read %s", path);
	} else {
		read_files(&reader, dir);
		close(dir);
	}

	log_sums_finish(&reader.sums);
	worst_rank(&reader.worst);
	saved->incidents = reader.worst.incidents;
	report->incidents = &saved->incidents;
	report->results.unknown |= BIT(COUNT_HW) | (reader.nmis_unknown ? BIT(COUNT_NMI) : 0);
	report->results.skipped_lines = reader.bad_lines;
	if (reader.drifts > MAX_DRIFTS_NAMED)
		add_note(&reader, xformat("the isolation changed %" PRIu64 " more times",
					  reader.drifts - MAX_DRIFTS_NAMED));
	if (reader.bad_lines)
		add_note(&reader, xformat("%" PRIu64 " damaged lines were skipped; the first is %s",
					  reader.bad_lines, reader.first_fault));
	tdestroy(reader.runs, free);
	free(reader.first_fault);
	free(reader.buffer);
	if (!reader.failed)
		return saved;
	saved_free(saved);
	return NULL;
}

// SPDX-License-Identifier: GPL-2.0
/*
 * The recorder that reads a file: the text of ftrace, trace-cmd report or perf script, or a
 * trace.dat. Damage gets a warning, and becomes an EVENT_LOST.
 */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "recorder/clock.h"
#include "recorder/dat.h"
#include "recorder/recorder.h"
#include "recorder/text.h"

#define DAT_MAGIC	"\027\010\104tracing"
#define CHUNK		65536
/* The most that a kernel can be built for. Each CPU in a trace costs tens of kilobytes. */
#define MAX_CPUS	8192

struct file {
	struct recorder recorder;
	int fd;			/* -1 until the first reading */
	off_t start;		/* -1 if it is no plain file */
	FILE *copy;		/* of such a one, for a second reading */
	int copy_error;
};

/* One reading */
struct recording {
	struct event_stream stream;
	struct text_parser parser;
	struct clock_converter *clock;
	struct cpuset cpus;	/* that its records name */
	size_t nr_cpus;
	int unbound;		/* the number that stands for no CPU, or -1 */
	bool is_dat;
};

static void count_cpu(struct recording *recording, int cpu)
{
	if (cpu < 0 || cpuset_has(&recording->cpus, cpu))
		return;
	cpuset_add(&recording->cpus, cpu);
	recording->nr_cpus++;
}

static void count_cpus(void *context, const struct event *event)
{
	struct recording *recording = context;
	bool is_work = event->kind == EVENT_WORK_QUEUED;

	/* Unbound work is queued for CPU number NR_CPUS, which is one more than can exist. */
	if (is_work && event->target >= MAX_CPUS && recording->unbound < 0)
		recording->unbound = event->target;
	if (event->kind != EVENT_LOST)
		count_cpu(recording, event->task.cpu);
	if (event->kind != EVENT_LOST && !(is_work && event->target == recording->unbound))
		count_cpu(recording, event->target);
	if (recording->nr_cpus <= MAX_CPUS)
		clock_handle(recording->clock, event);
}

static int refuse_foreign(const char *path, const char *start)
{
	static const struct {
		const char *magic, *reader;
	} packers[] = {
		{ "\x1f\x8b", "zcat" }, { "\3757zXZ", "xzcat" }, { "\x28\xb5\x2f\xfd", "zstdcat" },
		{ "BZh91AY", "bzcat" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(packers); i++) {
		if (starts_with(start, packers[i].magic))
			return fail("%s is compressed; unpack it, or for text try: %s %s | rtla ... -i -",
				    path, packers[i].reader, path);
	}
	if (starts_with(start, "PERFILE2"))
		return fail("%s is perf's own format; try: perf script --ns --show-lost-events -i %s | rtla ... -i -",
			    path, path);
	if (starts_with(start, "{\"schema_version\""))
		return fail("%s is a saved result, and not a trace; see 'rtla report'", path);
	return 0;
}

static void copy_chunk(struct file *file, const char *chunk, size_t size)
{
	if (file->start >= 0 || !file->recorder.may_reread || file->copy_error)
		return;
	file->copy = file->copy ?: tmpfile();
	if (!file->copy || !fwrite(chunk, size, 1, file->copy) || fflush(file->copy))
		file->copy_error = errno;
}

static int read_any(struct file *file, int fd, struct recording *recording)
{
	const char *path = file->recorder.request.path;
	struct text_parser *parser = &recording->parser;
	AUTO_FREE char *chunk = xalloc(CHUNK, 1);
	ssize_t got = read(fd, chunk, CHUNK);

	recording->is_dat = starts_with(chunk, DAT_MAGIC);
	if (recording->is_dat)
		return fd == STDIN_FILENO || file->start < 0 ?
		       fail("a trace.dat must be given by its name") :
		       dat_read(path, &recording->stream);
	if (refuse_foreign(path, chunk))
		return -1;

	/* Dropping the zero bytes reads UTF-16 as well, as a trace is ASCII. */
	if (got >= 2 && (!memcmp(chunk, "\xff\xfe", 2) || !memcmp(chunk, "\xfe\xff", 2)))
		memset(chunk, 0, 2);
	for (; got > 0 && recording->nr_cpus <= MAX_CPUS; got = read(fd, chunk, CHUNK)) {
		if (fd == file->fd)
			copy_chunk(file, chunk, (size_t)got);
		text_feed(parser, chunk, (size_t)got);
	}
	if (got < 0)
		fail_errno("cannot read %s", path);
	text_finish(parser);
	return got < 0 ? -1 : 0;
}

static const char *how_mangled(const struct stream_summary *summary)
{
	if (!summary->bad_lines)
		return NULL;
	if (summary->encoded_line)
		return "its lines are in mail's quoted-printable encoding; save the message as text";
	return summary->wrapped_line ?
		       "its lines seem to have been wrapped, as by a mail program; join them again" :
		       NULL;
}

static int check_contents(const char *path, const struct recording *recording)
{
	const struct stream_summary *summary = &recording->stream.summary;

	if (recording->nr_cpus > MAX_CPUS)
		return fail("%s names more than %d CPUs, the most for one recording", path,
			    MAX_CPUS);
	if (!summary->records && !recording->is_dat)
		return fail(
			"%s has no trace record in its %" PRIu64
			" lines; one has a task, a CPU and a time, as in 'task-12 [003] 45.678901: ...', which function_graph's layout and the raw options lack",
			path, recording->parser.lines.count);

	damage_warn(&summary->damage, path);
	if (!summary->records)
		return fail("%s is a trace.dat with no record that can be read", path);
	if (summary->bad_lines)
		warning("%s: skipped line %" PRIu64 "%s, which is not a whole trace record", path,
			summary->first_bad_line,
			summary->bad_lines > 1 ? " and others like it" : "");
	if (how_mangled(summary))
		warning("%s: %s", path, how_mangled(summary));
	if (summary->cut_line)
		warning("%s: line %" PRIu64
			" has no end of line, so the trace may have been cut short; if it is whole, add one",
			path, summary->cut_line);
	return 0;
}

static int open_first(struct file *file)
{
	const char *path = file->recorder.request.path;
	struct stat status;

	file->fd = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC) : STDIN_FILENO;
	if (file->fd < 0 || fstat(file->fd, &status))
		return fail_errno("cannot read %s", path);
	file->start = S_ISREG(status.st_mode) ? lseek(file->fd, 0, SEEK_CUR) : -1;
	return file->fd;
}

static int open_again(struct file *file)
{
	int fd = file->copy ? fileno(file->copy) : file->fd;

	errno = file->copy_error;
	if (errno || lseek(fd, file->copy ? 0 : file->start, SEEK_SET) < 0)
		return fail_errno("cannot keep a copy of %s, which has to be read twice",
				  file->recorder.request.path);
	return fd;
}

/* Only the first reading tells what is wrong with the file. */
static int file_read_all(struct recorder *recorder)
{
	struct file *file = (struct file *)recorder;
	const char *path = recorder->request.path;
	AUTO_FREE struct recording *recording = xalloc(1, sizeof(*recording));
	const struct stream_summary *summary = &recording->stream.summary;
	bool first = file->fd < 0, unit_known;
	int fd = first ? open_first(file) : open_again(file);
	int err;

	if (fd < 0)
		return -1;
	recording->stream.sink = (struct sink) { count_cpus, recording };
	recording->stream.stack_format = recorder->request.stack_format;
	recording->parser.stream = &recording->stream;
	recording->clock = clock_begin(recorder->request.sink);
	recording->unbound = -1;
	err = read_any(file, fd, recording);
	unit_known = clock_end(recording->clock);
	cpuset_free(&recording->cpus);
	if (err || (first && check_contents(path, recording)))
		return -1;

	if (first && !unit_known)
		warning("%s: the unit of its trace clock is unknown, so the elapsed time is estimated from the durations in its records",
			path);
	recorder->no_runtime = summary->no_runtime;
	recorder->skipped_lines = max_u64(summary->bad_lines, !!summary->cut_line);
	recorder->unknown_forms = summary->unknown_forms;
	recorder->mangled = how_mangled(summary);
	recorder->clock_unknown = !unit_known;
	return 0;
}

static struct recorder *file_open(const struct recorder_request *request)
{
	struct file *file = xalloc(1, sizeof(*file));

	*file = (struct file) { { &recorder_file, *request, .may_reread = true }, .fd = -1 };
	return &file->recorder;
}

static void file_close(struct recorder *recorder)
{
	struct file *file = (struct file *)recorder;

	if (file->fd > STDIN_FILENO)
		close(file->fd);
	if (file->copy)
		fclose(file->copy);
	free(file);
}

const struct recorder_kind recorder_file = {
	"a recorded trace", READS_FILES | RECORDS_STACKS,
	.open = file_open, .read = file_read_all, .close = file_close,
};

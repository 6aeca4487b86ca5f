// SPDX-License-Identifier: GPL-2.0
/* Recorded traces. A trace.dat is printed record by record, so that one parser serves both. */
#include <fcntl.h>
#include <string.h>
#include <trace-cmd.h>
#include <unistd.h>

#include "trace/input.h"
#include "trace/text.h"

#define DAT_MAGIC	"\027\010\104tracing"
#define CHUNK		65536

struct printer {
	struct text_parser *parser;
	struct trace_seq text;
};

static void print_record(struct tracecmd_input *input, struct tep_record *record,
			 struct printer *printer)
{
	struct tep_handle *tep = tracecmd_get_tep(input);
	struct tep_event *event = tep_find_event_by_record(tep, record);
	struct trace_seq *text = &printer->text;
	int pid = tep_data_pid(tep, record);

	trace_seq_reset(text);
	if (record->missed_events > 0)
		trace_seq_printf(text, "CPU:0 [LOST %lld EVENTS]\n", record->missed_events);
	else if (record->missed_events)
		trace_seq_puts(text, "CPU:0 [LOST EVENTS]\n");

	if (event) {
		trace_seq_printf(text, "%s-%d [%d] %llu: %s: ", tep_data_comm_from_pid(tep, pid),
				 pid, record->cpu, record->ts, event->name);
		/* The entry's own format leaves out the runtime. */
		if (!strcmp(event->name, "osnoise"))
			tep_print_fields(text, record->data, record->size, event);
		else
			tep_print_event(tep, text, record, "%s", TEP_PRINT_INFO);
		trace_seq_putc(text, '\n');
	}
	text_feed(printer->parser, text->buffer, text->len);
}

static bool has_records(struct tracecmd_input *input)
{
	for (int cpu = 0; cpu < tep_get_cpus(tracecmd_get_tep(input)); cpu++) {
		struct tep_record *record = tracecmd_read_cpu_first(input, cpu);

		if (record) {
			tracecmd_free_record(record);
			return true;
		}
	}
	return false;
}

/* rtla saves an instance of its own. Otherwise the top level, or the first that has anything. */
static struct tracecmd_input *pick_instance(struct tracecmd_input *top)
{
	bool named_only = has_records(top);

	for (int i = 0; i < tracecmd_buffer_instances(top); i++) {
		const char *name = tracecmd_buffer_instance_name(top, i);
		struct tracecmd_input *input;

		if (named_only && (!name || strcmp(name, "osnoise_trace") != 0))
			continue;
		input = tracecmd_buffer_instance_handle(top, i);
		if (input && has_records(input))
			return input;
		if (input)
			tracecmd_close(input);
	}
	return top;
}

/* Looking for records has used up each CPU's first, so read by hand, oldest first. */
static void print_all(struct tracecmd_input *input, struct printer *printer)
{
	int cpus = tep_get_cpus(tracecmd_get_tep(input));
	AUTO_FREE struct tep_record **next = xalloc((size_t)cpus, sizeof(*next));

	for (int cpu = 0; cpu < cpus; cpu++)
		next[cpu] = tracecmd_read_cpu_first(input, cpu);

	for (;;) {
		int oldest = -1;

		for (int cpu = 0; cpu < cpus; cpu++) {
			if (next[cpu] && (oldest < 0 || next[cpu]->ts < next[oldest]->ts))
				oldest = cpu;
		}
		if (oldest < 0)
			return;
		print_record(input, next[oldest], printer);
		tracecmd_free_record(next[oldest]);
		next[oldest] = tracecmd_read_data(input, oldest);
	}
}

static int read_dat(const char *path, struct text_parser *parser)
{
	struct printer printer = { .parser = parser };
	struct tracecmd_input *top, *input;

	tracecmd_set_loglevel(TEP_LOG_NONE);
	tep_set_loglevel(TEP_LOG_NONE);
	top = tracecmd_open(path, TRACECMD_FL_LOAD_NO_PLUGINS);
	if (!top)
		return fail(
			"%s is a trace.dat that cannot be read: it is cut short, damaged or of a newer version",
			path);

	trace_seq_init(&printer.text);
	input = pick_instance(top);
	print_all(input, &printer);
	trace_seq_destroy(&printer.text);
	if (input != top)
		tracecmd_close(input);
	tracecmd_close(top);
	return 0;
}

static int read_any(const char *path, int fd, struct text_parser *parser)
{
	AUTO_FREE char *chunk = xalloc(CHUNK, 1);
	ssize_t got = read(fd, chunk, CHUNK);

	if (got > 0 && !memcmp(chunk, DAT_MAGIC, strlen(DAT_MAGIC)))
		return fd == STDIN_FILENO ? fail("a trace.dat must be given by its name") :
					    read_dat(path, parser);
	if (got > 0 && !memcmp(chunk, "\x1f\x8b", 2))
		return fail("%s is compressed; try: zcat %s | rtla ... -i -", path, path);

	if (got > 0 && !strncmp(chunk, "{\"schema_version\"", 17))
		return fail("%s is a saved result, and not a trace; see 'rtla report'", path);

	/* Dropping the zero bytes reads UTF-16 as well, as a trace is ASCII. */
	for (; got > 0; got = read(fd, chunk, CHUNK)) {
		size_t mark = !parser->lines && !parser->length && got >= 2 &&
					      (!memcmp(chunk, "\xff\xfe", 2) ||
					       !memcmp(chunk, "\xfe\xff", 2)) ?
				      2 :
				      0;

		text_feed(parser, chunk + mark, (size_t)got - mark);
	}
	return got < 0 ? fail_errno("cannot read %s", path) : 0;
}

int input_read(const char *path, struct sink sink, struct input_faults *faults)
{
	AUTO_FREE struct text_parser *parser = xalloc(1, sizeof(*parser));
	int fd = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC) : STDIN_FILENO;
	int err;

	if (fd < 0)
		return fail_errno("cannot read %s", path);
	parser->sink = sink;
	err = read_any(path, fd, parser);
	if (fd != STDIN_FILENO)
		close(fd);
	if (err)
		return -1;

	text_finish(parser);
	*faults = (struct input_faults) { parser->no_runtime, parser->bad_lines };
	if (!parser->records)
		return fail(
			"%s has no trace record in its %" PRIu64
			" lines; one looks like 'task-12 [003] 45.678901: ...', which the latency-format and raw options change",
			path, parser->lines);
	if (parser->bad_lines)
		warning("%s: skipped line %" PRIu64 "%s, which is not a whole trace record", path,
			parser->first_bad_line, parser->bad_lines > 1 ? " and others like it" : "");
	if (parser->cut_line)
		warning("%s: line %" PRIu64 " has no end of line, so it may have been cut short",
			path, parser->cut_line);
	return 0;
}

// SPDX-License-Identifier: GPL-2.0
/*
 * A trace.dat. Its records are printed into the text parser, which knows every event.
 * Printing is slow, so those that make up most of a trace are read from their fields.
 */
#include <string.h>
#include <sys/mman.h>
#include <trace-cmd.h>

#include "trace/dat.h"
#include "trace/payload.h"
#include "util/file.h"

#define RECORDS_PER_SHED	100000
/* In a record's common_flags */
#define FLAG_HARDIRQ		0x08
#define FLAG_NMI		0x40

enum { START, DURATION, NUMBER, TARGET, TEXT, FUNCTION, SITE, FIELDS };

static const struct layout {
	const char *event;
	enum traced_kind kind;
	const char *fields[FIELDS];
} layouts[] = {
	{ "sample_threshold", TRACED_GAP, { "start", "duration", "interference" } },
	{ "irq_noise", TRACED_IRQ, { "start", "duration", "vector", [TEXT] = "desc" } },
	{ "thread_noise", TRACED_THREAD, { "start", "duration", "pid", [TEXT] = "comm" } },
	{ "csd_queue_cpu", TRACED_CALL_QUEUED, { [TARGET] = "cpu", NULL, "func", "callsite" } },
	{ "ipi_send_cpu", TRACED_IPI_SENT, { [TARGET] = "cpu", NULL, "callback", "callsite" } },
	{ "csd_function_entry", TRACED_CALL, { [FUNCTION] = "func" } },
	{ "hrtimer_expire_entry", TRACED_HRTIMER, { [FUNCTION] = "function" } },
};

/* How to read one event's records. */
struct plan {
	struct tep_event *event;
	bool wanted;
	const struct layout *layout;	/* NULL: print it */
	struct tep_format_field *fields[FIELDS];
	int size;			/* of a record that holds them */
};

struct decoder {
	struct tep_handle *tep;
	struct text_parser *parser;
	struct trace_seq text;
	struct plan *plans[UINT16_MAX + 1];	/* by the event's ID */
};

static bool find_fields(struct plan *plan, const struct layout *layout)
{
	for (int i = 0; i < FIELDS; i++) {
		struct tep_format_field *field;

		if (!layout->fields[i])
			continue;
		field = tep_find_field(plan->event, layout->fields[i]);
		if (!field || field->offset < 0 || field->offset > UINT16_MAX || field->size <= 0 ||
		    field->size > UINT16_MAX)
			return false;
		plan->fields[i] = field;
		if (plan->size < field->offset + field->size)
			plan->size = field->offset + field->size;
	}
	return true;
}

static const struct plan *plan_for(struct decoder *decoder, uint16_t id)
{
	struct plan *plan = decoder->plans[id];

	if (plan)
		return plan;
	plan = xalloc(1, sizeof(*plan));
	plan->event = tep_find_event(decoder->tep, id);
	plan->wanted = plan->event && text_wants(plan->event->name);
	for (size_t i = 0; i < ARRAY_SIZE(layouts) && plan->wanted; i++) {
		if (!strcmp(plan->event->name, layouts[i].event) && find_fields(plan, &layouts[i]))
			plan->layout = &layouts[i];
	}
	decoder->plans[id] = plan;
	return plan;
}

static uint64_t number_in(const struct tep_record *record, struct tep_format_field *field)
{
	unsigned long long value = 0;

	if (field)
		tep_read_number_field(field, record->data, &value);
	if (field && field->size == 4)
		return (uint64_t)(int32_t)value;
	return value;
}

static void function_in(const struct tep_record *record, struct tep_format_field *field, char *name)
{
	uint64_t address = number_in(record, field);
	const char *function;

	if (!address)
		return;
	if (field->size == 4)
		address = (uint32_t)address;
	function = tep_find_function(field->event->tep, address);
	symbol_copy(name, function ? function : "");
}

static bool text_in(const struct tep_record *record, struct tep_format_field *field, char *name)
{
	size_t offset = (size_t)field->offset, length = (size_t)field->size;

	if (field->flags & TEP_FIELD_IS_DYNAMIC) {
		uint32_t place = (uint32_t)number_in(record, field);

		offset = place & UINT16_MAX;
		length = place >> 16;
	}
	if (offset + length > (size_t)record->size)
		return false;
	copy_printable(name, NAME_SIZE, (const char *)record->data + offset, length);
	return true;
}

static bool decode(const struct plan *plan, const struct tep_record *record, struct traced *traced)
{
	struct tep_format_field * const *fields = plan->fields;
	uint64_t target = number_in(record, fields[TARGET]);

	traced->kind = plan->layout->kind;
	traced->start_ns = number_in(record, fields[START]);
	traced->duration_ns = number_in(record, fields[DURATION]);
	traced->number = (int64_t)number_in(record, fields[NUMBER]);
	traced->target = !fields[TARGET] ? record->cpu : target > CPUSET_MAX_CPU ? -1 : (int)target;
	function_in(record, fields[FUNCTION], traced->name);
	function_in(record, fields[SITE], traced->site);
	return traced->duration_ns <= INT64_MAX &&
	       (!fields[TEXT] || text_in(record, fields[TEXT], traced->name));
}

/* The event's own format has only the first eight frames. */
static void print_stack(struct trace_seq *text, const struct tep_record *record,
			struct tep_event *event)
{
	const struct tep_format_field *first = tep_find_field(event, "caller");
	struct tep_format_field *size = tep_find_field(event, "size");
	int step = tep_get_long_size(event->tep);
	uint64_t left;

	if (!first || !size || first->offset < 0 || size->offset < 0 || size->size != 4 ||
	    size->offset > record->size - size->size || (step != 4 && step != 8))
		return;

	left = number_in(record, size);
	for (int at = first->offset; left && at <= record->size - step; at += step, left--) {
		uint64_t address = tep_read_number(event->tep, (char *)record->data + at, step);
		const char *function = tep_find_function(event->tep, address);

		if (function)
			trace_seq_printf(text, "\n=> %s", function);
		else
			trace_seq_printf(text, "\n=> %" PRIx64, address);
	}
}

static void print(struct decoder *decoder, struct tep_record *record, struct tep_event *event,
		  const struct task *task)
{
	struct trace_seq *text = &decoder->text;

	trace_seq_reset(text);
	trace_seq_printf(text, "%s-%d [%d] %c %llu: %s: ", task->comm, task->pid, task->cpu,
			 task->in_irq ? 'h' : '.', record->ts, event->name);
	/* The entry's own format leaves out the runtime. */
	if (!strcmp(event->name, "osnoise"))
		tep_print_fields(text, record->data, record->size, event);
	else if (!strcmp(event->name, STACK_EVENT))
		print_stack(text, record, event);
	else
		tep_print_event(decoder->tep, text, record, "%s", TEP_PRINT_INFO);
	trace_seq_putc(text, '\n');
	text_feed(decoder->parser, text->buffer, text->len);
}

static void read_record(struct decoder *decoder, struct tep_record *record)
{
	const struct plan *plan = plan_for(decoder, (uint16_t)tep_data_type(decoder->tep, record));
	struct traced traced = { .task.cpu = record->cpu, .time_ns = record->ts };
	const char *comm;

	if (record->missed_events) {
		const struct traced lost = { .kind = TRACED_LOST, .number = record->missed_events };

		decoder->parser->sink.take(decoder->parser->sink.context, &lost);
	}
	if (!plan->wanted) {
		text_pass(decoder->parser, record->cpu);
		return;
	}

	traced.task.pid = tep_data_pid(decoder->tep, record);
	traced.task.in_irq = tep_data_flags(decoder->tep, record) & (FLAG_HARDIRQ | FLAG_NMI);
	comm = tep_data_comm_from_pid(decoder->tep, traced.task.pid);
	copy_printable(traced.task.comm, COMM_SIZE, comm, COMM_SIZE);
	if (plan->layout && record->size >= plan->size && decode(plan, record, &traced)) {
		text_pass(decoder->parser, record->cpu);
		decoder->parser->sink.take(decoder->parser->sink.context, &traced);
	} else {
		print(decoder, record, plan->event, &traced.task);
	}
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

/* The first instance with records, and with @name unless that is NULL. */
static struct tracecmd_input *find_instance(struct tracecmd_input *top, const char *name)
{
	for (int i = 0; i < tracecmd_buffer_instances(top); i++) {
		const char *its_name = tracecmd_buffer_instance_name(top, i);
		struct tracecmd_input *input;

		if (name && (!its_name || strcmp(its_name, name) != 0))
			continue;
		input = tracecmd_buffer_instance_handle(top, i);
		if (input && has_records(input))
			return input;
		if (input)
			tracecmd_close(input);
	}
	return NULL;
}

static struct tracecmd_input *pick_instance(struct tracecmd_input *top)
{
	struct tracecmd_input *input = find_instance(top, INSTANCE_TRACE);

	if (!input && !has_records(top))
		input = find_instance(top, NULL);
	return input ? input : top;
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

/* Looking for records has used up each CPU's first, so read by hand. */
static void read_all(struct tracecmd_input *input, struct decoder *decoder)
{
	int cpus = tep_get_cpus(decoder->tep);
	AUTO_FREE struct tep_record **next = xalloc((size_t)cpus, sizeof(*next));

	for (int cpu = 0; cpu < cpus && cpu <= CPUSET_MAX_CPU; cpu++)
		next[cpu] = tracecmd_read_cpu_first(input, cpu);

	for (uint64_t done = 1;; done++) {
		int oldest = -1;

		for (int cpu = 0; cpu < cpus; cpu++) {
			if (next[cpu] && (oldest < 0 || next[cpu]->ts < next[oldest]->ts))
				oldest = cpu;
		}
		if (oldest < 0)
			return;
		read_record(decoder, next[oldest]);
		tracecmd_free_record(next[oldest]);
		next[oldest] = tracecmd_read_data(input, oldest);
		if (done % RECORDS_PER_SHED == 0)
			shed_pages(next, cpus);
	}
}

int dat_read(const char *path, struct text_parser *parser)
{
	AUTO_FREE struct decoder *decoder = xalloc(1, sizeof(*decoder));
	struct tracecmd_input *top, *input;
	int kind;

	tracecmd_set_loglevel(TEP_LOG_NONE);
	tep_set_loglevel(TEP_LOG_NONE);
	top = tracecmd_open_head(path, TRACECMD_FL_LOAD_NO_PLUGINS);
	kind = top ? tracecmd_init_data(top) : -1;
	if (top && kind)
		tracecmd_close(top);
	/* tracecmd_open() would take it, and reading a record would then crash. */
	if (kind > 0)
		return fail("%s holds text in the latency format, and no records", path);
	if (kind)
		return fail("%s is a trace.dat that cannot be read: it is cut short, damaged or of a newer version",
			    path);

	input = pick_instance(top);
	decoder->tep = tracecmd_get_tep(input);
	decoder->parser = parser;
	trace_seq_init(&decoder->text);
	read_all(input, decoder);

	trace_seq_destroy(&decoder->text);
	for (size_t i = 0; i < ARRAY_SIZE(decoder->plans); i++)
		free(decoder->plans[i]);
	if (input != top)
		tracecmd_close(input);
	tracecmd_close(top);
	return 0;
}

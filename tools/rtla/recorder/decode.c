// SPDX-License-Identifier: GPL-2.0
/* Reading events from binary records, of a live ring buffer or of a trace.dat. */
#include <string.h>

#include "recorder/decode.h"
#include "recorder/events.h"
#include "recorder/notices.h"
#include "recorder/tokens.h"

/* In a record's common_flags */
#define FLAG_HARDIRQ	0x08
#define FLAG_SOFTIRQ	0x10
#define FLAG_NMI	0x40

enum record_use { USE_NONE, USE_EVENT, USE_STACK, USE_FRAME, USE_MESSAGE };

/* How to read the records that have one ID. */
struct plan {
	enum record_use use;
	struct tep_event *format;
	const struct event_type *type;
	const struct tep_format_field *fields[MAX_EVENT_FIELDS];
	int size;			/* of a record that holds the fields */
	const char *symbolic[16];	/* the names of small values, once they are found */
};

struct event_decoder {
	struct tep_handle *tep;
	struct event_stream *stream;
	struct decoder_names names;
	bool in_ticks;
	bool swaps;			/* the records are in the other byte order */
	struct plan *plans;		/* by ID */
	size_t nr_plans;
};

struct event_decoder *decoder_open(struct tep_handle *tep, struct event_stream *stream,
				   struct decoder_names names, bool in_ticks)
{
	struct event_decoder *decoder = xalloc(1, sizeof(*decoder));

	*decoder = (struct event_decoder) {
		tep, stream, names, in_ticks,
		tep_is_file_bigendian(tep) != tep_is_local_bigendian(tep),
	};
	return decoder;
}

void decoder_close(struct event_decoder *decoder)
{
	free(decoder->plans);
	free(decoder);
}

/* No record is large enough for a field that is missing, or whose format is damaged. */
static void plan_field(struct plan *plan, size_t index, const char *name, bool optional)
{
	const struct tep_format_field *field = tep_find_field(plan->format, name);

	plan->fields[index] = field;
	if (!field ? !optional : field->offset < 0 || field->offset > UINT16_MAX ||
				 field->size < 0 || field->size > UINT16_MAX)
		plan->size = INT32_MAX;
	else if (field && plan->size < field->offset + field->size)
		plan->size = field->offset + field->size;
}

static void make_plan(struct plan *plan)
{
	const char *name = plan->format->name;

	plan->type = event_type_named(name, strlen(name));
	if (plan->type) {
		plan->use = USE_EVENT;
		for (size_t i = 0; plan->type->fields[i].name; i++)
			plan_field(plan, i, plan->type->fields[i].name,
				   plan->type->fields[i].optional);
	} else if (!strcmp(name, STACK_EVENT)) {
		plan->use = USE_STACK;
		plan_field(plan, 0, "size", false);
		plan->fields[1] = tep_find_field(plan->format, "caller");
	} else if (!strcmp(name, FRAME_EVENT)) {
		plan->use = USE_FRAME;
		plan_field(plan, 0, "address", false);
	} else if (!strcmp(name, "osnoise_message") || !strcmp(name, "print") ||
		   !strcmp(name, "bputs")) {
		plan->use = USE_MESSAGE;
	}
}

static struct plan *plan_for(struct event_decoder *decoder, uint16_t id)
{
	struct plan *plan = SLOT(decoder->plans, decoder->nr_plans, id);

	if (!plan->format) {
		plan->format = tep_find_event(decoder->tep, id);
		if (plan->format)
			make_plan(plan);
	}
	return plan;
}

/* The library's own functions for these took a tenth of the time to read a file. */
static uint64_t number_at(const struct event_decoder *decoder, const struct tep_record *record,
			  int offset, int size)
{
	const char *data = (const char *)record->data + offset;
	uint64_t wide;
	uint32_t word;

	if (decoder->swaps || (size != sizeof(wide) && size != sizeof(word)))
		return tep_read_number(decoder->tep, data, size);
	if (size == sizeof(wide))
		return *(uint64_t *)memcpy(&wide, data, sizeof(wide));
	return *(uint32_t *)memcpy(&word, data, sizeof(word));
}

static int64_t number_in(const struct event_decoder *decoder, const struct tep_record *record,
			 const struct tep_format_field *field)
{
	uint64_t value = number_at(decoder, record, field->offset, field->size);

	return field->size == 4 && (field->flags & TEP_FIELD_IS_SIGNED) ? (int32_t)value :
									  (int64_t)value;
}

static bool text_in(const struct event_decoder *decoder, const struct tep_record *record,
		    const struct tep_format_field *field, char *to, size_t size)
{
	size_t offset = (size_t)field->offset, length = (size_t)field->size;
	const char *data = record->data;

	if (field->flags & TEP_FIELD_IS_DYNAMIC) {
		uint32_t location = (uint32_t)number_in(decoder, record, field);

		offset = location & UINT16_MAX;
		length = location >> 16;
	}
	if (offset + length > (size_t)record->size)
		return false;
	for (; length && is_blank(data[offset]); length--)
		offset++;
	copy_printable(to, size, data + offset, length);
	return true;
}

/* The values differ between kernels, so look in the __print_symbolic() of the event's format. */
static const char *find_symbolic(const struct tep_event *format, int64_t value)
{
	const struct tep_print_arg *arg = format->print_fmt.args;

	while (arg && arg->type != TEP_PRINT_SYMBOL)
		arg = arg->next;
	for (const struct tep_print_flag_sym *symbol = arg ? arg->symbol.symbols : NULL; symbol;
	     symbol = symbol->next) {
		if (digits_parse(symbol->value, &(uint64_t) { 0 }) &&
		    strtoll(symbol->value, NULL, 0) == value)
			return symbol->str;
	}
	return "";
}

static const char *symbolic_name(struct plan *plan, int64_t value)
{
	if (value < 0 || value >= (int64_t)ARRAY_SIZE(plan->symbolic))
		return find_symbolic(plan->format, value);
	if (!plan->symbolic[value])
		plan->symbolic[value] = find_symbolic(plan->format, value);
	return plan->symbolic[value];
}

static const char *function_at(const struct event_decoder *decoder, uint64_t address)
{
	const struct decoder_names *names = &decoder->names;

	return address && names->function ? names->function(names->context, address) : NULL;
}

static void print_into(struct tep_handle *tep, struct tep_record *record, char *to, size_t size)
{
	struct trace_seq text;

	trace_seq_init(&text);
	tep_print_event(tep, &text, record, "%s", TEP_PRINT_INFO);
	copy_printable(to, size, text.buffer, text.len);
	trace_seq_destroy(&text);
}

static bool read_field(const struct event_decoder *decoder, struct tep_record *record,
		       struct plan *plan, size_t index, struct event *event)
{
	const struct event_field *field = &plan->type->fields[index];
	const struct tep_format_field *from = plan->fields[index];
	char *text = event_text(event, field);
	int64_t value = from && field->type != FIELD_TEXT ? number_in(decoder, record, from) : -1;

	if (from && field->type == FIELD_TEXT)
		return text_in(decoder, record, from, text, field->size);

	if (field->type == FIELD_PRINTED)
		print_into(decoder->tep, record, text, field->size);
	else if (field->type == FIELD_FUNCTION)
		symbol_copy(text, function_at(decoder, (uint64_t)value) ?: "");
	else if (from && field->type == FIELD_SYMBOLIC)
		copy_printable(text, field->size, symbolic_name(plan, value), SIZE_MAX);
	else
		event_set_number(event, field, value);
	return true;
}

static bool read_event(const struct event_decoder *decoder, struct tep_record *record,
		       struct plan *plan, struct event *event)
{
	const struct event_field *fields = plan->type->fields;

	event_begin(event, plan->type);
	for (size_t i = 0; fields[i].name; i++) {
		if (!read_field(decoder, record, plan, i, event))
			return false;
	}
	if (!event_complete(event, plan->type))
		return false;
	stream_emit(decoder->stream, event);
	return true;
}

/* The caller frees it. */
static char *frame_text(const struct event_decoder *decoder, uint64_t address)
{
	const char *function = function_at(decoder, address);

	return function ? xformat("%s", function) : xformat("0x%" PRIx64, address);
}

/* The event's own format has only the first eight frames. */
static void read_stack(const struct event_decoder *decoder, const struct tep_record *record,
		       const struct plan *plan, const struct event *header)
{
	int step = tep_get_long_size(decoder->tep);
	int at = plan->fields[1] && (step == 4 || step == 8) ? plan->fields[1]->offset : -1;

	stream_begin_stack(decoder->stream, header);
	for (int64_t left = number_in(decoder, record, plan->fields[0]);
	     left && at >= 0 && at <= record->size - step; at += step, left--) {
		AUTO_FREE char *text = frame_text(
			decoder, tep_read_number(decoder->tep, (char *)record->data + at, step));

		stream_add_frame(decoder->stream, text);
	}
	stream_end_stack(decoder->stream);
}

/* The tracer's messages are text by nature, and one of them says that it is tainted. */
static void read_message(const struct event_decoder *decoder, struct tep_record *record)
{
	struct trace_seq text;

	trace_seq_init(&text);
	tep_print_event(decoder->tep, &text, record, "%s: %s", TEP_PRINT_NAME, TEP_PRINT_INFO);
	trace_seq_terminate(&text);
	notice_parse_taint(trim(text.buffer), &decoder->stream->summary.damage);
	trace_seq_destroy(&text);
}

static bool is_unknown_form(struct event_decoder *decoder, const struct plan *plan)
{
	bool unknown = plan->type && plan->type->ordinary && plan->size == INT32_MAX;

	decoder->stream->summary.unknown_forms += unknown;
	return unknown;
}

bool decoder_read(struct event_decoder *decoder, struct tep_record *record)
{
	struct plan *plan = plan_for(decoder, (uint16_t)tep_data_type(decoder->tep, record));
	const struct decoder_names *names = &decoder->names;
	struct event event;

	event_clear(&event);
	event.task.cpu = record->cpu;
	event.time_ns = record->ts;
	event.in_ticks = decoder->in_ticks;
	decoder->stream->summary.records++;
	if (plan->use == USE_MESSAGE)
		read_message(decoder, record);
	if (plan->use == USE_NONE || plan->use == USE_MESSAGE || record->size < plan->size) {
		stream_skip(decoder->stream, record->cpu);
		return record->size >= plan->size || is_unknown_form(decoder, plan);
	}

	if (names->comm) {
		int flags = tep_data_flags(decoder->tep, record);

		event.task.pid = tep_data_pid(decoder->tep, record);
		event.task.in_irq = flags & (FLAG_HARDIRQ | FLAG_NMI);
		event.task.in_softirq = flags & FLAG_SOFTIRQ;
		comm_copy(event.task.comm, names->comm(names->context, event.task.pid), COMM_SIZE);
	}
	if (plan->use == USE_STACK) {
		read_stack(decoder, record, plan, &event);
	} else if (plan->use == USE_FRAME) {
		AUTO_FREE char *text =
			frame_text(decoder, (uint64_t)number_in(decoder, record, plan->fields[0]));

		stream_add_frame_event(decoder->stream, &event, text);
	}
	return !plan->type || read_event(decoder, record, plan, &event);
}

// SPDX-License-Identifier: GPL-2.0
/* The incidents in the HTML page: their data, and the elements that explorer.js brings to life. */
#include "json/build.h"
#include "output/explorer.h"
#include "output/markup.h"
#include "report/describe.h"

#define LISTED	10

__asm__(".pushsection .rodata\n"
	"explorer_script: .incbin \"tools/rtla/output/explorer.js\"\n"
	".byte 0\n"
	".popsection");
extern const char explorer_script[] __attribute__((visibility("hidden")));

static const char elements[] =
	"<style>#plot{width:100%;display:block;cursor:crosshair;touch-action:pan-y}\n"
	"#explorer:not([hidden]){display:grid;grid-template-columns:minmax(0,1fr);gap:8px}\n"
	"#legend button{border:0;background:none;font:inherit;cursor:pointer;padding:0 12px 0 0}\n"
	"#legend i{display:inline-block;width:10px;height:10px;margin-right:4px}\n"
	"#legend .off{opacity:.35}#details{background:#f6f8fa;padding:8px 12px;position:sticky;"
	"bottom:0;max-height:45vh;overflow:auto;border-top:1px solid #8793a3}\n"
	"#details pre{margin:0;font-size:12px}#worst tr[data-incident]{cursor:pointer}</style>\n"
	"<div id=explorer hidden><div><button id=in>Zoom in</button> <button id=out>Zoom out</button>\n"
	"<button id=all>Show all</button> <label>Go to <input id=goto size=28></label>\n"
	"<span id=shown></span></div><div id=legend></div>\n"
	"<canvas id=plot role=img aria-label=\"The incidents of each CPU over time\"></canvas>\n"
	"<div id=details aria-live=polite>Click an incident for its details. Scroll with Ctrl to zoom,\n"
	"and drag to move.</div></div>\n";

/* The data refers to each text by its index, since ten thousand incidents share a few. */
struct texts {
	json_t *list;
	json_t *indexes;
};

static json_t *text_index(struct texts *texts, char *text)
{
	json_t *index = text ? json_object_get(texts->indexes, printable(text)) : json_null();

	if (!index) {
		index = put(texts->indexes, text, number_json(json_array_size(texts->list)));
		push(texts->list, text_json(text));
	}
	free(text);
	return json_incref(index);
}

static json_t *slice_data(struct texts *texts, const struct slice *slice)
{
	const struct user_stack *user = slice->culprit.user_stack;
	const struct stack *stack = slice->culprit.stack;
	json_t *object = json_object(), *frames = put(object, "stack", json_array());

	put(object, "cause", text_index(texts, cause_text(&slice->cause, false)));
	put(object, "name", text_index(texts, cause_text(&slice->cause, true)));
	put(object, "who", text_index(texts, slice_full_culprit_text(slice)));
	put(object, "count", number_json(slice->count));
	put(object, "net", number_json(slice->duration_ns));
	put(object, "at", maybe_json(slice->placed, slice->offset_ns));
	put(object, "span", number_json(slice->span_ns));
	put(object, "depth", json_integer(slice->depth));
	for (size_t i = 0; stack && i < stack->depth; i++)
		push(frames, text_index(texts, xformat("%s", stack->frames[i])));
	for (size_t i = 0; user && i < user->depth; i++)
		push(frames, text_index(texts, user_frame_text(&user->frames[i])));
	return object;
}

static json_t *incident_data(struct texts *texts, const struct incident_record *record,
			     uint64_t origin_ns)
{
	json_t *object = json_object(), *list = put(object, "slices", json_array());

	put(object, "cpu", json_integer(record->cpu));
	put(object, "at", number_json(record->time_ns - origin_ns));
	put(object, "length", number_json(record->duration_ns));
	put(object, "wall_us", maybe_json(record->wall_ns, record->wall_ns / NS_PER_US));
	put(object, "when", owned_text_json(when_text(record)));
	put(object, "cause", text_index(texts, cause_text(record_main_cause(record), false)));
	for_each_slice(slice, record)
		push(list, slice_data(texts, slice));
	if (!record->cycle)
		return object;

	put(object, "cycle", owned_text_json(cycle_text(record->cycle)));
	put(object, "blocking", text_index(texts, blocking_text(record->cycle)));
	list = put(object, "stack", json_array());
	for (size_t i = 0; i < record->cycle->stack.depth; i++)
		push(list, text_index(texts, xformat("%s", record->cycle->stack.names[i])));
	return object;
}

static json_t *page_data(const struct report *report)
{
	const struct incident_list *incidents = report->incidents;
	uint64_t origin_ns = report->started_ns ?: UINT64_MAX, end_ns = 0;
	json_t *data = json_object(), *list = put(data, "cpus", json_array());
	struct texts texts = { put(data, "texts", json_array()), json_object() };

	if (report->started_ns)
		end_ns = report->started_ns + report->results.elapsed_ns;
	for (const struct incident_record *record = incidents->list;
	     record < incidents->list + incidents->count; record++) {
		origin_ns = min_u64(origin_ns, record->time_ns);
		end_ns = max_u64(end_ns, record->time_ns + record->duration_ns);
	}
	put(data, "origin", number_json(origin_ns));
	put(data, "length", number_json(max_u64(end_ns - origin_ns, 1)));
	for (size_t i = 0; i < report->results.nr_cpus; i++)
		push(list, json_integer(report->results.cpus[i].cpu));

	list = put(data, "incidents", json_array());
	for (size_t i = 0; i < incidents->count; i++)
		push(list, incident_data(&texts, &incidents->list[i], origin_ns));
	json_decref(texts.indexes);
	return data;
}

/* Within a script element only '<' has a meaning, and in JSON it can only be in a string. */
static void write_data(FILE *out, json_t *data)
{
	AUTO_FREE char *text = json_dumps(data, JSON_COMPACT);

	if (!text)
		out_of_memory();
	json_decref(data);
	fputs("<script type=application/json id=data>", out);
	for (const char *c = text; *c; c++) {
		if (*c == '<')
			fputs("\\u003c", out);
		else
			fputc(*c, out);
	}
	fputs("</script>\n", out);
}

/* This much can be read where scripts are turned off, as many CI systems have them. */
static void write_worst(FILE *out, const struct incident_list *incidents)
{
	fputs("<div class=wide><table id=worst><tr><th class=name>When<th>CPU<th>Length<th class=text>Main cause",
	      out);
	for (size_t i = 0; i < incidents->count && i < LISTED; i++) {
		const struct incident_record *record = &incidents->list[i];
		AUTO_FREE char *when = when_text(record);
		AUTO_FREE char *cause = cause_text(record_main_cause(record), true);

		fprintf(out, "\n<tr data-incident=%zu><td class=name>%s<td>%d", i, when,
			record->cpu);
		markup(out, "<td>@<td class=text>@", brief_time((double)record->duration_ns).text,
		       cause);
		for_each_slice(slice, record) {
			AUTO_FREE char *who = slice_full_culprit_text(slice);

			if (who && same_cause(&slice->cause, record_main_cause(record))) {
				markup(out, "<small>@</small>", who);
				break;
			}
		}
	}
	fputs("\n</table></div>\n", out);
}

void explorer_write(FILE *out, const struct report *report)
{
	fprintf(out, "<h2>The worst incidents</h2>\n<p>%zu were kept; <code>--incidents</code> sets how many.\n",
		report->incidents->count);
	fputs(elements, out);
	write_worst(out, report->incidents);
	write_data(out, page_data(report));
	fprintf(out, "<script>\n%s</script>\n", explorer_script);
}

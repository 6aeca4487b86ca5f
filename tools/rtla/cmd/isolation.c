// SPDX-License-Identifier: GPL-2.0
/* rtla isolation, and its check: audit how well some CPUs are isolated, and print the findings. */
#include <string.h>

#include "cmd/commands.h"
#include "cmd/isolation.h"
#include "cmd/results.h"
#include "json/build.h"
#include "machine/host.h"
#include "util/output_file.h"

struct isolation {
	struct audit_request audit;
	struct output_request output;
};

static void print_findings(FILE *out, const struct audit *audit)
{
	static const char * const marks[] = { "ok", "FIX", "?" };
	size_t problems = 0;

	fprintf(out, "Isolation of CPU %s, with %s for housekeeping\n", audit->list,
		audit->other_list);
	for_each_finding(finding, audit) {
		const struct remedy *remedy = &remedies[finding->remedy];
		AUTO_FREE char *text = finding_text(finding, false);
		AUTO_FREE char *fix = finding_fix(audit, finding);

		fprintf(out, "%-4s %-12s %s\n", marks[finding->mark], finding->topic, text);
		if (finding->optional)
			fprintf(out, "%18s--with %s\n", "option: ", remedy->name);
		else if (fix)
			fprintf(out, "%18s%s\n%18s%s\n", "fix: ", fix, "cost: ", remedy->cost);
		problems += finding->mark == MARK_FIX;
	}
	fprintf(out, "%zu to fix\n", problems);
}

static json_t *finding_json(const struct audit *audit, const struct finding *finding)
{
	const struct remedy *remedy = &remedies[finding->remedy];
	json_t *object = json_object(), *list;

	put(object, "topic", text_json(finding->topic));
	put(object, "status", text_json(mark_name(finding->mark)));
	put(object, "text", owned_text_json(finding_text(finding, true)));
	put(object, "fix", owned_text_json(finding->optional ? NULL : finding_fix(audit, finding)));
	put(object, "remedy", text_json(remedy->name));
	put(object, "cost", text_json(remedy->cost));
	put(object, "optional", json_boolean(finding->optional));
	put(object, "opt_in", json_boolean(remedy->opt_in));
	put(object, "boot", text_json(finding->boot));

	list = put(object, "items", json_array());
	for (size_t i = 0; i < finding->nr_items; i++)
		push(list, text_json(finding->items[i]));
	list = put(object, "commands", json_array());
	for (size_t i = 0; i < finding->nr_steps; i++) {
		if (finding->steps[i].kind != STEP_COMMAND || *finding->steps[i].value)
			push(list, owned_text_json(step_command(&finding->steps[i])));
	}
	return object;
}

static enum verdict verdict_of(const struct audit *audit)
{
	for_each_finding(finding, audit) {
		if (finding->mark == MARK_FIX)
			return VERDICT_FAIL;
	}
	return VERDICT_PASS;
}

static json_t *audit_json(const struct audit *audit)
{
	json_t *document, *findings;
	struct host host;

	host_read(&host);
	document = document_json("isolation", verdict_of(audit), &host);
	host_free(&host);
	put(document, "isolated", text_json(audit->list));
	put(document, "housekeeping", text_json(audit->other_list));
	findings = put(document, "findings", json_array());
	for_each_finding(finding, audit)
		push(findings, finding_json(audit, finding));
	return document;
}

static int run_check(void *options)
{
	const struct isolation *isolation = options;
	struct audit audit = { 0 };
	struct publisher publisher;
	int code = EXIT_ERROR;

	if (!publisher_open(&publisher, &isolation->output) &&
	    !audit_init(&audit, &isolation->audit)) {
		audit_check(&audit);
		if (publisher_has_table(&publisher))
			print_findings(stdout, &audit);
		if (!publisher_json(&publisher, audit_json(&audit)) && !output_flush())
			code = verdict_exit_code(verdict_of(&audit));
	}
	publisher_close(&publisher);
	audit_free(&audit);
	return code;
}

static int run_audit(void *options)
{
	return run_check(options) == EXIT_ERROR ? EXIT_ERROR : EXIT_PASSED;
}

static OPTION_PARSER(opt_remedies)
{
	struct audit_request *request = option->field;
	AUTO_FREE char *copy = xformat("%s", text);
	AUTO_FREE char *names = xformat("remedy:");
	unsigned int chosen = 0;

	for_each_remedy(id) {
		AUTO_FREE char *before = names;

		names = xformat("%s %s", before, remedies[id].name);
	}
	for (char *rest = copy, *name; (name = strsep(&rest, ","));) {
		enum remedy_id id = REMEDY_NONE + 1;

		while (id < REMEDIES && !is_word(name, remedies[id].name))
			id++;
		if (id == REMEDIES)
			return invalid_value(option, name, names);
		chosen |= BIT(id);
	}

	if (!strcmp(option->name, "without")) {
		request->without |= chosen;
		return OPTIONS_RUN;
	}
	request->with |= chosen;
	if (!strcmp(option->name, "only"))
		request->without = ~request->with;
	return OPTIONS_RUN;
}

void add_cpus_option(struct parser *parser, struct audit_request *request)
{
	ADD_OPTIONS(parser,
		    { "cpus", 'c', "LIST", 0,
		      "the CPUs to isolate (default: those isolated in any way)",
		      INTO(opt_cpus, request->cpus) });
}

void add_remedy_options(struct parser *parser, struct audit_request *request)
{
	ADD_OPTIONS(parser,
		    { "with", 0, "NAMES", OPTION_FINAL,
		      "also these optional or risky remedies, such as mce",
		      opt_remedies, request },
		    { "without", 0, "NAMES", OPTION_FINAL, "leave these remedies out", opt_remedies,
		      request },
		    { "only", 0, "NAMES", OPTION_FINAL, "these remedies, and no others",
		      opt_remedies, request });
}

static void declare_audit(struct parser *parser, void *options)
{
	struct isolation *isolation = options;

	add_cpus_option(parser, &isolation->audit);
	add_format_option(parser, &isolation->output, FORMAT_JSON);
}

static void declare_check(struct parser *parser, void *options)
{
	declare_audit(parser, options);
	add_remedy_options(parser, &((struct isolation *)options)->audit);
}

const struct command command_isolation = {
	"isolation", "isolation",
	"Audit how CPUs are isolated. It measures and changes nothing.\n See also: rtla isolation apply, undo, check and export.",
	sizeof(struct isolation), declare_audit, .run = run_audit,
};

const struct command command_isolation_check = {
	"isolation check", "isolation check",
	"Audit how CPUs are isolated, and exit with 2 if anything is to fix.",
	sizeof(struct isolation), declare_check, .run = run_check,
};

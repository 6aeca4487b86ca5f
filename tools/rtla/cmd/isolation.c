// SPDX-License-Identifier: GPL-2.0
/* rtla isolation: audit how well some CPUs are isolated, and print the findings. */
#include "cmd/commands.h"
#include "cmd/results.h"
#include "json/build.h"
#include "machine/audit.h"
#include "machine/host.h"
#include "util/output_file.h"

struct isolation {
	const char *cpus;
	struct output_request output;
};

static void print_findings(FILE *out, const struct audit *audit)
{
	static const char * const marks[] = { "ok", "FIX", "?" };
	size_t problems = 0;

	fprintf(out, "Isolation of CPU %s, with %s for housekeeping\n", audit->list,
		audit->other_list);
	for (size_t i = 0; i < audit->nr_findings; i++) {
		const struct finding *finding = &audit->findings[i];

		fprintf(out, "%-4s %-12s %s\n", marks[finding->mark], finding->topic,
			finding->text);
		if (finding->fix)
			fprintf(out, "%18s%s\n", "fix: ", finding->fix);
		problems += finding->mark == MARK_FIX;
	}
	fprintf(out, "%zu to fix\n", problems);
}

static json_t *audit_json(const struct audit *audit)
{
	json_t *document, *findings = json_array();
	enum verdict verdict = VERDICT_PASS;
	struct host host;

	for (size_t i = 0; i < audit->nr_findings; i++) {
		const struct finding *finding = &audit->findings[i];
		json_t *item = push(findings, json_object());

		put(item, "topic", text_json(finding->topic));
		put(item, "status", text_json(mark_name(finding->mark)));
		put(item, "text", text_json(finding->text));
		put(item, "fix", text_json(finding->fix));
		verdict = finding->mark == MARK_FIX ? VERDICT_FAIL : verdict;
	}

	host_read(&host);
	document = document_json("isolation", verdict, &host);
	host_free(&host);
	put(document, "isolated", text_json(audit->list));
	put(document, "housekeeping", text_json(audit->other_list));
	put(document, "findings", findings);
	return document;
}

static int run_audit(void *options)
{
	const struct isolation *isolation = options;
	struct audit audit = { 0 };
	struct publisher publisher;
	int err = publisher_open(&publisher, &isolation->output) ||
		  audit_init(&audit, isolation->cpus);

	if (!err) {
		audit_check(&audit);
		if (publisher_has_table(&publisher))
			print_findings(stdout, &audit);
		err = publisher_json(&publisher, audit_json(&audit)) || output_flush();
	}
	publisher_close(&publisher);
	audit_free(&audit);
	return err ? EXIT_ERROR : EXIT_PASSED;
}

static void declare(struct parser *parser, void *options)
{
	struct isolation *isolation = options;

	ADD_OPTIONS(parser,
		    { "cpus", 'c', "LIST", 0,
		      "the CPUs to audit (default: those isolated in any way)",
		      INTO(opt_cpus, isolation->cpus) });
	add_format_option(parser, &isolation->output, FORMAT_JSON);
}

const struct command command_isolation = {
	"isolation", "isolation", "Audit how CPUs are isolated. It measures and changes nothing.",
	sizeof(struct isolation), declare, .run = run_audit,
};

// SPDX-License-Identifier: GPL-2.0
/* JUnit XML: a case for each CPU and limit, and one for the run as a whole. */
#include "export/export.h"
#include "export/markup.h"
#include "report/words.h"

static const char * const elements[VERDICTS] = { NULL, "failure", "error" };

void junit_begin(FILE *out)
{
	fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"rtla\">\n", out);
}

void junit_end(FILE *out)
{
	fputs("</testsuites>\n", out);
}

static void begin_suite(FILE *out, const char *name, const size_t cases[VERDICTS], uint64_t ns)
{
	markup(out, "<testsuite name=\"@\"", name);
	fprintf(out, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" time=\"%.3f\">\n",
		cases[VERDICT_PASS] + cases[VERDICT_FAIL] + cases[VERDICT_INVALID],
		cases[VERDICT_FAIL], cases[VERDICT_INVALID], (double)ns / NS_PER_SEC);
}

static void print_case(FILE *out, const char *class, const char *name, enum verdict verdict,
		       const char *message)
{
	markup(out, "  <testcase classname=\"@\" name=\"@\"", class, name);
	if (verdict == VERDICT_PASS)
		fputs("/>\n", out);
	else
		markup(out, "><@ message=\"@\">@</@></testcase>\n", elements[verdict], message,
		       message, elements[verdict]);
}

static char *all_reasons(const struct judgement *judgement)
{
	char *all = xformat("%s", "");

	for (size_t i = 0; i < judgement->nr_reasons; i++) {
		char *longer = xformat("%s%s%s", all, i ? "; " : "", judgement->reasons[i]);

		free(all);
		all = longer;
	}
	return all;
}

void junit_report(FILE *out, const struct report *report)
{
	const struct judgement *judgement = &report->judgement;
	const char *host = report->host.facts[HOST_NAME] ? report->host.facts[HOST_NAME] : "rtla";
	enum verdict whole = judgement->nr_reasons ? judgement->verdict : VERDICT_PASS;
	/* Without it, a run with no limits would have no case, and a stop would not show. */
	bool has_whole = judgement->nr_reasons || !judgement->nr_checks;
	AUTO_FREE char *reasons = all_reasons(judgement);
	size_t cases[VERDICTS] = { 0 };

	cases[whole] += has_whole;
	for (size_t i = 0; i < judgement->nr_checks; i++)
		cases[judgement->checks[i].verdict]++;
	begin_suite(out, host, cases, report->results.elapsed_ns);

	if (has_whole)
		print_case(out, host, tool_name(report->settings.tool), whole, reasons);
	for (size_t i = 0; i < judgement->nr_checks; i++) {
		const struct check *check = &judgement->checks[i];
		AUTO_FREE char *name = xformat("CPU %d: %s", check->cpu, check->limit->text);
		AUTO_FREE char *text = check->verdict ? check_text(report, check) : NULL;

		print_case(out, host, name, check->verdict, text);
	}
	fputs("</testsuite>\n", out);
}

void junit_unreadable(FILE *out, const char *file)
{
	begin_suite(out, file, (size_t[VERDICTS]) { [VERDICT_INVALID] = 1 }, 0);
	print_case(out, file, "report", VERDICT_INVALID, "the file could not be read");
	fputs("</testsuite>\n", out);
}

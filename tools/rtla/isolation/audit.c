// SPDX-License-Identifier: GPL-2.0
/* Choosing the CPUs to audit, and making findings. */
#include <stdarg.h>
#include <unistd.h>

#include "isolation/audit.h"
#include "machine/placement.h"
#include "util/file.h"

#define MAX_NAMED	6

static int choose_cpus(struct audit *audit, const char *cpus)
{
	struct placement placement;
	int err = placement_init(&placement, &(struct placement_request) { cpus });

	cpuset_merge(&audit->cpus, cpus ? &placement.cpus : &placement.isolated);
	cpuset_read(&audit->others, ONLINE_CPUS);
	cpuset_subtract(&audit->others, &audit->cpus);
	audit->all_isolated = cpuset_contains(&placement.isolated, &audit->others);
	if (!audit->all_isolated)
		cpuset_subtract(&audit->others, &placement.isolated);
	placement_free(&placement);

	if (!err && !cpuset_count(&audit->cpus))
		return fail("no CPU is isolated on this machine; name those that should be with -c");
	if (!err && !cpuset_count(&audit->others))
		return fail("not every CPU can be isolated: the kernel needs one for its own work");
	return err;
}

int audit_init(struct audit *audit, const struct audit_request *request)
{
	AUTO_FREE char *cmdline = file_read_trimmed("/proc/cmdline");

	*audit = (struct audit) {
		*request, .cmdline = xformat("%s", cmdline ?: ""), .only_irq = -1,
		.has_systemd = !access("/run/systemd/system", F_OK),
	};
	if (choose_cpus(audit, request->cpus))
		return -1;
	audit->list = cpuset_format(&audit->cpus);
	audit->other_list = cpuset_format(&audit->others);
	return 0;
}

void finding_free(struct finding *finding)
{
	for (size_t i = 0; i < finding->nr_items; i++)
		free(finding->items[i]);
	for (size_t i = 0; i < finding->nr_steps; i++)
		step_free(&finding->steps[i]);
	free(finding->items);
	free(finding->steps);
	free(finding->text);
	free(finding->advice);
	free(finding->boot);
}

void audit_forget_findings(struct audit *audit)
{
	for_each_finding(finding, audit)
		finding_free(finding);
	free(audit->findings);
	audit->findings = NULL;
	audit->nr_findings = 0;
}

void audit_free(struct audit *audit)
{
	audit_forget_findings(audit);
	free(audit->list);
	free(audit->other_list);
	free(audit->cmdline);
	cpuset_free(&audit->cpus);
	cpuset_free(&audit->others);
}

char *finding_text(const struct finding *finding, bool whole)
{
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		out_of_memory();
	fputs(finding->text, out);
	for (size_t i = 0; i < finding->nr_items && (whole || i <= MAX_NAMED); i++)
		fprintf(out, "%s %s", i ? "," : ":",
			whole || i < MAX_NAMED ? finding->items[i] : "...");
	if (fclose(out))
		out_of_memory();
	return text;
}

char *audit_fill_in(const struct audit *audit, const char *text)
{
	AUTO_FREE char *mask = cpuset_format_mask(&audit->others);
	AUTO_FREE char *with_cpus = replace_all(text, "{cpus}", audit->list);
	AUTO_FREE char *with_others = replace_all(with_cpus, "{others}", audit->other_list);

	return replace_all(with_others, "{mask}", mask);
}

static PRINTF(1, 0) char *printable_text(const char *format, va_list args)
{
	char *text;

	if (vasprintf(&text, format, args) < 0)
		out_of_memory();
	return printable(text);
}

struct finding *add_finding(struct audit *audit, enum mark mark, const char *format, ...)
{
	struct finding *finding = APPEND(audit->findings, audit->nr_findings);
	va_list args;

	va_start(args, format);
	*finding = (struct finding) { .mark = mark, .text = printable_text(format, args) };
	va_end(args);
	return finding;
}

struct finding *add_draft(struct audit *audit, struct finding *draft, enum mark mark,
			  const char *format, ...)
{
	struct finding *finding = APPEND(audit->findings, audit->nr_findings);
	va_list args;

	va_start(args, format);
	*finding = *draft;
	finding->mark = mark;
	finding->text = printable_text(format, args);
	va_end(args);
	*draft = (struct finding) { 0 };
	return finding;
}

struct finding *optional(struct finding *finding)
{
	finding->mark = MARK_OK;
	finding->optional = true;
	return finding;
}

void add_item(struct finding *finding, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	*APPEND(finding->items, finding->nr_items) = printable_text(format, args);
	va_end(args);
}

struct step *add_step(struct finding *finding, enum step_kind kind, const char *target,
		      const char *value)
{
	struct step *step = APPEND(finding->steps, finding->nr_steps);

	*step = (struct step) { kind, xformat("%s", target), xformat("%s", value) };
	return step;
}

void add_command(struct finding *finding, const char *command, const char *to_undo)
{
	add_step(finding, STEP_COMMAND, "", command)->old = xformat("%s", to_undo);
	finding->in_order = true;
}

char *narrowed(const struct audit *audit, const struct cpuset *set, enum step_kind kind)
{
	AUTO_CPUSET(left);

	cpuset_merge(&left, set);
	cpuset_subtract(&left, &audit->cpus);
	if (!cpuset_overlaps(&left, &audit->others))
		cpuset_merge(&left, &audit->others);
	return kind == STEP_MASK ? cpuset_format_mask(&left) : cpuset_format(&left);
}

int narrow_file(const struct audit *audit, struct finding *finding, enum step_kind kind,
		const char *path)
{
	AUTO_FREE char *text = file_read(path);
	AUTO_FREE char *value = NULL;
	AUTO_CPUSET(set);

	if (!text)
		return -1;
	if (kind == STEP_MASK)
		cpuset_parse_mask(&set, text);
	else
		cpuset_parse(&set, text, NULL);
	if (!cpuset_overlaps(&set, &audit->cpus))
		return 0;
	value = narrowed(audit, &set, kind);
	add_step(finding, kind, path, value);
	return 1;
}

char *missing_from(const struct audit *audit, const struct cpuset *set)
{
	AUTO_CPUSET(missing);

	cpuset_merge(&missing, &audit->cpus);
	cpuset_subtract(&missing, set);
	return cpuset_format(&missing);
}

// SPDX-License-Identifier: GPL-2.0
/* rtla isolation: choose the CPUs, run the checks and print what they found. */

#include "isolation/audit.h"
#include "json/build.h"
#include "run/publish.h"
#include "settings/placement.h"
#include "util/file.h"
#include "util/output.h"

/* The kernel wants a comma after every 32 CPUs. */
static char *mask_of(const struct cpuset *set)
{
	int last = cpuset_last(set);
	char *mask, *end;

	mask = xalloc((size_t)last / 32 + 2, sizeof("ffffffff,"));
	end = mask;

	for (int word = last / 32; word >= 0; word--) {
		unsigned int bits = 0;

		for (int bit = 0; bit < 32; bit++)
			bits |= (unsigned int)cpuset_has(set, 32 * word + bit) << bit;
		end += sprintf(end, end == mask ? "%x" : ",%08x", bits);
	}
	return mask;
}

static int choose_cpus(struct audit *audit, const struct options *options)
{
	struct placement placement;
	int err = placement_init(&placement, options);

	cpuset_read(&audit->others, ONLINE_CPUS);
	if (options->cpus) {
		cpuset_for_each(cpu, &placement.cpus)
			cpuset_add(&audit->cpus, cpu);
	} else {
		cpuset_read(&audit->cpus, "/sys/devices/system/cpu/isolated");
		cpuset_read(&audit->cpus, "/sys/devices/system/cpu/nohz_full");
		cpuset_read(&audit->cpus, "/sys/fs/cgroup/cpuset.cpus.isolated");
	}
	placement_free(&placement);
	cpuset_subtract(&audit->others, &audit->cpus);

	if (!err && !cpuset_count(&audit->cpus))
		return fail(
			"no CPU is isolated on this machine; name those that should be with -c");
	if (!err && !cpuset_count(&audit->others))
		return fail("not every CPU can be isolated: the kernel needs one for its own work");
	return err;
}

static void print(FILE *out, const struct audit *audit)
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
	static const char * const marks[] = { "ok", "fix", "unknown" };
	json_t *document, *findings = json_array();
	enum verdict verdict = VERDICT_PASS;
	struct host host;

	for (size_t i = 0; i < audit->nr_findings; i++) {
		const struct finding *finding = &audit->findings[i];
		json_t *item = push(findings, json_object());

		put(item, "topic", text_json(finding->topic));
		put(item, "status", text_json(marks[finding->mark]));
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

int isolation(const struct options *options)
{
	AUTO_FREE char *cmdline = file_read("/proc/cmdline");
	struct audit audit = { .cmdline = xformat(" %s", cmdline ? cmdline : "") };
	struct publisher publisher;
	int err = publisher_open(&publisher, options) || choose_cpus(&audit, options);

	audit.list = cpuset_format(&audit.cpus);
	audit.other_list = cpuset_format(&audit.others);
	audit.other_mask = mask_of(&audit.others);
	if (!err) {
		audit_check(&audit);
		if (publisher_has_table(&publisher))
			print(stdout, &audit);
		err = publisher_json(&publisher, audit_json(&audit)) || output_flush();
	}
	publisher_close(&publisher);

	for (size_t i = 0; i < audit.nr_findings; i++) {
		free(audit.findings[i].text);
		free(audit.findings[i].fix);
	}
	free(audit.findings);
	free(audit.list);
	free(audit.other_list);
	free(audit.other_mask);
	free(audit.cmdline);
	cpuset_free(&audit.cpus);
	cpuset_free(&audit.others);
	return err ? EXIT_ERROR : EXIT_PASSED;
}

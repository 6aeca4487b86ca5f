// SPDX-License-Identifier: GPL-2.0
/* Reading boot parameters, and merging ours with those that are there. */
#include <string.h>

#include "isolation/cmdline.h"

char *boot_value(const struct audit *audit, const char *name)
{
	AUTO_FREE char *copy = xformat("%s", audit->cmdline);
	const char *value = NULL;

	/* What follows "--" is for init. */
	for (char *rest = copy, *word; (word = strsep(&rest, " ")) && strcmp(word, "--") != 0;) {
		if (starts_with(word, name) && (!word[strlen(name)] || word[strlen(name)] == '='))
			value = word + strlen(name) + !!word[strlen(name)];
	}
	return value ? printable(xformat("%s", value)) : NULL;
}

static char *merged_list(const struct audit *audit, const char *list)
{
	AUTO_CPUSET(cpus);

	cpuset_merge(&cpus, &audit->cpus);
	if (list && cpu_list_is_explicit(list))
		cpuset_parse(&cpus, list, NULL);
	return cpuset_format(&cpus);
}

char *boot_cpu_parameter(const struct audit *audit, const char *name)
{
	AUTO_FREE char *value = boot_value(audit, name);
	AUTO_FREE char *list = merged_list(audit, value);

	return xformat("%s=%s", name, list);
}

/* One list serves all its flags, and with no flag it means "domain". */
char *boot_isolcpus(const struct audit *audit, bool domain)
{
	AUTO_FREE char *value = boot_value(audit, "isolcpus");
	const char *cpus = value ? value + strcspn(value, "0123456789") : NULL;
	AUTO_FREE char *list = merged_list(audit, cpus);

	domain |= value && (cpus == value || strstr(value, "domain"));
	return xformat("isolcpus=managed_irq,%s%s%s", value && strstr(value, "nohz") ? "nohz," : "",
		       domain ? "domain," : "", list);
}

void needs_boot(struct finding *finding, char *parameter)
{
	finding->boot = parameter;
	finding->advice = xformat("boot with %s", parameter);
}

static bool findings_need_domain(const struct audit *audit)
{
	for_each_finding(finding, audit) {
		if (finding->boot && strstr(finding->boot, "domain,"))
			return true;
	}
	return false;
}

char *boot_line(const struct audit *audit)
{
	AUTO_FREE char *isolcpus = boot_isolcpus(audit, findings_need_domain(audit));
	AUTO_FREE char *nohz_full = boot_cpu_parameter(audit, "nohz_full");
	AUTO_FREE char *rcu_nocbs = boot_cpu_parameter(audit, "rcu_nocbs");
	char *line = xformat("%s %s %s irqaffinity=%s", isolcpus, nohz_full, rcu_nocbs, audit->other_list);

	for_each_finding(finding, audit) {
		AUTO_FREE char *before = NULL;
		AUTO_FREE char *name = NULL;

		if (!finding->boot || finding->mark != MARK_FIX)
			continue;
		name = xformat("%.*s", (int)strcspn(finding->boot, "=") + 1, finding->boot);
		if (strstr(line, name))
			continue;
		before = line;
		line = xformat("%s %s", before, finding->boot);
	}
	return line;
}

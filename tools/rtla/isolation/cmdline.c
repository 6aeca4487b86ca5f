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

/* A list that only the kernel can read, such as "all" or "2-15:1/2", is kept as it is. */
static char *merged_list(const struct cpuset *ours, const char *list)
{
	AUTO_FREE char *text = cpuset_format(ours);
	AUTO_CPUSET(cpus);

	if (list && *list && (!cpu_list_is_explicit(list) || cpuset_parse(&cpus, list, NULL)))
		return xformat("%s,%s", list, text);
	cpuset_merge(&cpus, ours);
	return cpuset_format(&cpus);
}

char *boot_cpu_parameter(const struct audit *audit, const char *name)
{
	AUTO_FREE char *value = boot_value(audit, name);
	AUTO_FREE char *list = NULL;
	AUTO_CPUSET(ours);

	/* This takes the place of isolcpus=nohz, with which it would have to agree. */
	cpuset_merge(&ours, &audit->cpus);
	if (!value && !strcmp(name, "nohz_full"))
		cpuset_read(&ours, NOHZ_FULL_CPUS);
	list = merged_list(&ours, value);
	return xformat("%s=%s", name, list);
}

/* One list serves all its flags, and with no flag it means "domain". */
char *boot_isolcpus(const struct audit *audit, bool domain)
{
	AUTO_FREE char *value = boot_value(audit, "isolcpus");
	const char *cpus = value ? value + strcspn(value, "0123456789") : NULL;
	AUTO_FREE char *list = merged_list(&audit->cpus, cpus);

	domain |= value && (cpus == value || strstr(value, "domain"));
	return xformat("isolcpus=managed_irq,%s%s", domain ? "domain," : "", list);
}

static char *irq_cpus(const struct audit *audit)
{
	AUTO_FREE char *value = boot_value(audit, "irqaffinity");
	AUTO_CPUSET(cpus);

	if (!value || !cpu_list_is_explicit(value) || cpuset_parse(&cpus, value, NULL))
		cpuset_free(&cpus);
	return narrowed(audit, &cpus, STEP_LIST);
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
	AUTO_FREE char *irqs = irq_cpus(audit);
	char *line = xformat("%s %s %s irqaffinity=%s", isolcpus, nohz_full, rcu_nocbs, irqs);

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

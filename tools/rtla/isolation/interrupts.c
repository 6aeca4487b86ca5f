// SPDX-License-Identifier: GPL-2.0
/* The remedies that keep devices' interrupts and their packets away. */
#include <dirent.h>
#include <fnmatch.h>
#include <glob.h>
#include <string.h>
#include <sys/stat.h>

#include "isolation/cmdline.h"
#include "isolation/looks.h"
#include "machine/process.h"
#include "util/file.h"

#define DROP_IN		"/run/systemd/system/irqbalance.service.d/rtla"
#define BANNED_LIST	"IRQBALANCE_BANNED_CPULIST"
#define BANNED_MASK	"IRQBALANCE_BANNED_CPUS"

static bool is_irqbalance(const struct process *process, void *unused)
{
	return !strcmp(process->name, "irqbalance") && process->state != 'Z';
}

/* It goes by the mask, or else the list, or else the boot options. Returns false without root. */
static bool read_banned(pid_t pid, struct cpuset *banned)
{
	AUTO_FREE char *path = xformat("/proc/%d/environ", pid);
	FILE *file = fopen(path, "re");
	AUTO_FREE char *variable = NULL;
	AUTO_CPUSET(listed);
	size_t size = 0;

	while (file && getdelim(&variable, &size, '\0', file) > 0) {
		if (starts_with(variable, BANNED_MASK "="))
			cpuset_parse_mask(banned, strchr(variable, '=') + 1);
		else if (starts_with(variable, BANNED_LIST "="))
			cpuset_parse(&listed, strchr(variable, '=') + 1, NULL);
	}
	if (!cpuset_count(banned))
		cpuset_merge(banned, &listed);
	if (!cpuset_count(banned)) {
		cpuset_read(banned, ISOLCPUS);
		cpuset_read(banned, NOHZ_FULL_CPUS);
	}
	return file && !fclose(file);
}

/* Its own settings are in an environment file, which only a later such file overrides. */
static void add_irqbalance_steps(struct finding *finding, const char *list)
{
	AUTO_FREE char *variable = xformat(BANNED_LIST "=%s\n", list);

	add_command(finding, "", "systemctl try-restart irqbalance");
	add_command(finding, "", "systemctl daemon-reload");
	add_step(finding, STEP_FILE, DROP_IN ".env", variable);
	add_step(finding, STEP_FILE, DROP_IN ".conf",
		 "[Service]\nEnvironmentFile=" DROP_IN ".env\nUnsetEnvironment=" BANNED_MASK "\n");
	add_command(finding, "systemctl daemon-reload", "");
	add_command(finding, "systemctl try-restart irqbalance", "");
}

void look_at_irqbalance(struct audit *audit)
{
	pid_t pid = process_find(is_irqbalance, NULL);
	AUTO_FREE char *cgroups = xformat("/proc/%d/cgroup", pid);
	AUTO_FREE char *list = NULL;
	struct finding *finding;
	AUTO_CPUSET(banned);
	bool known;

	if (!pid)
		return;
	known = read_banned(pid, &banned);
	if (cpuset_contains(&banned, &audit->cpus)) {
		fine(audit, "it leaves them alone");
		return;
	}
	if (!known) {
		unknown(audit, "it is running, and only root can see which CPUs it leaves alone");
		return;
	}

	cpuset_merge(&banned, &audit->cpus);
	list = cpuset_format(&banned);
	finding = problem(audit,
			  "it moves interrupts there, and undoes any affinity that is set by hand");
	if (audit->has_systemd && file_has(cgroups, "/irqbalance.service"))
		add_irqbalance_steps(finding, list);
	else
		finding->advice =
			xformat("restart irqbalance with " BANNED_LIST "=%s in its environment",
				list);
}

/* A handler's name is a directory in that of its IRQ. NULL if it has none. */
static char *irq_name(long irq)
{
	AUTO_FREE char *path = xformat("/proc/irq/%ld", irq);
	DIR *dir = opendir(path);
	const struct dirent *entry;
	char *name = NULL;

	while (dir && !name && (entry = readdir(dir))) {
		if (entry->d_type == DT_DIR && entry->d_name[0] != '.')
			name = xformat("%s", entry->d_name);
	}
	if (dir)
		closedir(dir);
	return name;
}

/* Only on newer kernels does the file's mode tell, so the usual drivers go by their names too. */
static bool kernel_places(const char *path, const char *name)
{
	static const char * const patterns[] = {
		"nvme*q[1-9]*", "virtio*-req*", "megasas*-msix*", "mpt3sas*-msix*", "timer",
		"timer[0-9]*",
		"resched[0-9]*", "callfunc*", "irqwork[0-9]*", "spinlock[0-9]*", "debug[0-9]*",
	};
	struct stat file;

	for (size_t i = 0; i < ARRAY_SIZE(patterns); i++) {
		if (!fnmatch(patterns[i], name, 0))
			return true;
	}
	return !stat(path, &file) && !(file.st_mode & 0200);
}

struct irq_search {
	struct finding movable;
	struct finding managed;		/* the kernel has put them there, and could choose another CPU */
	struct finding own;		/* they serve only those CPUs */
};

/* An x86 IRQ moves at its next interrupt, so until then its effective CPU is the old one. */
static void sort_irq(const struct audit *audit, struct irq_search *search, const char *path)
{
	long irq = strtol(path + strlen("/proc/irq/"), NULL, 10);
	AUTO_FREE char *effective_path = xformat("/proc/irq/%ld/effective_affinity_list", irq);
	AUTO_FREE char *effective_text = file_read_trimmed(effective_path);
	AUTO_FREE char *name = irq_name(irq);
	AUTO_CPUSET(effective);
	AUTO_CPUSET(allowed);
	bool confined;

	if (!name || (audit->only_irq >= 0 && irq != audit->only_irq) ||
	    cpuset_read(&allowed, path) ||
	    !cpuset_overlaps(&allowed, &audit->cpus))
		return;
	confined = !cpuset_overlaps(&allowed, &audit->others);
	if (effective_text)
		cpuset_parse(&effective, effective_text, NULL);
	if (effective_text && !confined && !cpuset_overlaps(&effective, &audit->cpus))
		return;

	if (kernel_places(path, name)) {
		add_item(confined ? &search->own : &search->managed, "%s:%ld", name, irq);
		return;
	}
	add_item(&search->movable, "%s:%ld", name, irq);
	narrow_file(audit, &search->movable, STEP_LIST, path);
}

void look_at_irqs(struct audit *audit)
{
	struct irq_search search = { 0 };
	struct finding later = { 0 };
	glob_t found;

	if (glob("/proc/irq/*/smp_affinity_list", 0, NULL, &found)) {
		unknown(audit, "/proc/irq cannot be read");
		return;
	}
	for (size_t i = 0; i < found.gl_pathc; i++)
		sort_irq(audit, &search, found.gl_pathv[i]);
	globfree(&found);

	if (search.movable.nr_items)
		add_draft(audit, &search.movable, MARK_FIX, "%zu may be routed there",
			  search.movable.nr_items);
	else if (!search.managed.nr_items && !search.own.nr_items)
		fine(audit, "none is routed there");
	if (search.managed.nr_items)
		needs_boot(add_draft(audit, &search.managed, MARK_FIX,
				     "the kernel routes %zu there, and they cannot be moved",
				     search.managed.nr_items), boot_isolcpus(audit, false));
	if (search.own.nr_items)
		add_draft(audit, &search.own, MARK_OK,
			  "%zu cannot be moved, and fire only for what those CPUs do themselves, such as disk I/O",
			  search.own.nr_items);
	if (audit->only_irq < 0 &&
	    narrow_file(audit, &later, STEP_MASK, "/proc/irq/default_smp_affinity") > 0)
		add_draft(audit, &later, MARK_FIX, "new ones may be routed there");
}

void look_at_steering(struct audit *audit)
{
	struct finding queues = { 0 };
	glob_t found;

	if (!glob("/sys/class/net/*/queues/rx-*/rps_cpus", 0, NULL, &found)) {
		for (size_t i = 0; i < found.gl_pathc; i++)
			narrow_file(audit, &queues, STEP_MASK, found.gl_pathv[i]);
		globfree(&found);
	}
	for (size_t i = 1; i < queues.nr_steps; i++)
		add_item(&queues, "%s", queues.steps[i].target);
	if (queues.nr_steps)
		add_draft(audit, &queues, MARK_FIX, "%s includes them%s", queues.steps->target,
			  queues.nr_items ? ", as do" : "");
	else
		fine(audit, "no packets are steered there");
}

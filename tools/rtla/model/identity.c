// SPDX-License-Identifier: GPL-2.0
/* A task's identity, and the unit, container, pod or job that its cgroup's path tells. */
#include <fnmatch.h>
#include <string.h>

#include "model/identity.h"

#define HEX		"0123456789abcdef"
#define CONTAINER_ID	64
#define SHORT_ID	12	/* as the runtimes' own commands show it */
#define POD_UID		32	/* at least; most have dashes too */

/* What the parts of a path have told so far. A deeper part replaces an earlier one. */
struct owners {
	char systemd[NAME_SIZE];	/* the outermost unit */
	char inner[NAME_SIZE / 2];	/* one of a systemd that runs within that */
	char container[NAME_SIZE / 2];
	char pod[40];
	char job[24];
	bool in_slurm;
};

static bool is_systemd_unit(const char *part)
{
	static const char * const endings[] = { ".service", ".scope", ".socket", ".mount",
						".swap" };
	const char *dot = strrchr(part, '.');

	for (size_t i = 0; dot && dot != part && i < ARRAY_SIZE(endings); i++) {
		if (!strcmp(dot, endings[i]))
			return true;
	}
	return false;
}

/* "ID" or "RUNTIME-ID.scope", where a runtime's monitor is no container; or LXC's name. */
static void find_container(struct owners *owners, const char *part)
{
	const char *id = strrchr(part, '-') ? strrchr(part, '-') + 1 : part;

	if (starts_with(part, "lxc.payload."))
		snprintf(owners->container, sizeof(owners->container), "%s",
			 part + strlen("lxc.payload."));
	id = strrchr(id, ':') ? strrchr(id, ':') + 1 : id;
	if (strspn(id, HEX) == CONTAINER_ID && !strstr(part, "conmon"))
		snprintf(owners->container, SHORT_ID + 1, "%s", id);
}

/* "podUID", or "kubepods-CLASS-podUID.slice" with underscores for the UID's dashes. */
static void find_pod(struct owners *owners, const char *part)
{
	const char *uid = starts_with(part, "pod") ? part : strstr(part, "-pod");
	size_t length;

	if (!uid)
		return;
	uid = strchr(uid, 'd') + 1;
	length = strspn(uid, HEX "-_");
	if (length < POD_UID || length >= sizeof(owners->pod))
		return;
	for (size_t i = 0; i < length; i++)
		owners->pod[i] = (char)(uid[i] == '_' ? '-' : uid[i]);
	owners->pod[length] = '\0';
}

static void find_job(struct owners *owners, const char *part)
{
	if (owners->in_slurm && starts_with(part, "job_"))
		snprintf(owners->job, sizeof(owners->job), "%s", part + strlen("job_"));
	owners->in_slurm |= !!strstr(part, "slurm");
}

static void name_unit(char unit[NAME_SIZE], const char *cgroup)
{
	AUTO_FREE char *copy = xformat("%s", cgroup);
	struct owners owners = { 0 };

	for (char *rest = copy, *part; (part = strsep(&rest, "/"));) {
		if (is_systemd_unit(part) && *owners.systemd)
			copy_printable(owners.inner, sizeof(owners.inner), part, SIZE_MAX);
		else if (is_systemd_unit(part))
			copy_printable(owners.systemd, NAME_SIZE, part, SIZE_MAX);
		find_container(&owners, part);
		find_pod(&owners, part);
		find_job(&owners, part);
	}

	if (starts_with(cgroup, "/lxc/") && !*owners.container)
		copy_printable(owners.container, sizeof(owners.container), cgroup + strlen("/lxc/"),
			       strcspn(cgroup + strlen("/lxc/"), "/"));

	if (*owners.job)
		snprintf(unit, NAME_SIZE, "Slurm job %s", owners.job);
	else if (*owners.container && *owners.pod)
		snprintf(unit, NAME_SIZE, "container %.32s of pod %s", owners.container,
			 owners.pod);
	else if (*owners.container)
		snprintf(unit, NAME_SIZE, "container %s", owners.container);
	else if (*owners.pod)
		snprintf(unit, NAME_SIZE, "pod %s", owners.pod);
	else if (*owners.inner)
		snprintf(unit, NAME_SIZE, "%s of %.44s", owners.inner, owners.systemd);
	else
		memcpy(unit, owners.systemd, NAME_SIZE);
	printable(unit);
}

static int compare_identities(const void *a, const void *b)
{
	const struct identity *x = a, *y = b;
	int order = strcmp(x->cgroup, y->cgroup) ?: strcmp(x->lineage.program, y->lineage.program);

	for (size_t i = 0; i < MAX_PARENTS && !order; i++)
		order = strcmp(x->lineage.parents[i], y->lineage.parents[i]);
	return order;
}

const struct identity *identity_intern(struct stacks *store, const struct lineage *lineage,
				       const char *cgroup)
{
	size_t size = (cgroup ? strnlen(cgroup, MAX_CGROUP_SIZE) : 0) + 1;
	struct identity *identity = xalloc(1, sizeof(*identity) + size);

	identity->lineage = *lineage;
	copy_printable(identity->cgroup, size, cgroup ?: "", SIZE_MAX);
	name_unit(identity->unit, identity->cgroup);
	return pool_intern(&store->identities, MAX_IDENTITIES, identity, compare_identities);
}

bool same_unit(const struct identity *a, const struct identity *b)
{
	if (a == b || !a || !b)
		return a == b;
	return !strcmp(a->unit, b->unit) && (*a->unit || !strcmp(a->cgroup, b->cgroup));
}

bool same_cgroup(const struct identity *a, const struct identity *b)
{
	return a == b || (a && b && !strcmp(a->cgroup, b->cgroup));
}

static bool is_like(const char *pattern, const char *text)
{
	return !fnmatch(pattern, text, FNM_CASEFOLD | FNM_NOESCAPE);
}

/* Is @id the word that follows @noun in @unit? */
static bool has_id(const char *unit, const char *noun, const char *id)
{
	const char *at = strstr(unit, noun);

	return at && strcspn(at + strlen(noun), " ") == strlen(id) &&
	       !strncasecmp(at + strlen(noun), id, strlen(id));
}

/* A pattern for a service, such as "container*" or "db*", must not match the IDs or our nouns. */
bool unit_matches(const struct identity *identity, const char *pattern)
{
	AUTO_FREE char *service = xformat("%s.service", pattern);
	const char *unit = identity ? identity->unit : "";

	if (*pattern == '/')
		return identity &&
		       !fnmatch(pattern, identity->cgroup, FNM_LEADING_DIR | FNM_NOESCAPE);
	if (strchr(pattern, ' '))
		return is_like(pattern, unit);
	if (starts_with(unit, "container ") || starts_with(unit, "pod ") ||
	    starts_with(unit, "Slurm job "))
		return has_id(unit, "container ", pattern) || has_id(unit, "pod ", pattern) ||
		       has_id(unit, "job ", pattern);

	/* Any user can give a unit of their own any name, so only the outer one counts. */
	unit = strstr(unit, " of ") ? strstr(unit, " of ") + strlen(" of ") : unit;
	return *unit && (is_like(pattern, unit) || is_like(service, unit));
}

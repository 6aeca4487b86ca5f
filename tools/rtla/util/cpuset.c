// SPDX-License-Identifier: GPL-2.0
/* Sets of CPUs, and the lists that name them. */
#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <string.h>

#include "util/cpuset.h"
#include "util/file.h"

#define SPACE	" \t\r\n"

void cpuset_free(struct cpuset *set)
{
	free(set->bits);
	*set = (struct cpuset) { 0 };
}

static void make_room(struct cpuset *set, int cpu)
{
	size_t size = CPU_ALLOC_SIZE((size_t)cpu + 1);

	if (size <= set->size)
		return;
	set->bits = xresize(set->bits, size, 1);
	memset((char *)set->bits + set->size, 0, size - set->size);
	set->size = size;
}

void cpuset_add(struct cpuset *set, int cpu)
{
	make_room(set, cpu);
	CPU_SET_S((size_t)cpu, set->size, set->bits);
}

void cpuset_put(struct cpuset *set, int cpu, bool in)
{
	if (in)
		cpuset_add(set, cpu);
	else if (set->bits)
		CPU_CLR_S((size_t)cpu, set->size, set->bits);
}

bool cpuset_has(const struct cpuset *set, int cpu)
{
	return set->bits && cpu >= 0 && CPU_ISSET_S((size_t)cpu, set->size, set->bits);
}

size_t cpuset_count(const struct cpuset *set)
{
	return set->bits ? (size_t)CPU_COUNT_S(set->size, set->bits) : 0;
}

bool cpuset_overlaps(const struct cpuset *a, const struct cpuset *b)
{
	cpuset_for_each(cpu, a) {
		if (cpuset_has(b, cpu))
			return true;
	}
	return false;
}

bool cpuset_contains(const struct cpuset *set, const struct cpuset *part)
{
	cpuset_for_each(cpu, part) {
		if (!cpuset_has(set, cpu))
			return false;
	}
	return true;
}

bool cpuset_equal(const struct cpuset *a, const struct cpuset *b)
{
	return cpuset_contains(a, b) && cpuset_contains(b, a);
}

void cpuset_merge(struct cpuset *set, const struct cpuset *more)
{
	cpuset_for_each(cpu, more)
		cpuset_add(set, cpu);
}

void cpuset_subtract(struct cpuset *set, const struct cpuset *other)
{
	cpuset_for_each(cpu, other)
		CPU_CLR_S((size_t)cpu, set->size, set->bits);
}

int cpuset_next(const struct cpuset *set, int cpu)
{
	for (cpu++; (size_t)cpu < set->size * CHAR_BIT; cpu++) {
		if (cpuset_has(set, cpu))
			return cpu;
	}
	return -1;
}

int cpuset_last(const struct cpuset *set)
{
	int last = 0;

	cpuset_for_each(cpu, set)
		last = cpu;
	return last;
}

/* Returns -1 unless a CPU number is next. Skips the spaces before it. */
static int take_number(const char **text)
{
	unsigned long cpu;
	char *end;

	*text += strspn(*text, SPACE);
	if (!isdigit((unsigned char)**text))
		return -1;
	cpu = strtoul(*text, &end, 10);
	*text = end;
	return cpu > CPUSET_MAX_CPU ? -1 : (int)cpu;
}

static int take_item(struct cpuset *set, const char **text, const struct cpuset *all)
{
	int first, last;

	if (!strncasecmp(*text, "all", 3)) {
		*text += 3;
		if (!all) {
			cpuset_add(set, 0);
			return 0;
		}
		cpuset_for_each(cpu, all)
			cpuset_add(set, cpu);
		return 0;
	}

	first = take_number(text);
	last = first;
	if ((*text)[strspn(*text, SPACE)] == '-') {
		*text = strchr(*text, '-') + 1;
		last = take_number(text);
	}
	if (first < 0 || last < first)
		return -1;

	make_room(set, last);
	for (int cpu = first; cpu <= last; cpu++)
		cpuset_add(set, cpu);
	return 0;
}

int cpuset_parse(struct cpuset *set, const char *list, const struct cpuset *all)
{
	list += strspn(list, SPACE ",");
	do {
		size_t separators;

		if (take_item(set, &list, all))
			return -1;
		separators = strspn(list, SPACE ",");
		if (*list && !separators)
			return -1;
		list += separators;
	} while (*list);
	return 0;
}

bool cpu_list_is_explicit(const char *list)
{
	return list && !strcasestr(list, "all");
}

char *cpuset_format(const struct cpuset *set)
{
	char *list = xalloc(cpuset_count(set) + 1, sizeof("65535,"));
	char *end = list;

	cpuset_for_each(cpu, set) {
		if (!cpuset_has(set, cpu - 1))
			end += sprintf(end, "%s%d", end == list ? "" : ",", cpu);
		else if (!cpuset_has(set, cpu + 1))
			end += sprintf(end, "-%d", cpu);
	}
	return list;
}

int cpuset_read(struct cpuset *set, const char *path)
{
	AUTO_FREE char *list = file_read(path);

	if (!list)
		return -1;
	if (*trim(list) && cpuset_parse(set, list, NULL)) {
		errno = EINVAL;
		return -1;
	}
	return 0;
}

/* The kernel wants a comma after every 32 CPUs. */
char *cpuset_format_mask(const struct cpuset *set)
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

void cpuset_parse_mask(struct cpuset *set, const char *mask)
{
	int cpu = 0;

	for (size_t i = strlen(mask); i-- && cpu < CPUSET_MAX_CPU;) {
		long digit = strtol((char[]) { mask[i], '\0' }, NULL, 16);

		for (int bit = 0; bit < 4 && isxdigit((unsigned char)mask[i]); bit++, cpu++) {
			if (digit >> bit & 1)
				cpuset_add(set, cpu);
		}
	}
}

int cpuset_get_affinity(struct cpuset *set, pid_t pid)
{
	/* The kernel refuses a mask that is shorter than its own. */
	make_room(set, CPUSET_MAX_CPU);
	return sched_getaffinity(pid, set->size, set->bits);
}

int cpuset_set_affinity(const struct cpuset *set, pid_t pid)
{
	return sched_setaffinity(pid, set->size, set->bits);
}

int pin_to_cpu(int cpu, pid_t pid)
{
	struct cpuset only = { 0 };
	int err;

	cpuset_add(&only, cpu);
	err = cpuset_set_affinity(&only, pid);
	cpuset_free(&only);
	return err;
}

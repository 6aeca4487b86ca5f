// SPDX-License-Identifier: GPL-2.0
/* Which files each process has mapped as code, and where to find them. */
#include <fcntl.h>
#include <search.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "machine/mappings.h"
#include "machine/process.h"
#include "util/file.h"

/* A stack that leads to no file, such as one of a JIT compiler, must not cost a reading each time. */
#define REREAD_NS	NS_PER_SEC

struct address_space {
	pid_t pid;
	struct mapping *list;	/* a later one hides an earlier one */
	size_t count, room;
	uint64_t read_ns;
};

static int by_pid(const void *a, const void *b)
{
	return ((const struct address_space *)a)->pid - ((const struct address_space *)b)->pid;
}

static struct address_space *find(const struct address_spaces *spaces, pid_t pid)
{
	struct address_space **found = tfind(&(struct address_space) { pid }, &spaces->by_pid,
					     by_pid);

	return found ? *found : NULL;
}

static struct address_space *find_or_add(struct address_spaces *spaces, pid_t pid)
{
	struct address_space *space = find(spaces, pid);

	if (space)
		return space;
	space = xalloc(1, sizeof(*space));
	space->pid = pid;
	if (!tsearch(space, &spaces->by_pid, by_pid))
		out_of_memory();
	return space;
}

static void free_space(void *item)
{
	struct address_space *space = item;

	for (size_t i = 0; i < space->count; i++)
		free((char *)space->list[i].path);
	free(space->list);
	free(space);
}

void spaces_map(struct address_spaces *spaces, pid_t pid, const struct mapping *mapping)
{
	bool has_file = mapping->inode && *mapping->path == '/';
	struct address_space *space = has_file ? find_or_add(spaces, pid) : find(spaces, pid);
	size_t kept = 0;

	if (!space)
		return;
	for (size_t i = 0; i < space->count; i++) {
		struct mapping *old = &space->list[i];
		bool overlaps = old->start < mapping->end && mapping->start < old->end;

		spaces->changes += overlaps;
		if (has_file ? old->start >= mapping->start && old->end <= mapping->end : overlaps)
			free((char *)old->path);
		else
			space->list[kept++] = *old;
	}
	space->count = kept;
	if (!has_file)
		return;
	*SLOT(space->list, space->room, kept) = *mapping;
	space->list[kept].path = xformat("%s", mapping->path);
	space->count = kept + 1;
}

void spaces_forget(struct address_spaces *spaces, pid_t pid)
{
	struct address_space *space = find(spaces, pid);

	if (!space)
		return;
	tdelete(space, &spaces->by_pid, by_pid);
	free_space(space);
	spaces->changes++;
}

void spaces_forget_all(struct address_spaces *spaces)
{
	tdestroy(spaces->by_pid, free_space);
	spaces->by_pid = NULL;
	spaces->changes++;
}

void spaces_fork(struct address_spaces *spaces, pid_t parent, pid_t child)
{
	const struct address_space *from = find(spaces, parent);

	spaces_forget(spaces, child);
	for (size_t i = 0; from && i < from->count; i++)
		spaces_map(spaces, child, &from->list[i]);
}

/* A line is "START-END PERMISSIONS OFFSET DEVICE INODE PATH". */
static void read_maps(struct address_spaces *spaces, pid_t pid)
{
	AUTO_FREE char *path = xformat("/proc/%d/maps", pid);
	AUTO_FREE char *text = file_read(path);

	for (char *rest = text, *at; (at = strsep(&rest, "\n"));) {
		struct mapping mapping = { strtoull(at, &at, 16) };
		unsigned int major;

		if (*at != '-')
			continue;
		mapping.end = strtoull(at + 1, &at, 16);
		if (strlen(at) < strlen(" r-xp ") || at[3] != 'x')
			continue;
		mapping.offset = strtoull(at + strlen(" r-xp "), &at, 16);
		major = (unsigned int)strtoul(at, &at, 16);
		mapping.device = makedev(major, (unsigned int)strtoul(at + !!*at, &at, 16));
		mapping.inode = strtoull(at, &at, 10);
		mapping.path = at + strspn(at, " ");
		spaces_map(spaces, pid, &mapping);
	}
}

static bool read_process(const struct process *process, void *spaces)
{
	if (!process->kernel)
		read_maps(spaces, process->pid);
	return false;
}

void spaces_read_all(struct address_spaces *spaces)
{
	process_find(read_process, spaces);
}

static const struct mapping *look_up(const struct address_space *space, uint64_t address)
{
	for (size_t i = space ? space->count : 0; i--;) {
		if (space->list[i].start <= address && address < space->list[i].end)
			return &space->list[i];
	}
	return NULL;
}

void spaces_check_program(struct address_spaces *spaces, pid_t pid, uint64_t code_end)
{
	const struct mapping *last = look_up(find(spaces, pid), code_end - 1);

	/*
	 * If code starts a relocatable file, as on arm64, perf tells of it with the whole file's
	 * size.
	 */
	if (!last || (last->end - code_end >= (uint64_t)getpagesize() &&
		      (last->offset || code_end <= UINT32_MAX)))
		spaces_forget(spaces, pid);
}

const struct mapping *spaces_find(struct address_spaces *spaces, pid_t pid, uint64_t address)
{
	struct address_space *space = find(spaces, pid);
	const struct mapping *mapping = look_up(space, address);

	if (mapping || (space && space->read_ns && monotonic_ns() < space->read_ns + REREAD_NS))
		return mapping;
	read_maps(spaces, pid);
	space = find(spaces, pid);
	if (space)
		space->read_ns = monotonic_ns();
	return look_up(space, address);
}

/* Opening a device or a FIFO can act or block, so the file is first looked at through O_PATH. */
static int open_inode(const char *path, uint64_t inode)
{
	int handle = open(path, O_PATH | O_CLOEXEC), fd = -1;
	AUTO_FREE char *again = xformat("/proc/self/fd/%d", handle);
	struct stat status;

	if (handle < 0)
		return -1;
	if (!fstat(handle, &status) && S_ISREG(status.st_mode) &&
	    (!inode || status.st_ino == inode))
		fd = open(again, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	close(handle);
	return fd;
}

int open_regular(const char *path)
{
	return open_inode(path, 0);
}

static int open_below(const struct mapping *mapping, pid_t pid, char **root)
{
	AUTO_FREE char *path = NULL;

	free(*root);
	*root = pid ? xformat("/proc/%d/root", pid) : xformat("%s", "");
	path = xformat("%s%s", *root, mapping->path);
	return open_inode(path, mapping->inode);
}

int mapping_open(const struct mapping *mapping, pid_t pid, const pid_t *relatives, size_t count,
		 char **root)
{
	AUTO_FREE char *link = xformat("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, pid,
				       mapping->start, mapping->end);
	int fd;

	*root = NULL;
	fd = open_below(mapping, pid, root);
	if (fd < 0)
		fd = open_inode(link, mapping->inode);
	for (size_t i = 0; i < count && fd < 0; i++)
		fd = open_below(mapping, relatives[i], root);
	if (fd < 0)
		fd = open_below(mapping, 0, root);
	if (fd < 0) {
		free(*root);
		*root = NULL;
	}
	return fd;
}

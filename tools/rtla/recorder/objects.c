// SPDX-License-Identifier: GPL-2.0
/* Naming an address in a program or a library: its function, file and line. */
#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "machine/mappings.h"
#include "recorder/objects.h"

#define BY_BUILD_ID	"/usr/lib/debug/.build-id/%.2s/%s.debug"

struct build_id {
	const unsigned char *bytes;
	ssize_t length;
};

/* Takes over @path. Returns the file if it has that build ID, or -1. */
static int open_debug_file(struct build_id id, char *path)
{
	int fd = open_regular(path);
	Elf *elf = fd < 0 ? NULL : elf_begin(fd, ELF_C_READ, NULL);
	const void *found;
	bool same = elf && id.length > 0 && dwelf_elf_gnu_build_id(elf, &found) == id.length &&
		    !memcmp(found, id.bytes, (size_t)id.length);

	elf_end(elf);
	free(path);
	if (!same && fd >= 0)
		close(fd);
	return same ? fd : -1;
}

/* By its build ID, or by the @link that the object has for it, which may be NULL. */
static int search_debug_file(const struct object *object, struct build_id id, const char *link)
{
	const char *root = object->root, *path = object->path;
	int directory = (int)(strrchr(path, '/') - path), fd;
	char hex[2 * 64 + 1] = "00";

	for (size_t i = 0; (ssize_t)i < id.length && i < sizeof(hex) / 2; i++)
		snprintf(hex + 2 * i, 3, "%02x", id.bytes[i]);
	fd = open_debug_file(id, xformat("%s" BY_BUILD_ID, root, hex, hex + 2));
	if (fd < 0)
		fd = open_debug_file(id, xformat(BY_BUILD_ID, hex, hex + 2));
	if (fd >= 0 || !link)
		return fd;

	if (*link == '/')
		return open_debug_file(id, xformat("%s%s", root, link));
	fd = open_debug_file(id, xformat("%s%.*s/%s", root, directory, path, link));
	return fd >= 0 ? fd :
	       open_debug_file(id, xformat("%s%.*s/.debug/%s", root, directory, path, link));
}

/* libdw's own search would ask a debuginfod server, and does not look in a container's root. */
static int find_debug_file(Dwfl_Module *module, void **data, const char *module_name,
			   Dwarf_Addr base, const char *file, const char *link, GElf_Word checksum,
			   char **name)
{
	struct build_id id;
	Dwarf_Addr bias;

	/* Once there is a debug file, libdw is asking for the one that has_whole_dwarf() finds. */
	dwfl_module_info(module, NULL, NULL, NULL, &bias, NULL, NULL, NULL);
	if (bias != (Dwarf_Addr)-1)
		return -1;
	id.length = dwfl_module_build_id(module, &id.bytes, &(GElf_Addr) { 0 });
	return search_debug_file(*data, id, link);
}

/*
 * dwz moves what files have in common into another one. libdw would open that by itself, even if it
 * is a FIFO, so the debug information is used only if we have found that file first.
 */
static bool has_whole_dwarf(struct object *object)
{
	Dwarf *dwarf = dwfl_module_getdwarf(object->module, &(Dwarf_Addr) { 0 });
	struct build_id id = { 0 };
	const char *link;

	if (dwarf)
		id.length = dwelf_dwarf_gnu_debugaltlink(dwarf, &link, (const void **)&id.bytes);
	if (id.length <= 0)
		return dwarf && !id.length;

	object->shared_fd = search_debug_file(object, id, link);
	object->shared = object->shared_fd < 0 ? NULL :
			 dwarf_begin(object->shared_fd, DWARF_C_READ);
	if (object->shared)
		dwarf_setalt(dwarf, object->shared);
	return object->shared;
}

static int find_nothing(Dwfl_Module *module, void **data, const char *module_name, Dwarf_Addr base,
			const char *file, const char *link, GElf_Word checksum, char **name)
{
	return -1;
}

Dwfl *object_session_begin(bool wants_debug_files)
{
	static const Dwfl_Callbacks with = { .find_debuginfo = find_debug_file };
	static const Dwfl_Callbacks without = { .find_debuginfo = find_nothing };
	Dwfl *session = dwfl_begin(wants_debug_files ? &with : &without);

	if (!session)
		out_of_memory();
	return session;
}

Dwfl_Module *object_report(struct object *object, Dwfl *session, uint64_t bias)
{
	int fd = fcntl(object->fd, F_DUPFD_CLOEXEC, 0);
	Dwfl_Module *module;
	void **data;

	dwfl_report_begin_add(session);
	module = fd < 0 ? NULL :
		 dwfl_report_elf(session, object->path, object->path, fd, bias, true);
	dwfl_report_end(session, NULL, NULL);
	if (!module) {
		if (fd >= 0)
			close(fd);
		return NULL;
	}
	dwfl_module_info(module, &data, NULL, NULL, NULL, NULL, NULL, NULL);
	*data = object;
	return module;
}

bool object_find_bias(const struct object *object, uint64_t start, uint64_t offset, uint64_t *bias)
{
	Elf *elf = elf_begin(object->fd, ELF_C_READ_MMAP, NULL);
	uint64_t page_mask = (uint64_t)getpagesize() - 1;
	bool found = false;
	GElf_Phdr segment;

	for (int i = 0; elf && !found && gelf_getphdr(elf, i, &segment); i++) {
		found = segment.p_type == PT_LOAD && (segment.p_flags & PF_X) &&
			offset >= (segment.p_offset & ~page_mask) &&
			offset < segment.p_offset + segment.p_filesz;
		*bias = start - offset - (segment.p_vaddr - segment.p_offset);
	}
	elf_end(elf);
	return found;
}

static uint64_t number_of(Dwarf_Die *die, unsigned int name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value;

	return dwarf_formudata(dwarf_attr(die, name, &attribute), &value) ? 0 : value;
}

static const char *call_file(Dwarf_Die *unit, Dwarf_Die *inlined)
{
	Dwarf_Files *files;

	return dwarf_getsrcfiles(unit, &files, NULL) ? NULL :
	       dwarf_filesrc(files, number_of(inlined, DW_AT_call_file), NULL, NULL);
}

/* The scopes around an address as the code lies, with those of the callers of what was inlined. */
static int scopes_at(Dwarf_Die *unit, uint64_t address, Dwarf_Die **scopes)
{
	AUTO_FREE Dwarf_Die *lexical = NULL;

	return unit && dwarf_getscopes(unit, address, &lexical) > 0 ?
	       dwarf_getscopes_die(lexical, scopes) : 0;
}

size_t object_describe(struct object *object, uint64_t address, struct user_frame *frames,
		       size_t depth)
{
	struct user_frame frame = { .object = object->path };
	AUTO_FREE Dwarf_Die *scopes = NULL;
	Dwarf_Die *unit = NULL;
	Dwarf_Addr bias = 0;
	int line = 0, count;

	if (!object->session && object->fd >= 0) {
		object->session = object_session_begin(true);
		object->module = object_report(object, object->session, 0);
		object->has_lines = object->module && has_whole_dwarf(object);
	}
	if (object->module)
		frame.function = dwfl_module_addrname(object->module, address);
	if (object->has_lines) {
		unit = dwfl_module_addrdie(object->module, address, &bias);
		frame.file = dwfl_lineinfo(dwfl_module_getsrc(object->module, address), NULL, &line,
					   NULL, NULL, NULL);
		frame.line = (uint64_t)line;
	}

	count = scopes_at(unit, address - bias, &scopes);
	for (int i = 0; i < count && depth + 1 < MAX_USER_FRAMES; i++) {
		if (dwarf_tag(&scopes[i]) == DW_TAG_subprogram) {
			frame.function = dwarf_diename(&scopes[i]) ?: frame.function;
			break;
		}
		if (dwarf_tag(&scopes[i]) != DW_TAG_inlined_subroutine)
			continue;
		frames[depth] = frame;
		frames[depth++].function = dwarf_diename(&scopes[i]);
		frame.file = call_file(unit, &scopes[i]);
		frame.line = number_of(&scopes[i], DW_AT_call_line);
	}
	if (depth < MAX_USER_FRAMES)
		frames[depth++] = frame;
	return depth;
}

bool object_has_changed(const struct object *object)
{
	struct stat now;

	return object->fd >= 0 && !fstat(object->fd, &now) &&
	       (now.st_size != object->status.st_size ||
		memcmp(&now.st_mtim, &object->status.st_mtim, sizeof(now.st_mtim)) != 0);
}

void object_close(struct object *object)
{
	if (object->session)
		dwfl_end(object->session);
	dwarf_end(object->shared);
	if (object->shared_fd >= 0)
		close(object->shared_fd);
	if (object->fd >= 0)
		close(object->fd);
	free(object->path);
	free(object->root);
}

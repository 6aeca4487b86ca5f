// SPDX-License-Identifier: GPL-2.0
/* Naming an address in a program or a library: its function, file and line. */
#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "machine/mappings.h"
#include "recorder/objects.h"

#define DEBUG_DIR	"/usr/lib/debug"

/* Takes over @path. Returns the file if it has the module's build ID, or -1. */
static int open_debug_file(Dwfl_Module *module, char *path, char **name)
{
	const unsigned char *wanted;
	int fd = open_regular(path), length = dwfl_module_build_id(module, &wanted, &(GElf_Addr) { 0 });
	Elf *elf = fd < 0 ? NULL : elf_begin(fd, ELF_C_READ_MMAP, NULL);
	const void *found;
	bool same = elf && length > 0 && dwelf_elf_gnu_build_id(elf, &found) == length &&
		    !memcmp(found, wanted, (size_t)length);

	elf_end(elf);
	if (same) {
		*name = path;
		return fd;
	}
	if (fd >= 0)
		close(fd);
	free(path);
	return -1;
}

static char *build_id_path(Dwfl_Module *module, const char *root)
{
	const unsigned char *id;
	int length = dwfl_module_build_id(module, &id, &(GElf_Addr) { 0 });
	char hex[2 * 64 + 1] = "00";

	for (size_t i = 0; (int)i < length && i < sizeof(hex) / 2; i++)
		snprintf(hex + 2 * i, 3, "%02x", id[i]);
	return xformat("%s" DEBUG_DIR "/.build-id/%.2s/%s.debug", root, hex, hex + 2);
}

/* libdw's own search would ask a debuginfod server, and does not look in a container's root. */
static int find_debug_file(Dwfl_Module *module, void **data, const char *module_name,
			   Dwarf_Addr base, const char *file, const char *link, GElf_Word checksum,
			   char **name)
{
	const struct object *object = *data;
	const char *root = object->root, *path = object->path;
	int directory = (int)(strrchr(path, '/') - path), fd;
	Dwarf_Addr bias;

	/* Once there is a debug file, libdw is asking for the one that dwz has shared out of it. */
	dwfl_module_info(module, NULL, NULL, NULL, &bias, NULL, NULL, NULL);
	if (bias != (Dwarf_Addr)-1)
		return dwfl_build_id_find_debuginfo(module, data, module_name, base, file, link,
						    checksum, name);

	fd = open_debug_file(module, build_id_path(module, root), name);
	if (fd < 0)
		fd = open_debug_file(module, build_id_path(module, ""), name);
	if (fd < 0 && link)
		fd = open_debug_file(module, xformat("%s%.*s/%s", root, directory, path, link), name);
	if (fd < 0 && link)
		fd = open_debug_file(module, xformat("%s%.*s/.debug/%s", root, directory, path, link),
				     name);
	return fd;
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
	module = fd < 0 ? NULL : dwfl_report_elf(session, object->path, object->path, fd, bias, true);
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
	}
	if (object->module) {
		frame.function = dwfl_module_addrname(object->module, address);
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

void object_close(struct object *object)
{
	if (object->session)
		dwfl_end(object->session);
	if (object->fd >= 0)
		close(object->fd);
	free(object->path);
	free(object->root);
}

// SPDX-License-Identifier: GPL-2.0
/* Reading saved results from a file, one JSON value at a time. */
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <obstack.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "json/load.h"
#include "json/scan.h"

#define CHUNK		65536
#define MAX_RESULT_MB	256
#define MAX_QUIET_BYTES	(4 << 20)
/*
 * jansson takes over 200 bytes for an empty object. A result of ours has about 40 bytes or more
 * for each object or array, so this limit keeps any file's cost near that of a real one.
 */
#define MIN_BYTES_PER_CONTAINER	20
#define FREE_CONTAINERS		10000

struct loader {
	const char *path;
	int fd;
	int error;		/* of a read */
	bool began, wide, ended;
	size_t results;
	size_t lines;		/* before the present result */
	char *text;
	size_t start, end, size;
};

struct loader *loader_open(const char *path)
{
	int fd = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC) : dup(STDIN_FILENO);
	struct loader *loader;

	if (fd < 0) {
		fail_errno("cannot read %s", path);
		return NULL;
	}
	loader = xalloc(1, sizeof(*loader));
	*loader = (struct loader) { .path = path, .fd = fd };
	return loader;
}

void loader_close(struct loader *loader)
{
	close(loader->fd);
	free(loader->text);
	free(loader);
}

static size_t mark_length(struct loader *loader, const char *text, size_t size)
{
	loader->wide = size >= 2 && (!memcmp(text, "\xff\xfe", 2) || !memcmp(text, "\xfe\xff", 2));
	if (loader->wide)
		return 2;
	return size >= 3 && !memcmp(text, "\xef\xbb\xbf", 3) ? 3 : 0;
}

/* What we write is ASCII, so dropping the zero bytes reads UTF-16 too. */
static bool read_more(struct loader *loader)
{
	size_t skip = 0, size;
	ssize_t got;
	char *new;

	if (loader->size - loader->end < CHUNK) {
		loader->size = 2 * loader->size + CHUNK;
		loader->text = xresize(loader->text, loader->size, 1);
	}
	new = loader->text + loader->end;
	got = loader->ended ? 0 : read(loader->fd, new, CHUNK);
	if (got <= 0) {
		loader->error = got ? errno : loader->error;
		loader->ended = true;
		return false;
	}

	size = (size_t)got;
	if (!loader->began)
		skip = mark_length(loader, new, size);
	loader->began = true;
	if (!skip && !loader->wide) {
		loader->end += size;
		return true;
	}
	for (size_t i = skip; i < size; i++) {
		if (new[i] || !loader->wide)
			loader->text[loader->end++] = new[i];
	}
	return true;
}

/* Put the next result at the front. Returns false if there is only white space. */
static bool seek_result(struct loader *loader)
{
	for (;;) {
		while (loader->start < loader->end &&
		       isspace((unsigned char)loader->text[loader->start]))
			loader->lines += loader->text[loader->start++] == '\n';

		loader->end -= loader->start;
		if (loader->start)
			memmove(loader->text, loader->text + loader->start, loader->end);
		loader->start = 0;
		if (loader->end)
			return true;
		if (!read_more(loader))
			return false;
	}
}

static char *describe_foreign(const struct loader *loader)
{
	if (loader->results)
		return xformat("line %zu is not JSON", loader->lines + 1);
	if (loader->end >= 2 && !memcmp(loader->text, "\x1f\x8b", 2))
		return xformat("it is compressed; try: zcat FILE | rtla report -");
	return xformat("it is not a result saved with --json; for a trace, use rtla osnoise -i");
}

/*
 * While it is set, jansson's values come from here. To free them one by one took a fifth of the
 * time.
 */
static __thread struct obstack *arena;

#define obstack_chunk_alloc		allocate_chunk
#define obstack_chunk_free		free

static void *allocate_chunk(long size)
{
	return xresize(NULL, (size_t)size, 1);
}

/* The C library's macro aligns an address by its distance from NULL, to which clang objects. */
static __attribute__((no_sanitize("pointer-overflow"))) void *allocate(size_t size)
{
	return arena ? obstack_alloc(arena, (int)size) : malloc(size);
}

static void release(void *memory)
{
	if (!arena)
		free(memory);
}

static __attribute__((constructor)) void set_allocator(void)
{
	json_set_alloc_funcs(allocate, release);
}

/* Parsing is most of a summary's time, and these are most of a result. NULL on any fault. */
static struct saved *parse_summary(const char *text, size_t size, const struct selection *selection)
{
	static const char *const unused[] = {
		"log_buckets", "buckets", "series", "percentiles", "checks", "baseline", "stack", "why",
		"remedy", "incidents", "activities", NULL,
	};
	struct source_text source = { text, size };
	AUTO_FREE char *rest = scan_without(text, &size, unused, selection->percentiles);
	AUTO_FREE char *error = NULL;
	struct saved *saved = NULL;
	struct obstack values;
	json_t *document;

	obstack_begin(&values, CHUNK);
	arena = &values;
	document = json_loadb(rest, size, JSON_REJECT_DUPLICATES, NULL);
	arena = NULL;
	if (document)
		saved = saved_decode(document, source, selection->cpus, &error);
	obstack_free(&values, NULL);
	return saved;
}

static struct saved *parse(const struct loader *loader, const struct selection *selection,
			   size_t size, bool whole, char **error)
{
	struct saved *saved = selection->summary ? parse_summary(loader->text, size, selection) :
			      NULL;
	json_error_t fault = { 0 };
	json_t *document;

	if (saved)
		return saved;
	errno = 0;
	document = json_loadb(loader->text, size, JSON_REJECT_DUPLICATES, &fault);
	if (document)
		saved = saved_decode(document, (struct source_text) { 0 }, selection->cpus, error);
	else if (errno == ENOMEM || fault.line < 0)
		*error = xformat("there is not enough memory for its %zu MB of JSON", size >> 20);
	else if (!whole && (size_t)fault.position + 8 >= size)
		*error = xformat("it is truncated: the JSON ends before it is complete");
	else
		*error = printable(xformat("line %zu is not valid JSON: %s",
					   loader->lines + (size_t)fault.line, fault.text));
	json_decref(document);
	return saved;
}

static char *check_limits(const struct scan *scan)
{
	if (scan->at > (size_t)MAX_RESULT_MB << 20)
		return xformat("it is larger than %d MB, the most for one result", MAX_RESULT_MB);
	if (scan->containers > FREE_CONTAINERS + scan->at / MIN_BYTES_PER_CONTAINER)
		return xformat("it has more than one object or array for every %d bytes, the most for a result",
			       MIN_BYTES_PER_CONTAINER);
	return NULL;
}

/* Only up to the brace that closes it, so that memory holds one result at a time. */
static struct saved *read_result(struct loader *loader, struct selection *selection, char **error)
{
	struct scan scan = { 0 };
	struct saved *saved;
	bool whole;

	if (*loader->text != '{') {
		*error = describe_foreign(loader);
		return NULL;
	}
	do {
		whole = scan_value(&scan, loader->text, loader->end);
		*error = check_limits(&scan);
		if (*error)
			return NULL;
	} while (!whole && read_more(loader));

	saved = parse(loader, selection, scan.at, whole, error);
	if (saved && selection->summary && !selection->percentiles &&
	    limits_need_percentiles(&saved->limits)) {
		saved_free(saved);
		selection->percentiles = true;
		saved = parse(loader, selection, scan.at, whole, error);
	}
	loader->start = scan.at;
	loader->lines += scan.lines;
	return saved;
}

struct saved *loader_next(struct loader *loader, struct selection *selection, bool *failed)
{
	AUTO_FREE char *error = NULL;
	struct saved *saved = NULL;

	if (seek_result(loader))
		saved = read_result(loader, selection, &error);
	else if (!loader->results)
		error = xformat("it is empty");

	loader->results++;
	*failed = error || loader->error;
	if (!*failed)
		return saved;

	if (loader->error)
		fail("cannot read %s: %s", loader->path, strerror(loader->error));
	else if (loader->results > 1)
		fail("%s, result %zu: %s", loader->path, loader->results, error);
	else
		fail("%s: %s", loader->path, error);
	saved_free(saved);
	return NULL;
}

struct saved *load_quietly(const char *path, struct selection *selection)
{
	struct loader loader = { path, -1 };
	AUTO_FREE char *error = NULL;
	struct saved *saved = NULL;
	struct stat file;

	if (strcmp(path, "-") != 0 && !stat(path, &file) && S_ISREG(file.st_mode) &&
	    file.st_size <= MAX_QUIET_BYTES)
		loader.fd = open(path, O_RDONLY | O_CLOEXEC);
	if (loader.fd < 0)
		return NULL;
	if (seek_result(&loader))
		saved = read_result(&loader, selection, &error);
	if (saved && (seek_result(&loader) || loader.error)) {
		saved_free(saved);
		saved = NULL;
	}
	close(loader.fd);
	free(loader.text);
	return saved;
}

bool looks_saved(const char *path)
{
	static const char key[] = "\"schema_version\"";
	struct stat file;
	size_t size, reach;
	bool found;
	char *text;
	int fd;

	if (stat(path, &file) || !S_ISREG(file.st_mode))
		return false;
	fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0)
		return false;
	size = min_u64((uint64_t)file.st_size, (uint64_t)MAX_RESULT_MB << 20);
	text = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
	close(fd);
	if (text == MAP_FAILED)
		return false;

	/* We write that key first, but a tool may have sorted them. */
	reach = *text == '{' ? size : min_u64(size, 64);
	found = memmem(text, reach, key, sizeof(key) - 1);
	munmap(text, size);
	return found;
}

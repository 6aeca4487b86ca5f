// SPDX-License-Identifier: GPL-2.0
/* Recorded traces: which kind a file is, and what was wrong with it. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "trace/dat.h"
#include "trace/input.h"

#define DAT_MAGIC	"\027\010\104tracing"
#define CHUNK		65536

static int read_any(const char *path, int fd, struct text_parser *parser)
{
	AUTO_FREE char *chunk = xalloc(CHUNK, 1);
	ssize_t got = read(fd, chunk, CHUNK);

	if (got > 0 && !memcmp(chunk, DAT_MAGIC, strlen(DAT_MAGIC)))
		return fd == STDIN_FILENO ? fail("a trace.dat must be given by its name") :
					    dat_read(path, parser);
	if (got > 0 && !memcmp(chunk, "\x1f\x8b", 2))
		return fail("%s is compressed; try: zcat %s | rtla ... -i -", path, path);

	if (got > 0 && starts_with(chunk, "{\"schema_version\""))
		return fail("%s is a saved result, and not a trace; see 'rtla report'", path);

	/* Dropping the zero bytes reads UTF-16 as well, as a trace is ASCII. */
	if (got >= 2 && (!memcmp(chunk, "\xff\xfe", 2) || !memcmp(chunk, "\xfe\xff", 2)))
		memset(chunk, 0, 2);
	for (; got > 0; got = read(fd, chunk, CHUNK))
		text_feed(parser, chunk, (size_t)got);
	return got < 0 ? fail_errno("cannot read %s", path) : 0;
}

int input_read(const char *path, struct sink sink, struct input_faults *faults)
{
	AUTO_FREE struct text_parser *parser = xalloc(1, sizeof(*parser));
	int fd = strcmp(path, "-") ? open(path, O_RDONLY | O_CLOEXEC) : STDIN_FILENO;
	int err;

	if (fd < 0)
		return fail_errno("cannot read %s", path);
	parser->sink = sink;
	err = read_any(path, fd, parser);
	if (fd != STDIN_FILENO)
		close(fd);
	if (err)
		return -1;

	text_finish(parser);
	*faults = (struct input_faults) { parser->no_runtime, parser->bad_lines };
	if (!parser->records)
		return fail(
			"%s has no trace record in its %" PRIu64
			" lines; one looks like 'task-12 [003] 45.678901: ...', which the latency-format and raw options change",
			path, parser->lines);
	if (parser->bad_lines)
		warning("%s: skipped line %" PRIu64 "%s, which is not a whole trace record", path,
			parser->first_bad_line, parser->bad_lines > 1 ? " and others like it" : "");
	if (parser->cut_line)
		warning("%s: line %" PRIu64 " has no end of line, so it may have been cut short",
			path, parser->cut_line);
	return 0;
}

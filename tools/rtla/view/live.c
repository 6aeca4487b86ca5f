// SPDX-License-Identifier: GPL-2.0
/* The terminal. Nothing here writes an escape code to anything else. */
#include <poll.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "view/live.h"

#define HOME		"\033[H"
#define ERASE_SCREEN	"\033[2J"
#define ERASE_LINE	"\033[K"
#define ERASE_BELOW	"\033[J"

static bool is_terminal(int fd)
{
	const char *term = getenv("TERM");

	return isatty(fd) && !(term && !strcmp(term, "dumb"));
}

void live_init(struct live *live, const struct options *options, bool has_stdout)
{
	bool table = has_stdout && !is_hist(options->tool) && options->tool != TOOL_WHY &&
		     !options->timerlat.aa_only;

	*live = (struct live) {
		.options = options,
		.view = is_timerlat(options->tool) ? view_timerlat_top : view_top,
		.table = table,
		/* A program of ours may write to the terminal too. */
		.redraw = table && !options->quiet && !options->debug && !options->program &&
			  is_terminal(STDOUT_FILENO),
		.progress = !table && !options->quiet && !options->debug &&
			    is_terminal(STDERR_FILENO),
	};
}

bool live_wanted(const struct live *live)
{
	return live->table ? !live->options->quiet : live->progress;
}

/* Asked anew each time, so a resized window needs no signal. A serial line says 0. */
static struct canvas terminal_canvas(const struct live *live)
{
	struct winsize size = { 0 };

	if (!is_terminal(STDOUT_FILENO))
		return (struct canvas) { 0 };

	ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
	return (struct canvas) {
		.columns = size.ws_col ? size.ws_col : 80,
		.rows = size.ws_row ? size.ws_row : 24,
		.color = !live->options->quiet && !getenv("NO_COLOR"),
	};
}

struct canvas live_final_canvas(const struct live *live)
{
	struct canvas canvas = terminal_canvas(live);

	/* -q is what scripts use, and some give us a terminal. */
	if (live->options->quiet)
		canvas.columns = 0;
	canvas.rows = 0;
	return canvas;
}

/* Write over the last frame. Erasing it first is what would flicker. */
static void redraw(struct live *live, const struct results *results)
{
	AUTO_FREE char *frame = NULL;
	size_t size;
	FILE *out = open_memstream(&frame, &size);

	if (!out)
		return;
	live->view(out, results, live->options, terminal_canvas(live));
	fclose(out);

	fputs(live->drawn ? HOME : HOME ERASE_SCREEN, stdout);
	for (char *rest = frame; rest && *rest;)
		printf("%s" ERASE_LINE "\n", strsep(&rest, "\n"));
	fputs(ERASE_BELOW, stdout);
}

static void show_progress(const struct live *live, const struct results *results)
{
	uint64_t duration_ns = live->options->duration_ns;
	uint64_t longest_ns = 0;

	for (size_t i = 0; i < results->nr_cpus; i++)
		longest_ns = max_u64(longest_ns, results->cpus[i].max_single_ns);

	fputs("\rmeasuring:", stderr);
	view_elapsed(stderr, results->elapsed_ns);
	if (duration_ns)
		fprintf(stderr, " (%" PRIu64 "%%)",
			scaled_ratio(results->elapsed_ns, duration_ns, 2));
	fprintf(stderr, ", longest %s %" PRIu64 " us; Ctrl-C to end" ERASE_LINE,
		results->latencies ? "latency" : "noise", longest_ns / NS_PER_US);
}

void live_show(struct live *live, const struct results *results)
{
	struct pollfd out = { .fd = live->progress ? STDERR_FILENO : STDOUT_FILENO,
			      .events = POLLOUT };

	/* Behind a pager or Ctrl-S a write would block, and with it the limits and -d. */
	if (!poll(&out, 1, 0))
		return;

	if (live->progress)
		show_progress(live, results);
	else if (live->redraw)
		redraw(live, results);
	else
		live->view(stdout, results, live->options, live_final_canvas(live));
	live->drawn = live->progress || live->redraw;
}

void live_erase(struct live *live)
{
	if (live->drawn && live->progress)
		fputs("\r" ERASE_LINE, stderr);
	else if (live->drawn)
		fputs(HOME ERASE_BELOW, stdout);
	live->drawn = false;
}

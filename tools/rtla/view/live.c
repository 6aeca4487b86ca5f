// SPDX-License-Identifier: GPL-2.0
/* Showing a run while it goes on. Escape codes are written only to a terminal. */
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

void live_init(struct live *live, const struct layout *layout, bool has_stdout, bool quiet,
	       bool shared)
{
	bool table = has_stdout && view_is_live(layout->view) && !layout->no_table;

	*live = (struct live) {
		*layout, quiet, table,
		.redraw = table && !quiet && !debugging && !shared && is_terminal(STDOUT_FILENO),
		.progress = !table && !quiet && !debugging && is_terminal(STDERR_FILENO),
	};
}

bool live_wanted(const struct live *live)
{
	return live->table ? !live->quiet : live->progress;
}

/* Asked anew each time, so a resized window needs no signal. A serial line says 0. */
static struct screen terminal_screen(const struct live *live)
{
	struct winsize size = { 0 };

	if (!is_terminal(STDOUT_FILENO))
		return (struct screen) { 0 };

	ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
	return (struct screen) {
		.columns = size.ws_col ? size.ws_col : 80,
		.rows = size.ws_row ? size.ws_row : 24,
		.color = !live->quiet && !getenv("NO_COLOR"),
	};
}

struct layout live_final_layout(const struct live *live)
{
	struct layout layout = live->layout;

	layout.screen = terminal_screen(live);
	layout.screen.rows = 0;
	/* -q is what scripts use, and some give us a terminal. */
	if (live->quiet)
		layout.screen.columns = 0;
	return layout;
}

/* Write over the last frame. Erasing it first is what would flicker. */
static void redraw(struct live *live, const struct report *report)
{
	struct layout layout = live->layout;
	AUTO_FREE char *frame = NULL;
	size_t size;
	FILE *out = open_memstream(&frame, &size);

	if (!out)
		return;
	layout.screen = terminal_screen(live);
	view_table(out, report, &layout);
	fclose(out);

	fputs(live->drawn ? HOME : HOME ERASE_SCREEN, stdout);
	for (char *rest = frame; rest && *rest;)
		printf("%s" ERASE_LINE "\n", strsep(&rest, "\n"));
	fputs(ERASE_BELOW, stdout);
}

static void show_progress(const struct report *report)
{
	const struct results *results = &report->results;
	uint64_t duration_ns = report->settings.duration_ns;
	uint64_t longest_ns = 0;

	for (size_t i = 0; i < results->nr_cpus; i++)
		longest_ns = max_u64(longest_ns, results->cpus[i].max_single_ns);

	fputs("\rmeasuring:", stderr);
	view_elapsed(stderr, results->elapsed_ns);
	if (duration_ns)
		fprintf(stderr, " (%" PRIu64 "%%)",
			scaled_ratio(results->elapsed_ns, duration_ns, 2));
	if (!results->no_times)
		fprintf(stderr, ", longest %s %" PRIu64 " us",
			results->latencies ? "latency" : "noise", longest_ns / NS_PER_US);
	fputs("; Ctrl-C to end" ERASE_LINE, stderr);
}

void live_show(struct live *live, const struct report *report)
{
	struct pollfd out = { .fd = live->progress ? STDERR_FILENO : STDOUT_FILENO,
			      .events = POLLOUT };
	struct layout layout = live_final_layout(live);

	/* Behind a pager or Ctrl-S a write would block, and with it the limits and -d. */
	if (!poll(&out, 1, 0))
		return;

	if (live->progress)
		show_progress(report);
	else if (live->redraw)
		redraw(live, report);
	else
		view_table(stdout, report, &layout);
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

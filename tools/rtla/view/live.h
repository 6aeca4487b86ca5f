/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_LIVE_H
#define RTLA_LIVE_H

#include "view/view.h"

/* What is shown while a run goes on: top's table on stdout, or else progress on stderr. */
struct live {
	const struct options *options;
	typeof(view_top) *view;
	bool table;
	bool redraw;		/* stdout is a terminal, and ours to draw on */
	bool progress;
	bool drawn;		/* there is something to take away */
};

void live_init(struct live *live, const struct options *options, bool has_stdout);

/* Does live_show() need results at all? */
bool live_wanted(const struct live *live);
void live_show(struct live *live, const struct results *results);

/* Take it off the terminal, before anything is printed that should stay. */
void live_erase(struct live *live);

/* The room for the final table. */
struct canvas live_final_canvas(const struct live *live);

#endif /* RTLA_LIVE_H */

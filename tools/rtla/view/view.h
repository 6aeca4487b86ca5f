/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_VIEW_H
#define RTLA_VIEW_H

#include "options/options.h"
#include "stats/results.h"

/* Views only read results, and write to the stream that they are given. */

#define TITLE_COLOR	"\033[2;37;40m"
#define HEADING_COLOR	"\033[2;30;47m"
#define NO_COLOR	"\033[0;0;0m"

/* The room that a table has. All zeros is a file: upstream's layout, and no escapes. */
struct canvas {
	size_t columns;
	size_t rows;		/* set only for a table that will be redrawn */
	bool color;
};

void view_top(FILE *out, const struct results *results, const struct options *options,
	      struct canvas canvas);
void view_timerlat_top(FILE *out, const struct results *results, const struct options *options,
		       struct canvas canvas);
void view_hist(FILE *out, const struct results *results, const struct hist_options *options);
void view_bars(FILE *out, const struct results *results, const struct hist_options *options);

/* Tell what makes the results less than whole. */
void view_caveats(FILE *out, FILE *errors, const struct results *results, bool stopped);

/* What --guest-only did not count. */
void view_left_out(FILE *out, const struct results *results);

/* Days, hours, minutes and seconds. */
void view_elapsed(FILE *out, uint64_t ns);

#endif /* RTLA_VIEW_H */

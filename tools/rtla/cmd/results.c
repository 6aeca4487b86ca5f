// SPDX-License-Identifier: GPL-2.0
/* The options for limits, for a histogram's layout and for output files. */
#include <string.h>

#include "cmd/results.h"

static OPTION_PARSER(opt_limit)
{
	AUTO_FREE char *error = limits_parse(option->field, text);

	return error ? usage_error("--%s: %s", option->name, error) : OPTIONS_RUN;
}

static OPTION_PARSER(opt_allow)
{
	AUTO_FREE char *copy = xformat("%s", text);
	int code = OPTIONS_RUN;

	for (char *rest = copy; rest && code == OPTIONS_RUN;) {
		AUTO_FREE char *item = xformat("allow=%s", strsep(&rest, ","));

		code = opt_limit(option, item);
	}
	return code;
}

void add_verdict_options(struct parser *parser, struct limits *limits)
{
	ADD_OPTIONS(parser,
		    HEADING("The verdict at the end: exit code 2 if it fails, 1 if it is invalid"),
		    { "limit", 0, "LIST", OPTION_FINAL | OURS_ALWAYS,
		      "such as ipi=0,max-single=20us,p99.9=5us,cause:NAME=0", opt_limit, limits },
		    { "allow", 0, "CAUSE", OPTION_FINAL | OURS_ALWAYS,
		      "leave a cause, sender:NAME or unit:NAME out of counts and sums",
		      opt_allow, limits });
}

void add_histogram_layout(struct parser *parser, struct layout *layout)
{
	ADD_OPTIONS(parser,
		    { "no-header", 0, NULL, OPTION_REPLAYS, "leave out the header",
		      INTO(opt_flag, layout->no_header) },
		    { "no-summary", 0, NULL, OPTION_REPLAYS, "leave out count, min, avg and max",
		      INTO(opt_flag, layout->no_summary) },
		    { "no-index", 0, NULL, OPTION_REPLAYS,
		      "leave out the first column; needs --with-zeros",
		      INTO(opt_flag, layout->no_index) },
		    { "with-zeros", 0, NULL, OPTION_REPLAYS, "print empty buckets too",
		      INTO(opt_flag, layout->with_zeros) },
		    { "bars", 0, NULL, OURS_ALWAYS, "draw bars, one CPU after another",
		      INTO(opt_flag, layout->bars) });
}

static OPTION_PARSER(opt_output)
{
	if (text && !*text)
		return invalid_value(option, text, "file name");
	return opt_text(option, text ?: "-");
}

void add_format_option(struct parser *parser, struct output_request *output, size_t format)
{
	ADD_OPTIONS(parser,
		    { formats[format]->name, 0, "FILE",
		      OURS_ALWAYS | (formats[format]->file_optional ? OPTION_OPTIONAL : 0),
		      formats[format]->help, INTO(opt_output, output->files[format]),
		      .release = formats[format]->release });
}

void add_output_options(struct parser *parser, struct output_request *output,
			struct maybe *incidents)
{
	ADD_OPTIONS(parser,
		    HEADING("Output"),
		    { "incidents", 0, "N", OURS_ALWAYS, "list the worst N, with their times (default: 20)",
		      INTO(opt_maybe, *incidents), RANGE(0, MAX_INCIDENTS), .release = 1 });
	for_each_format(format)
		add_format_option(parser, output, format);
	ADD_OPTIONS(parser,
		    { "baseline", 0, "FILE", OURS_ALWAYS,
		      "compare with this result; see --limit new-causes=0,worse=10%",
		      INTO(opt_text, output->baseline) });
}

int check_result_options(const struct output_request *output, const struct layout *layout)
{
	if (layout->no_index && !layout->with_zeros) {
		fail("--no-index needs --with-zeros, or the rows could not be told apart");
		return EXIT_ERROR;
	}
	for_each_format(i) {
		for (size_t j = 0; output->files[i] && j < i; j++) {
			if (output->files[j] && !strcmp(output->files[i], output->files[j]))
				return usage_error("two formats would go to '%s'",
						   output->files[i]);
		}
	}
	return OPTIONS_RUN;
}

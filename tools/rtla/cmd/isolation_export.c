// SPDX-License-Identifier: GPL-2.0
/* rtla isolation export: what makes the isolation last, for the user to install. */
#include "cmd/commands.h"
#include "cmd/isolation.h"
#include "cmd/values.h"
#include "isolation/cmdline.h"
#include "isolation/tuned.h"
#include "util/atomic_file.h"
#include "util/output_file.h"

struct export_options {
	struct audit_request audit;
	const char *output;
	const char **forms;
	size_t nr_forms;
	void (*print)(FILE *out, const struct audit *audit);
};

static void print_cmdline(FILE *out, const struct audit *audit)
{
	AUTO_FREE char *line = boot_line(audit);

	fprintf(out, "%s\n", line);
}

static void print_names(FILE *out, const char *option, unsigned int chosen)
{
	for_each_remedy(id) {
		if (!(chosen & BIT(id)))
			continue;
		fprintf(out, "%s%s", option, remedies[id].name);
		option = ",";
	}
}

/* It runs apply, as IRQs and tasks have other numbers after each boot. */
static void print_unit(FILE *out, const struct audit *audit)
{
	AUTO_FREE char *self = realpath("/proc/self/exe", NULL);
	AUTO_FREE char *path = replace_all(self ? printable(self) : "/usr/bin/rtla", "%", "%%");
	AUTO_FREE char *line = boot_line(audit);

	fprintf(out, "# Save this as /etc/systemd/system/rtla-isolation.service, and enable it.\n"
		     "# And boot with: %s\n"
		     "# Give the isolated work's unit After=rtla-isolation.service, and Slice=isolated.slice if\n"
		     "# that slice is active then.\n\n"
		     "[Unit]\nDescription=Isolate CPU %s\nDocumentation=man:rtla-isolation(1)\n"
		     "After=irqbalance.service tuned.service\n\n"
		     "[Service]\nType=oneshot\nRemainAfterExit=yes\nExecStart=\"%s\" isolation apply -c %s",
		line, audit->list, path, audit->list);
	print_names(out, " --with ", audit->request.with);
	print_names(out, " --without ", audit->request.without);
	fputs("\n\n[Install]\nWantedBy=multi-user.target\n", out);
}

static int run_export(void *context)
{
	const struct export_options *options = context;
	struct atomic_file file = { stdout };
	struct audit audit;
	int err = audit_init(&audit, &options->audit) ||
		  (options->output && atomic_file_open(&file, options->output));

	if (!err) {
		audit_check(&audit);
		if (options->print == print_tuned_profile)
			needs_boot(problem(&audit, "tuned makes no partition"),
				   boot_isolcpus(&audit, true));
		options->print(file.out, &audit);
		err = options->output ? atomic_file_commit(&file) : output_flush();
	}
	audit_free(&audit);
	return err ? EXIT_ERROR : EXIT_PASSED;
}

static void declare(struct parser *parser, void *context)
{
	struct export_options *options = context;

	parser->operands = &options->forms;
	parser->nr_operands = &options->nr_forms;
	parser->operand_name = "systemd|tuned|cmdline";
	add_cpus_option(parser, &options->audit);
	add_remedy_options(parser, &options->audit);
	ADD_OPTIONS(parser, { "output", 'o', "FILE", 0, "write it there (default: print it)",
			      INTO(opt_text, options->output) });
}

static int finish(const struct parser *parser, void *context)
{
	struct export_options *options = context;
	const char *form = options->nr_forms == 1 ? *options->forms : "";

	options->print = is_word(form, "systemd") ? print_unit :
			 is_word(form, "tuned")	  ? print_tuned_profile :
			 is_word(form, "cmdline") ? print_cmdline : NULL;
	return options->print ? OPTIONS_RUN :
	       usage_error("name one form to export: systemd, tuned or cmdline");
}

static void release(void *context)
{
	free(((struct export_options *)context)->forms);
}

const struct command command_isolation_export = {
	"isolation export", "isolation export",
	"Write a systemd unit, a tuned profile or the kernel's command line. It installs nothing.",
	sizeof(struct export_options), declare, finish, run_export, release,
};

// SPDX-License-Identifier: GPL-2.0
/* rtla isolation apply and undo. */
#include <signal.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "cmd/isolation.h"
#include "cmd/values.h"
#include "isolation/apply.h"
#include "run/verify.h"
#include "util/output_file.h"

struct apply_options {
	struct audit_request audit;
	bool dry_run;
	uint64_t verify_ns;
};

/* A session that breaks must not end a change half way. The commands that we run inherit this. */
static int begin_changes(const char *command)
{
	signal(SIGHUP, SIG_IGN);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGCHLD, SIG_DFL);
	return geteuid() ? fail("rtla isolation %s needs root", command) : 0;
}

static int apply_and_verify(struct audit *audit, uint64_t verify_ns)
{
	struct saved *before = verify_ns ? verify_measure(audit, verify_ns) : NULL, *after;
	int err;

	if (verify_ns && !before)
		return fail("the measurement failed, so nothing was changed");
	err = isolation_apply(audit);
	after = before ? verify_measure(audit, verify_ns) : NULL;
	if (after)
		verify_show(audit, before, after);
	else if (before)
		err = fail("the second measurement failed; the changes stay");
	print_next_steps(audit, "");
	saved_free(before);
	saved_free(after);
	return err;
}

static int run_apply(void *context)
{
	const struct apply_options *options = context;
	struct audit audit;
	int err = audit_init(&audit, &options->audit);

	if (!err && audit.all_isolated)
		err = fail("CPU %s is isolated already, so none would be left for housekeeping",
			   audit.other_list);
	if (!err && options->dry_run)
		print_apply_script(&audit);
	else if (!err)
		err = begin_changes("apply") || apply_and_verify(&audit, options->verify_ns);
	audit_free(&audit);
	return output_flush() || err ? EXIT_ERROR : EXIT_PASSED;
}

static void declare_apply(struct parser *parser, void *context)
{
	struct apply_options *options = context;

	add_cpus_option(parser, &options->audit);
	add_remedy_options(parser, &options->audit);
	ADD_OPTIONS(parser,
		    { "dry-run", 'n', NULL, 0, "change nothing, and print a shell script",
		      INTO(opt_flag, options->dry_run) },
		    { "verify", 0, "TIME", 0,
		      "measure this long before and after, and compare the causes",
		      INTO(opt_duration, options->verify_ns) });
}

static int finish_apply(const struct parser *parser, void *context)
{
	const struct apply_options *options = context;

	return options->dry_run && options->verify_ns ?
	       usage_error("--dry-run changes nothing to --verify") : OPTIONS_RUN;
}

const struct command command_isolation_apply = {
	"isolation apply", "isolation apply",
	"Isolate CPUs now, with no reboot, and keep the old values for undo.",
	sizeof(struct apply_options), declare_apply, finish_apply, run_apply,
};

static void declare_undo(struct parser *parser, void *context)
{
}

static int run_undo(void *context)
{
	int err = begin_changes("undo") || isolation_undo();

	return output_flush() || err ? EXIT_ERROR : EXIT_PASSED;
}

const struct command command_isolation_undo = {
	"isolation undo", "isolation undo",
	"Take back all that rtla isolation apply has changed since the boot.",
	1, declare_undo, .run = run_undo,
};

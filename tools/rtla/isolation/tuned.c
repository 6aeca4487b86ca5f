// SPDX-License-Identifier: GPL-2.0
/* Living with tuned: which settings its profile owns, and ours as a profile. */
#include <string.h>

#include "isolation/cmdline.h"
#include "isolation/tuned.h"
#include "machine/process.h"
#include "util/file.h"

#define MAX_PROFILES	32

static char *read_profile(const char *name)
{
	static const char * const dirs[] = {
		"/etc/tuned/profiles", "/etc/tuned", "/usr/lib/tuned/profiles", "/usr/lib/tuned",
	};
	char *text = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(dirs) && !text && *name && !strchr(name, '/'); i++) {
		AUTO_FREE char *path = xformat("%s/%s/tuned.conf", dirs[i], name);

		text = file_read(path);
	}
	return text;
}

/* Does @text set @key? The profiles that it includes are added to *@queue. */
static bool profile_sets(char *text, const char *key, char **queue)
{
	bool found = false;

	for (char *line; (line = strsep(&text, "\n"));) {
		const char *name = trim(strsep(&line, "="));

		found |= line && !strcmp(name, key);
		if (line && !strcmp(name, "include")) {
			AUTO_FREE char *before = *queue;

			*queue = xformat("%s %s", before, line);
		}
	}
	return found;
}

static bool tuned_is_running(void)
{
	AUTO_FREE char *pid = file_read("/run/tuned/tuned.pid");
	struct process process;

	return pid && process_read((pid_t)strtol(pid, NULL, 10), &process);
}

char *tuned_owner(const struct remedy *remedy)
{
	const char *setting = remedy->tuned ? strchr(remedy->tuned, '\n') + 1 : "";
	AUTO_FREE char *key = xformat("%.*s", (int)strcspn(setting, "="), setting);
	AUTO_FREE char *queue = file_read_trimmed("/etc/tuned/active_profile");
	size_t at = 0;

	if (!*key || !queue || !tuned_is_running())
		return NULL;
	for (int i = 0; i < MAX_PROFILES && queue[at += strspn(queue + at, " ,;")]; i++) {
		AUTO_FREE char *name = xformat("%.*s", (int)strcspn(queue + at, " ,;"), queue + at);
		AUTO_FREE char *text = read_profile(name);

		at += strlen(name);
		if (profile_sets(text, key, &queue))
			return printable(xformat("%s", name));
	}
	return NULL;
}

static bool is_in_profile(const struct audit *audit, enum remedy_id id)
{
	return remedies[id].tuned && !(audit->request.without & BIT(id)) &&
	       (!remedies[id].opt_in || (audit->request.with & BIT(id)));
}

/* tuned's [bootloader] section would edit the boot loader, so the command line is only a comment. */
void print_tuned_profile(FILE *out, const struct audit *audit)
{
	AUTO_FREE char *line = boot_line(audit);
	unsigned int printed = 0;

	fprintf(out,
		"# Save this as /etc/tuned/rtla/tuned.conf, or from tuned 2.23 under /etc/tuned/profiles.\n"
		     "# Then run: tuned-adm profile rtla\n# And boot with: %s\n\n[main]\nsummary=CPU %s isolated, by rtla\n",
		line, audit->list);
	for_each_remedy(first) {
		size_t length = remedies[first].tuned ? strcspn(remedies[first].tuned, "\n") + 1 :
				0;

		if (!is_in_profile(audit, first) || (printed & BIT(first)))
			continue;
		fprintf(out, "\n%.*s", (int)length, remedies[first].tuned);
		for_each_remedy(id) {
			AUTO_FREE char *setting = NULL;

			if (!is_in_profile(audit, id) ||
			    strncmp(remedies[id].tuned, remedies[first].tuned, length) != 0)
				continue;
			setting = audit_fill_in(audit, remedies[id].tuned + length);
			fprintf(out, "%s\n", setting);
			printed |= BIT(id);
		}
	}
}

// SPDX-License-Identifier: GPL-2.0
/* What the monitor tells the journal and systemd. */
#include <stdarg.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "monitor/notices.h"
#include "report/describe.h"
#include "report/format.h"

/* Ten lines at once, and then ten a minute */
#define LINE_NS		(6 * NS_PER_SEC)
#define BURST_NS	(10 * LINE_NS)

/* The variable is inherited by programs whose stderr is something else. */
static bool stderr_is_journal(void)
{
	const char *stream = getenv("JOURNAL_STREAM");
	AUTO_FREE char *ours = NULL;
	struct stat file;

	if (!stream || fstat(STDERR_FILENO, &file))
		return false;
	ours = xformat("%ju:%ju", (uintmax_t)file.st_dev, (uintmax_t)file.st_ino);
	return !strcmp(stream, ours);
}

void notice(int priority, const char *format, ...)
{
	AUTO_FREE char *text = NULL;
	va_list args;

	va_start(args, format);
	if (vasprintf(&text, format, args) < 0)
		out_of_memory();
	va_end(args);
	if (stderr_is_journal())
		fprintf(stderr, "<%d>%s\n", priority, text);
	else
		warning("%s", text);
}

void notice_ready(void)
{
	const char *path = getenv("NOTIFY_SOCKET");
	struct sockaddr_un address = { AF_UNIX };
	size_t length = path ? strlen(path) : 0;
	int fd;

	if (!length || length > sizeof(address.sun_path))
		return;
	memcpy(address.sun_path, path, length);
	if (*path == '@')
		*address.sun_path = '\0';
	fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	if (fd < 0 || sendto(fd, "READY=1", strlen("READY=1"), 0, (struct sockaddr *)&address,
			     (socklen_t)(offsetof(struct sockaddr_un, sun_path) + length)) < 0)
		fail_errno("cannot tell systemd that the monitor is ready");
	if (fd >= 0)
		close(fd);
}

static bool may_print(struct alerts *alerts, uint64_t now_ns)
{
	if (excess_u64(alerts->spent_ns, now_ns) > BURST_NS - LINE_NS)
		return false;
	alerts->spent_ns = max_u64(alerts->spent_ns, now_ns) + LINE_NS;
	return true;
}

void alerts_flush(struct alerts *alerts, uint64_t now_ns)
{
	if (!alerts->held_back || !may_print(alerts, now_ns))
		return;
	notice(LOG_WARNING,
	       "%" PRIu64 " more incidents were over the threshold, the longest of %s; see rtla report",
	       alerts->held_back, brief_time((double)alerts->longest_ns).text);
	alerts->held_back = 0;
	alerts->longest_ns = 0;
}

static void print_alert(const struct incident_record *record)
{
	const struct slice *slice = record_main_slice(record);
	AUTO_FREE char *time = rfc3339_text(record->wall_ns);
	AUTO_FREE char *cause = cause_text(record_main_cause(record), true);
	AUTO_FREE char *thread = identity_text(slice->cause.name, slice->cause.identity);
	AUTO_FREE char *culprit = slice_full_culprit_text(slice);

	notice(LOG_WARNING, "CPU %d lost %s at %s: %s%s%s%s%s%s", record->cpu,
	       brief_time((double)record->duration_ns).text, time, cause, thread ? " (" : "",
	       thread ?: "", thread ? ")" : "", culprit ? ", " : "", culprit ?: "");
}

void alerts_add(struct alerts *alerts, const struct incident_record *record)
{
	if (!alerts->held_back && may_print(alerts, record->time_ns)) {
		print_alert(record);
		return;
	}
	alerts->held_back++;
	alerts->longest_ns = max_u64(alerts->longest_ns, record->duration_ns);
}

// SPDX-License-Identifier: GPL-2.0
/*
 * libtracecmd and libtraceevent trust the sizes and offsets in a trace.dat, so a damaged one can
 * make them crash, loop or allocate gigabytes. They therefore run in a child process, which
 * puts the events into shared memory in batches. This contains accidents, and is no security
 * boundary.
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "recorder/sandbox.h"
#include "util/file.h"

#define MAX_MEMORY_MB	1024
/* Parsing a big kernel's formats and symbols takes a few of these under emulation. */
#define MAX_STALL_S	20
#define BATCHES		4
#define BATCH_BYTES	(128 << 10)

/* A stack's frames follow its event. The last batch has the summary too. */
struct batch {
	size_t size;
	bool is_last;
	struct stream_summary summary;
	char bytes[BATCH_BYTES] __attribute__((aligned(64)));
};

/* A byte in a pipe hands a batch to the other side. */
struct channel {
	struct batch *batches;
	size_t count;		/* that this side has handed over */
	int in, out;
};

static struct batch *batch_in_hand(const struct channel *channel)
{
	return &channel->batches[channel->count % BATCHES];
}

static void hand_over(struct channel *channel)
{
	channel->count += TEMP_FAILURE_RETRY(write(channel->out, "", 1)) == 1;
}

static bool await_batch(const struct channel *channel)
{
	return TEMP_FAILURE_RETRY(read(channel->in, &(char) { 0 }, 1)) == 1;
}

static size_t space_for(const struct event *event)
{
	return sizeof(*event) + (event->kind == EVENT_STACK ? sizeof(struct frames) : 0);
}

void sandbox_progress(void)
{
	setitimer(ITIMER_PROF, &(struct itimerval) { .it_value.tv_sec = MAX_STALL_S }, NULL);
}

/* The limit is on top of what is mapped already, which is terabytes under a sanitizer. */
static void limit_memory(void)
{
	AUTO_FREE char *status = file_read("/proc/self/status");
	const char *mapped = status ? strstr(status, "\nVmData:") : NULL;
	rlim_t kb = mapped ? strtoull(mapped + strlen("\nVmData:"), NULL, 10) : 0;
	struct rlimit limit = { 0 };

	setrlimit(RLIMIT_CORE, &limit);
	getrlimit(RLIMIT_DATA, &limit);
	limit.rlim_cur = min_u64(limit.rlim_cur, (kb << 10) + ((rlim_t)MAX_MEMORY_MB << 20));
	setrlimit(RLIMIT_DATA, &limit);
}

static void send_event(void *context, const struct event *event)
{
	struct channel *channel = context;
	struct batch *batch = batch_in_hand(channel);

	if (batch->size + space_for(event) > BATCH_BYTES) {
		hand_over(channel);
		if (channel->count >= BATCHES && !await_batch(channel))
			_exit(EXIT_ERROR);
		batch = batch_in_hand(channel);
		batch->size = 0;
	}
	memcpy(batch->bytes + batch->size, event, sizeof(*event));
	if (event->kind == EVENT_STACK)
		memcpy(batch->bytes + batch->size + sizeof(*event), event->stack.frames,
		       frames_size(event->stack.frames));
	batch->size += space_for(event);
}

static _Noreturn void run_child(int (*reader)(const char *path, struct event_stream *stream),
				const char *path, struct event_stream *stream,
				struct channel *channel)
{
	/* The libraries print some complaints there, where they would spoil --json. */
	if (!freopen("/dev/null", "w", stdout))
		dup2(STDERR_FILENO, STDOUT_FILENO);
	limit_memory();
	sandbox_progress();

	stream->sink = (struct sink) { send_event, channel };
	if (reader(path, stream))
		_exit(EXIT_ERROR);
	batch_in_hand(channel)->summary = stream->summary;
	batch_in_hand(channel)->is_last = true;
	hand_over(channel);
	_exit(EXIT_PASSED);
}

static bool pass_on(struct batch *batch, const struct sink *sink)
{
	for (size_t at = 0; at < min_u64(batch->size, BATCH_BYTES);) {
		struct event *event = (struct event *)(batch->bytes + at);

		at += space_for(event);
		if (at > BATCH_BYTES)
			return false;
		if (event->kind == EVENT_STACK)
			event->stack.frames = (struct frames *)(event + 1);
		if (event->kind == EVENT_STACK && event->stack.frames->depth > MAX_FRAMES)
			return false;
		sink->handle(sink->context, event);
	}
	return true;
}

/* Returns true if the child got as far as its summary. */
static bool receive(struct channel *channel, struct event_stream *stream)
{
	while (await_batch(channel) && pass_on(batch_in_hand(channel), &stream->sink)) {
		if (batch_in_hand(channel)->is_last) {
			stream->summary = batch_in_hand(channel)->summary;
			return true;
		}
		hand_over(channel);
	}
	return false;
}

static int explain_failure(const char *path, int status)
{
	/* The child has said why. */
	if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_ERROR)
		return -1;
	if (WIFSIGNALED(status) && WTERMSIG(status) == SIGPROF)
		return fail("%s is a damaged trace.dat: libtracecmd was stuck on it for %d s", path,
			    MAX_STALL_S);
	return fail("%s is a trace.dat that is cut short or damaged: libtracecmd crashed on it (%s)",
		    path, WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it exited");
}

int sandbox_read(int (*reader)(const char *path, struct event_stream *stream), const char *path,
		 struct event_stream *stream)
{
	struct channel channel = {
		mmap(NULL, BATCHES * sizeof(struct batch), PROT_READ | PROT_WRITE,
		     MAP_SHARED | MAP_ANONYMOUS, -1, 0),
	};
	int full[2] = { -1, -1 }, empty[2] = { -1, -1 }, status = 0;
	bool whole = false;
	pid_t pid;

	if (channel.batches == MAP_FAILED)
		out_of_memory();
	fflush(NULL);
	pid = pipe2(full, O_CLOEXEC) || pipe2(empty, O_CLOEXEC) ? -1 : fork();
	if (pid < 0)
		fail_errno("cannot start a process to read %s", path);
	channel.in = pid ? full[0] : empty[0];
	channel.out = pid ? empty[1] : full[1];
	if (!pid) {
		close(full[0]);
		close(empty[1]);
		run_child(reader, path, stream, &channel);
	}

	/*
	 * We keep empty[0], so that to hand a batch back raises no SIGPIPE once the child has
	 * ended.
	 */
	close(full[1]);
	if (pid > 0)
		whole = receive(&channel, stream);
	close(full[0]);
	close(empty[0]);
	close(empty[1]);
	if (pid > 0)
		waitpid(pid, &status, 0);
	munmap(channel.batches, BATCHES * sizeof(struct batch));
	if (whole || pid < 0)
		return whole ? 0 : -1;
	return explain_failure(path, status);
}

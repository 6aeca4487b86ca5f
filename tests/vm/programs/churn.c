// SPDX-License-Identifier: GPL-2.0
/*
 * usage: churn SEED OPERATIONS DIR
 * Four workers do everything to the tracer whose files are in DIR, in random order, on a guest
 * of three CPUs. Many operations fail, as the workers get in each other's way. At the end it
 * prints "KIND TRIED WORKED" for each kind.
 */
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define WORKERS		4
#define TRACING		"/sys/kernel/tracing"
#define MODULE		"/usr/bin/osnoise_ipi.ko"
#define ARRAY_SIZE(a)	(sizeof(a) / sizeof((a)[0]))
#define ONE_OF(...)	one_of((const char *[]) { __VA_ARGS__, NULL })

static const char *dir;
static bool is_module;

static unsigned int draw(size_t limit)
{
	return (unsigned int)((size_t)lrand48() % limit);
}

static const char *one_of(const char **words)
{
	size_t count = 1;

	while (words[count])
		count++;
	return words[draw(count)];
}

/* The result lasts for a few more calls. */
static const char *text(const char *format, ...) __attribute__((format(printf, 1, 2)));
static const char *text(const char *format, ...)
{
	static char buffers[4][128];
	static size_t next;
	char *buffer = buffers[next++ % ARRAY_SIZE(buffers)];
	va_list args;

	va_start(args, format);
	vsnprintf(buffer, sizeof(buffers[0]), format, args);
	va_end(args);
	return buffer;
}

static bool put(const char *place, const char *file, const char *value)
{
	int fd = open(text("%s/%s", place, file), O_WRONLY);
	bool worked = fd >= 0 && write(fd, value, strlen(value)) >= 0;

	if (fd >= 0)
		close(fd);
	return worked;
}

static void linger(void)
{
	usleep(draw(2) ? 0 : draw(20000));
}

static bool pin(pid_t pid, unsigned int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	return !sched_setaffinity(pid, sizeof(set), &set);
}

static int end(pid_t pid, int signal)
{
	int status = 0;

	if (pid < 0)
		abort();
	kill(pid, signal);
	waitpid(pid, &status, 0);
	return status;
}

static const char *instance(void)
{
	return ONE_OF(TRACING "/instances/a", TRACING "/instances/b");
}

static bool use_tracer(const char *name)
{
	if (!is_module)
		return put(draw(4) ? TRACING : instance(), "current_tracer", name);
	return put(dir, "tracing_on", "0") && put(dir, "current_tracer", name) &&
	       put(dir, "tracing_on", "1");
}

static bool do_tracer(void)
{
	return use_tracer(ONE_OF("osnoise", "osnoise", "osnoise", "timerlat", "nop"));
}

static bool do_switch(void)
{
	return put(is_module ? dir : draw(4) ? TRACING : instance(), "tracing_on",
		   ONE_OF("1", "1", "1", "0"));
}

static const char *number_file(void)
{
	return ONE_OF("period_us", "threshold_ns", "stop_tracing_us", "stop_tracing_total_us",
		      "stop_tracing_ipi", "hist_bucket_ns", "hist_entries", "hist_ipi_only",
		      "guest_only", "workload_syscalls", "timerlat_align_us", "print_stack", "totals");
}

/* Long windows with interrupts off, or a timer that leaves no time, would only make it slow. */
static bool do_setting(void)
{
	switch (draw(16)) {
	case 0:
		return put(dir, "runtime_us", ONE_OF("1", "500", "3000"));
	case 1:
		return put(dir, "timerlat_period_us", ONE_OF("5000", "20000", "1000000"));
	case 2:
		return put(dir, "cpus", ONE_OF("1", "2", "1-2", "1-2", "all", "\n"));
	case 3:
		return put(dir, "options",
			   ONE_OF("DEFAULTS", "DEFAULTS", "OSNOISE_WORKLOAD", "NO_OSNOISE_WORKLOAD",
				  "OSNOISE_IRQ_DISABLE", "OSNOISE_PREEMPT_DISABLE", "TIMERLAT_ALIGN"));
	default:
		return put(dir, number_file(),
			   ONE_OF("0", "0", "0", "0", "1", "5000", "70000", "18446744073709551615"));
	}
}

/* It works if it is refused. */
static bool do_bad_setting(void)
{
	const char *file = draw(2) ? number_file() :
			   ONE_OF("runtime_us", "timerlat_period_us", "cpus", "options", "workload_pid");

	if (put(dir, file, ONE_OF("x", "-1", "1:", "9999-1", "1\n2", "18446744073709551616")))
		abort();
	return true;
}

static bool do_read(void)
{
	int fd = open(text("%s/%s", dir,
			   ONE_OF("totals", "histogram", "log_histogram", "owner", "workload_pid")),
		      O_RDONLY);
	char buffer[512];

	if (fd < 0)
		return false;
	while (read(fd, buffer, 1 + draw(sizeof(buffer))) > 0 && draw(20))
		;
	return !close(fd);
}

static bool do_event(void)
{
	return put(text(TRACING "/events/%s/%s", is_module ? ONE_OF("osnoise", "osnoise_ipi") : "osnoise",
			ONE_OF("ipi_noise", "irq_noise", "thread_noise", "sample_threshold")),
		   "enable", ONE_OF("0", "1"));
}

static bool do_instance(void)
{
	return !(draw(2) ? mkdir(instance(), 0700) : rmdir(instance()));
}

static bool do_hotplug(void)
{
	const char *cpu = ONE_OF("/sys/devices/system/cpu/cpu1", "/sys/devices/system/cpu/cpu2");
	bool worked = put(cpu, "online", "0");

	linger();
	return put(cpu, "online", "1") && worked;
}

static bool do_workload(void)
{
	unsigned int cpu = 1 + draw(2), sleep_us = draw(2) * 500;
	pid_t pid = fork();
	bool worked;

	if (!pid) {
		for (;;)
			sleep_us ? usleep(sleep_us) : getppid();
	}
	worked = pin(pid, cpu) && put(dir, "workload_pid", text("%u:%d", cpu, pid));
	linger();
	if (!draw(4))
		pin(pid, draw(3));
	if (!draw(4))
		put(dir, "workload_pid", text("%u:0", cpu));
	end(pid, SIGKILL);
	return worked;
}

/* The tracer may kill the holder too. */
static bool do_timerlat_fd(void)
{
	unsigned int cpu = 1 + draw(2), reads = draw(4);
	bool strays = !draw(8), opened;
	int news[2], fd;
	char byte;
	pid_t pid;

	if (!draw(8) && use_tracer("timerlat"))
		put(dir, "options", "NO_OSNOISE_WORKLOAD");
	if (pipe(news))
		abort();
	pid = fork();
	if (!pid) {
		pin(0, cpu);
		fd = open(text("%s/per_cpu/cpu%u/timerlat_fd", dir, cpu), O_RDONLY);
		if (fd < 0 || write(news[1], "", 1) != 1)
			_exit(0);
		while (reads-- && read(fd, &byte, 1) >= 0)
			pin(0, strays ? 0 : cpu);
		_exit(0);
	}
	close(news[1]);
	opened = read(news[0], &byte, 1) == 1;
	close(news[0]);
	if (opened)
		usleep(draw(30000));
	end(pid, SIGKILL);
	return opened;
}

static bool do_owner(void)
{
	int fd;

	if (!draw(4))
		use_tracer("nop");
	fd = open(text("%s/owner", dir), O_RDWR);
	if (fd < 0)
		return false;
	do_tracer();
	for (unsigned int left = draw(5); left; left--) {
		dprintf(fd, "%s", ONE_OF("start", "start 1", "pause", "rearm"));
		linger();
	}
	return !close(fd);
}

static bool do_unload(void)
{
	bool worked = !syscall(SYS_delete_module, "osnoise_ipi", O_NONBLOCK);
	int fd = open(MODULE, O_RDONLY);

	syscall(SYS_finit_module, fd, "", 0);
	close(fd);
	put(dir, "runtime_us", "3000");
	put(dir, "timerlat_period_us", "5000");
	return worked;
}

/* It works if rtla gets as far as measuring. It may fail, but not crash. */
static bool do_rtla(void)
{
	const char *tool = ONE_OF("osnoise top -r 2000", "osnoise hist -r 2000", "osnoise why -r 2000",
				  "hwnoise -r 2000", "timerlat top");
	int news[2], status;
	bool started;
	char byte;
	pid_t pid;

	use_tracer("nop");
	if (pipe(news))
		abort();
	pid = fork();
	if (!pid) {
		dup2(news[1], 9);
		execlp("sh", "sh", "-c",
		       text("exec rtla %s -p 10000 -c 1 --source %s --on-start 'shell,command=echo >&9' &>/dev/null",
			    tool, is_module ? "module" : "tracer"),
		       NULL);
		abort();
	}
	close(news[1]);
	started = draw(2) && read(news[0], &byte, 1) == 1;
	usleep(draw(300000));
	status = end(pid, draw(2) ? SIGKILL : SIGTERM);
	close(news[0]);
	if (WIFSIGNALED(status) ? WTERMSIG(status) != SIGKILL && WTERMSIG(status) != SIGTERM :
				  WEXITSTATUS(status) > 2)
		abort();
	return started;
}

/* The weights add up to 200. The costly kinds patch the kernel's text, or stop the machine. */
static const struct kind {
	const char *name;
	unsigned int weight;
	bool (*run)(void);
} kinds[] = {
	{ "setting", 80, do_setting }, { "bad-setting", 30, do_bad_setting }, { "read", 40, do_read },
	{ "tracer", 6, do_tracer }, { "switch", 6, do_switch }, { "event", 6, do_event },
	{ "instance", 4, do_instance }, { "hotplug", 3, do_hotplug }, { "workload", 10, do_workload },
	{ "timerlat_fd", 8, do_timerlat_fd }, { "owner", 3, do_owner }, { "rtla", 2, do_rtla },
	{ "unload", 2, do_unload },
};

struct tally {
	atomic_uint tried;
	atomic_uint worked;
};

static void work(long operations, struct tally *tallies)
{
	int terminal = open("/dev/ttyS1", O_WRONLY | O_NOCTTY | O_CLOEXEC);

	for (long done = 0; done < operations; done++) {
		unsigned int lot = draw(is_module ? 200 : 198);
		size_t i = 0;

		for (; lot >= kinds[i].weight; i++)
			lot -= kinds[i].weight;
		tallies[i].tried++;
		tallies[i].worked += kinds[i].run();
		if (done % 100 == 0)
			dprintf(terminal, "@alive\n");
	}
}

int main(int argc, char **argv)
{
	struct tally *tallies = mmap(NULL, ARRAY_SIZE(kinds) * sizeof(*tallies),
				     PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	int status, failed = 0;

	if (argc != 4)
		return 1;
	dir = argv[3];
	is_module = !strncmp(dir, "/proc/", 6);

	for (int worker = 0; worker < WORKERS; worker++) {
		if (fork())
			continue;
		srand48(strtol(argv[1], NULL, 10) * WORKERS + worker);
		work(strtol(argv[2], NULL, 10) / WORKERS, tallies);
		return 0;
	}
	while (wait(&status) > 0)
		failed |= status;

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (tallies[i].tried)
			printf("%s %u %u\n", kinds[i].name, tallies[i].tried, tallies[i].worked);
	}
	return !!failed;
}

// SPDX-License-Identifier: GPL-2.0
/*
 * usage: two-callers FREES MUNMAPS
 * A poller on CPU 1, and a control thread on CPU 0. At SIGUSR1 that frees large blocks in one
 * function and unmaps pages in another, each of which sends the poller one IPI. The lines of the
 * two calls are then in the file "done".
 */
#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define BLOCK	(1 << 20)

static int free_line, munmap_line;

static void pin(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		abort();
}

static void write_lines(const char *name)
{
	FILE *file = fopen("lines", "w");

	if (!file || fprintf(file, "%d %d\n", free_line, munmap_line) < 0 || fclose(file) ||
	    rename("lines", name))
		abort();
}

/* This one keeps its frame, and the next is inlined. */
static __attribute__((noinline)) void release_block(void)
{
	char *block = malloc(BLOCK);

	if (!block)
		abort();
	__asm__("" : : "r"(block) : "memory");
	free_line = __LINE__ + 1;
	free(block);
	/* Or the call would be a jump, with no frame of this function left. */
	__asm__("" : : : "memory");
}

static inline __attribute__((always_inline)) void unmap_page(void)
{
	char *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	*page = 1;
	munmap_line = __LINE__ + 1;
	munmap(page, 4096);
}

static void *control(void *arguments)
{
	char **argv = arguments;
	sigset_t wanted;
	int got;

	pthread_setname_np(pthread_self(), "control");
	/* Whatever would fault or send an IPI only the first time */
	release_block();
	write_lines("ready");

	sigemptyset(&wanted);
	sigaddset(&wanted, SIGUSR1);
	while (!sigwait(&wanted, &got)) {
		for (long count = strtol(argv[1], NULL, 10); count--;)
			release_block();
		for (long count = strtol(argv[2], NULL, 10); count--;)
			unmap_page();
		write_lines("done");
	}
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t thread;
	sigset_t blocked;

	sigemptyset(&blocked);
	sigaddset(&blocked, SIGUSR1);
	sigprocmask(SIG_BLOCK, &blocked, NULL);
	mallopt(M_MMAP_THRESHOLD, BLOCK / 2);
	pin(0);
	if (argc != 3 || pthread_create(&thread, NULL, control, argv))
		return 2;
	while (access("ready", F_OK))
		usleep(1000);

	pin(1);
	write_lines("spinning");
	for (;;)
		__asm__("" : : : "memory");
}

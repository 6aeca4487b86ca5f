// SPDX-License-Identifier: GPL-2.0
/* The BPF sampler for real threads. Nothing spins: the probes find the gaps, and add them up. */
#include "bpf/watched.h"
#include "machine/process.h"
#include "sampler/bpf_counts.h"
#include "sampler/bpf_watch.h"

/* A probe wakes nobody, so we look for a stop or a thread's end. */
#define STOP_POLL_NS	NS_PER_MS
#define POLL_NS		(20 * NS_PER_MS)
/* A stop on a gap waits this long for the gap's end, which the probes then report. */
#define OPEN_GAP_NS	(200 * NS_PER_MS)

struct bpf_watch {
	struct bpf_sampler bpf;
	struct faults {
		uint64_t first, last;
	} *faults;		/* for each of the placement's tasks */
	uint64_t checked_ns;	/* when the threads' affinities were last read */
	struct stop stop;	/* one that we found ourselves */
	uint64_t overdue_ns;	/* when we stop waiting for the probes to report it */
	bool armed;
	bool sampling;
};

#define for_each_task(task, sampler) \
	for (const struct watched_task *task = (sampler)->placement->tasks; \
	     task < (sampler)->placement->tasks + (sampler)->placement->nr_tasks; task++)

static struct bpf_watch *watch_of(struct sampler *sampler)
{
	return (struct bpf_watch *)sampler;
}

static struct probe_cpu *cpu_of(struct sampler *sampler, const struct watched_task *task)
{
	return &bpf_sampler_of(sampler)->probes.cpus[task->cpu];
}

static struct faults *faults_of(struct sampler *sampler, const struct watched_task *task)
{
	return &watch_of(sampler)->faults[task - sampler->placement->tasks];
}

/* A thread that has gone left its last count with the probes. */
static void count_faults(struct sampler *sampler, const struct watched_task *task)
{
	const struct probe_watch *watch = &cpu_of(sampler, task)->watch;
	struct faults *faults = faults_of(sampler, task);
	struct process thread;

	if (!watch->end && thread_read(task->pid, task->pid, &thread))
		faults->last = thread.page_faults;
	faults->last = max_u64(faults->last, watch->faults);
}

/* The probes see neither a thread that died before they came, nor a wider affinity. */
static void check_task(struct sampler *sampler, const struct watched_task *task)
{
	struct probe_watch *watch = &cpu_of(sampler, task)->watch;
	struct cpuset allowed = { 0 };
	struct process thread;
	enum watch_end end = 0;

	if (watch->state <= WATCH_ASLEEP &&
	    (!thread_read(task->pid, task->pid, &thread) || thread.state == 'Z'))
		end = WATCH_EXITED;
	else if (!cpuset_get_affinity(&allowed, task->pid) &&
		 (cpuset_count(&allowed) != 1 || !cpuset_has(&allowed, task->cpu)))
		end = WATCH_MIGRATED;
	cpuset_free(&allowed);

	if (end && !watch->end) {
		watch->ended_ns = monotonic_ns();
		__atomic_store_n(&watch->end, end, __ATOMIC_RELEASE);
	}
}

static int watch_pause(struct sampler *sampler)
{
	uint64_t now_ns = monotonic_ns();

	if (!watch_of(sampler)->sampling)
		return 0;
	watch_of(sampler)->sampling = false;
	for_each_task(task, sampler) {
		struct probe_watch *watch = &cpu_of(sampler, task)->watch;

		watch->until_ns = min_u64(watch->until_ns, now_ns);
	}
	for_each_task(task, sampler)
		count_faults(sampler, task);
	return sampler_record(sampler, false);
}

/* This takes an IPI, so it is done before any CPU is measured. */
static int begin_watch(struct sampler *sampler, const struct watched_task *task)
{
	uint64_t sleeps;
	int done;

	do {
		done = probes_run(&bpf_sampler_of(sampler)->probes, "begin_watch", task->cpu,
				  thread_is_runnable(task->pid, &sleeps));
	} while (!done);
	if (done < 0)
		return fail_errno("cannot watch %s:%d on CPU %d", task->comm, task->pid, task->cpu);
	return 0;
}

static int watch_arm(struct sampler *sampler)
{
	watch_of(sampler)->armed = true;
	return 0;
}

static int watch_start(struct sampler *sampler)
{
	struct bpf_watch *watch = watch_of(sampler);

	for_each_task(task, sampler) {
		/* Or a gap of the warm-up that is still open would be added to the new sums. */
		cpu_of(sampler, task)->watch.until_ns = 0;
		if (begin_watch(sampler, task))
			return -1;
		count_faults(sampler, task);
		faults_of(sampler, task)->first = faults_of(sampler, task)->last;
	}
	if (watch->armed)
		bpf_sampler_arm(&watch->bpf);
	if (sampler_record(sampler, true))
		return -1;

	sampler->from_ns = monotonic_ns();
	for_each_task(task, sampler) {
		cpu_of(sampler, task)->watch.from_ns = sampler->from_ns;
		__atomic_store_n(&cpu_of(sampler, task)->watch.until_ns, UINT64_MAX,
				 __ATOMIC_SEQ_CST);
	}
	watch->sampling = true;
	return 0;
}

static int watch_acknowledge(struct sampler *sampler)
{
	for_each_task(task, sampler)
		cpu_of(sampler, task)->stop.reason = 0;
	__atomic_store_n(&watch_of(sampler)->bpf.probes.control->stopping, false, __ATOMIC_SEQ_CST);
	return 0;
}

/* The probes check the limits as a gap ends, which a starved thread's may never do. */
static struct stop stop_in_open_gap(struct sampler *sampler, const struct watched_task *task)
{
	struct watched watched = watched_read(&watch_of(sampler)->bpf.probes, task->cpu);
	const struct settings *settings = sampler->settings;
	const struct probe_watch *watch = &watched.watch;
	struct stop stop = { .cpu = task->cpu, .time_ns = watched.time_ns };

	if (watch->gap != WATCH_IN_GAP)
		return stop;
	if (exceeds(watch->gap_charged_ns, settings->stop_single_ns)) {
		stop.reason = STOP_SINGLE;
		stop.value = watch->gap_charged_ns;
	} else if (exceeds(watch->totals.max_noise_ns, settings->stop_total_ns) &&
		   !watch->totals.stopped_window) {
		stop.reason = STOP_TOTAL;
		stop.value = watch->totals.max_noise_ns;
	} else if (settings->stop_ipis &&
		   watched.ipis - watch->stop_ipis >= (uint64_t)settings->stop_ipis) {
		stop.reason = STOP_IPI;
		stop.value = watched.ipis - watch->stop_ipis;
	}
	return stop;
}

static void await_open_gap(struct bpf_watch *watch, struct stop stop)
{
	if (!stop.reason)
		return;
	watch->overdue_ns = watch->overdue_ns ?: monotonic_ns() + OPEN_GAP_NS;
	if (!watch->sampling || monotonic_ns() > watch->overdue_ns)
		watch->stop = stop;
}

static void find_stop(struct sampler *sampler, const struct watched_task *task, struct stop *stop)
{
	const struct probe_cpu *cpu = cpu_of(sampler, task);
	uint64_t reason = __atomic_load_n(&cpu->stop.reason, __ATOMIC_ACQUIRE);
	struct bpf_watch *watch = watch_of(sampler);

	if (reason)
		*stop = (struct stop) {
			(enum stop_reason)reason, task->cpu, cpu->stop.value, cpu->stop.time_ns,
		};
	else if (watch->armed && !watch->stop.reason && (!sampler->continues || !watch->sampling))
		await_open_gap(watch, stop_in_open_gap(sampler, task));
}

static int watch_service(struct sampler *sampler, struct stop *stop)
{
	struct bpf_watch *watch = watch_of(sampler);
	bool checks = watch->sampling && monotonic_ns() >= watch->checked_ns + POLL_NS;

	sampler->finished = true;
	for_each_task(task, sampler) {
		if (checks)
			check_task(sampler, task);
		sampler->finished &= !!cpu_of(sampler, task)->watch.end;
		if (!stop->reason)
			find_stop(sampler, task, stop);
	}
	if (checks)
		watch->checked_ns = monotonic_ns();
	if (!stop->reason && watch->stop.reason)
		*stop = watch->stop;
	if (!stop->reason)
		return 0;
	return sampler->continues ? sampler_record(sampler, false) : watch_pause(sampler);
}

static void read_task(struct sampler *sampler, const struct watched_task *task,
		      struct cpu_results *cpu, bool all)
{
	const struct bpf_sampler *bpf = bpf_sampler_of(sampler);
	struct watched watched = watched_read(&bpf->probes, task->cpu);
	const struct watch_totals *totals = &watched.watch.totals;
	uint64_t runtime_ns = sampler->settings->runtime_ns;
	struct thread_results *thread = cpu->thread;

	cpu->windows = max_u64((watched.runtime_ns + runtime_ns - 1) / runtime_ns, 1);
	cpu->runtime_ns = watched.runtime_ns;
	cpu->noise_ns = totals->noise_ns;
	cpu->max_noise_ns = totals->max_noise_ns;
	cpu->max_single_ns = totals->max_single_ns;
	bpf_set_counts(cpu, watched.count, watched.ipis);
	if (all)
		bpf_read_histogram(bpf, cpu,
				   watched.watch.gap && !sampler->settings->hist.ipi_only ?
					     watched.watch.gap_charged_ns : 0);

	if (watch_of(sampler)->sampling)
		count_faults(sampler, task);
	thread->page_faults = faults_of(sampler, task)->last - faults_of(sampler, task)->first;
	thread->voluntary_switches = totals->voluntary;
	thread->involuntary_switches = totals->involuntary;
	thread->syscalls = totals->syscalls;
	thread->wanted_ns = totals->wanted_ns;
	thread->exited = watched.watch.end == WATCH_EXITED;
	thread->migrated = watched.watch.end == WATCH_MIGRATED;
}

static int watch_read(struct sampler *sampler, struct results *results, bool all)
{
	bpf_sampler_describe(bpf_sampler_of(sampler), results);
	for_each_task(task, sampler)
		read_task(sampler, task, results_find(results, (uint64_t)task->cpu), all);
	return 0;
}

static int watch_close(struct sampler *sampler)
{
	int err = bpf_sampler_close(bpf_sampler_of(sampler));

	free(watch_of(sampler)->faults);
	free(sampler);
	return err;
}

static const struct sampler_ops watch_ops = {
	.arm		= watch_arm,
	.start		= watch_start,
	.acknowledge	= watch_acknowledge,
	.pause		= watch_pause,
	.service	= watch_service,
	.read		= watch_read,
	.prepare_trace	= sampler_prepare_plain_trace,
	.close		= watch_close,
};

struct sampler *bpf_watch_open(const struct sampler_request *request)
{
	const struct settings *settings = request->settings;
	struct bpf_watch *watch = xalloc(1, sizeof(*watch));
	struct sampler *sampler = &watch->bpf.sampler;
	int err = bpf_sampler_load(&watch->bpf, &watch_ops, request);

	watch->faults = xalloc(request->placement->nr_tasks, sizeof(*watch->faults));
	sampler->poll_ns = settings->stop_single_ns || settings->stop_total_ns ||
			   settings->stop_ipis ?
			   STOP_POLL_NS : POLL_NS;
	for_each_task(task, sampler) {
		if (!err)
			cpu_of(sampler, task)->own = task->pid;
		/* There is no thread of ours, and no setting that another program could change. */
		instrument_watch_sampler(&sampler->instrument, task->cpu, 0);
	}
	if (!err && !probes_attach(&watch->bpf.probes))
		return sampler;
	fail("%s", watch->bpf.probes.error);
	watch_close(sampler);
	return NULL;
}

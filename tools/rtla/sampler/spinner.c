// SPDX-License-Identifier: GPL-2.0
/*
 * The user-space sampling loop. While a window is open it makes no system call
 * and touches no new memory.
 */
#include <limits.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "sampler/spinner.h"
#include "util/file.h"

#define CALIBRATION_US		20000
#define FLOOR_TRIES		16
/*
 * A record's cache misses are not noise. Interrupts stay on, though, so this much of a real gap
 * can hide in a record. It is kept to what the default threshold would not show anyway.
 */
#define RECORD_BUDGET_NS	DEFAULT_THRESHOLD_NS

#if defined(__x86_64__) || defined(__i386__)
#include <cpuid.h>

#define read_cycles()	__builtin_ia32_rdtsc()

/* RDTSC does not wait for earlier loads. */
static inline void await_loads(void)
{
	__asm__ __volatile__("lfence" : : : "memory");
}

/* It must tick at one rate: the CPU promises that, or the kernel has found it so. */
static bool cycles_are_steady(void)
{
	unsigned int a, b, c, d;

	return (__get_cpuid(0x80000007, &a, &b, &c, &d) && (d & BIT(8))) ||
	       file_has("/sys/devices/system/clocksource/clocksource0/available_clocksource",
			"tsc");
}
#else
/* Elsewhere clock_gettime() reads the counter for us, in the vDSO. */
#define read_cycles()		0
#define await_loads()		((void)0)
#define cycles_are_steady()	false
#endif

struct loop {
	struct spin_control *control;
	struct spinner *spinner;
	unsigned int epoch;
	double ns_per_tick;
	uint64_t threshold;	/* in ticks, like the next three */
	uint64_t runtime;
	uint64_t record_budget;
	uint64_t cheapest;	/* work between two rounds so far */
	struct window window;
	struct stop stop;
	bool total_hit;		/* in this window, which goes on */

	/* With BPF */
	struct probe_cpu *probes;
	uint64_t entries;	/* of contexts, as they were at the end of the last gap */
	uint64_t stop_ipis;	/* the count of IPIs at the last stop */
};

/* Both clocks at one moment: of several tries, the one that was disturbed least. */
static void read_both(uint64_t *cycles, uint64_t *ns)
{
	uint64_t best = UINT64_MAX;

	for (int try = 0; try < 16; try++) {
		uint64_t before = read_cycles(), now = clock_ns(CLOCK_MONOTONIC_RAW);
		uint64_t after = read_cycles();

		if (after - before <= best) {
			best = after - before;
			*cycles = before + best / 2;
			*ns = now;
		}
	}
}

double spin_calibrate(void)
{
	uint64_t cycles[2] = { 0 }, ns[2] = { 0 };

	if (!cycles_are_steady())
		return 0;
	read_both(&cycles[0], &ns[0]);
	usleep(CALIBRATION_US);
	read_both(&cycles[1], &ns[1]);
	if (cycles[1] <= cycles[0])
		return 0;
	return (double)(ns[1] - ns[0]) / (double)(cycles[1] - cycles[0]);
}

static void wait_for_epoch(struct spin_control *control, unsigned int epoch, uint64_t ns)
{
	const struct timespec timeout = { (time_t)(ns / NS_PER_SEC), (long)(ns % NS_PER_SEC) };

	syscall(SYS_futex, &control->epoch, FUTEX_WAIT, epoch, ns ? &timeout : NULL);
}

unsigned int spin_command(struct spin_control *control, bool sample)
{
	unsigned int epoch = atomic_load(&control->epoch);

	/* This fails only if a spinner has just stopped them all. */
	if (epoch % 2 != sample)
		atomic_compare_exchange_strong(&control->epoch, &epoch, epoch + 1);
	epoch = atomic_load(&control->epoch);
	syscall(SYS_futex, &control->epoch, FUTEX_WAKE, INT_MAX);
	return epoch;
}

/* A spinner that was killed in mid-write never finishes, so do not wait for ever. */
struct cpu_results spin_totals(struct spinner *spinner)
{
	struct cpu_results totals;

	for (int tries = 0; tries < 1000; tries++) {
		unsigned int sequence = atomic_load(&spinner->sequence);

		totals = spinner->totals;
		atomic_thread_fence(memory_order_acquire);
		if (sequence % 2 == 0 && sequence == atomic_load(&spinner->sequence))
			break;
		usleep(100);
	}
	return totals;
}

static inline uint64_t read_ticks(bool cycles)
{
	return cycles ? read_cycles() : monotonic_ns();
}

static uint64_t to_ns(const struct loop *loop, uint64_t ticks)
{
	return (uint64_t)((double)ticks * loop->ns_per_tick);
}

static uint64_t to_ticks(const struct loop *loop, uint64_t ns)
{
	return (uint64_t)((double)min_u64(ns, INT64_MAX / 16) / loop->ns_per_tick);
}

/* The longest step in a round of readings. On a coarse clock the round lasts until it steps. */
static inline __attribute__((always_inline)) uint64_t longest_step(bool cycles)
{
	uint64_t now = read_ticks(cycles), longest = 0;

	for (unsigned int passes = 0; passes < PASSES_PER_ROUND || !longest; passes++) {
		uint64_t last = now;

		now = read_ticks(cycles);
		longest = max_u64(longest, excess_u64(now, last));
	}
	return longest;
}

/* Noise can only lengthen a step, so the least of several tries is the loop's own. */
static uint64_t measure_floor_ns(const struct loop *loop, bool cycles)
{
	uint64_t ticks = UINT64_MAX;

	for (int try = 0; try < FLOOR_TRIES; try++)
		ticks = min_u64(ticks, cycles ? longest_step(true) : longest_step(false));
	return max_u64(to_ns(loop, ticks), 1);
}

/* For the BPF recorder. */
static void write_record(const struct loop *loop, const struct probe_record *record)
{
	struct probe_ring *ring = &loop->probes->rings[PROBE_LOOP_RING];

	if (loop->probes->frozen)
		return;
	/* Only the part that these records use is copied. */
	memcpy(&loop->control->records[ring->first + (ring->head & ring->mask)], record,
	       offsetof(struct probe_record, gap) + sizeof(record->gap));
	__atomic_store_n(&ring->head, ring->head + 1, __ATOMIC_RELEASE);
}

/* Returns false if rtla has yet to deal with an earlier stop. */
static bool claim_stop(struct loop *loop)
{
	struct spin_control *control = loop->control;

	if (atomic_load(&control->stopping) || atomic_exchange(&control->stopping, true))
		return false;
	control->stop = loop->stop;
	control->stop.cpu = loop->spinner->totals.cpu;
	control->stop.time_ns = monotonic_ns();
	return true;
}

static uint64_t new_ipis(const struct loop *loop)
{
	return loop->probes ?
	       __atomic_load_n(&loop->probes->ipis, __ATOMIC_RELAXED) - loop->stop_ipis : 0;
}

/* After a gap of @ns, or an interrupt that made none. */
static void check_limits(struct loop *loop, uint64_t ns, uint64_t ipis)
{
	struct spin_control *control = loop->control;
	const struct settings *settings = control->settings;

	if (!control->armed)
		return;
	if (exceeds(ns, settings->stop_single_ns))
		loop->stop = (struct stop) { STOP_SINGLE, .value = ns };
	else if (exceeds(loop->window.noise_ns, settings->stop_total_ns) && !loop->total_hit)
		loop->stop = (struct stop) { STOP_TOTAL, .value = loop->window.noise_ns };
	else if (settings->stop_ipis && ipis >= (uint64_t)settings->stop_ipis)
		loop->stop = (struct stop) { STOP_IPI, .value = ipis };
	if (!loop->stop.reason || !control->continues)
		return;

	if (claim_stop(loop)) {
		if (control->records)
			write_record(loop, &(struct probe_record) {
				control->stop.time_ns, RECORD_STOP,
				.stop = { loop->stop.reason, loop->stop.value },
			});
		atomic_store(&control->stopped, true);
	}
	loop->total_hit = exceeds(loop->window.noise_ns, settings->stop_total_ns);
	loop->stop_ipis += loop->stop.reason == STOP_IPI ? ipis : 0;
	loop->stop.reason = STOP_NONE;
}

static void add_gap(struct loop *loop, uint64_t ns)
{
	window_add_gap(&loop->window, ns);
	if (!loop->control->settings->hist.ipi_only)
		osnoise_hist_add(&loop->spinner->hist, ns);
}

static void record_gap(struct loop *loop, uint64_t ticks)
{
	add_gap(loop, to_ns(loop, ticks));
	check_limits(loop, to_ns(loop, ticks), 0);
}

static inline uint64_t read_entries(const struct loop *loop)
{
	return __atomic_load_n(&loop->probes->entries, __ATOMIC_RELAXED);
}

/*
 * With BPF: something has happened since the reading @last. The gap's end is read again, until no
 * context has begun around that reading, so that it has exactly the contexts that are counted for
 * it. Returns that end.
 */
static inline __attribute__((always_inline)) uint64_t record_probed_gap(struct loop *loop,
									uint64_t last, bool cycles)
{
	uint64_t before = loop->entries, end_ns = 0, now, ns, ipis;

	do {
		loop->entries = read_entries(loop);
		ipis = new_ipis(loop);
		if (loop->control->records)
			end_ns = monotonic_ns();
		now = read_ticks(cycles);
		atomic_signal_fence(memory_order_seq_cst);
	} while (loop->entries != read_entries(loop));

	ns = to_ns(loop, now - last);
	if (loop->control->records)
		write_record(loop, &(struct probe_record) {
			end_ns, RECORD_GAP,
			.gap = { end_ns - ns, end_ns, now - last >= loop->threshold ? ns : 0,
				 loop->entries - before },
		});
	if (now - last >= loop->threshold) {
		add_gap(loop, ns);
		loop->window.count[COUNT_HW] += loop->entries == before;
	}
	check_limits(loop, now - last >= loop->threshold ? ns : 0, ipis);
	return now;
}

static void record_window(struct loop *loop, uint64_t ticks)
{
	loop->window.runtime_ns = to_ns(loop, ticks);
	atomic_fetch_add(&loop->spinner->sequence, 1);
	tally_window(&loop->spinner->totals, &loop->window);
	atomic_fetch_add(&loop->spinner->sequence, 1);
	loop->window = (struct window) { 0 };
	loop->total_hit = false;
}

/*
 * glibc answers from memory that the kernel keeps current, or through the vDSO. A Xen PV guest's
 * vDSO can give a number that is no CPU's, so only the kernel's own answer ends the loop.
 */
static bool strayed(const struct loop *loop)
{
	int home = loop->spinner->totals.cpu, cpu = sched_getcpu();

	return cpu != home && (syscall(SYS_getcpu, &cpu, NULL, NULL) || cpu != home);
}

static bool told_to_pause(const struct loop *loop)
{
	return atomic_load_explicit(&loop->control->epoch, memory_order_relaxed) != loop->epoch;
}

/*
 * Sample until interrupted, or until a window ends that a pause follows. @cycles and
 * @probed are constants, which gives each case a loop with no test for it.
 *
 * The CPU can be taken away at any point. So that the readings still cover the whole run, the first
 * comes before rtla hears of the start, and a last round follows its order to pause.
 */
static inline __attribute__((always_inline)) void sample(struct loop *loop, bool pauses,
							 bool cycles, bool probed)
{
	uint64_t opened = read_ticks(cycles), now = opened, last;
	const uint64_t threshold = loop->threshold;
	bool last_round = false;

	atomic_store_explicit(&loop->spinner->epoch, loop->epoch, memory_order_release);
	for (;;) {
		unsigned int passes = PASSES_PER_ROUND;
		bool ending, cold = false;
		uint64_t allowed = threshold;

		do {
			last = now;
			now = read_ticks(cycles);
		} while (now - last < threshold &&
			 (!probed || read_entries(loop) == loop->entries) &&
			 --passes);

		if (now < last) {
			opened -= last - now;
			loop->spinner->totals.clock_steps++;
		} else if (passes && !strayed(loop)) {
			if (probed)
				now = record_probed_gap(loop, last, cycles);
			else
				record_gap(loop, now - last);
			cold = true;
		}

		loop->spinner->rounds++;
		ending = last_round || loop->stop.reason || strayed(loop);
		last_round = told_to_pause(loop);
		cold |= last_round;
		if (ending || now - opened >= loop->runtime) {
			record_window(loop, now - opened);
			cold = true;
			opened = now;
			if (ending || pauses)
				return;
		}

		/* Otherwise a cache miss on the record or the epoch would be the next gap. */
		if (cold) {
			await_loads();
			allowed = loop->record_budget;
		}

		/* The work between rounds is not noise, but any time beyond its fastest run is. */
		last = read_ticks(cycles);
		loop->cheapest = min_u64(loop->cheapest, last - now);
		now = last - now - loop->cheapest < allowed ? last : now + loop->cheapest;
	}
}

/* The probes count only while a window is open. */
static void sample_with_probes(struct loop *loop, bool pauses, bool cycles)
{
	__atomic_store_n(&loop->probes->sampling, true, __ATOMIC_SEQ_CST);
	loop->entries = read_entries(loop);
	if (cycles)
		sample(loop, pauses, true, true);
	else
		sample(loop, pauses, false, true);
	__atomic_store_n(&loop->probes->sampling, false, __ATOMIC_SEQ_CST);
}

/* A forked process may fault on its first write to each page, and on its first use of the vDSO. */
static void touch_probes(const struct loop *loop)
{
	const struct probe_ring *ring = &loop->probes->rings[PROBE_LOOP_RING];

	loop->probes->sampling = false;
	if (loop->control->records)
		memset(&loop->control->records[ring->first], 0,
		       (ring->mask + 1) * sizeof(*loop->control->records));
	monotonic_ns();
}

static void announce_stop(struct loop *loop)
{
	struct spin_control *control = loop->control;

	if (!claim_stop(loop))
		return;
	spin_command(control, false);
	atomic_store(&control->stopped, true);
	eventfd_write(control->wake_fd, 1);
}

void spin(struct spin_control *control, struct spinner *spinner)
{
	const struct settings *settings = control->settings;
	uint64_t pause_ns = settings->period_ns - settings->runtime_ns;
	uint64_t threshold_ns = settings->threshold_ns ? settings->threshold_ns :
							 DEFAULT_THRESHOLD_NS;
	bool cycles = control->ns_per_cycle > 0;
	uint64_t floor_ns;
	struct loop loop = {
		.control = control,
		.spinner = spinner,
		.ns_per_tick = cycles ? control->ns_per_cycle : 1,
		.probes = control->probe_cpus ? &control->probe_cpus[spinner->totals.cpu] : NULL,
	};

	if (loop.probes)
		touch_probes(&loop);
	loop.threshold = to_ticks(&loop, threshold_ns) + cycles;
	loop.runtime = to_ticks(&loop, settings->runtime_ns);
	loop.record_budget = max_u64(loop.threshold, to_ticks(&loop, RECORD_BUDGET_NS));
	loop.cheapest = to_ticks(&loop, SLOWEST_ROUND_END_NS);
	floor_ns = measure_floor_ns(&loop, cycles);
	spinner->floor_ns = threshold_ns <= floor_ns ? floor_ns : 0;

	while (!strayed(&loop)) {
		loop.epoch = atomic_load(&control->epoch);
		loop.stop.reason = STOP_NONE;
		if (loop.epoch % 2 == 0) {
			atomic_store(&spinner->epoch, loop.epoch);
			wait_for_epoch(control, loop.epoch, 0);
			continue;
		}

		if (loop.probes)
			sample_with_probes(&loop, pause_ns, cycles);
		else if (cycles)
			sample(&loop, pause_ns, true, false);
		else
			sample(&loop, pause_ns, false, false);

		if (loop.stop.reason)
			announce_stop(&loop);
		if (pause_ns || loop.stop.reason) {
			uint64_t due = monotonic_ns() + pause_ns;

			wait_for_epoch(control, loop.epoch, pause_ns);
			spinner->totals.abandoned |= monotonic_ns() > due + STARVED_NS;
		}
	}
}

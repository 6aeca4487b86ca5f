// SPDX-License-Identifier: GPL-2.0
/* Following threads, and the monitor's log from its writing to its reading, on made-up events. */
#include "unit.h"

#include <ftw.h>
#include <sys/stat.h>

#include "monitor/log_reader.h"
#include "simulation.h"
#include "util/instant.h"

#define HOUR_NS	(3600 * NS_PER_SEC)
#define MB	(UINT64_C(1) << 20)

static struct simulation simulation;
static uint64_t dir_bytes;

static const struct task poller = { "poller", POLLER(1), 1 }, hog = { "hog", 7, 1 },
				  idle = { "swapper/1", 0, 1 };

static void switch_to(uint64_t after_ms, struct task prev, uint64_t state, int prio,
		      struct task next)
{
	simulate(&simulation, after_ms * NS_PER_MS,
		 (struct event) { EVENT_SWITCH, prev, 1, .sched = { prev, next, prio, state } });
}

static void wake(uint64_t after_ms, struct task task)
{
	struct event event = { EVENT_WAKING, { "waker", 9 }, 1, .waking.pid = task.pid };

	memcpy(event.waking.comm, task.comm, COMM_SIZE);
	simulate(&simulation, after_ms * NS_PER_MS, event);
}

static const struct cpu_tally *tally_after(uint64_t ms)
{
	simulation.now_ns += ms * NS_PER_MS;
	follower_advance(&simulation.follower, simulation.now_ns);
	return &simulation.tallies[1];
}

static bool is_user_thread(void *context, struct task *task)
{
	task->tgid = task->pid;
	return !is_kernel_thread(task->comm);
}

TEST(a_wait_is_noise_only_while_another_task_runs)
{
	const struct cpu_tally *tally;

	simulation_open(&simulation, NULL, 0, NS_PER_SEC);
	switch_to(10, poller, 1, 120, hog);
	wake(20, poller);
	switch_to(3, hog, 1, 120, poller);
	switch_to(10, poller, 1, 120, idle);
	wake(50, poller);
	switch_to(2, idle, 0, 120, poller);
	tally = tally_after(30);

	assert_int_equal(tally->sums.noise_ns, 3 * NS_PER_MS);
	assert_int_equal(tally->sums.count[COUNT_THREAD], 1);
	assert_int_equal(tally->thread.wakeup_delay_ns, 2 * NS_PER_MS);
	assert_int_equal(tally->thread.voluntary_switches, 2);
	assert_int_equal(tally->thread.wanted_ns, 55 * NS_PER_MS);
	simulation_close(&simulation);
}

TEST(a_quota_is_the_threads_own_doing_and_the_real_time_limit_is_not)
{
	const struct cpu_tally *tally;

	simulation_open(&simulation, NULL, 0, NS_PER_SEC);
	switch_to(20, poller, 0, 120, idle);
	switch_to(80, idle, 0, 120, poller);
	switch_to(20, poller, 0, 98, idle);
	switch_to(50, idle, 0, 120, poller);
	tally = tally_after(30);

	assert_int_equal(tally->thread.throttles, 1);
	assert_int_equal(tally->thread.throttled_ns, 80 * NS_PER_MS);
	assert_int_equal(tally->sums.noise_ns, 50 * NS_PER_MS);
	assert_string_equal(summary_of(&simulation.collector.summary, 1)->causes.list[0]->id.name,
			    "swapper/1");
	simulation_close(&simulation);
}

TEST(a_hog_never_becomes_the_victim_of_the_thread_that_it_starves)
{
	const struct cpu_tally *tally = NULL;

	simulation_open(&simulation, NULL, 0, NS_PER_SEC);
	simulation.follower.named = false;
	simulation.follower.is_candidate = is_user_thread;
	switch_to(100, poller, 0, 120, hog);
	for (int second = 0; second < 60; second++)
		tally = tally_after(1000);
	assert_int_equal(tally->thread.pid, poller.pid);
	assert_int_equal(tally->sums.noise_ns, 60 * NS_PER_SEC);
	assert_int_equal(tally->sums.max_single_ns, 60 * NS_PER_SEC);
	assert_int_equal(tally->sums.max_noise_ns, NS_PER_SEC);
	assert_int_equal(tally->sums.count[COUNT_THREAD], 1);

	/* Once the poller has gone, it is the one that holds the CPU most. */
	switch_to(0, hog, 0, 120, poller);
	switch_to(1, poller, STATE_DEAD, 120, hog);
	assert_int_equal(tally_after(100)->thread.pid, hog.pid);
	assert_int_equal(tally->sums.noise_ns, 60 * NS_PER_SEC);
	simulation_close(&simulation);
}

TEST(a_lockup_is_told_while_it_lasts_and_counted_once)
{
	const struct cpu_tally *tally = NULL;
	const struct cause *cause;

	simulation_open(&simulation, NULL, 0, NS_PER_SEC);
	simulate(&simulation, 0, (struct event) { EVENT_ENTRY, poller, 1,
						  .context = { "NET_RX", 3, EVENT_SOFTIRQ } });
	for (int second = 0; second < 30; second++)
		tally = tally_after(1000);
	cause = summary_of(&simulation.collector.summary, 1)->causes.list[0];
	assert_int_equal(tally->sums.max_single_ns, 30 * NS_PER_SEC);
	assert_int_equal(tally->sums.count[COUNT_SOFTIRQ], 1);
	assert_string_equal(cause->id.name, "NET_RX");
	assert_int_equal(cause->count, 1);
	assert_int_equal(cause->total_ns, 30 * NS_PER_SEC);
	simulation_close(&simulation);
}

TEST(a_new_thread_is_protected_before_it_has_run_and_a_worker_from_its_main_thread)
{
	const struct task next = { "poller", 555, 1 };

	simulation_open(&simulation, NULL, 0, NS_PER_SEC);
	switch_to(1, poller, STATE_DEAD, 120, hog);
	wake(2000, next);
	assert_int_equal(tally_after(5000)->sums.noise_ns, 5 * NS_PER_SEC);
	assert_int_equal(tally_after(0)->thread.absent_ns, 2 * NS_PER_SEC);

	switch_to(0, hog, 1, 120, next);
	switch_to(1, next, 0, 120, poller);
	tally_after(100);
	assert_int_equal(tally_after(60000)->sums.noise_ns, 5 * NS_PER_SEC);
	assert_int_equal(tally_after(0)->thread.pid, poller.pid);
	simulation_close(&simulation);
}

static uint64_t turn_ms(uint64_t *seed, int step)
{
	return 1 + draw(seed, step % 50 ? 20 : 3000);
}

/* The test keeps its own account of the time in which the poller waits behind another task. */
TEST(any_schedule_gives_the_noise_that_it_should)
{
	const struct task tasks[] = { idle, poller, hog, { "kworker/1:0", 8, 1 } };
	uint64_t seed = 1;

	for (int round = 0; round < 50; round++) {
		uint64_t wanted_ns = 0;
		size_t running = 1;
		bool waits = false;

		simulation_open(&simulation, NULL, 0, NS_PER_SEC);
		for (int step = 0; step < 200 || running != 1; step++) {
			uint64_t ms = turn_ms(&seed, step), sleeps = draw(&seed, 2);
			size_t next = draw(&seed, ARRAY_SIZE(tasks));

			wanted_ns += waits && running > 1 ? ms * NS_PER_MS : 0;
			tally_after(ms);
			if (running != 1 && !waits && next < 2) {
				wake(0, poller);
				waits = true;
			} else if (next != running &&
				   (next || (running == 1 && sleeps) || (running > 1 && !waits))) {
				switch_to(0, tasks[running], running && sleeps, 120, tasks[next]);
				waits = next != 1 && (running == 1 ? !sleeps : waits);
				running = next;
			}
		}
		assert_int_equal(tally_after(20)->sums.noise_ns, wanted_ns);
		assert_int_equal(summary_of(&simulation.collector.summary, 1)->noise_ns, wanted_ns);
		simulation_close(&simulation);
	}
}

static int add_size(const char *path, const struct stat *file, int type, struct FTW *walk)
{
	dir_bytes += type == FTW_F ? (uint64_t)file->st_size : 0;
	return 0;
}

static int remove_one(const char *path, const struct stat *file, int type, struct FTW *walk)
{
	return remove(path);
}

static char *make_dir(void)
{
	char *dir = xformat("%s/rtla-XXXXXX", getenv("TMPDIR") ?: "/tmp");

	assert_non_null(mkdtemp(dir));
	return dir;
}

static struct saved *read_log(const char *dir, uint64_t since_ns, uint64_t until_ns)
{
	struct saved *saved = log_read(dir, &(struct log_query) {
		since_ns ? BOOT_NS + since_ns : 0, until_ns ? BOOT_NS + until_ns : 0,
		BOOT_NS + simulation.now_ns, .incidents = 5,
	});

	assert_non_null(saved);
	return saved;
}

TEST(any_stretch_of_a_log_has_the_incidents_that_were_in_it)
{
	AUTO_FREE char *dir = make_dir();
	uint64_t seed = 2, times[60];

	simulation_open(&simulation, dir, 32 * MB, NS_PER_SEC);
	for (size_t i = 0; i < ARRAY_SIZE(times); i++) {
		simulate_checkpoint(&simulation, (3 + draw(&seed, 5000)) * NS_PER_SEC, false);
		simulate_ipi(&simulation, 1, i % 3, (1 + i) * NS_PER_US);
		times[i] = simulation.now_ns;
		simulate_checkpoint(&simulation, NS_PER_SEC, false);
	}
	simulation_close(&simulation);

	for (int round = 0; round < 20; round++) {
		size_t first = draw(&seed, ARRAY_SIZE(times)),
			       count = 1 + draw(&seed, ARRAY_SIZE(times) - first);
		struct saved *saved = read_log(dir, times[first] - NS_PER_SEC,
					       times[first + count - 1] + NS_PER_MS);
		const struct cpu_results *cpu = saved->report.results.cpus;
		const struct cause *cause = summary_of(&saved->summary, 1)->causes.list[0];

		assert_int_equal(cpu->count[COUNT_IPI], count);
		assert_int_equal(cpu->hist.count, count);
		assert_int_equal(cause->count, count);
		assert_int_equal(cause->blame.nr_culprits, min_u64(count, 3));
		assert_int_equal(saved->incidents.list->duration_ns, (first + count) * NS_PER_US);
		assert_int_equal(cpu->runtime_ns, saved->report.results.elapsed_ns);
		assert_false(cpu->under_measured);
		saved_free(saved);
	}
	nftw(dir, remove_one, 4, FTW_DEPTH);
}

TEST(steady_noise_keeps_exact_counts_and_the_worst_within_the_allowance)
{
	AUTO_FREE char *dir = make_dir();
	struct saved *saved;

	simulation_open(&simulation, dir, MB, NS_PER_SEC);
	for (uint64_t i = 0; i < 6000; i++) {
		simulate_ipi(&simulation, 2, 0, i == 3333 ? NS_PER_MS : NS_PER_US);
		if (i % 30 == 29)
			simulate_checkpoint(&simulation, NS_PER_SEC, false);
	}
	simulation_close(&simulation);

	/* The last ones are only in the open period, as after a kill. */
	saved = read_log(dir, 0, 0);
	assert_int_equal(saved->report.results.cpus[1].count[COUNT_IPI], 6000);
	assert_int_equal(saved->incidents.list->duration_ns, NS_PER_MS);
	saved_free(saved);
	dir_bytes = 0;
	nftw(dir, add_size, 4, 0);
	assert_in_range(dir_bytes, MB / 64, MB / 12);
	nftw(dir, remove_one, 4, FTW_DEPTH);
}

TEST(the_log_stays_within_its_size_over_restarts_and_the_downtime_shows)
{
	AUTO_FREE char *dir = make_dir();
	uint64_t now_ns = NS_PER_SEC, most = 0;
	struct saved *saved;

	for (int run = 0; run < 40; run++) {
		simulation_open(&simulation, dir, MB, now_ns + HOUR_NS);
		for (uint64_t i = 0; i < 100; i++) {
			simulate_ipi(&simulation, 1, i, NS_PER_US);
			if (i % 20 == 19)
				simulate_checkpoint(&simulation, NS_PER_SEC, false);
		}
		now_ns = simulation.now_ns;
		simulation_close(&simulation);
		dir_bytes = 0;
		nftw(dir, add_size, 4, 0);
		most = max_u64(most, dir_bytes);
	}
	assert_in_range(most, MB / 4 * 3, MB);

	saved = read_log(dir, now_ns - 3 * HOUR_NS, 0);
	assert_int_equal(saved->report.results.cpus->count[COUNT_IPI], 300);
	assert_true(saved->report.results.cpus->under_measured);
	assert_int_equal(saved->report.nr_notes, 3);
	saved_free(saved);
	saved = read_log(dir, 1, 0);
	assert_contains(saved->report.notes[0], "the log has nothing from");
	saved_free(saved);
	nftw(dir, remove_one, 4, FTW_DEPTH);
}

TEST(a_clock_that_is_set_back_hides_no_downtime)
{
	AUTO_FREE char *dir = make_dir();
	struct saved *saved;

	for (uint64_t run = 0; run < 2; run++) {
		simulation_open(&simulation, dir, MB, (2 + run) * HOUR_NS);
		simulate_checkpoint(&simulation, 2 * HOUR_NS, true);
		simulation_close(&simulation);
	}
	saved = read_log(dir, 0, 0);
	assert_true(saved->report.results.cpus->under_measured);
	saved_free(saved);
	nftw(dir, remove_one, 4, FTW_DEPTH);
}

TEST(the_series_are_bounded_and_a_unit_is_named_after_any_number_of_others)
{
	const struct incident_record *last;
	AUTO_FREE char *text = NULL;
	size_t size, series = 0;
	FILE *out;

	simulation_open(&simulation, NULL, 0, NS_PER_SEC);
	for (uint64_t unit = 0; unit < UINT64_C(2) * MAX_IDENTITIES; unit++) {
		simulate_ipi(&simulation, 1, unit, NS_PER_US);
		if (unit % 100 == 50)
			simulate_checkpoint(&simulation, NS_PER_SEC, false);
	}
	simulate_ipi(&simulation, 1, 99999, NS_PER_MS);
	tally_after(20);
	worst_rank(&simulation.collector.worst);
	last = simulation.collector.worst.incidents.list;
	assert_string_equal(last->slices->culprit.task.identity->unit, "job-99999.service");

	out = open_memstream(&text, &size);
	exporter_print(out, &simulation.collector.exporter, &simulation.open);
	fclose(out);
	for (const char *at = text; (at = strstr(at + 1, "\nrtla_monitor_cause_events_total{"));)
		series++;
	assert_int_equal(series, 64);
	assert_contains(text, "kind=\"others\",name=\"\",unit=\"\"} 16322\n");
	simulation_close(&simulation);
}

TEST(a_point_in_time_is_read_in_each_usual_form)
{
	static const struct {
		const char *text;
		uint64_t ms;
	} cases[] = {
		{ "2026-12-27T03:12:07Z", 1798341127000 },
		{ " 2026-12-27 03:12:07.25 utc ", 1798341127250 },
		{ "2026-12-27t04:12:07,5+01:00", 1798341127500 },
		{ "2026-12-26T22:12-0500", 1798341120000 },
		{ "2026-12-27T05:12:07", 1798341127000 }, { "2026-12-27", 1798322400000 },
		{ "1798341127", 1798341127000 }, { "@1798341127.5", 1798341127500 },
		{ "now", 1798344000000 }, { "10m", 1798343400000 }, { "-1.5H", 1798338600000 },
		{ "2 d ago", 1798171200000 }, { "05:12", 1798341120000 },
		{ "07:00:30", 1798261230000 },
		{ "03:12Z", 1798341120000 },
		{ "" }, { "10" }, { "ago" }, { "2026-02-30" }, { "2026-12-27T25:00" },
		{ "2026-12-27T03:12 CET" },
		{ "1969-01-01" }, { "1798341127000" }, { "yesterday" },
	};

	setenv("TZ", "EET-2", 1);
	tzset();
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		uint64_t ns = 0;

		if (!parse_instant(cases[i].text, 1798344000 * NS_PER_SEC, &ns))
			ns = 0;
		if (ns != cases[i].ms * NS_PER_MS)
			assert_string_equal(cases[i].text, "a text that is read correctly");
	}
	unsetenv("TZ");
	tzset();
}

// SPDX-License-Identifier: GPL-2.0
/* The arithmetic behind upstream's tracer and the user-space sampler. */
#include <unistd.h>

#include "unit.h"

#include "machine/procstat.h"
#include "machine/rare_irqs.h"
#include "sampler/records.h"

#define MS(n)	((n) * NS_PER_MS)

struct fixture {
	struct settings settings;
	struct records records;
	struct cpu_records *cpu;
};

/* One CPU, with windows of 100 ms in each @period_ms, counted from 1000 ms. */
static void set_up(struct fixture *f, uint64_t period_ms)
{
	struct cpuset cpus = { 0 };

	f->settings.runtime_ns = MS(100);
	f->settings.period_ns = MS(period_ms);
	f->settings.hist = (struct hist_settings) { .bucket_ns = NS_PER_MS, .entries = 10 };
	cpuset_add(&cpus, 3);
	records_init(&f->records, &cpus, &f->settings, 1);
	cpuset_free(&cpus);
	records_arm(&f->records);
	records_begin(&f->records, MS(1000), MS(1000));
	f->cpu = f->records.cpus;
}

static void ipi(struct fixture *f, uint64_t end_ms, uint64_t ms)
{
	struct event event = {
		EVENT_IRQ, .task.cpu = 3, .time_ns = MS(end_ms), .duration_ns = MS(ms),
		.context = { "reschedule" },
	};

	records_handle(&f->records, &event);
	event.kind = EVENT_GAP;
	event.gap.contexts = 1;
	records_handle(&f->records, &event);
}

static void window(struct fixture *f, uint64_t end_ms, uint64_t noise_ms)
{
	records_handle(&f->records, &(struct event) {
		EVENT_WINDOW, .task.cpu = 3, .time_ns = MS(end_ms),
		.window.totals = { MS(100), MS(noise_ms), .count[COUNT_IRQ] = 50 },
	});
}

TEST(windows_across_the_edges_are_rebuilt_from_events)
{
	struct fixture f = { 0 };

	set_up(&f, 100);
	ipi(&f, 990, 7);
	ipi(&f, 1010, 1);
	window(&f, 1040, 8);
	ipi(&f, 1100, 2);
	window(&f, 1140, 2);
	records_end(&f.records, MS(1170));
	ipi(&f, 1160, 4);
	ipi(&f, 1200, 9);
	assert_false(records_done(&f.records));
	window(&f, 1240, 13);
	window(&f, 1340, 99);

	assert_true(records_done(&f.records));
	assert_int_equal(f.cpu->totals.windows, 3);
	assert_int_equal(f.cpu->totals.runtime_ns, MS(170));
	assert_int_equal(f.cpu->totals.noise_ns, MS(1 + 2 + 4));
	assert_int_equal(f.cpu->totals.count[COUNT_IRQ], 1 + 50 + 1);
	assert_int_equal(f.cpu->totals.count[COUNT_IPI], 3);
	assert_int_equal(f.cpu->hists->summary.count, 3);
	records_free(&f.records);
}

TEST(a_gap_across_the_end_counts_whole)
{
	struct fixture f = { 0 };

	set_up(&f, 100);
	records_end(&f.records, MS(1020));
	ipi(&f, 1090, 80);
	window(&f, 1100, 80);
	assert_int_equal(f.cpu->totals.noise_ns, MS(80));
	assert_int_equal(f.cpu->totals.runtime_ns, MS(90));
	records_free(&f.records);
}

TEST(an_end_between_windows_needs_no_wait)
{
	struct fixture f = { 0 };

	set_up(&f, 1000);
	window(&f, 1100, 0);
	records_end(&f.records, MS(1500));
	assert_true(records_done(&f.records));
	assert_int_equal(f.cpu->totals.runtime_ns, MS(100));
	records_free(&f.records);
}

TEST(a_stop_keeps_its_window_and_nothing_later)
{
	struct fixture f = { .settings.stop_single_ns = MS(5) };

	set_up(&f, 100);
	ipi(&f, 1010, 5);
	assert_int_equal(f.records.stop.reason, STOP_NONE);
	ipi(&f, 1030, 6);
	ipi(&f, 1050, 9);
	records_cut(&f.records);
	assert_true(f.records.stop.reason == STOP_SINGLE && f.records.stop.cpu == 3);
	assert_int_equal(f.cpu->totals.runtime_ns, MS(30));
	assert_int_equal(f.cpu->totals.max_single_ns, MS(6));
	records_free(&f.records);
}

/* Each window of 100 ms begins a second, and has 200 interrupts and a gap of 3 ms. */
TEST(a_year_of_windows_adds_up)
{
	const uint64_t year = UINT64_C(365) * 24 * 3600;
	struct event gap = { EVENT_GAP, .task.cpu = 3, .duration_ns = MS(3) };
	struct event entry = {
		EVENT_WINDOW, .task.cpu = 3,
		.window.totals = { MS(100), MS(3), MS(3), .count[COUNT_IRQ] = 200 },
	};
	struct fixture f = { 0 };

	set_up(&f, 1000);
	for (uint64_t second = 2; second < 2 + year; second++) {
		gap.time_ns = second * NS_PER_SEC + MS(50);
		entry.time_ns = second * NS_PER_SEC + MS(100);
		records_handle(&f.records, &gap);
		records_handle(&f.records, &entry);
	}
	assert_int_equal(f.cpu->totals.windows, year);
	assert_int_equal(f.cpu->totals.count[COUNT_IRQ], 200 * year);
	assert_int_equal(f.cpu->hists->summary.sum_ns, MS(3) * year);
	assert_int_equal(available_share(f.cpu->totals.noise_ns, f.cpu->totals.runtime_ns),
			 WHOLE / 100 * 97);
	records_free(&f.records);
}

static void add_gain(void *context, int cpu, const struct proc_row *row, uint32_t more)
{
	uint64_t *counts = context;

	for (enum counter counter = 0; counter < COUNTERS; counter++)
		counts[counter] += row->counters & BIT(counter) ? more : 0;
}

/* Follows CPU 2, which is the second column. */
static void start_table(struct proc_table *table)
{
	struct cpuset cpus = { 0 };

	cpuset_add(&cpus, 2);
	proc_table_init(table, PROC_INTERRUPTS, &cpus);
	cpuset_free(&cpus);
}

/* Frees @rows. */
static void read_rows(struct proc_table *table, uint64_t counts[COUNTERS], char *rows)
{
	AUTO_FREE char *text = xformat("        CPU0  CPU2  CPU10\n%s", rows);

	proc_table_parse(table, text, &(struct proc_visitor) { add_gain, counts });
	free(rows);
}

TEST(proc_is_read_by_heading_and_across_a_wrap)
{
	uint64_t counts[COUNTERS] = { 0 };
	struct proc_table table;

	start_table(&table);
	for (unsigned int n = 0; n < 2; n++)
		read_rows(&table, counts, xformat(
			"  4:    9     %u    9   IO-APIC 4-edge  name: 77\n"
			"NMI:    9     %u    9   Non-maskable interrupts\n"
			"CAL:    9     %u    9   Function call interrupts\n"
			"TLB:    9     %u    9   TLB shootdowns\n"
			"IPI4:   9     %u    9   Timer broadcast interrupts\n"
			"IPI0:   9     %u    9   Rescheduling interrupts\n"
			"ERR:    %u\n", n, 2 * n, UINT32_MAX - 1 + 4 * n, 3 * n, 8 * n, 16 * n, n));

	assert_int_equal(counts[COUNT_NMI], 2);
	assert_int_equal(counts[COUNT_IPI], 4 + 16);
	assert_int_equal(counts[COUNT_IRQ], 1 + 4 + 8 + 16);
	assert_int_equal(table.known, BIT(COUNT_NMI) | BIT(COUNT_IRQ) | BIT(COUNT_IPI));
	assert_false(proc_table_missed(&table, 2));
	proc_table_free(&table);
}

TEST(a_row_that_goes_or_comes_costs_no_other_row_its_count)
{
	uint64_t counts[COUNTERS] = { 0 };
	struct proc_table table;

	start_table(&table);
	read_rows(&table, counts, xformat("24: 0 9000000 0 eth0\nLOC: 0 100 0 Local timer\n"));
	read_rows(&table, counts, xformat("LOC: 0 600 0 Local timer\n"));
	assert_int_equal(counts[COUNT_IRQ], 500);
	assert_true(proc_table_missed(&table, 2));

	/* It has kept its count, so nothing was missed after all. SPU is shown once it is not 0. */
	read_rows(&table, counts,
		  xformat("24: 0 9000007 0 eth0\nLOC: 0 600 0 Local timer\nSPU: 0 1 0 Spurious\n"));
	assert_int_equal(counts[COUNT_IRQ], 508);
	assert_false(proc_table_missed(&table, 2));

	read_rows(&table, counts,
		  xformat("24: 0 9000007 0 eth0\n25: 0 8000000 0 eth1\nLOC: 0 601 0 Local timer\n"
			  "SPU: 0 1 0 Spurious\n"));
	assert_int_equal(counts[COUNT_IRQ], 509);
	assert_true(proc_table_missed(&table, 2));
	proc_table_free(&table);
}

TEST(rows_that_are_sums_of_others_are_left_out)
{
	static const char * const machines[][2] = {
		{ "50: 0 3 0 xen-percpu -virq timer2\n51: 0 4 0 xen-percpu -ipi resched2\n"
		  "RES: 0 4 0 Rescheduling\nHYP: 0 7 0 Hypervisor callback\n",
		  "50: 0 0 0 xen-percpu -virq timer2\n" },
		{ "EXT: 0 3 0\nI/O: 0 4 0\nCLK: 0 3 0 [EXT] Clock\nDAS: 0 4 0 [I/O] DASD\n", "" },
		/* Elsewhere that row has interrupts of its own. */
		{ "HYP: 0 3 0 Hypervisor callback\nHVS: 0 4 0 Hyper-V stimer0\n", "" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(machines); i++) {
		uint64_t counts[COUNTERS] = { 0 };
		struct proc_table table;

		start_table(&table);
		read_rows(&table, counts, xformat("%s", machines[i][1]));
		read_rows(&table, counts, xformat("%s", machines[i][0]));
		assert_int_equal(counts[COUNT_IRQ], 7);
		proc_table_free(&table);
	}
}

TEST(a_cpus_times_are_found_by_its_number)
{
	struct cpu_results cpu = { .cpu = 2 };
	const struct results results = { .cpus = &cpu, .nr_cpus = 1 };
	char text[] = "cpu  1 1 1 1 1 1 1 99 0 0\ncpu2 1 2 3 4 5 6 7 70 9 9\nintr 5\n";
	AUTO_FREE struct cpu_times *times = cpu_times_parse(&results, text);
	uint64_t tick_ns = NS_PER_SEC / (uint64_t)sysconf(_SC_CLK_TCK);

	assert_int_equal(times->task_ns, 6 * tick_ns);
	assert_int_equal(times->idle_ns, 9 * tick_ns);
	assert_int_equal(times->steal_ns, 70 * tick_ns);
}

TEST(a_probe_is_spared_only_for_an_interrupt_that_would_show)
{
	const char *interrupts = "  CPU0 CPU1\nLOC: 5 9 Local timer\nTRM: 0 1 Thermal\nTHR: 0 0 Threshold\n";
	const struct spared_irqs kvm = spared_irqs_for(interrupts, "kvm");
	const struct spared_irqs hyperv = spared_irqs_for(interrupts, "hyper-v");

	assert_false(spared_irqs_have(&kvm, "thermal_apic_entry"));
	assert_true(spared_irqs_have(&kvm, "threshold_apic_entry"));
	assert_true(spared_irqs_have(&kvm, "x86_platform_ipi_entry"));
	assert_false(spared_irqs_have(&hyperv, "x86_platform_ipi_entry"));
	assert_true(spared_irqs_have(&hyperv, "threshold_apic_entry"));
	assert_null(spared_irqs_for(NULL, NULL).names[0]);
}

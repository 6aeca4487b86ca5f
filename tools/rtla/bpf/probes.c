// SPDX-License-Identifier: GPL-2.0
/* Loading the embedded BPF object for one run, and attaching it. */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "bpf/deferred.h"
#include "bpf/hooks.h"
#include "bpf/probes.h"
#include "util/file.h"

#define MAX_RING_SLOTS		32768
#define MIN_RING_SLOTS		1024
#define ALL_RINGS_BYTES		(128U << 20)	/* by default, for all CPUs together */
#define STACK_BUFFER_BYTES	(16U << 20)
#define CGROUP_PATHS		1024

__asm__(".pushsection .rodata\n"
	".balign 8\n"
	"probes_object: .incbin \"build/probes.bpf.o\"\n"
	"probes_object_end:\n"
	".popsection");
extern const char probes_object[] __attribute__((visibility("hidden")));
extern const char probes_object_end[] __attribute__((visibility("hidden")));

static PRINTF(2, 0) int print_libbpf(enum libbpf_print_level level, const char *format,
				     va_list args)
{
	return debugging && level == LIBBPF_WARN ? vfprintf(stderr, format, args) : 0;
}

static int failed(struct probes *probes, const char *what, const char *name)
{
	int error = errno;
	struct rlimit limit;
	bool memlock = error == EPERM && !getrlimit(RLIMIT_MEMLOCK, &limit) &&
		       limit.rlim_cur != RLIM_INFINITY;

	probes->error = xformat("%s%s: %s%s", what, name, strerror(error),
				memlock ?
				"; before Linux 5.11, BPF also needs 'ulimit -l unlimited'" :
				debugging ? "" : "; -D shows more");
	return -1;
}

static struct probe_config config_for(const struct probes_request *request,
				      const struct bpf_support *support)
{
	const struct settings *settings = request->settings;
	struct probe_config config = {
		.counts = !!settings, .watches = request->watches, .records = request->records,
		.continues = request->continues, .all_work = request->all_work,
		.stacks = request->stacks, .edges = request->edges,
		.xen = !access("/sys/bus/xen", F_OK),
		.interrupt_mask = support->interrupt_mask,
		.preempt_count_offset = support->preempt_count_offset,
		.call_queue_offset = support->call_queue_offset,
		.mask_words = (uint32_t)cpuset_last(request->cpus) / 64 + 1,
	};

#ifdef __x86_64__
	config.tracks_interrupts = request->records && !support->preempt_count_offset;
#endif
	if (request->edges)
		config.mask_words = (uint32_t)(libbpf_num_possible_cpus() + 63) / 64;
	if (!settings)
		return config;

	config.ipi_histogram = settings->hist.ipi_only;
	config.times = request->records || request->watches || config.ipi_histogram;
	config.stops_on_ipis = settings->stop_ipis && !request->watches && !request->continues;
	config.usual = config.records && !config.watches && !config.edges &&
		       !config.stops_on_ipis && !config.ipi_histogram &&
		       !config.tracks_interrupts && !config.call_queue_offset;
	config.period_ns = settings->period_ns;
	config.runtime_ns = settings->runtime_ns;
	config.threshold_ns = settings->threshold_ns;
	return config;
}

static bool has_tickless_cpus(void)
{
	struct cpuset cpus = { 0 };
	bool any;

	cpuset_read(&cpus, NOHZ_FULL_CPUS);
	any = cpuset_count(&cpus);
	cpuset_free(&cpus);
	return any;
}

/* On PREEMPT_RT a softirq can be preempted, and counts as the thread that runs it. */
static unsigned int uses_for(const struct probes *probes, const struct settings *settings)
{
	const struct bpf_support *support = &probes->support;
	const struct probe_config *config = &probes->config;
	bool entries = config->counts || config->edges, exits = config->times || config->edges;
	unsigned int uses = (entries ? HOOKS_COUNT | HOOKS_COUNT_SOFTIRQS : 0) |
			    (exits ? HOOKS_TIME | HOOKS_TIME_SOFTIRQS : 0) |
			    (config->edges ? HOOKS_EDGES : 0) |
			    (config->watches ? HOOKS_WATCH : 0) |
			    (config->watches && settings->syscalls ? HOOKS_SYSCALLS : 0);
	bool old_sends = !support->call_events;

	if (kernel_is_realtime())
		uses &= ~(unsigned int)(HOOKS_COUNT_SOFTIRQS | HOOKS_TIME_SOFTIRQS);
	if (!config->records)
		return uses;
#ifdef __x86_64__
	old_sends = support->send_functions;
#endif
	return uses | HOOKS_REQUESTS | (entries ? HOOKS_FUNCTIONS : 0) |
	       (entries && has_tickless_cpus() ? HOOKS_TICKS : 0) |
	       (old_sends ? HOOKS_OLD_CALLS : 0) |
	       (old_sends && !support->send_events ? HOOKS_OLD_RESCHEDULES : 0) |
	       (support->call_queue_offset ? HOOKS_OLD_FUNCTIONS : 0);
}

static struct bpf_program *program_named(const struct probes *probes, const char *name)
{
	return bpf_object__find_program_by_name(probes->object, name);
}

static struct bpf_map *map_named(const struct probes *probes, const char *name)
{
	return bpf_object__find_map_by_name(probes->object, name);
}

static void choose_programs(struct probes *probes)
{
	struct bpf_program *program;

	bpf_object__for_each_program(program, probes->object)
		bpf_program__set_autoload(program, false);
	for (const struct hook *hook = hooks; hook->program; hook++) {
		if (hook->uses & probes->uses)
			bpf_program__set_autoload(program_named(probes, hook->program), true);
		if ((hook->uses & probes->uses) && hook->fallback)
			bpf_program__set_autoload(program_named(probes, hook->fallback), true);
	}
	bpf_program__set_autoload(program_named(probes, "begin_watch"), probes->config.watches);
	bpf_program__set_autoload(program_named(probes, "name_address"),
				  probes->support.names_addresses);
}

/* The slots of a CPU's main ring: a power of two. */
static uint32_t ring_slots(uint64_t buffer_kb, size_t present)
{
	uint64_t most = buffer_kb ? buffer_kb * 1024 : ALL_RINGS_BYTES / present;
	uint32_t slots = 64;

	most /= sizeof(struct probe_record);
	if (!buffer_kb)
		most = min_u64(max_u64(most, MIN_RING_SLOTS), MAX_RING_SLOTS);
	while (2 * (uint64_t)slots <= min_u64(most,
					      INT32_MAX / sizeof(struct probe_record) / present))
		slots *= 2;
	return slots;
}

/*
 * Share out the array of records, and return its size. The rings are filled in if the CPUs are
 * mapped. A CPU that is not present has rings of one slot, whose records count as lost.
 */
static uint32_t lay_out_rings(struct probes *probes, const struct probes_request *request)
{
	bool loops = request->settings && !request->watches;
	struct cpuset present = { 0 };
	uint32_t used = 0, slots;

	cpuset_read(&present, PRESENT_CPUS);
	slots = ring_slots(request->buffer_kb, max_u64(cpuset_count(&present), 1));
	for (uint32_t id = 0; request->records && id < probes->nr_cpus * PROBE_RINGS; id++) {
		int cpu = (int)(id / PROBE_RINGS);
		uint32_t ring = id % PROBE_RINGS, size = ring ? slots / 16 : slots;

		if (ring == PROBE_LOOP_RING)
			size = loops && cpuset_has(request->cpus, cpu) ? slots : 1;
		if (!cpuset_has(&present, cpu))
			size = 1;
		if (probes->cpus)
			probes->cpus[cpu].rings[ring] =
				(struct probe_ring) { .first = used, .mask = size - 1, .id = id };
		used += size;
	}
	cpuset_free(&present);
	return used;
}

static void set_entries(struct probes *probes, const char *map, uint64_t count)
{
	bpf_map__set_max_entries(map_named(probes, map), (uint32_t)max_u64(count, 1));
}

static bool has_histograms(const struct probes *probes)
{
	return probes->config.watches || probes->config.ipi_histogram;
}

static void size_maps(struct probes *probes, const struct probes_request *request)
{
	size_t measured = cpuset_count(request->cpus);

	set_entries(probes, "cpus", probes->nr_cpus);
	set_entries(probes, "records", lay_out_rings(probes, request));
	set_entries(probes, "stacks", request->stacks ? STACK_BUFFER_BYTES : (size_t)getpagesize());
	if (request->records) {
		set_entries(probes, "cgroup_paths", CGROUP_PATHS + probes->nr_cpus * 8);
		set_entries(probes, "path_buffers", probes->nr_cpus * PROBE_RINGS);
	}
	if (has_histograms(probes)) {
		set_entries(probes, "histograms", measured);
		set_entries(probes, "buckets",
			    measured * osnoise_hist_nr_slots((uint32_t)request->settings->hist.entries));
	}
}

static void *map_array(struct probes *probes, const char *name)
{
	const struct bpf_map *map = map_named(probes, name);
	size_t size = (size_t)bpf_map__value_size(map) * bpf_map__max_entries(map);
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, bpf_map__fd(map), 0);

	if (memory == MAP_FAILED) {
		if (!probes->error)
			failed(probes, "cannot map the BPF array ", name);
		return NULL;
	}
	probes->mapped[probes->nr_mapped++] = (struct mapped_array) { memory, size };
	return memory;
}

void probes_set_cpus(struct probes *probes, const struct cpuset *cpus)
{
	for (int cpu = 0; cpu < (int)probes->nr_cpus; cpu++) {
		__u64 *word = &probes->control->measured[cpu / 64], bit = UINT64_C(1) << cpu % 64;

		probes->cpus[cpu].measured = cpuset_has(cpus, cpu);
		probes->cpus[cpu].knows_running = false;
		*word = cpuset_has(cpus, cpu) ? *word | bit : *word & ~bit;
	}
}

static int share_memory(struct probes *probes, const struct probes_request *request)
{
	uint32_t index = 0;

	probes->control = map_array(probes, "control");
	probes->cpus = map_array(probes, "cpus");
	probes->records = map_array(probes, "records");
	if (has_histograms(probes)) {
		probes->histograms = map_array(probes, "histograms");
		probes->buckets = map_array(probes, "buckets");
	}
	if (probes->error)
		return -1;

	lay_out_rings(probes, request);
	cpuset_for_each(cpu, request->cpus)
		probes->cpus[cpu].index = index++;
	probes_set_cpus(probes, request->cpus);
	return 0;
}

int probes_load(struct probes *probes, const struct probes_request *request)
{
	LIBBPF_OPTS(bpf_object_open_opts, options, .object_name = "rtla");
	int possible = libbpf_num_possible_cpus();

	*probes = (struct probes) { 0 };
	libbpf_set_print(print_libbpf);
	if (possible <= cpuset_last(request->cpus) || possible > PROBE_MAX_CPUS) {
		probes->error = xformat("the BPF probes need from 1 to %d CPUs, numbered in a row",
					PROBE_MAX_CPUS);
		return -1;
	}
	probes->nr_cpus = (size_t)possible;
	if (request->records)
		probes->support = bpf_support_read();
	probes->config = config_for(request, &probes->support);
	probes->uses = uses_for(probes, request->settings);
	if (probes->config.tracks_interrupts && !(probes->uses & HOOKS_COUNT)) {
		probes->error = xformat("BPF cannot tell an interrupt from a task on this kernel");
		return -1;
	}

	probes->object = bpf_object__open_mem(probes_object,
					      (size_t)(probes_object_end - probes_object),
					      &options);
	if (!probes->object)
		return failed(probes, "cannot open the BPF probes", "");
	choose_programs(probes);
	size_maps(probes, request);
	if (bpf_map__set_initial_value(map_named(probes, ".rodata.config"), &probes->config,
				       sizeof(probes->config)) ||
	    bpf_object__load(probes->object))
		return failed(probes, "the kernel refuses the BPF probes", "");
	return share_memory(probes, request);
}

/*
 * Removing an fentry program waits for a kworker on every CPU, with ftrace's lock held. Without RT
 * throttling, a real-time poller would make that last for ever.
 */
static struct bpf_link *attach_function(const struct probes *probes, const struct hook *hook)
{
	struct bpf_link *link = bpf_program__attach(program_named(probes, hook->program));

	if (link || file_has("/proc/sys/kernel/sched_rt_runtime_us", "-1"))
		return link;
	return bpf_program__attach(program_named(probes, hook->fallback));
}

/* A tp_btf program was given its tracepoint when it was loaded. */
static struct bpf_link *attach_tracepoint(const struct probes *probes, const struct hook *hook)
{
	struct bpf_program *program = program_named(probes, hook->program);

	if (bpf_program__type(program) == BPF_PROG_TYPE_TRACING)
		return bpf_program__attach_trace(program);
	return bpf_program__attach_raw_tracepoint(program, hook->tracepoint);
}

int probes_attach(struct probes *probes)
{
	if (probes->config.watches)
		probes->spared = spared_irqs_choose();

	for (const struct hook *hook = hooks; hook->program; hook++) {
		struct bpf_link *link;

		if (!(hook->uses & probes->uses) ||
		    (hook->tracepoint && spared_irqs_have(&probes->spared, hook->tracepoint)))
			continue;
		link = hook->tracepoint ? attach_tracepoint(probes, hook) :
					  attach_function(probes, hook);
		if (!link && hook->tracepoint && (hook->required || errno != ENOENT))
			return failed(probes, "cannot attach BPF to the tracepoint ",
				      hook->tracepoint);
		if (!link)
			continue;
		*APPEND(probes->links, probes->nr_links) = link;
		probes->hooks_old_sends |=
			!!(hook->uses & (HOOKS_OLD_CALLS | HOOKS_OLD_RESCHEDULES));
	}
	debug("attached BPF to %zu hooks", probes->nr_links);
	bpf_wait_for_deferred_frees();
	return 0;
}

void probes_close(struct probes *probes)
{
	while (probes->nr_links)
		bpf_link__destroy(probes->links[--probes->nr_links]);
	for (size_t i = 0; i < probes->nr_mapped; i++)
		munmap(probes->mapped[i].memory, probes->mapped[i].size);
	bpf_object__close(probes->object);
	free(probes->links);
	free(probes->error);
	*probes = (struct probes) { 0 };
}

int probes_map_fd(const struct probes *probes, const char *name)
{
	return bpf_map__fd(map_named(probes, name));
}

int probes_run(const struct probes *probes, const char *name, int cpu, uint64_t argument)
{
	LIBBPF_OPTS(bpf_test_run_opts, options, .ctx_in = &argument,
		    .ctx_size_in = sizeof(argument), .flags = cpu < 0 ? 0 : BPF_F_TEST_RUN_ON_CPU,
		    .cpu = cpu < 0 ? 0 : (uint32_t)cpu);

	if (bpf_prog_test_run_opts(bpf_program__fd(program_named(probes, name)), &options))
		return -1;
	return (int)options.retval;
}

static unsigned int uses_of(const struct probes *probes, const struct bpf_program *program)
{
	unsigned int uses = 0;

	for (const struct hook *hook = hooks; hook->program; hook++)
		uses |= strcmp(hook->program, bpf_program__name(program)) ? 0 : hook->uses;
	return uses & probes->uses;
}

uint64_t probes_missed(const struct probes *probes, bool of_totals)
{
	struct bpf_program *program;
	uint64_t missed = 0;

	bpf_object__for_each_program(program, probes->object) {
		struct bpf_prog_info info = { 0 };
		uint32_t size = sizeof(info);
		unsigned int uses = uses_of(probes, program) & ~(unsigned int)HOOKS_SYSCALLS;

		if (uses && !!(uses & HOOKS_OF_TOTALS) == of_totals &&
		    !bpf_obj_get_info_by_fd(bpf_program__fd(program), &info, &size))
			missed += info.recursion_misses;
	}
	return missed;
}

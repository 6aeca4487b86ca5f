// SPDX-License-Identifier: GPL-2.0
/* Summing up a sender's kernel stack in a word or two. */
#include "analysis/activity.h"
#include "model/culprit.h"

#define SYSTEM_CALL	NULL

/* The first row with a frame on the stack is used. A name that ends in '*' is a prefix. */
static const struct {
	const char *activity;
	const char *frames[6];
	const char *within;	/* another frame that it must have, or NULL */
} table[] = {
	{ "copy-on-write fault", { "do_wp_page", "wp_page_copy", "do_huge_pmd_wp_page" } },
	{ "khugepaged", { "khugepaged*", "collapse_huge_page" } },
	{ "compaction", { "compact_zone", "kcompactd" } },
	{ "memory reclaim", { "shrink_node", "try_to_free_pages", "kswapd" } },
	{ "NUMA balancing", { "task_numa_work", "do_numa_page" } },
	{ "same-page merging", { "ksm_scan_thread" } },
	{ "exec", { "begin_new_exec", "bprm_execve" } },
	{ "exit", { "do_exit", "do_group_exit" } },
	{ "fork", { "dup_mmap", "copy_process", "kernel_clone" } },
	/* The compiler often leaves the first row's functions no frame. */
	{ "copy-on-write fault", { "ptep_clear_flush" }, "handle_mm_fault" },
	{ "page fault", { "handle_mm_fault", "exc_page_fault", "do_page_fault" } },
	{ "task migration", { "migration_cpu_stop" } },
	{ "module loading", { "load_module", "do_init_module" } },
	{ "sysctl", { "proc_sys_call_handler" } },
	{ "write to sysfs or a cgroup", { "kernfs_fop_write_iter" } },
	{ "trace set-up", { "tracepoint_add_func", "tracepoint_probe_unregister" } },
	{ "perf counter read", { "perf_read" } },
	{ SYSTEM_CALL, { "__x64_sys_*", "__arm64_sys_*", "__ia32_sys_*", "__do_sys_*",
			 "__se_sys_*", "ksys_*" } },
	/* A system call that ends in a jump to one of these leaves no frame of its own. */
	{ "munmap", { "__vm_munmap" } },
	{ "mprotect", { "do_mprotect_pkey" } },
	{ "madvise", { "do_madvise" } },
	{ "timer", { "__hrtimer_run_queues", "call_timer_fn" } },
	{ "work item", { "process_one_work", "process_scheduled_works", "worker_thread" } },
	{ "softirq", { "handle_softirqs", "__do_softirq" } },
	{ "interrupt", { "asm_sysvec_*", "asm_common_interrupt", "el??_64_irq*" } },
};

/* Returns what the '*' stands for, or NULL if there is no match. A module's name may follow. */
static const char *match(const char *frame, const char *name)
{
	for (; *name && *name != '*'; name++, frame++) {
		if (!*frame || (*name != *frame && *name != '?'))
			return NULL;
	}
	return *name || !*frame || *frame == ' ' ? frame : NULL;
}

static const char *find(const struct frames *frames, size_t depth, size_t row)
{
	const char *rest = NULL;

	/* From the outside in, where the system call has its own name. */
	while (depth-- && !rest) {
		for (size_t i = 0; i < ARRAY_SIZE(table->frames) && table[row].frames[i] && !rest;
		     i++)
			rest = match(frames->names[depth], table[row].frames[i]);
	}
	return rest;
}

static bool has_frame(const struct frames *frames, size_t depth, const char *name)
{
	while (depth--) {
		if (match(frames->names[depth], name))
			return true;
	}
	return false;
}

/* The frames beyond an interrupt's entry are those of the task that it interrupted. */
static size_t own_depth(const struct frames *frames)
{
	size_t depth = 1;

	while (depth < frames->depth && !find(frames, depth, ARRAY_SIZE(table) - 1))
		depth++;
	return min_u64(depth, frames->depth);
}

bool passes_through_interrupt(const struct frames *frames)
{
	return find(frames, frames->depth, ARRAY_SIZE(table) - 1);
}

const char *activity_of(const struct frames *frames, struct stacks *stacks)
{
	size_t depth = passes_through_interrupt(frames) ? own_depth(frames) : frames->depth;

	for (size_t row = 0; row < ARRAY_SIZE(table); row++) {
		const char *rest = find(frames, depth, row);

		if (rest && (!table[row].within || has_frame(frames, depth, table[row].within)))
			return table[row].activity ?: stacks_intern_name(stacks, rest) ?:
			       OTHER_ACTIVITY;
	}
	return OTHER_ACTIVITY;
}

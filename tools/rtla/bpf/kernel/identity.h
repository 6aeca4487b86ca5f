/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_BPF_KERNEL_IDENTITY_H
#define RTLA_BPF_KERNEL_IDENTITY_H

/* A task's program, parents and cgroup, read while it still exists. */
#include "bpf/kernel/maps.h"

#define CGROUP_DEPTH	16
#define CGROUP_V1	(1ULL << 63)

/* A path is read once, when its cgroup is first seen. */
struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, 1);
	__type(key, __u64);
	__type(value, struct probe_cgroup_path);
} cgroup_paths SEC(".maps");

/* A path is too large for the BPF stack. Each ring has one of these, for whoever has claimed it. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, struct probe_cgroup_path);
} path_buffers SEC(".maps");

static __always_inline struct kernfs_node *parent_of(struct kernfs_node *node)
{
	if (bpf_core_field_exists(node->__parent))
		return BPF_CORE_READ(node, __parent);
	return BPF_CORE_READ((struct kernfs_node___before_6_15 *)node, parent);
}

static __always_inline void save_path(__u32 ring, __u64 key, struct kernfs_node *node)
{
	struct probe_cgroup_path *path = element(&path_buffers, ring);

	if (!path)
		return;
	path->length = 0;
	path->complete = false;
	for (int depth = 0; depth < CGROUP_DEPTH; depth++) {
		struct kernfs_node *parent = parent_of(node);
		__u64 length = READ_ONCE(path->length);
		long size;

		path->complete = !parent;
		if (!parent || length >= PROBE_CGROUP_SIZE)
			break;
		size = bpf_probe_read_kernel_str(path->names + length, 256,
						 BPF_CORE_READ(node, name));
		if (size <= 0)
			break;
		path->length += size;
		node = parent;
	}
	bpf_map_update_elem(&cgroup_paths, &key, path, BPF_NOEXIST);
}

/* Where only cgroup v1 is in use, systemd and the container runtimes all use its pids controller. */
static __always_inline __u64 note_cgroup(__u32 ring, struct task_struct *task)
{
	struct cgroup_subsys_state *state = NULL;
	struct css_set *set;
	struct cgroup *cgroup;
	__u64 key = 0;

	if (!bpf_core_field_exists(task->cgroups))
		return 0;
	set = BPF_CORE_READ(task, cgroups);
	cgroup = BPF_CORE_READ(set, dfl_cgrp);
	if (!BPF_CORE_READ(cgroup, level) &&
	    bpf_core_enum_value_exists(enum cgroup_subsys_id, pids_cgrp_id)) {
		__u64 id = bpf_core_enum_value(enum cgroup_subsys_id, pids_cgrp_id);

		bpf_probe_read_kernel(&state, sizeof(state), (void **)&set->subsys + id);
		if (BPF_CORE_READ(state, cgroup, level)) {
			cgroup = BPF_CORE_READ(state, cgroup);
			key = CGROUP_V1;
		}
	}

	key |= BPF_CORE_READ(cgroup, kn, id);
	if (!bpf_map_lookup_elem(&cgroup_paths, &key))
		save_path(ring, key, BPF_CORE_READ(cgroup, kn));
	return key;
}

/* The process that started @task's, or NULL if that is init, which tells nothing. */
static __always_inline struct task_struct *parent_process(struct task_struct *task)
{
	task = BPF_CORE_READ(task, real_parent, group_leader);
	return BPF_CORE_READ(task, pid) > 1 ? task : NULL;
}

/*
 * Write an identity record, unless the task is the kernel's own. This is not for interrupts, which
 * might have come while the map of paths was locked. It is global, like histogram_add().
 */
__noinline int record_identity(__u32 ring_index, __u64 address, __u64 now_ns)
{
	struct task_struct *task = (struct task_struct *)address, *leader;
	struct probe_cpu *cpu = this_cpu();
	struct probe_record *record;
	struct probe_ring *ring;
	__u64 index = ring_index;

	barrier_var(index);
	if (!cpu || index >= PROBE_KERNEL_RINGS || (BPF_CORE_READ(task, flags) & PF_KTHREAD))
		return 0;
	ring = &cpu->rings[index];
	record = record_begin(ring, RECORD_IDENTITY, now_ns);
	if (!record)
		return 0;

	record->task.pid = BPF_CORE_READ(task, pid);
	record->task.tgid = BPF_CORE_READ(task, tgid);
	record->identity.cgroup = note_cgroup(ring->id, task);
	leader = BPF_CORE_READ(task, group_leader);
	bpf_core_read(record->identity.program, PROBE_COMM_SIZE, &leader->comm);
	for (int i = 0; i < PROBE_PARENTS; i++) {
		task = parent_process(task);
		record->identity.parents[i][0] = '\0';
		if (!task)
			break;
		bpf_core_read(record->identity.parents[i], PROBE_COMM_SIZE, &task->comm);
	}
	record_end(ring);
	return 0;
}

static __always_inline void write_identity(struct probe_ring *ring, struct task_struct *task,
					   __u64 now_ns)
{
	record_identity(ring->id % PROBE_RINGS, (__u64)task, now_ns);
}

#endif /* RTLA_BPF_KERNEL_IDENTITY_H */

/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RTLA_BPF_KERNEL_TYPES_H
#define RTLA_BPF_KERNEL_TYPES_H

/*
 * The members of the kernel's structures that the probes read. libbpf finds their offsets in the
 * running kernel's BTF. A name with three underscores is another version of the same structure.
 *
 * Every structure here must be in every kernel: libbpf would look for a missing one in the modules'
 * BTF, which needs CAP_SYS_ADMIN.
 */
#include <linux/types.h>

#define PF_KTHREAD	0x00200000
#define SOFTIRQ_OFFSET	0x100
#define IRQF_PERCPU	0x400

/* An entry of the queue of calls. Its layout has not changed since Linux 5.8. */
struct queued_call {
	__u64 next;
	__u32 flags;
	__u32 cpus;
	__u64 function;
};

#define CSD_TYPE_MASK		0xf0
#define CSD_TYPE_IRQ_WORK	0x20
#define CSD_TYPE_TTWU		0x30

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct kernfs_node {
	struct kernfs_node *__parent;
	const char *name;
	__u64 id;
};

struct kernfs_node___before_6_15 {
	struct kernfs_node *parent;
};

struct cgroup {
	struct kernfs_node *kn;
	int level;
};

struct cgroup_subsys_state {
	struct cgroup *cgroup;
};

enum cgroup_subsys_id {
	pids_cgrp_id = 1,
};

struct css_set {
	struct cgroup_subsys_state *subsys[1];
	struct cgroup *dfl_cgrp;
};

struct cfs_rq {
	struct rq *rq;
};

struct sched_entity {
	struct cfs_rq *cfs_rq;
};

struct thread_info {
	__u32 cpu;
	__u64 preempt_count;
};

struct mm_struct {
	unsigned long end_code;
};

struct task_struct {
	struct thread_info thread_info;
	unsigned int __state;
	void *stack;
	unsigned int flags;
	int prio;
	struct sched_entity se;
	struct mm_struct *mm;
	int pid;
	int tgid;
	struct task_struct *real_parent;
	struct task_struct *group_leader;
	unsigned long min_flt;
	unsigned long maj_flt;
	char comm[16];
	int softirq_disable_cnt;
	struct css_set *cgroups;
};

struct task_struct___before_5_16 {
	long state;
	unsigned int cpu;
};

struct irqaction {
	unsigned int flags;
	const char *name;
};

struct worker_pool {
	int cpu;
};

struct pool_workqueue {
	struct worker_pool *pool;
};

struct work_struct {
	void (*func)(struct work_struct *work);
};

struct hrtimer {
	void *function;
};

struct timer_list {
	void *function;
};

#pragma clang attribute pop

#endif /* RTLA_BPF_KERNEL_TYPES_H */

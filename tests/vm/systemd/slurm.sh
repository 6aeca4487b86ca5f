# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The manual's recipe under a real Slurm, on a cluster of one node. The tests build on each other.
# vm-cpus: 3
# vm-append: transparent_hugepage=never nowatchdog isolcpus=2 nohz_full=2

is_idle() { [[ $(sinfo -h -o %t 2>/dev/null) == idle ]]; }

wait_until() {
	local end=$((SECONDS + 150))
	until "$@"; do
		((SECONDS < end)) || fail "never true: $*; $(journalctl -n 30 --no-pager)"
		sleep 1
	done
}

# The recipe, for one node with three CPUs, and three seconds.
recipe() {
	sed -n '/^Slurm$/,/^A Kubernetes Job$/s/^  //p' /guides/ci.rst |
		sed 's/-N 100/-N 1/; s/task=64/task=3/; s/-c 4-63/-c 2/; s/-d 1m/-d 3s/'
}

test_a_cluster_starts() {
	dpkg -i /tests/osnoise-ipi.deb >/dev/null
	insmod /tests/cpuid.ko
	echo node1 >/proc/sys/kernel/hostname
	# Slurm resolves no name on a machine that has only 127.0.0.1.
	printf '[Match]\nName=lo\n[Network]\nAddress=10.0.0.1/32\n' >/etc/systemd/network/lo.network
	systemctl start systemd-networkd
	wait_until grep -q 10.0.0.1 /proc/net/fib_trie
	printf '127.0.0.1 localhost\n10.0.0.1 node1\n' >/etc/hosts
	useradd -m operator1
	cat >/etc/slurm/slurm.conf <<-EOF
		ClusterName=test
		SlurmctldHost=node1
		SlurmUser=slurm
		StateSaveLocation=/var/lib/slurm/slurmctld
		SlurmdSpoolDir=/var/lib/slurm/slurmd
		SlurmctldPidFile=/run/slurmctld.pid
		SlurmdPidFile=/run/slurmd.pid
		MessageTimeout=100
		ProctrackType=proctrack/cgroup
		TaskPlugin=task/cgroup,task/affinity
		SelectType=select/cons_tres
		NodeName=node1 CPUs=3
		PartitionName=all Nodes=node1 Default=YES
	EOF
	echo ConstrainCores=yes >/etc/slurm/cgroup.conf
	systemctl start munge
	systemctl start slurmctld slurmd
	wait_until is_idle
}

# No emulated CPU meets the recipe's limit on a single gap.
test_the_recipe_as_a_user_gets_the_user_space_sampler() {
	exits 2 runuser -l operator1 -c "$(recipe)"
	has err 'broke the limit max-single=50us'
	is ~operator1/noise/node1.json '[.source, .cpus[].cpu, .cpus[0].runtime_ns > 2e9] | @csv' '"user",2,true'
}

test_the_recipe_as_root_gets_bpf() {
	exits 2 bash -c "$(recipe)"
	is noise/node1.json '[.source, .cpus[].cpu, .cpus[0].runtime_ns > 2e9] | @csv' '"bpf",2,true'
}

test_a_job_that_disturbs_the_cpu_is_named() {
	cat >job <<-'EOF'
		echo "$SLURM_JOB_ID" >id
		for _ in 1 2 3 4 5; do dd if=/dev/cpu/2/cpuid of=/dev/null bs=16 count=1 status=none; done
	EOF
	# shellcheck disable=SC2016 # the action's shell expands it
	exits 0 rtla osnoise why -c 2 --json=r.json --on-start 'shell,command=srun -n 1 bash job; kill -INT $PPID'
	is r.json '[.cpus[0].causes[] | select(.name | startswith("cpuid_smp")) | .count, (.culprits[].unit)] | unique | @csv' \
		"5,\"Slurm job $(<id)\""
}

# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The packaged monitor beside things that we did not write: systemd, DPDK, node_exporter and Prometheus.
# The tests build on each other. DPDK needs SSE 4.2.
# vm-cpus: 3
# vm-append: transparent_hugepage=never nowatchdog isolcpus=2 nohz_full=2
# vm-qemu: -cpu Nehalem,+rdrand

# shellcheck source=tests/vm/monitoring.sh
. /tests/monitoring.sh

LOG=/var/log/rtla

wait_until() {
	local end=$((SECONDS + 150))
	until "$@"; do
		((SECONDS < end)) || fail "never true: $*; $(journalctl -n 30 --no-pager | grep -v testpmd;
			grep last_alert /var/lib/prometheus/node-exporter/rtla.prom)"
		sleep 1
	done
}

forwards() { journalctl -u testpmd "_SYSTEMD_INVOCATION_ID=$(systemctl show -P InvocationID testpmd)" | grep -qE 'RX-packets: [1-9]'; }
has_run() { [[ -e /run/probed ]] && (($(wc -l </run/probed) >= $1)); }
firing() { curl -s 127.0.0.1:9090/api/v1/alerts | jq -e '.data.alerts[] | select(.state == "firing" and .labels.unit == "probe.service")' >alert && [[ -s alert ]]; }

test_the_package_installs_a_hardened_unit_that_is_not_enabled() {
	dpkg -i /tests/osnoise-ipi.deb >/dev/null
	exits 1 systemctl is-enabled rtla-monitor
	has out '^disabled$'
	exits 3 systemctl is-active rtla-monitor
	silent systemd-analyze verify --man=no rtla-monitor.service
	exits 0 systemd-analyze security --threshold=40 rtla-monitor
	echo "note $(tail -n 1 out)"
}

test_the_unit_can_record_with_ftrace() {
	echo 'OPTIONS="--recorder ftrace"' >/etc/default/rtla-monitor
	systemctl start rtla-monitor
	exits 0 ls "/sys/kernel/tracing/instances/rtla_watch_$(systemctl show -P MainPID rtla-monitor)"
	systemctl stop rtla-monitor
	silent ls /sys/kernel/tracing/instances
	rm $LOG/*
}

test_a_timers_child_disturbs_testpmd_before_and_after_a_restart() {
	insmod /tests/cpuid.ko
	cat >/etc/systemd/system/testpmd.service <<-EOF
		[Service]
		ExecStart=stdbuf -oL dpdk-testpmd --lcores 0@0,1@2 --no-huge -m 256 --no-pci --no-telemetry \
			--vdev net_null0 --vdev net_null1 -- --total-num-mbufs 4096 --auto-start --stats-period 5
	EOF
	# Each read of 16 bytes runs CPUID on CPU 2.
	cat >/etc/systemd/system/probe.service <<-'EOF'
		[Service]
		Type=oneshot
		ExecStart=sh -c 'from=$(date +%%s.%%N); dd if=/dev/cpu/2/cpuid of=/dev/null bs=16 count=25; echo $from $(date +%%s.%%N) >>/run/probed'
	EOF
	printf '[Timer]\nOnActiveSec=2\nAccuracySec=1ms\n' >/etc/systemd/system/probe.timer
	echo 'OPTIONS="--unit testpmd --alert 1us --prometheus /var/lib/prometheus/node-exporter/rtla.prom"' \
		>/etc/default/rtla-monitor
	systemctl daemon-reload
	systemctl start rtla-monitor

	for round in 1 2; do
		systemctl restart testpmd
		wait_until forwards
		systemctl show -P MainPID testpmd >>pids
		# A period is not divided, so the one with testpmd's start must have ended.
		wait_until saved_past "$(now) + 3" $LOG
		from=$(now) before=$(proc_ipis 2)
		systemctl restart probe.timer
		wait_until has_run $round
		after=$(proc_ipis 2) until=$(now)
		wait_until saved_past "$until" $LOG

		exits 0 rtla report $LOG --since "$from" --until "$until" --json=r.json
		is r.json '[.source, .cpus[0].cpu, .cpus[0].ipi_count] | @csv' "\"bpf\",2,$((after - before))"
		echo "note round $round: $((after - before)) IPIs; $(grep '^  CPU 2, ' out)"
	done
	check "$(sort -u pids | wc -l)" == 2

	exits 0 rtla report $LOG --incidents 10000 --json=r.json
	is r.json '.cpus[0].causes[] | select(.name | test("cpuid")) | [.count, (.culprits[] | .comm, .unit, .parents[0])] |
		[.[0], (.[1:] | unique[])] | @csv' '50,"dd","probe.service","sh"'
	has out 'dd, from sh, in probe.service'
	while read -r from until; do
		exits 0 rtla report $LOG --since "$from" --until "$until" --json=r.json
		is r.json '.incidents | any(.causes | any(.culprit.unit == "probe.service"))' true
	done </run/probed
	journalctl -u rtla-monitor -p warning -o cat >journal
	has journal '^CPU 2 lost '
}

test_prometheus_fires_the_alert() {
	cat >/etc/prometheus/prometheus.yml <<-EOF
		global: {scrape_interval: 5s, evaluation_interval: 5s}
		rule_files: [/usr/share/rtla/alerts.yml]
		scrape_configs: [{job_name: node, static_configs: [{targets: ['127.0.0.1:9100']}]}]
	EOF
	echo 'ARGS="--collector.disable-defaults --collector.textfile"' >/etc/default/prometheus-node-exporter
	systemctl restart prometheus-node-exporter prometheus
	systemctl start probe
	wait_until firing
	is alert '[.labels.alertname, .labels.cpu, .labels.kind] | @csv' '"IsolatedCPUDisturbed","2","call"'
	echo "note $(jq -r .annotations.summary alert)"
}

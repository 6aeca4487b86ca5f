# SPDX-License-Identifier: GPL-2.0
# Prometheus's rules for the metrics of rtla monitor. Add this file to rule_files.
groups:
  - name: rtla-monitor
    rules:
      - alert: IsolatedCPUDisturbed
        expr: >
          rtla_monitor_last_alert_seconds
          and time() - rtla_monitor_last_alert_timestamp_seconds < 300
        labels:
          severity: warning
        annotations:
          summary: >-
            CPU {{ $labels.cpu }} lost {{ $value | humanizeDuration }} to {{ $labels.kind }}
            {{ $labels.name }}{{ with $labels.unit }}, from {{ . }}{{ end }}
          description: "On {{ $labels.instance }}, run: rtla report /var/log/rtla --since 10m"

      - alert: IsolationDrifted
        expr: increase(rtla_monitor_drifts_total[30m]) > 0 and rtla_monitor_findings_to_fix > 0
        labels:
          severity: warning
        annotations:
          summary: The isolation of the CPUs has changed for the worse; run rtla isolation

      - alert: IsolatedCPUGone
        expr: rtla_monitor_watched_cpus < max_over_time(rtla_monitor_watched_cpus[30m]) or rtla_monitor_watched_cpus == 0
        labels:
          severity: warning
        annotations:
          summary: A CPU is no longer isolated or online, and so is not watched

      - alert: RtlaMonitorDown
        expr: >
          time() - rtla_monitor_updated_timestamp_seconds > 120
          or rtla_monitor_running == 0
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: rtla monitor is not running, so no disturbance would be seen

      - alert: RtlaMonitorLosingData
        expr: increase(rtla_monitor_lost_records_total[10m]) > 0 or rtla_monitor_log_failing == 1
        labels:
          severity: warning
        annotations:
          summary: rtla monitor has lost events or cannot write its log; see its journal

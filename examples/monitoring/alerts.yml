# Rules for the gauges of `weft health --metrics` and `weft check --metrics`.
groups:
  - name: weft
    rules:
      - alert: FabricCableFault
        expr: weft_health_harm >= 50
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.kind }} at {{ $labels.name }} port {{ $labels.port }}"
      - alert: FabricSwitchMissing
        expr: weft_health_findings{kind="missing_switch"} > 0
        labels: { severity: critical }
        annotations:
          summary: A switch is missing from the fabric
      - alert: FabricRoutingFails
        expr: weft_check_verdict{verdict="refuted"} == 1 or weft_check_lost_pairs > 0
        labels: { severity: critical }
        annotations:
          summary: The routing has a credit loop or loses pairs of hosts
      - alert: FabricUnchecked
        expr: weft_health_has_counters == 0 or weft_check_verdict{verdict="unchecked"} == 1
        labels: { severity: warning }
        annotations:
          summary: The dump lacks the counters or the tables
      - alert: FabricDumpIsOld
        expr: time() - weft_health_dump_timestamp_seconds > 2 * 86400 or absent(weft_health_dump_timestamp_seconds)
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: The daily check has not run for two days

rule_files: [../../examples/monitoring/alerts.yml]
evaluation_interval: 1h
tests:
  - interval: 1h
    input_series:
      - { series: 'weft_health_harm{kind="flapping",name="leaf",port="3"}', values: 20 77 20x70 }
      - { series: 'weft_health_findings{kind="missing_switch"}', values: 0 1 0x70 }
      - { series: 'weft_check_verdict{verdict="refuted"}', values: 0 1 0x70 }
      - { series: weft_health_has_counters, values: 1 0 1x70 }
      - { series: weft_health_dump_timestamp_seconds, values: 0x72 }
    promql_expr_test:
      - { expr: count(ALERTS), eval_time: 0h, exp_samples: [] }
      - { expr: count(ALERTS), eval_time: 1h, exp_samples: [{ labels: "{}", value: 4 }] }
      - { expr: count(ALERTS), eval_time: 47h, exp_samples: [] }
    alert_rule_test:
      - eval_time: 1h
        alertname: FabricCableFault
        exp_alerts:
          - exp_labels: { severity: warning, kind: flapping, name: leaf, port: "3" }
            exp_annotations: { summary: flapping at leaf port 3 }
      - eval_time: 51h
        alertname: FabricDumpIsOld
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations: { summary: The daily check has not run for two days }

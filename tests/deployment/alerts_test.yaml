rule_files: [../../k8s/monitoring/alerts.yaml]
tests:
  - name: a healthy system raises nothing
    interval: 1m
    input_series:
      - {series: 'newsweave_kafka_up', values: 1x180}
      - {series: 'newsweave_retries_total{instance="themes"}', values: 0+1x180}
      - {series: 'newsweave_oldest_event_seconds{consumer="a"}', values: 2x180}
      - {series: 'newsweave_expired_events_total{consumer="a"}', values: 4x180}
      - {series: 'newsweave_refused_writes_total', values: 5x180}
      - {series: 'newsweave_stage_seconds_bucket{consumer="a",le="1"}', values: 0+9x180}
      - {series: 'newsweave_stage_seconds_bucket{consumer="a",le="+Inf"}', values: 0+9x180}
      - {series: 'newsweave_held_dead_letters', values: 7x180}
      - {series: 'newsweave_llm_failures_total', values: 0+1x180}
      - {series: 'newsweave_llm_calls_total', values: 0+9x180}
      - {series: 'newsweave_checked_sentences_total{outcome="rejected"}', values: 0+1x180}
      - {series: 'newsweave_checked_sentences_total{outcome="supported"}', values: 0+9x180}
      - {series: 'newsweave_served_narratives_total{method="extractive"}', values: 0+5x180}
      - {series: 'newsweave_served_narratives_total{method="generated"}', values: 0+5x180}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 3h, exp_samples: []}

  - name: each fault raises its alert
    interval: 1m
    input_series:
      - {series: 'newsweave_kafka_up{client="relay"}', values: 0x180}
      - {series: 'newsweave_kafka_up{client="producer"}', values: 1x180}
      - {series: 'newsweave_kafka_missing_replicas{topic="a"}', values: 6x180}
      - {series: 'newsweave_oldest_event_seconds{consumer="a"}', values: 0+60x180}
      - {series: 'newsweave_expired_events_total{consumer="a"}', values: 4x170 9x10}
      - {series: 'newsweave_refused_writes_total', values: 0+5x180}
      - {series: 'newsweave_stage_seconds_bucket{consumer="a",le="10"}', values: 0x180}
      - {series: 'newsweave_stage_seconds_bucket{consumer="a",le="60"}', values: 0+9x180}
      - {series: 'newsweave_stage_seconds_bucket{consumer="a",le="+Inf"}', values: 0+9x180}
      - {series: 'newsweave_held_dead_letters', values: 0x175 1x5}
      - {series: 'newsweave_llm_failures_total', values: 0+1x180}
      - {series: 'newsweave_checked_sentences_total{outcome="rejected"}', values: 0+9x180}
      - {series: 'newsweave_served_narratives_total{method="extractive"}', values: 0+5x180}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 3h
        exp_samples:
          - {labels: '{alertname="NewsweaveEventsAreOld"}', value: 1}
          - {labels: '{alertname="NewsweaveKafkaIsDown"}', value: 1}
          - {labels: '{alertname="NewsweaveTopicLacksReplicas"}', value: 1}
          - {labels: '{alertname="NewsweaveEventsExpired"}', value: 1}
          - {labels: '{alertname="NewsweaveRefusesWrites"}', value: 1}
          - {labels: '{alertname="NewsweaveIsSlow"}', value: 1}
          - {labels: '{alertname="NewsweaveHasNewDeadLetters"}', value: 1}
          - {labels: '{alertname="NewsweaveLlmIsDown"}', value: 1}
          - {labels: '{alertname="NewsweaveRejectsSentences"}', value: 1}
          - {labels: '{alertname="NewsweaveServesOnlyExtracts"}', value: 1}

  - name: a relay that has lost the database raises an alert
    interval: 1m
    input_series:
      - {series: 'newsweave_kafka_up{instance="relay"}', values: 1x10}
      - {series: 'newsweave_retries_total{instance="relay"}', values: 0+12x10}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="NewsweaveDatabaseFails"}', value: 1}

  - name: a refused topic raises its own alert and no other
    interval: 1m
    input_series:
      - {series: 'newsweave_kafka_up{instance="relay",client="relay"}', values: 1x10}
      - {series: 'newsweave_kafka_up{instance="relay",client="producer"}', values: 0x10}
      - {series: 'newsweave_kafka_topic_refused{instance="relay",topic="a"}', values: 1x10}
      - {series: 'newsweave_retries_total{instance="relay"}', values: 0+12x10}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="NewsweaveTopicIsRefused"}', value: 1}

  - name: silence raises an alert too
    interval: 1m
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - {labels: '{alertname="NewsweaveRelayIsDown"}', value: 1}

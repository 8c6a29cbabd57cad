groups:
  - name: newsweave
    rules:
      - alert: NewsweaveEventsAreOld
        expr: >-
          max by (namespace, consumer) (newsweave_oldest_event_seconds) > 120
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Events have waited over two minutes for {{ $labels.consumer }}.

      - alert: NewsweaveRelayIsDown
        expr: >-
          absent(newsweave_kafka_up)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No relay is running, so no event moves.

      - alert: NewsweaveKafkaIsDown
        expr: >-
          max by (namespace) (newsweave_kafka_up{client!="producer"}) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No relay can reach Kafka.

      - alert: NewsweaveTopicIsRefused
        expr: >-
          max by (namespace, topic) (newsweave_kafka_topic_refused) == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Kafka takes no events for {{ $labels.topic }}. The relay's log says why.

      - alert: NewsweaveTopicLacksReplicas
        expr: >-
          max by (namespace, topic) (newsweave_kafka_missing_replicas) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: The relay cannot give {{ $labels.topic }} its replicas. Its log says why.

      # Lag is measured in the database, so without it the gauges stand still. A relay needs only it and Kafka.
      - alert: NewsweaveDatabaseFails
        expr: >-
          sum by (namespace) (rate(newsweave_retries_total[2m])
          and on (namespace, instance) min by (namespace, instance) (newsweave_kafka_up) == 1) > 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: The relay keeps failing although Kafka is up. PostgreSQL may be down or full.

      - alert: NewsweaveEventsExpired
        expr: >-
          sum by (namespace, consumer) (newsweave_expired_events_total
          unless newsweave_expired_events_total == newsweave_expired_events_total offset 1h) > 0
        labels: {severity: critical}
        annotations:
          summary: Kafka deleted events before {{ $labels.consumer }} read them. Those of an input topic must be sent again.

      - alert: NewsweaveRefusesWrites
        expr: >-
          sum by (namespace) (rate(newsweave_refused_writes_total[5m])) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Publishers get 429 because the backlog is full.

      - alert: NewsweaveIsSlow
        expr: >-
          histogram_quantile(0.95, sum by (namespace, consumer, le) (rate(newsweave_stage_seconds_bucket[10m]))) > 10
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: One batch in twenty takes over ten seconds through {{ $labels.consumer }}.

      - alert: NewsweaveHasNewDeadLetters
        expr: >-
          max by (namespace) (newsweave_held_dead_letters)
          > max by (namespace) (newsweave_held_dead_letters offset 15m)
        labels: {severity: warning}
        annotations:
          summary: Events were set aside. See newsweave dead-letters list.

      - alert: NewsweaveLlmIsDown
        expr: >-
          sum by (namespace) (increase(newsweave_llm_failures_total[10m])) > 0
          unless sum by (namespace) (increase(newsweave_llm_calls_total[10m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The LLM or the checker is down, so feeds carry extracts.

      - alert: NewsweaveRejectsSentences
        expr: >-
          sum by (namespace) (rate(newsweave_checked_sentences_total{outcome="rejected"}[1h]))
          / sum by (namespace) (rate(newsweave_checked_sentences_total[1h])) > 0.6
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: The checker rejects most generated sentences.

      - alert: NewsweaveServesOnlyExtracts
        expr: >-
          sum by (namespace) (rate(newsweave_served_narratives_total{method="extractive"}[1h]))
          / sum by (namespace) (rate(newsweave_served_narratives_total[1h])) > 0.95
        for: 2h
        labels: {severity: info}
        annotations:
          summary: Almost every card falls back to extracts.

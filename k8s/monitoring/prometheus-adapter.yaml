# Values for the prometheus-adapter chart. Every relay reports the same lag, so it takes one, not their sum.
rules:
  external:
    - seriesQuery: newsweave_lag_events
      resources:
        overrides:
          namespace: {resource: namespace}
      metricsQuery: max by (consumer) (<<.Series>>{<<.LabelMatchers>>})

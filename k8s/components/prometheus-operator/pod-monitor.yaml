apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: newsweave
spec:
  selector:
    matchLabels: {newsweave/role: service}
  podMetricsEndpoints:
    - {port: http, path: /metrics, interval: 15s}

# Lag reaches Kubernetes through prometheus-adapter: see monitoring/prometheus-adapter.yaml.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: themes
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: themes}
  minReplicas: 1
  maxReplicas: 4
  metrics:
    - type: External
      external:
        metric:
          name: newsweave_lag_events
          selector: {matchLabels: {consumer: themes}}
        target: {type: AverageValue, averageValue: "2000"}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: embedding
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: embedding}
  minReplicas: 1
  maxReplicas: 6
  metrics:
    - type: External
      external:
        metric:
          name: newsweave_lag_events
          selector: {matchLabels: {consumer: embedding}}
        target: {type: AverageValue, averageValue: "500"}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: profiles
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: profiles}
  minReplicas: 2
  maxReplicas: 12
  metrics:
    - type: External
      external:
        metric:
          name: newsweave_lag_events
          selector: {matchLabels: {consumer: profiles}}
        target: {type: AverageValue, averageValue: "10000"}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: narratives
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: narratives}
  minReplicas: 2
  maxReplicas: 6
  metrics:
    - type: External
      external:
        metric:
          name: newsweave_lag_events
          selector: {matchLabels: {consumer: narratives.demand}}
        target: {type: AverageValue, averageValue: "2000"}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: ranking
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: ranking}
  minReplicas: 2
  maxReplicas: 24
  metrics:
    - type: External
      external:
        metric:
          name: newsweave_lag_events
          selector: {matchLabels: {consumer: ranking.feeds}}
        target: {type: AverageValue, averageValue: "10000"}
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 60}

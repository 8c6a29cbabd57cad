apiVersion: apps/v1
kind: Deployment
metadata:
  name: ranking
  labels: {newsweave/role: service}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: ranking}
  template:
    metadata:
      labels: {app.kubernetes.io/name: ranking}
    spec:
      containers:
        - name: newsweave
          args: [run, ranking]
          resources:
            requests: {cpu: "1", memory: 2Gi}
            limits: {memory: 4Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: ranking
spec:
  selector: {app.kubernetes.io/name: ranking}
  ports: [{name: http, port: 8000}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: ranking
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: ranking}

apiVersion: apps/v1
kind: Deployment
metadata:
  name: narratives
  labels: {newsweave/role: service}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: narratives}
  template:
    metadata:
      labels: {app.kubernetes.io/name: narratives}
    spec:
      containers:
        - name: newsweave
          args: [run, narratives]
          resources:
            requests: {cpu: "1", memory: 6Gi}
            limits: {memory: 8Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: narratives
spec:
  selector: {app.kubernetes.io/name: narratives}
  ports: [{name: http, port: 8000}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: narratives
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: narratives}

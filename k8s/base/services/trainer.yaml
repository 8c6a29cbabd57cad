apiVersion: apps/v1
kind: Deployment
metadata:
  name: trainer
  labels: {newsweave/role: service}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: trainer}
  template:
    metadata:
      labels: {app.kubernetes.io/name: trainer}
    spec:
      containers:
        - name: newsweave
          args: [run, trainer]
          resources:
            requests: {cpu: "500m", memory: 2Gi}
            limits: {memory: 4Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: trainer
spec:
  selector: {app.kubernetes.io/name: trainer}
  ports: [{name: http, port: 8000}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: trainer
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: trainer}

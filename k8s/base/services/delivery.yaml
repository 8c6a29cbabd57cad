apiVersion: apps/v1
kind: Deployment
metadata:
  name: delivery
  labels: {newsweave/role: service}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: delivery}
  template:
    metadata:
      labels: {app.kubernetes.io/name: delivery}
    spec:
      containers:
        - name: newsweave
          args: [run, delivery]
          resources:
            requests: {cpu: "100m", memory: 256Mi}
            limits: {memory: 1536Mi}
---
apiVersion: v1
kind: Service
metadata:
  name: delivery
spec:
  selector: {app.kubernetes.io/name: delivery}
  ports: [{name: http, port: 8000}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: delivery
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: delivery}

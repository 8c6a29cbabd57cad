apiVersion: apps/v1
kind: Deployment
metadata:
  name: embedding
  labels: {newsweave/role: service}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: embedding}
  template:
    metadata:
      labels: {app.kubernetes.io/name: embedding}
    spec:
      containers:
        - name: newsweave
          args: [run, embedding]
          resources:
            requests: {cpu: "250m", memory: 1536Mi}
            limits: {memory: 3Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: embedding
spec:
  selector: {app.kubernetes.io/name: embedding}
  ports: [{name: http, port: 8000}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: embedding
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: embedding}

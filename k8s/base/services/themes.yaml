apiVersion: apps/v1
kind: Deployment
metadata:
  name: themes
  labels: {newsweave/role: service}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: themes}
  template:
    metadata:
      labels: {app.kubernetes.io/name: themes}
    spec:
      containers:
        - name: newsweave
          args: [run, themes]
          resources:
            requests: {cpu: "1", memory: 1536Mi}
            limits: {memory: 3Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: themes
spec:
  selector: {app.kubernetes.io/name: themes}
  ports: [{name: http, port: 8000}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: themes
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: themes}

apiVersion: apps/v1
kind: Deployment
metadata:
  name: profiles
  labels: {newsweave/role: service}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: profiles}
  template:
    metadata:
      labels: {app.kubernetes.io/name: profiles}
    spec:
      containers:
        - name: newsweave
          args: [run, profiles]
          resources:
            requests: {cpu: "500m", memory: 1536Mi}
            limits: {memory: 3Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: profiles
spec:
  selector: {app.kubernetes.io/name: profiles}
  ports: [{name: http, port: 8000}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: profiles
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: profiles}

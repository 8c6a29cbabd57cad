apiVersion: apps/v1
kind: Deployment
metadata:
  name: relations
  labels: {newsweave/role: service}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: relations}
  template:
    metadata:
      labels: {app.kubernetes.io/name: relations}
    spec:
      containers:
        - name: newsweave
          args: [run, relations]
          resources:
            requests: {cpu: "500m", memory: 1Gi}
            limits: {memory: 4Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: relations
spec:
  selector: {app.kubernetes.io/name: relations}
  ports: [{name: http, port: 8000}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: relations
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: relations}

apiVersion: apps/v1
kind: Deployment
metadata:
  name: relay
  labels: {newsweave/role: service}
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: relay}
  template:
    metadata:
      labels: {app.kubernetes.io/name: relay}
    spec:
      # Not a Job, which could not be applied again with another image or setting. Replicas take turns.
      initContainers:
        - name: migrate
          image: newsweave
          # The relay creates the topics itself, and works on if Kafka refuses one.
          args: [migrate, --no-topics]
          envFrom:
            - configMapRef: {name: settings}
            - secretRef: {name: newsweave}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts: [{name: tmp, mountPath: /tmp}]
      containers:
        - name: newsweave
          args: [run, relay]
          resources:
            requests: {cpu: "250m", memory: 256Mi}
            limits: {memory: 1Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: relay
spec:
  selector: {app.kubernetes.io/name: relay}
  ports: [{name: http, port: 8000}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: relay
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: relay}

apiVersion: apps/v1
kind: Deployment
metadata:
  name: tgi
spec:
  strategy: {type: Recreate}  # A second pod would wait for the first one's GPU.
  selector:
    matchLabels: {app.kubernetes.io/name: tgi}
  template:
    metadata:
      labels: {app.kubernetes.io/name: tgi}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        # The image keeps its Python under /root, which no other user may enter. It gets no capability.
        runAsUser: 0
        runAsGroup: 0
        fsGroup: 0
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      tolerations: [{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}]
      containers:
        - name: tgi
          image: ghcr.io/huggingface/text-generation-inference:3.3.6
          args: [--port=8080, --usage-stats=off]
          env:
            - name: MODEL_ID
              valueFrom: {configMapKeyRef: {name: settings, key: NEWSWEAVE_LLM_MODEL}}
            - {name: HF_HUB_DISABLE_TELEMETRY, value: "1"}
          ports: [{name: http, containerPort: 8080}]
          startupProbe:
            httpGet: {path: /health, port: http}
            failureThreshold: 180
          readinessProbe:
            httpGet: {path: /health, port: http}
            timeoutSeconds: 10
          resources:
            requests: {cpu: "2", memory: 12Gi}
            limits: {memory: 24Gi, nvidia.com/gpu: 1}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: shm, mountPath: /dev/shm}
      volumes:
        - name: data
          persistentVolumeClaim: {claimName: tgi}
        - name: shm
          emptyDir: {medium: Memory, sizeLimit: 1Gi}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: tgi
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 50Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: tgi
spec:
  selector: {app.kubernetes.io/name: tgi}
  ports: [{name: http, port: 8080}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: into-tgi
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: tgi}
  policyTypes: [Ingress]
  ingress:
    - from: [{podSelector: {matchLabels: {newsweave/role: service}}}]
      ports: [{port: 8080}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: to-tgi
spec:
  podSelector:
    matchLabels: {newsweave/role: service}
  policyTypes: [Egress]
  egress:
    - to: [{podSelector: {matchLabels: {app.kubernetes.io/name: tgi}}}]
      ports: [{port: 8080}]

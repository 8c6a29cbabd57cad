apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: into-backends
spec:
  podSelector:
    matchLabels: {newsweave/role: backend}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {newsweave/role: service}

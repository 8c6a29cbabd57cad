apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

generatorOptions:
  disableNameSuffixHash: true

configMapGenerator:
  - name: newsweave-alerts
    files: [alerts.yaml]
  - name: newsweave-dashboard
    files: [dashboard.json]
    options:
      labels: {grafana_dashboard: "1"}

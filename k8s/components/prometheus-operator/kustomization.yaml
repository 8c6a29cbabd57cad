# Scraping and alerts for the Prometheus Operator, which reads neither annotations nor ConfigMaps.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

resources: [pod-monitor.yaml, rules.yaml]

# kube-prometheus-stack takes only what bears the name of its Helm release.
patches:
  - target: {group: monitoring.coreos.com}
    patch: |-
      - {op: add, path: /metadata/labels, value: {release: kube-prometheus-stack}}

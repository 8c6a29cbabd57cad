apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

resources:
  - namespace.yaml
  - models.yaml
  - gateway.yaml
  - network-policies.yaml
  - services/ingest.yaml
  - services/themes.yaml
  - services/embedding.yaml
  - services/relations.yaml
  - services/profiles.yaml
  - services/ranking.yaml
  - services/narratives.yaml
  - services/delivery.yaml
  - services/trainer.yaml
  - services/relay.yaml

# An overlay adds the servers' addresses. The Secret named newsweave is yours to create.
configMapGenerator:
  - name: settings
    literals:
      - NEWSWEAVE_HOST=0.0.0.0
      - HF_HOME=/models
      - HF_HUB_DISABLE_PROGRESS_BARS=1

patches:
  - path: every-service.yaml
    target: {kind: Deployment, labelSelector: newsweave/role=service}
